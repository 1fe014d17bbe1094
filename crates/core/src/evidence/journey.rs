//! Which state of which journey was measured, and how far the journey had come.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One state of a journey.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JourneyState {
    /// The journey's name.
    pub name: String,
    /// The name of the `look` step; none for the state after the last step.
    pub look: Option<String>,
    /// How far the journey got.
    pub progress: JourneyProgress,
    /// Its steps, if the audit made the journey up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<crate::steps::Step>,
}

/// How far a journey had come.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum JourneyProgress {
    /// More steps follow.
    UnderWay,
    /// `held` are the writes that its steps set off and the guard kept back, as `POST /path`.
    Finished {
        /// How many steps it has.
        steps: usize,
        /// Each as its method and path.
        held: Vec<String>,
    },
    /// A step could not be carried out.
    Failed(StepFailure),
    /// It was not run to its end, for this reason, which is not the site's fault.
    NotRun(String),
}

/// A step that could not be carried out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StepFailure {
    /// Counted from 1. It is 0 when the first page did not load.
    pub number: usize,
    /// The step in words.
    pub step: String,
    /// Its file and line.
    pub written_at: Option<String>,
    /// What went wrong.
    pub problem: String,
    /// What the screen showed, relative to the output folder.
    pub picture: Option<String>,
}

impl fmt::Display for StepFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.number > 0 {
            write!(formatter, "step {}, ", self.number)?;
        }
        write!(formatter, "{}", self.step)?;
        if let Some(place) = &self.written_at {
            write!(formatter, " ({place})")?;
        }
        write!(formatter, ": {}", self.problem)
    }
}

/// What a state is called in messages and stored files: `booking`, or `booking: summary` for one on the way.
pub fn state_name(journey: &str, look: Option<&str>) -> String {
    look.map_or_else(|| journey.into(), |look| format!("{journey}: {look}"))
}
