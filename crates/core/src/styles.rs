//! Where a computed style comes from.

use std::sync::Arc;

use crate::Source;

/// A state that a style rule can depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PseudoState {
    /// `:hover`.
    Hover,
    /// `:focus` and `:focus-visible`.
    Focus,
    /// `:active`.
    Active,
}

/// One `property: value` of a style sheet or a `style` attribute.
///
/// An element's declarations are listed strongest first, `!important` aside: its own, then each ancestor's.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name, such as `color`.
    pub property: String,
    /// As it is written.
    pub value: String,
    /// It has `!important`.
    pub important: bool,
    /// The properties that a shorthand sets.
    pub longhands: Vec<String>,
    /// The rule's selector list; empty for a `style` attribute.
    pub selector: String,
    /// How many levels up the tree it was made: 0 on the element itself.
    pub depth: u32,
    /// It is the browser's own default.
    pub built_in: bool,
    /// None if it stands in no style sheet.
    pub place: Option<SheetPlace>,
    /// The conditions of the `@media` rules around it.
    pub media: Vec<(String, Option<SheetPlace>)>,
}

/// A position in a style sheet's own text, counted from 0.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SheetPlace {
    /// The sheet that holds it.
    pub sheet: Arc<Sheet>,
    /// Its line there.
    pub line: u32,
    /// Its column on that line.
    pub column: u32,
}

/// A style sheet.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Sheet {
    /// Its address, or its document's for a `style` element in the markup. Empty for one that a script made.
    pub url: String,
    /// The address of its source map, as it gives it.
    pub source_map: Option<String>,
    /// The line of `url` on which its text starts, counted from 0.
    pub first_line: u32,
}

/// The line behind a style. Styles with the same hint have one cause.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Hint {
    /// The file and the line.
    pub source: Source,
    /// The column in the served sheet, which tells apart the rules of a minified line.
    pub column: u32,
    /// What stands there.
    pub via: Via,
}

/// What stands on a hint's line.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Via {
    /// The declaration itself.
    Declaration,
    /// The definition of this custom property.
    Variable(String),
    /// Markup with this utility class.
    Class(String),
    /// Markup that lacks this utility class.
    MissingClass(String),
    /// An `@media` rule with this condition.
    Media(String),
}
