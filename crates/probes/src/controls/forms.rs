//! Which forms are harmless to try, and what to put in them.

use sitegauge_core::text::{Setting, has_phrase};
use sitegauge_core::{NodeRef, Snapshot};

use sitegauge_core::steps::{Place, Step};
use sitegauge_core::{libraries, words};

/// A word that no site has results for.
pub const NONSENSE: &str = "zqxjvkw";
/// Every value that is typed holds one of these, so that the wire guard knows a request that carries it.
pub const PROBE_VALUES: [&str; 4] = ["sitegauge", sitegauge_core::evidence::MARK, POSTCODE, PHONE];
pub const WORD: &str = "Sitegauge";
pub const POSTCODE: &str = "10001";
/// From the range that North America keeps for fiction.
pub const PHONE: &str = "2025550143";
const DATE: &str = "2031-01-15";
const SEARCH_WORDS: usize = 3;
/// How far above its button a wizard's step is looked for, and how many fields it has at most.
const STEP_DEPTH: usize = 6;
const MOST_FIELDS: usize = 12;

/// One field and its value. A checkbox, a radio button or a list gets its first choice.
#[derive(Debug, Clone)]
pub struct Filling {
    pub field: Place,
    pub value: &'static str,
    /// The name under which the form sends it.
    name: String,
}

/// What the form's own request must carry. A phone number is left out, since sites reformat it.
pub fn sent_fields(fillings: &[Filling]) -> Vec<(String, String)> {
    let typed = fillings.iter().filter(|filling| !filling.value.is_empty() && filling.value != PHONE);
    typed.map(|filling| (filling.name.clone(), filling.value.into())).collect()
}

/// Why a form that is harmless to try must still not reach the server.
pub fn forbids_sending(form: NodeRef<'_>, trigger: NodeRef<'_>, needs_naming: bool) -> Option<String> {
    let is_typed = |field: &NodeRef<'_>| field.is_field() && value_for(*field).is_some_and(|value| !value.is_empty());
    let is_prefilled = form.descendants().filter(is_typed).any(|field| !field.data().trim().is_empty());
    let headings = form.descendants().filter(|node| node.tag() == "legend" || node.role() == "heading");
    let address = form.url_attr("action").or_else(|| form.snapshot().url().cloned());
    let marks = ["id", "name", "aria-label"].into_iter().filter_map(|name| form.attr(name)).map(String::from);
    let mut marks =
        marks.chain(headings.map(NodeRef::text)).chain(address.map(|url| url.path().into())).chain([trigger.name()]);
    if is_prefilled {
        Some("safe mode: it is prefilled, so sending it would change what is stored".into())
    } else if marks.any(|mark| words::ACCOUNT_FORM.is_in(&mark)) {
        Some("safe mode: it seems to edit an account".into())
    } else {
        needs_naming
            .then(|| format!("safe mode: with credentials, only a form that {} names is sent", Setting("allow")))
    }
}

fn marks(field: NodeRef<'_>) -> String {
    let attributes = ["name", "id", "autocomplete", "placeholder"].into_iter().filter_map(|name| field.attr(name));
    attributes.fold(field.name(), |marks, value| format!("{marks} {value}"))
}

/// A field that is a search by type, role, name or placeholder.
pub fn is_search_field(node: NodeRef<'_>) -> bool {
    let by_name = || {
        matches!(node.attr("name"), Some("q" | "s" | "query"))
            || words::SEARCH.is_in(&marks(node))
            || node.ancestors().take(4).any(|outer| outer.role() == "search")
    };
    node.tag() == "input"
        && (node.role() == "searchbox" || node.input_type() == "search" || (node.input_type() == "text" && by_name()))
}

/// A few different words from the page's headings and lists, which its search is likely to know.
pub fn search_words(snapshot: &Snapshot) -> Vec<String> {
    let in_content = |node: &NodeRef<'_>| {
        !node.ancestors().any(|outer| matches!(outer.role(), "navigation" | "banner" | "contentinfo"))
    };
    let sources = snapshot
        .elements()
        .filter(|node| (node.role() == "heading" || matches!(node.tag(), "li" | "td")) && node.is_shown());
    let mut words: Vec<String> = Vec::new();
    for text in sources.filter(in_content).take(SEARCH_WORDS * 10).map(NodeRef::text) {
        let word = text
            .split(|letter: char| !letter.is_alphabetic())
            .find(|word| word.chars().count() > 3)
            .map(str::to_lowercase);
        words.extend(
            word.filter(|word| !words.contains(word) && words.len() < SEARCH_WORDS && !words::DESTRUCTIVE.is_in(word)),
        );
    }
    words
}

/// For a button that leads to a wizard's next step, the steps that fill the empty fields before it.
pub fn fill_before(button: NodeRef<'_>) -> Vec<Step> {
    let is_open =
        |node: &NodeRef<'_>| node.is_field() && node.is_shown() && !node.is_disabled() && !is_search_field(*node);
    let is_part = |outer: &NodeRef<'_>| !matches!(outer.tag(), "body" | "html");
    let mut holders = button.ancestors().take(STEP_DEPTH).take_while(is_part);
    let Some(holder) = holders.find(|outer| outer.descendants().any(|node| is_open(&node))) else { return Vec::new() };
    let fields: Vec<_> = holder.descendants().filter(is_open).collect();
    if fields.iter().any(is_secret) || fields.len() > MOST_FIELDS {
        return Vec::new();
    }
    let step = |field: NodeRef<'_>| {
        let place = Place::of(field);
        let is_empty = field.data().is_empty() && !field.has_attr("readonly");
        let step = match (field.tag(), field.input_type()) {
            ("select", _) => {
                let mut options = field.descendants().filter(|option| option.tag() == "option");
                let first = options.find(|option| !option.attr_is("value", "") && !option.is_disabled())?;
                Step::select(&place.label, first.descendants().map(NodeRef::data).collect::<String>().trim())
            }
            (_, "radio") => Step::check(&place.label),
            (_, "checkbox") => value_for(field).map(|_| Step::check(&place.label))?,
            _ if !is_empty || field.role() == "combobox" => return None,
            (_, "number") => Step::fill(&place.label, field.attr("min").unwrap_or("1")),
            (_, "date") => Step::fill(&place.label, field.attr("min").unwrap_or(DATE)),
            _ => Step::fill(&place.label, value_for(field)?),
        };
        Some(step.at(place))
    };
    fields.into_iter().filter_map(step).collect()
}

fn is_sensitive(field: &NodeRef<'_>) -> bool {
    field.input_type() == "password" || words::PAYMENT.is_in(&marks(*field))
}

/// Narrower, for values that are never sent: a library has cards too, and only a card's number is for paying.
fn is_secret(field: &NodeRef<'_>) -> bool {
    let marks = marks(*field);
    let others: Vec<_> = sitegauge_core::text::words(&marks).into_iter().filter(|word| word != "card").collect();
    field.input_type() == "password"
        || words::PAYMENT.is_in(&others.join(" "))
        || has_phrase(&marks, &["card number", "card no", "credit card"])
}

/// The fillings for a contact, newsletter or postcode form and what submits it, or why it is left alone.
pub fn plan(form: NodeRef<'_>) -> Result<(Vec<Filling>, NodeRef<'_>), String> {
    let fields: Vec<_> = form.descendants().filter(|node| node.is_field() && !node.is_disabled()).collect();
    let sensitive: Vec<_> = fields
        .iter()
        .filter(|field| is_sensitive(field))
        .map(|field| Some(field.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| field.describe()))
        .collect();
    if !sensitive.is_empty() {
        return Err(format!("safe mode: it has password or payment-like fields ({})", sensitive.join(", ")));
    }
    if form.descendants().any(|node| {
        node.attr("class").is_some_and(|class| libraries::CAPTCHA_MARKS.iter().any(|mark| class.contains(mark)))
    }) {
        return Err("safe mode: it has a captcha".into());
    }
    // A field that no visitor sees is a trap for robots, unless the whole form is out of sight.
    let is_seen = |field: &&NodeRef<'_>| {
        field.is_shown() || field.has_attr("required") || !form.descendants().any(NodeRef::is_shown)
    };
    let filled: Vec<_> = fields.iter().filter(is_seen).filter_map(|field| Some((*field, value_for(*field)?))).collect();
    let has = |test: &dyn Fn(&str) -> bool| filled.iter().any(|(_, value)| test(value));
    let (has_mail, has_message) =
        (has(&|value| value.contains('@')), filled.iter().any(|(field, _)| field.tag() == "textarea"));
    let typed = filled.iter().filter(|(_, value)| !value.is_empty()).count();
    let is_contact = has_message
        && typed <= 8
        && (has_mail || has(&|value| value == PHONE) || has_phrase(&form.text(), &["contact", "message"]));
    let is_newsletter_or_postcode = typed <= 3 && (has_mail || has(&|value| value == POSTCODE));
    let submit = form
        .descendants()
        .find(|node| node.is_submit())
        .or_else(|| form.descendants().rfind(|node| node.role() == "button"));
    let trigger = submit.or(filled.first().map(|filled| filled.0)).filter(|_| is_contact || is_newsletter_or_postcode);
    let trigger = trigger.ok_or("only contact, newsletter and postcode forms are tried")?;
    let filling = |(field, value): (NodeRef<'_>, _)| Filling {
        field: Place::of(field),
        value,
        name: field.attr("name").unwrap_or_default().into(),
    };
    Ok((filled.into_iter().map(filling).collect(), trigger))
}

fn value_for(field: NodeRef<'_>) -> Option<&'static str> {
    let marks = marks(field);
    Some(match (field.tag(), field.input_type()) {
        ("select", _) | (_, "checkbox" | "radio") => field.has_attr("required").then_some("")?,
        ("textarea", _) => "Sitegauge is testing this form. Please ignore this message.",
        (_, kind) if kind == "email" || has_phrase(&marks, &["email", "mail"]) => "sitegauge@example.com",
        _ if words::POSTCODE.is_in(&marks) => POSTCODE,
        (_, kind) if kind == "tel" || has_phrase(&marks, &["phone", "tel", "telephone"]) => PHONE,
        (_, "url") => "https://example.com/sitegauge",
        (_, "text") => WORD,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(fields: &str) -> Option<Vec<&'static str>> {
        let html = format!("<form>{fields}<button>Send</button></form>");
        let snapshot = sitegauge_engine_http::parse_html(&html, &"https://example.com/".parse().unwrap()).unwrap();
        let (fillings, _) = plan(snapshot.elements().find(|node| node.tag() == "form").unwrap()).ok()?;
        Some(fillings.iter().map(|filling| filling.value).collect())
    }

    #[test]
    fn only_harmless_forms_are_filled() {
        assert_eq!(values("<input type=email>").unwrap(), ["sitegauge@example.com"]);
        assert_eq!(values("<input name=zip>").unwrap(), [POSTCODE]);
        assert_eq!(values("<input type=email><input type=password>"), None);
        assert_eq!(values("<input type=email><input name=iban>"), None);
        assert_eq!(values("<input type=email><div class=g-recaptcha></div>"), None);
        assert_eq!(values("<input name=title>"), None);
    }
}
