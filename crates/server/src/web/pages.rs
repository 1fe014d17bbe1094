//! What each address shows. Pages are made on the server, and work without their script.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::sse::{Event, Sse};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Form, Json};
use futures_util::stream;
use sitegauge::history::Entry;
use sitegauge::render::{Format, with_sources};
use sitegauge::{Error, Report};
use sitegauge_core::text::count;
use sitegauge_report::html::{self, Content};
use sitegauge_report::shell::{Assets, Shell};
use sitegauge_report::wording;

use super::App;
use super::scans::{self, End, Order, QUEUE, Scan, Scope, Screens};

/// The most runs that the first page lists.
const LISTED: usize = 100;
const LONGEST_TARGET: usize = 2048;
/// Extension, name and media type.
const EXPORTS: [(&str, &str, &str); 6] = [
    ("html", "HTML", "text/html; charset=utf-8"),
    ("md", "Markdown", "text/markdown; charset=utf-8"),
    ("json", "JSON", "application/json"),
    ("sarif", "SARIF", "application/sarif+json"),
    ("xml", "JUnit", "application/xml"),
    ("csv", "CSV", "text/csv; charset=utf-8"),
];

pub(super) type Shared = State<Arc<App>>;
pub(super) type Answer = Result<Response, Trouble>;

/// What is around every view.
#[derive(Template)]
#[template(path = "frame.html")]
pub(super) struct Frame {
    pub content: Content,
    /// What the URL bar holds.
    pub order: Order,
    pub view: View,
}

/// The views for which the frame does something of its own.
pub(super) enum View {
    /// The URL bar has the focus.
    Home,
    /// It links to the difference from the run before, and to exports.
    Run {
        id: String,
        previous: Option<String>,
    },
    /// It links to both runs, and to exports.
    Difference {
        from: String,
        to: String,
    },
    Other,
}

impl Frame {
    pub fn around(title: &str, main: impl Template, order: Order) -> Self {
        Self { content: Content { title: title.into(), main: main.to_string() }, order, view: View::Other }
    }
}

impl IntoResponse for Frame {
    fn into_response(self) -> Response {
        let assets = Assets::Linked { style: "/app.css", script: "/app.js" };
        Html(Shell { title: &self.content.title, assets, body: &self.to_string() }.to_string()).into_response()
    }
}

/// A page that says why there is nothing else to show.
#[derive(Template)]
#[template(ext = "html", source = r#"<div class="message"><h1>{{ heading }}</h1><p>{{ cause }}</p></div>"#)]
pub(super) struct Trouble {
    status: StatusCode,
    heading: &'static str,
    cause: String,
    order: Order,
}

impl Trouble {
    fn missing(cause: impl Into<String>) -> Self {
        Self { status: StatusCode::NOT_FOUND, heading: "Nothing to show", cause: cause.into(), order: Order::default() }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::missing(wording::line(&error.to_string(), 600))
    }
}

impl IntoResponse for Trouble {
    fn into_response(self) -> Response {
        (self.status, Frame::around(self.heading, &self, self.order.clone())).into_response()
    }
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home {
    scans: Vec<Arc<Scan>>,
    runs: Vec<Entry>,
}

impl Home {
    /// The listed runs of each site that has several, the site that was audited last first.
    fn comparable(&self) -> Vec<Vec<&Entry>> {
        let mut sites: Vec<(String, Vec<&Entry>)> = Vec::new();
        for run in self.runs.iter().take(LISTED) {
            let site = run.site();
            match sites.iter_mut().find(|known| known.0 == site) {
                Some((_, runs)) => runs.push(run),
                None => sites.push((site, vec![run])),
            }
        }
        sites.into_iter().map(|site| site.1).filter(|runs| runs.len() > 1).collect()
    }
}

/// What a run covered, such as "whole site, 14 pages · desktop, mobile".
fn coverage(run: &Entry) -> String {
    let pages = count(run.pages, "page");
    let pages = if run.crawl { format!("whole site, {pages}") } else { pages };
    if run.viewports.is_empty() { pages } else { format!("{pages} · {}", run.viewports.join(", ")) }
}

#[derive(Template)]
#[template(path = "scan.html")]
struct Progress<'a> {
    scan: &'a Scan,
    state: scans::State,
}

pub(super) async fn home(State(app): Shared) -> Answer {
    let runs = app.setup.with_history(|history| history.runs()).await?;
    let frame = Frame::around("Audits", Home { scans: app.scans.open(), runs }, Order::default());
    Ok(Frame { view: View::Home, ..frame }.into_response())
}

pub(super) async fn style() -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/css; charset=utf-8")], [html::STYLE, include_str!("app.css")].concat())
}

pub(super) async fn script() -> impl IntoResponse {
    ([(CONTENT_TYPE, "text/javascript; charset=utf-8")], [html::SCRIPT, include_str!("app.js")].concat())
}

pub(super) async fn missing() -> Trouble {
    Trouble::missing("There is no page at this address.")
}

/// The framework answers an address or a form that it cannot read with a line about Rust types.
pub(super) async fn explain_refusal(response: Response) -> Response {
    let is_page = response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if is_page || !response.status().is_client_error() {
        return response;
    }
    let trouble =
        Trouble::missing("This address or form is not one of sitegauge's. Enter an address above, or see the history.");
    Trouble { status: response.status(), ..trouble }.into_response()
}

pub(super) async fn start(State(app): Shared, Form(order): Form<Order>) -> Answer {
    let heading = "The scan did not start";
    if order.target.len() > LONGEST_TARGET {
        let cause = format!("An address can have up to {LONGEST_TARGET} characters.");
        return Err(Trouble { status: StatusCode::BAD_REQUEST, heading, cause, order: Order::default() });
    }
    match app.scans.add(order.clone()) {
        Some(number) => Ok(Redirect::to(&format!("/scans/{number}")).into_response()),
        None => {
            let cause = format!("{QUEUE} scans are already running or waiting. Try again when one has ended.");
            Err(Trouble { status: StatusCode::TOO_MANY_REQUESTS, heading, cause, order })
        }
    }
}

fn find_scan(app: &App, number: u64) -> Result<Arc<Scan>, Trouble> {
    app.scans.get(number).ok_or_else(|| Trouble::missing("This scan is gone. If it ran, its report is in the history."))
}

pub(super) async fn scan(State(app): Shared, Path(number): Path<u64>) -> Answer {
    let scan = find_scan(&app, number)?;
    let (state, order) = (scan.state.borrow().clone(), scan.order.clone());
    let (heading, cause) = match state.end.clone() {
        None => return Ok(Frame::around("Scanning", Progress { scan: &scan, state }, order).into_response()),
        Some(End::Stored(run)) => return Ok(Redirect::to(&format!("/runs/{run}")).into_response()),
        Some(End::Cancelled) => ("The scan was cancelled", "It had not measured anything yet.".into()),
        Some(End::Failed(cause)) => ("The scan could not run", cause),
    };
    Err(Trouble { status: StatusCode::OK, heading, cause, order })
}

/// Pages poll this. A browser keeps six connections to one server, so six open streams would freeze it.
pub(super) async fn state(State(app): Shared, Path(number): Path<u64>) -> Answer {
    let state = find_scan(&app, number)?.state.borrow().clone();
    Ok(Json(state).into_response())
}

/// The scan's state now, and after each change until it ends.
pub(super) async fn events(State(app): Shared, Path(number): Path<u64>) -> Answer {
    let mut states = find_scan(&app, number)?.state.subscribe();
    states.mark_changed();
    let events = stream::unfold(Some(states), async |states| {
        let mut states = states?;
        states.changed().await.ok()?;
        let state = states.borrow_and_update().clone();
        Some((Event::default().json_data(&state), state.end.is_none().then_some(states)))
    });
    Ok(Sse::new(events).into_response())
}

pub(super) async fn cancel(State(app): Shared, Path(number): Path<u64>) -> Answer {
    find_scan(&app, number)?.cancel.cancel();
    Ok(Redirect::to(&format!("/scans/{number}")).into_response())
}

/// What would run this report's audit again.
pub(super) fn order_of(report: &Report) -> Order {
    let run = &report.run;
    let screens = match &run.viewports[..] {
        [only] if only == "desktop" => Screens::Desktop,
        [only] if only == "mobile" => Screens::Mobile,
        _ => Screens::Both,
    };
    let scope = if run.crawl { Scope::Site } else { Scope::Page };
    Order { target: run.targets.first().cloned().unwrap_or_default(), scope, screens }
}

pub(super) async fn run(State(app): Shared, Path(name): Path<String>) -> Answer {
    let out = app.setup.out.clone();
    let page = app.setup.with_history(move |history| {
        let (entry, runs) = (history.find(&name)?, history.runs()?);
        let report = history.report(&entry.id)?;
        let content = with_sources(Some(&out), |sources| html::report(&report, sources));
        let previous = entry.predecessor(&runs).map(|previous| previous.id.clone());
        Ok(Frame { content, order: order_of(&report), view: View::Run { id: entry.id, previous } }.into_response())
    });
    Ok(page.await?)
}

pub(super) async fn export(State(app): Shared, Path((name, extension)): Path<(String, String)>) -> Answer {
    let export = Export::of(&extension)?;
    let out = app.setup.out.clone();
    let file = app.setup.with_history(move |history| {
        let report = history.report(&name)?;
        Ok(export.download(&report.run.id, export.format.render(&report, Some(&out))))
    });
    Ok(file.await?)
}

/// A format that can be downloaded.
pub(super) struct Export {
    pub format: Format,
    extension: &'static str,
    media_type: &'static str,
}

impl Export {
    pub fn of(wanted: &str) -> Result<Self, Error> {
        let found = EXPORTS.into_iter().find(|export| export.0 == wanted).zip(Format::for_extension(wanted));
        let export = found.map(|((extension, _, media_type), format)| Self { format, extension, media_type });
        export.ok_or_else(|| Error::Input("There is no such format.".into()))
    }

    pub fn download(&self, name: &str, content: String) -> Response {
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let disposition = format!("attachment; filename=\"sitegauge-{name}.{}\"", self.extension);
        ([(CONTENT_TYPE, self.media_type.to_owned()), (CONTENT_DISPOSITION, disposition)], content).into_response()
    }
}
