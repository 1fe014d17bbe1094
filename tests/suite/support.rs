//! What the tests share: a scripted site, a way to run the command, and the case runner.

pub mod cases;
mod pattern;
mod site;
mod tls;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub use self::site::Site;
pub use self::tls::{Signer, TlsSite};

/// The full browser, as opposed to the headless shell that is preferred where both are installed.
pub fn full_browser() -> String {
    let names = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ];
    let works = |name: &&str| Command::new(name).arg("--version").output().is_ok();
    names.into_iter().find(works).expect("no full browser is installed: run scripts/install-browser both").into()
}

/// For a test's own requests. The product gives each client its TLS provider, so no default one is installed.
#[expect(deprecated, reason = "ring is the provider that the product builds with")]
pub fn http_client() -> reqwest::ClientBuilder {
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().no_proxy()
}

/// Sends a signal, such as `INT`, to a process or, with a leading minus, to its group.
#[cfg(unix)]
pub fn signal(name: &str, process: &str) {
    Command::new("sh").args(["-c", "kill -s $0 -- $1", name, process]).output().unwrap();
}

/// Waits for something outside this process, which sends no event.
#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while !holds() {
        assert!(std::time::Instant::now() < deadline, "never came true: {what}");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path).canonicalize().unwrap()
}

/// The command, to be run in `folder`.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sitegauge"));
    command.current_dir(folder);
    command
}

/// A path in `tests/tools`, which holds other people's programs and the apps that they serve.
pub fn tool(path: &str) -> PathBuf {
    let tools = repository("tests/tools");
    assert!(tools.join("node_modules").exists(), "run `npm ci` in tests/tools, as scripts/test does");
    tools.join(path)
}

/// What one of the scripts in `tests/tools` prints.
pub fn node(script: &str, folder: &Path, arguments: &[&str]) -> String {
    let run = Run::of(Command::new("node").arg(tool(script)).args(arguments).current_dir(folder));
    assert_eq!(run.exit, 0, "{}{}", run.stdout, run.stderr);
    run.stdout
}

/// A finished run of the command.
pub struct Run {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        Self::from(command.output().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("exit {}, no JSON: {}", self.exit, self.stderr))
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { exit: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// Runs a job offline with JSON output, in a folder that is thrown away.
pub fn job(arguments: &[&str]) -> Run {
    job_with_environment(arguments, &[])
}

fn job_with_environment(arguments: &[&str], environment: &[(&str, &str)]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path());
    Run::of(command.args(arguments).args(["--format", "json", "--offline"]).envs(environment.iter().copied()))
}

/// An audit's JSON report.
pub struct Audited(pub Value);

/// Audits one page with these checks and further flags.
pub fn audit(url: &str, only: &str, flags: &[&str]) -> Audited {
    let report = job(&[&["audit", url, "--engine", "cdp", "--only", only], flags].concat()).json();
    Audited(report)
}

/// Audits a page with this body.
pub fn audit_body(body: &str, only: &str) -> Audited {
    audit(&Site::with_body(body).url("/"), only, &[])
}

impl Audited {
    /// The findings of a check on the element with this id; with an empty id, all of the check's findings.
    pub fn findings(&self, check: &str, id: &str) -> Vec<&Value> {
        let on_element = |finding: &Value| {
            finding["target"]["selector"].as_str().is_some_and(|selector| selector.ends_with(&format!("#{id}")))
        };
        let all = self.0["findings"].as_array().unwrap().iter();
        all.filter(|finding| finding["check"] == check && (id.is_empty() || on_element(finding))).collect()
    }

    /// Asserts each `id=status` pair, or a bare status for the whole check. Statuses are those of the cases.
    #[track_caller]
    pub fn expect(&self, check: &str, expectations: &str) -> &Self {
        assert!(cases::has_run(&self.0, check), "{check} did not run; these did: {}", self.0["run"]["checks"]);
        for expectation in expectations.split_whitespace() {
            let (id, status) = expectation.split_once('=').unwrap_or(("", expectation));
            let found = self.findings(check, id);
            assert!(
                cases::has_status(&found, status),
                "{check} {expectation}, but got {found:#?}\n{}",
                self.0["warnings"]
            );
        }
        self
    }
}
