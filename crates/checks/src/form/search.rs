use sitegauge_core::evidence::ControlKind;

use crate::control::{dead, judge_each, worked};
use crate::prelude::*;

check! {
    /// Each search field answers a search.
    ///
    /// A nonsense word is typed and Enter is pressed. It passes when the address or the results change or an empty
    /// state appears. It fails when nothing does, or when the page only loads again without the word.
    ///
    /// Bad:
    ///
    /// ```html
    /// <input type="search" aria-label="Search">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form action="about.html"><input type="search" name="q" aria-label="Search"></form>
    /// ```
    "form.search",
    needs: &[Need::Search],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    fix: "Give the field a name and its form an action, or attach the script that searches.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_each(evidence, findings, ControlKind::Search, |control, search| match search.effects.is_empty() {
        true => dead(evidence, control, search, "a search").expected("results, an empty state or a new address"),
        false => worked(search),
    })
}
