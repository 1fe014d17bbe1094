//! Steps that a user has written down: the login, and journeys to states that no address leads to.

use crate::Viewport;
use crate::engine::Key;
use crate::safety::RequestPattern;
use crate::steps::{Action, Step};
use crate::tamper::Treatment;

/// The keys that a `press` step can name, besides single characters.
const KEYS: [(&str, Key); 15] = [
    ("Enter", Key::Enter),
    ("Tab", Key::Tab),
    ("Shift+Tab", Key::ShiftTab),
    ("Escape", Key::Escape),
    ("Space", Key::Space),
    ("Backspace", Key::Backspace),
    ("Delete", Key::Delete),
    ("ArrowLeft", Key::Left),
    ("ArrowUp", Key::Up),
    ("ArrowRight", Key::Right),
    ("ArrowDown", Key::Down),
    ("Home", Key::Home),
    ("End", Key::End),
    ("PageUp", Key::PageUp),
    ("PageDown", Key::PageDown),
];

/// The way to states that no address leads to, such as a checkout's second step. A job treats its last state, and each
/// [`Journey::look`], like a page.
///
/// `${NAME}` in a step or in the address stands for an environment variable, whose value no report shows.
#[derive(Debug, Clone, PartialEq)]
pub struct Journey {
    #[doc(hidden)]
    pub name: String,
    #[doc(hidden)]
    pub url: Option<String>,
    #[doc(hidden)]
    pub steps: Vec<Step>,
    /// The viewport at which it was recorded.
    #[doc(hidden)]
    pub viewport: Option<Viewport>,
    /// Where the user wrote its address.
    #[doc(hidden)]
    pub written_at: Option<String>,
}

/// The steps that sign in. They run once for each origin, and may send writes.
///
/// `${NAME}` in a step or in the address stands for an environment variable. Its value, and what is typed into a
/// password field, is in no report.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Login {
    #[doc(hidden)]
    pub url: Option<String>,
    #[doc(hidden)]
    pub steps: Vec<Step>,
    /// Where the user wrote its address.
    #[doc(hidden)]
    pub written_at: Option<String>,
}

/// The methods that a journey and a login share.
macro_rules! step_methods {
    () => {
        /// Where it starts: an address, or a path on the target's site. The default is the target.
        pub fn url(self, url: impl Into<String>) -> Self {
            Self { url: Some(url.into()), ..self }
        }

        /// Adds any step.
        pub fn step(mut self, step: Step) -> Self {
            self.steps.push(step);
            self
        }

        /// Adds [`Step::goto`].
        pub fn goto(self, address: impl Into<String>) -> Self {
            self.step(Step::goto(address))
        }

        /// Adds [`Step::click`].
        pub fn click(self, control: impl Into<String>) -> Self {
            self.step(Step::click(control))
        }

        /// Adds [`Step::hover`].
        pub fn hover(self, element: impl Into<String>) -> Self {
            self.step(Step::hover(element))
        }

        /// Adds [`Step::fill`].
        pub fn fill(self, field: impl Into<String>, text: impl Into<String>) -> Self {
            self.step(Step::fill(field, text))
        }

        /// Adds [`Step::select`].
        pub fn select(self, field: impl Into<String>, option: impl Into<String>) -> Self {
            self.step(Step::select(field, option))
        }

        /// Adds [`Step::check`].
        pub fn check(self, field: impl Into<String>) -> Self {
            self.step(Step::check(field))
        }

        /// Adds [`Step::press`].
        pub fn press(self, key: impl Into<String>) -> Self {
            self.step(Step::press(key))
        }

        /// Adds [`Step::scroll`].
        pub fn scroll(self, element: impl Into<String>) -> Self {
            self.step(Step::scroll(element))
        }

        /// Adds [`Step::wait`].
        pub fn wait(self, element: impl Into<String>) -> Self {
            self.step(Step::wait(element))
        }
    };
}

impl Journey {
    /// A journey with no steps yet. Its findings carry the name.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), url: None, steps: Vec::new(), viewport: None, written_at: None }
    }

    step_methods!();

    /// Adds [`Step::look`].
    pub fn look(self, name: impl Into<String>) -> Self {
        self.step(Step::look(name))
    }

    /// Lets the step that was added last send writes. It then runs once in a run.
    pub fn writes(mut self) -> Self {
        if let Some(last) = self.steps.last_mut() {
            last.writes = true;
        }
        self
    }

    /// The viewport at which its steps run. Steps that were recorded on a phone need a phone's menus, and the reverse.
    #[doc(hidden)]
    pub fn home(&self, wanted: &Viewport) -> Viewport {
        self.viewport.clone().filter(|recorded| recorded.is_touch() != wanted.is_touch()).unwrap_or(wanted.clone())
    }

    #[doc(hidden)]
    pub fn has_writes(&self) -> bool {
        self.steps.iter().any(|step| step.writes)
    }
}

impl Login {
    /// A login with no steps yet.
    pub fn new() -> Self {
        Self::default()
    }

    step_methods!();
}

/// The key with this name, in any letter case.
pub fn key_named(name: &str) -> Option<Key> {
    KEYS.iter().find(|key| key.0.eq_ignore_ascii_case(name)).map(|key| key.1)
}

/// The position in `with` of a `scroll` step: `x,y`.
pub fn scroll_position(with: &str) -> Option<(f64, f64)> {
    let (x, y) = with.split_once(',')?;
    x.trim().parse().ok().zip(y.trim().parse().ok())
}

/// Why a step can never run, and the way out. It does not quote `with`, which may be a secret.
pub fn mistake_in(step: &Step) -> Option<String> {
    let (verb, object) = step.action.parts();
    let mistake = match (&step.action, step.with.as_deref()) {
        (Action::Press(key), None) if key_named(key).is_none() && key.chars().count() != 1 => {
            format!("there is no key '{key}'; press one character, or {}", KEYS.map(|key| key.0).join(", "))
        }
        (action, _) if step.count.is_some() && !matches!(action, Action::Expect(_)) => {
            format!("{verb} takes no 'count'; leave it out")
        }
        (Action::Press(_) | Action::Back(_) | Action::Reload(_), None) => return None,
        (Action::Back(_) | Action::Reload(_), _) => format!("{verb} takes no 'with'; leave it out"),
        _ if object.trim().is_empty() => format!("{verb} is empty; say what to {verb}"),
        (Action::Wait(_) | Action::Look(_) | Action::Expect(_) | Action::Fail(_), _) if step.writes => {
            format!("{verb} sends nothing; put writes = true on the step that does")
        }
        (Action::Expect(_), Some(_)) if step.count.is_some() => "expect takes 'with' or 'count', not both".into(),
        (Action::Expect(_), None) if object == "url" => {
            "expect needs a part of the address, as in with = \"/cart\"".into()
        }
        (Action::Fail(request), _) if request.parse::<RequestPattern>().is_err() => {
            "fail takes a method and a path, such as \"GET /api/orders\"".into()
        }
        (Action::Fail(_), with) if Treatment::named(with).is_none() => {
            "fail takes a status from 400 to 599, \"offline\" or \"empty\", as in with = \"503\"".into()
        }
        (Action::Upload(_), None) => "upload needs a file, as in with = \"plan.pdf\"".into(),
        (Action::Drag(_), None) => "drag needs the element to drop on, as in with = \"Done\"".into(),
        (Action::Expect(_) | Action::Fail(_) | Action::Upload(_) | Action::Drag(_), _) => return None,
        (Action::Fill(_), None) => "fill needs the text to type, as in with = \"text\"".into(),
        (Action::Select(_), None) => "select needs the option to choose, as in with = \"Saturday\"".into(),
        (Action::Fill(_) | Action::Select(_), _) | (Action::Check(_), Some("on" | "off")) | (_, None) => return None,
        (Action::Check(_), _) => "check takes with = \"off\" or with = \"on\"".into(),
        (Action::Scroll(_), Some(with)) if scroll_position(with).is_some() => return None,
        (Action::Scroll(_), _) => "scroll takes a position, as in with = \"0,800\"".into(),
        _ => format!("{verb} takes no 'with'; leave it out"),
    };
    Some(mistake)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_can_never_run_is_known_beforehand() {
        let with = |step: Step, with: &str| Step { with: Some(with.into()), ..step };
        for (step, says) in [
            (Step::press("Control+Q"), "no key"),
            (Step::click(" "), "empty"),
            (Step::wait("Done").writes(), "sends nothing"),
            (Step::new(Action::Fill("Email".into())), "needs the text"),
            (with(Step::click("Next"), "x"), "no 'with'"),
            (with(Step::check("Terms"), "maybe"), "\"off\""),
            (with(Step::scroll("List"), "down"), "position"),
            (Step::click("Next").count(2), "no 'count'"),
            (Step::expect("Total").with("4").count(1), "not both"),
            (Step::fail("/api/orders"), "a method"),
            (Step::fail("GET /api/orders").with("200"), "400 to 599"),
        ] {
            assert!(mistake_in(&step).is_some_and(|mistake| mistake.contains(says)), "{step}");
        }
        let sound = [Step::press("enter"), Step::press(" "), Step::fill("Email", ""), Step::uncheck("Terms")];
        assert!(sound.iter().all(|step| mistake_in(step).is_none()));
    }
}
