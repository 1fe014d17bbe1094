//! `sitegauge history`.

use std::error::Error;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use sitegauge::history::{Entry, History};

use crate::Context;
use crate::commands::audit_output::existing_history;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List only the latest N runs
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// The folder that holds the history
    #[arg(long, global = true, value_name = "DIR", default_value = ".sitegauge")]
    out: PathBuf,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Remove old runs and their pictures
    Prune {
        /// How many of the latest runs stay
        #[arg(long, value_name = "N", default_value_t = 20)]
        keep: usize,
    },
}

pub fn run(args: &Args, folder: &Path, context: &Context) -> Result<(), Box<dyn Error>> {
    if let Some(Action::Prune { keep }) = &args.action {
        let mut history = existing_history(folder)?;
        let removed = history.prune(*keep)?;
        return Ok(context.terminal.print(&format!("Runs removed: {removed}. Kept: {}.", history.runs()?.len()))?);
    }
    let mut runs = if History::exists(folder) { History::open(folder)?.runs()? } else { Vec::new() };
    runs.truncate(args.last.unwrap_or(usize::MAX));
    Ok(match args.format {
        Format::Json => context.terminal.print_json(&runs),
        Format::Text if runs.is_empty() => context.terminal.print(&format!("No runs in {}.", folder.display())),
        Format::Text => context.terminal.print(&table(&runs)),
    }?)
}

fn table(runs: &[Entry]) -> String {
    let row = |[id, started, pages, fail, warn, score, targets]: [String; 7]| {
        let row = format!("{id:22}  {started:20}  {pages:>5}  {fail:>5}  {warn:>5}  {score:>5}  {targets}");
        row.replace(char::is_control, " ") + "\n"
    };
    let rows = runs.iter().map(|run| {
        [
            run.id.clone(),
            run.started.clone(),
            run.pages.to_string(),
            run.counts.fail.to_string(),
            run.counts.warn.to_string(),
            run.score.map_or("-".into(), |score| format!("{score}/20")),
            targets(run) + if run.complete { "" } else { " (cut short)" },
        ]
    });
    let heading = ["RUN", "STARTED", "PAGES", "FAIL", "WARN", "SCORE", "TARGET"].map(String::from);
    std::iter::once(heading).chain(rows).map(row).collect()
}

fn targets(run: &Entry) -> String {
    match &run.targets[..] {
        [first, rest @ ..] if rest.len() > 1 => format!("{first} and {} more", rest.len()),
        few => few.join(", "),
    }
}
