//! What happened when a page's controls were operated.

use serde::{Deserialize, Serialize};
use url::Url;

use super::{ConsoleMessage, Content, Destination, Exchange, FormTrial, ListTrial, Request, Screen, Unready};
use crate::steps::Step;
use crate::{Target, Viewport};

/// The controls of a page.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Controls {
    /// Each control that was found.
    pub controls: Vec<Control>,
    /// The kind of each control past the page's budget. Only the first are listed.
    pub over_budget: Vec<ControlKind>,
}

/// What a control is for, in the order in which controls are operated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ControlKind {
    /// It selects a panel.
    Tab,
    /// A link in a menu, a header or a footer.
    Navigation,
    /// A button, or what acts as one.
    Button,
    /// The button that opens the navigation on a phone.
    Menu,
    /// A video or a sound.
    Media,
    /// A search field.
    Search,
    /// A form that is not a search.
    Form,
    /// A link to a place on the same page.
    Jump,
    /// A link that looks like a button. It is only aimed at.
    Link,
    /// A list, a checkbox, a switch, a radio button or a slider.
    Field,
    /// Rows or cards, with the controls that search, filter and sort them.
    List,
}

/// One control and what came of operating it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Control {
    /// What it is taken for.
    pub kind: ControlKind,
    /// Its element.
    pub target: Target,
    /// Where it was tried.
    pub viewport: Viewport,
    /// What its markup says that it does.
    pub promise: String,
    /// For a link, its address.
    pub href: Option<Url>,
    /// Labels of the controls that were operated to reveal it, outermost first.
    pub path: Vec<String>,
    /// The steps that reveal it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<Step>,
    /// What its markup says about it.
    pub markup: Markup,
    /// It looks like a play button.
    pub plays: bool,
    /// What came of trying it.
    pub outcome: Outcome,
}

/// What a control's markup says about its state and its purpose.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Markup {
    /// Its own role, or the one that its tag implies.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// It is marked as the selected, pressed or current one.
    pub is_selected: bool,
    /// Its `class`, `id` and `rel`.
    pub marks: String,
    /// It is a form's reset button.
    pub is_reset: bool,
    /// It says that it opens a panel.
    pub discloses: bool,
    /// It is made to be dragged.
    pub is_grip: bool,
    /// It is a link to `#`.
    pub has_empty_fragment: bool,
}

/// Why a control was not operated.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Untested {
    /// It does not show, and nothing revealed it.
    #[error("it is hidden, and no click revealed it; a journey to it would")]
    Hidden,
    /// It has no point at which a click reaches it.
    #[error("no click can reach it: it is hidden or off screen")]
    Unreachable,
    /// A dialog lies over it.
    #[error("an open dialog covers it")]
    UnderDialog,
    /// A fresh page no longer had it.
    #[error("it was not there when the page was loaded again")]
    Gone,
    /// The steps that revealed it failed when they were repeated.
    #[error("the way to it did not work a second time; a journey to it may")]
    WayLost,
    /// Its form could not be sent.
    #[error("its button stays disabled")]
    StaysDisabled,
    /// The page's time was up.
    #[error("the page's time ceiling was reached")]
    TooLate,
    /// The page's budget was spent.
    #[error("it is over the page's budget; --deep tests more")]
    OverBudget,
    /// The run was stopped first.
    #[error("the run was cut short")]
    CutShort,
    /// Its page never got ready.
    #[error("the page was not ready: {0}")]
    Unready(Unready),
    /// Safe mode leaves it alone, for this reason.
    #[error("{0}")]
    Unsafe(String),
    /// Any other reason.
    #[error("{0}")]
    #[serde(untagged)]
    Other(String),
}

/// How far operating a control got.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It could not or must not be operated, for this reason.
    Untested(Untested),
    /// It says that it cannot be used.
    Disabled,
    /// This other layer takes its clicks wherever it is scrolled to.
    Covered(String),
    /// It can be hit, and no chosen check asked for more.
    Reachable,
    /// It was clicked, or typed into.
    Operated(Box<Operation>),
    /// It was told to play.
    Played(Playback),
    /// It is a form, and was filled in and sent.
    Used(Box<FormTrial>),
    /// It is a list, and its controls were used.
    Listed(Box<ListTrial>),
}

/// What followed a click or a key press that landed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Operation {
    /// Without what the page does by itself.
    pub effects: Vec<Effect>,
    /// Errors that were thrown or logged after the click.
    pub errors: Vec<ConsoleMessage>,
    /// Requests to the site that it started, and that failed.
    pub failed_requests: Vec<Request>,
    /// The method, and the path with the operation, of each request that it started and that safe mode held.
    pub held: Vec<(String, String)>,
    /// The `allow-request` pattern of the first of those that nothing marks as a write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowable: Option<String>,
    /// What the page shows afterwards, if the click took most of its content away.
    pub screen: Option<Content>,
    /// Whether anything new shows outside the control's own group.
    pub shows_new: bool,
    /// It was not selected before the click.
    pub newly_selected: bool,
    /// What it led to was not ready in time.
    pub unready: Option<Unready>,
    /// The host of a script that the traffic policy kept from the page.
    pub refused_script: Option<String>,
    /// A canvas beside it draws by itself.
    pub by_moving_canvas: bool,
    /// It is a menu's item, and afterwards the page was as it had been before the menu opened.
    pub only_closed_menu: bool,
    /// A neighbour that goes forward was clicked first, so that it had something to go back from.
    pub after_forward: bool,
    /// It says that it is selected now.
    pub selected: bool,
    /// It began to say that it is expanded.
    pub expanded: bool,
    /// Whether the panel that it names shows, if it names one.
    pub named_panel_shows: Option<bool>,
    /// Links and menu items that came into view.
    pub revealed_links: u32,
    /// Some media's time advanced.
    pub playing: bool,
    /// Where it led.
    pub address: Option<Url>,
    /// What is at that address.
    pub destination: Option<Destination>,
    /// For a link within the page, where it left its target.
    pub jump: Option<Jump>,
    /// For a field, what came of choosing in it.
    pub choice: Option<Choice>,
    /// For a column's header, the table before the first click and after each.
    pub orders: Vec<Order>,
    /// A short message that it brought up.
    pub message: Option<Message>,
    /// The start of the text of an alert that it brought up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alert: Option<String>,
    /// It brought up a spinner or a skeleton, which stayed once its requests were answered.
    pub shows_placeholder: bool,
    /// A step of the journey has clicked it before, and it wrote to the document again.
    pub repeats_a_step: bool,
    /// It is an item of a list, and the page shows that item beside the list.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_open_already: bool,
    /// The page turned from light to dark.
    pub darkens: bool,
    /// The reads that it made, and what the page then showed.
    #[serde(skip)]
    pub reads: Option<(Vec<Exchange>, std::sync::Arc<Screen>)>,
    /// It changed the address without a new document.
    #[serde(skip)]
    pub is_routed: bool,
    /// It changed the DOM, visibly or not.
    #[serde(skip)]
    pub wrote: bool,
    /// The elements that changed after it, with nothing to say whose doing that was.
    #[serde(skip)]
    pub unexplained: std::collections::BTreeSet<String>,
    /// PNG pictures of the control before and after a click that did nothing.
    #[serde(skip)]
    pub pictures: Option<(Vec<u8>, Vec<u8>)>,
    /// Where in those pictures the click landed.
    #[serde(skip)]
    pub clicked_at: crate::Point,
}

/// A notice that a click brought up, such as a toast.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    /// The start of its text.
    pub text: String,
    /// It floats over the page, or its class names a notice.
    pub looks_like_notice: bool,
    /// A live region changed with it, or it has the focus.
    pub is_announced: bool,
}

/// What came of choosing another value in a field.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Choice {
    /// For a list that a script draws, whether any option came into view.
    pub opened: Option<bool>,
    /// Its options show, and take no click.
    pub is_blocked: bool,
    /// Letters can be typed into it.
    pub takes_typing: bool,
    /// What was chosen. None if it offered nothing else.
    pub chosen: Option<String>,
    /// The text of that, if it is an option of a list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option: Option<String>,
    /// Its value and shown text.
    pub before: String,
    /// None if the field had left the page.
    pub after: Option<String>,
}

/// A table's order at one moment.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Order {
    /// What the header says: `ascending`, `descending` or `other`.
    pub announced: Option<String>,
    /// The first cells under the header.
    pub column: Vec<String>,
    /// A hash of the text of all rows.
    pub rows: u32,
}

/// Something that a click did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The address changed.
    Url,
    /// A dialog or a menu opened.
    Overlay,
    /// Elements came or went.
    Content,
    /// Text changed.
    Text,
    /// An ARIA or form state changed.
    State,
    /// A validation message showed.
    Validation,
    /// Something moved or changed its size.
    Layout,
    /// The page or a part of it scrolled.
    Scroll,
    /// A video or a sound started or stopped.
    Media,
    /// A window opened.
    Popup,
    /// A download began.
    Download,
    /// A file was asked for.
    FileChooser,
    /// Printing was asked for.
    Print,
    /// An `alert`, `confirm` or `prompt` showed.
    NativeDialog,
    /// The clipboard was written to.
    Clipboard,
    /// Storage or a cookie was written to.
    Storage,
    /// Sharing, full screen, location and other things that a page asks the browser for.
    BrowserFeature,
    /// A request went to the site.
    Request,
    /// A request was made, and safe mode held it.
    HeldRequest,
    /// The keyboard focus went to another field.
    Focus,
    /// A menu that opens under the pointer.
    HoverMenu,
    /// The screen looks different.
    Pixels,
}

impl Effect {
    /// Whether it is a change to what the document shows.
    pub fn is_in_document(self) -> bool {
        (Self::Overlay..=Self::Scroll).contains(&self)
    }

    /// In words, for a finding.
    pub fn description(self) -> &'static str {
        match self {
            Self::Url => "the address changed",
            Self::Overlay => "a dialog, menu or overlay came or went",
            Self::Content => "content came or went",
            Self::Text => "text changed",
            Self::State => "a state changed",
            Self::Validation => "a validation message appeared",
            Self::Layout => "the layout changed",
            Self::Scroll => "it scrolled",
            Self::Media => "media state changed",
            Self::Popup => "a new window opened",
            Self::Download => "a download started",
            Self::FileChooser => "a file chooser opened",
            Self::Print => "printing started",
            Self::NativeDialog => "a browser dialog opened",
            Self::Clipboard => "it wrote to the clipboard",
            Self::Storage => "it wrote to storage",
            Self::BrowserFeature => "it asked for a browser feature",
            Self::Request => "it made a request",
            Self::HeldRequest => "it is wired to a request, which safe mode did not send",
            Self::Focus => "it moved the focus to a field",
            Self::HoverMenu => "a menu opened under the pointer",
            Self::Pixels => "the page looks different",
        }
    }
}

/// Where a same-page link left its target.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Jump {
    /// The target is on screen.
    pub in_view: bool,
    /// The fixed or sticky bar that hides the start of the target.
    pub hidden_by: Option<String>,
    /// The start of the text at the target.
    pub text: String,
}

/// What came of playing a video or a sound.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Playback {
    /// Its time went forward.
    Advanced,
    /// It could play, and its time stood still.
    Stuck,
    /// It could not be loaded or decoded, for this reason.
    Broken(String),
    /// This browser lacks the codec.
    Unsupported,
}
