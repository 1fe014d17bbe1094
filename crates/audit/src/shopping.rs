//! On a throwaway server, audits the two states that only a buyer sees: a cart with something in it, and the checkout.

use sitegauge_core::Evidence;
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
    ///
    /// The error says why there was no way to the cart.
    pub(super) async fn audit_shop(
        &self,
        collector: &Collector<'_>,
        entry: &Entry,
        offer: &Offer,
        add: &mut (dyn FnMut((Judged, Option<Saved>)) + Send),
    ) -> Result<(), String> {
        let viewport = &self.viewports()[0];
        let visit = collector.session.visit(&entry.site, &entry.url);
        let filled = tokio::select! {
            filled = cart::fill(&visit, viewport, offer) => filled.map_err(|halt| halt.to_string())?,
            reason = collector.session.stopped() => return Err(reason),
        };
        let Shopping { name, to_cart, to_checkout } = filled.ok_or("no cart showed the item that was put into it")?;
        let checkout = to_checkout.map(|steps| (CHECKOUT, steps, None));
        for (journey, steps, bought) in std::iter::once((CART, to_cart, Some(name))).chain(checkout) {
            let arrival = Arrival::by(steps.clone(), visit.after(journey, steps, viewport, bought));
            add(self.audit_state(collector, journey, entry, arrival).await);
        }
        Ok(())
    }
}
