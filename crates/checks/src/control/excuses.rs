//! Reasons why a control that did nothing need not be dead.

use sitegauge_core::evidence::{Control, ControlKind, Effect, Operation, Outcome, Purpose};
use sitegauge_core::text::{has_phrase, words};
use sitegauge_core::words::{RESETTING, is_backward};

use crate::prelude::*;

/// A longer label is a sentence, in which "back" or "all" says nothing about the control.
const SHORT_LABEL_WORDS: usize = 3;

/// Why finding no effect proves nothing.
pub fn doubt(click: &Operation) -> Option<String> {
    match &click.refused_script {
        _ if click.by_moving_canvas => {
            Some("the canvas beside it draws by itself, which hides what a click changes".into())
        }
        Some(host) => Some(format!("it may need a script from {host}, which was not contacted")),
        None => None,
    }
}

/// Why a control may have nothing to do in the page's first state.
pub fn at_rest(control: &Control, evidence: &Evidence) -> Option<&'static str> {
    let markup = &control.markup;
    let label = &control.target.label;
    let is_short = label.split_whitespace().count() <= SHORT_LABEL_WORDS;
    // A table of contents links its own page as `#`, under the page's title.
    let is_own_entry = || {
        let title = words(evidence.markup().map_or("", |snapshot| snapshot.title()));
        markup.has_empty_fragment && !words(label).is_empty() && title.starts_with(&words(label))
    };
    let is_home = has_phrase(&markup.marks, &["brand", "logo"]) || has_phrase(label, &["home"]);
    let goes_back = (is_short && is_backward(label)) || has_phrase(&markup.marks, &["prev", "previous"]);
    let is_in_a_link_here = control.href.as_ref() == Some(evidence.final_url());
    // A menu's button often shows what is chosen in it.
    let opener = control.via.last().and_then(|step| step.place.as_ref()).map(|place| words(&place.label).join(" "));
    let names_the_present_choice = matches!(&control.outcome, Outcome::Operated(click) if click.only_closed_menu)
        && opener.is_some_and(|opener| !opener.is_empty() && words(label).join(" ").ends_with(&opener));
    match control.kind {
        _ if matches!(&control.outcome, Outcome::Operated(click) if click.after_forward) => None,
        _ if markup.is_grip => Some("it is dragged, and not clicked"),
        _ if matches!(&control.outcome, Outcome::Operated(click) if click.repeats_a_step) => {
            Some("the journey has clicked it already")
        }
        _ if matches!(&control.outcome, Outcome::Operated(click) if click.is_open_already) => {
            Some("what it stands for is open already")
        }
        _ if markup.is_selected => Some("it is the one that is selected"),
        ControlKind::Button if sends_a_working_form(control, evidence) => Some("its form answers once it is filled in"),
        ControlKind::Button if is_in_a_link_here => Some("it stands for this page"),
        ControlKind::Button if names_the_present_choice => Some("it may be the one that is chosen"),
        ControlKind::Navigation if is_home || is_own_entry() => Some("it stands for this page"),
        ControlKind::Button | ControlKind::Navigation if goes_back => Some("there may be nothing to go back to"),
        ControlKind::Button if markup.is_reset || (is_short && RESETTING.is_in(label)) => {
            Some("there may be nothing to reset or stop")
        }
        _ => None,
    }
}

fn sends_a_working_form(button: &Control, evidence: &Evidence) -> bool {
    let mut controls = evidence.controls.get().into_iter().flat_map(|controls| &controls.controls);
    controls.any(|form| {
        let Outcome::Used(trial) = &form.outcome else { return false };
        let holds_it = button.target.selector.starts_with(&form.target.selector);
        let answers = trial.sendings.iter().any(|sending| sending.purpose == Purpose::Full && !sending.is_silent());
        holds_it && form.target.label == button.target.label && answers
    })
}

/// Whether a control began to say that it is expanded, and showed nothing for it.
pub fn lacks_panel(click: &Operation) -> bool {
    let shows_something = || click.only_closed_menu || click.effects.iter().any(|effect| *effect != Effect::State);
    click.expanded && !click.named_panel_shows.unwrap_or_else(shows_something)
}
