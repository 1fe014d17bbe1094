use crate::prelude::*;

check! {
    /// Text stands out enough from what is behind it.
    "text.contrast",
}

fn judge(evidence: &Evidence, _findings: &mut Findings) -> Judged {
    evidence.first_view()?.text_paint.get().map(drop)
}
