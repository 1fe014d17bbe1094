//! `sitegauge serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use reqwest::redirect::Policy;
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use sitegauge_core::evidence::{BrowserEvent, RequestEnd};
use tempfile::TempDir;

use super::{Visitor, assert_passes_own_audit, run};
use crate::support::{Site, command, http_client};

struct Served {
    origin: String,
    process: Child,
    folder: TempDir,
}

impl Served {
    fn start(flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut serve = command(folder.path());
        serve.args(["serve", "--port", "0", "--offline"]).args(flags).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = serve.spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { origin: address.rsplit_once('/').unwrap().0.into(), process, folder }
    }

    fn get(&self, path: &str) -> RequestBuilder {
        client().get(format!("{}{path}", self.origin))
    }

    fn post(&self, path: &str) -> RequestBuilder {
        client().post(format!("{}{path}", self.origin))
    }

    fn order(&self, target: &str) -> RequestBuilder {
        self.post("/scans").form(&[("target", target)])
    }

    /// Starts a scan, and returns its number.
    async fn scan(&self, target: &str) -> u64 {
        let answer = self.order(target).send().await.unwrap();
        answer.headers()["location"].to_str().unwrap().strip_prefix("/scans/").unwrap().parse().unwrap()
    }

    /// Scans a target, and returns the id of its run.
    async fn run_of(&self, target: &str) -> String {
        self.end_of(self.scan(target).await).await["stored"].as_str().unwrap().into()
    }

    /// Waits for a scan, and returns how it ended.
    async fn end_of(&self, scan: u64) -> Value {
        let events = text(self.get(&format!("/scans/{scan}/events"))).await;
        serde_json::from_str::<Value>(events.trim().rsplit_once("data: ").unwrap().1).unwrap()["end"].take()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn client() -> Client {
    http_client().redirect(Policy::none()).build().unwrap()
}

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn text(request: RequestBuilder) -> String {
    request.send().await.unwrap().text().await.unwrap()
}

fn shop() -> Site {
    Site::with_body("<h1>Bicycles</h1><p>Repairs and spare parts.</p><a href=/gone>Opening hours</a>")
}

#[tokio::test]
async fn a_visitor_types_an_address_reads_the_report_and_downloads_it() {
    let (served, site) = (Served::start(&["--engine", "http"]), shop());
    let slow = Site::new(None, json!({"/": {"hang": true}}));
    assert_eq!(status(served.order(&slow.url("/"))).await, 303);
    let visitor = Visitor::open(&served.origin).await;
    visitor.click(".runs a").await;
    visitor.see("#step", "loading").await;
    visitor.click("#cancel").await;
    visitor.see(".notice", "cut short").await;

    visitor.click(".brand").await;
    visitor.see("#history", "cut short").await;
    visitor.type_into("#target", &format!("127.0.0.1:{}", site.port)).await;
    visitor.click("#audit").await;
    visitor.see("#problems", "Opening hours").await;
    visitor.click("#audit").await;
    visitor.click("#changes").await;
    visitor.see("#unchanged", "Opening hours").await;

    visitor.click(".brand").await;
    visitor.see("#history", "failed").await;
    visitor.click("#history a").await;
    visitor.click("#export-json").await;
    let export = visitor.ask("href", json!("#export-json")).await;
    let downloads = async {
        while !visitor.page.activity().unwrap().events.iter().any(|event| matches!(event, BrowserEvent::Download)) {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(30), downloads).await.expect("no download began");
    let exported: Value = serde_json::from_str(&text(client().get(export.as_str().unwrap())).await).unwrap();
    assert_eq!(exported, run(served.folder.path(), "report --format json").json());
}

#[tokio::test]
async fn the_web_page_passes_its_own_audit() {
    let (served, site) = (Served::start(&["--engine", "http"]), shop());
    served.run_of(&site.url("/")).await;
    let last = served.scan(&site.url("/")).await;
    assert!(served.end_of(last).await["stored"].is_string());
    assert_passes_own_audit(&format!("{0}/ {0}/diff?from=previous&to=latest", served.origin));
    assert_eq!(status(served.get(&format!("/scans/{}", last + 1))).await, 404, "the audit started a scan");
}

#[tokio::test]
async fn another_origin_or_host_can_neither_start_a_scan_nor_read_a_report() {
    let (served, site, other) = (Served::start(&["--engine", "http"]), shop(), shop());
    assert_eq!(status(served.order(&site.url("/")).header("origin", &served.origin)).await, 303);
    let scan = served.scan(&site.url("/")).await;
    let report = format!("/runs/{}", served.end_of(scan).await["stored"].as_str().unwrap());
    assert_eq!(status(served.get(&report)).await, 200);
    let foreign = [
        ("origin", "http://site.example"),
        ("origin", &other.url("")),
        ("origin", "null"),
        ("host", "site.example"),
        ("sec-fetch-site", "cross-site"),
    ];
    for (name, value) in foreign {
        let export = served.get(&format!("{report}/export/json"));
        let events = served.get(&format!("/scans/{scan}/events"));
        for request in [served.order(&other.url("/")), served.get(&report), export, events] {
            assert_eq!(status(request.header(name, value)).await, 403, "{name}: {value}");
        }
    }
    assert_eq!((status(served.get(&format!("/scans/{}", scan + 1))).await, other.requests().len()), (404, 0));
}

#[tokio::test]
async fn a_token_is_asked_for_everywhere() {
    const TOKEN: &str = "0123456789abcdef";
    let served = Served::start(&["--token", TOKEN]);
    for request in
        [served.get("/"), served.get("/?token=0123456789abcdeX"), served.order(""), served.get("/").bearer_auth("")]
    {
        assert_eq!(status(request).await, 401);
    }
    let signed_in = served.get(&format!("/?token={TOKEN}")).send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    assert_eq!(status(served.get("/").header("cookie", cookie)).await, 200);
    assert_eq!(status(served.get("/").bearer_auth(TOKEN)).await, 200);
}

#[tokio::test]
async fn the_queue_is_bounded_and_a_bad_address_is_explained() {
    let (served, slow) = (Served::start(&["--engine", "http"]), Site::new(None, json!({"/": {"hang": true}})));
    let first = served.scan("ftp://\"><u>").await;
    assert!(served.end_of(first).await["failed"].is_string());
    let explained = text(served.get(&format!("/scans/{first}"))).await;
    assert!(explained.contains("is not a target") && !explained.contains("<u>"), "{explained}");
    for _ in 0..8 {
        assert_eq!(status(served.order(&slow.url("/"))).await, 303);
    }
    assert_eq!(status(served.order(&slow.url("/"))).await, 429);
    status(served.post(&format!("/scans/{}/cancel", first + 8))).await;
    assert_eq!(served.end_of(first + 8).await, "cancelled");
    assert_eq!(status(served.order(&slow.url("/"))).await, 303);
}

#[tokio::test]
async fn runs_are_compared_within_a_site_however_its_address_was_typed() {
    let served = Served::start(&["--engine", "http"]);
    let (site, other) = (shop(), Site::with_body("<h1>Another site</h1>"));
    let first = served.run_of(&site.url("/")).await;
    let foreign = served.run_of(&other.url("/")).await;
    served.run_of(&format!("localhost:{}", site.port)).await;
    let visitor = Visitor::open(&served.origin).await;
    visitor.ask("has", json!("#target:focus")).await;
    visitor.see("#history", "1 page · desktop, mobile").await;
    assert!(!visitor.see("#comparing", &first).await.contains(&foreign));
    visitor.click("#history a").await;
    visitor.click("#changes").await;
    visitor.see("#unchanged", "Opening hours").await;
    let export = visitor.ask("href", json!("#export-json")).await;
    let exported: Value = serde_json::from_str(&text(client().get(export.as_str().unwrap())).await).unwrap();
    assert_eq!(exported["before"], first);
    visitor.click("#earlier").await;
    visitor.see(".address", &site.url("/")).await;

    visitor.ask("go", json!(format!("/diff?from={first}&to={foreign}"))).await;
    visitor.see("h1", "different sites").await;
    visitor.click("#anyway").await;
    visitor.see("h1", "What changed").await;
}

#[tokio::test]
async fn progress_holds_no_connection_open_and_the_list_follows_it() {
    // The scan must outlast the watcher's own load, which waits its whole time-out for the progress bar to go.
    let served = Served::start(&["--engine", "http", "--timeout", "600"]);
    let slow = Site::new(None, json!({"/": {"hang": true}}));
    let scan = served.scan(&slow.url("/")).await;
    let watcher = Visitor::open(&format!("{}/scans/{scan}", served.origin)).await;
    watcher.see("#step", "loading").await;
    let asked =
        || watcher.page.activity().unwrap().requests.into_iter().filter(|it| it.url.path().starts_with("/scans"));
    let is_pending = |request: &sitegauge_core::evidence::Request| request.end == RequestEnd::Pending;
    let is_at_rest = async {
        while asked().count() < 2 || asked().any(|request| is_pending(&request)) {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(20), is_at_rest).await.expect("a connection stays open");

    watcher.click(".brand").await;
    watcher.see("#running", "loading").await;
    status(served.post(&format!("/scans/{scan}/cancel"))).await;
    watcher.see("#history", "cut short").await;
    assert_eq!(watcher.ask("count", json!("#running")).await, 0);
}

#[tokio::test]
async fn a_stale_tab_a_closed_port_and_a_wrong_address_are_each_explained() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let of_earlier_server = Served::start(&["--engine", "http"]).scan(&closed).await;
    let served = Served::start(&["--engine", "http"]);
    let visitor = Visitor::open(&format!("{}/diff", served.origin)).await;
    visitor.see(".message", "there is no run").await;
    let run = served.run_of(&closed).await;
    for (path, says) in [
        (format!("/scans/{of_earlier_server}"), "This scan is gone"),
        ("/scans/abc".into(), "not one of sitegauge's"),
        (format!("/runs/{run}"), "Start your server"),
    ] {
        visitor.ask("go", json!(path)).await;
        visitor.see("main", says).await;
    }
}
