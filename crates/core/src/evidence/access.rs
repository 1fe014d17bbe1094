//! Evidence for the `a11y.*` checks. Elements are named by their index in the first view's snapshot.

use serde::{Deserialize, Serialize};
use url::Url;

use super::Part;
use crate::snapshot::Handle;

/// A kind of accessibility evidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AccessNeed {
    /// The browser's accessibility tree.
    Tree,
    /// Where Tab takes the focus, and what Enter and Space do to controls made by script.
    Keyboard,
    /// Whether focus shows at each Tab stop.
    Indicators,
    /// Where a skip link takes the focus.
    SkipLink,
    /// Whether content under `aria-hidden` keeps the focus.
    HiddenFocus,
    /// Which elements scroll.
    Scrollers,
    /// Text that is cut off at 200% zoom.
    Zoom,
    /// What turns when the device does.
    Rotation,
    /// The text of another page of the site.
    LinkedPage,
}

/// Accessibility evidence, at the first viewport.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Access {
    /// The whole tree of a small page; of a large one, the elements whose markup does not plainly name them.
    pub tree: Part<Vec<AccessibleNode>>,
    /// The open modal dialog, which makes the rest of the page inert.
    pub modal: Option<u32>,
    /// Where the Tab key goes.
    pub focus: Part<FocusWalk>,
    /// What shows at each Tab stop.
    pub indicators: Part<Vec<Indicator>>,
    /// How scripted controls answer keys.
    pub key_trials: Part<Vec<KeyTrial>>,
    /// None when the page has no skip link.
    pub skip_trial: Part<Option<SkipTrial>>,
    /// Elements with `aria-hidden` whose content hands the focus on as soon as it gets it.
    pub focus_guards: Part<Vec<u32>>,
    /// Elements whose content scrolls by more than their padding.
    pub scrollers: Part<Vec<u32>>,
    /// Text that is cut off at 200% zoom.
    pub clipped: Part<Vec<Clipping>>,
    /// Elements that turn with the screen's orientation.
    pub rotations: Part<Vec<Rotation>>,
    /// None when the page links to no other page of its site.
    pub linked_page: Part<Option<LinkedPage>>,
}

/// A node of the browser's accessibility tree.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AccessibleNode {
    /// The element that it stands for.
    pub element: Handle,
    /// In the browser's own words, such as `image` or `link`.
    pub role: String,
    /// Its accessible name.
    pub name: String,
}

impl AccessibleNode {
    /// A node with this computed role and name.
    pub fn new(element: Handle, role: String, name: String) -> Self {
        Self { element, role, name }
    }
}

/// Where pressing Tab took the focus.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FocusWalk {
    /// In the order of the presses.
    pub stops: Vec<u32>,
    /// Why it ended.
    pub end: WalkEnd,
}

/// Why a walk with the Tab key ended.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WalkEnd {
    /// The focus passed the last stop and left the page.
    #[default]
    Left,
    /// It had as many stops as the budget allows.
    Budget,
    /// Its time was up.
    Ceiling,
    /// The focus kept coming back to these elements. `way_out` is the key that ended that, if one did.
    Loop {
        /// Their indices in the snapshot.
        among: Vec<u32>,
        /// The key's name.
        way_out: Option<String>,
    },
}

/// What focus changes at one Tab stop.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Indicator {
    /// Its index in the snapshot.
    pub node: u32,
    /// Whether anything is painted differently.
    pub shows: Part<bool>,
    /// Pictures were compared, since styles alone could not tell.
    pub by_pixels: bool,
    /// The element is out of sight even while it has the focus.
    pub out_of_sight: bool,
}

/// How a control made by script answered the keyboard.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KeyTrial {
    /// Its index in the snapshot.
    pub node: u32,
    /// What it responded to.
    pub answer: Part<KeyAnswer>,
}

/// What a control responds to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeyAnswer {
    /// A key operates it.
    Keys,
    /// A click operates it, and no key does.
    ClickOnly,
    /// Neither does.
    Nothing,
}

/// What came of pressing Enter on a skip link, and then Tab.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SkipTrial {
    /// The link's index in the snapshot.
    pub link: u32,
    /// Where the focus was then; none when it had left the page.
    pub landed: Option<u32>,
}

/// An element whose `overflow` cuts through text at 200% zoom.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Clipping {
    /// Its index in the snapshot.
    #[serde(default)]
    pub node: u32,
    /// The start of the text.
    pub text: String,
    /// Pixels of text lost at the sides.
    pub across: f64,
    /// Pixels of text lost above or below.
    pub down: f64,
    /// It keeps its text on one line and marks the cut, as with an ellipsis.
    pub marks_cut: bool,
    /// It is cut after a whole line: it is one line high, or clamps its lines.
    pub whole_lines: bool,
}

/// An element that a style rule for one orientation transforms.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rotation {
    /// Its index in the snapshot.
    pub node: u32,
    /// Degrees around the Z axis.
    pub landscape: f64,
    /// The same in portrait.
    pub portrait: f64,
}

/// The words of a page that this one links to, which show what the site repeats.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LinkedPage {
    /// Its address.
    pub url: Url,
    /// Each text node and `alt`, with white space collapsed.
    pub texts: Vec<String>,
    /// Those of them that stand in a heading.
    pub headings: Vec<String>,
}
