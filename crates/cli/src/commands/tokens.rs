//! `sitegauge tokens` and `sitegauge tokens grade`.

use std::path::PathBuf;

use clap::ValueEnum;
use sitegauge::tokens::{self, Grading};

use crate::common::{Common, FailOn, Pages, Steps};
use crate::{Context, Exit, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Which design system does this page use?
    Tokens(Box<Args>),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Dtcg,
    #[value(name = "dtcg-2025")]
    Dtcg2025,
    Css,
    Tailwind,
    #[value(alias = "markdown")]
    Md,
    Html,
}

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Grade the site against a token file (plain JSON, this command's JSON or DTCG), and exit with 1 on any miss
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// With `never`, a miss does not make the exit status 1
    #[arg(long, value_enum, default_value = "fail")]
    fail_on: FailOn,
    #[command(flatten)]
    pages: Pages,
    #[command(flatten)]
    steps: Steps,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Grade any extractor's token files, one a site
    Grade(GradeArgs),
}

#[derive(Clone, Copy, ValueEnum)]
enum GradeFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
struct GradeArgs {
    /// The true tokens
    #[arg(long, value_name = "DIR")]
    truth: PathBuf,
    /// The tokens to grade, in files of the same names
    #[arg(long, value_name = "DIR")]
    claims: PathBuf,
    /// Another method's tokens, to compare with
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// Ratings from 1 to 5, as CSV with the columns site, method, reasons and resemblance
    #[arg(long, value_name = "FILE")]
    ratings: Option<PathBuf>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: GradeFormat,
}

pub async fn run(Command::Tokens(args): Command, context: &Context) -> Outcome {
    if let Some(Action::Grade(args)) = args.action {
        return grade(args, context);
    }
    let report = context.settings.tokens()?.screenshot(args.format == Format::Html).run().await?;
    let print = |format| context.terminal.print(&report.render(format));
    match args.format {
        Format::Json => context.terminal.print_json(&report),
        Format::Text => print(tokens::Format::Terminal),
        Format::Dtcg => print(tokens::Format::Dtcg),
        Format::Dtcg2025 => print(tokens::Format::Dtcg2025),
        Format::Css => print(tokens::Format::Css),
        Format::Tailwind => print(tokens::Format::Tailwind),
        Format::Md => print(tokens::Format::Markdown),
        Format::Html => print(tokens::Format::Html),
    }?;
    if matches!(args.format, Format::Dtcg | Format::Dtcg2025 | Format::Css | Format::Tailwind) {
        report.grade.iter().flat_map(|grade| grade.misses()).for_each(|miss| context.terminal.note(&miss.to_string()));
    }
    Ok(args.fail_on.exit(report.has_failures(), false, report.complete))
}

fn grade(args: GradeArgs, context: &Context) -> Outcome {
    let grading = args.baseline.into_iter().fold(Grading::new(args.truth, args.claims), Grading::baseline);
    let grades = args.ratings.into_iter().fold(grading, Grading::ratings).run()?;
    grades.warnings.iter().for_each(|warning| context.terminal.warn(warning));
    match args.format {
        GradeFormat::Text => context.terminal.print(&grades.to_text())?,
        GradeFormat::Json => context.terminal.print_json(&grades)?,
    }
    Ok(Exit::Clean)
}
