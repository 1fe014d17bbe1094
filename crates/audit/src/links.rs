//! Asks for each address once a run, politely, and remembers what came back.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use sitegauge_core::credentials::Cookie;
use sitegauge_core::evidence::access::LinkedPage;
use sitegauge_core::evidence::{Answer, Content, Fault, Load, ResourceKind, Screen};
use sitegauge_core::safety::Hold;
use sitegauge_core::text::percent_decoded;
use sitegauge_core::{Snapshot, Viewport, site, words};
use sitegauge_driver::Visit;
use sitegauge_engine_http::{Ask, Fetched};
use tokio::sync::{OnceCell, Semaphore};
use url::Url;

use sitegauge_site::Site;

const AT_ONCE_ON_OWN_HOST: usize = 6;
const AT_ONCE_ON_OTHER_HOST: usize = 2;
const RENDERED_AT_ONCE: usize = 2;
/// Markup with this much text of its own is a page without being rendered.
const SUBSTANTIAL_BYTES: usize = 200;

/// What is known about one address.
pub struct Response {
    pub answer: Answer,
    pub content_type: String,
    /// For an HTML page whose body was read.
    pub outline: Option<Outline>,
    pub body_was_asked: bool,
}

/// What checks need of a linked page, in place of the page.
#[derive(Default)]
pub struct Outline {
    anchors: HashSet<String>,
    pub content: Content,
    pub has_scripts: bool,
    /// Its words, for a page that a browser has drawn.
    pub words: Option<LinkedPage>,
    /// What went wrong as a browser loaded it, as `Activity::faults` words it.
    pub faults: Vec<String>,
    /// What a browser showed there, on a desktop.
    pub screen: Option<Screen>,
}

impl Outline {
    pub fn of(snapshot: &Snapshot) -> Self {
        Self {
            anchors: snapshot.anchors().map(|anchor| anchor.0.to_owned()).collect(),
            content: Content::of(snapshot),
            has_scripts: snapshot.elements().any(|node| node.tag() == "script"),
            words: LinkedPage::of(snapshot).filter(|_| snapshot.has_layout()),
            faults: Vec::new(),
            screen: None,
        }
    }

    /// Whether markup has so little text that its scripts must be what draws the page.
    pub fn is_shell(&self) -> bool {
        self.has_scripts && self.content.text.len() < SUBSTANTIAL_BYTES
    }

    /// The HTML standard tries the fragment as written, then decoded.
    pub fn has_anchor(&self, fragment: &str) -> bool {
        // GitHub and sites like it prefix their users' ids, and follow fragments by script.
        let prefixed = format!("user-content-{}", percent_decoded(fragment));
        [fragment, &percent_decoded(fragment), &prefixed].iter().any(|anchor| self.anchors.contains(*anchor))
    }
}

/// The page that has the link.
#[derive(Clone, Copy)]
pub struct Referrer<'a> {
    pub site: &'a Site,
    pub visit: &'a Visit,
    pub page: &'a Url,
    pub cookies: &'a [Cookie],
}

type Shared<K, V> = Mutex<HashMap<K, Arc<V>>>;

pub struct LinkChecker {
    fetched: Shared<Url, tokio::sync::Mutex<Option<Arc<Response>>>>,
    rendered: Shared<Url, OnceCell<Arc<Response>>>,
    hosts: Shared<String, Semaphore>,
    tabs: Semaphore,
}

fn slot<K: Eq + std::hash::Hash, V>(map: &Shared<K, V>, key: K, new: impl FnOnce() -> V) -> Arc<V> {
    map.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(|| Arc::new(new())).clone()
}

impl Default for LinkChecker {
    fn default() -> Self {
        Self {
            fetched: Mutex::default(),
            rendered: Mutex::default(),
            hosts: Mutex::default(),
            tabs: Semaphore::new(RENDERED_AT_ONCE),
        }
    }
}

impl LinkChecker {
    /// The answer to a plain request for `url`.
    pub async fn fetch(&self, referrer: Referrer<'_>, url: &Url, with_body: bool) -> Arc<Response> {
        let url = site::without_fragment(url);
        let slot = slot(&self.fetched, url.clone(), Default::default);
        let mut known = slot.lock().await;
        if let Some(response) =
            known.as_ref().filter(|response| response.body_was_asked || !with_body || !response.is_a_page())
        {
            return response.clone();
        }
        let own = site::same_site(&url, referrer.page);
        let at_once = if own { AT_ONCE_ON_OWN_HOST } else { AT_ONCE_ON_OTHER_HOST };
        let host = self::slot(&self.hosts, url.authority().to_owned(), || Semaphore::new(at_once));
        let turn = host.acquire().await;
        let mut fetched = ask(referrer, &url, own, with_body).await;
        drop(turn);
        referrer.visit.heartbeat.beat();
        let (body, address) = (fetched.body.take(), fetched.load.final_url.clone());
        let parse = move || Some(Outline::of(&body?.parse(&address).ok()?));
        let outline = tokio::task::spawn_blocking(parse).await.ok().flatten();
        let is_sent_to_login = referrer.visit.is_signed_in()
            && !site::is_login_address(&url)
            && site::is_login_address(&fetched.load.final_url);
        let answer = match is_sent_to_login {
            true => Answer::Untested("it leads to a sign-in page".into()),
            false => answer(fetched.load, own, fetched.is_challenge, outline.as_ref()),
        };
        known
            .insert(Arc::new(Response {
                answer,
                content_type: fetched.content_type,
                outline,
                body_was_asked: with_body,
            }))
            .clone()
    }

    /// What a plain request for `url` has given, if one was made.
    pub async fn known(&self, url: &Url) -> Option<Arc<Response>> {
        slot(&self.fetched, site::without_fragment(url), Default::default).lock().await.clone()
    }

    /// What `url` showed, if it has been opened in a browser and loaded well.
    pub fn shown_at(&self, url: &Url) -> Option<Screen> {
        let response = slot(&self.rendered, url.clone(), OnceCell::new).get().filter(|it| it.is_a_page())?.clone();
        response.outline.as_ref().filter(|outline| outline.faults.is_empty())?.screen.clone()
    }

    /// The page at `url` as a browser shows it, in a context that nothing has touched.
    pub async fn render(&self, referrer: Referrer<'_>, url: &Url) -> Arc<Response> {
        let rendering = async {
            let _turn = self.tabs.acquire().await;
            let mut visit = referrer.visit.clone();
            visit.request.url = url.clone();
            visit.request.wait_for = None;
            Arc::make_mut(&mut visit.request.credentials).cookies.extend_from_slice(referrer.cookies);
            let (answer, outline) = match render(&visit).await {
                Ok((load, outline)) => {
                    (answer(load, site::same_site(url, referrer.page), false, outline.as_ref()), outline)
                }
                Err(reason) => (Answer::Untested(reason), None),
            };
            Arc::new(Response { answer, content_type: "text/html".into(), outline, body_was_asked: true })
        };
        slot(&self.rendered, url.clone(), OnceCell::new).get_or_init(|| rendering).await.clone()
    }
}

impl Response {
    /// Whether it answered well with HTML.
    pub fn is_a_page(&self) -> bool {
        matches!(&self.answer, Answer::Received(load) if load.problem().is_none())
            && (self.content_type.contains("html") || self.content_type.is_empty())
    }
}

async fn ask(referrer: Referrer<'_>, url: &Url, own: bool, with_body: bool) -> Fetched {
    let fetch = |how| referrer.site.fetcher.fetch(url, how, referrer.cookies);
    if !own && !with_body {
        let head = fetch(Ask::Head).await;
        if head.load.problem().is_none() || head.load.refused {
            return head;
        }
    }
    let how = if with_body { Ask::Page } else { Ask::Status };
    match fetch(how).await {
        // A server may close a connection that was kept open just as it is used again.
        fetched if fetched.load.fault == Some(Fault::Dropped) => fetch(how).await,
        fetched => fetched,
    }
}

async fn render(visit: &Visit) -> Result<(Load, Option<Outline>), String> {
    let page = visit.peek(&Viewport::desktop()).await.map_err(|error| error.to_string())?;
    if page.load().error.is_some() {
        return Ok((page.load(), None));
    }
    if let Some(unready) = page.unready() {
        return Err(format!("the page was not ready: {unready}"));
    }
    let snapshot = page.snapshot(Content::STYLES).await.map_err(|error| error.to_string())?;
    let mut outline = Outline { screen: Some(Screen::of(&snapshot)), ..Outline::of(&snapshot) };
    let activity = page.activity().unwrap_or_default();
    outline.faults = activity.faults();
    if let Some(held) = activity.hindrance(&visit.request.url).filter(|_| outline.content.is_blank()) {
        return Err(Hold::reason(&held.request.pattern(), held.advice().as_deref()));
    }
    match activity.refused(ResourceKind::Script).and_then(|request| request.url.host_str()) {
        Some(host) if outline.content.is_blank() => Err(format!("the page may need {host}, which was not contacted")),
        _ if let Some(request) = activity.withheld().filter(|_| {
            words::FAILURE.is_in(&outline.content.text) && outline.content.text.len() < SUBSTANTIAL_BYTES
        }) =>
        {
            Err(format!("the page may need {}, which was not sent", request.url.path()))
        }
        _ => Ok((page.load(), Some(outline))),
    }
}

/// Sets apart the answers that say nothing about whether a visitor would get the page.
fn answer(load: Load, own: bool, is_challenge: bool, outline: Option<&Outline>) -> Answer {
    let reads_like_wall = outline
        .is_some_and(|outline| words::BOT_WALL.is_in(&format!("{} {}", outline.content.title, outline.content.text)));
    let status = load.status.unwrap_or_default();
    Answer::Untested(match status {
        _ if load.refused => load.error.unwrap_or_default(),
        401 | 407 => format!("it needs a login (HTTP {status})"),
        202 | 400.. if is_challenge => format!("a bot wall answered (HTTP {status})"),
        403 | 503 if reads_like_wall => format!("a bot wall answered (HTTP {status})"),
        403 | 405 | 406 | 418 | 451 if !own => format!("the host turns tools away (HTTP {status})"),
        600.. => format!("the host turns tools away (HTTP {status})"),
        _ => return Answer::Received(load),
    })
}
