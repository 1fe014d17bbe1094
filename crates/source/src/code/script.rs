//! One served script: the user's own files in it, where their code ended up, and digests that survive a rebuild.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use regex::Regex;
use sitegauge_core::report::stable_hash;
use sitegauge_core::usage::Spans;
use url::Url;

use super::outline::{Function, Outline, Statement};
use crate::maps::{MAP_COMMENT, Map};
use crate::tree::{Tree, ending, is_dependency, page_path};

pub const CODE_ENDINGS: [&str; 11] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "vue", "svelte", "astro"];
/// Folders and marks by which other people's code is known outside `node_modules`.
const LIBRARY_MARKS: [&str; 8] =
    ["/vendor/", "/vendors/", "/libs/", "/bower_components/", ".min.", "/@", "/webpack/", "\0"];

static IMPORT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"\b(?:import|from)\s*\(?\s*["'`]([.@~/][^"'`\s$]*)["'`]"#).ok());
static LITERAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`$]*`|![01]|(?-u:\b)(?:[0-9]+|true|false|null)(?-u:\b)"#)
        .ok()
});
static SHEET_NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"[A-Za-z0-9_./-]+\.css["'`]"#).ok());

pub struct Script {
    pub url: Url,
    /// Without a source map, the script is its one file. A library has none.
    pub files: Vec<File>,
    pub is_mapped: bool,
    /// A digest of all else in it: other people's code, and the names of the style sheets that it loads.
    pub packages: u64,
    pub imports: Vec<Url>,
}

/// One of the user's own files.
pub struct File {
    pub path: String,
    pub text: Arc<str>,
    /// A digest of all of it, with the values that the build put in.
    whole: u64,
    /// The same without its functions' bodies, which is all that a page depends on if it calls none.
    top_level: u64,
    /// Bytes of the text in order, each with its offset in the script. None if the file is the script.
    points: Option<Vec<(usize, u32)>>,
    outline: OnceLock<Outline>,
}

pub fn is_library(path: &str) -> bool {
    is_dependency(path) || LIBRARY_MARKS.iter().any(|mark| path.contains(mark))
}

/// What a text imports, as it is written there, without packages.
pub fn specifiers(text: &str) -> impl Iterator<Item = &str> {
    IMPORT.iter().flat_map(|import| import.captures_iter(text)).filter_map(|found| Some(found.get(1)?.as_str()))
}

impl Script {
    pub(super) fn read(url: Url, text: Arc<str>, map: Option<&Map>) -> Self {
        let code = text.rsplit_once(MAP_COMMENT).map_or(&*text, |parts| parts.0);
        let is_script = |import: &Url| import.origin() == url.origin() && CODE_ENDINGS.contains(&ending(import.path()));
        let imports = specifiers(code).filter_map(|specifier| url.join(specifier).ok()).filter(is_script).collect();
        let mapped = map.and_then(|map| mapped_files(code, map));
        let is_mapped = mapped.is_some();
        let (files, packages) = mapped.unwrap_or_else(|| match is_library(url.path()) {
            true => (Vec::new(), stable_hash(&[code])),
            false => (vec![File::as_served(page_path(&url), text.clone())], 0),
        });
        Self { url, files, is_mapped, packages, imports }
    }
}

/// The user's own files and the digest of the rest. None if the map does not hold the files' texts.
fn mapped_files(code: &str, map: &Map) -> Option<(Vec<File>, u64)> {
    let mut own: BTreeMap<u32, (String, &str)> = BTreeMap::new();
    let mut rest: BTreeSet<String> = BTreeSet::new();
    for (id, source) in map.sources().enumerate() {
        let is_own = !source.is_foreign && !is_library(&source.path) && CODE_ENDINGS.contains(&ending(&source.path));
        match is_own {
            true => drop(own.insert(id as u32, (source.path, source.text?))),
            false => drop(rest.insert(stable_hash(&[source.text.unwrap_or(&source.path)]).to_string())),
        }
    }
    rest.extend(SHEET_NAME.iter().flat_map(|name| name.find_iter(code)).map(|name| name.as_str().into()));
    let served = Positions::of(code);
    let originals: BTreeMap<u32, Positions> = own.iter().map(|(id, file)| (*id, Positions::of(file.1))).collect();
    let mut pieces: BTreeMap<u32, Vec<Piece<'_>>> = BTreeMap::new();
    let mut tokens = map.tokens().peekable();
    let mut is_first = true;
    while let Some(token) = tokens.next() {
        // A dev server puts its environment in front of the first token.
        let starts_script = std::mem::take(&mut is_first);
        let Some(original) = originals.get(&token.get_src_id()) else { continue };
        let offset = served.offset(token.get_dst());
        let start = if starts_script { 0 } else { served.byte(offset) };
        let end = tokens.peek().map_or(code.len(), |next| served.byte(served.offset(next.get_dst())));
        let byte = original.byte(original.offset(token.get_src()));
        pieces.entry(token.get_src_id()).or_default().push(Piece {
            byte,
            offset,
            built: code.get(start..end).unwrap_or_default(),
        });
    }
    let files =
        own.into_iter().map(|(id, (path, text))| File::built(path, text, pieces.remove(&id).unwrap_or_default()));
    Some((files.collect(), stable_hash(&rest.iter().map(String::as_str).collect::<Vec<_>>())))
}

/// A place in a file, and what the build made of it.
struct Piece<'a> {
    byte: usize,
    offset: u32,
    built: &'a str,
}

impl File {
    pub(super) fn as_served(path: String, text: Arc<str>) -> Self {
        let whole = stable_hash(&[&text]);
        Self { path, text, whole, top_level: whole, points: None, outline: OnceLock::new() }
    }

    /// A minifier renames everything at each build, so of its output only the literals count, and which pieces it kept.
    fn built(path: String, text: &str, mut pieces: Vec<Piece<'_>>) -> Self {
        pieces.sort_by_key(|piece| (piece.byte, piece.offset));
        let outline = Outline::of(&path, text);
        let mut gaps: Vec<Range<usize>> = Vec::new();
        let mut reached = 0;
        for function in &outline.functions {
            if function.body.start >= reached {
                gaps.push(reached..function.body.start);
                reached = function.body.end;
            }
        }
        gaps.push(reached..text.len());
        let digest = |ranges: &[Range<usize>]| {
            let mut parts = Vec::new();
            for range in ranges {
                parts.extend(text.get(range.clone()));
                let first = pieces.partition_point(|piece| piece.byte < range.start);
                for piece in pieces[first..].iter().take_while(|piece| piece.byte < range.end) {
                    parts.extend(text.get(piece.byte..=piece.byte));
                    parts.extend(literals(piece.built));
                }
            }
            stable_hash(&parts)
        };
        Self {
            whole: digest(std::slice::from_ref(&(0..text.len()))),
            top_level: digest(&gaps),
            points: Some(pieces.iter().map(|piece| (piece.byte, piece.offset)).collect()),
            outline: outline.into(),
            path,
            text: text.into(),
        }
    }

    /// Where it lies in the source folder.
    pub fn path_in(&self, tree: &Tree) -> Option<String> {
        let first_line = self.text.lines().next().unwrap_or_default();
        tree.locate(&self.path, 1, |line| line == first_line)
    }

    /// A digest of what a page depends on, by whether it calls any of the file's functions.
    pub fn digest(&self, is_called: bool) -> u64 {
        if is_called { self.whole } else { self.top_level }
    }

    /// Whether a page that ran this much of the script depends on more than the file's top level.
    pub fn was_called(&self, ran: &Spans) -> bool {
        self.points.is_none() || self.functions(ran).any(|(_, has_run)| has_run)
    }

    pub(super) fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.path, &self.text))
    }

    pub(super) fn functions<'a>(&'a self, ran: &'a Spans) -> impl Iterator<Item = (&'a Function, bool)> {
        let has_run = self.judge(ran);
        self.outline().functions.iter().map(move |function| {
            let parameters = function.whole.start + 1..function.body.start;
            (function, has_run(&function.body).or_else(|| has_run(&parameters)) == Some(true))
        })
    }

    /// A statement that the build has folded away, as a constant, counts as the code around it does.
    pub(super) fn statements<'a>(&'a self, ran: &'a Spans) -> impl Iterator<Item = (&'a Statement, bool)> {
        let has_run = self.judge(ran);
        let statements = self.outline().statements.iter();
        statements.map(move |it| (it, has_run(&it.whole).or_else(|| has_run(&it.around)) == Some(true)))
    }

    /// Says whether the start of a range ran. None if the build left nothing of the range.
    fn judge<'a>(&'a self, ran: &'a Spans) -> impl Fn(&Range<usize>) -> Option<bool> {
        let positions = Positions::of(if self.points.is_none() { &self.text } else { "" });
        move |range| {
            let Some(points) = &self.points else { return Some(ran.contains(positions.unit(range.start))) };
            let first = points.get(points.partition_point(|point| point.0 < range.start));
            first.filter(|point| point.0 < range.end).map(|point| ran.contains(point.1))
        }
    }
}

/// The names of scripts are left out, since they change with whatever is in those.
fn literals(built: &str) -> impl Iterator<Item = &str> {
    let names_script = |literal: &str| {
        CODE_ENDINGS.contains(&ending(literal.trim_end_matches(['"', '\'', '`']).split('?').next().unwrap_or_default()))
    };
    let all = LITERAL.iter().flat_map(move |literal| literal.find_iter(built)).map(|found| found.as_str());
    all.filter(move |literal| !names_script(literal))
}

/// Converts between a text's bytes and the UTF-16 units that browsers and source maps count.
pub(super) struct Positions {
    /// The unit at which each line starts.
    lines: Vec<u32>,
    /// The unit and the byte after each letter that is not ASCII.
    wide: Vec<(u32, usize)>,
}

impl Positions {
    pub fn of(text: &str) -> Self {
        let mut positions = Self { lines: vec![0], wide: vec![(0, 0)] };
        let mut unit = 0;
        for (byte, letter) in text.char_indices() {
            unit += letter.len_utf16() as u32;
            if letter == '\n' {
                positions.lines.push(unit);
            } else if !letter.is_ascii() {
                positions.wide.push((unit, byte + letter.len_utf8()));
            }
        }
        positions
    }

    fn offset(&self, (line, column): (u32, u32)) -> u32 {
        self.lines.get(line as usize).map_or(u32::MAX, |start| start.saturating_add(column))
    }

    fn byte(&self, unit: u32) -> usize {
        let (known, byte) = self.wide[self.wide.partition_point(|wide| wide.0 <= unit) - 1];
        byte + (unit - known) as usize
    }

    pub fn unit(&self, byte: usize) -> u32 {
        let (unit, known) = self.wide[self.wide.partition_point(|wide| wide.1 <= byte) - 1];
        unit + (byte - known) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn built(text: &str, literal: &str) -> File {
        let piece = |word, built| Piece { byte: text.find(word).unwrap(), offset: 0, built };
        File::built("a.js".into(), text, vec![piece("env", literal), piece("return", "return q")])
    }

    #[test]
    fn the_top_level_changes_with_a_built_in_value_and_not_with_a_function() {
        let text = "const on = env.ON\nfunction price() { return 1 }";
        let first = built(text, "Xe=!0,import('./a-1f.js')");
        let renamed = built(text, "k=!0,import('./a-9c.js')");
        assert_eq!((first.whole, first.top_level), (renamed.whole, renamed.top_level));
        let edited = built(&text.replace('1', "2"), "Xe=!0");
        assert!(edited.whole != first.whole && edited.top_level == first.top_level);
        assert_ne!(built(text, "Xe=!1").top_level, first.top_level);
    }

    #[test]
    fn positions_count_wide_letters_as_a_browser_does() {
        let positions = Positions::of("é🚲\nab");
        assert_eq!(positions.offset((1, 1)), 5);
        assert_eq!((positions.byte(5), positions.unit(8)), (8, 5));
    }
}
