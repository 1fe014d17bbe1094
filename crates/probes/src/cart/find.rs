//! Finds the parts of a shop in a snapshot: what adds to the cart, what opens it, its lines and the way to the checkout.

use sitegauge_core::evidence::blocks;
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::{NodeRef, Snapshot, words};

use crate::forms::find::Form;
use crate::forms::harmless;
use crate::removal;

/// How far above a button its product is looked for, and above a name its line.
const LEVELS: usize = 6;
/// A larger element is the whole cart, or more.
const LINE_NODES: usize = 200;
const SHORTEST_NAME: usize = 3;

/// Something that a page lets a visitor put into the cart.
#[derive(Debug, Clone)]
pub struct Offer {
    /// The choices that it needs, and the click.
    pub steps: Vec<Step>,
    /// The texts around its button, of which one is its name.
    texts: Vec<String>,
}

fn controls(snapshot: &Snapshot) -> impl Iterator<Item = NodeRef<'_>> {
    let is_usable = |node: &NodeRef<'_>| node.in_main_frame() && node.is_shown() && !node.is_disabled();
    snapshot.elements().filter(|node| matches!(node.role(), "button" | "link")).filter(is_usable)
}

fn adds(control: NodeRef<'_>) -> bool {
    let name = control.name();
    words::BUYING.is_in(&name) && words::CART.is_in(&name)
}

/// Whether it lies within a page's content, and is not the whole of it.
fn is_content(node: NodeRef<'_>) -> bool {
    node.tag() != "body"
        && !node.self_and_descendants().any(|it| matches!(it.role(), "banner" | "main" | "contentinfo"))
}

/// The same step for a later load, on which many controls may have its name.
pub fn by_selector(mut step: Step) -> Step {
    step.fallbacks.extend(step.place.take().map(|place| format!("css={}", place.selector)));
    step
}

impl Offer {
    /// A page's first.
    pub fn of(snapshot: &Snapshot, safe_mode: &SafeMode) -> Option<Self> {
        let button =
            controls(snapshot).find(|control| adds(*control) && safe_mode.forbids_control(*control).is_none())?;
        let is_its_own = |outer: &NodeRef<'_>| {
            is_content(*outer) && !outer.descendants().any(|it| it != button && it.is_interactive() && adds(it))
        };
        let product = button.ancestors().take(LEVELS).take_while(is_its_own).last()?;
        let choices = Form::sent_by(button).map(|form| harmless::steps_for(&form, safe_mode)).unwrap_or_default();
        Some(Self {
            steps: choices.into_iter().chain([Place::of(button).click()]).map(by_selector).collect(),
            texts: blocks(product.descendants()).into_iter().map(|block| block.1).collect(),
        })
    }

    /// Its name, if a cart shows with a line for it.
    pub fn name_in(&self, snapshot: &Snapshot) -> Option<String> {
        let starts_a_line = |text: &&String| {
            let is_wordy =
                |line: &&String| line.chars().filter(|letter| letter.is_alphabetic()).count() >= SHORTEST_NAME;
            let lines = line_of(snapshot, text).map(crate::forms::echo::lines_of).unwrap_or_default();
            lines.iter().find(is_wordy) == Some(text)
        };
        self.texts.iter().find(starts_a_line).cloned()
    }
}

/// The line of a cart that has this name, and a button that removes it. A product's own card may have both too.
pub fn line_of<'a>(snapshot: &'a Snapshot, name: &str) -> Option<NodeRef<'a>> {
    let is_small = |outer: &NodeRef<'_>| outer.descendants().nth(LINE_NODES).is_none() && is_content(*outer);
    let sells = |outer: &NodeRef<'_>| outer.descendants().any(|it| it.is_interactive() && adds(it));
    let mut named = blocks(snapshot.nodes()).into_iter().filter(|(_, text)| text == name);
    named.find_map(|(block, _)| {
        let mut around = block.self_and_ancestors().take(LEVELS).take_while(|outer| is_small(outer) && !sells(outer));
        around.find(|outer| removal::button_of(*outer).is_some())
    })
}

/// The control that opens the cart, known by its name, its address or its icon.
pub fn link(snapshot: &Snapshot) -> Option<NodeRef<'_>> {
    controls(snapshot).find(|control| {
        let name = control.name();
        let classes = control.self_and_descendants().take(6).filter_map(|part| part.attr("class"));
        let mut marks = classes.chain(control.attr("href")).filter(|_| !name.contains(char::is_alphabetic));
        let is_an_action = words::DESTRUCTIVE.is_in(&name) || words::RESETTING.is_in(&name);
        !is_an_action && (words::CART.is_in(&name) || marks.any(|mark| words::CART.is_in(mark)))
    })
}

/// The digits on that control, on a badge that stands alone beside it, or in its name.
pub fn badge(link: NodeRef<'_>) -> String {
    let own = link.shown_text();
    let beside = link.parent().map(|outer| outer.shown_text().replacen(&own, "", 1)).unwrap_or_default();
    let is_alone = link.parent().is_some_and(|outer| !outer.descendants().any(|it| it != link && it.is_interactive()));
    let beside = Some(beside).filter(|text| is_alone && !text.contains(char::is_alphabetic)).unwrap_or_default();
    let mut digits =
        [own, beside, link.name()].into_iter().map(|text| text.replace(|it: char| !it.is_ascii_digit(), ""));
    digits.find(|digits| !digits.is_empty()).unwrap_or_default()
}

/// The field with a line's quantity.
pub fn quantity(line: NodeRef<'_>) -> Option<NodeRef<'_>> {
    line.descendants().find(|node| node.input_type() == "number" && node.is_shown() && !node.is_disabled())
}

/// The step that puts a number in that field.
pub fn setting(quantity: NodeRef<'_>, number: i64) -> Step {
    let field = Place::of(quantity);
    Step::fill(field.locator(), number.to_string()).at(field)
}

/// The step that raises a line's quantity by one.
pub fn raising(line: NodeRef<'_>) -> Option<Step> {
    let raises = |button: &NodeRef<'_>| {
        let mut classes = button.self_and_descendants().filter_map(|part| part.attr("class"));
        words::is_forward(&button.name()) || classes.any(|class| sitegauge_core::text::has_phrase(class, &["plus"]))
    };
    let mut buttons =
        line.descendants().filter(|node| node.role() == "button" && node.is_shown() && !node.is_disabled());
    let by_typing =
        || quantity(line).and_then(|field| Some(setting(field, field.data().parse::<i64>().ok()?.checked_add(1)?)));
    buttons.find(raises).map(|button| Place::of(button).click()).or_else(by_typing)
}

/// The control that leads from the cart to the checkout. A drawer with a cart is drawn last.
pub fn checkout(snapshot: &Snapshot) -> Option<NodeRef<'_>> {
    let leads_there = |control: &NodeRef<'_>| {
        let name = control.name();
        let is_named_so = words::CHECKOUT.is_in(&name) || words::DESTRUCTIVE_ALONE.whole(&name).is_some();
        is_named_so && !control.ancestors().any(|outer| outer.role() == "contentinfo")
    };
    controls(snapshot).filter(leads_there).last()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(html: &str) -> Snapshot {
        sitegauge_engine_http::parse_html(html, &"https://example.com/".parse().unwrap()).unwrap()
    }

    #[test]
    fn an_offer_is_known_again_as_a_line_of_the_cart() {
        let card = |name| format!("<li><p>Garden</p><p>{name}</p><button>Add to cart</button>");
        let offer =
            Offer::of(&page(&format!("<ul>{}{}</ul>", card("Spade"), card("Rake"))), &SafeMode::default().buying(true))
                .unwrap();
        let line = |name| format!("<li><p>{name}</p><p>Garden</p><button>Remove</button>");
        assert_eq!(offer.name_in(&page(&(line("Rake") + &line("Spade")))).as_deref(), Some("Spade"));
        assert_eq!(offer.name_in(&page(&line("Rake"))), None);
        assert_eq!(offer.name_in(&page("<li><p>Spade</p><button>Add to cart</button><button>Delete</button>")), None);
    }

    #[test]
    fn the_link_to_a_cart_has_a_badge() {
        for (html, digits) in [
            ("<a href=/c>Cart <b>3</b></a>", Some("3")),
            ("<p><button><i class=fa-shopping-cart></i></button><b>12</b></p>", Some("12")),
            ("<p><a href=/cart aria-label='Basket, 2 items'></a><a href=/>Top 10</a></p>", Some("2")),
            ("<p>Free delivery over £50 <a href=/c>View basket</a></p>", Some("")),
            ("<button>Add to cart</button><button>Empty cart</button>", None),
        ] {
            assert_eq!(link(&page(html)).map(badge).as_deref(), digits, "{html}");
        }
    }
}
