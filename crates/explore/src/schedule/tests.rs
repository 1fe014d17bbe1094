//! The schedule on a site that is only a table: which control reveals which.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sitegauge_core::Viewport;
use sitegauge_core::evidence::Outcome;
use sitegauge_core::steps::Place;

use super::*;
use crate::graph::{Edge, Traits};
use crate::survey::Found;

const AMPLE: Budget = Budget { phone: 99, tabs: 99, all: 99, late: 99 };

/// A name's first letter is its shape: `t` is a tab, `p` is on a phone, and `d` is doubted at its first try.
fn control(name: &str, via: Vec<Step>) -> Control<String> {
    let html =
        sitegauge_engine_http::parse_html("<button>Go</button>", &"https://example.com/".parse().unwrap()).unwrap();
    let mut place = Place::of(html.elements().last().unwrap());
    place.label = name.into();
    let group = match &name[..1] {
        "t" => Group::Tabs,
        "p" => Group::Phone,
        _ => Group::Rest,
    };
    let traits = Traits { identity: name.into(), shape: name[..1].into(), group, is_new: true, ..Traits::default() };
    Control::new(Found { place, via, forbidden: None, is_allowed: false }, Viewport::desktop(), traits, name.into())
}

/// Each round's names. `site` has pairs of a control, or "" for the page, and one that it reveals. A round's tries end in
/// the order that `shuffle` gives them.
fn rounds(mut schedule: Schedule, site: &[(String, String)], shuffle: impl Fn(&mut Vec<usize>)) -> Vec<String> {
    let behind = |name: &str, via: Vec<Step>| -> Vec<_> {
        site.iter().filter(|pair| pair.0 == name).map(|pair| control(&pair.1, via.clone())).collect()
    };
    let mut graph = Graph::default();
    behind("", Vec::new()).into_iter().for_each(|control| graph.adopt(control));
    let mut rounds = Vec::new();
    while let mut round = schedule.next_round(&graph)
        && !round.is_empty()
    {
        let way = |place: &usize| {
            graph.controls[*place]
                .found
                .way_through()
                .iter()
                .map(|step| step.action.parts().1)
                .collect::<Vec<_>>()
                .join(">")
        };
        rounds.push(round.iter().map(way).collect::<Vec<_>>().join(" "));
        shuffle(&mut round);
        for place in round {
            let tried = &mut graph.controls[place];
            if tried.is_due() && tried.plan.starts_with('d') {
                tried.status = Status::Doubted(Outcome::Reachable);
                continue;
            }
            let controls = behind(&tried.plan, tried.found.way_through());
            graph.settle(place, Outcome::Reachable, Some(Edge { change: Default::default(), state: None, controls }));
        }
        graph.grow();
    }
    rounds
}

fn site(pairs: &str) -> Vec<(String, String)> {
    pairs
        .split(' ')
        .map(|pair| pair.split_once('>').unwrap_or(("", pair)))
        .map(|(from, to)| (from.into(), to.into()))
        .collect()
}

#[test]
fn the_order_in_a_table() {
    let broad = Schedule::broad;
    for (schedule, pairs, expected) in [
        (broad(AMPLE), "b1 t1 p1 t1>t2 t1>b2", "t1|t1>t2|b1 p1 t1>b2"),
        (broad(AMPLE), "d1 b1 d1>b2 b2>d2", "d1 b1|d1|d1>b2|d1>b2>d2|d1>b2>d2"),
        (broad(Budget { all: 3, ..AMPLE }), "b1 b2 b3 c1", "b1 b2 c1"),
        (broad(Budget { tabs: 2, all: 3, ..AMPLE }), "t1 t2 t3 b1", "t1 t2|t3"),
        (broad(Budget { phone: 2, all: 1, ..AMPLE }), "b1 b2 p1 p1>p2 p1>p3", "b1 p1|p1>p2"),
        (broad(AMPLE), "b1 b2 b1>c1 b2>c1 c1>b1", "b1 b2|b1>c1"),
        (Schedule::Deep, "d1 b1 b2 b1>c1 b1>c2 c1>e1", "d1|b1|b1>c1|b1>c1>e1|b1>c2|b2|d1"),
    ] {
        assert_eq!(rounds(schedule, &site(pairs), |_| {}).join("|"), expected, "{pairs}");
    }
}

#[test]
fn a_page_takes_the_control_that_is_nearest_to_it() {
    let [terms, more] = [Step::click("Terms"), Step::click("More")];
    let ways = [vec![], vec![more.clone()], vec![terms.clone()], vec![terms.clone(), more.clone()]];
    let from = |position: &[&Step]| nearest(ways.iter().map(Vec::as_slice), position);
    assert_eq!([from(&[]), from(&[&terms]), from(&[&terms, &more])], [Some(0), Some(2), Some(3)]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_same_is_tried_whichever_try_ends_first_and_within_the_budget(
        pairs in prop::collection::vec(("([bdpt][1-4])?", "[bdpt][1-4]"), 1..40),
        all in 0..12usize,
    ) {
        let budget = Budget { phone: 2, tabs: all / 2, all, late: 2 };
        let in_order = rounds(Schedule::broad(budget), &pairs, |_| {});
        prop_assert_eq!(&in_order, &rounds(Schedule::broad(budget), &pairs, |round| round.reverse()));
        let tried: std::collections::HashSet<_> = in_order.iter().flat_map(|round| round.split(' ')).collect();
        prop_assert!(tried.len() <= budget.phone + budget.all + budget.late);
    }
}
