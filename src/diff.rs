//! What changed between two audits, and baselines.
