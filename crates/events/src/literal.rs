//! Reads JavaScript literals, as consoles print them and as configuration files hold them. Nothing is run.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

const DEPTH: usize = 32;
/// The key of the object that stands for an expression which is no literal.
pub const CODE: &str = "$code";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    crate::pattern(r#"//.*|/\*(?s:.*?)\*/|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\]|\\.)*`|\.\.\.|[\w$]+|\S"#)
});

/// Words, strings and punctuation, without comments.
pub fn tokens(source: &str) -> Vec<&str> {
    let all = TOKEN.find_iter(source).map(|token| token.as_str());
    all.filter(|token| !token.starts_with("//") && !token.starts_with("/*")).collect()
}

/// A string token's text.
pub fn unquote(token: &str) -> Option<String> {
    let inner = ['\'', '"', '`'].iter().find_map(|quote| token.strip_prefix(*quote)?.strip_suffix(*quote))?;
    serde_json::from_str(token).ok().or_else(|| {
        let (mut letters, mut text) = (inner.chars(), String::new());
        while let Some(letter) = letters.next() {
            text.push(if letter == '\\' { letters.next()? } else { letter });
        }
        Some(text)
    })
}

/// Finds the expression that a name is defined as.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Option<&'a [&'a str]>;

/// Reads expressions, each up to the comma or the bracket that ends it.
pub struct Reader<'a> {
    lookup: Lookup<'a>,
    /// Names that refer to each other could otherwise multiply the work without end.
    steps: std::cell::Cell<usize>,
}

impl<'a> Reader<'a> {
    pub fn new(lookup: Lookup<'a>) -> Self {
        Self { lookup, steps: 20_000.into() }
    }

    /// The value of the expression that `tokens` start with.
    pub fn value(&self, tokens: &[&str]) -> Value {
        self.expression(items(tokens).next().unwrap_or_default(), 0)
    }

    fn expression(&self, tokens: &[&str], depth: usize) -> Value {
        let code = || json!({CODE: tokens.concat()});
        self.steps.set(self.steps.get().saturating_sub(1));
        let Some((first, rest)) = tokens.split_first().filter(|_| depth < DEPTH && self.steps.get() > 0) else {
            return code();
        };
        let inside =
            || rest.get(items(rest).map(|item| item.len() + 1).sum::<usize>().min(rest.len())..).unwrap_or_default();
        let (mut value, mut rest) = match *first {
            "{" => (self.object(rest, depth), inside()),
            "[" => (self.array(rest, depth), inside()),
            "null" | "undefined" => (Value::Null, rest),
            _ if first.starts_with('`') && first.contains("${") => {
                (self.template(first, depth).map_or_else(code, Value::from), rest)
            }
            _ => match (unquote(first), serde_json::from_str(&tokens.concat()), (self.lookup)(first)) {
                (Some(text), ..) => (text.into(), rest),
                (_, Ok(number), _) => return number,
                (.., Some(definition)) => {
                    (self.expression(items(definition).next().unwrap_or_default(), depth + 1), rest)
                }
                _ => return code(),
            },
        };
        loop {
            (value, rest) = match (rest, &value) {
                ([".", "join", "(", after @ ..], Value::Array(parts)) if parts.iter().all(Value::is_string) => {
                    let parts: Vec<&str> = parts.iter().filter_map(Value::as_str).collect();
                    return parts.join(&after.first().and_then(|token| unquote(token)).unwrap_or(",".into())).into();
                }
                ([".", key, after @ ..], Value::Object(entries)) if entries.contains_key(*key) => {
                    (value[*key].clone(), after)
                }
                (["+", after @ ..], Value::String(start)) => {
                    return self
                        .expression(after, depth + 1)
                        .as_str()
                        .map_or_else(code, |end| format!("{start}{end}").into());
                }
                (["." | "(" | "[" | "?" | "+" | "|" | "&", ..], _) => return code(),
                // What follows is a type assertion, or the next statement.
                _ => return value,
            };
        }
    }

    fn object(&self, tokens: &[&str], depth: usize) -> Value {
        let mut entries = Map::new();
        for item in items(tokens) {
            match item {
                ["...", spread @ ..] => {
                    entries.extend(self.expression(spread, depth + 1).as_object().cloned().unwrap_or_default())
                }
                [key, ":" | "=", value @ ..] => {
                    drop(entries.insert(unquote(key).unwrap_or(key.to_string()), self.expression(value, depth + 1)))
                }
                [name] => drop(entries.insert(name.to_string(), self.expression(item, depth + 1))),
                _ => {}
            }
        }
        entries.into()
    }

    fn array(&self, tokens: &[&str], depth: usize) -> Value {
        let elements = items(tokens).filter(|item| !item.is_empty()).flat_map(|item| {
            match self.expression(item.strip_prefix(&["..."]).unwrap_or(item), depth + 1) {
                Value::Array(spread) if item.first() == Some(&"...") => spread,
                element => vec![element],
            }
        });
        elements.collect()
    }

    fn template(&self, token: &str, depth: usize) -> Option<String> {
        let text = unquote(token)?;
        let mut parts = text.split("${");
        let start = parts.next()?.to_owned();
        parts.try_fold(start, |start, part| {
            let (inner, after) = part.split_once('}')?;
            Some(format!("{start}{}{after}", self.expression(&tokens(inner), depth + 1).as_str()?))
                .filter(|text| text.len() < 1 << 16)
        })
    }
}

/// The comma-separated items up to the first semicolon or unmatched closing bracket.
fn items<'a, 'b>(tokens: &'a [&'b str]) -> impl Iterator<Item = &'a [&'b str]> {
    let mut rest = Some(tokens);
    std::iter::from_fn(move || {
        let (tokens, mut depth) = (rest?, 0);
        let end = tokens.iter().position(|token| {
            depth += i32::from(matches!(*token, "{" | "[" | "(")) - i32::from(matches!(*token, "}" | "]" | ")"));
            depth < 0 || (depth == 0 && matches!(*token, "," | ";"))
        });
        let (item, after) = tokens.split_at(end.unwrap_or(tokens.len()));
        rest = after.strip_prefix(&[","]);
        Some(item)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_is_literal_and_marks_the_rest() {
        let source = r#"{a: 'it\'s', /* no */ "b-c": [1.5, -2, "}",], d: {e: undefined}, f: g(1, 2), h: ['x', 'y'].join(', '),}"#;
        let expected =
            json!({"a": "it's", "b-c": [1.5, -2, "}"], "d": {"e": null}, "f": {CODE: "g(1,2)"}, "h": "x, y"});
        assert_eq!(Reader::new(&|_| None).value(&tokens(source)), expected);
    }

    #[test]
    fn any_cut_or_nesting_is_read_without_a_panic() {
        let source = "{a: [`x${b}`, {...c}], 'é': 'd' + e.f}";
        for (end, _) in source.char_indices() {
            assert!(Reader::new(&|_| None).value(&tokens(&source[..end])).is_object());
        }
        assert!(Reader::new(&|_| None).value(&tokens(&"[".repeat(5000))).is_array());
    }
}
