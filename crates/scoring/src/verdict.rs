//! The weights and bands of a comparison.
