use sitegauge_core::text::has_phrase;
use sitegauge_core::words::WIDGET;

use crate::prelude::*;

check! {
    /// Each widget frame has a source and a size.
    ///
    /// A map, chat, booking or video frame without a source, or with no size at some viewport, fails. Frames that
    /// are hidden on purpose, such as helpers of analytics and payment scripts, are fine.
    ///
    /// Bad:
    ///
    /// ```html
    /// <iframe title="Map"></iframe>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <iframe title="Map" src="about.html"></iframe>
    /// ```
    "frame.broken",
    needs: &[Need::Viewports, Need::Scroll],
    severity: Severity::High,
    fix_order: FixOrder::Frames,
    fix: "Give the frame its embed address, and a width and a height that hold at every viewport.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for view in evidence.rendered()? {
        for frame in
            view.snapshot.elements().filter(|node| node.tag() == "iframe" && node.is_rendered() && is_widget(*node))
        {
            let source = ["src", "srcdoc"]
                .iter()
                .filter_map(|name| frame.attr(name))
                .any(|source| !matches!(source.trim(), "" | "about:blank" | "#"));
            let is_drawn_by_script = frame.descendants().filter(|inner| inner.is_element()).count() > 3;
            let is_deferred = frame.attributes().any(|(name, _)| name.starts_with("data-") && name.contains("src"));
            let rect = frame.rect();
            let finding = match source || is_drawn_by_script {
                false if is_deferred => Observation::skip("it waits for consent or a click to get its source"),
                false => Observation::fail("the frame has no source"),
                true if rect.width < 4.0 || rect.height < 4.0 => {
                    Observation::fail(format!("the frame has no size: {:.0}×{:.0} px", rect.width, rect.height))
                }
                true => Observation::pass("it has a source and a size"),
            };
            findings.add(finding.on(frame).at(&view.viewport));
        }
    }
    Ok(())
}

fn is_widget(frame: NodeRef<'_>) -> bool {
    let own = ["src", "title", "name", "id", "class", "aria-label"].into_iter().filter_map(|name| frame.attr(name));
    let around = frame.parent().into_iter().flat_map(|parent| [parent.attr("class"), parent.attr("id")]).flatten();
    let marks = own.chain(around).collect::<Vec<_>>().join(" ");
    let is_tiny = frame.rect().width <= 1.0 && frame.rect().height <= 1.0;
    let is_helper = frame.attr_is("aria-hidden", "true")
        || frame.attr_is("tabindex", "-1")
        || frame.opacity() == 0.0
        || (is_tiny && matches!(frame.style("position"), "absolute" | "fixed"))
        || has_phrase(&marks, &["helper", "bridge", "tracking", "pixel", "storage", "sync", "proxy", "relay"]);
    // A frame in a collapsed panel has its size, and waits to be shown.
    WIDGET.is_in(&marks) && !is_helper
}
