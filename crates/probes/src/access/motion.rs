//! What moves or sounds by itself.

use sitegauge_core::EngineError;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::access::Motion;
use sitegauge_driver::scripts::DOM;

use super::{MARKS, Subject};

static MOTION: Script = Script { name: "motion", source: include_str!("motion.js"), uses: &[&DOM, &MARKS] };

pub async fn find(subject: Subject<'_>) -> Result<Vec<(u32, Motion)>, EngineError> {
    subject.about_marked(&MOTION, "markMoving", "motion").await
}
