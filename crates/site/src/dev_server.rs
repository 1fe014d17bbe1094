//! Starts and stops a project's development server.

use std::collections::VecDeque;
use std::path::Path;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use sitegauge_core::text::{has_phrase, shorten};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::mpsc;
use url::{Host, Url};

use crate::Error;

const START_TIME: Duration = Duration::from_secs(30);
/// How often the printed addresses are tried, since some servers print theirs before they listen.
const RETRY: Duration = Duration::from_millis(50);
/// How long an address without a label such as "Local" waits for one that has it.
const BETTER_ADDRESS: Duration = Duration::from_millis(500);
/// How long the output of a command that has failed is still read.
const LAST_WORDS: Duration = Duration::from_millis(500);
const SHOWN_LINES: usize = 30;
const LINE_BYTES: u64 = 8 << 10;
const SERVING_WORDS: [&str; 9] =
    ["local", "serving", "listening", "running", "ready", "available", "started", "server", "open"];
/// Lines with these words are about another server: one that is in the way, or one that this one calls.
const FOREIGN_WORDS: [&str; 8] =
    ["in use", "already", "eaddrinuse", "proxy", "proxying", "error", "debugger", "inspector"];

static COLOR_CODES: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))"));
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d+)?(/[^\s"'<>),]*)?|\b(localhost|127\.0\.0\.1|0\.0\.0\.0):\d+"#)
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// A running server. Dropping it stops its process tree.
pub struct DevServer {
    /// The address that it printed.
    pub url: Url,
    _tree: ProcessTree,
}

impl DevServer {
    pub async fn start(command: &str, folder: &Path) -> Result<Self, Error> {
        let (mut tree, mut lines) =
            ProcessTree::spawn(command, folder).map_err(Error::file("start a server in", folder))?;
        let (mut output, mut addresses) = (VecDeque::new(), Vec::new());
        let mut deadline = tokio::time::Instant::now() + START_TIME;
        let (mut retry, mut exit, mut is_silent) = (tokio::time::interval(RETRY), None, false);
        while !(is_silent && exit.is_some()) {
            tokio::select! {
                biased;
                () = tokio::time::sleep_until(deadline) => break,
                status = tree.server.wait(), if exit.is_none() => {
                    let code = *exit.insert(status.ok().and_then(|status| status.code()).unwrap_or(-1));
                    // A command that succeeds may have left its server running in the background.
                    if code != 0 {
                        deadline = tokio::time::Instant::now() + LAST_WORDS;
                    }
                }
                _ = retry.tick() => {
                    if let Some(url) = first_listening(&addresses).await {
                        return Ok(Self { url, _tree: tree });
                    }
                }
                line = lines.recv(), if !is_silent => {
                    let Some(line) = line else {
                        is_silent = true;
                        continue;
                    };
                    let line = COLOR_CODES.replace_all(&line, "");
                    let wait = if has_phrase(&line, &SERVING_WORDS) { Duration::ZERO } else { BETTER_ADDRESS };
                    let found = address_in(&line).filter(|_| addresses.len() < SHOWN_LINES);
                    addresses.extend(found.map(|url| (url, tokio::time::Instant::now() + wait)));
                    output.extend(Some(shorten(line.trim_end(), 300)).filter(|line| !line.is_empty()));
                    output.drain(..output.len().saturating_sub(SHOWN_LINES));
                }
            }
        }
        let fault = match (exit, addresses.last()) {
            (Some(127), _) => "needs a program that is not installed; install the project's packages".into(),
            (Some(code), _) if code != 0 || is_silent => format!("exited with status {code} before it served anything"),
            (_, Some((url, _))) => format!("printed {url}, but did not listen there within {} s", START_TIME.as_secs()),
            (_, None) => format!("printed no address such as http://localhost:3000 within {} s", START_TIME.as_secs()),
        };
        let output: String = output.iter().map(|line| format!("\n  {line}")).collect();
        let output = if output.is_empty() { "It printed nothing.".into() } else { format!("Its output:{output}") };
        Err(Error::Job(format!("'{command}' {fault}. {output}")))
    }
}

async fn first_listening(addresses: &[(Url, tokio::time::Instant)]) -> Option<Url> {
    for (url, _) in addresses.iter().filter(|address| address.1 <= tokio::time::Instant::now()) {
        let socket = format!("{}:{}", url.host_str()?, url.port_or_known_default()?);
        let socket = socket.rsplit_once(".localhost").map_or(socket.clone(), |(_, port)| format!("localhost{port}"));
        if tokio::net::TcpStream::connect(socket).await.is_ok() {
            return Some(url.clone());
        }
    }
    None
}

/// The first address on this machine in a line of output, as a folder that paths can be joined to.
fn address_in(line: &str) -> Option<Url> {
    ADDRESS.find_iter(line).filter(|_| !has_phrase(&ADDRESS.replace_all(line, ""), &FOREIGN_WORDS)).find_map(|found| {
        let text = found.as_str().trim_end_matches(['.', ';', ':', '!']);
        let mut url = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") }).ok()?;
        match url.host()? {
            Host::Ipv4(address) if address.is_unspecified() => url.set_host(Some("127.0.0.1")).ok()?,
            Host::Ipv6(address) if address.is_unspecified() => url.set_host(Some("[::1]")).ok()?,
            _ if sitegauge_core::site::is_loopback(&url) => {}
            _ => return None,
        }
        if !url.path().ends_with('/') && !url.path().contains('.') {
            url.set_path(&format!("{}/", url.path()));
        }
        Some(url)
    })
}

/// A shell command with all that it starts.
struct ProcessTree {
    server: Child,
    /// Held open, since several servers stop when their input ends.
    _input: Option<ChildStdin>,
    /// Stops the tree when its input closes, so that even a killed sitegauge leaves no server behind.
    #[cfg(unix)]
    stopper: std::process::Child,
}

impl ProcessTree {
    /// Starts a command, and gives the lines of both its outputs.
    fn spawn(command: &str, folder: &Path) -> std::io::Result<(Self, mpsc::Receiver<String>)> {
        #[cfg(unix)]
        use std::os::unix::process::CommandExt;
        let mut shell = Command::new(if cfg!(unix) { "sh" } else { "cmd" });
        #[cfg(unix)]
        shell.args(["-c", command]).process_group(0);
        #[cfg(windows)]
        shell.arg("/C").raw_arg(command);
        // No browser window is to open, and Python is not to sit on its output.
        shell.current_dir(folder).env("BROWSER", "none").env("PYTHONUNBUFFERED", "1").kill_on_drop(true);
        let mut server = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (sender, lines) = mpsc::channel(64);
        tokio::spawn(forward(server.stdout.take(), sender.clone()));
        tokio::spawn(forward(server.stderr.take(), sender));
        let tree = Self {
            #[cfg(unix)]
            stopper: std::process::Command::new("sh")
                .args(["-c", include_str!("dev_server/stop.sh"), "sitegauge-stop"])
                .arg(server.id().ok_or(std::io::ErrorKind::NotFound)?.to_string())
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?,
            _input: server.stdin.take(),
            server,
        };
        Ok((tree, lines))
    }
}

impl Drop for ProcessTree {
    #[cfg(unix)]
    fn drop(&mut self) {
        drop(self.stopper.stdin.take());
        while matches!(self.stopper.try_wait(), Ok(None)) {
            // Until the shell is reaped, its group looks alive.
            let _ = self.server.try_wait();
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    #[cfg(windows)]
    fn drop(&mut self) {
        if let Some(id) = self.server.id() {
            let _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
        }
    }
}

/// Reads to the end, even when nobody listens any more: a full pipe would block the server.
async fn forward(output: Option<impl AsyncRead + Unpin>, lines: mpsc::Sender<String>) {
    let Some(mut output) = output.map(BufReader::new) else { return };
    let mut line = Vec::new();
    while matches!((&mut output).take(LINE_BYTES).read_until(b'\n', &mut line).await, Ok(1..)) {
        let _ = lines.send(String::from_utf8_lossy(&line).into_owned()).await;
        line.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_address_that_a_server_prints() {
        for (line, expected) in [
            ("  ➜  Local:   \x1b[36mhttp://localhost:\x1b[1m5174\x1b[22m/\x1b[39m", Some("http://localhost:5174/")),
            ("┃ Local    http://localhost:4322/docs", Some("http://localhost:4322/docs/")),
            ("Serving HTTP on 0.0.0.0 port 8000 (http://0.0.0.0:8000/) ...", Some("http://127.0.0.1:8000/")),
            ("See https://example.com/telemetry, listening on 127.0.0.1:3000.", Some("http://127.0.0.1:3000/")),
            ("http://localhost:4321 is in use, trying another one...", None),
            ("Proxy created: /api -> http://localhost:9000", None),
            ("Network: http://192.168.1.20:5173/", None),
        ] {
            assert_eq!(address_in(&COLOR_CODES.replace_all(line, "")).as_ref().map(Url::as_str), expected, "{line}");
        }
    }
}
