//! An audit report in each output format. Text from the audited site stays text in all of them.
//!
//! ```no_run
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! use sitegauge::{Audit, Options, render::Format};
//!
//! let report = Audit::new().target("./dist").options(Options::new().out("audits")).run().await?;
//! std::fs::write("report.html", Format::Html.render(&report, Some("audits".as_ref())))?;
//! # Ok(())
//! # }
//! ```

use std::path::{Component, Path, PathBuf};

use sitegauge_report::html::{self, Content, Sources};
use sitegauge_report::text::Length;

use crate::Report;
use crate::diff::Diff;

/// A form that a report can take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a terminal, with colour codes. Long lists are shortened.
    Text,
    /// For a terminal, with every failure and warning.
    FullText,
    /// One file that loads nothing.
    Html,
    /// For a pull request comment or an issue.
    Markdown,
    /// The whole report, as [`schema`] describes it.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, for a CI service's test tab.
    Junit,
    /// One row for each finding.
    Csv,
}

impl Format {
    /// The format for a file with this extension: `html`, `md`, `json`, `sarif`, `xml` or `csv`.
    pub fn for_extension(extension: &str) -> Option<Self> {
        match extension.to_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "md" => Some(Self::Markdown),
            "json" => Some(Self::Json),
            "sarif" => Some(Self::Sarif),
            "xml" => Some(Self::Junit),
            "csv" => Some(Self::Csv),
            _ => None,
        }
    }

    /// The report in this format. `out` is the run's [`crate::Options::out`], from which HTML takes its pictures.
    pub fn render(self, report: &Report, out: Option<&Path>) -> String {
        match self {
            Self::Text => sitegauge_report::text::report(report, Length::Short),
            Self::FullText => sitegauge_report::text::report(report, Length::Full),
            Self::Html => with_sources(out, |sources| html::report(report, sources)).document(),
            Self::Markdown => sitegauge_report::markdown::report(report),
            Self::Json => sitegauge_report::json(report),
            Self::Sarif => sitegauge_report::sarif(report, &crate::check::built_in()),
            Self::Junit => sitegauge_report::junit(report),
            Self::Csv => sitegauge_report::csv(report),
        }
    }

    /// The difference between two runs. SARIF, JUnit and CSV hold only what is new.
    pub fn render_diff(self, diff: &Diff, out: Option<&Path>) -> String {
        match self {
            Self::Text => sitegauge_report::text::diff(diff, Length::Short),
            Self::FullText => sitegauge_report::text::diff(diff, Length::Full),
            Self::Html => with_sources(out, |sources| html::diff(diff, sources)).document(),
            Self::Markdown => sitegauge_report::markdown::diff(diff),
            Self::Json => sitegauge_report::json(diff),
            Self::Sarif | Self::Junit | Self::Csv => self.render(&diff.new, out),
        }
    }
}

/// Any job's result as JSON, with the characters that a terminal would obey written as escapes.
pub fn json(result: &impl serde::Serialize) -> String {
    sitegauge_report::json(result)
}

/// The JSON Schema of [`Format::Json`].
pub fn schema() -> String {
    schema_of::<Report>()
}

#[doc(hidden)]
pub fn schema_of<T: schemars::JsonSchema>() -> String {
    sitegauge_report::json(&schemars::schema_for!(T))
}

/// For `sitegauge-server`, which puts a report in a frame of its own.
#[doc(hidden)]
pub fn with_sources(out: Option<&Path>, render: impl FnOnce(&Sources<'_>) -> Content) -> Content {
    let picture = |file: &str| read_picture(out?, file);
    render(&Sources { checks: &crate::check::built_in(), picture: &picture })
}

/// One of a finding's `pictures`, from the run's [`crate::Options::out`].
pub fn read_picture(out: &Path, file: &str) -> Option<Vec<u8>> {
    std::fs::read(picture_path(out, file)?).ok()
}

/// Where a picture that a report names is. A report may come from anywhere, so it can name only a PNG within `out`.
pub(crate) fn picture_path(out: &Path, file: &str) -> Option<PathBuf> {
    let stays_inside = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
    (stays_inside && file.ends_with(".png")).then(|| out.join(file))
}
