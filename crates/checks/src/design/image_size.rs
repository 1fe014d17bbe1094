use std::collections::{HashMap, HashSet};

use sitegauge_core::evidence::{Activity, Image, ResourceKind, View};
use sitegauge_core::finding::Basis;
use sitegauge_core::text::count;

use super::listing::add_listed;
use crate::prelude::*;

check! {
    /// Pictures are not much larger than they are shown, and together weigh at most 2 MB.
    ///
    /// A picture warns when it is over 200 px wide and over 2.5 times its shown width, which leaves room for dense
    /// screens. The `srcset` candidate that the browser chose at each viewport is the one judged. Vector pictures have
    /// no size to waste.
    ///
    /// Bad:
    ///
    /// ```html
    /// <img src="photo.png" alt="A spade, 1,200 px wide" width="100">
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <img src="photo.png" alt="A spade, 1,200 px wide" width="600">
    /// ```
    "design.image-size",
    needs: &[Need::Viewports, Need::Scroll, Need::Images, Need::Activity],
    styles: &["object-fit"],
    pillar: Pillar::Responsiveness,
    personas: &[Persona::RushedMobileUser, Persona::SlowConnectionUser, Persona::DesignCritic],
    fix: "Resize the file to about twice its shown width, or offer several sizes with srcset.",
}

const SMALL_PICTURE: u32 = 200;
const MOST_TIMES: f64 = 2.5;
const MOST_BYTES: u64 = 2_000_000;

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let views = evidence.rendered()?;
    for view in views {
        let images = view.images.get()?;
        let flagged = images.iter().filter_map(|image| oversized(view, image)).collect();
        let fine = Observation::pass(format!("{}, none oversized", count(images.len(), "picture")));
        add_listed(findings, &view.viewport, flagged, fine);
    }
    let bytes = heaviest_visit(views, evidence.activity.get()?);
    let status = if bytes > MOST_BYTES { Status::Warn } else { Status::Pass };
    let weight = Observation::new(status, format!("the pictures weigh {} kB", bytes.div_ceil(1000)))
        .expected("at most 2000 kB")
        .cause("pictures that weigh over 2 MB in all")
        .fix("Compress the pictures, serve them as AVIF or WebP, and size them with srcset.");
    findings.add(weight.subject("weight").basis(&[Basis::Network]).measured("bytes", bytes));
    Ok(())
}

fn oversized<'a>(view: &'a View, image: &Image) -> Option<(NodeRef<'a>, Observation)> {
    let node = view.snapshot.node(image.node).filter(|node| node.is_shown())?;
    let (rect, natural) = (node.rect(), image.natural_width);
    // A picture that is cropped to a tall box is drawn wider than the box.
    let shown = if node.style("object-fit") == "cover" { rect.width.max(rect.height) } else { rect.width };
    (natural > SMALL_PICTURE && f64::from(natural) > shown * MOST_TIMES).then(|| {
        let finding = Observation::warn(format!("{natural} px wide, shown at {shown:.0} px"))
            .expected(format!("at most {:.0} px", shown * MOST_TIMES))
            .cause("pictures far larger than they are shown")
            .basis(&[Basis::ComputedStyle, Basis::Network]);
        (node, finding.measured("natural_px", natural).measured("shown_px", shown.round()))
    })
}

/// Requests are those of all viewports, and a visitor fetches only the candidates of their own.
fn heaviest_visit(views: &[View], activity: &Activity) -> u64 {
    let mut sizes: HashMap<_, u64> = HashMap::new();
    for request in activity.requests.iter().filter(|request| request.kind == ResourceKind::Image) {
        let size = sizes.entry(&request.url).or_default();
        *size = request.bytes.max(*size);
    }
    let chosen = views.iter().map(|view| view.images.get().into_iter().flatten().flat_map(|image| &image.url));
    let chosen: Vec<HashSet<_>> = chosen.map(Iterator::collect).collect();
    let weight = |own: &HashSet<_>| {
        let fetched = sizes.iter().filter(|(url, _)| own.contains(*url) || !chosen.iter().any(|by| by.contains(*url)));
        fetched.map(|(_, size)| *size).fold(0, u64::saturating_add)
    };
    chosen.iter().map(weight).max().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use sitegauge_core::Part;
    use sitegauge_core::evidence::Request;

    use super::*;
    use crate::design::sketch::desktop;
    use crate::testing::statuses;

    #[test]
    fn a_picture_that_was_fetched_again_weighs_once() {
        let judged = |files: [&str; 2]| {
            let mut page = desktop("");
            page.views.get_mut().unwrap()[0].images = Part::of(Vec::new());
            for file in files {
                let mut request = Request::new(page.url.join(file).unwrap(), "GET", ResourceKind::Image);
                request.bytes = 1_500_000;
                page.activity.get_mut().unwrap().requests.push(request);
            }
            statuses(&Rule, &page)[1]
        };
        assert_eq!([judged(["a.jpg", "a.jpg"]), judged(["a.jpg", "b.jpg"])], [Status::Pass, Status::Warn]);
    }
}
