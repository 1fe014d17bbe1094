//! How much of the site's own code a run executed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The share of the user's own code that ran, without packages.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct CodeCoverage {
    /// The functions that were called.
    pub functions: Share,
    /// The lines on which a statement starts that was reached.
    pub lines: Share,
    /// The same for each file.
    pub files: Vec<FileCoverage>,
    /// The scripts without a source map, which are counted as they were served.
    pub unmapped: Vec<String>,
    /// The largest parts that did not run, the largest first.
    pub unreached: Vec<Gap>,
    /// The tracefile, relative to the output folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lcov: Option<String>,
}

/// So many of so many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Share {
    /// How many ran.
    pub run: usize,
    /// How many there are.
    pub total: usize,
}

/// How much of one file ran.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FileCoverage {
    /// Relative to the source folder, or as its source map names it.
    pub file: String,
    /// The functions that were called.
    pub functions: Share,
    /// The lines that were reached.
    pub lines: Share,
}

/// A function that was never called, or a file that was never loaded.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Gap {
    /// As in [`FileCoverage::file`].
    pub file: String,
    /// Where it starts, counted from 1.
    pub line: u32,
    /// How many lines long it is.
    pub lines: u32,
    /// The function's name, or the file's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The control or the route in front of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind: Option<String>,
    /// The setting that would get there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
}

#[doc(hidden)]
impl Share {
    pub fn of(items: impl Iterator<Item = bool>) -> Self {
        items.fold(Self::default(), |sum, has_run| Self { run: sum.run + usize::from(has_run), total: sum.total + 1 })
    }

    pub fn add(&mut self, other: Self) {
        self.run += other.run;
        self.total += other.total;
    }
}

/// Such as `84% (21 of 25)`. It is rounded down, so that 100% means all.
impl std::fmt::Display for Share {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.run as u128 * 100).checked_div(self.total as u128) {
            Some(percent) => write!(formatter, "{percent}% ({} of {})", self.run, self.total),
            None => write!(formatter, "none"),
        }
    }
}

impl FileCoverage {
    #[doc(hidden)]
    pub fn new(file: &str, functions: Share, lines: Share) -> Self {
        Self { file: file.into(), functions, lines }
    }
}

impl Gap {
    #[doc(hidden)]
    pub fn new(file: &str, line: u32, lines: u32, name: Option<String>) -> Self {
        Self { file: file.into(), line, lines, name, ..Self::default() }
    }
}
