//! Finds a page's main list and the controls that belong to it, and reads its items.

use std::collections::HashMap;

use sitegauge_core::evidence::{Item, Listing, blocks};
use sitegauge_core::steps::Place;
use sitegauge_core::text::{collapse, has_phrase};
use sitegauge_core::{NodeRef, Snapshot, Target, words};

use crate::forms::field::is_search_field;
use crate::forms::find::{holder_around, trigger};

const LEAST_ITEMS: usize = 3;
/// A longer list is not read whole, so nothing could be said of what it lacks.
const MOST_ITEMS: usize = 300;
const MOST_CELLS: usize = 30;
const MOST_SELECTORS: usize = 4;
/// Items within this width and height are the tags that filter a list, and no list themselves.
const LARGEST_TAG: (f64, f64) = (160.0, 40.0);
/// A longer text is a sentence, and no count.
const COUNT_LETTERS: usize = 50;

#[derive(Debug, Clone)]
pub struct List {
    /// The tags and first classes of an item and of the elements around it.
    kind: String,
    /// The positions of the elements around its controls.
    toolbars: Vec<String>,
    pub search: Option<(Place, Target)>,
    pub selectors: Vec<Selector>,
}

/// A control that offers filters or orders.
#[derive(Debug, Clone)]
pub enum Selector {
    Native(Place, Target, Vec<String>),
    Scripted(Place, Target),
    /// A row of buttons or tabs, of which the first keeps every item.
    Buttons(Vec<(Place, Target)>),
}

fn kind_of(item: NodeRef<'_>) -> String {
    let describe = |node: NodeRef<'_>| format!("{}.{}", node.tag(), node.classes().next().unwrap_or_default());
    let outer = item.ancestors().take(2).map(describe);
    std::iter::once(item.tag().to_owned()).chain(outer).collect::<Vec<_>>().join("<")
}

fn is_apart(node: NodeRef<'_>) -> bool {
    matches!(node.role(), "navigation" | "contentinfo" | "menu" | "listbox" | "tablist")
        || node.tag() == "thead"
        || node.attr_is("contenteditable", "true")
}

impl List {
    /// The largest list, with the element that holds its items, if it has any control.
    pub fn find(snapshot: &Snapshot) -> Option<(NodeRef<'_>, Self)> {
        let dialog = snapshot.elements().rfind(|node| node.is_dialog() && node.is_shown());
        let scope = dialog.or(snapshot.body())?;
        let holders =
            scope.descendants().filter(|node| node.is_element() && node.in_main_frame() && holds_items(*node));
        let holders: Vec<_> = holders.filter(|node| !node.self_and_ancestors().any(is_apart)).collect();
        let is_innermost = |holder: &&NodeRef<'_>| {
            let is_its_bulk = |inner: &NodeRef<'_>| inner.rect().area() * 2.0 > holder.rect().area();
            !holders.iter().any(|inner| inner != *holder && holder.contains(*inner) && is_its_bulk(inner))
        };
        let holder = *holders.iter().filter(is_innermost).max_by_key(|holder| holder.rect().area() as u64)?;
        let mut list =
            Self { kind: kind_of(items_in(holder).next()?), toolbars: Vec::new(), search: None, selectors: Vec::new() };
        let listing = list.read(snapshot);
        let is_in_a_form = |node: NodeRef<'_>| {
            let sends = |form: NodeRef<'_>| trigger(form).is_some_and(|button| words::SENDING.is_in(&button.name()));
            let loose = || {
                scope.descendants().filter_map(holder_around).any(|form| form.contains(node) && !form.contains(holder))
            };
            node.form().is_some_and(sends) || loose()
        };
        let before = scope.descendants().take_while(|node| *node != holder);
        for node in before.filter(|node| node.is_element() && node.is_shown() && !node.is_disabled()) {
            let found = || (Place::of(node), node.target());
            let options = || node.descendants().filter(|inner| inner.tag() == "option" && !inner.is_disabled());
            let text = |option: NodeRef<'_>| collapse(&option.descendants().map(NodeRef::data).collect::<String>());
            if is_search_field(node) || node.role() == "combobox" {
                let around = node.ancestors().take_while(|outer| !outer.contains(holder));
                list.toolbars.extend(around.map(NodeRef::position));
            }
            match node.role() {
                // A search that goes by something else than the name says so, and a combobox suggests.
                _ if is_search_field(node) => {
                    let is_by_name = !has_phrase(&node.name(), &["by"]) || words::NAMING.is_in(&node.name());
                    list.search =
                        Some(found()).filter(|_| is_by_name && node.role() != "combobox" && node.data().is_empty());
                }
                "combobox" if is_in_a_form(node) || node.ancestors().any(is_apart) => {}
                "combobox" if node.tag() == "select" => {
                    list.selectors.push(Selector::Native(found().0, found().1, options().map(text).collect()));
                }
                "combobox" if !node.is_field() => list.selectors.push(Selector::Scripted(found().0, found().1)),
                _ => list.selectors.extend(buttons_in(node, &listing)),
            }
        }
        list.selectors.truncate(MOST_SELECTORS);
        let is_whole = listing.items.len() <= MOST_ITEMS;
        (is_whole && (list.search.is_some() || !list.selectors.is_empty())).then_some((holder, list))
    }

    pub fn read(&self, snapshot: &Snapshot) -> Listing {
        let is_item =
            |node: &NodeRef<'_>| node.is_shown() && self.kind.starts_with(node.tag()) && kind_of(*node) == self.kind;
        let mut items: Vec<_> = snapshot.elements().filter(is_item).filter(|node| !is_placeholder(*node)).collect();
        // A grid system builds the row of the list's controls as it builds the list.
        items.retain(|item| item.parent().is_none_or(|holder| !self.toolbars.contains(&holder.position())));
        // Styles may place items in another order than the document's, and so in rows.
        if items.iter().all(|item| item.rect().x == items[0].rect().x) {
            items.sort_by(|a, b| a.rect().y.total_cmp(&b.rect().y));
        }
        let counts = numbers_around(snapshot, &items)
            .filter(|(block, text)| text.contains(char::is_alphabetic) && !block.is_interactive());
        Listing {
            counts: counts.map(|(block, text)| (block.position(), text)).collect(),
            items: items.into_iter().take(MOST_ITEMS + 1).map(item).collect(),
        }
    }
}

/// The short texts with a number in them that stand outside these items.
pub fn numbers_around<'a>(
    snapshot: &'a Snapshot,
    items: &[NodeRef<'_>],
) -> impl Iterator<Item = (NodeRef<'a>, String)> + use<'a> {
    let outside = snapshot.nodes().filter(|node| node.is_text() && !items.iter().any(|item| item.contains(*node)));
    blocks(outside).into_iter().filter(|(_, text)| text.len() < COUNT_LETTERS && text.contains(char::is_numeric))
}

fn items_in(holder: NodeRef<'_>) -> impl Iterator<Item = NodeRef<'_>> {
    holder.children().filter(|child| child.is_element() && child.is_shown())
}

/// Whether its children are many, built alike, and hold words and no fields to type in.
fn holds_items(holder: NodeRef<'_>) -> bool {
    let build = |item: NodeRef<'_>| {
        let first = item.children().find(|child| child.is_element());
        format!("{} {}", item.tag(), first.map_or("", NodeRef::tag))
    };
    let Some(first) = items_in(holder).next().filter(|_| items_in(holder).nth(LEAST_ITEMS - 1).is_some()) else {
        return false;
    };
    let is_content = |item: NodeRef<'_>| {
        let is_control = item.is_interactive() && !item.is_link();
        !is_control
            && !matches!(item.tag(), "td" | "th" | "p" | "span" | "label" | "option")
            && !item.shown_text().is_empty()
    };
    let is_typed = |node: NodeRef<'_>| matches!(node.input_type(), "text" | "search");
    let is_a_tag = |item: NodeRef<'_>| item.rect().width < LARGEST_TAG.0 && item.rect().height < LARGEST_TAG.1;
    items_in(holder).all(|item| build(item) == build(first) && is_content(item))
        && !items_in(holder).all(is_a_tag)
        && !holder.descendants().any(is_typed)
}

/// A table's one wide cell that says that there is nothing.
fn is_placeholder(row: NodeRef<'_>) -> bool {
    row.children().any(|cell| cell.has_attr("colspan")) && row.children().filter(|cell| cell.is_element()).count() == 1
}

fn item(node: NodeRef<'_>) -> Item {
    let mut cells: Vec<(NodeRef<'_>, String)> = Vec::new();
    for text in node.descendants().filter(|inner| inner.is_text() && inner.is_shown()) {
        match cells.last_mut() {
            Some((element, words)) if *element == text.element() && *element != node => words.push_str(text.data()),
            _ => cells.push((text.element(), text.data().into())),
        }
    }
    cells.retain(|cell| {
        cell.1.contains(char::is_alphanumeric) && !cell.0.self_and_ancestors().take(2).any(|it| it.tag() == "button")
    });
    let heading = node.descendants().find(|inner| inner.heading_level().is_some()).map(NodeRef::shown_text);
    let first_words = cells.iter().find(|cell| cell.1.chars().filter(|letter| letter.is_alphabetic()).count() > 2);
    let name = heading.or(first_words.map(|cell| collapse(&cell.1))).unwrap_or_default();
    let mut times: HashMap<String, usize> = HashMap::new();
    let keyed = cells.iter().take(MOST_CELLS).map(|(element, text)| {
        let path: Vec<_> = element.self_and_ancestors().take_while(|outer| *outer != node).map(NodeRef::tag).collect();
        let nth = times.entry(path.join("<")).and_modify(|nth| *nth += 1).or_default();
        (format!("{} {nth}", path.join("<")), collapse(text))
    });
    Item { name, cells: keyed.collect() }
}

/// The buttons in an element, if the first keeps every item and another names a value that items show.
fn buttons_in(holder: NodeRef<'_>, listing: &Listing) -> Option<Selector> {
    let is_chip = |node: &NodeRef<'_>| node.listens() && !node.is_link() && !node.is_field();
    let is_button =
        |node: &NodeRef<'_>| (matches!(node.role(), "button" | "tab" | "radio") || is_chip(node)) && node.is_shown();
    let buttons: Vec<_> = holder.children().filter(is_button).collect();
    let names_a_value = |button: &NodeRef<'_>| listing.items.iter().any(|item| item.has_cell(&button.name()));
    let is_a_filter = words::EVERYTHING.is_in(&buttons.first()?.name()) && buttons.iter().skip(1).any(names_a_value);
    is_a_filter.then(|| Selector::Buttons(buttons.iter().map(|button| (Place::of(*button), button.target())).collect()))
}
