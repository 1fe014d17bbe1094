//! TypeScript expressions, laid out as Prettier's defaults do. Text can only enter one as a string literal.

use std::fmt::Write as _;

use sitegauge_core::text::is_unprintable;
use unicode_width::UnicodeWidthChar;

const WIDTH: usize = 80;

#[derive(Clone)]
pub enum Code {
    /// Source that sitegauge has written.
    Own(String),
    Call(String, Vec<Code>),
    /// An object with a `name`.
    Named(Box<Code>),
}

impl Code {
    /// A string literal, in the quotes that need fewer escapes.
    pub fn text(text: &str) -> Self {
        let quote = if text.matches('"').count() > text.matches('\'').count() { '\'' } else { '"' };
        let mut literal = String::from(quote);
        for letter in text.chars() {
            let is_plain = (letter.is_alphanumeric() && letter.width() > Some(0)) || "“”‘’–—…€£".contains(letter);
            match letter {
                _ if letter == quote || letter == '\\' => literal.extend(['\\', letter]),
                _ if !is_unprintable(letter) && (is_plain || matches!(letter, ' '..='~')) => literal.push(letter),
                _ => _ = write!(literal, "\\u{{{:x}}}", u32::from(letter)),
            }
        }
        literal.push(quote);
        Self::Own(literal)
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Call(function.into(), arguments.into_iter().collect())
    }

    /// An awaited statement in a function's body.
    pub fn statement(&self) -> String {
        self.laid_out(1, "await ", ";")
    }

    pub fn flat(&self) -> String {
        match self {
            Self::Own(source) => source.clone(),
            Self::Call(function, arguments) => format!("{function}({})", joined(arguments)),
            Self::Named(name) => format!("{{ name: {} }}", name.flat()),
        }
    }

    /// On one line if it fits, or else with its last object opened up, or else with a line for each argument.
    fn laid_out(&self, depth: usize, before: &str, after: &str) -> String {
        let indent = "  ".repeat(depth);
        let line = format!("{indent}{before}{}{after}\n", self.flat());
        match self {
            Self::Call(function, arguments) if !fits(&line) && !arguments.is_empty() => match &arguments[..] {
                [first @ .., Self::Named(name)] => {
                    format!(
                        "{indent}{before}{function}({}, {{\n{indent}  name: {},\n{indent}}}){after}\n",
                        joined(first),
                        name.flat()
                    )
                }
                _ => {
                    let lines: String =
                        arguments.iter().map(|argument| argument.laid_out(depth + 1, "", ",")).collect();
                    format!("{indent}{before}{function}(\n{lines}{indent}){after}\n")
                }
            },
            _ => line,
        }
    }
}

pub fn fits(line: &str) -> bool {
    line.trim_end().chars().filter_map(char::width).sum::<usize>() <= WIDTH
}

fn joined(arguments: &[Code]) -> String {
    arguments.iter().map(Code::flat).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_quotes() {
        assert_eq!(Code::text("a\"); run(`${x}`)\n\u{2028}\\ é").flat(), r#"'a"); run(`${x}`)\u{a}\u{2028}\\ é'"#);
        assert_eq!(Code::text(r#"it's "so" isn't"#).flat(), r#""it's \"so\" isn't""#);
    }
}
