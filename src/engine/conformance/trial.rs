//! What the test of one requirement works with.

use std::fmt::Debug;
use std::sync::Arc;

use serde_json::Value;
use sitegauge_core::policy::Rules;
use sitegauge_core::{NodeRef, Snapshot};
use sitegauge_engine_http::SystemResolver;
use url::Url;

use super::Cause;
use super::server::Server;
use crate::Error;
use crate::engine::{Engine, Handle, Page, PageRequest, Policy, Script};

pub static SCRIPT: Script = Script { name: "conformance", source: include_str!("script.js"), uses: &[] };

pub type Outcome<T = ()> = Result<T, Cause>;

/// An engine, and a server whose log holds this test's requests alone.
pub struct Trial<'a> {
    pub engine: &'a dyn Engine,
    pub server: Server,
    root: Url,
    /// Allows the server's address and nothing else.
    strict: Policy,
    /// Also allows the name `localhost`.
    pub lenient: Policy,
}

impl<'a> Trial<'a> {
    pub async fn start(engine: &'a dyn Engine) -> Result<Self, Error> {
        let cannot_serve = |cause: String| Error::Job(format!("the conformance suite cannot serve its pages: {cause}"));
        let server = Server::start().await.map_err(|cause| cannot_serve(cause.to_string()))?;
        let parse = |address: &str| Url::parse(address).map_err(|cause| cannot_serve(cause.to_string()));
        let root = parse(&format!("http://{}/", server.address))?;
        let policy = async |targets| {
            let rules = Rules { offline: true, targets, ..Rules::default() };
            let policy = Policy::for_target(&root, &rules, Arc::new(SystemResolver)).await;
            policy.map_err(|cause| cannot_serve(cause.to_string()))
        };
        let strict = policy(Vec::new()).await?;
        let lenient = policy(vec![parse("http://localhost/")?]).await?;
        Ok(Self { engine, server, root, strict, lenient })
    }

    pub fn url(&self, path: &str) -> Url {
        let mut url = self.root.clone();
        url.set_path(path);
        url
    }

    pub fn request(&self, path: &str) -> PageRequest {
        PageRequest::new(self.url(path), self.strict.clone())
    }

    pub async fn open(&self, path: &str) -> Outcome<Box<dyn Page>> {
        Ok(self.engine.open(&self.request(path)).await?)
    }

    /// Waits until this `METHOD /path` or `MESSAGE text` has arrived so many times.
    pub async fn expect_received(&self, line: &str, times: usize) -> Outcome {
        expect(&format!("whether {line} reached the server"), self.server.receives(line, times).await, true)
    }

    pub fn expect_never_received(&self, line: &str) -> Outcome {
        expect(&format!("how often {line} reached the server"), self.server.times(line), 0)
    }
}

pub fn expect<A: PartialEq<E> + Debug, E: Debug>(subject: &str, actual: A, expected: E) -> Outcome {
    if actual == expected {
        return Ok(());
    }
    Err(Cause::Mismatch { subject: subject.into(), expected: format!("{expected:?}"), actual: format!("{actual:?}") })
}

pub fn present<T>(subject: &str, value: Option<T>) -> Outcome<T> {
    value.ok_or_else(|| Cause::Mismatch { subject: subject.into(), expected: "one".into(), actual: "none".into() })
}

pub fn node<'a>(snapshot: &'a Snapshot, id: &str) -> Outcome<NodeRef<'a>> {
    present(&format!("#{id} in the snapshot"), snapshot.elements().find(|node| node.attr("id") == Some(id)))
}

pub async fn handle(page: &dyn Page, selector: &str) -> Outcome<Handle> {
    present(&format!("the element {selector}"), page.find(selector).await?)
}

/// A global variable of the page's own scripts.
pub async fn global(page: &dyn Page, name: &str) -> Outcome<Value> {
    Ok(page.call(&SCRIPT.call("global", name.into()).in_main_world()).await?)
}
