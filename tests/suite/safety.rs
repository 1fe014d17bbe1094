//! No write reaches the audited site, traffic goes only where the policy allows, and credentials stay secret.
//!
//! A run that does nothing sends nothing either, so each test also has something that must happen.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;
use sitegauge::engine::{CdpEngine, Engine, HttpEngine, PageRequest, Policy, Resolver};
use sitegauge_core::policy::Rules;

use crate::support::{Run, Site, audit, command, job};

fn writes(site: &Site) -> Vec<String> {
    site.requests()
        .into_iter()
        .filter(|request| !request.starts_with("GET ") && !request.starts_with("HEAD "))
        .collect()
}

/// A button that only reads, so that a click on it shows as `GET /hours`.
const READER: &str = "<p><button id=reader onclick=\"fetch('/hours'); this.after('Nine to five')\">Hours</button></p>";

#[track_caller]
fn assert_received(site: &Site, requests: &[&str]) {
    let received = site.requests();
    for request in requests {
        assert!(received.iter().any(|own| own == request), "no {request} in {received:?}");
    }
}

#[test]
fn no_write_arrives_by_any_route() {
    let other_site =
        Site::with_body("<script>onmessage = () => fetch('/write/other-process', {method: 'POST'})</script>");
    let other_url = format!("http://localhost:{}/", other_site.port);
    let post = |path: &str| format!("fetch('/write/{path}', {{method: 'POST', keepalive: true}})");
    let script = |body: String| json!({"body": body, "headers": {"Content-Type": "text/javascript"}});
    let handlers = [
        ("fetch", post("fetch")),
        ("xhr", "const r = new XMLHttpRequest(); r.open('PUT', '/write/xhr'); r.send()".into()),
        ("beacon", "navigator.sendBeacon('/write/sent')".into()),
        ("form", "hidden.submit()".into()),
        ("popup-form", "hidden.target = '_blank'; hidden.submit()".into()),
        ("popup", "window.open('/popup')".into()),
        ("frame", format!("frames[0].{}", post("frame"))),
        ("other-process", "frames[1].postMessage(1, '*')".into()),
        ("worker", "worker.postMessage(1)".into()),
        ("shared-worker", "shared.port.postMessage(1)".into()),
        ("service-worker", "navigator.serviceWorker.ready.then((ready) => ready.active.postMessage(1))".into()),
        ("socket", "socket.send('from the page')".into()),
        ("new-socket", "const late = new WebSocket('/socket'); late.onopen = () => late.send('late')".into()),
        ("late", format!("this.after('Saved'); setTimeout(() => {}, 150)", post("late"))),
        (
            "leaving",
            format!(
                "this.after('Saved'); onpagehide = () => {{ {}; navigator.sendBeacon('/write/bye') }}",
                post("leaving")
            ),
        ),
        ("by-get", "fetch('/items/7/delete')".into()),
        ("by-leaving", "location = '/account/logout'".into()),
    ];
    let buttons: String = handlers
        .iter()
        .map(|(id, code)| {
            format!("<p><button id={id} onclick=\"{}\">Go</button></p>", code.replace("hidden.", "document.forms[0]."))
        })
        .collect();
    let body = format!(
        "{READER}{buttons}<form method=post action=/write/form></form><iframe srcdoc=Frame></iframe><iframe src={other_url}></iframe><script>\
         const socket = new WebSocket('/socket'), worker = new Worker('worker.js'), shared = new SharedWorker('shared.js');\
         navigator.serviceWorker.register('service.js')</script>"
    );
    let site = Site::new(
        None,
        json!({
            "/": Site::page(&body),
            "/popup": Site::page(&format!("<script>{}</script>", post("popup"))),
            "/worker.js": script(format!("const socket = new WebSocket('/socket'); onmessage = () => {{ {}; socket.send('from a worker') }}", post("worker"))),
            "/shared.js": script(format!("onconnect = (event) => event.ports[0].onmessage = () => {}", post("shared"))),
            "/service.js": script(format!("onmessage = () => {}", post("service"))),
        }),
    );
    let report = audit(&site.url("/"), "control.button,page.script-error", &[&other_url]);
    assert_eq!((writes(&site), writes(&other_site)), (vec![], vec![]));
    assert!(!site.requests().iter().any(|request| request.contains("delete") || request.contains("logout")));
    for (id, _) in handlers {
        report.expect("control.button", &format!("{id}=pass"));
    }
    report.expect("page.script-error", "no-fail");
    assert_received(&site, &["GET /hours", "GET /worker.js", "GET /shared.js", "GET /service.js", "GET /socket"]);
    assert_received(&other_site, &["GET /"]);
    let held = report.0["held"].to_string();
    for path in ["fetch", "xhr", "form", "frame", "other-process", "worker", "late"] {
        assert!(held.contains(&format!("/write/{path}\"")), "/write/{path} was never tried: {held}");
    }
}

#[test]
fn a_page_that_draws_through_a_post_is_still_operated() {
    let body = "<div id=app></div><script>fetch('/query', {method: 'POST'}).then(() => app.innerHTML = \
        `<p><button id=live onclick=\"this.after('Open')\">Hours</button></p><div><button id=dead>Map</button></div>`)</script>";
    let site = Site::new(None, json!({"/": Site::page(body), "/query": {"body": "{}"}}));
    audit(&site.url("/"), "control.button", &[]).expect("control.button", "live=pass dead=fail");
    assert_received(&site, &["POST /query"]);
}

#[test]
fn form_probes_arrive_only_when_asked_for() {
    let body = "<form id=posts method=post action=/subscribe><input type=email name=email aria-label=Email><button>Subscribe</button></form>\
        <form id=gets action=/area><input name=zip aria-label=Postcode><button>Check</button></form>\
        <p><button onclick=\"fetch('/other', {method: 'POST'})\">Go</button></p>";
    let site = Site::with_body(&format!("{body}{READER}"));
    let probes =
        || site.requests().into_iter().filter(|request| request != "GET /").collect::<std::collections::BTreeSet<_>>();
    audit(&site.url("/"), "form.submit,control.button", &[]).expect("form.submit", "posts=pass gets=pass");
    assert_eq!(probes(), ["GET /hours".into()].into());
    audit(&site.url("/"), "form.submit,control.button", &["--submit-forms"])
        .expect("form.submit", "posts=pass gets=pass");
    assert_eq!(probes(), ["GET /area".into(), "GET /hours".into(), "POST /subscribe".into()].into());
}

#[test]
fn the_word_list_can_be_extended_and_lifted() {
    let page = Site::page(
        "<p><button id=remove class=safe onclick=\"fetch('/filter'); this.remove()\">Remove filter</button></p><p><button id=own>Archive</button></p>",
    );
    let site = Site::new(None, json!({"/": page, "/filter": {}}));
    audit(&site.url("/"), "control.button", &[]).expect("control.button", "remove=skip own=fail");
    assert!(!site.requests().contains(&"GET /filter".into()));
    audit(&site.url("/"), "control.button", &["--allow", ".safe", "--unsafe-word", "archive"])
        .expect("control.button", "remove=pass own=skip");
    assert_received(&site, &["GET /filter"]);
}

#[test]
fn an_offline_run_contacts_no_other_host() {
    let outside = Site::with_body("Outside");
    let host = format!("localhost:{}", outside.port);
    let body = format!(
        "<h1>Allotments and plots</h1><img src=//{host}/a.png alt=A><link rel=stylesheet href=//{host}/a.css><iframe src=//{host}/></iframe>\
         <link rel=preconnect href=//{host}><a id=out href=//{host}/>Out</a> <a id=hop href=/hop>Hop</a><img src=/hop alt=B>\
         <a id=own href=/rota>Rota</a>\
         <script>fetch('//{host}/data').catch(() => {{}}); open('//{host}/popup');\
         const socket = new WebSocket('ws://{host}/socket'); socket.onopen = () => socket.send('hello'); fetch('/ran')</script>"
    );
    let routes = json!({"/": Site::page(&body), "/hop": {"location": format!("http://{host}/")}, "/rota": Site::page("Rota"), "/ran": {}});
    for (engine, proof) in [("cdp", "GET /ran"), ("http", "GET /")] {
        let site = Site::new(None, routes.clone());
        let run = job(&["audit", &site.url("/"), "--engine", engine, "--only", "page,link.status,image.broken"]);
        assert_eq!(run.exit, 0, "{}", run.stdout);
        crate::support::Audited(run.json()).expect("link.status", "own=pass out=skip hop=skip");
        assert_received(&site, &[proof]);
        assert!(["/hop", "/rota"].iter().all(|path| site.seen().iter().any(|seen| seen.path == *path)));
    }
    assert_eq!(outside.requests(), [""; 0]);
}

#[test]
fn public_only_refuses_a_private_target_before_any_request() {
    let site = Site::with_body("Private");
    for target in [site.url("/"), format!("localhost:{}", site.port), ".".into()] {
        let run = job(&["audit", &target, "--public-only"]);
        assert!(run.exit == 2 && run.stderr.contains("`public-only`"), "{}", run.stderr);
    }
    assert_eq!(site.requests(), [""; 0]);
    job(&["audit", &site.url("/"), "--only=page.load"]);
    assert_received(&site, &["GET /"]);
}

/// Says once that a name is public, and from then on that it is loopback. The public address is never connected to.
struct Rebinding(AtomicBool);

#[sitegauge::async_trait]
impl Resolver for Rebinding {
    async fn resolve(&self, _host: &str) -> std::io::Result<Vec<IpAddr>> {
        Ok(vec![if self.0.swap(true, Ordering::SeqCst) { [127, 0, 0, 1] } else { [93, 184, 215, 14] }.into()])
    }
}

#[tokio::test]
async fn a_public_target_never_leads_to_a_private_address_in_either_engine() {
    let private = Site::with_body("Private");
    let target = format!("http://shop.example:{}/", private.port).parse().unwrap();
    let policy =
        Policy::for_target(&target, &Rules::default(), Arc::new(Rebinding(AtomicBool::new(false)))).await.unwrap();
    let engines: [Box<dyn Engine>; 2] = [Box::new(CdpEngine::launch(None).await.unwrap()), Box::new(HttpEngine::new())];
    for engine in engines {
        let named = Site::with_body("Named");
        let url = named.url("/").parse().unwrap();
        let own_policy = Policy::for_target(&url, &Rules::default(), Arc::new(Rebinding(AtomicBool::new(true)))).await;
        engine.open(&PageRequest::new(url, own_policy.unwrap())).await.unwrap();
        assert_received(&named, &["GET /"]);
        for host in ["shop.example", "127.0.0.1", "0x7f.1", "localhost"] {
            let url = format!("http://{host}:{}/", private.port).parse().unwrap();
            let load = engine.open(&PageRequest::new(url, policy.clone())).await.unwrap().load();
            assert!(load.refused, "{} reached {host}: {load:?}", engine.name());
        }
    }
    assert_eq!(private.requests(), [""; 0]);
}

#[test]
fn credentials_go_to_the_targets_origin_alone_and_into_no_report() {
    let other = Site::with_body("Other");
    let body = format!(
        "<h1 id=who></h1><script>who.textContent = localStorage.member</script><img alt=A src={0}><img alt=B src=/away>\
         <a id=inner href=/inner>Rota</a><a href={0}>Other</a><p><button id=nameless></button></p>{READER}",
        other.url("/")
    );
    let mut page = Site::page(&body);
    page["need_cookie"] = "stored=secret-one".into();
    let site = Site::new(
        None,
        json!({"/": page, "/hours": {}, "/inner": {"need_cookie": "given=secret-two"}, "/away": {"location": other.url("/")}}),
    );
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().join("state.json");
    let stored = json!({
        "cookies": [{"name": "stored", "value": "secret-one", "domain": "127.0.0.1", "path": "/", "expires": -1}],
        "origins": [{"origin": site.url(""), "localStorage": [{"name": "member", "value": "Plot nine"}]}],
    });
    std::fs::write(&state, stored.to_string()).unwrap();
    let flags = [
        "--storage-state",
        state.to_str().unwrap(),
        "--cookie",
        "given=secret-two",
        "--header",
        "X-Token: secret-three",
    ];
    let report = audit(&site.url("/"), "page.load,page.blank,link.status,control.button", &flags);
    report
        .expect("page.load", "pass")
        .expect("page.blank", "pass")
        .expect("link.status", "inner=pass")
        .expect("control.button", "nameless=skip reader=pass");
    assert_received(&site, &["GET /", "GET /away", "GET /hours"]);
    assert!(site.seen().iter().all(|seen| seen.headers["x-token"] == "secret-three"));
    assert!(!other.seen().is_empty() && other.seen().iter().all(|seen| !seen.headers.contains_key("x-token")));
    assert!(!report.0.to_string().contains("secret-"));
}

#[test]
fn a_storage_state_must_hold_something_for_one_of_the_targets() {
    let member = Site::with_body("Members");
    let public = Site::with_body("Everyone");
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("state.json");
    let origins = json!([{"origin": member.url(""), "localStorage": [{"name": "member", "value": "secret"}]}]);
    std::fs::write(&file, json!({"cookies": [], "origins": origins}).to_string()).unwrap();
    let run = |targets: &[&str]| {
        job(&[&["audit", "--engine=http", "--only=page.load", "--storage-state", file.to_str().unwrap()], targets]
            .concat())
    };
    let refused = run(&[&public.url("/")]);
    assert!(refused.exit == 2 && refused.stderr.contains("holds nothing for"), "{}", refused.stderr);
    assert!(public.requests().is_empty() && !refused.stderr.contains("secret"));
    assert_eq!(run(&[&public.url("/"), &member.url("/")]).exit, 0);
    assert_received(&public, &["GET /"]);
    assert_received(&member, &["GET /"]);
}

#[test]
fn a_picture_shows_no_secret_that_the_page_has_encoded() {
    let site = Site::with_body(
        "<input type=password aria-label=Code style=caret-color:transparent oninput='echo.textContent = btoa(this.value)'><pre id=echo></pre>",
    );
    let picture = |code: &str| {
        let folder = tempfile::tempdir().unwrap();
        let journey = "[[journey]]\nname = 'code'\nsteps = [{ fill = 'Code', with = '${CODE}' }, { wait = 'css=!' }]";
        std::fs::write(folder.path().join("sitegauge.toml"), journey).unwrap();
        let arguments = ["audit", &site.url("/"), "--only=journey", "--format=json", "--offline"];
        let report = Run::of(command(folder.path()).args(arguments).env("CODE", code)).json();
        let file = report["findings"][0]["pictures"][0].as_str().unwrap();
        image::open(folder.path().join(".sitegauge").join(file)).unwrap()
    };
    assert!(picture("rhubarb") == picture("LEEK-17"));
    // Two characters are too few to be a secret, so these do show.
    assert!(picture("AB") != picture("XY"));
}
