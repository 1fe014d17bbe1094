//! Console calls, exceptions and policy violations as lines of text.

use serde_json::Value;
use sitegauge_core::evidence::{ConsoleLevel, ConsoleMessage, StackFrame};

/// Enough calls to lead out of a framework and into the code that uses it.
const MOST_FRAMES: usize = 24;

/// The message that an event stands for, if any.
pub fn message(method: &str, params: &Value) -> Option<ConsoleMessage> {
    let (level, text, place) = match method {
        "Runtime.consoleAPICalled" => {
            let level = match params["type"].as_str()? {
                "error" | "assert" => ConsoleLevel::Error,
                "warning" => ConsoleLevel::Warning,
                "info" => ConsoleLevel::Info,
                "debug" => ConsoleLevel::Debug,
                "endGroup" | "clear" => return None,
                _ => ConsoleLevel::Log,
            };
            (level, formatted(params["args"].as_array()?), first_page_frame(&params["stackTrace"]))
        }
        "Runtime.exceptionThrown" => {
            let details = &params["exceptionDetails"];
            let text = if details["exception"].is_null() {
                details["text"].as_str()?.into()
            } else {
                shown(&details["exception"])
            };
            let frame = first_page_frame(&details["stackTrace"]);
            (ConsoleLevel::Exception, text, if frame.is_null() { details } else { frame })
        }
        "Log.entryAdded" => {
            let text = params["entry"]["text"].as_str()?;
            let is_violation = params["entry"]["level"] == "error" && text.contains("Content Security Policy");
            is_violation.then(|| (ConsoleLevel::Csp, text.into(), &params["entry"]))?
        }
        _ => return None,
    };
    let mut message = ConsoleMessage::default();
    message.level = level;
    message.text = text;
    message.url = place["url"].as_str().and_then(|url| url.parse().ok());
    message.line = place["lineNumber"].as_u64().and_then(|line| u32::try_from(line + 1).ok());
    if level <= ConsoleLevel::Error {
        message.stack = stack(params, place);
    }
    Some(message)
}

/// An error object tells where it was made, which is nearer to the fault than where a framework threw or logged it again.
fn stack(params: &Value, place: &Value) -> Vec<StackFrame> {
    let details = &params["exceptionDetails"];
    let mut objects = params["args"].as_array().into_iter().flatten().chain([&details["exception"]]);
    let error = objects.find(|object| object["subtype"] == "error").and_then(|error| error["description"].as_str());
    let written: Vec<_> =
        error.unwrap_or_default().split("\n    at ").skip(1).filter_map(written_frame).take(MOST_FRAMES).collect();
    if !written.is_empty() {
        return written;
    }
    let traced =
        [params, details].into_iter().map(|holder| &holder["stackTrace"]["callFrames"]).find(|it| it.is_array());
    traced.map_or_else(|| frame(place).into_iter().collect(), calls)
}

/// The protocol's call frames, without those of sitegauge's own wrappers.
pub fn calls(frames: &Value) -> Vec<StackFrame> {
    frames.as_array().into_iter().flatten().filter_map(frame).take(MOST_FRAMES).collect()
}

fn frame(call: &Value) -> Option<StackFrame> {
    let number = |name| u32::try_from(call[name].as_u64().unwrap_or_default().saturating_add(1)).ok();
    Some(StackFrame::new(call["url"].as_str()?.parse().ok()?, number("lineNumber")?, number("columnNumber")?))
}

/// One line of V8's `stack`: `name (address:line:column)`, or the place alone.
fn written_frame(line: &str) -> Option<StackFrame> {
    let place = line.lines().next()?.rsplit(' ').next()?;
    let place = place.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(place);
    let (rest, column) = place.rsplit_once(':')?;
    let (url, line) = rest.rsplit_once(':')?;
    Some(StackFrame::new(url.parse().ok()?, line.parse().ok()?, column.parse().ok()?))
}

/// The innermost call in one of the page's files. sitegauge's own wrappers have no address.
fn first_page_frame(stack: &Value) -> &Value {
    let mut frames = stack["callFrames"].as_array().into_iter().flatten();
    frames.find(|frame| frame["url"].as_str().is_some_and(|url| !url.is_empty())).unwrap_or(&Value::Null)
}

/// The arguments as a console joins them, with `%s` and the like filled in.
fn formatted(arguments: &[Value]) -> String {
    let mut rest = arguments.iter();
    let Some(first) = rest.next() else { return String::new() };
    let template = shown(first);
    let mut pieces = template.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_specifier = first["type"] == "string" && piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']);
        match is_specifier.then(|| rest.next()).flatten() {
            Some(_) if piece.starts_with('c') => text.push_str(&piece[1..]),
            Some(argument) => text.extend([&shown(argument), &piece[1..]]),
            None => text.extend(["%", piece]),
        }
    }
    rest.fold(text, |text, argument| format!("{text} {}", shown(argument)))
}

fn shown(object: &Value) -> String {
    let description = object["description"].as_str();
    let properties = object["preview"]["properties"].as_array();
    match (&object["value"], properties) {
        (Value::String(text), _) => text.clone(),
        _ if object["subtype"] == "error" => {
            description.unwrap_or_default().split("\n    at ").next().unwrap_or_default().into()
        }
        (_, Some(properties)) if object["subtype"] == "array" => {
            format!("[{}]", properties.iter().map(property_value).collect::<Vec<_>>().join(", "))
        }
        (_, Some(properties)) if object["subtype"].is_null() || object["subtype"] == "proxy" => {
            let entry = |property: &Value| {
                format!("{}: {}", property["name"].as_str().unwrap_or_default(), property_value(property))
            };
            format!("{{{}}}", properties.iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        _ if object["type"] == "undefined" => "undefined".into(),
        (value, _) => description.map_or_else(|| value.to_string(), String::from),
    }
}

fn property_value(property: &Value) -> String {
    let value = property["value"].as_str().unwrap_or_default();
    if property["type"] == "string" {
        format!("'{}'", value.replace('\\', "\\\\").replace('\'', "\\'"))
    } else {
        value.into()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_read_as_in_a_console() {
        let string = |text: &str| json!({"type": "string", "value": text});
        let object =
            json!({"type": "object", "preview": {"properties": [{"name": "a", "type": "string", "value": "it's"}]}});
        let arguments = [string("%cWarning: %s at 100%"), string("color: red"), string("slow"), object];
        assert_eq!(formatted(&arguments), r"Warning: slow at 100% {a: 'it\'s'}");
    }
}
