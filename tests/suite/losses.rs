//! A run that loses its browser, a renderer, its server or its session says so, and claims nothing that it did not measure.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::http::{StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect};
use serde_json::Value;

use crate::faults::processes::browsers_under;
use crate::support::{Run, command, signal};

const PAGE: &str = "<!doctype html><html lang=en><title>Plots</title><link rel=icon href=data:,>\
    <h1>Allotments and plots</h1><a href=/>One</a> <a href=/two>Two</a><p id=faint style=color:#bbb>Closed on holidays</p>\
    <p><button id=live>Hours</button></p><div><button id=dead>Map</button></div><script src=/app.js></script>";
const SCRIPT: &str = "live.onclick = () => { localStorage.seen = 1; live.after('Open') }";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Loss {
    Browser,
    Renderer,
    Server,
    Session,
}

/// Audits a site on which `loss` strikes at the request with this number. Gives the run and the number of requests.
fn audit(folder: &Path, loss: Loss, moment: usize) -> (Run, usize) {
    let requests = Arc::new(AtomicUsize::new(0));
    let (counted, temporary) = (requests.clone(), folder.to_owned());
    let answer = move |uri: Uri| async move {
        let number = counted.fetch_add(1, Ordering::SeqCst);
        if number == moment && matches!(loss, Loss::Browser | Loss::Renderer) {
            let is_victim = |line: &str| loss == Loss::Browser || line.contains("--type=renderer");
            browsers_under(&temporary)
                .iter()
                .filter(|process| is_victim(&process.1))
                .for_each(|process| signal("KILL", &process.0));
        }
        match (uri.path(), loss) {
            (_, Loss::Server) if number >= moment => StatusCode::BAD_GATEWAY.into_response(),
            ("/login", _) => Html("<title>Sign in</title><h1>Sign in</h1><input type=password>").into_response(),
            ("/app.js", _) => {
                ([("content-type", "text/javascript"), ("cache-control", "no-store")], SCRIPT).into_response()
            }
            (_, Loss::Session) if number >= moment => Redirect::to("/login").into_response(),
            ("/" | "/two", _) => Html(PAGE).into_response(),
            _ => StatusCode::NOT_FOUND.into_response(),
        }
    };
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    runtime.spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
    let flags = "--crawl --jobs=1 --viewport=desktop --cookie=sid=1 --only=page,link.status,control.button,text.contrast --offline --format=json";
    let run = Run::of(command(folder).args(["audit", &url]).args(flags.split(' ')).env("TMPDIR", folder));
    (run, requests.load(Ordering::SeqCst))
}

/// Each pass or each failure, by check, path and element.
fn verdicts(report: &Value, status: &str) -> HashSet<String> {
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] == status);
    let on_pages = findings.flat_map(|finding| {
        let pages = std::iter::once(&finding["page"]).chain(finding["also_on"].as_array().into_iter().flatten());
        pages.map(move |page| {
            format!(
                "{} {} {}",
                finding["check"],
                page.as_str().unwrap().rsplit('/').next().unwrap(),
                finding["target"]["selector"]
            )
        })
    });
    on_pages.collect()
}

#[test]
fn a_loss_at_any_moment_makes_the_run_incomplete_and_proves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, requests) = audit(folder.path(), Loss::Server, usize::MAX);
    std::fs::write(folder.path().join("whole.json"), &whole.stdout).unwrap();
    let whole = whole.json();
    assert_eq!((&whole["complete"], verdicts(&whole, "fail").len()), (&true.into(), 4), "{whole}");
    let mut seed: usize = 0x5eed;
    for loss in [Loss::Browser, Loss::Renderer, Loss::Server, Loss::Session].repeat(2) {
        seed = (seed * 75 + 74) % 65_537;
        // After the first page has come, and before the last one has.
        let moment = 2 + seed % (requests - 6);
        let (run, _) = audit(folder.path(), loss, moment);
        let report = run.json();
        let case = format!("{loss:?} at request {moment}: {}", report["warnings"]);
        // A page whose renderer dies as it loads is loaded again, and then nothing is lost.
        let has_recovered =
            loss == Loss::Renderer && ["pass", "fail"].iter().all(|it| verdicts(&report, it) == verdicts(&whole, it));
        assert!(run.exit != 0 && (report["complete"] == false || has_recovered), "{case}");
        for status in ["pass", "fail"] {
            let invented = &verdicts(&report, status) - &verdicts(&whole, status);
            assert!(invented.is_empty(), "{case}: {status} {invented:?}");
        }
        std::fs::write(folder.path().join("cut.json"), &run.stdout).unwrap();
        let diff = Run::of(command(folder.path()).args(["diff", "whole.json", "cut.json", "--format=json"])).json();
        assert_eq!(diff["fixed"], serde_json::json!([]), "{case}");
    }
}
