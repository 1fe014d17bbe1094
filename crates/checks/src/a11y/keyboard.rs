use std::collections::HashSet;

use sitegauge_core::evidence::access::{AccessNeed, FocusWalk, KeyAnswer, WalkEnd};
use sitegauge_core::finding::Basis;
use sitegauge_core::text::{count, has_phrase};
use sitegauge_core::{Confidence, Snapshot};

use super::WIDENED;
use super::semantics::{has_words, is_exposed, is_focusable, is_inert, is_tab_stop, is_widget, role, tab_index};
use crate::prelude::*;

check! {
    /// What can be clicked can be reached and operated by keyboard, and the focus is never trapped.
    ///
    /// Tab is really pressed. Where the focus goes round in a loop, Escape, Shift+Tab, the arrow keys and the loop's
    /// own buttons are tried before it is called a trap. Controls that a script makes get Enter and Space, and tab lists, menus, list boxes
    /// and radio groups the arrow keys. Areas that scroll, and frames with controls in them, must be reachable too.
    ///
    /// Bad:
    ///
    /// ```html
    /// <div role="button" onclick="this.append('!')">Borrow</div>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <button onclick="this.append('!')">Borrow</button>
    /// ```
    "a11y.keyboard",
    needs: &[Need::Markup, Need::Access(AccessNeed::Keyboard), Need::Access(AccessNeed::Scrollers)],
    severity: Severity::High,
    pillar: Pillar::Accessibility,
    wcag: &["2.1.1", "2.1.2"],
    act: &["a1b64e", "0ssw9k", "akn7bn"],
    personas: &[Persona::KeyboardUser],
    fix: "Use a `button` or a link. Otherwise add `tabindex=\"0\"`, a role, and a handler for Enter and Space.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let (snapshot, access) = (&evidence.first_view()?.snapshot, &evidence.access);
    let reachable: HashSet<u32> =
        snapshot.elements().filter(|node| is_tab_stop(*node, evidence)).map(NodeRef::index).collect();
    let holds_stop = |node: NodeRef<'_>| node.self_and_descendants().any(|inner| reachable.contains(&inner.index()));
    let usable = |node: &NodeRef<'_>| node.is_shown() && !is_inert(*node, evidence);
    let mut reported: Option<NodeRef<'_>> = None;
    for node in snapshot.elements().filter(|node| (node.listens() || node.has_attr("role")) && usable(node)) {
        if !reported.is_some_and(|outer| outer.contains(node))
            && let Some(finding) = mouse_only(node).filter(|_| !holds_stop(node) && !has_stand_in(node, &reachable))
        {
            findings.add(
                finding.expected("a Tab stop").wcag("2.1.1").on(node).basis(&[Basis::Markup, Basis::ComputedStyle]),
            );
            reported = Some(node);
        }
    }
    findings.extend(taken_out_of_order(snapshot, &reachable).filter(usable).map(|node| {
        let finding = Observation::warn("a negative tabindex keeps the keyboard from it").expected("a Tab stop");
        finding
            .wcag("2.1.1")
            .on(node)
            .basis(&[Basis::Markup])
            .fix("Remove its `tabindex`, unless a key or a twin does its job.")
    }));
    for map in snapshot.elements().filter(|node| node.tag() == "img" && node.has_attr("ismap") && usable(node)) {
        let finding = Observation::warn("a server-side image map needs a pointer").fix("Use `map` with `area` links.");
        findings.add(finding.on(map).wcag("2.1.1").since(WIDENED));
    }
    let has_window =
        |node: NodeRef<'_>| node.frame().is_some_and(|frame| frame.viewport.width.min(frame.viewport.height) > 1.0);
    let frames =
        snapshot.elements().filter(|node| node.tag() == "iframe" && tab_index(*node).is_some_and(|index| index < 0));
    for frame in frames.filter(usable).filter(|frame| {
        frame.descendants().any(|inner| reachable.contains(&inner.index()) && inner.is_shown() && has_window(inner))
    }) {
        let finding = Observation::fail("a negative tabindex keeps the keyboard from the controls in this frame");
        findings.add(
            finding.on(frame).basis(&[Basis::Markup]).fix("Remove the frame's `tabindex`.").act("akn7bn").wcag("2.1.1"),
        );
    }
    let scrollers = access.scrollers.get()?.iter().filter_map(|index| snapshot.node(*index));
    // A list or a menu may be worked from a field beside it, but a grid needs a stop of its own.
    let is_scrolled_by_arrows = |node: NodeRef<'_>| {
        let grid = node.self_and_ancestors().find(|outer| matches!(role(*outer), "grid" | "treegrid"));
        is_part_of_widget(node) && grid.is_none_or(holds_stop)
    };
    for scroller in
        scrollers.filter(|node| usable(node) && !holds_stop(*node) && !node.is_field() && !is_scrolled_by_arrows(*node))
    {
        if scroller.descendants().any(NodeRef::is_shown) {
            let finding =
                Observation::fail("it scrolls, and neither it nor anything in it is a Tab stop").subject("scrolling");
            let fix = "Add `tabindex=\"0\"`, with a role and a name. Not every browser makes it a Tab stop by itself.";
            findings.add(finding.on(scroller).basis(&[Basis::ComputedStyle]).fix(fix).act("0ssw9k").wcag("2.1.1"));
        }
    }
    findings.add(walked(snapshot, access.focus.get()?).subject("walk").basis(&[Basis::Interaction]));
    for trial in access.key_trials.get()? {
        let finding = match trial.answer.get() {
            Ok(KeyAnswer::Keys) => Observation::pass("it answers Enter or Space"),
            Ok(KeyAnswer::EnterOnly) => {
                Observation::warn("it says that it is a button or a switch, and does not answer Space").since(WIDENED)
            }
            Ok(KeyAnswer::ClickOnly) => {
                Observation::fail("it answers a click, but neither Enter nor Space").expected("the same answer")
            }
            Ok(KeyAnswer::Nothing) => Observation::skip("neither a key nor a click had an effect"),
            Err(reason) => Observation::skip(reason.to_string()),
        };
        findings
            .extend(snapshot.node(trial.node).map(|node| finding.wcag("2.1.1").on(node).basis(&[Basis::Interaction])));
    }
    let widgets = access.arrow_trials.get().into_iter().flatten();
    for (widget, has_moved) in widgets.filter_map(|(index, has_moved)| Some((snapshot.node(*index)?, *has_moved))) {
        let is_item = |node: &NodeRef<'_>| {
            node.is_element() && node.has_attr("role") && is_widget(*node) && node.is_shown() && !node.is_disabled()
        };
        let finding = match widget.descendants().filter(is_item).filter(|item| *item != widget).all(&holds_stop) {
            _ if has_moved => Observation::pass("the arrow keys move within it"),
            true => Observation::warn("the arrow keys do not move within it, so each item takes a Tab"),
            false => Observation::fail("neither Tab nor the arrow keys reach all of its items"),
        };
        let finding = finding.fix("Move the focus to the next item on an arrow key.").wcag("2.1.1").since(WIDENED);
        findings.add(finding.on(widget).subject("arrows").basis(&[Basis::Interaction]));
    }
    Ok(())
}

/// The finding for an element that takes clicks, should the keyboard have no way to it.
fn mouse_only(node: NodeRef<'_>) -> Option<Observation> {
    let is_control = matches!(role(node), "button" | "link" | "checkbox" | "switch") && is_exposed(node);
    let invites_clicks = node.listens() && node.style("cursor") == "pointer";
    if is_focusable(node) || node.is_disabled() || node.tag() == "label" || is_part_of_widget(node) {
        return None;
    }
    let actual = "it takes clicks, but the keyboard cannot reach it";
    match (is_control, invites_clicks) {
        (true, true) => Some(Observation::fail(actual)),
        (false, true) if node.has_attr("onclick") => Some(Observation::fail(actual)),
        (true, false) if node.listens() => Some(Observation::fail(actual)),
        (true, false) | (false, true) => Some(Observation::warn(actual).confidence(Confidence::Low)),
        (false, false) if node.listens() && opens_what_follows(node) => Some(Observation::warn(actual).since(WIDENED)),
        (false, false) => {
            node.has_attr("onclick").then(|| Observation::warn(actual)).filter(|_| node.rect().area() < 40_000.0)
        }
    }
}

/// The head of an accordion: a line of words before a hidden part.
fn opens_what_follows(node: NodeRef<'_>) -> bool {
    let next =
        node.parent().into_iter().flat_map(NodeRef::children).find(|it| it.is_element() && it.index() > node.index());
    let is_folded = |part: NodeRef<'_>| {
        !part.is_rendered()
            && !matches!(part.tag(), "script" | "style" | "template" | "noscript" | "dialog")
            && part.descendants().any(has_words)
    };
    node.rect().height < 100.0 && !node.shown_text().is_empty() && next.is_some_and(is_folded)
}

/// Buttons and links with a negative `tabindex`, other than those that have a twin or that arrow keys reach.
fn taken_out_of_order<'a>(snapshot: &'a Snapshot, reachable: &HashSet<u32>) -> impl Iterator<Item = NodeRef<'a>> {
    let stops = || reachable.iter().filter_map(|index| snapshot.node(*index));
    let addresses: HashSet<_> = stops().filter_map(|stop| stop.attr("href")).collect();
    // In a group that arrow keys move through, one member at a time has `tabindex="0"`.
    let group = |node: NodeRef<'a>| (node.tag(), node.ancestors().nth(1).map(NodeRef::index));
    let roving: HashSet<_> = stops().filter(|stop| stop.has_attr("tabindex")).map(group).collect();
    snapshot.elements().filter(move |node| {
        tab_index(*node).is_some_and(|index| index < 0)
            && (matches!(role(*node), "button" | "link")
                || (node.listens() && node.style("cursor") == "pointer" && !node.is_field()))
            && !node.attr("href").is_some_and(|address| addresses.contains(address))
            && !roving.contains(&group(*node))
            && !node.self_and_descendants().any(|inner| reachable.contains(&inner.index()))
            && !(node.is_disabled() || node.classes().any(|class| class == "disabled"))
            && !is_part_of_widget(*node)
            && !has_stand_in(*node, reachable)
            && is_exposed(*node)
    })
}

/// Whether it belongs to a widget that is one Tab stop, inside which arrow keys move.
fn is_part_of_widget(node: NodeRef<'_>) -> bool {
    let composite = "listbox menu menubar tablist tree grid treegrid radiogroup toolbar";
    node.self_and_ancestors().any(|outer| outer.has_attr("role") && super::aria::lists(composite, role(outer)))
}

/// Whether a Tab stop around it takes its clicks too.
fn has_stand_in(node: NodeRef<'_>, reachable: &HashSet<u32>) -> bool {
    node.ancestors().any(|outer| {
        outer.tag() == "label"
            || (reachable.contains(&outer.index()) && (is_widget(outer) || outer.tag() == "summary" || outer.listens()))
    })
}

fn walked(snapshot: &Snapshot, walk: &FocusWalk) -> Observation {
    let stops = count(walk.stops.len(), "Tab stop");
    let (among, way_out) = match &walk.end {
        WalkEnd::Left => return Observation::pass(format!("the focus passes {stops} and leaves the page")),
        WalkEnd::Budget => {
            return Observation::pass(format!("the focus passes the first {stops}; the rest are over the budget"));
        }
        WalkEnd::Ceiling => return Observation::info(format!("the focus pass reached its time ceiling after {stops}")),
        WalkEnd::Loop { among, way_out } => (among, way_out),
    };
    let place =
        if among.len() > 1 { format!("goes round {}", count(among.len(), "element")) } else { "stays here".into() };
    let finding = match way_out {
        Some(key) => Observation::pass(format!("the focus {place} until {key} is pressed")),
        None => {
            // WCAG allows another key if the page says which. Whether it does takes a person to judge.
            let text = snapshot.body().map(NodeRef::text).unwrap_or_default();
            let status = if has_phrase(&text, &["ctrl", "alt", "cmd", "f6"]) { Status::Warn } else { Status::Fail };
            Observation::new(status, format!("the focus {place}, and no standard key gets it out"))
                .expected("a way out by keyboard")
                .severity(Severity::Critical)
                .fix("Let Tab move on, or let Escape close the part that holds the focus.")
                .act("a1b64e")
                .wcag("2.1.2")
        }
    };
    among.iter().min().and_then(|first| snapshot.node(*first)).into_iter().fold(finding, Observation::on)
}
