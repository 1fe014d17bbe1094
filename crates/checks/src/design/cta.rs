use sitegauge_core::{Confidence, Snapshot};

use super::actions::{self, actions, desktop_and_phone, in_first_screen};
use crate::prelude::*;
use crate::text::blocks::blocks;

check! {
    /// A primary action shows without scrolling, on a desktop and on a phone.
    ///
    /// An action is a button, a link that looks like one, or a link that invites, such as "Book a visit".
    /// Menu, close and cookie buttons do not count. A page with no button at all is not faulted when it is there to be
    /// read, as an article or an index is.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1 style="height: 200vh">Tools</h1><button>Book a visit</button>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Tools</h1><button>Book a visit</button>
    /// ```
    "design.cta",
    needs: &[Need::Viewports],
    styles: actions::STYLES,
    severity: Severity::High,
    pillar: Pillar::Hierarchy,
    personas: &[Persona::RushedMobileUser, Persona::FirstTimeVisitor, Persona::DesignCritic],
    fix: "Put the one thing that a visitor should do next in the first screen, as a button with a clear label.",
}

/// A page with this many words and no button is there to be read.
const READING_MATTER: usize = 300;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for view in desktop_and_phone(evidence)? {
        findings.add(first_action(&view.snapshot).expected("an action in the first screen").at(&view.viewport));
    }
    Ok(())
}

fn first_action(snapshot: &Snapshot) -> Observation {
    let all: Vec<_> = actions(snapshot).collect();
    if let Some(action) = all.iter().filter(|action| in_first_screen(action.node)).min_by_key(|one| !one.stands_out) {
        return Observation::pass(format!("\"{}\" shows without scrolling", action.label));
    }
    let is_reading_matter = || blocks(snapshot).iter().map(|block| block.words).sum::<usize>() >= READING_MATTER;
    match all.iter().find(|action| action.stands_out) {
        None if is_reading_matter() => Observation::info("the page is there to be read, and has no button"),
        button => match button.or(all.first()) {
            Some(action) => {
                let top = action.node.rect().y.round();
                Observation::warn(format!("the first action, \"{}\", is {top} px down", action.label))
                    .cause("no action shows without scrolling")
                    .measured("top_px", top)
            }
            None => Observation::warn("the page offers no action").confidence(Confidence::Low),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::design::sketch::phone;
    use crate::testing::statuses;

    #[test]
    fn a_menu_button_is_no_action_and_one_below_the_fold_is_too_late() {
        let page = |top| {
            let filled = "style='background-color:navy'";
            phone(&format!("<button {filled}>Menu</button><a href=/ box='0 {top} 120 48' {filled}>Prices</a>"))
        };
        assert_eq!([700, 900].map(|top| statuses(&Rule, &page(top))[0]), [Status::Pass, Status::Warn]);
    }

    #[test]
    fn an_article_needs_no_button() {
        assert_eq!(statuses(&Rule, &phone(&format!("<p>{}</p>", "word ".repeat(300)))), [Status::Info]);
        assert_eq!(statuses(&Rule, &phone("<p>We fix bikes.</p>")), [Status::Warn]);
    }
}
