//! What a development build adds to a page is not the site's.

use serde_json::json;

use crate::support::{Site, audit, job};

const PAGE: &str =
    "<h1>Allotments</h1><p>We look after sixty plots by the river, and lend tools.</p><a href=/rota>Rota</a>";
/// Markup with a colour, a link and a control of its own.
const PANEL: &str = "<p style='color:#abcdef'>Stale queries</p><a href=/manual>Manual</a><button onclick=fetch('/inspect')>Inspect</button>";

fn in_shadow_root(tag: &str, markup: &str) -> String {
    format!(
        "<script>document.body.appendChild(document.createElement('{tag}')).attachShadow({{mode: 'open'}}).innerHTML = `{markup}`</script>"
    )
}

#[test]
fn every_job_leaves_dev_tools_out() {
    let tools = format!(
        "<script>document.adoptedStyleSheets = []</script><div class='open tsqd-parent-container'>{PANEL}</div>\
         <div id=djDebug>{PANEL}</div><div data-testid=tanstack_devtools>{PANEL}</div>{}",
        in_shadow_root("astro-dev-toolbar", PANEL)
    );
    let site =
        Site::new(None, json!({"/": Site::page(&format!("{PAGE}{tools}")), "/built": Site::page(PAGE), "/rota": {}}));
    let url = site.url("/");
    for (arguments, own) in [
        (&["audit", &url, "--only=text.contrast,control.button,link.status"][..], "/rota"),
        (&["audit", &url, "--only=link.status", "--engine=http"], "/rota"),
        (&["tokens", &url], "#0000ee"),
        (&["events", &url], "Rota"),
        (&["compare", &url, &site.url("/built"), "--strict", "--viewport=desktop"], "/built"),
    ] {
        let run = job(arguments);
        assert!(run.exit == 0 && run.stdout.contains(own), "{arguments:?}: {}{}", run.stdout, run.stderr);
        for foreign in ["abcdef", "Stale queries", "Manual", "Inspect"] {
            assert!(!run.stdout.contains(foreign), "{arguments:?} has {foreign}: {}", run.stdout);
        }
    }
    assert!(!site.requests().iter().any(|request| request.ends_with("/manual") || request.ends_with("/inspect")));
}

#[test]
fn a_dev_servers_error_overlay_is_noticed() {
    let error = "<div data-nextjs-dialog-overlay style='position:fixed;inset:0;background:#fff'><h1>Unexpected error</h1></div>";
    for tag in ["nextjs-portal", "vite-error-overlay"] {
        let site = Site::with_body(&in_shadow_root(tag, error));
        audit(&site.url("/"), "page.error-screen", &[]).expect("page.error-screen", "fail");
    }
}
