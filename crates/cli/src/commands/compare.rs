//! `sitegauge compare` and `sitegauge baseline`.

use clap::{Args, Subcommand, ValueEnum};
use sitegauge::compare::baselines;

use crate::common::{Common, FailOn, Out, Steps};
use crate::{Context, Exit, Outcome};

#[derive(Subcommand)]
pub enum Command {
    /// Does this page look as it should, and which line is to blame?
    Compare(Box<CompareArgs>),
    /// Store a page to compare with later, or list the stored ones
    #[command(subcommand)]
    Baseline(BaselineCommand),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    #[value(alias = "markdown")]
    Md,
    Html,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct CompareArgs {
    /// The page under test: a URL, a host such as localhost:3000, or a local file or folder
    actual: String,
    /// Another page, a PNG or JPEG file, baseline:NAME or baseline:NAME@DATE
    reference: String,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 on any mismatch, not only when the verdict is not PASS
    #[arg(long)]
    strict: bool,
    /// What makes the exit status 1: a verdict other than PASS, any mismatch (as --strict), or nothing
    #[arg(long, value_enum, default_value = "fail")]
    fail_on: FailOn,
    /// Count runs under this name as attempts, and escalate after five without a PASS
    #[arg(long)]
    name: Option<String>,
    /// Store the page as this baseline if the verdict is PASS
    #[arg(long, value_name = "NAME")]
    save_baseline: Option<String>,
    /// Pixels of a reference picture to one CSS pixel, such as 2 [default: inferred]
    #[arg(long, value_name = "N")]
    scale: Option<String>,
    #[command(flatten)]
    page: PageArgs,
}

/// How the page is recorded.
#[derive(Args)]
pub struct PageArgs {
    /// Take only the first element that this CSS selector finds
    #[arg(long, value_name = "SELECTOR")]
    selector: Option<String>,
    /// Leave out what this CSS selector finds; repeatable
    #[arg(long, value_name = "SELECTOR")]
    mask: Vec<String>,
    /// Load the page anew at each width, in place of resizing it
    #[arg(long)]
    reload: bool,
    #[command(flatten)]
    steps: Steps,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
pub enum BaselineCommand {
    /// Store a page as it is now; earlier saves of the name are kept
    Save {
        #[arg(id = "baseline", value_name = "NAME")]
        name: String,
        /// A URL, a host such as localhost:3000, or a local file or folder
        target: String,
        /// What goes to standard output
        #[arg(long, value_enum, default_value = "text")]
        format: ListFormat,
        #[command(flatten)]
        page: Box<PageArgs>,
    },
    /// List the stored baselines with their dates
    List {
        /// What goes to standard output
        #[arg(long, value_enum, default_value = "text")]
        format: ListFormat,
        #[command(flatten)]
        out: Out,
    },
}

pub async fn run(command: Command, context: &Context) -> Outcome {
    let terminal = &context.terminal;
    match command {
        Command::Compare(args) => return compare(*args, context).await,
        Command::Baseline(BaselineCommand::Save { name, target, format, .. }) => {
            let saved = context.settings.compare(target)?.save_baseline(&name).await?;
            match format {
                ListFormat::Text => {
                    terminal.print(&format!("Saved baseline:{} to {}", saved.name, saved.file.display()))?
                }
                ListFormat::Json => terminal.print_json(&saved)?,
            }
        }
        Command::Baseline(BaselineCommand::List { format, .. }) => match (baselines(&context.settings.out()?)?, format)
        {
            (all, ListFormat::Json) => terminal.print_json(&all)?,
            (all, _) if all.is_empty() => {
                terminal.note("No baselines yet; store one with `sitegauge baseline save NAME TARGET`.")
            }
            (all, _) => {
                let lines: Vec<_> = all.iter().map(|saved| format!("baseline:{}@{}", saved.name, saved.date)).collect();
                terminal.print(&lines.join("\n"))?;
            }
        },
    }
    Ok(Exit::Clean)
}

async fn compare(args: CompareArgs, context: &Context) -> Outcome {
    let job = context.settings.compare(args.actual)?.pictures(args.format == Format::Html);
    let comparison = job.against(args.reference).await?;
    match args.format {
        Format::Text => context.terminal.print(&comparison.to_text())?,
        Format::Json => context.terminal.print_json(&comparison)?,
        Format::Md => context.terminal.print(&comparison.to_markdown())?,
        Format::Html => context.terminal.print(&comparison.to_html())?,
    }
    let fail_on = if args.strict { FailOn::Warn } else { args.fail_on };
    Ok(fail_on.exit(!comparison.passed(), !comparison.mismatches.is_empty(), true))
}
