//! The `a11y.*` checks.
