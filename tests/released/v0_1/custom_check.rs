//! A check of your own, run beside the built-in ones: `cargo run --example custom_check`.

use sitegauge::Audit;
use sitegauge::check::{Check, CheckInfo, Evidence, Findings, Missing, Observation};

/// A house rule: buttons have rounded corners.
struct RoundedButtons;

impl Check for RoundedButtons {
    fn info(&self) -> CheckInfo {
        CheckInfo::new("house.rounded-buttons", "Buttons have a corner radius of at least 4 px.")
            .styles(&["border-top-left-radius"])
            .fix("Use the design system's button.")
    }

    fn run(&self, evidence: &Evidence, findings: &mut Findings) -> Result<(), Missing> {
        // Without a browser there is no rendered view, and `?` turns that into a skip.
        let snapshot = &evidence.first_view()?.snapshot;
        for button in snapshot.elements().filter(|node| node.role() == "button" && node.is_shown()) {
            let finding = match button.number("border-top-left-radius") {
                Some(radius @ ..4.0) => Observation::warn(format!("a radius of {radius} px")).expected("at least 4 px"),
                _ => Observation::pass("it is rounded"),
            };
            findings.add(finding.on(button));
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), sitegauge::Error> {
    let site = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo-site");
    let report = Audit::new().target(site).check(RoundedButtons).only("house").only("page").run().await?;
    println!("{}", sitegauge::render::Format::Text.render(&report, None));
    Ok(())
}
