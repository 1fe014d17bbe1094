//! Reads an address for signs that asking for it changes something.

use url::Url;

use super::SafeMode;
use crate::text::{percent_decoded, words};
use crate::words::{
    ACTION_PARAMETER, DESTRUCTIVE, HOLDER, ITEM_VERB, RETURN_PARAMETER, TOKEN_PARAMETER, TOKEN_WORD, VERB, WORD_ENDING,
};

/// Endings of files that a server runs.
const SCRIPTS: [&str; 12] = ["php", "asp", "aspx", "ashx", "jsp", "do", "action", "cgi", "pl", "cfm", "json", "js"];
/// A path part with this many words is a title.
const SLUG_WORDS: usize = 4;
/// Shorter verbs start too many other words: `delivery.php`, `payroll.php`.
const RUN_ON_LETTERS: usize = 4;
/// The length from which letters mixed with digits are a key, not a word like `v2` or `html5`.
const KEY_LETTERS: usize = 8;

impl SafeMode {
    /// The word by which an address reads as an action.
    pub fn word_in(&self, url: &Url) -> Option<&str> {
        let in_a_value = || parameters(url).find_map(|(_, value)| self.destructive_word(&value));
        self.word_in_structure(url).or_else(in_a_value)
    }

    /// As [`SafeMode::word_in`], but blind to mere values, such as the `reason=logout` of a sign-in page.
    pub(super) fn word_in_structure(&self, url: &Url) -> Option<&str> {
        let in_parameter = |(name, value): (String, String)| {
            let names_action = ACTION_PARAMETER.is_in(&name);
            let as_action = || self.destructive_word(&value).or_else(|| leading_verb(&value));
            self.destructive_word(&name)
                .or_else(|| VERB.whole(&name))
                .or_else(|| names_action.then(as_action).flatten())
                .or_else(|| value.contains('/').then(|| self.word_in_path(&value, true)).flatten())
        };
        self.word_in_path(&percent_decoded(url.path()), url.query().is_some())
            .or_else(|| parameters(url).find_map(in_parameter))
            .or_else(|| self.word_in_fragment(url))
    }

    pub(super) fn word_in_fragment(&self, url: &Url) -> Option<&str> {
        let fragment = percent_decoded(url.fragment()?);
        match crate::site::hash_route(url) {
            Some(_) => self.word_in_path(fragment.split('?').next()?, false),
            None => self.destructive_word(&fragment),
        }
    }

    fn word_in_path(&self, path: &str, has_query: bool) -> Option<&str> {
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let untitled: Vec<&str> = parts.iter().copied().filter(|part| !is_slug(part)).collect();
        let in_part = |(place, part): (usize, &&str)| {
            let before = place.checked_sub(1).map_or("", |earlier| parts[earlier]);
            self.verb_in(part, before, parts.get(place + 1).copied(), has_query)
        };
        // The user's own words hold in titles too.
        let anywhere = self.extra.find(path).or_else(|| self.destructive_word(&untitled.join("/")));
        anywhere.or_else(|| parts.iter().enumerate().find_map(in_part))
    }

    /// The verb in one part of a path, which its neighbours may confirm.
    fn verb_in(&self, part: &str, before: &str, after: Option<&str>, has_query: bool) -> Option<&str> {
        let script = part.rsplit_once('.').filter(|file| SCRIPTS.contains(&file.1.to_lowercase().as_str()));
        let name = script.map_or(part, |file| file.0);
        let is_called = after.is_none() && (script.is_some() || has_query);
        let acts_on_item = is_id(before) || HOLDER.whole(before).is_some();
        let name_words = words(name);
        let [first, rest @ ..] = &name_words[..] else { return None };
        let is_short = rest.len() <= 1;
        let item_verb = || ITEM_VERB.whole(name).filter(|_| acts_on_item);
        let is_holder = |word: &str| HOLDER.whole(word).is_some();
        // A small word may come with it, and German and Dutch put the verb last: `zur-merkliste-hinzufuegen`.
        let on_holder = || match &name_words[..] {
            [verb, holder] | [verb, _, holder] if is_holder(holder) => leading_verb(verb),
            [holder, verb] | [_, holder, verb] if is_holder(holder) => leading_verb(verb),
            _ => None,
        };
        let beside_noun = || name_words.iter().find_map(|word| VERB.whole(word));
        let has_object = is_called || acts_on_item || after.is_some_and(is_id);
        VERB.whole(name)
            .or_else(item_verb)
            .or_else(on_holder)
            .or_else(|| beside_noun().filter(|_| is_short && has_object))
            .or_else(|| self.run_on_verb(first).filter(|_| is_called && is_short))
    }

    /// The verb that starts `deleteitem`, but not `purchases`.
    fn run_on_verb(&self, word: &str) -> Option<&str> {
        let verbs = [&DESTRUCTIVE, &VERB, &self.extra].into_iter().flat_map(|list| list.phrases());
        verbs.map(String::as_str).filter(|verb| verb.len() >= RUN_ON_LETTERS).find(|verb| {
            word.strip_prefix(&verb.replace(' ', "")).is_some_and(|rest| WORD_ENDING.whole(rest).is_none())
        })
    }
}

/// Whether the address has a nonce or a CSRF token, which only a request that changes something needs.
pub(super) fn has_token(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| TOKEN_PARAMETER.whole(&name).is_some() || TOKEN_WORD.is_in(&name))
}

/// The query, but for what says where to go afterwards: `?next=/checkout` names an action without being one.
fn parameters(url: &Url) -> impl Iterator<Item = (String, String)> {
    url.query_pairs().into_owned().filter(|(name, value)| !(RETURN_PARAMETER.is_in(name) && value.contains('/')))
}

fn leading_verb(text: &str) -> Option<&'static str> {
    let verb = |text: &str| VERB.whole(text).or_else(|| ITEM_VERB.whole(text));
    verb(text).or_else(|| verb(words(text).first()?))
}

fn is_id(part: &str) -> bool {
    let digits = part.chars().filter(char::is_ascii_digit).count();
    digits > 0 && (digits == part.len() || (part.len() >= KEY_LETTERS && digits > 1))
}

/// Whether a path part is a title, such as `how-to-remove-stains`. One that starts or ends in an action is not.
fn is_slug(part: &str) -> bool {
    let title: Vec<&str> = part.split('-').collect();
    let [first, second, .., last_but_one, last] = title[..] else { return false };
    let edges = [first.to_owned(), format!("{first} {second}"), format!("{last_but_one} {last}"), last.to_owned()];
    title.len() >= SLUG_WORDS
        && !edges.iter().any(|edge| DESTRUCTIVE.whole(edge).is_some())
        && !DESTRUCTIVE.find(part).is_some_and(|phrase| phrase.starts_with(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_action(address: &str) -> bool {
        SafeMode::default().forbids_url(&format!("https://example.com{address}").parse().unwrap()).is_some()
    }

    #[test]
    fn an_action_is_known_by_its_structure() {
        let addresses = "/orders/5/cancel /tokens/3/revoke/ /cart/clear /cart/add?id=1 /session/end /end-session \
            /posts/7/archive /posts/0b9e1c2a-77/like /messages/4/mark-as-read /cancel-order/5 /cancelOrder.do \
            /deleteitem.php?id=3 /del_item.asp /item.php?del=3 /post.php?action=trash /admin.php?do=approve_comment \
            /edit?_wpnonce=ab12 /flag?token=ab12 /x?csrf_token=ab /index.php?r=order/cancel /#/orders/5/cancel \
            /delete-my-whole-account /add-red-socks-to-cart /bestellung/5/stornieren /login?next=/a&action=logout";
        for address in addresses.split_whitespace() {
            assert!(is_action(address), "{address}");
        }
    }

    #[test]
    fn the_milder_verbs_count_in_every_language_with_or_without_accents() {
        let addresses = "/beitraege/7/archivieren /termine/3/bestätigen /termine/3/bestaetigen /termine/3/bestatigen \
            /warenkorb/hinzufuegen /zur-merkliste-hinzufuegen /bestellung-stornieren/5 /index.php?aktion=archivieren \
            /panier/ajouter /ajouter-aux-favoris /comptes/2/desactiver /messages/4/marquer-comme-lu /carrito/anadir \
            /pedidos/5/aprobar /ver.php?accion=archivar /carrinho/adicionar /avisos/9/arquivar /ver?acao=curtir \
            /carrello/aggiungi /articoli/7/archivia /winkelwagen/toevoegen /berichten/7/archiveren \
            /記事/7/アーカイブ /カート/追加 /文章/7/归档 /购物车/添加";
        for address in addresses.split_whitespace() {
            assert!(is_action(address), "{address}");
        }
        let pages = "/archiv/2026 /artikel/7/bearbeiten /produits/ajouter /panier /articles/7/archives /archivo/2026 \
            /pedidos/5/editar /carrinho /pubblica-amministrazione?p=2 /approvazione.php /berichten/7/archief /アーカイブ /归档";
        for address in pages.split_whitespace() {
            assert!(!is_action(address), "{address}");
        }
    }

    #[test]
    fn pages_that_only_sound_like_actions_are_not() {
        let addresses = "/blog/how-to-cancel-a-booking /blog/how-to-remove-stains /2024/05/clear-skies-ahead \
            /archive /news/archive/2024 /cancellation-policy.php /delivery.php /purchases.php /clearance.php \
            /products/add /products/5/edit /docs/clear.html /search?q=cancel /list?start=10&end=20 /?post_status=trash \
            /list?page_token=ab /login?next=/checkout /annonces?annonce=4 /v2/archive /post.php?action=edit";
        for address in addresses.split_whitespace() {
            assert!(!is_action(address), "{address}");
        }
    }
}
