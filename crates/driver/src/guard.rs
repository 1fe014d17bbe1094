//! The wire guard: decides the fate of each request. It is a pure function of the request and the page's situation.

mod dispatch;
mod fields;
mod graphql;
pub(crate) mod message;
mod reading;
#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};

use sitegauge_core::engine::{Guard, PageRequest};
use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::site;
use url::Url;

pub(crate) use self::reading::Reading;

/// The method under which a WebSocket message is judged and reported.
pub const MESSAGE: &str = "MESSAGE";
/// Stands for the content of a message that could not be read.
const UNREAD: &[u8] = b"\0unread";

/// A request or a WebSocket message that waits for a decision.
#[derive(Debug, Clone)]
pub struct Outgoing {
    /// The id under which the backend reports its progress, if it does.
    pub id: Option<String>,
    pub url: Url,
    pub method: String,
    pub kind: ResourceKind,
    pub headers: Vec<(String, String)>,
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
    /// Answer it with this status, in the server's place.
    Answer(u16),
    /// Fail it as if its connection had dropped.
    Drop,
    /// Send it, and pass its answer through [`crate::tamper::emptied`].
    Empty,
}

/// Where a page stands when it makes a request.
pub(crate) struct Situation<'a> {
    pub page: &'a PageRequest,
    /// The user named the page, and so expects it to load as it does for any visitor.
    pub is_named: bool,
    /// The driver is loading it, so navigations of the main frame are followed.
    pub is_loading: bool,
    /// None until the page is ready.
    pub guard: Option<&'a Guard>,
    /// The page's first load sent this very request.
    pub is_repeat: bool,
    /// The guard's form has had its one write.
    pub has_submitted: bool,
    /// The page has the newest session, and what it makes of that is carried to the next page.
    pub may_renew: bool,
    /// Why the traffic policy forbids the address, if it does.
    pub refusal: Option<String>,
}

/// What the guard makes of a request, before the page is kept in its place.
enum Verdict {
    Reads,
    /// It may write, and the user asked for that.
    Wanted,
    Held,
}

pub(crate) fn decide(reading: &Reading<'_>, situation: Situation<'_>) -> Fate {
    let (request, page) = (reading.request, situation.page);
    let navigates = request.from == Sender::Navigation;
    if request.from == Sender::Popup {
        return Fate::Hold;
    }
    let collects = |collects: fn(&str, &Url) -> bool| {
        collects(&request.method, &request.url) || (reading.tracks && request.writes())
    };
    if !navigates && page.hold.is_some_and(collects) {
        return Fate::Swallow;
    }
    let verdict = match situation.guard {
        _ if situation.may_renew && reading.renews_session() => Verdict::Reads,
        // Messages are numbered, so none is the very same as at the first load.
        _ if situation.is_loading && request.is_message() => judge_loading(reading, &situation),
        _ if situation.is_loading && situation.is_repeat => Verdict::Reads,
        _ if situation.is_loading && navigates && !request.writes() => judge_hop(request, &situation),
        Some(guard) => judge_under(guard, reading, &situation),
        None => judge_loading(reading, &situation),
    };
    // A page that has loaded is not let go until a guard says so, or it could leave while it is measured.
    let stays = navigates && !situation.is_loading && situation.guard.is_none_or(|guard| guard.stay);
    match verdict {
        Verdict::Held if reading.tracks && !navigates => Fate::Swallow,
        Verdict::Held => Fate::Hold,
        Verdict::Reads if stays => Fate::Stay,
        Verdict::Reads | Verdict::Wanted => situation.refusal.map_or(Fate::Send, Fate::Refuse),
    }
}

/// The way to a page, by header, markup or script.
fn judge_hop(request: &Outgoing, Situation { page, guard, .. }: &Situation<'_>) -> Verdict {
    let words_hold = guard.is_none_or(|guard| guard.words.is_some());
    if words_hold && page.safety.forbids_hop(&page.url, &request.url).is_some() {
        Verdict::Held
    } else {
        Verdict::Reads
    }
}

/// What a page sends by itself until it is ready.
fn judge_loading(reading: &Reading<'_>, Situation { page, is_named, .. }: &Situation<'_>) -> Verdict {
    if reading.only_reads || reading.greets() || !(reading.writes() || reading.is_plainly_an_action()) {
        return Verdict::Reads;
    }
    // No page needs to prefetch its own Log out link.
    if reading.request.is_prefetch() {
        return Verdict::Held;
    }
    let is_writable = reading.word.is_none() && page.safety.writable == Some(reading.request.url.origin());
    if *is_named || is_writable || reading.routines().iter().all(|kind| page.safety.ledger.is_routine(kind)) {
        Verdict::Reads
    } else {
        Verdict::Held
    }
}

fn judge_under(guard: &Guard, reading: &Reading<'_>, situation: &Situation<'_>) -> Verdict {
    let request = reading.request;
    if guard.is_decoy && request.kind != ResourceKind::Socket {
        return Verdict::Held;
    }
    let may_carry_values = request.kind == ResourceKind::Fetch
        || (matches!(request.kind, ResourceKind::Image | ResourceKind::Other) && request.url.query().is_some());
    let is_new = !situation.is_repeat && !may_write(&request.url, guard, situation.page);
    if guard.holds_new_reads && may_carry_values && is_new {
        return Verdict::Held;
    }
    if reading.only_reads {
        return Verdict::Reads;
    }
    let carries = reading.carries(&guard.probe_values);
    if guard.send_probe_values && guard.form.is_empty() && carries {
        return Verdict::Wanted;
    }
    if guard.words.is_some() && reading.word.is_some() {
        return Verdict::Held;
    }
    if !reading.writes() && !carries {
        return Verdict::Reads;
    }
    let is_the_forms = guard.send_probe_values && !situation.has_submitted && reading.submits(&guard.form);
    if is_the_forms || may_write(&request.url, guard, situation.page) { Verdict::Wanted } else { Verdict::Held }
}

/// Whether the user, or a step of theirs, lets writes go to this address.
fn may_write(url: &Url, guard: &Guard, page: &PageRequest) -> bool {
    (guard.send_writes && (guard.signs_in || site::same_site(url, &page.url)))
        || page.safety.writable == Some(url.origin())
}

/// The fate of a request that no open tab accounts for. A shared browser's other tabs are not sitegauge's business.
pub fn decide_for_stranger(request: &Outgoing, browser_is_shared: bool) -> Fate {
    let is_harmless = || !request.writes() && !reading::is_action_anywhere(request);
    if browser_is_shared || is_harmless() { Fate::Send } else { Fate::Hold }
}

impl Outgoing {
    /// A message on the socket whose handshake had this address and these headers.
    pub(crate) fn message(url: Url, headers: Vec<(String, String)>, content: Option<Vec<u8>>) -> Self {
        let body = content.unwrap_or_else(|| UNREAD.into());
        Self { id: None, url, method: MESSAGE.into(), kind: ResourceKind::Socket, headers, body, from: Sender::Page }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0.eq_ignore_ascii_case(name)).map(|header| header.1.as_str())
    }

    pub(crate) fn writes(&self) -> bool {
        !matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS" | "QUERY")
    }

    pub(crate) fn is_message(&self) -> bool {
        self.method == MESSAGE
    }

    /// The same for requests with the same method, address and body.
    pub(crate) fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.method, &self.url, &self.body).hash(&mut hasher);
        hasher.finish()
    }

    /// Browsers and routers say so in a header's name or value.
    fn is_prefetch(&self) -> bool {
        self.headers.iter().any(|(name, value)| {
            let name = name.to_lowercase();
            name.ends_with("prefetch") || (name.ends_with("purpose") && value.contains("prefetch"))
        })
    }
}
