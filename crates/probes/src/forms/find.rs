//! Finds the forms in a snapshot: groups of fields with a way to send them, with or without a `<form>`.

use sitegauge_core::steps::Place;
use sitegauge_core::text::{collapse, has_phrase, shorten};
use sitegauge_core::{NodeRef, libraries, words};

use crate::controls::forms::is_search_field;
use crate::controls::is_selected;

/// How far above a button its fields are looked for.
const LEVELS: usize = 6;
const MOST_FIELDS: usize = 40;
/// A calendar has no more nodes than this, and a row of choices no more buttons.
const CALENDAR_NODES: usize = 600;
const LONGEST_ROW: usize = 30;

/// A form as it shows at one moment.
#[derive(Debug, Clone)]
pub struct Form {
    pub fields: Vec<Field>,
    /// The button that sends it, or the field in which Enter does.
    pub trigger: Place,
    pub cancel: Option<Place>,
    pub is_in_dialog: bool,
    /// Its button's words and the heading above it.
    pub title: String,
    /// Why it must not be sent as it is now.
    pub refusal: Option<String>,
}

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

    pub fn number(&self, name: &str) -> Option<f64> {
        self.attr(name)?.parse().ok()
    }
}

impl Form {
    /// Whether it opened with free text in it, so that it changes something and makes nothing new.
    pub fn is_edit(&self) -> bool {
        let has_words = |field: &Field| field.value.contains(char::is_alphabetic);
        self.fields.iter().find(|field| field.widget == Widget::Text).is_some_and(has_words)
    }

    /// Whether the day in this field is one that has been, by its words or the form's.
    pub fn looks_back(&self, field: &Field) -> bool {
        words::BIRTH.is_in(&field.words) || (self.says(field, &words::BYGONE) && !self.says(field, &words::UPCOMING))
    }

    pub fn says(&self, field: &Field, list: &words::List) -> bool {
        list.is_in(&field.words) || list.is_in(&self.title)
    }

    pub fn values(&self) -> Vec<(String, String)> {
        let typed = self.fields.iter().filter(|field| field.widget.is_typed());
        typed.map(|field| (field.label.clone(), field.value.clone())).collect()
    }

    /// The form that `holder` is or holds.
    pub fn of(holder: NodeRef<'_>) -> Option<Self> {
        let dialog = holder.self_and_ancestors().find(|outer| matches!(outer.role(), "dialog" | "alertdialog"));
        let is_cancel =
            |node: &NodeRef<'_>| is_button(*node) && node.is_shown() && words::CLOSE.whole(&node.name()).is_some();
        let cancels = dialog.unwrap_or(holder).descendants().filter(is_cancel);
        let trigger = Place::of(trigger(holder)?);
        let is_heading = |node: &NodeRef<'_>| node.heading_level().is_some() && node.is_shown();
        let heading = holder.self_and_ancestors().take(LEVELS).find_map(|outer| outer.descendants().find(is_heading));
        Some(Self {
            fields: holder.descendants().filter_map(field).take(MOST_FIELDS).collect(),
            title: format!("{} {}", trigger.label, heading.map(NodeRef::text).unwrap_or_default()),
            refusal: refusal(holder),
            trigger,
            cancel: cancels.min_by_key(|button| !has_phrase(&button.name(), &["cancel"])).map(Place::of),
            is_in_dialog: dialog.is_some(),
        })
    }
}

/// Why a form is never sent, at any level.
pub fn refusal(holder: NodeRef<'_>) -> Option<String> {
    let is_sensitive = |node: &NodeRef<'_>| {
        let is_for_cards = node.attr("autocomplete").is_some_and(|purpose| purpose.contains("cc-"));
        node.is_field()
            && (node.input_type() == "password" || is_for_cards || words::CARD_DETAIL.is_in(&words_of(*node)))
    };
    let named = |field: NodeRef<'_>| Some(field.name()).filter(|name| !name.is_empty()).unwrap_or(field.describe());
    let sensitive: Vec<_> = holder.descendants().filter(is_sensitive).map(named).collect();
    let is_captcha = |class: &str| libraries::CAPTCHA_MARKS.iter().any(|mark| class.contains(mark));
    if !sensitive.is_empty() {
        Some(format!("safe mode: it has password or payment-like fields ({})", sensitive.join(", ")))
    } else if holder.descendants().any(|node| node.attr("class").is_some_and(is_captcha)) {
        Some("safe mode: it has a captcha".into())
    } else {
        None
    }
}

/// What sends a form: its likeliest button or, in a `<form>` without one, a field.
pub fn trigger(holder: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let is_form = holder.tag() == "form";
    let scope = holder.ancestors().find(|outer| is_form && outer.role() == "dialog").unwrap_or(holder);
    let submits = |node: NodeRef<'_>| is_form && node.is_submit() && node.form() == Some(holder);
    let likelihood = |node: NodeRef<'_>| {
        let name = node.name();
        let is_shown = node.is_shown() || !holder.is_shown();
        let closes = if submits(node) { words::CLOSE.whole(&name).is_some() } else { words::CLOSE.is_in(&name) };
        let is_apart = node.form().is_some_and(|other| other != holder) || closes;
        let is_for_a_field = node.has_attr("aria-haspopup") || node.has_attr("aria-expanded");
        let signs = usize::from(submits(node)) * 2 + usize::from(is_sender(node));
        let is_alone_a_sign = holder.contains(node) && is_form;
        (is_shown && !is_apart && !is_for_a_field && (signs > 0 || is_alone_a_sign)).then_some(signs)
    };
    let rated = scope.descendants().filter(|node| is_button(*node)).filter_map(|node| Some((likelihood(node)?, node)));
    let mut rated: Vec<_> = rated.collect();
    // Of a form's submit buttons the first is its default, and otherwise the last button sends.
    if rated.iter().any(|rated| submits(rated.1)) {
        rated.reverse();
    }
    // Enter in a field presses the default button, whose words would go unread.
    let has_no_button = || is_form && !scope.descendants().any(submits);
    let first_field =
        || holder.descendants().find(|node| node.tag() == "input" && node.is_field()).filter(|_| has_no_button());
    rated.into_iter().max_by_key(|rated| rated.0).map(|rated| rated.1).or_else(first_field)
}

/// For a button that sends fields with no `<form>` around them, the element that holds both.
pub fn holder_around(button: NodeRef<'_>) -> Option<NodeRef<'_>> {
    if !is_button(button) || !button.is_shown() || button.form().is_some() || !is_sender(button) {
        return None;
    }
    let is_typed = |node: NodeRef<'_>| {
        !is_button(node) && node.form().is_none() && field(node).is_some_and(|it| it.widget.is_typed())
    };
    let is_part = |outer: &NodeRef<'_>| !matches!(outer.tag(), "body" | "html");
    let mut holders = button.ancestors().take(LEVELS).take_while(is_part);
    let holder = holders.find(|outer| outer.descendants().any(is_typed) || outer.role() == "dialog")?;
    // "Add" above a page's filters opens a form, and sends none.
    let first = holder.descendants().find(|node| is_typed(*node))?;
    (first.index() < button.index() && trigger(holder) == Some(button)).then_some(holder)
}

pub fn is_dialog(node: NodeRef<'_>) -> bool {
    matches!(node.role(), "dialog" | "alertdialog") && node.is_shown()
}

fn is_button(node: NodeRef<'_>) -> bool {
    node.is_element() && (node.role() == "button" || node.is_submit()) && !node.attr_is("type", "reset")
}

fn is_sender(button: NodeRef<'_>) -> bool {
    let name = button.name();
    name.split_whitespace().count() <= 4 && words::SENDING.is_in(&name)
}

fn words_of(node: NodeRef<'_>) -> String {
    let attributes = ["name", "id", "autocomplete", "placeholder"].into_iter().filter_map(|name| node.attr(name));
    attributes.fold(label_of(node), |words, value| format!("{words} {value}"))
}

/// Its label or, where none is tied to it, the one that stands before it.
fn label_of(node: NodeRef<'_>) -> String {
    let is_alone =
        |outer: &NodeRef<'_>| outer.descendants().filter(|inner| inner.is_field() && inner.is_shown()).count() <= 1;
    let mut near = node.ancestors().take(2).take_while(is_alone).flat_map(NodeRef::descendants);
    let label = node.labels().next().or_else(|| near.find(|inner| inner.tag() == "label"));
    let text = label.filter(|label| !label.contains(node)).map_or_else(|| node.name(), NodeRef::text);
    shorten(&collapse(if text.is_empty() { node.attr("name").unwrap_or_default() } else { &text }), 60)
}

fn field(node: NodeRef<'_>) -> Option<Field> {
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
        words: words_of(node),
        value: if node.is_field() { node.data().into() } else { node.shown_text() },
        attributes: node.attributes().map(|(name, value)| (name.into(), value.into())).collect(),
        widget,
    })
}

fn widget(node: NodeRef<'_>) -> Option<Widget> {
    let is_unchosen = || match node.is_field() {
        true => node.data().is_empty(),
        false => {
            let text = node.shown_text();
            node.has_attr("data-placeholder") || !text.contains(char::is_alphanumeric) || words::CHOOSING.is_in(&text)
        }
    };
    let opens = matches!(node.attr("aria-haspopup"), Some("listbox" | "dialog"));
    Some(match (node.tag(), node.role(), node.input_type()) {
        _ if !node.is_element() => return None,
        ("select", ..) => Widget::Select(first_option(node)),
        ("textarea", ..) => Widget::Area,
        (_, "combobox", _) if !node.has_attr("list") => is_unchosen().then_some(Widget::Picker)?,
        (_, "button", _) if opens => is_unchosen().then_some(Widget::Picker)?,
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

/// A calendar's days. Any other element has none.
pub fn days_of(grid: NodeRef<'_>) -> Vec<NodeRef<'_>> {
    let is_day =
        |node: &NodeRef<'_>| node.role() == "gridcell" && node.shown_text().parse::<u8>().is_ok_and(|day| day <= 31);
    let nodes = grid.descendants().take(if grid.role() == "grid" { CALENDAR_NODES } else { 0 });
    Some(nodes.filter(is_day).collect::<Vec<_>>()).filter(|days| (28..=42).contains(&days.len())).unwrap_or_default()
}

/// Whether it is the middle one of three or more buttons that look the same, of which none is chosen.
fn is_one_of_a_row(button: NodeRef<'_>) -> bool {
    let siblings = button.parent().into_iter().flat_map(NodeRef::children).take(LONGEST_ROW * 2);
    let row: Vec<_> = siblings.filter(|node| node.is_element() && !node.is_disabled()).collect();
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

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub fn form(html: &str) -> Option<Form> {
        let snapshot = sitegauge_engine_http::parse_html(html, &"https://example.com/".parse().unwrap()).unwrap();
        let holder =
            snapshot.elements().find_map(|node| if node.tag() == "form" { Some(node) } else { holder_around(node) })?;
        Form::of(holder).filter(|_| refusal(holder).is_none())
    }

    #[test]
    fn a_form_is_sent_by_its_likeliest_button() {
        for (html, trigger) in [
            (
                "<form><input><button type=button>Help</button><button>Go</button><button>Other</button></form>",
                Some("Go"),
            ),
            ("<form><input><button>Close issue</button><button>Comment</button></form>", Some("Comment")),
            ("<div role=dialog><form><input></form><button>Cancel</button><button>Save</button></div>", Some("Save")),
            ("<div><input aria-label=Tool><button>Add</button></div>", Some("Add")),
            ("<div><button>Add tool</button><input aria-label=From></div>", None),
            ("<div><input type=search><button>Add tool</button></div>", None),
            ("<form><input type=password><button>Save</button></form>", None),
            ("<form><input autocomplete=cc-number><button>Save</button></form>", None),
        ] {
            assert_eq!(form(html).map(|form| form.trigger.label).as_deref(), trigger, "{html}");
        }
    }
}
