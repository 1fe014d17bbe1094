//! Adds up which of the user's functions and lines ran, over all scripts that hold them.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::Path;
use std::sync::Arc;

use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::report::{CodeCoverage, FileCoverage, Share};
use sitegauge_core::site::same_site;
use sitegauge_core::text::printable;
use sitegauge_core::usage::{Log, Spans};
use sitegauge_engine_http::Fetcher;
use url::Url;

use super::gaps::{self, Barrier};
use super::outline::{Function, inline_scripts};
use super::script::{CODE_ENDINGS, Positions, is_library, specifiers};
use super::{Build, File};
use crate::maps::Served;
use crate::tree::{Tree, page_path};

/// The files of a run, by their paths.
#[derive(Default)]
pub struct Tally {
    pub(super) files: BTreeMap<String, Counted>,
    /// The scripts that are counted as they were served.
    unmapped: Vec<String>,
}

#[derive(Default)]
pub(super) struct Counted {
    pub text: Arc<str>,
    /// By where each starts.
    pub functions: BTreeMap<usize, (Function, bool)>,
    pub lines: BTreeMap<u32, bool>,
    /// Its whole path, if it is under a source folder.
    on_disk: Option<String>,
}

impl Tally {
    /// Counts the scripts of the site that `home` belongs to.
    pub async fn add_site(&mut self, build: &Build, log: &Log, home: &Url, fetcher: &Fetcher, tree: Option<&Tree>) {
        let is_script = |url: &Url| {
            log.answers.iter().any(|(asked, answer)| asked.url == *url && answer.kind == ResourceKind::Script)
        };
        let mut ran: BTreeMap<&Url, Vec<(u32, &Spans)>> = BTreeMap::new();
        for ((url, length), spans) in log.ran.iter().filter(|entry| same_site(&entry.0.0, home)) {
            ran.entry(url).or_default().push((*length, spans));
        }
        let (scripts, documents): (Vec<&Url>, Vec<&Url>) = ran.keys().copied().partition(|url| is_script(url));
        for script in build.with_imports(fetcher, scripts.into_iter().cloned().collect()).await {
            let spans = log.ran_of(&script.url).unwrap_or_default();
            script.files.iter().for_each(|file| self.add(file, &spans, tree));
            if !script.is_mapped && !script.files.is_empty() {
                self.unmapped.push(script.url.path().into());
            }
        }
        let mut served = Served::new(fetcher);
        for url in documents {
            let Some(text) = served.text(url).await else { continue };
            // A browser reads each kind of line end as one letter.
            let text = text.replace("\r\n", "\n");
            let spans = spans_in_document(&text, &ran[url]);
            let path = page_path(url);
            let path = if path.ends_with(".html") || path.ends_with(".htm") { path } else { path + ".html" };
            // An app's shell is served at each of its routes.
            let twin = self.files.iter().find(|(_, known)| *known.text == *text).map(|known| known.0.clone());
            self.add(&File::as_served(twin.unwrap_or(path), text.into()), &spans, tree);
        }
        tree.into_iter().for_each(|tree| self.add_unloaded(tree));
    }

    fn add(&mut self, file: &File, ran: &Spans, tree: Option<&Tree>) {
        let found = tree.and_then(|tree| Some((tree, file.path_in(tree)?)));
        let path = found.as_ref().map_or(file.path.trim_start_matches('/'), |found| &found.1);
        let counted = self.files.entry(printable(path)).or_default();
        // A compiler may give the pieces of one component the same name.
        if counted.text != file.text && !counted.lines.is_empty() {
            return;
        }
        counted.text = file.text.clone();
        counted.on_disk = found.and_then(|(tree, file)| whole_path(&tree.root().join(file)));
        for (function, has_run) in file.functions(ran) {
            counted.functions.entry(function.whole.start).or_insert_with(|| (function.clone(), false)).1 |= has_run;
        }
        file.statements(ran).for_each(|(it, has_run)| *counted.lines.entry(it.line).or_default() |= has_run);
    }

    /// Adds the files under the source folder that counted ones import, and that no script has shown.
    fn add_unloaded(&mut self, tree: &Tree) {
        let mut unread: Vec<String> = self.files.keys().cloned().collect();
        while let Some(importer) = unread.pop() {
            let Some(text) = self.files.get(&importer).map(|file| file.text.clone()) else { continue };
            for path in specifiers(&text).filter_map(|specifier| resolve(tree, &importer, specifier)) {
                if let Some(text) = tree.text(&path).filter(|_| !self.files.contains_key(&path)) {
                    self.add(&File::as_served(path.clone(), text), &Spans::default(), Some(tree));
                    unread.extend(self.files.contains_key(&path).then_some(path));
                }
            }
        }
    }

    pub fn coverage(&self, barriers: &[Barrier], is_crawl: bool) -> CodeCoverage {
        let mut coverage = CodeCoverage::default();
        for (path, file) in self.counted() {
            let functions = Share::of(file.functions.values().map(|function| function.1));
            let lines = Share::of(file.lines.values().copied());
            coverage.functions.add(functions);
            coverage.lines.add(lines);
            coverage.files.push(FileCoverage::new(path, functions, lines));
        }
        coverage.unmapped = self.unmapped.clone();
        coverage.unreached = gaps::largest(self, barriers, is_crawl);
        coverage
    }

    /// The tracefile that `genhtml` reads. A count says whether the code ran, and not how often.
    pub fn to_lcov(&self) -> String {
        let mut lcov = String::new();
        for (path, file) in self.counted() {
            let _ = writeln!(lcov, "TN:\nSF:{}", file.on_disk.as_ref().unwrap_or(path));
            for (nth, (function, has_run)) in file.functions.values().enumerate() {
                let name =
                    function.name.as_deref().unwrap_or("anonymous").replace(|it: char| !it.is_alphanumeric(), "_");
                let _ =
                    writeln!(lcov, "FN:{},{name}_{nth}\nFNDA:{},{name}_{nth}", function.lines.0, u8::from(*has_run));
            }
            let functions = Share::of(file.functions.values().map(|function| function.1));
            let _ = writeln!(lcov, "FNF:{}\nFNH:{}", functions.total, functions.run);
            for (line, has_run) in &file.lines {
                let _ = writeln!(lcov, "DA:{line},{}", u8::from(*has_run));
            }
            let lines = Share::of(file.lines.values().copied());
            let _ = writeln!(lcov, "LF:{}\nLH:{}\nend_of_record", lines.total, lines.run);
        }
        lcov
    }

    pub(super) fn counted(&self) -> impl Iterator<Item = (&String, &Counted)> {
        self.files.iter().filter(|(_, file)| !file.lines.is_empty())
    }
}

fn whole_path(path: &Path) -> Option<String> {
    Some(printable(std::path::absolute(path).ok()?.to_str()?))
}

/// What ran of a document's inline scripts, as offsets in the document. The browser tells them apart by length alone.
fn spans_in_document(text: &str, ran: &[(u32, &Spans)]) -> Spans {
    let positions = Positions::of(text);
    let mut spans = Spans::default();
    for script in inline_scripts(text) {
        let start = positions.unit(script.start);
        let length = positions.unit(script.end) - start;
        ran.iter().filter(|part| part.0 == length).for_each(|part| spans.add(part.1.moved_by(start)));
    }
    spans
}

/// The file that an import names. `@/` and `~/` stand for the folder that holds the importer's top folder.
fn resolve(tree: &Tree, importer: &str, specifier: &str) -> Option<String> {
    let top = importer.split_once('/').map_or("", |parts| parts.0);
    let alias = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/")).map(|rest| format!("/{top}/{rest}"));
    let specifier = alias.as_deref().or(Some(specifier).filter(|it| it.starts_with('.')))?;
    let joined = Url::parse("file:///").ok()?.join(importer).ok()?.join(specifier).ok()?;
    let stem = page_path(&joined).trim_start_matches('/').to_owned();
    let with_ending = |ending: &&str| [format!("{stem}.{ending}"), format!("{stem}/index.{ending}")];
    let exact = CODE_ENDINGS.contains(&crate::tree::ending(&stem)).then(|| stem.clone());
    let mut candidates = exact.into_iter().chain(CODE_ENDINGS.iter().flat_map(with_ending));
    candidates.find(|path| !is_library(path) && tree.text(path).is_some())
}
