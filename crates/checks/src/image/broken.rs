use sitegauge_core::evidence::ImageState;
use sitegauge_core::site;

use crate::prelude::*;

check! {
    /// Every picture that the page shows decodes.
    ///
    /// The page is scrolled first, so lazy pictures count, and the `srcset` candidate that the browser chose at each
    /// viewport is the one judged. Without a browser, each `src` is fetched.
    ///
    /// Bad:
    ///
    /// ```html
    /// <img src="phtoo.png" alt="A spade">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <img src="photo.png" alt="A spade">
    /// ```
    "image.broken",
    needs: &[Need::Viewports, Need::Scroll, Need::Images],
    severity: Severity::High,
    fix_order: FixOrder::Images,
    in_states: true,
    fix: "Correct the address or restore the file, and serve it with an image type.",
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    for view in evidence.views.get()? {
        for image in view.images.get()? {
            let Some(node) = view.snapshot.node(image.node) else { continue };
            let name = image.url.as_ref().map_or("its source".into(), |url| site::name_of(url, evidence.final_url()));
            let finding = match &image.state {
                ImageState::Decoded => Observation::pass(format!("{name} arrived")),
                ImageState::Broken(_) if image.url.as_ref().is_some_and(site::is_tracker) => continue,
                ImageState::Broken(cause) => Observation::fail(format!("{name}: {cause}")).expected("a picture"),
                ImageState::Untested(reason) => Observation::skip(reason),
            };
            findings.add(finding.on(node).at(&view.viewport));
        }
    }
    Ok(())
}
