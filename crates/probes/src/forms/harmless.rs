//! Fixed values for fields that are filled on the way to something else: a wizard's steps, and `--submit-forms`.

use sitegauge_core::evidence::MARK;
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::text::{Setting, has_phrase};
use sitegauge_core::{NodeRef, words};

use super::field::{Field, Widget, field};
use super::fill::plain_step;
use super::find::{Form, holder_around};
use super::values::{Meaning, PHONE, POSTCODE, Recipe, meaning};

/// Every text that is typed holds one of these, so that the wire guard knows a request that carries it.
pub const PROBE_VALUES: [&str; 4] = ["sitegauge", MARK, POSTCODE, PHONE];
const WORD: &str = "Sitegauge";
/// What is chosen in a list that a script draws, whose options are not known before it opens.
const FIRST_OPTION: &str = "css=:nth-child(1 of [role=option]:not([aria-disabled=true]))";
/// How far above its button a wizard's step is looked for, and how many fields it has at most.
const STEP_DEPTH: usize = 6;
const MOST_FIELDS: usize = 12;

/// A contact, newsletter or postcode form, ready to be sent.
#[derive(Debug, Clone)]
pub struct Submission {
    pub steps: Vec<Step>,
    /// What its request must carry, by name. A phone number is left out, since sites reformat it.
    pub sent: Vec<(String, String)>,
}

fn text_for(field: &Field) -> Option<&'static str> {
    Some(match meaning(field) {
        _ if !field.widget.is_typed() => return None,
        _ if field.widget == Widget::Area => "Sitegauge is testing this form. Please ignore this message.",
        Meaning::Mail => "sitegauge@example.com",
        Meaning::Postcode => POSTCODE,
        Meaning::Phone => PHONE,
        Meaning::Address => "https://example.com/sitegauge",
        Meaning::Word | Meaning::Free => WORD,
        Meaning::Money | Meaning::Count | Meaning::Day | Meaning::Time => return None,
    })
}

/// The steps that fill a form's empty fields, and make the choices that it needs.
pub fn steps_for(form: &Form, safe_mode: &SafeMode) -> Vec<Step> {
    let step = |(place, field): (usize, &Field)| match field.widget {
        Widget::Picker
            if field.attr("role") == Some("combobox") && (field.is_required || field.place.tag != "input") =>
        {
            Some(Step::select(&field.label, FIRST_OPTION).at(field.place.clone()))
        }
        Widget::Picker | Widget::Calendar | Widget::Choice | Widget::File => None,
        Widget::Checkbox if !field.is_required => None,
        _ if field.widget.is_typed() && !field.value.is_empty() => None,
        _ => {
            let fitting = || Recipe::default().value(form, place).map(|value| value.0);
            plain_step(field, text_for(field).map(String::from).or_else(fitting).as_deref())
        }
    };
    form.fields.iter().enumerate().filter(|(_, field)| field.is_harmless(safe_mode)).filter_map(step).collect()
}

/// For a button that leads to a wizard's next step, the steps that fill the fields before it. None for any other.
pub fn steps_before(button: NodeRef<'_>, safe_mode: &SafeMode) -> Option<Vec<Step>> {
    words::PROCEED.whole(&button.target().label)?;
    let is_part = |outer: &NodeRef<'_>| !matches!(outer.tag(), "body" | "html");
    let mut holders = button.ancestors().take(STEP_DEPTH).take_while(is_part);
    let holder = holders.find(|outer| outer.descendants().any(|node| field(node).is_some()));
    let form = holder.map(|holder| Form::within(holder, button));
    let is_safe = |form: &Form| form.fields.len() <= MOST_FIELDS && !form.fields.iter().any(is_secret);
    Some(
        form.filter(|form| form.refusal.is_none() && is_safe(form))
            .map(|form| steps_for(&form, safe_mode))
            .unwrap_or_default(),
    )
}

/// The steps that give a button something to act on: new values in the form that it sends, or a word in an empty field beside it.
pub fn steps_to_prime<'a>(
    button: NodeRef<'a>,
    neighbours: impl Iterator<Item = NodeRef<'a>>,
    safe_mode: &SafeMode,
) -> Vec<Step> {
    if let Some(mut form) = holder_around(button).and_then(Form::of).filter(|form| form.refusal.is_none()) {
        form.fields.iter_mut().for_each(|field| field.value.clear());
        // The first option of a script's list is not known, and may be an action.
        form.fields.retain(|field| field.widget != Widget::Picker);
        return steps_for(&form, safe_mode);
    }
    let near: Vec<_> = neighbours.take(MOST_FIELDS).collect();
    let is_empty = |node: &&NodeRef<'_>| {
        matches!(node.input_type(), "text" | "search") && node.data().is_empty() && node.is_shown()
    };
    let empty = near.iter().find(is_empty).filter(|_| near.len() < MOST_FIELDS).map(|field| Place::of(*field));
    Vec::from_iter(empty.map(|field| Step::fill(field.locator(), WORD).at(field)))
}

/// A library has cards too, and only a card's number is for paying.
fn is_secret(field: &Field) -> bool {
    let others: Vec<_> = sitegauge_core::text::words(&field.words).into_iter().filter(|word| word != "card").collect();
    words::PAYMENT.is_in(&others.join(" "))
}

impl Submission {
    /// None for any other kind of form.
    pub fn of(holder: NodeRef<'_>, safe_mode: &SafeMode) -> Option<Self> {
        let mut form = Form::of(holder).filter(|form| form.refusal.is_none())?;
        let may_pay = form.fields.iter().any(|field| words::PAYMENT.is_in(&field.words));
        form.fields.retain(|field| field.is_required || text_for(field).is_some());
        // A day or a number that it needs makes it a booking or an order.
        let may_book = form.fields.iter().any(|field| field.widget.is_typed() && text_for(field).is_none());
        let typed: Vec<_> = form.fields.iter().filter_map(|field| Some((field, text_for(field)?))).collect();
        let has = |wanted: Meaning| typed.iter().any(|(field, _)| meaning(field) == wanted);
        let names_a_sender =
            has(Meaning::Mail) || has(Meaning::Phone) || has_phrase(&holder.text(), &["contact", "message"]);
        let is_contact = typed.len() <= 8 && names_a_sender && typed.iter().any(|it| it.0.widget == Widget::Area);
        let is_newsletter_or_postcode = typed.len() <= 3 && (has(Meaning::Mail) || has(Meaning::Postcode));
        let telling = typed.iter().filter(|(_, text)| *text != PHONE);
        let sent = telling.map(|(field, text)| (field.attr("name").unwrap_or_default().into(), text.to_string()));
        ((is_contact || is_newsletter_or_postcode) && !may_pay && !may_book)
            .then(|| Self { steps: steps_for(&form, safe_mode), sent: sent.collect() })
    }
}

/// Why a form that is harmless to try must still not reach the server.
pub fn forbids_sending(form: NodeRef<'_>, trigger: NodeRef<'_>, needs_naming: bool) -> Option<String> {
    let is_prefilled = form.descendants().any(|node| node.role() == "textbox" && !node.data().trim().is_empty());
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

#[cfg(test)]
mod tests {
    use super::*;

    fn values(fields: &str) -> Option<Vec<String>> {
        let html = format!("<form>{fields}<button>Send</button></form>");
        let snapshot = sitegauge_engine_http::parse_html(&html, &"https://example.com/".parse().unwrap()).unwrap();
        let submission =
            Submission::of(snapshot.elements().find(|node| node.tag() == "form").unwrap(), &SafeMode::default())?;
        Some(submission.steps.into_iter().filter_map(|step| step.with).collect())
    }

    #[test]
    fn only_harmless_forms_are_filled() {
        assert_eq!(values("<input type=email>").unwrap(), ["sitegauge@example.com"]);
        assert_eq!(values("<input name=zip>").unwrap(), [POSTCODE]);
        assert_eq!(values("<input type=email><input type=password>"), None);
        assert_eq!(values("<input type=email><input name=iban>"), None);
        assert_eq!(values("<input type=email><div class=g-recaptcha></div>"), None);
        assert_eq!(values("<input name=title>"), None);
        assert_eq!(values("<input type=email><input type=date required>"), None);
        assert_eq!(values("<input type=email><input type=date>").unwrap(), ["sitegauge@example.com"]);
        assert_eq!(
            values("<input name=zip><select required><option value=''><option>Delete all</select>").unwrap(),
            [POSTCODE]
        );
    }
}
