//! `sitegauge audit`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::audit_output::Output;
use crate::common::{Common, Pages, Safety, Steps};
use crate::{Context, Outcome};

#[derive(Clone, Copy, ValueEnum)]
enum WcagLevel {
    Aa,
    Aaa,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    pages: Pages,
    /// Audit part I of N of the targets, counted from 1; `sitegauge merge` joins the reports
    #[arg(long, value_name = "I/N", help_heading = "Pages")]
    shard: Option<String>,
    /// Run only these check ids or families, separated by commas
    #[arg(long, value_name = "IDS", value_delimiter = ',', help_heading = "Checks")]
    only: Vec<String>,
    /// Leave out these check ids or families
    #[arg(long, value_name = "IDS", value_delimiter = ',', help_heading = "Checks")]
    skip: Vec<String>,
    /// Run only what this visitor needs; repeatable: screen-reader-user, keyboard-user, low-vision-user,
    /// rushed-mobile-user, first-time-visitor, non-native-english, slow-connection-user, design-critic
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Checks")]
    persona: Vec<String>,
    /// The WCAG level to audit against
    #[arg(long, value_enum, ignore_case = true, default_value = "aa", help_heading = "Checks")]
    level: WcagLevel,
    /// Raise each page's budgets: about four times the controls, and ten times the links
    #[arg(long, help_heading = "Checks")]
    deep: bool,
    /// Keep to the page as loaded, and its clicks: no dialogs, saves, lists, failing server, Back, sweep of widths or dark theme
    #[arg(long, help_heading = "Checks")]
    no_explore: bool,
    /// Test only the pages that have changed since the last complete run, or since that in this last-run.json
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, help_heading = "Pages")]
    changed: Option<Option<PathBuf>>,
    /// Measure how much of the site's own code ran, and write lcov.info to --out
    #[arg(long, help_heading = "Evidence")]
    coverage: bool,
    /// Save all that was measured to this file
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    evidence: Option<PathBuf>,
    /// Judge a file that --evidence saved, with no browser and no network
    #[arg(long, value_name = "FILE", help_heading = "Evidence")]
    from_evidence: Option<PathBuf>,
    #[command(flatten)]
    safety: Safety,
    /// Let the harmless form probes reach the server
    #[arg(long, help_heading = "Safe mode")]
    submit_forms: bool,
    #[command(flatten)]
    steps: Steps,
    #[command(flatten)]
    common: Common,
}

pub async fn run(args: Args, context: &Context) -> Outcome {
    let out = context.settings.out()?;
    let (audit, pending) = args.output.prepare(context.settings.audit()?, &out)?;
    pending.deliver(audit.run().await?, &out, context)
}
