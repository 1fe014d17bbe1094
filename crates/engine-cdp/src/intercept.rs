//! Hands each intercepted request to the driver, and carries out its decision.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use headless_chrome::protocol::cdp::Fetch;
use serde_json::{Value, json};
use sitegauge_core::evidence::ResourceKind;
use sitegauge_driver::guard::{self, Fate, Outgoing, Sender};
use sitegauge_driver::tamper;
use url::Url;

use crate::events::Route;
use crate::network::resource_kind;
use crate::transport::Session;

/// Closes the routes by which a service worker goes round interception.
pub const KEEP_INTERCEPTED: &str = include_str!("scripts/intercepted.js");

/// What it takes to answer a paused request.
struct Paused {
    browser: Session,
    id: Value,
    kind: ResourceKind,
    headers: Value,
}

/// Answers one `Fetch.requestPaused`.
pub fn answer(browser: &Session, params: &Value, route: Option<Route>, is_remote: bool) {
    if !params["responseStatusCode"].is_null() || !params["responseErrorReason"].is_null() {
        return drop(tokio::spawn(pass_on_emptied(browser.clone(), params.clone())));
    }
    let Some(request) = outgoing(params, route.as_ref()) else {
        return browser.fire::<Fetch::FailRequest>(json!({"requestId": params["requestId"], "errorReason": "Failed"}));
    };
    let paused = Paused {
        browser: browser.clone(),
        id: params["requestId"].clone(),
        kind: request.kind,
        headers: params["request"]["headers"].clone(),
    };
    let Some(Route { tab, .. }) = route else {
        return paused.answer(&guard::decide_for_stranger(&request, is_remote), &[]);
    };
    let credentials = &tab.monitor.request.credentials;
    let awaits_challenge =
        credentials.is_challenged && request.from == Sender::Navigation && !tab.read(|state| state.knows_login);
    // A browser never puts a Basic login in place of the page's own header.
    let yields = credentials.basic_login().is_some() && (awaits_challenge || request.header("authorization").is_some());
    let mut headers = credentials.headers_for(&request.url).to_vec();
    headers.retain(|header| !(yields && header.0.eq_ignore_ascii_case("authorization")));
    tab.monitor.decide(request, move |fate| paused.answer(&fate, &headers));
}

/// Only a request whose fate is [`Fate::Empty`] is paused again at its answer.
async fn pass_on_emptied(browser: Session, params: Value) {
    let id = json!({"requestId": params["requestId"]});
    let Ok(answer) = browser.call::<Fetch::GetResponseBody>(id.clone()).await else {
        return browser.fire::<Fetch::ContinueRequest>(id);
    };
    let body = crate::usage::body_of(&answer);
    let is_kept = |header: &&Value| {
        let name = header["name"].as_str().unwrap_or_default().to_lowercase();
        !matches!(&*name, "content-length" | "content-encoding" | "cache-control" | "etag" | "last-modified")
    };
    let mut headers: Vec<_> =
        params["responseHeaders"].as_array().into_iter().flatten().filter(is_kept).cloned().collect();
    headers.push(json!({"name": "Cache-Control", "value": "no-store"}));
    browser.fire::<Fetch::FulfillRequest>(json!({
        "requestId": params["requestId"], "responseCode": params["responseStatusCode"], "responseHeaders": headers,
        "body": BASE64_STANDARD.encode(tamper::emptied(body)),
    }));
}

/// Answers one `Fetch.authRequired`: with the Basic login, once for each tab, if the target's own origin asks.
pub fn answer_challenge(browser: &Session, params: &Value, route: Option<Route>) {
    let login = route.and_then(|Route { tab, .. }| {
        let credentials = &tab.monitor.request.credentials;
        let asker: Url = params["request"]["url"].as_str()?.parse().ok()?;
        let login = credentials.basic_login().filter(|_| !credentials.headers_for(&asker).is_empty())?;
        let login = String::from_utf8(BASE64_STANDARD.decode(login).ok()?).ok()?;
        let (name, password) = login.split_once(':')?;
        let is_due = credentials.is_challenged && !tab.update(|state| std::mem::replace(&mut state.knows_login, true));
        is_due.then(|| json!({"response": "ProvideCredentials", "username": name, "password": password}))
    });
    let response = login.unwrap_or_else(|| json!({"response": "Default"}));
    browser
        .fire::<Fetch::ContinueWithAuth>(json!({"requestId": params["requestId"], "authChallengeResponse": response}));
}

fn outgoing(params: &Value, route: Option<&Route>) -> Option<Outgoing> {
    let request = &params["request"];
    let parts = request["postDataEntries"].as_array().into_iter().flatten();
    let parts = parts.filter_map(|part| BASE64_STANDARD.decode(part["bytes"].as_str()?).ok());
    let headers = request["headers"].as_object().into_iter().flatten();
    let kind = resource_kind(params["resourceType"].as_str().unwrap_or_default());
    let is_main_frame = |route: &Route| route.tab.read(|state| params["frameId"] == state.main_frame);
    let from = match route {
        Some(route) if route.is_popup => Sender::Popup,
        Some(route) if kind == ResourceKind::Document && is_main_frame(route) => Sender::Navigation,
        _ => Sender::Page,
    };
    Some(Outgoing {
        id: params["networkId"].as_str().map(String::from),
        url: [request["url"].as_str()?, request["urlFragment"].as_str().unwrap_or_default()].concat().parse().ok()?,
        method: request["method"].as_str()?.into(),
        kind,
        headers: headers.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect(),
        body: parts.flatten().collect(),
        from,
    })
}

impl Paused {
    fn answer(&self, fate: &Fate, credentials: &[(String, String)]) {
        let browser = &self.browser;
        let header = |name: &str, value: &str| json!({"name": name, "value": value});
        let fulfil = |status: u16, body: &str| {
            let asked_headers = self.headers["Access-Control-Request-Headers"].as_str();
            let headers = [
                header("Access-Control-Allow-Origin", self.headers["Origin"].as_str().unwrap_or("*")),
                header("Access-Control-Allow-Credentials", "true"),
                header("Access-Control-Allow-Headers", asked_headers.unwrap_or("*")),
            ];
            let body = BASE64_STANDARD.encode(body);
            let answer =
                json!({"requestId": self.id, "responseCode": status, "responseHeaders": headers, "body": body});
            browser.fire::<Fetch::FulfillRequest>(answer);
        };
        match fate {
            Fate::Send | Fate::Empty => {
                let mut order = json!({"requestId": self.id});
                if *fate == Fate::Empty {
                    order["interceptResponse"] = true.into();
                }
                // Headers given here are not carried over a redirect, which is judged as a request of its own.
                if !credentials.is_empty() {
                    let own = self.headers.as_object().into_iter().flatten();
                    let kept =
                        own.filter(|(name, _)| !credentials.iter().any(|given| given.0.eq_ignore_ascii_case(name)));
                    let kept = kept.map(|(name, value)| header(name, value.as_str().unwrap_or_default()));
                    order["headers"] =
                        kept.chain(credentials.iter().map(|(name, value)| header(name, value))).collect();
                }
                browser.fire::<Fetch::ContinueRequest>(order);
            }
            Fate::Swallow => fulfil(200, "{}"),
            Fate::Answer(status) => fulfil(*status, "The server could not answer."),
            Fate::Drop => {
                browser.fire::<Fetch::FailRequest>(json!({"requestId": self.id, "errorReason": "ConnectionReset"}));
            }
            // An aborted navigation leaves the page in place; any other failure would show an error page.
            _ => {
                let reason = if self.kind == ResourceKind::Document { "Aborted" } else { "BlockedByClient" };
                browser.fire::<Fetch::FailRequest>(json!({"requestId": self.id, "errorReason": reason}));
            }
        }
    }
}
