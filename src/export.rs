//! Failures and journeys as Playwright tests, which fail while the fault is there.
//!
//! ```no_run
//! # async fn example() -> Result<(), sitegauge::Error> {
//! let report = sitegauge::audit("localhost:3000").await?;
//! let tests = sitegauge::export::playwright(&report, &[], &sitegauge::Options::new())?;
//! sitegauge::export::write(&tests, "tests/sitegauge".as_ref())?;
//! # Ok(())
//! # }
//! ```

use std::path::{Path, PathBuf};

use sitegauge_core::report::stable_hash;
pub use sitegauge_report::playwright::Export;
use sitegauge_report::playwright::Setup;

use crate::{Error, Options, Report};

/// Tests for the failures with these fingerprints or, without any, for all that can have one and for each journey.
///
/// Failures of the control, form, list, history and fault checks can. The login and the journeys are those of `options`.
pub fn playwright(report: &Report, fingerprints: &[String], options: &Options) -> Result<Export, Error> {
    let declared = [&options.journeys.named[..], &options.journeys.declared].concat();
    let is_unknown = |name: &String| declared.iter().all(|known| known.name != *name);
    let find = |fingerprint: &String| match sitegauge_audit::find(report, fingerprint)? {
        record if record.journey.as_ref().is_some_and(is_unknown) && report.own_steps_to(record).is_none() => {
            Err(Error::Input(format!("{} needs its journey; give the settings of its run", record.fingerprint)))
        }
        record if record.proof.is_some() || record.check == "journey.step" => Ok(record),
        record => Err(Error::Input(format!(
            "no test can be written for this {} of {}; `sitegauge recheck` measures it again",
            if record.status == crate::Status::Fail { "failure" } else { "warning" },
            record.check.escape_debug()
        ))),
    };
    let (failures, journeys): (Vec<_>, Vec<_>) = match fingerprints {
        [] => (report.failures().collect(), options.journeys.chosen().iter().collect()),
        _ => {
            let failures: Vec<_> = fingerprints.iter().map(find).collect::<Result<_, _>>()?;
            let has_failed =
                |name: &String| failures.iter().any(|it| it.proof.is_none() && it.journey.as_ref() == Some(name));
            let journeys = declared.iter().filter(|journey| has_failed(&journey.name)).collect();
            (failures, journeys)
        }
    };
    let setup =
        Setup { login: options.journeys.login.as_ref(), journeys: &declared, reads: &options.site.allowed_requests };
    sitegauge_report::playwright::export(report, &failures, &journeys, &setup)
        .ok_or_else(|| Error::Input("that run has no page; export one that opened the site".into()))
}

/// Writes the files into a folder. One that has been edited since it was written stays as it is, and is returned.
pub fn write(export: &Export, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let stamped = |text: &str| format!("// Written by sitegauge export ({:016x}).\n{text}", stable_hash(&[text]));
    let is_unedited = |known: &str| known.split_once('\n').is_some_and(|parts| stamped(parts.1) == known);
    let mut kept = Vec::new();
    for (name, text) in &export.files {
        let file = folder.join(name);
        match !file.exists() || is_unedited(&crate::read_text(&file)?.replace("\r\n", "\n")) {
            true => crate::write_whole(&file, stamped(text).as_bytes()).map_err(Error::file("write", &file))?,
            false => kept.push(file),
        }
    }
    Ok(kept)
}
