//! `sitegauge recheck`.

use clap::ValueEnum;
use sitegauge::diff::Fate;

use super::audit_output::load;
use crate::common::{Common, Picked, Safety, Steps};
use crate::{Context, Exit, Outcome};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    picked: Picked,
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
    let earlier = load(&args.picked.run, &settings.out()?)?;
    let recheck =
        settings.ignoring_audit().options(settings.options()?).recheck(&earlier, &args.picked.fingerprints).await?;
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
