//! The passes that change a page's circumstances: its width, its server and its history.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use sitegauge_core::evidence::{Experiment, Screen, Sweep, View};
use sitegauge_core::report::stable_hash;
use sitegauge_core::{EngineError, Need, NodeRef, Page, Snapshot, Source};
use sitegauge_driver::{lock, screen};
use sitegauge_probes::what_if::{Lab, Question, Start};
use sitegauge_probes::widths::{self, Blame};
use sitegauge_source::Tracer;

use super::gathering::Gathering;

impl Gathering<'_, '_> {
    /// Whether the page is the one on which its template is swept.
    pub async fn claims_sweep(&self, first: &View) -> bool {
        let audit = self.collector.audit;
        let may_sweep = self.needs(Need::Widths) && audit.explores() && audit.options.viewports.is_empty();
        let is_plain = first.snapshot.has_layout() && !self.visit.is_only_looked_at() && self.visit.journey().is_none();
        let template = (may_sweep && is_plain).then(|| (template_of(&first.snapshot), ()));
        !self.turns.sweep.claim(template.into_iter().collect()).await.is_empty()
    }

    pub async fn sweep(&self, page: &dyn Page, view: &View) -> Result<Sweep, EngineError> {
        self.timed(
            "widths",
            widths::sweep(self.visit, page, &view.viewport, sitegauge_checks::is_real_flaw, Some(self)),
        )
        .await
    }

    /// The page as experiments start from it, if any are wanted.
    pub async fn start(&self, page: &dyn Page) -> Option<Start> {
        let is_wanted = [Need::Faults, Need::History].into_iter().any(|need| self.needs(need));
        self.operator.filter(|_| is_wanted && self.visit.journey().is_none())?;
        let screen: Screen = screen::read(page).await.ok()?.0;
        Some(Start { screen: Arc::new(screen), activity: page.activity().ok()? })
    }

    pub async fn experiments(&self, view: &View, start: &Start) -> Vec<Experiment> {
        let leads = self.operator.map(|operator| operator.leads(&view.viewport)).unwrap_or_default();
        let mut questions = Vec::new();
        if self.needs(Need::History) {
            questions.extend(Question::about_history(start, &leads));
        }
        if self.needs(Need::Faults) {
            questions.extend(Question::about_faults(self.visit, start, &leads).await);
        }
        let questions = self.turns.experiments.claim(questions).await;
        if questions.is_empty() {
            return Vec::new();
        }
        let opened = |url: &url::Url| self.collector.checker.shown_at(url);
        // Those about the history come first, and follow on from each other. Any page can take the next of the rest.
        let history = questions.partition_point(Question::is_about_history);
        let rest = Mutex::new(history..questions.len());
        let answers = async |mut own: Range<usize>| {
            let page = self.pool.take(&view.viewport).into_page();
            let mut lab = Lab::new(self.visit, &view.viewport, start, &opened, page);
            let mut experiments = Vec::new();
            while let Some(place) = own.next().or_else(|| lock(&rest).next()) {
                let answer = lab.answer(&questions[place], sitegauge_checks::wants_second_experiment).await;
                experiments.extend(answer.map(|experiment| (place, experiment)));
            }
            experiments
        };
        let _seat = self.pool.seat(true).await;
        let is_worth_two = history > 0 && history < questions.len() && self.pool.width() > 1;
        let mut experiments = match self.pool.seat(false).await.filter(|_| is_worth_two) {
            Some(_spare_seat) => <[_; 2]>::from(tokio::join!(answers(0..history), answers(0..0))).concat(),
            None => answers(0..history).await,
        };
        experiments.sort_by_key(|(place, _)| *place);
        experiments.into_iter().map(|(_, experiment)| experiment).collect()
    }
}

#[async_trait]
impl Blame for Gathering<'_, '_> {
    async fn source(&self, page: &dyn Page, node: NodeRef<'_>, property: &str) -> Option<Source> {
        let site = &self.entry.site;
        let declarations = page.declarations(&node.handle()).await.ok()?;
        let question = sitegauge_source::Question::about(node, property);
        Some(Tracer::new(site.tree.as_deref(), &site.fetcher).trace(&declarations, &question).await?.source)
    }
}

/// The same for pages with the same styles and kinds of element, whatever their words and however many rows they have.
fn template_of(snapshot: &Snapshot) -> String {
    let part = |node: NodeRef<'_>| match node.tag() {
        "style" => node.children().map(NodeRef::data).collect(),
        "link" if node.attr_is("rel", "stylesheet") => node.attr("href").unwrap_or_default().to_owned(),
        tag => [tag, node.classes().next().unwrap_or_default(), node.attr("style").unwrap_or_default()].join(" "),
    };
    let parts: BTreeSet<String> = snapshot.elements().map(part).collect();
    let parts: Vec<_> = parts.iter().map(String::as_str).collect();
    format!("{:?} {}", snapshot.url().map(url::Url::authority), stable_hash(&parts))
}
