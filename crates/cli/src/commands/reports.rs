//! The commands that work on finished audits, and the two servers.

mod history;
mod servers;

use std::path::{Path, PathBuf};

use clap::CommandFactory;
use sitegauge::compare;
use sitegauge::diff::{Diff, read_report};

use super::audit_output::{Formats, Output, load};
use crate::common::FailOn;
use crate::common::Out;
use crate::{Cli, Context, Exit, Outcome};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List past audits, or trim them
    History(history::Args),
    /// Show a past audit again, in any format
    Report(ReportArgs),
    /// What is new, fixed and unchanged between two audits
    Diff(DiffArgs),
    /// Join the JSON reports of `audit --shard` into one
    Merge(MergeArgs),
    /// Run audits and read their reports on a local web page
    Serve(Box<servers::ServeArgs>),
    /// Offer the four jobs to a coding agent, as MCP tools on standard input and output
    Mcp(Box<servers::Jobs>),
    /// Print the JSON Schema of a job's report
    Schema {
        #[arg(value_enum, default_value = "audit")]
        job: Job,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Job {
    Audit,
    Compare,
    Tokens,
    Events,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// A run's id or its start or end, `latest`, `previous`, or a JSON report
    #[arg(value_name = "RUN|FILE", default_value = "latest")]
    run: String,
    #[command(flatten)]
    formats: Formats,
    #[command(flatten)]
    out: Out,
}

#[derive(clap::Args)]
pub struct DiffArgs {
    /// The earlier run or JSON report; `previous` is the run before the latest with the same targets
    #[arg(value_name = "A", default_value = "previous")]
    before: String,
    /// The later one
    #[arg(value_name = "B", default_value = "latest")]
    after: String,
    #[command(flatten)]
    formats: Formats,
    /// Which new findings make the exit status 1
    #[arg(long, value_enum, default_value = "fail")]
    fail_on: FailOn,
    #[command(flatten)]
    out: Out,
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// One JSON report for each shard, in any order
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    out: Out,
}

pub async fn run(command: Command, context: &Context) -> Outcome {
    let out = context.settings.out()?;
    match command {
        Command::History(args) => history::run(&args, &out, context)?,
        Command::Report(ReportArgs { run, formats, .. }) => {
            let report = load(&run, &out)?;
            formats.write(|format| format.render(&report, Some(&out)), context)?;
        }
        Command::Diff(args) => return diff(args, &out, context),
        Command::Merge(MergeArgs { files, output, .. }) => {
            if files.first().is_some_and(|file| compare::read_comparison(file).is_ok()) {
                let shards = files.iter().map(compare::read_comparison).collect::<Result<Vec<_>, _>>()?;
                return output.deliver_comparison(&compare::merge(shards)?, context);
            }
            let shards = files.iter().map(read_report).collect::<Result<Vec<_>, _>>()?;
            return output.open(&out)?.deliver(sitegauge::merge(shards)?, &out, context);
        }
        Command::Mcp(jobs) => servers::mcp(&jobs, context).await?,
        Command::Serve(args) => servers::serve(*args, context).await?,
        Command::Schema { job } => context.terminal.print(&match job {
            Job::Audit => sitegauge::render::schema(),
            Job::Compare => sitegauge::render::schema_of::<sitegauge::compare::Comparison>(),
            Job::Tokens => sitegauge::render::schema_of::<sitegauge::tokens::TokenReport>(),
            Job::Events => sitegauge::render::schema_of::<sitegauge::events::EventReport>(),
        })?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sitegauge", &mut script);
            context.terminal.print(&String::from_utf8(script)?)?;
        }
    }
    Ok(Exit::Clean)
}

fn diff(args: DiffArgs, out: &Path, context: &Context) -> Outcome {
    let diff = Diff::between(&load(&args.before, out)?, &load(&args.after, out)?);
    args.formats.write(|format| format.render_diff(&diff, Some(out)), context)?;
    Ok(args.fail_on.exit(diff.new.has_failures(), diff.new.counts.warn > 0, diff.new.complete))
}
