//! `sitegauge recheck`.

use clap::ValueEnum;
use sitegauge::diff::Fate;

use super::audit_output::load;
use crate::common::{Common, Safety, Steps};
use crate::{Context, Exit, Outcome};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// Fingerprints or their starts, as `report --all` lists them [default: the run's failures]
    #[arg(value_name = "FINGERPRINT")]
    fingerprints: Vec<String>,
    /// The run or JSON report that has them
    #[arg(long, value_name = "RUN|FILE", default_value = "latest")]
    run: String,
    /// What goes to standard output
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: Format,
    #[command(flatten)]
    steps: Steps,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    safety: Safety,
}

pub async fn run(args: Args, context: &Context) -> Outcome {
    let settings = &context.settings;
    let earlier = load(&args.run, &settings.out()?)?;
    let recheck = settings.ignoring_audit().options(settings.options()?).recheck(&earlier, &args.fingerprints).await?;
    match args.format {
        Format::Text => context.terminal.print(&recheck.to_text())?,
        Format::Json => context.terminal.print_json(&recheck)?,
    }
    Ok(match recheck.count(Fate::StillThere) {
        _ if recheck.all_fixed() => Exit::Clean,
        0 => Exit::CutShort,
        _ => Exit::Failures,
    })
}
