//! Follows a page's links, and without a browser its pictures' addresses.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::StreamExt;
use sitegauge_core::evidence::{
    Anchor, Answer, Destination, Image, ImageState, Link, Links, Manner, State, follows_a_save,
};
use sitegauge_core::{Need, NodeRef, Snapshot, site, words};
use url::Url;

use super::selection::Plan;
use crate::links::{LinkChecker, Outline, Referrer, Response};

const IN_FLIGHT: usize = 48;
const MOST_ACTIONS: usize = 6;
/// Each costs a page load, once a run.
const MOST_ROUTES: usize = 24;

pub(super) async fn links(checker: &LinkChecker, referrer: Referrer<'_>, plan: &Plan, snapshot: &Snapshot) -> Links {
    follow_all(checker, referrer, plan, snapshot, snapshot.elements()).await
}

/// Adds the links that only a click puts into the page.
pub(super) async fn add_revealed(
    checker: &LinkChecker,
    referrer: Referrer<'_>,
    plan: &Plan,
    states: &[Arc<State>],
    links: &mut Links,
) {
    for state in states.iter().filter(|state| state.manner == Manner::Revealed && !follows_a_save(&state.via)) {
        let Ok(snapshot) = state.evidence.markup() else { continue };
        let is_new = |url: Url| {
            links.links.iter().all(|known| known.url != url)
                && !snapshot.url().is_some_and(|page| site::same_document(page, &url))
        };
        let nodes: Vec<_> = state
            .new_part
            .iter()
            .filter_map(|index| snapshot.node(*index))
            .filter(|node| node.href().is_some_and(is_new))
            .collect();
        if !nodes.is_empty() {
            let revealed = follow_all(checker, referrer, plan, snapshot, nodes.into_iter()).await;
            links.links.extend(revealed.links.into_iter().map(|link| Link { via: state.via.clone(), ..link }));
        }
    }
}

async fn follow_all<'a>(
    checker: &LinkChecker,
    referrer: Referrer<'_>,
    plan: &Plan,
    snapshot: &'a Snapshot,
    nodes: impl Iterator<Item = NodeRef<'a>>,
) -> Links {
    let all = nodes.filter_map(|node| Some((node, node.href().filter(site::is_web)?)));
    let is_own_frame = |node: NodeRef<'_>| {
        node.frame()
            .and_then(|frame| frame.url.as_ref())
            .is_none_or(|url| !site::is_web(url) || site::same_site(url, referrer.page))
    };
    let all: Vec<_> = all.filter(|link| is_own_frame(link.0)).collect();
    let (chosen, over_budget) = within_budget(all, referrer.visit.budget.links);
    let with_fragment =
        chosen.iter().filter(|link| plan.needs(Need::Fragments) && site::element_fragment(&link.1).is_some());
    let mut wants_body: HashSet<Url> = with_fragment.map(|link| site::without_fragment(&link.1)).collect();
    if plan.needs(Need::Navigation) {
        let shown =
            chosen.iter().filter(|link| link.0.is_shown() && sitegauge_probes::controls::is_in_navigation(link.0));
        wants_body.extend(shown.map(|link| site::without_fragment(&link.1)));
    }
    let is_action = |(node, url): &&(NodeRef<'_>, Url)| {
        url.origin() != referrer.page.origin()
            && node.is_rendered()
            && words::BOOKING.is_in(&format!("{} {url}", node.name()))
    };
    let mut actions: Vec<&Url> = Vec::new();
    for (_, url) in chosen.iter().filter(|_| plan.needs(Need::ActionLinks) && snapshot.has_layout()).filter(is_action) {
        if actions.len() < MOST_ACTIONS && !actions.contains(&url) {
            actions.push(url);
        }
    }
    let routes = app_routes(checker, referrer, plan, snapshot, &chosen).await;
    let follower = Follower { routes, checker, referrer, plan, here: Outline::of(snapshot), wants_body, actions };
    let following: Vec<_> = chosen.iter().map(|(node, url)| follower.follow(*node, url)).collect();
    Links { links: futures_util::stream::iter(following).buffered(IN_FLIGHT).collect().await, over_budget }
}

/// The first of an app's links to its own routes. Only the browser can tell what is there, as its server answers every
/// path with the same shell.
async fn app_routes(
    checker: &LinkChecker,
    referrer: Referrer<'_>,
    plan: &Plan,
    snapshot: &Snapshot,
    links: &[(NodeRef<'_>, Url)],
) -> Vec<Url> {
    let mut routes = Vec::new();
    for (_, url) in links
        .iter()
        .filter(|link| link.1.origin() == referrer.page.origin() && !site::same_document(&link.1, referrer.page))
    {
        if routes.len() < MOST_ROUTES && !routes.contains(url) {
            routes.push(url.clone());
        }
    }
    let may_be_an_app = !routes.is_empty()
        && plan.needs(Need::LinkStatus)
        && snapshot.has_layout()
        && snapshot.elements().any(|node| node.tag() == "script");
    let is_app = may_be_an_app
        && checker.fetch(referrer, referrer.page, true).await.outline.as_ref().is_some_and(Outline::is_shell);
    if is_app { routes } else { Vec::new() }
}

/// Keeps links to distinct pages first, then to distinct fragments, then repeats, in document order.
fn within_budget(links: Vec<(NodeRef<'_>, Url)>, budget: usize) -> (Vec<(NodeRef<'_>, Url)>, usize) {
    let (mut pages, mut addresses) = (HashSet::new(), HashSet::new());
    let novelty =
        |link: (_, Url)| ((!pages.insert(site::without_fragment(&link.1)), !addresses.insert(link.1.clone())), link);
    let mut ranked: Vec<_> = links.into_iter().map(novelty).collect();
    ranked.sort_by_key(|ranked| ranked.0);
    let over_budget = ranked.len().saturating_sub(budget);
    let mut chosen: Vec<(NodeRef<'_>, Url)> = ranked.into_iter().take(budget).map(|ranked| ranked.1).collect();
    chosen.sort_by_key(|link| link.0.index());
    (chosen, over_budget)
}

struct Follower<'a> {
    checker: &'a LinkChecker,
    referrer: Referrer<'a>,
    plan: &'a Plan,
    here: Outline,
    /// Pages that some link needs the body of, so that one request serves all links to them.
    wants_body: HashSet<Url>,
    actions: Vec<&'a Url>,
    routes: Vec<Url>,
}

impl Follower<'_> {
    async fn follow(&self, node: NodeRef<'_>, url: &Url) -> Link {
        let is_marked = node
            .attributes()
            .any(|(name, _)| name == "role" || ["on", "data-", "aria-"].iter().any(|start| name.starts_with(start)));
        let scripted = is_marked || node.self_and_ancestors().any(NodeRef::listens);
        let mut link = Link {
            target: node.target(),
            url: url.clone(),
            scripted,
            answer: None,
            anchor: None,
            opened: None,
            route: None,
            via: Vec::new(),
        };
        let fragment = site::element_fragment(url).filter(|_| self.plan.needs(Need::Fragments));
        if site::same_document(url, self.referrer.page) {
            // A link to this very page has been answered by loading it.
            let stays = node.attr("href").is_some_and(|href| href.trim().is_empty() || href.trim().starts_with('#'));
            link.answer =
                (!stays).then(|| Answer::Received(sitegauge_core::evidence::Load::answered(url.clone(), 200)));
            let rendered = node.snapshot().has_layout();
            link.anchor = fragment.map(|fragment| anchor_in(&self.here, fragment, rendered));
            return link;
        }
        let forbidden = self.referrer.site.safe_mode.forbids_anchor(node, url);
        if self.actions.contains(&url) {
            link.opened = Some(match &forbidden {
                Some(reason) => Destination::untested(reason.clone()),
                None => destination(&*self.checker.render(self.referrer, url).await),
            });
        }
        if let Some(reason) = forbidden {
            link.anchor = fragment.map(|_| Anchor::Untested(reason.clone()));
            link.answer = Some(Answer::Untested(reason));
        } else if self.plan.needs(Need::LinkStatus) || fragment.is_some() {
            let response =
                self.checker.fetch(self.referrer, url, self.wants_body.contains(&site::without_fragment(url))).await;
            link.answer = Some(response.answer.clone());
            if self.routes.contains(url) && response.is_a_page() {
                let rendered = self.checker.render(self.referrer, url).await;
                link.route =
                    rendered.outline.as_ref().filter(|_| rendered.is_a_page()).map(|outline| outline.content.clone());
                if let Answer::Untested(_) = rendered.answer {
                    link.answer = Some(rendered.answer.clone());
                }
            }
            if let Some(fragment) = fragment {
                link.anchor = self.anchor_there(&response, url, fragment).await;
            }
        }
        link
    }

    async fn anchor_there(&self, response: &Response, url: &Url, fragment: &str) -> Option<Anchor> {
        let outline = match (&response.answer, &response.outline) {
            (Answer::Untested(reason), _) => return Some(Anchor::Untested(reason.clone())),
            (Answer::Received(load), _) if load.problem().is_some() => {
                return Some(Anchor::Untested("the linked page did not load".into()));
            }
            (Answer::Received(load), _) if load.final_url.fragment().is_some() => return None,
            // Fragments of PDFs and media files follow other rules.
            (_, outline) => outline.as_ref()?,
        };
        let in_markup = anchor_in(outline, fragment, false);
        if in_markup != Anchor::AbsentFromMarkup || !self.referrer.visit.engine.capabilities().renders {
            return Some(in_markup);
        }
        let rendered = self.checker.render(self.referrer, &site::without_fragment(url)).await;
        Some(
            rendered
                .outline
                .as_ref()
                .filter(|_| rendered.is_a_page())
                .map_or(in_markup, |outline| anchor_in(outline, fragment, true)),
        )
    }
}

fn anchor_in(outline: &Outline, fragment: &str, rendered: bool) -> Anchor {
    match outline.has_anchor(fragment) {
        true => Anchor::Present,
        false if outline.has_scripts && !rendered => Anchor::AbsentFromMarkup,
        false => Anchor::Absent,
    }
}

pub(super) fn destination(response: &Response) -> Destination {
    let mut content = response.outline.as_ref().map(|outline| outline.content.clone()).unwrap_or_default();
    // A file that is not a page is content enough.
    content.has_media |= response.outline.is_none();
    let faults = response.outline.as_ref().map(|outline| outline.faults.clone()).unwrap_or_default();
    Destination { answer: response.answer.clone(), content, faults }
}

/// What fetching each `src` can tell.
pub(super) async fn images(checker: &LinkChecker, referrer: Referrer<'_>, snapshot: &Snapshot) -> Vec<Image> {
    let sources = sitegauge_probes::images::candidates(snapshot)
        .filter_map(|node| Some((node, node.url_attr("src").filter(site::is_web)?)));
    let fetching = sources.take(referrer.visit.budget.links).map(|(node, url)| async move {
        let response = checker.fetch(referrer, &url, false).await;
        let state = match &response.answer {
            Answer::Untested(reason) => ImageState::Untested(reason.clone()),
            Answer::Received(load) => match load.problem() {
                Some(problem) => ImageState::Broken(problem),
                None if response.content_type == "text/html" => {
                    ImageState::Broken("the answer is not a picture".into())
                }
                None => ImageState::Decoded,
            },
        };
        Image { node: node.index(), url: Some(url), state, natural_width: 0 }
    });
    futures_util::stream::iter(fetching.collect::<Vec<_>>()).buffered(IN_FLIGHT).collect().await
}
