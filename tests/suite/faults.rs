//! Whatever the site, the browser or the machine does, a run ends in a true report and leaves nothing behind.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;
use sitegauge::engine::{Capabilities, Engine, EngineError, Page, PageRequest};

use crate::support::{Audited, Site, TlsSite, audit, audit_body, job};

const CONTROLS: &str = "<h1>Allotments and plots</h1><p id=faint style=color:#bbb>Closed on holidays</p>\
    <p><button id=live onclick=\"this.after('Open')\">Hours</button></p><div><button id=dead>Map</button></div>";

/// A server that answers each request by writing to the bare connection.
fn raw_site(answer: fn(TcpStream) -> std::io::Result<()>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            std::thread::spawn(move || connection.read(&mut [0; 4]).and_then(|_| answer(connection)));
        }
    });
    url
}

/// Asserts that the page fails to load in both engines, with a cause that holds one of these words.
#[track_caller]
fn fails_to_load(url: &str, causes: &[&str]) {
    for engine in ["cdp", "http"] {
        let run = job(&["audit", url, "--engine", engine, "--only", "page.load", "--timeout", "3"]);
        let report = Audited(run.json());
        let actual = report.expect("page.load", "fail").findings("page.load", "")[0]["actual"].as_str().unwrap();
        assert!(run.exit == 1 && causes.iter().any(|cause| actual.contains(cause)), "{engine}: {actual}");
    }
}

#[test]
fn a_server_that_never_answers_is_a_finding() {
    fails_to_load(&Site::new(None, json!({"/": {"hang": true}})).url("/"), &["timed out"]);
}

#[test]
fn an_endless_response_is_a_finding() {
    let url = raw_site(|mut connection| {
        connection.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<!--")?;
        (0..100_000).try_for_each(|_| connection.write_all(&[b' '; 1 << 16]))
    });
    fails_to_load(&url, &["over 32 MiB", "timed out"]);
}

#[test]
fn a_small_download_that_unpacks_past_the_limit_is_a_finding() {
    let url = raw_site(|mut connection| {
        connection.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n")?;
        let mut packed = flate2::write::GzEncoder::new(connection, flate2::Compression::fast());
        packed.write_all(b"<!--")?;
        (0..100_000).try_for_each(|_| packed.write_all(&[b' '; 1 << 16]))
    });
    fails_to_load(&url, &["over 32 MiB", "timed out"]);
}

#[test]
fn a_connection_reset_is_a_finding() {
    // Closing a socket with unread data resets it.
    fails_to_load(&raw_site(|_| Ok(())), &["reset", "closed"]);
}

#[test]
fn a_bad_certificate_is_a_finding_unless_the_user_accepts_it() {
    let site = TlsSite::new("Self-signed");
    fails_to_load(&site.url, &["TLS"]);
    assert_eq!(job(&["audit", &site.url, "--engine=http", "--only=page.load", "--insecure"]).exit, 0);
}

#[test]
fn reload_loops_and_frozen_pages_are_findings() {
    for script in ["location.reload()", "onload = () => setTimeout(() => location.reload(), 100)", "for (;;);"] {
        let site = Site::with_body(&format!("<h1>Again and again</h1><script>{script}</script>"));
        audit(&site.url("/"), "page.load", &["--timeout", "5"]).expect("page.load", "fail");
    }
}

#[test]
fn a_page_past_the_limits_on_elements_or_nesting_is_refused() {
    for (body, limit) in
        [(format!("<div hidden>{}</div>", "<br>".repeat(200_001)), "200000"), ("<div>".repeat(600), "512")]
    {
        let site = Site::with_body(&body);
        for engine in ["cdp", "http"] {
            let run = job(&["audit", &site.url("/"), "--engine", engine, "--only", "link.scheme"]);
            let report = Audited(run.json());
            let warning = report.expect("link.scheme", "skip").0["warnings"][0].as_str().unwrap();
            assert!(run.exit == 2 && warning.contains(limit), "{engine}: {warning}");
        }
    }
}

#[test]
fn a_large_page_within_the_limits_is_still_laid_out() {
    let body = format!("<div hidden>{}</div>{CONTROLS}<script src=late.js></script>", "<br>".repeat(30_000));
    let site = Site::new(None, json!({"/": Site::page(&body), "/late.js": {"body": "", "delay": 1}}));
    audit(&site.url("/"), "text.contrast", &["--viewport=desktop"]).expect("text.contrast", "faint=fail");
}

#[test]
fn floods_of_dialogs_popups_and_console_lines_do_not_stop_an_audit() {
    let flood = "for (let i = 0; i < 100; i++) alert(i); for (let i = 0; i < 12; i++) window.open('/'); for (let i = 0; i < 6000; i++) console.log(i)";
    let report = audit_body(
        &format!("{CONTROLS}<script>if (!opener) {{ {flood} }} missing()</script>"),
        "page.load,text.contrast",
    );
    report.expect("page.load", "pass").expect("text.contrast", "faint=fail");
    let report =
        audit_body(&format!("<p><button id=flood onclick=\"{flood}\">Go</button></p>{CONTROLS}"), "control.button");
    report.expect("control.button", "flood=no-fail live=pass dead=fail");
}

#[test]
fn overridden_built_ins_and_a_strict_policy_change_nothing() {
    let vandal = "<script>Array.prototype.map = Array.prototype.filter = JSON.stringify = Promise = Map = Set = null;\
        Element.prototype.getBoundingClientRect = document.querySelector = getComputedStyle = requestAnimationFrame = () => { throw 1 }</script>";
    let checks = "page.load,control.button,text.contrast";
    audit_body(&format!("{CONTROLS}{vandal}"), checks)
        .expect("control.button", "live=pass dead=fail")
        .expect("text.contrast", "faint=fail");
    let mut strict = Site::page(
        "<link rel=stylesheet href=a.css><p id=faint>Closed on holidays</p><details><summary id=live>Hours</summary>Open</details><button id=dead>Map</button>",
    );
    strict["headers"] =
        json!({"Content-Security-Policy": "default-src 'none'; style-src 'self'; require-trusted-types-for 'script'"});
    let css = json!({"body": "#faint { color: #bbb; background: linear-gradient(#fff, #eee) }", "headers": {"Content-Type": "text/css"}});
    let site = Site::new(None, json!({"/": strict, "/a.css": css}));
    let report = audit(&site.url("/"), &format!("{checks},page.script-error"), &[]);
    report.expect("control.button", "live=pass dead=fail").expect("text.contrast", "faint=fail");
}

/// An engine that never gets anywhere.
struct Stuck;

#[sitegauge::async_trait]
impl Engine for Stuck {
    fn name(&self) -> &str {
        "stuck"
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::MARKUP
    }

    async fn open(&self, _request: &PageRequest) -> Result<Box<dyn Page>, EngineError> {
        std::future::pending().await
    }
}

#[tokio::test]
async fn the_watchdog_ends_a_stalled_run_with_a_partial_report() {
    let options =
        sitegauge::Options::new().engine(sitegauge::EngineChoice::Custom(std::sync::Arc::new(Stuck))).offline(true);
    let report = sitegauge::Audit::new().target("localhost:1").only("page.load").options(options).run().await.unwrap();
    assert_eq!((report.complete, report.counts.skip, report.counts.pass + report.counts.fail), (false, 1, 0));
    assert!(report.warnings.iter().any(|warning| warning.contains("55 s without progress")));
}

/// Tests that look at processes through `/proc`.
#[cfg(target_os = "linux")]
pub mod processes {
    use std::path::Path;
    use std::process::{Child, Stdio};

    use super::*;
    use crate::support::{Run, command, eventually, signal};

    /// The ids and command lines of the live processes that use a profile under this folder.
    pub fn browsers_under(temporary: &Path) -> Vec<(String, String)> {
        let processes = std::fs::read_dir("/proc").unwrap().flatten().filter_map(|process| {
            Some((
                process.file_name().into_string().ok()?,
                std::fs::read_to_string(process.path().join("cmdline")).ok()?,
            ))
        });
        let lines: Vec<_> = processes.collect();
        let group = |id: &str| {
            Some(
                std::fs::read_to_string(format!("/proc/{id}/stat"))
                    .ok()?
                    .rsplit(") ")
                    .next()?
                    .split(' ')
                    .nth(2)?
                    .to_owned(),
            )
        };
        let groups: Vec<_> = lines
            .iter()
            .filter(|line| line.1.contains(&format!("--user-data-dir={}", temporary.display())))
            .filter_map(|line| group(&line.0))
            .collect();
        lines
            .into_iter()
            .filter(|line| !line.1.is_empty() && group(&line.0).is_some_and(|group| groups.contains(&group)))
            .collect()
    }

    fn profiles_under(temporary: &Path) -> usize {
        temporary.read_dir().unwrap().flatten().filter(|entry| entry.file_name() != ".sitegauge").count()
    }

    /// Three pages, of which the second answers only when it is asked again.
    fn slow_site() -> Site {
        let mut second = Site::page(CONTROLS);
        second["first"] = json!({"hang": true});
        Site::new(
            None,
            json!({"/1": Site::page("<a href=/2>Two</a><a href=/3>Three</a>"), "/2": second, "/3": Site::page(CONTROLS)}),
        )
    }

    /// Starts a crawl, and returns once it waits for the second page.
    fn crawl_until_second_page(site: &Site, temporary: &Path) -> Child {
        let mut crawl = command(temporary);
        crawl.args([
            "audit",
            &site.url("/1"),
            "--crawl",
            "--jobs=1",
            "--engine=cdp",
            "--only=page.load",
            "--format=json",
            "--offline",
        ]);
        let child = crawl.env("TMPDIR", temporary).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        eventually("the second page is asked for", || site.requests().contains(&"GET /2".into()));
        child
    }

    #[test]
    fn a_killed_browser_or_renderer_is_replaced_in_mid_crawl_and_the_report_says_so() {
        for victims in ["", "--type=renderer"] {
            let (site, temporary) = (slow_site(), tempfile::tempdir().unwrap());
            let crawl = crawl_until_second_page(&site, temporary.path());
            browsers_under(temporary.path())
                .iter()
                .filter(|process| process.1.contains(victims))
                .for_each(|process| signal("KILL", &process.0));
            let report = Run::from(crawl.wait_with_output().unwrap()).json();
            assert_eq!(
                (&report["complete"], &report["counts"]["pass"]),
                (&json!(false), &json!(3)),
                "{victims}: {report}"
            );
            assert_eq!(profiles_under(temporary.path()), 0);
        }
    }

    #[test]
    fn ctrl_c_gives_a_partial_report_and_leaves_nothing() {
        let (site, temporary) = (slow_site(), tempfile::tempdir().unwrap());
        let crawl = crawl_until_second_page(&site, temporary.path());
        signal("INT", &crawl.id().to_string());
        let run = Run::from(crawl.wait_with_output().unwrap());
        let report = run.json();
        assert_eq!(
            (run.exit, &report["complete"], &report["counts"]["pass"], &report["counts"]["fail"]),
            (2, &json!(false), &json!(1), &json!(0))
        );
        eventually("the browser is gone", || browsers_under(temporary.path()).is_empty());
        assert_eq!(profiles_under(temporary.path()), 0);
    }

    #[test]
    fn after_sigkill_the_browser_ends_and_the_next_run_sweeps_its_profile() {
        let (site, temporary) = (slow_site(), tempfile::tempdir().unwrap());
        let mut crawl = crawl_until_second_page(&site, temporary.path());
        assert!(!browsers_under(temporary.path()).is_empty());
        crawl.kill().and_then(|()| crawl.wait()).unwrap();
        eventually("the browser is gone", || browsers_under(temporary.path()).is_empty());
        assert_eq!(profiles_under(temporary.path()), 1);
        let mut next = command(temporary.path());
        assert_eq!(
            Run::of(
                next.args(["audit", &site.url("/3"), "--only=page.load", "--offline"]).env("TMPDIR", temporary.path())
            )
            .exit,
            0
        );
        assert_eq!(profiles_under(temporary.path()), 0);
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn dropping_an_audits_future_ends_its_browser() {
        use std::os::unix::fs::PermissionsExt;

        let (site, folder) = (slow_site(), tempfile::tempdir().unwrap());
        let (launcher, noted) = (folder.path().join("browser"), folder.path().join("profile"));
        let script = format!(
            "#!/bin/sh\nprintf %s \"$XDG_CONFIG_HOME\" > {}\n'{}' \"$@\"\n",
            noted.display(),
            crate::support::full_browser()
        );
        std::fs::write(&launcher, script)
            .and_then(|()| std::fs::set_permissions(&launcher, PermissionsExt::from_mode(0o755)))
            .unwrap();
        let options = sitegauge::Options::new()
            .browser(launcher.to_str().unwrap())
            .engine(sitegauge::EngineChoice::Cdp)
            .offline(true);
        let audit =
            tokio::spawn(sitegauge::Audit::new().target(site.url("/2")).only("page.load").options(options).run());
        eventually("the page is asked for", || !site.requests().is_empty());
        let profile = std::path::PathBuf::from(std::fs::read_to_string(noted).unwrap());
        assert!(!browsers_under(&profile).is_empty());
        audit.abort();
        eventually("the browser and its profile are gone", || browsers_under(&profile).is_empty() && !profile.exists());
    }

    #[test]
    fn a_full_disk_is_an_error_and_a_closed_pipe_is_none() {
        let (site, folder) = (Site::with_body("<a href=/gone>Gone</a>"), tempfile::tempdir().unwrap());
        let audit = || {
            let mut audit = command(folder.path());
            audit.args(["audit", &site.url("/"), "--engine=http", "--only=link.status"]).stderr(Stdio::piped());
            audit
        };
        let full = Run::of(audit().stdout(std::fs::File::options().write(true).open("/dev/full").unwrap()));
        assert!(full.exit == 2 && full.stderr.contains("No space left"), "{}", full.stderr);
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let closed = Run::of(audit().stdout(writer));
        assert!(closed.exit == 1 && !closed.stderr.contains("error"), "{}", closed.stderr);
    }
}

/// Sends the start of an answer and never its end, so only a refusal that does not wait can name a limit.
fn unfinished(mut connection: std::net::TcpStream, start: &str) -> std::io::Result<()> {
    write!(connection, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{start}")?;
    std::io::copy(&mut connection, &mut std::io::sink()).map(drop)
}

#[test]
fn the_browser_refuses_an_announced_size_before_it_arrives() {
    let url = raw_site(|connection| unfinished(connection, "Content-Length: 40000000\r\n\r\n<h1>Almanac</h1>"));
    let report = audit(&url, "page.load", &[]);
    let finding = report.expect("page.load", "fail").findings("page.load", "")[0];
    assert_eq!(finding["actual"], "the document is over 32 MiB");
}

#[test]
fn the_browser_refuses_too_many_elements_before_the_document_ends() {
    let url = raw_site(|connection| unfinished(connection, &format!("\r\n{}", "<p>Plot</p>".repeat(210_000))));
    let report = audit(&url, "link.scheme", &[]);
    let warning = report.expect("link.scheme", "skip").0["warnings"][0].as_str().unwrap_or_default();
    assert!(warning.contains("200000"), "{}", report.0);
}
