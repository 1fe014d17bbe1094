//! Decides which controls to operate, and looks at the pages that they lead to.

use futures_util::future::join_all;
use sitegauge_core::evidence::{Answer, Control, ControlKind, Controls, Destination, Outcome};
use sitegauge_core::{Need, site};
use sitegauge_probes::controls::Wanted;
use url::Url;

use super::link_evidence::destination;
use super::selection::Plan;
use sitegauge_site::links::{LinkChecker, Referrer};

/// Markup with this much text of its own is a page without being rendered.
const SUBSTANTIAL_BYTES: usize = 200;

/// What the plan asks of controls, if anything.
pub(super) fn wanted(plan: &Plan) -> Option<Wanted> {
    let needs = [
        Need::Tabs,
        Need::Navigation,
        Need::Buttons,
        Need::Cover,
        Need::Menu,
        Need::Media,
        Need::Search,
        Need::Forms,
        Need::Jumps,
    ];
    let asked = needs.map(|need| plan.needs(need));
    let [tabs, navigation, buttons, cover, menu, media, search, forms, jumps] = asked;
    asked.contains(&true).then_some(Wanted {
        tabs,
        navigation,
        buttons,
        cover,
        menu,
        media,
        search,
        forms,
        jumps,
        ..Wanted::default()
    })
}

/// A navigation's click is held at the moment that it sets off, so each destination is visited once a run, here.
pub(super) async fn add_destinations(checker: &LinkChecker, referrer: Referrer<'_>, controls: &mut Controls) {
    let visits = controls.controls.iter_mut().filter_map(|Control { kind, outcome, .. }| match outcome {
        Outcome::Operated(click)
            if *kind == ControlKind::Navigation && click.destination.is_none() && click.jump.is_none() =>
        {
            Some(click)
        }
        _ => None,
    });
    let visits = visits.map(|click| async {
        if let Some(address) = click.address.as_ref().filter(|address| site::is_web(address)) {
            click.destination = Some(visit(checker, referrer, address).await);
        }
    });
    join_all(visits.collect::<Vec<_>>()).await;
}

async fn visit(checker: &LinkChecker, referrer: Referrer<'_>, address: &Url) -> Destination {
    if let Some(reason) = referrer.site.safe_mode.forbids_url(address) {
        return Destination { answer: Answer::Untested(reason), content: Default::default() };
    }
    let fetched = checker.fetch(referrer, address, true).await;
    let is_routed = site::hash_route(address).is_some();
    let scripts_may_draw = fetched
        .outline
        .as_ref()
        .is_some_and(|outline| outline.has_scripts && outline.content.text.len() < SUBSTANTIAL_BYTES);
    // An app's own routes can exist in the browser alone, and a static host answers them with its 404 shell.
    if is_routed || (scripts_may_draw && fetched.is_a_page()) {
        return destination(&*checker.render(referrer, address).await);
    }
    destination(&fetched)
}
