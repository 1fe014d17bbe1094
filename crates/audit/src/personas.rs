//! How a site serves each kind of visitor. Each check says to whom it matters.

use sitegauge_core::check::Persona;
use sitegauge_core::report::{PersonaSummary, Record};
use sitegauge_core::{CheckInfo, Status};

use crate::built_in;
use sitegauge_job::Error;

/// Capitals, spaces and underscores are read as people type them.
pub(super) fn named(name: &str) -> Result<Persona, Error> {
    let wanted = name.trim().to_lowercase().replace([' ', '_'], "-");
    Persona::ALL.into_iter().find(|persona| persona.name() == wanted).ok_or_else(|| {
        let names = Persona::ALL.map(Persona::name).join(", ");
        Error::Input(format!("there is no persona '{}'; choose from {names}", name.escape_debug()))
    })
}

/// Whether a check matters to this visitor. An embedder's check does if it joins a family that wholly does.
pub(super) fn needs(persona: Persona, info: &CheckInfo) -> bool {
    let family = info.id.split('.').next().unwrap_or_default();
    let mut relatives =
        sitegauge_checks::all().map(|check| check.info()).filter(|other| other.matches(family)).peekable();
    let is_needed = |info: &CheckInfo| info.personas.contains(&persona);
    is_needed(info) || (relatives.peek().is_some() && relatives.all(|other| is_needed(&other)))
}

/// How the checks that `ran` came out for this visitor.
pub(super) fn summary(persona: Persona, ran: &[String], findings: &[Record]) -> PersonaSummary {
    let mut summary = PersonaSummary::default();
    summary.name = persona.name().into();
    for info in built_in().iter().filter(|info| info.personas.contains(&persona)) {
        let records = || findings.iter().filter(|record| record.check == info.id);
        let only_skipped = records().next().is_some() && records().all(|record| record.status == Status::Skip);
        let list = if records().any(|record| hinders(record, info)) {
            &mut summary.unmet
        } else if only_skipped || !ran.iter().any(|id| id == info.id) {
            &mut summary.untested
        } else {
            &mut summary.met
        };
        list.push(info.id.into());
    }
    summary
}

fn hinders(record: &Record, info: &CheckInfo) -> bool {
    let is_good_enough = info.good_enough.is_some_and(|enough| {
        record.measured.get(enough.measure).and_then(|value| value.as_u64()).is_some_and(|value| value >= enough.least)
    });
    record.status.is_flagged() && !is_good_enough
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn record(check: &str, status: &str) -> Record {
        serde_json::from_value(json!({"check": check, "status": status, "page": "", "actual": "", "fingerprint": ""}))
            .unwrap()
    }

    #[test]
    fn every_persona_has_a_check_and_a_whole_family_takes_in_an_embedders() {
        for persona in Persona::ALL {
            assert!(built_in().iter().any(|info| needs(persona, info)), "{persona:?}");
        }
        let ids = ["design.house", "a11y.house", "house.design"];
        assert_eq!(ids.map(|id| needs(Persona::DesignCritic, &CheckInfo::new(id, ""))), [true, false, false]);
    }

    #[test]
    fn three_landmarks_are_enough_for_a_visitor() {
        let mut record = record("a11y.landmarks", "warn");
        let info = crate::built_in().into_iter().find(|info| info.id == record.check).unwrap();
        for (present, is_hindered) in [(2, true), (3, false)] {
            record.measured.insert("present".into(), present.into());
            assert_eq!(hinders(&record, &info), is_hindered);
        }
    }

    #[test]
    fn checks_are_sorted_into_met_unmet_and_untested() {
        let findings = [
            record("text.contrast", "skip"),
            record("text.size", "warn"),
            record("text.size", "pass"),
            record("layout.overflow", "pass"),
        ];
        let ran = findings.each_ref().map(|record| record.check.clone());
        let summary = summary(named(" Low vision_user").unwrap(), &ran, &findings);
        assert_eq!((summary.met, summary.unmet), (vec!["layout.overflow".into()], vec!["text.size".into()]));
        assert!(summary.untested.contains(&"text.contrast".into()));
    }
}
