//! The `sitegauge` command: arguments in, exit status out.

mod commands;
mod common;
mod config;
mod logging;
mod negation;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use sitegauge::{Cancel, Options, Settings};

use crate::commands::{audit, checks, compare, events, export, init, recheck, reports, tokens};
use crate::terminal::Terminal;

/// glibc keeps, for each thread, what the largest page there needed, which doubles a long crawl's memory.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Opens a website in a real browser, operates it safely and reports what it measured.
#[derive(Parser)]
#[command(name = "sitegauge", version, max_term_width = 110)]
#[command(
    after_help = "Exit status: 0 nothing failed, 1 the site has failures, 2 the job could not run or was cut short."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Settings file; --no-SWITCH, as in --no-crawl, turns off what it turns on [default: sitegauge.toml]
    #[arg(long, global = true, value_name = "FILE", display_order = 900)]
    config: Option<std::path::PathBuf>,
    #[command(flatten)]
    logging: logging::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Does this site work, and can everyone use it?
    Audit(Box<audit::Args>),
    /// Is it fixed? Measures some findings of a run again, and nothing else
    Recheck(Box<recheck::Args>),
    /// Write Playwright tests for the journeys, and tests that fail while a run's failures are there
    Export(export::Args),
    #[command(flatten)]
    Compare(compare::Command),
    #[command(flatten)]
    Tokens(tokens::Command),
    #[command(flatten)]
    Events(events::Command),
    #[command(flatten)]
    Reports(reports::Command),
    /// List the checks, or explain one
    Checks(checks::Args),
    /// Write a first sitegauge.toml for the project in this folder
    Init,
}

/// How a job that ran came out.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Clean = 0,
    Failures = 1,
    CutShort = 2,
}

/// An error is shown as one line, with exit status 2.
type Outcome = Result<Exit, Box<dyn std::error::Error>>;

/// What every command gets beside its arguments.
struct Context {
    terminal: Terminal,
    /// Fires on Ctrl-C and on SIGTERM.
    cancel: Cancel,
    /// The file and the flags together, with progress and Ctrl-C wired up.
    settings: Settings,
}

#[tokio::main]
async fn main() -> ExitCode {
    let terminal = Terminal::new();
    match run(terminal.clone()).await {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            terminal.error(&error.to_string());
            ExitCode::from(2)
        }
    }
}

async fn run(terminal: Terminal) -> Outcome {
    let (cli, settings) = config::parse_arguments::<Cli>()?;
    let _trace = logging::start(&cli.logging)?;
    let cancel = Cancel::new();
    let shown_on = terminal.clone();
    let wired = Options::new().cancel_with(cancel.clone()).on_progress(move |progress| shown_on.show(progress));
    let context = Context { terminal, cancel, settings: settings.starting_from(wired) };
    tokio::spawn(cancel_on_signal(context.cancel.clone()));
    match cli.command {
        Command::Audit(args) => audit::run(*args, &context).await,
        Command::Recheck(args) => recheck::run(*args, &context).await,
        Command::Export(args) => export::run(args, &context),
        Command::Compare(command) => compare::run(command, &context).await,
        Command::Tokens(command) => tokens::run(command, &context).await,
        Command::Events(command) => events::run(command, &context).await,
        Command::Reports(command) => reports::run(command, &context).await,
        Command::Checks(args) => checks::run(&args, &context),
        Command::Init => init::run(&context),
    }
}

/// The first signal asks the job to stop and report. A second one does not wait for that.
async fn cancel_on_signal(cancel: Cancel) -> std::io::Result<()> {
    #[cfg(unix)]
    use tokio::signal::unix::{SignalKind, signal};
    #[cfg(unix)]
    let (mut terminate, mut hang_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    loop {
        #[cfg(unix)]
        tokio::select! {
            _ = tokio::signal::ctrl_c() => {}
            _ = terminate.recv() => {}
            // A terminal that closes tells both this program and a launcher, which passes it on.
            _ = hang_up.recv(), if !cancel.is_cancelled() => {}
        }
        #[cfg(not(unix))]
        tokio::signal::ctrl_c().await?;
        if cancel.is_cancelled() {
            std::process::exit(Exit::CutShort as i32);
        }
        cancel.cancel();
    }
}
