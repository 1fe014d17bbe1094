//! Sessions whose token is good only once. The server ends a session whose token comes twice.

use serde_json::json;

use super::{Project, times};
use crate::support::Site;

const LOGIN: &str = "[login]\nurl = '/login'\nsteps = [{ click = 'Enter' }, { wait = 'Your plot' }]\n";
const JOURNEY: &str =
    "[[journey]]\nname = 'rota'\nsteps = [{ look = 'home' }, { click = 'Rota' }, { wait = 'Your rota' }]\n";
const DATABASE: &str = "const store = () => new Promise((done) => { const opening = indexedDB.open('auth', 1);\
    opening.onupgradeneeded = () => opening.result.createObjectStore('users');\
    opening.onsuccess = () => done(opening.result.transaction('users', 'readwrite').objectStore('users')) });\
    const load = async () => { const users = await store(); return new Promise((done) =>\
      users.get('me').onsuccess = ({target}) => done(target.result?.since.getTime() && target.result.refreshToken)) };\
    const keep = async (refreshToken) => { const users = await store(); return new Promise((done) =>\
      users.put({refreshToken, since: new Date()}, 'me').transaction.oncomplete = done) };";

/// `storage` defines `load` and `keep` for the token. Each page trades it at `path` as it loads.
fn site(storage: &str, path: &str, method: &str) -> Site {
    let login = format!(
        "<button onclick=\"fetch('/session', {{method: 'POST'}}).then((it) => it.text()).then(keep).then(() => location = '/')\">\
         Enter</button><input type=password aria-label=Password><script>{storage}</script>"
    );
    let page = |title: &str, id: &str| {
        Site::page(&format!(
            "<main id=own hidden><h1>{title}</h1><p id={id} style=color:#ccc>Rent is due in March.</p><a href=/rota>Rota</a>\
             <p><button id=dead>Map</button> <button id=more onclick=\"this.after('More'); localStorage.more = 1\">More</button>\
             </main><script>{storage}\
             (async () => {{ const answer = await fetch('{path}', {{method: '{method}', body: await load()}});\
               if (!answer.ok) return location.replace('/login');\
               await keep(await answer.text()); own.hidden = false }})()</script>"
        ))
    };
    let answer = |kind: &str| match storage.contains("cookie") {
        true => json!({"token": kind, "headers": {"Set-Cookie": "sid={token}; Path=/; HttpOnly"}}),
        false => json!({"token": kind, "body": "{token}"}),
    };
    let mut routes =
        json!({"/login": Site::page(&login), "/": page("Your plot", "rent"), "/rota": page("Your rota", "days")});
    routes["/session"] = answer("issue");
    routes[path] = answer("rotate");
    Site::new(None, routes)
}

fn assert_stays_signed_in(site: &Site, settings: &str) {
    let report = Project::new(settings).audit(site, "text.contrast,control.button,journey", &["--crawl"]);
    report.expect("text.contrast", "rent=fail days=fail").expect("control.button", "dead=fail more=pass");
    assert_eq!((times(site, "POST /session"), times(site, "GET /login")), (1, 1));
    assert!(
        report.0["complete"] == true && report.findings("journey.step", "").iter().all(|it| it["status"] == "pass")
    );
}

#[test]
fn a_cookie_that_any_request_replaces() {
    assert_stays_signed_in(&site("/* cookie */ const load = () => {}, keep = () => {};", "/api/me", "GET"), LOGIN);
}

#[test]
fn a_token_in_session_storage_that_nothing_names() {
    let storage = "const load = () => sessionStorage.t, keep = (t) => { sessionStorage.t = t };";
    assert_stays_signed_in(&site(storage, "/api/start", "POST"), LOGIN);
}

#[test]
fn a_refresh_token_in_a_database_also_serves_a_journey() {
    assert_stays_signed_in(&site(DATABASE, "/auth/refresh", "POST"), &format!("{LOGIN}{JOURNEY}"));
}
