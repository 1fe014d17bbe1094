//! A page's text as a reader meets it: paragraphs, headings and labels, each with its surroundings.

use sitegauge_core::{NodeRef, Rect, Snapshot};

/// What a node lies in.
#[derive(Clone, Copy, Default)]
pub struct Setting<'a> {
    /// Navigation, a banner or a footer.
    pub furniture: bool,
    /// A sidebar, a dialog or a frame.
    pub aside: bool,
    /// Code, a formula or a drawing.
    pub technical: bool,
    /// A caption, a label or a note, which is meant to be smaller than the text around it.
    pub small_print: bool,
    pub control: bool,
    pub heading: Option<u32>,
    /// The nearest `lang`.
    pub language: &'a str,
    /// The nearest element that starts its own lines.
    block: Option<NodeRef<'a>>,
}

impl<'a> Setting<'a> {
    /// The setting of each node, in document order.
    pub fn of_all(snapshot: &'a Snapshot) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for node in snapshot.nodes() {
            let outer = node.parent().and_then(|parent| all.get(parent.index() as usize)).copied().unwrap_or_default();
            all.push(if node.is_element() { outer.within(node) } else { outer });
        }
        all
    }

    fn within(self, element: NodeRef<'a>) -> Self {
        let (tag, role) = (element.tag(), element.role());
        let is_footer =
            tag == "footer" || element.attr_is("id", "footer") || element.classes().any(|name| name == "footer");
        Self {
            furniture: self.furniture || is_footer || matches!(role, "navigation" | "contentinfo" | "banner"),
            aside: self.aside || tag == "iframe" || matches!(role, "complementary" | "dialog" | "alertdialog"),
            technical: self.technical || matches!(tag, "pre" | "code" | "kbd" | "samp" | "math" | "svg"),
            small_print: self.small_print
                || matches!(tag, "small" | "sub" | "sup" | "figcaption" | "caption" | "label" | "legend" | "rt"),
            control: self.control || element.is_interactive(),
            heading: element.heading_level().or(self.heading),
            language: element.attr("lang").unwrap_or(self.language),
            block: if element.is_inline() { self.block } else { Some(element) },
        }
    }
}

/// Shown text that flows together, with no other block in between.
pub struct Block<'a> {
    pub element: NodeRef<'a>,
    /// Its longest text node, whose styles and setting stand for the whole.
    pub main: NodeRef<'a>,
    pub setting: Setting<'a>,
    /// With white space as in the markup.
    pub text: String,
    pub words: usize,
    nodes: Vec<NodeRef<'a>>,
}

/// Every block of a page, in document order.
pub fn blocks(snapshot: &Snapshot) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block<'_>> = Vec::new();
    for (node, setting) in snapshot.nodes().zip(Setting::of_all(snapshot)) {
        let is_gap = node.tag() == "br" || (node.is_text() && node.data().trim().is_empty());
        let Some(element) = setting.block.filter(|_| is_gap || (node.is_text() && node.is_shown())) else { continue };
        match blocks.last_mut() {
            Some(block) if is_gap => block.text.push(' '),
            Some(block) if block.element == element => block.add(node, setting),
            None if is_gap => {}
            _ => {
                let text = node.data().into();
                blocks.push(Block { element, main: node, setting, text, words: 0, nodes: vec![node] });
            }
        }
    }
    blocks.iter_mut().for_each(|block| block.words = count_words(&block.text));
    blocks
}

/// Chinese and Japanese have no spaces, and about two characters to a word.
fn count_words(text: &str) -> usize {
    let unspaced = text.chars().filter(|letter| matches!(letter, '\u{3040}'..='\u{9fff}')).count();
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count().max(unspaced / 2)
}

impl<'a> Block<'a> {
    fn add(&mut self, node: NodeRef<'a>, setting: Setting<'a>) {
        self.text.push_str(node.data());
        self.nodes.push(node);
        if node.data().trim().len() > self.main.data().trim().len() {
            self.main = node;
            self.setting = setting;
        }
    }

    /// Whether it is text to read, rather than a heading, a control, code or part of the page's frame.
    pub fn is_prose(&self) -> bool {
        let Setting { furniture, technical, control, heading, .. } = self.setting;
        // Many pages put their opening paragraph in the banner.
        let is_frame = furniture && !self.main.ancestors().any(|outer| outer.role() == "banner");
        !(is_frame || technical || control || heading.is_some())
    }

    /// The snapshot must hold `font-size`.
    pub fn font_size(&self) -> f64 {
        self.main.number("font-size").unwrap_or_default()
    }

    /// Characters as they are laid out, with white space collapsed.
    pub fn characters(&self) -> usize {
        self.text.split_whitespace().map(|word| word.chars().count() + 1).sum::<usize>().saturating_sub(1)
    }

    /// The box of each line.
    pub fn lines(&self) -> Vec<Rect> {
        let mut lines: Vec<Rect> = Vec::new();
        for piece in self.nodes.iter().flat_map(|node| node.lines()) {
            match lines.last_mut() {
                Some(line) if (line.y..line.bottom()).contains(&piece.center().y) => *line = line.union(*piece),
                _ => lines.push(*piece),
            }
        }
        lines
    }

    /// The box around all of its text.
    pub fn rect(&self) -> Rect {
        self.nodes.iter().map(|node| node.rect()).reduce(Rect::union).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::page;

    #[test]
    fn inline_markup_stays_in_its_block_and_other_blocks_end_it() {
        let evidence =
            page("<nav><a href=/>Home</a></nav><p>We <b>fix</b> <i>old</i> bikes<br>fast</p><pre>let x</pre>");
        let found = blocks(evidence.markup().unwrap());
        let summary: Vec<_> = found.iter().map(|block| (block.words, block.is_prose())).collect();
        assert_eq!(summary, [(1, false), (5, true), (2, false)]);
    }
}
