use std::sync::LazyLock;

use regex::Regex;
use sitegauge_core::evidence::{
    Activity, ConsoleLevel, ConsoleMessage, Control, Operation, Outcome, ResourceKind, Untested,
};
use sitegauge_core::text::{collapse, shorten};
use sitegauge_core::{Finding, Source, site};

use crate::prelude::*;

check! {
    /// Scripts run without errors, at load and on a click.
    ///
    /// An uncaught exception or rejection fails. `console.error` and Content Security Policy violations warn.
    /// Warnings, deprecations, React's development notices and trackers' errors are ignored, and so is whatever
    /// follows from a request that sitegauge itself refused or held back.
    ///
    /// Bad:
    ///
    /// ```html
    /// <h1>Loans</h1><script>loans.forEach(draw)</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <h1>Loans</h1><script>window.loans?.forEach(draw)</script>
    /// ```
    "page.script-error",
    needs: &[Need::Activity, Need::Scroll, Need::Buttons],
    severity: Severity::High,
    fix_order: FixOrder::Page,
    fix: "Fix the script where it throws or logs this.",
}

const NOTICES: [&str; 6] = [
    "react.dev/link/",
    "reactjs.org/link/",
    "unique \"key\" prop",
    "React DevTools",
    "deprecat",
    "ResizeObserver loop",
];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let activity = evidence.activity.get()?;
    findings.extend(activity.console.iter().filter_map(|message| observe(message, activity, evidence)));
    for control in evidence.controls.get().iter().flat_map(|controls| &controls.controls) {
        let Outcome::Operated(operation) = &control.outcome else { continue };
        let on_click = caused_by(operation, activity).filter_map(|error| observe(error, activity, evidence));
        findings.extend(
            on_click
                .map(|finding| finding.on(control.target.clone()).expected("no error on a click").via(&control.via)),
        );
    }
    if activity.dropped > 0 {
        let dropped = "the console lines or requests past the limit were not read";
        findings.add(Observation::info(dropped).subject("limit"));
    }
    if findings.is_empty() {
        let is_cut_off = |control: &Control| {
            matches!(control.outcome, Outcome::Untested(Untested::CutShort | Untested::TooLate | Untested::Unready(_)))
        };
        if evidence.controls.get()?.controls.iter().any(is_cut_off) {
            return Err(Missing::new("no error was seen, but not every control was clicked"));
        }
        findings.add(Observation::pass("no script error"));
    }
    Ok(())
}

/// The errors after a click, but for those that the page, or the page that it led to, also has by itself.
fn caused_by<'a>(click: &'a Operation, activity: &'a Activity) -> impl Iterator<Item = &'a ConsoleMessage> {
    let is_the_destinations = |text: &String| click.destination.as_ref().is_some_and(|page| page.faults.contains(text));
    click.errors.iter().filter(move |error| {
        activity.console.iter().all(|known| known.text != error.text) && !is_the_destinations(&error.text)
    })
}

/// The first uncaught error that is the click's doing, and that fails this check.
pub(crate) fn thrown_by(click: &Operation, evidence: &Evidence) -> Option<String> {
    let activity = evidence.activity.get().ok()?;
    let fails = |error: &&ConsoleMessage| {
        observe(error, activity, evidence).is_some_and(|finding| finding.status() == Status::Fail)
    };
    caused_by(click, activity).find(fails).map(|error| shorten(&collapse(&error.text), 160))
}

/// The first exception that the page caught after a click, and logged.
pub(crate) fn logged_by(click: &Operation, evidence: &Evidence) -> Option<String> {
    let activity = evidence.activity.get().ok()?;
    let mut logged = caused_by(click, activity).filter(|error| observe(error, activity, evidence).is_some());
    logged.find_map(|error| exception_in(&error.text))
}

/// A text from where it names an exception's class, as in `TypeError: …`.
pub(crate) fn exception_in(text: &str) -> Option<String> {
    static CLASS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b[A-Z][A-Za-z]+(Error|Exception) ?: ").expect("the pattern is valid"));
    Some(shorten(&collapse(&text[CLASS.find(text)?.start()..]), 100))
}

fn observe(message: &ConsoleMessage, activity: &Activity, evidence: &Evidence) -> Option<Observation> {
    let text = shorten(&collapse(&message.text), 240);
    let is_notice = message.level != ConsoleLevel::Exception
        && (text.starts_with("Warning: ") || NOTICES.iter().any(|notice| message.text.contains(notice)));
    let names_tracker =
        || text.split(['\'', '"', ' ']).filter_map(|word| word.parse().ok()).take(1).any(|url| site::is_tracker(&url));
    if is_notice || message.after_hold || message.url.as_ref().is_some_and(site::is_tracker) || names_tracker() {
        return None;
    }
    let finding = match (message.level, missing_host(&text, activity)) {
        (level, _) if level > ConsoleLevel::Error => return None,
        (_, Some(host)) => Observation::skip(format!("{text}; it may need {host}, which was not contacted")),
        (ConsoleLevel::Exception, _) => Observation::fail(format!("uncaught {text}")),
        (ConsoleLevel::Csp, _) => Observation::warn(format!("blocked by the Content Security Policy: {text}")),
        _ => Observation::warn(format!("console.error: {text}")),
    };
    let place = message.url.as_ref().filter(|url| site::is_web(url) && url.path() != "/").zip(message.line);
    // Digits are often times and ids, which differ from one occurrence to the next.
    let finding = finding.subject(text.replace(|letter: char| letter.is_ascii_digit(), "")).stack(&message.stack);
    Some(match place {
        Some((url, line)) => {
            finding.source(Source::new(site::name_of(url, evidence.final_url()).trim_start_matches('/'), line))
        }
        None => finding,
    })
}

/// The refused host that would explain this error.
fn missing_host<'a>(text: &str, activity: &'a Activity) -> Option<&'a str> {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let lacks_code =
        says(&["is not defined", "is not a function", "is not a constructor", "requires", "Failed to fetch dyn"]);
    let lacks_data = says(&["Failed to fetch", "Network Error", "NetworkError", "Failed to load"]);
    let font = activity.refused(ResourceKind::Font).filter(|_| lacks_data);
    // A loader may throw the `error` event of its script's element.
    let script = activity.refused(ResourceKind::Script).filter(|_| lacks_code || says(&["target: script"]));
    script.or(font).or_else(|| activity.refused(ResourceKind::Fetch).filter(|_| lacks_data))?.url.host_str()
}

#[cfg(test)]
mod tests {
    use sitegauge_core::evidence::{Request, RequestEnd};

    use super::*;
    use crate::testing::{page, statuses};

    fn judged(level: ConsoleLevel, text: &str, refused: Option<&str>) -> Vec<Status> {
        let mut evidence = page("");
        evidence.controls = sitegauge_core::Part::of(Default::default());
        let activity = evidence.activity.get_mut().unwrap();
        let mut message = ConsoleMessage::default();
        message.level = level;
        message.text = text.into();
        activity.console.push(message);
        activity.requests.extend(refused.map(|url| {
            let mut request = Request::new(url.parse().unwrap(), "GET", ResourceKind::Script);
            request.end = RequestEnd::Refused("offline".into());
            request
        }));
        statuses(&Rule, &evidence)
    }

    #[test]
    fn exceptions_fail_errors_warn_and_notices_do_neither() {
        assert_eq!(judged(ConsoleLevel::Exception, "TypeError: x", None), [Status::Fail]);
        assert_eq!(judged(ConsoleLevel::Error, "Out of stock", None), [Status::Warn]);
        assert_eq!(judged(ConsoleLevel::Error, "Warning: Each child in a list", None), [Status::Pass]);
        assert_eq!(judged(ConsoleLevel::Warning, "Slow", None), [Status::Pass]);
    }

    #[test]
    fn a_refused_library_excuses_what_depends_on_it_and_a_refused_tracker_does_not() {
        let error = "ReferenceError: $ is not defined";
        assert_eq!(judged(ConsoleLevel::Exception, error, Some("https://cdn.example.org/a.js")), [Status::Skip]);
        assert_eq!(judged(ConsoleLevel::Exception, error, Some("https://googletagmanager.com/a.js")), [Status::Fail]);
    }
}
