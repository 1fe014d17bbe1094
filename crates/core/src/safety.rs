//! Safe mode's words: what sitegauge never clicks, submits, crawls or probes.

mod address;
mod held;
mod pattern;
mod wire;

use url::Url;

pub use self::held::{HeldRequest, Hold};
pub use self::pattern::RequestPattern;
pub use self::wire::{Ledger, Safety};
use crate::snapshot::NodeRef;
use crate::words::{self, List};
use crate::{libraries, site};

/// Decides what must be left alone.
#[derive(Debug, Clone, Default)]
pub struct SafeMode {
    extra: List,
    signed_in: bool,
    may_buy: bool,
}

impl SafeMode {
    /// `extra_words` extend the built-in list. `signed_in` says that the user gave credentials.
    #[doc(hidden)]
    pub fn new(extra_words: &[String], signed_in: bool) -> Self {
        Self { extra: List::of(extra_words), signed_in, may_buy: false }
    }

    /// The same, with the words for buying lifted or not.
    #[doc(hidden)]
    pub fn buying(self, may_buy: bool) -> Self {
        Self { may_buy, ..self }
    }

    /// All that tells a visitor what a link or a control does: its name, text and tooltip, or failing those its icon.
    #[doc(hidden)]
    pub fn label_of(node: NodeRef<'_>) -> String {
        let name = node.name();
        let mut classes = node.self_and_descendants().filter_map(|part| part.attr("class"));
        let looks_destructive =
            !name.chars().any(char::is_alphanumeric) && classes.any(|class| words::DESTRUCTIVE_ICON.is_in(class));
        let marks = ["title", "data-method", "data-turbo-method"].map(|name| node.attr(name).unwrap_or_default());
        // A dropdown may hold its own closed menu.
        let text = if node.has_attr("aria-expanded") { node.shown_text() } else { node.text() };
        [name.as_str(), &text, marks[0], marks[1], marks[2], if looks_destructive { "delete" } else { "" }].join(" | ")
    }

    /// Whether the user gave credentials.
    pub fn is_signed_in(&self) -> bool {
        self.signed_in
    }

    /// Why this link, which leads to `url`, must not be requested.
    pub fn forbids_anchor(&self, link: NodeRef<'_>, url: &Url) -> Option<String> {
        self.forbids_link(&Self::label_of(link), url).or_else(|| Self::marked_as_action(link))
    }

    /// How a link's markup says that it is no plain link.
    pub fn marked_as_action(link: NodeRef<'_>) -> Option<String> {
        let says_so = |(name, value): &(&str, &str)| {
            let name = name.strip_prefix("data-").unwrap_or(name);
            libraries::ACTION_ATTRIBUTES.contains(&name)
                || (libraries::METHOD_ATTRIBUTES.contains(&name) && !value.eq_ignore_ascii_case("get"))
                || (name.contains("click") && value.to_lowercase().contains("confirm"))
        };
        link.attributes().find(says_so).map(|(name, _)| format!("safe mode: its {name} attribute makes it an action"))
    }

    /// Why a link with this label and address must not be requested.
    #[doc(hidden)]
    pub fn forbids_link(&self, label: &str, url: &Url) -> Option<String> {
        let token = || address::has_token(url).then(|| "safe mode: its address has a nonce or a token".into());
        self.destructive_word(label).or_else(|| self.word_in(url)).map(reads_like).or_else(token)
    }

    /// The word by which an operation's name, such as `deletePost`, reads as an action.
    #[doc(hidden)]
    pub fn word_in_name(&self, name: &str) -> Option<&str> {
        self.destructive_word(name)
    }

    /// Why an address that a click led to must not be requested.
    pub fn forbids_url(&self, url: &Url) -> Option<String> {
        self.forbids_link("", url)
    }

    /// Why this control must not be operated.
    #[doc(hidden)]
    pub fn forbids_control(&self, control: NodeRef<'_>) -> Option<String> {
        let label = Self::label_of(control);
        let form = control.form().filter(|_| control.is_submit() || control.is_field());
        let action = control.url_attr("formaction").or_else(|| form.and_then(|form| form.url_attr("action")));
        let own = control.snapshot().url();
        let address = control.href().or(action).filter(|url| url.fragment().is_some() || Some(url) != own);
        let by_address = |url: Url| match own {
            Some(own) if site::same_document(own, &url) => self.word_in_fragment(&url).map(reads_like),
            _ if control.is_link() && site::is_web(&url) => {
                self.forbids_url(&url).or_else(|| Self::marked_as_action(control))
            }
            _ => self.word_in(&url).map(reads_like),
        };
        let reason = self.destructive_word(&label).map(reads_like);
        if let Some(reason) = reason.or_else(|| address.and_then(by_address)) {
            return Some(reason);
        }
        let only_opens = control.has_attr("aria-expanded") && !control.is_field();
        let nameless = !only_opens && !control.name().chars().any(char::is_alphanumeric);
        let is_login = words::LOGIN.is_in(&label) || label.split('|').any(|part| words::SIGN_UP.whole(part).is_some());
        let has_password = |form: NodeRef<'_>| form.descendants().any(|field| field.input_type() == "password");
        if is_login || form.is_some_and(has_password) || in_captcha(control) {
            return Some("safe mode: a login, sign-up, captcha or password control".into());
        }
        if control.is_submit() && form.is_some_and(|form| form.descendants().any(is_card_field)) {
            return Some("safe mode: it sends a form with payment-like fields".into());
        }
        (nameless && self.signed_in).then(|| "safe mode: a nameless control, while credentials were given".into())
    }

    fn destructive_word(&self, text: &str) -> Option<&str> {
        let alone = || text.split('|').find_map(|part| words::DESTRUCTIVE_ALONE.whole(part));
        let is_lifted = |word: &&str| self.may_buy && words::BUYING.phrases().iter().any(|own| own == word);
        let built_in = words::DESTRUCTIVE.find_all(text).find(|word| !is_lifted(word));
        built_in.or_else(|| self.extra.find(text)).or_else(|| alone().filter(|word| !is_lifted(word)))
    }
}

fn reads_like(word: &str) -> String {
    format!("safe mode: it reads like \"{word}\"")
}

/// Whether it asks for something that only paying needs.
#[doc(hidden)]
pub fn is_card_field(node: NodeRef<'_>) -> bool {
    let attributes = ["name", "id", "autocomplete", "placeholder"].into_iter().filter_map(|name| node.attr(name));
    node.is_field()
        && (node.attr("autocomplete").is_some_and(|purpose| purpose.contains("cc-"))
            || attributes.map(String::from).chain([node.name()]).any(|text| words::CARD_DETAIL.is_in(&text)))
}

fn in_captcha(control: NodeRef<'_>) -> bool {
    let marks = control.self_and_ancestors().take(4).flat_map(|node| [node.attr("class"), node.attr("id")]);
    marks.flatten().any(|mark| libraries::CAPTCHA_MARKS.iter().any(|known| mark.contains(known)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forbidden(label: &str, path: &str) -> bool {
        let url = format!("https://example.com{path}").parse().unwrap();
        SafeMode::new(&["Archive".into()], false).forbids_link(label, &url).is_some()
    }

    #[test]
    fn destructive_labels_are_known_in_nine_languages() {
        let labels = "Check out,Delete account,Cancel my subscription,Add socks to cart,Konto LÖSCHEN,Se déconnecter,\
                      Comprar ahora,Excluir conta,Aggiungi al carrello,Uitloggen,削除する,立即购买,Archive all";
        for label in labels.split(',') {
            assert!(forbidden(label, "/"), "{label}");
        }
    }

    #[test]
    fn a_throwaway_run_may_buy_and_no_more() {
        let url = "http://localhost/".parse().unwrap();
        let forbidden = |label| SafeMode::default().buying(true).forbids_link(label, &url).is_some();
        assert!(!["Add socks to cart", "Check out", "Place order", "In den Warenkorb"].into_iter().any(forbidden));
        assert!(["Buy and sign out", "Delete", "Close my account", "Transfer"].into_iter().all(forbidden));
    }

    #[test]
    fn addresses_count_in_every_spelling() {
        for path in ["/session/logout", "/sign_out", "/logOut.do", "/?action=delete", "/l%C3%B6schen"] {
            assert!(forbidden("Go", path), "{path}");
        }
    }

    #[test]
    fn look_alikes_are_harmless() {
        for label in [
            "Buyer's guide",
            "Cancel",
            "Check out our blog",
            "Paris",
            "Payload docs",
            "Removable parts",
            "Blog outline",
        ] {
            assert!(!forbidden(label, "/guide"), "{label}");
        }
    }
}
