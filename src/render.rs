//! An audit report in each output format.

pub use sitegauge_report::text;
