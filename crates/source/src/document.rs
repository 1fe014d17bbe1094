//! Pairs the elements of a page with those of the HTML that it was parsed from, whatever scripts have done since.

use std::collections::HashMap;

use html5gum::{DefaultEmitter, Token, Tokenizer};
use sitegauge_core::{NodeRef, Snapshot};
use sitegauge_engine_http::parse_html;
use url::Url;

use crate::element::{is_prose, text_of};
use crate::tree::Lines;
use crate::wording::letters;

/// Put into each tag before parsing, so that positions survive whatever the parser implies, closes or moves.
const LINE: &str = "data-sitegauge-line";
/// Attributes that say which element it is, and that scripts mostly leave alone.
const MARKS: [&str; 7] = ["id", "class", "name", "type", "href", "src", "for"];
/// How much of an element's text tells it from its siblings.
const TELLING_LETTERS: usize = 200;
const TEMPLATE_MARKS: [&str; 2] = ["{%", "{{"];

/// An HTML text, and what is known so far of how one page's elements pair with its own.
pub struct Document {
    written: Snapshot,
    /// From an element of the page to one of the text, by their indexes.
    pairs: HashMap<u32, Option<u32>>,
    /// For each parent that has been looked at, the pairs among its children.
    families: HashMap<u32, HashMap<u32, u32>>,
}

impl Document {
    pub fn parse(html: &str, url: &Url) -> Option<Self> {
        let written = parse_html(&with_lines(html), url).ok()?;
        Some(Self { written, pairs: HashMap::new(), families: HashMap::new() })
    }

    /// The share of its elements and texts that the page under `root` has too. A template of the page has none.
    pub fn likeness(&self, root: NodeRef<'_>) -> f64 {
        let has = |root: NodeRef<'_>, mark| root.descendants().any(|node| is_prose(node) && node.data().contains(mark));
        let Some(own_root) = self.written.root() else { return 0.0 };
        if TEMPLATE_MARKS.iter().any(|mark| has(own_root, *mark) && !has(root, *mark)) {
            return 0.0;
        }
        let sign = |node: NodeRef<'_>| if node.is_text() { letters(node.data()) } else { marks(node) };
        let in_page: std::collections::HashSet<_> = root.descendants().map(sign).collect();
        let own = own_root.descendants().filter(|node| node.has_attr(LINE) || is_prose(*node));
        let own: Vec<_> = own.map(sign).filter(|sign| !sign.is_empty()).collect();
        own.iter().filter(|sign| in_page.contains(*sign)).count() as f64 / own.len().max(1) as f64
    }

    /// The line on which an element's tag opens.
    pub fn line(&mut self, node: NodeRef<'_>) -> Option<u32> {
        self.counterpart(node)?.attr(LINE)?.parse().ok()
    }

    pub fn counterpart(&mut self, node: NodeRef<'_>) -> Option<NodeRef<'_>> {
        let root = node.self_and_ancestors().position(NodeRef::is_document_root)?;
        let lineage: Vec<_> = node.self_and_ancestors().take(root + 1).collect();
        let mut paired = Some(0);
        for step in lineage.into_iter().rev().skip(1) {
            if !self.pairs.contains_key(&step.index()) {
                let found =
                    self.by_id(step).or_else(|| self.among_siblings(step, paired?)).or_else(|| self.moved(step));
                self.pairs.insert(step.index(), found);
            }
            paired = *self.pairs.get(&step.index())?;
        }
        self.written.node(paired?)
    }

    fn by_id(&self, node: NodeRef<'_>) -> Option<u32> {
        let id = node.attr("id").filter(|id| node.by_id(id) == Some(node))?;
        self.written.root()?.by_id(id).filter(|own| own.tag() == node.tag()).map(NodeRef::index)
    }

    fn among_siblings(&mut self, node: NodeRef<'_>, written_parent: u32) -> Option<u32> {
        let parent = node.parent()?;
        let written = self.written.node(written_parent)?;
        self.families
            .entry(parent.index())
            .or_insert_with(|| pair_children(parent, written))
            .get(&node.index())
            .copied()
    }

    /// An element that a script has moved or wrapped is still known if it is the only one of its kind on both sides.
    fn moved(&self, node: NodeRef<'_>) -> Option<u32> {
        let sign = (marks(node), words(node));
        let only = |snapshot: &Snapshot| {
            let same_tag = snapshot.elements().filter(|other| other.tag() == node.tag());
            let mut same = same_tag.filter(|other| marks(*other) == sign.0 && words(*other) == sign.1);
            same.next().filter(|_| same.next().is_none()).map(NodeRef::index)
        };
        let is_bare = sign.0 == node.tag() && sign.1.is_empty();
        (!is_bare).then(|| only(&self.written)).flatten().filter(|_| only(node.snapshot()).is_some())
    }
}

fn with_lines(html: &str) -> String {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let lines = Lines::of(html);
    let mut marked = String::new();
    let mut copied = 0;
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        let Token::StartTag(tag) = token else { continue };
        let after_name = tag.span.start + 1 + tag.name.len();
        if let Some(before) = html.get(copied..after_name) {
            marked += &format!("{before} {LINE}=\"{}\" ", lines.at(tag.span.start));
            copied = after_name;
        }
    }
    marked + &html[copied..]
}

fn marks(node: NodeRef<'_>) -> String {
    let values = MARKS.iter().filter_map(|name| node.attr(name)).flat_map(str::split_ascii_whitespace);
    std::iter::once(node.tag()).chain(values).collect::<Vec<_>>().join(" ")
}

fn words(node: NodeRef<'_>) -> String {
    letters(&text_of(node)).chars().take(TELLING_LETTERS).collect()
}

/// Pairs by ever looser likeness. Children that are alike pair in their order, if both sides have as many of them.
fn pair_children(parent: NodeRef<'_>, written: NodeRef<'_>) -> HashMap<u32, u32> {
    let likenesses: [fn(NodeRef<'_>) -> Option<String>; 5] = [
        |node| Some(format!("{} {}", marks(node), words(node))),
        |node| Some(words(node)).filter(|words| !words.is_empty()),
        |node| Some(marks(node)),
        |node| node.classes().next().map(String::from),
        |_| Some(String::new()),
    ];
    let mut sides: [Vec<NodeRef<'_>>; 2] =
        [parent, written].map(|side| side.children().filter(|child| child.is_element()).collect());
    let mut pairs = HashMap::new();
    for likeness in likenesses {
        let mut groups: HashMap<_, [Vec<NodeRef<'_>>; 2]> = HashMap::new();
        for (side, nodes) in sides.iter().enumerate() {
            for (node, key) in nodes.iter().filter_map(|node| Some((*node, likeness(*node)?))) {
                groups.entry((node.tag(), key)).or_default()[side].push(node);
            }
        }
        let even = groups.into_values().filter(|[in_page, in_text]| in_page.len() == in_text.len());
        let found = even.flat_map(|[in_page, in_text]| in_page.into_iter().zip(in_text));
        pairs.extend(found.filter(|(node, own)| may_be(*node, *own)).map(|(node, own)| (node.index(), own.index())));
        let taken: std::collections::HashSet<_> = pairs.values().copied().collect();
        sides[0].retain(|node| !pairs.contains_key(&node.index()));
        sides[1].retain(|node| !taken.contains(&node.index()));
    }
    pairs
}

/// Scripts add ids and swap a class, but seldom take an id or all classes away.
fn may_be(node: NodeRef<'_>, written: NodeRef<'_>) -> bool {
    let keeps_id = written.attr("id").is_none_or(|id| node.attr("id") == Some(id));
    let keeps_a_class = written.classes().any(|class| node.classes().any(|own| own == class));
    keeps_id && (keeps_a_class || written.classes().next().is_none() || words(node) == words(written))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(written: &str, page: &str) -> Option<u32> {
        let url = "http://localhost/".parse().unwrap();
        let snapshot = parse_html(page, &url).unwrap();
        Document::parse(written, &url)?.line(snapshot.elements().find(|node| node.has_attr("here")).unwrap())
    }

    #[test]
    fn twins_keep_their_lines_among_what_a_script_added() {
        let written = "<script>'<p>'</script>\n<p>Plot\n<p\n>Plot<ul><li>a\n<li>a</ul>";
        assert_eq!(line(written, "<div></div><p>Plot<p here class=on>Plot<ul><li>a<li>a</ul>"), Some(3));
        assert_eq!(line(written, "<p>Plot<p>Plot<ul><li>a<li here>a</ul>"), Some(5));
        assert_eq!(line(written, "<p>Plot<p>Plot<ul><li here>a</ul>"), None, "either of the two may be gone");
        assert_eq!(line(written, "<p>Plot<p>Plot<button here>New</button>"), None);
    }

    #[test]
    fn a_cell_follows_its_row_through_wrapping_sorting_and_paging() {
        let written = "<table id=t>\n<tr><td>Bo<td>Leeks\n<tr><td>Cy<td>Leeks\n<tr><td>Al<td>Leeks</table>";
        let page = "<div><table id=t><tr class=odd><td>Al<td here>Leeks<tr class=even><td>Bo<td>Leeks</table></div>";
        assert_eq!(line(written, page), Some(4));
    }
}
