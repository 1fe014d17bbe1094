//! What went wrong after a click, whatever kind of control it was.

use sitegauge_core::evidence::{ConsoleLevel, Content, Control, ControlKind, Operation, Request, ResourceKind};
use sitegauge_core::words::ERROR_ADDRESS;

use crate::page::error_screen::{error_message, is_meant};
use crate::page::script_error::{exception_in, logged_by, thrown_by};
use crate::prelude::*;

/// The finding on a click that broke something, or whose result says nothing. None if it was uneventful.
pub fn judge(control: &Control, click: &Operation, evidence: &Evidence) -> Option<Observation> {
    if let Some(request) = click.failed_requests.iter().find(|request| request.status == Some(429)) {
        return Some(Observation::skip(format!(
            "the server kept answering 429, too many requests, for {}",
            request.url.path()
        )));
    }
    if let Some(request) = click.failed_requests.iter().find(|request| is_own_failure(request, control, click)) {
        let finding = Observation::fail(format!("its request fails: {}", request.fault()?));
        return Some(
            finding
                .expected("a request that succeeds")
                .measured("url", request.url.as_str())
                .fix("Mend what the server answers to this request, or the address that the control asks for.")
                .measured("status", request.status)
                .until(Claim::Succeeds(request.url.path().into())),
        );
    }
    if let Some(error) = thrown_by(click, evidence) {
        let thrown = click.errors.iter().find(|message| message.level == ConsoleLevel::Exception);
        let stack = thrown.map_or(&[][..], |message| &message.stack);
        return Some(
            Observation::fail(format!("a click throws {error}"))
                .expected("no error")
                .stack(stack)
                .until(Claim::ThrowsNothing)
                .fix("Fix the code that throws this."),
        );
    }
    if let Some(skip) = for_want_of_a_request(control, click) {
        return (only_shows(control) && click.destination.is_none()).then_some(skip);
    }
    if let Some(caught) = caught_error(click, evidence) {
        return Some(caught);
    }
    if let Some(unready) = &click.unready {
        return Some(Observation::skip(format!("what it opens was not ready: {unready}")));
    }
    // A link's destination is judged with its label in mind.
    click
        .screen
        .as_ref()
        .filter(|_| control.kind != ControlKind::Navigation)
        .and_then(|screen| broken_screen(screen, control, click, evidence))
}

/// The finding on an exception that a framework caught, and that left the visitor a placeholder or its own text.
fn caught_error(click: &Operation, evidence: &Evidence) -> Option<Observation> {
    if !click.held.is_empty() || !click.failed_requests.is_empty() {
        return None;
    }
    let (actual, claim) = match (logged_by(click, evidence), click.alert.as_deref().and_then(exception_in)) {
        (Some(error), _) if click.shows_placeholder => {
            (format!("a click logs {error}, and its placeholder stays"), Claim::ThrowsNothing)
        }
        (_, Some(error)) => (format!("a click shows the error {error}"), Claim::Hides(error)),
        _ => return None,
    };
    let stack = click.errors.first().map_or(&[][..], |message| &message.stack);
    Some(
        Observation::fail(actual)
            .expected("its content")
            .stack(stack)
            .fix("Fix the code that throws this.")
            .until(claim),
    )
}

/// Whether a control is of a kind that shows something and changes nothing: a tab, a link or a disclosure.
fn only_shows(control: &Control) -> bool {
    let discloses = control.markup.discloses;
    matches!(control.kind, ControlKind::Tab | ControlKind::Navigation)
        || (control.kind == ControlKind::Button && discloses)
}

/// The `skip` for a control that may have needed a request which safe mode held. What any other kind of control sends may
/// well be a write, so the user is not advised to let it through.
pub fn for_want_of_a_request(control: &Control, click: &Operation) -> Option<Observation> {
    let first = click.held.first().map(|(method, address)| format!("{method} {address}"))?;
    let advice = click.allowable.as_deref().filter(|_| only_shows(control));
    Some(Observation::for_want_of(advice.unwrap_or(&first), advice))
}

fn is_own_failure(request: &Request, control: &Control, click: &Operation) -> bool {
    let Some(fault) = request.fault() else { return false };
    let is_the_destinations = click.destination.as_ref().is_some_and(|page| page.faults.contains(&fault));
    let is_failure = match request.status {
        _ if request.kind == ResourceKind::Script => true,
        Some(404) => control.kind != ControlKind::Search,
        status => status >= Some(500),
    };
    is_failure && !is_the_destinations
}

fn broken_screen(screen: &Content, control: &Control, click: &Operation, evidence: &Evidence) -> Option<Observation> {
    let before = Content::of(evidence.markup().ok()?);
    let is_wanted = control.kind == ControlKind::Search
        || ERROR_ADDRESS.is_in(&control.target.label)
        || click.address.as_ref().is_some_and(is_meant);
    let is_empty = |content: &Content| content.is_blank() || content.is_only_furniture();
    match error_message(screen) {
        Some(message) if !is_wanted && error_message(&before).is_none() => {
            Some((format!("a click leads to an error screen: \"{message}\""), Claim::Hides(message)))
        }
        None if is_empty(screen)
            && !is_empty(&before)
            && !sitegauge_core::words::CLOSE.is_in(&control.target.label) =>
        {
            Some(("a click leaves the page blank".into(), Claim::HasContent))
        }
        _ => None,
    }
    .map(|(actual, claim)| {
        Observation::fail(actual)
            .expected("a working page")
            .fix("Look at the errors that follow the click, and handle the data that its view is given.")
            .until(claim)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{clicked, statuses};

    fn button(click: Value) -> Status {
        statuses(&super::super::button::Rule, &clicked("button", click))[0]
    }

    #[test]
    fn a_click_is_judged_by_what_came_of_it() {
        let answered = |status: u16| json!([{"url": "https://example.com/api", "method": "GET", "kind": "fetch", "status": status, "end": "finished", "bytes": 0}]);
        let thrown = json!([{"level": "exception", "text": "TypeError"}]);
        let there = json!({"answer": {"untested": ""}, "content": {}, "faults": ["TypeError"]});
        for (click, status) in [
            (json!({"effects": ["text"]}), Status::Pass),
            (json!({"effects": ["text"], "failed_requests": answered(500)}), Status::Fail),
            (json!({"effects": ["text"], "failed_requests": answered(404)}), Status::Fail),
            (json!({"effects": ["text"], "failed_requests": answered(422)}), Status::Pass),
            (json!({"effects": ["text"], "failed_requests": answered(429)}), Status::Skip),
            (json!({"effects": ["text"], "errors": thrown}), Status::Fail),
            (json!({"effects": ["url"], "errors": thrown, "destination": there}), Status::Pass),
            (json!({"effects": ["content"], "screen": {}}), Status::Fail),
            (json!({"effects": ["held-request"], "held": [["POST", "/save"]], "screen": {}}), Status::Pass),
            (json!({"only_closed_menu": true}), Status::Fail),
        ] {
            assert_eq!(button(click.clone()), status, "{click}");
        }
    }

    #[test]
    fn a_tab_needs_a_new_panel_and_is_not_judged_without_its_data() {
        let tab = |click| statuses(&super::super::tab::Rule, &clicked("tab", click))[0];
        assert_eq!(
            tab(json!({"effects": ["state"], "selected": true, "newly_selected": true, "shows_new": true})),
            Status::Pass
        );
        assert_eq!(
            tab(json!({"effects": ["state"], "selected": true, "newly_selected": true, "shows_new": false})),
            Status::Fail
        );
        assert_eq!(tab(json!({"effects": ["state"], "held": [["POST", "/list"]]})), Status::Skip);
    }
}
