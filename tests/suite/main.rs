//! Tests of the whole product, in a real browser against servers on loopback. A missing browser fails them.
#![allow(clippy::unwrap_used)]

mod a11y;
mod audit;
mod compare;
mod design;
mod events;
mod reports;
mod support;
mod tokens;
