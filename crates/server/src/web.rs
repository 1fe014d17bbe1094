//! `sitegauge serve`: start audits, follow them and read their reports in a browser.

mod access;
mod differences;
mod pages;
mod scans;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Router, middleware};
use sitegauge::Error;
use tokio::net::TcpListener;

use self::access::Access;
use self::scans::Scans;
use crate::Setup;

/// A server that has its port and does not answer yet.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    access: Access,
    app: Arc<App>,
}

struct App {
    setup: Setup,
    scans: Scans,
}

impl Server {
    /// On any address but loopback, a token is required and only public sites can be audited.
    pub async fn bind(address: SocketAddr, token: Option<String>, setup: Setup) -> Result<Self, Error> {
        let access = Access::new(address.ip(), token)?;
        let setup = Setup { options: access.restrict(setup.options.served()), ..setup };
        setup.with_history(|_| Ok(())).await?;
        let refused =
            |cause| Error::Input(format!("cannot listen on {address}: {cause}; choose another --port or --bind"));
        let listener = TcpListener::bind(address).await.map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        Ok(Self { listener, address, access, app: Arc::new(App { scans: Scans::new(setup.clone()), setup }) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers until it is stopped. A scan that is running then is cancelled and stored.
    pub async fn run(self) -> std::io::Result<()> {
        let routes = Router::new()
            .route("/", get(pages::home))
            .route("/app.css", get(pages::style))
            .route("/app.js", get(pages::script))
            .route("/scans", post(pages::start))
            .route("/scans/{scan}", get(pages::scan))
            .route("/scans/{scan}/state", get(pages::state))
            .route("/scans/{scan}/events", get(pages::events))
            .route("/scans/{scan}/cancel", post(pages::cancel))
            .route("/runs/{run}", get(pages::run))
            .route("/runs/{run}/export/{extension}", get(pages::export))
            .route("/diff", get(differences::show))
            .route("/diff/export/{extension}", get(differences::export))
            .fallback(pages::missing)
            .layer(middleware::map_response(pages::explain_refusal))
            .layer(middleware::from_fn_with_state(Arc::new(self.access), access::guard))
            .with_state(self.app.clone());
        tokio::select! {
            served = axum::serve(self.listener, routes).into_future() => served?,
            () = self.app.setup.stop.cancelled() => {}
        }
        self.app.scans.close().await;
        Ok(())
    }
}
