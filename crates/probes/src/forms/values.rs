//! The values that fit each field.

use std::sync::Arc;

use regex::Regex;
use sitegauge_core::evidence::{Entered, MARK_LENGTH, MARKUP, Purpose, RAW_MARKUP, ValueKind};
use sitegauge_core::text::has_phrase;
use sitegauge_core::words;

use super::field::{Field, Widget};
use super::find::Form;

pub const POSTCODE: &str = "10001";
/// For a form that has refused an American one.
const BRITISH_POSTCODE: &str = "SW1A 1AA";
/// From the range that North America keeps for fiction.
pub const PHONE: &str = "2025550143";
/// For a first try and for a second. Each amount loses a cent to `Math.floor(amount * 100)`.
const AMOUNTS: [&str; 2] = ["19.99", "32.87"];
/// The year of the days to come.
pub const YEAR_AHEAD: &str = "2031-";
const DAYS: [[&str; 2]; 2] = [["2031-03-15", "2031-03-21"], ["2031-04-23", "2031-04-28"]];
const PAST_DAYS: [[&str; 2]; 2] = [["2024-03-15", "2024-03-21"], ["2024-04-23", "2024-04-28"]];
const BIRTHDAYS: [&str; 2] = ["1985-03-15", "1979-04-23"];
const TIMES: [&str; 2] = ["10:30", "11:30"];
/// Makes a text long enough for a form that wants a sentence.
const SENTENCE: &str = "is a test by sitegauge and can be ignored or thrown away";

/// How much a text asks of a form.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Style {
    /// With an apostrophe, an accent and markup.
    #[default]
    Rich,
    /// The same, with every checkbox on and a choice in each row of buttons, as in all that follow.
    Whole,
    /// Plain words.
    Plain,
    /// One word in lower case, or the placeholder's own example, and days in the past.
    Bare,
}

impl Style {
    /// What is tried next on a form that has refused this one.
    pub fn next(self, form: &Form) -> Option<Self> {
        match self {
            Self::Rich if form.fields.iter().any(|field| field.is_choice() && !field.is_required) => Some(Self::Whole),
            Self::Rich | Self::Whole => Some(Self::Plain),
            Self::Plain => Some(Self::Bare),
            Self::Bare => None,
        }
    }
}

/// The values for one sending.
#[derive(Debug, Clone)]
pub struct Draft {
    pub purpose: Purpose,
    pub recipe: Recipe,
    /// The labels of all the fields that the form had.
    pub labels: Vec<String>,
    /// Each field that is to be touched, with its text if it is typed into.
    pub entries: Vec<(Field, Option<Entered>)>,
}

/// What values are made from.
#[derive(Debug, Clone, Default)]
pub struct Recipe {
    /// [`sitegauge_core::evidence::MARK`] and three letters. Each field adds one.
    pub mark: String,
    pub style: Style,
    /// 0 for a first try, and 1 for a second.
    pub round: usize,
    /// The user's values, by label.
    pub given: Arc<[(String, String)]>,
}

impl Draft {
    pub fn of(form: &Form, recipe: Recipe, purpose: Purpose, is_filled: impl Fn(&Field) -> bool) -> Self {
        let mut entries = Vec::new();
        for (place, field) in form.fields.iter().enumerate() {
            let is_wanted = match field.widget {
                _ if field.is_choice() => field.is_required || recipe.style != Style::Rich,
                Widget::File => field.is_required,
                _ => true,
            };
            let entered = |(text, kind)| field.entered(text, kind);
            if is_filled(field) && is_wanted {
                entries.push((field.clone(), recipe.value(form, place).map(entered)));
            } else if purpose == Purpose::RequiredOnly && field.widget.is_typed() && field.value.is_empty() {
                // An earlier sending may have left its value there.
                entries.push((field.clone(), Some(entered((String::new(), ValueKind::Other)))));
            }
        }
        Self { purpose, recipe, labels: form.fields.iter().map(|field| field.label.clone()).collect(), entries }
    }

    /// The texts that an edit form held when it first opened.
    pub fn restoring(form: &Form) -> Self {
        let typed = form.fields.iter().filter(|field| field.widget.is_typed());
        let entries =
            typed.map(|field| (field.clone(), Some(field.entered(field.value.clone(), ValueKind::Other)))).collect();
        Self { purpose: Purpose::OneField, recipe: Recipe::default(), labels: Vec::new(), entries }
    }

    /// The same, with this text in one field. One that is not typed into is left alone.
    pub fn with(mut self, field: &Field, text: String) -> Self {
        self.entries.retain(|entry| entry.0.place != field.place || field.widget.is_typed());
        for (_, entered) in self.entries.iter_mut().filter(|entry| entry.0.place == field.place) {
            *entered = Some(field.entered(text.clone(), ValueKind::Other));
        }
        self
    }
}

/// What a text field asks for, by its words.
#[derive(PartialEq)]
pub enum Meaning {
    Mail,
    Address,
    Phone,
    Postcode,
    Money,
    Count,
    Day,
    Time,
    Word,
    Free,
}

pub fn meaning(field: &Field) -> Meaning {
    let has = |phrases: &[&str]| has_phrase(&field.words, phrases);
    let is_classed = |phrases: &[&str]| has_phrase(field.attr("class").unwrap_or_default(), phrases);
    let is_numeric = matches!(field.attr("inputmode"), Some("numeric" | "decimal"));
    let is_prose = has(&["name", "title", "description", "note", "notes"]) && !words::IDENTIFIER.is_in(&field.words);
    match field.widget {
        Widget::Area => Meaning::Free,
        Widget::Input("email") => Meaning::Mail,
        Widget::Input("url") => Meaning::Address,
        Widget::Input("tel") => Meaning::Phone,
        Widget::Input("number") if words::MONEY.is_in(&field.words) => Meaning::Money,
        Widget::Input("number") => Meaning::Count,
        Widget::Input(_) => Meaning::Day,
        _ if has(&["email", "mail"]) => Meaning::Mail,
        _ if has(&["url", "website", "link", "https"]) => Meaning::Address,
        _ if has(&["phone", "tel", "telephone", "mobile"]) => Meaning::Phone,
        _ if words::POSTCODE.is_in(&field.words) => Meaning::Postcode,
        _ if is_classed(&["date", "datepicker"]) => Meaning::Day,
        _ if is_classed(&["time", "timepicker"]) => Meaning::Time,
        _ if is_prose => Meaning::Free,
        _ if has(&["date", "yyyy"]) || words::BIRTH.is_in(&field.words) => Meaning::Day,
        _ if words::MONEY.is_in(&field.words) => Meaning::Money,
        _ if is_numeric || words::QUANTITY.is_in(&field.words) => Meaning::Count,
        _ if words::IDENTIFIER.is_in(&field.words) => Meaning::Word,
        _ => Meaning::Free,
    }
}

impl Recipe {
    /// None for a field that is not typed into, or keeps what it holds.
    pub(super) fn value(&self, form: &Form, place: usize) -> Option<(String, ValueKind)> {
        let field = form.fields.get(place)?;
        if let Some((_, text)) = self.given.iter().find(|given| given.0.to_lowercase() == field.label.to_lowercase()) {
            return Some((text.clone(), ValueKind::Other));
        }
        if !field.widget.is_typed() {
            return None;
        }
        let mark = format!("{}{}", self.mark, char::from(b'a' + (place % 26) as u8));
        let word = mark.to_lowercase();
        let is_later = form
            .fields
            .iter()
            .take(place)
            .any(|earlier| earlier.widget == field.widget && meaning(earlier) == Meaning::Day);
        let other = |text: String| (text, ValueKind::Other);
        let made = match meaning(field) {
            Meaning::Mail => other(format!("{word}@example.com")),
            Meaning::Address => other(format!("https://example.com/{word}")),
            Meaning::Phone => other(PHONE.into()),
            Meaning::Postcode if self.style == Style::Plain && has_phrase(&field.label, &["postcode"]) => {
                other(BRITISH_POSTCODE.into())
            }
            Meaning::Postcode => other(POSTCODE.into()),
            Meaning::Money | Meaning::Count => self.number(field),
            Meaning::Day => self.moment(form, field, is_later),
            Meaning::Time => other(TIMES[0].into()),
            // A user name or a slug that changed would take the login or the page's address with it.
            Meaning::Word if !field.value.is_empty() => return None,
            Meaning::Word => other(word.clone()),
            Meaning::Free => (self.words(field, &mark), ValueKind::Text),
        };
        let example = field.attr("placeholder").map(|text| text.trim_start_matches("e.g.").trim_matches([',', ' ']));
        let shaped_example = example.filter(|text| self.style == Style::Bare && text.contains(char::is_numeric));
        let spares = [Some(&*word), example, Some(PHONE), Some(POSTCODE), Some("AB1234"), Some("123")];
        let mut candidates = shaped_example.map(|text| other(text.into())).into_iter().chain([made.clone()]);
        let fitting = candidates.find(|value| fits(field, &value.0));
        fitting
            .or_else(|| spares.into_iter().flatten().find(|text| fits(field, text)).map(|it| other(it.into())))
            .or(Some(made))
    }

    fn words(&self, field: &Field, mark: &str) -> String {
        let is_long = field.widget == Widget::Area || field.number("minlength") > Some(MARK_LENGTH as f64);
        let takes_html = has_phrase(&field.words, &["html"]);
        match (self.style, is_long) {
            (Style::Rich | Style::Whole, true) if takes_html => format!("{mark} O'Né {SENTENCE}"),
            (Style::Rich | Style::Whole, true) => format!("{mark} O'Né {} {SENTENCE}", RAW_MARKUP.0),
            (Style::Rich | Style::Whole, false) => format!("{mark} O'Né {}", MARKUP.0),
            (_, true) => format!("{mark} {SENTENCE}"),
            (Style::Plain, false) => format!("{mark} plain words"),
            (Style::Bare, false) => mark.to_lowercase(),
        }
    }

    fn number(&self, field: &Field) -> (String, ValueKind) {
        let (least, most) = (field.number("min").unwrap_or(f64::MIN), field.number("max").unwrap_or(f64::MAX));
        let takes_cents = field.widget == Widget::Text || matches!(field.attr("step"), Some("any" | "0.01" | ".01"));
        let amount = AMOUNTS[self.round];
        let is_within = amount.parse().is_ok_and(|amount: f64| (least..=most).contains(&amount));
        if takes_cents
            && is_within
            && self.style != Style::Bare
            && (field.widget != Widget::Text || meaning(field) == Meaning::Money)
        {
            return (amount.into(), ValueKind::Money);
        }
        let usual = match () {
            _ if has_phrase(&field.words, &["year"]) => 2020.0,
            _ if has_phrase(&field.words, &["age"]) || meaning(field) == Meaning::Money => 30.0,
            _ => 2.0 + self.round as f64,
        };
        let step = field.number("step").filter(|step| *step >= 1.0).unwrap_or(1.0);
        let start = field.number("min").unwrap_or_default();
        let stepped = start + ((usual - start) / step).ceil().max(0.0) * step;
        (if stepped > most { start.min(most) } else { stepped }.to_string(), ValueKind::Other)
    }

    fn moment(&self, form: &Form, field: &Field, is_later: bool) -> (String, ValueKind) {
        let usual = match () {
            () if words::BIRTH.is_in(&field.words) => BIRTHDAYS[self.round],
            () if form.looks_back(field) || self.style == Style::Bare => PAST_DAYS[self.round][usize::from(is_later)],
            () => DAYS[self.round][usize::from(is_later)],
        };
        let limit = |name| field.attr(name).and_then(|limit| limit.get(..usual.len()));
        let day = match (limit("min"), limit("max")) {
            (Some(least), _) if least > usual => least,
            (_, Some(most)) if most < usual => most,
            _ => usual,
        };
        let time = TIMES[usize::from(is_later)];
        let [year, month, date] = [0..4, 5..7, 8..10].map(|part| day.get(part).unwrap_or_default());
        let pattern = field.attr("placeholder").map(str::to_lowercase).filter(|pattern| pattern.contains("yyyy"));
        let text = match (&field.widget, pattern) {
            (Widget::Input("time"), _) => time.into(),
            (Widget::Input("datetime-local"), _) => format!("{day}T{time}"),
            (Widget::Input("month"), _) => format!("{year}-{month}"),
            (Widget::Input("week"), _) => format!("{year}-W12"),
            (Widget::Text, Some(pattern)) => pattern.replace("yyyy", year).replace("mm", month).replace("dd", date),
            _ => day.into(),
        };
        let is_whole_day = day == usual && matches!(field.widget, Widget::Text | Widget::Input("date"));
        (text, if is_whole_day { ValueKind::Date } else { ValueKind::Other })
    }
}

/// Whether a text keeps to a field's length and pattern. A pattern that only a browser reads is left to the browser.
pub fn fits(field: &Field, text: &str) -> bool {
    let length = text.chars().count() as f64;
    let pattern = field.attr("pattern").and_then(|pattern| Regex::new(&format!("^(?:{pattern})$")).ok());
    field.number("maxlength").is_none_or(|most| length <= most)
        && field.number("minlength").is_none_or(|least| length >= least)
        && pattern.is_none_or(|pattern| pattern.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::super::find::tests::form;
    use super::*;

    fn value(field: &str) -> String {
        let form = form(&format!("<form>{field}<button>Save</button></form>")).unwrap();
        let given = [("coupon".into(), "SPRING".into())].into();
        Recipe { mark: "Zsgqabc".into(), style: Style::Rich, round: 0, given }.value(&form, 0).unwrap().0
    }

    #[test]
    fn a_user_name_stays() {
        let mut form = form("<form><input name=username><button>Save</button></form>").unwrap();
        form.fields[0].value = "member".into();
        let recipe = Recipe { mark: "Zsgqabc".into(), ..Recipe::default() };
        assert_eq!(recipe.value(&form, 0), None);
    }

    #[test]
    fn a_value_fits_its_field() {
        for (field, text) in [
            ("<input name=title>", "Zsgqabca O'Né <b>ok</b>"),
            ("<input name=title maxlength=10>", "zsgqabca"),
            ("<input name=room pattern='[A-Z]{2}[0-9]+'>", "AB1234"),
            ("<input name=email>", "zsgqabca@example.com"),
            ("<input type=number step=0.01 name=price>", "19.99"),
            ("<input type=number name=price>", "30"),
            ("<input type=number min=10 step=5 max=12>", "10"),
            ("<input type=date max=2026-01-31>", "2026-01-31"),
            ("<input name=birthday placeholder=DD/MM/YYYY>", "15/03/1985"),
            ("<input name=listed class=vTimeField>", "10:30"),
            ("<label>Coupon <input></label>", "SPRING"),
        ] {
            assert_eq!(value(field), text, "{field}");
        }
    }
}
