//! Tells a server that has died in the middle of a run from one that has a broken page.

use std::collections::HashMap;
use std::sync::Mutex;

use sitegauge_core::Evidence;
use sitegauge_core::evidence::{Answer, Load, Outcome, Request, RequestEnd};
use sitegauge_driver::lock;
use sitegauge_engine_http::Ask;
use sitegauge_site::Site;
use url::{Origin, Url};

/// For each origin, the first page that it delivered.
#[derive(Default)]
pub(super) struct Servers(Mutex<HashMap<Origin, Url>>);

impl Servers {
    pub fn note(&self, url: &Url, load: &Load) {
        if load.problem().is_none() {
            lock(&self.0).entry(url.origin()).or_insert_with(|| url.clone());
        }
    }

    /// Why the page's evidence cannot be trusted, if it has signs of a dead server and a page that loaded no longer does.
    pub async fn loss(&self, evidence: &Evidence, site: &Site, is_suspect: bool) -> Option<String> {
        let known = lock(&self.0).get(&evidence.url.origin()).cloned()?;
        if !is_suspect && !has_signs(evidence) {
            return None;
        }
        let load = site.fetcher.fetch(&known, Ask::Status, &[]).await.load;
        load.problem().filter(|_| is_down(&load)).map(|problem| format!("the server stopped answering ({problem})"))
    }
}

fn is_down(load: &Load) -> bool {
    !load.refused && (load.error.is_some() || load.status >= Some(500))
}

fn has_signs(evidence: &Evidence) -> bool {
    let is_own = |url: &Url| url.origin() == evidence.url.origin();
    let has_failed = |request: &Request| {
        is_own(&request.url) && (matches!(request.end, RequestEnd::Failed(_)) || request.status >= Some(500))
    };
    let is_lost =
        |answer: &Answer| matches!(answer, Answer::Received(load) if is_own(&load.final_url) && is_down(load));
    let mut clicks = evidence.controls.get().into_iter().flat_map(|controls| &controls.controls).filter_map(
        |control| match &control.outcome {
            Outcome::Operated(click) => Some(click),
            _ => None,
        },
    );
    evidence.load.get().is_ok_and(is_down)
        || evidence.activity.get().is_ok_and(|activity| activity.requests.iter().any(has_failed))
        || evidence
            .links
            .get()
            .is_ok_and(|links| links.links.iter().filter_map(|link| link.answer.as_ref()).any(is_lost))
        || clicks.any(|click| {
            click.failed_requests.iter().any(has_failed)
                || click.destination.as_ref().is_some_and(|page| is_lost(&page.answer))
        })
}
