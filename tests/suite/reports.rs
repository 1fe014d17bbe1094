//! The reports job.
