//! Reads a page of a version 1 bundle. That version holds verdicts, in fixed words, where today's holds the facts behind them.

use serde_json::{Value, json};

use super::SavedPage;

pub fn migrate(mut page: Value) -> serde_json::Result<SavedPage> {
    let controls = page.pointer_mut("/evidence/controls/value/controls").and_then(Value::as_array_mut);
    controls.into_iter().flatten().filter(|control| control.is_object()).for_each(migrate_control);
    mark_time_outs(&mut page);
    serde_json::from_value(page)
}

fn migrate_control(control: &mut Value) {
    let at_rest = control["at_rest"].take();
    control["markup"] = match at_rest.as_str() {
        Some("it is the one that is selected") => json!({"is_selected": true}),
        Some("it stands for this page") => json!({"marks": "logo"}),
        Some("there may be nothing to go back to") => json!({"marks": "previous"}),
        Some(_) => json!({"is_reset": true}),
        None => json!({}),
    };
    let Some(click) = control.pointer_mut("/outcome/operated").filter(|click| click.is_object()) else { return };
    // With no excuse left, it had been given something to do.
    click["after_forward"] = at_rest.is_null().into();
    click["expanded"] = click["panel_shown"].is_boolean().into();
    click["named_panel_shows"] = click["panel_shown"].take();
    let Value::String(doubt) = click["doubt"].take() else { return };
    match doubt.strip_prefix("it may need a script from ").and_then(|rest| rest.split(',').next()) {
        Some(host) => click["refused_script"] = host.into(),
        None if doubt.starts_with("the canvas") => click["by_moving_canvas"] = true.into(),
        // No fact of today's leaves a menu's item in doubt.
        None if click["effects"] == json!([]) => {
            control["outcome"] = json!({"untested": format!("nothing happened, but {doubt}")})
        }
        None => {}
    }
}

/// Loads stand in several places. serde_json limits how deep this goes.
fn mark_time_outs(value: &mut Value) {
    if value["final_url"].is_string() && value["error"].as_str().is_some_and(|error| error.starts_with("timed out")) {
        value["fault"] = "timed-out".into();
    }
    match value {
        Value::Object(members) => members.values_mut().for_each(mark_time_outs),
        Value::Array(items) => items.iter_mut().for_each(mark_time_outs),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use sitegauge_core::Status::{Fail, Pass, Skip};
    use sitegauge_core::Viewport;
    use sitegauge_core::evidence::Fault;

    use super::*;

    #[test]
    fn each_verdict_of_version_1_is_given_again() {
        let check = sitegauge_checks::all().find(|check| check.info().id == "control.button").unwrap();
        let script = "it may need a script from cdn.example.com, which was not contacted";
        let canvas = "the canvas beside it draws by itself, which hides what a click changes";
        let menu = "its menu closed, as it does on any click";
        let [selected, back, reset] = [
            "it is the one that is selected",
            "there may be nothing to go back to",
            "there may be nothing to reset or stop",
        ];
        for (at_rest, click, status, words) in [
            (None, json!({"effects": []}), Fail, "does nothing"),
            (None, json!({"effects": ["state"], "panel_shown": false}), Fail, "shows no panel"),
            (None, json!({"effects": ["state"], "panel_shown": true}), Pass, "a state changed"),
            (None, json!({"effects": [], "doubt": script}), Skip, script),
            (None, json!({"effects": [], "doubt": canvas}), Skip, canvas),
            (None, json!({"effects": [], "doubt": menu}), Skip, menu),
            (Some(selected), json!({"effects": []}), Skip, selected),
            (Some(back), json!({"effects": []}), Skip, back),
            (Some(reset), json!({"effects": []}), Skip, reset),
        ] {
            let control = json!({
                "kind": "button", "target": {"selector": "#it", "label": "Hours"}, "viewport": Viewport::desktop(),
                "promise": "", "path": [], "at_rest": at_rest, "plays": false, "outcome": {"operated": click},
            });
            let load = json!({"final_url": "https://example.com/", "status": null, "error": "timed out: no answer"});
            let mut evidence =
                json!({"url": "https://example.com/", "level": sitegauge_core::Level::Aa, "load": {"value": load}});
            evidence["controls"] = json!({"value": {"controls": [control]}});
            let evidence = migrate(json!({"evidence": evidence})).unwrap().evidence;
            let record = &sitegauge_core::report::judge(check, &evidence)[0];
            assert!(record.status == status && record.actual.contains(words), "{record:?}");
            assert_eq!(evidence.load.get().unwrap().fault, Some(Fault::TimedOut));
        }
    }
}
