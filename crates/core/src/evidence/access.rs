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
    /// Which Tab stops a fixed bar hides.
    Obscured,
    /// What the pointer reveals.
    HoverContent,
    /// What forms say when they are sent empty.
    FormErrors,
    /// What is lost at 320 px, with larger text and with wider spacing.
    Reflow,
    /// The contrast of fields, icons and focus indicators.
    Graphics,
    /// What moves or sounds by itself.
    Motion,
    /// Where the Tab key goes, and nothing more.
    Walk,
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
    /// For one tab list, menu, list box or radio group of each kind, whether an arrow key moves within it.
    pub arrow_trials: Part<Vec<(u32, bool)>>,
    /// For each fixed bar that hides a Tab stop, the first such stop.
    pub obscured: Part<Vec<(u32, Obscuring)>>,
    /// For one element of each kind that shows more under the pointer, how that behaves.
    pub hover_trials: Part<Vec<(u32, HoverTrial)>>,
    /// For each form that was sent empty, what it said. A reason stands for one that was left alone.
    pub form_trials: Part<Vec<(u32, Part<FormTrial>)>>,
    /// What does not survive a narrow window, larger text or wider spacing.
    pub reflow: Part<Vec<(u32, Loss)>>,
    /// One of each kind of field, lone icon and focus indicator, with the highest contrast that it has.
    pub graphics: Part<Vec<(u32, Graphic, f64)>>,
    /// What moves or sounds by itself.
    pub motion: Part<Vec<(u32, Motion)>>,
}

/// How a Tab stop is hidden when it takes the focus.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Obscuring {
    /// The bar's tag with its id or classes.
    pub bar: String,
    /// It happens with Shift+Tab.
    pub backwards: bool,
}

/// How content behaves that the pointer brings up.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HoverTrial {
    /// The start of its text.
    pub text: String,
    /// It holds links or other controls.
    pub has_controls: bool,
    /// It lies over other content.
    pub covers: bool,
    /// It stays while the pointer moves on to it.
    pub can_be_pointed_at: bool,
    /// Escape takes it away.
    pub can_be_dismissed: bool,
    /// The keyboard can reach the element that shows it, or something inside.
    pub takes_focus: bool,
    /// The focus shows it too, or the element says that a press opens it.
    pub shows_on_focus: bool,
}

/// What a form said when it was sent empty.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FormTrial {
    /// The browser's own validation stopped it.
    pub is_native: bool,
    /// A field or its label changed its colour, or was marked as invalid.
    pub marks_field: bool,
    /// The start of the first text that appeared.
    pub message: Option<String>,
    /// A new text describes a field, lies in its label or links to it.
    pub is_tied: bool,
    /// The start of the new text in alerts and live regions, if that says which field it is about.
    pub announcement: Option<String>,
}

/// What is lost under one of WCAG's strains on a layout.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loss {
    /// What was done to the page.
    pub strain: Strain,
    /// The start of the text.
    pub text: String,
    /// How much of it is lost, or how far it sticks out.
    pub pixels: f64,
    /// The page scrolls sideways for it. Otherwise it is cut off.
    pub scrolls: bool,
}

/// What a visitor with low vision may do to a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strain {
    /// A window of 320 px.
    Narrow,
    /// Text at 200%.
    Large,
    /// WCAG's wider spacing.
    Spaced,
}

/// Something other than text that must stand out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Graphic {
    /// The edge of a field.
    Field,
    /// An icon that is all that a control shows.
    Icon,
    /// What the focus changes.
    Focus,
}

/// Something that moves or sounds by itself, for longer than WCAG allows without a way to stop it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Motion {
    /// It sounds. Otherwise it moves.
    pub is_sound: bool,
    /// It has a player's own controls.
    pub has_controls: bool,
    /// A style rule stops it for a visitor who prefers less motion. None where a script moves it.
    pub heeds_preference: Option<bool>,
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
    /// The stop that left the page, or opened a window, as it took the focus.
    pub leaving: Option<u32>,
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
    /// Enter operates it, and Space does not.
    EnterOnly,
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

impl LinkedPage {
    const MOST_TEXTS: usize = 1000;

    /// The words of a snapshot.
    #[doc(hidden)]
    pub fn of(snapshot: &crate::Snapshot) -> Option<Self> {
        let mut page = Self { url: snapshot.url()?.clone(), texts: Vec::new(), headings: Vec::new() };
        for node in snapshot.body()?.descendants().filter(|node| node.is_rendered()) {
            let text = crate::text::collapse(if node.is_text() { node.data() } else { node.attr("alt").unwrap_or("") });
            if text.is_empty() || page.texts.len() >= Self::MOST_TEXTS {
                continue;
            }
            page.headings.extend(node.ancestors().any(|outer| outer.heading_level().is_some()).then(|| text.clone()));
            page.texts.push(text);
        }
        Some(page)
    }
}
