//! Matches JSON against the patterns that `tests/cases/README.md` describes.

use serde_json::Value;

pub fn fits(value: &Value, pattern: &Value) -> bool {
    if let (Some(items), Some(patterns)) = (value.as_array(), pattern.as_array()) {
        return items.len() == patterns.len() && items.iter().zip(patterns).all(|(item, pattern)| fits(item, pattern));
    }
    let Some(pattern) = pattern.as_object() else {
        return value == pattern || value.as_f64().is_some_and(|number| Some(number) == pattern.as_f64());
    };
    pattern.iter().all(|(key, wanted)| {
        let within = |number: f64| wanted[0].as_f64() <= Some(number) && Some(number) <= wanted[1].as_f64();
        let mut options = wanted.as_array().into_iter().flatten();
        let items = value.as_array();
        match key.as_str() {
            "$between" => value.as_f64().is_some_and(within),
            "$count" => items.is_some_and(|items| within(items.len() as f64)),
            "$has" => items.is_some_and(|items| options.all(|option| items.iter().any(|item| fits(item, option)))),
            "$lacks" => items.is_some_and(|items| !options.any(|option| items.iter().any(|item| fits(item, option)))),
            "$first" => value.get(0).is_some_and(|first| fits(first, wanted)),
            "$ends" => value.as_str().is_some_and(|text| text.ends_with(wanted.as_str().unwrap())),
            "$holds" => holds_text(value, wanted.as_str().unwrap()),
            "$any" => options.any(|option| fits(value, option)),
            unknown if unknown.starts_with('$') => panic!("no such operator: {unknown}"),
            _ => value.is_object() && fits(&value[key], wanted),
        }
    })
}

/// Whether a text stands in any key or value, at any depth.
pub fn holds_text(value: &Value, text: &str) -> bool {
    match value {
        Value::String(own) => own.contains(text),
        Value::Array(items) => items.iter().any(|item| holds_text(item, text)),
        Value::Object(fields) => fields.iter().any(|(key, field)| key.contains(text) || holds_text(field, text)),
        plain => plain.to_string().contains(text),
    }
}
