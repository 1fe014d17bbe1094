//! Judgements that need no browser.

use sitegauge_core::evidence::access::LinkedPage;
use sitegauge_core::report::{Record, judge};
use sitegauge_core::{Check, Evidence, Level, Part, Status};

use super::*;
use crate::testing::page;

fn flagged(check: &dyn Check, evidence: &Evidence) -> Vec<Record> {
    let records = judge(check, evidence);
    assert!(records.iter().all(|record| record.status != Status::Skip), "{records:?}");
    records.into_iter().filter(|record| record.status.is_flagged()).collect()
}

/// Each line of `sound` must pass as a page of its own, and each line of `faulty` be flagged.
#[track_caller]
fn sorts(check: &dyn Check, sound: &str, faulty: &str) {
    for html in sound.lines() {
        let found = flagged(check, &page(html));
        assert!(found.is_empty(), "{html}: {found:?}");
    }
    for html in faulty.lines() {
        let found = flagged(check, &page(html));
        assert!(!found.is_empty(), "{html} was not flagged");
        let mut rules = found.iter().flat_map(|record| &record.act);
        assert!(rules.all(|rule| check.info().act.contains(&rule.as_str())), "{html} names an undeclared rule");
    }
}

#[test]
fn a_title_must_have_words() {
    sorts(&title::Rule, "<title>Ferry times</title>", "<p>Hello\n<title> </title>");
}

#[test]
fn language_codes_come_from_the_registry() {
    sorts(
        &language::Rule,
        "<html lang=pt-BR>
         <html lang=EN><p lang=gsw>Grüezi
         <html lang=en><p lang=nonsense hidden>Unheard
         <html lang=en><p lang=nonsense><b lang=de>Hallo</b>",
        "<p>Hello
         <html lang=deu>
         <html lang=en><p lang=german>Hallo
         <html lang=en><p lang=german><img alt=Fähre>",
    );
}

#[test]
fn text_must_clearly_be_in_another_language_to_be_flagged() {
    sorts(
        &language_match::Rule,
        "<html lang=de><p>Die Fähre legt um acht Uhr ab und ist nicht zu verpassen.
         <html lang=en><p>Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor ut labore et dolore.
         <html lang=en><p>The ferry leaves at eight. <q lang=de>Die Fähre ist nicht zu verpassen und es eilt.</q>
         <html lang=de><p>Home Shop Blog Newsletter Login
         <html lang=ja><p>自転車工房 東京都 営業時間 修理料金 店舗案内 会社概要",
        "<html lang=en><p>Die Fähre legt um acht Uhr ab und ist nicht zu verpassen.
         <html lang=en><p>自転車の修理は平日に受け付けています。お気軽にご相談ください。
         <html lang=en><p lang=es>The ferry leaves at eight and it is not to be missed.",
    );
}

#[test]
fn headings_form_an_outline() {
    sorts(
        &headings::Rule,
        "<h1>Ferry</h1><h2>Times</h2><h3>Winter</h3><h2>Fares</h2>
         <h1>Ferry</h1><h4 hidden>Old</h4><div role=heading aria-level=2>Times</div>
         <h1><img alt=Ferry></h1>",
        "<h2>Times</h2>
         <h1>Ferry</h1><h1>Times</h1>
         <h1>Ferry</h1><h3>Times</h3>
         <h1>Ferry</h1><h2><img alt=''></h2>
         <h1>Ferry</h1><h2>Read more…</h2>
         <h1>Ferry</h1><p role=heading aria-level=4294967295>Deep</p><h2>Times</h2><h6>Fares</h6>",
    );
}

#[test]
fn each_missing_landmark_is_named() {
    let found = flagged(&landmarks::Rule, &page("<header></header><main><footer></footer></main>"));
    assert_eq!(found[0].actual, "no landmark for: navigation, footer");
    assert_eq!(found[0].measured["present"], 2);
    sorts(&landmarks::Rule, "<nav></nav><div role=main></div><footer></footer>", "");
}

#[test]
fn a_skip_link_comes_early_and_leads_to_the_content() {
    sorts(
        &skip_link::Rule,
        "<a href=#c>Zum Text</a><a href=/a>A</a><main id=c>Text</main>
         <a href=#c>Skip navigation</a><a href=/a>A</a><p id=c>Text</p>
         <main><a href=/a>A</a></main>",
        "<a href=/a>A</a><main id=c>Text</main>
         <a href=#gone>Skip to content</a><main id=c>Text</main>
         <a href=#fares>Fares</a><main><h1>Ferry</h1><h2 id=fares>Fares</h2></main>
         <input><input><input><input><input><a href=#c>Skip</a><main id=c>Text</main>",
    );
}

#[test]
fn repeated_blocks_are_known_from_a_linked_page() {
    let rules = |html: &str| {
        let mut evidence = page(&format!("<nav><h2>Menu</h2><a href=/fares>Fares</a></nav>{html}"));
        let texts = ["Menu", "Fares", "Times"].map(String::from).into();
        evidence.access.linked_page =
            Part::of(Some(LinkedPage { url: evidence.url.clone(), texts, headings: vec!["Menu".into()] }));
        flagged(&bypass::Rule, &evidence).into_iter().flat_map(|record| record.act).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(rules("<main><h1>Times</h1></main>"), "");
    assert_eq!(rules("<main><p>Fares</p><h1>Times</h1></main>"), "");
    assert_eq!(rules(""), "");
    assert_eq!(rules("<h1>Times</h1><button>Fold</button>"), "b40fd1");
    assert_eq!(rules("<p>At eight</p>"), "047fe0 b40fd1 3e12e1 cf77f2");
}

#[test]
fn pictures_are_named_or_decorative() {
    sorts(
        &image_alt::Rule,
        "<img alt=Pier><img alt=''><img role=presentation><img aria-hidden=true><svg></svg>
         <svg role=img><title>Pier</title></svg><object data=map.html title=Map></object>",
        "<img src=a.png>
         <img alt=' '>
         <img alt='' tabindex=0>
         <svg role=img></svg>
         <object data=horn.mp3></object>
         <object data=map.html></object>",
    );
    sorts(
        &decorative::Rule,
        "<img alt=''><hr role=none>",
        "<img alt='' aria-label=Pier>\n<a href=/ role=none>Home</a>",
    );
}

#[test]
fn controls_are_named_from_every_source() {
    sorts(
        &name::Rule,
        "<button>Go</button><input type=submit><a href=/><img alt=Home></a><iframe title=Map></iframe>
         <label>Town <input></label><label for=a>Street</label><select id=a></select>
         <button aria-labelledby=b></button><p id=b hidden>Go</p>
         <a href=/><svg><title>Home</title></svg></a><button hidden></button><input type=hidden>
         <a href=/><i id=a aria-labelledby=b>One</i><i id=b aria-labelledby=a>Two</i></a>",
        "<button><span aria-hidden=true>Go</span></button>
         <button>\u{f002}</button>
         <a href=/><img alt=''></a>
         <input type=image src=go.png>
         <label><select><option>One</select></label>
         <details><summary></summary></details>
         <iframe></iframe>",
    );
    assert_eq!(flagged(&name::Rule, &page("<input placeholder=Town>"))[0].status, Status::Warn);
}

#[test]
fn roles_and_states_follow_aria() {
    sorts(&role::Rule, "<p role='fancy note'><p role=' '><p role=BUTTON>", "<p role=buton>\n<p role=widget>");
    sorts(
        &aria_attributes::Rule,
        "<button aria-pressed=mixed aria-controls=later aria-expanded=''></button><my-tab aria-selected=true></my-tab>",
        "<p aria-labeledby=a>\n<button aria-expanded=yes>\n<a href=/ aria-checked=true>\n<span aria-label=Stars>",
    );
    sorts(
        &aria_required::Rule,
        "<input type=checkbox role=switch><h2 role=heading></h2><p role=combobox aria-expanded=false>",
        "<p role=switch>\n<p role=slider>\n<p role=combobox aria-expanded=true>",
    );
    sorts(&nested_controls::Rule, "<button><a>Go</a></button>", "<div role=button><a href=/>Go</a></div>");
}

#[test]
fn containers_own_their_items() {
    sorts(
        &aria_structure::Rule,
        "<div role=tablist><div><button role=tab>A</button></div></div>
         <div role=list aria-owns=a></div><p role=listitem id=a>
         <ul role=menu><li role=none><a role=menuitem>A</a><li role=separator></ul>
         <div role=list aria-busy=true><p>Loading</p></div>
         <div id=a aria-owns=b></div><div id=b aria-owns=a></div>",
        "<ul role=tablist><li><button role=tab>A</button></ul>
         <ul><div><li>A</li></div></ul>
         <div role=list><span>A</span></div>
         <p role=option>A
         <div id=a aria-owns=b><p role=tab></div><div id=b aria-owns=a></div>",
    );
}

#[test]
fn headers_head_cells_of_their_own_table() {
    sorts(
        &table_headers::Rule,
        "<table><tr><th id=a>Day<th>Fare<tr><td headers=a>Monday<td>4</table>
         <table><tr><th rowspan=2>Day<th>Fare<tr><td>4<tr><td>Monday</table>
         <table><tr><th>Day<td>Monday<tr><th>Fare<td>4</table>",
        "<table><tr><th>Day<tr><td headers=a>Monday</table><p id=a>
         <table><tr><th>Day<th>Fare<tr><td>Monday</table>",
    );
}

#[test]
fn autocomplete_follows_the_html_grammar() {
    sorts(
        &autocomplete::Rule,
        "<input autocomplete='section-a billing home TEL webauthn'><input autocomplete=off><input autocomplete=x disabled>",
        "<input autocomplete=nope>\n<input autocomplete='home name'>\n<input autocomplete='email email'>",
    );
}

#[test]
fn the_viewport_tag_allows_zoom() {
    sorts(
        &zoom::Rule,
        "<meta name=viewport content='width=device-width, maximum-scale=5, user-scalable=yes'>",
        "<meta name=viewport content='width=device-width; user-scalable = NO'>
         <meta name=viewport content='initial-scale=1 maximum-scale=1.5'>",
    );
}

#[test]
fn a_very_long_refresh_fails_at_aaa_alone() {
    let tag = |content: &str| format!("<meta http-equiv=Refresh content='{content}'>");
    sorts(&refresh::Rule, &["0;url=/a", "soon", "90000"].map(tag).join("\n"), &["5", "1.5, /a"].map(tag).join("\n"));
    let mut evidence = page(&tag("90000"));
    evidence.level = Level::Aaa;
    assert_eq!(flagged(&refresh::Rule, &evidence)[0].act, ["bisz58"]);
}

#[test]
fn checks_that_need_a_browser_skip_without_one() {
    let checks: [&dyn Check; 5] =
        [&keyboard::Rule, &focus_visible::Rule, &hidden_focus::Rule, &zoom_clipping::Rule, &text_spacing::Rule];
    for check in checks {
        assert_eq!(crate::testing::statuses(check, &page("<p>Hello")), [Status::Skip], "{}", check.info().id);
    }
}

#[test]
fn references_lead_to_one_element() {
    sorts(
        &references::Rule,
        "<label for=a>Day</label><input id=a>
         <button aria-expanded=false aria-controls=later>More</button>
         <label id=own for=gone>Deck</label><div role=combobox aria-labelledby=own></div>
         <p id=twice></p><p id=twice></p>",
        "<label for=b>Day</label><input id=a>
         <label for=a>Day</label><input id=a><input id=a>
         <button aria-expanded=true aria-controls=gone>More</button>
         <input aria-describedby=gone>",
    );
}

#[test]
fn choices_are_grouped_and_fields_have_names_of_their_own() {
    sorts(
        &form_groups::Rule,
        "<fieldset><legend>Deck</legend><input type=radio name=a aria-label=Up><input type=radio name=a aria-label=Down></fieldset>
         <div role=radiogroup aria-label=Deck><input type=radio name=a aria-label=Up><input type=radio name=a aria-label=Down></div>
         <table><tr><td><input type=checkbox name=a aria-label=Pick><tr><td><input type=checkbox name=a aria-label=Pick></table>
         <fieldset><legend>Out</legend><input aria-label=Day></fieldset><fieldset><legend>Back</legend><input aria-label=Day></fieldset>",
        "<input type=radio name=a aria-label=Up><input type=radio name=a aria-label=Down>
         <p><input type=checkbox aria-label=Dog><input type=checkbox aria-label=Pram><input type=checkbox aria-label=Bike>
         <fieldset><legend></legend><input aria-label=Day></fieldset>
         <input aria-label=Day><input aria-label=Day>
         <label for=a>Day</label><label for=a>Date</label><input id=a>",
    );
}

#[test]
fn links_say_where_they_lead() {
    sorts(
        &link_purpose::Rule,
        "<a href=/a>Fares</a> <a href=/b>Piers</a>
         <ul><li>North <a href=/a>Times</a><li>South <a href=/b>Times</a></ul>
         <a href=/a aria-label='More on fares'>Read more</a>
         <a href=/a><img alt=''>Fares</a>",
        "For fares <a href=/a>click here</a>
         <a href=/a>.</a>
         <a href=/a>Times</a> <a href=/b>Times</a>
         <p><a href=/a><img alt=Coins></a> <a href=/a>Fares</a>
         <a href=/a><img alt=Fares>Fares</a>",
    );
}

#[test]
fn recordings_have_their_words_in_writing() {
    sorts(
        &captions::Rule,
        "<video src=a.mp4 controls><track kind=captions></video>
         <video src=a.mp4 muted autoplay></video>
         <p><audio src=a.mp3 controls></audio><a href=/words>Transcript</a>",
        "<video controls><source src=a.mp4><track kind=chapters></video>
         <audio src=a.mp3 controls></audio>
         <a href=talk.mp3>The talk</a>",
    );
}

#[test]
fn lists_tables_and_pictures_are_what_they_seem() {
    sorts(
        &aria_structure::Rule,
        "<dl><div><dt>Fare<dd>Two coins</div></dl>\n<pre>- one<br>- two<br>- three</pre>",
        "<li>One\n<dd>Two coins\n<dl><dt>Fare</dl>\n<p>* one<br>* two<br>* three\n<div><p>1. one<p>2. two<p>3. three</div>",
    );
    sorts(
        &table_headers::Rule,
        "<table><tr><th>Pier<th>Time<tr><td rowspan=2>North<td>8<tr><td>9</table>\n<table role=none><tr><td>a<td>b<tr><td>c<td>d</table>",
        "<table><tr><td>a<td>b<tr><td>c<td>d</table>
         <table><tr><th><th>Time<tr><td>North<td>8</table>
         <table><tr><th>Pier<th>Time<tr><td>North<td>8<td>9</table>
         <table><tr><th>Pier<tr><td><table><tr><th>Time<tr><td>8</table></table>",
    );
    sorts(&image_alt::Rule, "<img alt='The ferry. By night'>", "<img alt=IMG_0042.JPG>\n<img alt=image>");
    sorts(&decorative::Rule, "<img alt=''>", "<img alt='' title=Ferry>\n<img role=presentation alt=Ferry>");
}

#[test]
fn a_passage_in_another_language_is_marked() {
    let english = "<html lang=en><p>The ferry is run by the town, and it leaves from the north pier at eight in the morning, as it has for a century.";
    let german = "Die Fähre ist nicht für Autos, und sie fährt mit dem Wind.";
    sorts(&language_match::Rule, &format!("{english}<p lang=de>{german}"), &format!("{english}<p>{german}"));
}
