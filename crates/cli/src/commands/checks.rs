//! `sitegauge checks`.

use clap::ValueEnum;
use serde_json::json;
use sitegauge::Level;
use sitegauge::check::{self, CheckInfo};

use crate::{Context, Exit, Outcome};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    /// The reference page
    #[value(alias = "markdown")]
    Md,
}

#[derive(clap::Args)]
pub struct Args {
    /// A check id or a family
    id: Option<String>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Outcome {
    let checks = args.id.as_ref().map_or_else(|| Ok(check::built_in()), |id| check::find(&id.trim().to_lowercase()))?;
    let bold = anstyle::Style::new().bold();
    let width = checks.iter().map(|info| info.id.len()).max().unwrap_or_default();
    let text = match (args.format, &checks[..]) {
        (Format::Text, [info]) => format!("{bold}{}{bold:#}\n\n{}", info.id, explanation(info)),
        (Format::Text, _) => {
            checks.iter().map(|info| format!("{bold}{:width$}{bold:#}  {}\n", info.id, info.summary())).collect()
        }
        (Format::Md, _) => reference(&checks),
        (Format::Json, _) => serde_json::to_string_pretty(&checks.iter().map(as_json).collect::<Vec<_>>())?,
    };
    context.terminal.print(&text)?;
    Ok(Exit::Clean)
}

fn documentation(info: &CheckInfo) -> String {
    info.documentation.lines().map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect()
}

fn explanation(info: &CheckInfo) -> String {
    let mut facts = vec![format!("Severity: {}.", format!("{:?}", info.severity).to_lowercase())];
    facts.extend(info.pillar.map(|pillar| format!("Pillar: {}.", format!("{pillar:?}").to_lowercase())));
    facts.extend((!info.wcag.is_empty()).then(|| format!("WCAG: {}.", info.wcag.join(", "))));
    facts.extend((!info.act.is_empty()).then(|| format!("ACT rules: {}.", info.act.join(", "))));
    facts.extend((info.level == Level::Aaa).then(|| "Runs with `--level aaa`.".into()));
    // Advice often names tags, which Markdown would take for markup.
    format!("{}\nFix: {}\n\n{}\n", documentation(info), info.fix, facts.join(" "))
}

fn reference(checks: &[CheckInfo]) -> String {
    let link = |info: &CheckInfo| format!("[`{}`](#{})\n", info.id, info.id.replace('.', ""));
    let section = |info: &CheckInfo| format!("\n## {}\n\n{}", info.id, explanation(info));
    format!(
        "# Checks\n\nGenerated from the checks' own documentation by `sitegauge checks --format md > docs/checks.md`.\n\n\
         {}{}",
        checks.iter().map(link).collect::<String>(),
        checks.iter().map(section).collect::<String>()
    )
}

fn as_json(info: &CheckInfo) -> serde_json::Value {
    json!({
        "id": info.id, "summary": info.summary(), "documentation": documentation(info), "fix": info.fix,
        "severity": info.severity, "pillar": info.pillar, "wcag": info.wcag, "act": info.act, "level": info.level,
    })
}
