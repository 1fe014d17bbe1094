use sitegauge_core::Finding;
use sitegauge_core::evidence::{Breach, Deed, FormTrial, ListTrial, Purpose, Sending};

use super::{quoted, trials, worst};
use crate::control::about;
use crate::control::second_try::confirmed;
use crate::list::judge_carts;
use crate::prelude::*;

check! {
    /// A form does not save a value that breaks its own rule.
    ///
    /// It fails for a rule that the markup states: a required field left blank, a malformed address, a number or a day outside
    /// its limits. It warns where only the words imply the rule: no name, a negative price, a minimum above its maximum,
    /// an end before its start, a booking in the past, letters for a phone number, two categories of one name.
    ///
    /// Bad:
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
    ///
    /// Good:
    ///
    /// ```html
    /// <form id="form"><label>Tool <input id="tool" required></label><button>Add</button></form>
    /// <ul id="list"><li>Spade<li>Rake</ul>
    /// <script>form.onsubmit = (event) => {
    ///   event.preventDefault();
    ///   if (!tool.value.trim()) return;
    ///   list.appendChild(document.createElement('li')).textContent = tool.value;
    ///   form.reset();
    /// };</script>
    /// ```
    "form.invalid-accepted",
    needs: &[Need::Saves],
    severity: Severity::High,
    fix_order: FixOrder::Forms,
    since: 2,
    fix: "Check the trimmed value before it is saved, and say what is wrong with it.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for (control, trial) in trials(evidence)? {
        let verdict = |breach: &Breach| {
            let earlier = trial.earlier.as_deref().and_then(|earlier| weigh_breach(earlier, breach));
            let finding = about(confirmed(weigh_breach(trial, breach), earlier)?, control);
            Some(match finding.status().is_flagged() {
                true => finding.subject(format!("{} {} {}", control.path.join(" > "), breach.field, breach.what)),
                false => finding,
            })
        };
        let (flagged, others): (Vec<_>, Vec<_>) =
            breaches(trial).filter_map(verdict).partition(|finding| finding.status().is_flagged());
        let stands_for_all = others.into_iter().max_by_key(|finding| finding.status() == Status::Skip);
        findings.extend(stands_for_all.filter(|_| flagged.is_empty()).into_iter().chain(flagged));
    }
    judge_carts(evidence, findings, weigh_cart)
}

/// A cart has taken a negative quantity if the line's amount follows it.
pub(crate) fn weigh_cart(trial: &ListTrial) -> Option<Observation> {
    let is_negative = |line: &String| {
        let compact = line.replace([' ', '$', '£', '€', '¥', '₹'], "");
        compact.strip_prefix(['-', '−']).is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    trial.cart.windows(2).find_map(|pair| {
        let Deed::Undercutting { is_stated } = pair[1].after else { return None };
        let [before, after] =
            [&pair[0], &pair[1]].map(|look| look.lines.iter().filter(|line| is_negative(line)).count());
        let status = if is_stated { Status::Fail } else { Status::Warn };
        let finding = Observation::new(status, "the cart takes a negative quantity").expected("a refusal");
        (after > before).then(|| finding.steps(&pair[1].steps).picture(pair[1].picture.as_ref()))
    })
}

fn breaches(trial: &FormTrial) -> impl Iterator<Item = &Breach> {
    trial.sendings.iter().filter_map(|sending| match &sending.purpose {
        Purpose::Invalid(breach) => Some(breach),
        _ => None,
    })
}

/// The first broken rule that is flagged.
pub(super) fn weigh(trial: &FormTrial) -> Option<Observation> {
    breaches(trial).filter_map(|breach| weigh_breach(trial, breach)).find(|finding| finding.status().is_flagged())
}

fn weigh_breach(trial: &FormTrial, breach: &Breach) -> Option<Observation> {
    let is_its_own = |sending: &&Sending| matches!(&sending.purpose, Purpose::Invalid(own) if own == breach);
    worst(trial.sendings.iter().filter(is_its_own), |sending| {
        if !sending.is_saved() {
            return Some(Observation::pass("it does not save values that break its rules"));
        }
        let status = if breach.is_stated { Status::Fail } else { Status::Warn };
        let finding = Observation::new(status, format!("it saves {} in {}", breach.what, quoted(&breach.field)));
        let shown = sending.mark().filter(|_| !sending.echoes.is_empty());
        let sign = sending.success().cloned().or(shown.map(String::from));
        let request = || sending.writes.first().map(|write| Claim::SendsAtMost(write.request.clone(), 0));
        let claim = sign.map(Claim::Hides).or_else(request);
        Some(claim.into_iter().fold(finding.expected("a refusal"), Observation::until))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::form::status_of;

    #[test]
    fn a_refusal_that_repeats_the_name_is_no_save() {
        let with = |said| {
            let purpose = json!({"invalid": {"field": "Email", "what": "a malformed address", "is_stated": true}});
            let echoes = json!([{"lines": ["Zsgqabca"]}]);
            status_of(
                weigh,
                json!([{"purpose": purpose, "said": [said], "echoes": echoes, "fields": [["Name", "Zsgqabca"]]}]),
            )
        };
        assert_eq!((with("Enter a valid address"), with("Zsgqabca")), (None, Some(Status::Fail)));
    }
}
