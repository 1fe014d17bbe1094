use sitegauge_core::evidence::{ControlKind, Effect, Outcome, Playback};

use crate::control::{dead, excuses};
use crate::prelude::*;

check! {
    /// Each video and sound plays, and so does each play button.
    ///
    /// Media is muted and played, and its time must advance once it can play. A missing or damaged file fails. A
    /// codec that this browser lacks is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <audio controls src="tnoe.wav"></audio>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <audio controls src="tone.wav"></audio>
    /// ```
    "media.play",
    needs: &[Need::Media],
    severity: Severity::High,
    fix_order: FixOrder::Media,
    fix: "Correct the source's address, and have the play button call play() on its media.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let controls = &evidence.controls.get()?.controls;
    let has_media = controls.iter().any(|control| control.kind == ControlKind::Media);
    for control in controls.iter().filter(|control| control.kind == ControlKind::Media || control.plays) {
        let finding = match &control.outcome {
            Outcome::Used(_) | Outcome::Listed(_) => continue,
            Outcome::Played(Playback::Advanced) => Observation::pass("its time advances"),
            Outcome::Played(Playback::Stuck) => Observation::fail("it can play, but its time stands still"),
            Outcome::Played(Playback::Broken(cause)) => Observation::fail(cause),
            Outcome::Played(Playback::Unsupported) => Observation::skip("this browser lacks its codec"),
            Outcome::Operated(click) if click.playing => Observation::pass("a click starts its media"),
            Outcome::Operated(click) if click.effects.is_empty() => dead(evidence, control, click, "the play button"),
            Outcome::Operated(click) => {
                let hands_over = |effect: &Effect| {
                    matches!(
                        effect,
                        Effect::Overlay | Effect::Url | Effect::Popup | Effect::HeldRequest | Effect::Request
                    )
                };
                match has_media && excuses::doubt(click).is_none() && !click.effects.iter().any(hands_over) {
                    true => Observation::fail("the play button reacts, but nothing plays"),
                    false => Observation::skip("it reacts, but starts no media that can be watched from this page"),
                }
            }
            Outcome::Untested(reason) => Observation::skip(reason.to_string()),
            Outcome::Disabled | Outcome::Covered(_) | Outcome::Reachable => continue,
        };
        findings.add(finding.on(control.target.clone()).at(&control.viewport));
    }
    Ok(())
}
