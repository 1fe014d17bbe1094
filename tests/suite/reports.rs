//! Formats, pictures, history, the web page and MCP.

mod cards;
mod formats;
mod history;
mod mcp;
mod web;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use sitegauge::Viewport;
use sitegauge::engine::{Engine, Guard, Input, Page, PageRequest, Point, Policy, Script};
use sitegauge_core::policy::Rules;
use sitegauge_engine_cdp::CdpEngine;
use sitegauge_engine_http::SystemResolver;

use crate::support::{Run, command};

/// Runs the command in `folder`, with arguments that are separated by spaces.
fn run(folder: &Path, arguments: &str) -> Run {
    Run::of(command(folder).args(arguments.split(' ')))
}

/// Asserts that sitegauge finds no failure in a page of its own, in light and in dark.
fn assert_passes_own_audit(targets: &str) {
    let folder = tempfile::tempdir().unwrap();
    for scheme in ["--viewport desktop,mobile", "--viewport desktop --dark --only text.contrast"] {
        let audited =
            run(folder.path(), &format!("audit {targets} --engine cdp --offline --no-history --all {scheme}"));
        assert_eq!(audited.exit, 0, "{}{}", audited.stdout, audited.stderr);
    }
}

static DRIVER: Script = Script { name: "driver", source: include_str!("reports/driver.js"), uses: &[] };

/// A page in a real browser, operated as a person would.
struct Visitor {
    page: Box<dyn Page>,
    _engine: CdpEngine,
}

impl Visitor {
    async fn open(url: &str) -> Self {
        let (engine, url) = (CdpEngine::launch(None).await.unwrap(), url.parse().unwrap());
        let rules = Rules { offline: true, targets: vec![Clone::clone(&url)], ..Rules::default() };
        let policy = Policy::for_target(&url, &rules, Arc::new(SystemResolver)).await.unwrap();
        let mut request = PageRequest::new(url, policy);
        request.viewport = Viewport::desktop();
        let page = engine.open(&request).await.unwrap();
        let mut guard = Guard::default();
        guard.probe_values = vec!["scans".into()];
        guard.send_probe_values = true;
        page.guard(guard).await.unwrap();
        Self { page, _engine: engine }
    }

    /// Calls a function of `driver.js` until it has an answer, which may take a navigation or a whole scan.
    async fn ask(&self, function: &str, argument: Value) -> Value {
        let answered = tokio::time::timeout(Duration::from_secs(120), async {
            loop {
                match self.page.call(&DRIVER.call(function, argument.clone())).await {
                    Ok(answer) if !answer.is_null() => return answer,
                    _ => tokio::time::sleep(Duration::from_millis(50)).await,
                }
            }
        });
        answered.await.unwrap_or_else(|_| panic!("{function}({argument}) never had an answer"))
    }

    /// The whole text of the element, once it holds `part`.
    async fn see(&self, selector: &str, part: &str) -> String {
        self.ask("text", json!([selector, part])).await.as_str().unwrap().into()
    }

    async fn click(&self, selector: &str) {
        let point: Point = serde_json::from_value(self.ask("centre", json!(selector)).await).unwrap();
        self.page.input(Input::Click(point)).await.unwrap();
    }

    async fn choose(&self, selector: &str, option: &str) {
        self.ask("choose", json!([selector, option])).await;
    }

    /// Goes to a page that says "Elsewhere", and comes back.
    async fn leave_and_return(&self, elsewhere: &str) {
        self.ask("go", json!(elsewhere)).await;
        self.see("body", "Elsewhere").await;
        self.ask("go", Value::Null).await;
    }

    async fn type_into(&self, selector: &str, text: &str) {
        self.click(selector).await;
        self.page.input(Input::Type(text)).await.unwrap();
    }
}
