//! Readiness, and the states that a run explores, beyond what the cases show.

use serde_json::json;

use crate::support::{Audited, Run, Site, audit, audit_body, command, job, repository};

const PROSE: &str = "<h1>Allotments</h1><p>We look after sixty plots by the river, and lend tools.</p>";

#[test]
fn states_are_saved_replayed_and_pictured_and_can_be_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let site = repository("tests/cases/explore/dialog-content");
    let run = |flags: &[&str]| {
        Audited(Run::of(command(folder.path()).arg("audit").args(flags).args(["--offline", "--format=json"])).json())
    };
    let live = run(&[site.to_str().unwrap(), "--only=text.contrast", "--evidence=saved.json", "--save=report.html"]);
    let hint = live.findings("text.contrast", "hint")[0];
    assert!(folder.path().join(".sitegauge").join(hint["pictures"][0].as_str().unwrap()).is_file(), "{hint}");
    assert_eq!(
        (&hint["source"]["file"], &live.0["pages"][0]["coverage"]["states"][0]),
        (&json!("index.html"), &hint["via"])
    );
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains("after you click"));
    assert_eq!(run(&["--from-evidence=saved.json"]).0["findings"], live.0["findings"]);
    run(&[site.to_str().unwrap(), "--only=text.contrast", "--no-explore"]).expect("text.contrast", "hint=clean");
}

#[test]
fn a_page_that_never_becomes_ready_is_not_judged() {
    let page = Site::page(&format!("{PROSE}<p id=faint style=color:#ccc>Soon</p><script>import('/late.js')</script>"));
    let site = Site::new(None, json!({"/": page, "/late.js": {"hang": true}}));
    let report = audit(&site.url("/"), "page.ready,text.contrast", &["--timeout", "2"]);
    report.expect("page.ready", "warn").expect("text.contrast", "skip faint=clean");
    assert!(report.findings("page.ready", "")[0]["actual"].as_str().unwrap().contains("/late.js"));
}

#[test]
fn a_spinner_stands_in_for_little_content_and_decorates_much() {
    let spinner = "<div role=progressbar aria-label=Wait style='width:40px;height:40px'></div>";
    audit_body(&format!("{PROSE}{spinner}"), "page.ready").expect("page.ready", "warn");
    audit_body(&format!("{}{spinner}", PROSE.repeat(6)), "page.ready").expect("page.ready", "pass");
}

#[test]
fn a_ripple_that_is_mounted_on_the_first_press_is_no_effect() {
    let script = "dead.onpointerdown = () => { dead.insertAdjacentHTML('beforeend', '<span style=\"position:absolute;inset:0\"><span></span></span>') }";
    let body = format!("{PROSE}<button id=dead style=position:relative>Tips</button><script>{script}</script>");
    audit_body(&body, "control.button").expect("control.button", "dead=fail");
}

#[test]
fn a_menu_item_that_only_restyles_the_page_works() {
    let body = format!(
        "{PROSE}<button onclick='menu.hidden = false'>View</button><div id=menu role=menu hidden onclick='menu.hidden = true'>\
 <button role=menuitem id=tint onclick=\"document.body.style.background = '#ffd'\">Sepia</button></div>"
    );
    audit_body(&body, "control.button").expect("control.button", "tint=pass");
}

#[test]
fn a_dark_theme_behind_a_switch_is_judged() {
    let body = format!(
        "<style>.dark {{ background: #111; color: #eee }}</style>{PROSE}<p id=stuck style=color:#333>Rent</p>\
 <button onclick=\"document.body.classList.toggle('dark')\">Theme</button>"
    );
    let report = audit_body(&body, "text.contrast");
    let stuck = report.expect("text.contrast", "stuck=fail").findings("text.contrast", "stuck")[0];
    assert_eq!((&stuck["scheme"], &stuck["via"]), (&json!("dark"), &json!([{"click": "Theme"}])));
}

#[test]
fn a_desktop_has_its_mouse_again_after_a_phone() {
    let page = |rule: &str| Site::with_body(&format!("<style>{rule} {{ p {{ color: teal }} }}</style>{PROSE}"));
    let (by_mouse, by_width) = (page("@media (hover: hover) and (pointer: fine)"), page("@media (min-width: 1000px)"));
    let report =
        job(&["compare", &by_mouse.url("/"), &by_width.url("/"), "--viewport=mobile", "--viewport=desktop"]).json();
    assert!(!report["mismatches"].to_string().contains("color"), "{report}");
}

#[test]
fn svg_text_is_blamed_on_its_fill() {
    let report =
        audit_body("<svg width=200 height=50><text id=label y=30 fill=#ccc>Harvest</text></svg>", "text.contrast");
    assert_eq!(report.expect("text.contrast", "label=fail").findings("text.contrast", "label")[0]["property"], "fill");
}

#[test]
fn a_site_that_does_not_work_is_never_excellent() {
    let report =
        job(&["audit", &Site::with_body(&format!("<main>{PROSE}<a href=/gone>Our waiting list</a></main>")).url("/")])
            .json();
    assert!(report["scores"]["total"].as_u64() > Some(12), "{}", report["scores"]);
    assert_eq!(report["scores"]["rating"], "needs work");
}

#[test]
fn a_page_with_workers_gets_ready() {
    let page = Site::page(&format!("{PROSE}<script>new Worker('/work.js'); new SharedWorker('/work.js')</script>"));
    let script = json!({"body": "onmessage = () => {}", "headers": {"Content-Type": "text/javascript"}});
    let site = Site::new(None, json!({"/": page, "/work.js": script}));
    audit(&site.url("/"), "page.ready", &["--timeout", "5"]).expect("page.ready", "pass");
}

#[test]
fn a_menu_that_leaves_its_mount_and_tints_its_button_has_still_only_closed() {
    let script = "opens.onclick = () => { mount.hidden = menu.hidden = false }; menu.onclick = () => { menu.hidden = true; tint.hidden = false }";
    let body = format!(
        "{PROSE}<button id=opens style=position:relative>Desk<span id=tint hidden style='position:absolute;inset:0'></span></button>\
         <div id=mount hidden style='position:fixed;inset:0;pointer-events:none'><div id=menu role=menu style=pointer-events:auto>\
         <button role=menuitem id=dead>About</button></div></div><script>{script}</script>"
    );
    audit_body(&body, "control.button").expect("control.button", "dead=fail");
}

#[test]
fn text_under_a_tinting_layer_is_judged_under_the_pointer() {
    let style = "a { position: relative; display: inline-block; padding: 9px; color: #fff; background: #333 } a:hover { background: #eee }\
        i { position: absolute; inset: 0; background: #fff; opacity: 0 } a:hover i { opacity: .1 } b { position: relative }";
    let body = format!("<style>{style}</style>{PROSE}<a href=/><i></i><b id=pale>Opening hours</b></a>");
    audit_body(&body, "text.contrast").expect("text.contrast", "pale=fail");
}

#[test]
fn the_pointer_reflow_and_graphics_passes_find_faults_in_a_dialog() {
    let body = format!(
        "<style>#tip i {{ display: none }} #tip:hover i {{ display: inline }}</style>{PROSE}
         <button onclick=box.showModal()>Rules</button><dialog id=box aria-label=Rules>
         <p><span id=tip>Deposit <i>is paid back</i></span></p>
         <label>Plot <input id=faint style='border: 1px solid #eee'></label>
         <p id=cut style='width: 30vw; overflow: hidden; white-space: nowrap'>Keep every path clear of hoses.</p></dialog>"
    );
    let report = audit_body(&body, "a11y.hover-content,a11y.reflow,a11y.non-text-contrast");
    for (check, id) in [("a11y.hover-content", "tip"), ("a11y.reflow", "cut"), ("a11y.non-text-contrast", "faint")] {
        report.expect(check, &format!("{id}=flagged"));
        assert_eq!(report.findings(check, id)[0]["via"], json!([{"click": "Rules"}]), "{check}");
    }
}

#[test]
fn a_dialog_and_its_controls_cost_no_load_and_the_trace_says_so() {
    let body = format!(
        "{PROSE}<button onclick=box.showModal()>Rules</button><dialog id=box aria-label=Rules>
         <button id=more onclick='fees.hidden = !fees.hidden'>Fees</button><p id=fees hidden>Ten pounds</p>
         <button onclick=box.close()>Close</button></dialog>"
    );
    let site = Site::with_body(&body);
    let folder = tempfile::tempdir().unwrap();
    let flags = ["--only=control.button", "--trace=trace.json", "--offline", "--format=json"];
    let report = Audited(Run::of(command(folder.path()).args(["audit", &site.url("/")]).args(flags)).json());
    report.expect("control.button", "more=pass");
    let trace: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    let count = |name: &str| trace.iter().filter(|event| event["name"] == name && event["ph"] == "b").count();
    assert_eq!((count("load"), count("try")), (3, 3));
    assert_eq!(site.requests(), ["GET /"; 3]);
}

#[test]
fn findings_do_not_depend_on_the_number_of_pages() {
    let pair = |at| {
        format!(
            "<p><button id=dead{at}>Plot {at}</button><details><summary>Row {at}</summary><button>Sow</button></details>"
        )
    };
    let site = Site::with_body(&(0..12).map(pair).collect::<String>());
    let findings = |jobs| audit(&site.url("/"), "control.button", &["--jobs", jobs]).0["findings"].clone();
    let alone = findings("1");
    assert_eq!(alone.as_array().unwrap().iter().filter(|finding| finding["status"] == "fail").count(), 24);
    assert_eq!(findings("16"), alone);
}

#[test]
fn a_dropdown_that_holds_its_menu_and_opens_on_focus_is_explored() {
    let body = format!(
        "{PROSE}<div id=more role=menu tabindex=0 aria-haspopup aria-controls=list aria-expanded=false style=width:9em
           onfocus='list.hidden = false; this.ariaExpanded = true'>More<div id=list hidden>
           <a id=dead role=menuitem>Quote</a> <a role=menuitem href=/logout>Sign out</a></div></div>
         <div id=tools role=menu tabindex=0 aria-haspopup aria-controls=rack aria-expanded=false style=width:9em
           onclick='rack.hidden = false; this.ariaExpanded = true' onblur='rack.hidden = true; this.ariaExpanded = false'
           >Tools<div id=rack hidden onmousedown='event.preventDefault()'>
           <a id=item_7 role=menuitem tabindex=-1 style=color:silver onclick='document.title = tools.title = 7'>Spade</a></div></div>"
    );
    let site = Site::with_body(&body);
    let report = audit(&site.url("/"), "control.button,text.contrast", &["--cookie=sid=1"]);
    report.expect("control.button", "more=pass dead=fail tools=pass");
    let of_spade = |check| {
        let found = report.findings(check, "").into_iter().filter(|it| it["target"]["label"] == "Spade");
        found.map(|it| it["status"].clone()).collect::<Vec<_>>()
    };
    assert_eq!((of_spade("control.button"), of_spade("text.contrast")), (vec![json!("pass")], vec![json!("fail")]));
    assert!(!site.requests().contains(&"GET /logout".into()));
}

#[test]
fn a_page_may_look_for_its_server_and_a_drawn_page_shows_what_an_app_repeats() {
    let app = Site::page(
        "<div id=app></div><script>
           for (const address of ['api/health', '/api/health', '/api/gone']) fetch(address);
           app.innerHTML = `<p>Allotments: <a href=/shed/tools>Tools</a></p><div>All about ${location.pathname}</div>`;
         </script>",
    );
    let site = Site::new(None, json!({"/shed/plots": app, "/shed/tools": app, "/api/health": {"body": "ok"}}));
    let report = audit(&site.url("/shed/plots"), "page.resource,a11y.bypass", &[]);
    let failed: Vec<_> = report.findings("page.resource", "").iter().map(|it| it["measured"]["url"].clone()).collect();
    assert_eq!(failed, [json!(site.url("/api/gone"))]);
    report.expect("a11y.bypass", "warn");
}
