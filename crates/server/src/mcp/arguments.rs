//! What the tools take. The comments are what an agent reads in each tool's schema.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use sitegauge::{Journey, Options, Step, Viewport, tokens};
use sitegauge_core::steps::Action;

/// How a page is looked at.
#[derive(Default)]
pub(super) struct Look {
    pub viewports: Vec<String>,
    pub root: Option<PathBuf>,
    pub dark: Option<bool>,
    pub steps: Vec<GivenStep>,
}

impl Look {
    pub fn apply(self, options: Options) -> Result<Options, String> {
        let options = with_steps(options, self.steps)?;
        let viewports: Result<Vec<Viewport>, _> = self.viewports.iter().map(|name| name.parse()).collect();
        let options = viewports.map_err(|error| error.to_string())?.into_iter().fold(options, Options::viewport);
        Ok(self.dark.into_iter().fold(self.root.into_iter().fold(options, Options::root), Options::dark))
    }
}

/// One thing that a visitor does. Name an element by its label or text, or with css= or testid=.
#[derive(Clone, Deserialize, JsonSchema)]
pub(super) struct GivenStep {
    #[serde(flatten)]
    action: Action,
    /// The text to type, the option to choose, or the text that an `expect` looks for.
    with: Option<String>,
    /// For an `expect`, how many matches there must be.
    count: Option<usize>,
    /// Read only to be refused.
    #[serde(default)]
    #[schemars(skip)]
    writes: bool,
}

fn with_steps(options: Options, steps: Vec<GivenStep>) -> Result<Options, String> {
    if steps.iter().any(|step| step.writes) {
        return Err("a step cannot write from MCP; leave out writes, or run the journey with the command".into());
    }
    let steps = steps.into_iter().map(|given| Step { with: given.with, count: given.count, ..Step::new(given.action) });
    let journey = steps.fold(Journey::new("steps"), Journey::step);
    Ok(if journey.steps.is_empty() { options } else { options.journey(journey) })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AuditArguments {
    /// A URL, a host such as localhost:3000, or a local file or folder.
    pub target: String,
    /// Run only these check ids or families, such as text.contrast or link.
    #[serde(default)]
    pub only: Vec<String>,
    /// Leave out these check ids or families.
    #[serde(default)]
    pub skip: Vec<String>,
    /// Walk the whole site, which can take minutes.
    #[serde(default)]
    pub crawl: bool,
    /// Test only the pages that have changed since the last such audit, and carry the findings of the rest.
    #[serde(default)]
    pub changed: bool,
    /// Also say how much of the site's own code ran, and which parts did not. It cannot go with `changed`.
    #[serde(default)]
    pub coverage: bool,
    /// desktop, tablet, mobile, laptop, phone or WxH. The default is desktop, tablet and mobile.
    #[serde(default)]
    pub viewports: Vec<String>,
    /// The site's source folder. Give it with a URL, or findings have no file and line.
    pub root: Option<PathBuf>,
    /// Open the page with a dark colour scheme.
    pub dark: Option<bool>,
    /// The way to a state that is measured too, such as [{"click": "Basket"}, {"wait": "Total"}]. It sends no writes.
    #[serde(default)]
    pub steps: Vec<GivenStep>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RecheckArguments {
    /// The fingerprints that an audit's reply gives in square brackets. The default is all of its failures.
    #[serde(default)]
    pub fingerprints: Vec<String>,
    /// The id of the run that has them. The default is the last audit.
    pub run: Option<String>,
    /// The site's source folder. The default is that of the last audit.
    pub root: Option<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FindingArguments {
    /// The fingerprint that an audit's reply gives in square brackets.
    pub fingerprint: String,
    /// The id of the run that has it. The default is the last audit.
    pub run: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ExportArguments {
    /// The fingerprints that an audit's reply gives in square brackets. The default is all that can have a test.
    #[serde(default)]
    pub fingerprints: Vec<String>,
    /// The id of the run that has them. The default is the last audit.
    pub run: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct CompareArguments {
    /// The page under test: a URL, a host, a file or a folder.
    pub actual: String,
    /// Another page, a PNG or JPEG file, or baseline:NAME.
    pub reference: String,
    /// Compare only the element that this CSS selector finds.
    pub selector: Option<String>,
    /// CSS selectors of elements to leave out, such as clocks.
    #[serde(default)]
    pub mask: Vec<String>,
    /// Count calls with this name as attempts, and report how the score moves.
    pub name: Option<String>,
    /// desktop, tablet, mobile, laptop, phone or WxH. The default is desktop, tablet and mobile.
    #[serde(default)]
    pub viewports: Vec<String>,
    /// The site's source folder. Give it with a URL, or findings have no file and line.
    pub root: Option<PathBuf>,
    /// Open the page with a dark colour scheme.
    pub dark: Option<bool>,
    /// The way to a state that is measured too, such as [{"click": "Basket"}, {"wait": "Total"}]. It sends no writes.
    #[serde(default)]
    pub steps: Vec<GivenStep>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct EventsArguments {
    /// A URL, a host such as localhost:3000, or a local file or folder.
    pub target: String,
    /// A tracking plan to hold the site to: a CSV file with the columns slide, type and name.
    pub plan: Option<PathBuf>,
    /// CSS selectors of further elements to click.
    #[serde(default)]
    pub click: Vec<String>,
    /// Walk the whole site, which can take minutes.
    #[serde(default)]
    pub crawl: bool,
    /// The way to a state that is measured too, such as [{"click": "Basket"}, {"wait": "Total"}]. It sends no writes.
    #[serde(default)]
    pub steps: Vec<GivenStep>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TokensArguments {
    /// A URL, a host such as localhost:3000, or a local file or folder.
    pub target: String,
    /// A token file, as plain JSON or DTCG, that the site should follow.
    pub expect: Option<PathBuf>,
    /// A summary, or code to paste.
    #[serde(default)]
    pub format: TokensFormat,
    /// Pool the pages of the whole site.
    #[serde(default)]
    pub crawl: bool,
    /// The way to a state that is measured too, such as [{"click": "Basket"}, {"wait": "Total"}]. It sends no writes.
    #[serde(default)]
    pub steps: Vec<GivenStep>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub(super) enum TokensFormat {
    #[default]
    Summary,
    Css,
    Tailwind,
}

impl From<TokensFormat> for tokens::Format {
    fn from(format: TokensFormat) -> Self {
        match format {
            TokensFormat::Summary => Self::Terminal,
            TokensFormat::Css => Self::Css,
            TokensFormat::Tailwind => Self::Tailwind,
        }
    }
}
