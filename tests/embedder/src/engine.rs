//! An engine of the embedder's own, which speaks plain HTTP/1.0.

use std::net::SocketAddr;
use std::sync::Arc;

use sitegauge::engine::{
    Capabilities, Engine, EngineError, Load, Page, PageRequest, Snapshot, conformance, parse_html,
};
use sitegauge::{Audit, EngineChoice, Options, Status, async_trait};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::check::{Currency, outcomes};

const MOST_REDIRECTS: usize = 10;

struct PlainHttp;

struct Document {
    load: Load,
    html: String,
}

struct Answer {
    status: u16,
    location: Option<String>,
    body: String,
}

#[async_trait]
impl Engine for PlainHttp {
    fn name(&self) -> &str {
        "plain-http"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::MARKUP
    }

    async fn open(&self, request: &PageRequest) -> Result<Box<dyn Page>, EngineError> {
        let outcome = tokio::time::timeout(request.timeout, follow(request.clone())).await;
        let outcome = outcome.unwrap_or_else(|_| Err(Load::failed(request.url.clone(), "timed out")));
        Ok(Box::new(outcome.unwrap_or_else(|load| Document { load, html: String::new() })))
    }
}

#[async_trait]
impl Page for Document {
    fn load(&self) -> Load {
        self.load.clone()
    }

    async fn snapshot(&self, _styles: &[&str]) -> Result<Snapshot, EngineError> {
        parse_html(&self.html, &self.load.final_url)
    }
}

async fn follow(mut request: PageRequest) -> Result<Document, Load> {
    for _ in 0..MOST_REDIRECTS {
        let url = request.url.clone();
        request.policy.allows(&url).map_err(|refusal| Load::refused(url.clone(), refusal))?;
        let answer = get(&request).await.map_err(|cause| Load::failed(url.clone(), cause.to_string()))?;
        match answer.location.and_then(|location| url.join(&location).ok()) {
            Some(next) => request.url = next,
            None => return Ok(Document { load: Load::answered(url, answer.status), html: answer.body }),
        }
    }
    Err(Load::failed(request.url, "a redirect loop"))
}

async fn get(request: &PageRequest) -> Result<Answer, Box<dyn std::error::Error + Send + Sync>> {
    let url = &request.url;
    let host = url.host_str().ok_or("no host")?;
    let port = url.port_or_known_default().ok_or("no port")?;
    let allowed: Vec<_> =
        request.policy.addresses(host).await?.into_iter().map(|ip| SocketAddr::new(ip, port)).collect();
    let mut head = format!("GET {} HTTP/1.0\r\nHost: {host}:{port}\r\n", url.path());
    for (name, value) in request.credentials.headers_for(url) {
        head += &format!("{name}: {value}\r\n");
    }
    for cookie in request.credentials.cookies.iter().filter(|cookie| cookie.domain == host) {
        head += &format!("Cookie: {}={}\r\n", cookie.name, cookie.value);
    }
    let mut stream = TcpStream::connect(&allowed[..]).await?;
    stream.write_all(format!("{head}\r\n").as_bytes()).await?;
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await?;
    let (head, body) = reply.split_once("\r\n\r\n").ok_or("no answer")?;
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    let location = headers.find(|(name, _)| name.eq_ignore_ascii_case("location")).map(|(_, value)| value.into());
    Ok(Answer { status: head.split(' ').nth(1).ok_or("no status")?.parse()?, location, body: body.into() })
}

#[tokio::test]
async fn it_conforms() {
    assert_eq!(conformance::run(&PlainHttp).await.unwrap(), []);
}

#[tokio::test]
async fn it_opens_an_audits_pages() {
    let options = Options::new().engine(EngineChoice::Custom(Arc::new(PlainHttp))).offline(true);
    let report = Audit::new().target(crate::SITE).options(options).check(Currency).only("shop").run().await.unwrap();
    assert_eq!(report.engine, "plain-http");
    assert_eq!(outcomes(&report)[0], ("#beans", Status::Pass));
}
