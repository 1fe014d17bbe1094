//! Evidence for the `a11y.*` checks.

mod focus;
mod forms;
mod graphics;
mod hover;
mod indicator;
mod keys;
mod linked_page;
mod motion;
mod reflow;
mod tree;

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sitegauge_core::Probe;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::access::{Access, AccessNeed};
use sitegauge_core::{EngineError, NodeRef, Page, Part, Snapshot};

use sitegauge_driver::Visit;

pub use self::linked_page::linked_pages;

static MARKS: Script = Script { name: "marks", source: include_str!("access/marks.js"), uses: &[] };

/// One open page, and the snapshot whose indices name its elements.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub visit: &'a Visit,
    pub page: &'a dyn Page,
    pub snapshot: &'a Snapshot,
    /// The nodes to keep to, in order. None for the whole page.
    pub part: Option<&'a [u32]>,
}

/// Collects what `needs` ask for, on a page that nothing else operates.
pub struct AccessProbe<'a> {
    pub visit: &'a Visit,
    pub needs: &'a [AccessNeed],
}

#[async_trait]
impl Probe for AccessProbe<'_> {
    const ID: &'static str = "accessibility";
    type Facts = Access;

    async fn gather(&self, page: &dyn Page, snapshot: &Snapshot) -> Result<Access, EngineError> {
        Ok(collect(self.visit, page, snapshot, self.needs).await)
    }
}

/// The passes run from the one that changes the page least to the one that changes it most.
async fn collect(visit: &Visit, page: &dyn Page, snapshot: &Snapshot, needs: &[AccessNeed]) -> Access {
    let subject = Subject { visit, page, snapshot, part: None };
    let pass = Passes { visit, needs, possible: snapshot.has_layout() };
    let mut access = Access::default();
    (access.tree, access.modal, access.scrollers, access.linked_page) = tokio::join!(
        pass.run(&[AccessNeed::Tree], tree::nodes(subject)),
        tree::modal(subject),
        pass.run(&[AccessNeed::Scrollers], reflow::scrollers(subject)),
        pass.run(&[AccessNeed::LinkedPage], linked_page::read(subject)),
    );
    access.motion = pass.run(&[AccessNeed::Motion], motion::find(subject)).await;
    access.hover_trials = pass.run(&[AccessNeed::HoverContent], hover::try_each(subject)).await;
    access.focus_guards = pass.run(&[AccessNeed::HiddenFocus], focus::guards(subject)).await;
    let walk_needs =
        [AccessNeed::Keyboard, AccessNeed::Indicators, AccessNeed::SkipLink, AccessNeed::Graphics, AccessNeed::Walk];
    let mut ringed = Vec::new();
    access.focus = pass.run(&walk_needs, focus::walk(subject, &mut ringed)).await;
    let stops = || access.focus.get().map(|walk| &walk.stops).map_err(|why| EngineError::Failed(why.to_string()));
    access.indicators =
        pass.run(&[AccessNeed::Indicators], async { indicator::measure(subject, stops()?, &ringed).await }).await;
    access.obscured = pass.run(&[AccessNeed::Obscured], focus::obscured(subject)).await;
    let own_rings = async {
        Ok::<_, EngineError>(stops()?.iter().copied().filter(|stop| !ringed.contains(stop)).collect::<Vec<_>>())
    };
    access.graphics =
        pass.run(&[AccessNeed::Graphics], async { graphics::measure(subject, &own_rings.await?).await }).await;
    access.reflow = pass.run(&[AccessNeed::Reflow], reflow::losses(subject)).await;
    access.rotations = pass.run(&[AccessNeed::Rotation], reflow::rotations(subject)).await;
    access.clipped = pass.run(&[AccessNeed::Zoom], reflow::clipped(subject)).await;
    access.skip_trial = pass.run(&[AccessNeed::SkipLink], async { keys::try_skip_link(subject, stops()?).await }).await;
    access.key_trials = pass.run(&[AccessNeed::Keyboard], keys::try_controls(subject)).await;
    access.arrow_trials = pass.run(&[AccessNeed::Keyboard], keys::try_arrows(subject)).await;
    access.form_trials = pass.run(&[AccessNeed::FormErrors], forms::try_each(subject)).await;
    if access.focus.get().is_ok() {
        // Pictures of findings are taken later. They can do without this, so a failure costs nothing.
        let _ = page.call(&focus::FOCUS.call("rest", Value::Null)).await;
    }
    access
}

/// Runs one pass on what a state adds to its page. Says whether it resized the page or pointed at anything.
pub(crate) async fn in_state(subject: Subject<'_>, need: AccessNeed, access: &mut Access) -> bool {
    match need {
        AccessNeed::Graphics => access.graphics = graphics::measure(subject, &[]).await.into(),
        AccessNeed::Reflow => access.reflow = reflow::losses(subject).await.into(),
        AccessNeed::HoverContent => access.hover_trials = hover::try_each(subject).await.into(),
        _ => {}
    }
    need == AccessNeed::Reflow || access.hover_trials.get().is_ok_and(|trials| !trials.is_empty())
}

struct Passes<'a> {
    visit: &'a Visit,
    needs: &'a [AccessNeed],
    possible: bool,
}

impl Passes<'_> {
    async fn run<T>(&self, serves: &[AccessNeed], pass: impl Future<Output = Result<T, EngineError>>) -> Part<T> {
        if !serves.iter().any(|need| self.needs.contains(need)) {
            return Part::default();
        }
        let result = if self.possible { pass.await } else { Err(EngineError::Unsupported) };
        self.visit.heartbeat.beat();
        result.into()
    }
}

impl<'a> Subject<'a> {
    fn holds(self, node: NodeRef<'_>) -> bool {
        self.part.is_none_or(|part| part.binary_search(&node.index()).is_ok())
    }

    /// Calls a function that has an answer or `null` for each element, once in each frame.
    async fn ask<T: DeserializeOwned>(
        self,
        script: &Script,
        function: &str,
        elements: impl IntoIterator<Item = NodeRef<'a>>,
    ) -> Result<Vec<(NodeRef<'a>, T)>, EngineError> {
        let mut by_frame: BTreeMap<String, Vec<NodeRef<'a>>> = BTreeMap::new();
        elements.into_iter().for_each(|node| by_frame.entry(node.handle().frame).or_default().push(node));
        let mut answered = Vec::new();
        for nodes in by_frame.into_values() {
            let handles: Vec<_> = nodes.iter().map(|node| node.handle()).collect();
            let answers: Vec<Option<T>> = match script.call(function, Value::Null).on(&handles).run(self.page).await {
                Err(_) if !nodes.iter().any(|node| node.in_main_frame()) => continue,
                answers => answers?,
            };
            answered.extend(nodes.into_iter().zip(answers).filter_map(|(node, answer)| Some((node, answer?))));
        }
        answered.sort_by_key(|(node, _)| node.index());
        Ok(answered)
    }

    /// Calls a function on one element.
    async fn call<T: DeserializeOwned>(
        self,
        script: &Script,
        function: &str,
        argument: impl Into<Value>,
        element: NodeRef<'_>,
    ) -> Result<T, EngineError> {
        script.call(function, argument.into()).on(&[element.handle()]).run(self.page).await
    }

    /// The elements that a function marks, in any frame. The function says how many it has marked.
    async fn marked(self, script: &Script, function: &str) -> Result<Vec<NodeRef<'a>>, EngineError> {
        let counts = self.page.call_in_frames(&script.call(function, Value::Null)).await?;
        if counts.iter().all(|count| *count == 0) {
            return Ok(Vec::new());
        }
        let marked = self.matching("[data-sitegauge-mark]").await;
        self.page.call_in_frames(&MARKS.call("clear", Value::Null)).await?;
        marked
    }

    /// What a function has to say about each element that another has marked, by its index.
    async fn about_marked<T: DeserializeOwned>(
        self,
        script: &Script,
        marking: &str,
        asking: &str,
    ) -> Result<Vec<(u32, T)>, EngineError> {
        let answers = self.ask(script, asking, self.marked(script, marking).await?).await?;
        Ok(answers.into_iter().map(|(node, answer)| (node.index(), answer)).collect())
    }

    /// The elements of the snapshot that a selector matches now.
    async fn matching(self, selector: &str) -> Result<Vec<NodeRef<'a>>, EngineError> {
        let found = self.page.find_all(selector).await?;
        Ok(found.iter().filter_map(|handle| self.snapshot.node_of(handle)).filter(|node| self.holds(*node)).collect())
    }
}

/// The first element of each kind, up to `most`.
fn one_of_each<'a>(elements: impl IntoIterator<Item = NodeRef<'a>>, most: usize) -> Vec<NodeRef<'a>> {
    let mut kinds = std::collections::HashSet::new();
    elements.into_iter().filter(|node| kinds.insert(kind_of(*node))).take(most).collect()
}

/// Elements with the same answer here are made from one template, and behave alike.
fn kind_of(node: NodeRef<'_>) -> String {
    let describe = |node: NodeRef<'_>| format!("{}.{}", node.tag(), node.attr("class").unwrap_or_default());
    node.self_and_ancestors().take(3).map(describe).collect::<Vec<_>>().join("<")
}
