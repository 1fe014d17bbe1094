//! The accessibility checks, in a real browser.

mod axe;
mod operating;

use serde_json::json;

use crate::support::{Audited, Site, audit, audit_body};

fn actual<'a>(report: &'a Audited, check: &str, id: &str) -> &'a str {
    report.findings(check, id).first().and_then(|finding| finding["actual"].as_str()).unwrap_or_default()
}

#[test]
fn a_well_made_page_is_quiet() {
    let shell = |content: &str| {
        Site::page(&format!(
            "<style>.skip:not(:focus) {{ position: absolute; left: -999px }}</style>
             <a class=skip href=#main>Skip to content</a>
             <header><nav><ul><li><a href=/>Times</a><li><a href=/fares>Fares</a></ul></nav></header>
             <main id=main>{content}</main><footer>The ferry is run by the town.</footer>"
        ))
    };
    let times = "<h1>Times</h1><p>The ferry leaves at eight, and it is back by noon.</p>
        <form><label>Day <input type=date required></label><label>Email <input autocomplete=email></label>
        <label><input type=checkbox> Return</label><select aria-label=Deck><option>Upper</select>
        <button>Look up</button></form><details><summary>Winter</summary>No crossings.</details>
        <iframe title=Map srcdoc='<a href=/>Pier</a>'></iframe><a href=/fares>What it costs</a>";
    let site = Site::new(None, json!({"/": shell(times), "/fares": shell("<h1>Fares</h1>")}));
    let report = audit(&site.url("/"), "a11y", &[]);
    let findings = report.0["findings"].as_array().unwrap();
    assert!(findings.iter().all(|finding| finding["status"] == "pass"), "{findings:#?}");
    assert_eq!(actual(&report, "a11y.skip-link", ""), "the skip link moves the focus to the content");
    assert_eq!(actual(&report, "a11y.keyboard", ""), "the focus passes 11 Tab stops and leaves the page");
    report.expect("a11y.bypass", "pass");
}

#[test]
fn names_are_the_same_on_small_and_large_pages() {
    let controls = r#"<style>#styled::before { content: "Browse" } #glyph::before { content: "\f002" }</style>
        <button id=styled></button><button id=glyph></button>
        <button id=unseen><span style="visibility: hidden">Go</span></button>
        <iframe title=Map srcdoc="<button id=framed></button>"></iframe>
        <p id=host><template shadowrootmode=open><button id=slotted><slot></slot></button><input id=inner></template>Go</p>"#;
    for filler in [0, 600] {
        audit_body(&format!("{controls}{}", "<br>".repeat(filler)), "a11y.name")
            .expect("a11y.name", "styled=clean slotted=clean glyph=fail unseen=fail framed=fail inner=fail");
    }
}

#[test]
fn focus_shows_by_any_means_that_is_really_painted() {
    let page = "<style>
          html { scroll-behavior: smooth } a, button, input { outline: none } button { border: 0; margin: 30px }
          #slow { transition: box-shadow 2s } #slow:focus { box-shadow: 0 0 0 3px blue }
          #white:focus { outline: 3px solid white } #away { position: absolute; left: -999px; outline: revert }
          #box { opacity: 0; position: absolute } #box:focus + label { text-decoration: underline }
          #lost { opacity: 0; outline: revert } .lit { background: gold } #low:focus::after { content: '<' }
        </style>
        <button id=slow>One</button><button id=white>Two</button><a id=away href=/a>Three</a>
        <input id=box type=checkbox><label for=box>Four</label><input id=lost type=checkbox><input id=caret>
        <button id=scripted onfocus=\"lamp.className='lit'\" onblur=\"lamp.className=''\">Five</button>
        <div><p id=lamp>Lamp</p></div><div style=height:3000px></div>
        <p><a id=low href=/a>Six</a></p><p><a id=bare href=/a>Seven</a></p>";
    let report = audit_body(page, "a11y.focus-visible");
    report.expect("a11y.focus-visible", "white=fail away=fail lost=fail bare=fail");
    let passed = report.findings("a11y.focus-visible", "").into_iter().find(|finding| finding["status"] == "pass");
    assert_eq!(passed.unwrap()["measured"]["count"], 5);
}

#[test]
fn a_loop_is_a_trap_only_without_a_way_out() {
    let looping = |escape: &str| {
        format!(
            "<a href=/a>Before</a><div id=box><input id=first><input id=last></div><a href=/b>After</a><script>
               box.onkeydown = (event) => {{
                 if (event.key == 'Escape') {{ {escape} }}
                 if (event.key != 'Tab') return;
                 event.preventDefault();
                 (event.target == first ? last : first).focus();
               }};
             </script>"
        )
    };
    audit_body(&looping(""), "a11y.keyboard").expect("a11y.keyboard", "first=fail");
    let closable = audit_body(&looping("box.hidden = true"), "a11y.keyboard");
    assert_eq!(actual(&closable, "a11y.keyboard", "first"), "the focus goes round 2 elements until Escape is pressed");
    let delayed = "<input id=clingy onblur='setTimeout(() => this.focus(), 20)'><a href=/a>After</a>";
    audit_body(delayed, "a11y.keyboard").expect("a11y.keyboard", "clingy=fail");
}

#[test]
fn scripted_controls_must_answer_keys_and_nothing_is_written() {
    let site = Site::with_body(
        "<style>div { cursor: pointer } section { height: 40px; overflow: auto }</style>
         <div id=deaf class=a role=button tabindex=0 onclick=\"this.after('Red')\">Colours</div>
         <div id=saves class=b role=button tabindex=0 onkeydown=\"['Enter', ' '].includes(event.key) && fetch('/like', {method: 'POST'})\">Like</div>
         <div id=risky class=c role=button tabindex=0 onkeydown=\"event.key == 'Enter' && fetch('/gone')\">Delete account</div>
         <div id=card onclick=\"this.after('Card')\"><a href=/a>Fares</a></div>
         <p><a id=twin href=/a tabindex=-1>Fares</a> <button id=barred tabindex=-1>Print</button></p>
         <iframe id=walled title=Map tabindex=-1 srcdoc='<a href=/>Pier</a>'></iframe>
         <iframe id=speck title=Map tabindex=-1 width=1 height=1 srcdoc='<a href=/>Pier</a>'></iframe>
         <section id=closed><p>One<p>Two<p>Three</section><section id=open tabindex=0><p>One<p>Two<p>Three</section>",
    );
    audit(&site.url("/"), "a11y.keyboard", &[])
        .expect("a11y.keyboard", "deaf=fail saves=pass risky=skip card=clean closed=fail open=clean")
        .expect("a11y.keyboard", "twin=clean barred=warn walled=fail speck=clean");
    assert_eq!(site.requests(), ["GET /"]);
}

#[test]
fn a_skip_link_must_move_the_focus() {
    let page = "<a id=skip href=#main onclick='event.preventDefault(); main.scrollIntoView()'>Skip to content</a>
        <a href=/a>Fares</a><main id=main><a href=/b>Times</a></main>";
    audit_body(page, "a11y.skip-link").expect("a11y.skip-link", "skip=warn");
}

#[test]
fn hidden_content_may_hand_the_focus_on() {
    let page = "<input id=field><span id=guard aria-hidden=true tabindex=0 onfocus=field.focus()></span>
        <p id=kept aria-hidden=true><a href=/a>Fares</a></p>";
    audit_body(page, "a11y.hidden-focus").expect("a11y.hidden-focus", "guard=clean kept=fail");
}

#[test]
fn a_link_in_a_sentence_needs_more_than_a_hue() {
    let page = "<p>The ferry leaves at eight: see <a id=hue href=/a style='text-decoration: none'>the times</a>
        and <a id=lined href=/b>the fares</a>.</p><p><a id=alone href=/c style='text-decoration: none'>Home</a></p>";
    audit_body(page, "a11y.link-in-text").expect("a11y.link-in-text", "hue=warn lined=clean alone=clean");
}

#[test]
fn styles_must_leave_room_to_read() {
    let words = "The ferry leaves the north pier at eight, and it is back from the island by noon on most days.";
    let page = format!(
        "<style>p {{ overflow: hidden }} @media (orientation: portrait) {{ #turned {{ rotate: 90deg }} }}</style>
         <p id=cut style='font-size: 24px; height: 40px'>{words}</p>
         <p id=marked style='font-size: 24px; white-space: nowrap; text-overflow: ellipsis'>{words}</p>
         <p id=tight style='letter-spacing: 0 !important'>{words}</p>
         <p id=single style='line-height: 1 !important'>One line</p><div id=turned>Times</div>
         <button id=renamed aria-label=Close>Cancel</button><button id=longer aria-label='Next page'>Next ›</button>"
    );
    audit_body(&page, "a11y.zoom-clipping,a11y.text-spacing,a11y.orientation,a11y.label-in-name")
        .expect("a11y.zoom-clipping", "cut=warn marked=clean")
        .expect("a11y.text-spacing", "tight=fail single=clean")
        .expect("a11y.orientation", "turned=fail")
        .expect("a11y.label-in-name", "renamed=warn longer=clean");
}
