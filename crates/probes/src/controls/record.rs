//! Turns what was seen after a click into the facts that checks read.

use serde_json::json;
use sitegauge_core::evidence::{
    Answer, Content, ControlKind, Destination, Effect, Load, Operation, ResourceKind, blocks,
};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, NodeRef, Page, site, words};
use sitegauge_driver::click::Seen;
use sitegauge_driver::scripts::ACT;

use super::attempt::Attempt;

/// Whether an item's title heads another part of the page, as in a list beside an editor.
fn is_open_beside(item: NodeRef<'_>) -> bool {
    let [(_, title), more @ ..] = &blocks(item.descendants())[..] else { return false };
    // A plain button may repeat the heading over its own form.
    let is_card = !more.is_empty();
    let has_title = |other: NodeRef<'_>| match other.heading_level() {
        Some(level) => (is_card || (level == 1 && !words::SENDING.is_in(title))) && other.text() == *title,
        None => is_card && other.is_field() && other.data() == title,
    };
    let is_in_the_list = |other: NodeRef<'_>| other.ancestors().any(|outer| outer.parent() == item.parent());
    item.snapshot().elements().any(|other| other.is_shown() && has_title(other) && !is_in_the_list(other))
}

impl Attempt<'_> {
    pub async fn record(
        &self,
        page: &dyn Page,
        control: &Handle,
        seen: &Seen,
        operation: &mut Operation,
    ) -> Result<(), EngineError> {
        let kind = self.plan.kind();
        let own_address = page.load().final_url;
        // Whether an effect that only follows from another was seen depends on timing, and runs must repeat.
        let follows = |effect: &Effect| match effect {
            Effect::Layout => {
                [Effect::Overlay, Effect::Content, Effect::Text].iter().any(|cause| seen.effects.contains(cause))
            }
            Effect::Request => seen.effects.contains(&Effect::HeldRequest),
            _ => false,
        };
        operation.only_closed_menu = self.only_closed_its_menu(page, seen).await?;
        // The closing of its menu is no effect of an item's own.
        let own = seen.effects.iter().filter(|effect| !follows(effect) && !operation.only_closed_menu);
        operation.effects = own.copied().collect();
        operation.wrote = seen.wrote;
        operation.unexplained = seen.unexplained.clone();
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
        operation.alert = seen.control.alert.clone();
        operation.shows_placeholder = seen.control.shows_placeholder;
        operation.repeats_a_step = seen.wrote && self.operator.visit.has_clicked(self.plan.label());
        if kind == ControlKind::Button && self.is_second() && operation.effects.is_empty() {
            let snapshot = page.snapshot(&[]).await?;
            operation.is_open_already = snapshot.node_of(control).is_some_and(is_open_beside);
        }
        operation.darkens = seen.control.darkens;
        let is_elsewhere =
            |effect: &Effect| matches!(effect, Effect::Url | Effect::Scroll | Effect::Pixels | Effect::Media);
        operation.shows_new = seen.control.shows_new || seen.effects.iter().any(is_elsewhere);
        let activity = page.activity()?;
        operation.refused_script =
            activity.refused(ResourceKind::Script).and_then(|script| script.url.host_str()).map(String::from);
        let jump = self
            .plan
            .record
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
        operation.is_routed = is_routed;
        let stays = !(is_routed && seen.control.lost_most);
        if self.operator.wanted.faults && stays && !seen.reads.is_empty() {
            operation.reads = Some((seen.reads.clone(), sitegauge_driver::screen::read(page).await?.0.into()));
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
