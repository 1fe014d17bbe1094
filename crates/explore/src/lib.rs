//! Explores a page: tries its controls, follows what they reveal, and gets back again.
//!
//! The [`graph`] holds what has been found, and the [`schedule`] says what is tried next. Each try runs on a [`Stage`] from
//! the [`Pool`], which the [`restore`] table takes from one state to the next. What a try consists of is up to a
//! [`ControlProbe`].
//!
//! Internal to `sitegauge`, with no stability promise of its own.

mod explorer;
pub mod graph;
pub mod look;
mod pool;
pub mod restore;
pub mod schedule;
mod stage;
mod survey;

pub use crate::explorer::{ControlProbe, Exit, Explorer, Memory, Task, Tried};
pub use crate::pool::{Pool, Seats};
pub use crate::stage::{Entered, Need, Opener, Stage, Way};
pub use crate::survey::{Found, Survey};
