//! Reads `[login]` and `[[journey]]`, and keeps the line of each step for errors.

use sitegauge_core::journey::{Journey, Login, mistake_in};
use sitegauge_core::steps::{Action, Step};
use toml::de::DeTable;

use super::file::{File, Item, items};
use crate::Error;

/// Makes a step's action from its key's value.
type Verb = (&'static str, fn(String) -> Action);

const VERBS: [Verb; 15] = [
    ("goto", Action::Goto),
    ("click", Action::Click),
    ("hover", Action::Hover),
    ("fill", Action::Fill),
    ("select", Action::Select),
    ("check", Action::Check),
    ("press", Action::Press),
    ("scroll", Action::Scroll),
    ("wait", Action::Wait),
    ("look", Action::Look),
    ("expect", Action::Expect),
    ("fail", Action::Fail),
    ("upload", Action::Upload),
    ("drag", Action::Drag),
    ("double-click", Action::DoubleClick),
];
/// The steps that name nothing, and take `true`.
const SWITCHES: [Verb; 2] = [("back", Action::Back), ("reload", Action::Reload)];

impl File<'_> {
    pub(super) fn login(&self, item: &Item<'_>) -> Result<Login, Error> {
        let table = self.table_with(item, "write the login under [login]", &["url", "steps"])?;
        let written_at = self.place(table.get("url").unwrap_or(item).span()).0;
        let login = Login { url: self.text_at(table, "url")?, steps: self.steps(table)?, written_at };
        match login.steps.iter().find(|step| matches!(step.action, Action::Look(_))) {
            Some(look) => Err(Error::Input(format!(
                "{}: a login has no state to look at; write a [[journey]] for that",
                look.written_at.clone().unwrap_or_default()
            ))),
            None => Ok(login),
        }
    }

    pub(super) fn journey(&self, item: &Item<'_>) -> Result<Journey, Error> {
        let table = self.table_with(item, "write each journey under [[journey]]", &["name", "url", "steps"])?;
        let nameless = || self.error(item.span(), "a journey needs a name, as in name = \"checkout\"");
        let mut journey = Journey::new(self.text_at(table, "name")?.ok_or_else(nameless)?);
        journey.url = self.text_at(table, "url")?;
        journey.steps = self.steps(table)?;
        journey.written_at = self.place(table.get("url").unwrap_or(item).span()).0;
        Ok(journey)
    }

    /// `[values]`: what to type into the fields with these labels.
    pub(super) fn values(&self, item: &Item<'_>) -> Result<Vec<(String, String)>, Error> {
        let table = item.get_ref().as_table().ok_or_else(|| self.error(item.span(), "write them under [values]"))?;
        let value = |label: &str| Ok((label.to_owned(), self.text_at(table, label)?.unwrap_or_default()));
        table.keys().map(|label| value(label.get_ref())).collect()
    }

    fn steps(&self, table: &DeTable<'_>) -> Result<Vec<Step>, Error> {
        table.get("steps").into_iter().flat_map(items).map(|step| self.step(step)).collect()
    }

    fn step(&self, item: &Item<'_>) -> Result<Step, Error> {
        let verbs: Vec<_> = VERBS.iter().chain(&SWITCHES).map(|verb| verb.0).collect();
        let keys = [&verbs[..], &["with", "count", "writes"]].concat();
        let table = self.table_with(item, "write a step as { click = \"Next\" }", &keys)?;
        let mut actions = Vec::new();
        for (verb, action) in VERBS {
            actions.extend(self.text_at(table, verb)?.map(action));
        }
        for (verb, action) in SWITCHES {
            match table.get(verb) {
                Some(switch) if switch.get_ref().as_bool() == Some(true) => actions.push(action(String::new())),
                Some(other) => return Err(self.error(other.span(), &format!("write this step as {{ {verb} = true }}"))),
                None => {}
            }
        }
        let Ok([action]) = <[Action; 1]>::try_from(actions) else {
            return Err(self.error(item.span(), &format!("a step has exactly one of {}", verbs.join(", "))));
        };
        let mut step = Step::new(action);
        step.with = self.text_at(table, "with")?;
        step.written_at = self.place(item.span()).0;
        if let Some(count) = table.get("count") {
            let number = count.get_ref().as_integer().and_then(|number| number.as_str().parse().ok());
            step.count = Some(number.ok_or_else(|| self.error(count.span(), "count takes a number, such as 0 or 3"))?);
        }
        if let Some(writes) = table.get("writes") {
            let is_on = writes.get_ref().as_bool();
            step.writes = is_on.ok_or_else(|| self.error(writes.span(), "writes takes true or false"))?;
        }
        // A variable is filled in, and the step checked again, only if a job runs it.
        let has_variable = step.action.parts().1.contains("${") || step.with.iter().any(|with| with.contains("${"));
        match mistake_in(&step).filter(|_| !has_variable) {
            Some(mistake) => Err(self.error(item.span(), &mistake)),
            None => Ok(step),
        }
    }

    /// A table with no keys but these.
    fn table_with<'a, 'text>(
        &self,
        item: &'a Item<'text>,
        way_out: &str,
        keys: &[&str],
    ) -> Result<&'a DeTable<'text>, Error> {
        let table = item.get_ref().as_table().ok_or_else(|| self.error(item.span(), way_out))?;
        match table.keys().find(|key| !keys.contains(&&**key.get_ref())) {
            Some(key) => Err(self.unknown("there is no key", key, keys.iter().copied())),
            None => Ok(table),
        }
    }

    fn text_at(&self, table: &DeTable<'_>, key: &str) -> Result<Option<String>, Error> {
        let Some(item) = table.get(key) else { return Ok(None) };
        let text = item.get_ref().as_str().map(String::from);
        text.map(Some).ok_or_else(|| self.error(item.span(), &format!("{key} takes text in quotes")))
    }
}

#[cfg(test)]
mod tests {
    use super::super::file::read;

    #[test]
    fn a_mistyped_step_names_its_line_and_the_way_out() {
        for (step, says) in [
            ("{ clik = 'Next' }", "did you mean 'click'?"),
            ("{ click = 'Next', wait = 'Done' }", "exactly one of"),
            ("{ with = 'hunter2' }", "exactly one of"),
            ("{ fill = 'Email' }", "with = "),
            ("{ wait = 2 }", "text in quotes"),
            ("{ press = 'Entr' }", "Enter, Tab"),
            ("{ click = 'Pay', writes = 'yes' }", "true or false"),
            ("{ back = 'page' }", "{ back = true }"),
            ("{ expect = 'Row', count = -1 }", "takes a number"),
            ("'Next'", "write a step as"),
        ] {
            let text = format!("[[journey]]\nname = 'order'\nsteps = [\n{{ click = 'Go' }},\n{step},\n]");
            let error = read("sitegauge.toml".as_ref(), &text).err().unwrap().to_string();
            assert!(error.starts_with("sitegauge.toml, line 5: ") && error.contains(says), "{error}");
            assert!(!error.contains("hunter2"), "{error}");
        }
    }
}
