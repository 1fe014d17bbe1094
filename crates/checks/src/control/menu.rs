use sitegauge_core::evidence::{Control, ControlKind, Outcome};
use sitegauge_core::text::count;

use super::{about, excuses, judge_each};
use crate::prelude::*;

check! {
    /// On a phone, the menu button reveals at least one link.
    ///
    /// The link must be on screen where a tap reaches it. Toggling an attribute is not enough.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button onclick="this.ariaExpanded = true">Menu</button>
    /// <nav id="menu" hidden><a href="about.html">About</a></nav>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="menu.hidden = false">Menu</button>
    /// <nav id="menu" hidden><a href="about.html">About</a></nav>
    /// ```
    "control.menu",
    needs: &[Need::Viewports, Need::Menu],
    severity: Severity::Critical,
    pillar: Pillar::Responsiveness,
    personas: &[Persona::RushedMobileUser],
    fix_order: FixOrder::Menu,
    fix: "Make the class or attribute that the button toggles match the one that the style sheet shows the menu on.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    evidence.phone_view()?;
    judge_each(evidence, findings, ControlKind::Menu, |_, tap| match (tap.revealed_links, excuses::doubt(tap)) {
        (0, Some(doubt)) => Observation::skip(format!("no link appeared, but {doubt}")),
        (0, None) if tap.address.is_some() => Observation::pass("it leads to a page of its own"),
        (0, None) => Observation::fail("a tap on the menu button shows no link")
            .expected("the site's navigation")
            .until(Claim::Reveals),
        (links, _) => Observation::pass(format!("it reveals {}", count(links as usize, "link"))),
    })?;
    if findings.is_empty() {
        let reveals_links = |control: &&Control| {
            control.viewport.is_phone() && matches!(&control.outcome, Outcome::Operated(tap) if tap.revealed_links > 0)
        };
        findings.add(match evidence.controls.get()?.controls.iter().find(reveals_links) {
            Some(control) => about(Observation::pass("it reveals links"), control),
            None => Observation::info("no button on a phone is named or marked as the menu's"),
        });
    }
    Ok(())
}
