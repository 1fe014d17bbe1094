//! The text, layout and design checks in a browser, scores and personas, saved evidence, and shards.

mod evidence;
mod shards;

use serde_json::json;

use crate::support::{Audited, Site, audit, audit_body, cases, job};

const PROSE: &str = "Bring your bike to us on any day of the week and we will fix it while you wait. ";
const TASTE: &str = "design,text.size,text.line-length,text.reading-level,layout.adapts,layout.touch-target";

#[test]
fn design_cases() {
    cases::run_group("design");
}

#[test]
fn bars_that_hide_a_target_or_fill_a_phone_warn() {
    let page = "<style>header { position: fixed; inset: 0 0 auto; height: 300px; background: white } h2 { margin: 1200px 0 }</style>
                <header><a id=hidden href=#under>Hours</a> <a id=clear href=#below>Prices</a></header>
                <h2 id=under>Hours</h2><h2 id=below style='scroll-margin-top: 320px'>Prices</h2>";
    let report = audit_body(page, "layout.sticky-cover");
    let findings = report.expect("layout.sticky-cover", "hidden=warn clear=pass").findings("layout.sticky-cover", "");
    assert_eq!((&findings[0]["status"], &findings[0]["viewports"]), (&json!("warn"), &json!(["mobile"])));
}

#[test]
fn a_well_made_page_is_quiet() {
    let page = format!(
        "<style>body {{ font: 18px/1.5 sans-serif; max-width: 60ch; margin: auto; padding: 16px }}
         nav a, .button {{ display: inline-block; padding: 12px 16px }} h1 {{ font-size: clamp(2rem, 8vw, 4rem) }}
         .button {{ background: navy; color: white; transition: 2s }} .button:hover {{ background: blue }}</style>
         <nav><a href=/a>Repairs</a><a href=/b>Prices</a></nav><main><h1>We fix bikes of every age</h1>
         <p>{PROSE}{PROSE}See <a href=/c>our hours</a>.</p><a class=button href=/d>Book a visit</a><h2>Prices</h2></main>"
    );
    let report = audit_body(&page, TASTE).0;
    assert_eq!((&report["counts"]["fail"], &report["counts"]["warn"]), (&json!(0), &json!(0)), "{report:#}");
    assert_eq!(report["scores"]["pillars"]["typography"]["score"], 4);
    assert_eq!(report["scores"]["pillars"].get("accessibility"), Some(&json!(null)));
}

#[test]
fn type_is_judged_at_the_worst_viewport() {
    let page = format!(
        "<style>p {{ max-width: 60ch }} @media (max-width: 480px) {{ #shrinks {{ font-size: 12px }} }}</style>
         <h1 id=hero style='font-size: 80px'>We fix bikes of every age and size</h1><p id=shrinks>{PROSE}</p>
         <p id=narrow>{}</p><p id=wide style='max-width: none'>{PROSE}<b>{PROSE}</b>{PROSE}{PROSE}</p>",
        PROSE.repeat(4)
    );
    let report = audit_body(&page, "text.size,text.line-length");
    report
        .expect("text.size", "hero=warn shrinks=warn narrow=clean")
        .expect("text.line-length", "wide=warn narrow=clean");
    assert_eq!(report.findings("text.size", "shrinks")[0]["viewports"], json!(["mobile"]));
}

#[test]
fn a_page_that_does_not_reflow_is_told_why() {
    let cells = format!("<p>{PROSE}</p>").repeat(4);
    let links: String = (0..8).map(|nth| format!("<a href=/{nth} style='padding: 12px'>Section</a>")).collect();
    let page = format!(
        "<nav id=row style='display: flex; overflow: hidden'>{links}</nav>
         <nav id=swipe style='display: flex; overflow: auto'>{links}</nav>
         <div id=fixed style='width: 900px'><p>{PROSE}</p></div>
         <div id=grid style='display: grid; grid-template-columns: repeat(4, 1fr)'>{cells}</div>
         <div id=fluid style='display: grid; grid-template-columns: repeat(auto-fit, minmax(240px, 1fr))'>{cells}</div>"
    );
    let site = Site::new(None, json!({"/": Site::page(&page), "/old": {"body": format!("<!doctype html><p>{PROSE}")}}));
    let adapts = |path| audit(&site.url(path), "layout.adapts", &["--viewport", "mobile"]);
    adapts("/").expect("layout.adapts", "row=warn fixed=warn grid=warn swipe=clean fluid=clean");
    assert!(adapts("/old").findings("layout.adapts", "")[0]["actual"].as_str().unwrap().contains("no viewport tag"));
}

#[test]
fn controls_that_the_browser_sized_never_fail_for_it() {
    let page = "<input id=box type=checkbox><input type=radio><br><button id=go>Go on</button><br><input id=field><br>
                <select id=list><option>One</select><br><a id=first href=/a>First</a><br><a href=/b>Second</a><br>
                <p style='margin: 60px'><a id=logo href=/c><svg width=48 height=48></svg></a>";
    audit(&Site::with_body(page).url("/"), "layout.touch-target", &["--viewport", "mobile", "--level", "aaa"])
        .expect("layout.touch-target", "box=warn go=warn field=warn list=warn first=fail logo=clean");
}

#[test]
fn hover_feedback_may_come_from_a_wrapper_a_child_or_a_pseudo_element() {
    let page = "<style>.b { background: navy; color: white; border: 0; padding: 12px; transition: 1s }
                #own:hover, .card:hover .b, #inner:hover span { color: gold } #arrow:hover::after { content: '→' }</style>
                <button class=b id=own>One</button><button class=b id=flat>Two</button><button id=native>Three</button>
                <div class=card><button class=b id=wrapped>Four</button></div><a id=plain href=/a>Five</a>
                <button class=b id=inner><span>Six</span></button><button class=b id=arrow>Seven</button>";
    audit(&Site::with_body(page).url("/"), "design.hover", &["--viewport", "desktop"])
        .expect("design.hover", "flat=warn own=clean native=clean wrapped=clean plain=clean inner=clean arrow=clean");
}

#[test]
fn stock_effects_are_read_from_what_the_browser_computes() {
    let page = "<style>body { background: #08080c } div { border: 1px solid; border-radius: 16px; padding: 48px }
                h1 { background: linear-gradient(90deg, #a855f7, oklch(0.62 0.19 255)); background-clip: text }</style>
                <h1>Bikes</h1><div style='backdrop-filter: blur(8px)'><div style='box-shadow: 0 0 24px #0ff8'></div></div>";
    let report = audit(&Site::with_body(page).url("/"), "design.decoration", &["--viewport", "desktop"]);
    let finding = report.expect("design.decoration", "warn").findings("design.decoration", "")[0];
    for effect in ["gradient text", "glass blur", "neon glow", "purple-to-blue", "nested cards"] {
        assert!(finding["actual"].as_str().unwrap().contains(effect), "{effect}: {finding}");
    }
    assert_eq!(finding["measured"]["radii_over_12px"], 2);
}

#[test]
fn source_patterns_come_with_their_file_and_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("index.html"), "<h1>Bikes</h1>\n<p>Lorem ipsum dolor</p>").unwrap();
    let report = job(&["audit", folder.path().to_str().unwrap(), "--engine", "http", "--only", "design.source"]).json();
    assert_eq!(report["findings"][0]["source"], json!({"file": "index.html", "line": 2}));
}

#[test]
fn a_persona_runs_only_what_that_visitor_needs() {
    let site = Site::with_body(&format!("<p>{PROSE}</p>"));
    let as_persona = |name| job(&["audit", &site.url("/"), "--engine", "http", "--persona", name]);
    let report = Audited(as_persona("non-native-english").json());
    assert_eq!(report.0["run"]["checks"], json!(["text.reading-level", "design.density"]));
    let summary = json!({"name": "non-native-english", "met": ["text.reading-level"], "unmet": [], "untested": ["design.density"]});
    assert_eq!(report.0["personas"], json!([summary]));
    let unknown = as_persona("tourist");
    assert!(unknown.exit == 2 && unknown.stderr.contains("keyboard-user"), "{}", unknown.stderr);
}
