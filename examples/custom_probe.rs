//! A probe of your own, with the check that reads its facts: `cargo run --example custom_probe`.

use sitegauge::check::{Check, CheckInfo, Evidence, Findings, Missing, Need, Observation, Probe, Snapshot};
use sitegauge::engine::{EngineError, Page, Script};
use sitegauge::{Audit, async_trait};

/// Records the names of what a page has put in local storage. It judges nothing.
struct StoredKeys;

static STORAGE: Script = Script { name: "storage", source: "({ keys: () => Object.keys(localStorage) })", uses: &[] };

#[async_trait]
impl Probe for StoredKeys {
    const ID: &'static str = "house.stored-keys";
    type Facts = Vec<String>;

    async fn gather(&self, page: &dyn Page, _: &Snapshot) -> Result<Vec<String>, EngineError> {
        STORAGE.call("keys", ().into()).run(page).await
    }
}

/// A house rule. It touches no page, so it also judges a saved bundle.
struct NothingStored;

impl Check for NothingStored {
    fn info(&self) -> CheckInfo {
        CheckInfo::new("house.nothing-stored", "A page stores nothing before the visitor has done anything.")
            .needs(&[Need::Probe(StoredKeys::ID)])
    }

    fn run(&self, evidence: &Evidence, findings: &mut Findings) -> Result<(), Missing> {
        findings.add(match evidence.facts::<StoredKeys>()?.as_slice() {
            [] => Observation::pass("local storage is empty"),
            keys => Observation::fail(format!("it stores {}", keys.join(", "))),
        });
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), sitegauge::Error> {
    let site = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/demo-site");
    let report = Audit::new().target(site).probe(StoredKeys).check(NothingStored).only("house").run().await?;
    println!("{}", sitegauge::render::Format::Text.render(&report, None));
    Ok(())
}
