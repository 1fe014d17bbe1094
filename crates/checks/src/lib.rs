//! The built-in checks: evidence in, findings out. One file a check, one folder a family.
//!
//! Internal to `sitegauge`, with no stability promise of its own.

/// Declares a check from its doc comment, its id and calls on [`sitegauge_core::CheckInfo`].
///
/// The file's `judge(&Evidence, &mut Findings) -> Judged` does the work.
macro_rules! check {
    ($(#[doc = $doc:literal])+ $id:literal $(, $setting:ident: $value:expr)* $(,)?) => {
        $(#[doc = $doc])+
        pub struct Rule;

        impl sitegauge_core::Check for Rule {
            fn info(&self) -> sitegauge_core::CheckInfo {
                const { sitegauge_core::CheckInfo::new($id, concat!($($doc, "\n"),+))$(.$setting($value))* }
            }

            fn run(&self, evidence: &sitegauge_core::Evidence, findings: &mut sitegauge_core::Findings) -> crate::prelude::Judged {
                judge(evidence, findings)
            }
        }
    };
}

mod a11y;
mod control;
mod dates;
mod design;
mod form;
mod frame;
mod image;
mod journey;
mod layout;
mod link;
mod list;
mod media;
mod numbers;
mod page;
#[cfg(test)]
mod testing;
mod text;
mod what_if;

pub use crate::control::second_try::wants_second_try;
pub use crate::design::source::{TERMS as SOURCE_TERMS, suspects as source_suspects};
pub use crate::layout::flaws::is_real_flaw;
pub use crate::what_if::wants_second_experiment;

/// What nearly every check uses.
mod prelude {
    pub use sitegauge_core::check::{Barrier, FixOrder, GoodEnough, Persona};
    pub use sitegauge_core::report::Claim;
    pub use sitegauge_core::{Evidence, Findings, Missing, Need, NodeRef, Observation, Pillar, Severity, Status};

    pub type Judged = Result<(), Missing>;
}

/// Every built-in check, in the order in which reports list their findings.
pub fn all() -> impl Iterator<Item = &'static dyn sitegauge_core::Check> {
    let working = [
        page::CHECKS,
        journey::CHECKS,
        link::CHECKS,
        image::CHECKS,
        frame::CHECKS,
        control::CHECKS,
        media::CHECKS,
        form::CHECKS,
        list::CHECKS,
        what_if::CHECKS,
    ];
    working.into_iter().chain([layout::CHECKS, text::CHECKS, a11y::CHECKS, design::CHECKS]).flatten().copied()
}
