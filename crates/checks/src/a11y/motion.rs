use sitegauge_core::evidence::access::{AccessNeed, Motion};
use sitegauge_core::words::{PAUSE, QUIETER, VOLUME};

use super::semantics::is_exposed;
use crate::prelude::*;

check! {
    /// What moves for over 5 s can be paused, and no sound starts by itself.
    ///
    /// A `marquee`, and a sound of over 3 s, fail unless they have controls or the page has a pause button. For a sound, a
    /// volume control does too. Long animations and videos warn, as does an animation that ignores
    /// `prefers-reduced-motion`. Spinners are exempt. A carousel that turns by a slow timer, and an animated picture, are
    /// not seen.
    ///
    /// Bad:
    ///
    /// ```html
    /// <marquee>New ladders are in</marquee>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p>New ladders are in</p>
    /// ```
    "a11y.motion",
    needs: &[Need::Markup, Need::Access(AccessNeed::Motion)],
    wcag: &["2.2.2", "1.4.2"],
    pillar: Pillar::Accessibility,
    since: 1,
    fix: "Add a button that pauses it, and stop it under `prefers-reduced-motion`. Let the visitor start a sound.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let snapshot = evidence.markup()?;
    let can_be_paused = snapshot.elements().any(|node| is_button(node) && PAUSE.is_in(&node.name()));
    let can_be_turned_down = snapshot.elements().any(is_volume_control);
    for node in snapshot
        .elements()
        .filter(|node| matches!(node.tag(), "marquee" | "blink") && node.is_rendered() && !can_be_paused)
    {
        let finding = match node.tag() {
            "marquee" => Observation::fail("a marquee scrolls, and nothing pauses it"),
            _ => Observation::warn("it asks to blink, which some browsers still do"),
        };
        findings.add(finding.on(node).wcag("2.2.2"));
    }
    for (index, Motion { is_sound, has_controls, heeds_preference }) in evidence.access.motion.get()? {
        let Some(node) = snapshot.node(*index).filter(|node| node.tag() != "marquee") else { continue };
        let is_controlled = can_be_paused || *has_controls || (*is_sound && can_be_turned_down);
        let finding = match (is_controlled, is_sound) {
            (false, true) => Observation::fail("it starts to sound by itself, and nothing stops it").wcag("1.4.2"),
            (true, true) => Observation::warn("it starts to sound by itself").wcag("1.4.2"),
            (false, false) => Observation::warn("it moves for over 5 s, and nothing pauses it").wcag("2.2.2"),
            _ if *heeds_preference == Some(false) => {
                Observation::warn("it moves even for a visitor who prefers less motion").wcag("2.2.2")
            }
            _ => continue,
        };
        findings.add(finding.on(node));
    }
    if findings.is_empty() {
        findings.add(Observation::pass("nothing that cannot be stopped was seen to move or sound"));
    }
    Ok(())
}

fn is_button(node: NodeRef<'_>) -> bool {
    matches!(node.role(), "button" | "switch" | "checkbox") && is_exposed(node)
}

fn is_volume_control(node: NodeRef<'_>) -> bool {
    let is_slider = matches!(node.role(), "slider" | "spinbutton") && is_exposed(node);
    // One that lacks a name still works, and `a11y.name` reports it.
    let is_marked = || ["id", "class", "name"].iter().filter_map(|name| node.attr(name)).any(|mark| VOLUME.is_in(mark));
    let sets_volume = || if node.name().is_empty() { is_marked() } else { VOLUME.is_in(&node.name()) };
    ((is_slider && sets_volume()) || (is_button(node) && QUIETER.is_in(&node.name()))) && !node.is_disabled()
}
