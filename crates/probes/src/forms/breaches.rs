//! Values that break a form's rules: those that its markup states, and those that only its words imply.

use sitegauge_core::evidence::Breach;
use sitegauge_core::text::has_phrase;
use sitegauge_core::words;

use super::field::{Field, Widget};
use super::find::Form;
use super::values::{Meaning, fits, meaning};

/// The most rules that are broken for one form.
const MOST_BREACHES: usize = 8;
/// How many of a form's numbers are made too small.
const NUMBERS: usize = 2;
const LONG_AGO: &str = "2001-02-10";
const FAR_AHEAD: &str = "2071-02-10";
/// Before each valid time of day.
const EARLY: &str = "09:15";
const NO_ADDRESS: &str = "no-address";

/// One wrong value.
pub struct Wrong<'a> {
    pub field: &'a Field,
    /// Empty for a field that is given nothing.
    pub text: String,
    pub breach: Breach,
}

/// One of each kind, the stated rules first.
pub fn of(form: &Form) -> Vec<Wrong<'_>> {
    let mut all =
        [absences(form), numbers(form), moments(form), shapes(form)].into_iter().flatten().collect::<Vec<_>>();
    all.sort_by_key(|wrong| !wrong.breach.is_stated);
    all.truncate(MOST_BREACHES);
    all
}

/// For a form that makes a thing which is told by its name, such as a category, the rule that no two are called the same.
pub fn repeat(form: &Form) -> Option<Breach> {
    let name = meaning_so(form, &[Meaning::Free]).next().filter(|field| field.widget == Widget::Text)?;
    let is_a_name = words::NAMING.is_in(&name.label) || form.values().len() == 1;
    let is_about_one = words::UNIQUE.is_in(&name.label) || words::UNIQUE.is_in(&form.trigger.label);
    let makes_one = !form.is_edit() && has_phrase(&form.trigger.label, &["add", "create", "save"]);
    let is_unique = is_a_name && is_about_one && makes_one;
    is_unique.then(|| wrong(name, "", "a name that is taken", false).breach)
}

fn wrong<'a>(field: &'a Field, text: impl ToString, what: &str, is_stated: bool) -> Wrong<'a> {
    Wrong { field, text: text.to_string(), breach: Breach { field: field.label.clone(), what: what.into(), is_stated } }
}

fn meaning_so<'a>(form: &'a Form, wanted: &'a [Meaning]) -> impl Iterator<Item = &'a Field> + Clone {
    form.fields.iter().filter(|field| field.widget.is_typed() && wanted.contains(&meaning(field)))
}

fn absences(form: &Form) -> Vec<Wrong<'_>> {
    let mut texts = meaning_so(form, &[Meaning::Free]);
    let is_its_name = |field: &&Field| field.widget == Widget::Text && words::NAMING.is_in(&field.words);
    let blank = match texts.clone().find(|field| field.is_required) {
        Some(field) => Some(wrong(field, "   ", "only spaces", true)),
        None => texts
            .next()
            .filter(|field| is_its_name(field) && !words::OPTIONAL.is_in(&field.words))
            .filter(|_| !form.fields.iter().any(|field| field.is_required))
            .map(|field| wrong(field, "", "an empty value", false)),
    };
    // With the attribute, the browser itself refuses the form.
    let is_only_marked = |field: &&Field| field.is_required && field.attr("required").is_none();
    // A native list may keep an earlier choice, which a snapshot does not show.
    let can_stay_empty =
        |field: &&Field| field.widget == Widget::Picker || (field.widget.is_typed() && meaning(field) != Meaning::Free);
    let empty = form.fields.iter().filter(is_only_marked).find(can_stay_empty);
    blank.into_iter().chain(empty.map(|field| wrong(field, "", "an empty value", true))).collect()
}

fn numbers(form: &Form) -> Vec<Wrong<'_>> {
    let numbers = meaning_so(form, &[Meaning::Money, Meaning::Count]);
    let past = |limit: &'static str, by: f64, what| {
        numbers.clone().filter_map(move |field| Some(wrong(field, field.number(limit)? + by, what, true)))
    };
    let is_an_amount = |field: &&Field| {
        let is_named_so = words::MONEY.is_in(&field.words) || words::QUANTITY.is_in(&field.words);
        is_named_so && field.attr("min").is_none() && !words::SIGNED.is_in(&field.words)
    };
    let negatives = numbers.clone().filter(is_an_amount).take(NUMBERS);
    let pairs = numbers.clone().zip(numbers.clone().skip(1));
    let is_a_range =
        |(least, most): &(&Field, &Field)| words::LEAST.is_in(&least.words) && words::MOST.is_in(&most.words);
    let inverted = pairs.filter(is_a_range).find(|(least, _)| least.attr("max").is_none());
    past("min", -5.0, "a number below its minimum")
        .take(NUMBERS)
        .chain(past("max", 5.0, "a number above its maximum").take(1))
        .chain(negatives.map(|field| wrong(field, -5, "a negative number", false)))
        .chain(inverted.map(|(least, _)| wrong(least, 900_000, "more than the maximum beside it", false)))
        .collect()
}

fn moments(form: &Form) -> Vec<Wrong<'_>> {
    let written = |field: &Field, day: &str| match field.widget {
        Widget::Input("date") => Some(day.to_owned()),
        Widget::Input("datetime-local") => Some(format!("{day}T{EARLY}")),
        Widget::Input("month") => day.get(.."2031-02".len()).map(String::from),
        _ => None,
    };
    let days: Vec<_> = form.fields.iter().filter(|field| written(field, LONG_AGO).is_some()).collect();
    let times: Vec<_> = form.fields.iter().filter(|field| field.widget == Widget::Input("time")).collect();
    let is_an_end = |field: &&&Field| words::ENDING.is_in(&field.words);
    let end = match days.iter().skip(1).find(is_an_end) {
        Some(field) => written(field, LONG_AGO).map(|text| (*field, text)),
        None => times.iter().skip(1).find(is_an_end).filter(|_| days.len() < 2).map(|it| (*it, EARLY.into())),
    };
    let out_of_time = days.first().and_then(|field| match () {
        () if form.looks_back(field) => Some(wrong(
            field,
            written(field, FAR_AHEAD)?,
            "a day in the future",
            field.attr("max").is_some_and(|most| most < FAR_AHEAD),
        )),
        () if field.attr("min").is_some_and(|least| least > LONG_AGO) => {
            Some(wrong(field, written(field, LONG_AGO)?, "a day before its minimum", true))
        }
        () if form.says(field, &words::UPCOMING) => {
            Some(wrong(field, written(field, LONG_AGO)?, "a day in the past", false))
        }
        () => None,
    });
    end.map(|(field, text)| wrong(field, text, "an end before its start", false))
        .into_iter()
        .chain(out_of_time)
        .collect()
}

/// A text that is no address or number of the kind that its field asks for.
fn shapes(form: &Form) -> Vec<Wrong<'_>> {
    let first = |wanted: &'static [Meaning], text, what| {
        let field = meaning_so(form, wanted).next()?;
        let is_stated = matches!(field.widget, Widget::Input("email" | "url")) || !fits(field, text);
        // A pattern has the last word, and the address of a picture or a page may be relative.
        (is_stated || (field.attr("pattern").is_none() && wanted != [Meaning::Address]))
            .then(|| wrong(field, text, what, is_stated))
    };
    [
        first(&[Meaning::Mail], NO_ADDRESS, "a malformed address"),
        first(&[Meaning::Phone], "no number here", "letters"),
        first(&[Meaning::Address], NO_ADDRESS, "a malformed web address"),
    ]
    .into_iter()
    .flatten()
    .collect()
}

#[cfg(test)]
mod tests {
    use super::super::find::tests::form;

    #[test]
    fn each_rule_of_a_form_is_broken_once() {
        for (fields, expected) in [
            ("<input name=title required><input name=note>", "title: only spaces!"),
            ("<input name=title>", "title: an empty value"),
            ("<input name=title placeholder=Optional>", ""),
            ("<input name=note><label>Day * <input type=date></label>", "Day: an empty value!"),
            (
                "<input type=number name=n min=1 max=9>",
                "n: a number below its minimum!, n: a number above its maximum!",
            ),
            ("<input type=number name=price><input type=number name=balance>", "price: a negative number"),
            ("<input type=number name=min><input type=number name=max>", "min: more than the maximum beside it"),
            ("<input type=date name=start><input type=date name=end>", "end: an end before its start"),
            ("<input type=time name=from><input type=time name=until>", "until: an end before its start"),
            ("<h2>Book a table</h2><input type=date name=day>", "day: a day in the past"),
            ("<h2>Add an expense</h2><input type=date name=day>", ""),
            ("<h2>Log a ride</h2><input type=date name=day>", "day: a day in the future"),
            ("<input type=date name=dob max=9999-12-31>", "dob: a day in the future"),
            ("<input name=link pattern='\\S+'>", ""),
            ("<input type=date name=birthday>", "birthday: a day in the future"),
            ("<input type=tel name=t><input type=email name=e><input name=url>", "e: a malformed address!, t: letters"),
        ] {
            let form = form(&format!("<form>{fields}<button>Save</button></form>")).unwrap();
            let describe = |wrong: super::Wrong<'_>| {
                format!(
                    "{}: {}{}",
                    wrong.breach.field,
                    wrong.breach.what,
                    if wrong.breach.is_stated { "!" } else { "" }
                )
            };
            assert_eq!(super::of(&form).into_iter().map(describe).collect::<Vec<_>>().join(", "), expected, "{fields}");
        }
    }
}
