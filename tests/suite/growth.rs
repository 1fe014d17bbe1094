//! Pages with many frames or rows: their controls cost few loads, and no result depends on another.

use serde_json::json;

use crate::support::{Audited, Site, audit};

/// The report on a page with this body, and how often the page was loaded for it.
fn audited(body: &str, only: &str) -> (Audited, usize) {
    let site = Site::new(None, json!({"/": Site::page(body)}));
    let report = audit(&site.url("/"), only, &["--viewport=desktop"]);
    (report, site.seen().iter().filter(|request| request.path == "/").count())
}

/// A table of 24 rows, whose buttons have the ids `b0` to `b23`.
fn table(handler: impl Fn(usize) -> &'static str) -> String {
    let row = |at| format!("<tr><td>Plot {at}<td><p><button id=b{at} onclick=\"{}\">Water</button>", handler(at));
    format!("<h1>Plots</h1><p id=note>Dry</p><table>{}</table>", (0..24).map(row).collect::<String>())
}

#[test]
fn clicks_that_stay_in_their_rows_share_a_load() {
    let (report, loads) =
        audited(&table(|at| if at == 9 { "" } else { "this.textContent = 'Done'" }), "control.button");
    report.expect("control.button", "b0=pass b9=fail b10=pass b23=pass");
    assert!(loads < 8, "{loads} loads");
}

#[test]
fn a_click_that_leaves_its_row_is_judged_on_a_clean_page() {
    let handler = |at| match at {
        ..20 => "this.textContent = 'Done'; window.isWet = true",
        _ => "if (window.isWet) note.textContent = 'Wet'",
    };
    audited(&table(handler), "control.button").0.expect("control.button", "b19=pass b20=fail b21=fail");
}

#[test]
fn a_state_in_one_frame_holds_nothing_of_the_others() {
    let frame = |at| {
        let note = format!("this.insertAdjacentHTML(`afterend`, `<p id=n{at} style=color:silver>Booked {at}</p>`)");
        format!("<iframe title=Plot srcdoc=\"<button onclick='{note}'>Plot {at}</button>\"></iframe>")
    };
    let (report, loads) = audited(&(0..12).map(frame).collect::<String>(), "control.button,text.contrast");
    for at in 0..12 {
        let found = report.findings("text.contrast", &format!("n{at}"));
        assert_eq!(found.len(), 1, "{at}: {found:#?}");
        assert!(found[0]["via"].to_string().contains(&format!("Plot {at}\"")), "{}", found[0]);
    }
    assert!(loads < 12, "{loads} loads");
}
