//! What each list is for. Its words stand under its name in each language's file.

use super::List;

/// Never clicked, submitted, crawled or fetched.
pub static DESTRUCTIVE: List = List::named("destructive").also_in_ascii();
/// Destructive as a whole label, and harmless within one: "Check out our blog".
pub static DESTRUCTIVE_ALONE: List = List::named("destructive-alone");
/// Class names of icons that stand in for a destructive label.
pub static DESTRUCTIVE_ICON: List = List::named("destructive-icon");
/// Verbs that make an address an action: as a part of its path, the start of a script's name, or a parameter.
pub static VERB: List = List::named("verb").also_in_ascii();
/// Verbs that do so only after an id or a holder, or as the value of an action parameter: `/posts/7/archive`.
pub static ITEM_VERB: List = List::named("item-verb").also_in_ascii();
/// What a visitor has just one of, so that it needs no id: `/cart/add`.
pub static HOLDER: List = List::named("holder").also_in_ascii();
/// Endings that turn a verb into another word: `purchases.php`.
pub static WORD_ENDING: List = List::named("word-ending");
/// Parameters whose value says what to do.
pub static ACTION_PARAMETER: List = List::named("action-parameter").also_in_ascii();
/// Parameters that say where to go afterwards.
pub static RETURN_PARAMETER: List = List::named("return-parameter");
/// Whole names of parameters that hold a CSRF token.
pub static TOKEN_PARAMETER: List = List::named("token-parameter");
/// Words that make any parameter's name that of a nonce or a CSRF token.
pub static TOKEN_WORD: List = List::named("token-word");
/// Forms that edit an account, by their address, their heading or their button. They are never submitted.
pub static ACCOUNT_FORM: List = List::named("account-form");
/// Labels of fields whose value is never written into an exported test.
pub static SECRET_FIELD: List = List::named("secret-field");
/// Never operated. Links with these words are still fetched, since reading a login page changes nothing.
pub static LOGIN: List = List::named("login");
/// The button that opens the navigation on a phone.
pub static MENU: List = List::named("menu");
/// Menus that are not the navigation.
pub static OTHER_MENU: List = List::named("other-menu");
/// Controls that go back, and so may have nothing to do at the start.
pub static BACKWARD: List = List::named("backward");
/// Controls that go on, and so give a backward one something to do.
pub static FORWARD: List = List::named("forward");
/// Controls that undo or stop something, and so may have nothing to do at the start.
pub static RESETTING: List = List::named("resetting");
/// Controls that close a dialog or a menu.
pub static CLOSE: List = List::named("close");
/// Buttons that start media.
pub static PLAY: List = List::named("play");
/// Search fields.
pub static SEARCH: List = List::named("search");
/// Fields that ask for payment details.
pub static PAYMENT: List = List::named("payment");
/// Fields that ask for a postcode.
pub static POSTCODE: List = List::named("postcode");
/// Outbound links that a business depends on.
pub static BOOKING: List = List::named("booking");
/// Pages that stand between a tool and the page that it asked for.
pub static BOT_WALL: List = List::named("bot-wall");
/// What a not-found or crash screen says.
pub static ERROR_PAGE: List = List::named("error-page");
/// Words that say nothing about where a link leads.
pub static GENERIC_LABEL: List = List::named("generic-label");
/// What a page says in place of its content.
pub static LOADING: List = List::named("loading");
/// Paths at which a beacon or an event only counts a click.
pub static PING: List = List::named("ping");
/// Words that add nothing to a heading about an error.
pub static ERROR_FILLER: List = List::named("error-filler");
/// Addresses and labels of the error pages that a site has on purpose.
pub static ERROR_ADDRESS: List = List::named("error-address");
/// Buttons that lead to a wizard's next step.
pub static PROCEED: List = List::named("proceed");
/// What a page says when a request has failed.
pub static FAILURE: List = List::named("failure");
/// Prose that explains placeholders, and so shows them on purpose.
pub static TEMPLATE_TALK: List = List::named("template-talk");
/// Frames that a visitor is meant to see.
pub static WIDGET: List = List::named("widget");
/// Links that skip to the content.
pub static SKIP_LINK: List = List::named("skip-link");
/// Verbs that start a call to action.
pub static INVITATION: List = List::named("invitation");
/// Controls that run the page, and are not what a visitor came to do.
pub static HOUSEKEEPING: List = List::named("housekeeping");
/// What a consent banner talks about.
pub static CONSENT: List = List::named("consent");
/// Names of fonts that hold icons.
pub static ICON_FONT: List = List::named("icon-font");
/// Buttons that lead to these wear their colours, not the site's.
pub static OTHER_BRAND: List = List::named("other-brand");
/// Whole names of links that say nothing about where they lead.
pub static VAGUE_LINK: List = List::named("vague-link");
/// What a status message says.
pub static STATUS: List = List::named("status");
/// Controls that stop what moves or sounds.
pub static PAUSE: List = List::named("pause");
/// Sliders that set how loud a sound is.
pub static VOLUME: List = List::named("volume");
/// Buttons that turn a sound down.
pub static QUIETER: List = List::named("quieter");
/// A recording's words in writing.
pub static TRANSCRIPT: List = List::named("transcript");
/// Whole text alternatives that describe nothing.
pub static VAGUE_PICTURE: List = List::named("vague-picture");
/// What a form says of a field that is wrong.
pub static FORM_ERROR: List = List::named("form-error");
/// Signing up as a whole label, and any other work within one: "Register a tool".
pub static SIGN_UP: List = List::named("sign-up");
/// Destructive words that `--throwaway` lifts.
pub static BUYING: List = List::named("buying").also_in_ascii();
/// What a shop's goods are put into.
pub static CART: List = List::named("cart");
/// Controls that lead from a cart to where the order is placed.
pub static CHECKOUT: List = List::named("checkout");
/// Controls that open an item's form.
pub static EDITING: List = List::named("editing");
/// Fields whose text goes with one save, and is not in them the next time.
pub static PASSING: List = List::named("passing");
/// Things of which no two should have the same name.
pub static UNIQUE: List = List::named("unique");
/// Controls that remove an item.
pub static REMOVING: List = List::named("removing");
/// Buttons that answer a question with yes.
pub static CONFIRMING: List = List::named("confirming");
/// Buttons that send a form.
pub static SENDING: List = List::named("sending");
/// What a page says when a save has worked.
pub static SUCCESS: List = List::named("success");
/// Words that turn such a line round.
pub static NEGATION: List = List::named("negation");
/// What a page says of a list with nothing in it.
pub static EMPTINESS: List = List::named("emptiness");
/// Parts of the address or operation of a read that a session needs. Such a read is never made to fail.
pub static SESSION_READ: List = List::named("session-read");
/// Fields and orders that are about an amount of money.
pub static MONEY: List = List::named("money");
/// Fields that ask how many.
pub static QUANTITY: List = List::named("quantity");
/// Fields that ask for a day in the past.
pub static BIRTH: List = List::named("birth");
/// Fields that end what an earlier one starts.
pub static ENDING: List = List::named("ending");
/// Fields and forms that are about a day yet to come.
pub static UPCOMING: List = List::named("upcoming");
/// Those that are about a day that has been.
pub static BYGONE: List = List::named("bygone");
/// Controls that bring back what was removed.
pub static UNDO: List = List::named("undo");
/// Fields for the lower end of a range.
pub static LEAST: List = List::named("least");
/// Fields for its upper end.
pub static MOST: List = List::named("most");
/// Amounts that may be negative.
pub static SIGNED: List = List::named("signed");
/// Fields that may stay empty.
pub static OPTIONAL: List = List::named("optional");
/// How a page names the day before this one.
pub static YESTERDAY: List = List::named("yesterday");
/// Fields that take one plain word.
pub static IDENTIFIER: List = List::named("identifier");
/// Fields that only paying needs.
pub static CARD_DETAIL: List = List::named("card-detail");
/// What a list or a picker shows while nothing is chosen.
pub static CHOOSING: List = List::named("choosing");
/// Orders that go up.
pub static ASCENDING: List = List::named("ascending");
/// Orders that go down.
pub static DESCENDING: List = List::named("descending");
/// Orders that go by an item's name.
pub static NAMING: List = List::named("naming");
/// Orders that go by a date.
pub static DATED: List = List::named("dated");
/// Orders that go by a score.
pub static RATING: List = List::named("rating");
/// The choice of a filter that keeps every item.
pub static EVERYTHING: List = List::named("everything");
