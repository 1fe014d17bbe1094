//! Pages that do their work over a WebSocket.

use serde_json::json;

use super::WORDS;
use crate::support::{Audited, Run, Site, TlsSite, audit, command};

fn messages(site: &Site) -> Vec<String> {
    site.seen().into_iter().filter(|seen| seen.method == "MESSAGE").map(|seen| seen.body).collect()
}

/// Each button sends its own message, and the page shows any answer.
fn live_site() -> Site {
    let body = format!(
        "{WORDS}<p><button id=take onclick=\"socket.send('take ' + 'x'.repeat(200000))\">Take plot 7</button>\
         <button id=water onclick=\"socket.send('water')\">Water</button>\
         <button id=rules aria-expanded=false onclick=\"this.ariaExpanded = true; socket.send('rules')\">Rules</button>\
         <button id=dead>Map</button><p id=out></p><script>const socket = new WebSocket('/live');\
         socket.onmessage = ({{data}}) => out.textContent = data;\
         addEventListener('pointerup', () => setTimeout(() => socket.send('{{\"type\": \"ping\"}}')))</script>"
    );
    let answers = json!({"when": {"rules": {"body": "No bonfires.", "delay": 0.3}}});
    Site::new(None, json!({"/": Site::page(&body), "/live": {"socket": answers}}))
}

#[test]
fn an_encrypted_socket_keeps_its_heartbeat_and_has_its_messages_held() {
    let site = live_site();
    let secure = TlsSite::in_front_of(&site);
    let authority = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&authority, &secure.authority).unwrap();
    let report = audit(&secure.url, "control.button", &["--ca-cert", authority.path().to_str().unwrap()]);
    report.expect("control.button", "take=pass water=pass rules=skip dead=fail");
    let arrived = messages(&site);
    assert!(!arrived.is_empty() && arrived.iter().all(|message| message.contains("ping")), "{arrived:?}");
}

#[test]
fn a_report_says_first_that_most_was_held_and_the_flags_that_it_names_judge_it() {
    let site = live_site();
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path());
    let text =
        Run::of(command.args(["audit", &site.url("/"), "--only", "control.button", "--save", "first.json"])).stdout;
    let before_findings = text.split("control.button").next().unwrap();
    assert!(
        before_findings.contains("Most controls were not judged") && before_findings.contains("--allow-writes"),
        "{text}"
    );

    let first = Audited(serde_json::from_slice(&std::fs::read(folder.path().join("first.json")).unwrap()).unwrap());
    let advised = first.findings("control.button", "rules")[0]["measured"]["allow_request"].as_str().unwrap();
    audit(&site.url("/"), "control.button", &["--allow-request", advised]).expect("control.button", "rules=pass");
    assert!(messages(&site).iter().all(|message| message.contains("ping") || message == "rules"));

    let judged = audit(&site.url("/"), "control.button", &["--allow-writes"]);
    judged.expect("control.button", "take=pass water=pass rules=pass dead=fail");
    assert_eq!(judged.0["warnings"], json!([]));
    assert!(messages(&site).iter().any(|message| message.len() > 200_000));
}

#[test]
fn a_found_page_talks_only_on_the_socket_that_a_named_page_used() {
    let asks = |path: &str, message: &str| {
        format!(
            "<script>{{const s = new WebSocket('{path}'); s.onopen = () => s.send('{message}');\
                 s.onmessage = ({{data}}) => document.body.insertAdjacentHTML('beforeend', data)}}</script>"
        )
    };
    let drawn = format!("{WORDS}<a href=/next>Next</a><p id=faint style=color:#ccc>Rent is due.</p>");
    let site = Site::new(
        None,
        json!({
            "/": Site::page(&asks("/live", "draw home")),
            "/next": Site::page(&(asks("/live", "draw next") + &asks("/presence", "seen"))),
            "/live": {"socket": {"when": {"draw": {"body": drawn}}}},
            "/presence": {"socket": {}},
        }),
    );
    audit(&site.url("/"), "page.blank", &["--crawl"]).expect("page.blank", "pass");
    assert!(messages(&site).contains(&"draw next".into()) && !messages(&site).contains(&"seen".into()));
}

#[test]
fn a_blank_page_waits_for_a_server_that_speaks_first() {
    let page =
        Site::page("<script>new WebSocket('/live').onmessage = ({data}) => document.body.innerHTML = data</script>");
    let site = Site::new(None, json!({"/": page, "/live": {"socket": {"open": {"body": WORDS, "delay": 2}}}}));
    audit(&site.url("/"), "page.blank", &[]).expect("page.blank", "pass");
}
