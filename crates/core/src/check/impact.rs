//! What a check's faults mean: for whom they matter, how they cap a score, and how soon to fix them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Pillar;

/// A kind of visitor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Persona {
    /// Hears the page.
    ScreenReaderUser,
    /// Uses no pointer.
    KeyboardUser,
    /// Zooms in, and needs contrast.
    LowVisionUser,
    /// Has a phone and little time.
    RushedMobileUser,
    /// Does not know the site yet.
    FirstTimeVisitor,
    /// Needs plain language.
    NonNativeEnglish,
    /// Waits for every byte.
    SlowConnectionUser,
    /// Looks at how well the page is made.
    DesignCritic,
}

impl Persona {
    /// Every persona, in the order in which reports list them.
    pub const ALL: [Self; 8] = [
        Self::ScreenReaderUser,
        Self::KeyboardUser,
        Self::LowVisionUser,
        Self::RushedMobileUser,
        Self::FirstTimeVisitor,
        Self::NonNativeEnglish,
        Self::SlowConnectionUser,
        Self::DesignCritic,
    ];

    /// The name that settings and reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::ScreenReaderUser => "screen-reader-user",
            Self::KeyboardUser => "keyboard-user",
            Self::LowVisionUser => "low-vision-user",
            Self::RushedMobileUser => "rushed-mobile-user",
            Self::FirstTimeVisitor => "first-time-visitor",
            Self::NonNativeEnglish => "non-native-english",
            Self::SlowConnectionUser => "slow-connection-user",
            Self::DesignCritic => "design-critic",
        }
    }
}

/// A measure at which a visitor gets by, although the check asks for more.
#[derive(Debug, Clone, Copy)]
pub struct GoodEnough {
    /// A key of the finding's `measured`.
    pub measure: &'static str,
    /// The lowest value that will do.
    pub least: u64,
}

/// A failure so grave that it caps a pillar's score, which need not be the check's own pillar.
#[derive(Debug, Clone, Copy)]
pub enum Barrier {
    /// At any viewport.
    Always(Pillar),
    /// Only at a phone's width.
    OnPhones(Pillar),
}

/// A check's place in a list of things to fix. What stops a visitor first comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FixOrder {
    /// The page does not arrive.
    Load,
    /// It arrives broken.
    Page,
    /// Its navigation leads nowhere.
    Navigation,
    /// Its menu does not open.
    Menu,
    /// Its tabs do not switch.
    Tabs,
    /// A link is broken.
    Links,
    /// A video or a sound does not play.
    Media,
    /// A picture is broken.
    Images,
    /// A frame is broken.
    Frames,
    /// Another control does nothing.
    Controls,
    /// A form does nothing.
    Forms,
    /// The layout gets in the way.
    Layout,
    /// Text is hard to make out.
    Contrast,
}
