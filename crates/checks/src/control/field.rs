use sitegauge_core::evidence::{Choice, Control, ControlKind, Effect, Operation};

use super::{aftermath, dead, excuses, judge_each, worked};
use crate::prelude::*;

check! {
    /// Each select, combobox, checkbox, switch, radio button and slider takes a choice and keeps it.
    ///
    /// It fails when a list never opens, or when the field shows its old value afterwards. One that opens on typing
    /// works, and so does one that acts on the choice and resets. When safe mode held the request that saves the
    /// choice, and the page undid it, the field is skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <label><input type="checkbox" onclick="return false"> Remind me</label>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <label><input type="checkbox"> Remind me</label>
    /// ```
    "control.field",
    needs: &[Need::Fields],
    severity: Severity::High,
    fix_order: FixOrder::Controls,
    since: 1,
    fix: "Store the new value in the change handler, and draw the field from what is stored.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_each(evidence, findings, ControlKind::Field, |control, click| {
        click.choice.as_ref().map_or_else(|| worked(click), |choice| weigh(choice, control, click, evidence))
    })
}

fn weigh(choice: &Choice, control: &Control, click: &Operation, evidence: &Evidence) -> Observation {
    let is_in_place = |effect: &Effect| (Effect::Overlay..=Effect::Scroll).contains(effect) || *effect == Effect::Focus;
    let acts = click.shows_new || !click.effects.iter().all(is_in_place);
    let has_changed = choice.after.as_ref() != Some(&choice.before);
    match (&choice.chosen, aftermath::for_want_of_a_request(control, click)) {
        _ if choice.is_blocked => Observation::fail("its list opens, and its options take no click")
            .expected("an option that can be clicked")
            .until(Claim::ChangesValue)
            .fix("Give the list `pointer-events: auto`, and draw it above the dialog that opens it."),
        (Some(_), _) if has_changed => Observation::pass("it takes a choice and keeps it"),
        (_, Some(skip)) => skip,
        (None, _) if choice.opened != Some(false) => {
            Observation::info("it offers no other choice that is safe to make")
        }
        (None, _) if choice.takes_typing => Observation::skip("it offered nothing for the letters that were typed"),
        (_, _) if acts => worked(click),
        (None, _) => dead(evidence, control, click, "a click on the list").expected("its options"),
        (Some(_), _) if let Some(doubt) = excuses::doubt(click) => {
            Observation::skip(format!("it kept its value, but {doubt}"))
        }
        (Some(chosen), _) => Observation::fail(format!("it keeps its old value when {chosen} is chosen"))
            .cause("it does not keep a choice")
            .expected("the new value")
            .until(Claim::ChangesValue),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{clicked, statuses};

    #[test]
    fn a_field_keeps_a_choice_or_acts_on_it() {
        let forgets = json!({"chosen": "B", "before": "A", "after": "A"});
        for (click, status) in [
            (json!({"choice": {"chosen": "B", "before": "A", "after": "B"}}), Status::Pass),
            (json!({"choice": forgets, "effects": ["overlay"]}), Status::Fail),
            (json!({"choice": forgets, "effects": ["download"]}), Status::Pass),
            (json!({"choice": forgets, "held": [["PUT", "/me"]]}), Status::Skip),
            (json!({"choice": {"opened": false}}), Status::Fail),
            (json!({"choice": {"opened": false, "takes_typing": true}}), Status::Skip),
            (json!({"choice": {"opened": true}}), Status::Info),
        ] {
            assert_eq!(statuses(&Rule, &clicked("field", click.clone())), [status], "{click}");
        }
    }
}
