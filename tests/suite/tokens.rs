//! The tokens job.

use serde_json::{Value, json};

use crate::support::{Run, Site, cases, command, job};

const PROSE: &str = "<p>Our workshop repairs bicycles of every age and sells the parts that keep them on the road.</p>";

fn read(body: &str) -> Value {
    job(&["tokens", &Site::with_body(body).url("/")]).json()
}

fn values(tokens: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| tokens[name]["value"].clone()).collect()
}

#[test]
fn token_cases() {
    cases::run_group("tokens");
}

#[test]
fn tokens_are_what_is_painted() {
    let report = read(&format!(
        "<style>body{{margin:0;font-family:Plain}} #app{{min-height:100vh;background:#101820;color:rgb(255 255 255/.8)}}
         i{{font-family:'Material Icons'}} a{{color:inherit}} a span{{display:block;padding:12px 24px;border-radius:40px}}
         #go span{{background:linear-gradient(#e11d48,#e11d48)}} #more span{{border:1px solid #38bdf8}}</style>
         <div id=app>{PROSE}{}<a id=more href=/ style=display:inline-block><span>Read our whole story</span></a>
         <a id=go href=/ style=display:inline-block><span>Start</span></a></div>",
        "<i>keyboard_arrow_down</i> ".repeat(30)
    ));
    let found = values(&report["tokens"], &["background", "text", "accent", "body_font", "radius"]);
    assert_eq!(found, json!(["#101820", "#cfd1d2", "#e11d48", "Plain", 9999.0]));
    assert_eq!((&report["tokens"]["heading_font"], &report["dark"]), (&Value::Null, &Value::Null));
}

#[test]
fn the_call_to_action_may_match_the_page_and_stand_beside_another_brand() {
    let report = read(
        "<style>body{background:#1d4ed8} form{width:400px;padding:40px;background:#fff} button{padding:12px;border:0;color:#fff}</style>
         <form><button style='background:#1d4ed8;border-radius:0 6px 6px 0'>Continue</button>
         <button style=background:#ea4335>Continue with Google</button></form>",
    );
    assert_eq!(values(&report["tokens"], &["accent", "radius"]), json!(["#1d4ed8", 6.0]));
}

#[test]
fn a_page_without_design_has_no_accent() {
    let tokens = &read(&format!("{PROSE}<a href=/>More</a> <button>Send</button>"))["tokens"];
    assert_eq!((&tokens["accent"], &tokens["radius"]), (&Value::Null, &Value::Null));
}

#[test]
fn a_dark_theme_is_found_behind_a_query_a_class_or_an_attribute() {
    let dark = "{--page:#111827;--ink:#e5e7eb}";
    for rule in [
        format!("@media (prefers-color-scheme:dark){{:root{dark}}}"),
        format!(":root.dark{dark}"),
        format!("body[data-theme=dark]{dark}"),
    ] {
        let report = read(&format!(
            "<style>:root{{--page:#fafafa;--ink:#222}} body{{background:var(--page);color:var(--ink);transition:9s}} {rule}
             @media (min-width:48em){{p{{margin:0}}}}</style>{PROSE}"
        ));
        assert_eq!(values(&report["dark"], &["background", "text"]), json!(["#111827", "#e5e7eb"]), "{rule}");
        assert_eq!(
            (&report["tokens"]["background"]["property"], &report["breakpoints"]),
            (&json!("--page"), &json!([768.0]))
        );
    }
}

#[test]
fn a_crawl_pools_its_pages() {
    let page = |color: &str, times: usize| {
        Site::page(&format!("<a href=/long>Long</a><div style=color:{color}>{}</div>", PROSE.repeat(times)))
    };
    let site = Site::new(None, json!({"/": page("#990000", 1), "/long": page("#333333", 5)}));
    let report = job(&["tokens", &site.url("/"), "--crawl"]).json();
    assert_eq!((&report["tokens"]["text"]["value"], report["pages"].as_array().unwrap().len()), (&json!("#333333"), 2));
}

#[test]
fn a_site_meets_its_own_tokens_and_its_text_stays_text() {
    let site = Site::with_body(&format!(
        r#"<style>body{{font-family:"\3c/style>\3c b>;}}"}} button{{background:#0f766e;color:#fff;border-radius:8px;padding:8px}}</style>
           {PROSE}<button>&lt;b&gt;Go {{now}}</button>"#
    ));
    let folder = tempfile::tempdir().unwrap();
    let run =
        |flags: &[&str]| Run::of(command(folder.path()).args(["tokens", &site.url("/"), "--offline"]).args(flags));
    let expect = |tokens: &str, format: &str| {
        std::fs::write(folder.path().join("tokens.json"), tokens).unwrap();
        run(&["--expect", "tokens.json", "--format", format])
    };
    let objects = run(&["--format", "dtcg-2025"]).stdout;
    assert!(objects.contains("colorSpace") && expect(&objects, "text").exit == 0, "{objects}");
    let dtcg = run(&["--format", "dtcg"]).stdout;
    let html = expect(&dtcg, "html");
    assert!(
        html.exit == 0 && html.stdout.contains("data:image/png") && !html.stdout.contains("<b>Go"),
        "{}",
        html.stderr
    );
    let missed = expect(r#"{"accent": "teal", "radius": "1rem"}"#, "tailwind");
    assert_eq!((missed.exit, missed.stderr.trim()), (1, "radius: expected 16px, got 8px"));
    assert!(missed.stdout.contains("--color-accent: #0f766e;") && !missed.stdout.contains('<'));
    let refused = expect(r#"{"acent": "teal"}"#, "css");
    assert!(refused.exit == 2 && refused.stderr.contains("tokens.json: 'acent'"), "{}", refused.stderr);
}

#[test]
fn folders_are_graded_against_a_baseline() {
    let folder = tempfile::tempdir().unwrap();
    for (method, radius) in [("truth", 8), ("ours", 9), ("naive", 0)] {
        std::fs::create_dir(folder.path().join(method)).unwrap();
        std::fs::write(
            folder.path().join(method).join("shop.json"),
            json!({"radius": radius, "accent": "red"}).to_string(),
        )
        .unwrap();
    }
    std::fs::write(
        folder.path().join("r.csv"),
        "Site;Method;Reasons;Resemblance\nshop;ours;4,5;2\nshop;baseline;4;\nshop;our;1;1\n",
    )
    .unwrap();
    let flags = "tokens grade --truth truth --claims ours --baseline naive --ratings r.csv --format json";
    let grades = Run::of(command(folder.path()).args(flags.split(' '))).json();
    assert!(grades["warnings"][0].as_str().unwrap().contains("'our'"));
    let verdicts: Value =
        ["mean_accuracy", "comparison", "more_useful", "usable"].iter().map(|key| grades[key].clone()).collect();
    assert_eq!((verdicts, &grades["baseline"]["mean_accuracy"]), (json!([1.0, "better", true, false]), &json!(0.5)));
}

#[test]
fn the_exit_status_of_tokens_follows_fail_on() {
    let site = Site::with_body(PROSE);
    let folder = tempfile::tempdir().unwrap();
    let expected = folder.path().join("tokens.json");
    std::fs::write(&expected, r##"{"background": "#101820"}"##).unwrap();
    let exit = |bar| job(&["tokens", &site.url("/"), "--expect", expected.to_str().unwrap(), "--fail-on", bar]).exit;
    assert_eq!([exit("fail"), exit("never")], [1, 0]);
}

#[test]
fn style_dictionary_builds_the_dtcg_file() {
    let folder = tempfile::tempdir().unwrap();
    let site = crate::support::repository("examples/demo-site");
    let mut tokens = crate::support::command(folder.path());
    let written = crate::support::Run::of(tokens.arg("tokens").arg(site).args(["--offline", "--format", "dtcg"]));
    std::fs::write(folder.path().join("tokens.json"), &written.stdout).unwrap();
    let css = crate::support::node("build-tokens.mjs", folder.path(), &["tokens.json"]);
    let accent = written.json()["color"]["accent"]["$value"].as_str().unwrap().to_owned();
    assert!(css.contains(&format!("--color-accent: {accent};")) && !css.contains("[object"), "{css}");
}

#[test]
fn an_application_has_its_accent_in_its_bar_and_thin_evidence_is_not_sure() {
    let report = read(
        "<style>body{margin:0;color:#333} header{height:60px;background:#417690} header a{color:#fff}</style>
         <header><a href=/>Office</a> <a href=/site>View site</a> <a href=/me>Account</a></header><h1>Groups and users</h1><p style=color:#777>None available</p>
         <a href=/new style='background:#747474;color:#fff;padding:8px'>Add group</a>",
    );
    assert_eq!(values(&report["tokens"], &["text", "accent"]), json!(["#333333", "#417690"]));
    assert!(["text", "accent"].iter().all(|name| report["tokens"][name]["confidence"] != "high"));
}

#[test]
fn muted_prose_is_not_surely_the_text_colour() {
    let text = |sheet: &str| {
        let page = format!("<style>{sheet} p{{color:#6c757d}}</style><h1>Repairs</h1>{}", PROSE.repeat(8));
        let text = &read(&page)["tokens"]["text"];
        json!([text["value"], text["confidence"]])
    };
    let named = ":root{--body-color:#212529;--body-quiet-color:#6c757d} body{color:var(--body-color)}";
    assert_eq!(text(named), json!(["#212529", "medium"]));
    assert_eq!(text("body{color:#212529}"), json!(["#6c757d", "medium"]));
    assert_eq!(text("body{color:#6c757d}"), json!(["#6c757d", "high"]));
}

#[test]
fn the_specimen_passes_an_audit_at_every_width_and_in_both_themes() {
    let site = Site::with_body(&format!(
        "<style>:root{{--a-rather-long-name-for-the-primary-colour:#0f766e}} h1{{font:56px serif}}
         button{{background:#0f766e;color:#fff;padding:12px;box-shadow:0 2px 9px #0005}}</style><h1>Bicycles</h1>{PROSE}<button>Book</button>"
    ));
    let folder = tempfile::tempdir().unwrap();
    let html = Run::of(command(folder.path()).args(["tokens", &site.url("/"), "--format", "html"])).stdout;
    let file = folder.path().join("specimen.html");
    std::fs::write(&file, html).unwrap();
    let report = job(&["audit", file.to_str().unwrap()]).json();
    let failures = report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] == "fail");
    assert_eq!(failures.collect::<Vec<_>>(), Vec::<&Value>::new());
}
