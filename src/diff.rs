//! What changed between two audits, and baselines.
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! use sitegauge::diff::{apply_baseline, read_report};
//!
//! let mut report = sitegauge::audit("./dist").await?;
//! apply_baseline(&mut report, &read_report("baseline.json")?);
//! assert!(!report.has_failures(), "something new is broken");
//! # Ok(())
//! # }
//! ```

use std::fmt::Display;
use std::path::Path;

use serde::Deserialize;
pub use sitegauge_audit::find;
use sitegauge_core::report::SCHEMA;
pub use sitegauge_report::diff::{Diff, Fate, Recheck, Rechecked, apply_baseline, baseline_file};

use crate::{Error, Report, read_text};

/// Reads a report that was saved as JSON. One from a newer format is refused.
pub fn read_report(file: impl AsRef<Path>) -> Result<Report, Error> {
    parse_report(&read_text(&file)?, &file.as_ref().display())
}

pub(crate) fn parse_report(json: &str, name: &dyn Display) -> Result<Report, Error> {
    #[derive(Deserialize)]
    struct Version {
        schema: u32,
    }
    let malformed =
        |cause| Error::Input(format!("{name} is not an audit report ({cause}); save one in the JSON format"));
    match serde_json::from_str(json).map_err(malformed)? {
        Version { schema: ..=SCHEMA } => serde_json::from_str(json).map_err(malformed),
        Version { schema } => Err(Error::Input(format!(
            "{name} has report format {schema}, and this sitegauge reads up to {SCHEMA}; update sitegauge"
        ))),
    }
}
