//! A page in brief: enough to tell a real page from a blank one or an error page.

use serde::{Deserialize, Serialize};

use crate::text::shorten;
use crate::{NodeRef, Snapshot, libraries, words};

const TEXT_BYTES: usize = 6000;
/// Fewer letters than this are a word or two, not a page.
const FEW_LETTERS: usize = 60;

/// A page in brief.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Content {
    /// The document's title.
    pub title: String,
    /// The text of its headings.
    pub headings: Vec<String>,
    /// The first heading outside navigation, banner and footer.
    pub lead_heading: Option<String>,
    /// The start of its text, without navigation, banner and footer.
    pub text: String,
    /// Letters and digits in all of its text.
    pub letters: usize,
    /// It shows a picture, a canvas, a video, a frame or a field.
    pub has_media: bool,
    /// The element that an app should have drawn into, such as `div#root`, if it is empty.
    pub empty_mount: Option<String>,
    /// It asks for a password.
    pub is_login: bool,
}

impl Content {
    /// Computed styles that a rendered snapshot must have.
    pub const STYLES: &[&str] = &["background-image"];

    /// What this snapshot shows.
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut content = Self { title: snapshot.title().into(), ..Self::default() };
        let mut furniture: Option<NodeRef<'_>> = None;
        for node in snapshot.nodes() {
            furniture = furniture.filter(|outer| outer.contains(node));
            if furniture.is_none() && matches!(node.role(), "navigation" | "banner" | "contentinfo") {
                furniture = Some(node);
            }
            if node.is_text() && node.is_shown() {
                content.letters += node.data().chars().filter(|letter| letter.is_alphanumeric()).count();
                if furniture.is_none() && content.text.len() < TEXT_BYTES {
                    content.text.extend(node.data().split_whitespace().flat_map(|word| [word, " "]));
                }
            } else if node.is_element() {
                content.has_media = content.has_media || is_media(node, furniture.is_some());
                content.is_login |= node.input_type() == "password" && node.is_shown();
                if node.heading_level().is_some() && node.is_shown() && content.headings.len() < 40 {
                    content.headings.push(shorten(&node.text(), 120));
                    if furniture.is_none() && content.lead_heading.is_none() {
                        content.lead_heading = content.headings.last().cloned();
                    }
                }
                if content.empty_mount.is_none() && is_empty_mount(node) {
                    content.empty_mount = Some(node.describe());
                }
            }
        }
        content
    }

    /// Whether it shows next to nothing.
    pub fn is_blank(&self) -> bool {
        let placeholder = words::LOADING.is_in(&self.text);
        let shell = self.empty_mount.is_some() && self.text.len() < 25;
        !self.has_media && (self.letters < 4 || (self.letters < FEW_LETTERS && (placeholder || shell)))
    }

    /// Whether it has navigation, a banner or a footer around an app that drew nothing.
    pub fn is_only_furniture(&self) -> bool {
        !self.has_media && self.empty_mount.is_some() && self.text.is_empty() && self.headings.is_empty()
    }
}

fn is_media(node: NodeRef<'_>, in_furniture: bool) -> bool {
    let rect = node.rect();
    // A spinner or a logo is not what a visitor came for.
    let least = if in_furniture { 200.0 } else { 72.0 };
    let large = || !node.snapshot().has_layout() || (rect.width >= least && rect.height >= least);
    let shows = match node.tag() {
        "img" | "svg" | "canvas" | "video" | "iframe" | "frame" | "object" | "embed" => large(),
        "audio" => true,
        _ => (node.is_field() && !in_furniture) || (node.style("background-image").contains("url(") && large()),
    };
    shows && node.is_shown()
}

fn is_empty_mount(node: NodeRef<'_>) -> bool {
    let is_mount = matches!(node.tag(), "main" | "app-root")
        || node.attr("id").is_some_and(|id| libraries::MOUNT_IDS.contains(&id));
    is_mount && !node.descendants().any(|inner| inner.is_text() && !inner.data().trim().is_empty() && inner.is_shown())
}
