//! The npm packages and the GitHub Action, used as a project would.

use std::path::Path;
use std::process::Command;

use crate::support::{Run, repository};

const PROGRAM: &str = env!("CARGO_BIN_EXE_sitegauge");

fn succeed(folder: &Path, command: &str, arguments: &[&str]) -> String {
    let run = Run::of(Command::new(command).args(arguments).current_dir(folder));
    assert_eq!(run.exit, 0, "{command} {arguments:?}: {}{}", run.stdout, run.stderr);
    run.stdout
}

#[test]
fn the_npm_packages_run_each_job_and_type_its_report() {
    let folder = tempfile::tempdir().unwrap();
    let (project, path) = (folder.path(), |path| repository(path).display().to_string());
    let packed = succeed(project, "node", &[&path("npm/pack.mjs"), PROGRAM, "."]);
    let [for_platform, launcher] = packed.lines().collect::<Vec<_>>()[..] else { panic!("{packed}") };
    std::fs::write(project.join("package.json"), "{}").unwrap();
    let sitegauge = |arguments: &[&str]| {
        Run::of(Command::new("npx").args(["--no", "--", "sitegauge"]).args(arguments).current_dir(project))
    };
    succeed(project, "npm", &["install", "--offline", launcher]);
    let alone = sitegauge(&["--version"]);
    assert!(alone.exit == 2 && alone.stderr.contains("is not installed"), "{}", alone.stderr);
    succeed(project, "npm", &["install", "--offline", for_platform]);

    let demo = path("examples/demo-site");
    let mut typed = String::new();
    for (job, report, more) in [
        ("audit", "Report", &["--engine=cdp"][..]),
        ("compare", "Comparison", &[&format!("{demo}/care.html")]),
        ("tokens", "TokenReport", &[]),
        ("events", "EventReport", &[]),
    ] {
        let run = sitegauge(&[&[job, &demo, "--offline", "--format=json"], more].concat());
        assert_eq!(run.exit, i32::from(matches!(job, "audit" | "compare")), "{job}: {}", run.stderr);
        typed += &format!("export const {job}: import('sitegauge').{report} = {};\n", run.json());
    }
    typed += "// @ts-expect-error\nexport const wrong: import('sitegauge').audit.Status = 'broken';";
    std::fs::write(project.join("reports.ts"), typed).unwrap();
    succeed(project, &path("node_modules/.bin/tsc"), &["--strict", "--noEmit", "--module", "nodenext", "reports.ts"]);
}

#[test]
fn the_action_publishes_its_reports_and_takes_its_inputs_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let mut action = Command::new(repository("scripts/action"));
    action
        .current_dir(folder.path())
        .env("RUNNER_TEMP", folder.path())
        .env("INPUT_TARGET", repository("examples/demo-site"));
    let flags = "--offline\n--only link.status --unsafe-word '$(touch ran); a'";
    let run = Run::of(action.envs([
        ("INPUT_PROGRAM", PROGRAM),
        ("INPUT_ARGS", flags),
        ("GITHUB_OUTPUT", "output"),
        ("GITHUB_STEP_SUMMARY", "summary"),
    ]));
    assert!(run.exit == 1 && !folder.path().join("ran").exists(), "{}{}", run.stdout, run.stderr);
    assert!(read("summary").contains("link.status"));
    let output = read("output");
    let reports = output.strip_prefix("status=1\nfolder=").unwrap().trim();
    assert!(
        read(&format!("{reports}/audit.sarif")).contains("link.status")
            && read(&format!("{reports}/report.html")).contains("<html")
    );
}
