use std::collections::HashSet;

use sitegauge_core::{Confidence, Snapshot};

use super::actions::{self, actions, desktop_and_phone, in_first_screen, in_navigation};
use crate::prelude::*;
use crate::text::blocks::blocks;

check! {
    /// The first screen does not ask for too much at once.
    ///
    /// Warns of over 3 calls to action, over 8 navigation items, or over 2 blocks of more than 20 words, on a desktop
    /// or on a phone. Controls with the same label count once. Dashboards and manuals are dense on purpose, so these
    /// findings have low confidence.
    ///
    /// Bad:
    ///
    /// ```html
    /// <button>Join</button><button>Book</button><button>Donate</button><button>Subscribe</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button>Join</button>
    /// ```
    "design.density",
    needs: &[Need::Viewports],
    styles: actions::STYLES,
    pillar: Pillar::Hierarchy,
    personas: &[Persona::RushedMobileUser, Persona::FirstTimeVisitor, Persona::NonNativeEnglish, Persona::DesignCritic],
    fix: "Keep one primary action, group the navigation, and move longer text further down.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for view in desktop_and_phone(evidence)? {
        let snapshot = &view.snapshot;
        let loads = [
            ("calls to action", calls_to_action(snapshot), 3),
            ("navigation items", navigation_items(snapshot), 8),
            ("blocks of over 20 words", long_blocks(snapshot), 2),
        ];
        for (what, number, most) in loads {
            let status = if number > most { Status::Warn } else { Status::Pass };
            let finding = Observation::new(status, format!("{what} in the first screen: {number}"))
                .expected(format!("at most {most}"))
                .cause(format!("over {most} {what} in the first screen"))
                .confidence(Confidence::Low);
            findings.add(finding.subject(what).measured("count", number).at(&view.viewport));
        }
    }
    Ok(())
}

fn calls_to_action(snapshot: &Snapshot) -> usize {
    let calls = actions(snapshot).filter(|call| call.stands_out && in_first_screen(call.node));
    calls.filter(|call| !in_navigation(call.node)).map(|call| call.label).collect::<HashSet<_>>().len()
}

fn navigation_items(snapshot: &Snapshot) -> usize {
    let controls = snapshot.elements().filter(|node| matches!(node.role(), "link" | "button" | "menuitem"));
    let items = controls.filter(|node| in_first_screen(*node) && node.is_shown() && in_navigation(*node));
    items.map(NodeRef::shown_text).filter(|label| !label.is_empty()).collect::<HashSet<_>>().len()
}

fn long_blocks(snapshot: &Snapshot) -> usize {
    blocks(snapshot).iter().filter(|block| block.words > 20 && in_first_screen(block.main) && block.is_prose()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::sketch::desktop;
    use crate::testing::statuses;

    #[test]
    fn each_limit_warns_from_one_past_it() {
        let page = |extra: usize| {
            let many = |times: usize, item: &str| -> String {
                (0..times + extra).map(|nth| item.replace('N', &nth.to_string())).collect()
            };
            let buttons = many(3, "<button style='background-color:navy'>Plan N</button>");
            let paragraphs = many(2, &format!("<p>{}</p>", "word ".repeat(21)));
            desktop(&format!("<nav>{}</nav>{buttons}{paragraphs}", many(8, "<a href=/N>Page N</a>")))
        };
        assert_eq!(statuses(&Rule, &page(0)), [Status::Pass; 3]);
        assert_eq!(statuses(&Rule, &page(1)), [Status::Warn; 3]);
    }
}
