//! `sitegauge serve` and `sitegauge mcp`.

use std::error::Error;
use std::net::{IpAddr, SocketAddr};

use sitegauge_server::Setup;
use sitegauge_server::web::Server;

use crate::Context;
use crate::common::{Common, Safety};

/// The settings of every job that a server runs.
#[derive(clap::Args)]
pub struct Jobs {
    /// The most pages that a crawl visits [default: 80]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_pages: Option<u32>,
    #[command(flatten)]
    safety: Safety,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct ServeArgs {
    /// The port to listen on; 0 takes a free one
    #[arg(long, default_value_t = 7878)]
    port: u16,
    /// The address to listen on. Any but loopback needs a token and implies --public-only
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// The secret that visitors must give [env: SITEGAUGE_TOKEN]
    #[arg(long)]
    token: Option<String>,
    #[command(flatten)]
    jobs: Jobs,
}

fn setup(jobs: &Jobs, context: &Context) -> Result<Setup, sitegauge::Error> {
    if jobs.common.allow_writes || jobs.common.throwaway {
        return Err(sitegauge::Error::Input(
            "--allow-writes is not for a server, nor is --throwaway, since its callers choose the targets".into(),
        ));
    }
    let settings = &context.settings;
    Ok(Setup {
        options: settings.options()?.on_progress(drop),
        audit: settings.ignoring_audit(),
        out: settings.out()?,
        stop: context.cancel.clone(),
    })
}

pub async fn serve(args: ServeArgs, context: &Context) -> Result<(), Box<dyn Error>> {
    let token = args.token.or_else(|| std::env::var("SITEGAUGE_TOKEN").ok().filter(|token| !token.is_empty()));
    let query = if token.is_some() { "?token=YOUR_TOKEN" } else { "" };
    let server = Server::bind(SocketAddr::new(args.bind, args.port), token, setup(&args.jobs, context)?).await?;
    context.terminal.print(&format!("http://{}/{query}", server.address()))?;
    context.terminal.note("Open this address in a browser. Ctrl-C stops the server.");
    Ok(server.run().await?)
}

pub async fn mcp(jobs: &Jobs, context: &Context) -> Result<(), Box<dyn Error>> {
    sitegauge_server::mcp::serve(setup(jobs, context)?).await?;
    if context.cancel.is_cancelled() {
        // The runtime would otherwise wait for its read of standard input, which cannot be interrupted.
        std::process::exit(0);
    }
    Ok(())
}
