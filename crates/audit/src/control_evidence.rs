//! Decides which controls to operate, and looks at the pages that they lead to.

use futures_util::future::join_all;
use sitegauge_core::evidence::{Control, ControlKind, Controls, Destination, Operation, Outcome};
use sitegauge_core::{Need, site};
use sitegauge_probes::controls::Wanted;
use url::Url;

use super::link_evidence::destination;
use super::selection::Plan;
use crate::links::{LinkChecker, Outline, Referrer};

/// What the plan asks of controls, if anything.
pub(super) fn wanted(plan: &Plan, explore: bool) -> Option<Wanted> {
    let states = explore && plan.checks.iter().any(|check| check.info().in_states);
    let experiments = plan.needs(Need::Faults) || plan.needs(Need::History);
    let wanted = Wanted {
        tabs: plan.needs(Need::Tabs) || experiments,
        navigation: plan.needs(Need::Navigation) || experiments,
        // Buttons and tabs are what reveals states.
        buttons: plan.needs(Need::Buttons) || plan.needs(Need::Saves) || experiments || states,
        cover: plan.needs(Need::Cover),
        menu: plan.needs(Need::Menu),
        media: plan.needs(Need::Media),
        search: plan.needs(Need::Search) || plan.needs(Need::Faults),
        forms: plan.needs(Need::Forms) || plan.needs(Need::Saves),
        saves: plan.needs(Need::Saves),
        lists: plan.needs(Need::Lists),
        faults: plan.needs(Need::Faults),
        jumps: plan.needs(Need::Jumps),
        fields: plan.needs(Need::Fields),
        sorting: plan.needs(Need::Sorting),
        ..Wanted::default()
    };
    (wanted != Wanted::default()).then_some(Wanted { explore, states, ..wanted })
}

/// A navigation's click is held at the moment that it sets off, so each destination is visited once a run, here.
pub(super) async fn add_destinations(checker: &LinkChecker, referrer: Referrer<'_>, controls: &mut Controls) {
    let visits = controls.controls.iter_mut().filter_map(|Control { kind, outcome, .. }| match outcome {
        Outcome::Operated(click)
            if (*kind == ControlKind::Navigation || has_faults(click))
                && click.destination.is_none()
                && click.jump.is_none() =>
        {
            Some(click)
        }
        _ => None,
    });
    let visits = visits.map(|click| async {
        if let Some(address) = click.address.as_ref().filter(|address| site::is_web(address)) {
            click.destination = Some(visit(checker, referrer, address, has_faults(click)).await);
        }
    });
    join_all(visits.collect::<Vec<_>>()).await;
}

/// Whether something went wrong that may be the doing of the page that the click led to.
fn has_faults(click: &Operation) -> bool {
    !click.errors.is_empty() || !click.failed_requests.is_empty()
}

async fn visit(checker: &LinkChecker, referrer: Referrer<'_>, address: &Url, must_render: bool) -> Destination {
    if let Some(reason) = referrer.site.safe_mode.forbids_url(address) {
        return Destination::untested(reason);
    }
    let fetched = checker.fetch(referrer, address, true).await;
    let is_routed = site::hash_route(address).is_some();
    let scripts_may_draw = fetched.outline.as_ref().is_some_and(Outline::is_shell);
    // An app's own routes can exist in the browser alone, and a static host answers them with its 404 shell.
    if is_routed || ((scripts_may_draw || must_render) && fetched.is_a_page()) {
        return destination(&*checker.render(referrer, address).await);
    }
    destination(&fetched)
}
