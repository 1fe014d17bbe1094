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
