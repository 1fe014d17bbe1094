//! The rules for visiting a page, whatever the browser: what may be sent, when a page is ready, and how a step is
//! carried out.
//!
//! Below, [`Driver`] makes an engine out of a browser's [`backend::Backend`]. Above, [`Visit`] and the steps work
//! on the pages of any engine.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

pub mod backend;
pub mod click;
pub mod clock;
pub mod consent;
pub mod decoy;
mod follow;
pub mod guard;
mod kept;
mod load;
mod locator;
pub mod login;
pub mod monitor;
mod page;
pub mod perform;
mod proxy;
mod readiness;
pub mod screen;
pub mod scripts;
pub mod scroll;
mod session;
mod settle;
pub mod steps;
pub mod tamper;
#[cfg(test)]
mod tests;
pub mod tour;
mod veil;
mod visit;
mod way;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use crate::kept::ONLY_LOOKED_AT;
pub use crate::page::Driver;
pub use crate::visit::{Budget, Visit, require_loaded};
pub use sitegauge_core::Heartbeat;

/// Locks a mutex even after a panic elsewhere, which leaves these plain maps and lists usable.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
