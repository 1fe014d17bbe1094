//! Which login and which journeys a job runs. They are checked, and their variables filled in, before it starts.

mod recording;
mod running;

use std::path::Path;

use sitegauge_core::journey::{Journey, Login, mistake_in};
use sitegauge_core::secrets::Secrets;
use sitegauge_core::site;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::text::Setting;
use url::{Position, Url};

pub use self::recording::read_recording;
pub use self::running::JourneyNotes;
use crate::Error;

/// The login and the journeys that a job has been given.
#[derive(Clone, Default)]
pub struct Journeys {
    pub login: Option<Login>,
    /// Those of the settings file.
    pub declared: Vec<Journey>,
    /// Those that were asked for one by one, and run in place of the declared ones.
    pub named: Vec<Journey>,
    /// What is typed into the fields with these labels.
    pub values: Vec<(String, String)>,
    /// The targets and the named journeys come from a server's client, who must not get at the environment.
    pub is_served: bool,
}

impl Journeys {
    /// Asks for a declared journey by its name, or for a recording by its file.
    pub fn pick(&mut self, wanted: &str) -> Result<(), Error> {
        let file = Path::new(wanted);
        let journey = match self.declared.iter().find(|journey| journey.name == wanted) {
            Some(journey) => journey.clone(),
            None if file.is_file() || file.extension().is_some_and(|ending| ending == "json") => read_recording(file)?,
            None => {
                let names: Vec<_> = self.declared.iter().map(|journey| journey.name.as_str()).collect();
                let known = match names.is_empty() {
                    true => "write one under [[journey]] in sitegauge.toml".into(),
                    false => format!("give one of {}", names.join(", ")),
                };
                let setting = Setting("journey");
                return Err(Error::Input(format!(
                    "there is no journey '{wanted}'; for {setting}, {known}, or name a recording's file"
                )));
            }
        };
        // Named twice, a journey would write twice.
        if !self.named.contains(&journey) {
            self.named.push(journey);
        }
        Ok(())
    }

    /// The journeys that run.
    pub fn chosen(&self) -> &[Journey] {
        if self.named.is_empty() { &self.declared } else { &self.named }
    }

    /// Where the login and the journeys start, unless that is the target.
    pub fn first_pages(&self) -> Vec<String> {
        let of_journeys = self.chosen().iter().map(|journey| &journey.url);
        self.login.iter().map(|login| &login.url).chain(of_journeys).flatten().cloned().collect()
    }

    /// The same with every step checked and every `${NAME}` filled in, whose values are added to `secrets`.
    pub fn prepared(&self, secrets: &Secrets) -> Result<Self, Error> {
        let from_environment = |name: &str| {
            let value =
                std::env::var(name).map_err(|_| format!("the environment variable {name} is not set; set it"))?;
            secrets.add(&value);
            Ok(value)
        };
        let refused = |_: &str| Err("steps that are given to a server cannot read its environment".to_owned());
        let mut prepared = self.clone();
        if let Some(login) = &mut prepared.login {
            let outline = Outline { title: "the login".into(), written_at: login.written_at.clone() };
            outline.prepare(&mut login.url, &mut login.steps, &from_environment)?;
        }
        for (label, text) in &mut prepared.values {
            let filled = filled_in(text, &from_environment);
            *text = filled.map_err(|cause| Error::Input(format!("the value for '{label}': {cause}")))?;
        }
        let is_named = !self.named.is_empty();
        let uploads =
            self.named.iter().flat_map(|journey| &journey.steps).any(|it| matches!(it.action, Action::Upload(_)));
        if self.is_served && uploads {
            return Err(Error::Input("steps that are given to a server cannot read its files".into()));
        }
        let variable: Variable<'_> = if self.is_served && is_named { &refused } else { &from_environment };
        let chosen = if is_named { &mut prepared.named } else { &mut prepared.declared };
        for (place, journey) in chosen.iter_mut().enumerate() {
            let title = format!("the journey '{}'", journey.name);
            let outline = Outline { title, written_at: journey.written_at.clone() };
            if journey.name.trim().is_empty() || self.chosen()[..place].iter().any(|other| other.name == journey.name) {
                return Err(outline.error("it needs a name that no other journey has"));
            }
            outline.prepare(&mut journey.url, &mut journey.steps, variable)?;
        }
        Ok(prepared)
    }
}

/// A file reaches the page in one message.
const LARGEST_UPLOAD: u64 = 16 << 20;

/// Gives a variable's value, or says why there is none.
type Variable<'a> = &'a dyn Fn(&str) -> Result<String, String>;

/// A login or a journey, as errors name it.
struct Outline {
    title: String,
    written_at: Option<String>,
}

impl Outline {
    fn prepare(&self, url: &mut Option<String>, steps: &mut [Step], variable: Variable<'_>) -> Result<(), Error> {
        if steps.is_empty() {
            return Err(self.error("it has no steps; add one, such as { click = \"Next\" }"));
        }
        if let Some(url) = url {
            *url = filled_in(url, variable).and_then(checked_address).map_err(|cause| self.error(&cause))?;
        }
        let mut looks = Vec::new();
        for (step, number) in steps.iter_mut().zip(1..) {
            let place = step.written_at.clone().unwrap_or_else(|| format!("{}, step {number}", self.title));
            let error = |cause: String| Error::Input(format!("{place}: {cause}"));
            prepare_step(step, variable).map_err(error)?;
            if let Action::Look(name) = &step.action {
                if looks.contains(name) {
                    return Err(error(format!("an earlier look is named '{name}' too; give each a name of its own")));
                }
                looks.push(name.clone());
            }
        }
        Ok(())
    }

    fn error(&self, cause: &str) -> Error {
        let place = self.written_at.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        Error::Input(format!("{place}{}: {cause}", self.title))
    }
}

fn prepare_step(step: &mut Step, variable: Variable<'_>) -> Result<(), String> {
    for text in std::iter::once(step.action.object_mut()).chain(&mut step.with) {
        *text = filled_in(text, variable)?;
    }
    if let Action::Goto(address) = &step.action {
        checked_address(address.clone())?;
    }
    if let (Action::Upload(_), Some(file)) = (&step.action, &step.with) {
        let size = std::fs::metadata(file).map_err(|error| format!("cannot read {file}: {error}"))?.len();
        if size > LARGEST_UPLOAD {
            return Err(format!("{file} is over {} MiB; upload a smaller file", LARGEST_UPLOAD >> 20));
        }
    }
    mistake_in(step).map_or(Ok(()), Err)
}

fn checked_address(address: String) -> Result<String, String> {
    let joined = Url::parse("http://localhost/").and_then(|base| base.join(&address));
    match joined.is_ok_and(|url| site::is_web(&url)) {
        true => Ok(address),
        false => Err("its address must be a path such as /cart, or start with http:// or https://".into()),
    }
}

/// `$${` stands for `${` itself.
fn filled_in(text: &str, variable: Variable<'_>) -> Result<String, String> {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            filled.extend([before, "${"]);
            rest = after;
            continue;
        }
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let (name, after) = after
            .split_once('}')
            .filter(|parts| is_name(parts.0))
            .ok_or("${ must start a variable, as in ${NAME}; write $${ for the characters themselves")?;
        filled.extend([before, &variable(name)?]);
        rest = after;
    }
    Ok(filled + rest)
}

/// An address at one of these origins as a path, which then leads to the same page of whichever site it is used on.
fn made_relative(address: &str, origins: &[url::Origin]) -> String {
    match Url::parse(address) {
        // Two slashes in front would name a host.
        Ok(url) if origins.contains(&url.origin()) => {
            format!("/{}", url[Position::BeforePath..].trim_start_matches('/'))
        }
        _ => address.into(),
    }
}

/// The journey with its own origin, and these others, left to the site that it is run on.
pub fn made_portable(journey: &Journey, others: &[url::Origin]) -> Journey {
    let own = journey.url.as_ref().and_then(|url| Url::parse(url).ok()).map(|url| url.origin());
    let origins: Vec<_> = others.iter().cloned().chain(own).collect();
    let mut journey = journey.clone();
    let gotos = journey.steps.iter_mut().filter(|step| matches!(step.action, Action::Goto(_)));
    for address in gotos.map(|step| step.action.object_mut()).chain(&mut journey.url) {
        *address = made_relative(address, &origins);
    }
    journey
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_filled_in_once() {
        let variable = |name: &str| Ok(format!("${{{}}}", name.to_lowercase()));
        assert_eq!(filled_in("$5 ${A}${B_2} $${C}", &variable).unwrap(), "$5 ${a}${b_2} ${C}");
        assert!(filled_in("${A", &variable).is_err() && filled_in("${}", &variable).is_err());
    }

    #[test]
    fn a_mistake_is_found_before_the_run_and_a_client_cannot_read_the_environment() {
        let error = |journey: Journey, is_served| {
            let journeys = Journeys { named: vec![journey], is_served, ..Journeys::default() };
            journeys.prepared(&Secrets::default()).err().map(|error| error.to_string()).unwrap_or_default()
        };
        let order = || Journey::new("order");
        assert_eq!(error(order().fill("Name", "${PATH}"), false), "");
        assert!(error(order().fill("Name", "${PATH}"), true).contains("cannot read its environment"));
        assert!(error(order().click("Go").fill("Name", "${NO_SUCH_VARIABLE}"), false).contains("'order', step 2"));
        assert!(error(order().goto("file:///notes.txt"), false).contains("http://"));
        assert!(error(order().look("a").look("a"), false).contains("name of its own"));
        assert!(error(order(), false).contains("no steps"));
    }
}
