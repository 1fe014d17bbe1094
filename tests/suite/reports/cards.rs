//! What a reader makes of the HTML reports.

use std::path::Path;

use serde_json::json;

use super::{Visitor, run};
use crate::support::Site;

/// Serves the folder's `saved/index.html`, beside a page to leave it for.
fn saved(folder: &Path) -> Site {
    Site::new(Some(&folder.join("saved")), json!({"/elsewhere": Site::page("Elsewhere")}))
}

#[tokio::test]
async fn the_log_finds_a_shared_fault_on_each_of_its_pages_also_after_back() {
    let page = Site::page("<a href=/cards>Cards</a> <img id=logo src=/logo.svg width=40 height=40>");
    let site = Site::new(None, json!({"/": page, "/cards": page}));
    let folder = tempfile::tempdir().unwrap();
    let flags = "--crawl --engine http --offline --only a11y.image-alt,page.load --save saved/index.html";
    run(folder.path(), &format!("audit {} {flags}", site.url("/")));
    let saved = saved(folder.path());
    let visitor = Visitor::open(&saved.url("/")).await;
    visitor.choose("#log label:nth-of-type(2) select", "a11y.image-alt").await;
    visitor.choose("#log label:nth-of-type(3) select", "/cards").await;
    visitor.see("#log [role=status]", "1 of 1 rows").await;
    visitor.see("#log tbody", "#logo").await;
    visitor.leave_and_return("/elsewhere").await;
    visitor.see("#log label:nth-of-type(3) option:checked", "/cards").await;
    visitor.see("#log [role=status]", "1 of 1 rows").await;
}

#[tokio::test]
async fn the_slider_of_a_comparison_holds_after_back() {
    let site = Site::new(None, json!({"/": Site::page("<h1>Plots</h1>"), "/design": Site::page("<h2>Plots</h2>")}));
    let folder = tempfile::tempdir().unwrap();
    let compare =
        format!("compare {} {} --offline --viewport mobile --format html", site.url("/"), site.url("/design"));
    std::fs::create_dir(folder.path().join("saved")).unwrap();
    std::fs::write(folder.path().join("saved/index.html"), run(folder.path(), &compare).stdout).unwrap();
    let saved = saved(folder.path());
    let visitor = Visitor::open(&saved.url("/")).await;
    visitor.choose("[type=range]", "20").await;
    visitor.leave_and_return("/elsewhere").await;
    visitor.ask("has", json!("section[style*='20%']")).await;
}

#[tokio::test]
async fn a_card_boxes_no_blank_shows_a_whole_page_and_tells_its_places_apart() {
    let link =
        "<div><div><div><p><a class=icon href=/ style='display:block;width:40px;height:40px'></a></div></div></div>";
    let site = Site::with_body(&format!("<h1>Plots</h1>{}<script>missing()</script>", link.repeat(3)));
    let folder = tempfile::tempdir().unwrap();
    let flags = "--offline --viewport desktop --only a11y.name,page.script-error --save saved/index.html";
    run(folder.path(), &format!("audit {} {flags}", site.url("/")));
    let saved = saved(folder.path());
    let visitor = Visitor::open(&saved.url("/")).await;
    let places = visitor.see("#check-2 .places", "a").await;
    assert!(places.contains("div:nth-of-type(2)") && places.contains("div:nth-of-type(3)"), "{places}");
    visitor.see("#check-1 figcaption", "The page").await;
    assert_eq!(visitor.ask("count", json!(".card img")).await, 1);
}

/// Audits a folder with these files, and opens the HTML report.
async fn report_on(files: &[(&str, &str)], flags: &str) -> (Visitor, Site, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("site")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join("site").join(name), text).unwrap());
    run(folder.path(), &format!("audit site --offline --save saved/index.html {flags}"));
    let saved = saved(folder.path());
    (Visitor::open(&saved.url("/")).await, saved, folder)
}

#[tokio::test]
async fn a_link_to_a_missing_route_is_one_card_with_its_line() {
    let script = "const links = [\n  ['Plots', '/'],\n  ['Fees', '/fee'],\n]\n\
        const draw = () => out.innerHTML = location.pathname === '/' ? '<h1>Plots</h1>' : '<h1>Page not found</h1>'\n\
        for (const [name, to] of links) menu.append(Object.assign(document.createElement('a'), {href: to, textContent: name, \
        onclick() { history.pushState(0, '', to); draw(); return false }}), ' ')\ndraw()";
    let page =
        "<!doctype html><title>Plots</title><nav id=menu></nav><main id=out></main><script src=/app.js></script>";
    let flags = "--crawl --viewport desktop --only link.status,control.nav,page.error-screen";
    let (visitor, _site, _folder) = report_on(&[("index.html", page), ("app.js", script)], flags).await;
    let card = visitor.see(".card", "app.js:3").await;
    assert!(card.contains("“Fees”") && card.contains("control.nav and page.error-screen"), "{card}");
    assert_eq!(visitor.ask("count", json!(".card")).await, 1);
}

#[tokio::test]
async fn a_wide_card_is_blamed_and_boxed_and_its_picture_enlarges() {
    let page = "<!doctype html><title>Plots</title><meta name=viewport content='width=device-width'>\
        <header style='position: fixed; top: 0; left: 0; width: 100%'>The allotments of the old harbour\
        <button class='theme--light' aria-label='Toggle navigation' onclick='drawer.hidden = !drawer.hidden'>+</button>\
        <nav id=drawer hidden><a href=/ >Plots</a></nav></header>\n\
        <p id=card style='margin-top: 1200px; width: 620px'>Each plot has a shed, a tap and a heap of its own.</p>";
    let flags = "--only layout.overflow,layout.adapts,control.menu";
    let (visitor, _site, _folder) = report_on(&[("index.html", page)], flags).await;
    assert_eq!(visitor.ask("count", json!(".card")).await, 2);
    for check in ["#check-1", "#check-2"] {
        assert!(!visitor.see(&format!("{check} .places"), "#card").await.contains("header"));
        visitor.see(&format!("{check} figcaption"), "Each plot").await;
    }
    visitor.see("#log tbody", "it reveals 1 link").await;
    visitor.click(".enlarge").await;
    visitor.ask("has", json!("dialog[open] img")).await;
}

#[tokio::test]
async fn the_map_the_log_and_the_checklist_give_each_place_with_its_way() {
    let page = "<!doctype html><title>Plots</title><h1>Plots</h1><button onclick=booking.showModal()>Book</button>\
        <button>Show fees</button><button>Delete all</button><dialog id=booking><h2>Booking</h2><button>Show days</button>\
        <button onclick=booking.close()>Close</button></dialog>";
    let (visitor, site, _folder) = report_on(&[("index.html", page)], "--viewport desktop --only control.button").await;
    let state = visitor.see("#map .states .states .state", "click \"Book\"").await;
    assert!(state.contains("control.button ×1"), "{state}");
    visitor.see("#map .state", "Stopped at “Delete all”").await;
    assert_eq!(visitor.ask("count", json!("#map img")).await, 2);
    visitor.see("#log tbody", "after you click \"Book\"").await;
    assert!(visitor.see("#checklist", "Show fees").await.contains("Show days"));
    super::assert_passes_own_audit(&site.url("/"));
}

#[tokio::test]
async fn a_comparison_marks_each_mismatch_apart_in_every_view_and_quotes_the_property_as_written() {
    let folder = tempfile::tempdir().unwrap();
    let page = |rules: &str, more: &str| {
        format!("<!doctype html><title>Plots</title><style>\n{rules}</style><h1>Plots</h1><p>Sheds</p>{more}")
    };
    let write = |name: &str, text: String| std::fs::write(folder.path().join(name), text).unwrap();
    write("actual.html", page("p { margin-top: 60px;\ncolor: #c00 }", ""));
    write("design.html", page("", "<h2>Opening hours</h2>"));
    std::fs::create_dir(folder.path().join("saved")).unwrap();
    write("saved/index.html", run(folder.path(), "compare actual.html design.html --offline --format html").stdout);
    let saved = saved(folder.path());
    let visitor = Visitor::open(&saved.url("/")).await;
    assert!(!visitor.see("ol", "set margin-top: ").await.contains("block-start"));
    visitor.see("section h2", "1440 px").await;
    assert_eq!(visitor.ask("count", json!("[id^=missing-]")).await, 3);
    visitor.click("[value=slider]").await;
    assert_eq!(visitor.ask("style", json!([".pictures", "width", "::after"])).await, "2px");
    visitor.click("[value=side]").await;
    visitor.click("[value=markers]").await;
    for number in 1..=3 {
        visitor.click(&format!("#mismatch-{number} a")).await;
        visitor.click(".box:target a").await;
        visitor.ask("has", json!(format!("#mismatch-{number}:target"))).await;
    }
}

#[tokio::test]
async fn a_card_names_a_failed_request_and_says_why_it_has_no_line() {
    let page = Site::page("<h1>Plots</h1><button onclick=\"fetch('/status')\">Show status</button>");
    let site = Site::new(None, json!({"/": page, "/status": {"status": 500}}));
    let folder = tempfile::tempdir().unwrap();
    let flags = "--offline --root . --viewport desktop --only control.button --save saved/index.html";
    run(folder.path(), &format!("audit {} {flags}", site.url("/")));
    let saved = saved(folder.path());
    let card = Visitor::open(&saved.url("/")).await.see(".card", "GET /status: HTTP 500").await;
    assert!(card.contains("No line: no single tag") && !card.contains("handler"), "{card}");
}

#[tokio::test]
async fn a_specimen_shows_a_shadow_on_a_light_ground_of_its_own() {
    let site =
        Site::with_body("<h1>Plots</h1><p style='padding: 16px; box-shadow: 0 4px 12px #0003'>Sheds and taps</p>");
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("saved")).unwrap();
    let specimen = run(folder.path(), &format!("tokens {} --offline --format html", site.url("/"))).stdout;
    std::fs::write(folder.path().join("saved/index.html"), specimen).unwrap();
    let saved = saved(folder.path());
    let visitor = Visitor::open(&saved.url("/")).await;
    assert_eq!(
        visitor.ask("style", json!([":has(> [style^=box-shadow])", "background-color"])).await,
        "rgb(244, 245, 247)"
    );
}
