//! The tokens job.
