//! The audit report: what is printed, stored and compared.

mod code;
mod coverage;
mod judging;
mod problems;
mod proof;
mod scores;
mod states;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::code::{CodeCoverage, FileCoverage, Gap, Share};
pub use self::coverage::{Coverage, MapState, Stop, Unreached};
pub use self::judging::{judge, stable_hash};
pub use self::problems::Problem;
#[doc(hidden)]
pub use self::proof::{Claim, Proof};
pub use self::states::faulted_in;
use crate::check::FixOrder;
use crate::evidence::state_name;
use crate::finding::Basis;
use crate::steps::Step;
use crate::{Confidence, Level, Pillar, Severity, Source, Status, Target};

/// The version of the report's JSON form.
pub const SCHEMA: u32 = 1;
/// Counts the releases that began to test something new, so that a baseline says what its release could not test.
pub const GENERATION: u32 = 2;

fn is_zero(number: &u32) -> bool {
    *number == 0
}

/// The result of an audit.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// `cdp`, `http` or the name of a custom engine.
    pub engine: String,
    /// False when a stall, a fault or a cancellation cut the run short.
    pub complete: bool,
    /// What was asked for, and when.
    #[serde(default)]
    pub run: Run,
    /// What the reader should know about the run itself, such as a fallback to the HTTP engine.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// In the order in which they were chosen.
    pub pages: Vec<PageSummary>,
    /// How many findings have each status.
    pub counts: Counts,
    /// The findings summed up.
    #[serde(default)]
    pub scores: Scores,
    /// What each kind of visitor can rely on.
    #[serde(default)]
    pub personas: Vec<PersonaSummary>,
    /// Every verdict, passes and skips too.
    pub findings: Vec<Record>,
    /// Failures and warnings that an ignore rule or a baseline set aside.
    #[serde(default)]
    pub ignored: Vec<Ignored>,
    /// The requests that safe mode did not send.
    #[serde(default)]
    pub held: Vec<crate::safety::HeldRequest>,
    /// The writes that it sent because the run was allowed to, in the same form.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<crate::safety::HeldRequest>,
    /// How much of the site's own code ran, if that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coverage: Option<CodeCoverage>,
    /// The ignore rules and baseline entries that matched nothing, though their place was tested.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<Stale>,
}

/// What was run, and when.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Run {
    /// Names the run in the history.
    pub id: String,
    /// The version of sitegauge.
    pub version: String,
    /// RFC 3339, in UTC.
    pub started: String,
    /// How long it took, in milliseconds.
    pub duration_ms: u64,
    /// The targets as they were entered.
    pub targets: Vec<String>,
    /// Their names; controls are operated at the first.
    pub viewports: Vec<String>,
    /// The WCAG level that was judged by.
    pub level: Level,
    /// The budgets were the larger ones.
    pub deep: bool,
    /// Links were followed to further pages.
    pub crawl: bool,
    /// Whether states behind clicks, the pointer and a dark theme were judged.
    pub explore: bool,
    /// Counts the releases that began to test something new.
    #[doc(hidden)]
    pub generation: u32,
    /// Pages were opened with a dark colour scheme.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dark: bool,
    /// The source root as a path from the top of its repository, such as `apps/shop`; empty at the top itself.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub root: String,
    /// Ids of the checks that ran.
    pub checks: Vec<String>,
    /// Which part of the targets this is, as `[index, total]` counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<(usize, usize)>,
    /// The run since which only what has changed was tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_since: Option<String>,
}

/// One audited page.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct PageSummary {
    /// The address that was asked for.
    pub url: String,
    /// Where its redirects ended.
    pub final_url: String,
    /// The journey whose state this is. `url` is then where the journey starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub journey: Option<String>,
    /// The journey's `look` step; none for the state after its last step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look: Option<String>,
    /// The journey's steps, if the audit made it up.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// The document's title.
    pub title: String,
    /// The HTTP status; none if no answer came.
    pub status: Option<u16>,
    /// The traffic policy kept it from being opened, or it is no page.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    /// The kinds of evidence that were collected.
    pub basis: Vec<Basis>,
    /// Files by viewport name, relative to the output folder.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub screenshots: BTreeMap<String, String>,
    /// Tabs found against tabs activated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tabs: Vec<TabCoverage>,
    /// Its controls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inventory: Vec<InventoryItem>,
    /// What was reached. None if no control was looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// The page as loaded, and then each state that its controls revealed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub map: Vec<MapState>,
    /// The run that measured it, if nothing that it uses has changed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carried: Option<String>,
    /// What had changed, if that is why it was tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed: Option<String>,
}

/// A tab, and the tabs inside its panel.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct TabCoverage {
    /// The tab's name.
    pub label: String,
    /// Whether it was operated.
    pub activated: bool,
    /// The tabs inside its panel.
    pub tabs: Vec<TabCoverage>,
}

/// A control and what its markup says that it does.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct InventoryItem {
    /// Such as `button` or `tab`.
    pub kind: String,
    /// Its name or text.
    pub label: String,
    /// Finds its element.
    pub selector: String,
    /// What it seems to be for.
    pub does: String,
}

/// Findings by status.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Counts {
    /// Measured breaches.
    pub fail: usize,
    /// Measured doubts.
    pub warn: usize,
    /// What was measured and is as it should be.
    pub pass: usize,
    /// What was not tested.
    pub skip: usize,
    /// Neutral facts.
    pub info: usize,
    /// Failures and warnings that a rule or a baseline set aside.
    pub ignored: usize,
}

/// The five pillars, and how far to trust them.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Scores {
    /// A pillar that was not measured is `null`.
    pub pillars: BTreeMap<Pillar, Option<PillarScore>>,
    /// From 5 to 20; `null` unless all five pillars were measured.
    pub total: Option<u32>,
    /// `excellent`, `good`, `needs work` or `poor`. At best `needs work` if something does not work; `null` for an
    /// incomplete run.
    pub rating: Option<String>,
    /// In percent. Under 65, the report rests on little evidence.
    pub confidence: u32,
}

/// One pillar's score.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct PillarScore {
    /// From 1 to 4.
    pub score: u32,
    /// The checks that cost points.
    pub deductions: Vec<Deduction>,
}

/// What one check's findings cost a pillar.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Deduction {
    /// The check's id.
    pub check: String,
    /// What it cost the pillar.
    pub points: f64,
    /// The most that the pillar can score because of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cap: Option<u32>,
    /// Fingerprints of the findings behind it.
    pub findings: Vec<String>,
}

/// How the site serves one kind of visitor.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct PersonaSummary {
    /// Such as `keyboard-user`.
    pub name: String,
    /// Checks that this visitor cares about, by how they came out.
    pub met: Vec<String>,
    /// The checks with a failure or a warning.
    pub unmet: Vec<String>,
    /// The checks that were skipped, or not run.
    pub untested: Vec<String>,
}

/// A finding as a report holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Record {
    /// The check's id.
    pub check: String,
    /// The verdict.
    pub status: Status,
    /// Failures and warnings only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Failures and warnings only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// The address that was asked for.
    pub page: String,
    /// The journey that leads from the page to the state in which this was found.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub journey: Option<String>,
    /// The journey's `look` step; none for the state after its last step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look: Option<String>,
    /// Further pages that have the very same fault, as in a shared header.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_on: Vec<String>,
    /// Empty when the finding does not depend on a viewport.
    #[serde(default)]
    pub viewports: Vec<String>,
    /// The steps from the page to the state in which it holds, ready to paste into a journey.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<Step>,
    /// What was done there: the values that were typed, the request that was made to fail, the clicks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// The ranges of window widths at which it holds, each as `[from, to]` in pixels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub widths: Vec<(u32, u32)>,
    /// `dark` for a finding that holds in the dark theme alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    /// The first generation of releases that could make it.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[doc(hidden)]
    pub since: u32,
    /// None for a finding about the whole page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// What should have been measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// What was measured or, for a skip, why not.
    pub actual: String,
    /// Figures by name, for programs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub measured: BTreeMap<String, Value>,
    /// The W3C ACT rules that this very finding fails.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub act: Vec<String>,
    /// The WCAG success criteria, such as `1.4.3`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wcag: Vec<String>,
    /// The score that it counts against.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pillar: Option<Pillar>,
    /// The kinds of evidence behind a failure or a warning.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub basis: Vec<Basis>,
    /// Findings of one check with the same cause are one problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Advice on how to fix it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// Its check's place in the order of fixing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub fix_order: Option<FixOrder>,
    /// The CSS property to blame.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    /// The line to change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// Where the element's tag opens. Failures and warnings only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written_at: Option<Source>,
    /// Why a failure has no line, though the source folder is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_source: Option<String>,
    /// The fingerprint of the finding that names the cause of this one. Reports show the two as one problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follows: Option<String>,
    /// For a fault of the whole page, the element to blame. It becomes the target once the fingerprint has been taken.
    #[serde(skip)]
    pub(crate) culprit: Option<Box<Target>>,
    /// The calls that led to an error, until they have been traced.
    #[serde(skip)]
    #[doc(hidden)]
    pub stack: Vec<crate::evidence::StackFrame>,
    /// What a probe saw, until it has been saved.
    #[serde(skip)]
    #[doc(hidden)]
    pub picture: Option<crate::evidence::Picture>,
    /// Pictures of the fault, relative to the output folder: one crop, or before and after a click.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<String>,
    /// What an exported test does and expects. Failures only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub proof: Option<Box<Proof>>,
    /// The run that measured it, if this one has only carried it over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carried: Option<String>,
    /// Stays the same from run to run. It comes from check, page and element, never from the wording.
    pub fingerprint: String,
}

/// A finding that was set aside.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ignored {
    /// Why it was set aside.
    pub reason: String,
    /// The finding as it would have been reported.
    pub finding: Record,
}

/// An ignore rule or a baseline entry that can be removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Stale {
    /// `ignore` or `baseline`.
    pub kind: String,
    /// What it was meant to match, in words.
    pub about: String,
    /// A baseline entry's fingerprint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
}

impl Stale {
    #[doc(hidden)]
    pub fn new(kind: &str, about: String, fingerprint: Option<String>) -> Self {
        Self { kind: kind.into(), about, fingerprint }
    }
}

impl PageSummary {
    /// The name of the journey's state, if it is one.
    #[doc(hidden)]
    pub fn state(&self) -> Option<String> {
        self.journey.as_ref().map(|journey| state_name(journey, self.look.as_deref()))
    }
}

impl Record {
    /// The name of the journey's state in which it was found.
    #[doc(hidden)]
    pub fn state(&self) -> Option<String> {
        self.journey.as_ref().map(|journey| state_name(journey, self.look.as_deref()))
    }
}

impl Report {
    /// The steps to a finding's state, if that lies on a journey which the audit made up.
    #[doc(hidden)]
    pub fn own_steps_to(&self, record: &Record) -> Option<&[Step]> {
        let is_its_own = |page: &&PageSummary| page.journey == record.journey && !page.steps.is_empty();
        self.pages.iter().find(is_its_own).map(|page| &page.steps[..])
    }

    /// Whether anything failed.
    pub fn has_failures(&self) -> bool {
        self.counts.fail > 0
    }

    /// The findings that failed.
    pub fn failures(&self) -> impl Iterator<Item = &Record> {
        self.findings.iter().filter(|record| record.status == Status::Fail)
    }

    /// Moves each failure and warning for which `reason` gives one to [`Report::ignored`], and counts again.
    pub fn set_aside(&mut self, mut reason: impl FnMut(&Record) -> Option<String>) {
        for finding in std::mem::take(&mut self.findings) {
            match finding.status.is_flagged().then(|| reason(&finding)).flatten() {
                Some(reason) => self.ignored.push(Ignored { reason, finding }),
                None => self.findings.push(finding),
            }
        }
        let count = |status| self.findings.iter().filter(|record| record.status == status).count();
        self.counts = Counts {
            fail: count(Status::Fail),
            warn: count(Status::Warn),
            pass: count(Status::Pass),
            skip: count(Status::Skip),
            info: count(Status::Info),
            ignored: self.ignored.len(),
        };
    }
}
