//! Ties each event to the control whose click caused it.

use sitegauge_core::recording::{Cause, Content, Recording};

use crate::event::Fired;
use crate::{Marker, page_views, vendors};

/// A page's events, each with the index of its control.
pub fn attribute(recording: &Recording, route: &str, marker: &Marker) -> Vec<(Option<usize>, Fired)> {
    let cause_at = |time| cause_at(recording, time);
    let (mut events, mut requested) = (Vec::new(), Vec::new());
    let mut routed_by = None;
    for signal in &recording.signals {
        let cause = cause_at(signal.at);
        let placed = |event| (cause, Fired { is_after_route: routed_by == Some(cause), ..event });
        match &signal.content {
            Content::Route => routed_by = Some(cause),
            Content::Console(line) => events.extend(marker.event(line).map(placed)),
            Content::DataLayer(entry) => events.extend(vendors::pushed(entry).map(placed)),
            Content::Request { url, body } => {
                requested.extend(vendors::sent(url, body).into_iter().map(|event| (signal.at, event)))
            }
        }
    }
    // GA4 sends its hits seconds late and without times, but each follows from a push of the same name.
    let mut pushes: Vec<(Cause, Fired)> = events.iter().filter(|event| event.1.parameters.is_some()).cloned().collect();
    let called: Vec<String> =
        pushes.iter().filter(|push| push.1.kind == vendors::GA4).map(|push| push.1.name.clone()).collect();
    for (seen, event) in requested {
        let is_ga4 = event.kind == vendors::GA4;
        if is_ga4 && called.contains(&event.name) {
            continue;
        }
        let push = pushes.iter().position(|push| is_ga4 && push.1.name == event.name).map(|at| pushes.remove(at));
        events.push((push.map_or_else(|| cause_at(event.stamp.unwrap_or(seen)), |push| push.0), event));
    }
    let kept = events.into_iter().filter_map(|(cause, mut event)| {
        let led_to = match cause {
            Cause::Control(index) => recording.controls.get(index).and_then(|control| control.led_to.as_ref()),
            _ => None,
        };
        let arrival = led_to.filter(|_| event.is_after_route && !page_views::is_one(&event));
        event.is_after_route &= led_to.is_some();
        if event.parameters.is_some() {
            event.slide = arrival.map_or(route.into(), page_views::route_of);
        }
        match cause {
            Cause::Page => Some((None, event)),
            Cause::Control(index) => Some((Some(index), event)),
            Cause::Replay => None,
        }
    });
    kept.collect()
}

fn cause_at(recording: &Recording, time: f64) -> Cause {
    recording.causes.iter().rfind(|cause| cause.0 <= time).map_or(Cause::Page, |cause| cause.1)
}

/// The address, without its query, of a request of this control's that looks like tracking and holds no known event.
pub fn unreadable(recording: &Recording, control: usize) -> Option<String> {
    recording.signals.iter().find_map(|signal| {
        let Content::Request { url, body } = &signal.content else { return None };
        let is_own = vendors::looks_like_tracking(url) && cause_at(recording, signal.at) == Cause::Control(control);
        (is_own && vendors::sent(url, body).is_empty()).then(|| url[..url::Position::AfterPath].to_owned())
    })
}
