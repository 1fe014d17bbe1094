//! What becomes of an audit's report: its format, its place in the history, and the exit status.

use std::error::Error;
use std::path::Path;

use clap::ValueEnum;
use sitegauge::{Audit, Report};

use crate::{Context, Exit, Outcome};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FailOn {
    Fail,
    Warn,
    Never,
}

#[derive(clap::Args)]
pub struct Output {
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// What makes the exit status 1
    #[arg(long, value_enum, default_value = "fail")]
    fail_on: FailOn,
}

/// An output whose inputs have been checked, waiting for its report.
pub struct Pending(Output);

impl Output {
    /// Checks what can be checked before the audit runs, and asks the audit for what this output needs.
    pub fn prepare(self, audit: Audit, _out: &Path) -> Result<(Audit, Pending), Box<dyn Error>> {
        Ok((audit, Pending(self)))
    }
}

impl Pending {
    pub fn deliver(self, report: Report, _out: &Path, context: &Context) -> Outcome {
        match self.0.format {
            Format::Text => context.terminal.print(&sitegauge::render::text(&report))?,
            Format::Json => context.terminal.print_json(&report)?,
        }
        let failed = match self.0.fail_on {
            FailOn::Fail => report.has_failures(),
            FailOn::Warn => report.has_failures() || report.counts.warn > 0,
            FailOn::Never => false,
        };
        Ok(if failed {
            Exit::Failures
        } else if report.complete {
            Exit::Clean
        } else {
            Exit::CutShort
        })
    }
}
