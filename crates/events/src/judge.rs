//! From recordings of pages to a report: scopes, ambiguity, and what each control did.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use sitegauge_core::evidence::ConsoleLevel;
use sitegauge_core::recording::{Clicked, Recording};

use crate::attribution::{attribute, unreadable};
use crate::console::without_timestamp;
use crate::event::{Fired, UNDEFINED};
use crate::{Ambiguous, Control, Event, EventReport, Marker, Message, PageViews, Plan, Reason, Scope, page_views};

const SCHEMA: u32 = 1;
const GLOBAL_PREFIXES: [&str; 3] = ["header-", "footer-", "nav-"];
const GLOBAL_PERCENT: usize = 80;
const GENERIC_NAMES: [&str; 7] = ["button", "link", "click", "item", "element", "tab", "undefined"];
const CONSENT_DOUBT: &str = "tracking may still be off: the site asked for consent, and no control fired an event \
                             after it was given; pass the cookie that holds the consent";

/// One page that was clicked through.
pub struct Visited {
    /// The page's path.
    pub route: String,
    /// What was heard there.
    pub recording: Recording,
}

/// One firing, on its page.
struct Firing<'a> {
    page: &'a Visited,
    control: Option<usize>,
    event: Fired,
}

/// Sums up what the pages sent, and holds it to the plan if there is one.
pub fn judge(pages: &[Visited], marker: &Marker, plan: Option<&Plan>) -> EventReport {
    let mut report = EventReport { schema: SCHEMA, messages: messages(pages, marker), ..EventReport::default() };
    let (mut clear, mut unclear, mut twice) = (Vec::new(), Vec::new(), Vec::new());
    for page in pages {
        add_once(&mut report.pages, page.route.clone());
        let firings = attribute(&page.recording, &page.route, marker).into_iter();
        let firings: Vec<_> = firings.map(|(control, event)| Firing { page, control, event }).collect();
        twice.extend(add_controls(&mut report, page, &firings));
        add_page_views(&mut report, page, &firings);
        // Reasons are merged by slide, type and name, so one ambiguous firing takes the others like it along.
        let mut reasons: BTreeMap<[String; 3], BTreeSet<Reason>> = BTreeMap::new();
        let mut namesakes: BTreeMap<_, Vec<&Firing<'_>>> = BTreeMap::new();
        for firing in &firings {
            let parameters = firing.event.parameters.as_ref().map(ToString::to_string);
            namesakes.entry((&firing.event.slide, &firing.event.name, parameters)).or_default().push(firing);
        }
        for group in namesakes.values() {
            let is_duplicate = has_distinct_controls(group);
            group
                .iter()
                .for_each(|firing| reasons.entry(firing.key()).or_default().extend(firing.reasons(is_duplicate)));
        }
        for firing in firings {
            match reasons.get(&firing.key()).filter(|reasons| !reasons.is_empty()) {
                Some(reasons) => unclear.push((firing, reasons.clone())),
                None => clear.push(firing),
            }
        }
    }
    let all = || clear.iter().chain(unclear.iter().map(|firing| &firing.0));
    report.events = events(&clear, &shared(all(), report.pages.len()));
    report.ambiguous = ambiguous(&unclear);
    if !all().any(|firing| page_views::is_one(&firing.event)) {
        report.page_views.clear();
    }
    if pages.iter().any(|page| page.recording.asked_consent) && all().all(|firing| firing.control.is_none()) {
        report.warnings.push(CONSENT_DOUBT.into());
    }
    let fired: Vec<_> = all().map(|firing| &firing.event).collect();
    report.plan = plan.map(|plan| plan.check(&report, pages, &fired, &twice));
    report
}

impl Firing<'_> {
    fn key(&self) -> [String; 3] {
        [&self.event.slide, &self.event.kind, &self.event.name].map(String::clone)
    }

    fn element(&self) -> Option<Control> {
        let target = self.page.recording.controls.get(self.control?)?.target.clone();
        Some(Control { page: self.page.route.clone(), target, reason: None })
    }

    fn reasons(&self, is_duplicate: bool) -> impl Iterator<Item = Reason> + use<> {
        let Fired { slide, kind, name, automatic, .. } = &self.event;
        let is_missing = |field: &String| field.is_empty() || field == UNDEFINED;
        let stem = name
            .trim_end_matches(|letter: char| letter.is_ascii_digit())
            .trim_end_matches(['-', '_', ' '])
            .to_lowercase();
        // A router that shows another page for a click also reports that page's slide.
        let led_to = self.control.and_then(|index| self.page.recording.controls.get(index)?.led_to.as_ref());
        let mut routes =
            std::iter::once(self.page.route.as_str()).chain(led_to.map(|url| url.fragment().unwrap_or(url.path())));
        let tests = [
            (
                Reason::MissingField,
                [slide, kind, name].into_iter().any(is_missing) || self.event.has_undefined_parameter(),
            ),
            (Reason::GenericName, GENERIC_NAMES.contains(&stem.as_str())),
            (Reason::NameEqualsType, name == kind && !name.is_empty()),
            (Reason::Duplicate, is_duplicate),
            (Reason::SlideMismatch, !is_missing(slide) && !routes.any(|route| is_slide_of(slide, route))),
        ];
        tests.map(|(reason, applies)| (applies && !automatic).then_some(reason)).into_iter().flatten()
    }
}

pub(crate) fn is_slide_of(slide: &str, route: &str) -> bool {
    let parts = |path: &str| {
        let path = path.to_lowercase();
        let path = path.trim_end_matches(".html").trim_end_matches(".htm");
        let mut parts: Vec<String> = path.split(['/', '#']).filter(|part| !part.is_empty()).map(String::from).collect();
        parts.pop_if(|last| last == "index");
        parts
    };
    let (slide, route) = (parts(slide), parts(route));
    slide == route || slide == [route.last().map_or("home", String::as_str)]
}

/// A click on a wrapper lands on the control inside it, so those two are not distinct.
fn has_distinct_controls(firings: &[&Firing<'_>]) -> bool {
    let Some(controls) = firings.first().map(|firing| &firing.page.recording.controls) else { return false };
    let fired: BTreeSet<usize> =
        firings.iter().filter(|firing| !firing.event.is_after_route).filter_map(|firing| firing.control).collect();
    let clicked = || fired.iter().filter_map(|index| controls.get(*index));
    let wrappers: BTreeSet<&String> = clicked().flat_map(|control| &control.within).collect();
    let innermost: Vec<_> = clicked().filter(|control| !wrappers.contains(&control.target.selector)).collect();
    innermost.iter().any(|one| innermost.iter().any(|other| !is_same_control(one, other)))
}

/// Sorting and paging show a row's control again in another row.
fn is_same_control(one: &Clicked, other: &Clicked) -> bool {
    let column = |control: &Clicked| control.target.selector.replace(|letter: char| letter.is_ascii_digit(), "");
    let has_moved =
        one.found_after != other.found_after && one.target.label == other.target.label && column(one) == column(other);
    one.target.selector == other.target.selector || has_moved
}

/// Gives the firings that repeat another of the same click.
fn add_controls(report: &mut EventReport, page: &Visited, firings: &[Firing<'_>]) -> Vec<Fired> {
    let mut twice = Vec::new();
    let control =
        |target: &sitegauge_core::Target, reason| Control { page: page.route.clone(), target: target.clone(), reason };
    report.clicked += page.recording.controls.len();
    for (index, clicked) in page.recording.controls.iter().enumerate() {
        let own: Vec<&Firing<'_>> = firings.iter().filter(|firing| firing.control == Some(index)).collect();
        if own.is_empty() {
            match unreadable(&page.recording, index) {
                Some(address) => add_once(&mut report.unreadable, control(&clicked.target, Some(address))),
                None => add_once(&mut report.untracked, control(&clicked.target, None)),
            }
        }
        let mut seen = BTreeSet::new();
        for firing in own.iter().filter(|firing| !firing.event.automatic) {
            if !seen.insert((firing.key(), firing.event.parameters.as_ref().map(ToString::to_string))) {
                add_once(&mut report.fired_twice, control(&clicked.target, Some(firing.key().join(" / "))));
                twice.push(firing.event.clone());
            }
        }
    }
    report
        .not_tested
        .extend(page.recording.not_tested.iter().map(|(target, reason)| control(target, Some(reason.clone()))));
    twice
}

fn add_page_views(report: &mut EventReport, page: &Visited, firings: &[Firing<'_>]) {
    let of = |control| firings.iter().filter(move |firing| firing.control == control).map(|firing| &firing.event);
    for (index, clicked) in page.recording.controls.iter().enumerate() {
        let Some(to) = &clicked.led_to else { continue };
        let count = page_views::count(to, of(Some(index)), of(None));
        if count != 1 {
            let control = Control { page: page.route.clone(), target: clicked.target.clone(), reason: None };
            add_once(&mut report.page_views, PageViews { control, to: page_views::route_of(to), count });
        }
    }
}

/// The types and names that nearly every page fires.
fn shared<'a>(firings: impl Iterator<Item = &'a Firing<'a>>, pages: usize) -> BTreeSet<(&'a str, &'a str)> {
    let mut routes: BTreeMap<(&str, &str), BTreeSet<&str>> = BTreeMap::new();
    for firing in firings {
        routes.entry((&firing.event.kind, &firing.event.name)).or_default().insert(&firing.page.route);
    }
    routes
        .into_iter()
        .filter(|(_, routes)| pages >= 2 && routes.len() * 100 >= pages * GLOBAL_PERCENT)
        .map(|entry| entry.0)
        .collect()
}

fn events(firings: &[Firing<'_>], shared: &BTreeSet<(&str, &str)>) -> Vec<Event> {
    let mut events = BTreeMap::new();
    for firing in firings {
        let Fired { slide, kind, name, payload, automatic, .. } = &firing.event;
        let is_global = GLOBAL_PREFIXES.iter().any(|prefix| kind.starts_with(prefix)) || shared.contains(&(kind, name));
        let slide = (!is_global).then_some(slide);
        let event = events.entry((slide, kind, name)).or_insert_with(|| Event {
            scope: if is_global { Scope::Global } else { Scope::Slide },
            slide: slide.cloned(),
            kind: kind.clone(),
            name: name.clone(),
            pages: Vec::new(),
            automatic: *automatic,
            elements: Vec::new(),
            payload: payload.clone(),
        });
        add_once(&mut event.pages, firing.page.route.clone());
        event.elements.extend(firing.element().filter(|element| event.elements.last() != Some(element)));
    }
    events.into_values().collect()
}

fn ambiguous(firings: &[(Firing<'_>, BTreeSet<Reason>)]) -> Vec<Ambiguous> {
    let mut merged = BTreeMap::new();
    for (firing, reasons) in firings {
        let entry = merged.entry((&firing.page.route, firing.key())).or_insert_with(|| {
            let [slide, kind, name] = firing.key();
            let (page, payload) = (firing.page.route.clone(), firing.event.payload.clone());
            Ambiguous { page, slide, kind, name, reasons: Vec::new(), elements: Vec::new(), payload }
        });
        reasons.iter().for_each(|reason| add_once(&mut entry.reasons, *reason));
        firing.element().into_iter().for_each(|element| add_once(&mut entry.elements, element));
    }
    merged.into_values().collect()
}

fn messages(pages: &[Visited], marker: &Marker) -> Vec<Message> {
    let mut messages: BTreeMap<(ConsoleLevel, String), Vec<String>> = BTreeMap::new();
    for page in pages {
        for message in page.recording.console.iter().filter(|message| marker.event(&message.text).is_none()) {
            let key = (message.level.max(ConsoleLevel::Error), without_timestamp(&message.text));
            add_once(messages.entry(key).or_default(), page.route.clone());
        }
    }
    messages
        .into_iter()
        .map(|((level, text), pages)| Message { level: format!("{level:?}").to_lowercase(), text, pages })
        .collect()
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
