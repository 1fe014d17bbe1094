//! The audit job.

use crate::support::cases;

#[test]
fn load_cases() {
    cases::run_group("load");
}

#[test]
fn link_cases() {
    cases::run_group("links");
}
