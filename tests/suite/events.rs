//! The events job.
