//! What kind of control an element is, and what its markup says about it.

use sitegauge_core::evidence::ControlKind;
use sitegauge_core::text::{has_phrase, shorten, words};
use sitegauge_core::{NodeRef, site};

use super::forms;

const BACKWARD: [&str; 12] = [
    "previous",
    "prev",
    "back",
    "first",
    "zurück",
    "précédent",
    "anterior",
    "vorige",
    "left",
    "decrease",
    "less",
    "minus",
];
const RESETTING: [&str; 11] =
    ["reset", "clear", "undo", "redo", "all", "top", "pause", "stop", "zurücksetzen", "effacer", "limpiar"];

pub fn is_backward(label: &str) -> bool {
    has_phrase(label, &BACKWARD) || matches!(label, "-" | "−" | "–" | "‹" | "«" | "←" | "<")
}

/// Whether a link is one that `control.nav` judges.
pub fn is_in_navigation(node: NodeRef<'_>) -> bool {
    node.ancestors().any(|outer| {
        matches!(outer.role(), "navigation" | "banner") || outer.classes().any(|class| class == "navbar-nav")
    })
}

/// A link whose address is only a placeholder, so that all it does is up to a script.
pub fn goes_nowhere(link: NodeRef<'_>) -> bool {
    let href = link.attr("href").unwrap_or_default().trim();
    matches!(href, "#" | "#!" | "#0") || href.get(..11).is_some_and(|scheme| scheme.eq_ignore_ascii_case("javascript:"))
}

pub fn kind_of(node: NodeRef<'_>) -> Option<ControlKind> {
    let toggles = ["data-toggle", "data-bs-toggle"].iter().find_map(|name| node.attr(name));
    let is_reachable_address = || node.href().is_some_and(|url| site::is_web(&url)) || goes_nowhere(node);
    Some(match (node.tag(), node.role()) {
        (_, "tab") => ControlKind::Tab,
        _ if matches!(toggles, Some("tab" | "pill")) => ControlKind::Tab,
        ("video" | "audio", _) => ControlKind::Media,
        ("form", _) if node.descendants().any(NodeRef::is_field) && !node.descendants().any(forms::is_search_field) => {
            ControlKind::Form
        }
        _ if forms::is_search_field(node) => ControlKind::Search,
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
        _ if looks_and_listens_like_button(node) => ControlKind::Button,
        _ => return None,
    })
}

fn looks_and_listens_like_button(node: NodeRef<'_>) -> bool {
    let looks = || {
        let starts_pointer =
            node.style("cursor") == "pointer" && node.parent().is_none_or(|parent| parent.style("cursor") != "pointer");
        starts_pointer || node.classes().any(|class| matches!(class, "btn" | "button"))
    };
    let is_small = node.rect().height < 160.0;
    let is_part =
        || node.ancestors().chain(node.descendants()).any(|other| other.is_interactive() || other.tag() == "label");
    node.listens() && !node.is_field() && !matches!(node.tag(), "label" | "option") && is_small && looks() && !is_part()
}

pub fn looks_like_play(node: NodeRef<'_>) -> bool {
    let name = node.name();
    let by_class = || {
        node.self_and_descendants()
            .take(4)
            .filter_map(|part| part.attr("class"))
            .any(|class| has_phrase(class, &["play"]))
    };
    let is_named = name.chars().any(char::is_alphanumeric);
    name.contains(['▶', '►', '⏵']) && !is_named
        || (has_phrase(&name, &["play", "listen", "abspielen", "reproducir"]) && !has_phrase(&name, &["google"]))
        || (!is_named && by_class())
}

pub fn is_selected(node: NodeRef<'_>) -> bool {
    let marked = |part: NodeRef<'_>| {
        part.classes().any(|class| matches!(class, "active" | "selected" | "current" | "is-active" | "is-selected"))
    };
    ["aria-selected", "aria-pressed", "aria-checked"].iter().any(|name| node.attr_is(name, "true"))
        || node.attr("aria-current").is_some_and(|current| current != "false")
        || node.attr_is("data-state", "active")
        || marked(node)
        || node.parent().is_some_and(|parent| parent.tag() == "li" && marked(parent))
}

/// Why a control may have nothing to do in the page's first state.
pub fn at_rest(node: NodeRef<'_>, label: &str, kind: ControlKind) -> Option<String> {
    let marks =
        [node.attr("class"), node.attr("id"), node.attr("rel")].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let is_short = label.split_whitespace().count() <= 3;
    let reason = match kind {
        _ if is_selected(node) => "it is the one that is selected",
        ControlKind::Navigation if has_phrase(&marks, &["brand", "logo"]) || has_phrase(label, &["home"]) => {
            "it stands for this page"
        }
        ControlKind::Navigation if is_own_entry(node, label) => "it stands for this page",
        ControlKind::Button | ControlKind::Navigation
            if (is_short && is_backward(label)) || has_phrase(&marks, &["prev", "previous"]) =>
        {
            "there may be nothing to go back to"
        }
        ControlKind::Button if node.attr_is("type", "reset") || (is_short && has_phrase(label, &RESETTING)) => {
            "there may be nothing to reset or stop"
        }
        _ => return None,
    };
    Some(reason.into())
}

/// A table of contents links its own page as `#`, under the page's title.
fn is_own_entry(node: NodeRef<'_>, label: &str) -> bool {
    let label = words(label);
    node.attr_is("href", "#") && !label.is_empty() && words(node.snapshot().title()).starts_with(&label)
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
        .filter(|outer| outer.role() == "tabpanel" || outer.classes().any(|class| class == "tab-pane"))
        .filter_map(owner)
        .collect();
    path.reverse();
    path
}

/// What a control's markup says that it does.
pub fn promise(node: NodeRef<'_>, kind: ControlKind) -> String {
    let attr = |names: &[&str]| names.iter().find_map(|name| node.attr(name)).map(|value| shorten(value, 60));
    let panel = attr(&["aria-controls", "popovertarget", "commandfor", "data-bs-target", "data-target"])
        .map(|id| format!("#{}", id.trim_start_matches('#')));
    match (kind, panel) {
        (ControlKind::Media, _) => format!("plays {}", attr(&["src"]).unwrap_or_else(|| node.tag().into())),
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
