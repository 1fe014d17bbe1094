//! Logins and journeys, in all four jobs.

mod login;
mod rotation;
mod steps;

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Audited, Run, Site, cases, command};

/// A working folder with a `sitegauge.toml`.
struct Project(TempDir);

impl Project {
    fn new(settings: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("sitegauge.toml"), settings).unwrap();
        Self(folder)
    }

    /// With one journey, named `trip`.
    fn with_steps(steps: &str) -> Self {
        Self::new(&format!("[[journey]]\nname = 'trip'\nsteps = [\n{steps}\n]"))
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.run_with(arguments, &[])
    }

    fn run_with(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Run {
        let mut command = command(self.path());
        Run::of(command.args(arguments).args(["--format", "json", "--offline"]).envs(environment.iter().copied()))
    }

    fn audit(&self, site: &Site, only: &str, flags: &[&str]) -> Audited {
        Audited(self.run(&[&["audit", &site.url("/"), "--only", only], flags].concat()).json())
    }
}

fn times(site: &Site, request: &str) -> usize {
    site.requests().iter().filter(|seen| *seen == request).count()
}

#[test]
fn steps_upload_drag_double_click_go_back_and_reload() {
    let site = Site::with_body(
        "<h1>Plots</h1><label>Plan <input type=file onchange='files[0].text().then(text => said.append(text))'></label>\
         <p draggable=true>Spade</p><p ondragover=event.preventDefault() ondrop='said.append(\" dropped\")'>Shed</p>\
         <button ondblclick='said.append(\" twice\"); history.pushState(null, \"\", \"?open\")'>Row</button><p id=said></p>\
         <script>onpopstate = () => said.append(' back')</script>",
    );
    let steps = "{ upload = 'Plan', with = 'plan.txt' }, { expect = 'beans' }, { drag = 'Spade', with = 'Shed' },\
                 { double-click = 'Row' }, { expect = 'url', with = '?open' }, { back = true },\
                 { expect = 'css=#said', with = 'beans dropped twice back' }, { reload = true }, { expect = 'beans', count = 0 }";
    let project = Project::with_steps(steps);
    std::fs::write(project.path().join("plan.txt"), "beans").unwrap();
    project.audit(&site, "journey.step", &[]).expect("journey.step", "pass");
}

/// A page whose dialog has a note in this colour.
fn page_with_dialog(colour: &str) -> Value {
    Site::page(&format!(
        "<h1>Plots</h1><button onclick='terms.showModal()'>Terms</button>\
         <dialog id=terms><p id=note style='color:{colour}; font: 31px serif'>Rent is due in March</p></dialog>"
    ))
}

#[test]
fn the_cases_pass() {
    cases::run_group("journeys");
}

#[test]
fn a_state_is_reached_where_a_phone_hides_the_way_and_its_pages_faults_are_not_repeated() {
    let site = Site::with_body(
        "<style>@media (max-width: 500px) { #open { display: none } }</style><p id=faint style=color:#ccc>Open daily</p>\
         <button id=open onclick='wide.hidden = false'>Plan</button><p id=wide hidden style=width:600px>The plots</p>",
    );
    let report = Project::with_steps("{ click = 'Plan' }").audit(&site, "journey,layout.overflow,text.contrast", &[]);
    report.expect("journey.step", "pass").expect("layout.overflow", "fail");
    let faint = report.findings("text.contrast", "faint");
    assert!(report.0["complete"] == true && faint.len() == 1 && faint[0]["journey"].is_null(), "{}", report.0);
}

#[test]
fn a_failed_step_has_its_line_and_picture_and_never_reads_as_a_pass() {
    let site = Site::with_body("<button id=one>Edit</button><button id=two>Edit</button>");
    let project = Project::with_steps("{ click = 'Edit' }");
    let report = project.audit(&site, "journey", &[]);
    let failure = report.expect("journey.step", "fail").findings("journey.step", "")[0];
    let said = failure["actual"].as_str().unwrap();
    assert!(said.contains("line 4") && said.contains("css=#one") && said.contains("css=#two"), "{said}");
    assert!(project.path().join(".sitegauge").join(failure["pictures"][0].as_str().unwrap()).is_file());
    let unchecked = project.run(&["audit", &site.url("/"), "--only", "page.load"]);
    assert!(unchecked.exit == 2 && unchecked.json()["complete"] == false);
}

#[test]
fn a_finding_in_a_state_is_rechecked_there() {
    let project = Project::with_steps("{ click = 'Terms' }");
    let recheck = |colour: &str, before: Option<&str>| {
        std::fs::write(project.path().join("index.html"), page_with_dialog(colour)["body"].as_str().unwrap()).unwrap();
        match before {
            Some(fingerprint) => project.run(&["recheck", fingerprint]),
            None => project.run(&["audit", ".", "--only", "text.contrast", "--no-explore", "--viewport", "laptop"]),
        }
    };
    let report = Audited(recheck("#ddd", None).json());
    let fingerprint = report.findings("text.contrast", "note")[0]["fingerprint"].as_str();
    assert_eq!([recheck("#ddd", fingerprint).exit, recheck("#222", fingerprint).exit], [1, 0]);
}

#[test]
fn a_write_is_sent_only_by_a_step_that_says_so_and_once_in_all_shards() {
    let form = "<form method=post action=/order onsubmit='return confirm(\"Sure?\")'><button>Buy now</button></form>\
                <button onclick=\"fetch('/keep', {method: 'POST'})\">Keep</button>";
    let thanks = Site::page("<h1>Thank you</h1><button id=dead>Print</button>");
    let site = Site::new(None, json!({"/": Site::page(form), "/order": thanks}));
    let project =
        Project::with_steps("{ click = 'Keep' }, { click = 'Buy now', writes = true }, { wait = 'Thank you' }");
    let report = project.audit(&site, "journey,control.button,a11y,layout", &["--shard", "1/2"]);
    report.expect("journey.step", "pass");
    let buttons = report.findings("control.button", "");
    assert!(buttons.iter().filter(|finding| finding["journey"] == "trip").all(|finding| finding["status"] == "skip"));
    project.audit(&site, "journey", &["--shard", "2/2"]);
    assert_eq!([times(&site, "POST /order"), times(&site, "POST /keep")], [1, 0]);
}

#[tokio::test]
async fn off_this_machine_a_journey_that_writes_runs_only_when_it_is_named() {
    struct ToLoopback;
    #[sitegauge::async_trait]
    impl sitegauge::engine::Resolver for ToLoopback {
        async fn resolve(&self, _: &str) -> std::io::Result<Vec<std::net::IpAddr>> {
            Ok(vec![std::net::Ipv4Addr::LOCALHOST.into()])
        }
    }
    let site = Site::with_body("<button onclick=\"fetch('/order', {method: 'POST'})\">Order</button>");
    let project = Project::with_steps("{ click = 'Order', writes = true }");
    let options = sitegauge::Options::new().offline(true).resolver(std::sync::Arc::new(ToLoopback)).out(project.path());
    let settings = sitegauge::Settings::load(project.path().join("sitegauge.toml")).unwrap().starting_from(options);
    let audit = settings.audit().unwrap().target(format!("http://shop.test:{}/", site.port)).only("journey");
    let unnamed = audit.clone().run().await.unwrap();
    assert!(unnamed.complete && unnamed.counts.skip == 1 && times(&site, "POST /order") == 0, "{unnamed:?}");
    let named = audit.journey(sitegauge::Journey::new("order").click("Order").writes()).run().await.unwrap();
    assert!(named.counts.pass == 1 && times(&site, "POST /order") == 1, "{named:?}");
}

#[test]
fn a_baseline_holds_the_states_and_tokens_are_read_in_them() {
    let site = Site::new(None, json!({"/old": page_with_dialog("#222222"), "/new": page_with_dialog("#b91c1c")}));
    let project = Project::with_steps("{ click = 'Terms' }");
    assert_eq!(project.run(&["baseline", "save", "plots", &site.url("/old"), "--viewport", "laptop"]).exit, 0);
    let comparison = project.run(&["compare", &site.url("/new"), "baseline:plots"]).json();
    let [mismatch] = &comparison["mismatches"].as_array().unwrap()[..] else { panic!("{comparison}") };
    assert!(mismatch["journey"] == "trip" && mismatch["target"]["selector"] == "#note", "{mismatch}");
    let has_note = |flags: &[&str]| {
        let report = project.run(&[&["tokens", &site.url("/new")], flags].concat()).json();
        report["palette"].to_string().contains("#b91c1c")
    };
    assert!(has_note(&[]) && !has_note(&["--no-journeys"]));
}

#[test]
fn events_are_kept_when_a_step_leaves_the_page() {
    let script = "<script>dataLayer = []</script>";
    let first = format!(
        "{script}<label>Code <input id=code oninput='go.hidden = false'></label>\
         <a id=go hidden href=/next onclick=\"dataLayer.push({{event: 'begin_checkout'}})\">Checkout</a>"
    );
    let second = format!("{script}<button onclick=\"dataLayer.push({{event: 'add_shipping'}})\">Post it</button>");
    let site = Site::new(None, json!({"/": Site::page(&first), "/next": Site::page(&second)}));
    let project = Project::with_steps("{ fill = 'Code', with = 'A' }, { click = 'Checkout' }, { click = 'Post it' }");
    let report = project.run(&["events", &site.url("/")]).json();
    let told =
        |event: &Value| format!("{} {} {}", event["name"], event["slide"], event["elements"][0]["target"]["label"]);
    let events: Vec<_> = report["events"].as_array().unwrap().iter().map(told).collect();
    assert_eq!(events, [r#""begin_checkout" "/" "Checkout""#, r#""add_shipping" "/next" "Post it""#], "{report}");
}

#[test]
fn wait_for_holds_the_audit_until_its_element_shows() {
    let late = "<h1>Plots</h1><p>We look after sixty plots by the river, and lend tools to all of our members.</p>\
                <p id=late hidden style=color:#ccc>Seed swap</p><script>setTimeout(() => late.hidden = false, 6000)</script>";
    let flags = ["--wait-for", "Seed swap", "--viewport", "laptop"];
    let site = Site::with_body(late);
    Project::new("").audit(&site, "text.contrast", &flags).expect("text.contrast", "late=fail");
    let flags = ["--wait-for", "testid=never", "--viewport", "laptop", "--timeout", "4"];
    Project::new("")
        .audit(&site, "text.contrast,page.ready", &flags)
        .expect("page.ready", "warn")
        .expect("text.contrast", "skip");
}

#[test]
fn mistakes_are_errors_before_anything_is_opened() {
    let site = Site::with_body("");
    let project = Project::with_steps("{ click = 'Next' },\n{ fill = 'Code', with = '${NO_SUCH_VARIABLE}' }");
    for (flags, says) in
        [(&[][..], "line 5: the environment variable NO_SUCH_VARIABLE"), (&["--journey", "trap"], "one of trip")]
    {
        let run = project.run(&[&["audit", &site.url("/")], flags].concat());
        assert!(run.exit == 2 && run.stderr.contains(says), "{}", run.stderr);
    }
    assert!(site.seen().is_empty());
}

#[test]
fn a_flag_turns_off_a_switch_of_the_file() {
    let site = Site::new(None, json!({"/": Site::page("<a href=/more>More</a>"), "/more": Site::page("More")}));
    let project = Project::new("crawl = true\nengine = 'http'");
    let pages = |flags: &[&str]| project.audit(&site, "page.load", flags).0["pages"].as_array().unwrap().len();
    assert_eq!([pages(&[]), pages(&["--no-crawl"]), pages(&["--no-crawl", "--crawl"])], [2, 1, 2]);
}

#[test]
fn init_writes_settings_that_work_and_never_overwrites() {
    let project = Project(tempfile::tempdir().unwrap());
    let file = |name: &str| project.path().join(name);
    let init = || Run::of(command(project.path()).arg("init")).exit;
    let settings = || std::fs::read_to_string(file("sitegauge.toml")).unwrap();
    std::fs::create_dir(file("dist")).unwrap();
    std::fs::write(file("dist/index.html"), "<title>Plots</title>").unwrap();
    assert_eq!(init(), 0);
    assert_eq!(project.run(&["audit", "--engine", "http", "--only", "page.load"]).json()["pages"][0]["title"], "Plots");
    std::fs::write(file("package.json"), r#"{"scripts": {"dev": "vite"}}"#).unwrap();
    std::fs::write(file("pnpm-lock.yaml"), "").unwrap();
    assert!(init() == 2 && !settings().contains("pnpm"));
    std::fs::remove_file(file("sitegauge.toml")).unwrap();
    assert!(init() == 0 && settings().contains("start = \"pnpm run dev\""));
}
