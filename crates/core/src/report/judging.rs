//! Runs a check on one page's evidence and turns its findings into records.

use std::collections::HashMap;

use url::{Host, Url};

use super::Record;
use crate::evidence::without_marks;
use crate::finding::Basis;
use crate::{Check, CheckInfo, Confidence, Evidence, Finding, Findings, Need, Observation, Severity, Status, Target};

/// The records of one check on one page. This is the one place where missing evidence becomes a skip.
pub fn judge(check: &dyn Check, evidence: &Evidence) -> Vec<Record> {
    let info = check.info();
    let mut findings = Findings::default();
    if let Err(missing) = check.run(evidence, &mut findings) {
        findings.add(Observation::skip(missing.to_string()).subject("missing evidence"));
    }
    let mut records: Vec<(Record, String)> = Vec::new();
    let mut places: HashMap<(String, String), usize> = HashMap::new();
    for finding in findings.iter() {
        let (record, subject) = record(&info, evidence, finding);
        let selector = record.target.as_ref().map(|target| target.selector.clone()).unwrap_or_default();
        // One selector finds different elements in different states.
        let state: String = record.via.iter().map(|step| format!(" {step}")).collect();
        let on_another_screen = || records.iter().position(|known| is_on_another_screen(&known.0, &record));
        let place = (record.status.is_flagged() && !state.is_empty()).then(on_another_screen).flatten();
        let place = *places.entry((selector + &state, subject.clone())).or_insert(place.unwrap_or(records.len()));
        match records.get_mut(place) {
            Some((earlier, _)) => merge(earlier, record),
            None => records.push((record, subject)),
        }
    }
    super::states::add(check, evidence, &mut records);
    let mut twins: HashMap<u64, u32> = HashMap::new();
    let mut page = page_key(&evidence.url);
    if let Some(state) = &evidence.journey {
        page.extend(["\0", &state.name, "\0", state.look.as_deref().unwrap_or_default()]);
    }
    let fingerprinted = records.into_iter().map(|(mut record, subject)| {
        // An id names an element for good; otherwise its label does. Its position would change with every edit.
        let (element, label) = record.target.as_ref().map_or(("", ""), |target| (&target.element, &target.label));
        let label = without_marks(label);
        let element = &crate::libraries::without_random_number(element);
        let identity =
            stable_hash(&[info.id, &page, element, if element.contains('#') { "" } else { &label }, &subject]);
        let nth = twins.entry(identity ^ u64::from(record.status.is_flagged())).or_default();
        record.fingerprint = format!("{:016x}", stable_hash(&[&identity.to_string(), &nth.to_string()]));
        *nth += 1;
        record.target = record.target.take().or(record.culprit.take().map(|culprit| *culprit));
        record
    });
    fingerprinted.collect()
}

/// Whether two records are one fault, of a control that one screen shows at once and another behind its menu.
fn is_on_another_screen(known: &Record, found: &Record) -> bool {
    let is_one_element = |(a, b): (&Target, &Target)| a.selector == b.selector && a.label == b.label;
    known.target.as_ref().zip(found.target.as_ref()).is_some_and(is_one_element)
        && (known.status, &known.actual) == (found.status, &found.actual)
        && found.viewports.iter().any(|viewport| !known.viewports.contains(viewport))
}

/// Two findings on one element and subject are one: the worse, with every viewport at which it holds.
fn merge(earlier: &mut Record, later: Record) {
    if later.status < earlier.status {
        let act = std::mem::replace(earlier, later).act;
        extend_with_new(&mut earlier.act, act);
        return;
    }
    if later.status == earlier.status {
        extend_with_new(&mut earlier.viewports, later.viewports);
    }
    extend_with_new(&mut earlier.act, later.act);
}

fn extend_with_new(list: &mut Vec<String>, more: Vec<String>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

pub(super) fn record(info: &CheckInfo, evidence: &Evidence, finding: &dyn Finding) -> (Record, String) {
    let (status, details) = (finding.status(), finding.details());
    let flagged = status.is_flagged();
    let mut basis = if details.basis.is_empty() { default_basis(info, evidence) } else { details.basis };
    basis.retain(|_| flagged);
    let severity = match (status, info.severity) {
        (Status::Fail, severity) => severity,
        (_, Severity::Critical | Severity::High) => Severity::Medium,
        _ => Severity::Low,
    };
    let confidence = if basis.len() > 1 { Confidence::High } else { Confidence::Medium };
    let mut record = Record {
        check: info.id.into(),
        status,
        severity: flagged.then(|| details.severity.unwrap_or(severity)),
        confidence: flagged.then(|| details.confidence.unwrap_or(confidence)),
        page: evidence.url.to_string(),
        journey: evidence.journey.as_ref().map(|state| state.name.clone()),
        look: evidence.journey.as_ref().and_then(|state| state.look.clone()),
        also_on: Vec::new(),
        viewports: details.viewports,
        since: if flagged { info.since.max(details.since).max(u32::from(!details.via.is_empty())) } else { 0 },
        via: details.via,
        steps: if flagged { details.steps } else { Vec::new() },
        widths: details.widths,
        picture: details.picture.filter(|_| flagged),
        scheme: None,
        target: finding.target(),
        expected: finding.expected(),
        actual: finding.actual(),
        measured: details.measured,
        act: if flagged { details.act } else { Vec::new() },
        wcag: match (flagged, details.wcag.is_empty()) {
            (false, _) => Vec::new(),
            (_, true) => info.wcag.iter().map(ToString::to_string).collect(),
            _ => details.wcag,
        },
        pillar: info.pillar,
        basis,
        cause: details.cause.filter(|_| flagged),
        fix: details.fix.or_else(|| Some(info.fix.into())).filter(|fix| flagged && !fix.is_empty()),
        fix_order: info.fix_order.filter(|_| flagged),
        property: details.property.filter(|_| flagged),
        source: details.source,
        written_at: None,
        no_source: None,
        follows: None,
        culprit: details.culprit.map(Box::new),
        stack: details.stack,
        pictures: Vec::new(),
        proof: None,
        carried: None,
        fingerprint: String::new(),
    };
    let proof = details.proof.filter(|_| status == Status::Fail);
    record.proof = proof.map(|proof| proof.completed(&record, evidence).into());
    (record, details.subject.unwrap_or_default())
}

/// The kinds of evidence that a check's needs amount to.
fn default_basis(info: &CheckInfo, evidence: &Evidence) -> Vec<Basis> {
    let rendered = evidence.rendered().is_ok();
    let kinds = info.needs.iter().filter_map(|need| match need {
        Need::Markup => Some(Basis::Markup),
        Need::Viewports if rendered => Some(Basis::ComputedStyle),
        Need::Viewports | Need::Scroll | Need::Screenshots => None,
        Need::TextPaint => Some(Basis::Screenshot),
        Need::Access(_) => rendered.then_some(Basis::AccessibilityTree),
        Need::Activity => rendered.then_some(Basis::Console),
        Need::Images | Need::LinkStatus | Need::Fragments | Need::ActionLinks => Some(Basis::Network),
        Need::SourceFiles => Some(Basis::SourceFile),
        _ => rendered.then_some(Basis::Interaction),
    });
    let kinds: std::collections::BTreeSet<Basis> = kinds.collect();
    if kinds.is_empty() { vec![Basis::Network] } else { kinds.into_iter().collect() }
}

/// A page without what changes between runs: the scheme, the port and the name of the local machine.
fn page_key(url: &Url) -> String {
    let host = match url.host() {
        Some(Host::Domain(name)) if name != "localhost" => name.trim_start_matches("www."),
        _ => "",
    };
    format!("{host}{}", &url[url::Position::BeforePath..])
}

/// FNV-1a. Stored baselines hold these values, so the function must never change.
#[doc(hidden)]
pub fn stable_hash(parts: &[&str]) -> u64 {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Missing, Target, Viewport};

    struct Fixed(Vec<Observation>);

    impl Check for Fixed {
        fn info(&self) -> CheckInfo {
            CheckInfo::new("test.fixed", "")
        }

        fn run(&self, evidence: &Evidence, findings: &mut Findings) -> Result<(), Missing> {
            if self.0.is_empty() {
                evidence.links.get()?;
            }
            findings.extend(self.0.clone());
            Ok(())
        }
    }

    fn records(page: &str, findings: Vec<Observation>) -> Vec<Record> {
        judge(&Fixed(findings), &Evidence::new(page.parse().unwrap()))
    }

    #[test]
    fn missing_evidence_is_a_skip() {
        let records = records("http://localhost/", Vec::new());
        assert_eq!(records.iter().map(|record| record.status).collect::<Vec<_>>(), [Status::Skip]);
    }

    #[test]
    fn one_fault_at_several_viewports_is_one_record() {
        let at = |status, viewport| Observation::new(status, "").on(Target::new("#a", "")).at(&viewport);
        let found = vec![
            at(Status::Pass, Viewport::desktop()),
            at(Status::Fail, Viewport::tablet()),
            at(Status::Fail, Viewport::mobile()),
        ];
        let [record] = &records("http://localhost/", found)[..] else { panic!("not merged") };
        assert_eq!((record.status, record.viewports.join(",")), (Status::Fail, "tablet,mobile".into()));
    }

    #[test]
    fn a_fingerprint_survives_new_wording_a_new_port_and_a_move() {
        let print = |page, wording, selector, label| {
            records(page, vec![Observation::fail(wording).on(Target::new(selector, label))])[0].fingerprint.clone()
        };
        let first = print("http://localhost:3000/a", "dead", "p:nth-of-type(1)", "Hours");
        assert_eq!(first, print("http://127.0.0.1:4000/a", "no effect", "p:nth-of-type(2)", "Hours"));
        assert_ne!(first, print("http://localhost:3000/b", "dead", "p:nth-of-type(1)", "Hours"));
        assert_ne!(first, print("http://localhost:3000/a", "dead", "p:nth-of-type(1)", "Prices"));
    }
}
