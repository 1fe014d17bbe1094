use std::collections::BTreeMap;

use serde::Serialize;
use sitegauge_core::evidence::{SourceFact, SourcePattern, SourceTerms};
use sitegauge_core::text::shorten;
use sitegauge_core::{Confidence, Source};

use super::listing::{MOST_LISTED, unlisted};
use crate::prelude::*;

check! {
    /// The site's source shows no sign of unfinished or pasted work.
    ///
    /// With `--root`, markup and template files are searched for placeholder text, stock alt text such as "image", one
    /// generic label on four buttons of a file, pasted sections, lists of over 20 classes, and over 20 inline styles in
    /// a file. Findings give the file and line, and come with a run's first page. Hidden and git-ignored files,
    /// `node_modules`, `vendor` and files over 512 KiB are left out.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p>Lorem ipsum dolor sit amet.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p>We lend tools for a week.</p>
    /// ```
    "design.source",
    needs: &[Need::SourceFiles],
    pillar: Pillar::Hierarchy,
    personas: &[Persona::DesignCritic],
    fix: "Write the real content, and move what is repeated into a component or a class.",
}

/// The wording that templates and placeholders come with.
pub const TERMS: SourceTerms = SourceTerms {
    phrases: "lorem ipsum|your (?:text|content|title|headline|tagline|company name) (?:goes )?here",
    alt_texts: concat!(
        "(?:image|img|photo|picture|placeholder|untitled|alt|alt text|description|image description",
        r"|placeholder image|stock photo)[ _-]?\d*|\.\.\.|[\w-]+\.(?:png|jpe?g|gif|webp|svg)"
    ),
    labels: "learn more|read more|get started|click here|see more|find out more|submit|button",
};
/// A row of three cards may well say "Learn more" three times.
const MOST_GENERIC_LABELS: usize = 3;
/// More than this on one element, or in one file, call for a component or a class.
const MOST_CLASSES: usize = 20;
const MOST_INLINE_STYLES: usize = 20;
/// Sections up to this length, or with fewer tags than this, are alike by chance.
const SHORT_SECTION: usize = 100;
const LEAST_SECTION_TAGS: usize = 6;
const LONGEST_EXCERPT: usize = 100;

/// A place in the source that looks unfinished or pasted.
#[derive(Serialize)]
pub struct Suspect<'a> {
    kind: &'a str,
    excerpt: String,
    source: &'a Source,
}

/// The patterns that break a rule, in their own order.
pub fn suspects(patterns: &[SourcePattern]) -> Vec<Suspect<'_>> {
    let judged = patterns.iter().filter_map(|pattern| {
        let (kind, excerpt) = fault(&pattern.fact)?;
        Some(Suspect { kind, excerpt: shorten(&excerpt, LONGEST_EXCERPT), source: &pattern.source })
    });
    judged.collect()
}

/// The kind of fault that a fact shows, and the words that show it.
fn fault(fact: &SourceFact) -> Option<(&str, String)> {
    match fact {
        SourceFact::Phrase { text } => Some(("placeholder text", text.clone())),
        SourceFact::AltText { attribute } => Some(("stock alt text", attribute.clone())),
        SourceFact::Label { text, times } if *times > MOST_GENERIC_LABELS => {
            Some(("one generic label on many buttons", format!("\"{text}\" {times} times")))
        }
        SourceFact::ClassList { words, has_expression: false } if *words > MOST_CLASSES => {
            Some(("a very long class list", format!("{words} classes")))
        }
        SourceFact::InlineStyles { times } if *times > MOST_INLINE_STYLES => {
            Some(("inline styles in bulk", format!("{times} style attributes")))
        }
        SourceFact::RepeatedSection { is_copy: true, length, .. } if *length > SHORT_SECTION => {
            Some(("a pasted section", "it repeats an earlier section word for word".into()))
        }
        // Sections without a class are what documentation generators write, all alike.
        SourceFact::RepeatedSection { earlier: 2, has_class: true, tags, .. } if *tags >= LEAST_SECTION_TAGS => {
            Some(("a pasted section", "the third with the same tags and classes".into()))
        }
        SourceFact::Judged { kind, excerpt } => Some((kind, excerpt.clone())),
        _ => None,
    }
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let mut kinds: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for suspect in suspects(evidence.source_patterns.get()?) {
        kinds.entry(suspect.kind).or_default().push(suspect);
    }
    findings.extend(kinds.is_empty().then(|| Observation::pass("the source has none of the patterns")));
    for (kind, patterns) in kinds {
        for in_file in patterns[..patterns.len().min(MOST_LISTED)].chunk_by(|a, b| a.source.file == b.source.file) {
            findings.extend(in_file.iter().enumerate().map(|(nth, pattern)| {
                Observation::warn(format!("{kind}: {}", pattern.excerpt))
                    .cause(kind)
                    .subject(format!("{kind} {} {nth}", pattern.source.file))
                    .source(pattern.source.clone())
                    .confidence(Confidence::Low)
            }));
        }
        findings.extend(
            (patterns.len() > MOST_LISTED).then(|| unlisted(patterns.len()).subject(kind).measured("kind", kind)),
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use sitegauge_core::Part;

    use super::*;

    fn patterns(text: &str) -> Vec<SourcePattern> {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("page.html"), text).unwrap();
        sitegauge_source::find_patterns(root.path(), &TERMS).get().unwrap().clone()
    }

    #[test]
    fn each_pattern_is_found_on_its_line() {
        let section = format!("<section><h2>Prices</h2><p>{}</p></section>", "A new chain is cheap. ".repeat(6));
        let card = |text| format!("<section class=\"card\">{}{text}</section>", "<i></i>".repeat(5));
        let lines = [
            "<p>Café: Lorem ipsum dolor</p>".into(),
            "<img\talt='Image 2'>".into(),
            "<a href=/>Learn More</a>".repeat(4),
            format!("<div className=\"{}\">", "px-4 ".repeat(21)),
            "<b style='top:0'>".repeat(21),
            section.clone(),
            section,
            card("One") + &card("Two"),
            card("Three"),
        ];
        let kinds = [
            (1, "placeholder text"),
            (2, "stock alt text"),
            (3, "one generic label on many buttons"),
            (4, "a very long class list"),
            (5, "inline styles in bulk"),
            (7, "a pasted section"),
            (9, "a pasted section"),
        ];
        let patterns = patterns(&lines.join("\r\n"));
        assert_eq!(suspects(&patterns).iter().map(|found| (found.source.line, found.kind)).collect::<Vec<_>>(), kinds);
    }

    #[test]
    fn ordinary_markup_is_quiet() {
        let text = "<img alt='Photo of the shop'><img alt=''><a>Learn more</a><p class=\"a b\" style='top:0'>Hi</p>";
        assert!(suspects(&patterns(&text.repeat(3))).is_empty());
    }

    #[test]
    fn saved_facts_and_the_verdicts_of_the_first_release_give_the_same_findings() {
        let records = |saved| {
            let mut evidence = crate::testing::page("");
            evidence.source_patterns = Part::of(serde_json::from_value(saved).unwrap());
            sitegauge_core::report::judge(&Rule, &evidence)
        };
        let source = json!({"file": "page.html", "line": 1});
        let verdicts = json!([{"kind": "inline styles in bulk", "excerpt": "21 style attributes", "source": source}]);
        let from_facts = records(json!(patterns(&"<b style='top:0'>".repeat(21))));
        assert_eq!(from_facts[0].status, Status::Warn);
        assert_eq!(from_facts, records(verdicts));
    }
}
