//! Finds a page's controls in a snapshot, and decides which must be left alone.

use std::collections::HashSet;

use sitegauge_core::evidence::{Control, ControlKind, Outcome};
use sitegauge_core::text::{has_phrase, shorten};
use sitegauge_core::{NodeRef, Snapshot, Viewport, site};

use super::forms::{self, Filling};
use crate::Visit;

const FURNITURE: [&str; 6] = ["header", "navbar", "sidebar", "footer", "topbar", "masthead"];
const MENU: [&str; 12] = [
    "menu",
    "hamburger",
    "burger",
    "navigation",
    "navbar toggler",
    "navbar toggle",
    "nav toggle",
    "sidebar toggle",
    "toggle sidebar",
    "menü",
    "menú",
    "メニュー",
];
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

/// Which controls the chosen checks ask about.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    pub tabs: bool,
    pub navigation: bool,
    pub buttons: bool,
    pub cover: bool,
    pub menu: bool,
    pub media: bool,
    pub search: bool,
    pub forms: bool,
    pub jumps: bool,
    /// Let the form probes reach the server.
    pub submit_forms: bool,
    /// Take pictures of dead controls.
    pub pictures: bool,
}

/// Finds an element again on a fresh page.
#[derive(Debug, Clone, PartialEq)]
pub struct Locator {
    pub selector: String,
    /// For pages that make up new ids at every load.
    pub structural: String,
    /// The first word of its own text, if it has any.
    word: Option<String>,
}

impl Locator {
    pub fn of(node: NodeRef<'_>) -> Self {
        let own_texts = node
            .descendants()
            .take(40)
            .filter(|inner| inner.is_text() && inner.scope() == node.scope() && !node.is_field());
        let word = own_texts
            .flat_map(|text| text.data().split(|letter: char| !letter.is_alphabetic()))
            .find(|word| word.len() > 1);
        Self { selector: node.selector(), structural: node.structural_selector(), word: word.map(String::from) }
    }

    /// Whether an element with this text, found by this selector, is the one that was meant. Safe mode judged that one.
    pub fn matches(&self, text: &str, selector: &str) -> bool {
        let is_by_id = selector.starts_with('#') && !selector.contains(' ');
        is_by_id || self.word.as_ref().is_none_or(|word| text.contains(word))
    }
}

/// How a control is operated.
#[derive(Debug, Clone)]
pub enum Action {
    /// Only find out whether a click would reach it.
    Aim,
    Click,
    Play,
    Search,
    Submit(Vec<Filling>),
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub control: Control,
    /// What is clicked or typed into. For a form, its submit button or its last field.
    pub locator: Locator,
    pub action: Action,
    /// The controls to click first, so that it shows.
    pub via: Vec<Locator>,
    /// A neighbour whose click puts things back, such as the tab that was selected.
    pub undo: Option<Locator>,
    /// An empty field beside it, which it may act on.
    pub field: Option<Locator>,
    /// The same for controls that look alike.
    pub shape: String,
    /// The same for neighbours.
    pub group: String,
    /// Set for a control that other pages of the site are likely to share.
    pub shared_key: Option<String>,
    /// The user lifted safe mode's words for it.
    pub is_allowed: bool,
    pub is_hidden: bool,
    pub is_menu_item: bool,
    is_settled: bool,
}

impl Candidate {
    pub fn is_due(&self) -> bool {
        !self.is_settled
    }

    pub fn settle(&mut self, outcome: Outcome) {
        (self.control.outcome, self.is_settled) = (outcome, true);
    }

    /// Jumps have a budget of their own, and aiming is cheap.
    pub fn counts_against_budget(&self) -> bool {
        !matches!(self.control.kind, ControlKind::Jump | ControlKind::Link | ControlKind::Menu)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let (own, others) = (&self.control, &other.control);
        // An app that draws only the active panel puts other controls in the same place.
        own.kind == others.kind
            && own.target.selector == others.target.selector
            && own.target.label == others.target.label
    }

    pub fn is_forward(&self) -> bool {
        has_phrase(
            &self.control.target.label,
            &["next", "forward", "more", "increase", "weiter", "suivant", "siguiente"],
        ) || matches!(self.control.target.label.as_str(), "+" | "›" | "»" | "→" | ">")
    }

    pub fn is_backward(&self) -> bool {
        is_backward(&self.control.target.label)
    }
}

fn is_backward(label: &str) -> bool {
    has_phrase(label, &BACKWARD) || matches!(label, "-" | "−" | "–" | "‹" | "«" | "←" | "<")
}

/// Whether a link is one that `control.nav` judges.
pub fn is_in_navigation(node: NodeRef<'_>) -> bool {
    node.ancestors().any(|outer| {
        matches!(outer.role(), "navigation" | "banner") || outer.classes().any(|class| class == "navbar-nav")
    })
}

pub struct Discovery<'a> {
    pub snapshot: &'a Snapshot,
    pub viewport: &'a Viewport,
    pub visit: &'a Visit,
    pub wanted: Wanted,
    pub allowed: &'a HashSet<u32>,
}

impl<'a> Discovery<'a> {
    /// Every wanted control, in document order.
    pub fn controls(&self) -> Vec<Candidate> {
        let mut found = Vec::new();
        let mut jumps: Vec<(bool, NodeRef<'_>)> = Vec::new();
        let anchors: HashSet<&str> = self.snapshot.anchors().map(|anchor| anchor.0).collect();
        for node in self.snapshot.elements().filter(|node| self.is_on_site(*node)) {
            let Some(kind) = kind_of(node) else { continue };
            let fragment = self.jump_fragment(node).filter(|_| self.wanted.jumps && node.is_shown());
            match (self.action(node, kind), fragment) {
                (None | Some(Action::Aim), Some(fragment)) => jumps.push((anchors.contains(fragment.as_str()), node)),
                (Some(action), _) => found.push(self.candidate(node, kind, action)),
                (None, None) => {}
            }
        }
        // Links without a target go first: only a click can tell whether a script answers them.
        jumps.sort_by_key(|jump| jump.0);
        let mut addresses = HashSet::new();
        jumps.retain(|jump| addresses.insert(jump.1.href()));
        let limit =
            self.visit.budget.jumps + jumps.iter().filter(|jump| !jump.0).count().min(self.visit.budget.controls / 3);
        found
            .extend(jumps.into_iter().take(limit).map(|jump| self.candidate(jump.1, ControlKind::Jump, Action::Click)));
        let mut links = 0..self.visit.budget.controls;
        found.retain(|candidate| candidate.control.kind != ControlKind::Link || links.next().is_some());
        found
    }

    /// The button that opens the navigation on a phone.
    pub fn menu(&self) -> Option<Candidate> {
        let screen = self.snapshot.viewport();
        let likelihood = |node: NodeRef<'_>| {
            let marks = node
                .self_and_descendants()
                .take(6)
                .flat_map(|part| [part.attr("class"), part.attr("id")])
                .flatten()
                .collect::<Vec<_>>()
                .join(" ");
            let opens_navigation = node
                .references("aria-controls")
                .any(|panel| panel.self_and_descendants().take(5).any(|part| part.role() == "navigation"));
            let name = node.name();
            let is_other_menu = has_phrase(
                &format!("{name} {marks}"),
                &["user", "account", "profile", "language", "share", "search", "dropdown", "theme"],
            );
            let signs = [
                name.contains(['☰', '≡']),
                has_phrase(&name, &MENU) && name.len() < 30,
                has_phrase(&marks, &MENU) || has_phrase(&marks, &["fa bars"]),
                opens_navigation,
            ];
            if is_other_menu { 0 } else { signs.into_iter().filter(|sign| *sign).count() }
        };
        let is_toggle = |node: &NodeRef<'_>| {
            (kind_of(*node) == Some(ControlKind::Button)
                || node.tag() == "label"
                || (node.is_link() && goes_nowhere(*node)))
                && node.in_main_frame()
        };
        let near_top = |node: &NodeRef<'_>| {
            node.is_shown()
                && node.rect().overlaps(screen)
                && (node.rect().y < 220.0 || node.pinned_ancestor().is_some())
        };
        let toggles = self.snapshot.elements().filter(|_| self.wanted.menu).filter(is_toggle).filter(near_top);
        let (_, button) = toggles
            .map(|node| (likelihood(node), node))
            .filter(|rated| rated.0 > 0)
            .rev()
            .max_by_key(|rated| rated.0)?;
        Some(self.candidate(button, ControlKind::Menu, Action::Click))
    }

    fn is_on_site(&self, node: NodeRef<'_>) -> bool {
        let frame = node.frame().and_then(|frame| frame.url.as_ref()).filter(|url| site::is_web(url));
        node.in_main_frame() || frame.zip(self.snapshot.url()).is_none_or(|(frame, page)| site::same_site(frame, page))
    }

    /// For a link to a place on this page, that place.
    fn jump_fragment(&self, node: NodeRef<'_>) -> Option<String> {
        let url = node.href().filter(|url| {
            node.in_main_frame() && self.snapshot.url().is_some_and(|page| site::same_document(url, page))
        })?;
        site::element_fragment(&url).map(sitegauge_core::text::percent_decoded)
    }

    fn action(&self, node: NodeRef<'_>, kind: ControlKind) -> Option<Action> {
        let wanted = self.wanted;
        let (asked, action) = match kind {
            ControlKind::Tab => (wanted.tabs || wanted.buttons, Action::Click),
            ControlKind::Navigation => (wanted.navigation, Action::Click),
            ControlKind::Button => (wanted.buttons || (wanted.media && looks_like_play(node)), Action::Click),
            ControlKind::Media => return wanted.media.then_some(Action::Play),
            ControlKind::Search => return wanted.search.then_some(Action::Search),
            ControlKind::Form => return wanted.forms.then(|| Action::Submit(Vec::new())),
            _ => (false, Action::Aim),
        };
        let looks_like_button = || node.classes().any(|class| has_phrase(class, &["btn", "button", "cta"]));
        let worth_aiming_at = wanted.cover && node.is_shown() && (kind != ControlKind::Link || looks_like_button());
        if asked { Some(action) } else { worth_aiming_at.then_some(Action::Aim) }
    }

    fn candidate(&self, node: NodeRef<'a>, kind: ControlKind, action: Action) -> Candidate {
        let (target, href) = (node.target(), node.href().filter(|_| !goes_nowhere(node)));
        let leads_here =
            href.as_ref().zip(self.snapshot.url()).is_some_and(|(href, page)| site::same_document(href, page));
        let in_furniture = node.ancestors().any(|outer| {
            let marks =
                || [outer.attr("class"), outer.attr("id")].into_iter().flatten().flat_map(str::split_ascii_whitespace);
            matches!(outer.role(), "navigation" | "banner" | "contentinfo")
                || (!matches!(outer.tag(), "body" | "html") && marks().any(|mark| FURNITURE.contains(&mark)))
        }) && !node.ancestors().any(|outer| outer.role() == "main");
        let at_rest = at_rest(node, &target.label, kind);
        let origin = self.snapshot.url().map(|url| url.origin().ascii_serialization());
        let shared_key = format!("{origin:?} {kind:?} {} {} {href:?}", target.selector, target.label);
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
        let is_empty_field = |other: &NodeRef<'_>| {
            matches!(other.input_type(), "text" | "search") && other.data().is_empty() && other.is_shown()
        };
        let mut candidate = Candidate {
            locator: Locator::of(node),
            via: Vec::new(),
            undo: neighbours()
                .find(|other| kind == ControlKind::Tab && other.role() == "tab" && is_selected(*other))
                .map(Locator::of),
            field: neighbours()
                .find(is_empty_field)
                .filter(|_| kind == ControlKind::Button && neighbours().count() < 12)
                .map(Locator::of),
            shape: format!("{kind:?} {} {}", node.tag(), node.attr("class").unwrap_or_default()),
            group: holder.unwrap_or(node).selector(),
            shared_key: (in_furniture && !leads_here && at_rest.is_none() && kind != ControlKind::Tab)
                .then_some(shared_key),
            is_allowed: node.self_and_ancestors().any(|outer| self.allowed.contains(&outer.index())),
            is_hidden: false,
            is_menu_item: node
                .ancestors()
                .take(4)
                .any(|outer| outer.role() == "menu" || outer.classes().any(|class| class.ends_with("-menu")))
                && !has_phrase(&target.label, &["close", "cancel", "done", "back"]),
            is_settled: false,
            control: Control {
                kind,
                viewport: self.viewport.clone(),
                promise: promise(node, kind),
                path: if kind == ControlKind::Tab { tab_path(node) } else { Vec::new() },
                plays: kind == ControlKind::Button && looks_like_play(node),
                outcome: Outcome::Untested("the run was cut short".into()),
                target,
                href,
                at_rest,
            },
            action,
        };
        if let Err(outcome) = self.prepare(node, &mut candidate) {
            candidate.settle(outcome);
        }
        candidate
    }

    /// Completes the plan for a control, or gives its outcome if it is not to be operated.
    fn prepare(&self, node: NodeRef<'a>, candidate: &mut Candidate) -> Result<(), Outcome> {
        let untested = |reason: &str| Outcome::Untested(reason.into());
        let mut operated = node;
        if let Action::Submit(fillings) = &mut candidate.action {
            (*fillings, operated) = forms::plan(node).map_err(Outcome::Untested)?;
            candidate.locator = Locator::of(operated);
            candidate.control.target.label =
                shorten(&node.attr("aria-label").map_or_else(|| operated.name(), String::from), 80);
        }
        if matches!(candidate.action, Action::Aim) {
            return if node.is_disabled() { Err(Outcome::Disabled) } else { Ok(()) };
        }
        if !candidate.is_allowed && !matches!(candidate.action, Action::Play) {
            self.visit.safe_mode.forbids_control(operated).map_or(Ok(()), |reason| Err(Outcome::Untested(reason)))?;
        }
        let is_heard =
            node.tag() == "audio" && (node.has_attr("src") || node.children().any(|child| child.tag() == "source"));
        if !is_heard && !operated.self_and_descendants().take(20).any(NodeRef::is_shown) {
            candidate.is_hidden = true;
            return Err(untested("it is hidden"));
        }
        match candidate.control.kind {
            // A form's button may be disabled until its fields are filled.
            ControlKind::Form => Ok(()),
            _ if node.is_disabled() || node.classes().any(|class| class == "disabled") => Err(Outcome::Disabled),
            ControlKind::Button
                if node.is_submit()
                    && node.form().is_some_and(|form| form.descendants().any(NodeRef::is_field))
                    && !candidate.is_allowed =>
            {
                candidate.action = Action::Aim;
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// A link whose address is only a placeholder, so that all it does is up to a script.
fn goes_nowhere(link: NodeRef<'_>) -> bool {
    let href = link.attr("href").unwrap_or_default().trim();
    matches!(href, "#" | "#!" | "#0") || href.get(..11).is_some_and(|scheme| scheme.eq_ignore_ascii_case("javascript:"))
}

fn kind_of(node: NodeRef<'_>) -> Option<ControlKind> {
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

fn looks_like_play(node: NodeRef<'_>) -> bool {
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

fn is_selected(node: NodeRef<'_>) -> bool {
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
fn at_rest(node: NodeRef<'_>, label: &str, kind: ControlKind) -> Option<String> {
    let marks =
        [node.attr("class"), node.attr("id"), node.attr("rel")].into_iter().flatten().collect::<Vec<_>>().join(" ");
    let is_short = label.split_whitespace().count() <= 3;
    let reason = match kind {
        _ if is_selected(node) => "it is the one that is selected",
        ControlKind::Navigation if has_phrase(&marks, &["brand", "logo"]) || has_phrase(label, &["home"]) => {
            "it stands for this page"
        }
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

/// The labels of the tabs whose panels hold this tab, outermost first.
fn tab_path(tab: NodeRef<'_>) -> Vec<String> {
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
fn promise(node: NodeRef<'_>, kind: ControlKind) -> String {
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
