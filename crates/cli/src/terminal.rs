//! Results go to standard output; progress, warnings and errors to standard error.

use std::io::{ErrorKind, Write};
use std::time::Duration;

use anstyle::AnsiColor;
use indicatif::{ProgressBar, ProgressStyle};
use sitegauge::Progress;
use sitegauge_core::text::is_unprintable;

#[derive(Clone)]
pub struct Terminal {
    /// Draws only where standard error is a terminal.
    bar: ProgressBar,
}

impl Terminal {
    pub fn new() -> Self {
        Self { bar: ProgressBar::new(1) }
    }

    /// Prints a result. Colour codes are dropped for a pipe and under `NO_COLOR`. A reader that has gone is no error.
    pub fn print(&self, text: &str) -> Result<(), String> {
        self.bar.finish_and_clear();
        let mut out = anstream::stdout().lock();
        let end = if text.ends_with('\n') { "" } else { "\n" };
        match write!(out, "{text}{end}").and_then(|()| out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the result: {error}")),
            _ => Ok(()),
        }
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> Result<(), String> {
        self.print(&sitegauge::render::json(value))
    }

    /// A line on standard error, such as where a file was saved.
    pub fn note(&self, text: &str) {
        self.bar.suspend(|| drop(writeln!(anstream::stderr(), "{}", printable(text))));
    }

    pub fn warn(&self, text: &str) {
        let style = AnsiColor::Yellow.on_default().bold();
        self.bar.suspend(|| drop(writeln!(anstream::stderr(), "{style}warning:{style:#} {}", printable(text))));
    }

    pub fn error(&self, text: &str) {
        self.bar.finish_and_clear();
        let style = AnsiColor::Red.on_default().bold();
        let _ = writeln!(anstream::stderr(), "{style}error:{style:#} {}", printable(text));
    }

    pub fn show(&self, progress: Progress) {
        let style =
            |template| ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
        match progress {
            Progress::Step { page, step, .. } => {
                if self.bar.message().is_empty() {
                    self.bar.set_style(style("{spinner} {elapsed} {wide_msg}"));
                    self.bar.enable_steady_tick(Duration::from_millis(120));
                }
                self.bar.set_message(printable(&format!("{step} {page}")));
            }
            Progress::PageDone { done, total, .. } => {
                self.bar.set_style(style("{spinner} {elapsed} {bar:24} {pos}/{len} {wide_msg}"));
                self.bar.set_length(total as u64);
                self.bar.set_position(done as u64);
            }
            Progress::Warning(warning) => self.warn(&warning),
            _ => {}
        }
    }
}

/// Messages quote sites and files, whose control characters must not reach the terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| is_unprintable(letter) && letter != '\n', " ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_message_keeps_its_lines_and_loses_what_steers_or_reorders() {
        assert_eq!(super::printable("a\u{1b}[2J\nb\u{202e}c"), "a [2J\nb c");
    }
}
