//! Barriers that only keys, the pointer and pixels show.

use super::*;

const PROSE: &str = "<h1>Ferry</h1><p>The ferry leaves at eight, and it is back by noon.</p>";

#[track_caller]
fn sorts(check: &str, body: &str, expected: &str) -> Audited {
    let report = audit(&Site::with_body(&format!("{PROSE}{body}")).url("/"), check, &["--viewport", "desktop"]);
    report.expect(check, expected);
    report
}

#[test]
fn buttons_answer_space_and_widgets_the_arrow_keys() {
    let tabs = |id: &str, rest: &str, keys: &str| {
        format!(
            "<div role=tablist id={id} class={id} {keys}><b role=tab tabindex=0>One</b><b role=tab tabindex={rest}>Two</b></div>"
        )
    };
    let roving = "onkeydown=\"event.key == 'ArrowRight' && this.lastChild.focus()\"";
    let body = format!(
        "<a id=link role=button href=#x onclick=\"this.append('!')\">Open</a>\
         <p><span id=both role=button tabindex=0 onkeydown=\"this.append('!')\">Open</span></p>{}{}{}\
         <dl><dt id=fold>Fares</dt><dd hidden>Two coins</dd></dl><script>fold.addEventListener('click', () => {{}})</script>",
        tabs("roving", "-1", roving),
        tabs("stuck", "-1", ""),
        tabs("stops", "0", "")
    );
    sorts("a11y.keyboard", &body, "link=warn both=pass roving=pass stuck=fail stops=warn fold=warn");
}

#[test]
fn what_the_pointer_shows_is_tried_with_the_keyboard_too() {
    let body = "<style>.tip { display: none } :is(.mouse, .half, .both):hover .tip, .both:focus .tip { display: inline }\
        .far { position: relative } .far .tip { position: absolute; left: 300px; pointer-events: none } .far:is(:focus) .tip { display: inline }\
        .far:hover .tip { display: inline }</style>\
        <p><span id=mouse class=mouse>Knot <span class=tip>A speed</span></span><p><button id=half class=half>Bow <span class=tip>The front</span></button>\
        <p><button id=both class=both>Stern <span class=tip>The back</span></button><p><button id=far class=far>Port <span class=tip>Left</span></button>\
        <p><a id=scripted href=/ onmouseover='note.hidden = false' onmouseout='note.hidden = true'>Keel</a><span id=note hidden>Below</span>";
    sorts("a11y.hover-content", body, "mouse=fail half=warn both=clean far=warn scripted=warn");
}

#[test]
fn arrow_keys_reach_a_tooltip_only_where_they_move_the_focus() {
    let widget = |id: &str, role: &str, first: &str, keys: &str| {
        format!(
            "<div role={role} {keys}>{first}<button id={id} class='tool {id}' tabindex=-1>Bow <span class=tip>The front</span></button></div>"
        )
    };
    let roving = |key: &str| format!("onkeydown=\"event.key == '{key}' && event.target.previousSibling.focus()\"");
    let body = [
        "<style>.tip { display: none } .tool:hover .tip, .tool:focus .tip { display: inline }</style>".into(),
        widget("across", "toolbar", "<button>Aft</button>", &roving("ArrowLeft")),
        widget("down", "menu", "<button>Aft</button>", &roving("ArrowUp")),
        widget("stuck", "toolbar", "<button>Aft</button>", ""),
        widget("closed", "toolbar", "<button tabindex=-1>Aft</button>", &roving("ArrowLeft")),
        widget(
            "risky",
            "tablist",
            "<button role=tab>Delete</button>",
            "onkeydown=\"event.key == 'ArrowRight' && fetch('/arrow')\"",
        ),
    ];
    let site = Site::with_body(&format!("{PROSE}{}", body.concat()));
    audit(&site.url("/"), "a11y.hover-content", &["--viewport", "desktop"])
        .expect("a11y.hover-content", "across=clean down=clean stuck=fail closed=fail risky=clean");
    assert!(!site.requests().contains(&"GET /arrow".into()));
}

#[test]
fn an_error_that_is_read_out_must_say_which_field_it_is_about() {
    let form = |id: &str, region: &str, words: &str| {
        format!(
            "<div><form id={id} onsubmit=\"event.preventDefault(); {id}Note.textContent = '{words}'\"><p id={id}Note {region}></p>\
             <label>Name <input></label><label>Pier <input></label><button>Ask</button></form></div>"
        )
    };
    let forms = [
        form("polite", "aria-live=polite", "Enter your name"),
        form("vague", "role=alert", "There is an error"),
        form("muted", "role=status aria-live=off", "Enter your name"),
    ];
    sorts("a11y.form-errors", &forms.concat(), "polite=pass vague=warn muted=warn");
    let beside = "<div><form id=beside onsubmit=\"event.preventDefault(); this[0].insertAdjacentHTML('afterend', '<b role=alert>Required</b>')\">\
        <input aria-label=Name><input aria-label=Pier><button>Ask</button></form></div>";
    sorts(
        "a11y.form-errors",
        &(form("thanks", "role=status", "Your name is on our list") + beside),
        "thanks=skip beside=pass",
    );
}

#[test]
fn a_diagram_may_be_cut_off_but_an_emoji_excuses_no_text() {
    let clipped = |id: &str, role: &str, start: &str| {
        format!(
            "<div id={id} {role} style=overflow:hidden;white-space:nowrap>{start} The north pier lies a mile from the south pier, past the lighthouse</div>"
        )
    };
    let body = [clipped("map", "role=img", ""), clipped("card", "", "<span role=img aria-label=Star>*</span>")];
    sorts("a11y.reflow", &body.concat(), "map=clean card=warn");
}

#[test]
fn only_a_volume_control_that_can_be_used_answers_for_a_sound() {
    let folder = crate::support::repository("tests/cases/outside/sound-volume-control");
    for (control, status) in [
        ("<div role=slider tabindex=0 aria-label=Lautstärke aria-valuenow=5>5</div>", "warn"),
        ("<button>Volume down</button>", "warn"),
        (
            "<input type=range aria-label=Price><button>Volume 2</button><input type=range aria-label=Volume disabled>",
            "fail",
        ),
    ] {
        let page = Site::page(&format!("{PROSE}{control}<audio id=horn src=tone.wav autoplay loop></audio>"));
        let site = Site::new(Some(&folder), json!({"/": page}));
        audit(&site.url("/"), "a11y.motion", &["--viewport", "desktop"])
            .expect("a11y.motion", &format!("horn={status}"));
    }
}

#[test]
fn tab_follows_the_screen() {
    let body = "<p style=overflow:hidden><a href=/a style=float:right>One</a> <a id=floated href=/b style=float:right>Two</a>\
        <section><div><div style=display:flex;flex-direction:column-reverse><button>Low</button><button id=above>High</button></div></div></section>\
        <p dir=rtl><a href=/c>אחד</a> <a id=rtl href=/d>שניים</a><p id=text tabindex=0>Only words</p><input id=first tabindex=2>\
        <pre id=code tabindex=0 style=overflow:auto;width:20px>A long line of code</pre>";
    sorts("a11y.focus-order", body, "floated=warn above=warn rtl=clean text=warn first=warn code=clean");
}

#[test]
fn a_bar_must_not_hide_the_focus() {
    let links = "<p><a href=/fares>Fares</a></p>".repeat(80);
    for (place, padding) in [("top", "scroll-padding-top"), ("bottom", "scroll-padding-bottom")] {
        let bar = format!(
            "<div style='position:fixed;{place}:0;left:0;right:0;height:70px;background:#fff'>Ferry</div>{links}"
        );
        sorts("a11y.focus-obscured", &format!("{bar}<div style=height:99px></div>"), "fail");
        sorts(
            "a11y.focus-obscured",
            &format!("<style>html {{ {padding}: 90px }}</style>{bar}<div style=height:99px></div>"),
            "pass",
        );
    }
}

#[test]
fn a_message_is_announced() {
    let body = "<p><button id=silent onclick=\"plain.textContent = 'Added to your basket'\">Pick</button><p id=plain></p>\
        <p><button id=toast onclick=\"document.body.insertAdjacentHTML('beforeend', '<div class=toast>Two seats are yours</div>')\">Hold</button>\
        <p><button id=live onclick=\"region.textContent = 'Saved'\">Keep</button><p id=region role=status></p>\
        <p><button id=more onclick=\"rest.hidden = false\">More</button><p id=rest hidden>Dogs travel free.</p>";
    sorts("a11y.status", body, "silent=warn toast=warn live=clean more=clean");
}

#[test]
fn an_empty_form_says_in_tied_words_what_is_wrong() {
    let form = |id: &str, answer: &str| {
        format!(
            "<div><form id={id} onsubmit=\"event.preventDefault(); const field = this[0]; {answer}\"><label>Name <input></label><button>Ask</button></form></div>"
        )
    };
    let red = "field.style.borderColor = 'red'";
    let words = "this.insertAdjacentHTML('beforeend', `<p id=${this.id}-error>Enter a name</p>`)";
    let tied = format!("{words}; field.setAttribute('aria-describedby', this.id + '-error')");
    sorts(
        "a11y.form-errors",
        &[form("red", red), form("loose", words), form("tied", &tied)].concat(),
        "red=fail loose=warn tied=pass",
    );

    let others = format!(
        "<form id=native><input required aria-label=Name><button>Ask</button></form>{}",
        form("asks", "fetch('/ask?name=')")
    );
    let site = Site::with_body(&format!(
        "{PROSE}{others}<form id=plain action=/find><input name=who aria-label=Who><button>Ask</button></form>"
    ));
    audit(&site.url("/"), "a11y.form-errors", &[]).expect("a11y.form-errors", "native=pass asks=skip plain=skip");
    assert!(site.requests().iter().all(|request| request == "GET /"), "{:?}", site.requests());
}

#[test]
fn neither_the_focus_nor_a_choice_leaves_the_page() {
    let list = |id: &str, script: &str| {
        format!("<select id={id} aria-label=Pier onchange=\"{script}\"><option>North<option>South</select>")
    };
    let body =
        [list("jumps", "location = '/south'"), list("filters", "history.pushState(0, '', '?pier=south')")].concat();
    sorts("a11y.context-change", &body, "jumps=warn filters=clean");
    sorts("a11y.context-change", "<a href=/a>One</a><input id=eager onfocus=\"location = '/away'\">", "eager=fail");
    sorts("a11y.context-change", "<input id=opens onfocus=\"window.open('/help')\">", "opens=fail");
}

#[test]
fn text_survives_a_narrow_window_a_larger_size_and_wider_spacing() {
    let body = "<p id=wide style=width:480px>The ferry takes bicycles, prams and well-behaved dogs on every crossing.</p>\
        <div id=large style=height:22px;overflow:hidden>Fares</div>\
        <div id=spaced style=width:max-content;max-width:97px;white-space:nowrap;overflow:hidden;font-family:monospace>Winter times</div>\
        <div id=grows style=min-height:30px;overflow:hidden>Piers</div>\
        <div id=dots style=width:90px;white-space:nowrap;overflow:hidden;text-overflow:ellipsis>Summer times</div>";
    let report = sorts("a11y.reflow", body, "wide=fail large=warn spaced=warn grows=clean dots=clean");
    let criteria = ["wide", "large", "spaced"].map(|id| report.findings("a11y.reflow", id)[0]["wcag"][0].clone());
    assert_eq!(criteria, ["1.4.10", "1.4.4", "1.4.12"]);
    sorts("a11y.reflow", "<table style=width:900px><tr><td>North<td>South</table>", "pass");
}

#[test]
fn fields_icons_and_rings_are_read_from_pixels() {
    let icon = |id: &str, fill: &str| {
        format!(
            "<p class={id}><a id={id} href=/ aria-label=Map><svg width=24 height=24><circle cx=12 cy=12 r=8 fill={fill} /></svg></a>"
        )
    };
    let body = format!(
        "<style>#ring:focus {{ outline: 3px solid #ddd }}</style><p class=a><input id=faint style='border:1px solid #ddd'><p class=b><input id=plain>\
         <p class=c><span style='display:inline-block;padding:6px;border:1px solid #333'><input id=wrapped style=border:0></span>{}{}<p><button id=ring>Go</button>",
        icon("pale", "#ccc"),
        icon("dark", "#333")
    );
    sorts("a11y.non-text-contrast", &body, "faint=warn plain=clean wrapped=clean pale=warn dark=clean ring=warn");
}

#[test]
fn what_moves_for_long_can_be_paused() {
    let moving = "<style>@keyframes slide { to { translate: 99px } } #ticker, .spinner { animation: slide 2s infinite } #once { animation: slide 3s }</style>\
        <p id=ticker>Gale warning</p><p id=once>Welcome</p><p id=busy class=spinner>Wait</p>";
    let scripted = "<p id=pushed>High tide</p><script>setInterval(() => pushed.style.marginLeft = Date.now() % 99 + 'px', 30)</script>";
    let prose = PROSE.repeat(6);
    sorts(
        "a11y.motion",
        &format!("{prose}{moving}{scripted}<marquee id=old>News</marquee>"),
        "ticker=warn pushed=warn old=fail once=clean busy=clean",
    );
    sorts("a11y.motion", &format!("{prose}{moving}<button>Pause</button>"), "ticker=warn");
    let heeds = "<style>@media (prefers-reduced-motion: reduce) { * { animation: none !important } }</style>";
    sorts("a11y.motion", &format!("{prose}{moving}{heeds}<button>Pause</button>"), "pass");
}

#[test]
fn styles_that_stand_in_for_markup_are_seen() {
    let prose = "<p>The ferry takes bicycles, prams and dogs on every crossing.</p>";
    let body = format!(
        "<p id=bold><b>Bicycles</b></p>{prose}<div id=big style=font-size:24px>Dogs</div>{prose}<p id=plain>Prams</p>{prose}"
    );
    sorts("a11y.headings", &body, "bold=warn big=warn plain=clean");
    let sentence = "<p>Ask at the pier or read <a id=unseen href=/a style=color:inherit;text-decoration:none>the rules</a> before you go.";
    sorts("a11y.link-in-text", sentence, "unseen=warn");
    let inline = "<div style=display:inline>A</div><div style=display:inline>C</div><div style=display:inline>T</div>";
    let names = format!(
        "<a id=joined href=/ aria-label=ACT>\n{inline}\n</a><button id=spelt aria-label='Pick a color'>Pick a colour</button>"
    );
    sorts("a11y.label-in-name", &names, "joined=clean spelt=clean");
}

#[test]
fn a_finding_names_the_criterion_that_it_breaks() {
    let site = Site::with_body("<p id=low style=color:#aaa>Fares</p><p id=middling style=color:#666>Piers</p>");
    let report = audit(&site.url("/"), "text.contrast", &["--level", "aaa"]);
    assert_eq!(
        ["low", "middling"].map(|id| report.findings("text.contrast", id)[0]["wcag"].clone()),
        [json!(["1.4.3"]), json!(["1.4.6"])]
    );
}
