//! What was measured on one page. Checks read this and nothing else.

pub mod access;
mod activity;
mod content;
mod controls;
mod forms;
mod journey;
mod links;
mod lists;
mod load;
mod screen;
mod source;
mod state;
mod view;
mod what_if;
mod widths;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::activity::*;
pub use self::content::Content;
pub use self::controls::*;
pub use self::forms::*;
pub use self::journey::*;
pub use self::links::*;
pub use self::lists::*;
pub use self::load::*;
pub use self::screen::*;
pub use self::source::*;
pub use self::state::*;
pub use self::view::*;
pub use self::what_if::*;
pub use self::widths::*;
use crate::{EngineError, Level, Probe, Snapshot, Viewport};

/// Evidence that was not collected, and why.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Missing(String);

impl Missing {
    /// With the reason that the `skip` will give.
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// A part of the evidence, or the reason that there is none. It cannot be mistaken for an empty list.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part<T> {
    value: Option<T>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl<T> Part<T> {
    /// Evidence that was collected.
    pub fn of(value: T) -> Self {
        Self { value: Some(value), reason: None }
    }

    /// Evidence that could not be collected, for this reason.
    pub fn missing(reason: impl ToString) -> Self {
        Self { value: None, reason: Some(reason.to_string()) }
    }

    /// The evidence. In a check, `?` turns its lack into a `skip`.
    pub fn get(&self) -> Result<&T, Missing> {
        self.value.as_ref().ok_or_else(|| Missing(self.reason.clone().unwrap_or_default()))
    }

    #[doc(hidden)]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.value.as_mut()
    }
}

impl<T> Default for Part<T> {
    fn default() -> Self {
        Self::missing("it was not collected, since no chosen check asked for it")
    }
}

impl<T> From<Result<T, EngineError>> for Part<T> {
    fn from(result: Result<T, EngineError>) -> Self {
        result.map_or_else(Self::missing, Self::of)
    }
}

/// All that was measured on one page.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The address that was asked for.
    pub url: Url,
    /// Which state of a journey this is; none for a page as it loads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub journey: Option<JourneyState>,
    /// The WCAG level to judge by.
    pub level: Level,
    /// How the document arrived.
    pub load: Part<Load>,
    /// Why the page was not judged, at each viewport where it never became ready.
    #[serde(default)]
    #[doc(hidden)]
    pub unready: Part<Vec<(Viewport, Unready)>>,
    /// The page at each viewport, in the order asked for.
    #[serde(default)]
    pub views: Part<Vec<View>>,
    /// Console lines and requests, at all viewports together.
    #[serde(default)]
    pub activity: Part<Activity>,
    #[serde(default)]
    #[doc(hidden)]
    pub links: Part<Links>,
    #[serde(default)]
    #[doc(hidden)]
    pub controls: Part<Controls>,
    #[serde(default)]
    #[doc(hidden)]
    pub access: access::Access,
    #[serde(default)]
    #[doc(hidden)]
    pub experiments: Part<Vec<Experiment>>,
    /// Without one, each view has its own flaws.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub sweep: Option<Sweep>,
    #[serde(default)]
    #[doc(hidden)]
    pub source_patterns: Part<Vec<SourcePattern>>,
    /// What clicks, the pointer and a dark theme brought to view. Pages share the states of their shared parts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub states: Vec<Arc<State>>,
    /// In a state's evidence, how the state came about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub manner: Option<Manner>,
    /// In a state's evidence, the dialog that it opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub dialog: Option<DialogTrial>,
    /// What embedders' probes recorded, by their ids.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[doc(hidden)]
    pub probed: BTreeMap<String, Part<serde_json::Value>>,
    /// The declarations behind the style findings.
    #[serde(default)]
    #[doc(hidden)]
    pub traces: Vec<Trace>,
    /// The lines behind the failures and warnings, by their fingerprints.
    #[serde(default)]
    #[doc(hidden)]
    pub origins: std::collections::BTreeMap<String, Origin>,
    /// How long each pass took.
    #[serde(default)]
    #[doc(hidden)]
    pub passes: Vec<PassTime>,
}

/// Where one element's property is declared.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trace {
    /// Finds the element.
    pub selector: String,
    /// The CSS property that was traced.
    pub property: String,
    /// Where its winning declaration is written.
    pub source: crate::Source,
}

/// Where one finding comes from in the site's source.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Origin {
    /// The line to change.
    pub source: Option<crate::Source>,
    /// Where its element's tag opens.
    pub written_at: Option<crate::Source>,
    /// Why there is neither.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_source: Option<String>,
}

/// How long one pass over a page took.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PassTime {
    /// The pass, such as `scrolling`.
    pub name: String,
    /// How long it took.
    pub milliseconds: u64,
    /// It was stopped at its time ceiling.
    pub reached_ceiling: bool,
}

impl Evidence {
    /// Evidence with every part missing.
    pub fn new(url: Url) -> Self {
        Self {
            url,
            journey: None,
            level: Level::default(),
            load: Part::default(),
            unready: Part::default(),
            views: Part::default(),
            activity: Part::default(),
            links: Part::default(),
            controls: Part::default(),
            access: access::Access::default(),
            experiments: Part::default(),
            sweep: None,
            source_patterns: Part::default(),
            states: Vec::new(),
            manner: None,
            dialog: None,
            probed: BTreeMap::new(),
            traces: Vec::new(),
            origins: Default::default(),
            passes: Vec::new(),
        }
    }

    /// What a probe recorded.
    pub fn facts<P: Probe>(&self) -> Result<P::Facts, Missing> {
        let part = self.probed.get(P::ID).ok_or_else(|| Missing(format!("the probe {} did not run", P::ID)))?;
        P::Facts::deserialize(part.get()?).map_err(|error| Missing(format!("the facts of {}: {error}", P::ID)))
    }

    /// The address after redirects.
    pub fn final_url(&self) -> &Url {
        self.load.get().map_or(&self.url, |load| &load.final_url)
    }

    /// The document at the first viewport, from either engine.
    pub fn markup(&self) -> Result<&Snapshot, Missing> {
        let first = self.views.get()?.first().ok_or_else(|| Missing::new("no viewport was captured"))?;
        Ok(&first.snapshot)
    }

    /// The page at each viewport, with layout. Never empty.
    pub fn rendered(&self) -> Result<&[View], Missing> {
        match self.markup()?.has_layout() {
            true => Ok(self.views.get()?),
            false => Err(Missing::new(EngineError::Unsupported.to_string())),
        }
    }

    /// The page at the first viewport, with layout.
    pub fn first_view(&self) -> Result<&View, Missing> {
        self.rendered().map(|views| &views[0])
    }

    /// The page at a phone's width.
    pub fn phone_view(&self) -> Result<&View, Missing> {
        let phone = self.rendered()?.iter().find(|view| view.viewport.is_phone());
        phone.ok_or_else(|| Missing::new("no phone viewport was chosen"))
    }
}
