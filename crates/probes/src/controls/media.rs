//! Plays a video or a sound.

use serde::Deserialize;
use serde_json::Value;
use sitegauge_core::evidence::{Outcome, Playback, RequestEnd, Untested};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Page, site};

use sitegauge_driver::scripts::ACT;

pub async fn play(page: &dyn Page, media: &Handle) -> Result<Outcome, EngineError> {
    #[derive(Deserialize)]
    struct Played {
        state: String,
        sources: Vec<String>,
        error: String,
    }
    let played: Played = ACT.call("play", Value::Null).on(std::slice::from_ref(media)).run(page).await?;
    let requests = page.activity()?.requests;
    let ends: Vec<_> = played
        .sources
        .iter()
        .filter_map(|source| requests.iter().rfind(|request| request.url.as_str() == source))
        .collect();
    let refusal = ends
        .iter()
        .find_map(|request| if let RequestEnd::Refused(reason) = &request.end { Some(reason) } else { None });
    let problems: Option<Vec<String>> = ends
        .iter()
        .map(|request| Some(format!("{}: {}", site::name_of(&request.url, &page.load().final_url), request.problem()?)))
        .collect();
    let untested = |reason: &str| Ok(Outcome::Untested(Untested::Other(reason.into())));
    Ok(Outcome::Played(match (played.state.as_str(), refusal, problems) {
        ("advanced", ..) => Playback::Advanced,
        ("stuck", ..) => Playback::Stuck,
        (_, Some(reason), _) => return untested(reason),
        ("empty", ..) => return untested("it has no source until a script gives it one"),
        (_, _, Some(problems)) if !problems.is_empty() => Playback::Broken(problems.join("; ")),
        ("waiting", ..) => return untested("it was not ready to play in time"),
        _ if played.error.contains("COULD_NOT_OPEN") || played.error.contains("COULD_NOT_PARSE") => {
            Playback::Broken("the file is not playable media".into())
        }
        _ => Playback::Unsupported,
    }))
}
