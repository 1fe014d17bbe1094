//! Finds the one tag under the root that fits an element by its id, classes, attributes and words.

use std::sync::Arc;

use crate::element::Element;
use crate::markup::has_word;
use crate::tags::{self, Attribute, Tag};
use crate::tree::{MARKUP_ENDINGS, Tree, ending};
use crate::wording::{Wording, letters};

/// What a tag earns for each thing that it shares with an element. One telling sign is enough to name it.
const TELLING: u32 = 6;
const ID: u32 = 10;
const CLASS: u32 = 2;
const SLIGHT: u32 = 1;
/// The best tag must be this far ahead of the next, or the texts around the element decide.
const LEAD: u32 = 3;
/// With fewer fixed letters than this, a wording fits by chance.
const FEWEST_LETTERS: usize = 3;
/// With this many it does not, however much its gaps hold.
const ENOUGH_LETTERS: usize = 12;

/// Attributes whose value picks an element out, as do all that start with `data-`.
const TELLING_ATTRIBUTES: [&str; 11] =
    ["name", "href", "to", "src", "alt", "aria-label", "aria-controls", "placeholder", "title", "for", "action"];
/// Attributes that neither a build nor a script is likely to change.
const LASTING_ATTRIBUTES: [&str; 5] = ["id", "name", "alt", "placeholder", "for"];
/// How the names of components that are controls end, and how their attributes start.
const CONTROL_NAMES: [&str; 8] = ["button", "btn", "link", "tab", "item", "chip", "trigger", "toggle"];
const CONTROL_ATTRIBUTES: [&str; 5] = ["on", "@", "v-on", "href", "to"];
/// Parts of the paths of files that are not served.
const NOT_SERVED: [&str; 7] =
    [".test.", ".spec.", ".stories.", "__tests__/", "vendor/", "coverage/", "bower_components/"];
/// A line of this length comes from a minifier.
const MINIFIED_LINE: usize = 2000;

/// A file, with its tags.
pub struct Template {
    pub file: String,
    pub text: Arc<str>,
    pub tags: Vec<Tag>,
}

impl Template {
    pub fn new(file: String, text: Arc<str>) -> Self {
        Self { tags: tags::read(&file, &text), file, text }
    }
}

/// The files under the root that may have rendered a page.
pub struct Templates(Vec<Arc<Template>>);

impl Templates {
    pub fn of(tree: &Tree) -> Self {
        let files = tree.written(&MARKUP_ENDINGS).into_iter().filter(|(file, text)| is_template(file, text));
        Self(files.map(|(file, text)| Arc::new(Template::new(file, text))).collect())
    }

    pub fn all(&self) -> &[Arc<Template>] {
        &self.0
    }

    /// The file, and the position among its tags.
    pub fn find(&self, element: &Element<'_>) -> Option<(Arc<Template>, usize)> {
        let (template, index, fit) = best(&self.0, element, TELLING)?;
        // Words that stand in a list of strings too may have come from there, through any tag.
        let is_quoted = |other: &Arc<Template>| {
            let own = template.tags[index].content.clone().filter(|_| Arc::ptr_eq(other, &template));
            quotations(&other.text, &element.text).any(|at| !own.as_ref().is_some_and(|own| own.contains(&at)))
        };
        let rests_on_words = fit.points - fit.for_text < TELLING / 2;
        (!rests_on_words || !self.0.iter().any(is_quoted)).then_some((template, index))
    }
}

/// The tag of an element that is known to come from this file, where any sign will do.
pub fn find_within(template: &Arc<Template>, element: &Element<'_>) -> Option<usize> {
    best(std::slice::from_ref(template), element, SLIGHT).map(|found| found.1)
}

/// A finished page renders no other, and a bundle is nobody's source.
fn is_template(file: &str, text: &str) -> bool {
    let is_bundle = || text.contains("//# sourceMappingURL=") || text.lines().any(|line| line.len() > MINIFIED_LINE);
    let is_finished = || text.contains("</html>") && !["{{", "{%", "<%", "<?"].iter().any(|mark| text.contains(mark));
    !NOT_SERVED.iter().any(|part| file.contains(part))
        && match ending(file) {
            "js" => !is_bundle(),
            "html" | "htm" => !is_finished(),
            _ => true,
        }
}

/// Where `words` stand as a whole string of a script.
fn quotations<'a>(text: &'a str, words: &'a str) -> impl Iterator<Item = usize> + 'a {
    let places = (!words.is_empty()).then(|| text.match_indices(words)).into_iter().flatten().map(|found| found.0);
    places.filter(move |at| {
        let before = text[..*at].strip_suffix(['"', '\'', '`']);
        // After an equals sign it is an attribute, whose tag had its own chance.
        before.is_some_and(|before| !before.ends_with('=')) && text[at + words.len()..].starts_with(['"', '\'', '`'])
    })
}

#[derive(Clone, Copy)]
struct Fit {
    points: u32,
    /// Those of them that its text earned.
    for_text: u32,
}

fn best(templates: &[Arc<Template>], element: &Element<'_>, least: u32) -> Option<(Arc<Template>, usize, Fit)> {
    let mut fits = Vec::new();
    for template in templates {
        let tags = template.tags.iter().enumerate();
        fits.extend(tags.filter_map(|(index, tag)| Some((template, index, fit(&template.text, tag, element)?))));
    }
    let most = fits.iter().map(|entry| entry.2.points).max().filter(|most| *most >= least)?;
    fits.retain(|entry| entry.2.points + LEAD.min(least) > most);
    if fits.len() > 1 {
        let neighbours = element.neighbours();
        let shared = |template: &Template| neighbours.iter().filter(|text| template.text.contains(**text)).count();
        let most_shared = fits.iter().map(|entry| shared(entry.0)).max()?;
        fits.retain(|entry| shared(entry.0) == most_shared);
    }
    match fits[..] {
        [(template, index, fit)] if fit.points >= least => Some((template.clone(), index, fit)),
        _ => None,
    }
}

/// None if the tag cannot have rendered the element.
fn fit(source: &str, tag: &Tag, element: &Element<'_>) -> Option<Fit> {
    let is_same_tag = tag.name.eq_ignore_ascii_case(element.tag) && !tag.name.starts_with(char::is_uppercase);
    if !is_same_tag && !tag.is_component() {
        return None;
    }
    let for_text =
        if is_same_tag { for_text(source, tag, element)? } else { for_component_text(source, tag, element)? };
    let mut points = for_text + for_classes(source, tag, element, is_same_tag)? + u32::from(is_same_tag) * SLIGHT;
    for attribute in tag.attributes.iter().filter(|attribute| attribute.name != "class") {
        points += for_attribute(attribute, element, is_same_tag)?;
    }
    (points > 0).then_some(Fit { points, for_text })
}

fn for_wording(wording: &Wording, letters: &str) -> u32 {
    let length = wording.length();
    let says_enough = length >= ENOUGH_LETTERS || (length >= FEWEST_LETTERS && length * 2 >= letters.chars().count());
    match says_enough && wording.can_give(letters) {
        true if wording.is_fixed() => TELLING + SLIGHT,
        true => TELLING,
        false => 0,
    }
}

/// For a text that an expression chooses or translates, as in `{saved ? "Saved" : "Save"}`.
fn for_quoted_text(source: &str, tag: &Tag, element: &Element<'_>) -> u32 {
    let is_quoted = tag.content.clone().is_some_and(|content| quotations(&source[content], &element.text).count() > 0);
    u32::from(is_quoted && element.words.len() >= FEWEST_LETTERS) * TELLING
}

fn for_text(source: &str, tag: &Tag, element: &Element<'_>) -> Option<u32> {
    let text = &tag.all_text;
    // The label of a finding need not be its element's text.
    let is_known = element.node.is_some() && !element.is_field;
    if is_known && text.is_fixed() && text.length() > 0 && !text.can_give(&element.words) {
        return None;
    }
    Some(for_wording(text, &element.words).max(for_quoted_text(source, tag, element)))
}

/// A component's words tell only of the element that shows them, and not of the wrappers around it.
fn for_component_text(source: &str, tag: &Tag, element: &Element<'_>) -> Option<u32> {
    let is_label = |attribute: &&Attribute| attribute.name.ends_with("label") && attribute.name != "aria-label";
    if element.is_field {
        let labels = tag.attributes.iter().filter(is_label);
        return Some(labels.map(|label| for_wording(&label.value, &element.name)).max().unwrap_or_default());
    }
    let text = &tag.own_text;
    if text.is_fixed() && text.length() > 0 && !text.can_give(&element.words) {
        return None;
    }
    let may_show_them = if element.is_control { is_control(tag) } else { element.has_own_text };
    let given = tag.attributes.iter().filter(|attribute| is_label(attribute) || is_caption(&attribute.name));
    let wordings = given.map(|attribute| &attribute.value).chain([text]);
    let points = wordings.map(|wording| for_wording(wording, &element.words)).max().unwrap_or_default();
    Some(u32::from(may_show_them) * points.max(for_quoted_text(source, tag, element)))
}

fn is_caption(attribute: &str) -> bool {
    ["title", "text", "primary", "secondary", "description", "message"].iter().any(|end| attribute.ends_with(end))
}

fn is_control(component: &Tag) -> bool {
    let name = component.name.to_lowercase();
    let acts = |attribute: &Attribute| CONTROL_ATTRIBUTES.iter().any(|start| attribute.name.starts_with(start));
    CONTROL_NAMES.iter().any(|end| name.ends_with(end)) || component.attributes.iter().any(acts)
}

fn for_classes(source: &str, tag: &Tag, element: &Element<'_>, is_same_tag: bool) -> Option<u32> {
    let lists = || tag.attributes.iter().filter(|attribute| attribute.name == "class");
    let written = |list: &Attribute| &source[list.written.clone()];
    let mut required = lists()
        .filter(|list| list.value.is_fixed())
        .flat_map(|list| written(list).trim_matches(['"', '\'', '{', '}', '`']).split_ascii_whitespace());
    if element.node.is_some() && required.any(|class| element.classes().all(|own| own != class)) {
        return None;
    }
    // A CSS module turns `styles.card` into a name such as `_card_1x2y3_1`.
    let is_from_module = |list: &str, class: &str| {
        let mut parts = class.split('_').filter(|part| class.contains('_') && part.len() >= FEWEST_LETTERS);
        parts.any(|part| {
            list.split('.').skip(1).any(|member| member.split(['}', ',', ')', ' ', '"']).next() == Some(part))
        })
    };
    let is_written =
        |class: &&str| lists().map(written).any(|list| has_word(list, class) || is_from_module(list, class));
    let shared = element.classes().filter(is_written).count();
    // A tag that accounts for few of the element's classes is another one with a common class.
    let accounts_for_most = shared * 2 > element.classes().count();
    let points = (shared as u32 * CLASS).min(TELLING + CLASS);
    Some(if accounts_for_most && is_same_tag { points + SLIGHT } else { points.min(TELLING / 2) })
}

fn for_attribute(attribute: &Attribute, element: &Element<'_>, is_same_tag: bool) -> Option<u32> {
    let name = attribute.name.as_str();
    let own = element.attribute(if name == "to" { "href" } else { name }).map(letters);
    if !own.as_ref().is_some_and(|own| attribute.value.can_give(own)) {
        let is_lasting = LASTING_ATTRIBUTES.contains(&name) && attribute.value.is_fixed();
        return (!is_same_tag || !is_lasting || element.node.is_none()).then_some(0);
    }
    let tells = own.is_some_and(|own| for_wording(&attribute.value, &own) > 0);
    let is_switch = matches!(name.rsplit('-').next(), Some("toggle" | "dismiss" | "state" | "slot"));
    Some(match name {
        "id" if attribute.value.is_fixed() => ID,
        "id" if tells => TELLING,
        _ if tells && (TELLING_ATTRIBUTES.contains(&name) || (name.starts_with("data-") && !is_switch)) => TELLING,
        _ => u32::from(attribute.value.is_fixed()) * SLIGHT,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the element marked `here` in `page` is found among these files.
    fn place(files: &[(&str, &str)], page: &str) -> Option<String> {
        let templates = files.iter().map(|(file, text)| Arc::new(Template::new((*file).into(), (*text).into())));
        let snapshot = sitegauge_engine_http::parse_html(page, &"http://localhost/".parse().unwrap()).unwrap();
        let node = snapshot.elements().find(|node| node.has_attr("here")).unwrap();
        let (template, index) = Templates(templates.collect()).find(&node.into())?;
        Some(format!("{}:{}", template.file, template.tags[index].line))
    }

    #[test]
    fn a_component_is_found_by_its_words_its_label_or_its_name() {
        let form = "<Actions>\n<Button>Cancel</Button></Actions>\n<Select label=\"Language\">\n<MenuItem>English</MenuItem></Select>\n\
                    <Field name=\"title\" />\n<Text>Pays ${a * 12} a year on the {plan} plan.</Text>";
        for (page, line) in [
            ("<button here class=css-1><span>CANCEL</span></button>", Some(2)),
            ("<div here><button>Cancel</button></div>", None),
            ("<div here role=combobox aria-label=Language>English</div>", Some(3)),
            ("<input here name=title>", Some(5)),
            ("<p here>Pays $NaN a year on the undefined plan.</p>", Some(6)),
            ("<p here>Something else</p>", None),
        ] {
            assert_eq!(place(&[("a.jsx", form)], page), line.map(|line| format!("a.jsx:{line}")), "{page}");
        }
    }

    #[test]
    fn twins_are_told_apart_by_the_texts_around_them_or_not_at_all() {
        let files = [("a.vue", "<h2>Rename plot</h2>\n<button>Cancel</button>"), ("b.vue", "<button>Cancel</button>")];
        assert_eq!(place(&files, "<h2>Rename plot</h2><button here>Cancel</button>").unwrap(), "a.vue:2");
        assert_eq!(place(&files, "<button here>Cancel</button>"), None);
    }

    #[test]
    fn words_that_are_also_data_and_one_common_class_name_nothing() {
        let files = [("a.jsx", "<Title>Projects</Title>\n<b className=\"quiet\">{x}</b>"), ("nav.js", "['Projects']")];
        assert_eq!(place(&files, "<span here>Projects</span>"), None);
        assert_eq!(place(&files, "<b here class='quiet big'>Plots</b>"), None);
    }
}
