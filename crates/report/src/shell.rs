//! The HTML document around every page that sitegauge writes or serves.

use askama::Template;

/// A whole page, which `to_string` renders.
#[derive(Template)]
#[template(path = "shell.html")]
pub struct Shell<'a> {
    /// Plain text.
    pub title: &'a str,
    /// Its style sheet and script.
    pub assets: Assets,
    /// Markup, in which whatever came from a site is already escaped.
    pub body: &'a str,
}

/// A page's style sheet and script.
pub enum Assets {
    /// Their texts, for a file that may load nothing. Without a script, none can run in it.
    Inline {
        /// CSS.
        style: &'static str,
        /// JavaScript.
        script: Option<&'static str>,
    },
    /// Their addresses, for a server that sends its own security policy.
    Linked {
        /// The style sheet's address.
        style: &'static str,
        /// The script's address.
        script: &'static str,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_title_stays_text_and_scripts_run_only_in_a_page_that_has_one() {
        let page = |script| Shell { title: "<b>", assets: Assets::Inline { style: "", script }, body: "" }.to_string();
        assert!(page(None).contains("default-src 'none'") && !page(None).contains("script"));
        assert!(page(Some("go()")).contains("script-src") && !page(Some("go()")).contains("<b>"));
    }
}
