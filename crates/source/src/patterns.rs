//! Records wording and repetition in a site's markup and template files.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use regex::Regex;
use sitegauge_core::evidence::{SourceFact, SourcePattern, SourceTerms};
use sitegauge_core::text::collapse;
use sitegauge_core::{Part, Source};

const TEMPLATES: [&str; 16] = [
    "html", "htm", "jsx", "tsx", "vue", "svelte", "astro", "mdx", "php", "erb", "njk", "hbs", "twig", "liquid", "ejs",
    "cshtml",
];
const NOT_OWN_CODE: [&str; 4] = ["node_modules", "vendor", "bower_components", "coverage"];
/// Larger files are generated, and nobody edits them.
const LARGEST_FILE: u64 = 512 << 10;
const MOST_FILES: usize = 20_000;
/// Nearly every element has a shorter class list, so recording those would copy the whole site.
const SHORTEST_CLASS_LIST: usize = 60;
/// These two keep the comparing of sections quick in a file that has thousands.
const LONGEST_SECTION: usize = 8000;
const MOST_SECTIONS_COMPARED: usize = 50;

/// Reads the files under `root`. It blocks.
pub fn find_patterns(root: &Path, terms: &SourceTerms) -> Part<Vec<SourcePattern>> {
    let search = match Search::new(terms) {
        Ok(search) => search,
        Err(error) => return Part::missing(error),
    };
    let mut walk = ignore::WalkBuilder::new(root);
    walk.parents(false).git_global(false).require_git(false).max_filesize(Some(LARGEST_FILE));
    walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| !NOT_OWN_CODE.iter().any(|name| entry.file_name() == *name));
    let mut found = Vec::new();
    let mut has_templates = false;
    for (entry, visited) in walk.build().flatten().zip(1..) {
        if visited > MOST_FILES {
            return Part::missing(format!("the source folder holds over {MOST_FILES} files; give a narrower --root"));
        }
        let is_template = entry.path().extension().is_some_and(|end| TEMPLATES.iter().any(|known| end == *known));
        if is_template
            && entry.file_type().is_some_and(|kind| kind.is_file())
            && let Ok(bytes) = std::fs::read(entry.path())
        {
            let file = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
            found.extend(search.in_file(&file, &String::from_utf8_lossy(&bytes)));
            has_templates = true;
        }
    }
    if has_templates { Part::of(found) } else { Part::missing("the source folder holds no markup or template file") }
}

/// A fact, after the byte of its file at which it stands.
type Hit = (usize, SourceFact);

struct Search {
    phrase: Regex,
    alt_text: Regex,
    label: Regex,
    class_list: Regex,
    inline_style: Regex,
    section: Regex,
    tag_or_classes: Regex,
}

impl Search {
    fn new(terms: &SourceTerms) -> Result<Self, regex::Error> {
        Ok(Self {
            phrase: Regex::new(&format!("(?i-u){}", terms.phrases))?,
            alt_text: Regex::new(&format!(r#"(?i-u)\salt=["'](?:{})["']"#, terms.alt_texts))?,
            label: Regex::new(&format!(r"(?i-u)>\s*({})\s*</(?:a|button|link)>", terms.labels))?,
            class_list: Regex::new(&format!(r#"(?-u)class(?:Name)?="([\s!#-~]{{{SHORTEST_CLASS_LIST},}})""#))?,
            inline_style: Regex::new(r#"(?-u)\sstyle=["'{]"#)?,
            section: Regex::new(r"(?s)<section[\s>].*?</section>")?,
            tag_or_classes: Regex::new(r#"<[A-Za-z][A-Za-z0-9]*|class(?:Name)?="[^"]*""#)?,
        })
    }

    fn in_file(&self, file: &str, text: &str) -> Vec<SourcePattern> {
        let mut hits = Vec::new();
        for found in self.phrase.find_iter(text) {
            hits.push((found.end(), SourceFact::Phrase { text: collapse(found.as_str()) }));
        }
        for found in self.alt_text.find_iter(text) {
            hits.push((found.end(), SourceFact::AltText { attribute: collapse(found.as_str()) }));
        }
        hits.extend(self.labels(text));
        hits.extend(self.class_lists(text));
        hits.extend(self.inline_styles(text));
        hits.extend(self.repeated_sections(text));
        hits.sort_by_key(|(at, _)| *at);
        let mut line = 1;
        let mut counted_to = 0;
        let located = hits.into_iter().map(|(at, fact)| {
            line += text[counted_to..at].matches('\n').count() as u32;
            counted_to = at;
            SourcePattern { fact, source: Source::new(file, line) }
        });
        located.collect()
    }

    fn labels(&self, text: &str) -> impl Iterator<Item = Hit> {
        let mut places: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for label in self.label.captures_iter(text).filter_map(|found| found.get(1)) {
            places.entry(label.as_str().to_lowercase()).or_default().push(label.start());
        }
        places.into_iter().map(|(text, places)| (places[0], SourceFact::Label { text, times: places.len() }))
    }

    fn class_lists(&self, text: &str) -> impl Iterator<Item = Hit> {
        self.class_list.captures_iter(text).filter_map(|found| found.get(1)).map(|list| {
            let words = list.as_str().split_whitespace().count();
            let has_expression = list.as_str().contains(['{', '<', '\'']);
            (list.start(), SourceFact::ClassList { words, has_expression })
        })
    }

    fn inline_styles(&self, text: &str) -> Option<Hit> {
        let mut found = self.inline_style.find_iter(text);
        let first = found.next()?;
        Some((first.end(), SourceFact::InlineStyles { times: found.count() + 1 }))
    }

    fn repeated_sections(&self, text: &str) -> Vec<Hit> {
        let mut contents_by_shape: HashMap<Vec<&str>, Vec<String>> = HashMap::new();
        let mut hits = Vec::new();
        for section in self.section.find_iter(text).filter(|section| section.len() < LONGEST_SECTION) {
            let shape: Vec<_> = self.tag_or_classes.find_iter(section.as_str()).map(|part| part.as_str()).collect();
            let tags = shape.iter().filter(|part| part.starts_with('<')).count();
            let has_class = shape.get(1).is_some_and(|part| part.starts_with("class"));
            let content = collapse(section.as_str().split_once('>').map_or("", |parts| parts.1));
            let contents = contents_by_shape.entry(shape).or_default();
            if !contents.is_empty() {
                let is_copy = contents.iter().take(MOST_SECTIONS_COMPARED).any(|other| *other == content);
                let earlier = contents.len();
                let fact = SourceFact::RepeatedSection { earlier, is_copy, length: content.len(), tags, has_class };
                hits.push((section.start(), fact));
            }
            contents.push(content);
        }
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TERMS: SourceTerms = SourceTerms { phrases: "to do", alt_texts: "logo", labels: "go" };

    #[test]
    fn what_is_seen_once_is_recorded_with_its_count() {
        let text = "<p style='top:0'>To do</p>\n<a>Go</a><a>Stay</a>\n<section>A</section><section>B</section>";
        let found = Search::new(&TERMS).unwrap().in_file("page.html", text);
        let expected = [
            (1, SourceFact::InlineStyles { times: 1 }),
            (1, SourceFact::Phrase { text: "To do".into() }),
            (2, SourceFact::Label { text: "go".into(), times: 1 }),
            (3, SourceFact::RepeatedSection { earlier: 1, is_copy: false, length: 11, tags: 1, has_class: false }),
        ];
        assert_eq!(found.into_iter().map(|pattern| (pattern.source.line, pattern.fact)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn other_peoples_code_is_not_searched() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("node_modules")).unwrap();
        std::fs::write(root.path().join("node_modules/demo.html"), "to do").unwrap();
        assert!(find_patterns(root.path(), &TERMS).get().is_err());
        std::fs::write(root.path().join("Home.vue"), "to do").unwrap();
        let found = find_patterns(root.path(), &TERMS);
        assert_eq!(found.get().unwrap().iter().map(|found| &found.source.file).collect::<Vec<_>>(), ["Home.vue"]);
    }
}
