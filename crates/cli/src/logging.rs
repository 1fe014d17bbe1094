//! Says what a run does and waits for: as lines on standard error, or as a trace for Perfetto.

use std::error::Error;
use std::path::PathBuf;

use tracing_chrome::{ChromeLayerBuilder, FlushGuard, TraceStyle};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    /// Log each load, try and wait to standard error; RUST_LOG picks among them
    #[arg(short, long, global = true, display_order = 901)]
    verbose: bool,
    /// Write the same as a trace, which ui.perfetto.dev opens
    #[arg(long, global = true, value_name = "FILE", display_order = 902)]
    trace: Option<PathBuf>,
}

/// The trace is complete once what this gives has been dropped.
pub fn start(args: &Args) -> Result<Option<FlushGuard>, Box<dyn Error>> {
    let own = Targets::new().with_target("sitegauge", LevelFilter::DEBUG);
    // The variable may be meant for another program, in a syntax that this one does not read.
    let from_environment = std::env::var("RUST_LOG").ok().and_then(|filter| filter.parse::<Targets>().ok());
    let logged = from_environment.or(args.verbose.then(|| own.clone()));
    let lines =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_ansi(false).with_span_events(FmtSpan::CLOSE);
    let create = |path: &PathBuf| {
        std::fs::File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))
    };
    let trace = |file| {
        ChromeLayerBuilder::new()
            .writer(file)
            .include_args(true)
            .include_locations(false)
            .trace_style(TraceStyle::Async)
            .build()
    };
    let (traced, guard) = args.trace.as_ref().map(create).transpose()?.map(trace).unzip();
    if logged.is_some() || traced.is_some() {
        let traced = traced.map(|layer| layer.with_filter(own));
        tracing_subscriber::registry().with(logged.map(|filter| lines.with_filter(filter))).with(traced).try_init()?;
    }
    Ok(guard)
}
