//! Flags that several jobs share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use sitegauge::{EngineChoice, Options, Viewport};

use crate::{Context, Exit};

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    Auto,
    Cdp,
    Http,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum FailOn {
    Fail,
    Warn,
    Never,
}

impl FailOn {
    pub fn exit(self, has_failures: bool, has_warnings: bool, is_complete: bool) -> Exit {
        match self {
            Self::Fail | Self::Warn if has_failures => Exit::Failures,
            Self::Warn if has_warnings => Exit::Failures,
            _ if is_complete => Exit::Clean,
            _ => Exit::CutShort,
        }
    }
}

/// Where files go.
#[derive(Args)]
pub struct Out {
    /// Where reports, screenshots, baselines and history go
    #[arg(long, value_name = "DIR", default_value = ".sitegauge")]
    pub out: PathBuf,
}

/// How pages are opened.
#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub out: Out,
    /// The site's source, for file and line hints [default: the target, if it is a folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Start a server with this command, and use the address that it prints
    #[arg(long, value_name = "CMD")]
    pub start: Option<String>,

    /// For an audit, `auto` falls back to `http` when no browser starts
    #[arg(long, value_enum, ignore_case = true, default_value = "auto", help_heading = "Browser")]
    engine: Engine,
    /// A Chromium binary, or the ws:// address of a running one [env: SITEGAUGE_BROWSER, CHROME]
    #[arg(long, value_name = "PATH|URL", help_heading = "Browser")]
    browser: Option<String>,
    /// desktop, tablet, mobile, laptop, phone or WxH; repeatable
    #[arg(long, value_name = "NAME|WxH", value_delimiter = ',', help_heading = "Browser")]
    viewport: Vec<Viewport>,
    /// Open pages as a visitor who prefers a dark colour scheme
    #[arg(long, help_heading = "Browser")]
    dark: bool,
    /// How long a site may take to deliver a page [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=600), help_heading = "Browser")]
    timeout: Option<u64>,

    /// Contact only the targets' own hosts
    #[arg(long, help_heading = "Traffic")]
    offline: bool,
    /// Refuse loopback, private and link-local targets, and local files
    #[arg(long, help_heading = "Traffic")]
    public_only: bool,
    /// Accept certificates that do not verify
    #[arg(long, help_heading = "Traffic")]
    insecure: bool,
    /// Send this header to the target's origin; repeatable
    #[arg(long, value_name = "NAME: VALUE", help_heading = "Traffic")]
    header: Vec<String>,
    /// Set this cookie for the target's host; repeatable
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Traffic")]
    cookie: Vec<String>,
    /// Take cookies and local storage from a Playwright storage state
    #[arg(long, value_name = "FILE", help_heading = "Traffic")]
    storage_state: Option<PathBuf>,
}

impl Common {
    /// The library's options, with progress and Ctrl-C wired up.
    pub fn options(&self, context: &Context) -> Result<Options, String> {
        let terminal = context.terminal.clone();
        let mut options = Options::new().out(&self.out.out).cancel_with(context.cancel.clone());
        options = options.on_progress(move |progress| terminal.show(progress)).engine(match self.engine {
            Engine::Auto => EngineChoice::Auto,
            Engine::Cdp => EngineChoice::Cdp,
            Engine::Http => EngineChoice::Http,
        });
        options = options.dark(self.dark).offline(self.offline).public_only(self.public_only).insecure(self.insecure);
        options = self.root.iter().fold(options, Options::root);
        options = self.start.iter().fold(options, |options, command| options.start(command, "."));
        options = self.browser.iter().fold(options, Options::browser);
        options = self.viewport.iter().cloned().fold(options, Options::viewport);
        options = self.timeout.map(Duration::from_secs).into_iter().fold(options, Options::timeout);
        options = self.storage_state.iter().fold(options, Options::storage_state);
        // These messages do not quote the value, which is a secret.
        for header in &self.header {
            let (name, value) = header.split_once(':').ok_or("--header takes 'Name: value', with a colon")?;
            options = options.header(name.trim(), value.trim());
        }
        for cookie in self.cookie.iter().flat_map(|list| list.split(';')).filter(|cookie| !cookie.trim().is_empty()) {
            let (name, value) = cookie.split_once('=').ok_or("--cookie takes 'name=value', with an equals sign")?;
            options = options.cookie(name.trim(), value.trim());
        }
        Ok(options)
    }
}

/// Which pages a job works on.
#[derive(Args)]
pub struct Pages {
    /// A URL, a host such as localhost:3000, or a local file or folder
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Read targets from a file: one a line, or a sitemap
    #[arg(long, value_name = "FILE", help_heading = "Pages")]
    urls: Option<PathBuf>,
    /// Walk each target's origin
    #[arg(long, help_heading = "Pages")]
    crawl: bool,
    /// The most pages that a crawl visits [default: 80]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Pages")]
    max_pages: Option<u32>,
    /// Pages to work on at once [default: the number of cores, up to 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64), help_heading = "Pages")]
    jobs: Option<u32>,
}

impl Pages {
    pub fn targets(&self) -> Result<Vec<String>, sitegauge::Error> {
        let listed = self.urls.as_ref().map(sitegauge::read_targets).transpose()?;
        Ok(self.targets.iter().cloned().chain(listed.into_iter().flatten()).collect())
    }

    pub fn apply(&self, options: Options) -> Options {
        let options = self.max_pages.map(|pages| pages as usize).into_iter().fold(options, Options::max_pages);
        self.jobs.map(|jobs| jobs as usize).into_iter().fold(options, Options::jobs).crawl(self.crawl)
    }
}

/// What safe mode leaves alone.
#[derive(Args)]
pub struct Safety {
    /// Operate controls that match this CSS selector whatever their words; repeatable
    #[arg(long, value_name = "SELECTOR", help_heading = "Safe mode")]
    allow: Vec<String>,
    /// Also leave alone what reads like this word or phrase; repeatable
    #[arg(long, value_name = "WORD", help_heading = "Safe mode")]
    unsafe_word: Vec<String>,
}

impl Safety {
    pub fn apply(&self, options: Options) -> Options {
        self.unsafe_word.iter().fold(self.allow.iter().fold(options, Options::allow), Options::unsafe_word)
    }
}
