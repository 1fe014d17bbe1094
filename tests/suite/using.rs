//! Forms, faults and widths, beyond what the cases show.

use serde_json::json;

use crate::support::{Audited, Run, Site, audit, command, repository};

#[test]
fn by_default_no_way_of_sending_a_form_reaches_the_server() {
    let ways = [
        "fetch('/sent/post', {method: 'POST', body: value})",
        "fetch('/sent/query?text=' + encodeURIComponent(value))",
        "fetch('/sent/coded/' + btoa(encodeURIComponent(value)))",
        "fetch('/sent/plain')",
        "navigator.sendBeacon('/sent/beacon', value)",
        "new Image().src = '/sent/picture?text=' + value",
        "location = '/sent/page?text=' + value",
    ];
    let form = |(place, way): (usize, &&str)| {
        format!(
            "<form onsubmit=\"const value = this[0].value; {way}; return false\">\
             <label>Note {place} <input></label><button>Save {}</button></form>",
            ["beans", "peas", "kale", "leeks", "plums", "figs", "pears"][place]
        )
    };
    let scripted: String = ways.iter().enumerate().map(form).collect();
    let site = Site::with_body(&format!(
        "<h1>Notes</h1>{scripted}<form action=/sent/get><label>Title <input name=title></label><button>Add</button></form>"
    ));
    let report = audit(&site.url("/"), "form", &[]);
    let submitted = report.findings("form.submit", "");
    assert_eq!(submitted.iter().filter(|finding| finding["status"] == "pass").count(), 8, "{submitted:?}");
    let sent: Vec<_> = site.requests().into_iter().filter(|request| request.contains("/sent/")).collect();
    assert!(sent.is_empty(), "{sent:?}");
}

#[test]
fn a_real_save_is_listed_and_chooses_no_action_by_the_way() {
    let site = Site::with_body(
        "<h1>Notes</h1><form onsubmit=\"fetch('/notes', {method: 'POST', body: this[1].checked + this[2].value}); return false\">\
         <label>Note <input></label><label><input type=checkbox> Delete the others</label>\
         <select aria-label=Then><option value=''>Choose<option>Delete all</select><button>Save</button></form>",
    );
    let report = audit(&site.url("/"), "form.submit", &["--allow-writes"]);
    assert_eq!(report.0["written"][0]["path"], "/notes");
    let writes: Vec<_> = site.seen().into_iter().filter(|seen| seen.method == "POST").map(|seen| seen.body).collect();
    assert!(!writes.is_empty() && writes.iter().all(|body| body == "false"), "{writes:?}");
}

#[test]
fn a_broken_range_has_its_line_its_picture_and_its_strip_and_is_replayed() {
    let folder = tempfile::tempdir().unwrap();
    let page = repository("tests/cases/widths/overlap-between/a.html");
    let run = |flags: &[&str]| {
        Audited(Run::of(command(folder.path()).arg("audit").args(flags).args(["--offline", "--format=json"])).json())
    };
    let root = format!("--root={}", page.parent().unwrap().display());
    let live =
        run(&[page.to_str().unwrap(), &root, "--only=layout.overlap", "--evidence=saved.json", "--save=report.html"]);
    let overlap = &live.0["findings"][0];
    assert_eq!((&overlap["widths"], &overlap["source"]["file"]), (&json!([[900, 1099]]), &json!("a.html")));
    assert!(folder.path().join(".sitegauge").join(overlap["pictures"][0].as_str().unwrap()).is_file());
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains("left: 36.25%"));
    assert_eq!(run(&["--from-evidence=saved.json"]).0["findings"], live.0["findings"]);
}

#[test]
fn a_link_to_a_route_of_a_served_folder_is_not_broken() {
    let folder = repository("tests/cases/whatif/folder-fallback");
    audit(folder.to_str().unwrap(), "link.status,control.nav", &[]).expect("link.status", "fees=pass leaflet=fail");
}

#[test]
fn a_fault_names_the_line_of_its_request_and_is_repeated_by_a_recheck() {
    let folder = tempfile::tempdir().unwrap();
    let page = |on_failure: &str| {
        let script =
            format!("fetch('tools.json').then(it => it.json()).then(it => tools.append(it), () => {on_failure})");
        let page = format!(
            "<!doctype html><title>Tools</title><h1>Tool library</h1><p id=tools></p><script>\n{script}</script>"
        );
        std::fs::write(folder.path().join("index.html"), page).unwrap();
    };
    std::fs::write(folder.path().join("tools.json"), r#"["Spade"]"#).unwrap();
    page("document.body.replaceChildren()");
    let run = |arguments: &[&str]| Run::of(command(folder.path()).args(arguments));
    let crash = &run(&["audit", ".", "--only=fault.crash", "--offline", "--format=json"]).json()["findings"][0];
    assert_eq!(
        (&crash["source"]["line"], &crash["steps"][0]["fail"]),
        (&json!(2), &json!("GET /tools.json")),
        "{crash}"
    );
    let recheck = || run(&["recheck", crash["fingerprint"].as_str().unwrap(), "--offline"]).exit;
    assert_eq!(recheck(), 1);
    page("tools.append('The tools could not be loaded')");
    assert_eq!(recheck(), 0);
}

#[test]
fn text_is_lost_under_a_box_in_its_own_lines_or_at_a_cut_but_not_behind_glass() {
    let words = "Each plot has a shed, a tap and a heap of its own, which is turned twice a year.";
    let cover = |background: &str| {
        format!("<div style='position: relative; width: 90px; height: 60px; padding-top: 60px; {background}'>Map</div>")
    };
    let glass = "<img alt='' width=90 height=60 style='display: block; position: relative' \
                 src=\"data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>\">";
    let site = Site::with_body(&format!(
        "<style>p {{ width: 300px; margin: 90px 0 0; font: 16px/24px sans-serif }}</style>\
         <p id=under class=a style='height: 0'>{words}</p>{}<p id=behind class=b style='height: 0'>{words}</p>{glass}\
         <p id=menu class=f style='height: 0'>{words}</p>\
         <div style='position: absolute; z-index: 1; padding: 60px 20px 0; background: #eee'>Tools</div>\
         <p id=tight class=c style='line-height: 6px'>{words}</p>\
         <p id=cut class=d style='height: 31px; overflow: hidden'>{words}</p>\
         <p id=folded class=e style='height: 24px; overflow: hidden'>{words}</p>",
        cover("background: #036")
    ));
    audit(&site.url("/"), "layout.overlap,layout.clipped", &["--viewport=desktop"])
        .expect("layout.overlap", "under=fail tight=fail behind=clean menu=clean")
        .expect("layout.clipped", "cut=fail folded=clean");
}

#[test]
fn text_is_lost_across_a_bar_or_a_field_and_a_control_at_a_cut_but_a_floating_label_is_meant() {
    let bar = "<div role=progressbar aria-valuenow=9 style='height: 8px; background: #36c'></div>";
    let site = Site::with_body(&format!(
        "<style>section {{ position: relative; width: 300px; margin-top: 40px }} p {{ margin: 0; font: 16px/24px sans-serif }}</style>\
         <section class=a>{bar}<p id=crossed style='position: relative; top: -16px'>Plots that are let</p></section>\
         <section class=b>{bar}<p id=below>Plots that are free</p></section>\
         <section class=c><label id=floating style='position: absolute; top: -10px; left: 8px'>Your plot</label><input></section>\
         <section class=d><p id=buried style='height: 24px; width: 130px'>Each plot has a shed and a tap</p>\
           <b style='position: relative; \
           display: block; height: 60px; padding-left: 200px; background: #036'>Map</b></section>\
         <section class=e style='overflow: hidden'><input id=half style='margin-left: 200px; width: 200px'></section>\
         <section class=f style='overflow: hidden'><input id=edge style='width: 100%'></section>\
         <section class=i style='height: 24px; background: #036; color: white'><p>Shed</p><p id=white>Padlock</p></section>\
         <section class=j style='background: #eee'><p id=lifted style='position: relative; top: -14px'>Compost</p></section>\
         <section class=g style='transform: translateX(9px)'>\
           <p id=moved style='width: 60px; overflow: hidden'>Membership</p></section>\
         <section class=h style='overflow: hidden'><p id=parked style='transform: translateX(270px)'>Membership</p></section>"
    ));
    audit(&site.url("/"), "layout.overlap,layout.clipped", &["--viewport=desktop"])
        .expect("layout.overlap", "crossed=fail buried=fail below=clean floating=clean")
        .expect("layout.clipped", "half=fail white=fail lifted=fail moved=fail edge=clean parked=clean");
}

#[test]
fn a_page_that_folds_only_on_a_resize_is_swept_as_a_phone_would_load_it() {
    let site = Site::with_body(
        "<meta name=viewport content='width=device-width'><style>body { display: flex } .folded nav { display: none }</style>\
         <nav style='flex: 0 0 260px'>Plots</nav><p id=fee style='flex: 1; min-width: 0; overflow: hidden'>Membership</p>\
         <script>onresize = () => innerWidth < 480 && document.body.classList.add('folded')</script>",
    );
    audit(&site.url("/"), "layout.clipped", &[]).expect("layout.clipped", "fee=fail");
}
