//! Joins the comparisons of pages, of their journeys' states and of shards into one.

use sitegauge_core::evidence::state_name;
use sitegauge_core::{NodeRef, Severity, Target};

use crate::capture::View;
use crate::{Change, Comparison, Dimension, Mismatch, PageVerdict, Verdict};

/// The score of a page that only the actual side has. It needs a look, and has broken nothing.
const ADDED: f64 = 89.0;

/// Marks a comparison as that of one state of a journey.
pub fn of_state(mut comparison: Comparison, journey: &str, look: Option<&str>) -> Comparison {
    rename_views(&mut comparison, |viewport| format!("{viewport}, {}", state_name(journey, look)));
    for mismatch in &mut comparison.mismatches {
        mismatch.journey = Some(journey.into());
        mismatch.look = look.map(String::from);
    }
    comparison
}

/// Marks a comparison as that of one page of a site. Only a changed page keeps its pictures.
pub fn of_page(mut comparison: Comparison, path: &str) -> Comparison {
    let change = if comparison.mismatches.is_empty() { Change::Same } else { Change::Changed };
    comparison.pictures.retain(|_| change == Change::Changed);
    rename_views(&mut comparison, |viewport| format!("{path} at {viewport}"));
    comparison.mismatches.iter_mut().for_each(|mismatch| mismatch.pages = vec![path.into()]);
    comparison.pages =
        vec![PageVerdict { path: path.into(), change, verdict: comparison.verdict, score: comparison.score }];
    comparison
}

/// Lists what is masked in these views for changing by itself.
pub fn add_masked(comparison: &mut Comparison, views: &[View]) {
    let nodes = views.iter().flat_map(|view| view.restless.iter().filter_map(|index| view.snapshot.node(*index)));
    add_targets(&mut comparison.masked, nodes.map(NodeRef::target));
}

fn add_targets(list: &mut Vec<Target>, more: impl IntoIterator<Item = Target>) {
    for target in more {
        if list.iter().all(|listed| listed.selector != target.selector) {
            list.push(target);
        }
    }
}

/// A page that only the actual side has.
pub fn added(path: &str) -> Comparison {
    let mismatch =
        whole_page(Severity::Medium, "added", "absent", "if it is meant to be there, add it to the reference");
    lone_page(path, Change::Added, Verdict::Revise, ADDED, mismatch)
}

/// A page that only the reference has. `answer` is what the actual side gave.
pub fn removed(path: &str, answer: &str) -> Comparison {
    let mismatch = whole_page(Severity::High, answer, "present", "bring it back, or take it out of the reference");
    lone_page(path, Change::Removed, Verdict::Fail, 0.0, mismatch)
}

fn lone_page(path: &str, change: Change, verdict: Verdict, score: f64, mut mismatch: Mismatch) -> Comparison {
    mismatch.pages = vec![path.into()];
    let pages = vec![PageVerdict { path: path.into(), change, verdict, score }];
    Comparison { schema: 1, verdict, score, pages, mismatches: vec![mismatch], ..Default::default() }
}

fn whole_page(severity: Severity, actual: &str, expected: &str, fix: &str) -> Mismatch {
    let mut target = Target::new("html", "");
    target.element = "html".into();
    Mismatch {
        dimension: Dimension::Content,
        severity,
        target,
        pages: Vec::new(),
        journey: None,
        look: None,
        property: "page".into(),
        state: None,
        expected: expected.into(),
        actual: actual.into(),
        viewports: Vec::new(),
        elements: 1,
        source: None,
        fix: fix.into(),
        score_after_fix: 100.0,
        boxes: Vec::new(),
        expected_boxes: Vec::new(),
    }
}

fn rename_views(comparison: &mut Comparison, name: impl Fn(&str) -> String) {
    let of_boxes = comparison.mismatches.iter_mut().flat_map(|it| it.boxes.iter_mut().chain(&mut it.expected_boxes));
    let of_pictures = comparison.pictures.iter_mut().map(|pictures| &mut pictures.viewport);
    of_boxes.map(|entry| &mut entry.0).chain(of_pictures).for_each(|viewport| *viewport = name(viewport));
}

/// One comparison that is as good as the worst part. A cause that several have is listed once, with the first.
pub fn joined(parts: Vec<Comparison>) -> Comparison {
    let mut whole = Comparison { schema: 1, score: 100.0, verdict: Verdict::Pass, ..Default::default() };
    // For each part, the score at first and after each of its fixes, with that fix's place in the whole list.
    let mut progress = Vec::new();
    for part in parts {
        whole.score = whole.score.min(part.score);
        whole.verdict = std::cmp::max_by_key(whole.verdict, part.verdict, badness);
        for (dimension, score) in part.dimensions {
            let lowest = whole.dimensions.entry(dimension).or_default();
            *lowest = lowest.iter().copied().chain(score).min();
        }
        let earlier = whole.mismatches.len();
        let fixes = part
            .mismatches
            .into_iter()
            .map(|mismatch| (mismatch.score_after_fix, add(&mut whole.mismatches, earlier, mismatch)));
        progress.push((part.score, fixes.collect::<Vec<_>>()));
        add_new(&mut whole.warnings, part.warnings);
        add_new(&mut whole.viewports, part.viewports);
        add_targets(&mut whole.masked, part.masked);
        part.held.into_iter().for_each(|request| request.add_to(&mut whole.held));
        whole.pages.extend(part.pages);
        whole.pictures.extend(part.pictures);
    }
    for (place, mismatch) in whole.mismatches.iter_mut().enumerate() {
        let reached = |(first, fixes): &(f64, Vec<(f64, usize)>)| {
            fixes.iter().take_while(|fix| fix.1 <= place).last().map_or(*first, |fix| fix.0)
        };
        mismatch.score_after_fix = progress.iter().map(reached).fold(f64::INFINITY, f64::min);
    }
    whole
}

/// [`joined`] for the pages of a site, or for shards: the worst page's causes come first.
pub fn site(mut parts: Vec<Comparison>) -> Comparison {
    parts.sort_by(|first, second| first.score.total_cmp(&second.score));
    let mut whole = joined(parts);
    whole.pages.sort_by(|first, second| first.path.cmp(&second.path));
    // A page's journeys come as a part of their own, and the worse of the two stands first.
    whole.pages.dedup_by(|later, first| later.path == first.path);
    whole.mismatches.iter_mut().for_each(|mismatch| mismatch.pages.sort());
    whole
}

/// Gives the mismatch's place in the list, of which the first `earlier` are from other parts.
fn add(list: &mut Vec<Mismatch>, earlier: usize, mismatch: Mismatch) -> usize {
    let Some(place) = list[..earlier].iter().position(|known| is_same(known, &mismatch)) else {
        list.push(mismatch);
        return list.len() - 1;
    };
    let known = &mut list[place];
    if mismatch.pages.iter().any(|page| !known.pages.contains(page)) {
        known.elements += mismatch.elements;
    }
    known.source = known.source.take().or(mismatch.source);
    add_new(&mut known.pages, mismatch.pages);
    add_new(&mut known.viewports, mismatch.viewports);
    known.boxes.extend(mismatch.boxes);
    known.expected_boxes.extend(mismatch.expected_boxes);
    place
}

fn add_new(list: &mut Vec<String>, more: Vec<String>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

fn badness(verdict: &Verdict) -> u8 {
    match verdict {
        Verdict::Pass => 0,
        Verdict::Revise => 1,
        Verdict::Fail => 2,
    }
}

fn is_same(first: &Mismatch, second: &Mismatch) -> bool {
    let family = |mismatch: &Mismatch| mismatch.property.split('-').next().map(String::from);
    match (&first.source, &second.source) {
        // A line may hold a whole rule, so the property counts too.
        (Some(own), Some(other)) => {
            own == other && (family(first) == family(second) || first.expected == second.expected)
        }
        _ => {
            (&first.property, &first.state, &first.actual, &first.expected)
                == (&second.property, &second.state, &second.actual, &second.expected)
        }
    }
}

#[cfg(test)]
mod tests {
    use sitegauge_core::Source;

    use super::*;

    /// A page with this score and a mismatch for each of these lines.
    fn page(path: &str, score: f64, lines: &[u32]) -> Comparison {
        let mismatch = |line: &u32| Mismatch {
            source: Some(Source::new("site.css", *line)),
            ..whole_page(Severity::Low, "", "", "")
        };
        let verdict = if score < 90.0 { Verdict::Revise } else { Verdict::Pass };
        of_page(
            Comparison { score, verdict, mismatches: lines.iter().map(mismatch).collect(), ..Default::default() },
            path,
        )
    }

    #[test]
    fn one_line_is_one_mismatch_and_the_worst_page_sets_the_verdict() {
        let whole = site(vec![page("/c", 100.0, &[]), page("/b", 95.0, &[3]), page("/a", 80.0, &[7, 3])]);
        let pages: Vec<_> = whole.mismatches.iter().map(|mismatch| mismatch.pages.join(" ")).collect();
        assert_eq!((whole.verdict, whole.score, pages), (Verdict::Revise, 80.0, vec!["/a".into(), "/a /b".into()]));
        let changes: Vec<_> = whole.pages.iter().map(|page| page.change).collect();
        assert_eq!(changes, [Change::Changed, Change::Changed, Change::Same]);
        assert_eq!(site(vec![page("/", 100.0, &[]), removed("/gone", "HTTP 404")]).verdict, Verdict::Fail);
    }
}
