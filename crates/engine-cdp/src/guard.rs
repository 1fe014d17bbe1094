//! Decides the fate of every intercepted request: the traffic policy first, then safe mode's wire guard.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use headless_chrome::protocol::cdp::Fetch;
use serde_json::{Value, json};
use sitegauge_core::engine::{Guard, PageRequest};
use sitegauge_core::evidence::{BrowserEvent, RequestEnd, ResourceKind};
use sitegauge_core::policy::NoAddress;
use sitegauge_core::text::percent_decoded;
use url::Url;

use crate::events::Route;
use crate::state::{State, resource_kind};
use crate::transport::Session;

const IMAGE_ENDINGS: [&str; 8] = [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico"];

/// A request that waits for a decision.
struct Paused {
    id: String,
    network_id: Option<String>,
    frame: String,
    url: Url,
    method: String,
    kind: ResourceKind,
    headers: Value,
    body: Vec<u8>,
}

#[derive(Debug, PartialEq)]
enum Fate {
    Send,
    Refuse(String),
    Hold,
    /// Hold it and answer with success, so that an analytics client does not try again.
    Swallow,
    /// The main frame stays where it is.
    Stay,
}

/// Answers one `Fetch.requestPaused`. A request that belongs to no known tab may write only if `strangers_may_write`.
pub fn decide(browser: &Session, params: &Value, route: Option<Route>, remote: bool, strangers_may_write: bool) {
    let Some(paused) = Paused::read(params) else {
        return browser.fire::<Fetch::FailRequest>(json!({"requestId": params["requestId"], "errorReason": "Failed"}));
    };
    let Some(Route { tab, is_popup }) = route else {
        return paused.answer(
            browser,
            &if strangers_may_write || !paused.writes() { Fate::Send } else { Fate::Hold },
            &[],
        );
    };
    let browser = browser.clone();
    let policy = tab.request.policy.clone();
    let url = paused.url.clone();
    let finish = move |refusal: Option<String>| {
        let fate = tab.update(|state| {
            let fate = if is_popup { Fate::Hold } else { paused.fate(state, &tab.request, refusal) };
            paused.record(state, &fate, is_popup);
            fate
        });
        paused.answer(&browser, &fate, tab.request.credentials.headers_for(&paused.url));
    };
    match policy.allows(&url) {
        // A remote browser cannot reach the proxy that judges addresses, so its names are looked up here.
        Ok(()) if remote => drop(tokio::spawn(async move {
            let lookup = policy.addresses(url.host_str().unwrap_or_default()).await;
            finish(lookup.err().filter(|error| matches!(error, NoAddress::Refused(_))).map(|error| error.to_string()));
        })),
        verdict => finish(verdict.err().map(|refusal| refusal.to_string())),
    }
}

impl Paused {
    fn read(params: &Value) -> Option<Self> {
        let request = &params["request"];
        let parts = request["postDataEntries"].as_array().into_iter().flatten();
        let parts = parts.filter_map(|part| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok());
        Some(Self {
            id: params["requestId"].as_str()?.into(),
            network_id: params["networkId"].as_str().map(String::from),
            frame: params["frameId"].as_str().unwrap_or_default().into(),
            url: [request["url"].as_str()?, request["urlFragment"].as_str().unwrap_or_default()]
                .concat()
                .parse()
                .ok()?,
            method: request["method"].as_str()?.into(),
            kind: resource_kind(params["resourceType"].as_str().unwrap_or_default()),
            headers: request["headers"].clone(),
            body: parts.flatten().collect(),
        })
    }

    fn writes(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    fn navigates(&self, state: &State) -> bool {
        self.kind == ResourceKind::Document && self.frame == state.main_frame
    }

    fn fate(&self, state: &State, page: &PageRequest, refusal: Option<String>) -> Fate {
        let navigates = self.navigates(state);
        if !navigates && page.hold.is_some_and(|holds| holds(&self.method, &self.url)) {
            return Fate::Swallow;
        }
        let is_own_load = navigates && state.loading && !self.writes();
        if let Some(guard) = state.guard.as_ref().filter(|_| !is_own_load) {
            if self.carries(&guard.probe_values) {
                return if guard.send_probe_values { refusal.map_or(Fate::Send, Fate::Refuse) } else { Fate::Hold };
            }
            if self.writes() || self.reads_as_destructive(guard) {
                return Fate::Hold;
            }
        }
        // A page that has loaded is not let go until a guard says so, or it could leave while it is measured.
        if navigates && !state.loading && state.guard.as_ref().is_none_or(|guard| guard.stay) {
            return Fate::Stay;
        }
        refusal.map_or(Fate::Send, Fate::Refuse)
    }

    fn carries(&self, values: &[String]) -> bool {
        let carried = || {
            percent_decoded(&[&self.url[url::Position::BeforePath..], &String::from_utf8_lossy(&self.body)].concat())
        };
        !values.is_empty() && {
            let carried = carried().to_lowercase();
            values.iter().any(|value| carried.contains(&value.to_lowercase()))
        }
    }

    fn reads_as_destructive(&self, guard: &Guard) -> bool {
        let is_asset = match self.kind {
            ResourceKind::Script | ResourceKind::Style | ResourceKind::Font | ResourceKind::Media => true,
            _ => IMAGE_ENDINGS.iter().any(|ending| self.url.path().ends_with(ending)),
        };
        !is_asset && guard.words.as_ref().is_some_and(|words| words.forbids_url(&self.url).is_some())
    }

    fn record(&self, state: &mut State, fate: &Fate, is_popup: bool) {
        let end = match fate {
            Fate::Send => None,
            Fate::Refuse(reason) => Some(RequestEnd::Refused(reason.clone())),
            Fate::Hold | Fate::Swallow | Fate::Stay => Some(RequestEnd::Held),
        };
        state.verdicts.extend(self.network_id.clone().zip(end));
        if matches!(fate, Fate::Hold | Fate::Swallow) && (!is_popup || self.writes()) {
            state.interfered |= *fate == Fate::Hold;
            state.record(BrowserEvent::Held {
                method: self.method.clone(),
                url: self.url.clone(),
                body: self.body.clone(),
            });
        } else if self.navigates(state) && !state.loading {
            state.record(BrowserEvent::Navigation(self.url.clone()));
        }
    }

    fn answer(&self, browser: &Session, fate: &Fate, credentials: &[(String, String)]) {
        let header = |name: &str, value: &str| json!({"name": name, "value": value});
        match fate {
            Fate::Send if credentials.is_empty() => {
                browser.fire::<Fetch::ContinueRequest>(json!({"requestId": self.id}))
            }
            // Headers given here are not carried over a redirect, which is judged as a request of its own.
            Fate::Send => {
                let own = self.headers.as_object().into_iter().flatten();
                let kept = own.filter(|(name, _)| !credentials.iter().any(|given| given.0.eq_ignore_ascii_case(name)));
                let kept = kept.map(|(name, value)| header(name, value.as_str().unwrap_or_default()));
                let headers: Vec<_> = kept.chain(credentials.iter().map(|(name, value)| header(name, value))).collect();
                browser.fire::<Fetch::ContinueRequest>(json!({"requestId": self.id, "headers": headers}));
            }
            Fate::Swallow => {
                let headers = [
                    header("Access-Control-Allow-Origin", self.headers["Origin"].as_str().unwrap_or("*")),
                    header("Access-Control-Allow-Credentials", "true"),
                    header(
                        "Access-Control-Allow-Headers",
                        self.headers["Access-Control-Request-Headers"].as_str().unwrap_or("*"),
                    ),
                ];
                let body = BASE64_STANDARD.encode("{}");
                let answer =
                    json!({"requestId": self.id, "responseCode": 200, "responseHeaders": headers, "body": body});
                browser.fire::<Fetch::FulfillRequest>(answer);
            }
            // An aborted navigation leaves the page in place; any other failure would show an error page.
            _ => {
                let reason = if self.kind == ResourceKind::Document { "Aborted" } else { "BlockedByClient" };
                browser.fire::<Fetch::FailRequest>(json!({"requestId": self.id, "errorReason": reason}));
            }
        }
    }
}
