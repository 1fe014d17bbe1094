//! Takes a comparison through its pages, and compares each of their states.

use std::sync::atomic::{AtomicBool, Ordering};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_compare::capture::Capture;
use sitegauge_compare::{Comparison, Differences, Pictures, attach_pictures, between, judge, parts};
use sitegauge_core::text::Setting;
use sitegauge_probes::controls::{self, Memory};
use sitegauge_site::Entry;
use sitegauge_site::crawl::{Leads, Signpost};

use super::approval::Draft;
use super::baseline::Stored;
use super::design::Picture;
use super::folder::Subject;
use super::pages::Pages;
use super::record::{Recorded, Recorder};
use super::{Compare, blame, journeys};
use sitegauge_job::Error;
use sitegauge_job::session::Session;

pub(super) enum Reference {
    /// The session's second target.
    Page,
    Baseline(Box<Stored>),
    Picture(Picture),
    /// The page is only recorded, for a baseline.
    Nothing,
}

pub(super) struct Run<'a> {
    pub job: &'a Compare,
    pub session: &'a Session,
    reference: &'a Reference,
    /// Takes all that is recorded of the actual side.
    draft: Option<&'a Draft>,
}

/// What came of one page or state.
pub(super) enum Outcome {
    Compared(Box<Comparison>),
    /// The reference lacks it.
    Added,
    /// Only the reference has it, and the actual side gave this answer.
    Removed(String),
    /// Neither side has it.
    Absent,
}

impl<'a> Run<'a> {
    pub fn new(job: &'a Compare, session: &'a Session, reference: &'a Reference, draft: Option<&'a Draft>) -> Self {
        Self { job, session, reference, draft }
    }

    pub fn baseline(&self) -> Option<&'a Stored> {
        if let Reference::Baseline(stored) = self.reference { Some(stored) } else { None }
    }

    pub async fn all(self) -> Result<Comparison, Error> {
        if let Reference::Picture(picture) = self.reference {
            let (comparison, mut capture) = journeys::compare_with_picture(self.job, self.session, picture).await?;
            self.draft
                .filter(|_| comparison.passed())
                .map_or(Ok(()), |draft| draft.keep(&Subject::only_page(), &mut capture))?;
            return Ok(comparison);
        }
        self.baseline().iter().try_for_each(|stored| stored.begin_review())?;
        match Pages::of(self.job, self.session, self.baseline()).await? {
            Some(pages) => Box::pin(self.site(&pages)).await,
            None => Box::pin(self.only_page()).await,
        }
    }

    async fn only_page(&self) -> Result<Comparison, Error> {
        let [actual, reference] = [0, 1].map(|side| Recorder::of_target(self.job, self.session, side));
        let actual = actual.ok_or_else(|| Error::Input("no page was given".into()))?;
        let (outcome, _) = self.subject(&Subject::only_page(), &actual, reference.as_ref(), None).await?;
        let page = if let Outcome::Compared(comparison) = outcome { *comparison } else { parts::joined(Vec::new()) };
        let states = Box::pin(journeys::compare(self, &Subject::only_page().path)).await?;
        Ok(if states.is_empty() { page } else { parts::joined(std::iter::once(page).chain(states).collect()) })
    }

    async fn site(&self, pages: &Pages<'_>) -> Result<Comparison, Error> {
        let mut compared = Vec::new();
        let mut fault = None;
        let has_failed = AtomicBool::new(false);
        let has_failed = &has_failed;
        let memory = &Memory::default();
        let work = |entry: Entry, signpost: Signpost| async move {
            if has_failed.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let (part, leads) = self.page(pages, &entry, memory).await?;
            signpost.post(leads);
            Ok(part)
        };
        let done = |result| match result {
            Ok(part) => compared.extend(part),
            Err(error) => {
                has_failed.store(true, Ordering::Relaxed);
                fault.get_or_insert(error);
            }
        };
        let walked = self.session.walk_from(&pages.entries, work, done).await;
        fault.or(walked.stopped.clone().map(Error::Job)).map_or(Ok(()), Err)?;
        if compared.is_empty() && !pages.entries.is_empty() {
            return Err(Error::Job("none of the pages could be loaded; check the target and the paths".into()));
        }
        // Journeys start from the target, so they count as states of its page.
        if self.job.shard.is_none_or(|shard| shard.0 == 1) {
            let path = pages.of_target();
            let states = Box::pin(journeys::compare(self, &path)).await?;
            compared.extend((!states.is_empty()).then(|| parts::of_page(parts::joined(states), &path)));
        }
        let mut whole = parts::site(compared);
        whole.warnings.extend(walked.warnings());
        whole.shard = self.job.shard;
        Ok(whole)
    }

    async fn page(
        &self,
        pages: &Pages<'_>,
        entry: &Entry,
        memory: &Memory,
    ) -> Result<(Option<Comparison>, Leads), Error> {
        let Some(path) = pages.path_of(&entry.url) else { return Ok((None, Leads::default())) };
        let actual = Recorder::new(self.job, self.session, entry.clone(), false);
        let reference = pages.twin(entry).map(|twin| Recorder::new(self.job, self.session, twin, true));
        let subject = Subject { path: path.clone(), state: None };
        let (outcome, mut leads) = self.subject(&subject, &actual, reference.as_ref(), Some(pages)).await?;
        if self.job.crawl && leads.reached.is_some() && matches!(outcome, Outcome::Compared(_) | Outcome::Added) {
            let visit = self.session.visit(&entry.site, &entry.url);
            let routes =
                Box::pin(controls::find_routes(&visit, &self.job.viewports()[0], &self.session.seats, memory)).await?;
            leads = leads.and(routes.into_iter()).within(|url| pages.path_of(url).is_some());
        }
        let part = match outcome {
            Outcome::Compared(comparison) => Some(parts::of_page(*comparison, &path)),
            Outcome::Added => Some(parts::added(&path)),
            Outcome::Removed(answer) => Some(parts::removed(&path, &answer)),
            Outcome::Absent => None,
        };
        Ok((part, leads))
    }

    /// Compares a page as it loads, or in one state of a journey. Only among `pages` may a side lack it.
    pub async fn subject(
        &self,
        subject: &Subject,
        actual: &Recorder<'_>,
        reference: Option<&Recorder<'_>>,
        pages: Option<&Pages<'_>>,
    ) -> Result<(Outcome, Leads), Error> {
        let expecting = async {
            match (reference, self.baseline()) {
                (Some(reference), _) => Ok(reference.record_among(pages).await?.ok()),
                (_, Some(stored)) => Ok(stored.capture(subject, &self.job.viewports())?.map(Recorded::stored)),
                _ => Ok::<_, Error>(None),
            }
        };
        let (recorded, expected) = tokio::try_join!(actual.record_among(pages), expecting)?;
        let captures = [recorded.as_ref().ok(), expected.as_ref().filter(|_| reference.is_some())];
        let leads = pages.map(|pages| pages.leads(captures.map(|side| Some(&side?.capture.views.first()?.snapshot))));
        let (outcome, capture) = match (recorded, expected) {
            (Ok(mut recorded), Some(expected)) => {
                let comparison = self.compare((&mut recorded, actual), (expected, reference)).await?;
                (Outcome::Compared(Box::new(comparison)), Some(recorded.capture))
            }
            (Ok(mut recorded), None) => {
                if reference.is_none() || self.draft.is_some() {
                    actual.mask_restless(&mut recorded, 0).await?;
                }
                let mut unjudged = parts::joined(Vec::new());
                unjudged.warnings = recorded.warnings;
                let is_judged = !matches!(self.reference, Reference::Nothing);
                (if is_judged { Outcome::Added } else { Outcome::Compared(Box::new(unjudged)) }, Some(recorded.capture))
            }
            (Err(answer), Some(_)) => (Outcome::Removed(answer), None),
            (Err(_), None) => (Outcome::Absent, None),
        };
        self.keep(subject, &outcome, capture)?;
        Ok((outcome, leads.unwrap_or_default()))
    }

    fn keep(&self, subject: &Subject, outcome: &Outcome, mut capture: Option<Capture>) -> Result<(), Error> {
        self.draft.zip(capture.as_mut()).map_or(Ok(()), |(draft, capture)| draft.keep(subject, capture))?;
        let is_changed = match outcome {
            Outcome::Compared(comparison) => !comparison.mismatches.is_empty(),
            Outcome::Added | Outcome::Removed(_) => true,
            Outcome::Absent => false,
        };
        self.baseline()
            .filter(|_| is_changed)
            .map_or(Ok(()), |stored| stored.offer(self.job, subject, capture.as_mut()))
    }

    async fn compare(
        &self,
        (actual, recorder): (&mut Recorded, &Recorder<'_>),
        (mut expected, other): (Recorded, Option<&Recorder<'_>>),
    ) -> Result<Comparison, Error> {
        let mut differences = self.differences(actual, &expected)?;
        for view in 0..actual.capture.views.len() {
            if differences.list.iter().any(|difference| difference.view == view && difference.forced.is_none()) {
                let of_reference = async {
                    if let Some(other) = other { other.mask_restless(&mut expected, view).await } else { Ok(false) }
                };
                if tokio::try_join!(recorder.mask_restless(actual, view), of_reference)? != (false, false) {
                    differences = self.differences(actual, &expected)?;
                }
            }
        }
        blame::add_declared(&mut differences.list, &expected).await;
        blame::add_hints(&mut differences.list, actual, Some(&expected.capture.rules), recorder).await;
        let mut comparison = judge(&differences, &actual.capture.views);
        parts::add_masked(&mut comparison, &expected.capture.views);
        comparison.warnings.append(&mut actual.warnings);
        let views = actual.capture.views.iter().zip(&expected.capture.views).filter(|_| self.job.pictures);
        let pictures = views.filter_map(|(own, other)| {
            let [actual, reference] = [own, other].map(|view| BASE64_STANDARD.decode(view.picture.as_ref()?).ok());
            let viewport = own.viewport.name().into();
            Some(Pictures {
                viewport,
                area: own.area(),
                actual: actual?,
                reference: reference?,
                reference_area: other.area(),
            })
        });
        attach_pictures(&mut comparison, pictures.collect());
        Ok(comparison)
    }

    fn differences(&self, actual: &Recorded, expected: &Recorded) -> Result<Differences, Error> {
        between(&actual.capture, &expected.capture).ok_or_else(|| {
            let selector = self.job.selector.as_deref().unwrap_or_default();
            Error::Input(format!(
                "the reference has nothing that answers to '{selector}'; leave out {}",
                Setting("selector")
            ))
        })
    }
}
