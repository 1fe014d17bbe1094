//! Running scripts in frames, and finding elements through shadow roots and frames.

use std::fmt::Write;
use std::time::Duration;

use futures_util::future::join_all;
use headless_chrome::protocol::cdp::{DOM, Page, Runtime};
use serde_json::{Value, json};
use sitegauge_core::engine::{Call, Script};
use sitegauge_core::snapshot::Handle;
use sitegauge_core::{EngineError, Point};

use crate::state::FrameWorld;
use crate::tab::{Tab, text};
use crate::transport::Session;

pub static PAGE: Script = Script { name: "page", source: include_str!("scripts/page.js"), uses: &[] };
/// A frame other than the main one may hang, and must not hold up the page.
const SUBFRAME_DEADLINE: Duration = Duration::from_secs(3);

/// Where a script runs.
struct World {
    session: Session,
    context: Value,
}

fn frame_world(tab: &Tab, frame: &str) -> Result<FrameWorld, EngineError> {
    let world = tab.shared.read(|state| state.frames.get(frame).cloned());
    world.ok_or_else(|| EngineError::Failed("the frame went away".into()))
}

/// The session that renders a frame.
pub fn session_of(tab: &Tab, frame: &str) -> Result<Session, EngineError> {
    match frame_world(tab, frame) {
        Ok(world) => Ok(world.session),
        // A frame that runs no scripts has no context yet.
        Err(_) => Ok(tab.session.clone()),
    }
}

fn main_frame(tab: &Tab) -> String {
    tab.shared.read(|state| state.main_frame.clone())
}

/// Every frame, the main one first.
pub fn frames(tab: &Tab) -> Vec<String> {
    let main = main_frame(tab);
    let mut others: Vec<_> = tab.shared.read(|state| {
        state.frames.iter().filter(|frame| *frame.0 != main).map(|(id, world)| (world.context, id.clone())).collect()
    });
    others.sort();
    std::iter::once(main).chain(others.into_iter().map(|frame| frame.1)).collect()
}

impl World {
    /// The browser keeps one isolated world for each frame and name.
    async fn isolated(tab: &Tab, frame: &str, deadline: Duration) -> Result<Self, EngineError> {
        let known = frame_world(tab, frame).ok();
        if let Some(FrameWorld { session, isolated: Some(context), .. }) = known {
            return Ok(Self { session, context: context.into() });
        }
        let session = session_of(tab, frame)?;
        let world = json!({"frameId": frame, "worldName": "sitegauge"});
        let created: Value = session.call_within::<Page::CreateIsolatedWorld>(world, deadline).await?.parse()?;
        tab.shared.update(|state| {
            let is_same_document = |world: &&mut FrameWorld| known.is_some_and(|known| known.context == world.context);
            if let Some(world) = state.frames.get_mut(frame).filter(is_same_document) {
                world.isolated = created["executionContextId"].as_i64();
            }
        });
        Ok(Self { session, context: created["executionContextId"].clone() })
    }

    /// The element as an argument for a function in this world.
    fn resolve(&self, key: i64) -> impl Future<Output = Value> + use<> {
        let resolved =
            self.session.call::<DOM::ResolveNode>(json!({"backendNodeId": key, "executionContextId": self.context}));
        async { resolved.await.map_or(json!({"value": null}), |node| json!({"objectId": node["object"]["objectId"]})) }
    }

    /// Calls a function and returns its result as a remote object. `options` say how that is serialised.
    async fn run(
        &self,
        function: &str,
        arguments: Vec<Value>,
        mut options: Value,
        deadline: Duration,
    ) -> Result<Value, EngineError> {
        options["functionDeclaration"] = function.into();
        options["executionContextId"] = self.context.clone();
        options["arguments"] = arguments.into();
        options["awaitPromise"] = true.into();
        let mut reply: Value = self.session.call_within::<Runtime::CallFunctionOn>(options, deadline).await?.parse()?;
        match reply.get("exceptionDetails") {
            Some(details) => {
                let thrown =
                    details["exception"]["description"].as_str().or(details["text"].as_str()).unwrap_or_default();
                Err(EngineError::Failed(format!("a script failed: {}", thrown.lines().next().unwrap_or_default())))
            }
            None => Ok(reply["result"].take()),
        }
    }
}

/// A function that calls one of a script's functions, after installing the script unless it `is_installed`.
fn declaration(script: &Script, function: &str, is_installed: bool) -> String {
    fn install(script: &Script, out: &mut String) {
        script.uses.iter().for_each(|used| install(used, out));
        let _ = write!(out, "__sitegauge.{} ??= {};", script.name, script.expression());
    }
    let mut out = String::from("function (argument, ...elements) { globalThis.__sitegauge ??= {};");
    if !is_installed {
        install(script, &mut out);
    }
    let _ = write!(out, "return __sitegauge.{}.{function}(argument, elements); }}", script.name);
    out
}

pub async fn call(tab: &Tab, frame: Option<&str>, call: &Call<'_>) -> Result<Value, EngineError> {
    let frame = frame.map_or_else(|| main_frame(tab), String::from);
    let world = match call.main_world {
        true => {
            frame_world(tab, &frame).map(|world| World { session: world.session, context: world.context.into() })?
        }
        false => World::isolated(tab, &frame, call.timeout).await?,
    };
    let mut arguments = vec![json!({"value": call.argument})];
    arguments.extend(join_all(call.elements.iter().map(|element| world.resolve(element.key))).await);
    // Sending a script's source with every call would cost more than most calls do.
    let installation = (world.context.as_i64().unwrap_or_default(), call.script.name);
    let is_installed =
        tab.shared.read(|state| state.frames.get(&frame).is_some_and(|known| known.scripts.contains(&installation)));
    let function = declaration(call.script, call.function, is_installed);
    let mut result = world.run(&function, arguments, json!({"returnByValue": true}), call.timeout).await?;
    if !is_installed {
        tab.shared.update(|state| {
            let same_document = |known: &&mut FrameWorld| known.isolated == Some(installation.0);
            state.frames.get_mut(&frame).filter(same_document).map(|known| known.scripts.push(installation))
        });
    }
    Ok(result["value"].take())
}

pub async fn call_in_frames(tab: &Tab, asked: &Call<'_>) -> Result<Vec<Value>, EngineError> {
    let (frames, brief) = (frames(tab), asked.clone().within(asked.timeout.min(SUBFRAME_DEADLINE)));
    let others = join_all(frames.iter().skip(1).map(|frame| call(tab, Some(frame), &brief)));
    let (main, others) = tokio::join!(call(tab, None, asked), others);
    Ok(std::iter::once(main?).chain(others.into_iter().flatten()).collect())
}

pub async fn find(tab: &Tab, selector: &str) -> Result<Option<Handle>, EngineError> {
    let (mut frame, mut shadow_root) = (main_frame(tab), None);
    let mut steps = selector.split(" >>> ").peekable();
    while let Some(step) = steps.next() {
        let world = World::isolated(tab, &frame, SUBFRAME_DEADLINE * 3).await?;
        let mut arguments = vec![json!({"value": step})];
        if let Some(key) = shadow_root {
            arguments.push(world.resolve(key).await);
        }
        let found = world.run(&declaration(&PAGE, "find", false), arguments, json!({}), SUBFRAME_DEADLINE * 3).await?;
        require_valid(&found, selector)?;
        if found["objectId"].is_null() {
            break;
        }
        let described =
            world.session.call::<DOM::DescribeNode>(json!({"objectId": found["objectId"], "depth": 0})).await?;
        let node = &described["node"];
        if steps.peek().is_none() {
            return Ok(node["backendNodeId"].as_i64().map(|key| Handle { frame, key }));
        }
        shadow_root = node["shadowRoots"][0]["backendNodeId"].as_i64();
        if node["frameId"].is_string() {
            frame = text(&node["frameId"]);
            shadow_root = None;
        } else if shadow_root.is_none() {
            break;
        }
    }
    Ok(None)
}

/// The functions of page.js give `false` for a selector that the browser cannot parse.
fn require_valid(found: &Value, selector: &str) -> Result<(), EngineError> {
    if found["type"] == "boolean" { Err(EngineError::BadSelector(selector.into())) } else { Ok(()) }
}

pub async fn find_all(tab: &Tab, selector: &str) -> Result<Vec<Handle>, EngineError> {
    let in_frame = |frame: String| async move {
        let world = World::isolated(tab, &frame, SUBFRAME_DEADLINE).await?;
        let deep = json!({"serializationOptions": {"serialization": "deep", "maxDepth": 1}});
        let arguments = vec![json!({"value": selector})];
        let found = world.run(&declaration(&PAGE, "findAll", false), arguments, deep, SUBFRAME_DEADLINE * 3).await?;
        require_valid(&found, selector)?;
        let nodes = found["deepSerializedValue"]["value"].as_array().into_iter().flatten();
        let keys = nodes.filter_map(|node| node["value"]["backendNodeId"].as_i64());
        Ok::<Vec<_>, EngineError>(keys.map(|key| Handle { frame: frame.clone(), key }).collect())
    };
    let mut results = join_all(frames(tab).into_iter().map(in_frame)).await.into_iter();
    let main = results.next().transpose()?;
    Ok(main.into_iter().chain(results.flatten()).flatten().collect())
}

pub async fn frame_origin(tab: &Tab, frame: &str) -> Result<Point, EngineError> {
    let targets = tab.shared.read(|state| state.targets.clone());
    let (mut origin, mut frame) = (Point::default(), frame.to_owned());
    let mut session = session_of(tab, &frame)?;
    // A box is given relative to the root frame of its session, so this takes one step for each process.
    while let Some(target) = targets.iter().find(|target| target.session.id() == session.id()) {
        if target.root_frame == frame {
            let Some(parent) = &target.parent else { break };
            session = parent.clone();
        }
        let owner = session.call::<DOM::GetFrameOwner>(json!({"frameId": frame})).await?;
        let model = session.call::<DOM::GetBoxModel>(json!({"backendNodeId": owner["backendNodeId"]})).await?;
        origin.x += model["model"]["content"][0].as_f64().unwrap_or_default();
        origin.y += model["model"]["content"][1].as_f64().unwrap_or_default();
        let Some(outer) = targets.iter().find(|target| target.session.id() == session.id()) else { break };
        frame = outer.root_frame.clone();
    }
    Ok(origin)
}
