//! Serves a local folder on loopback for the length of a run.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use tower_http::services::ServeDir;
use url::Url;

/// Stops serving when dropped.
pub struct FolderServer {
    pub url: Url,
    /// Once this is set, a navigation to a missing page gets `index.html`, as a single-page app needs.
    pub has_router: Arc<AtomicBool>,
    _task: AbortOnDropHandle<()>,
}

impl FolderServer {
    pub async fn start(folder: &Path) -> std::io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}/", listener.local_addr()?).parse().map_err(std::io::Error::other)?;
        let (files, folder) = (ServeDir::new(folder), folder.to_owned());
        let has_router = Arc::new(AtomicBool::new(false));
        let falls_back = has_router.clone();
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            // Static hosts answer `/about` with `about.html`, and sites that are built for them link that way.
            let path = request.uri().path();
            let file = folder.join(sitegauge_core::text::percent_decoded(path.trim_start_matches('/')));
            if is_secret(&file, &folder) {
                // No file has this name, so the answer is a 404.
                *request.uri_mut() = hyper::Uri::from_static("/%00");
            } else if !file.is_file()
                && !file.join("index.html").is_file()
                && file.with_added_extension("html").is_file()
                && let Ok(page) = format!("{path}.html").parse()
            {
                *request.uri_mut() = page;
            } else if falls_back.load(Ordering::Relaxed) && is_route(&file, &request) {
                *request.uri_mut() = hyper::Uri::from_static("/index.html");
            }
            let answering = files.clone().try_call(request);
            async { answering.await.inspect_err(|error| _ = sitegauge_core::shortage::report(error)) }
        });
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                while connections.try_join_next().is_some() {}
                let stream = sitegauge_net::accept(&listener).await;
                connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone()));
            }
        });
        Ok(Self { url, has_router, _task: AbortOnDropHandle::new(task) })
    }
}

/// Whether a page is asked for under a name that is no file's.
fn is_route<B>(file: &Path, request: &hyper::Request<B>) -> bool {
    let accepted = request.headers().get(hyper::header::ACCEPT).and_then(|types| types.to_str().ok());
    let wants_page = accepted.is_some_and(|types| types.contains("text/html"));
    wants_page && file.extension().is_none() && !file.is_file() && !file.join("index.html").is_file()
}

/// A project's folder holds files that no host would serve, and a page's scripts must not read them.
fn is_secret(file: &Path, folder: &Path) -> bool {
    let mut parts = file.strip_prefix(folder).unwrap_or(file).iter().map(|part| part.to_string_lossy().to_lowercase());
    parts.any(|part| part == ".git" || part.starts_with(".env"))
}
