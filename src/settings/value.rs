//! A setting's value, read as what its key takes.

use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use sitegauge_core::text::Setting;

use crate::Error;

/// One value, from the file or from the command line.
#[derive(Clone)]
pub enum Value {
    /// `true` or `false`, or a flag without a value.
    Switch(bool),
    /// Text or a number. A path on the command line need not be UTF-8.
    Text(OsString),
}

/// A value and its key. Errors do not quote the value, which may be a secret.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub key: &'static str,
    pub value: &'a Value,
}

impl<'a> Given<'a> {
    /// The error for a value that is not `what` the key takes.
    pub fn wanted(self, what: &str) -> Error {
        Error::Input(format!("{} takes {what}", Setting(self.key)))
    }

    pub fn switch(self) -> Result<bool, Error> {
        match self.value {
            Value::Switch(is_on) => Ok(*is_on),
            Value::Text(_) => Err(self.wanted("true or false")),
        }
    }

    pub fn text(self) -> Result<&'a str, Error> {
        match self.value {
            Value::Text(text) => text.to_str().ok_or_else(|| self.wanted("UTF-8 text")),
            Value::Switch(_) => Err(self.wanted("text or a number")),
        }
    }

    pub fn path(self) -> Result<PathBuf, Error> {
        match self.value {
            Value::Text(path) if !path.is_empty() => Ok(path.into()),
            _ => Err(self.wanted("a path")),
        }
    }

    pub fn number(self, range: RangeInclusive<u32>) -> Result<usize, Error> {
        let number = self.text().ok().and_then(|text| text.parse().ok()).filter(|number| range.contains(number));
        let wanted = || self.wanted(&format!("a whole number from {} to {}", range.start(), range.end()));
        number.map(|number: u32| number as usize).ok_or_else(wanted)
    }

    /// The choice that it names, in any letter case.
    pub fn one_of<T, const N: usize>(self, choices: [(&str, T); N]) -> Result<T, Error> {
        let text = self.text()?;
        let names = choices.each_ref().map(|(name, _)| *name).join(", ");
        let chosen = choices.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        chosen.map(|(_, choice)| choice).ok_or_else(|| self.wanted(&format!("one of {names}")))
    }

    /// The names between its commas, in lower case.
    pub fn ids(self) -> Result<Vec<String>, Error> {
        Ok(self.text()?.split(',').map(|id| id.trim().to_lowercase()).filter(|id| !id.is_empty()).collect())
    }
}
