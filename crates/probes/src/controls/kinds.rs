//! What kind of control an element is, and what its markup says about it.

use sitegauge_core::evidence::{ControlKind, Markup};
use sitegauge_core::text::{has_phrase, shorten};
use sitegauge_core::{NodeRef, libraries, site, words};

use crate::forms::field::is_search_field;

/// Whether a link is one that `control.nav` judges.
pub fn is_in_navigation(node: NodeRef<'_>) -> bool {
    node.ancestors().any(|outer| {
        matches!(outer.role(), "navigation" | "banner")
            || outer.classes().any(|class| class == libraries::NAVIGATION_CLASS)
    })
}

/// A link whose address is only a placeholder, so that all it does is up to a script.
pub fn goes_nowhere(link: NodeRef<'_>) -> bool {
    let href = link.attr("href").unwrap_or_default().trim();
    matches!(href, "#" | "#!" | "#0") || href.get(..11).is_some_and(|scheme| scheme.eq_ignore_ascii_case("javascript:"))
}

pub fn kind_of(node: NodeRef<'_>) -> Option<ControlKind> {
    let toggles = libraries::TOGGLE_ATTRIBUTES.iter().find_map(|name| node.attr(name));
    let is_reachable_address = || node.href().is_some_and(|url| site::is_web(&url)) || goes_nowhere(node);
    Some(match (node.tag(), node.role()) {
        (_, "tab") if is_a_forms_switch(node) => ControlKind::Button,
        (_, "tab") => ControlKind::Tab,
        _ if toggles.is_some_and(|toggles| libraries::TAB_TOGGLES.contains(&toggles)) => ControlKind::Tab,
        ("video" | "audio", _) => ControlKind::Media,
        ("form", _) if node.descendants().any(NodeRef::is_field) && !is_search_form(node) => ControlKind::Form,
        _ if is_search_field(node) => ControlKind::Search,
        _ if is_choice(node) => ControlKind::Field,
        (_, "link" | "menuitem") if node.is_link() && is_in_navigation(node) && is_reachable_address() => {
            ControlKind::Navigation
        }
        ("summary", _) | (_, "button" | "switch" | "menuitem" | "menuitemcheckbox" | "menuitemradio")
            if !node.is_field() =>
        {
            ControlKind::Button
        }
        _ if node.is_link() && (goes_nowhere(node) || toggles.is_some_and(|toggles| toggles != "tooltip")) => {
            ControlKind::Button
        }
        _ if node.is_link() => ControlKind::Link,
        _ if opens_a_panel(node) || looks_and_listens_like_button(node) || is_sorting_header(node) => {
            ControlKind::Button
        }
        _ => return None,
    })
}

/// Tabs in a form that has no panel for them choose a value, such as "Income" or "Expense".
fn is_a_forms_switch(tab: NodeRef<'_>) -> bool {
    let has_panel = |form: NodeRef<'_>| form.descendants().any(|node| node.role() == "tabpanel");
    tab.references("aria-controls").next().is_none() && tab.form().is_some_and(|form| !has_panel(form))
}

/// A form that is posted may have a list with a search among its fields.
fn is_search_form(form: NodeRef<'_>) -> bool {
    let is_posted =
        form.attr_is("method", "post") && form.descendants().filter(|node| node.is_field()).nth(1).is_some();
    !is_posted && form.descendants().any(is_search_field)
}

/// Whether it is a Tab stop that says that it opens something, whatever its role.
fn opens_a_panel(node: NodeRef<'_>) -> bool {
    let names_panel = node.has_attr("aria-haspopup") || node.has_attr("aria-controls");
    node.has_attr("aria-expanded") && names_panel && node.attr_is("tabindex", "0") && !node.is_interactive()
}

/// Whether a visitor chooses a value in it. Of a combobox inside a combobox, the outer one counts.
fn is_choice(node: NodeRef<'_>) -> bool {
    let is_inner = || node.ancestors().take(4).any(|outer| outer.role() == "combobox");
    let holds_search = || node.descendants().take(20).any(is_search_field);
    match node.role() {
        _ if node.attr_is("aria-readonly", "true") => false,
        "combobox" => !is_inner() && !holds_search() && !node.has_attr("list"),
        "checkbox" | "switch" | "radio" | "slider" => !node.has_attr("readonly"),
        _ => false,
    }
}

/// The header of a column that holds this control, or is it.
pub fn column_header(node: NodeRef<'_>) -> Option<NodeRef<'_>> {
    node.self_and_ancestors().take(4).find(|outer| outer.tag() == "th" || outer.role() == "columnheader")
}

fn is_sorting_header(node: NodeRef<'_>) -> bool {
    let takes_clicks = node.style("cursor") == "pointer" || node.listens() || node.has_attr("tabindex");
    node.has_attr("aria-sort") && takes_clicks && !node.descendants().any(NodeRef::is_interactive)
}

/// Whether one of its classes names a button, as `btn-primary` and `v-btn` do.
pub fn has_button_class(node: NodeRef<'_>) -> bool {
    node.classes().any(|class| has_phrase(class, &libraries::BUTTON_CLASSES))
}

fn looks_and_listens_like_button(node: NodeRef<'_>) -> bool {
    let looks = || {
        let starts_pointer =
            node.style("cursor") == "pointer" && node.parent().is_none_or(|parent| parent.style("cursor") != "pointer");
        starts_pointer || node.classes().any(|class| libraries::BUTTON_CLASSES.contains(&class))
    };
    let is_small = node.rect().height < 160.0;
    // A row that leads somewhere may also hold buttons of its own.
    let inner = || node.descendants().filter(|_| node.tag() != "tr");
    let is_part = || node.ancestors().chain(inner()).any(|other| other.is_interactive() || other.tag() == "label");
    node.listens() && !node.is_field() && !matches!(node.tag(), "label" | "option") && is_small && looks() && !is_part()
}

pub fn looks_like_play(node: NodeRef<'_>) -> bool {
    let name = node.name();
    let by_class = || {
        node.self_and_descendants().take(4).filter_map(|part| part.attr("class")).any(|class| words::PLAY.is_in(class))
    };
    let is_named = name.chars().any(char::is_alphanumeric);
    name.contains(['▶', '►', '⏵']) && !is_named
        || (words::PLAY.is_in(&name) && !has_phrase(&name, &["google"]))
        || (!is_named && by_class())
}

pub fn is_selected(node: NodeRef<'_>) -> bool {
    let marked = |part: NodeRef<'_>| part.classes().any(|class| libraries::SELECTED_CLASSES.contains(&class));
    ["aria-selected", "aria-pressed", "aria-checked"].iter().any(|name| node.attr_is(name, "true"))
        || node.attr("aria-current").is_some_and(|current| current != "false")
        || node.attr_is("data-state", "active")
        || marked(node)
        || node.parent().is_some_and(|parent| parent.tag() == "li" && marked(parent))
}

pub fn markup(node: NodeRef<'_>) -> Markup {
    let marks: Vec<_> = ["class", "id", "rel"].into_iter().filter_map(|name| node.attr(name)).collect();
    Markup {
        role: node.role().into(),
        is_selected: is_selected(node),
        discloses: node.has_attr("aria-expanded") || node.tag() == "summary",
        marks: shorten(&marks.join(" "), 200),
        is_reset: node.attr_is("type", "reset"),
        is_grip: matches!(
            node.style("cursor"),
            "grab" | "move" | "col-resize" | "row-resize" | "ew-resize" | "ns-resize"
        ) || node
            .attr("aria-roledescription")
            .is_some_and(|role| has_phrase(role, &["sortable", "draggable"])),
        has_empty_fragment: node.attr_is("href", "#"),
    }
}

/// The labels of the tabs whose panels hold this tab, outermost first.
pub fn tab_path(tab: NodeRef<'_>) -> Vec<String> {
    let owner = |panel: NodeRef<'_>| {
        let id = panel.attr("id").unwrap_or("\0");
        let controls = |other: &NodeRef<'_>| {
            other.attr("aria-controls") == Some(id)
                || other.attr("href").and_then(|href| href.strip_prefix('#')) == Some(id)
        };
        let mut tabs = panel.references("aria-labelledby").chain(panel.snapshot().elements().filter(controls));
        tabs.find(|other| kind_of(*other) == Some(ControlKind::Tab)).map(|owner| owner.target().label)
    };
    let mut path: Vec<String> = tab
        .ancestors()
        .filter(|outer| outer.role() == "tabpanel" || outer.classes().any(|class| class == libraries::TAB_PANEL_CLASS))
        .filter_map(owner)
        .collect();
    path.reverse();
    path
}

/// What a control's markup says that it does.
pub fn promise(node: NodeRef<'_>, kind: ControlKind) -> String {
    let attr = |names: &[&str]| names.iter().find_map(|name| node.attr(name)).map(|value| shorten(value, 60));
    let panel = attr(&["aria-controls", "popovertarget", "commandfor"])
        .or_else(|| attr(&libraries::PANEL_ATTRIBUTES))
        .map(|id| format!("#{}", id.trim_start_matches('#')));
    match (kind, panel) {
        (ControlKind::Media, _) => format!("plays {}", attr(&["src"]).unwrap_or_else(|| node.tag().into())),
        (ControlKind::Field, _) => "takes a choice".into(),
        (ControlKind::Search, _) => "searches".into(),
        (ControlKind::Form, _) => {
            format!("sends its fields to {}", attr(&["action"]).unwrap_or_else(|| "this page".into()))
        }
        (ControlKind::Tab, panel) => format!("shows {}", panel.unwrap_or_else(|| "its panel".into())),
        (_, Some(panel)) => format!("opens or closes {panel}"),
        _ if node.is_link() && !goes_nowhere(node) => format!("goes to {}", attr(&["href"]).unwrap_or_default()),
        _ if node.has_attr("aria-expanded") || node.has_attr("aria-haspopup") || node.tag() == "summary" => {
            "opens or closes a panel".into()
        }
        _ if node.has_attr("aria-pressed") || node.role() == "switch" => "switches on or off".into(),
        _ if node.is_submit() && node.form().is_some() => "submits its form".into(),
        _ => "says nothing; it is up to a script".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_gives_each_control_its_kind() {
        for (html, kind) in [
            ("<button id=it>Save</button>", Some(ControlKind::Button)),
            ("<a id=it href='#'>Save</a>", Some(ControlKind::Button)),
            ("<a id=it href='#two' data-bs-toggle=pill>Two</a>", Some(ControlKind::Tab)),
            ("<form><button id=it role=tab>Income</button></form>", Some(ControlKind::Button)),
            ("<nav><a id=it href='/prices'>Prices</a></nav>", Some(ControlKind::Navigation)),
            ("<a id=it href='/prices'>Prices</a>", Some(ControlKind::Link)),
            ("<input id=it placeholder=Suche>", Some(ControlKind::Search)),
            ("<form id=it><input type=email></form>", Some(ControlKind::Form)),
            ("<form id=it><input type=search></form>", None),
            ("<input id=it type=search role=combobox>", Some(ControlKind::Search)),
            ("<select id=it></select>", Some(ControlKind::Field)),
            ("<div role=combobox><input id=it role=combobox></div>", None),
            ("<p id=it>Text</p>", None),
        ] {
            let snapshot = sitegauge_engine_http::parse_html(html, &"https://example.com/".parse().unwrap()).unwrap();
            let node = snapshot.elements().find(|node| node.attr_is("id", "it")).unwrap();
            assert_eq!(kind_of(node), kind, "{html}");
        }
    }
}
