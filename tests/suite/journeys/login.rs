//! Signing in: what the session holds, when it is renewed, and where the password must not turn up.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Project, times};
use crate::support::{Audited, Site};

const PASSWORD: &str = "Rhubarb & 42";
const LOGIN: &str =
    "[login]\nurl = '/login'\nsteps = [{ fill = 'Password', with = '${PLOT_PASSWORD}' }, { press = 'Enter' }]\n";
const FORM: &str = "<form method=post action=/session><label>Password <input name=word type=password></label></form>";

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_session_in_storage_serves_every_page_and_the_password_is_written_nowhere() {
    let login = "<form onsubmit=\"event.preventDefault(); fetch('/session', {method: 'POST'}).then(() => {\
                 localStorage.word = word.value; sessionStorage.token = 'brass'; location = '/' })\">\
                 <label>Password <input id=word type=password></label></form>";
    let members = "<h1>Members</h1><p id=told style=color:#ccc></p><a id=back>Back</a><script>\
                   if (!sessionStorage.token) location = '/login';\
                   told.textContent = document.title = `Your password is ${localStorage.word}`;\
                   back.href = '/gone?' + new URLSearchParams({word: localStorage.word});\
                   throw new Error(localStorage.word)</script>";
    let site = Site::new(None, json!({"/login": Site::page(login), "/": Site::page(members)}));
    let project = Project::new(LOGIN);
    let url = site.url("/");
    let arguments =
        ["audit", &url, "--only", "text.contrast,link.status,page.script-error", "--evidence", "bundle.json"];
    let run = project.run_with(&arguments, &[("PLOT_PASSWORD", PASSWORD)]);
    Audited(run.json())
        .expect("text.contrast", "told=fail")
        .expect("link.status", "back=fail")
        .expect("page.script-error", "fail");
    assert_eq!(times(&site, "POST /session"), 1);
    let files =
        files_in(project.path()).into_iter().map(|file| String::from_utf8_lossy(&std::fs::read(file).unwrap()).into());
    for written in files.chain([run.stdout, run.stderr]) {
        assert!(!written.contains("Rhubarb"), "{written}");
    }
    Audited(project.run(&["audit", "--from-evidence", "bundle.json"]).json()).expect("text.contrast", "told=fail");
}

#[test]
fn a_picture_shows_no_secret() {
    let site = Site::with_body(
        "<style>input { caret-color: transparent }</style>\
         <input aria-label=Code oninput='echo.textContent = this.value'><p>Hello <b id=echo></b></p>",
    );
    let picture = |code: &str| {
        let project = Project::with_steps("{ fill = 'Code', with = '${CODE}' }, { press = 'Tab' }, { wait = 'css=!' }");
        let report = project.run_with(&["audit", &site.url("/"), "--only", "journey"], &[("CODE", code)]).json();
        let file = report["findings"][0]["pictures"][0].as_str().unwrap();
        image::open(project.path().join(".sitegauge").join(file)).unwrap()
    };
    assert!(picture("rhubarb") == picture("LEEK-17"));
    // Two characters are too few to be a secret, so these do show.
    assert!(picture("AB") != picture("XY"));
}

#[test]
fn a_login_that_ends_on_its_form_has_failed_with_a_picture() {
    let site = Site::new(None, json!({"/login": Site::page(FORM), "/session": {"location": "/login"}}));
    let project = Project::new(LOGIN);
    let run = project.run_with(&["tokens", &site.url("/")], &[("PLOT_PASSWORD", PASSWORD)]);
    assert!(run.exit == 2 && run.stderr.contains("still shows") && run.stderr.contains(".png"), "{}", run.stderr);
    assert_eq!([times(&site, "POST /session"), files_in(&project.path().join(".sitegauge")).len()], [1, 1]);
}

#[test]
fn compare_signs_in_once_on_each_side() {
    let side = |colour: &str| {
        let members = Site::page(&format!("<h1 id=plot style=color:{colour}>Your plot</h1>"));
        let session = json!({"location": "/", "headers": {"Set-Cookie": format!("sid={colour}; HttpOnly")}});
        let home = json!({"location": "/login", "when": {format!("sid={colour}"): members}});
        Site::new(None, json!({"/login": Site::page(FORM), "/session": session, "/": home}))
    };
    let sides = [side("red"), side("black")];
    let run = Project::new(LOGIN)
        .run_with(&["compare", &sides[0].url("/"), &sides[1].url("/")], &[("PLOT_PASSWORD", PASSWORD)]);
    assert_eq!(run.json()["mismatches"][0]["target"]["selector"], "#plot");
    assert_eq!(sides.each_ref().map(|site| times(site, "POST /session")), [1, 1]);
}

#[test]
fn a_lost_session_is_renewed_once() {
    let run_with_second = |second: &str| {
        let giving =
            |session: &str| json!({"location": "/welcome", "headers": {"Set-Cookie": format!("sid={session}")}});
        let mut session = giving(second);
        session["first"] = giving("expired");
        let home = json!({"location": "/login", "when": {"sid=fresh": Site::page("<p id=rent style=color:#ccc>Rent is due</p>")}});
        let routes =
            json!({"/login": Site::page(FORM), "/session": session, "/welcome": Site::page("Welcome"), "/": home});
        let site = Site::new(None, routes);
        let arguments = ["audit", &site.url("/"), "--only", "text.contrast"];
        let run = Project::new(LOGIN).run_with(&arguments, &[("PLOT_PASSWORD", PASSWORD)]);
        (run.exit, times(&site, "POST /session"))
    };
    assert_eq!(run_with_second("fresh"), (1, 2));
    assert_eq!(run_with_second("expired"), (2, 2));
}
