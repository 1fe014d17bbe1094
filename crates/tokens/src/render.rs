//! The formats of a token report. Text from the site stays text in each.

mod dtcg;
mod html;
mod prose;
mod theme;

use sitegauge_core::safety::HeldRequest;
use sitegauge_core::text::printable;

use crate::TokenReport;

/// A way to write a [`TokenReport`]. For JSON, serialise the report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A plain summary.
    Text,
    /// Text with swatches in ANSI colour codes.
    Terminal,
    /// Tables.
    Markdown,
    /// The Design Tokens Community Group's format.
    Dtcg,
    /// Custom properties on `:root`.
    Css,
    /// A Tailwind 4 `@theme`.
    Tailwind,
    /// A specimen and a mock page, beside the screenshot if the report has one.
    Html,
    /// Version 2025.10 of [`Format::Dtcg`], in which colours and sizes are objects.
    Dtcg2025,
}

impl TokenReport {
    /// The report in this format.
    pub fn render(&self, format: Format) -> String {
        let held = || HeldRequest::lines(&self.held).iter().map(|line| printable(line) + "\n").collect::<String>();
        match format {
            Format::Text => held() + &prose::text(self, false),
            Format::Terminal => held() + &prose::text(self, true),
            Format::Markdown => prose::markdown(self),
            Format::Dtcg => dtcg::with_strings(self),
            Format::Dtcg2025 => dtcg::with_objects(self),
            Format::Css => theme::css(self),
            Format::Tailwind => theme::tailwind(self),
            Format::Html => html::render(self),
        }
    }

    /// A short summary in plain text.
    pub fn to_text(&self) -> String {
        self.render(Format::Text)
    }

    /// Whether an expected token was missed.
    pub fn has_failures(&self) -> bool {
        self.grade.as_ref().is_some_and(|grade| grade.misses().next().is_some())
    }

    /// A font with the fallbacks that the site gives it.
    fn font_stack(&self, family: &str) -> Vec<String> {
        let stacks =
            ["body", "heading"].into_iter().filter_map(|name| self.components.get(name)).map(|part| &part.font);
        stacks
            .into_iter()
            .find(|stack| stack.first().is_some_and(|first| first == family))
            .cloned()
            .unwrap_or_else(|| vec![family.into()])
    }
}

/// A size as part of a name: `12` or `12_5`.
fn size_name(pixels: f64) -> String {
    if pixels == sitegauge_scoring::tokens::PILL { "pill".into() } else { pixels.to_string().replace('.', "_") }
}

/// A `font-family` value. What a site calls its font cannot end the string, the rule or a `style` element.
fn css_fonts(stack: &[String]) -> String {
    let quoted = |family: &String| {
        let is_keyword = family.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '-')
            && (family.contains('-')
                || ["serif", "monospace", "cursive", "fantasy", "BlinkMacSystemFont"].contains(&family.as_str()));
        let escaped = family.chars().map(|letter| match letter.is_alphanumeric() || " -_.".contains(letter) {
            true => letter.to_string(),
            false => format!("\\{:x} ", u32::from(letter)),
        });
        if is_keyword { family.clone() } else { format!("\"{}\"", escaped.collect::<String>()) }
    };
    stack.iter().map(quoted).collect::<Vec<_>>().join(", ")
}
