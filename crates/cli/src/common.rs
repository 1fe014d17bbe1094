//! Flags that several jobs share. Those that set up a job reach it through [`crate::config`].

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use sitegauge::Viewport;

use crate::Exit;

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
    out: PathBuf,
}

/// Some findings of an earlier run.
#[derive(Args)]
pub struct Picked {
    /// Fingerprints or their starts, as `report --all` lists them [default: the run's failures]
    #[arg(value_name = "FINGERPRINT")]
    pub fingerprints: Vec<String>,
    /// The run or JSON report that has them
    #[arg(long, value_name = "RUN|FILE", default_value = "latest")]
    pub run: String,
}

/// How pages are opened.
#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    out: Out,
    /// The site's source, for file and line hints [default: the target, if it is a folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Start a server with this command, and use the address that it prints
    #[arg(long, value_name = "CMD")]
    start: Option<String>,

    /// For an audit, `auto` falls back to `http` when no browser starts
    #[arg(long, value_enum, ignore_case = true, default_value = "auto", help_heading = "Browser")]
    engine: Engine,
    /// A Chromium binary, or the ws:// address of a running one [env: SITEGAUGE_BROWSER, CHROME]
    #[arg(long, value_name = "PATH|URL", help_heading = "Browser")]
    browser: Option<String>,
    /// Start the browser without its sandbox, for containers that allow none
    #[arg(long, help_heading = "Browser")]
    no_sandbox: bool,
    /// desktop, tablet, mobile, laptop, phone or WxH; repeatable
    #[arg(long, value_name = "NAME|WxH", value_delimiter = ',', help_heading = "Browser")]
    viewport: Vec<Viewport>,
    /// Open pages as a visitor who prefers a dark colour scheme
    #[arg(long, help_heading = "Browser")]
    dark: bool,
    /// How long a site may take to deliver a page [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u64).range(1..=600), help_heading = "Browser")]
    timeout: Option<u64>,
    /// Wait on each page until this shows: a name, a text, css=SELECTOR or testid=ID
    #[arg(long, value_name = "LOCATOR", help_heading = "Browser")]
    wait_for: Option<String>,

    /// Contact only the targets' own hosts
    #[arg(long, help_heading = "Traffic")]
    offline: bool,
    /// Refuse loopback, private and link-local targets, and local files
    #[arg(long, help_heading = "Traffic")]
    public_only: bool,
    /// Accept certificates that do not verify
    #[arg(long, help_heading = "Traffic")]
    insecure: bool,
    /// Also believe the certificates in this file, such as a private authority's; repeatable
    #[arg(long, value_name = "FILE", help_heading = "Traffic")]
    ca_cert: Vec<PathBuf>,
    /// Reach every host but this machine through this HTTP proxy
    #[arg(long, value_name = "URL", help_heading = "Traffic")]
    proxy: Option<String>,
    /// Send this header to the target's origin; repeatable
    #[arg(long, value_name = "NAME: VALUE", help_heading = "Traffic")]
    header: Vec<String>,
    /// Set this cookie for the target's host; repeatable
    #[arg(long, value_name = "NAME=VALUE", help_heading = "Traffic")]
    cookie: Vec<String>,
    /// Take cookies, local storage and IndexedDB from a Playwright storage state
    #[arg(long, value_name = "FILE", help_heading = "Traffic")]
    storage_state: Option<PathBuf>,

    /// Also leave alone what reads like this word or phrase; repeatable
    #[arg(long, value_name = "WORD", help_heading = "Safe mode")]
    unsafe_word: Vec<String>,
    /// Send this request, which only reads, such as 'POST /api/search'; * is any part; repeatable
    #[arg(long, value_name = "METHOD PATH", help_heading = "Safe mode")]
    allow_request: Vec<String>,
    /// Send writes to the target, which must be a throwaway server on loopback
    #[arg(long, help_heading = "Safe mode")]
    pub allow_writes: bool,
    /// The same, and also buy, and remove what the run itself has made
    #[arg(long, help_heading = "Safe mode")]
    pub throwaway: bool,
}

/// Which of the steps in the settings file run.
#[derive(Args)]
pub struct Steps {
    /// Run only this journey, by its name or from a file that Chrome's Recorder exported; repeatable
    #[arg(long, value_name = "NAME|FILE", help_heading = "Steps")]
    journey: Vec<String>,
    /// Leave out the journeys of the settings file
    #[arg(long, help_heading = "Steps")]
    no_journeys: bool,
    /// Leave out the login of the settings file
    #[arg(long, help_heading = "Steps")]
    no_login: bool,
}

/// Which pages a job works on.
#[derive(Args)]
pub struct Pages {
    /// A URL, a host such as localhost:3000, or a local file or folder
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    #[command(flatten)]
    walk: Walk,
}

/// Which further pages it works on.
#[derive(Args)]
pub struct Walk {
    /// Read the pages from a file: one a line, or a sitemap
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

/// What safe mode leaves alone.
#[derive(Args)]
pub struct Safety {
    /// Operate controls that match this CSS selector whatever their words; repeatable
    #[arg(long, value_name = "SELECTOR", help_heading = "Safe mode")]
    allow: Vec<String>,
}
