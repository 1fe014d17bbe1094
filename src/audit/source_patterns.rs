//! Suspect patterns in the site's source files.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use regex::{Match, Regex};
use sitegauge_core::evidence::SourcePattern;
use sitegauge_core::text::{collapse, shorten};
use sitegauge_core::{Part, Source};

const TEMPLATES: [&str; 16] = [
    "html", "htm", "jsx", "tsx", "vue", "svelte", "astro", "mdx", "php", "erb", "njk", "hbs", "twig", "liquid", "ejs",
    "cshtml",
];
const NOT_OWN_CODE: [&str; 4] = ["node_modules", "vendor", "bower_components", "coverage"];
/// Larger files are generated, and nobody edits them.
const LARGEST_FILE: u64 = 512 << 10;
const MOST_FILES: usize = 20_000;
const MOST_CLASSES: usize = 20;
const MOST_INLINE_STYLES: usize = 20;
const MOST_GENERIC_LABELS: usize = 3;
/// A section with fewer tags than this is like any other.
const LEAST_SECTION_TAGS: usize = 6;

macro_rules! pattern {
    ($name:ident = $source:expr) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($source).expect("the pattern is valid"));
    };
}

pattern!(PLACEHOLDER = r"(?i-u)lorem ipsum|your (?:text|content|title|headline|tagline|company name) (?:goes )?here");
pattern!(
    STOCK_ALT = r#"(?i-u)\salt=["'](?:(?:image|img|photo|picture|placeholder|untitled|alt|alt text|description|image description|placeholder image|stock photo)[ _-]?\d*|\.\.\.|[\w-]+\.(?:png|jpe?g|gif|webp|svg))["']"#
);
pattern!(
    GENERIC_LABEL = r"(?i-u)>\s*(learn more|read more|get started|click here|see more|find out more|submit|button)\s*</(?:a|button|link)>"
);
pattern!(CLASS_LIST = r#"(?-u)class(?:Name)?="([\s!#-~]{60,})""#);
pattern!(INLINE_STYLE = r#"(?-u)\sstyle=["'{]"#);
pattern!(SECTION = r"(?s)<section[\s>].*?</section>");
pattern!(CLASSED_TAG = r#"<[A-Za-z][A-Za-z0-9]*|class(?:Name)?="[^"]*""#);

/// Reads the files under `root`. It blocks, and runs once for each root.
pub(super) fn search(root: &Path) -> Part<Vec<SourcePattern>> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.parents(false).git_global(false).require_git(false).max_filesize(Some(LARGEST_FILE));
    walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| !NOT_OWN_CODE.iter().any(|name| entry.file_name() == *name));
    let (mut found, mut read) = (Vec::new(), 0);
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
            found.extend(in_file(&file, &String::from_utf8_lossy(&bytes)));
            read += 1;
        }
    }
    if read == 0 { Part::missing("the source folder holds no markup or template file") } else { Part::of(found) }
}

/// Where in a file a pattern starts, its kind and its excerpt.
type Hit = (usize, &'static str, String);

fn in_file(file: &str, text: &str) -> Vec<SourcePattern> {
    let quoted = |kind| move |found: Match<'_>| (found.end(), kind, collapse(found.as_str()));
    let mut hits: Vec<Hit> = PLACEHOLDER.find_iter(text).map(quoted("placeholder text")).collect();
    hits.extend(STOCK_ALT.find_iter(text).map(quoted("stock alt text")));
    hits.extend(generic_labels(text).chain(long_class_lists(text)).chain(inline_styles(text)));
    hits.extend(pasted_sections(text));
    hits.sort();
    let (mut line, mut counted_to) = (1, 0);
    let located = hits.into_iter().map(|(at, kind, excerpt)| {
        line += text[counted_to..at].matches('\n').count() as u32;
        counted_to = at;
        SourcePattern { kind: kind.into(), excerpt: shorten(&excerpt, 100), source: Source::new(file, line) }
    });
    located.collect()
}

fn generic_labels(text: &str) -> impl Iterator<Item = Hit> {
    let mut labels: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for label in GENERIC_LABEL.captures_iter(text).filter_map(|found| found.get(1)) {
        labels.entry(label.as_str().to_lowercase()).or_insert((label.start(), 0)).1 += 1;
    }
    let repeated = labels.into_iter().filter(|(_, (_, times))| *times > MOST_GENERIC_LABELS);
    repeated.map(|(label, (at, times))| (at, "one generic label on many buttons", format!("\"{label}\" {times} times")))
}

fn long_class_lists(text: &str) -> impl Iterator<Item = Hit> {
    CLASS_LIST.captures_iter(text).filter_map(|found| {
        let list = found.get(1)?;
        let classes = list.as_str().split_whitespace().count();
        // A template's expressions are words too, but not classes.
        let is_long = classes > MOST_CLASSES && !list.as_str().contains(['{', '<', '\'']);
        is_long.then(|| (list.start(), "a very long class list", format!("{classes} classes")))
    })
}

fn inline_styles(text: &str) -> Option<Hit> {
    let mut found = INLINE_STYLE.find_iter(text);
    let (first, times) = (found.next()?, found.count() + 1);
    (times > MOST_INLINE_STYLES).then(|| (first.end(), "inline styles in bulk", format!("{times} style attributes")))
}

/// A section that repeats an earlier one word for word, or is the third with the same tags and classes.
fn pasted_sections(text: &str) -> Vec<Hit> {
    let mut shapes: HashMap<Vec<&str>, Vec<String>> = HashMap::new();
    let mut hits = Vec::new();
    for section in SECTION.find_iter(text).filter(|section| section.len() < 8000) {
        let shape: Vec<_> = CLASSED_TAG.find_iter(section.as_str()).map(|part| part.as_str()).collect();
        let tags = shape.iter().filter(|part| part.starts_with('<')).count();
        // Bare sections are what documentation generators write, all alike.
        let is_distinctive = tags >= LEAST_SECTION_TAGS && shape.get(1).is_some_and(|part| part.starts_with("class"));
        let inside = collapse(section.as_str().split_once('>').map_or("", |parts| parts.1));
        let earlier = shapes.entry(shape).or_default();
        if inside.len() > 100 && earlier.iter().take(50).any(|other| *other == inside) {
            hits.push((section.start(), "a pasted section", "it repeats an earlier section word for word".into()));
        } else if is_distinctive && earlier.len() == 2 {
            hits.push((section.start(), "a pasted section", "the third with the same tags and classes".into()));
        }
        earlier.push(inside);
    }
    hits
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<(u32, String)> {
        in_file("page.html", text).into_iter().map(|pattern| (pattern.source.line, pattern.kind)).collect()
    }

    #[test]
    fn each_pattern_is_found_on_its_line() {
        let section = format!("<section><h2>Prices</h2><p>{}</p></section>", "A new chain is cheap. ".repeat(6));
        let lines = [
            "<p>Café: Lorem ipsum dolor</p>".into(),
            "<img\talt='Image 2'>".into(),
            "<a href=/>Learn More</a>".repeat(4),
            format!("<div className=\"{}\">", "px-4 ".repeat(21)),
            "<b style='top:0'>".repeat(21),
            section.clone(),
            section,
        ];
        let kinds = [
            (1, "placeholder text"),
            (2, "stock alt text"),
            (3, "one generic label on many buttons"),
            (4, "a very long class list"),
            (5, "inline styles in bulk"),
            (7, "a pasted section"),
        ];
        assert_eq!(found(&lines.join("\r\n")), kinds.map(|(line, kind)| (line, kind.to_owned())));
    }

    #[test]
    fn ordinary_markup_is_quiet() {
        let text = "<img alt='Photo of the shop'><img alt=''><a>Learn more</a><p class=\"a b\" style='top:0'>Hi</p>";
        assert_eq!(found(&text.repeat(3)), []);
    }

    #[test]
    fn other_peoples_code_is_not_searched() {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir(root.path().join("node_modules")).unwrap();
        std::fs::write(root.path().join("node_modules/demo.html"), "lorem ipsum").unwrap();
        assert!(search(root.path()).get().is_err());
        std::fs::write(root.path().join("Home.vue"), "lorem ipsum").unwrap();
        let files: Vec<_> = search(root.path()).get().unwrap().iter().map(|found| found.source.file.clone()).collect();
        assert_eq!(files, ["Home.vue"]);
    }
}
