//! What an engine that renders must do. The figures are those of `pages/rendering.html`.

use serde_json::{Value, json};
use sitegauge_core::Rect;
use sitegauge_core::evidence::ConsoleLevel;

use super::trial::{Outcome, SCRIPT, Trial, expect, global, handle, node, present};
use crate::Viewport;
use crate::engine::{Area, BASE_STYLES, Page, PseudoState};

const PAGE: &str = "/rendering";
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

pub async fn layout(trial: &Trial<'_>) -> Outcome {
    let snapshot = trial.open(PAGE).await?.snapshot(&["order"]).await?;
    let is_lacking = |style: &&str| !snapshot.properties().iter().any(|held| held == style);
    expect("the base styles that it lacks", BASE_STYLES.into_iter().filter(is_lacking).collect::<Vec<_>>(), [""; 0])?;
    expect("an element's box", node(&snapshot, "box")?.rect(), Rect::new(10.0, 20.0, 30.0, 40.0))?;
    expect("a style that was asked for", node(&snapshot, "box")?.style("order"), "7")?;
    expect("whether a shadow root's content is shown", node(&snapshot, "shadowed")?.is_shown(), true)?;
    expect("whether a frame's content is in the main frame", node(&snapshot, "framed")?.in_main_frame(), false)
}

pub async fn request(trial: &Trial<'_>) -> Outcome {
    let mut request = trial.request(PAGE);
    request.viewport = Viewport::window(700, 500);
    request.dark = true;
    request.preload.push("window.preloaded = true");
    request.hold = Some(|_, url| url.path() == "/beacon");
    let page = trial.engine.open(&request).await?;
    expect("the window's width", global(&*page, "innerWidth").await?, 700)?;
    expect("whether the page prefers a dark scheme", global(&*page, "isDark").await?, true)?;
    expect("whether a preload ran before the page's script", global(&*page, "sawPreload").await?, true)?;
    trial.expect_received("GET /slow", 1).await?;
    trial.expect_never_received("GET /beacon")
}

pub async fn activity(trial: &Trial<'_>) -> Outcome {
    let activity = trial.open(PAGE).await?.activity()?;
    let message = activity.console.iter().find(|message| message.text == "The tap leaks");
    expect("the console message's level", present("the console message", message)?.level, ConsoleLevel::Error)?;
    let request = activity.requests.iter().find(|request| request.url.path() == "/down");
    expect("the failed request's status", present("the failed request", request)?.status, Some(503))
}

pub async fn settle(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    expect("the text once the page is open", node(&page.snapshot(&[]).await?, "status")?.text(), "loaded")?;
    page.call(&SCRIPT.call("start", "loadAgain".into()).in_main_world()).await?;
    trial.expect_received("GET /slow", 2).await?;
    page.settle().await?;
    expect("the text once it has settled", node(&page.snapshot(&[]).await?, "status")?.text(), "loaded again")
}

pub async fn reload(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    expect("the status", page.reload(&Viewport::window(400, 500)).await?.status, Some(200))?;
    trial.expect_received("GET /rendering", 2).await?;
    expect("whether the page found what it had stored", global(&*page, "wasStored").await?, false)?;
    expect("the window's width", global(&*page, "innerWidth").await?, 400)
}

pub async fn resize(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    page.resize(&Viewport::window(400, 500)).await?;
    page.settle().await?;
    expect("a style of the narrow layout", order(&*page).await?, "9")
}

pub async fn screenshot(trial: &Trial<'_>) -> Outcome {
    let mut request = trial.request(PAGE);
    request.viewport = Viewport::window(700, 500);
    let page = trial.engine.open(&request).await?;
    let areas = [
        (Area::Viewport, (700, 500), (20, 30), RED),
        (Area::OnScreen(Rect::new(10.0, 20.0, 30.0, 40.0)), (30, 40), (5, 5), RED),
        (Area::Page(Rect::new(10.0, 1900.0, 30.0, 40.0)), (30, 40), (5, 5), BLUE),
        (Area::FullPage, (700, 2000), (20, 1910), BLUE),
    ];
    for (area, size, (x, y), color) in areas {
        let png = page.screenshot(area).await?;
        let picture = image::load_from_memory_with_format(&png, image::ImageFormat::Png).ok();
        let picture = present(&format!("a PNG picture of {area:?}"), picture)?.to_rgb8();
        expect(&format!("the size of {area:?}"), picture.dimensions(), size)?;
        expect(&format!("the colour at {x}, {y} of {area:?}"), picture.get_pixel(x, y).0, color)?;
    }
    Ok(())
}

pub async fn find(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    let snapshot = page.snapshot(&[]).await?;
    let marked = page.find_all(".marked").await?;
    expect("how many elements have the class", marked.len(), 3)?;
    for (selector, id) in [("#water", "water"), ("#card >>> #shadowed", "shadowed"), ("#frame >>> #framed", "framed")] {
        let element = node(&snapshot, id)?.handle();
        expect(selector, &handle(&*page, selector).await?, &element)?;
        expect(&format!("whether #{id} is among all that match"), marked.contains(&element), true)?;
    }
    expect("what a selector without a match finds", page.find("#absent").await?, None)?;
    for (id, origin) in [("water", (0.0, 0.0)), ("framed", (100.0, 200.0))] {
        let found = page.frame_origin(&node(&snapshot, id)?.handle()).await?;
        expect(&format!("where the frame of #{id} starts"), (found.x, found.y), origin)?;
    }
    Ok(())
}

pub async fn call(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    let framed = [handle(&*page, "#frame >>> #framed").await?];
    let ids = page.call(&SCRIPT.call("ids", "#".into()).on(&framed)).await?;
    expect("the result of a call on a frame's element", ids, json!(["#framed"]))?;
    expect("a page's variable in its own world", global(&*page, "isDark").await?, false)?;
    let isolated = page.call(&SCRIPT.call("global", "isDark".into())).await?;
    expect("a page's variable in an isolated world", isolated, Value::Null)?;
    let titles = page.call_in_frames(&SCRIPT.call("title", Value::Null)).await?;
    expect("the frames' titles", titles, ["Rendering", "Framed"])?;
    expect("whether a throw is an error", page.call(&SCRIPT.call("fail", Value::Null)).await.is_err(), true)
}

pub async fn accessibility(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    let button = [handle(&*page, "#water").await?];
    for only in [None, Some(&button[..])] {
        let nodes = page.accessibility(only).await?;
        let found = present("the button's node", nodes.iter().find(|node| node.element == button[0]))?;
        expect("its role and name", [&found.role, &found.name], ["button", "Water the beans"])?;
    }
    Ok(())
}

pub async fn force_states(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    let element = handle(&*page, "#box").await?;
    page.force_states(&element, &[PseudoState::Hover]).await?;
    expect("a style under a forced hover", order(&*page).await?, "8")?;
    page.force_states(&element, &[]).await?;
    expect("the style afterwards", order(&*page).await?, "7")
}

pub async fn declarations(trial: &Trial<'_>) -> Outcome {
    let page = trial.open(PAGE).await?;
    let all = page.declarations(&handle(&*page, "#box").await?).await?;
    for (property, value, selector, depth) in [("order", "7", "#box", 0), ("color", "rgb(1, 2, 3)", "body", 1)] {
        let subject = format!("the declaration of {property}");
        let found = present(&subject, all.iter().find(|found| found.property == property && !found.built_in))?;
        expect(&subject, (&*found.value, &*found.selector, found.depth), (value, selector, depth))?;
    }
    Ok(())
}

/// The page's rules each give `#box` another `order`, which tells which of them applies.
async fn order(page: &dyn Page) -> Outcome<String> {
    Ok(node(&page.snapshot(&["order"]).await?, "box")?.style("order").into())
}
