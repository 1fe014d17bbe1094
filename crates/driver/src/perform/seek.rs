//! Waits until the element that a step names is there and can be used.

use std::fmt;
use std::time::Duration;

use serde_json::{Value, json};
use sitegauge_core::{EngineError, NodeRef, Page, Point, Snapshot, Target};
use tokio::time::Instant;

use super::{Element, PERFORM};
use crate::click::{self, Aim};
use crate::locator::{self, Kind, Locator, Matches};
use crate::steps::select;
use crate::{Heartbeat, clock};

/// A second match may be a view that is fading out. After this long it is there to stay.
const AMBIGUITY: Duration = Duration::from_secs(2);
/// With more matches than this, nobody expects the one that can be used to be picked out.
const MOST_AIMED_AT: usize = 12;
const MATCHES_LISTED: usize = 5;

/// What is to be done with an element.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Use {
    /// Any match will do.
    See,
    Scroll,
    Hover,
    /// It takes the focus, so a layer over it does no harm.
    Type,
    Click,
}

/// The element that a step names.
pub(super) struct Found {
    pub element: Element,
    pub target: Target,
    pub is_password: bool,
}

/// Why there is no element to act on.
pub(super) enum Miss {
    Absent {
        kind: Kind,
        nearest: Vec<String>,
    },
    Several(Vec<Target>),
    Unusable(Aim),
    /// The page could not be read, as while it is replaced.
    Unreadable(String),
}

pub(super) struct Search<'a> {
    pub page: &'a dyn Page,
    pub heartbeat: &'a Heartbeat,
    /// Each names the same element.
    pub locators: Vec<&'a str>,
    pub kind: Kind,
    pub usage: Use,
    /// Where a recorded click landed on the element.
    pub offset: Option<Point>,
}

/// Waits until a locator matches something that shows. Says whether that was within `patience`.
pub async fn wait_until_shown(page: &dyn Page, locator: &str, patience: Duration) -> Result<bool, EngineError> {
    let heartbeat = &Heartbeat::default();
    let search =
        Search { page, heartbeat, locators: vec![locator], kind: Kind::Anything, usage: Use::See, offset: None };
    Ok(search.within(patience).await?.is_ok())
}

impl Search<'_> {
    pub async fn within(&self, patience: Duration) -> Result<Result<Found, Miss>, EngineError> {
        let started = Instant::now();
        let mut has_missed = false;
        let mut has_settled = false;
        loop {
            let is_last_look = started.elapsed() >= patience;
            let miss = match self.look(is_last_look).await {
                // What has only just come may not be ready for use.
                Ok(Ok(_)) if has_missed && !has_settled => {
                    self.page.follow().await?;
                    has_settled = true;
                    continue;
                }
                Ok(Ok(element)) => return Ok(Ok(element)),
                Ok(Err(miss)) => miss,
                Err(EngineError::Failed(cause)) => Miss::Unreadable(cause),
                Err(error) => return Err(error),
            };
            if is_last_look || (matches!(miss, Miss::Several(_)) && has_missed && started.elapsed() >= AMBIGUITY) {
                return Ok(Err(miss));
            }
            if matches!(miss, Miss::Unusable(Aim::Disabled)) {
                // Many forms enable their button only once the last field has been left.
                let _ = self.page.call_in_frames(&PERFORM.call("leaveField", Value::Null)).await;
            }
            has_missed = true;
            self.heartbeat.beat();
            clock::pause("a step's element", clock::BETWEEN_LOOKS).await;
        }
    }

    async fn look(&self, offers_names: bool) -> Result<Result<Found, Miss>, EngineError> {
        let snapshot = self.page.snapshot(&[]).await?;
        let mut groups = Vec::new();
        for (which, locator) in self.locators.iter().enumerate() {
            match self.matches(&snapshot, locator).await {
                Ok(matches) => groups.extend(matches.into_iter().map(|(rank, nodes)| (rank, which, nodes))),
                Err(EngineError::BadSelector(_)) if self.locators.len() > 1 => {}
                Err(error) => return Err(error),
            }
        }
        groups.sort_by_key(|group| (group.0, group.1));
        let mut first_miss = None;
        let mut spent = Vec::new();
        for (_, which, nodes) in groups {
            if spent.contains(&which) {
                continue;
            }
            let miss = match self.pick(&nodes).await? {
                Ok(element) => return Ok(Ok(element)),
                Err(miss) => miss,
            };
            // A poorer match stands in only for one that lies behind a dialog.
            if !matches!(miss, Miss::Unusable(Aim::Modal)) {
                spent.push(which);
            }
            first_miss.get_or_insert(miss);
        }
        Ok(Err(first_miss.unwrap_or_else(|| self.absence(&snapshot, offers_names))))
    }

    /// The best matches of the first locator that has any.
    pub async fn best<'s>(&self, snapshot: &'s Snapshot) -> Result<Vec<NodeRef<'s>>, EngineError> {
        for locator in &self.locators {
            if let Some((_, nodes)) = self.matches(snapshot, locator).await?.into_iter().next() {
                return Ok(nodes);
            }
        }
        Ok(Vec::new())
    }

    pub fn absence(&self, snapshot: &Snapshot, offers_names: bool) -> Miss {
        let name = self.locators.iter().find(|locator| matches!(Locator::parse(locator), Locator::Name(_)));
        let nearest = name.filter(|_| offers_names).map(|name| locator::nearest_names(snapshot, name, self.kind));
        Miss::Absent { kind: self.kind, nearest: nearest.unwrap_or_default() }
    }

    async fn matches<'s>(&self, snapshot: &'s Snapshot, locator: &str) -> Result<Vec<Matches<'s>>, EngineError> {
        let selector = match Locator::parse(locator) {
            Locator::Name(name) => return Ok(locator::by_name(snapshot, name, self.kind)),
            Locator::Inside { role, ancestor } => {
                let around = Search { kind: Kind::Anything, locators: Vec::new(), ..*self };
                return Ok(locator::inside(Box::pin(around.matches(snapshot, ancestor)).await?, role));
            }
            Locator::Css(selector) => selector,
            Locator::XPath(path) => PERFORM.call("selectorOf", json!(path)).run(self.page).await?,
        };
        let found = select(self.page, &selector).await?;
        Ok(locator::among(found.iter().filter_map(|handle| snapshot.node_of(handle)), self.kind))
    }

    /// The only one of these that can be used.
    async fn pick(&self, nodes: &[NodeRef<'_>]) -> Result<Result<Found, Miss>, EngineError> {
        let several = |nodes: &[NodeRef<'_>]| Miss::Several(nodes.iter().map(|node| node.target()).collect());
        let nodes = if self.usage == Use::See { &nodes[..nodes.len().min(1)] } else { nodes };
        if nodes.len() > MOST_AIMED_AT {
            return Ok(Err(several(nodes)));
        }
        let mut usable = nodes.to_vec();
        if nodes.len() > 1 {
            usable.clear();
            for node in nodes {
                if matches!(self.aim(*node).await?, Aim::At(_)) {
                    usable.push(*node);
                }
            }
        }
        if usable.len() > 1 {
            return Ok(Err(several(&usable)));
        }
        let Some(node) = usable.first().or(nodes.first()).copied() else { return Ok(Err(Miss::Unusable(Aim::Hidden))) };
        Ok(match self.aim(node).await? {
            Aim::At(point) => Ok(Found {
                element: Element { handle: node.handle(), point: Some(point), tag: node.tag().into() },
                target: node.target(),
                is_password: node.input_type() == "password" || node.attr("autocomplete").is_some_and(is_for_passwords),
            }),
            aim => Err(Miss::Unusable(aim)),
        })
    }

    async fn aim(&self, node: NodeRef<'_>) -> Result<Aim, EngineError> {
        let anywhere = Aim::At(Point::default());
        if matches!(self.usage, Use::See | Use::Scroll) {
            return Ok(anywhere);
        }
        let own = match self.usage {
            Use::Click if !node.is_field() && self.kind == Kind::Control => {
                click::aim_at_own_part(self.page, &node.handle(), self.offset).await?
            }
            _ => click::aim(self.page, &node.handle()).await?,
        };
        // A select's option is chosen by script, also where a widget stands in for it.
        let needs_no_pointer = self.usage == Use::Type || node.tag() == "select";
        let is_hover = self.usage == Use::Hover;
        match own {
            _ if self.usage == Use::Type && node.has_attr("readonly") => return Ok(Aim::Disabled),
            Aim::At(_) | Aim::Modal => return Ok(own),
            Aim::Disabled if !is_hover => return Ok(own),
            Aim::Covered(_) if needs_no_pointer => return Ok(anywhere),
            Aim::Hidden if node.tag() == "select" => return Ok(anywhere),
            _ if !node.is_field() && !is_hover => return Ok(own),
            _ => {}
        }
        // A styled field is used through its label or its box, and a disabled button has its tooltip on a wrapper.
        for stand_in in node.labels().chain(node.parent()).filter(|stand_in| stand_in.is_shown()) {
            if let aim @ Aim::At(_) = click::aim(self.page, &stand_in.handle()).await? {
                return Ok(aim);
            }
        }
        Ok(own)
    }
}

/// A field with a "show" button is a text field while it shows.
fn is_for_passwords(autocomplete: &str) -> bool {
    autocomplete.split_ascii_whitespace().any(|token| matches!(token, "current-password" | "new-password"))
}

impl fmt::Display for Miss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent { kind, nearest } => {
                write!(formatter, "no such {} shows", kind.noun())?;
                match nearest.is_empty() {
                    true => Ok(()),
                    false => write!(formatter, "; the nearest names are \"{}\"", nearest.join("\", \"")),
                }
            }
            Self::Several(targets) => {
                let listed = targets.iter().take(MATCHES_LISTED);
                let listed: Vec<_> = listed.map(|one| format!("\"{}\" (css={})", one.label, one.selector)).collect();
                write!(formatter, "{} elements match: {}; name one of them", targets.len(), listed.join(", "))
            }
            Self::Unusable(Aim::Disabled) => write!(formatter, "it stays disabled"),
            Self::Unusable(Aim::Modal) => write!(formatter, "a dialog covers it; close that first"),
            Self::Unusable(Aim::Covered(layer)) => write!(formatter, "{layer} covers it"),
            Self::Unusable(_) => write!(formatter, "the pointer cannot reach it"),
            Self::Unreadable(cause) => write!(formatter, "{cause}"),
        }
    }
}
