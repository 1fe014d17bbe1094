//! Where a computed style comes from.

/// A state that a style rule can depend on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PseudoState {
    Hover,
    Focus,
    Active,
}

/// One `property: value` of a style sheet or a `style` attribute.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Declaration {
    pub property: String,
    pub value: String,
}
