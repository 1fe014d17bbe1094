//! The audit job.

use crate::support::cases;

#[test]
fn load_cases() {
    cases::run_group("load");
}

#[test]
fn contrast_cases() {
    cases::run_group("contrast");
}

#[test]
fn operate_cases() {
    cases::run_group("operate");
}

#[test]
fn link_cases() {
    cases::run_group("links");
}

#[test]
fn outside_cases() {
    cases::run_group("outside");
}

#[test]
fn live_cases() {
    cases::run_group("live");
}

#[test]
fn reported_cases() {
    cases::run_group("reported");
}

#[test]
fn missed_cases() {
    cases::run_group("missed");
}

#[test]
fn forms_and_lists_are_used_as_a_tester_would() {
    cases::run_group("using");
}

#[test]
fn a_failing_server_back_and_a_reload_are_tried() {
    cases::run_group("whatif");
}

#[test]
fn broken_layout_is_found_at_every_width() {
    cases::run_group("widths");
}
