//! What a page did when its server had a bad day, and after Back and a reload.

use serde::{Deserialize, Serialize};

use super::{ConsoleMessage, Picture, Screen, StackFrame};
use crate::Target;
use crate::steps::Step;
use crate::tamper::Treatment;

/// One experiment on a page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Experiment {
    /// The control that it is about. None for the page as it loads.
    pub control: Option<Target>,
    /// The steps that reveal that control.
    pub via: Vec<Step>,
    /// What was done from there.
    pub steps: Vec<Step>,
    /// The request that was tampered with, or the address that was written.
    pub subject: String,
    /// What was seen.
    pub observed: Observed,
    /// The errors that followed, and that the page does not have by itself.
    pub errors: Vec<ConsoleMessage>,
    /// It was made twice, and only one of the two looked like a fault.
    pub is_unsteady: bool,
    /// The calls that made the request.
    pub stack: Vec<StackFrame>,
    /// The screen at its end.
    #[serde(skip)]
    pub picture: Option<Picture>,
}

/// The screens of an experiment.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Observed {
    /// A read was answered in the server's place.
    Fault {
        /// How.
        treatment: Treatment,
        /// With the real answer.
        good: Screen,
        /// With this one, once its retries were over. Its lines include those that came and went.
        bad: Screen,
        /// How many letters the page showed as the answer came.
        letters_before: usize,
    },
    /// An older read was answered after a newer one.
    Race {
        /// After the newer answer.
        newer: Screen,
        /// After the older one too.
        last: Screen,
        /// With the older answer alone, if that has been seen.
        older: Option<Screen>,
    },
    /// Back was pressed.
    Back(Trip),
    /// The new address was opened afresh.
    Reload(Trip),
}

/// A click that changed the address, and what was done next.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trip {
    /// Before the click.
    pub from: Screen,
    /// After it.
    pub to: Screen,
    /// After Back, or the reload.
    pub then: Screen,
    /// Why the reload gave no page.
    pub problem: Option<String>,
    /// A request that the page then made was held.
    pub was_hindered: bool,
}
