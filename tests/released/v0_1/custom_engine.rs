//! An engine of your own, here one that audits markup held in memory: `cargo run --example custom_engine`.

use std::sync::Arc;

use sitegauge::engine::{Capabilities, Engine, EngineError, Load, Page, PageRequest, Snapshot, parse_html};
use sitegauge::{Audit, EngineChoice, Options, async_trait};

/// Answers every address with the same markup, as a template's unit test might.
struct Template(&'static str);

struct Rendered {
    html: &'static str,
    load: Load,
}

#[async_trait]
impl Engine for Template {
    fn name(&self) -> &str {
        "template"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::MARKUP
    }

    async fn open(&self, request: &PageRequest) -> Result<Box<dyn Page>, EngineError> {
        Ok(Box::new(Rendered { html: self.0, load: Load::answered(request.url.clone(), 200) }))
    }
}

#[async_trait]
impl Page for Rendered {
    fn load(&self) -> Load {
        self.load.clone()
    }

    async fn snapshot(&self, _styles: &[&str]) -> Result<Snapshot, EngineError> {
        parse_html(self.html, &self.load.final_url)
    }
}

#[tokio::main]
async fn main() -> Result<(), sitegauge::Error> {
    let engine =
        Template("<title>Opening hours</title><h1>Hours</h1><a href='#sunday'>Sunday</a><a href='tel:'>Call</a>");
    let options = Options::new().engine(EngineChoice::Custom(Arc::new(engine))).offline(true);
    let report =
        Audit::new().target("localhost").only("link.fragment").only("link.scheme").options(options).run().await?;
    println!("{}", sitegauge::render::Format::Text.render(&report, None));
    Ok(())
}
