//! Runs the bad and the good example in each check's documentation.

use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};
use sitegauge::check::CheckInfo;

use crate::support::{Run, Site, TlsSite, command, repository};

const HEAD: &str = "<!doctype html><html lang=en><meta charset=utf-8>\
                    <meta name=viewport content='width=device-width'><title>Tools</title><link rel=icon href=data:,><body>";
const ABOUT: &str = "<p>The Mill Lane tool library: <a href=about.html>About</a></p>\
                     <main><h1>About us</h1><p id=hours>We open on Tuesdays and Saturdays.</p></main>";

fn example(info: &CheckInfo, heading: &str) -> String {
    let fenced = Regex::new(&format!(r"(?s){heading}:\s+```html\n(.*?)```")).unwrap();
    fenced.captures(info.documentation).unwrap_or_else(|| panic!("{} has no {heading} example", info.id))[1]
        .trim()
        .into()
}

/// Writes an example as a site, with the files that examples may name.
fn write_site(folder: &Path, page: &str) {
    let write = |name: &str, content: &str| std::fs::write(folder.join(name), content).unwrap();
    write("index.html", &if page.starts_with("<!doctype") { page.into() } else { format!("{HEAD}{page}") });
    write("about.html", &format!("{HEAD}{ABOUT}"));
    write("style.css", "h1 { color: navy }");
    write("tools.json", r#"["Spade", "Rake"]"#);
    write("ladders.json", r#"["Step ladder"]"#);
    std::fs::copy(repository("tests/cases/outside/sound-volume-control/tone.wav"), folder.join("tone.wav")).unwrap();
    image::RgbImage::new(1200, 300).save(folder.join("photo.png")).unwrap();
    let steps = Regex::new("<!-- (steps = .*) -->").unwrap();
    let journey = steps.captures(page).map(|found| format!("[[journey]]\nname = 'example'\n{}", &found[1]));
    write("sitegauge.toml", &journey.unwrap_or_default());
}

fn statuses(info: &CheckInfo, heading: &str) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let site = Site::new(Some(folder.path()), json!({}));
    let secure = (info.id == "page.mixed-content").then(|| TlsSite::in_front_of(&site));
    let elsewhere = format!("http://localhost:{}", site.port);
    write_site(folder.path(), &example(info, heading).replace("https://example.org", &elsewhere));
    let mut audit = command(folder.path());
    audit.args(["audit", &secure.as_ref().map_or(site.url("/"), |secure| secure.url.clone()), "--only", info.id]);
    // The other site of an example is this machine under another name, which an offline run would refuse.
    audit.args(secure.is_some().then_some("--offline"));
    audit.args(["list.remove", "list.confirm"].contains(&info.id).then_some("--throwaway"));
    let report = Run::of(audit.args(["--root=.", "--insecure", "--format=json"])).json();
    report["findings"].as_array().unwrap().iter().map(|finding| json!([finding["status"], finding["actual"]])).collect()
}

/// The checks are split over two tests, which run side by side.
fn hold(half: usize) {
    let mut misses = Vec::new();
    for info in sitegauge::check::built_in().iter().skip(half).step_by(2) {
        let has =
            |found: &[Value], wanted: &[&str]| found.iter().any(|it| wanted.iter().any(|status| it[0] == *status));
        let bad = statuses(info, "Bad");
        let good = statuses(info, "Good");
        if !has(&bad, &["fail", "warn"]) || has(&good, &["fail", "warn", "skip"]) {
            misses.push(format!("{}: bad gives {}, good gives {}", info.id, json!(bad), json!(good)));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn the_examples_of_the_even_checks_hold() {
    hold(0);
}

#[test]
fn the_examples_of_the_odd_checks_hold() {
    hold(1);
}
