//! The difference between two runs, as a page and as a download.

use askama::Template;
use axum::extract::{Path, Query, State};
use axum::response::IntoResponse;
use serde::Deserialize;
use sitegauge::diff::Diff;
use sitegauge::history::Entry;
use sitegauge::render::with_sources;
use sitegauge_report::{html, wording};

use super::pages::{Answer, Export, Frame, Shared, View, order_of};
use super::scans::Order;

/// Two runs; by default the latest and the one before it.
#[derive(Deserialize)]
#[serde(default)]
pub(super) struct Pair {
    from: String,
    to: String,
    /// The visitor knows that they are of different sites, such as a preview and production.
    anyway: bool,
}

impl Default for Pair {
    fn default() -> Self {
        Self { from: "previous".into(), to: "latest".into(), anyway: false }
    }
}

#[derive(Template)]
#[template(path = "different_sites.html")]
struct DifferentSites {
    from: Entry,
    to: Entry,
}

pub(super) async fn show(State(app): Shared, Query(pair): Query<Pair>) -> Answer {
    let out = app.setup.out.clone();
    let page = app.setup.with_history(move |history| {
        let from = history.find(&pair.from)?;
        let to = history.find(&pair.to)?;
        if from.site() != to.site() && !pair.anyway {
            return Ok(Frame::around("Different sites", DifferentSites { from, to }, Order::default()));
        }
        let diff = Diff::between(&history.report(&from.id)?, &history.report(&to.id)?);
        let content = with_sources(Some(&out), |sources| html::diff(&diff, sources));
        Ok(Frame { content, order: order_of(&diff.new), view: View::Difference { from: from.id, to: to.id } })
    });
    Ok(page.await?.into_response())
}

pub(super) async fn export(State(app): Shared, Path(extension): Path<String>, Query(pair): Query<Pair>) -> Answer {
    let export = Export::of(&extension)?;
    let out = app.setup.out.clone();
    let file = app.setup.with_history(move |history| {
        let diff = Diff::between(&history.report(&pair.from)?, &history.report(&pair.to)?);
        let name = format!("changes-{}", diff.new.run.id);
        Ok(export.download(&name, export.format.render_diff(&diff, Some(&out))))
    });
    Ok(file.await?)
}
