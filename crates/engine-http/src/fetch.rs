//! One request as a visitor's browser would make it: hop by hop, with cookies, within the traffic policy.

use std::error::Error;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{self, HeaderName};
use reqwest::{Client, Method, Response};
use sitegauge_core::credentials::{Cookie, Credentials};
use sitegauge_core::evidence::{Fault, Load};
use sitegauge_core::policy::{NoAddress, Policy};
use sitegauge_core::safety::Safety;
use sitegauge_core::{limits, shortage};
use sitegauge_net::trust::{self, Also, Objection};
use sitegauge_net::upstream;
use url::Url;

const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; sitegauge/", env!("CARGO_PKG_VERSION"), ")");

/// Hands the client only addresses that the policy allows, so what is judged is what is connected to.
struct PolicyResolver(Policy);

impl reqwest::dns::Resolve for PolicyResolver {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let policy = self.0.clone();
        Box::pin(async move {
            let addresses = policy.addresses(name.as_str()).await?.into_iter().map(|ip| SocketAddr::new(ip, 0));
            Ok(Box::new(addresses) as reqwest::dns::Addrs)
        })
    }
}

/// How much of an answer is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    /// The status and the headers alone.
    Head,
    /// GET, without reading the body.
    Status,
    /// GET, with the body if it is HTML.
    Page,
    /// GET, with the body whatever it is.
    File,
}

/// The answer at the end of a chain of redirects.
#[derive(Clone)]
pub struct Fetched {
    /// How the answer came.
    pub load: Load,
    /// Its media type.
    pub content_type: String,
    /// None unless it was asked for and arrived.
    pub body: Option<Body>,
    /// How long the server asks to be left alone.
    pub retry_after: Option<Duration>,
    /// The headers say that a bot check answered in place of the page.
    pub is_challenge: bool,
    /// The cookies that the chain set for its last address.
    pub cookies: Vec<Cookie>,
}

/// A body after decompression, with the encoding that its header declares.
#[derive(Clone)]
pub struct Body {
    /// After decompression.
    pub bytes: Arc<[u8]>,
    pub(crate) charset: Option<String>,
}

/// Makes requests on behalf of one target.
pub struct Fetcher {
    policy: Policy,
    credentials: Arc<Credentials>,
    timeout: Duration,
    safety: Arc<Safety>,
    /// Direct, and through the user's proxy.
    clients: [OnceLock<Result<Client, String>>; 2],
}

impl Fetcher {
    /// A client that keeps to the policy, and sends the credentials only where they belong.
    pub fn new(policy: Policy, credentials: Arc<Credentials>, timeout: Duration) -> Self {
        Self { policy, credentials, timeout, safety: Arc::default(), clients: Default::default() }
    }

    /// Judges redirects by the user's terms, and not by the built-in words alone.
    pub fn under(self, safety: Arc<Safety>) -> Self {
        Self { safety, ..self }
    }

    /// Asks again after a 429 or a 503, as long as the host's pace allows.
    pub async fn fetch(&self, url: &Url, ask: Ask, cookies: &[Cookie]) -> Fetched {
        let mut retries = 0..sitegauge_core::pace::RETRIES;
        loop {
            tokio::time::sleep(self.policy.pace.take_turn(url)).await;
            let fetched = self.fetch_once(url, ask, cookies).await;
            let is_refusal =
                matches!(fetched.load.status, Some(429 | 503)) && !fetched.is_challenge && ask != Ask::Head;
            if !is_refusal || !self.policy.pace.back_off(url, fetched.retry_after) || retries.next().is_none() {
                return Fetched { load: fetched.load.unless_throttled(), ..fetched };
            }
        }
    }

    async fn fetch_once(&self, url: &Url, ask: Ask, cookies: &[Cookie]) -> Fetched {
        let outcome = tokio::time::timeout(self.timeout, self.follow(url.clone(), ask, cookies)).await;
        let timed_out = || Load::timed_out(url.clone(), format!("no full answer in {} s", self.timeout.as_secs()));
        outcome.unwrap_or_else(|_| Err(timed_out().into())).unwrap_or_else(|load| Fetched {
            load: *load,
            content_type: String::new(),
            body: None,
            retry_after: None,
            is_challenge: false,
            cookies: Vec::new(),
        })
    }

    async fn follow(&self, mut url: Url, ask: Ask, cookies: &[Cookie]) -> Result<Fetched, Box<Load>> {
        let jar = jar_with(self.credentials.cookies.iter().chain(cookies));
        let asked = url.clone();
        for _ in 0..=limits::REDIRECTS {
            let response = self.send(&url, ask, &jar).await?;
            jar.set_cookies(&mut response.headers().get_all(header::SET_COOKIE).iter(), &url);
            let location = header_text(&response, header::LOCATION).filter(|_| response.status().is_redirection());
            let Some(location) = location else { return read(response, url, ask, &jar).await };
            let mut next =
                url.join(&location).map_err(|_| Load::failed(url.clone(), "it redirects to a malformed address"))?;
            if next.fragment().is_none() {
                next.set_fragment(url.fragment());
            }
            if let Some(reason) = self.safety.forbids_hop(&asked, &next) {
                return Err(Load::refused(next, reason).into());
            }
            url = next;
        }
        Err(Load::failed(url, "a redirect loop").into())
    }

    async fn send(&self, url: &Url, ask: Ask, jar: &Jar) -> Result<Response, Box<Load>> {
        self.policy.allows(url).map_err(|refusal| Load::refused(url.clone(), refusal))?;
        let host = url.host_str().unwrap_or_default();
        let proxy = self.policy.proxy_for(host);
        if proxy.is_some()
            && let Err(NoAddress::Refused(refusal)) = self.policy.addresses(host).await
        {
            return Err(Load::refused(url.clone(), refusal).into());
        }
        let client = self.client(proxy).map_err(|cause| Load::refused(url.clone(), cause))?;
        let mut request = client.request(if ask == Ask::Head { Method::HEAD } else { Method::GET }, url.clone());
        request = request.header(header::ACCEPT, "text/html,application/xhtml+xml,*/*;q=0.8");
        if let Some(cookies) = jar.cookies(url) {
            request = request.header(header::COOKIE, cookies);
        }
        for (name, value) in self.credentials.headers_for(url) {
            request = request.header(name, value);
        }
        request.send().await.map_err(|error| match proxy {
            Some(proxy) if error.is_connect() && trust::objection(&error).is_none() => {
                let cause = format!("{} gave no connection: {}", upstream::name(proxy), innermost(&error));
                Load::refused(url.clone(), cause).into()
            }
            _ => failure(url, &error),
        })
    }

    fn client(&self, proxy: Option<&Url>) -> Result<&Client, &String> {
        let build = || -> Result<Client, Box<dyn Error>> {
            let builder = Client::builder()
                .user_agent(USER_AGENT)
                .redirect(reqwest::redirect::Policy::none())
                .http1_max_headers(limits::HEADERS)
                .http2_max_header_list_size(limits::HEADER_BYTES as u32)
                .tls_backend_preconfigured(trust::client(&self.policy, Also::System, true)?);
            let builder = match proxy {
                Some(proxy) => builder.proxy(reqwest::Proxy::all(proxy.clone())?),
                // One from the environment would resolve names out of the policy's sight, unasked.
                None => builder.no_proxy().dns_resolver(Arc::new(PolicyResolver(self.policy.clone()))),
            };
            Ok(builder.build()?)
        };
        let client = &self.clients[usize::from(proxy.is_some())];
        client.get_or_init(|| build().map_err(|error| format!("no HTTP client could be made: {error}"))).as_ref()
    }
}

fn jar_with<'a>(cookies: impl Iterator<Item = &'a Cookie>) -> Jar {
    let jar = Jar::default();
    // An embedded widget's cookie is not sent when its site is visited directly.
    for cookie in cookies.filter(|cookie| !cookie.has_expired() && !cookie.is_embedded) {
        let Cookie { name, value, domain, path, .. } = cookie;
        let domain = if domain.starts_with('.') { format!("; Domain={domain}") } else { String::new() };
        let secure = if cookie.secure { "; Secure" } else { "" };
        if let Some(source) = cookie.source_url() {
            jar.add_cookie_str(&format!("{name}={value}; Path={path}{domain}{secure}"), &source);
        }
    }
    jar
}

fn header_text(response: &Response, name: impl header::AsHeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

async fn read(mut response: Response, url: Url, ask: Ask, jar: &Jar) -> Result<Fetched, Box<Load>> {
    let declared = header_text(&response, header::CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
    let content_type = declared.split(';').next().unwrap_or_default().trim().to_owned();
    let is_html = matches!(content_type.as_str(), "text/html" | "application/xhtml+xml" | "");
    let mut body = None;
    // Only its text tells a bot wall from a page that is really forbidden or down.
    let may_be_a_wall = ask == Ask::Status && matches!(response.status().as_u16(), 403 | 503);
    if ask == Ask::File || ((ask == Ask::Page || may_be_a_wall) && is_html) {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| failure(&url, &error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > limits::DOCUMENT_BYTES {
                return Err(
                    Load::failed(url, format!("the document is over {} MiB", limits::DOCUMENT_BYTES >> 20)).into()
                );
            }
        }
        body =
            Some(Body { bytes: bytes.into(), charset: crate::markup::charset_parameter(&declared).map(String::from) });
    }
    let retry_after =
        header_text(&response, header::RETRY_AFTER).and_then(|text| sitegauge_core::pace::retry_after(&text));
    let has = |name| response.headers().contains_key(HeaderName::from_static(name));
    // DataDome marks every answer that passes through it, and refuses with a 403.
    let is_challenge =
        ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "x-sucuri-block"].into_iter().any(has)
            || (has("x-datadome") && response.status() == 403);
    let pairs =
        jar.cookies(&url).map(|pairs| String::from_utf8_lossy(pairs.as_bytes()).into_owned()).unwrap_or_default();
    let cookies = pairs.split("; ").filter_map(|pair| pair.split_once('='));
    let cookies = cookies.map(|(name, value)| Cookie::new(name, value, url.host_str().unwrap_or_default())).collect();
    let load = Load::answered(url, response.status().as_u16());
    Ok(Fetched { load, content_type, body, retry_after, is_challenge, cookies })
}

fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    std::iter::successors(Some(error as &dyn Error), |cause| (*cause).source())
}

/// The innermost cause is the one that says something.
fn innermost(error: &reqwest::Error) -> String {
    causes(error).last().map(ToString::to_string).unwrap_or_default()
}

fn failure(url: &Url, error: &reqwest::Error) -> Box<Load> {
    let (causes, innermost) = (|| causes(error), innermost(error));
    let io_error = causes().find_map(|cause| cause.downcast_ref::<std::io::Error>());
    let io_kind = io_error.map(std::io::Error::kind);
    let was_dropped = matches!(io_kind, Some(ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof))
        || causes().filter_map(|cause| cause.downcast_ref::<hyper::Error>()).any(hyper::Error::is_incomplete_message);
    Box::new(match (causes().find_map(|cause| cause.downcast_ref::<NoAddress>()), io_kind) {
        (Some(NoAddress::Refused(refusal)), _) => Load::refused(url.clone(), refusal),
        _ if io_error.is_some_and(shortage::report) => Load::refused(url.clone(), shortage::REASON),
        _ if let Some(objection) = trust::objection(error) => match objection {
            Objection::IncompleteChain => Load::refused(
                url.clone(),
                "the server leaves out an intermediate certificate, which browsers fetch and sitegauge does not",
            ),
            Objection::Other(cause) => Load::failed(url.clone(), format!("a TLS error ({cause})")),
        },
        (None, Some(kind)) if error.is_connect() => Load::failed(url.clone(), format!("could not connect: {kind}")),
        _ if was_dropped => Load::failed(url.clone(), innermost).of_kind(Fault::Dropped),
        _ => Load::failed(url.clone(), innermost),
    })
}
