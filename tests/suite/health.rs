//! Each check that asks "does it work?", on a page that passes it and one that fails it.

use serde_json::json;

use crate::support::{Audited, Site, TlsSite, audit, audit_body, job, repository};

const TEXT: &str = "<h1>Allotments</h1><p>Sixty plots share one water tank, a tool shed and a large compost heap.</p>";

#[test]
fn cases_on_trust() {
    crate::support::cases::run_group("trust");
}

#[test]
fn cases_on_exploring() {
    crate::support::cases::run_group("explore");
}

#[test]
fn the_demo_site_shows_each_planted_fault_and_no_other() {
    let report = job(&["audit", repository("examples/demo-site").to_str().unwrap(), "--engine", "cdp"]).json();
    let failures = report["findings"].as_array().unwrap().iter().filter(|finding| finding["status"] == "fail");
    let name = |finding: &serde_json::Value| {
        format!("{} {}", finding["check"], finding["target"]["selector"]).replace('"', "")
    };
    let expected = [
        "page.script-error #next-post",
        "link.status #workshops",
        "link.scheme #write",
        "control.nav #workshops",
        "control.button #jade-pots",
        "control.button #next-post",
        "control.covered #spider-tips",
        "text.contrast #jade-note",
    ];
    assert_eq!(failures.map(name).collect::<Vec<_>>(), expected);
}

#[test]
fn a_healthy_page_passes_every_page_check() {
    let site = Site::new(
        None,
        json!({"/": {"location": "/start"}, "/start": Site::page(&format!("{TEXT}<script src=a.js></script>")), "/a.js": {"body": ""}}),
    );
    let report = audit(&site.url("/"), "page,layout.overflow", &[]);
    for check in ["page.load", "page.redirect", "page.blank", "page.script-error", "page.resource", "layout.overflow"] {
        report.expect(check, "pass");
    }
}

#[test]
fn a_redirect_to_another_site_warns() {
    let other = Site::with_body(TEXT);
    let elsewhere = format!("http://localhost:{}/", other.port);
    let site = Site::new(None, json!({"/": {"location": elsewhere}}));
    audit(&site.url("/"), "page.redirect", &[&elsewhere]).expect("page.redirect", "warn");
}

#[test]
fn mixed_content_is_found_on_a_secure_page() {
    let mixed = TlsSite::new(&format!("{TEXT}<script id=old src=http://assets.invalid/a.js></script>"));
    audit(&mixed.url, "page.mixed-content", &["--insecure"]).expect("page.mixed-content", "old=fail");
    audit(&TlsSite::new(TEXT).url, "page.mixed-content", &["--insecure"]).expect("page.mixed-content", "pass");
}

#[test]
fn action_links_are_opened() {
    let provider = Site::new(None, json!({"/table": Site::page(TEXT), "/empty": Site::page("<div id=root></div>")}));
    let link = |id: &str, path: &str| format!("<a id={id} href={}>Book a table</a> ", provider.url(path));
    let body = [link("open", "/table"), link("blank", "/empty"), link("gone", "/closed")].concat();
    audit_body(&body, "link.action").expect("link.action", "open=pass blank=fail gone=fail");
}

#[test]
fn widget_frames_need_a_source_and_a_size() {
    let body = "<style>@media (max-width: 500px) { #squashed { height: 0; border: 0 } }</style>\
        <iframe id=fine title=Map srcdoc='A map'></iframe><iframe id=empty title='Booking calendar'></iframe>\
        <iframe id=squashed title=Video srcdoc='A film'></iframe><iframe id=helper title='Chat bridge' width=0 height=0></iframe>";
    audit_body(body, "frame.broken").expect("frame.broken", "fine=pass empty=fail squashed=fail helper=clean");
}

#[test]
fn searches_must_answer() {
    let body = "<form action=/find><input id=sent type=search name=q></form>\
        <p><input id=live placeholder=Search oninput='hits.textContent = `Nothing for ${this.value}`'></p><p id=hits>Beans</p>\
        <form><input id=reloads type=search></form><p><input id=dead type=search></p>";
    audit_body(body, "form.search").expect("form.search", "sent=pass live=pass reloads=fail dead=fail");
}

#[test]
fn a_click_that_waits_for_a_canvas_loop_is_seen() {
    let body = "<div><canvas id=pad></canvas></div>".to_owned()
        + &"<p>Beans</p>".repeat(60)
        + "<div><button id=queued onclick='wanted = true'>Hours</button></div><p id=answer></p>\
        <script>let wanted; (function tick() { pad.getContext('2d').fillRect(0, 0, 9, 9);\
        if (wanted) answer.textContent = 'Open'; requestAnimationFrame(tick) })()</script><div><button id=dead>Map</button></div>";
    audit_body(&body, "control.button").expect("control.button", "queued=pass dead=fail");
}

#[test]
fn a_page_that_was_a_tablet_is_a_desktop_again_for_its_clicks() {
    let body = "<button id=wired>Hours</button><script>\
        const isDesktop = !('ontouchstart' in window) && !navigator.maxTouchPoints && innerWidth == 1440;\
        if (isDesktop && !localStorage.seen && !matchMedia('(pointer: coarse)').matches) wired.onclick = () => wired.after('Open');\
        localStorage.seen = true</script>";
    audit_body(body, "control.button,layout.overflow").expect("control.button", "wired=pass");
}

#[test]
fn sideways_scroll_names_the_outermost_element() {
    let report = audit_body("<div id=wide style=width:600px><p>A wide block</p></div>", "layout.overflow");
    let finding = report.expect("layout.overflow", "fail").findings("layout.overflow", "")[0];
    assert_eq!((&finding["viewports"], &finding["measured"]["elements"]), (&json!(["mobile"]), &json!(["#wide"])));
}

#[test]
fn a_jump_must_land_and_be_seen() {
    let page = |margin: u32| {
        format!(
            "<header style='position:fixed;inset:0 0 auto;height:80px;background:#eee'></header><p style=margin-top:100px>\
             <a id=lands href=#far>Far</a> <a id=stuck href=#near onclick='return false'>Near</a> \
             <a id=scripted href=#tips onclick='this.after(`Tips`); return false'>Tips</a></p><div style=height:2000px></div>\
             <h2 id=far style=scroll-margin:{margin}px>Far</h2><h2 id=near>Near</h2><div style=height:2000px></div>"
        )
    };
    let checks = "link.fragment,layout.sticky-cover";
    audit_body(&page(0), checks)
        .expect("link.fragment", "lands=pass stuck=fail scripted=pass")
        .expect("layout.sticky-cover", "flagged");
    audit_body(&page(90), checks).expect("layout.sticky-cover", "clean");
}

#[test]
fn pictures_that_decode_pass() {
    let body = "<img id=fine alt=Dot src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>\"><img id=gone alt=Gap src=gone.png>";
    audit_body(body, "image.broken").expect("image.broken", "fine=pass gone=fail");
}

#[test]
fn controls_are_reached_in_shadow_roots_and_frames() {
    let buttons = |prefix: &str| {
        format!(
            "<button id={prefix}-live onclick=\"this.after('Open')\">Hours</button><button id={prefix}-dead>Map</button>"
        )
    };
    let framed = Site::with_body(&buttons("port"));
    let body = format!(
        "<div><template shadowrootmode=open>{}</template></div><div><template shadowrootmode=closed>{}</template></div>\
         <div style=height:1200px></div><iframe src=/inner style=margin-left:90px></iframe><iframe src={}></iframe>",
        buttons("open"),
        buttons("closed"),
        framed.url("/"),
    );
    let site = Site::new(None, json!({"/": Site::page(&body), "/inner": Site::page(&buttons("frame"))}));
    let report = audit(&site.url("/"), "control.button", &[]);
    for place in ["open", "closed", "frame", "port"] {
        report.expect("control.button", &format!("{place}-live=pass {place}-dead=fail"));
    }
}

#[test]
fn styling_and_analytics_are_no_effects_but_a_repaint_is() {
    let body = "<style>.ripple { position: absolute; width: 9px; height: 9px; background: red } button:focus { color: red } .dark { background: #000 }</style>\
        <p><button id=ripple onclick='const r = this.appendChild(document.createElement(`span`)); r.className = `ripple`; setTimeout(() => r.remove(), 200)'>Wave</button></p>\
        <p><button id=ping onclick='navigator.sendBeacon(`/analytics/event`)'>Share</button></p>\
        <p><button id=typo onclick='document.body.classList.toggle(`drak`)'>Dim</button></p>\
        <p><button id=hint onmouseenter='setTimeout(() => tip.hidden = false, 60)'>Help</button></p><p id=tip hidden style=position:fixed;bottom:0>A tip</p>\
        <div><button id=theme onclick='document.body.classList.toggle(`dark`)'>Night</button></div>\
        <div><button id=draw onclick='pad.getContext(`2d`).fillRect(0, 0, 40, 40)'>Draw</button><canvas id=pad></canvas></div>";
    audit_body(body, "control.button")
        .expect("control.button", "ripple=fail ping=fail typo=fail hint=fail theme=pass draw=pass");
}

#[test]
fn a_control_with_nothing_to_do_is_not_dead() {
    let body = "<p id=shown>1</p><script>let page = 1; const go = (by) => { if (page + by > 0) shown.textContent = page += by }</script>\
        <div><button id=back onclick=go(-1)>Previous</button><button id=on onclick=go(1)>Next</button></div>\
        <div><button id=broken>Previous</button><button onclick=go(1)>Next</button></div>\
        <div><input aria-label=Task><button id=add onclick='const task = this.previousSibling.value; if (task) this.after(task)'>Add</button></div>\
        <form><button id=reset type=reset>Start again</button></form><p><button id=off disabled>Full</button></p>";
    audit_body(body, "control.button")
        .expect("control.button", "back=pass on=pass broken=fail add=pass reset=skip off=info");
}

#[test]
fn an_accordion_must_show_its_panel_and_what_it_reveals_is_tested() {
    let toggle = "this.ariaExpanded = this.ariaExpanded != `true`";
    let body = format!(
        "<button id=opens aria-expanded=false aria-controls=one onclick='{toggle}; one.hidden = !one.hidden'>Soil</button>\
         <div id=one hidden><button id=inside>Test kit</button></div>\
         <button id=lies aria-expanded=false aria-controls=two onclick='{toggle}'>Seeds</button><div id=two hidden>Beans</div>"
    );
    audit_body(&body, "control.button").expect("control.button", "opens=pass lies=fail inside=fail");
}

#[test]
fn a_menu_item_that_only_closes_its_menu_is_no_pass() {
    let body = "<button id=opens aria-expanded=false onclick='event.stopPropagation(); this.ariaExpanded = !(list.hidden = !list.hidden)'>Sort</button>\
        <div id=list role=menu hidden><button id=sorts role=menuitem onclick='order.textContent = `By name`'>Name</button>\
        <button id=idle role=menuitem>Size</button></div><p id=order>By age</p>\
        <script>addEventListener('click', () => opens.ariaExpanded = !(list.hidden = true))</script>";
    audit_body(body, "control.button").expect("control.button", "opens=pass sorts=pass idle=fail");
}

#[test]
fn a_tab_that_checks_a_hidden_radio_button_works() {
    let body = "<div role=tablist><input type=radio name=span id=a checked hidden><label role=tab for=a>Daily</label>\
        <input type=radio name=span id=b hidden><label id=weekly role=tab for=b>Weekly</label></div>";
    audit_body(body, "control.tab").expect("control.tab", "weekly=pass");
}

#[test]
fn a_control_that_moves_as_the_pointer_arrives_is_aimed_at_again() {
    let body = "<p id=tip hidden style=height:200px>A tip</p>\
        <button id=shy onmouseenter='tip.hidden = false' onclick=\"this.after('Open')\">Hours</button>";
    audit_body(body, "control.button").expect("control.button", "shy=pass");
}

#[test]
fn one_result_never_depends_on_another() {
    let body = "<button id=opens onclick='event.stopPropagation(); list.hidden = false'>Sort</button><ul id=list hidden><li>By name</ul>\
        <button id=dead>Filter</button><script>addEventListener('click', () => list.hidden = true)</script>";
    audit_body(body, "control.button").expect("control.button", "opens=pass dead=fail");
}

#[test]
fn routes_and_submenus_count_as_navigation() {
    let body = format!(
        "<nav><a id=routed href=/plots onclick='history.pushState(0, ``, this.href); view.innerHTML = `<h1>Plots</h1>Sixty of them.`; return false'>Plots</a> \
         <a id=submenu href=# onclick='more.hidden = false'>Tools</a><span id=more hidden><a href=/>Spades</a></span> \
         <a id=dead href=#>Prices</a> <a id=nowhere href=#rules>Rules</a> <a id=vague href=#>More</a></nav><main id=view>{TEXT}</main>"
    );
    audit_body(&body, "control.nav")
        .expect("control.nav", "routed=pass submenu=pass dead=fail nowhere=fail vague=warn");
}

#[test]
fn a_play_button_must_start_its_media() {
    let body = "<audio id=bell src=bell.wav></audio><p><button id=plays onclick=bell.play()>Play the bell</button></p>\
        <div><button id=pretends onclick='this.textContent = `Pause`'>Play the tour</button></div>";
    let site = Site::new(Some(&repository("tests/cases/operate/media")), json!({"/": Site::page(body)}));
    audit(&site.url("/"), "media.play", &[]).expect("media.play", "plays=pass pretends=fail");
}

#[test]
fn controls_past_the_budget_are_counted_and_distinct_kinds_go_first() {
    let body =
        "<button class=row onclick='this.ariaPressed = this.ariaPressed != `true`' aria-pressed=false>Pick</button>"
            .repeat(130)
            + "<p><button id=odd>Export</button></p>";
    let report = audit_body(&body, "control.button");
    let left = report
        .expect("control.button", "odd=fail")
        .findings("control.button", "")
        .into_iter()
        .find(|finding| finding["status"] == "info");
    assert_eq!(left.unwrap()["measured"]["count"], 11);
}

#[test]
fn contrast_is_read_under_overlays_in_scrollers_and_in_gradient_text() {
    let body = "<div style=position:relative><p id=veiled>Under a veil</p><div style='position:absolute;inset:0;background:#fffc'></div></div>\
        <p id=filtered style='color:#000;filter:invert(.8)'>Inverted</p>\
        <h1 id=pale-gradient style='background:linear-gradient(90deg,#eee,#ddd) text;color:transparent'>Pale</h1>\
        <h1 id=dark-gradient style='background:linear-gradient(90deg,#004,#400) text;color:transparent'>Dark</h1>\
        <p id=half style='width:max-content;background:linear-gradient(90deg,#fff 50%,#111 50%)'>Half of this is legible</p>\
        <div style='height:80px;overflow:auto'><p id=deep style='margin-top:900px;color:#fff;background:linear-gradient(#eee,#ddd)'>Far down</p></div>";
    let expected = "veiled=fail filtered=fail pale-gradient=fail dark-gradient=clean half=warn deep=fail";
    audit_body(body, "text.contrast").expect("text.contrast", expected);
}

#[test]
fn contrast_covers_fields_dark_schemes_and_deferred_content() {
    let body = "<style>:root { color-scheme: dark } #hint::placeholder { color: #555 } @keyframes pulse { 10%, 90% { opacity: .1 } }</style>\
        <p id=default>Light on dark</p><p id=dim style=color:#444>Dim on dark</p><input id=hint placeholder='Your plot'>\
        <input id=typed value=Beans style='color:#111;background:#fff'><p id=pulses style='animation:pulse 9s infinite'>Live</p>\
        <div style=height:20000px></div><section style=content-visibility:auto><p id=deferred style=color:#333>Far down</p></section>\
        <div style=height:3000px></div>";
    audit_body(body, "text.contrast")
        .expect("text.contrast", "default=clean dim=fail hint=fail typed=clean pulses=clean deferred=fail");
}

#[test]
fn late_handlers_late_overlays_and_passing_animations_are_no_failures() {
    let body = "<style>@keyframes shake { 50% { translate: 9px } } .shake { animation: shake .3s }</style><p id=bell>Bell</p>\
        <div><button id=shakes onclick='bell.className = `shake`'>Ring</button></div><p><button id=late>Hours</button></p>\
        <script>setTimeout(() => late.onclick = () => late.after('Open'), 2500)</script>";
    audit_body(body, "control.button").expect("control.button", "shakes=pass late=pass");
    let body = "<p><button id=live onclick=\"this.after('Open')\">Hours</button></p><div><button id=dead>Map</button></div>\
        <div id=shade style='position:fixed;inset:0;background:#0008'></div><div id=wall style='position:fixed;bottom:0;background:#fff'>\
        We use cookies. <button onclick=\"fetch('/consent', {method: 'POST'}).then(() => shade.remove() || wall.remove())\">Accept</button></div>";
    audit_body(body, "control").expect("control.button", "live=pass dead=fail").expect("control.covered", "clean");
}

#[test]
fn two_runs_give_the_same_findings() {
    let site = Site::new(Some(&repository("examples/demo-site")), json!({}));
    let findings = || {
        let Audited(mut report) = audit(&site.url("/"), "control,link,page", &[]);
        report["findings"].take()
    };
    assert_eq!(findings(), findings());
}

#[test]
fn text_beside_an_inline_element_that_wraps_needs_no_pixels() {
    let page = |layer: &str| {
        format!(
            "<p style='font:16px/2 monospace;width:14ch'><span id=faint style=color:#ccc>Sow in</span> <mark>early spring outdoors</mark></p>{layer}"
        )
    };
    let needs_pixels = |body: String| {
        let report = audit_body(&body, "text.contrast");
        let finding = report.expect("text.contrast", "faint=fail").findings("text.contrast", "faint")[0];
        finding["basis"].as_array().unwrap().contains(&json!("screenshot"))
    };
    assert!(!needs_pixels(page("")));
    assert!(needs_pixels(page("<div style='position:absolute;inset:0;z-index:-1;background:#ffd'></div>")));
}

#[test]
fn a_fault_of_the_phone_alone_is_traced_to_its_media_rule() {
    let folder = tempfile::tempdir().unwrap();
    let page = "<meta name=viewport content='width=device-width'><link rel=stylesheet href=site.css><p id=note>Closed in May</p>";
    std::fs::write(folder.path().join("index.html"), page).unwrap();
    let styles = "#note { color: #111 }\n@media (max-width: 500px) {\n  #note { color: #ccc }\n}\n";
    std::fs::write(folder.path().join("site.css"), styles).unwrap();
    let report = audit(folder.path().to_str().unwrap(), "text.contrast", &[]);
    let finding = report.expect("text.contrast", "note=fail").findings("text.contrast", "note")[0];
    assert_eq!(finding["viewports"], json!(["mobile"]));
    assert_eq!(finding["source"], json!({"file": "site.css", "line": 3}));
}

#[test]
fn a_page_whose_object_plays_a_sound_gets_ready() {
    let page = Site::page("<h1>Bell</h1><object id=bell data=bell.wav></object>");
    let site = Site::new(Some(&repository("tests/cases/operate/media")), json!({"/": page}));
    audit(&site.url("/"), "a11y.image-alt", &["--viewport=desktop"]).expect("a11y.image-alt", "bell=flagged");
}
