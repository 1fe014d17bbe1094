//! A check of the embedder's own.

use sitegauge::check::{Check, CheckInfo, Evidence, Findings, Missing, Observation};
use sitegauge::{Audit, EngineChoice, Options, Report, Settings, Status};

pub struct Currency;

impl Check for Currency {
    fn info(&self) -> CheckInfo {
        CheckInfo::new("shop.currency", "Every price names its currency.").fix("Add the euro sign.")
    }

    fn run(&self, evidence: &Evidence, findings: &mut Findings) -> Result<(), Missing> {
        for price in evidence.markup()?.elements().filter(|node| node.classes().any(|class| class == "price")) {
            let finding = match price.text().contains('€') {
                true => Observation::pass("it is in euros"),
                false => Observation::fail("it has no currency"),
            };
            findings.add(finding.on(price));
        }
        Ok(())
    }
}

pub fn outcomes(report: &Report) -> Vec<(&str, Status)> {
    report.findings.iter().map(|record| (&*record.target.as_ref().unwrap().selector, record.status)).collect()
}

#[tokio::test]
async fn it_runs_in_an_audit() {
    let options = Options::new().engine(EngineChoice::Http).offline(true);
    let report = Audit::new().target(crate::SITE).options(options).check(Currency).only("shop").run().await.unwrap();
    assert_eq!(report.run.checks, ["shop.currency"]);
    assert_eq!(outcomes(&report), [("#beans", Status::Pass), ("#peas", Status::Fail), ("#leeks", Status::Fail)]);
    assert_eq!(report.failures().next().unwrap().fix.as_deref(), Some("Add the euro sign."));
}

#[tokio::test]
async fn a_settings_file_may_pick_it_and_ignore_its_findings() {
    let settings = Settings::load("sitegauge.toml").unwrap().starting_from(Options::new().engine(EngineChoice::Http));
    let report = settings.audit().unwrap().check(Currency).run().await.unwrap();
    assert_eq!(outcomes(&report), [("#beans", Status::Pass), ("#peas", Status::Fail)]);
    assert_eq!(report.ignored[0].reason, "Sold by weight");
}
