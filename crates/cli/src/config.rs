//! Joins the command line with `sitegauge.toml`, whose keys are the flags' own names.
//!
//! A flag that sets up a job is only declared in this crate: its value goes to [`Settings`], which builds the job. A key
//! that concerns only the command goes the other way, and is parsed as a flag.

use std::error::Error;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, Parser};
use sitegauge::{SettingEntry, SettingValue, Settings};

use crate::negation::{is_turned_off, with_opposites};

pub const DEFAULT_FILE: &str = "sitegauge.toml";

/// The command line filled in from the file, and the file's settings overridden by the command line.
pub fn parse_arguments<Cli: Parser>() -> Result<(Cli, Settings), Box<dyn Error>> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let mut root = with_opposites(Cli::command());
    // This hands global flags down to the subcommands.
    root.build();
    let given = root.clone().ignore_errors(true).try_get_matches_from(&arguments).map_err(one_line)?;
    let (command, matches) = innermost(&root, &given);
    let named = matches.try_get_one::<PathBuf>("config").ok().flatten().cloned();
    let file = named.or_else(|| Path::new(DEFAULT_FILE).exists().then(|| DEFAULT_FILE.into()));
    // `init` has its own answer to a file that is there.
    let file = file.filter(|_| given.subcommand_name() != Some("init"));
    let settings = file.map(Settings::load).transpose()?.unwrap_or_default();
    let flag_for = |key: &str| command.get_arguments().find(|flag| key_of(flag) == Some(key));
    let table = given.subcommand_name().unwrap_or_default();
    let settings = settings.for_command(table, |key| values_given(flag_for(key)?, matches))?;
    for entry in settings.left_to_the_command() {
        let Some(flag) = flag_for(entry.name()) else { continue };
        let added =
            as_flags(entry, flag, command).map_err(|cause| entry.place.blame(sitegauge::Error::Input(cause)))?;
        let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
        arguments.splice(end..end, added.into_iter().map(OsString::from));
    }
    let matches = root.try_get_matches_from(arguments).map_err(one_line)?;
    Ok((Cli::from_arg_matches(&matches).map_err(one_line)?, settings))
}

/// The command that is being run, such as `save` of `baseline save`, and what it was given.
fn innermost<'a>(command: &'a Command, matches: &'a ArgMatches) -> (&'a Command, &'a ArgMatches) {
    let inner = matches.subcommand().and_then(|(name, matches)| Some((command.find_subcommand(name)?, matches)));
    inner.map_or((command, matches), |(command, matches)| innermost(command, matches))
}

/// A flag's key in the file. Of the positional arguments, only the targets have one.
fn key_of(flag: &Arg) -> Option<&str> {
    flag.get_long()
        .filter(|name| !matches!(*name, "config" | "verbose" | "trace" | "help" | "version"))
        .or((flag.get_id() == "targets").then_some("targets"))
}

/// A flag's values, if it is on the command line.
fn values_given(flag: &Arg, matches: &ArgMatches) -> Option<Vec<SettingValue>> {
    let id = flag.get_id().as_str();
    if flag.get_long().is_some_and(|switch| is_turned_off(switch, matches)) {
        return Some(vec![SettingValue::Switch(false)]);
    }
    if matches.value_source(id) != Some(ValueSource::CommandLine) {
        return None;
    }
    let texts = matches.get_raw(id).filter(|_| flag.get_action().takes_values()).into_iter().flatten();
    let values: Vec<_> = texts.map(|text| SettingValue::Text(text.into())).collect();
    Some(if values.is_empty() { vec![SettingValue::Switch(true)] } else { values })
}

/// An entry of the file as arguments. They are tried alone, so that an error can name the entry's line.
fn as_flags(entry: &SettingEntry, flag: &Arg, command: &Command) -> Result<Vec<String>, String> {
    let name = entry.name();
    let mut arguments = Vec::new();
    for value in &entry.values {
        match (value, flag.get_action().takes_values()) {
            (SettingValue::Switch(is_on), false) => arguments.extend(is_on.then(|| format!("--{name}"))),
            (SettingValue::Text(text), true) => arguments.push(format!("--{name}={}", text.display())),
            (_, false) => return Err(format!("{name} takes true or false")),
            (_, true) => return Err(format!("{name} takes text or a number")),
        }
    }
    let lacks_the_rest = |error: &clap::Error| {
        matches!(error.kind(), ErrorKind::MissingRequiredArgument | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand)
    };
    match command.clone().no_binary_name(true).try_get_matches_from(&arguments) {
        Err(error) if !lacks_the_rest(&error) => Err(one_line(error)),
        _ => Ok(arguments),
    }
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    fn keys_within(command: &Command) -> BTreeSet<&str> {
        command.get_arguments().filter_map(key_of).chain(command.get_subcommands().flat_map(keys_within)).collect()
    }

    #[test]
    fn every_flag_has_a_key_and_every_key_a_flag() {
        let mut root = crate::Cli::command();
        root.build();
        for command in root.get_subcommands() {
            let name = command.get_name();
            let keys: BTreeSet<&str> = Settings::keys_of(name).collect();
            assert_eq!(keys_within(command), keys, "the flags of {name}, and its keys in src/settings/keys.rs");
        }
    }
}
