//! `sitegauge.toml`. Its keys are the flags' own names, so every flag can stand there and none is listed twice.

use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Parser};
use sitegauge::Ignore;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const DEFAULT_FILE: &str = "sitegauge.toml";
const VERSION: &str = "1";
const IGNORE_KEYS: [&str; 4] = ["check", "selector", "page", "reason"];

/// The command line, filled in from the settings file, and the file's ignore rules.
pub fn parse_arguments<Cli: Parser>() -> Result<(Cli, Vec<Ignore>), String> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let mut root = Cli::command();
    // This hands global flags down to the subcommands.
    root.build();
    let given = root.clone().ignore_errors(true).try_get_matches_from(&arguments).map_err(one_line)?;
    let (mut command, mut matches, mut names) = (&root, &given, Vec::new());
    while let Some((name, inner)) = matches.subcommand()
        && let Some(subcommand) = command.find_subcommand(name)
    {
        (command, matches) = (subcommand, inner);
        names.push(name);
    }
    let named = matches.try_get_one::<PathBuf>("config").ok().flatten().cloned();
    let mut ignores = Vec::new();
    if let Some(path) = named.or_else(|| Path::new(DEFAULT_FILE).exists().then(|| DEFAULT_FILE.into())) {
        let text = sitegauge::read_text(&path).map_err(|error| error.to_string())?;
        let mut file =
            File { path: &path, text: &text, root: &root, command, matches, flags: Vec::new(), ignores: Vec::new() };
        file.read(names.first().copied().unwrap_or_default())?;
        let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
        arguments.splice(end..end, file.flags.into_iter().flat_map(|flag| flag.1).map(OsString::from));
        ignores = file.ignores;
    }
    Ok((Cli::try_parse_from(arguments).map_err(one_line)?, ignores))
}

/// A usage error on one line. Help and the version are printed as they are.
fn one_line(error: clap::Error) -> String {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        error.exit();
    }
    let text = error.to_string();
    let lines =
        text.lines().take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more information"));
    let words: Vec<_> = lines.flat_map(str::split_whitespace).skip(1).collect();
    words.join(" ").replace(" tip:", ";")
}

type Entry<'a> = (&'a Spanned<std::borrow::Cow<'a, str>>, &'a Spanned<DeValue<'a>>);

struct File<'a> {
    path: &'a Path,
    text: &'a str,
    root: &'a Command,
    /// The command being run, and what the command line gave it.
    command: &'a Command,
    matches: &'a ArgMatches,
    /// Each key with the arguments that it stands for.
    flags: Vec<(String, Vec<String>)>,
    ignores: Vec<Ignore>,
}

impl File<'_> {
    fn read(&mut self, running: &str) -> Result<(), String> {
        let table =
            DeTable::parse(self.text).map_err(|error| self.error(error.span().unwrap_or(0..0), error.message()))?;
        // A command's own table is read last, so that it overrides the keys at the top.
        let (tables, keys): (Vec<Entry<'_>>, Vec<_>) =
            table.get_ref().iter().partition(|entry| entry.1.get_ref().is_table());
        for (key, value) in keys {
            match &**key.get_ref() {
                "version" if self.text.get(value.span()) == Some(VERSION) => {}
                "version" => {
                    return Err(
                        self.error(value.span(), &format!("this sitegauge reads version {VERSION} of the file"))
                    );
                }
                "ignore" => self.read_ignores(value)?,
                _ => self.read_key((key, value), self.root, true)?,
            }
        }
        for (name, table) in tables {
            let Some(command) = self.root.find_subcommand(&**name.get_ref()) else {
                let hint = if name.get_ref() == "ignore" {
                    "write [[ignore]]".into()
                } else {
                    nearest(name.get_ref(), self.root.get_subcommands().map(Command::get_name))
                };
                return Err(self.error(name.span(), &format!("there is no command '{}'; {hint}", name.get_ref())));
            };
            for entry in table.get_ref().as_table().into_iter().flatten() {
                self.read_key(entry, command, command.get_name() == running)?;
            }
        }
        Ok(())
    }

    /// Checks that some command within `scope` has this flag, and takes it if it `applies` to the one being run.
    fn read_key(&mut self, (key, value): Entry<'_>, scope: &Command, applies: bool) -> Result<(), String> {
        let name = key.get_ref().replace('_', "-");
        let known = flags_within(scope);
        if !known.iter().any(|flag| key_of(flag) == Some(&name)) {
            let hint = nearest(&name, known.into_iter().filter_map(key_of));
            return Err(self.error(key.span(), &format!("there is no setting '{}'; {hint}", key.get_ref())));
        }
        let flag = self.command.get_arguments().find(|flag| applies && key_of(flag) == Some(&name));
        let Some(flag) =
            flag.filter(|flag| self.matches.value_source(flag.get_id().as_str()) != Some(ValueSource::CommandLine))
        else {
            return Ok(());
        };
        let mut arguments = Vec::new();
        for item in value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items) {
            let text = match item.get_ref() {
                DeValue::Boolean(on) if !flag.get_action().takes_values() => {
                    arguments.extend(on.then(|| format!("--{name}")));
                    continue;
                }
                _ if !flag.get_action().takes_values() => {
                    return Err(self.error(item.span(), &format!("{name} takes true or false")));
                }
                DeValue::String(text) => text.to_string(),
                DeValue::Integer(_) | DeValue::Float(_) => {
                    self.text.get(item.span()).unwrap_or_default().replace('_', "")
                }
                _ => return Err(self.error(item.span(), &format!("{name} takes text or a number"))),
            };
            arguments.push(if flag.is_positional() { text } else { format!("--{name}={text}") });
        }
        let alone = self.command.clone().no_binary_name(true).try_get_matches_from(&arguments);
        if let Some(error) = alone.err().filter(|error| {
            !matches!(
                error.kind(),
                ErrorKind::MissingRequiredArgument | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            )
        }) {
            return Err(self.error(value.span(), &one_line(error)));
        }
        if matches!(name.as_str(), "only" | "skip") {
            let ids =
                arguments.iter().filter_map(|argument| argument.split_once('=')).flat_map(|parts| parts.1.split(','));
            ids.into_iter().try_for_each(|id| self.require_check(id.trim(), value.span()))?;
        }
        self.flags.retain(|earlier| earlier.0 != name);
        self.flags.push((name, arguments));
        Ok(())
    }

    fn read_ignores(&mut self, entries: &Spanned<DeValue<'_>>) -> Result<(), String> {
        for entry in entries.get_ref().as_array().map_or(std::slice::from_ref(entries), |items| items) {
            let table = entry
                .get_ref()
                .as_table()
                .ok_or_else(|| self.error(entry.span(), "write each rule under [[ignore]]"))?;
            for (key, value) in table {
                if !IGNORE_KEYS.contains(&&**key.get_ref()) {
                    let hint = nearest(key.get_ref(), IGNORE_KEYS.into_iter());
                    return Err(self.error(key.span(), &format!("an ignore rule has no '{}'; {hint}", key.get_ref())));
                }
                let text =
                    value.get_ref().as_str().ok_or_else(|| self.error(value.span(), "this must be text in quotes"))?;
                if key.get_ref() == "check" {
                    self.require_check(text, value.span())?;
                }
            }
            let [check, selector, page, reason] =
                IGNORE_KEYS.map(|key| table.get(key).and_then(|value| value.get_ref().as_str()));
            if check.or(selector).or(page).is_none() {
                return Err(self.error(entry.span(), "an ignore rule needs a check, a selector or a page"));
            }
            let rule = check.into_iter().fold(Ignore::because(reason.unwrap_or("no reason given")), Ignore::check);
            self.ignores.push(page.into_iter().fold(selector.into_iter().fold(rule, Ignore::selector), Ignore::page));
        }
        Ok(())
    }

    fn require_check(&self, id: &str, at: Range<usize>) -> Result<(), String> {
        sitegauge::check::find(id).map(drop).map_err(|error| self.error(at, &error.to_string()))
    }

    fn error(&self, at: Range<usize>, message: &str) -> String {
        let line = self.text.bytes().take(at.start).filter(|byte| *byte == b'\n').count() + 1;
        format!("{}, line {line}: {}", self.path.display(), message.trim().replace('\n', "; "))
    }
}

/// A flag's key in the file. Of the positional arguments, only the targets have one.
fn key_of(flag: &Arg) -> Option<&str> {
    flag.get_long()
        .filter(|name| !matches!(*name, "config" | "help" | "version"))
        .or((flag.get_id() == "targets").then_some("targets"))
}

fn flags_within(command: &Command) -> Vec<&Arg> {
    command.get_arguments().chain(command.get_subcommands().flat_map(flags_within)).collect()
}

fn nearest<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    format!("did you mean '{}'?", known.min_by_key(|name| strsim::damerau_levenshtein(name, wrong)).unwrap_or_default())
}
