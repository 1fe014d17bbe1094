//! Which facts the checks believe only when a fresh page shows them too.

use sitegauge_core::evidence::{ConsoleLevel, Content, ControlKind, Operation, Outcome};
use sitegauge_core::words::ERROR_PAGE;
use sitegauge_core::{Finding, Observation};

/// Whether a first try holds anything that a check could call a failure.
pub fn wants_second_try(kind: ControlKind, outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Operated(click) => is_doubtful(kind, click),
        Outcome::Used(trial) => crate::form::is_doubtful(trial),
        Outcome::Listed(trial) => crate::list::is_doubtful(trial),
        _ => false,
    }
}

/// The verdict on the latest try. It is flagged only if the one before was too.
pub(crate) fn confirmed(latest: Option<Observation>, earlier: Option<Observation>) -> Option<Observation> {
    let is_flagged = |finding: &Option<Observation>| finding.as_ref().is_some_and(|it| it.status().is_flagged());
    match is_flagged(&latest) == is_flagged(&earlier) {
        true => latest,
        false => Some(Observation::skip("it went wrong once, and no second try confirmed that")),
    }
}

fn is_doubtful(kind: ControlKind, click: &Operation) -> bool {
    let looks_broken =
        |content: &Content| content.is_blank() || content.is_only_furniture() || ERROR_PAGE.is_in(&content.text);
    let mut screens = click.screen.iter().chain(click.destination.iter().map(|destination| &destination.content));
    let has_faults = !click.errors.is_empty() || !click.failed_requests.is_empty();
    let kept_its_value = click.choice.as_ref().is_some_and(|choice| {
        choice.opened == Some(false)
            || choice.is_blocked
            || (choice.chosen.is_some() && choice.after.as_ref() == Some(&choice.before))
    });
    let kept_its_rows = click.orders.len() > 2 && click.orders.windows(2).all(|pair| pair[0].rows == pair[1].rows);
    let signs = [
        has_faults && click.held.is_empty(),
        // Only a fresh page tells whether it threw before the hold, as when an overlay then reports the error.
        click.errors.iter().any(|error| error.level == ConsoleLevel::Exception),
        screens.any(looks_broken),
        click.only_closed_menu,
        click.alert.as_deref().and_then(crate::page::script_error::exception_in).is_some(),
        kept_its_value,
        kept_its_rows,
        click.orders.iter().any(super::sort::is_sorted_as_text),
        kind == ControlKind::Tab && click.newly_selected && !click.shows_new,
    ];
    signs.contains(&true)
}
