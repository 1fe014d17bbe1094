//! Finds a page's controls in a snapshot, and decides which must be left alone.

use std::collections::{HashMap, HashSet};

use sitegauge_core::evidence::{Control, ControlKind, Outcome, Untested};
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::text::{has_phrase, shorten};
use sitegauge_core::{NodeRef, Viewport, libraries, site, words};
use sitegauge_explore::Survey;
use sitegauge_explore::graph::{Group, Status, Traits, is_typed};
use sitegauge_explore::look::Known;
use sitegauge_explore::restore::Compartment;

use super::kinds::{
    column_header, goes_nowhere, has_button_class, is_selected, kind_of, looks_like_play, markup, promise, tab_path,
};
use super::plan::{Action, Candidate, Plan};
use crate::cart;
use crate::forms::field::days_of;
use crate::forms::find::{self, Form};
use crate::forms::harmless::{self, Submission};
use crate::lists::find::List;

/// Sorting and paging bring ever more rows. Their controls are left out once a column has this many.
const ROWS_TRIED: usize = 3;
/// A taller element is a section, whose parts are transparent for other reasons than the pointer.
const TALLEST_CARD: f64 = 500.0;

/// Which controls the chosen checks ask about.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Wanted {
    pub tabs: bool,
    pub navigation: bool,
    pub buttons: bool,
    pub cover: bool,
    pub menu: bool,
    pub media: bool,
    pub search: bool,
    pub forms: bool,
    /// Forms are also cancelled, given wrong values and read back.
    pub saves: bool,
    pub lists: bool,
    /// Note the reads that each click makes.
    pub faults: bool,
    pub jumps: bool,
    pub fields: bool,
    pub sorting: bool,
    /// Look for more than the page shows as loaded: on a phone, in wizards and behind every click.
    pub explore: bool,
    /// A check judges what clicks reveal, so content without any control makes a state too.
    pub states: bool,
    /// Also click the navigation links that a submenu reveals.
    pub submenus: bool,
    /// Let the form probes reach the server.
    pub submit_forms: bool,
    /// Take pictures of dead controls.
    pub pictures: bool,
}

pub struct Discovery<'a> {
    pub survey: Survey<'a>,
    pub viewport: &'a Viewport,
    pub wanted: Wanted,
    /// What shows in this state, and has shown on the way to it.
    pub known: Known,
    /// The nodes that the latest step revealed.
    pub new_part: &'a [u32],
    /// That step opened the navigation, so its links belong to it wherever they are drawn.
    pub opened_navigation: bool,
    /// The viewport is a phone's, and not the first.
    pub is_second_screen: bool,
}

impl<'a> Discovery<'a> {
    /// Every wanted control, in document order.
    pub fn controls(&self) -> Vec<Candidate> {
        let mut found = Vec::new();
        let mut jumps: Vec<(bool, NodeRef<'_>)> = Vec::new();
        let anchors: HashSet<&str> = self.survey.snapshot.anchors().map(|anchor| anchor.0).collect();
        let mut in_tables = HashMap::new();
        for node in self.survey.elements() {
            let kind = match kind_of(node) {
                None => continue,
                Some(ControlKind::Link)
                    if self.opened_navigation
                        && self.is_new(node)
                        && node.href().is_some_and(|url| site::is_web(&url)) =>
                {
                    ControlKind::Navigation
                }
                Some(ControlKind::Field) if !self.wanted.fields && node.role() == "switch" && !node.is_field() => {
                    ControlKind::Button
                }
                Some(kind) => kind,
            };
            if self.is_one_too_many(node, &mut in_tables) || is_a_further_day(node) {
                continue;
            }
            let fragment = self.jump_fragment(node).filter(|_| self.wanted.jumps && node.is_shown());
            match (self.action(node, kind), fragment) {
                (None | Some(Action::Aim), Some(fragment)) => jumps.push((anchors.contains(fragment.as_str()), node)),
                (Some(action), _) => found.push(self.candidate(node, kind, action)),
                (None, None) => {}
            }
        }
        if self.wanted.forms {
            let holders = self.survey.elements().filter_map(find::holder_around);
            found.extend(holders.map(|holder| self.candidate(holder, ControlKind::Form, Action::Use)));
        }
        // Rows have a form each, and the first stands for the rest.
        let mut shapes = HashSet::new();
        found.retain(|it| {
            !matches!(it.plan.action, Action::Use) || !it.is_due() || shapes.insert(it.traits.shape.clone())
        });
        if let Some((holder, _)) = self.wanted.lists.then(|| List::find(self.survey.snapshot)).flatten() {
            found.push(self.candidate(holder, ControlKind::List, Action::List));
        }
        let bought = self.survey.visit.bought().filter(|_| self.wanted.saves && self.survey.via.is_empty());
        if let Some(line) = bought.and_then(|name| cart::find::line_of(self.survey.snapshot, name)) {
            found.push(self.candidate(line, ControlKind::List, Action::Cart));
        }
        // Links without a target go first: only a click can tell whether a script answers them.
        jumps.sort_by_key(|jump| jump.0);
        let mut addresses = HashSet::new();
        jumps.retain(|jump| addresses.insert(jump.1.href()));
        let limit = self.survey.visit.budget.jumps
            + jumps.iter().filter(|jump| !jump.0).count().min(self.survey.visit.budget.controls / 3);
        found
            .extend(jumps.into_iter().take(limit).map(|jump| self.candidate(jump.1, ControlKind::Jump, Action::Click)));
        let mut links = 0..self.survey.visit.budget.controls;
        found.retain(|candidate| candidate.plan.kind() != ControlKind::Link || links.next().is_some());
        found
    }

    /// The button that opens the navigation on a phone.
    pub fn menu(&self) -> Option<Candidate> {
        let button = super::menu::button(self.survey.snapshot).filter(|_| self.wanted.menu || self.wanted.explore)?;
        Some(self.candidate(button, ControlKind::Menu, Action::Click))
    }

    /// A control that is only aimed at, to see whether something covers it.
    pub fn aimed_at(&self, node: NodeRef<'a>) -> Candidate {
        self.candidate(node, ControlKind::Link, Action::Aim)
    }

    /// A long table is counted as the page loads. In each later state, more of it than any budget takes is left out.
    fn is_one_too_many(&self, node: NodeRef<'_>, in_tables: &mut HashMap<u32, usize>) -> bool {
        let table = row_of(node).and_then(NodeRef::parent).filter(|_| !self.survey.via.is_empty());
        table.is_some_and(|table| {
            let count = in_tables.entry(table.index()).or_default();
            *count += 1;
            *count > self.survey.visit.budget.controls * 4 && !self.is_new(node)
        })
    }

    fn is_new(&self, node: NodeRef<'_>) -> bool {
        self.new_part.binary_search(&node.index()).is_ok()
    }

    /// For a link to a place on this page, that place.
    fn jump_fragment(&self, node: NodeRef<'_>) -> Option<String> {
        let url = node.href().filter(|url| {
            node.in_main_frame() && self.survey.snapshot.url().is_some_and(|page| site::same_document(url, page))
        })?;
        site::element_fragment(&url).map(sitegauge_core::text::percent_decoded)
    }

    fn action(&self, node: NodeRef<'_>, kind: ControlKind) -> Option<Action> {
        let wanted = self.wanted;
        let (asked, action) = match kind {
            ControlKind::Tab => (wanted.tabs || wanted.buttons, Action::Click),
            ControlKind::Navigation => (wanted.navigation, Action::Click),
            ControlKind::Button => {
                let sorts = wanted.sorting && column_header(node).is_some();
                (wanted.buttons || sorts || (wanted.media && looks_like_play(node)), Action::Click)
            }
            ControlKind::Field => return wanted.fields.then_some(Action::Choose),
            ControlKind::Media => return wanted.media.then_some(Action::Play),
            ControlKind::Search => return wanted.search.then_some(Action::Search),
            ControlKind::Form => return wanted.forms.then_some(Action::Use),
            _ => (false, Action::Aim),
        };
        let worth_aiming_at = wanted.cover && node.is_shown() && (kind != ControlKind::Link || has_button_class(node));
        if asked { Some(action) } else { worth_aiming_at.then_some(Action::Aim) }
    }

    fn candidate(&self, node: NodeRef<'a>, kind: ControlKind, action: Action) -> Candidate {
        let found = self.survey.found(node);
        let mut target = node.target();
        if !self.survey.via.is_empty() {
            node.drop_made_up_ids(&mut target);
        }
        // A button inside a link does what the link does.
        let link = node.self_and_ancestors().take(2).find(|outer| outer.is_link());
        let href = link.filter(|link| !goes_nowhere(*link)).and_then(NodeRef::href);
        let leads_here =
            href.as_ref().zip(self.survey.snapshot.url()).is_some_and(|(href, page)| site::same_document(href, page));
        let in_furniture = node.ancestors().any(|outer| {
            let marks =
                || [outer.attr("class"), outer.attr("id")].into_iter().flatten().flat_map(str::split_ascii_whitespace);
            matches!(outer.role(), "navigation" | "banner" | "contentinfo")
                || (!matches!(outer.tag(), "body" | "html")
                    && marks().any(|mark| libraries::SHARED_PARTS.contains(&mark)))
        }) && !node.ancestors().any(|outer| outer.role() == "main");
        let markup = markup(node);
        // What such a control does depends on the page that it is on.
        let depends_on_page = leads_here
            || markup.is_selected
            || words::is_backward(&target.label)
            || (markup.has_empty_fragment && kind == ControlKind::Navigation && !node.has_attr("aria-expanded"));
        let origin = self.survey.snapshot.url().map(|url| url.origin().ascii_serialization());
        let shared_key =
            format!("{origin:?} {} {kind:?} {} {} {href:?}", self.viewport.name(), found.place.selector, target.label);
        let holder = node
            .ancestors()
            .take(3)
            .find(|outer| outer.descendants().filter(|inner| inner.is_interactive()).nth(1).is_some());
        let neighbours = || {
            holder
                .into_iter()
                .flat_map(NodeRef::descendants)
                .take(400)
                .filter(|other| *other != node && other.is_element())
        };
        let column = column_of(node, kind);
        let is_in_menu =
            |outer: NodeRef<'_>| outer.role() == "menu" || outer.classes().any(|class| class.ends_with("-menu"));
        let only_closes = words::CLOSE.is_in(&target.label) || has_phrase(&target.label, &["done", "back"]);
        let is_in_drawer = self.opened_navigation && self.is_second_screen && kind == ControlKind::Navigation;
        let class = node.attr("class").unwrap_or_default();
        let shape = format!("{kind:?} {} {class} {}", node.tag(), form_shape(node, kind));
        // A wizard keeps one button for all its steps.
        let proceeds = |label: &str| words::PROCEED.whole(label).is_some();
        let via = self.survey.via.iter().filter(|_| proceeds(&target.label) && self.survey.via.iter().any(is_typed));
        let step = via.filter(|step| step.place.as_ref().is_some_and(|place| proceeds(&place.label))).count();
        let is_new_field = |inner: NodeRef<'_>| inner.is_field() && self.is_new(inner);
        let traits = Traits {
            // An app that draws only the active panel puts other controls in the same place. A count in a label may change.
            identity: format!(
                "{kind:?} {} {} {step}",
                found.place.selector,
                target.label.replace(char::is_numeric, "")
            ),
            group: match kind {
                _ if self.is_second_screen || kind == ControlKind::Menu => Group::Phone,
                ControlKind::Tab => Group::Tabs,
                _ => Group::Rest,
            },
            rank: (kind as u8, if kind == ControlKind::Tab { target.label.to_lowercase() } else { String::new() }),
            // Jumps have a budget of their own, and aiming is cheap.
            is_free: matches!(kind, ControlKind::Jump | ControlKind::Link | ControlKind::Menu | ControlKind::List),
            is_hidden: false,
            is_new: step > 0
                || self.is_new(node)
                || (kind == ControlKind::Form && node.descendants().any(is_new_field)),
            is_tried_on_each_screen: is_in_drawer,
            compartment: compartment_of(node, column.as_ref()),
            series: match kind {
                ControlKind::Form => Some((shape.clone(), 1)),
                _ => column.map(|column| (column, ROWS_TRIED)),
            },
            shape,
            shared_key: (in_furniture && !depends_on_page && kind != ControlKind::Tab).then_some(shared_key),
        };
        let plan = Plan {
            undo: neighbours()
                .find(|other| undoes(*other, node, kind) && self.survey.found(*other).forbidden.is_none())
                .map(Place::of),
            fillings: if kind == ControlKind::Button {
                harmless::steps_to_prime(node, neighbours(), &self.survey.visit.safe_mode)
            } else {
                Vec::new()
            },
            search_words: if kind == ControlKind::Search {
                super::search::search_words(self.survey.snapshot)
            } else {
                Vec::new()
            },
            neighbourhood: holder.unwrap_or(node).selector(),
            leads_here,
            is_header: kind == ControlKind::Button && column_header(node).is_some(),
            is_menu_item: kind != ControlKind::Field
                && !only_closes
                && (is_in_drawer || node.ancestors().take(4).any(is_in_menu)),
            record: Control {
                kind,
                viewport: self.viewport.clone(),
                promise: promise(node, kind),
                via: self.survey.via.to_vec(),
                path: if kind == ControlKind::Tab { tab_path(node) } else { Vec::new() },
                plays: kind == ControlKind::Button && looks_like_play(node),
                outcome: Outcome::Untested(Untested::CutShort),
                target,
                href,
                markup,
            },
            action,
        };
        let mut candidate = Candidate::new(found, self.viewport.clone(), traits, plan);
        candidate.known = self.known.clone();
        if let Err(outcome) = self.prepare(node, &mut candidate) {
            candidate.status = Status::Done(outcome);
        }
        candidate
    }

    /// Completes the plan for a form and gives what sends it, or says why it is left alone.
    fn prepare_form(&self, form: NodeRef<'a>, candidate: &mut Candidate) -> Result<NodeRef<'a>, String> {
        find::refusal(form).map_or(Ok(()), Err)?;
        let trigger = find::trigger(form).ok_or("nothing sends it")?;
        candidate.found = self.survey.found(trigger);
        candidate.plan.record.target.label =
            shorten(&form.attr("aria-label").map_or_else(|| trigger.name(), String::from), 80);
        if let Some(submission) =
            self.wanted.submit_forms.then(|| Submission::of(form, &self.survey.visit.safe_mode)).flatten()
        {
            let needs_naming = self.survey.visit.safe_mode.is_signed_in() && !candidate.found.is_allowed;
            harmless::forbids_sending(form, trigger, needs_naming).map_or(Ok(()), Err)?;
            candidate.plan.action = Action::Submit(submission);
        }
        Ok(trigger)
    }

    /// Completes the plan for a control, or gives its outcome if it is not to be operated.
    fn prepare(&self, node: NodeRef<'a>, candidate: &mut Candidate) -> Result<(), Outcome> {
        let mut operated = node;
        if matches!(candidate.plan.action, Action::List | Action::Cart) {
            return Ok(());
        }
        if matches!(candidate.plan.action, Action::Use) {
            operated =
                self.prepare_form(node, candidate).map_err(|reason| Outcome::Untested(Untested::Unsafe(reason)))?;
        }
        if matches!(candidate.plan.action, Action::Choose) {
            operated = super::fields::face(node);
            candidate.found.place = Place::of(operated);
        }
        if matches!(candidate.plan.action, Action::Aim) {
            return if node.is_disabled() { Err(Outcome::Disabled) } else { Ok(()) };
        }
        if let Some(reason) =
            candidate.found.forbidden.clone().filter(|_| !matches!(candidate.plan.action, Action::Play))
        {
            return Err(Outcome::Untested(Untested::Unsafe(reason)));
        }
        let is_heard =
            node.tag() == "audio" && (node.has_attr("src") || node.children().any(|child| child.tag() == "source"));
        let lies_over_its_look =
            matches!(candidate.plan.action, Action::Choose) && super::fields::is_transparent_face(operated);
        if !is_heard && !lies_over_its_look && !operated.self_and_descendants().take(20).any(NodeRef::is_shown) {
            candidate.traits.is_hidden = true;
            let holder = shown_by_hovering(operated).filter(|_| self.wanted.explore && !self.viewport.is_touch());
            let holder = holder.ok_or(Outcome::Untested(Untested::Hidden))?;
            candidate.traits.is_new = self.is_new(holder);
            let holder = Place::of(holder);
            candidate.found.via.push(Step::hover(holder.locator()).at(holder));
            candidate.plan.record.via = candidate.found.via.clone();
        }
        let may_proceed = self.wanted.explore && candidate.plan.kind() == ControlKind::Button;
        let fillings = may_proceed.then(|| harmless::steps_before(node, &self.survey.visit.safe_mode)).flatten();
        let proceeds = fillings.is_some();
        if let Some(fillings) = fillings.filter(|steps| !steps.is_empty()) {
            candidate.found.via.extend(fillings);
            candidate.plan.fillings.clear();
            return Ok(());
        }
        match candidate.plan.record.kind {
            // A form's button may be disabled until its fields are filled.
            ControlKind::Form => Ok(()),
            _ if node.is_disabled() || node.classes().any(|class| class == "disabled") => Err(Outcome::Disabled),
            ControlKind::Button
                if node.is_submit()
                    && !proceeds
                    && node.form().is_some_and(|form| form.descendants().any(NodeRef::is_field))
                    && !candidate.found.is_allowed =>
            {
                candidate.plan.action = Action::Aim;
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// A calendar's days all do the same, so its last few stand for the rest.
fn is_a_further_day(control: NodeRef<'_>) -> bool {
    let Some(day) = control.self_and_ancestors().take(2).find(|outer| outer.role() == "gridcell") else { return false };
    let days = day.ancestors().find(|outer| outer.role() == "grid").map(days_of).unwrap_or_default();
    days.iter().rev().skip(ROWS_TRIED).any(|earlier| *earlier == day)
}

/// For a control that is only transparent, as a card's own buttons are, the element that the pointer may show it on.
fn shown_by_hovering(control: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let holder = control.ancestors().take(4).find(|outer| outer.is_shown())?;
    let is_in_its_place = control.is_rendered() && holder.rect().intersection(control.visible_rect()).area() > 16.0;
    let is_in_a_layer = || {
        let mut faded = control.self_and_ancestors().take_while(|outer| *outer != holder);
        faded.any(|outer| matches!(outer.role(), "dialog" | "menu" | "tabpanel") || outer.style("position") == "fixed")
    };
    (is_in_its_place && holder.rect().height < TALLEST_CARD && !is_in_a_layer()).then_some(holder)
}

/// Whether a click on a neighbour is likely to take back one on this control: the choice that was made, or "previous" for "next".
fn undoes(other: NodeRef<'_>, control: NodeRef<'_>, kind: ControlKind) -> bool {
    let is_one_of_a_set = kind == ControlKind::Tab
        || control.role() == "radio"
        || (kind == ControlKind::Button && !is_selected(control) && control.has_attr("aria-pressed"));
    let was_chosen = is_one_of_a_set
        && other.role() == control.role()
        && (is_selected(other) || (other.is_field() && other.has_attr("checked")));
    let goes_back = || {
        kind == ControlKind::Button
            && other.role() == "button"
            && words::is_forward(&control.name())
            && words::is_backward(&other.name())
    };
    let is_sorted = |header: NodeRef<'_>| header.attr("aria-sort").is_some_and(|order| order != "none");
    let sorted_before = column_header(control).is_some_and(|own| !is_sorted(own))
        && kind_of(other) == Some(ControlKind::Button)
        && column_header(other).is_some_and(is_sorted);
    was_chosen || sorted_before || goes_back() || (kind == ControlKind::Button && is_styled_as_chosen(other, control))
}

/// Whether it is the one sibling of a button that is styled otherwise, where the rest are all alike.
fn is_styled_as_chosen(other: NodeRef<'_>, control: NodeRef<'_>) -> bool {
    let is_fellow = |node: &NodeRef<'_>| node.parent() == control.parent() && node.tag() == control.tag();
    let row = || control.parent().into_iter().flat_map(NodeRef::children).filter(is_fellow);
    is_fellow(&other)
        && row().nth(2).is_some()
        && row().all(|node| (node.attr("class") == control.attr("class")) == (node != other))
        && !words::SENDING.is_in(&other.name())
}

/// The same for forms with the same fields and button.
fn form_shape(node: NodeRef<'_>, kind: ControlKind) -> String {
    let form = (kind == ControlKind::Form).then(|| Form::of(node)).flatten();
    form.map(|form| form.fields.into_iter().fold(form.trigger.label, |shape, field| shape + &field.label))
        .unwrap_or_default()
}

fn row_of(node: NodeRef<'_>) -> Option<NodeRef<'_>> {
    node.self_and_ancestors().find(|outer| outer.tag() == "tr" || outer.role() == "row")
}

fn column_of(node: NodeRef<'_>, kind: ControlKind) -> Option<String> {
    let row = row_of(node)?;
    let place = node
        .self_and_ancestors()
        .take_while(|part| *part != row)
        .map(|part| part.parent().map_or(0, |outer| outer.children().take_while(|child| *child != part).count()));
    Some(format!("{kind:?} {:?} {:?}", row.parent().map(NodeRef::structural_selector), place.collect::<Vec<_>>()))
}

fn compartment_of(node: NodeRef<'_>, column: Option<&String>) -> Option<Compartment> {
    let (series, part) = match node.in_main_frame() {
        true => (column?.clone(), row_of(node)?),
        false => ("frames".into(), node.ancestors().find(|outer| matches!(outer.tag(), "iframe" | "frame"))?),
    };
    Some(Compartment { series, selector: part.structural_selector() })
}
