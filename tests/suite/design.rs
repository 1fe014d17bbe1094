//! Design checks, scores, personas and evidence bundles.
