//! What every engine must do, and what the browser engine must do with each kind of browser.

use std::sync::Arc;

use serde_json::json;
use sitegauge::async_trait;
use sitegauge::engine::conformance::{self, Cause, Requirement};
use sitegauge::engine::{
    Capabilities, CdpEngine, Engine, EngineError, HttpEngine, Input, Load, Page, PageRequest, Policy, Script, Snapshot,
};
use sitegauge_core::policy::Rules;
use sitegauge_engine_http::SystemResolver;

use crate::support::{Site, audit, full_browser, repository};

async fn open(engine: &dyn Engine, url: &str) -> Box<dyn Page> {
    let url = url.parse().unwrap();
    let policy = Policy::for_target(&url, &Rules::default(), Arc::new(SystemResolver)).await.unwrap();
    engine.open(&PageRequest::new(url, policy)).await.unwrap()
}

async fn conforms(engine: &dyn Engine) {
    assert_eq!(conformance::run(engine).await.unwrap(), []);
    agrees_with_the_other_built_in_engines(engine).await;
}

/// Beyond the exported suite, they give the same selectors and the same words for a failed load.
async fn agrees_with_the_other_built_in_engines(engine: &dyn Engine) {
    let mut start = Site::page(
        "<base href=/docs/><h1>Plots &amp; sheds</h1><p hidden>Unseen</p><a id=go href='a b.html#x'>Rota</a><a href=/>Home</a>",
    );
    start["headers"] = json!({"Set-Cookie": "units=metric"});
    let site = Site::new(
        None,
        json!({"/": {"location": "/start"}, "/start": start, "/loop": {"location": "/loop"}, "/down": {"status": 503}}),
    );
    let page = open(engine, &site.url("/")).await;
    assert_eq!((page.load().status, page.load().final_url.path()), (Some(200), "/start"));
    let snapshot = page.snapshot(&[]).await.unwrap();
    assert_eq!((snapshot.title(), snapshot.has_layout()), ("Test page", engine.capabilities().renders));
    assert_eq!(snapshot.body().unwrap().shown_text(), "Plots & sheds RotaHome");
    let links: Vec<_> =
        snapshot.elements().filter_map(|node| Some((node.selector(), node.href()?.to_string()))).collect();
    assert_eq!(
        links,
        [("#go".into(), site.url("/docs/a%20b.html#x")), ("body > a:nth-of-type(2)".into(), site.url("/"))]
    );
    assert_eq!(page.cookies().await.unwrap()[0].value, "metric");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for (url, problem) in [
        (site.url("/loop"), "a redirect loop"),
        (site.url("/down"), "HTTP 503"),
        (format!("http://{closed}/"), "could not connect: connection refused"),
    ] {
        assert_eq!(open(engine, &url).await.load().problem().as_deref(), Some(problem));
    }
    assert!(open(engine, &site.url("/down")).await.cookies().await.unwrap().is_empty(), "pages share no state");
}

#[tokio::test]
async fn the_http_engine_conforms() {
    conforms(&HttpEngine::new()).await;
}

#[tokio::test]
async fn the_default_browser_conforms() {
    conforms(&CdpEngine::launch(None).await.unwrap()).await;
}

#[tokio::test]
async fn the_full_browser_conforms() {
    conforms(&CdpEngine::launch(Some(&full_browser())).await.unwrap()).await;
}

/// A browser that claims to take input, but clicks from a script and guards nothing.
struct Unguarded<T>(T);

#[async_trait]
impl Engine for Unguarded<CdpEngine> {
    fn name(&self) -> &str {
        "unguarded"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::BROWSER
    }

    async fn open(&self, request: &PageRequest) -> Result<Box<dyn Page>, EngineError> {
        let mut request = request.clone();
        let writable = Some(request.url.origin());
        request.safety = sitegauge_core::safety::Safety { writable, ..Default::default() }.into();
        Ok(Box::new(Unguarded(self.0.open(&request).await?)))
    }
}

#[async_trait]
impl Page for Unguarded<Box<dyn Page>> {
    fn load(&self) -> Load {
        self.0.load()
    }

    async fn snapshot(&self, styles: &[&str]) -> Result<Snapshot, EngineError> {
        self.0.snapshot(styles).await
    }

    async fn input(&self, input: Input<'_>) -> Result<(), EngineError> {
        let source = "({ click: ([x, y]) => document.elementFromPoint(x, y).click() ?? null })";
        let script = Script { name: "unguarded", source, uses: &[] };
        let Input::Click(at) = input else { panic!("only clicks") };
        self.0.call(&script.call("click", json!([at.x, at.y]))).await.map(drop)
    }
}

#[tokio::test]
async fn the_suite_names_what_an_engine_lacks_or_lets_through() {
    let failures = conformance::run(&Unguarded(CdpEngine::launch(None).await.unwrap())).await.unwrap();
    let cause = |wanted| failures.iter().find(|failure| failure.requirement == wanted).map(|failure| &failure.cause);
    assert_eq!(cause(Requirement::Markup), None);
    assert_eq!(cause(Requirement::Screenshot), Some(&Cause::Engine(EngineError::Unsupported)));
    assert_eq!(cause(Requirement::Input), Some(&Cause::Panicked));
    for (requirement, leak) in
        [(Requirement::HoldsWrites, "POST /write"), (Requirement::HoldsSocketMessages, "MESSAGE after")]
    {
        assert!(
            matches!(cause(requirement), Some(Cause::Mismatch { subject, .. }) if subject.contains(leak)),
            "{failures:#?}"
        );
    }
}

#[tokio::test]
async fn the_size_that_a_touch_screen_has_for_a_moment_in_a_long_picture_is_kept_from_the_page() {
    static TITLE: Script = Script { name: "title", source: "({ read: () => document.title })", uses: &[] };
    let site = Site::with_body(
        "<p>Plots</p><script>document.title = ''; onresize = () => (document.title += innerWidth)</script>",
    );
    let engine = CdpEngine::launch(None).await.unwrap();
    let page = open(&engine, &site.url("/")).await;
    for side in [4, 900] {
        page.resize(&sitegauge::Viewport::window(side, side)).await.unwrap();
        page.settle().await.unwrap();
    }
    assert_eq!(page.call(&TITLE.call("read", json!(null))).await.unwrap(), "900");
}

#[test]
fn the_full_browser_operates_and_paints() {
    let site = Site::new(Some(&repository("examples/demo-site")), json!({}));
    let report = audit(&site.url("/"), "control,text.contrast", &["--browser", &full_browser()]);
    report
        .expect("control.button", "fern-sizes=pass jade-pots=fail")
        .expect("control.menu", "pass")
        .expect("text.contrast", "jade-note=fail");
}

#[tokio::test]
async fn every_selector_finds_exactly_its_element_through_shadow_roots_and_frames() {
    let framed = Site::with_body("<p>Another process</p><iframe srcdoc='<b>Nested</b>'></iframe>");
    let body = format!(
        "<p id=twin>One</p><p id=twin>Two</p><p id='1 a>>>b'>Odd</p><svg><linearGradient /><text>Chart</text></svg>\
         <x-card><template shadowrootmode=open><p id=twin>Inner</p><div><slot name=b></slot><slot></slot></div>\
         <x-deep><template shadowrootmode=closed><p>Closed</p><slot></slot></template><p>Passed on</p></x-deep></template>\
         <p slot=nowhere>Unslotted</p><p>Slotted</p><p slot=b>First</p></x-card>\
         <iframe srcdoc='<p id=twin>Framed</p>'></iframe><iframe src=http://localhost:{}/></iframe>",
        framed.port
    );
    let (site, engine) = (Site::with_body(&body), CdpEngine::launch(None).await.unwrap());
    let page = open(&engine, &site.url("/")).await;
    let snapshot = page.snapshot(&[]).await.unwrap();
    assert!(
        ["Closed", "Passed on", "Framed", "Another process", "Nested"].iter().all(|text| snapshot
            .root()
            .unwrap()
            .shown_text()
            .contains(text))
    );
    for element in snapshot.elements() {
        for selector in [element.selector(), element.structural_selector()] {
            assert_eq!(page.find(&selector).await.unwrap(), Some(element.handle()), "{selector}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_remote_browser_is_used_guarded_and_left_running() {
    use std::io::{BufRead, BufReader};
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    struct Running(std::process::Child);
    impl Drop for Running {
        fn drop(&mut self) {
            crate::support::signal("KILL", &format!("-{}", self.0.id()));
            self.0.wait().unwrap();
        }
    }
    let profile = tempfile::tempdir().unwrap();
    let mut command = Command::new(full_browser());
    command.args([
        "--headless",
        "--no-sandbox",
        "--remote-debugging-port=0",
        "--disable-background-networking",
        "--disable-component-update",
    ]);
    command.args([
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        &format!("--user-data-dir={}", profile.path().display()),
    ]);
    let mut browser =
        Running(command.env("TMPDIR", profile.path()).process_group(0).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(browser.0.stderr.take().unwrap()).lines();
    let address = log.find_map(|line| line.unwrap().strip_prefix("DevTools listening on ").map(String::from)).unwrap();
    let site = Site::with_body(
        "<p><button id=posts onclick=\"fetch('/write', {method: 'POST'})\">Go</button></p><p><button id=sends onclick=socket.send(1)>Go</button></p>\
         <div><button id=dead>Map</button></div><script>const socket = new WebSocket('/socket')</script>",
    );
    audit(&site.url("/"), "control.button", &["--browser", &address])
        .expect("control.button", "posts=pass sends=pass dead=fail");
    assert!(site.requests().iter().all(|request| request.starts_with("GET ")));
    assert!(browser.0.try_wait().unwrap().is_none());
}

#[test]
fn a_run_that_fell_back_to_markup_passes_only_what_markup_can_tell() {
    let site = Site::with_body("<h1>Plots</h1><p>We look after sixty plots.</p><a href=/>Home</a><button>Map</button>");
    let run = |only: &str, flag: &str| {
        let run = crate::support::job(&["audit", &site.url("/"), "--only", only, flag]);
        (run.exit == 0, run.json()["complete"] == true)
    };
    assert_eq!(run("link.status,control.button", "--browser=./none"), (false, false));
    assert_eq!(run("link.status,a11y.title", "--browser=./none"), (true, true));
    assert_eq!(run("link.status,control.button", "--engine=http"), (true, true));
}
