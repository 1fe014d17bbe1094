//! Reads the text of `sitegauge.toml`, and keeps the line of each value for errors.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::keys::{COMMANDS, FLAGS_ONLY, KEYS};
use super::{Entry, Place, Rule, Settings, Value};
use crate::{Error, Ignore};

const VERSION: &str = "1";
const IGNORE_KEYS: [&str; 4] = ["check", "selector", "page", "reason"];

pub(super) type Name<'a> = Spanned<DeString<'a>>;
pub(super) type Item<'a> = Spanned<DeValue<'a>>;

pub(super) fn read(path: &Path, text: &str) -> Result<Settings, Error> {
    let file = File { path, text };
    let top = DeTable::parse(text).map_err(|error| file.error(error.span().unwrap_or(0..0), error.message()))?;
    let mut settings = Settings::default();
    for (name, item) in top.get_ref() {
        match (&**name.get_ref(), item.get_ref().as_table()) {
            ("version", _) => file.require_version(item)?,
            ("ignore", Some(_)) => return Err(file.error(name.span(), "write each rule under [[ignore]]")),
            ("ignore", None) => settings.rules = items(item).map(|rule| file.rule(rule)).collect::<Result<_, _>>()?,
            ("values", _) => settings.values = file.values(item)?,
            ("login", _) => settings.login = Some(file.login(item)?),
            ("journey", Some(_)) => return Err(file.error(name.span(), "write each journey under [[journey]]")),
            // Beside its tables, `journey` is the flag that picks some.
            ("journey", None) if items(item).any(|one| one.get_ref().is_table()) => {
                settings.journeys = items(item).map(|journey| file.journey(journey)).collect::<Result<_, _>>()?;
            }
            (_, Some(table)) => settings.entries.extend(file.table(name, table)?),
            (_, None) => settings.entries.push(file.entry(None, name, item)?),
        }
    }
    Ok(settings)
}

pub(super) struct File<'a> {
    path: &'a Path,
    text: &'a str,
}

impl File<'_> {
    fn require_version(&self, item: &Item<'_>) -> Result<(), Error> {
        match self.text.get(item.span()) {
            Some(VERSION) => Ok(()),
            _ => Err(self.error(item.span(), &format!("this sitegauge reads version {VERSION} of the file"))),
        }
    }

    fn table(&self, name: &Name<'_>, table: &DeTable<'_>) -> Result<Vec<Entry>, Error> {
        let Some(command) = COMMANDS.iter().find(|command| **command == name.get_ref()) else {
            return Err(self.unknown("there is no command", name, COMMANDS.iter().copied().chain(["login", "values"])));
        };
        table.iter().map(|(key, item)| self.entry(Some(command), key, item)).collect()
    }

    fn entry(&self, table: Option<&'static str>, name: &Name<'_>, item: &Item<'_>) -> Result<Entry, Error> {
        let known = || KEYS.iter().filter(|key| table.is_none_or(|command| key.commands.contains(&command)));
        let Some(key) = known().find(|key| key.name == name.get_ref().replace('_', "-")) else {
            return Err(self.unknown("there is no setting", name, known().map(|key| key.name)));
        };
        if FLAGS_ONLY.contains(&key.name) {
            let way_out = format!("{} is a flag only; give it to the one run that may write", key.name);
            return Err(self.error(name.span(), &way_out));
        }
        let values = items(item).map(|item| self.value(item)).collect::<Result<_, _>>()?;
        Ok(Entry { table, key, values, place: self.place(item.span()) })
    }

    fn value(&self, item: &Item<'_>) -> Result<Value, Error> {
        match item.get_ref() {
            DeValue::Boolean(is_on) => Ok(Value::Switch(*is_on)),
            DeValue::String(text) => Ok(Value::Text(text.to_string().into())),
            DeValue::Integer(_) | DeValue::Float(_) => {
                Ok(Value::Text(self.text.get(item.span()).unwrap_or_default().replace('_', "").into()))
            }
            _ => Err(self.error(item.span(), "this must be text in quotes, a number, true or false")),
        }
    }

    fn rule(&self, item: &Item<'_>) -> Result<Rule, Error> {
        let table =
            item.get_ref().as_table().ok_or_else(|| self.error(item.span(), "write each rule under [[ignore]]"))?;
        for (name, part) in table {
            if !IGNORE_KEYS.contains(&&**name.get_ref()) {
                return Err(self.unknown("an ignore rule has no", name, IGNORE_KEYS.into_iter()));
            }
            if !part.get_ref().is_str() {
                return Err(self.error(part.span(), "this must be text in quotes"));
            }
        }
        let text = |name: &str| table.get(name).and_then(|part| part.get_ref().as_str());
        if text("check").or(text("selector")).or(text("page")).is_none() {
            return Err(self.error(item.span(), "an ignore rule needs a check, a selector or a page"));
        }
        let mut ignore = Ignore::because(text("reason").unwrap_or("no reason given"));
        ignore = text("check").into_iter().fold(ignore, Ignore::check);
        ignore = text("selector").into_iter().fold(ignore, Ignore::selector);
        ignore = text("page").into_iter().fold(ignore, Ignore::page);
        let check = text("check").map(String::from).zip(table.get("check").map(|part| self.place(part.span())));
        Ok(Rule { ignore, check })
    }

    /// The error for a misspelt name, which suggests the nearest one that is `known`.
    pub(super) fn unknown<'a>(&self, complaint: &str, name: &Name<'_>, known: impl Iterator<Item = &'a str>) -> Error {
        let wrong = name.get_ref();
        let nearest = known.min_by_key(|known| strsim::damerau_levenshtein(known, wrong));
        let hint = nearest.map(|nearest| format!("; did you mean '{nearest}'?")).unwrap_or_default();
        self.error(name.span(), &format!("{complaint} '{wrong}'{hint}"))
    }

    pub(super) fn error(&self, at: Range<usize>, message: &str) -> Error {
        self.place(at).blame(Error::Input(message.trim().replace('\n', "; ")))
    }

    pub(super) fn place(&self, at: Range<usize>) -> Place {
        let line = self.text.bytes().take(at.start).filter(|byte| *byte == b'\n').count() + 1;
        Place(Some(format!("{}, line {line}", self.path.display())))
    }
}

/// A list's items, or a single value as a list of one.
pub(super) fn items<'a, 'text>(item: &'a Item<'text>) -> std::slice::Iter<'a, Item<'text>> {
    item.get_ref().as_array().map_or(std::slice::from_ref(item), |items| items).iter()
}
