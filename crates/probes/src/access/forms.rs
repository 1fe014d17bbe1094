//! Sends forms empty, under the guard, to see how they say what is wrong.

use serde_json::Value;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::RequestEnd;
use sitegauge_core::evidence::access::FormTrial;
use sitegauge_core::{EngineError, NodeRef, Part};
use sitegauge_driver::scripts::DOM;

use super::{Subject, keys};
use crate::forms::field::is_search_field;

static ERRORS: Script = Script { name: "errors", source: include_str!("forms.js"), uses: &[&DOM] };
const MOST_FORMS: usize = 3;

pub async fn try_each(subject: Subject<'_>) -> Result<Vec<(u32, Part<FormTrial>)>, EngineError> {
    let is_empty_field = |node: NodeRef<'_>| {
        let takes_text = node.tag() == "textarea"
            || matches!(node.input_type(), "text" | "email" | "tel" | "url" | "number" | "password");
        takes_text && node.is_shown() && node.data().is_empty() && !node.is_disabled() && !is_search_field(node)
    };
    let forms =
        subject.snapshot.elements().filter(|node| node.tag() == "form" && node.descendants().any(is_empty_field));
    let sendable = forms.filter_map(|form| {
        Some((form, form.descendants().find(|node| node.is_submit() && node.is_shown() && !node.is_disabled())?))
    });
    let mut trials = Vec::new();
    for (form, button) in sendable.take(MOST_FORMS).collect::<Vec<_>>() {
        let trial = match subject.visit.safe_mode.forbids_control(button) {
            Some(reason) => Part::missing(reason),
            None => send_empty(subject, form, button).await?,
        };
        trials.push((form.index(), trial));
    }
    Ok(trials)
}

async fn send_empty(
    subject: Subject<'_>,
    form: NodeRef<'_>,
    button: NodeRef<'_>,
) -> Result<Part<FormTrial>, EngineError> {
    let held = || {
        subject.page.activity().map(|it| it.requests.iter().filter(|request| request.end == RequestEnd::Held).count())
    };
    keys::guard_against(subject, true).await?;
    let held_before = held()?;
    subject.page.call(&ERRORS.call("send", Value::Null).on(&[form.handle(), button.handle()])).await?;
    subject.page.settle_after_input().await?;
    let trial = subject.call(&ERRORS, "answer", Value::Null, form).await?;
    Ok(if held()? > held_before {
        Part::missing("it leaves the checking to the server, and safe mode held that")
    } else {
        Part::of(trial)
    })
}
