//! `sitegauge export`.

use std::path::PathBuf;

use sitegauge::export;

use super::audit_output::load;
use crate::common::{Out, Picked};
use crate::{Context, Exit, Outcome};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    picked: Picked,
    /// The folder for the tests [default: playwright, in --out]
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
    /// A request that only reads, though its method says otherwise, such as 'POST /api/search'; repeatable
    #[arg(long, value_name = "REQUEST")]
    allow_request: Vec<String>,
    #[command(flatten)]
    out: Out,
}

pub fn run(args: Args, context: &Context) -> Outcome {
    let out = context.settings.out()?;
    let report = load(&args.picked.run, &out)?;
    let tests = export::playwright(&report, &args.picked.fingerprints, &context.settings.options()?)?;
    if tests.tests == 0 {
        context
            .terminal
            .note("That run has no journey, and no failure of a control, form, list, history or fault check.");
        return Ok(Exit::Clean);
    }
    let folder = args.to.unwrap_or_else(|| out.join("playwright"));
    for file in export::write(&tests, &folder)? {
        context.terminal.warn(&format!("{} has been edited, and was left as it is", file.display()));
    }
    let files = tests.files.iter().take(tests.tests).map(|file| format!("{}\n", folder.join(&file.0).display()));
    context.terminal.print(&files.collect::<String>())?;
    context.terminal.note(&format!("Run them with: npx playwright test --config {}", folder.display()));
    if !tests.variables.is_empty() {
        context
            .terminal
            .note(&format!("They read {} from the environment.", Vec::from_iter(tests.variables).join(", ")));
    }
    Ok(Exit::Clean)
}
