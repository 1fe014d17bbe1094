//! The files under a site's source folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sitegauge_core::text::percent_decoded;
use url::Url;

const MOST_FILES: usize = 20_000;
const LARGEST_SEARCHED: u64 = 1 << 20;
/// Larger files are not even read to confirm a line.
const LARGEST_READ: u64 = 64 << 20;
const BUILD_FOLDERS: [&str; 5] = ["dist", "build", "out", "_site", "target"];

pub struct Tree {
    root: PathBuf,
    /// Relative to the root, with `/`. Listed when first needed.
    files: Option<Vec<String>>,
    texts: HashMap<String, Option<Arc<str>>>,
}

/// Whether a file lies where build tools put their output.
pub fn is_built(file: &str) -> bool {
    file.split('/').any(|part| BUILD_FOLDERS.contains(&part))
}

/// The path of the file that a static host would answer an address with.
pub fn page_path(url: &Url) -> String {
    percent_decoded(url.path()) + if url.path().ends_with('/') { "index.html" } else { "" }
}

impl Tree {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), files: None, texts: HashMap::new() }
    }

    /// The file that an address's path stands for, judged by its name and by whether `fits` holds for this line of it.
    pub fn locate(&mut self, path: &str, line: u32, fits: impl Fn(&str) -> bool) -> Option<String> {
        // A site chooses this path, so it must not lead out of the root.
        let parts: Vec<_> =
            path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..") && !part.contains(':')).collect();
        let endings: Vec<_> = (0..parts.len()).map(|skipped| parts[skipped..].join("/")).collect();
        let holds = |tree: &mut Self, file: &str| {
            tree.text(file).is_some_and(|text| text.lines().nth(line as usize - 1).is_some_and(&fits))
        };
        if let Some(file) = endings.iter().find(|file| holds(self, file)) {
            return Some(file.clone());
        }
        endings.iter().find_map(|ending| {
            let ending = format!("/{ending}");
            let mut found: Vec<_> = self.files().iter().filter(|file| file.ends_with(&ending)).cloned().collect();
            found.retain(|file| holds(self, file));
            found.pop().filter(|_| found.is_empty())
        })
    }

    /// The name and text of each file with one of these endings that someone wrote, as opposed to built.
    pub fn written(&mut self, endings: &[&str]) -> Vec<(String, Arc<str>)> {
        let is_wanted = |file: &&String| {
            endings.contains(&file.rsplit('.').next().unwrap_or_default()) && !is_built(file) && !file.contains(".min.")
        };
        let mut files: Vec<_> = self.files().iter().filter(is_wanted).cloned().collect();
        files.retain(|file| self.root.join(file).metadata().is_ok_and(|facts| facts.len() <= LARGEST_SEARCHED));
        files.into_iter().filter_map(|file| Some((self.text(&file)?, file))).map(|(text, file)| (file, text)).collect()
    }

    pub fn text(&mut self, file: &str) -> Option<Arc<str>> {
        self.texts.entry(file.into()).or_insert_with(|| read(&self.root.join(file))).clone()
    }

    fn files(&mut self) -> &[String] {
        self.files.get_or_insert_with(|| {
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

/// A file's text, if it is UTF-8 or what its byte order mark says.
fn read(path: &Path) -> Option<Arc<str>> {
    path.metadata().ok().filter(|facts| facts.is_file() && facts.len() <= LARGEST_READ)?;
    let bytes = std::fs::read(path).ok()?;
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    (!has_errors).then(|| text.into())
}
