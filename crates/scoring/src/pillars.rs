//! The five pillars and a report's confidence.
