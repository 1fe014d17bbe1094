//! Finds the tokens in what a browser stores, and tells when one has been replaced.

use std::collections::BTreeSet;

use serde_json::Value;
use sitegauge_core::credentials::{Cookie, Stored};
use sitegauge_core::words;

/// The shortest run of letters and digits that is taken for a token.
const SHORTEST_TOKEN: usize = 12;
/// With fewer letters, such a run is a time or a counter.
const FEWEST_LETTERS: usize = 2;
const DIGITS_OF_A_TIME: usize = 13;

/// A cookie, a storage item or a database.
trait Entry: Clone {
    fn key(&self) -> String;
    fn content(&self) -> String;

    /// Scripts keep much besides a session there, whereas a cookie is for the server.
    fn is_storage(&self) -> bool {
        true
    }

    fn tokens(&self) -> BTreeSet<String> {
        let is_token = |run: &&str| {
            let letters = run.chars().filter(char::is_ascii_alphabetic).count();
            let has_inner_capital = run.chars().skip(1).any(char::is_uppercase);
            run.len() >= SHORTEST_TOKEN
                && letters >= FEWEST_LETTERS
                && (run.contains(char::is_numeric) || has_inner_capital)
        };
        let may_be_a_time = self.is_storage() && !words::SESSION_READ.is_in(&self.key());
        let ends_a_run = |letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter);
        let content = self.content();
        let tokens = content.split(ends_a_run).filter(is_token);
        tokens.filter(|run| !(may_be_a_time && is_a_named_time(run))).map(String::from).collect()
    }
}

/// Whether it is a word and a time in milliseconds, such as `window-1700000000000`, which apps store at each load.
fn is_a_named_time(run: &str) -> bool {
    let name = run.trim_end_matches(|letter: char| letter.is_ascii_digit());
    run.len() - name.len() == DIGITS_OF_A_TIME && !name.contains(char::is_numeric) && !words::SESSION_READ.is_in(name)
}

impl Entry for Cookie {
    fn key(&self) -> String {
        format!("{} {} {}", self.name, self.domain, self.path)
    }

    fn content(&self) -> String {
        self.value.clone()
    }

    fn is_storage(&self) -> bool {
        false
    }
}

impl Entry for (String, String) {
    fn key(&self) -> String {
        self.0.clone()
    }

    fn content(&self) -> String {
        self.1.clone()
    }
}

impl Entry for Value {
    fn key(&self) -> String {
        self["name"].to_string()
    }

    fn content(&self) -> String {
        let stores = self["stores"].as_array().into_iter().flatten();
        let records = stores.flat_map(|store| store["records"].as_array().into_iter().flatten());
        records.flat_map(|record| [&record["value"], &record["valueEncoded"]]).map(Value::to_string).collect()
    }
}

fn tokens_of(entries: &[impl Entry]) -> BTreeSet<String> {
    entries.iter().flat_map(Entry::tokens).collect()
}

/// The entries with a token as they are `now`, and the rest as they were. None unless a new token took an old one's place.
fn renewed<E: Entry>(before: &[E], now: &[E]) -> Option<Vec<E>> {
    let (old, new) = (tokens_of(before), tokens_of(now));
    if old.is_subset(&new) || new.is_subset(&old) {
        return None;
    }
    let with_tokens: Vec<_> = now.iter().filter(|entry| !entry.tokens().is_empty()).cloned().collect();
    let stays = |entry: &&E| entry.tokens().is_empty() && with_tokens.iter().all(|other| other.key() != entry.key());
    Some(before.iter().filter(stays).cloned().chain(with_tokens.iter().cloned()).collect())
}

fn unlike<E: Entry>(entries: &[E], others: &[E]) -> Vec<E> {
    let is_known =
        |entry: &&E| others.iter().any(|other| other.key() == entry.key() && other.content() == entry.content());
    entries.iter().filter(|entry| !is_known(entry)).cloned().collect()
}

pub trait Tokens: Sized {
    fn tokens(&self) -> BTreeSet<String>;
    fn has_refresh_token(&self) -> bool;
    /// The session to carry on, if the page that was given this one has replaced a token.
    fn renewed_by(&self, now: &Self) -> Option<Self>;
    /// The entries that `other` lacks, or has with another content.
    fn unlike(&self, other: &Self) -> Self;
}

impl Tokens for Stored {
    fn tokens(&self) -> BTreeSet<String> {
        let stores =
            [tokens_of(&self.cookies), tokens_of(&self.local), tokens_of(&self.session), tokens_of(&self.databases)];
        stores.into_iter().flatten().collect()
    }

    fn has_refresh_token(&self) -> bool {
        fn has_one(entries: &[impl Entry]) -> bool {
            let names_it = |text: String| text.to_lowercase().replace(['-', '_'], "").contains("refreshtoken");
            entries.iter().any(|entry| names_it(entry.key()) || names_it(entry.content()))
        }
        has_one(&self.cookies) || has_one(&self.local) || has_one(&self.session) || has_one(&self.databases)
    }

    fn renewed_by(&self, now: &Self) -> Option<Self> {
        // A page that ended on another origin shows nothing of this one's storage.
        let storage = if now.origin == self.origin { now } else { self };
        let cookies = renewed(&self.cookies, &now.cookies);
        let local = renewed(&self.local, &storage.local);
        let session = renewed(&self.session, &storage.session);
        let databases = renewed(&self.databases, &storage.databases);
        let is_renewed = cookies.is_some() || local.is_some() || session.is_some() || databases.is_some();
        is_renewed.then(|| Self {
            cookies: cookies.unwrap_or_else(|| self.cookies.clone()),
            origin: self.origin.clone(),
            local: local.unwrap_or_else(|| self.local.clone()),
            session: session.unwrap_or_else(|| self.session.clone()),
            databases: databases.unwrap_or_else(|| self.databases.clone()),
        })
    }

    fn unlike(&self, other: &Self) -> Self {
        Self {
            cookies: unlike(&self.cookies, &other.cookies),
            origin: self.origin.clone(),
            local: unlike(&self.local, &other.local),
            session: unlike(&self.session, &other.session),
            databases: unlike(&self.databases, &other.databases),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local(items: &[(&str, &str)]) -> Stored {
        Stored {
            local: items.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
            ..Stored::default()
        }
    }

    #[test]
    fn a_replaced_token_is_carried_on_and_nothing_else_is() {
        let given = local(&[("theme", "light"), ("auth", "rt01ab23cd-45ef"), ("seen", "1700000000000")]);
        let renewed = local(&[("theme", "dark"), ("auth.2", "rt01ab23cd-99aa"), ("cart", "7")]);
        let carried = local(&[("theme", "light"), ("seen", "1700000000000"), ("auth.2", "rt01ab23cd-99aa")]);
        assert_eq!(given.renewed_by(&renewed).unwrap().local, carried.local);
        let only_used = local(&[("auth", "rt01ab23cd-45ef"), ("seen", "1700000009999"), ("tab", "7f3e9a01-55bb-4c")]);
        let signed_out = local(&[("theme", "light")]);
        let elsewhere = Stored { origin: "https://example.org".into(), ..renewed };
        assert!([only_used, signed_out, elsewhere].iter().all(|now| given.renewed_by(now).is_none()));
    }

    #[test]
    fn a_name_with_a_time_is_no_token_unless_it_is_called_one() {
        let is_renewed =
            |key| local(&[(key, "main-1700000000000")]).renewed_by(&local(&[(key, "main-1700000009999")])).is_some();
        assert_eq!((is_renewed("window"), is_renewed("accessToken")), (false, true));
    }
}
