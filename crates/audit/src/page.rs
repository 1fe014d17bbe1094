//! One page's way through an audit: carried from an earlier run, or collected, judged, traced and pictured.

use sitegauge_core::Evidence;
use sitegauge_core::evidence::follows_a_save;
use sitegauge_core::secrets::Secrets;
use sitegauge_core::usage::{Counting, Usage};
use sitegauge_probes::controls::routes;
use sitegauge_site::Entry;
use sitegauge_site::crawl::{Leads, Signpost};

use super::bundle::SavedPage;
use super::changes::{Inputs, Kept};
use super::collect::{Collected, Collector};
use super::pictures::{self, Owner};
use super::selection::Plan;
use super::{Audit, Judged, digest, journeys, map, off_thread, origins, sighting, summary, trace};

/// One page's part of the evidence bundle, as JSON.
pub(super) type Saved = serde_json::Result<Vec<u8>>;

impl Audit {
    pub(super) async fn audit_page(
        &self,
        collector: &Collector<'_>,
        entry: Entry,
        signpost: Signpost,
    ) -> (Judged, Option<Saved>) {
        let Collector { session, changes, counter, .. } = collector;
        let turns = collector.turns();
        let carried = tokio::select! {
            carried = Box::pin(changes.carry(collector, &entry, &turns)) => carried,
            _ = session.stopped() => Err(None),
        };
        let changed = match carried {
            Ok((judged, leads)) => {
                signpost.post(leads);
                return (judged, None);
            }
            Err(changed) => changed,
        };
        let usage = Usage::new(match counter {
            Some(_) => Counting::Blocks,
            None if changes.records() => Counting::Functions,
            None => Counting::Nothing,
        });
        let mut visit = session.visit(&entry.site, &entry.url);
        visit.request.usage = Some(usage.clone());
        let mut leads = Leads::default();
        let post = |evidence: &Evidence| {
            if session.options.crawl {
                leads = self.leads(evidence).distinct(&entry.site.safe_mode);
                signpost.post(leads.clone());
            }
        };
        let collected = collector.collect(&entry, visit, turns, post).await;
        let (markup, claimed, exits) = (collected.markup, collected.claimed.clone(), collected.exits.clone());
        let (mut judged, evidence) = self.judge_page(collector, &entry, collected).await;
        judged.page.changed = changed;
        judged.offer = self.offer(&entry, &evidence).map(|offer| (entry.clone(), offer));
        let log = usage.log().await;
        if changes.records() {
            let inputs = match markup.filter(|_| judged.fault.is_none() && judged.ceilings.is_empty()) {
                Some(markup) => Inputs::of(collector, &entry, markup, &log, &evidence, &judged.records).await,
                None => None,
            };
            let (page, records) = (judged.page.clone(), judged.records.clone());
            changes.keep(&Kept { run: changes.run_id.clone(), page, records, leads, claimed, exits, inputs });
        }
        if let Some(counter) = counter {
            counter.add(log, &evidence);
        }
        self.with_evidence(collector, judged, evidence).await
    }

    pub(super) async fn judge_page(
        &self,
        collector: &Collector<'_>,
        entry: &Entry,
        collected: Collected,
    ) -> (Judged, Evidence) {
        let (session, plan) = (collector.session, collector.plan.clone());
        let Collected { evidence, page, sighted, fault, .. } = collected;
        let (mut records, mut evidence) = off_thread(move || (plan.judge(&evidence), evidence)).await;
        let in_states = sighting::InStates::of(&records, &sighted);
        let tracing = async {
            let mut clues = origins::Clues::from(&in_states);
            let Some(page) = page else { return (Vec::new(), clues) };
            let asking = async {
                clues.ask(&records, &evidence, &*page, &entry.site).await;
                trace::trace(&records, &evidence, &*page, &entry.site).await
            };
            let traces = tokio::select! {
                traces = asking => traces,
                _ = session.stopped() => Vec::new(),
            };
            (traces, clues)
        };
        let drawing = pictures::draw(
            &records,
            &evidence,
            &in_states,
            &sighted,
            session.options.out.as_deref(),
            &collector.changes.run_id,
        );
        let ((traces, clues), drawn) = tokio::join!(tracing, drawing);
        evidence.traces.extend(traces);
        let tree = entry.site.tree.clone();
        let (mut records, evidence) = off_thread(move || {
            summary::add_sources(&mut records, &evidence);
            evidence.origins = origins::find(&records, &evidence, &clues, tree.as_deref());
            summary::add_sources(&mut records, &evidence);
            (records, evidence)
        })
        .await;
        let mut page = summary::page(&evidence);
        page.map = map::states(&evidence, &sighted);
        for (owner, mut files) in drawn {
            match owner {
                Owner::Record(index) => records[index].pictures = files,
                Owner::State(index) => page.map[index].picture = files.pop(),
            }
        }
        records.iter_mut().for_each(|record| record.picture = None);
        journeys::add_picture(&mut records, &evidence);
        session.heartbeat.beat();
        (Judged { page, records, fault, ceilings: summary::ceilings(&evidence), offer: None }, evidence)
    }

    /// Adds the page's part of the evidence bundle, if one is saved.
    pub(super) async fn with_evidence(
        &self,
        collector: &Collector<'_>,
        judged: Judged,
        evidence: Evidence,
    ) -> (Judged, Option<Saved>) {
        if self.evidence_file.is_none() {
            return (judged, None);
        }
        let (plan, deep) = (collector.plan.clone(), self.deep);
        let secrets = self.options.secrets.clone();
        let (saved, judged) = off_thread(move || (save(evidence, &judged, &plan, deep, &secrets), judged)).await;
        (judged, Some(saved))
    }

    fn leads(&self, evidence: &Evidence) -> Leads {
        let leads = evidence.markup().map(Leads::of).unwrap_or_default();
        let states = evidence
            .states
            .iter()
            .filter(|state| !follows_a_save(&state.via))
            .filter_map(|state| state.evidence.markup().ok());
        states
            .fold(leads, Leads::and_those_of)
            .and(evidence.controls.get().into_iter().flat_map(routes).filter(|_| self.explores()))
    }
}

fn save(evidence: Evidence, judged: &Judged, plan: &Plan, deep: bool, secrets: &Secrets) -> Saved {
    let evidence = secrets.hide_in(evidence)?;
    let records = &secrets.hide_in(judged.records.clone())?;
    let pictured = records.iter().filter(|record| !record.pictures.is_empty());
    serde_json::to_vec(&SavedPage {
        summary: digest::of(&evidence, records, plan, deep),
        pictures: pictured.map(|record| (record.fingerprint.clone(), record.pictures.clone())).collect(),
        map: secrets.hide_in(judged.page.map.clone())?,
        evidence,
    })
}
