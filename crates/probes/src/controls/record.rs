//! Turns what was seen after a click into the facts that checks read.

use serde_json::json;
use sitegauge_core::evidence::{
    Answer, Content, ControlKind, Destination, Effect, Load, Operation, RequestEnd, ResourceKind,
};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, site, words};
use sitegauge_driver::click::Seen;
use sitegauge_driver::scripts::ACT;

use super::attempt::Attempt;
use super::candidate::Candidate;

/// Whether a request of the page's own has been held since it was last loaded.
pub fn was_hindered(page: &dyn Page) -> Result<bool, EngineError> {
    let activity = page.activity()?;
    let address = site::without_fragment(&page.load().final_url);
    let mut since_load = activity.requests.iter().rev().take_while(|request| {
        request.kind != ResourceKind::Document || request.end != RequestEnd::Finished || request.url != address
    });
    Ok(since_load
        .any(|request| request.end == RequestEnd::Held && request.kind.is_data() && !activity.is_tracker(&request.url)))
}

/// Whether the facts hold anything that a check could call a failure. Only a second try on a fresh page may show that.
pub fn needs_second_look(candidate: &Candidate, click: &Operation) -> bool {
    let is_doubtful =
        |content: &Content| content.is_blank() || content.is_only_furniture() || words::ERROR_PAGE.is_in(&content.text);
    let mut screens = click.screen.iter().chain(click.destination.iter().map(|destination| &destination.content));
    let kept_its_value = click.choice.as_ref().is_some_and(|choice| {
        choice.opened == Some(false) || (choice.chosen.is_some() && choice.after.as_ref() == Some(&choice.before))
    });
    let kept_its_rows = click.orders.len() > 2 && click.orders.iter().all(|order| order.rows == click.orders[0].rows);
    let has_faults = !click.errors.is_empty() || !click.failed_requests.is_empty();
    (has_faults && click.held.is_empty())
        || click.only_closed_menu
        || screens.any(is_doubtful)
        || kept_its_value
        || kept_its_rows
        || (candidate.control.kind == ControlKind::Tab && click.newly_selected && click.shows_new == Some(false))
}

impl Attempt<'_> {
    pub async fn record(
        &self,
        page: &dyn Page,
        control: &Handle,
        seen: &Seen,
        operation: &mut Operation,
    ) -> Result<(), EngineError> {
        let (kind, own_address) = (self.candidate.control.kind, page.load().final_url);
        // Whether an effect that only follows from another was seen depends on timing, and runs must repeat.
        let follows = |effect: &Effect| match effect {
            Effect::Layout => {
                [Effect::Overlay, Effect::Content, Effect::Text].iter().any(|cause| seen.effects.contains(cause))
            }
            Effect::Request => seen.effects.contains(&Effect::HeldRequest),
            _ => false,
        };
        operation.effects = seen.effects.iter().filter(|effect| !follows(effect)).copied().collect();
        operation.errors = seen.errors.clone();
        operation.address = seen.address.clone();
        operation.selected = seen.control.selected;
        operation.revealed_links = seen.control.revealed_links;
        operation.playing = seen.playing;
        operation.expanded = seen.control.expanded;
        operation.named_panel_shows = seen.control.panel_shown;
        operation.by_moving_canvas = seen.control.by_moving_canvas;
        operation.failed_requests = seen.failed_requests.clone();
        operation.held = seen.held.iter().map(|hold| (hold.request.method.clone(), hold.request.address())).collect();
        operation.allowable = seen.held.iter().find(|hold| hold.is_allowable).map(|hold| hold.request.pattern());
        for error in &mut operation.errors {
            sitegauge_driver::click::add_source_maps(page, &mut error.stack).await;
        }
        operation.newly_selected = seen.control.newly_selected;
        operation.message = seen.control.message.clone();
        operation.darkens = seen.control.darkens;
        let is_elsewhere =
            |effect: &Effect| matches!(effect, Effect::Url | Effect::Scroll | Effect::Pixels | Effect::Media);
        operation.shows_new = Some(seen.control.shows_new || seen.effects.iter().any(is_elsewhere));
        let activity = page.activity()?;
        operation.refused_script =
            activity.refused(ResourceKind::Script).and_then(|script| script.url.host_str()).map(String::from);
        let jump = self
            .candidate
            .control
            .href
            .as_ref()
            .filter(|href| site::same_document(href, &own_address) && kind != ControlKind::Tab);
        if let Some(fragment) = jump.and_then(site::element_fragment) {
            operation.jump = ACT.call("landing", json!(fragment)).on(std::slice::from_ref(control)).run(page).await?;
        }
        let is_routed = seen.routed && operation.jump.is_none();
        if is_routed {
            page.settle().await?;
        }
        operation.unready = page.unready().filter(|_| !seen.effects.is_empty());
        if !(seen.control.lost_most || (is_routed && kind == ControlKind::Navigation)) || operation.unready.is_some() {
            return Ok(());
        }
        let content = Content::of(&page.snapshot(Content::STYLES).await?);
        match seen.address.clone().filter(|_| is_routed && kind == ControlKind::Navigation) {
            // A page that needs a held request to draw, or that has faults, is opened by itself instead.
            Some(_) if !seen.held.is_empty() || !seen.errors.is_empty() || !seen.failed_requests.is_empty() => {}
            Some(address) => {
                operation.destination = Some(Destination {
                    answer: Answer::Received(Load::answered(address, 200)),
                    content,
                    faults: Vec::new(),
                })
            }
            None => operation.screen = Some(content),
        }
        Ok(())
    }
}
