//! On a throwaway server, audits the two states that only a buyer sees: a cart with something in it, and the checkout.

use sitegauge_core::Evidence;
use sitegauge_driver::perform::Halt;
use sitegauge_probes::cart::find::Offer;
use sitegauge_probes::cart::{self, Shopping};
use sitegauge_site::Entry;

use super::collect::Collector;
use super::journeys::Arrival;
use super::{Audit, Judged, Saved};

/// The names under which reports list the two, as they do a user's journeys.
const CART: &str = "filled cart";
const CHECKOUT: &str = "checkout of a filled cart";

impl Audit {
    /// What a page whose controls were operated lets this run put into a cart.
    pub(super) fn offer(&self, entry: &Entry, evidence: &Evidence) -> Option<Offer> {
        let may_buy = entry.site.request.safety.is_throwaway && self.explores() && evidence.controls.get().is_ok();
        Offer::of(evidence.markup().ok().filter(|_| may_buy)?, &entry.site.safe_mode)
    }

    /// Each load of either state puts the item into the cart again, since a try may have removed or ordered it.
    pub(super) async fn audit_shop(
        &self,
        collector: &Collector<'_>,
        entry: &Entry,
        offer: &Offer,
        add: &mut (dyn FnMut((Judged, Option<Saved>)) + Send),
    ) {
        let viewport = &self.viewports()[0];
        let visit = collector.session.visit(&entry.site, &entry.url);
        let filled = tokio::select! {
            filled = cart::fill(&visit, viewport, offer) => filled,
            _ = collector.session.stopped() => return,
        };
        let reach = |name, steps: Vec<_>, bought| {
            (name, Arrival::by(steps.clone(), visit.after(name, steps, viewport, bought)))
        };
        let states = match filled {
            Ok(Some(Shopping { name, to_cart, to_checkout })) => {
                let checkout = to_checkout.map(|steps| reach(CHECKOUT, steps, None));
                std::iter::once(reach(CART, to_cart, Some(name))).chain(checkout).collect()
            }
            Ok(None) => vec![(CART, Arrival::not_run("no cart showed the item that was put into it".into()))],
            Err(Halt::Step(failure)) => vec![(CART, Arrival::not_run(failure.to_string()))],
            Err(Halt::Engine(error)) => vec![(CART, Arrival::cut_short(error.to_string()))],
        };
        for (name, arrival) in states {
            add(self.audit_state(collector, name, entry, arrival).await);
        }
    }
}
