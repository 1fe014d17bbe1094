use sitegauge_core::evidence::{Answer, Control, ControlKind, Effect, Operation};
use sitegauge_core::site;
use sitegauge_core::text::{has_phrase, percent_decoded, words};
use sitegauge_core::words::{ERROR_ADDRESS, GENERIC_LABEL};
use url::Url;

use super::{dead, excuses, judge_each, worked};
use crate::page::error_screen::{error_message, is_meant};
use crate::prelude::*;

check! {
    /// Each link in the navigation leads where its label says.
    ///
    /// It passes when a word of its label turns up in the address, the title, a heading or the content of where it
    /// leads, or when it opens a submenu. An error page (also one sent with 200), a blank one, or no effect from a
    /// specific label fails. It warns when the label is not confirmed, or is generic and nothing happens. Hidden,
    /// covered, login and unsafe links are skipped.
    ///
    /// Bad:
    ///
    /// ```html
    /// <nav><a href="abuot.html">About</a></nav>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <nav><a href="about.html">About</a></nav>
    /// ```
    "control.nav",
    needs: &[Need::Navigation],
    severity: Severity::High,
    fix_order: FixOrder::Navigation,
    fix: "Point the link at the page that its label promises, or take it out of the navigation.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    judge_each(evidence, findings, ControlKind::Navigation, |control, click| weigh(control, click, evidence))
}

fn weigh(control: &Control, click: &Operation, evidence: &Evidence) -> Observation {
    let page = evidence.final_url();
    let at_rest = excuses::at_rest(control, evidence);
    let label = &control.target.label;
    let telling: Vec<String> =
        words(label).into_iter().filter(|word| word.len() > 1 && GENERIC_LABEL.whole(word).is_none()).collect();
    let only_the_hash = click.effects == [Effect::Url]
        && click.jump.is_none()
        && click
            .address
            .as_ref()
            .is_some_and(|to| site::same_document(to, page) && to.fragment().is_some_and(|hash| !hash.is_empty()));
    let stayed_put = click.effects.is_empty() && click.jump.is_none();
    if stayed_put || only_the_hash {
        let is_current = click.address.is_none() && control.href.as_ref().is_some_and(|href| href == page);
        return match (is_current, telling.is_empty() && at_rest.is_none()) {
            (true, _) => Observation::pass("it is the current page"),
            (_, true) => Observation::warn("a click does nothing, and its label is generic"),
            _ => dead(evidence, control, click, "a click on the link")
                .expected("another page, a place on this one, or a submenu"),
        };
    }
    if let Some(jump) = &click.jump {
        let place = format!("{} {}", control.href.as_ref().and_then(Url::fragment).unwrap_or_default(), jump.text);
        return match jump.in_view || click.effects.iter().any(|effect| *effect != Effect::Url) {
            false => Observation::fail("its target on this page does not come into view").until(Claim::Responds),
            true if confirms(&telling, &place) || at_rest.is_some() => {
                Observation::pass("it jumps to its place on this page")
            }
            true => Observation::warn("it jumps to a place that its label does not confirm"),
        };
    }
    let Some(destination) = &click.destination else {
        return match excuses::lacks_panel(click) {
            true => Observation::fail("it says that it is expanded, but shows no submenu").until(Claim::Reveals),
            false => worked(click),
        };
    };
    let load = match &destination.answer {
        Answer::Untested(reason) => return Observation::skip(reason),
        Answer::Received(load) => load,
    };
    let (content, name) = (&destination.content, site::name_of(&load.final_url, page));
    let address = percent_decoded(&format!("{} {}", load.final_url, click.address.as_ref().map_or("", Url::as_str)));
    let said = format!("{address} {} {} {}", content.title, content.headings.join(" "), content.text);
    let is_front_page =
        load.final_url.origin() == page.origin() && matches!(load.final_url.path(), "/" | "/index.html");
    let finding = match load.problem() {
        Some(problem) => Observation::fail(format!("it leads to {name}: {problem}"))
            .until(Claim::Succeeds(load.final_url.path().into())),
        None if content.is_blank() || content.is_only_furniture() => {
            Observation::fail(format!("it leads to {name}, which is blank")).until(Claim::HasContent)
        }
        None if let Some(message) = error_message(content)
            && !ERROR_ADDRESS.is_in(label)
            && !is_meant(click.address.as_ref().unwrap_or(&load.final_url)) =>
        {
            Observation::fail(format!("it leads to {name}, which is an error page")).until(Claim::Hides(message))
        }
        None if confirms(&telling, &said) => Observation::pass(format!("it leads to {name}")),
        None if content.is_login => Observation::skip(format!("it leads to a login at {name}")),
        None if site::same_document(&load.final_url, page) && at_rest.is_some() => {
            Observation::pass("it is the current page")
        }
        None if is_front_page && (telling.is_empty() || at_rest.is_some()) => {
            Observation::pass("it leads to the front page")
        }
        None if telling.is_empty() && control.href.is_some() => Observation::pass(format!("it leads to {name}")),
        None => Observation::warn(format!("it leads to {name}, where no word of its label turns up")),
    };
    finding.measured("url", load.final_url.as_str())
}

/// Words match by their stems, so that "Prices" is confirmed by "pricing".
fn confirms(label: &[String], text: &str) -> bool {
    let text = text.to_lowercase();
    let stem = |word: &str| word.chars().take(word.chars().count().saturating_sub(2).clamp(4, 6)).collect::<String>();
    label.iter().any(|word| if word.len() < 4 { has_phrase(&text, &[word]) } else { text.contains(&stem(word)) })
}
