//! Exported tests, under Playwright itself.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Run, Site, command, full_browser, repository, tool};

/// A folder in which exported tests find Playwright.
pub fn project() -> tempfile::TempDir {
    tempfile::Builder::new().prefix("exported-").tempdir_in(tool(".")).unwrap()
}

/// Runs all tests under a folder, and gives each one's title and the error of those that failed.
pub fn playwright(folder: &Path, environment: &[(&str, &str)]) -> Vec<(String, Option<String>)> {
    let browser = Run::of(Command::new("sh").args(["-c", "command -v \"$0\"", &full_browser()])).stdout;
    let mut playwright = Command::new(tool("node_modules/.bin/playwright"));
    playwright.args(["test", "--reporter=json", "--workers=2", "--timeout=120000"]).current_dir(folder);
    let run = Run::of(playwright.env("SITEGAUGE_BROWSER", browser.trim()).envs(environment.iter().copied()));
    let report = run.json();
    assert_eq!(report["errors"], json!([]));
    let specs = report["suites"].as_array().unwrap().iter().flat_map(|file| file["specs"].as_array().unwrap());
    let result = |spec: &Value| {
        let error = spec["tests"][0]["results"][0]["error"]["message"].as_str().map(String::from);
        (spec["title"].as_str().unwrap().to_owned(), error)
    };
    specs.map(result).collect()
}

/// Asserts that each test failed at its expectation, and not on the way there.
#[track_caller]
pub fn assert_all_fail(results: &[(String, Option<String>)]) {
    let is_right = |error: &Option<String>| error.as_ref().is_some_and(|error| !error.contains("waitFor"));
    let wrong: Vec<_> = results.iter().filter(|result| !is_right(&result.1)).collect();
    assert!(wrong.is_empty() && !results.is_empty(), "{wrong:#?}");
}

#[track_caller]
pub fn assert_all_pass(results: &[(String, Option<String>)]) {
    let wrong: Vec<_> = results.iter().filter(|result| result.1.is_some()).collect();
    assert!(wrong.is_empty() && !results.is_empty(), "{wrong:#?}");
}

pub fn assert_typed_and_formatted(folder: &Path) {
    let compiler =
        json!({"strict": true, "noEmit": true, "skipLibCheck": true, "target": "es2022", "module": "preserve"});
    std::fs::write(folder.join("tsconfig.json"), json!({"compilerOptions": compiler}).to_string()).unwrap();
    let prettier = ["--no-config", "--ignore-path=none", "--check", "**/*.ts"];
    for (program, arguments) in [("tsc", &[][..]), ("prettier", &prettier[..])] {
        let run =
            Run::of(Command::new(repository("node_modules/.bin").join(program)).args(arguments).current_dir(folder));
        assert_eq!(run.exit, 0, "{}{}", run.stdout, run.stderr);
    }
}

/// Audits a case's faulty page, `a.html`, and exports its tests. The page's copy can then be replaced.
fn export_case(case: &str, project: &Path) -> (Site, PathBuf) {
    let source = repository("tests/cases").join(case);
    let folder = project.join(case.replace('/', "-"));
    std::fs::create_dir(&folder).unwrap();
    for file in source.read_dir().unwrap().map(|entry| entry.unwrap()) {
        std::fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
    let about: Value = serde_json::from_slice(&std::fs::read(source.join("case.json")).unwrap()).unwrap();
    let site = Site::new(Some(&folder), about["routes"].clone());
    let flags =
        about["run"].as_array().into_iter().flatten().filter_map(Value::as_str).filter(|it| it.starts_with("--"));
    let only = about["only"].as_str().unwrap();
    Run::of(command(&folder).args(["audit", &site.url("/a.html"), "--offline", "--only", only]).args(flags));
    let run = Run::of(command(&folder).args(["export", "--to", "tests"]));
    assert!(run.exit == 0 && run.stdout.contains(".spec.ts"), "{case}: {}", run.stderr);
    std::fs::copy(folder.join("tests/playwright.config.ts"), project.join("playwright.config.ts")).unwrap();
    (site, folder)
}

#[test]
fn a_test_of_a_form_a_list_or_a_fault_fails_until_the_page_is_mended() {
    let cases = std::env::var("CASES").unwrap_or(
        "using/false-success using/list-remove using/list-search using/saved-reload whatif/crash-whole-page whatif/race"
            .into(),
    );
    let project = project();
    let sites: Vec<_> = cases.split(' ').map(|case| export_case(case, project.path())).collect();
    assert_typed_and_formatted(project.path());
    assert_all_fail(&playwright(project.path(), &[]));
    for (_, folder) in &sites {
        std::fs::copy(folder.join("b.html"), folder.join("a.html")).unwrap();
    }
    assert_all_pass(&playwright(project.path(), &[]));
}

#[test]
fn a_test_keeps_text_as_text_and_secrets_in_the_environment_and_says_if_it_writes() {
    let label = "Say \"it's\" `${x}` \\ */ 自転車 🚲, which is a very long label for a button";
    let site = Site::new(
        None,
        json!({
            "/": Site::page(&format!(
                "<h1>Plots</h1><button>{label}</button>\
                 <button onclick=\"setTimeout(() => fetch('/plots', {{method: 'POST'}})); missing()\">Water</button>"
            )),
            "/login": Site::page("<form action=/ ><label>Password <input type=password></label><button>Enter</button></form>"),
        }),
    );
    let project = project();
    let folder = project.path();
    let settings = r#"
        [login]
        url = "/login"
        steps = [{ fill = "Password", with = "open-sesame" }, { click = "Enter" }]
        [[journey]]
        name = "watering"
        steps = [{ wait = "${WORD}" }, { click = "Water", writes = true }]
    "#;
    std::fs::write(folder.join("sitegauge.toml"), settings).unwrap();
    Run::of(command(folder).args(["audit", &site.url("/"), "--offline", "--only=control.button", "--no-journeys"]));
    let export = || Run::of(command(folder).args(["export", "--to", "."]));
    let run = export();
    assert!(run.stderr.contains("SITEGAUGE_PASSWORD, WORD"), "{}", run.stderr);
    assert!(!std::fs::read_to_string(folder.join("setup.ts")).unwrap().contains("sesame"));
    assert_typed_and_formatted(folder);
    let results = playwright(folder, &[("SITEGAUGE_PASSWORD", "open-sesame"), ("WORD", "Plots")]);
    let (journey, failures): (Vec<_>, Vec<_>) = results.into_iter().partition(|result| result.0.starts_with("journey"));
    assert_eq!(journey, [("journey: watering [writes]".into(), None)]);
    assert_all_fail(&failures);
    assert_eq!(failures.len(), 2);
    assert_eq!(site.requests().iter().filter(|request| *request == "POST /plots").count(), 1, "the journey's alone");

    let edited = std::fs::read_to_string(folder.join("setup.ts")).unwrap() + "// Mine.\n";
    std::fs::write(folder.join("setup.ts"), &edited).unwrap();
    assert!(export().stderr.contains("setup.ts has been edited"));
    assert_eq!(std::fs::read_to_string(folder.join("setup.ts")).unwrap(), edited);
}
