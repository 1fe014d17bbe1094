use super::{html_root, quoted};
use crate::prelude::*;

check! {
    /// The page has a title.
    ///
    /// It is the first thing that a screen reader says, and what tells tabs and bookmarks apart. Whether it describes
    /// the page takes a person to judge.
    ///
    /// Bad:
    ///
    /// ```html
    /// <!doctype html>
    /// <h1>Loans</h1>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <!doctype html>
    /// <title>Loans</title><h1>Loans</h1>
    /// ```
    "a11y.title",
    pillar: Pillar::Accessibility,
    wcag: &["2.4.2"],
    act: &["2779a5"],
    fix: "Put a `title` in the `head` that says what this page is, and then which site it belongs to.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    findings.extend(html_root(evidence)?.map(|root| match root.snapshot().title().trim() {
        "" => Observation::fail("the page has no title").expected("a title").act("2779a5"),
        title => Observation::pass(format!("the title is {}", quoted(title))),
    }));
    Ok(())
}
