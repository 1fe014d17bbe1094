//! The events job.

mod applications;
#[cfg(unix)]
mod dev_server;

use serde_json::{Value, json};

use crate::support::{Run, Site, cases, command, job};

const TRACK: &str = "<script>function t(name){console.debug('%cDEBUG: track','color:red',{a:1,b:2,c:3,d:{},e:5,slide:'home',type:'button',name})}</script>";

fn read(site: &Site, flags: &[&str]) -> Value {
    job(&[&["events", &site.url("/")], flags].concat()).json()
}

/// Each event as `name=label`, with the label of every element that fired it.
fn fired(report: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let events = report["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| format!("{}={}", text(&event["name"]), labels(&event["elements"]).join("+")));
    events.collect()
}

fn labels(controls: &Value) -> Vec<&str> {
    controls.as_array().unwrap().iter().map(|control| control["target"]["label"].as_str().unwrap()).collect()
}

#[test]
fn event_cases() {
    cases::run_group("events");
}

#[test]
fn every_control_is_reached_whatever_earlier_clicks_did() {
    let site = Site::with_body(&format!(
        "{TRACK}<button onclick=\"t('open');m.hidden=false\">Open</button>
         <div id=m hidden style='position:fixed;inset:0;background:#fff'>
           <button onclick=\"t('save');m.hidden=true\">Save</button><button onclick=\"t('help')\">Help</button></div>
         <button onclick=\"t('hide');p.hidden=true\">Hide</button><p id=p><button onclick=\"t('inner')\">Inner</button></p>
         <button onclick=\"t('route');history.pushState(0,'','/next');document.body.innerHTML='<button>Other page</button>'\">Route</button>
         <button onclick=\"t('add');this.after(l.content.cloneNode(true))\">Add</button>
         <template id=l><a href=/away onclick=\"t(pathname.slice(1))\">Away</a></template>
         <button onclick=\"confirm('Sure?')||t('leave');location='/gone'\">Leave</button>
         <button disabled onclick=\"t('no')\">Off</button><button hidden onclick=\"t('no')\">Hidden</button>"
    ));
    let report = read(&site, &[]);
    let expected = [
        "add=Add",
        "away=Away",
        "help=Help",
        "hide=Hide",
        "inner=Inner",
        "leave=Leave",
        "open=Open",
        "route=Route",
        "save=Save",
    ];
    assert_eq!(fired(&report), expected, "{report:#}");
    assert_eq!(
        (&report["clicked"], &report["fired_twice"], &report["not_tested"]),
        (&json!(9), &json!([]), &json!([]))
    );
    assert!(site.requests().iter().all(|request| request == "GET /"), "{:?}", site.requests());
}

#[test]
fn late_and_unprompted_events_go_to_their_own_cause() {
    let site = Site::with_body(&format!(
        "{TRACK}<button onclick=\"setTimeout(()=>t('late'),900)\">Slow</button>
         <button onclick=\"setTimeout(()=>{{}},450)\">Quiet</button><button onclick=\"t('echo');t('echo')\">Twice</button>
         <button onclick=\"batch.push({{type:'track',event:'batched',anonymousId:'a',timestamp:new Date}})\">Batch</button>
         <button onclick=\"gtag('event','called')\">Call</button>
         <script>(function beat(){{t('beat');setTimeout(beat,100)}})()
         const batch=[];addEventListener('pagehide',()=>navigator.sendBeacon('/v1/b',JSON.stringify({{batch}})))
         window.dataLayer=window.dataLayer||[];function gtag(){{dataLayer.push(arguments)}}
         const push=dataLayer.push;dataLayer.push=function(){{return push.apply(dataLayer,arguments)}}
         fetch('/api/event',{{method:'POST',body:JSON.stringify({{n:'pageview',u:'/',d:'a'}})}})</script>"
    ));
    let report = read(&site, &[]);
    assert_eq!(fired(&report), ["called=Call", "pageview=", "batched=Batch", "beat=", "echo=Twice", "late=Slow"]);
    assert_eq!((labels(&report["untracked"]), labels(&report["fired_twice"])), (vec!["Quiet"], vec!["Twice"]));
    assert_eq!(site.requests(), ["GET /"]);
}

#[test]
fn the_push_that_creates_the_data_layer_counts() {
    let site = Site::with_body(
        "<button onclick=\"(window.dataLayer=window.dataLayer||[]).push({event:'first'})\">Go</button>",
    );
    assert_eq!(fired(&read(&site, &[])), ["first=Go"]);
}

#[test]
fn safe_mode_and_selectors_decide_what_is_clicked() {
    let site = Site::with_body(&format!(
        "{TRACK}<button id=d onclick=\"t('erase');fetch('/erase',{{method:'POST'}})\">Delete account</button>
         <b class=tile onclick=\"t('tile')\">Tile</b>"
    ));
    let usual = read(&site, &["--click", ".tile", "--click", ".gone"]);
    assert_eq!((fired(&usual), labels(&usual["not_tested"])), (vec!["tile=Tile".into()], vec!["Delete account"]));
    assert!(usual["warnings"].as_array().unwrap().contains(&json!("the selector .gone found no element")));
    assert_eq!(fired(&read(&site, &["--click-only", "button", "--allow", "#d"])), ["erase=Delete account"]);
    assert!(!site.requests().contains(&"POST /erase".into()));
    let refused = job(&["events", &site.url("/"), "--click", "a["]);
    assert!(refused.exit == 2 && refused.stderr.contains("'a[' is not a CSS selector"), "{}", refused.stderr);
}

#[test]
fn a_plan_sets_the_exit_status_and_both_reports_are_saved() {
    let site = Site::with_body(&format!(
        "{TRACK}<button onclick=\"t('book')\">Book</button><button onclick=\"t('link')\">More</button>"
    ));
    let folder = tempfile::tempdir().unwrap();
    let run = |plan: &str| {
        std::fs::write(folder.path().join("plan.csv"), plan).unwrap();
        Run::of(command(folder.path()).args([
            "events",
            &site.url("/"),
            "--offline",
            "--plan",
            "plan.csv",
            "--out",
            "out",
        ]))
    };
    let met = run("\u{feff}Slide;Type;Name\r\n;;\r\nhome;button;book\r\n");
    assert!(
        met.exit == 0 && met.stdout.ends_with("1 event from 2 controls on 1 page; 1 AMBIGUOUS\n"),
        "{}",
        met.stdout
    );
    let mut saved: Vec<_> = folder.path().join("out").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    saved.sort();
    assert_eq!(std::fs::read_to_string(&saved[0]).unwrap(), "slide,type,name\nhome,button,book\n");
    assert!(std::fs::read_to_string(&saved[1]).unwrap().contains("| / | home | button | link | generic-name |"));
    let missed = run("slide,type,name\nhome,button,call\n");
    assert!(missed.exit == 1 && missed.stdout.contains("1 missing, 1 unplanned"), "{}", missed.stdout);
}

#[test]
fn the_exit_status_of_events_follows_fail_on() {
    let site =
        Site::with_body(&format!("{TRACK}<button onclick=\"t('order')\">Order</button><button>Untracked</button>"));
    let folder = tempfile::tempdir().unwrap();
    let plan = folder.path().join("plan.csv");
    std::fs::write(&plan, "slide,type,name\nhome,button,never-fired\n").unwrap();
    let plan = plan.to_str().unwrap();
    let exit = |flags: &[&str]| job(&[&["events", &site.url("/")], flags].concat()).exit;
    assert_eq!([exit(&[]), exit(&["--fail-on=warn"])], [0, 1]);
    assert_eq!([exit(&["--plan", plan]), exit(&["--plan", plan, "--fail-on=never"])], [1, 0]);
}

#[tokio::test]
async fn a_report_that_cannot_be_saved_is_still_given() {
    let site = Site::with_body(&format!("{TRACK}<button onclick=\"t('order')\">Order</button>"));
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out");
    let options = sitegauge::Options::new().offline(true).out(&out).on_progress(move |progress| {
        if matches!(progress, sitegauge::Progress::PageDone { .. }) {
            // A folder that is merely gone would be made again.
            std::fs::remove_dir_all(&out).and_then(|()| std::fs::write(&out, "")).unwrap();
        }
    });
    let report = sitegauge::events::Events::new().target(site.url("/")).options(options).run().await.unwrap();
    assert_eq!(report.events[0].name, "order");
    assert!(report.files.is_empty());
    assert!(report.warnings.iter().any(|warning| warning.starts_with("cannot write")), "{:?}", report.warnings);
}
