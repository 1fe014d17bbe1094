//! The report for people to read. Text from the site stays text.

use std::fmt::Write;

use sitegauge_core::safety::HeldRequest;
use sitegauge_core::text::{count, markdown as escape, printable, shorten};

use crate::{Ambiguous, Control, EventReport, PageViews, Planned, Scope};

/// How many rows of each list the short text shows.
const SHOWN: usize = 15;

impl EventReport {
    /// One line, which calls out ambiguity.
    pub fn summary(&self) -> String {
        let mut line = format!(
            "{} from {} on {}",
            count(self.events.len(), "event"),
            count(self.clicked, "control"),
            count(self.pages.len(), "page")
        );
        let plan = self.plan.iter().flat_map(|plan| {
            [
                (plan.missing.len(), "missing"),
                (plan.unplanned.len(), "unplanned"),
                (plan.faulty.len(), "faulty"),
                (plan.not_tested.len(), "of the plan not tested"),
            ]
        });
        let lists = [
            (self.untracked.len(), "untracked"),
            (self.fired_twice.len(), "fired twice"),
            (self.page_views.len(), "with wrong page views"),
            (self.unreadable.len(), "unreadable"),
            (self.not_tested.len(), "not tested"),
        ];
        line += &if self.ambiguous.is_empty() {
            "; none ambiguous".into()
        } else {
            format!("; {} AMBIGUOUS", self.ambiguous.len())
        };
        line.extend(plan.chain(lists).filter(|list| list.0 > 0).map(|(number, what)| format!(", {number} {what}")));
        line + if self.complete { "" } else { " (incomplete)" }
    }

    /// The first rows of each list, and the summary.
    pub fn to_text(&self) -> String {
        let events = self.events.iter().map(|event| {
            let slide = event.slide.clone().unwrap_or("GLOBAL".into());
            vec![slide, event.kind.clone(), event.name.clone(), elements(&event.elements)]
        });
        let lists =
            [("Events", events.collect()), ("Ambiguous events", self.ambiguous.iter().map(ambiguous_row).collect())];
        let mut out = String::new();
        for (title, rows) in
            lists.into_iter().chain(self.plan_lists()).chain(self.control_lists()).filter(|list| !list.1.is_empty())
        {
            let shown = || rows.iter().take(SHOWN).map(|row| row.iter().map(|cell| shorten(&printable(cell), 90)));
            let width = |column: usize| {
                shown().filter_map(|mut row| Some(row.nth(column)?.chars().count())).max().unwrap_or_default()
            };
            let _ = writeln!(out, "{title}");
            for row in shown() {
                let line: String =
                    row.enumerate().map(|(column, cell)| format!("  {cell:<0$}", width(column))).collect();
                let _ = writeln!(out, "{}", line.trim_end());
            }
            out.extend((rows.len() > SHOWN).then(|| format!("  and {} more\n", rows.len() - SHOWN)));
            out.push('\n');
        }
        out.extend(HeldRequest::lines(&self.held).iter().map(|line| printable(line) + "\n"));
        out + &self.summary()
    }

    /// The whole report as Markdown.
    pub fn to_markdown(&self) -> String {
        let mut out = String::from("# Analytics audit report\n\n");
        out.extend(self.warnings.iter().map(|warning| format!("> **Warning:** {}\n\n", escape(warning))));
        let _ = writeln!(
            out,
            "- Date: {}\n- Pages: {}\n- Totals: {}",
            self.date,
            escape(&self.pages.join(", ")),
            self.summary()
        );
        out.extend(HeldRequest::lines(&self.held).iter().map(|line| format!("- {}\n", escape(line))));
        let skipped = self.skipped_routes.iter().map(|skipped| vec![skipped.route.clone(), skipped.reason.clone()]);
        out += &table("## Skipped routes", &["Route", "Reason"], skipped.collect());
        out += "\n## Tracking events\n";
        let events = |scope: Scope| {
            let rows = self.events.iter().filter(move |event| event.scope == scope).map(|event| {
                let cells = [event.kind.clone(), event.name.clone(), elements(&event.elements), event.pages.join(", ")];
                event.slide.clone().into_iter().chain(cells).collect()
            });
            rows.collect()
        };
        out += &table("### Global events", &["Type", "Name", "Element", "Pages"], events(Scope::Global));
        let unit = if self.uses_slides() { "Slide" } else { "Page" };
        out += &table(&format!("### {unit} events"), &[unit, "Type", "Name", "Element", "Pages"], events(Scope::Slide));
        let head =
            ["Page", if self.uses_slides() { "Slide" } else { "Sent from" }, "Type", "Name", "Reasons", "Element"];
        out += &table("## Ambiguous events", &head, self.ambiguous.iter().map(ambiguous_row).collect());
        for (title, rows) in self.plan_lists() {
            let head = [unit, "Type", "Name", "Reason"].into_iter().take(rows.first().map_or(0, Vec::len));
            out += &table(&format!("## {title}"), &head.collect::<Vec<_>>(), rows);
        }
        for (title, rows) in self.control_lists() {
            let head = ["Page", "Label", "Selector", "Detail"].into_iter().take(rows.first().map_or(0, Vec::len));
            out += &table(&format!("## {title}"), &head.collect::<Vec<_>>(), rows);
        }
        for (title, levels) in
            [("Errors", &["error"][..]), ("Warnings", &["warning"]), ("Info", &["info"]), ("Log", &["log", "debug"])]
        {
            let messages = self.messages.iter().filter(|message| levels.contains(&message.level.as_str()));
            let rows = messages.map(|message| vec![message.text.clone(), message.pages.join(", ")]);
            out += &table(&format!("## {title}"), &["Message", "Pages"], rows.collect());
        }
        out
    }

    /// Only an event from the console names a slide; the others have their page's route in its place.
    fn uses_slides(&self) -> bool {
        let mut payloads =
            self.events.iter().map(|event| &event.payload).chain(self.ambiguous.iter().map(|event| &event.payload));
        payloads.any(|payload| payload.get("slide").is_some())
    }

    fn plan_lists(&self) -> impl Iterator<Item = (&'static str, Vec<Vec<String>>)> {
        let rows = |list: &[Planned]| {
            list.iter()
                .map(|row| [&row.slide, &row.kind, &row.name].into_iter().chain(&row.reason).cloned().collect())
                .collect()
        };
        self.plan.iter().flat_map(move |plan| {
            [
                ("Missing events", rows(&plan.missing)),
                ("Unplanned events", rows(&plan.unplanned)),
                ("Faulty events", rows(&plan.faulty)),
                ("Planned events not tested", rows(&plan.not_tested)),
            ]
        })
    }

    fn control_lists(&self) -> Vec<(&'static str, Vec<Vec<String>>)> {
        let row = |Control { page, target, reason }: &Control| {
            [page, &target.label, &target.selector].into_iter().chain(reason).cloned().collect()
        };
        let lists = [
            ("Controls that fired nothing", &self.untracked),
            ("Controls that fired one event twice", &self.fired_twice),
            ("Controls whose tracking could not be read", &self.unreadable),
            ("Controls not tested", &self.not_tested),
        ];
        let views = self.page_views.iter().map(|PageViews { control, to, count: sent }| {
            row(&Control { reason: Some(format!("{} for {to}", count(*sent, "page view"))), ..control.clone() })
        });
        let views = ("Changes of route without exactly one page view", views.collect());
        std::iter::once(views)
            .chain(lists.map(|(title, controls)| (title, controls.iter().map(row).collect())))
            .collect()
    }
}

fn ambiguous_row(event: &Ambiguous) -> Vec<String> {
    let reasons: Vec<String> =
        event.reasons.iter().map(|reason| crate::event::field(&serde_json::json!(reason))).collect();
    let fields = [&event.page, &event.slide, &event.kind, &event.name]
        .map(|field| if field.is_empty() { "(none)" } else { field }.to_owned());
    fields.into_iter().chain([reasons.join(", "), elements(&event.elements)]).collect()
}

/// The first few controls, by what a visitor would call them.
fn elements(controls: &[Control]) -> String {
    let mut names: Vec<String> =
        controls.iter().map(|control| format!("{} “{}”", control.target.element, control.target.label)).collect();
    names.dedup();
    let more = (names.len() > 3).then(|| format!("and {} more", names.len() - 3));
    if names.is_empty() {
        "(the page)".into()
    } else {
        names.into_iter().take(3).chain(more).collect::<Vec<_>>().join(", ")
    }
}

fn table(heading: &str, head: &[&str], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return format!("\n{heading}\n\n_None_\n");
    }
    let rows =
        rows.iter().map(|row| format!("| {} |\n", row.iter().map(|cell| escape(cell)).collect::<Vec<_>>().join(" | ")));
    format!("\n{heading}\n\n| {} |\n|{}\n{}", head.join(" | "), "---|".repeat(head.len()), rows.collect::<String>())
}
