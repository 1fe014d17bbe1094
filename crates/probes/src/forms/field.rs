//! Which elements are fields, what each is called, and how it is given a value.

use sitegauge_core::evidence::{Entered, ValueKind};
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::Place;
use sitegauge_core::text::{collapse, shorten};
use sitegauge_core::{NodeRef, words};

use super::find::is_sender;
use crate::controls::is_selected;

/// A calendar has no more nodes than this, and a row of choices no more buttons.
const CALENDAR_NODES: usize = 600;
const LONGEST_ROW: usize = 30;

#[derive(Debug, Clone)]
pub struct Field {
    pub place: Place,
    pub label: String,
    /// Its label, name, id, placeholder and `autocomplete`.
    pub words: String,
    pub widget: Widget,
    pub value: String,
    pub is_required: bool,
    attributes: Vec<(String, String)>,
}

/// How a field is given a value.
#[derive(Debug, Clone, PartialEq)]
pub enum Widget {
    Text,
    /// A `textarea` or a rich-text editor.
    Area,
    /// An input of this type other than text, such as `number` or `date`.
    Input(&'static str),
    /// A native list, with the option to choose if none is chosen.
    Select(Option<String>),
    /// A button or a combobox that opens a list or a calendar, and has nothing chosen.
    Picker,
    /// A calendar that always shows, with no day chosen.
    Calendar,
    /// One of a row of like buttons, such as stars or times of day.
    Choice,
    Checkbox,
    /// The first button of a group in which none is on.
    Radio,
    File,
}

impl Widget {
    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Text | Self::Area | Self::Input(_))
    }
}

impl Field {
    pub fn attr(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|pair| pair.0 == name).map(|pair| pair.1.as_str())
    }

    /// Whether it is a box or a button that a form can mostly do without.
    pub fn is_choice(&self) -> bool {
        matches!(self.widget, Widget::Checkbox | Widget::Choice)
    }

    /// A box or an option such as "Delete selected" would turn its form into an action.
    pub fn is_harmless(&self, safe_mode: &SafeMode) -> bool {
        match &self.widget {
            Widget::Select(Some(option)) => safe_mode.word_in_name(option).is_none(),
            widget => widget.is_typed() || safe_mode.word_in_name(&self.label).is_none(),
        }
    }

    /// The record of a text that is typed into it.
    pub fn entered(&self, text: String, kind: ValueKind) -> Entered {
        Entered { field: self.label.clone(), text, kind, is_passing: words::PASSING.is_in(&self.words) }
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.attr(name)?.parse().ok()
    }
}

/// A field that is a search by type, role, name or placeholder.
pub fn is_search_field(node: NodeRef<'_>) -> bool {
    let by_name = || {
        matches!(node.attr("name"), Some("q" | "s" | "query"))
            || words::SEARCH.is_in(&with_attributes(node.name(), node))
            || node.ancestors().take(4).any(|outer| outer.role() == "search")
    };
    node.tag() == "input"
        && (node.role() == "searchbox" || node.input_type() == "search" || (node.input_type() == "text" && by_name()))
}

fn with_attributes(label: String, node: NodeRef<'_>) -> String {
    let attributes = ["name", "id", "autocomplete", "placeholder"].into_iter().filter_map(|name| node.attr(name));
    attributes.fold(label, |words, value| format!("{words} {value}"))
}

/// Its label or, where none is tied to it, the one that stands before it.
pub(super) fn label_of(node: NodeRef<'_>) -> String {
    let is_alone =
        |outer: &NodeRef<'_>| outer.descendants().filter(|inner| inner.is_field() && inner.is_shown()).count() <= 1;
    let mut near = node.ancestors().take(2).take_while(is_alone).flat_map(NodeRef::descendants);
    let label = node.labels().next().or_else(|| near.find(|inner| inner.tag() == "label"));
    let text = label.filter(|label| !label.contains(node)).map_or_else(|| node.name(), NodeRef::text);
    shorten(&collapse(if text.is_empty() { node.attr("name").unwrap_or_default() } else { &text }), 60)
}

pub(super) fn field(node: NodeRef<'_>) -> Option<Field> {
    let widget = widget(node).filter(|_| !node.is_disabled() && !is_search_field(node))?;
    let is_styled = matches!(widget, Widget::Checkbox | Widget::Radio | Widget::File) && node.is_field();
    let shows = node.is_shown() || (is_styled && node.parent().is_some_and(NodeRef::is_shown));
    // A field that no visitor sees is a trap for robots, or a library's own.
    if !shows || node.attr_is("aria-hidden", "true") || (node.has_attr("readonly") && widget != Widget::Picker) {
        return None;
    }
    let label = label_of(node);
    Some(Field {
        place: Place::of(node),
        is_required: node.has_attr("required") || node.attr_is("aria-required", "true") || label.contains('*'),
        label: label.trim_matches(['*', ':', ' ', '\u{2009}']).into(),
        words: with_attributes(label, node),
        value: if node.is_field() { node.data().into() } else { node.shown_text() },
        attributes: node.attributes().map(|(name, value)| (name.into(), value.into())).collect(),
        widget,
    })
}

fn widget(node: NodeRef<'_>) -> Option<Widget> {
    let opens = matches!(node.attr("aria-haspopup"), Some("listbox" | "dialog"));
    Some(match (node.tag(), node.role(), node.input_type()) {
        _ if !node.is_element() => return None,
        ("select", ..) => Widget::Select(first_option(node)),
        ("textarea", ..) => Widget::Area,
        (_, "combobox", _) if node.ancestors().take(4).any(|outer| outer.role() == "combobox") => return None,
        (_, "combobox", _) if !node.has_attr("list") => is_unchosen(node).then_some(Widget::Picker)?,
        (_, "button", _) if opens => is_unchosen(node).then_some(Widget::Picker)?,
        (_, "button", _) => is_one_of_a_row(node).then_some(Widget::Choice)?,
        (_, "grid", _) if !days_of(node).is_empty() => {
            (!node.descendants().any(|day| day.attr_is("aria-selected", "true"))).then_some(Widget::Calendar)?
        }
        (_, "checkbox", _) => Widget::Checkbox,
        (_, "radio", _) => starts_an_unchosen_group(node).then_some(Widget::Radio)?,
        (_, "group", _) if node.children().any(|part| part.attr_is("role", "spinbutton")) => Widget::Input("date"),
        (_, "spinbutton", "") => return None,
        (.., "file") => Widget::File,
        (.., "text") => Widget::Text,
        (.., kind @ ("email" | "url" | "tel" | "number" | "date" | "time" | "datetime-local" | "month" | "week")) => {
            Widget::Input(kind)
        }
        _ if node.attr_is("contenteditable", "true") => Widget::Area,
        _ => return None,
    })
}

/// A list may hold its own label, and an input with what is chosen.
fn is_unchosen(list: NodeRef<'_>) -> bool {
    let is_label =
        |text: NodeRef<'_>| text.ancestors().take_while(|outer| *outer != list).any(|it| it.tag() == "label");
    let texts = list.descendants().filter(|node| node.is_text() && node.is_shown() && !is_label(*node));
    let text: String = texts.flat_map(|text| [text.data(), " "]).collect();
    let has_input = list.self_and_descendants().any(|node| node.input_type() == "text" && !node.data().is_empty());
    let only_asks = list.has_attr("data-placeholder") || words::CHOOSING.is_in(&text);
    only_asks || !(has_input || text.contains(char::is_alphanumeric))
}

/// A calendar's days. Any other element has none.
pub fn days_of(grid: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    let is_day =
        |node: &NodeRef<'_>| node.role() == "gridcell" && node.shown_text().parse::<u8>().is_ok_and(|day| day <= 31);
    let nodes = grid.descendants().take(if grid.role() == "grid" { CALENDAR_NODES } else { 0 });
    Some(nodes.filter(is_day).collect::<Vec<_>>()).filter(|days| (28..=42).contains(&days.len())).unwrap_or_default()
}

/// Whether it is the middle one of three or more buttons that look the same, of which none is chosen.
fn is_one_of_a_row(button: NodeRef<'_>) -> bool {
    // Each may have wrappers of its own.
    let is_operated = |node: &NodeRef<'_>| node.tag() == "button" || (node.is_field() && node.rect().width > 40.0);
    let holds_no_more = |outer: &NodeRef<'_>| outer.self_and_descendants().filter(is_operated).nth(1).is_none();
    let cell = button.self_and_ancestors().take(4).take_while(holds_no_more).last().unwrap_or(button);
    let cells = cell.parent().into_iter().flat_map(NodeRef::children).take(LONGEST_ROW * 2);
    let operated = cells.flat_map(NodeRef::self_and_descendants).filter(is_operated).take(LONGEST_ROW);
    let row: Vec<_> = operated.filter(|node| node.is_shown() && !node.is_disabled()).collect();
    let is_alike = |other: &NodeRef<'_>| {
        let is_plain = other.tag() == "button" && !other.has_attr("aria-haspopup") && !is_selected(*other);
        let may_send = (other.is_submit() && other.form().is_some()) || is_sender(*other);
        is_plain && !may_send && other.attr("class") == button.attr("class") && !words::CLOSE.is_in(&other.name())
    };
    row.len() >= 3 && row[row.len() / 2] == button && row.iter().all(is_alike)
}

/// The first option with a value, unless the list starts on one that has.
fn first_option(select: NodeRef<'_>) -> Option<String> {
    let options = || select.descendants().filter(|option| option.tag() == "option");
    let text = |option: NodeRef<'_>| collapse(&option.descendants().map(NodeRef::data).collect::<String>());
    let has_value = |option: &NodeRef<'_>| !option.attr_is("value", "") && !option.is_disabled();
    let chosen = options()
        .find(|option| option.has_attr("selected"))
        .or_else(|| options().next().filter(|_| !select.has_attr("multiple")));
    options().find(has_value).filter(|_| !chosen.is_some_and(|chosen| has_value(&chosen))).map(text)
}

fn starts_an_unchosen_group(radio: NodeRef<'_>) -> bool {
    let is_fellow = |other: &NodeRef<'_>| other.role() == "radio" && other.attr("name") == radio.attr("name");
    let group = radio.ancestors().find(|outer| outer.descendants().filter(is_fellow).nth(1).is_some()).unwrap_or(radio);
    let is_on = |other: NodeRef<'_>| other.has_attr("checked") || other.attr_is("aria-checked", "true");
    let fellows = || group.self_and_descendants().filter(is_fellow);
    fellows().next() == Some(radio) && !fellows().any(is_on)
}
