use std::collections::BTreeMap;

use sitegauge_core::evidence::View;
use sitegauge_core::{Confidence, Snapshot};

use crate::design::listing::add_listed;
use crate::prelude::*;
use crate::text::blocks::{Block, blocks};

check! {
    /// On a phone the content reflows, and does not merely shrink.
    ///
    /// Warns of a missing or fixed-width viewport tag, a block of text that stays wider than the screen, columns that
    /// squeeze their text to a word or two a line, and navigation that runs off the screen or vanishes with no button
    /// to open it. Tables, code and anything with its own scroller may stay wide.
    ///
    /// Bad:
    ///
    /// ```html
    /// <!doctype html>
    /// <p>The library lends garden tools for a week, and opens on Tuesdays and Saturdays.</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <!doctype html>
    /// <meta name="viewport" content="width=device-width">
    /// <p>The library lends garden tools for a week, and opens on Tuesdays and Saturdays.</p>
    /// ```
    "layout.adapts",
    needs: &[Need::Viewports],
    styles: &["font-size"],
    severity: Severity::High,
    pillar: Pillar::Responsiveness,
    fix_order: FixOrder::Layout,
    fix: "Use max-width in place of width, and stack columns below a breakpoint.",
}

/// Rows with negative margins pass the edge by a little, and by design.
const TOO_WIDE: f64 = 1.15;

type Flagged<'a> = (NodeRef<'a>, Observation);

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let phone = evidence.phone_view()?;
    let (snapshot, width) = (&phone.snapshot, f64::from(phone.viewport.width()));
    if snapshot.frames().first().is_some_and(|frame| !frame.content_type.contains("html")) {
        return Err(Missing::new("it is not an HTML page"));
    }
    if snapshot.viewport().width > width * TOO_WIDE {
        findings.add(shrunk(snapshot, width).at(&phone.viewport));
        return Ok(());
    }
    let widest = evidence.rendered()?.iter().max_by_key(|view| view.viewport.width()).unwrap_or(phone);
    let blocks = blocks(snapshot);
    let mut flagged = fixed_widths(&blocks, width);
    flagged.extend(squeezed_columns(&blocks, width));
    flagged.extend(navigations(snapshot).filter_map(|navigation| overrun(navigation, width)));
    flagged.extend(vanished_navigation(widest, snapshot));
    let fine = Observation::pass(format!("the content reflows to {width} px"))
        .measured("h1_px", title_size(snapshot))
        .measured("widest_h1_px", title_size(&widest.snapshot));
    add_listed(findings, &phone.viewport, flagged, fine);
    Ok(())
}

fn title_size(snapshot: &Snapshot) -> Option<f64> {
    snapshot.elements().find(|node| node.tag() == "h1" && node.is_shown())?.number("font-size")
}

fn shrunk(snapshot: &Snapshot, width: f64) -> Observation {
    let has_tag = snapshot.elements().any(|node| node.tag() == "meta" && node.attr_is("name", "viewport"));
    let cause = if has_tag { "the viewport tag does not use the device's width" } else { "there is no viewport tag" };
    let laid_out = snapshot.viewport().width;
    let percent = width / laid_out * 100.0;
    Observation::warn(format!(
        "{cause}, so a phone lays the page out {laid_out:.0} px wide and shrinks it to {percent:.0}%"
    ))
    .expected("a layout as wide as the screen")
    .severity(Severity::Critical)
    .measured("layout_px", laid_out)
    .fix(r#"Add <meta name="viewport" content="width=device-width, initial-scale=1">."#)
}

/// The elements around a node, up to the body, unless it is in a table or a frame, which size themselves.
fn plain_wrappers(node: NodeRef<'_>) -> Option<Vec<NodeRef<'_>>> {
    let wrappers: Vec<_> = node.self_and_ancestors().take_while(|outer| outer.tag() != "html").collect();
    (node.in_main_frame() && !wrappers.iter().any(|outer| outer.role() == "table")).then_some(wrappers)
}

fn is_side_scroller(node: NodeRef<'_>) -> bool {
    matches!(node.style("overflow-x"), "auto" | "scroll") && !matches!(node.tag(), "html" | "body")
}

/// A phone widens its window to the widest content, and a fixed bar with it.
fn is_stretched(node: NodeRef<'_>) -> bool {
    let (page, own) = (node.snapshot().content().width, node.rect().width);
    let is_in_flow = |other: &NodeRef<'_>| other.self_and_ancestors().all(|outer| outer.style("position") != "fixed");
    node.style("position") == "fixed"
        && own <= page + 1.0
        && node.snapshot().elements().filter(|other| other.rect().right() >= own - 1.0).any(|other| is_in_flow(&other))
}

fn fixed_widths<'a>(blocks: &[Block<'a>], width: f64) -> Vec<Flagged<'a>> {
    let is_wide = |node: &NodeRef<'_>| node.rect().width > width * TOO_WIDE;
    let mut found = BTreeMap::new();
    for block in blocks.iter().filter(|block| !block.setting.technical && is_wide(&block.element)) {
        // A ticker is one clipped line; a paragraph that is cut off has several.
        let shows_in_full = block.element.visible_rect().width > width * TOO_WIDE;
        let is_cut_off = || block.rect().width > width && block.lines().len() > 1;
        if let Some(wrappers) = plain_wrappers(block.element).filter(|_| shows_in_full || is_cut_off())
            && !wrappers.iter().any(|outer| is_side_scroller(*outer) || is_stretched(*outer))
        {
            found.extend(wrappers.into_iter().take_while(is_wide).last().map(|outer| (outer.index(), outer)));
        }
    }
    let flag = |outer: NodeRef<'a>| {
        let finding = Observation::warn(format!("it stays {:.0} px wide on a {width} px screen", outer.rect().width))
            .expected("a block that narrows with the screen")
            .cause("a block of fixed width");
        (outer, finding.property("width"))
    };
    found.into_values().map(flag).collect()
}

fn squeezed_columns<'a>(blocks: &[Block<'a>], width: f64) -> Vec<Flagged<'a>> {
    let is_squeezed = |block: &&Block<'_>| {
        let is_narrow = block.words >= 6 && block.element.rect().width < width / 3.0 && !block.setting.technical;
        is_narrow && block.lines().len() >= (block.words / 3).max(4)
    };
    let mut rows: BTreeMap<u32, (NodeRef<'a>, Vec<NodeRef<'a>>)> = BTreeMap::new();
    for block in blocks.iter().filter(is_squeezed) {
        let wrappers = plain_wrappers(block.element).unwrap_or_default();
        if let Some(row) = wrappers.into_iter().find(|outer| outer.rect().width > width * 0.6) {
            rows.entry(row.index()).or_insert((row, Vec::new())).1.push(block.element);
        }
    }
    let flag = |(row, cells): (NodeRef<'a>, Vec<NodeRef<'a>>)| {
        let first = cells.first()?.rect();
        cells.iter().find(|cell| (cell.rect().x - first.x).abs() >= first.width)?;
        let finding = Observation::warn(format!("its columns squeeze text into {:.0} px", first.width))
            .expected("columns that stack on a phone")
            .cause("columns with no breakpoint");
        Some((row, finding))
    };
    rows.into_values().filter_map(flag).collect()
}

fn navigations(snapshot: &Snapshot) -> impl Iterator<Item = NodeRef<'_>> {
    snapshot.elements().filter(|node| node.role() == "navigation" && node.in_main_frame())
}

/// A row of links that starts on the screen and goes on past its edge. A parked drawer has no link on the screen.
fn overrun(navigation: NodeRef<'_>, width: f64) -> Option<Flagged<'_>> {
    let is_painted = |node: &NodeRef<'_>| node.is_rendered() && node.opacity() > 0.01 && !node.rect().is_empty();
    let links: Vec<_> = navigation.descendants().filter(|node| node.is_link()).filter(is_painted).collect();
    let runs_off = |pair: &[NodeRef<'_>]| {
        let (before, after) = (pair[0].rect(), pair[1].rect());
        let is_next_in_row = (before.y - after.y).abs() < 4.0 && (-1.0..80.0).contains(&(after.x - before.right()));
        let shares_row = || pair[0].ancestors().take(2).any(|row| row.contains(pair[1]));
        let is_cut = pair[0].is_shown() && before.x < width && after.right() > width + 5.0;
        is_next_in_row && is_cut && shares_row() && !pair[1].ancestors().any(is_side_scroller)
    };
    links.windows(2).any(runs_off).then(|| {
        let finding = Observation::warn("its links run off the edge of the screen")
            .expected("navigation that fits, wraps or collapses into a menu");
        (navigation, finding.fix("Let the links wrap, or put them behind a menu button on a phone."))
    })
}

fn vanished_navigation<'a>(widest: &View, phone: &'a Snapshot) -> Option<Flagged<'a>> {
    let shown_links = |snapshot: &Snapshot| {
        navigations(snapshot).flat_map(NodeRef::descendants).filter(|node| node.is_link() && node.is_shown()).count()
    };
    let may_open_menu = |node: NodeRef<'_>| {
        let leads_away = node.is_link() && !node.attr("href").is_some_and(|href| href.starts_with(['#', 'j']));
        let takes_taps = node.is_interactive() || node.tag() == "label" || node.listens();
        let is_offered = (takes_taps || node.style("cursor") == "pointer") && !leads_away;
        is_offered && node.is_shown() && node.rect().overlaps(phone.viewport())
    };
    if shown_links(phone) > 0 || shown_links(&widest.snapshot) < 3 || phone.elements().any(may_open_menu) {
        return None;
    }
    let finding = Observation::warn("the navigation is hidden on a phone, and no button opens it")
        .expected("navigation that fits, wraps or collapses into a menu")
        .confidence(Confidence::Low);
    Some((navigations(phone).next()?, finding.fix("Add a menu button that shows the links.")))
}

#[cfg(test)]
mod tests {
    use crate::design::sketch::{flagged, phone};

    #[test]
    fn a_wide_block_is_named_once_unless_it_has_a_scroller() {
        let wide = "<div id=wide box='0 0 960 60'><p>One</p><p>Two</p></div>";
        assert_eq!(flagged(&super::Rule, &phone(wide)), ["warn #wide"]);
        assert!(flagged(&super::Rule, &phone(&format!("<div style='overflow-x:auto'>{wide}</div>"))).is_empty());
    }

    #[test]
    fn squeezed_columns_are_named_by_their_row() {
        let cell = |x| format!("<p box='{x} 0 90 120' lines=5>We fix bikes of all ages and sizes</p>");
        let page = phone(&format!("<div id=row>{}{}</div><div>{}</div>", cell(0), cell(100), cell(0)));
        assert_eq!(flagged(&super::Rule, &page), ["warn #row"]);
    }
}
