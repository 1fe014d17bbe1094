//! Every key of `sitegauge.toml`, and what it does. A key has the name of its flag, so a new setting is one row here
//! and one flag in the command.

use std::time::Duration;

use sitegauge_site::read_pages;

use super::value::{Given, Value};
#[cfg(feature = "compare")]
use crate::compare::Compare;
#[cfg(feature = "events")]
use crate::events::{Events, read_plan};
#[cfg(feature = "tokens")]
use crate::tokens::{Tokens, read_tokens};
use crate::{Audit, EngineChoice, Error, Level, Options, UnknownViewport, read_targets};

/// The names that a table may have.
pub(super) const COMMANDS: &[&str] = &[
    "audit",
    "recheck",
    "export",
    "compare",
    "baseline",
    "tokens",
    "events",
    "history",
    "report",
    "diff",
    "merge",
    "serve",
    "mcp",
    "schema",
    "completions",
    "checks",
    "init",
    "help",
];
const WITH_A_FOLDER: &[&str] = &[
    "audit", "recheck", "export", "compare", "baseline", "tokens", "events", "history", "report", "diff", "merge",
    "serve", "mcp",
];
const WITH_A_FORMAT: &[&str] =
    &["audit", "recheck", "compare", "baseline", "tokens", "events", "history", "report", "diff", "merge", "checks"];
const OPENING_PAGES: &[&str] = &["audit", "recheck", "compare", "baseline", "tokens", "events", "serve", "mcp"];
const GUARDING: &[&str] = &["audit", "recheck", "export", "compare", "baseline", "tokens", "events", "serve", "mcp"];
const JOBS: &[&str] = &["audit", "recheck", "compare", "baseline", "tokens", "events"];
const WALKING_PAGES: &[&str] = &["audit", "tokens", "events"];
const CRAWLING: &[&str] = &["audit", "compare", "baseline", "tokens", "events", "serve", "mcp"];
const AT_ONCE: &[&str] = &["audit", "compare", "baseline", "tokens", "events"];
const CLICKING: &[&str] = &["audit", "recheck", "events", "serve", "mcp"];
const RECORDING: &[&str] = &["compare", "baseline"];
const SHOWING_AUDITS: &[&str] = &["audit", "report", "diff", "merge"];

/// Only a flag may give these, so that no file lets a later run write.
pub(super) const FLAGS_ONLY: [&str; 2] = ["allow-writes", "throwaway"];

/// A key of a job that a feature can leave out. Without the job it is still a known key, so one file serves all builds.
macro_rules! job_key {
    ($feature:literal, $job:ident, $name:literal, $commands:expr, $apply:expr) => {{
        #[cfg(feature = $feature)]
        let effect = Effect::$job($apply);
        #[cfg(not(feature = $feature))]
        let effect = Effect::Command;
        Key::new($name, $commands, effect)
    }};
}

/// They are applied in this order, whatever the file's.
pub(super) static KEYS: &[Key] = &[
    Key::targets("targets", |targets, given| Ok(joined(targets, [given.text()?.into()]))).list(),
    Key::targets("urls", |targets, given| Ok(joined(targets, read_targets(given.path()?)?))),
    // Options
    Key::options("out", WITH_A_FOLDER, |options, given| Ok(options.out(given.path()?))),
    Key::options("root", OPENING_PAGES, |options, given| Ok(options.root(given.path()?))),
    Key::options("start", OPENING_PAGES, |options, given| Ok(options.start(given.text()?, "."))),
    Key::options("engine", OPENING_PAGES, engine),
    Key::options("browser", OPENING_PAGES, |options, given| Ok(options.browser(given.text()?))),
    Key::options("no-sandbox", OPENING_PAGES, |options, given| Ok(options.no_sandbox(given.switch()?))),
    Key::options("viewport", OPENING_PAGES, viewports).list(),
    Key::options("dark", OPENING_PAGES, |options, given| Ok(options.dark(given.switch()?))),
    Key::options("timeout", OPENING_PAGES, timeout),
    Key::options("offline", OPENING_PAGES, |options, given| Ok(options.offline(given.switch()?))),
    Key::options("public-only", OPENING_PAGES, |options, given| Ok(options.public_only(given.switch()?))),
    Key::options("insecure", OPENING_PAGES, |options, given| Ok(options.insecure(given.switch()?))),
    Key::options("ca-cert", OPENING_PAGES, |options, given| Ok(options.ca_cert(given.path()?))).list(),
    Key::options("proxy", OPENING_PAGES, |options, given| Ok(options.proxy(given.text()?))),
    Key::options("header", OPENING_PAGES, header).list(),
    Key::options("cookie", OPENING_PAGES, cookies).list(),
    Key::options("storage-state", OPENING_PAGES, |options, given| Ok(options.storage_state(given.path()?))),
    Key::options("allow-request", GUARDING, |options, given| Ok(options.allow_request(given.text()?))).list(),
    Key::options("allow-writes", OPENING_PAGES, |options, given| Ok(options.allow_writes(given.switch()?))),
    Key::options("throwaway", OPENING_PAGES, |options, given| Ok(options.throwaway(given.switch()?))),
    Key::options("wait-for", OPENING_PAGES, |options, given| Ok(options.wait_for(given.text()?))),
    Key::options("no-login", JOBS, no_login),
    Key::options("journey", JOBS, journey).list(),
    Key::options("no-journeys", JOBS, no_journeys),
    Key::options("crawl", WALKING_PAGES, |options, given| Ok(options.crawl(given.switch()?))),
    Key::options("max-pages", CRAWLING, |options, given| Ok(options.max_pages(given.number(1..=u32::MAX)?))),
    Key::options("jobs", AT_ONCE, |options, given| Ok(options.jobs(given.number(1..=64)?))),
    Key::options("allow", CLICKING, |options, given| Ok(options.allow(given.text()?))).list(),
    Key::options("unsafe-word", OPENING_PAGES, |options, given| Ok(options.unsafe_word(given.text()?))).list(),
    // Audit
    Key::audit("only", |audit, given| Ok(given.ids()?.into_iter().fold(audit, Audit::only))).list_of_checks(),
    Key::audit("skip", |audit, given| Ok(given.ids()?.into_iter().fold(audit, Audit::skip))).list_of_checks(),
    Key::audit("persona", |audit, given| Ok(given.ids()?.into_iter().fold(audit, Audit::persona))).list(),
    Key::audit("level", |audit, given| Ok(audit.level(given.one_of([("aa", Level::Aa), ("aaa", Level::Aaa)])?))),
    Key::audit("deep", |audit, given| Ok(audit.deep(given.switch()?))),
    Key::audit("no-explore", |audit, given| Ok(audit.explore(!given.switch()?))),
    Key::audit("shard", |audit, given| part(given).map(|(index, total)| audit.shard(index, total))),
    Key::audit("changed", changed),
    Key::audit("coverage", |audit, given| Ok(audit.coverage(given.switch()?))),
    Key::audit("evidence", |audit, given| Ok(audit.save_evidence(given.path()?))),
    Key::audit("from-evidence", |audit, given| Ok(audit.replay(given.path()?))),
    Key::audit("submit-forms", |audit, given| Ok(audit.submit_forms(given.switch()?))),
    // Compare
    job_key!("compare", Compare, "selector", RECORDING, |job, given| Ok(job.selector(given.text()?))),
    job_key!("compare", Compare, "mask", RECORDING, |job, given| Ok(job.mask(given.text()?))).list(),
    job_key!("compare", Compare, "reload", RECORDING, |job, given| Ok(job.reload(given.switch()?))),
    // These came later than those of the same names above. At the top of a file they are not meant for a comparison, so
    // they count only in its table.
    job_key!("compare", Compare, "crawl", RECORDING, |job, given| Ok(job.crawl(given.switch()?))),
    job_key!("compare", Compare, "urls", RECORDING, |job, given| Ok(read_pages(given.path()?)?
        .into_iter()
        .fold(job, Compare::page))),
    job_key!("compare", Compare, "shard", &["compare"], |job, given| part(given)
        .map(|(index, total)| job.shard(index, total))),
    job_key!("compare", Compare, "name", &["compare"], |job, given| Ok(job.name(given.text()?))),
    job_key!("compare", Compare, "save-baseline", &["compare"], |job, given| Ok(job.save_on_pass(given.text()?))),
    job_key!("compare", Compare, "scale", &["compare"], scale),
    // Tokens
    job_key!("tokens", Tokens, "expect", &["tokens"], |job, given| Ok(job.expect(read_tokens(given.path()?)?))),
    // Events
    job_key!("events", Events, "plan", &["events"], |job, given| Ok(job.plan(read_plan(given.path()?)?))),
    job_key!("events", Events, "pattern", &["events"], |job, given| Ok(job.pattern(given.text()?))),
    job_key!("events", Events, "project", &["events"], |job, given| Ok(job.project(given.path()?))),
    job_key!("events", Events, "click", &["events"], |job, given| Ok(job.click(given.text()?))).list(),
    job_key!("events", Events, "click-only", &["events"], click_only).list(),
    job_key!("events", Events, "max-controls", &["events"], |job, given| Ok(
        job.max_controls(given.number(1..=u32::MAX)?)
    )),
    // The command's own
    Key::command("format", WITH_A_FORMAT),
    Key::command("all", SHOWING_AUDITS),
    Key::command("save", SHOWING_AUDITS),
    Key::command("save", &["compare"]),
    Key::command("fail-on", &["audit", "compare", "tokens", "events", "diff", "merge"]),
    Key::command("baseline", &["audit", "merge", "tokens"]),
    Key::command("write-baseline", &["audit", "merge"]),
    Key::command("run", &["recheck", "export"]),
    Key::command("to", &["export"]),
    Key::command("no-history", &["audit", "merge"]),
    Key::command("strict", &["compare"]),
    Key::command("truth", &["tokens"]),
    Key::command("claims", &["tokens"]),
    Key::command("ratings", &["tokens"]),
    Key::command("last", &["history"]),
    Key::command("keep", &["history"]),
    Key::command("port", &["serve"]),
    Key::command("bind", &["serve"]),
    Key::command("token", &["serve"]),
];

pub(super) struct Key {
    pub name: &'static str,
    /// The commands that have its flag, and so the tables that it may stand in.
    pub commands: &'static [&'static str],
    pub effect: Effect,
    /// It may have several values, each of which is applied in turn.
    pub is_list: bool,
    pub names_checks: bool,
}

/// Hands one value to a builder.
pub(super) type Apply<T> = fn(T, Given<'_>) -> Result<T, Error>;

/// Which builder a key is for.
#[derive(Clone, Copy)]
pub(super) enum Effect {
    Targets(Apply<Vec<String>>),
    Options(Apply<Options>),
    Audit(Apply<Audit>),
    #[cfg(feature = "compare")]
    Compare(Apply<Compare>),
    #[cfg(feature = "tokens")]
    Tokens(Apply<Tokens>),
    #[cfg(feature = "events")]
    Events(Apply<Events>),
    /// None: the command reads it as a flag.
    Command,
}

impl Key {
    const fn new(name: &'static str, commands: &'static [&'static str], effect: Effect) -> Self {
        Self { name, commands, effect, is_list: false, names_checks: false }
    }

    const fn targets(name: &'static str, apply: Apply<Vec<String>>) -> Self {
        Self::new(name, WALKING_PAGES, Effect::Targets(apply))
    }

    const fn options(name: &'static str, commands: &'static [&'static str], apply: Apply<Options>) -> Self {
        Self::new(name, commands, Effect::Options(apply))
    }

    const fn audit(name: &'static str, apply: Apply<Audit>) -> Self {
        Self::new(name, &["audit"], Effect::Audit(apply))
    }

    const fn command(name: &'static str, commands: &'static [&'static str]) -> Self {
        Self::new(name, commands, Effect::Command)
    }

    const fn list(self) -> Self {
        Self { is_list: true, ..self }
    }

    const fn list_of_checks(self) -> Self {
        Self { names_checks: true, ..self.list() }
    }
}

fn joined(mut targets: Vec<String>, more: impl IntoIterator<Item = String>) -> Vec<String> {
    targets.extend(more);
    targets
}

fn engine(options: Options, given: Given<'_>) -> Result<Options, Error> {
    let choices = [("auto", EngineChoice::Auto), ("cdp", EngineChoice::Cdp), ("http", EngineChoice::Http)];
    Ok(options.engine(given.one_of(choices)?))
}

fn viewports(mut options: Options, given: Given<'_>) -> Result<Options, Error> {
    for name in given.text()?.split(',') {
        options = options.viewport(name.parse().map_err(|error: UnknownViewport| Error::Input(error.to_string()))?);
    }
    Ok(options)
}

fn timeout(options: Options, given: Given<'_>) -> Result<Options, Error> {
    Ok(options.timeout(Duration::from_secs(given.number(1..=600)? as u64)))
}

fn header(options: Options, given: Given<'_>) -> Result<Options, Error> {
    let (name, value) = given.text()?.split_once(':').ok_or_else(|| given.wanted("'Name: value', with a colon"))?;
    Ok(options.header(name.trim(), value.trim()))
}

fn cookies(mut options: Options, given: Given<'_>) -> Result<Options, Error> {
    for cookie in given.text()?.split(';').filter(|cookie| !cookie.trim().is_empty()) {
        let (name, value) = cookie.split_once('=').ok_or_else(|| given.wanted("'name=value', with an equals sign"))?;
        options = options.cookie(name.trim(), value.trim());
    }
    Ok(options)
}

fn no_login(mut options: Options, given: Given<'_>) -> Result<Options, Error> {
    if given.switch()? {
        options.journeys.login = None;
    }
    Ok(options)
}

fn journey(mut options: Options, given: Given<'_>) -> Result<Options, Error> {
    options.journeys.pick(given.text()?)?;
    Ok(options)
}

/// Journeys that are named still run.
fn no_journeys(mut options: Options, given: Given<'_>) -> Result<Options, Error> {
    if given.switch()? {
        options.journeys.declared.clear();
    }
    Ok(options)
}

/// It is a switch, or the file that holds the earlier run.
fn changed(audit: Audit, given: Given<'_>) -> Result<Audit, Error> {
    match given.value {
        Value::Switch(is_on) => Ok(audit.changed(*is_on)),
        Value::Text(_) => Ok(audit.changed_since(given.path()?)),
    }
}

fn part(given: Given<'_>) -> Result<(usize, usize), Error> {
    let number = |text: &str| text.trim().parse().ok();
    let numbers = given.text()?.split_once('/').and_then(|(index, total)| number(index).zip(number(total)));
    numbers.ok_or_else(|| given.wanted("a part and a total, such as 2/8"))
}

/// Design tools write a scale as `@2x`.
#[cfg(feature = "compare")]
fn scale(job: Compare, given: Given<'_>) -> Result<Compare, Error> {
    let number = given.text()?.trim().trim_matches(['@', 'x', 'X', '×']).parse();
    Ok(job.scale(number.map_err(|_| given.wanted("a number, such as 2"))?))
}

/// It is a switch, or a selector that turns the switch on.
#[cfg(feature = "events")]
fn click_only(job: Events, given: Given<'_>) -> Result<Events, Error> {
    match given.value {
        Value::Switch(is_on) => Ok(job.click_only(*is_on)),
        Value::Text(_) => Ok(job.click_only(true).click(given.text()?)),
    }
}
