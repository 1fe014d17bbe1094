//! Tests of the whole product, in a real browser against servers on loopback. A missing browser fails them.
#![allow(clippy::unwrap_used)]

mod a11y;
mod applications;
mod audit;
mod changes;
mod clock;
mod command;
mod compare;
mod coverage;
mod crawl;
mod design;
mod dev_tools;
mod engines;
mod events;
mod examples;
mod export;
mod faults;
mod filling;
mod growth;
mod guard;
mod health;
mod journeys;
#[cfg(target_os = "linux")]
mod losses;
#[cfg(target_os = "linux")]
mod machines;
mod networks;
#[cfg(unix)]
mod packages;
mod reports;
mod safety;
mod shopping;
mod source;
mod states;
mod stored;
mod support;
mod tokens;
mod using;
