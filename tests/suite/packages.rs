//! The npm packages and the GitHub Action, used as a project would.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Run, repository, signal};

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
fn a_project_that_installs_as_documented_can_be_installed_on_any_platform() {
    let folder = tempfile::tempdir().unwrap();
    let [source, packed, project] = ["source", "packed", "project"].map(|name| folder.path().join(name));
    for made in [&source, &packed, &project] {
        std::fs::create_dir(made).unwrap();
    }
    let own = succeed(&source, "node", &["--print", "process.platform"]).trim().to_owned();
    for manifest in [
        json!({"name": format!("@sitegauge/{own}-x64"), "version": "0.1.0", "os": [own]}),
        json!({"name": "@sitegauge/win32-x64", "version": "0.1.0", "os": ["win32"]}),
        json!({"name": "sitegauge", "version": "0.1.0", "optionalDependencies": {"@sitegauge/win32-x64": "0.1.0"}}),
    ] {
        std::fs::write(source.join("package.json"), manifest.to_string()).unwrap();
        succeed(&source, "npm", &["pack", "--pack-destination", "../packed"]);
    }
    std::fs::write(project.join("package.json"), "{}").unwrap();
    let manual = std::fs::read_to_string(repository("docs/install.md")).unwrap();
    for line in manual.lines().filter(|line| line.starts_with("npm install")) {
        succeed(&project, "sh", &["-c", &format!("npm_config_offline=true {line}")]);
    }
    for platform in ["win32", &own] {
        succeed(&project, "npm", &["ci", "--offline", "--os", platform]);
        let installed = project.join("node_modules/@sitegauge").read_dir().unwrap();
        let installed: Vec<_> = installed.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        assert_eq!(installed, [format!("{platform}-x64")]);
        assert!(project.join("node_modules/sitegauge").exists());
    }
}

#[test]
fn the_launcher_passes_signals_on_and_waits_for_the_program() {
    let folder = tempfile::tempdir().unwrap();
    let platform = succeed(folder.path(), "node", &["--print", "`${process.platform}-${process.arch}`"]);
    let program = folder.path().join(format!("node_modules/@sitegauge/{}/bin/sitegauge", platform.trim()));
    std::fs::create_dir_all(program.parent().unwrap()).unwrap();
    let script =
        "#!/bin/sh\ntrap 'exit 11' HUP\ntrap 'exit 12' TERM\necho ready\nfor _ in $(seq 100); do sleep 0.1; done";
    std::fs::write(&program, script).unwrap();
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let copy = folder.path().join("launcher.cjs");
    std::fs::copy(repository("npm/launcher.cjs"), &copy).unwrap();
    for (name, exit) in [("HUP", 11), ("TERM", 12)] {
        let mut launcher = Command::new("node").arg(&copy).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(launcher.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        signal(name, &launcher.id().to_string());
        assert_eq!(launcher.wait().unwrap().code(), Some(exit), "{name}");
    }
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
    let flags = "--offline\n--only link.status,control.button --unsafe-word '$(touch ran); a'";
    let run = Run::of(action.envs([
        ("INPUT_PROGRAM", PROGRAM),
        ("INPUT_ARGS", flags),
        ("INPUT_COVERAGE", "true"),
        ("INPUT_EXPORT", "true"),
        ("GITHUB_OUTPUT", "output"),
        ("GITHUB_STEP_SUMMARY", "summary"),
    ]));
    assert!(run.exit == 1 && !folder.path().join("ran").exists(), "{}{}", run.stdout, run.stderr);
    assert!(read("summary").contains("link.status"));
    let output = read("output");
    let reports = output.strip_prefix("status=1\nfolder=").unwrap().trim();
    assert!(read(&format!("{reports}/lcov.info")).contains("end_of_record"));
    assert!(read(&format!("{reports}/playwright/setup.ts")).contains("serveFrom"));
    assert!(
        read(&format!("{reports}/audit.sarif")).contains("link.status")
            && read(&format!("{reports}/report.html")).contains("<html")
    );
}
