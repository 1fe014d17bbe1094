//! Projects and their dev servers. The server here is a shell script that names a test site and starts children.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Run, Site, command};

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
}

#[test]
fn an_astro_project_is_visited_by_its_routes_under_its_configuration() {
    let page = |slide: &str| {
        Site::page(&format!(
            "<b data-track=tile data-go=next>Tile</b><button>Not listed</button><script>onclick=({{target}})=>
             console.log('DEBUG: track',{{slide:'{slide}',type:target.dataset.stay,name:'{slide}_'+target.dataset.track}})</script>"
        ))
    };
    let site = Site::new(None, json!({"/base/": page("home"), "/base/about/team/": page("team")}));
    let folder = tempfile::tempdir().unwrap();
    for name in ["index.astro", "about/team.md", "blog/[slug].astro"] {
        write(folder.path(), &format!("app/src/pages/{name}"), "");
    }
    let config = "IVA.configure({selectors: {clickable: 'a'}, attrs: {data: '[data-track]', gotoslide: 'data-go', navigateDisabled: 'data-stay'}})";
    write(folder.path(), "app/src/lib/client/main.ts", config);
    let start = format!("test -d src && printf 'Local \\033[36m{}\\033[0m\\n' && exec sleep 60", site.url("/base"));
    let report = Run::of(command(folder.path()).args([
        "events",
        "--project",
        "app",
        "--start",
        &start,
        "--offline",
        "--format",
        "json",
    ]))
    .json();
    assert_eq!(super::fired(&report), ["home_tile=Tile", "team_tile=Tile"], "{report:#}");
    assert_eq!((&report["pages"], &report["clicked"]), (&json!(["/", "/about/team/"]), &json!(2)));
    assert_eq!(
        (&report["events"][0]["type"], &report["skipped_routes"][0]["route"]),
        (&json!("true"), &json!("/blog/[slug]/"))
    );
}

#[test]
fn a_server_that_fails_is_an_error_with_its_output() {
    for (start, cause) in
        [("echo no config >&2; sleep 99 & exit 3", "status 3"), ("echo no config; no-such-program", "not installed")]
    {
        let folder = tempfile::tempdir().unwrap();
        let run = Run::of(command(folder.path()).args(["events", "--start", start]));
        assert!(run.exit == 2 && run.stderr.contains(cause) && run.stderr.contains("\n  no config"), "{}", run.stderr);
    }
}

/// Every process of the server holds a pipe open, so the pipe ends when the last of them has.
#[test]
fn no_process_of_the_server_outlives_any_end() {
    let site = Site::new(None, json!({"/": Site::page("<p>Ready"), "/hang": {"hang": true}}));
    for (path, signal) in [("/", None), ("/missing", None), ("/hang", Some("-INT")), ("/hang", Some("-KILL"))] {
        let folder = tempfile::tempdir().unwrap();
        assert!(Command::new("mkfifo").arg(folder.path().join("alive")).status().unwrap().success());
        let children = "(trap '' TERM; exec sleep 99) & bash -c 'set -m; sleep 99 & echo up >&3; wait' &";
        let start = format!("exec 3>alive; {children} echo {}; wait", site.url("/"));
        let mut job = command(folder.path());
        let mut job = job
            .args(["events", path, "--start", &start, "--offline"])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut alive = BufReader::new(std::fs::File::open(folder.path().join("alive")).unwrap());
        alive.read_line(&mut String::new()).unwrap();
        if let Some(signal) = signal {
            assert!(
                Command::new("sh").args(["-c", &format!("kill {signal} {}", job.id())]).status().unwrap().success()
            );
        }
        job.wait().unwrap();
        let (ended, wait) = std::sync::mpsc::channel();
        std::thread::spawn(move || ended.send(alive.read_to_end(&mut Vec::new())));
        assert!(
            wait.recv_timeout(std::time::Duration::from_secs(20)).is_ok(),
            "a process was left after {path} {signal:?}"
        );
    }
}
