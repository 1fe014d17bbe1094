//! What a sending caused on the wire and in the console.

use sitegauge_core::evidence::{Activity, BrowserEvent, ConsoleLevel, Passage, Sending, Write, is_marked};

/// The writes, errors and dialogs between two readings of a page's activity.
pub fn add_traffic(before: &Activity, now: &Activity, said_at_load: &[String], sending: &mut Sending) {
    let requests = now.requests.get(before.requests.len()..).unwrap_or_default();
    let exchanges = now.exchanges.iter().skip(before.exchanges.len());
    for exchange in exchanges.filter(|it| it.passage != Passage::Stalled && (it.writes || it.passage == Passage::Held))
    {
        let answered = requests.iter().filter(|request| request.url == exchange.url && request.method != "OPTIONS");
        let status =
            answered.filter(|request| exchange.name.starts_with(&request.method)).find_map(|request| request.status);
        let status = if exchange.passage == Passage::Answered { Some(500) } else { status };
        sending.writes.push(Write { request: exchange.name.clone(), passage: exchange.passage, status });
    }
    let events = now.events.iter().skip(before.events.len());
    let mut has_left = false;
    let has_mark = |url: &url::Url, body: &[u8]| is_marked(&format!("{url} {}", String::from_utf8_lossy(body)));
    // An address that was typed is asked for as soon as the page shows it as a picture.
    let was_typed = |url: &url::Url| sending.values.iter().any(|value| value.text == url.as_str());
    for event in events {
        match event {
            BrowserEvent::Dialog(text) => sending.said.push(text.clone()),
            BrowserEvent::Navigation(_) => has_left = true,
            // A beacon or a picture is no exchange of data, unless it carries the form's values.
            BrowserEvent::Held { method, url, body }
                if sending.writes.is_empty() && has_mark(url, body) && !was_typed(url) =>
            {
                let request = format!("{method} {}", url.path());
                sending.writes.push(Write { request, passage: Passage::Held, status: None });
            }
            _ => {}
        }
    }
    // What the next document throws is its own matter.
    let thrown =
        now.console.iter().skip(before.console.len()).filter(|message| message.level == ConsoleLevel::Exception);
    sending.errors = thrown.filter(|error| !has_left && !said_at_load.contains(&error.text)).cloned().collect();
}
