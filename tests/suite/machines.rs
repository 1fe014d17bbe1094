//! Machines as users have them: few open files, a full disk, a long temporary folder, and browsers that do not start.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Audited, Run, Site, command, full_browser};

/// The command under a shell's limits, such as `ulimit -n 256`.
fn limited(limits: &str, folder: &Path) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{limits}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_sitegauge")]).current_dir(folder);
    shell
}

fn program(file: &Path, script: &str) {
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(file, format!("#!/bin/sh\n{script}\n")).unwrap();
    std::fs::set_permissions(file, std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn few_open_files_are_never_the_sites_failure() {
    let folder = tempfile::tempdir().unwrap();
    let parts: String = (0..40)
        .map(|part| format!("<script src=part.js?{part}></script><a href=part.js?link{part}>Part</a> "))
        .collect();
    let pages = ["a.html", "b.html", "c.html", "d.html"];
    pages.iter().for_each(|page| {
        std::fs::write(folder.path().join(page), format!("<link rel=icon href=data:,>{parts}")).unwrap()
    });
    std::fs::write(folder.path().join("part.js"), "").unwrap();
    let audit = |limits| {
        let flags = [
            "--jobs=4",
            "--engine=cdp",
            "--offline",
            "--no-history",
            "--format=json",
            "--only=page,link,layout.overflow",
        ];
        Run::of(limited(limits, folder.path()).arg("audit").args(pages).args(flags))
    };
    for limits in ["ulimit -S -n 256", "ulimit -n 256"] {
        let run = audit(limits);
        assert_eq!(run.exit, 0, "{limits}: {}{}", run.stdout, run.stderr);
    }
    let starved = audit("ulimit -n 48");
    assert_eq!(starved.exit, 2, "{}{}", starved.stdout, starved.stderr);
}

#[test]
fn a_file_that_cannot_be_written_whole_stays_as_it_was() {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::with_body("<h1>Plots</h1>"));
    let file = folder.path().join("report.json");
    std::fs::write(&file, "earlier").unwrap();
    let flags = ["audit", &site.url("/"), "--engine=http", "--no-history", "--save=report.json"];
    // To a program, a limit on a file's size is a full disk.
    let run = Run::of(limited("trap '' XFSZ; ulimit -f 1", folder.path()).args(flags));
    assert!(run.exit == 2 && run.stderr.contains("cannot write report.json"), "{}", run.stderr);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "earlier");
    assert_eq!(folder.path().read_dir().unwrap().filter(|entry| entry.as_ref().unwrap().path().is_file()).count(), 1);
}

#[test]
fn a_long_temporary_folder_does_not_stop_the_full_browser() {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::with_body("<h1>Plots</h1>"));
    let long = folder.path().join("long".repeat(30));
    std::fs::create_dir(&long).unwrap();
    let flags = ["audit", &site.url("/"), "--engine=cdp", "--only=page.load", "--browser", &full_browser()];
    let run = Run::of(command(folder.path()).args(flags).env("TMPDIR", &long));
    assert_eq!((run.exit, long.read_dir().unwrap().count()), (0, 0), "{}", run.stderr);
}

#[test]
fn the_next_browser_is_tried_as_far_as_the_caches_of_other_tools() {
    let site = Site::with_body("<h1>Plots</h1>");
    let real = format!("PATH='{}' exec '{}' \"$@\"", std::env::var("PATH").unwrap(), full_browser());
    for cached in [
        ".cache/ms-playwright/chromium-1200/chrome-linux64/chrome",
        ".cache/puppeteer/chrome/linux-140.0/chrome-linux64/chrome",
    ] {
        let home = tempfile::tempdir().unwrap();
        program(
            &home.path().join("bin/chromium"),
            "echo '[1:2:FATAL:host.cc:1] No usable sandbox! Read the advice.' >&2",
        );
        let audit = || {
            let mut audit = command(home.path());
            audit.env_clear().env("HOME", home.path()).env("PATH", home.path().join("bin"));
            Run::of(audit.args(["audit", &site.url("/"), "--engine=cdp", "--only=page.load"]))
        };
        let told = audit().stderr;
        assert!(
            told.contains("did not start: No usable sandbox! Read the advice.") && told.contains("no-sandbox"),
            "{told}"
        );
        program(&home.path().join(cached), &real);
        assert_eq!(audit().exit, 0, "{cached}");
    }
}

#[test]
fn the_sandbox_is_left_out_on_request() {
    let folder = tempfile::tempdir().unwrap();
    program(&folder.path().join("browser"), "for flag; do echo $flag; done | grep -c no-sandbox >&2");
    let count = |flags: &[&str]| {
        let run = Run::of(command(folder.path()).args(["tokens", "localhost:1", "--browser=./browser"]).args(flags));
        run.stderr.trim().rsplit(' ').next().unwrap().parse::<u32>().unwrap()
    };
    // Root has the flag either way.
    assert_eq!(count(&["--no-sandbox"]), count(&[]) + 1);
}

#[test]
fn an_old_browser_is_refused_by_its_version() {
    let folder = tempfile::tempdir().unwrap();
    let answer_all = r#"new net.Socket({ fd: 3 }).on("data", (calls) => String(calls).split("\0").filter(Boolean).forEach((call) =>
        fs.writeSync(4, JSON.stringify({ id: JSON.parse(call).id, result: { product: "Chrome/125.0.1" } }) + "\0")))"#;
    program(&folder.path().join("browser"), &format!("exec node -e '{answer_all}'"));
    let run = Run::of(command(folder.path()).args(["tokens", "localhost:1", "--browser=./browser"]));
    assert!(run.exit == 2 && run.stderr.contains("version 125, and sitegauge needs 126"), "{}", run.stderr);
}

#[test]
fn a_storage_state_that_is_no_json_is_told_from_one_of_another_shape() {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::new(None, json!({"/": Site::page("Plots")})));
    let audit = |state: &str| {
        std::fs::write(folder.path().join("state.json"), state).unwrap();
        let flags = ["--engine=http", "--only=page.load", "--storage-state=state.json", "--format=json"];
        Run::of(command(folder.path()).args(["audit", &site.url("/")]).args(flags))
    };
    assert!(audit("{\"cookies\": [],\n}").stderr.contains("not valid JSON: trailing comma at line 2"));
    let told = audit("{\"cookies\": \"secret\"}").stderr;
    assert!(told.contains("not a Playwright storage state") && !told.contains("secret"), "{told}");
    Audited(audit(r#"{"cookies": [{"name": "a", "value": "b", "domain": "127.0.0.1"}]}"#).json())
        .expect("page.load", "pass");
}
