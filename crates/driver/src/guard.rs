//! The wire guard: decides the fate of each request. It is a pure function of the request and the page's situation.

use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::text::percent_decoded;
use url::Url;

const IMAGE_ENDINGS: [&str; 8] = [".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico"];

/// A request that waits for a decision.
#[derive(Debug, Clone)]
pub struct Outgoing {
    /// The id under which the backend reports its progress, if it does.
    pub id: Option<String>,
    pub url: Url,
    pub method: String,
    pub kind: ResourceKind,
    pub body: Vec<u8>,
    pub from: Sender,
}

/// Who makes a request.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sender {
    /// The main frame, for its own next document.
    Navigation,
    /// The page, one of its frames or one of its workers.
    Page,
    /// A window that the page opened.
    Popup,
}

/// What becomes of a request.
#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
    Send,
    /// The traffic policy forbids it, for this reason.
    Refuse(String),
    Hold,
    /// Hold it and answer with success, so that an analytics client does not try again.
    Swallow,
    /// The main frame stays where it is.
    Stay,
}

/// Where a page stands when it makes a request.
pub(crate) struct Situation<'a> {
    /// The driver is loading it, so navigations of the main frame are followed.
    pub is_loading: bool,
    pub guard: Option<&'a Guard>,
    /// Requests to swallow, by method and address.
    pub swallows: Option<fn(&str, &Url) -> bool>,
    /// Why the traffic policy forbids the address, if it does.
    pub refusal: Option<String>,
}

pub(crate) fn decide(request: &Outgoing, situation: Situation<'_>) -> Fate {
    let navigates = request.from == Sender::Navigation;
    let send = situation.refusal.map_or(Fate::Send, Fate::Refuse);
    if request.from == Sender::Popup {
        return Fate::Hold;
    }
    if !navigates && situation.swallows.is_some_and(|swallows| swallows(&request.method, &request.url)) {
        return Fate::Swallow;
    }
    let is_own_load = navigates && situation.is_loading && !request.writes();
    if let Some(guard) = situation.guard.filter(|_| !is_own_load) {
        if request.carries(&guard.probe_values) {
            return if guard.send_probe_values { send } else { Fate::Hold };
        }
        if request.writes() || request.reads_as_destructive(guard) {
            return Fate::Hold;
        }
    }
    // A page that has loaded is not let go until a guard says so, or it could leave while it is measured.
    if navigates && !situation.is_loading && situation.guard.is_none_or(|guard| guard.stay) {
        return Fate::Stay;
    }
    send
}

/// The fate of a request that no open tab accounts for. A shared browser's other tabs are not sitegauge's business.
pub fn decide_for_stranger(request: &Outgoing, browser_is_shared: bool) -> Fate {
    if browser_is_shared || !request.writes() { Fate::Send } else { Fate::Hold }
}

impl Outgoing {
    pub(crate) fn writes(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS")
    }

    fn carries(&self, values: &[String]) -> bool {
        if values.is_empty() {
            return false;
        }
        let sent = [&self.url[url::Position::BeforePath..], &String::from_utf8_lossy(&self.body)].concat();
        let sent = percent_decoded(&sent).to_lowercase();
        values.iter().any(|value| sent.contains(&value.to_lowercase()))
    }

    fn reads_as_destructive(&self, guard: &Guard) -> bool {
        let is_asset = match self.kind {
            ResourceKind::Script | ResourceKind::Style | ResourceKind::Font | ResourceKind::Media => true,
            _ => IMAGE_ENDINGS.iter().any(|ending| self.url.path().ends_with(ending)),
        };
        !is_asset && guard.words.as_ref().is_some_and(|words| words.forbids_url(&self.url).is_some())
    }
}
