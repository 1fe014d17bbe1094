//! `sitegauge events`.

use std::path::PathBuf;

use clap::{ValueEnum, value_parser};

use crate::common::{Common, FailOn, Pages, Safety, Steps};
use crate::{Context, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Which analytics event does each control fire?
    Events(Box<Args>),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    #[value(alias = "markdown")]
    Md,
}

#[derive(clap::Args)]
pub struct Args {
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 when an event is missing from the site or from this CSV file, not when one is ambiguous
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// What makes the exit status 1; `warn` adds untracked controls and events that fire twice
    #[arg(long, value_enum, default_value = "fail")]
    fail_on: FailOn,
    /// What marks a console line as an event: text, or a /regular expression/ [default: "DEBUG: track"]
    #[arg(long, value_name = "MARKER", allow_hyphen_values = true)]
    pattern: Option<String>,
    #[command(flatten)]
    pages: Pages,
    /// Run `npm run dev`, or the --start command, in this folder, and visit the project's pages
    #[arg(long, value_name = "DIR", help_heading = "Pages")]
    project: Option<PathBuf>,
    /// Also click what matches this CSS selector; repeatable
    #[arg(long, value_name = "SELECTOR", help_heading = "Clicks")]
    click: Vec<String>,
    /// Click only this selector and those of --click; repeatable
    #[arg(long, value_name = "SELECTOR", num_args = 0..=1, help_heading = "Clicks")]
    click_only: Option<Vec<String>>,
    /// The most controls that are clicked on one page [default: 500]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Clicks")]
    max_controls: Option<u32>,
    #[command(flatten)]
    safety: Safety,
    #[command(flatten)]
    steps: Steps,
    #[command(flatten)]
    common: Common,
}

pub async fn run(Command::Events(args): Command, context: &Context) -> Outcome {
    let report = context.settings.events()?.run().await?;
    let terminal = &context.terminal;
    match args.format {
        Format::Text => terminal.print(&report.to_text()),
        Format::Json => terminal.print_json(&report),
        Format::Csv => terminal.print(&report.to_csv()),
        Format::Md => terminal.print(&report.to_markdown()),
    }?;
    if args.format != Format::Text {
        terminal.note(&report.summary());
    }
    report.files.iter().for_each(|file| terminal.note(&format!("Saved {}", file.display())));
    let has_warnings = !report.ambiguous.is_empty()
        || !report.untracked.is_empty()
        || !report.fired_twice.is_empty()
        || !report.page_views.is_empty();
    Ok(args.fail_on.exit(report.has_failures(), has_warnings, report.complete))
}
