//! Finds the forms in a snapshot: groups of fields with a way to send them, with or without a `<form>`.

use sitegauge_core::safety::is_card_field;
use sitegauge_core::steps::Place;
use sitegauge_core::text::has_phrase;
use sitegauge_core::{NodeRef, libraries, words};

use super::field::{Field, Widget, field, label_of};

/// How far above a button its fields are looked for.
const LEVELS: usize = 6;
const MOST_FIELDS: usize = 40;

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

impl Form {
    /// Whether it opened with free text in it, so that it changes something and makes nothing new.
    pub fn is_edit(&self) -> bool {
        let has_words = |field: &Field| field.value.contains(char::is_alphabetic);
        self.first_text().is_some_and(has_words)
    }

    /// The field that names what it is about.
    pub fn first_text(&self) -> Option<&Field> {
        let first = |widget| self.fields.iter().find(|field| field.widget == widget);
        first(Widget::Text).or_else(|| first(Widget::Area))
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
        trigger(holder).map(|trigger| Self::within(holder, trigger))
    }

    /// The form that this button or field sends.
    pub fn sent_by(button: NodeRef<'_>) -> Option<Self> {
        let beside = || {
            let mut near = button.ancestors().take(LEVELS).flat_map(NodeRef::descendants);
            near.find(|node| node.tag() == "form" && trigger(*node) == Some(button))
        };
        Self::of(button.form().or_else(|| holder_around(button)).or_else(beside)?)
    }

    /// The fields in `holder`, for this trigger.
    pub(super) fn within(holder: NodeRef<'_>, trigger: NodeRef<'_>) -> Self {
        let dialog = holder.self_and_ancestors().find(|outer| outer.is_dialog());
        let is_cancel =
            |node: &NodeRef<'_>| is_button(*node) && node.is_shown() && words::CLOSE.whole(&node.name()).is_some();
        let cancels = dialog.unwrap_or(holder).descendants().filter(is_cancel);
        let trigger = Place::of(trigger);
        let is_heading = |node: &NodeRef<'_>| node.heading_level().is_some() && node.is_shown();
        let heading = holder.self_and_ancestors().take(LEVELS).find_map(|outer| outer.descendants().find(is_heading));
        Self {
            fields: holder.descendants().filter_map(field).take(MOST_FIELDS).collect(),
            title: format!("{} {}", trigger.label, heading.map(NodeRef::text).unwrap_or_default()),
            refusal: refusal(holder),
            trigger,
            cancel: cancels.min_by_key(|button| !has_phrase(&button.name(), &["cancel"])).map(Place::of),
            is_in_dialog: dialog.is_some(),
        }
    }
}

/// Why a form is never sent, at any level.
pub fn refusal(holder: NodeRef<'_>) -> Option<String> {
    let is_sensitive = |node: &NodeRef<'_>| {
        let is_labelled_so = || node.is_field() && words::CARD_DETAIL.is_in(&label_of(*node));
        node.input_type() == "password" || is_card_field(*node) || is_labelled_so()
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
    let scope = if is_form { reach_of(holder) } else { holder };
    let submits = |node: NodeRef<'_>| is_form && node.is_submit() && node.form() == Some(holder);
    let likelihood = |node: NodeRef<'_>| {
        let name = node.name();
        let is_shown = node.is_shown() || !holder.is_shown();
        let closes = if submits(node) { words::CLOSE.whole(&name).is_some() } else { words::CLOSE.is_in(&name) };
        let is_apart = node.form().is_some_and(|other| other != holder) || closes;
        let is_for_a_field = node.has_attr("aria-haspopup") || node.has_attr("aria-expanded");
        let signs = usize::from(submits(node)) * 2 + usize::from(is_sender(node));
        let is_alone_a_sign = holder.contains(node) && (is_form || is_for_one_field(node, holder));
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
    // Browsers send on Enter only a form with one field to type in.
    let mut typed = holder.descendants().filter(|node| node.tag() == "input" && is_typed(*node, !holder.is_shown()));
    let only_field = || typed.next().filter(|_| typed.next().is_none() && has_no_button());
    rated.into_iter().max_by_key(|rated| rated.0).map(|rated| rated.1).or_else(only_field)
}

/// The element in which a `<form>`'s button is looked for: its dialog, or the nearest that has a sender after it.
fn reach_of(form: NodeRef<'_>) -> NodeRef<'_> {
    let sends = |node: NodeRef<'_>| {
        let is_its_own = node.form().map_or(node.index() > form.index(), |own| own == form);
        is_button(node) && is_its_own && (is_sender(node) || (node.is_submit() && node.form().is_some()))
    };
    let has_other_fields = |outer: &NodeRef<'_>| outer.descendants().any(|it| it.is_field() && !form.contains(it));
    let mut around = form.self_and_ancestors().take(3).take_while(|outer| !has_other_fields(outer));
    let dialog = form.ancestors().find(|outer| outer.is_dialog());
    dialog.or_else(|| around.find(|outer| outer.descendants().any(sends))).unwrap_or(form)
}

/// Whether it is the only button in a row with one field, as in "Postcode" and "Get estimate", whatever its words.
fn is_for_one_field(button: NodeRef<'_>, holder: NodeRef<'_>) -> bool {
    let is_near = button.ancestors().take(2).any(|outer| outer == holder);
    let name = button.name();
    let has_other_work = ["aria-haspopup", "aria-expanded", "aria-pressed"].iter().any(|name| button.has_attr(name))
        || [&words::RESETTING, &words::BACKWARD, &words::FORWARD, &words::PROCEED].iter().any(|it| it.is_in(&name));
    let is_other = |node: &NodeRef<'_>| {
        node.is_interactive() && node.is_shown() && *node != button && !words::RESETTING.is_in(&node.name())
    };
    let mut others = holder.descendants().filter(is_other);
    let is_in_line = |field: NodeRef<'_>| field.rect().bottom() > button.rect().y;
    is_near
        && button.shown_text().contains(char::is_alphabetic)
        && !has_other_work
        && others.next().is_some_and(|other| other.tag() == "input" && is_in_line(other) && others.next().is_none())
}

fn is_typed(node: NodeRef<'_>, may_be_hidden: bool) -> bool {
    let is_hidden_one = may_be_hidden && node.role() == "textbox";
    is_hidden_one || (!is_button(node) && field(node).is_some_and(|it| it.widget.is_typed()))
}

/// For a button that sends fields with no `<form>` around them, the element that holds both.
pub fn holder_around(button: NodeRef<'_>) -> Option<NodeRef<'_>> {
    if !is_button(button) || !button.is_shown() || button.form().is_some() {
        return None;
    }
    let is_loose = |node: NodeRef<'_>| node.form().is_none() && is_typed(node, false);
    if !is_sender(button) && !button.ancestors().take(2).any(|outer| is_for_one_field(button, outer)) {
        return None;
    }
    let is_part = |outer: &NodeRef<'_>| !matches!(outer.tag(), "body" | "html");
    let mut holders = button.ancestors().take(LEVELS).take_while(is_part);
    let holder = holders.find(|outer| outer.descendants().any(is_loose) || outer.is_dialog())?;
    // "Add" above a page's filters opens a form, and sends none.
    let first = holder.descendants().find(|node| is_loose(*node))?;
    (first.index() < button.index() && trigger(holder) == Some(button)).then_some(holder)
}

pub fn is_open_dialog(node: NodeRef<'_>) -> bool {
    node.is_dialog() && node.is_shown()
}

fn is_button(node: NodeRef<'_>) -> bool {
    node.is_element() && (node.role() == "button" || node.is_submit()) && !node.attr_is("type", "reset")
}

pub(super) fn is_sender(button: NodeRef<'_>) -> bool {
    let name = button.name();
    name.split_whitespace().count() <= 4 && words::SENDING.is_in(&name)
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
            ("<div><form><input><input></form><button>Save</button></div>", Some("Save")),
            ("<div><button>Add tool</button><form><input><input></form></div>", None),
            ("<form><input aria-label=Tool></form>", Some("Tool")),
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
