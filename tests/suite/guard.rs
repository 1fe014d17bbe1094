//! The ways in which a run could write without a click, and logins that arrive as a browser would send them.

mod advice;
mod sockets;

use serde_json::{Value, json};

use crate::support::{Run, Site, audit, cases, command, full_browser, job};

const WORDS: &str = "<h1>Plots</h1><p>We look after sixty plots by the river, and hold a seed swap every spring.</p>";

fn script(body: &str) -> Value {
    json!({"body": body, "headers": {"Content-Type": "text/javascript"}})
}

#[track_caller]
fn assert_none_holds(site: &Site, marks: &[&str]) {
    let mut arrived = site.requests();
    arrived.retain(|request| marks.iter().any(|mark| request.contains(mark)));
    assert_eq!(arrived, [""; 0]);
}

#[test]
fn safety_cases() {
    cases::run_group("safety");
}

#[test]
fn no_job_follows_a_redirect_to_an_action_or_lets_a_found_page_write() {
    let touch = "<script>fetch('/presence', {method: 'PUT'})</script>";
    let links = "<a href=/switch>Switch</a> <a href=/bye>Bye</a> <a href=/inbox>Inbox</a> <a href=/like data-method=post>Like</a>";
    let site = Site::new(
        None,
        json!({
            "/": Site::page(&format!("{WORDS}{links}{touch}")),
            "/switch": {"location": "/hop"},
            "/hop": {"location": "/index.php?action=logout"},
            "/bye": Site::page(&format!("{WORDS}<script>location = '/session/end'</script>")),
            "/inbox": Site::page(&format!("{WORDS}{touch}<script>fetch('/seen', {{method: 'PATCH'}})</script>")),
        }),
    );
    let (home, switch) = (site.url("/"), site.url("/switch"));
    let audit = ["audit", &home, "--crawl", "--only", "page.load,link.status"];
    for arguments in [&audit[..], &["tokens", &home, "--crawl"], &["events", &home, "--crawl"]] {
        let held = job(arguments).json()["held"].clone();
        let paths: Vec<_> = held.as_array().unwrap().iter().map(|held| held["path"].as_str().unwrap()).collect();
        assert!(paths.contains(&"/seen") && !paths.contains(&"/presence"), "{arguments:?}: {held}");
    }
    assert_eq!(job(&[&audit[..], &["--engine", "http"]].concat()).exit, 0);
    let compared = job(&["compare", &switch, &home]);
    assert!(compared.stderr.contains("safe mode"), "{}", compared.stderr);
    assert_none_holds(&site, &["/index.php", "/session/end", "/seen", "/like"]);
}

#[test]
fn a_page_that_lacks_a_held_read_is_skipped_with_the_line_to_add() {
    let drawn = format!(
        "<div id=app></div><script>fetch('/list', {{method: 'PUT'}}).then(() => app.innerHTML = '{WORDS}')</script>"
    );
    let site =
        Site::new(None, json!({"/": Site::page(&format!("{WORDS}<a href=/app>App</a>")), "/app": Site::page(&drawn)}));
    let folder = tempfile::tempdir().unwrap();
    let run = || Run::of(command(folder.path()).args(["audit", &site.url("/"), "--crawl", "--only", "page.blank"]));
    let first = run();
    assert_eq!(first.exit, 0, "{}", first.stdout);
    let line = first.stdout.lines().map(str::trim).rfind(|line| line.starts_with("allow-request = [")).unwrap();
    assert_none_holds(&site, &["/list"]);
    std::fs::write(folder.path().join("sitegauge.toml"), line).unwrap();
    assert!(!run().stdout.contains("allow-request"));
    assert!(site.requests().contains(&"PUT /list".into()));
}

#[test]
fn nothing_goes_round_interception_in_either_browser() {
    let rules = json!({"prefetch": [{"urls": ["/a/logout"]}], "prerender": [{"urls": ["/b/logout"]}]});
    let worker = "oninstall = (event) => { skipWaiting(); \
          event.addRoutes({condition: {urlPattern: '/c/*'}, source: 'race-network-and-fetch-handler'}) };\
        onactivate = (event) => event.waitUntil(clients.claim().then(() => registration.navigationPreload.enable()));\
        onfetch = (event) => event.respondWith(fetch(event.request))";
    let body = format!(
        "{WORDS}<script type=speculationrules>{rules}</script><link rel=prefetch href=/d/logout><div id=app></div><script>\
         navigator.serviceWorker.register('/worker.js'); const waiting = setInterval(() => app.dataset.at = Date.now(), 15);\
         navigator.serviceWorker.oncontrollerchange = () => {{ clearInterval(waiting); app.innerHTML = `\
         <p><button id=race onclick=\"fetch('/c/logout')\">One</button></p>\
         <p><button id=later onclick=\"fetchLater('/later', {{method: 'POST', activateAfter: 0}})\">Two</button></p>\
         <p><button id=preload onclick=\"location = '/e/logout'\">Three</button></p>` }}</script>"
    );
    let mut page = Site::page(&body);
    page["headers"] = json!({"Speculation-Rules": "\"/rules\""});
    let listed = json!({"prefetch": [{"urls": ["/f/logout"]}]}).to_string();
    let listed = json!({"body": listed, "headers": {"Content-Type": "application/speculationrules+json"}});
    let site = Site::new(None, json!({"/": page, "/worker.js": script(worker), "/rules": listed}));
    for flags in [&[][..], &["--browser", &full_browser()]] {
        let report = audit(&site.url("/"), "control.button", flags);
        assert!(!report.findings("control.button", "race").is_empty(), "the worker never took control");
        assert_none_holds(&site, &["logout", "/later"]);
    }
}

#[test]
fn a_basic_login_signs_websockets_and_yields_to_the_pages_own_header() {
    let site = Site::with_body(&format!(
        "{WORDS}<script>fetch('/api', {{headers: {{Authorization: 'Bearer own'}}}}); new WebSocket('/socket')</script>"
    ));
    audit(&site.url("/").replace("://", "://ann:secret@"), "page.load", &[]).expect("page.load", "pass");
    let sent_to = |path| site.seen().iter().find(|seen| seen.path == path).unwrap().headers["authorization"].clone();
    assert_eq!(sent_to("/api"), "Bearer own");
    assert_eq!([sent_to("/"), sent_to("/socket")], ["Basic YW5uOnNlY3JldA=="; 2]);
}

#[test]
fn a_stored_state_reaches_the_sites_other_hosts_and_its_databases() {
    let reading = "indexedDB.open('auth').onsuccess = (opened) => \
        opened.target.result.transaction('users').objectStore('users').get('ann').onsuccess = ({target: {result}}) => \
        fetch(`//api.shop.localhost:${location.port}/${result.since.getUTCFullYear()}`, {mode: 'no-cors', credentials: 'include'})";
    let site = Site::with_body(&format!("{WORDS}<script>{reading}</script>"));
    let [app, api] = ["app", "api"].map(|host| format!("http://{host}.shop.localhost:{}", site.port));
    let user = json!({"o": [{"k": "id", "v": "ann"}, {"k": "since", "v": {"d": "2031-05-01T00:00:00Z"}}], "id": 1});
    let store = json!({"name": "users", "keyPath": "id", "records": [{"valueEncoded": user}], "indexes": []});
    let cookie =
        |name, domain| json!({"name": name, "value": "1", "domain": domain, "sameSite": "Lax", "expires": 4e9});
    let state = json!({
        "cookies": [cookie("wide", ".shop.localhost"), cookie("narrow", "app.shop.localhost")],
        "origins": [{"origin": app, "localStorage": [], "indexedDB": [{"name": "auth", "version": 1, "stores": [store]}]}],
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, state.to_string()).unwrap();
    audit(&app, "page.load", &[&api, "--storage-state", file.path().to_str().unwrap()]);
    let seen = site.seen();
    assert_eq!(seen.iter().find(|seen| seen.path == "/2031").unwrap().headers["cookie"], "wide=1");
}

#[test]
fn a_signed_in_run_submits_only_the_form_that_is_named() {
    let form = |id| {
        format!(
            "<form id={id} method=post action=/{id}><input type=email name=email aria-label=Email><button>Send</button></form>"
        )
    };
    let site = Site::with_body(&(form("news") + &form("other")));
    audit(&site.url("/"), "form.submit", &["--submit-forms", "--cookie", "sid=1", "--allow", "#news"])
        .expect("form.submit", "news=pass other=skip");
    assert!(site.requests().contains(&"POST /news".into()));
    assert_none_holds(&site, &["/other"]);
}

#[test]
fn a_server_refuses_to_allow_writes() {
    let folder = tempfile::tempdir().unwrap();
    let run = Run::of(command(folder.path()).args(["mcp", "--allow-writes"]));
    assert!(run.exit == 2 && run.stderr.contains("--allow-writes"), "{}", run.stderr);
}
