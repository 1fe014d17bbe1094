//! A probe of the embedder's own, and the check that reads its facts.

use sitegauge::check::{Check, CheckInfo, Evidence, Findings, Missing, Need, Observation, Probe, Snapshot};
use sitegauge::engine::{EngineError, Page, Script};
use sitegauge::{Audit, Options, Report, Status, async_trait};

struct Width;

static WINDOW: Script = Script { name: "window", source: "({ width: () => innerWidth })", uses: &[] };

#[async_trait]
impl Probe for Width {
    const ID: &'static str = "shop.width";
    type Facts = u32;

    async fn gather(&self, page: &dyn Page, _: &Snapshot) -> Result<u32, EngineError> {
        WINDOW.call("width", ().into()).run(page).await
    }
}

struct ReportsWidth;

impl Check for ReportsWidth {
    fn info(&self) -> CheckInfo {
        CheckInfo::new("shop.width", "Says how wide the window is.").needs(&[Need::Probe(Width::ID)])
    }

    fn run(&self, evidence: &Evidence, findings: &mut Findings) -> Result<(), Missing> {
        findings.add(Observation::pass(evidence.facts::<Width>()?.to_string()));
        Ok(())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn its_facts_reach_the_check_and_a_replay_and_are_missed_without_it() {
    let outcome = |report: Report| (report.findings[0].status, report.findings[0].actual.clone());
    let bundle = concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/embedder-evidence.json");
    let audit = || Audit::new().options(Options::new().offline(true)).check(ReportsWidth).only("shop");
    let live = audit().target(crate::SITE).probe(Width).save_evidence(bundle).run().await.unwrap();
    assert_eq!(outcome(live), (Status::Pass, "1440".into()));
    assert_eq!(outcome(audit().replay(bundle).run().await.unwrap()), (Status::Pass, "1440".into()));
    assert_eq!(outcome(audit().target(crate::SITE).run().await.unwrap()).0, Status::Skip);
}
