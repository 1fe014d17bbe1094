//! Ties each event to the control whose click caused it.

use sitegauge_probes::events::{Cause, Content, Recording};

use crate::event::Fired;
use crate::{Marker, vendors};

/// A page's events, each with the index of its control.
pub fn attribute(recording: &Recording, route: &str, marker: &Marker) -> Vec<(Option<usize>, Fired)> {
    let cause_at =
        |time: f64| recording.causes.iter().rfind(|cause| cause.0 <= time).map_or(Cause::Page, |cause| cause.1);
    let (mut events, mut requested) = (Vec::new(), Vec::new());
    for signal in &recording.signals {
        match &signal.content {
            Content::Console(line) => events.extend(marker.event(line).map(|event| (cause_at(signal.at), event))),
            Content::DataLayer(entry) => {
                events.extend(vendors::pushed(entry).map(|event| (cause_at(signal.at), event)))
            }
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
        if event.parameters.is_some() {
            event.slide = route.into();
        }
        match cause {
            Cause::Page => Some((None, event)),
            Cause::Control(index) => Some((Some(index), event)),
            Cause::Replay => None,
        }
    });
    kept.collect()
}
