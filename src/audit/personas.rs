//! Kinds of visitor, each a list of the checks that matter to them.

use sitegauge_core::Status;
use sitegauge_core::check::id_matches;
use sitegauge_core::report::{PersonaSummary, Record};

use crate::Error;

pub(super) struct Persona {
    pub name: &'static str,
    /// Check ids and families.
    pub cares_about: &'static [&'static str],
}

pub(super) static PERSONAS: [Persona; 8] = [
    Persona {
        name: "screen-reader-user",
        cares_about: &["a11y.headings", "a11y.landmarks", "a11y.skip-link", "a11y.name", "a11y.image-alt"],
    },
    Persona {
        name: "keyboard-user",
        cares_about: &["a11y.headings", "a11y.landmarks", "a11y.skip-link", "a11y.focus-visible", "a11y.keyboard"],
    },
    Persona {
        name: "low-vision-user",
        cares_about: &["text.contrast", "text.size", "a11y.zoom", "a11y.zoom-clipping", "layout.overflow"],
    },
    Persona {
        name: "rushed-mobile-user",
        cares_about: &["design.cta", "design.image-size", "design.density", "layout.touch-target", "control.menu"],
    },
    Persona {
        name: "first-time-visitor",
        cares_about: &["a11y.headings", "design.cta", "text.reading-level", "design.density"],
    },
    Persona { name: "non-native-english", cares_about: &["text.reading-level", "design.density"] },
    Persona { name: "slow-connection-user", cares_about: &["design.image-size"] },
    Persona { name: "design-critic", cares_about: &["a11y.headings", "design"] },
];

/// A visitor can find their way with three of the four landmarks, though the check asks for more.
const ENOUGH_LANDMARKS: u64 = 3;

impl Persona {
    /// Capitals, spaces and underscores are read as people type them.
    pub fn named(name: &str) -> Result<&'static Self, Error> {
        let wanted = name.trim().to_lowercase().replace([' ', '_'], "-");
        PERSONAS.iter().find(|persona| persona.name == wanted).ok_or_else(|| {
            let names: Vec<_> = PERSONAS.iter().map(|persona| persona.name).collect();
            Error::Input(format!("there is no persona '{}'; choose from {}", name.escape_debug(), names.join(", ")))
        })
    }

    pub fn needs(&self, check: &str) -> bool {
        self.cares_about.iter().any(|pattern| id_matches(check, pattern))
    }

    /// How the checks that `ran` came out for this visitor.
    pub fn summary(&self, ran: &[String], findings: &[Record]) -> PersonaSummary {
        let mut summary = PersonaSummary::default();
        summary.name = self.name.into();
        for check in sitegauge_checks::all().map(|check| check.info().id).filter(|check| self.needs(check)) {
            let records = || findings.iter().filter(|record| record.check == check);
            let only_skipped = records().next().is_some() && records().all(|record| record.status == Status::Skip);
            let list = if records().any(hinders) {
                &mut summary.unmet
            } else if only_skipped || !ran.iter().any(|id| id == check) {
                &mut summary.untested
            } else {
                &mut summary.met
            };
            list.push(check.into());
        }
        summary
    }
}

fn hinders(record: &Record) -> bool {
    let landmarks = record.measured.get("present").filter(|_| record.check == "a11y.landmarks");
    record.status.is_flagged() && landmarks.and_then(|found| found.as_u64()) < Some(ENOUGH_LANDMARKS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::scores::tests::report;

    #[test]
    fn personas_name_checks_that_exist() {
        for pattern in PERSONAS.iter().flat_map(|persona| persona.cares_about) {
            assert!(sitegauge_checks::all().any(|check| check.info().matches(pattern)), "{pattern}");
        }
    }

    #[test]
    fn three_landmarks_are_enough_for_a_visitor() {
        let mut record = report(&["a11y.landmarks warn accessibility desktop"]).findings.remove(0);
        for (present, is_hindered) in [(2, true), (3, false)] {
            record.measured.insert("present".into(), present.into());
            assert_eq!(hinders(&record), is_hindered);
        }
    }

    #[test]
    fn checks_are_sorted_into_met_unmet_and_untested() {
        let report = report(&[
            "text.contrast skip color desktop",
            "text.size warn typography mobile",
            "text.size pass typography desktop",
            "layout.overflow pass responsiveness mobile",
        ]);
        let summary = Persona::named(" Low vision_user").unwrap().summary(&report.run.checks, &report.findings);
        assert_eq!((summary.met, summary.unmet), (vec!["layout.overflow".into()], vec!["text.size".into()]));
        assert!(summary.untested.contains(&"text.contrast".into()));
    }
}
