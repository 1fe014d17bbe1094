//! Looks at a page at every width at which its layout may change, and finds where each flaw begins and ends.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use sitegauge_core::engine::Script;
use sitegauge_core::evidence::{Flaw, Sweep};
use sitegauge_core::{EngineError, Page, Viewport};
use sitegauge_driver::{Visit, require_loaded, scroll};

use super::{Blame, DOUBTS, Doubt, MOST_DOUBTS, doubts, measure};

static SWEEP: Script = Script { name: "sweep", source: include_str!("sweep.js"), uses: &[&DOUBTS] };
const WIDEST: u32 = 1920;
const NARROWEST: u32 = 320;
/// A phone lays a page without a viewport tag out this wide.
const NARROWEST_WITHOUT_TAG: u32 = 980;
/// The longest stretch with no look. Text wraps more often on a narrow page, where it is half as long.
const STEP: u32 = 200;
const NARROW: u32 = 800;
/// The most widths that are taken from queries, and the most looks that the search for edges may add.
const MOST_EDGES: usize = 40;
const MOST_BISECTIONS: usize = 80;
/// The most fresh loads by which flaws are confirmed.
const MOST_LOADS: usize = 3;

/// What a page's style sheets say about widths.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Queries {
    /// The widths on both sides of each media query.
    edges: Vec<u32>,
    /// The widths that container queries name.
    thresholds: Vec<f64>,
    has_viewport_tag: bool,
}

struct Looks<'a> {
    visit: &'a Visit,
    page: &'a dyn Page,
    height: u32,
    /// The doubts at each width that has been looked at.
    seen: BTreeMap<u32, Vec<Doubt>>,
    /// The width of each query container there.
    containers: BTreeMap<u32, Vec<f64>>,
}

/// Leaves the page at `home`. `is_real` says whether a measured flaw is worth its edges.
pub async fn sweep(
    visit: &Visit,
    page: &dyn Page,
    home: &Viewport,
    is_real: fn(&Flaw) -> bool,
    blame: Option<&dyn Blame>,
) -> Result<Sweep, EngineError> {
    let queries: Queries = SWEEP.call("queries", Value::Null).run(page).await?;
    let span = (if queries.has_viewport_tag { NARROWEST } else { NARROWEST_WITHOUT_TAG }, WIDEST);
    let mut looks = Looks { visit, page, height: home.height(), seen: BTreeMap::new(), containers: BTreeMap::new() };
    // From wide to narrow, since scripts that fold a page seldom unfold it.
    for width in widths(span, &queries.edges).into_iter().rev() {
        looks.look(width).await?;
    }
    for width in crossings(&looks.containers, &queries.thresholds).into_iter().take(MOST_EDGES) {
        looks.look(width).await?;
    }
    let (mut flaws, over_budget) = looks.confirm(is_real, blame).await?;
    looks.bisect(&flaws.iter().map(|flaw| flaw.0.clone()).collect()).await?;
    for (key, flaw) in &mut flaws {
        flaw.widths = looks.ranges(key);
    }
    page.call(&SWEEP.call("rest", Value::Null)).await?;
    page.resize(home).await?;
    Ok(Sweep { span, flaws: flaws.into_iter().map(|flaw| flaw.1).collect(), over_budget })
}

/// The ends, both sides of each query, and steps between them.
fn widths((least, most): (u32, u32), edges: &[u32]) -> Vec<u32> {
    let within = edges.iter().copied().filter(|edge| (least..=most).contains(edge)).take(MOST_EDGES);
    let edges: Vec<_> = within.chain([least, most]).collect::<BTreeSet<_>>().into_iter().collect();
    let between = edges.windows(2).flat_map(|pair| {
        let steps = (pair[1] - pair[0]).div_ceil(if pair[0] < NARROW { STEP / 2 } else { STEP });
        (0..steps).map(move |step| pair[0] + (pair[1] - pair[0]) * step / steps)
    });
    between.chain([most]).collect()
}

/// The widths around those at which a container passes a threshold, if it grows evenly between two looks.
fn crossings(containers: &BTreeMap<u32, Vec<f64>>, thresholds: &[f64]) -> BTreeSet<u32> {
    let mut crossings = BTreeSet::new();
    for ((narrow, before), (wide, after)) in containers.iter().zip(containers.iter().skip(1)) {
        for ((from, to), threshold) in
            before.iter().zip(after).flat_map(|sizes| thresholds.iter().map(move |it| (sizes, it)))
        {
            let share = (threshold - from) / (to - from);
            if (0.0..=1.0).contains(&share) {
                let at = narrow + (f64::from(wide - narrow) * share).round() as u32;
                crossings.extend([at - 1, at, at + 1].map(|width| width.clamp(*narrow, *wide)));
            }
        }
    }
    crossings
}

impl Looks<'_> {
    async fn look(&mut self, width: u32) -> Result<(), EngineError> {
        if !self.seen.contains_key(&width) {
            self.page.resize(&Viewport::window(width, self.height)).await?;
            let (doubts, containers) = SWEEP.call("look", Value::Null).run(self.page).await?;
            self.seen.insert(width, doubts);
            self.containers.insert(width, containers);
            self.visit.heartbeat.beat();
        }
        Ok(())
    }

    fn amount(&self, width: u32, key: &str) -> Option<f64> {
        self.seen.get(&width)?.iter().find(|doubt| doubt.key == key).map(|doubt| doubt.amount)
    }

    /// Measures each doubt on a page that was loaded at a width that has it, since scripts lay pages out too. Also says
    /// how many were left.
    async fn confirm(
        &self,
        is_real: fn(&Flaw) -> bool,
        blame: Option<&dyn Blame>,
    ) -> Result<(Vec<(String, Flaw)>, usize), EngineError> {
        let mut open: BTreeSet<_> = self.seen.values().flatten().map(|doubt| doubt.key.clone()).collect();
        let mut flaws = Vec::new();
        let mut fresh: Option<Box<dyn Page>> = None;
        for _ in 0..MOST_LOADS {
            let weight = |width: &&u32| {
                let amounts: Vec<_> = open.iter().filter_map(|key| self.amount(**width, key)).collect();
                (amounts.len(), amounts.iter().sum::<f64>() as u64, std::cmp::Reverse(**width))
            };
            let Some(width) = self.seen.keys().max_by_key(weight).filter(|_| !open.is_empty()) else { break };
            let window = Viewport::window(*width, self.height);
            let page = match fresh.take() {
                Some(page) => {
                    page.reload(&window).await?;
                    self.visit.enter_again(&*page, &window).await?;
                    fresh.insert(page)
                }
                None => fresh.insert(self.visit.enter(&window).await?),
            };
            require_loaded(&**page).map_err(EngineError::Failed)?;
            scroll::scroll_through(&**page, &self.visit.budget).await?;
            let due: Vec<_> = open.extract_if(.., |key| self.amount(*width, key).is_some()).collect();
            let snapshot = page.snapshot(&[]).await?;
            for doubt in doubts(&**page).await?.into_iter().filter(|doubt| due.contains(&doubt.key)).take(MOST_DOUBTS) {
                let flaw = measure(&**page, &snapshot, &doubt, None, blame).await?.filter(is_real);
                flaws.extend(flaw.map(|flaw| (doubt.key, Flaw { width: *width, ..flaw })));
            }
        }
        Ok((flaws, open.len()))
    }

    /// Halves each stretch at whose ends these flaws differ, down to the pixel.
    async fn bisect(&mut self, keys: &BTreeSet<String>) -> Result<(), EngineError> {
        for _ in 0..MOST_BISECTIONS {
            let differ = |(a, b): &(&u32, &u32)| {
                keys.iter().any(|key| self.amount(**a, key).is_some() != self.amount(**b, key).is_some())
            };
            let stretches = self.seen.keys().zip(self.seen.keys().skip(1)).filter(|(a, b)| *b - *a > 1);
            let Some((a, b)) = stretches.filter(differ).max_by_key(|(a, b)| *b - *a) else { break };
            self.look(a.midpoint(*b)).await?;
        }
        Ok(())
    }

    fn ranges(&self, key: &str) -> Vec<(u32, u32)> {
        let widths: Vec<_> = self.seen.keys().map(|width| (*width, self.amount(*width, key).is_some())).collect();
        let runs = widths.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
        runs.map(|run| (run[0].0, run[run.len() - 1].0)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_each_query_are_looked_at_and_no_stretch_is_long() {
        let widths = widths((320, 1920), &[100, 767, 768, 2400]);
        assert!([320, 767, 768, 1920].iter().all(|width| widths.contains(width)));
        assert!(widths.windows(2).all(|pair| (1..=STEP).contains(&(pair[1] - pair[0]))), "{widths:?}");
    }

    #[test]
    fn a_container_passes_its_threshold_between_two_looks() {
        let containers = BTreeMap::from([(1000, vec![968.0, 300.0]), (1200, vec![1168.0, 300.0])]);
        assert_eq!(crossings(&containers, &[1100.0]), BTreeSet::from([1131, 1132, 1133]));
    }
}
