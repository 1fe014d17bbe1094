//! Captures a page for comparison.
