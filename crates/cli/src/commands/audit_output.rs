//! What becomes of an audit's report: its format, its place in the history, and the exit status.

use std::error::Error;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use sitegauge::diff::{apply_baseline, baseline_file, read_report};
use sitegauge::history::History;
use sitegauge::render::Format;
use sitegauge::{Audit, Report};

use sitegauge::compare::Comparison;

use super::compare;
use crate::common::FailOn;
use crate::{Context, Outcome};

/// The last audit's HTML report, in the output folder.
const LATEST_REPORT: &str = "report.html";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FormatName {
    Text,
    Html,
    #[value(alias = "markdown")]
    Md,
    Json,
    Sarif,
    Junit,
    Csv,
}

/// The forms in which a report is written.
#[derive(clap::Args)]
pub struct Formats {
    /// What goes to standard output
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: FormatName,
    /// In text, list every finding that the short report leaves out
    #[arg(long)]
    all: bool,
    /// Also write a .html, .md, .json, .sarif, .xml (JUnit) or .csv file; repeatable
    #[arg(long, value_name = "FILE", value_parser = file_to_save)]
    save: Vec<(PathBuf, Format)>,
}

fn file_to_save(name: &str) -> Result<(PathBuf, Format), &'static str> {
    let format = name.rsplit_once('.').and_then(|parts| Format::for_extension(parts.1));
    Ok((name.into(), format.ok_or("end the name in .html, .md, .json, .sarif, .xml or .csv")?))
}

impl Formats {
    /// Prints first, so that a file that cannot be written does not cost the result.
    pub fn write(&self, render: impl Fn(Format) -> String, context: &Context) -> Result<(), String> {
        context.terminal.print(&render(match self.format {
            FormatName::Text if self.all => Format::FullText,
            FormatName::Text => Format::Text,
            FormatName::Html => Format::Html,
            FormatName::Md => Format::Markdown,
            FormatName::Json => Format::Json,
            FormatName::Sarif => Format::Sarif,
            FormatName::Junit => Format::Junit,
            FormatName::Csv => Format::Csv,
        }))?;
        self.save.iter().try_for_each(|(file, format)| save(file, &render(*format)))
    }
}

pub fn save(file: &Path, content: &str) -> Result<(), String> {
    let written = sitegauge::write_whole(file, content.as_bytes());
    written.map_err(|cause| format!("cannot write {}: {cause}", file.display()))
}

#[derive(clap::Args)]
pub struct Output {
    #[command(flatten)]
    formats: Formats,
    /// What makes the exit status 1
    #[arg(long, value_enum, default_value = "fail")]
    fail_on: FailOn,
    /// Set aside what this run or JSON report already had, so that only new findings count
    #[arg(long, value_name = "RUN|FILE")]
    baseline: Option<String>,
    /// Write this run's failures and warnings as a small baseline to commit, and set them aside
    #[arg(long, value_name = "FILE")]
    write_baseline: Option<PathBuf>,
    /// Keep this run out of the history
    #[arg(long)]
    no_history: bool,
}

/// An output whose inputs have been checked, waiting for its report.
pub struct Pending {
    output: Output,
    baseline: Option<Report>,
    history: Option<History>,
}

impl Output {
    /// Checks what can be checked before the audit runs, and asks the audit for what this output needs.
    pub fn prepare(self, audit: Audit, out: &Path) -> Result<(Audit, Pending), Box<dyn Error>> {
        let mut saved = self.formats.save.iter().map(|file| file.1);
        let shows_pictures = self.formats.format == FormatName::Html || saved.any(|format| format == Format::Html);
        Ok((if shows_pictures { audit.screenshots(true) } else { audit }, self.open(out)?))
    }

    /// Writes the joined shards of a comparison, which has no history and takes no baseline.
    pub fn deliver_comparison(self, comparison: &Comparison, context: &Context) -> Outcome {
        let lacks_form = matches!(self.formats.format, FormatName::Sarif | FormatName::Csv)
            || self.formats.save.iter().any(|file| matches!(file.1, Format::Sarif | Format::Csv));
        if lacks_form {
            return Err("a comparison has no SARIF or CSV form; choose text, JSON, Markdown, HTML or JUnit".into());
        }
        self.formats.write(|format| compare::render(comparison, format, self.fail_on), context)?;
        Ok(compare::exit(comparison, self.fail_on))
    }

    pub fn open(self, out: &Path) -> Result<Pending, Box<dyn Error>> {
        // The settings may name the very file that is about to be written for the first time.
        let named = self.baseline.as_ref().filter(|_| self.write_baseline.is_none());
        let baseline = named.map(|name| load(name, out)).transpose()?;
        // A history is started with its first run, so that a mistyped command leaves none behind.
        let history = (!self.no_history && History::exists(out)).then(|| History::open(out)).transpose()?;
        Ok(Pending { output: self, baseline, history })
    }
}

impl Pending {
    pub fn deliver(self, mut report: Report, out: &Path, context: &Context) -> Outcome {
        let Output { formats, fail_on, no_history, write_baseline, .. } = self.output;
        let mut written = Ok(());
        if let Some(file) = write_baseline {
            written = match report.complete {
                true => save(&file, &baseline_file(&report)),
                false => Err(format!("{} was not written, since the run was cut short", file.display())),
            };
            report.set_aside(|_| written.is_ok().then(|| "in the baseline".into()));
        }
        self.baseline.inspect(|baseline| apply_baseline(&mut report, baseline));
        let latest = out.join(LATEST_REPORT);
        let keep = || -> Result<(), Box<dyn Error>> {
            self.history.map_or_else(|| History::open(out), Ok)?.add(&report)?;
            Ok(save(&latest, &Format::Html.render(&report, Some(out)))?)
        };
        let kept = (!no_history).then(keep);
        formats.write(|format| format.render(&report, Some(out)), context)?;
        match kept {
            Some(Err(error)) => context.terminal.warn(&error.to_string()),
            Some(Ok(())) if formats.format == FormatName::Text => {
                context.terminal.note(&format!("Full report: {}", latest.display()));
            }
            _ => {}
        }
        written?;
        Ok(fail_on.exit(report.has_failures(), report.counts.warn > 0, report.complete))
    }
}

/// The report that a `RUN|FILE` argument names. A run's id has no dot or slash.
pub fn load(name: &str, out: &Path) -> Result<Report, Box<dyn Error>> {
    if name.contains(['.', '/', '\\']) || Path::new(name).is_file() {
        return Ok(read_report(name)?);
    }
    Ok(existing_history(out)?.report(name)?)
}

pub fn existing_history(out: &Path) -> Result<History, Box<dyn Error>> {
    match History::exists(out) {
        true => Ok(History::open(out)?),
        false => {
            Err(format!("there are no runs in {}; run an audit first, or name its folder with --out", out.display())
                .into())
        }
    }
}
