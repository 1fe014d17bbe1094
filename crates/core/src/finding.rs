//! What a check found.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::evidence::{Picture, StackFrame};
use crate::report::{Claim, Proof};
use crate::{Rect, Viewport};

/// One result of a check. Use [`Observation`], or implement this on a type of your own.
pub trait Finding: Send {
    /// The verdict.
    fn status(&self) -> Status;

    /// What was measured, or for a skip why nothing was.
    fn actual(&self) -> String;

    /// The element that it is about; none for the page as a whole.
    fn target(&self) -> Option<Target> {
        None
    }

    /// What should have been measured.
    fn expected(&self) -> Option<String> {
        None
    }

    /// The figures, the advice and whatever else a report may show.
    fn details(&self) -> Details {
        Details::default()
    }
}

/// The outcome of a check, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A measured fault.
    Fail,
    /// A measured doubt, or a matter of taste.
    Warn,
    /// It was measured, and is as it should be.
    Pass,
    /// Not tested.
    Skip,
    /// A fact that is neither good nor bad.
    Info,
}

impl Status {
    /// Whether it is a failure or a warning.
    pub fn is_flagged(self) -> bool {
        matches!(self, Self::Fail | Self::Warn)
    }

    /// The word that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::Pass => "pass",
            Self::Skip => "skip",
            Self::Info => "info",
        }
    }
}

/// How much a fault hurts a visitor, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// It makes the page unusable.
    Critical,
    /// It stops some visitors, or one task.
    High,
    /// It hinders.
    Medium,
    /// It is a blemish.
    Low,
}

/// How sure a measurement is, surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// Several kinds of evidence agree.
    High,
    /// It rests on one strong kind of evidence.
    Medium,
    /// What was measured may be intended.
    Low,
}

/// One of the five scored aspects of a design.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pillar {
    /// Headings, spacing and what draws the eye.
    Hierarchy,
    /// The size, length and fonts of text.
    Typography,
    /// Contrast and the palette.
    Color,
    /// Small screens.
    Responsiveness,
    /// Assistive technology and the keyboard.
    Accessibility,
}

/// A kind of evidence that a finding rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Basis {
    /// The HTML.
    Markup,
    /// Styles and layout as the browser worked them out.
    ComputedStyle,
    /// Pixels.
    Screenshot,
    /// Roles and names as the browser worked them out.
    AccessibilityTree,
    /// What the page logged or threw.
    Console,
    /// Requests and their answers.
    Network,
    /// Clicks and keys.
    Interaction,
    /// The site's source.
    SourceFile,
}

/// The element that a finding is about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Target {
    /// Finds exactly this element; ` >>> ` steps into a shadow root or a frame.
    pub selector: String,
    /// What a visitor would call it.
    pub label: String,
    /// Its tag and its id or first classes, such as `a.nav-link`: what stays the same when the page is edited.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub element: String,
    /// Its box on the page, at the finding's first viewport.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rect: Option<Rect>,
}

impl Target {
    /// The element that `selector` finds, and that a visitor knows by `label`.
    pub fn new(selector: impl Into<String>, label: impl Into<String>) -> Self {
        Self { selector: selector.into(), label: label.into(), ..Self::default() }
    }

    /// How a step would name it.
    #[doc(hidden)]
    pub fn locator(&self) -> String {
        crate::steps::locator(&self.label, &self.selector)
    }
}

/// A place in the site's source.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Source {
    /// Relative to the source root where the file was found there, otherwise a URL.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In a minified file, where on that line; counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// In a minified style sheet, the selector of the rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// The component that the line stands in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub component: Option<String>,
}

impl Source {
    /// A line, counted from 1.
    pub fn new(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line, column: None, selector: None, component: None }
    }
}

/// The optional parts of a finding.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Details {
    /// Names of the viewports at which it holds; none when it does not depend on one.
    pub viewports: Vec<String>,
    /// Tells apart findings of one check on the same element or page, such as the URL of a failed resource.
    pub subject: Option<String>,
    /// Findings with the same cause are shown as one problem. Defaults to what was measured.
    pub cause: Option<String>,
    /// Figures by name, for programs.
    pub measured: BTreeMap<String, Value>,
    /// In place of the check's own.
    pub severity: Option<Severity>,
    /// In place of the default.
    pub confidence: Option<Confidence>,
    /// The kinds of evidence behind it.
    pub basis: Vec<Basis>,
    /// The W3C ACT rules that this very finding fails.
    pub act: Vec<String>,
    /// The WCAG success criteria that this very finding breaks, in place of all of the check's.
    pub wcag: Vec<String>,
    /// Advice for this very finding, in place of the check's general advice.
    pub fix: Option<String>,
    /// The CSS property to blame. The runner traces it to a file and a line.
    pub property: Option<String>,
    /// The line to change.
    pub source: Option<Source>,
    /// The steps to the state in which it holds.
    #[doc(hidden)]
    pub via: Vec<crate::steps::Step>,
    /// The first [`crate::report::GENERATION`] that looked for it, if that is later than its check's.
    #[doc(hidden)]
    pub since: u32,
    /// The calls that led to an error. The runner traces them to a file and a line.
    #[doc(hidden)]
    pub stack: Vec<StackFrame>,
    /// What was done in that state.
    #[doc(hidden)]
    pub steps: Vec<crate::steps::Step>,
    /// The ranges of window widths at which it holds.
    #[doc(hidden)]
    pub widths: Vec<(u32, u32)>,
    /// What a probe saw.
    #[doc(hidden)]
    pub picture: Option<Picture>,
    /// For a fault of the whole page, the element to blame.
    #[doc(hidden)]
    pub culprit: Option<Target>,
    /// What an exported test does and expects.
    #[doc(hidden)]
    pub proof: Option<Proof>,
}

/// A finding built step by step: `Observation::fail("no title").expected("a title")`.
#[derive(Debug, Clone)]
pub struct Observation {
    status: Status,
    actual: String,
    target: Option<Target>,
    expected: Option<String>,
    details: Details,
}

impl Observation {
    /// A verdict, with what was measured in words.
    pub fn new(status: Status, actual: impl Into<String>) -> Self {
        Self { status, actual: actual.into(), target: None, expected: None, details: Details::default() }
    }

    /// A measured breach.
    pub fn fail(actual: impl Into<String>) -> Self {
        Self::new(Status::Fail, actual)
    }

    /// A measured doubt, or a matter of taste.
    pub fn warn(actual: impl Into<String>) -> Self {
        Self::new(Status::Warn, actual)
    }

    /// It was measured, and is as it should be.
    pub fn pass(actual: impl Into<String>) -> Self {
        Self::new(Status::Pass, actual)
    }

    /// It was not tested, for this reason.
    pub fn skip(reason: impl Into<String>) -> Self {
        Self::new(Status::Skip, reason)
    }

    /// A fact that is neither good nor bad.
    pub fn info(actual: impl Into<String>) -> Self {
        Self::new(Status::Info, actual)
    }

    /// Names the element: a [`Target`] or a [`crate::NodeRef`].
    pub fn on(mut self, target: impl Into<Target>) -> Self {
        self.target = Some(target.into());
        self
    }

    /// Says what should have been measured.
    pub fn expected(mut self, expected: impl Into<String>) -> Self {
        self.expected = Some(expected.into());
        self
    }

    /// Findings on the same element and subject at several viewports become one, with the worst status.
    pub fn at(mut self, viewport: &Viewport) -> Self {
        self.details.viewports.push(viewport.name().into());
        self
    }

    /// Names what it is about, which tells it from other findings on the same element or page.
    pub fn subject(mut self, subject: impl Into<String>) -> Self {
        self.details.subject = Some(subject.into());
        self
    }

    /// Names what it shares with the other findings of one problem.
    pub fn cause(mut self, cause: impl Into<String>) -> Self {
        self.details.cause = Some(cause.into());
        self
    }

    /// Adds a figure for programs.
    pub fn measured(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.measured.insert(name.into(), value.into());
        self
    }

    /// Sets a severity other than the check's.
    pub fn severity(mut self, severity: Severity) -> Self {
        self.details.severity = Some(severity);
        self
    }

    /// Says how sure it is.
    pub fn confidence(mut self, confidence: Confidence) -> Self {
        self.details.confidence = Some(confidence);
        self
    }

    /// Names the kinds of evidence behind it.
    pub fn basis(mut self, basis: &[Basis]) -> Self {
        self.details.basis.extend(basis);
        self
    }

    /// Adds a W3C ACT rule that it fails.
    pub fn act(mut self, rule: &str) -> Self {
        self.details.act.push(rule.into());
        self
    }

    /// Adds a WCAG success criterion that it breaks. Without any, it has all of its check's.
    pub fn wcag(mut self, criterion: &str) -> Self {
        self.details.wcag.push(criterion.into());
        self
    }

    /// Says that the first release did not look for this, so that its baselines do not count it as new.
    #[doc(hidden)]
    pub fn since(mut self, generation: u32) -> Self {
        self.details.since = generation;
        self
    }

    /// Gives advice other than the check's.
    pub fn fix(mut self, advice: impl Into<String>) -> Self {
        self.details.fix = Some(advice.into());
        self
    }

    /// Names the CSS property whose declaration is the line to change.
    pub fn property(mut self, property: &str) -> Self {
        self.details.property = Some(property.into());
        self
    }

    #[doc(hidden)]
    pub fn via(mut self, steps: &[crate::steps::Step]) -> Self {
        self.details.via = steps.to_vec();
        self
    }

    #[doc(hidden)]
    pub fn steps(mut self, steps: &[crate::steps::Step]) -> Self {
        self.details.steps = steps.to_vec();
        self
    }

    #[doc(hidden)]
    pub fn widths(mut self, widths: &[(u32, u32)]) -> Self {
        self.details.widths = widths.to_vec();
        self
    }

    #[doc(hidden)]
    pub fn picture(mut self, picture: Option<&Picture>) -> Self {
        self.details.picture = picture.cloned();
        self
    }

    /// Names the element to blame for a fault of the whole page, which stays one finding whatever that is.
    #[doc(hidden)]
    pub fn because_of(mut self, culprit: Option<Target>) -> Self {
        self.details.culprit = culprit;
        self
    }

    /// Says what holds once it has been mended.
    #[doc(hidden)]
    pub fn until(mut self, claim: Claim) -> Self {
        self.details.proof = Some(Proof::new(claim));
        self
    }

    /// Adds to the test that [`Observation::until`] has begun.
    #[doc(hidden)]
    pub fn proof(mut self, add: impl FnOnce(&mut Proof)) -> Self {
        self.details.proof.as_mut().map(add);
        self
    }

    /// Names the line to change.
    pub fn source(mut self, source: Source) -> Self {
        self.details.source = Some(source);
        self
    }

    /// The calls that led to an error, the innermost first. Through source maps, they give the finding its line.
    pub fn stack(mut self, stack: &[StackFrame]) -> Self {
        self.details.stack = stack.into();
        self
    }
}

impl Finding for Observation {
    fn status(&self) -> Status {
        self.status
    }

    fn actual(&self) -> String {
        self.actual.clone()
    }

    fn target(&self) -> Option<Target> {
        self.target.clone()
    }

    fn expected(&self) -> Option<String> {
        self.expected.clone()
    }

    fn details(&self) -> Details {
        self.details.clone()
    }
}
