//! `sitegauge compare` and `sitegauge baseline`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use sitegauge::compare::{Comparison, approve, baselines};
use sitegauge::render::Format as AuditFormat;
use sitegauge_core::text::printable;

use super::audit_output::save;
use crate::common::{Common, FailOn, Out, Steps, Walk};
use crate::{Context, Exit, Outcome};

#[derive(Subcommand)]
pub enum Command {
    /// Does this page look as it should, and which line is to blame?
    Compare(Box<CompareArgs>),
    /// Store a page or a site to compare with later, approve its changes, or list the stored ones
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
    Junit,
}

impl Format {
    fn of(format: AuditFormat) -> Self {
        match format {
            AuditFormat::Html => Self::Html,
            AuditFormat::Markdown => Self::Md,
            AuditFormat::Junit => Self::Junit,
            AuditFormat::Json => Self::Json,
            _ => Self::Text,
        }
    }

    fn render(self, comparison: &Comparison, strict: bool) -> String {
        match self {
            Self::Text => comparison.to_text(),
            Self::Json => sitegauge::render::json(comparison),
            Self::Md => comparison.to_markdown(),
            Self::Html => comparison.to_html(),
            Self::Junit => comparison.to_junit(strict),
        }
    }
}

fn file_to_save(name: &str) -> Result<(PathBuf, Format), &'static str> {
    let format = name.rsplit_once('.').and_then(|parts| AuditFormat::for_extension(parts.1)).map(Format::of);
    Ok((
        name.into(),
        format.filter(|format| *format != Format::Text).ok_or("end the name in .html, .md, .json or .xml")?,
    ))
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
    /// Another page, a PNG, JPEG or WebP file, baseline:NAME or baseline:NAME@DATE
    reference: String,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also write a .html, .md, .json or .xml (JUnit) file; repeatable
    #[arg(long, value_name = "FILE", value_parser = file_to_save)]
    save: Vec<(PathBuf, Format)>,
    /// Compare part I of N of a site's pages; `merge` joins the JSON results
    #[arg(long, value_name = "I/N", help_heading = "Pages")]
    shard: Option<String>,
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
    walk: Walk,
    #[command(flatten)]
    steps: Steps,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
pub enum BaselineCommand {
    /// Store a page or a site as it is now; a page's earlier saves are kept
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
    /// Take what the last comparison found changed into the baseline
    Approve {
        #[arg(id = "baseline", value_name = "NAME")]
        name: String,
        /// Take only these paths or stories
        #[arg(value_name = "PAGE")]
        pages: Vec<String>,
        #[command(flatten)]
        out: Out,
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
        Command::Baseline(BaselineCommand::Approve { name, pages, .. }) => {
            let approved = approve(context.settings.out()?, &name, &pages)?;
            terminal.print(&printable(&format!("Approved {}", approved.join(", "))))?;
        }
        Command::Baseline(BaselineCommand::List { format, .. }) => match (baselines(&context.settings.out()?)?, format)
        {
            (all, ListFormat::Json) => terminal.print_json(&all)?,
            (all, _) if all.is_empty() => {
                terminal.note("No baselines yet; store one with `sitegauge baseline save NAME TARGET`.")
            }
            (all, _) => {
                let lines: Vec<_> = all
                    .iter()
                    .map(|saved| match saved.is_site() {
                        true => format!("baseline:{}", saved.name),
                        false => format!("baseline:{}@{}", saved.name, saved.date),
                    })
                    .collect();
                terminal.print(&lines.join("\n"))?;
            }
        },
    }
    Ok(Exit::Clean)
}

async fn compare(args: CompareArgs, context: &Context) -> Outcome {
    let shows_pictures = args.format == Format::Html || args.save.iter().any(|file| file.1 == Format::Html);
    let comparison = context.settings.compare(args.actual)?.pictures(shows_pictures).against(args.reference).await?;
    let fail_on = if args.strict { FailOn::Warn } else { args.fail_on };
    let render = |format: Format| format.render(&comparison, fail_on == FailOn::Warn);
    context.terminal.print(&render(args.format))?;
    args.save.iter().try_for_each(|(file, format)| save(file, &render(*format)))?;
    Ok(exit(&comparison, fail_on))
}

/// For `merge`, whose flags are an audit's.
pub fn render(comparison: &Comparison, format: AuditFormat, fail_on: FailOn) -> String {
    Format::of(format).render(comparison, fail_on == FailOn::Warn)
}

pub fn exit(comparison: &Comparison, fail_on: FailOn) -> Exit {
    fail_on.exit(!comparison.passed(), !comparison.mismatches.is_empty(), true)
}
