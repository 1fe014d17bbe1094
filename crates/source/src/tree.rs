//! The files under a site's source folder, each read once for a whole run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sitegauge_core::text::percent_decoded;
use url::Url;

use crate::fit::Templates;
use crate::rules::Sheets;

const MOST_FILES: usize = 20_000;
const LARGEST_SEARCHED: u64 = 1 << 20;
/// Larger files are not even read to confirm a line.
const LARGEST_READ: u64 = 64 << 20;
const BUILD_FOLDERS: [&str; 5] = ["dist", "build", "out", "_site", "target"];
/// The files that markup can stand in.
pub const MARKUP_ENDINGS: [&str; 22] = [
    "html", "htm", "jsx", "tsx", "js", "ts", "vue", "svelte", "astro", "mdx", "php", "erb", "twig", "njk", "liquid",
    "hbs", "ejs", "jinja", "j2", "heex", "cshtml", "razor",
];

/// A source folder.
pub struct Tree {
    root: PathBuf,
    /// Relative to the root, with `/`. Listed when first needed.
    files: OnceLock<Vec<String>>,
    texts: Mutex<HashMap<String, Option<Arc<str>>>>,
    templates: OnceLock<Templates>,
    pub(crate) sheets: Sheets,
}

/// Whether a file lies where build tools put their output, such as `dist` or `dist-staging`.
pub fn is_built(file: &str) -> bool {
    let folders = file.rsplit_once('/').map_or("", |parts| parts.0);
    folders.split('/').any(|folder| BUILD_FOLDERS.contains(&folder) || folder.starts_with("dist-"))
}

/// Whether a path or an address leads into somebody else's package.
pub fn is_dependency(path: &str) -> bool {
    path.contains("node_modules")
}

pub fn ending(file: &str) -> &str {
    file.rsplit('.').next().unwrap_or_default()
}

/// The path of the file that a static host would answer an address with.
pub fn page_path(url: &Url) -> String {
    percent_decoded(url.path()) + if url.path().ends_with('/') { "index.html" } else { "" }
}

/// Turns positions in a text into lines.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|found| found.0).collect())
    }

    /// Counted from 1.
    pub fn at(&self, position: usize) -> u32 {
        self.0.partition_point(|end| *end < position) as u32 + 1
    }
}

impl Tree {
    /// Nothing is read until it is needed.
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.into(),
            files: OnceLock::new(),
            texts: Mutex::default(),
            templates: OnceLock::new(),
            sheets: Sheets::default(),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The file that an address's path stands for, judged by its name and by whether `fits` holds for this line of it.
    pub(crate) fn locate(&self, path: &str, line: u32, fits: impl Fn(&str) -> bool) -> Option<String> {
        let index = (line as usize).checked_sub(1)?;
        let holds = |file: &String| self.text(file).is_some_and(|text| text.lines().nth(index).is_some_and(&fits));
        let endings = endings_of(path);
        endings.iter().find(|file| holds(file)).cloned().or_else(|| {
            endings.iter().find_map(|ending| {
                let mut found = self.ending_in(ending).filter(|file| holds(file));
                found.next().filter(|_| found.next().is_none()).cloned()
            })
        })
    }

    /// Every file that an address's path may stand for: served from under a prefix, or from a folder of the root.
    pub(crate) fn namesakes(&self, path: &str) -> Vec<String> {
        let mut files = endings_of(path);
        let deeper: Vec<_> = files.first().into_iter().flat_map(|whole| self.ending_in(whole)).cloned().collect();
        files.retain(|file| self.root.join(file).is_file());
        files.extend(deeper);
        files
    }

    /// The name and text of each file with one of these endings that someone wrote, as opposed to built.
    pub(crate) fn written(&self, endings: &[&str]) -> Vec<(String, Arc<str>)> {
        let is_wanted = |file: &&String| endings.contains(&ending(file)) && !is_built(file) && !file.contains(".min.");
        let is_small = |file: &&String| self.root.join(file).metadata().is_ok_and(|it| it.len() <= LARGEST_SEARCHED);
        let files = self.files().iter().filter(is_wanted).filter(is_small);
        files.filter_map(|file| Some((file.clone(), self.text(file)?))).collect()
    }

    /// None if it cannot be read.
    pub fn text(&self, file: &str) -> Option<Arc<str>> {
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        texts.entry(file.into()).or_insert_with(|| read(&self.root.join(file))).clone()
    }

    pub(crate) fn templates(&self) -> &Templates {
        self.templates.get_or_init(|| Templates::of(self))
    }

    fn ending_in(&self, ending: &str) -> impl Iterator<Item = &String> + use<'_> {
        let ending = format!("/{ending}");
        self.files().iter().filter(move |file| file.ends_with(&ending))
    }

    fn files(&self) -> &[String] {
        self.files.get_or_init(|| {
            let mut walk = ignore::WalkBuilder::new(&self.root);
            walk.parents(false)
                .require_git(false)
                .filter_entry(|entry| entry.file_name() != "node_modules")
                .sort_by_file_name(Ord::cmp);
            let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
            let name = |entry: ignore::DirEntry| {
                Some(entry.path().strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/"))
            };
            files.filter_map(name).take(MOST_FILES).collect()
        })
    }
}

/// A path, and what is left of it as each leading folder is dropped.
fn endings_of(path: &str) -> Vec<String> {
    // A site chooses this path, so it must not lead out of the root.
    let parts: Vec<_> =
        path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..") && !part.contains(':')).collect();
    (0..parts.len()).map(|skipped| parts[skipped..].join("/")).collect()
}

/// A file's text, if it is UTF-8 or what its byte order mark says.
fn read(path: &Path) -> Option<Arc<str>> {
    path.metadata().ok().filter(|facts| facts.is_file() && facts.len() <= LARGEST_READ)?;
    let bytes = std::fs::read(path).ok()?;
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    (!has_errors).then(|| text.into())
}
