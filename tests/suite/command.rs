//! The command as people use it: bad input, files as they are saved, settings and exit statuses.

use std::path::Path;

use serde_json::json;

use crate::support::{Audited, Run, Site, command, job, repository};

const BROKEN_LINK: &str = "<a id=gone href=/gone>Gone</a>";

fn audit_in(folder: &Path, arguments: &[&str]) -> Run {
    Run::of(command(folder).arg("audit").args(arguments))
}

#[test]
fn bad_input_gets_one_line_and_exit_2() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    for (arguments, says) in [
        (&["http://"][..], "is not a target"),
        (&["./missing"], "cannot open ./missing"),
        (&[], "no target"),
        (&["localhost:1", "--viewport", "watch"], "is not a viewport"),
        (&["localhost:1", "--engine", "gecko"], "auto, cdp, http"),
        (&["localhost:1", "--only", "text.contrst"], "did you mean 'text.contrast'"),
        (&["localhost:1", "--out", "file/inside"], "cannot"),
        (&["localhost:1", "--header", "secret"], "with a colon"),
        (&["localhost:1", "--engine", "cdp", "--browser", "no-such-browser"], "is not a program"),
        (&["--urls", "file"], "lists no target"),
    ] {
        let run = audit_in(folder.path(), arguments);
        assert!(
            run.exit == 2 && run.stdout.is_empty() && run.stderr.lines().count() == 1 && run.stderr.contains(says),
            "{arguments:?}: {}",
            run.stderr
        );
    }
}

#[test]
fn the_exit_status_follows_fail_on() {
    let (folder, site) =
        (tempfile::tempdir().unwrap(), Site::with_body("<a href=javascript:go()>Go</a><a href=/gone>Gone</a>"));
    for (only, fail_on, exit) in [
        ("link.status", "fail", 1),
        ("link.status", "never", 0),
        ("link.scheme", "fail", 0),
        ("link.scheme", "warn", 1),
    ] {
        assert_eq!(
            audit_in(folder.path(), &[&site.url("/"), "--engine=http", "--only", only, "--fail-on", fail_on]).exit,
            exit
        );
    }
}

#[test]
fn a_list_of_targets_reads_the_same_however_it_was_saved() {
    let (folder, site) =
        (tempfile::tempdir().unwrap(), Site::new(None, json!({"/a": Site::page("A"), "/b": Site::page("B")})));
    let (a, b) = (site.url("/a"), site.url("/b"));
    let utf16 = format!("\u{feff}{a}\r\n{b}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let lists: [Vec<u8>; 4] = [
        format!("{a}\n{b}\n").into(),
        format!("\u{feff}# pages\r\n\r\n  \"{a}\"  \r\n127.0.0.1:{}/b # second\r\n{a}", site.port).into(),
        utf16,
        format!(
            "<?xml version='1.0'?><urlset><url><loc> {a} </loc></url><url><loc><![CDATA[{b}]]></loc></url></urlset>"
        )
        .into(),
    ];
    for list in lists {
        std::fs::write(folder.path().join("urls"), list).unwrap();
        let report =
            audit_in(folder.path(), &["--urls=urls", "--engine=http", "--only=page.load", "--format=json"]).json();
        assert_eq!(
            report["pages"].as_array().unwrap().iter().map(|page| &page["url"]).collect::<Vec<_>>(),
            [&json!(a), &json!(b)]
        );
    }
}

#[test]
fn settings_stand_in_the_file_and_the_command_line_wins() {
    let (folder, site) = (tempfile::tempdir().unwrap(), Site::with_body(BROKEN_LINK));
    let settings = format!(
        "\u{feff}version = 1\r\ntargets = ['{}']\r\nengine = 'http'\r\noffline = true\r\nmax_pages = 5\r\n[audit]\r\nformat = 'json'\r\n\
         only = ['link.status']\r\n[[ignore]]\r\ncheck = 'link'\r\nselector = '#gone'\r\npage = '/'\r\nreason = 'Back in May'\r\n",
        site.url("/")
    );
    std::fs::write(folder.path().join("sitegauge.toml"), settings).unwrap();
    let run = audit_in(folder.path(), &[]);
    let report = run.json();
    assert_eq!(
        (run.exit, &report["counts"]["ignored"], &report["ignored"][0]["reason"]),
        (0, &json!(1), &json!("Back in May"))
    );
    assert_eq!(audit_in(folder.path(), &["--only", "page.load"]).json()["run"]["checks"], json!(["page.load"]));
}

#[test]
fn a_typo_in_the_settings_names_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for (line, says) in [
        ("ofline = true", "did you mean 'offline'"),
        ("viewport = ['watch']", "is not a viewport"),
        ("crawl = 'yes'", "true or false"),
        ("only = 'lnk'", "did you mean 'link'"),
        ("[audti]", "did you mean 'audit'"),
        ("ignore = [{ chek = 'link' }]", "did you mean 'check'"),
        ("jobs = ", ""),
        ("version = 2", "reads version 1"),
    ] {
        std::fs::write(folder.path().join("sitegauge.toml"), format!("# Settings\n{line}\n")).unwrap();
        let run = audit_in(folder.path(), &["localhost:1"]);
        assert!(
            run.exit == 2 && run.stderr.contains("sitegauge.toml, line 2: ") && run.stderr.contains(says),
            "{line}: {}",
            run.stderr
        );
    }
}

#[test]
fn the_reference_page_of_the_checks_is_current() {
    let generated = Run::of(command(&repository("docs")).args(["checks", "--format", "md"])).stdout;
    assert!(
        generated == std::fs::read_to_string(repository("docs/checks.md")).unwrap(),
        "run: sitegauge checks --format md > docs/checks.md"
    );
}

#[test]
fn every_flag_of_the_audit_is_in_the_manual() {
    let pages =
        repository("docs").read_dir().unwrap().filter_map(|page| std::fs::read_to_string(page.unwrap().path()).ok());
    let (manual, help) =
        (pages.collect::<String>(), Run::of(command(&repository("docs")).args(["audit", "--help"])).stdout);
    let flags =
        help.lines().filter_map(|line| line.trim().split([' ', '[']).next()).filter(|word| word.starts_with("--"));
    assert_eq!(flags.filter(|flag| !manual.contains(&format!("`{flag}"))).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_folder_is_served_as_a_static_host_would() {
    let site = tempfile::tempdir().unwrap();
    std::fs::create_dir(site.path().join("blog")).unwrap();
    let index = "<a id=blog href=/blog>Blog</a><a id=secret href=/.env>Settings</a>";
    for (file, text) in [("index.html", index), ("blog.html", "Posts"), (".env", "KEY=1")] {
        std::fs::write(site.path().join(file), text).unwrap();
    }
    let run = job(&["audit", site.path().to_str().unwrap(), "--engine=http", "--only=link.status"]);
    Audited(run.json()).expect("link.status", "blog=pass secret=fail");
}

#[test]
fn a_run_that_may_open_nothing_is_no_pass() {
    let site = Site::new(None, json!({"/": {"location": "http://elsewhere.invalid/"}}));
    let run = job(&["audit", &site.url("/"), "--engine=http", "--only=page.load"]);
    assert_eq!((run.exit, &run.json()["counts"]["skip"]), (2, &1.into()));
}
