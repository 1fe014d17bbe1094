//! Does a page look as it should, and which line is to blame?
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! let comparison = sitegauge::compare::compare("localhost:3000", "design@2x.png").await?;
//! print!("{}", comparison.to_text());
//! # Ok(())
//! # }
//! ```

pub use sitegauge_compare::{Change, Comparison, Dimension, Escalation, Mismatch, PageVerdict, Verdict};
pub use sitegauge_comparing::{Baseline, Compare, approve, baselines, compare, merge, read_comparison};
