//! What happened when a form was filled in and sent.

use serde::{Deserialize, Serialize};

use super::{ConsoleMessage, Content, Effect, Passage, Picture};
use crate::steps::Step;
use crate::words::{FAILURE, FORM_ERROR, NEGATION, SUCCESS};

/// What free text starts with, so that it can be found again. Four more letters tell one value from another.
pub const MARK: &str = "Zsgq";
/// The length of a whole mark.
pub const MARK_LENGTH: usize = MARK.len() + 4;
/// The markup in free text, and the words between its tags.
pub const MARKUP: (&str, &str) = ("<b>ok</b>", "ok");
/// The markup in a long text, where some may be meant to work, and its attribute, which no sanitiser lets through.
pub const RAW_MARKUP: (&str, &str) = ("<b raw>ok</b>", "raw");
/// A longer line is content, and no message about a form.
const MESSAGE_LETTERS: usize = 160;

/// Whether a text holds a mark, in any case.
pub fn is_marked(text: &str) -> bool {
    text.to_lowercase().contains(&MARK.to_lowercase())
}

/// Whether these steps save a form, so that what they lead to exists on their own page alone.
pub fn follows_a_save(steps: &[Step]) -> bool {
    steps.iter().any(|step| step.with.as_deref().is_some_and(is_marked))
}

/// A text with its marks taken out, which is the same in every run.
pub fn without_marks(text: &str) -> String {
    text.split(' ').filter(|word| !is_marked(word)).collect::<Vec<_>>().join(" ")
}

/// All that was tried with one form.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FormTrial {
    /// It opened with text in its fields, so it changes something and makes nothing new.
    pub is_edit: bool,
    /// In the order in which they were made.
    pub sendings: Vec<Sending>,
    /// What came of removing the item that it made.
    pub removal: Option<Removal>,
    /// The host of a script that the traffic policy kept from the page.
    pub refused_script: Option<String>,
    /// For a second try with other values, the first.
    pub earlier: Option<Box<FormTrial>>,
}

/// Why a form was sent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// With every field filled.
    #[default]
    Full,
    /// With the required fields alone.
    RequiredOnly,
    /// With one field changed, and the others as they were.
    OneField,
    /// With a value that breaks a rule.
    Invalid(Breach),
    /// It was filled and left by this button or key.
    Cancelled(String),
}

/// A rule of a form, broken on purpose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    /// The field's label.
    pub field: String,
    /// What was put in it, such as "a negative number".
    pub what: String,
    /// The form's markup states the rule. Otherwise only a label implies it.
    pub is_stated: bool,
}

/// One filling of a form, and what followed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sending {
    /// Why it was made.
    pub purpose: Purpose,
    /// What was typed.
    pub values: Vec<Entered>,
    /// From the form's state to the click that sends it.
    pub steps: Vec<Step>,
    /// Its button stayed disabled, or a field would not take its wrong value.
    pub is_blocked: bool,
    /// What the click did.
    pub effects: Vec<Effect>,
    /// The writes that followed.
    pub writes: Vec<Write>,
    /// A second click, while the first answer was slow, made the same write again.
    pub doubled: Option<Doubled>,
    /// Uncaught errors.
    pub errors: Vec<ConsoleMessage>,
    /// The new lines on the page, and the text of the browser's own dialogs.
    pub said: Vec<String>,
    /// What the browser or the page says of each field that it has marked as invalid, and the lines styled as errors.
    pub invalid: Vec<String>,
    /// The page afterwards, if the form was gone.
    pub screen: Option<Content>,
    /// The label and the value of each text field afterwards, if the form was still there.
    pub fields: Option<Vec<(String, String)>>,
    /// The same when it was opened again: after a cancel, or as the form of the item that it had saved.
    pub reopened: Option<Vec<(String, String)>>,
    /// Where the marks showed afterwards.
    pub echoes: Vec<Echo>,
    /// The same on the page that the saved item links to.
    pub own_page: Vec<Echo>,
    /// The list that shows such items: before the save, and after each change from then on.
    pub tallies: Vec<Tally>,
    /// The list that shows such items grew, or its dialog closed and the page lost a value that it had edited.
    pub has_changed_the_page: bool,
    /// A mark went into the browser's storage.
    pub is_stored: bool,
    /// For each field that was left alone and differed when the form was opened again: its label, and both values.
    pub changed: Vec<[String; 3]>,
    /// The page once it had been loaded again.
    pub reloaded: Option<Reloaded>,
    /// The screen afterwards.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

/// What was typed into one field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entered {
    /// The field's label.
    pub field: String,
    /// What it was given.
    pub text: String,
    /// How that may be shown again.
    pub kind: ValueKind,
    /// The field's words say that its text goes with one save, or waits for a key of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_passing: bool,
}

/// How a value may be shown again.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueKind {
    /// Words that start with a mark.
    Text,
    /// A number with cents.
    Money,
    /// A day with its month and its year, in digits.
    Date,
    /// In ways that cannot be told.
    Other,
}

/// One request by which a form wrote, or tried to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Write {
    /// Such as `POST /api/tools`.
    pub request: String,
    /// What became of it.
    pub passage: Passage,
    /// Its answer's status.
    pub status: Option<u16>,
}

/// The two writes of a double click.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Doubled {
    /// Such as `POST /api/tools`.
    pub request: String,
    /// Their method, or a key that both have, tells the server that they are one.
    pub is_idempotent: bool,
}

/// A place that shows a mark.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Echo {
    /// The lines of the row, card or section around it.
    pub lines: Vec<String>,
    /// That is an item of a list.
    pub is_item: bool,
    /// The markup in the text has become an element.
    pub has_markup: bool,
    /// So has that in a long text, with its attribute.
    pub has_raw_markup: bool,
    /// The first line of each other item.
    pub neighbours: Vec<String>,
}

/// How long a list was at one moment, and which numbers stood around it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tally {
    /// What had last been done.
    pub after: Deed,
    /// How many items showed.
    pub size: usize,
    /// The short texts with a number outside the list: where each stands, and its text.
    pub counts: Vec<(String, String)>,
}

/// What a tester does to an item of their own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Deed {
    /// It is yet to be made.
    Nothing,
    /// It is saved, or put into a cart.
    Adding,
    /// Its quantity is raised.
    Raising,
    /// Its quantity is made negative, in a field that states a minimum or in one that does not.
    Undercutting {
        /// The field has a `min`.
        is_stated: bool,
    },
    /// The page is loaded again.
    Reloading,
    /// It is removed.
    Removing,
}

/// A page that was loaded again after a save.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reloaded {
    /// Where the marks show now.
    pub echoes: Vec<Echo>,
    /// But for those, it shows what it did before the reload, and no other tab or panel.
    pub is_the_same_view: bool,
    /// A field holds a mark.
    pub is_in_a_field: bool,
    /// The list that had the item shows, and has no further page. For an edit, its form could be opened again.
    pub shows_its_place: bool,
}

/// What came of removing the run's own item.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Removal {
    /// The clicks.
    pub steps: Vec<Step>,
    /// The page or the browser asked first.
    pub has_asked: bool,
    /// A control that undoes it showed afterwards.
    pub offers_undo: bool,
    /// Its request was held.
    pub was_held: bool,
    /// The item is still there.
    pub remains: bool,
    /// It went, and was back after a reload.
    pub returns: bool,
    /// The other items that went.
    pub lost: Vec<String>,
    /// The screen afterwards.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

impl Sending {
    /// The start that the marks of all its values share.
    pub fn mark(&self) -> Option<&str> {
        self.values.iter().filter_map(|value| value.text.get(..MARK_LENGTH - 1)).find(|start| is_marked(start))
    }

    /// Whether a text holds the mark of one of its values.
    pub fn is_in(&self, text: &str) -> bool {
        self.mark().is_some_and(|mark| text.to_lowercase().contains(&mark.to_lowercase()))
    }

    fn messages(&self) -> impl Iterator<Item = &String> {
        self.said.iter().filter(|line| line.chars().count() <= MESSAGE_LETTERS)
    }

    /// The line by which the page says that it worked.
    pub fn success(&self) -> Option<&String> {
        let is_qualified = |line: &str| FAILURE.is_in(line) || NEGATION.is_in(line);
        self.messages().find(|line| SUCCESS.is_in(line) && !is_qualified(line))
    }

    /// The line by which the page says that something went wrong.
    pub fn failure(&self) -> Option<&String> {
        self.messages().find(|line| FAILURE.is_in(line) || (SUCCESS.is_in(line) && NEGATION.is_in(line)))
    }

    /// The words with which the form refused its values.
    pub fn complaint(&self) -> Option<&String> {
        let in_words = self.messages().find(|line| FORM_ERROR.is_in(line)).or_else(|| self.failure());
        let fields = self.fields.as_ref().filter(|_| self.success().is_none())?;
        // A server may put what was typed into the heading of the form that it refuses.
        let has_kept_them = fields.iter().any(|field| is_marked(&field.1));
        in_words.or(self.invalid.first()).filter(|_| has_kept_them || !self.shows_them())
    }

    fn shows_them(&self) -> bool {
        !self.echoes.is_empty() || self.has_changed_the_page
    }

    /// Whether nothing at all followed.
    pub fn is_silent(&self) -> bool {
        let says_nothing = self.said.is_empty() && self.invalid.is_empty();
        says_nothing && self.effects.is_empty() && self.writes.is_empty() && !self.is_stored
    }

    /// Whether sitegauge held or answered a write, so that nothing was saved.
    pub fn was_stopped(&self) -> bool {
        self.writes.iter().any(|write| write.passage != Passage::Sent)
    }

    /// Whether a write reached the server.
    pub fn has_written(&self) -> bool {
        self.writes.iter().any(|write| write.passage == Passage::Sent)
    }

    /// The write that was answered with an error, by the server or by sitegauge.
    pub fn failed_write(&self) -> Option<&Write> {
        self.writes.iter().find(|write| write.status >= Some(400))
    }

    /// Whether the page says, in words or by showing them, that it has saved the values, and nothing stands against that.
    pub fn is_saved(&self) -> bool {
        let says_so = self.success().is_some() || (self.shows_them() && self.complaint().is_none());
        says_so && !self.was_stopped() && self.failed_write().is_none() && self.failure().is_none()
    }
}
