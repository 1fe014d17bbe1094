use sitegauge_engine_http::parse_html;

use super::*;

fn snapshot(body: &str) -> Snapshot {
    parse_html(body, &"http://localhost/".parse().unwrap()).unwrap()
}

/// The ids of the best matches.
fn best(body: &str, name: &str, kind: Kind) -> String {
    let snapshot = snapshot(body);
    let matches = by_name(&snapshot, name, kind).into_iter().next().map(|matches| matches.1).unwrap_or_default();
    matches.iter().map(|node| node.attr("id").unwrap_or("?")).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_closest_name_wins() {
    let buttons = "<button id=a>Save and close</button><button id=b>SAVE…</button><button id=c>Save</button>";
    assert_eq!(best(buttons, "Save", Kind::Control), "c");
    assert_eq!(best(buttons, "save", Kind::Control), "b c");
    assert_eq!(best(buttons, "and close", Kind::Control), "a");
    assert_eq!(best(buttons, "Sav", Kind::Control), "");
    assert_eq!(best("<button id=a>保存して閉じる</button><button id=b>+</button>", "保存", Kind::Control), "a");
    assert_eq!(best("<button id=a>-</button><button id=b>+</button>", "+", Kind::Control), "b");
}

#[test]
fn a_step_matches_only_what_shows_and_what_it_can_act_on() {
    let page = "<h1 id=h>Email</h1><button id=b>Email</button><button hidden>Email</button>\
                <label for=f>Email *</label><input id=f><label><input type=checkbox id=t> Email</label>";
    assert_eq!(best(page, "Email", Kind::Field), "f");
    assert_eq!(best(page, "Email", Kind::Toggle), "t");
    assert_eq!(best("<h1>Sign in</h1><button id=b><b>Sign in</b></button>", "Sign in", Kind::Control), "b");
    assert_eq!(best("<main inert><button>OK</button></main><button id=b>OK, go</button>", "OK", Kind::Control), "b");
}

#[test]
fn text_is_found_in_its_innermost_element_and_across_inline_ones() {
    let page = "<div><p id=p>See you on <b id=b>Saturday</b>.</p></div>";
    assert_eq!(best(page, "See you on Saturday", Kind::Anything), "p");
    assert_eq!(best(page, "Saturday", Kind::Anything), "b");
}

#[test]
fn a_combobox_answers_to_its_label_whatever_it_holds() {
    let page = "<span id=l>Role</span><div id=c role=combobox aria-labelledby='l c'>Admin</div>\
                <select id=s aria-label='Role of the team'></select>";
    assert_eq!(best(page, "Role", Kind::Choice), "c");
}

#[test]
fn the_nearest_names_are_offered() {
    let page = snapshot("<a href=/>Home</a><button>Back</button><button>Next</button><p>Nexxt to it</p>");
    assert_eq!(nearest_names(&page, "Nexxt", Kind::Control)[0], "Next");
}

#[test]
fn only_known_prefixes_are_selectors() {
    assert_eq!(Locator::parse("css= #a"), Locator::Css("#a".into()));
    assert_eq!(Locator::parse("a=b"), Locator::Name("a=b"));
    assert!(matches!(Locator::parse("testid=a\"b"), Locator::Css(css) if css.starts_with("[data-testid=\"a\\\"b\"]")));
}
