//! Screen sizes.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

const NAMED: [(&str, u32, u32); 5] =
    [("desktop", 1440, 900), ("tablet", 768, 1024), ("mobile", 375, 812), ("laptop", 1280, 800), ("phone", 390, 844)];
const SIDES: std::ops::RangeInclusive<u32> = 100..=8000;

/// A screen size with a name. Parse one from `desktop`, `tablet`, `mobile`, `laptop`, `phone` or `1024x768`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Viewport {
    name: String,
    width: u32,
    height: u32,
    /// A desktop browser's window, however narrow.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    window: bool,
}

/// Text that names no viewport.
#[derive(Debug, thiserror::Error)]
#[error("'{0}' is not a viewport: use desktop, tablet, mobile, laptop, phone or WxH with sides of 100 to 8000")]
pub struct UnknownViewport(String);

impl Viewport {
    /// A viewport of this size, under its usual name if it has one.
    pub fn new(width: u32, height: u32) -> Self {
        let named = NAMED.iter().find(|named| (named.1, named.2) == (width, height));
        let name = named.map_or_else(|| format!("{width}x{height}"), |named| named.0.into());
        Self { name, width, height, window: false }
    }

    /// A desktop browser's window of this size, such as a zoomed one. It never emulates a touch device.
    pub fn window(width: u32, height: u32) -> Self {
        Self { window: true, ..Self::new(width, height) }
    }

    /// 1440×900, with a mouse.
    pub fn desktop() -> Self {
        Self::new(1440, 900)
    }

    /// 768×1024, with touch.
    pub fn tablet() -> Self {
        Self::new(768, 1024)
    }

    /// 375×812, with touch.
    pub fn mobile() -> Self {
        Self::new(375, 812)
    }

    /// Such as `desktop` or `1024x768`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In CSS pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// In CSS pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Narrow viewports emulate a touch device.
    pub fn is_touch(&self) -> bool {
        self.width <= 820 && !self.window
    }

    /// Whether it is 480 px wide or less.
    pub fn is_phone(&self) -> bool {
        self.width <= 480
    }
}

impl FromStr for Viewport {
    type Err = UnknownViewport;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wanted = text.trim().to_lowercase();
        let side = |side: &str| side.trim().parse().ok().filter(|side| SIDES.contains(side));
        NAMED
            .iter()
            .find(|named| named.0 == wanted)
            .map(|named| (named.1, named.2))
            .or_else(|| wanted.split_once(['x', '×']).and_then(|(width, height)| side(width).zip(side(height))))
            .map(|(width, height)| Self::new(width, height))
            .ok_or_else(|| UnknownViewport(text.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_names_and_sizes() {
        assert_eq!(" Mobile".parse::<Viewport>().unwrap(), Viewport::mobile());
        assert_eq!("1024×768".parse::<Viewport>().unwrap().name(), "1024x768");
        assert!("0x0".parse::<Viewport>().is_err() && "watch".parse::<Viewport>().is_err());
    }
}
