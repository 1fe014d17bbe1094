//! What every engine must do.

use std::sync::Arc;
use std::time::Duration;

use super::trial::{Outcome, Trial, expect, node};
use crate::engine::{Cookie, Credentials};

pub async fn load(trial: &Trial<'_>) -> Outcome {
    let load = trial.open("/moved").await?.load();
    expect("the problem with a sound page", load.problem(), None)?;
    expect("the status", load.status, Some(200))?;
    expect("the address after a redirect", load.final_url.as_str(), trial.url("/markup").as_str())
}

pub async fn failed_load(trial: &Trial<'_>) -> Outcome {
    expect("the status of an error page", trial.open("/down").await?.load().status, Some(503))?;
    let mut impatient = trial.request("/hang");
    impatient.timeout = Duration::from_secs(1);
    for request in [trial.request("/loop"), trial.request("/cut"), impatient] {
        let load = trial.engine.open(&request).await?.load();
        expect(&format!("whether {} has an error", request.url.path()), load.error.is_some(), true)?;
        expect(&format!("whether {} counts as refused", request.url.path()), load.refused, false)?;
    }
    Ok(())
}

pub async fn markup(trial: &Trial<'_>) -> Outcome {
    let page = trial.open("/markup").await?;
    page.settle().await?;
    let snapshot = page.snapshot(&[]).await?;
    expect("whether the snapshot's indices are sound", snapshot.is_consistent(), true)?;
    expect("whether the snapshot has layout", snapshot.has_layout(), trial.engine.capabilities().renders)?;
    expect("the title", snapshot.title(), "Allotments")?;
    expect("the heading", node(&snapshot, "heading")?.text(), "Plots & sheds")?;
    expect("whether a hidden element is shown", node(&snapshot, "unseen")?.is_shown(), false)?;
    let link = node(&snapshot, "rota")?.href().map(String::from);
    expect("a link under a base address", link, Some(format!("{}#may", trial.url("/docs/a%20b.html"))))
}

pub async fn policy(trial: &Trial<'_>) -> Outcome {
    let load = trial.open("/abroad").await?.load();
    trial.expect_never_received("GET /plain")?;
    expect("whether a redirect to a forbidden host counts as refused", load.refused, true)
}

pub async fn credentials(trial: &Trial<'_>) -> Outcome {
    let mut request = trial.request("/abroad");
    let mut credentials = Credentials::default();
    credentials.origin = request.url.origin().ascii_serialization();
    credentials.headers.push(("x-member".into(), "nine".into()));
    credentials.cookies.push(Cookie::new("plot", "nine", request.url.host_str().unwrap_or_default()));
    request.credentials = Arc::new(credentials);
    request.policy = trial.lenient.clone();
    let _page = trial.engine.open(&request).await?;
    trial.expect_received("GET /plain", 1).await?;
    for (name, value) in [("x-member", "nine"), ("cookie", "plot=nine")] {
        expect(
            &format!("the origin's {name} header"),
            trial.server.header("GET /abroad", name).as_deref(),
            Some(value),
        )?;
        expect(&format!("another origin's {name} header"), trial.server.header("GET /plain", name), None)?;
    }
    Ok(())
}

pub async fn cookies(trial: &Trial<'_>) -> Outcome {
    let first = trial.open("/cookie").await?;
    let set: Vec<_> = first.cookies().await?.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value)).collect();
    if trial.engine.capabilities().renders || !set.is_empty() {
        expect("the cookies", set, ["units=metric"])?;
    }
    let second = trial.open("/plain").await?;
    expect("how many cookies another page has", second.cookies().await?.len(), 0)?;
    expect("the cookies that another page sent", trial.server.header("GET /plain", "cookie"), None)
}
