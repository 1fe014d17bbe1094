//! All that a page's findings rest on, and whether it is still so.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sitegauge_core::engine::{Guard, Script};
use sitegauge_core::evidence::{self, Outcome, ResourceKind};
use sitegauge_core::report::{Record, stable_hash};
use sitegauge_core::usage::{Answer, Counting, Log, Question, Usage};
use sitegauge_core::{EngineError, Evidence, Need, Page, site};
use sitegauge_driver::{Visit, scripts};
use sitegauge_site::Entry;
use sitegauge_source::code;
use url::Url;

use crate::collect::Collector;
use crate::links::{Referrer, Response};

static INPUTS: Script = Script { name: "inputs", source: include_str!("inputs.js"), uses: &[] };

/// Every number is a digest.
#[derive(Serialize, Deserialize)]
pub struct Inputs {
    markup: u64,
    /// The site's own scripts.
    scripts: Vec<UsedScript>,
    /// All else that it asked for.
    answers: Vec<(Question, Answer)>,
    /// Each link's address, whether its page was read, and the gist of what came.
    links: Vec<(Url, bool, u64)>,
    /// The files under the source folder that findings name.
    sources: BTreeMap<String, u64>,
    /// What a search of that folder found.
    patterns: u64,
}

#[derive(Serialize, Deserialize)]
struct UsedScript {
    url: Url,
    asked_at: BTreeSet<Url>,
    packages: u64,
    /// By path, whether any of its functions was called, and the part of it that matters then.
    files: BTreeMap<String, (bool, u64)>,
    /// The called ones as the source folder has them, whose change needs no load to tell.
    sources: BTreeMap<String, u64>,
}

/// The same for every load of the same page in the same browser.
pub async fn markup_of(page: &dyn Page) -> Option<u64> {
    let markup: u64 = INPUTS.call("markup", Value::Null).run(page).await.ok()?;
    Some(digest_of(&(markup, page.load().status)))
}

impl Inputs {
    /// None if some of them are not known.
    pub async fn of(
        collector: &Collector<'_>,
        entry: &Entry,
        markup: u64,
        log: &Log,
        evidence: &Evidence,
        records: &[Record],
    ) -> Option<Self> {
        if log.is_unrepeatable || !log.is_kept {
            return None;
        }
        let mut scripts = Vec::new();
        let mut answers = Vec::new();
        let is_of_site = |answer: &Answer| answer.asked_at.iter().any(|url| site::same_site(url, evidence.final_url()));
        for (question, answer) in log.answers.iter().filter(|(_, answer)| is_of_site(answer)) {
            let script = match is_own_script(question, answer, entry) {
                true => collector.changes.build.script(&entry.site.fetcher, &question.url).await,
                false => None,
            };
            match script {
                Some(script) => scripts.push(UsedScript::of(&script, answer, log, entry)),
                None => answers.push((question.clone(), answer.clone())),
            }
        }
        let mut links = Vec::new();
        for url in followed(evidence) {
            let response = collector.checker.known(url).await;
            links.extend(
                response.map(|response| {
                    (url.clone(), response.body_was_asked, gist(&response, url, response.body_was_asked))
                }),
            );
        }
        let named = records.iter().flat_map(|record| record.source.iter().chain(&record.written_at));
        let sources = named.map(|source| (source.file.clone(), source_digest(entry, &source.file))).collect();
        Some(Self { markup, scripts, answers, links, sources, patterns: digest_of(&evidence.source_patterns) })
    }

    /// Loads the page once, and says what has changed. What was used only at another page's address is that page's.
    pub async fn confirm(
        &self,
        collector: &Collector<'_>,
        entry: &Entry,
        is_another_page: &(dyn Fn(&Url) -> bool + Sync),
    ) -> Result<(), String> {
        // No finding of another page says that it has lost the element which a link names.
        let is_linked_into = |page: &Url| {
            self.links
                .iter()
                .any(|link| site::element_fragment(&link.0).is_some() && site::same_document(&link.0, page))
        };
        let is_own = |asked_at: &BTreeSet<Url>| asked_at.iter().any(|url| !is_another_page(url) || is_linked_into(url));
        let called = self.scripts.iter().filter(|used| is_own(&used.asked_at)).flat_map(|used| &used.sources);
        if let Some((file, _)) =
            self.sources.iter().chain(called).find(|(file, digest)| source_digest(entry, file) != **digest)
        {
            return Err(format!("{file} has changed"));
        }
        if collector.plan.needs(Need::SourceFiles)
            && digest_of(&collector.source_patterns(entry).await) != self.patterns
        {
            return Err("the source folder has changed".into());
        }
        let usage = Usage::new(Counting::Nothing);
        let mut visit = collector.session.visit(&entry.site, &entry.url);
        visit.request.usage = Some(usage.clone());
        visit.request.preload.push(scripts::HOOKS);
        let viewport = collector.audit.viewports().remove(0);
        let page = visit.enter(&viewport).await.map_err(|error| error.to_string())?;
        if markup_of(&*page).await != Some(self.markup) {
            return Err("its markup, or the browser, has changed".into());
        }
        self.confirm_code(collector, entry, &usage.log().await, &is_own).await?;
        let answers: Vec<_> = self.answers.iter().filter(|(_, answer)| is_own(&answer.asked_at)).collect();
        let now = ask_again(&*page, &visit, &usage, &answers).await.map_err(|error| error.to_string())?;
        let differs = |(question, answer): &&(Question, Answer)| {
            now.answers.get(question).is_none_or(|now| answer.differs_from(now))
        };
        if let Some((question, _)) = answers.into_iter().find(differs) {
            return Err(format!(
                "the answer to {} {} has changed",
                question.method,
                site::name_of(&question.url, &entry.url)
            ));
        }
        let cookies = page.cookies().await.unwrap_or_default();
        let referrer = Referrer { site: &entry.site, visit: &visit, page: &page.load().final_url, cookies: &cookies };
        let probes = self.links.iter().map(|(url, with_body, known)| async move {
            let is_same = entry.site.safe_mode.forbids_url(url).is_none()
                && gist(&*collector.checker.fetch(referrer, url, *with_body).await, url, *with_body) == *known;
            (!is_same).then_some(url)
        });
        let moved = join_all(probes.collect::<Vec<_>>()).await.into_iter().flatten().next();
        moved.map_or(Ok(()), |url| Err(format!("what {} leads to has changed", site::name_of(url, &entry.url))))
    }

    async fn confirm_code(
        &self,
        collector: &Collector<'_>,
        entry: &Entry,
        log: &Log,
        is_own: &(dyn Fn(&BTreeSet<Url>) -> bool + Sync),
    ) -> Result<(), String> {
        let (build, fetcher) = (&collector.changes.build, &entry.site.fetcher);
        let loaded = log.answers.iter().filter(|(question, answer)| is_own_script(question, answer, entry));
        let loaded: Vec<Url> = loaded.map(|(question, _)| question.url.clone()).collect();
        let mut current = build.with_imports(fetcher, loaded.clone()).await;
        for script in current.iter().filter(|script| loaded.contains(&script.url)) {
            let is_known = |file: &code::File| self.scripts.iter().any(|used| used.files.contains_key(&file.path));
            if !script.files.iter().all(is_known) || self.scripts.iter().all(|used| used.packages != script.packages) {
                return Err(format!("{} has new code", script.url.path()));
            }
        }
        for used in self.scripts.iter().filter(|used| is_own(&used.asked_at)) {
            // Some bundlers put a chunk's address together as they run, so that no import names it.
            if used.files.is_empty() || used.change_in(&current).is_some_and(|change| change.is_missing) {
                current.extend(build.script(fetcher, &used.url).await);
            }
            if let Some(change) = used.change_in(&current) {
                return Err(format!("{} has changed", change.name.trim_start_matches('/')));
            }
        }
        Ok(())
    }
}

/// A part of a script that is not as it was.
struct Change<'a> {
    name: &'a str,
    is_missing: bool,
}

impl UsedScript {
    fn of(script: &code::Script, answer: &Answer, log: &Log, entry: &Entry) -> Self {
        let ran = log.ran_of(&script.url);
        // A script that was fetched and never counted may have run in a worker.
        let was_called = |file: &code::File| ran.as_ref().is_none_or(|ran| file.was_called(ran));
        let files: Vec<_> = script.files.iter().map(|file| (file, was_called(file))).collect();
        let called = files.iter().filter(|(_, was_called)| *was_called);
        let sources = called.filter_map(|(file, _)| file.path_in(entry.site.tree.as_deref()?));
        Self {
            url: script.url.clone(),
            asked_at: answer.asked_at.clone(),
            packages: script.packages,
            sources: sources.map(|file| (file.clone(), source_digest(entry, &file))).collect(),
            files: files
                .iter()
                .map(|(file, was_called)| (file.path.clone(), (*was_called, file.digest(*was_called))))
                .collect(),
        }
    }

    /// Of several files with one path, those of the first script that has it count.
    fn change_in(&self, current: &[Arc<code::Script>]) -> Option<Change<'_>> {
        let by_script = current.iter().rev().flat_map(|script| &script.files);
        let files: HashMap<&str, &code::File> = by_script.map(|file| (&*file.path, file)).collect();
        let in_files = self.files.iter().find_map(|(path, (was_called, digest))| match files.get(&**path) {
            Some(file) if file.digest(*was_called) == *digest => None,
            found => Some(Change { name: path, is_missing: found.is_none() }),
        });
        let has_packages = current.iter().any(|script| script.packages == self.packages);
        in_files.or((!has_packages).then(|| Change { name: self.url.path(), is_missing: true }))
    }
}

fn is_own_script(question: &Question, answer: &Answer, entry: &Entry) -> bool {
    answer.kind == ResourceKind::Script && answer.status == Some(200) && site::same_site(&question.url, &entry.url)
}

/// Makes the requests that the page has not made by itself. Each passes the guard, as the page's own do.
async fn ask_again(
    page: &dyn Page,
    visit: &Visit,
    usage: &Usage,
    answers: &[&(Question, Answer)],
) -> Result<Log, EngineError> {
    let log = usage.log().await;
    let unasked = answers.iter().filter(|(question, _)| !log.answers.contains_key(question));
    let unasked: Vec<_> = unasked.map(|(question, answer)| (question, answer.content.is_some())).collect();
    if unasked.is_empty() {
        return Ok(log);
    }
    page.guard(Guard::staying(Some(visit.safe_mode.clone()))).await?;
    page.call(&INPUTS.call("ask", json!(unasked))).await?;
    page.settle_after_input().await?;
    Ok(usage.log().await)
}

/// The addresses of the links that were asked for, and of the pages that controls led to.
fn followed(evidence: &Evidence) -> BTreeSet<&Url> {
    let links = evidence.links.get().into_iter().flat_map(|links| &links.links).map(|link| &link.url);
    let controls = evidence.controls.get().into_iter().flat_map(|controls| &controls.controls);
    let destinations = controls.filter_map(|control| match &control.outcome {
        Outcome::Operated(click) => click.address.as_ref().filter(|_| click.destination.is_some()),
        _ => None,
    });
    links.chain(destinations).filter(|url| !site::same_document(url, evidence.final_url())).collect()
}

fn gist(response: &Response, url: &Url, with_body: bool) -> u64 {
    let load = match &response.answer {
        evidence::Answer::Received(load) => Some((load.status, load.error.is_some(), load.final_url.path())),
        evidence::Answer::Untested(_) => None,
    };
    let outline = response.outline.as_ref().filter(|_| with_body);
    let page = outline
        .map(|page| (&page.content.title, page.content.is_blank(), url.fragment().map(|it| page.has_anchor(it))));
    digest_of(&(load, page))
}

fn source_digest(entry: &Entry, file: &str) -> u64 {
    let text = entry.site.tree.as_ref().and_then(|tree| tree.text(file));
    stable_hash(&[text.as_deref().unwrap_or_default()])
}

fn digest_of(value: &impl Serialize) -> u64 {
    stable_hash(&[&json!(value).to_string()])
}
