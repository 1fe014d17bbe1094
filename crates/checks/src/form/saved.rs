use sitegauge_core::evidence::{
    Echo, Entered, FormTrial, MARK_LENGTH, MARKUP, Outcome, Purpose, RAW_MARKUP, Sending, ValueKind,
};
use sitegauge_core::words::YESTERDAY;

use super::{judge_trials, quoted, worst};
use crate::dates::{MONTHS, parts};
use crate::numbers::numbers_in;
use crate::prelude::*;

check! {
    /// What a form says that it has saved is there, as it was typed.
    ///
    /// Fails when a value comes back changed or not at all, in the item's row, on its page or in its form; a field that was left
    /// alone has changed; the list lacks the new item until a reload; or a reload loses it. A new item dated yesterday warns.
    /// Formatting, trimming and rounding to a whole number are no change. A save on a server needs `--allow-writes`.
    ///
    /// Bad:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <ul id="list"><li>Spade<li>Rake</ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   list.appendChild(document.createElement('li')).innerHTML = tool.value;
    ///   form.reset();
    /// };</script>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <ul id="list"><li>Spade<li>Rake</ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   list.appendChild(document.createElement('li')).textContent = tool.value;
    ///   form.reset();
    /// };</script>
    /// ```
    "form.saved",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Store the value as it was typed, write it into the page as text, and refresh what lists it.",
}

/// What text looks like once it has been escaped twice, or read in the wrong encoding.
const GARBLED: [&str; 8] = ["&amp;", "&#39;", "&#039;", "&#x27;", "&apos;", "&lt;", "Ã©", "\u{fffd}"];

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_trials(evidence, findings, weigh)?;
    let is_in_memory = |sending: &Sending| {
        let is_shown = !sending.echoes.is_empty() || sending.has_changed_the_page;
        sending.purpose == Purpose::Full
            && sending.is_saved()
            && is_shown
            && sending.writes.is_empty()
            && !sending.is_stored
    };
    let keeps_nothing =
        |outcome: &Outcome| matches!(outcome, Outcome::Used(trial) if trial.sendings.iter().any(is_in_memory));
    if evidence.controls.get()?.controls.iter().any(|control| keeps_nothing(&control.outcome)) {
        findings.add(Observation::info("it keeps what is saved in memory alone, so a reload loses it"));
    }
    Ok(())
}

pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    let valid = || trial.sendings.iter().filter(|sending| matches!(sending.purpose, Purpose::Full | Purpose::OneField));
    let was_held = || valid().next().is_some() && valid().all(Sending::was_stopped);
    worst(valid().filter(|sending| sending.is_saved()), |sending| weigh_save(sending, trial.is_edit))
        .or_else(|| was_held().then(|| Observation::skip("its write was held; --allow-writes reads it back")))
}

fn weigh_save(sending: &Sending, is_edit: bool) -> Option<Observation> {
    let later = sending.reloaded.iter().flat_map(|reloaded| &reloaded.echoes);
    let echoes: Vec<_> = sending.echoes.iter().chain(later).chain(&sending.own_page).collect();
    if let Some((value, (change, claim))) =
        sending.values.iter().find_map(|value| Some((value, change(value, &echoes, &sending.values)?)))
    {
        let shows_at_once = self::change(value, &Vec::from_iter(&sending.echoes), &sending.values).is_some();
        return Some(
            Observation::fail(format!("{} comes back {change}", quoted(&value.field)))
                .expected("the value as it was typed")
                .until(if shows_at_once { claim } else { Claim::AfterReload(claim.into()) }),
        );
    }
    if let Some((field, change)) = change_in_its_form(sending, &echoes, is_edit) {
        let finding = Observation::fail(format!("when its form is opened again, {} {change}", quoted(field)));
        return Some(finding.expected("the value as it was typed"));
    }
    if let Some([field, before, after]) = sending.changed.first() {
        let actual =
            format!("{} was left alone, and changed from {} to {}", quoted(field), quoted(before), quoted(after));
        let finding = Observation::fail(actual).expected("no change").fix("Save the fields that were left alone too.");
        return Some(finding.until(Claim::AfterReload(Claim::Keeps(field.clone()).into())));
    }
    let is_dated = sending.values.iter().any(|value| value.kind == ValueKind::Date);
    let mut own_lines =
        sending.echoes.iter().filter(|echo| echo.is_item && !is_dated && !is_edit).flat_map(|it| &it.lines);
    if let Some(line) = own_lines.find(|line| YESTERDAY.is_in(line) && sending.said.contains(line)) {
        let finding = Observation::warn(format!("the item that it has just made says {}", quoted(line)));
        return Some(
            finding.expected("today").fix("Round the time since then down.").until(Claim::Hides(line.clone())),
        );
    }
    let shows_it = Claim::Shows(sending.mark().into_iter().map(String::from).collect());
    match &sending.reloaded {
        Some(then)
            if sending.echoes.is_empty()
                && !sending.has_changed_the_page
                && then.is_the_same_view
                && then.echoes.iter().any(|echo| echo.is_item) =>
        {
            Some(
                Observation::fail("the list lacks the saved item until a reload")
                    .expected("the item in the list")
                    .until(shows_it),
            )
        }
        Some(then) if then.shows_its_place && then.echoes.is_empty() && !then.is_in_a_field => Some(
            Observation::fail("a reload loses what was saved")
                .expected("the saved values")
                .until(Claim::AfterReload(shows_it.into())),
        ),
        then => (!echoes.is_empty() || then.as_ref().is_some_and(|then| then.is_in_a_field))
            .then(|| Observation::pass("it shows what was saved")),
    }
}

/// The first field that lacks its value in the saved item's own form, and how.
fn change_in_its_form<'a>(sending: &'a Sending, echoes: &[&Echo], is_edit: bool) -> Option<(&'a str, String)> {
    let again = sending.reopened.as_ref().filter(|fields| fields.iter().any(|field| sending.is_in(&field.1)))?;
    let text_of = |fields: &[(String, String)], label: &str| {
        let mut named = fields.iter().filter(|field| field.0 == label);
        named.next().filter(|_| named.next().is_none()).map(|field| field.1.clone())
    };
    sending.values.iter().find_map(|value| {
        let now = text_of(again, &value.field)?;
        let mark = value.text.get(..MARK_LENGTH).filter(|_| value.kind == ValueKind::Text).map(str::to_lowercase);
        let has_it = |text: &String| mark.as_ref().is_none_or(|mark| text.to_lowercase().contains(mark));
        // A form that stays open empties the fields whose text only goes with one save.
        let after_saving = sending.fields.as_ref().filter(|_| is_edit).and_then(|it| text_of(it, &value.field));
        let was_emptied = now.is_empty() && after_saving.is_some_and(|text| text.is_empty());
        let shows_elsewhere = echoes.iter().flat_map(|echo| &echo.lines).any(has_it);
        if !has_it(&now) && !shows_elsewhere && !was_emptied && !value.is_passing {
            return Some((&*value.field, "has lost what was saved".into()));
        }
        let (change, _) = change(value, &[&Echo { lines: vec![now], ..Echo::default() }], &sending.values)?;
        Some((&*value.field, format!("comes back {change}")))
    })
}

/// How a value has changed in the places that show its item.
fn change(value: &Entered, echoes: &[&Echo], all: &[Entered]) -> Option<(String, Claim)> {
    let lines: Vec<_> = echoes.iter().flat_map(|echo| &echo.lines).collect();
    match value.kind {
        ValueKind::Text => {
            let mark = value.text.get(..MARK_LENGTH)?;
            let mut shown = lines.iter().filter_map(|line| Some(&line[line.find(mark)?..]));
            let is_long = value.text.contains(RAW_MARKUP.0);
            let (start, _) = value.text.split_once(if is_long { RAW_MARKUP.0 } else { MARKUP.0 }).unwrap_or_default();
            let has_lost_its_tags = |shown: &str| !start.is_empty() && shown.starts_with(&[start, MARKUP.1].concat());
            let has_markup = echoes.iter().any(|echo| if is_long { echo.has_raw_markup } else { echo.has_markup });
            let change = shown.find_map(|shown| match value.text.strip_prefix(shown) {
                _ if GARBLED.iter().any(|sign| shown.contains(sign)) => Some(format!("garbled: {}", quoted(shown))),
                _ if has_lost_its_tags(shown) && has_markup => Some("with its <b> as markup".into()),
                Some(rest) if rest.starts_with(char::is_alphabetic) && shown.ends_with(char::is_alphabetic) => {
                    Some("cut short".into())
                }
                _ => None,
            })?;
            Some((change, Claim::shows(&value.text)))
        }
        ValueKind::Money => {
            let typed: f64 = value.text.parse().ok()?;
            let numbers: Vec<_> = lines.iter().flat_map(|line| numbers_in(line)).collect();
            let is_near =
                |number: f64, decimals| (decimals == 2 && (number - typed).abs() < 1.0) || number == typed.trunc();
            let near = numbers.iter().find(|(number, decimals)| is_near(*number, *decimals))?;
            let claim = Claim::Shows(vec![value.text.clone(), value.text.replace('.', ",")]);
            numbers
                .iter()
                .all(|number| number.0 != typed)
                .then(|| (format!("as {} in place of {typed}", near.0), claim))
        }
        ValueKind::Date => {
            // The days that are typed are all past the twelfth, so any order of the parts can be read.
            let mut typed = parts(&value.text);
            typed.sort_unstable();
            let [month, day, year] = typed[..] else { return None };
            let name = MONTHS.get(month.checked_sub(1)?)?;
            let dates: Vec<_> =
                lines.iter().filter(|line| parts(line).contains(&year) || line.to_lowercase().contains(name)).collect();
            let shows = |day| dates.iter().any(|line| parts(line).contains(&day));
            let is_anothers =
                |day| all.iter().any(|other| other.kind == ValueKind::Date && parts(&other.text).contains(&day));
            let shifts = [(day.checked_sub(1)?, "a day early"), (day + 1, "a day late")];
            let shift = shifts.into_iter().find(|shift| !shows(day) && shows(shift.0) && !is_anothers(shift.0))?;
            let line = dates.iter().find(|line| parts(line).contains(&shift.0))?;
            Some((shift.1.into(), Claim::Hides(line.to_string())))
        }
        ValueKind::Other => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::form::status_of;

    #[test]
    fn formatting_is_no_change() {
        for (kind, typed, shown, status) in [
            ("money", "1219.99", "£1,219.99", Status::Pass),
            ("money", "19.99", "19,99 €", Status::Pass),
            ("money", "19.99", "about £20", Status::Pass),
            ("money", "19.99", "£19.98", Status::Fail),
            ("date", "2031-03-15", "15 March 2031", Status::Pass),
            ("date", "2031-03-15", "3/14/2031", Status::Fail),
            ("date", "15/03/2031", "14 Mar 2031", Status::Fail),
            ("text", "Zsgqabca O'Né words", "Zsgqabca O'Né wo…", Status::Pass),
            ("text", "Zsgqabca O'Né words", "Zsgqabca O'Né wo", Status::Fail),
            ("text", "Zsgqabca O'Né words", "Zsgqabca O&#39;Né words", Status::Fail),
        ] {
            let sending =
                json!({"values": [{"field": "It", "text": typed, "kind": kind}], "echoes": [{"lines": [shown]}]});
            assert_eq!(status_of(weigh, json!([sending])), Some(status), "{shown}");
        }
    }

    #[test]
    fn markup_may_work_in_a_long_text_once_it_is_sanitised() {
        for (typed, shown, element, status) in [
            ("Zsgqabca <b>ok</b>", "Zsgqabca ok", "has_markup", Status::Fail),
            ("Zsgqabca <b>ok</b>", "Zsgqabca--b-ok--b-", "has_markup", Status::Pass),
            ("Zsgqabca <b raw>ok</b> long", "Zsgqabca ok long", "has_raw_markup", Status::Fail),
            ("Zsgqabca <b raw>ok</b> long", "Zsgqabca ok long", "has_markup", Status::Pass),
        ] {
            let values = json!([{"field": "It", "text": typed, "kind": "text"}]);
            let sending = json!({"values": values, "echoes": [{"lines": [shown], element: true}]});
            assert_eq!(status_of(weigh, json!([sending])), Some(status), "{typed} {element}");
        }
    }

    #[test]
    fn a_field_that_its_form_has_lost_fails_unless_it_goes_with_one_save() {
        for (label, after_saving, again, status) in [
            ("About", "Zsgqabcb", "Zsgqabcb", Status::Pass),
            ("About", "Zsgqabcb", "", Status::Fail),
            ("About", "Old words", "Old words", Status::Fail),
            ("About", "", "", Status::Pass),
            ("Reason", "Zsgqabcb", "", Status::Pass),
        ] {
            let value =
                |field, text| json!({"field": field, "text": text, "kind": "text", "is_passing": field == "Reason"});
            let fields = |text| json!([["Name", "Zsgqabca"], [label, text]]);
            let sending = json!({
                "values": [value("Name", "Zsgqabca"), value(label, "Zsgqabcb")], "said": ["Saved"],
                "fields": fields(after_saving), "reopened": fields(again), "reloaded": {"is_in_a_field": true},
            });
            let trial = serde_json::from_value(json!({"is_edit": true, "sendings": [sending]})).unwrap();
            assert_eq!(weigh(&trial).map(|finding| sitegauge_core::Finding::status(&finding)), Some(status), "{again}");
        }
    }
}
