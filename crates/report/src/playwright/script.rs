//! Steps and claims as the statements of a test.

use std::collections::{BTreeMap, BTreeSet};

use sitegauge_core::report::Claim;
use sitegauge_core::steps::{Action, Step};
use sitegauge_core::words;

use super::code::Code;

/// What a report shows in place of a secret.
const HIDDEN: &str = "***";
/// The roles by which Playwright finds a control by the words that it shows.
const ROLES: [&str; 10] =
    ["button", "checkbox", "link", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "radio", "switch", "tab"];

/// A function's body.
#[derive(Default)]
pub struct Script {
    pub statements: String,
    pub uses_page: bool,
    /// The environment variables that it reads.
    pub variables: BTreeSet<String>,
    /// Those of the controls, by their names.
    pub roles: BTreeMap<String, String>,
}

impl Script {
    /// Calls a method of the fixture.
    pub fn add(&mut self, method: &str, arguments: impl IntoIterator<Item = Code>) {
        self.statements += &Code::call(&format!("site.{method}"), arguments).statement();
    }

    /// Text that a user has written, in which `${NAME}` stands for an environment variable.
    pub fn written(&mut self, text: &str) -> Code {
        let names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned()));
        self.variables.extend(names);
        if text.contains("${") { Code::call("site.withEnv", [Code::text(text)]) } else { Code::text(text) }
    }

    /// Adds steps from the settings, whose passwords stay out of the test.
    pub fn add_written(&mut self, steps: &[Step]) {
        for step in steps {
            let is_secret = matches!(&step.action, Action::Fill(field) if words::SECRET_FIELD.is_in(field));
            let with = step.with.as_deref().map(|with| match is_secret && !with.contains("${") {
                true => self.variable_for(step),
                false => self.written(with),
            });
            let object = self.written(step.action.parts().1);
            self.add_step(step, object, with, None);
        }
    }

    /// Adds steps from a finding. The one at `in_own_item` is taken in the item that the earlier ones have made.
    pub fn add_found(&mut self, steps: &[Step], in_own_item: Option<usize>) {
        for (index, step) in steps.iter().enumerate() {
            let with = step
                .with
                .as_deref()
                .map(|with| if with.contains(HIDDEN) { self.variable_for(step) } else { Code::text(with) });
            self.add_step(
                step,
                Code::text(step.action.parts().1),
                with,
                (in_own_item == Some(index)).then_some("clickInOwnItem"),
            );
        }
    }

    fn variable_for(&mut self, step: &Step) -> Code {
        let label = step.action.parts().1.to_uppercase();
        let parts = label.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
        let name = parts.fold(String::from("SITEGAUGE"), |name, part| format!("{name}_{part}"));
        self.written(&format!("${{{name}}}"))
    }

    fn add_step(&mut self, step: &Step, object: Code, with: Option<Code>, click: Option<&str>) {
        let name = step.action.parts().1;
        let (method, first) = match &step.action {
            Action::Look(_) => return,
            Action::Back(_) => return self.add("back", []),
            Action::Reload(_) => return self.add("reload", []),
            Action::Expect(_) if name == "url" => return self.add("expectUrl", with),
            Action::Goto(_) => ("goto", object),
            Action::Press(_) => ("press", object),
            Action::Fail(_) => ("fail", object),
            Action::Click(_) => (click.unwrap_or("click"), self.element("control", name, object)),
            Action::DoubleClick(_) => ("doubleClick", self.element("control", name, object)),
            Action::Hover(_) => ("hover", self.element("control", name, object)),
            Action::Drag(_) => ("drag", self.element("control", name, object)),
            Action::Fill(_) => ("fill", self.element("field", name, object)),
            Action::Select(_) => ("select", self.element("field", name, object)),
            Action::Check(_) => ("check", self.element("field", name, object)),
            Action::Upload(_) => ("upload", self.element("field", name, object)),
            Action::Scroll(_) => ("scroll", self.element("named", name, object)),
            Action::Expect(_) if step.count.is_some() => ("expectCount", self.element("named", name, object)),
            Action::Wait(_) | Action::Expect(_) => ("expectShown", self.element("named", name, object)),
        };
        let count = step.count.map(|count| Code::Own(count.to_string()));
        self.add(method, std::iter::once(first).chain(with).chain(count));
    }

    /// By its role where that is known, or else by the fixture's search of this kind.
    fn element(&mut self, kind: &str, name: &str, text: Code) -> Code {
        let role = self.roles.get(name).filter(|role| kind == "control" && ROLES.contains(&role.as_str()));
        match role {
            Some(role) => {
                self.uses_page = true;
                let name = Code::Named(Code::text(name.trim_end_matches('…')).into());
                Code::call("page.getByRole", [Code::text(role), name])
            }
            None => Code::call(&format!("site.{kind}"), [text]),
        }
    }

    /// Adds what a claim needs before the steps.
    pub fn prepare(&mut self, claim: &Claim) {
        match claim {
            Claim::SendsAtMost(request, 1..) | Claim::OutlastsOlder(request, _) => {
                self.add("delayFirst", [Code::text(request)])
            }
            Claim::Keeps(field) => self.add("noteValue", [Code::call("site.field", [Code::text(field)])]),
            Claim::AfterReload(claim) => self.prepare(claim),
            _ => {}
        }
    }

    /// `via` is the way to the state, which a reload loses.
    pub fn expect(&mut self, claim: &Claim, via: &[Step]) {
        let texts =
            |texts: &[String]| texts.iter().map(|text| Code::text(text.trim_end_matches('…'))).collect::<Vec<_>>();
        let one = |text: &String| texts(std::slice::from_ref(text));
        let (method, arguments) = match claim {
            Claim::Responds => ("expectEffect", Vec::new()),
            Claim::DoesMoreThanClose => ("expectEffect", vec![Code::Own("2".into())]),
            Claim::Reveals => ("expectNewText", Vec::new()),
            // Playwright fails a click that another element takes.
            Claim::Lands => return,
            Claim::ChangesValue => ("expectNewValue", Vec::new()),
            Claim::Reorders => ("expectNewOrder", Vec::new()),
            Claim::ThrowsNothing => ("expectNoError", Vec::new()),
            Claim::HasContent => ("expectContent", Vec::new()),
            Claim::Restores => ("expectEarlierPage", Vec::new()),
            Claim::Succeeds(request) => ("expectSuccess", one(request)),
            Claim::SendsAtMost(request, most) => {
                ("expectAtMost", vec![Code::Own(most.to_string()), Code::text(request)])
            }
            Claim::Shows(any) => ("expectText", texts(any)),
            Claim::Hides(text) | Claim::OutlastsOlder(_, text) => ("expectNoText", one(text)),
            Claim::Keeps(field) => ("expectNotedValue", vec![Code::call("site.field", [Code::text(field)])]),
            Claim::BreaksOrder(order) => ("expectAnotherOrder", texts(order)),
            Claim::AfterReload(claim) => {
                self.add("reload", []);
                self.add_found(via, None);
                return self.expect(claim, via);
            }
        };
        self.add(method, arguments);
    }
}
