//! Judgements that need no browser.
