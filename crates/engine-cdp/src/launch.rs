//! Starting a local browser, and making sure that it ends.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use sitegauge_core::text::{Setting, shorten};

use crate::profile::Profile;
use crate::transport::Wire;

const LOG: &str = "stderr.log";
const FLAGS: &[&str] = &[
    "--headless",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    // On Windows, Chrome when elevated and Edge would start again, and the process that is watched would exit.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    "--disable-gpu",
    // Two processes fewer to start and to talk to, with `NetworkServiceInProcess2`.
    "--in-process-gpu",
    // Speculation rules prefetch round interception and have no switch, so their queue is given no room to run in.
    "--enable-features=NetworkServiceInProcess2,PrefetchSchedulerTesting:\
     kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0",
    // A page lives too briefly for this compiler's work to pay.
    "--js-flags=--no-maglev",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--mute-audio",
    "--autoplay-policy=no-user-gesture-required",
    "--force-color-profile=srgb",
    "--disable-lcd-text",
    // Painting only the changed part of a tile can leave a stripe of what was there, as after a bar's transition.
    "--disable-partial-raster",
    "--disable-smooth-scrolling",
    "--deny-permission-prompts",
    "--password-store=basic",
    "--use-mock-keychain",
    // Every tab works at full speed, in front or not.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // Nothing leaves the machine but through a page's proxy, which resolves names itself.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-breakpad",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // `RenderDocument` builds a new compositor for each reload, which takes a fifth of an audit's time. The last
    // line's features make requests that interception does not see.
    "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,BackForwardCache,\
     HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,Prerender2,RenderDocument,SpareRendererForSitePerProcess,\
     ServiceWorkerAutoPreload,ServiceWorkerSyntheticResponse,BackgroundFetch,Reporting,NetworkErrorLogging",
];

/// A desktop has a mouse, whatever this machine has. Touch emulation overrides it.
const MOUSE: &str =
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";

/// How the browser is started.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    /// A program, or the `ws://` address of a running browser. Without one, this machine is searched.
    pub browser: Option<String>,
    /// It has only this machine's mouse, as when version 1 baselines were taken.
    pub lacks_mouse: bool,
    /// Root never has a sandbox, whatever this says.
    pub no_sandbox: bool,
}

impl Launch {
    /// Whether the browser is one that runs already.
    pub fn is_remote(&self) -> bool {
        self.browser.as_ref().is_some_and(|choice| choice.starts_with("ws://") || choice.starts_with("wss://"))
    }
}

/// A running browser with its profile. Dropping it ends the one and removes the other.
pub struct Process {
    child: Child,
    /// Windows ends a job's processes when its last handle closes, as it does when sitegauge is killed.
    #[cfg(windows)]
    job: Option<win32job::Job>,
    profile: Profile,
}

impl Process {
    pub async fn start(program: &Path, launch: &Launch) -> io::Result<(Self, Wire)> {
        let profile = Profile::create()?;
        let mut command = Command::new(std::path::absolute(program)?);
        let own_key = sitegauge_net::bridge::fingerprint();
        command
            .args(FLAGS)
            .args((!launch.lacks_mouse).then_some(MOUSE))
            .args(launch.no_sandbox.then_some("--no-sandbox"))
            .args(own_key.map(|key| format!("--ignore-certificate-errors-spki-list={key}")))
            .arg(format!("--user-data-dir={}", profile.path().display()));
        // Its temporary files, caches and crash reports go where they are cleaned up. It makes a socket among them, whose
        // path may have only about 100 bytes, so that folder is named from within.
        command.current_dir(profile.path()).env("TMPDIR", ".").env("XDG_CONFIG_HOME", profile.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(profile.path().join(LOG))?);
        Self::spawn(command, profile).await
    }

    /// The browser exits when its pipe closes, so it cannot outlive a killed sitegauge.
    #[cfg(unix)]
    async fn spawn(mut command: Command, profile: Profile) -> io::Result<(Self, Wire)> {
        use std::os::unix::net::UnixStream;
        use std::os::unix::process::CommandExt;

        use command_fds::{CommandFdExt, FdMapping};

        let ((to_browser, its_input), (from_browser, its_output)) = (UnixStream::pair()?, UnixStream::pair()?);
        let descriptors = [(its_input, 3), (its_output, 4)];
        let descriptors = descriptors.map(|(end, child_fd)| FdMapping { parent_fd: end.into(), child_fd });
        command.fd_mappings(descriptors.into()).map_err(io::Error::other)?;
        command.arg("--remote-debugging-pipe").process_group(0);
        if nix::unistd::geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        let process = Self { child: command.spawn()?, profile };
        let adopt = |end: UnixStream| end.set_nonblocking(true).and_then(|()| tokio::net::UnixStream::from_std(end));
        Ok((process, Wire::over_pipe(adopt(to_browser)?, adopt(from_browser)?)))
    }

    /// Without a pipe, the browser says in a file where it listens.
    #[cfg(windows)]
    async fn spawn(mut command: Command, profile: Profile) -> io::Result<(Self, Wire)> {
        use std::os::windows::io::AsRawHandle;

        let job = win32job::Job::create_with_limit_info(win32job::ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let mut process = Self { child: command.arg("--remote-debugging-port=0").spawn()?, job: None, profile };
        process.job.insert(job).assign_process(process.child.as_raw_handle() as isize)?;
        for _ in 0..1000 {
            let written = std::fs::read_to_string(process.profile.path().join("DevToolsActivePort"));
            if let Some((port, path)) = written.unwrap_or_default().split_once('\n') {
                let wire = Wire::over_websocket(&format!("ws://127.0.0.1:{port}{}", path.trim())).await;
                return Ok((process, wire.map_err(io::Error::other)?));
            }
            if process.child.try_wait()?.is_some() {
                break;
            }
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
        Err(io::Error::other(process.last_words()))
    }

    /// What the browser said about why it did not start.
    pub fn last_words(&self) -> String {
        let log = std::fs::read_to_string(self.profile.path().join(LOG)).unwrap_or_default();
        let telling = log.lines().find(|line| line.contains("FATAL")).or_else(|| log.lines().next_back());
        // Each line starts with a process and a time in brackets.
        let telling = telling
            .map(|line| line.strip_prefix('[').and_then(|line| line.split_once("] ")).map_or(line, |parts| parts.1));
        let words = shorten(telling.unwrap_or("it exited without a message"), 800);
        // Chromium has no exit code for this, and its advice does not always name the way out.
        match log.to_lowercase().contains("sandbox") {
            true => format!("{words} (where no sandbox is allowed, {} does without one)", Setting("no-sandbox")),
            false => words,
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Launchers are often shell scripts that do not `exec`, so the whole group must go.
        #[cfg(unix)]
        if let Ok(group) = i32::try_from(self.child.id()) {
            let _ = nix::sys::signal::killpg(nix::unistd::Pid::from_raw(group), nix::sys::signal::Signal::SIGKILL);
        }
        #[cfg(windows)]
        self.job.take();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
