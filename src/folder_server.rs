//! Serves a local folder on loopback for the length of a run.

use std::net::Ipv4Addr;
use std::path::Path;

use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use tower_http::services::ServeDir;
use url::Url;

/// Stops serving when dropped.
pub(crate) struct FolderServer {
    pub url: Url,
    _task: AbortOnDropHandle<()>,
}

impl FolderServer {
    pub async fn start(folder: &Path) -> std::io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}/", listener.local_addr()?).parse().map_err(std::io::Error::other)?;
        let (files, folder) = (TowerToHyperService::new(ServeDir::new(folder)), folder.to_owned());
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            // Static hosts answer `/about` with `about.html`, and sites that are built for them link that way.
            let path = request.uri().path();
            let file = folder.join(sitegauge_core::text::percent_decoded(path.trim_start_matches('/')));
            if !file.exists()
                && file.with_added_extension("html").is_file()
                && let Ok(page) = format!("{path}.html").parse()
            {
                *request.uri_mut() = page;
            }
            files.call(request)
        });
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((stream, _)) = listener.accept().await {
                while connections.try_join_next().is_some() {}
                let _ = stream.set_nodelay(true);
                connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone()));
            }
        });
        Ok(Self { url, _task: AbortOnDropHandle::new(task) })
    }
}
