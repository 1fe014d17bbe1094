//! The seam between evidence and judgement.

mod impact;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::impact::{Barrier, FixOrder, GoodEnough, Persona};
use crate::evidence::access::AccessNeed;
use crate::{Evidence, Finding, Missing, Pillar, Severity};

/// Judges one page. A check is a pure function of evidence: it touches no page and does no I/O.
pub trait Check: Send + Sync {
    /// What the check is, and which evidence it needs.
    fn info(&self) -> CheckInfo;

    /// Adds what it finds. Pass on [`Missing`] evidence with `?`: the runner reports it as a skip.
    fn run(&self, evidence: &Evidence, findings: &mut Findings) -> Result<(), Missing>;
}

/// A kind of evidence that a check can ask for. A run collects the union of its checks' needs, once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Need {
    /// The document at the first viewport, with layout and styles where the engine renders.
    Markup,
    /// The rendered document at every viewport.
    Viewports,
    /// Console messages and requests.
    Activity,
    /// The page after scrolling through it, so that lazy and revealed content is there.
    Scroll,
    /// A screenshot of each view.
    Screenshots,
    #[doc(hidden)]
    Images,
    /// The pixels behind text whose backdrop is not a plain colour.
    #[doc(hidden)]
    TextPaint,
    #[doc(hidden)]
    Hover,
    #[doc(hidden)]
    Access(AccessNeed),
    #[doc(hidden)]
    LinkStatus,
    #[doc(hidden)]
    Fragments,
    /// Where same-page links land when clicked.
    #[doc(hidden)]
    Jumps,
    #[doc(hidden)]
    ActionLinks,
    #[doc(hidden)]
    Buttons,
    #[doc(hidden)]
    Tabs,
    #[doc(hidden)]
    Navigation,
    /// Whether each control can be hit.
    #[doc(hidden)]
    Cover,
    #[doc(hidden)]
    Menu,
    #[doc(hidden)]
    Media,
    #[doc(hidden)]
    Search,
    #[doc(hidden)]
    Forms,
    /// Forms that are also cancelled, given wrong values and read back.
    #[doc(hidden)]
    Saves,
    /// Lists that are searched, filtered and sorted.
    #[doc(hidden)]
    Lists,
    /// Reads that fail, come back empty or are answered out of order.
    #[doc(hidden)]
    Faults,
    /// Back and a reload, after clicks that change the address.
    #[doc(hidden)]
    History,
    /// Text that overlaps or is cut off, at every width.
    #[doc(hidden)]
    Widths,
    #[doc(hidden)]
    Fields,
    /// What a click on a column's header does to its rows.
    #[doc(hidden)]
    Sorting,
    /// The keyboard in dialogs that clicks open.
    #[doc(hidden)]
    Dialogs,
    /// Patterns in the site's source files.
    #[doc(hidden)]
    SourceFiles,
    /// The facts of the probe with this [`crate::Probe::ID`].
    Probe(&'static str),
}

/// The WCAG conformance level to audit against.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// What most laws ask for.
    #[default]
    Aa,
    /// Adds enhanced contrast and larger targets.
    Aaa,
}

/// What a check says about itself.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct CheckInfo {
    /// `family.name`, such as `text.contrast`.
    pub id: &'static str,
    /// Markdown whose first paragraph says what the check does.
    pub documentation: &'static str,
    /// How to fix a failure, in a sentence or two.
    pub fix: &'static str,
    /// The evidence that a run must collect for it.
    pub needs: &'static [Need],
    /// Computed styles that it reads beyond [`crate::snapshot::BASE_STYLES`].
    pub styles: &'static [&'static str],
    /// The severity of its failures, unless a finding says otherwise.
    pub severity: Severity,
    /// The score that its findings count against.
    pub pillar: Option<Pillar>,
    /// WCAG success criteria, such as `1.4.3`.
    pub wcag: &'static [&'static str],
    /// The W3C ACT rules that it implements.
    pub act: &'static [&'static str],
    /// The lowest level at which it runs.
    pub level: Level,
    /// The visitors to whom it matters.
    #[doc(hidden)]
    pub personas: &'static [Persona],
    /// When a finding of it does not hinder them.
    #[doc(hidden)]
    pub good_enough: Option<GoodEnough>,
    #[doc(hidden)]
    pub barrier: Option<Barrier>,
    /// Checks without one come last.
    #[doc(hidden)]
    pub fix_order: Option<FixOrder>,
    /// It also judges what clicks reveal.
    #[doc(hidden)]
    pub in_states: bool,
    /// The first [`crate::report::GENERATION`] that had it.
    #[doc(hidden)]
    pub since: u32,
}

impl CheckInfo {
    /// A check of medium severity that needs the markup alone.
    pub const fn new(id: &'static str, documentation: &'static str) -> Self {
        Self {
            id,
            documentation,
            fix: "",
            needs: &[Need::Markup],
            styles: &[],
            severity: Severity::Medium,
            pillar: None,
            wcag: &[],
            act: &[],
            level: Level::Aa,
            personas: &[],
            good_enough: None,
            barrier: None,
            fix_order: None,
            in_states: false,
            since: 0,
        }
    }

    /// Sets the advice on how to fix a failure.
    pub const fn fix(self, fix: &'static str) -> Self {
        Self { fix, ..self }
    }

    /// Sets the evidence that it reads.
    pub const fn needs(self, needs: &'static [Need]) -> Self {
        Self { needs, ..self }
    }

    /// Sets the computed styles that it reads.
    pub const fn styles(self, styles: &'static [&'static str]) -> Self {
        Self { styles, ..self }
    }

    /// Sets how much a failure weighs.
    pub const fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Sets the score that its findings count against.
    pub const fn pillar(self, pillar: Pillar) -> Self {
        Self { pillar: Some(pillar), ..self }
    }

    /// Sets the WCAG success criteria that it tests, such as `1.4.3`.
    pub const fn wcag(self, wcag: &'static [&'static str]) -> Self {
        Self { wcag, ..self }
    }

    /// Sets the ids of the W3C ACT rules that it answers.
    pub const fn act(self, act: &'static [&'static str]) -> Self {
        Self { act, ..self }
    }

    /// Sets the lowest WCAG level at which it runs.
    pub const fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    #[doc(hidden)]
    pub const fn personas(self, personas: &'static [Persona]) -> Self {
        Self { personas, ..self }
    }

    #[doc(hidden)]
    pub const fn good_enough(self, good_enough: GoodEnough) -> Self {
        Self { good_enough: Some(good_enough), ..self }
    }

    #[doc(hidden)]
    pub const fn barrier(self, barrier: Barrier) -> Self {
        Self { barrier: Some(barrier), ..self }
    }

    #[doc(hidden)]
    pub const fn fix_order(self, fix_order: FixOrder) -> Self {
        Self { fix_order: Some(fix_order), ..self }
    }

    #[doc(hidden)]
    pub const fn in_states(self, in_states: bool) -> Self {
        Self { in_states, ..self }
    }

    #[doc(hidden)]
    pub const fn since(self, since: u32) -> Self {
        Self { since, ..self }
    }

    /// The first paragraph of the documentation, on one line.
    pub fn summary(&self) -> String {
        crate::text::collapse(self.documentation.split("\n\n").next().unwrap_or_default())
    }

    /// Whether `pattern` is this check's id or its family.
    #[doc(hidden)]
    pub fn matches(&self, pattern: &str) -> bool {
        id_matches(self.id, pattern)
    }
}

/// Whether `pattern` is the check id `id`, or its family written as `link` or `link.*`.
pub fn id_matches(id: &str, pattern: &str) -> bool {
    id == pattern || id.split('.').next() == Some(pattern.trim_end_matches(".*"))
}

/// Where a check puts what it finds.
#[derive(Default)]
pub struct Findings(Vec<Box<dyn Finding>>);

impl Findings {
    /// Adds one verdict.
    pub fn add(&mut self, finding: impl Finding + 'static) {
        self.0.push(Box::new(finding));
    }

    /// Whether there is none yet.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// All, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Finding> {
        self.0.iter().map(AsRef::as_ref)
    }
}

impl<F: Finding + 'static> Extend<F> for Findings {
    fn extend<I: IntoIterator<Item = F>>(&mut self, findings: I) {
        findings.into_iter().for_each(|finding| self.add(finding));
    }
}
