//! Real dev servers, with the apps in `tests/tools/apps`. Each has a dead button whose words say nothing of its line.

use serde_json::json;

use super::line;
use crate::support::{Audited, Run, command, tool};

const VITE: &str = "node ../../node_modules/vite/bin/vite.js";
const ASTRO: &str =
    "ASTRO_TELEMETRY_DISABLED=1 ASTRO_DISABLE_UPDATE_CHECK=true node ../../node_modules/astro/astro.js dev";
const ON_LOOPBACK: &str = "--host 127.0.0.1 --port 0";

fn run(app: &str, job: &[&str], start: &str) -> Audited {
    let out = tempfile::tempdir().unwrap();
    let mut command = command(&tool(&format!("apps/{app}")));
    command.args(job).args(["--start", &format!("{start} {ON_LOOPBACK}"), "--offline", "--format", "json"]);
    Audited(Run::of(command.args(["--viewport", "desktop", "--out"]).arg(out.path())).json())
}

fn audit(app: &str, start: &str) -> Audited {
    run(app, &["audit", "--only", "control.button,text.contrast,page.script-error"], start)
}

/// Packages are bundled first, or Vite would reload the page when it has found them.
fn vite(app: &str) -> Audited {
    audit(app, &format!("{VITE} optimize >/dev/null 2>&1; {VITE}"))
}

fn assert_react_styles_and_error(report: &Audited) {
    assert_eq!(line(report, "page.script-error", "Harvest", "source"), "src/Plots.jsx:10");
    assert_eq!(line(report, "control.button", "Harvest", "source"), "src/Plots.jsx:10");
    assert_eq!(line(report, "page.script-error", "Harvest", "written_at"), "src/Plots.jsx:20");
    assert_eq!(line(report, "text.contrast", "Closed in May", "source"), "src/Plots.module.css:2");
    assert_eq!(line(report, "text.contrast", "Three plots are free", "source"), "src/Plots.jsx:5");
}

fn assert_react(app: &str) {
    let report = vite(app);
    assert_eq!(line(&report, "control.button", "Weed", "source"), "src/Plots.jsx:17");
    assert_eq!(line(&report, "control.button", "Mulch", "written_at"), "src/Plots.jsx:18");
    assert_eq!(line(&report, "control.button", "Spades", "written_at"), "src/Tools.jsx:8");
    let dead = report.findings("control.button", "").into_iter().find(|it| it["target"]["label"] == "Weed");
    assert_eq!(dead.unwrap()["written_at"]["component"], "Plots");
    assert_react_styles_and_error(&report);
}

#[test]
fn react_18() {
    assert_react("react18");
}

#[test]
fn react_19() {
    assert_react("react19");
}

#[test]
fn a_comparison_names_the_style_of_a_component_without_words() {
    let report = run("react19", &["compare", "/?airy", "/"], &format!("{VITE} optimize >/dev/null 2>&1; {VITE}")).0;
    let source = &report["mismatches"][0]["source"];
    assert!(source["file"] == "src/Rule.jsx" && source["line"] == 4, "{report}");
}

#[test]
fn a_production_build_names_what_it_can_tell_and_nothing_else() {
    let built = tempfile::tempdir().unwrap();
    let built = format!("--outDir {}", built.path().display());
    let report = audit("react19", &format!("{VITE} build {built} >/dev/null 2>&1 && {VITE} preview {built}"));
    assert_eq!(line(&report, "control.button", "Weed", "written_at"), ":null");
    assert_react_styles_and_error(&report);
}

#[test]
fn vue() {
    let report = vite("vue");
    assert_eq!(line(&report, "control.button", "Weed", "written_at"), "src/Plots.vue:12");
    assert_eq!(line(&report, "page.script-error", "Harvest", "source"), "src/Plots.vue:6");
    assert_eq!(line(&report, "text.contrast", "Closed in May", "source"), "src/Plots.vue:21");
}

#[test]
fn an_element_of_a_vue_package_has_the_line_of_its_components_tag() {
    let report = run(
        "vue",
        &["audit", "/form.html", "--only", "a11y.name"],
        &format!("{VITE} optimize >/dev/null 2>&1; {VITE}"),
    );
    let places =
        report.findings("a11y.name", "").into_iter().map(|it| json!([it["source"]["file"], it["source"]["line"]]));
    assert_eq!(places.collect::<Vec<_>>(), [json!(["src/Booking.vue", 3]), json!(["src/Booking.vue", 4])]);
}

#[test]
fn svelte() {
    let report = vite("svelte");
    assert_eq!(line(&report, "control.button", "Weed", "written_at"), "src/Plots.svelte:9");
    assert_eq!(line(&report, "page.script-error", "Harvest", "source"), "src/Plots.svelte:4");
    assert_eq!(line(&report, "text.contrast", "Closed in May", "source"), "src/Plots.svelte:15");
}

#[test]
fn astro() {
    let report = audit("astro", ASTRO);
    assert_eq!(line(&report, "control.button", "Weed", "written_at"), "src/pages/index.astro:9");
    assert_eq!(line(&report, "text.contrast", "Closed in May", "source"), "src/pages/index.astro:17");
    let events = run("astro", &["events", "--project", "."], ASTRO).0;
    assert_eq!((&events["pages"], &events["events"][0]["name"]), (&json!(["/", "/about/team/"]), &json!("water")));
}

/// Its modules are evaluated, and its server components run elsewhere, so only the browser knows their maps.
#[test]
fn next_with_webpack() {
    let out = tempfile::tempdir().unwrap();
    let start = "node ../../node_modules/next/dist/bin/next dev --webpack --hostname 127.0.0.1 --port 0";
    let mut command = command(&tool("apps/next"));
    command.args([
        "audit",
        "--start",
        start,
        "--offline",
        "--format",
        "json",
        "--viewport",
        "desktop",
        "--timeout",
        "90",
    ]);
    command.args(["--only", "control.button", "--out"]).arg(out.path()).env("NEXT_TELEMETRY_DISABLED", "1");
    let report = Audited(Run::of(&mut command).json());
    assert_eq!(line(&report, "control.button", "Harvest", "source"), "app/Panels.jsx:38");
    assert_eq!(line(&report, "control.button", "Water", "written_at"), "app/page.jsx:22");
}
