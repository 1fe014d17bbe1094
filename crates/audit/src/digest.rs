//! The summary that a bundle holds of each page, beside the raw evidence.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};
use sitegauge_core::check::Persona;
use sitegauge_core::check::id_matches;
use sitegauge_core::evidence::View;
use sitegauge_core::report::Record;
use sitegauge_core::{Evidence, Missing, NodeRef, Part, Snapshot, Status};

use super::personas;
use super::selection::Plan;

const TYPE_STYLES: [&str; 6] = ["font-family", "font-size", "font-weight", "line-height", "letter-spacing", "color"];
const CONTAINER_STYLES: [&str; 4] = ["padding", "margin", "gap", "max-width"];
const COLOR_STYLES: [&str; 3] = ["background-color", "border-top-color", "border-top-width"];
/// Lists are cut to this length; their counts are not.
const LONGEST_LIST: usize = 500;
const LANDMARKS: [&str; 6] = ["main", "navigation", "banner", "contentinfo", "complementary", "search"];

/// The computed styles that [`of`] reads.
pub(super) fn styles() -> impl Iterator<Item = &'static str> {
    TYPE_STYLES.into_iter().chain(CONTAINER_STYLES).chain(COLOR_STYLES)
}

pub(super) fn of(evidence: &Evidence, records: &[Record], plan: &Plan, deep: bool) -> Value {
    let styled = |summarise: fn(&Snapshot) -> Value| part(evidence.first_view().map(|view| summarise(&view.snapshot)));
    let listed = |wanted: fn(NodeRef<'_>) -> bool| part(evidence.markup().map(|snapshot| elements(snapshot, wanted)));
    let checks = plan.ids();
    let outcome = |ids: &[&str]| part(outcome(records, &checks, ids));
    let by_viewport = |summarise: fn(&View) -> Result<Value, Missing>| {
        let named = |view: &View| Ok((view.viewport.name().to_owned(), summarise(view)?));
        part(evidence.rendered().and_then(|views| views.iter().map(named).collect()))
    };
    let hover = evidence.rendered().and_then(|views| {
        let pointed_at = views.iter().find(|view| !view.viewport.is_touch());
        hover(pointed_at.ok_or_else(|| Missing::new("every chosen viewport is a touch device"))?)
    });
    json!({
        "url": evidence.url,
        "mode": if deep { "deep" } else { "standard" },
        "typography": styled(typography),
        "text_metrics": by_viewport(|view| Ok(text_metrics(&view.snapshot))),
        "readability": outcome(&["text.size", "text.line-length", "text.reading-level"]),
        "colors": styled(colors),
        "containers": styled(containers),
        "decoration": outcome(&["design.decoration"]),
        "contrast": outcome(&["text.contrast"]),
        "touch_targets": outcome(&["layout.touch-target"]),
        "overflow": outcome(&["layout.overflow"]),
        "headings": listed(|node| node.heading_level().is_some()),
        "landmarks": listed(|node| LANDMARKS.contains(&node.role())),
        "images": listed(|node| node.role() == "img"),
        "fields": listed(|node| node.is_field()),
        "interactive": listed(|node| node.is_interactive()),
        "passes": {
            "scroll": by_viewport(|view| Ok(json!(view.scroll.get()?))),
            "hover": part(hover),
            "focus": outcome(&["a11y.focus-visible", "a11y.keyboard"]),
            "promises": outcome(&["control", "link.fragment"]),
        },
        "personas": Persona::ALL.map(|persona| personas::summary(persona, &checks, records)),
        "source_patterns": part(evidence.source_patterns.get().map(|patterns| json!(sitegauge_checks::source_suspects(patterns)))),
        "times": evidence.passes,
    })
}

fn part(result: Result<Value, Missing>) -> Part<Value> {
    result.map_or_else(Part::missing, Part::of)
}

fn list<T>(items: Vec<T>, describe: impl Fn(T) -> Value) -> Value {
    json!({"count": items.len(), "items": items.into_iter().take(LONGEST_LIST).map(describe).collect::<Vec<_>>()})
}

/// What some checks measured: their counts, and each finding that carries a figure or a fault.
fn outcome(records: &[Record], ran: &[String], ids: &[&str]) -> Result<Value, Missing> {
    let is_meant = |check: &str| ids.iter().any(|id| id_matches(check, id));
    if !ran.iter().any(|check| is_meant(check)) {
        return Err(Missing::new(format!("{} did not run", ids.join(", "))));
    }
    let mut records: Vec<_> = records.iter().filter(|record| is_meant(&record.check)).collect();
    if let Some(first) = records.first().filter(|_| records.iter().all(|record| record.status == Status::Skip)) {
        return Err(Missing::new(&first.actual));
    }
    let counts: BTreeMap<_, _> = tally(records.iter().map(|record| record.status.name())).into_iter().collect();
    records.retain(|record| record.status.is_flagged() || !record.measured.is_empty());
    let findings = list(records, |record| {
        json!({
            "check": record.check,
            "status": record.status,
            "viewports": record.viewports,
            "selector": record.target.as_ref().map(|target| &target.selector),
            "actual": record.actual,
            "measured": record.measured,
        })
    });
    Ok(json!({"counts": counts, "findings": findings}))
}

/// Distinct items with their counts, the commonest first.
fn tally<T: Ord>(items: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts: Vec<(T, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|counted| std::cmp::Reverse(counted.1));
    counts
}

fn shown_text(snapshot: &Snapshot) -> impl Iterator<Item = NodeRef<'_>> {
    snapshot.nodes().filter(|node| node.is_text() && !node.data().trim().is_empty() && node.is_shown())
}

/// Each distinct set of values for these properties, by tag.
fn by_tag<'a, const N: usize>(nodes: impl Iterator<Item = NodeRef<'a>>, properties: [&str; N]) -> Value {
    let sets = tally(nodes.map(|node| (node.element().tag(), properties.map(|property| node.style(property)))));
    list(sets, |((tag, values), count)| {
        let mut set: Value = properties.into_iter().zip(values).collect();
        set["tag"] = tag.into();
        set["count"] = count.into();
        set
    })
}

fn typography(snapshot: &Snapshot) -> Value {
    by_tag(shown_text(snapshot), TYPE_STYLES)
}

/// The size that most of the text has, with its line height, and the range of sizes.
fn text_metrics(snapshot: &Snapshot) -> Value {
    let mut characters: BTreeMap<_, usize> = BTreeMap::new();
    for text in shown_text(snapshot) {
        let hundredths = (text.number("font-size").unwrap_or_default() * 100.0).round() as u32;
        *characters.entry((hundredths, text.style("line-height"))).or_default() += text.data().trim().len();
    }
    let body = characters.iter().max_by_key(|counted| counted.1).map(|counted| counted.0);
    let px = |key: Option<&(u32, &str)>| key.map(|key| f64::from(key.0) / 100.0);
    json!({
        "body_px": px(body),
        "body_line_height": body.map(|key| key.1),
        "smallest_px": px(characters.keys().next()),
        "largest_px": px(characters.keys().next_back()),
    })
}

fn containers(snapshot: &Snapshot) -> Value {
    let holds_blocks = |node: &NodeRef<'_>| node.children().any(|child| child.is_element() && !child.is_inline());
    by_tag(snapshot.elements().filter(|node| node.is_shown()).filter(holds_blocks), CONTAINER_STYLES)
}

fn colors(snapshot: &Snapshot) -> Value {
    let painted = |nodes: &mut dyn Iterator<Item = NodeRef<'_>>, property: &str| {
        let mut parsed = HashMap::new();
        let colors = nodes.filter_map(|node| *parsed.entry(node.style_id()).or_insert_with(|| node.color(property)));
        let counts = tally(colors.filter(|color| !color.is_transparent()).map(|color| color.hex()));
        list(counts, |(color, count)| json!({"color": color, "count": count}))
    };
    let shown = || snapshot.elements().filter(|node| node.is_shown());
    json!({
        "background": painted(&mut shown(), "background-color"),
        "text": painted(&mut shown_text(snapshot), "color"),
        "border": painted(&mut shown().filter(|node| node.number("border-top-width") > Some(0.0)), "border-top-color"),
    })
}

fn elements(snapshot: &Snapshot, wanted: fn(NodeRef<'_>) -> bool) -> Value {
    list(snapshot.elements().filter(|node| wanted(*node) && node.is_rendered()).collect(), |node| {
        let mut item = json!(node.target());
        item["role"] = node.role().into();
        if let Some(level) = node.heading_level() {
            item["level"] = level.into();
        }
        item
    })
}

fn hover(view: &View) -> Result<Value, Missing> {
    Ok(list(
        view.hover.get()?.iter().collect(),
        |hover| json!({"selector": view.snapshot.node(hover.node).map(NodeRef::selector), "changes": hover.changes}),
    ))
}
