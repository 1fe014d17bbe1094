//! `sitegauge.toml`, for the library and the command alike.

mod file;
mod keys;
mod steps;
mod value;

use std::path::{Path, PathBuf};

use sitegauge_job::Place;

use self::keys::{Apply, Effect, KEYS, Key};
use self::value::Given;
pub use self::value::Value;
#[cfg(feature = "compare")]
use crate::compare::Compare;
#[cfg(feature = "events")]
use crate::events::Events;
#[cfg(feature = "tokens")]
use crate::tokens::Tokens;
use crate::{Audit, Error, Ignore, Journey, Login, Options, read_text};

const DEFAULT_OUT: &str = ".sitegauge";

/// A `sitegauge.toml`, which sets up each job as the command would.
///
/// Keys at the top apply to each job that has the setting, and a table such as `[audit]` applies to that job alone. Keys
/// that concern only the command, such as `format` and `fail-on`, are passed over. Paths are relative to the working
/// folder.
///
/// ```no_run
/// # async fn example() -> Result<(), sitegauge::Error> {
/// use sitegauge::{Options, Settings};
///
/// let watched = Options::new().on_progress(|event| eprintln!("{event:?}"));
/// let settings = Settings::load("sitegauge.toml")?.starting_from(watched);
/// let report = settings.audit()?.target("localhost:3000").run().await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Default)]
pub struct Settings {
    entries: Vec<Entry>,
    rules: Vec<Rule>,
    login: Option<Login>,
    journeys: Vec<Journey>,
    values: Vec<(String, String)>,
    base: Options,
}

/// One key, with what it was given.
#[derive(Clone)]
pub struct Entry {
    /// The command whose table it stands in; `None` at the top of the file.
    table: Option<&'static str>,
    key: &'static Key,
    /// One value, or each of a list.
    pub values: Vec<Value>,
    /// Where it is written.
    pub place: Place,
}

/// One `[[ignore]]` table.
#[derive(Clone)]
struct Rule {
    ignore: Ignore,
    check: Option<(String, Place)>,
}

impl Settings {
    /// Reads a file. A misspelt key is an error here, and a wrong value is one when its job is set up. Both name
    /// their line.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, Error> {
        file::read(file.as_ref(), &read_text(&file)?)
    }

    /// Applies the settings on top of these options, which hold what a file cannot: a progress listener, a way to cancel
    /// or an engine of your own.
    pub fn starting_from(self, base: Options) -> Self {
        Self { base, ..self }
    }

    /// The options that the keys at the top of the file give. As with the command, [`Options::out`] is `.sitegauge`
    /// unless it is set.
    pub fn options(&self) -> Result<Options, Error> {
        self.options_of(None)
    }

    /// An audit with the file's targets, options, choice of checks and ignore rules.
    ///
    /// Check ids are looked up when it runs, so the file may name one that you add with [`Audit::check`].
    pub fn audit(&self) -> Result<Audit, Error> {
        let table = Some("audit");
        let audit = self.ignoring_audit().options(self.options_of(table)?).named_at(self.named_checks(table));
        let audit = self.targets_of(table)?.into_iter().fold(audit, Audit::target);
        self.apply(table, audit, |effect| if let Effect::Audit(apply) = effect { Some(apply) } else { None })
    }

    /// A comparison of this page, with the file's options, selector and masks.
    #[cfg(feature = "compare")]
    pub fn compare(&self, actual: impl Into<String>) -> Result<Compare, Error> {
        let table = Some("compare");
        let job = Compare::new(actual).options(self.options_of(table)?);
        self.apply(table, job, |effect| if let Effect::Compare(apply) = effect { Some(apply) } else { None })
    }

    /// A reading of design tokens, with the file's targets, options and expected tokens.
    #[cfg(feature = "tokens")]
    pub fn tokens(&self) -> Result<Tokens, Error> {
        let table = Some("tokens");
        let job = Tokens::new().options(self.options_of(table)?);
        let job = self.targets_of(table)?.into_iter().fold(job, Tokens::target);
        self.apply(table, job, |effect| if let Effect::Tokens(apply) = effect { Some(apply) } else { None })
    }

    /// An analytics audit, with the file's targets, options, selectors and plan.
    #[cfg(feature = "events")]
    pub fn events(&self) -> Result<Events, Error> {
        let table = Some("events");
        let job = Events::new().options(self.options_of(table)?);
        let job = self.targets_of(table)?.into_iter().fold(job, Events::target);
        self.apply(table, job, |effect| if let Effect::Events(apply) = effect { Some(apply) } else { None })
    }

    fn options_of(&self, table: Option<&str>) -> Result<Options, Error> {
        let mut options = self.base.clone();
        options.out.get_or_insert(DEFAULT_OUT.into());
        options.journeys.login = self.login.clone().or(options.journeys.login);
        options.journeys.declared = self.journeys.clone();
        options.journeys.values.extend(self.values.clone());
        self.apply(table, options, |effect| if let Effect::Options(apply) = effect { Some(apply) } else { None })
    }

    fn targets_of(&self, table: Option<&str>) -> Result<Vec<String>, Error> {
        self.apply(table, Vec::new(), |effect| if let Effect::Targets(apply) = effect { Some(apply) } else { None })
    }

    /// Hands `built` each value of the keys whose effect `pick` takes.
    fn apply<T>(&self, table: Option<&str>, mut built: T, pick: fn(Effect) -> Option<Apply<T>>) -> Result<T, Error> {
        for entry in self.in_force(table) {
            let Some(apply) = pick(entry.key.effect) else { continue };
            for given in entry.each()? {
                built = apply(built, given).map_err(|error| entry.place.blame(error))?;
            }
        }
        Ok(built)
    }

    /// For each key that a command has, the entry in its table or else the one at the top.
    fn in_force(&self, table: Option<&str>) -> impl Iterator<Item = &Entry> {
        let keys = KEYS.iter().filter(move |key| table.is_none_or(|command| key.commands.contains(&command)));
        keys.filter_map(move |key| {
            let within =
                |table| self.entries.iter().rfind(|entry| entry.table == table && std::ptr::eq(entry.key, key));
            within(table).or_else(|| within(None))
        })
    }

    /// The check ids and families that the file names.
    fn named_checks(&self, table: Option<&str>) -> Vec<(String, Place)> {
        let mut named: Vec<_> = self.rules.iter().filter_map(|rule| rule.check.clone()).collect();
        for entry in self.in_force(table).filter(|entry| entry.key.names_checks) {
            // A value of the wrong kind is reported when it is applied.
            let ids = entry.each().into_iter().flatten().flat_map(|given| given.ids()).flatten();
            named.extend(ids.map(|id| (id, entry.place.clone())));
        }
        named
    }
}

/// For the `sitegauge` command, whose flags have the keys' names.
#[doc(hidden)]
impl Settings {
    /// The keys that a command's table may hold.
    pub fn keys_of(command: &str) -> impl Iterator<Item = &'static str> {
        KEYS.iter().filter(move |key| key.commands.contains(&command)).map(|key| key.name)
    }

    /// What holds for one command. `flag` gives a key's values on the command line, which win over the file's.
    pub fn for_command(self, command: &str, flag: impl Fn(&str) -> Option<Vec<Value>>) -> Result<Self, Error> {
        let mut entries = Vec::new();
        for key in KEYS.iter().filter(|key| key.commands.contains(&command)) {
            let in_file = self.in_force(Some(command)).find(|entry| entry.key.name == key.name);
            entries.extend(match flag(key.name) {
                // The command has these already.
                Some(_) if matches!(key.effect, Effect::Command) => None,
                Some(values) => Some(Entry { table: None, key, values, place: Place::default() }),
                None => in_file.map(|entry| Entry { table: None, ..entry.clone() }),
            });
        }
        let settings = Self { entries, ..self };
        // The command has no checks but the built-in ones, and a server should not wait for its first scan to say so.
        for (id, place) in settings.named_checks(None) {
            crate::check::find(&id).map_err(|error| place.blame(error))?;
        }
        Ok(settings)
    }

    /// The entries that no job reads, such as `format`.
    pub fn left_to_the_command(&self) -> impl Iterator<Item = &Entry> {
        self.in_force(None).filter(|entry| matches!(entry.key.effect, Effect::Command))
    }

    /// An audit with nothing but the ignore rules.
    pub fn ignoring_audit(&self) -> Audit {
        self.rules.iter().map(|rule| rule.ignore.clone()).fold(Audit::new(), Audit::ignore)
    }

    pub fn out(&self) -> Result<PathBuf, Error> {
        Ok(self.options()?.out.unwrap_or_default())
    }
}

impl Entry {
    /// The key as a settings file spells it.
    pub fn name(&self) -> &'static str {
        self.key.name
    }

    fn each(&self) -> Result<Vec<Given<'_>>, Error> {
        let all: Vec<_> = self.values.iter().map(|value| Given { key: self.key.name, value }).collect();
        match &all[..] {
            [first, _, ..] if !self.key.is_list => Err(self.place.blame(first.wanted("one value, not a list"))),
            _ => Ok(all),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Settings, Error> {
        file::read("sitegauge.toml".as_ref(), text)
    }

    #[test]
    fn a_table_wins_over_the_top_and_a_key_reaches_only_the_jobs_that_have_it() {
        let settings =
            read("dark = true\ncrawl = true\nmax_pages = 1_000\n[tokens]\ndark = false\nformat = 'css'").unwrap();
        let of = |table| {
            settings.options_of(table).map(|options| (options.site.dark, options.crawl, options.max_pages)).unwrap()
        };
        assert_eq!(of(None), (true, true, Some(1000)));
        assert_eq!(of(Some("tokens")), (false, true, Some(1000)));
        assert_eq!(of(Some("compare")), (true, false, Some(1000)));
        assert_eq!(settings.out().unwrap(), Path::new(".sitegauge"));
    }

    #[test]
    fn a_flag_replaces_the_files_value_and_can_turn_a_switch_off() {
        let flag = |key: &str| match key {
            "dark" => Some(vec![Value::Switch(false)]),
            "viewport" => Some(vec![Value::Text("mobile".into())]),
            _ => None,
        };
        let settings = read("offline = true\n[serve]\ndark = true\nviewport = ['watch']").unwrap();
        let options = settings.for_command("serve", flag).unwrap().options().unwrap();
        assert!(options.site.offline && !options.site.dark);
        assert_eq!(options.viewports, [crate::Viewport::mobile()]);
    }

    #[test]
    fn every_mistake_names_its_line() {
        for (line, says) in [
            ("jobs = 65", "from 1 to 64"),
            ("timeout = 1.5", "whole number"),
            ("out = ['a', 'b']", "one value"),
            ("out = ''", "a path"),
            ("browser = true", "text or a number"),
            ("engine = 'gecko'", "auto, cdp, http"),
            ("header = 'hunter2'", "with a colon"),
            ("urls = 'no-such-file'", "cannot read"),
            ("allow-writes = true", "a flag only"),
            ("throwaway = true", "a flag only"),
            ("shard = 'two'", "2/8"),
            ("compare = { deep = true }", "no setting 'deep'"),
            ("ignore = [{ reason = 'None' }]", "needs a check"),
        ] {
            let error = read(&format!("# Settings\n{line}")).and_then(|settings| settings.audit()).err().unwrap();
            let error = error.to_string();
            assert!(error.starts_with("sitegauge.toml, line 2: ") && error.contains(says), "{error}");
            assert!(!error.contains("hunter2") && !error.contains("--"), "{error}");
        }
    }

    #[tokio::test]
    async fn an_unknown_check_names_its_line_when_the_audit_runs() {
        let error = read("\nskip = ['text', 'lnk']").unwrap().audit().unwrap().run().await.unwrap_err().to_string();
        assert!(error.starts_with("sitegauge.toml, line 2: there is no check 'lnk'"), "{error}");
    }
}
