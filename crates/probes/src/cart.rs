//! Shops on a throwaway server: puts an item into the cart, finds the way to the checkout, and changes that item.

pub mod find;

use sitegauge_core::engine::Guard;
use sitegauge_core::evidence::{CartLook, Deed, ListTrial};
use sitegauge_core::safety::SafeMode;
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::{EngineError, NodeRef, Page, Snapshot, Viewport};
use sitegauge_driver::click::{self, Aim};
use sitegauge_driver::perform::{Halt, Performer};
use sitegauge_driver::steps::replay;
use sitegauge_driver::{Visit, clock, screen};

use self::find::{Offer, by_selector};
use crate::forms::echo;
use crate::removal;

/// The ways from a page with an offer to the states that lie behind it.
pub struct Shopping {
    /// The name of the item, as the cart shows it.
    pub name: String,
    pub to_cart: Vec<Step>,
    pub to_checkout: Option<Vec<Step>>,
}

/// Takes an offer, and opens the cart unless that opens by itself. None if no cart shows the item.
pub async fn fill(visit: &Visit, viewport: &Viewport, offer: &Offer) -> Result<Option<Shopping>, Halt> {
    let page = &*visit.enter(viewport).await?;
    let take = async |steps: &[Step]| {
        Performer::new(visit, page, steps).run(0..steps.len()).await?;
        Ok::<_, Halt>(page.snapshot(&[]).await?)
    };
    // What could be removed before anything was put into the cart may be the product itself.
    let before = page.snapshot(&[]).await?;
    let is_the_product = offer.name_in(&before).is_some();
    let name_in = |now: &Snapshot| offer.name_in(now).filter(|_| !is_the_product || now.url() != before.url());
    let mut to_cart = offer.steps.clone();
    let mut snapshot = take(&to_cart).await?;
    // Steps go wherever they lead, so the words are looked at here. The cart's icon may have no name.
    let is_safe = |link: &NodeRef<'_>| visit.safe_mode.word_in_name(&SafeMode::label_of(*link)).is_none();
    if let Some(link) = find::link(&snapshot).filter(is_safe).filter(|_| name_in(&snapshot).is_none()) {
        let is_under_dialog = click::aim(page, &link.handle()).await? == Aim::Modal;
        // Its name has the number of items in it, which each repeat raises.
        let open = Step::click(format!("css={}", Place::of(link).selector));
        let steps: Vec<_> = is_under_dialog.then(|| Step::press("Escape")).into_iter().chain([open]).collect();
        snapshot = take(&steps).await?;
        to_cart.extend(steps);
    }
    let onward = find::checkout(&snapshot)
        .filter(|control| visit.safe_mode.forbids_control(*control).is_none())
        .map(|control| by_selector(Place::of(control).click()));
    let to_checkout = onward.map(|step| to_cart.iter().cloned().chain([step]).collect());
    Ok(name_in(&snapshot).map(|name| Shopping { name, to_cart, to_checkout }))
}

struct Shopper<'a> {
    page: &'a dyn Page,
    steps: Vec<Step>,
    trial: ListTrial,
}

/// Changes the quantity of the run's own item and removes it. A cart that outlasts a reload is read again after each.
pub async fn try_cart(visit: &Visit, page: &dyn Page, viewport: &Viewport) -> Result<Option<ListTrial>, EngineError> {
    let Some(name) = visit.bought() else { return Ok(None) };
    let trial = ListTrial { bought: name.into(), ..ListTrial::default() };
    let mut shopper = Shopper { page, steps: Vec::new(), trial };
    page.guard(Guard::default()).await?;
    shopper.look(Deed::Adding).await?;
    let mut snapshot = shopper.reload().await?;
    let is_kept = find::line_of(&snapshot, name).is_some();
    if !is_kept {
        page.reload(viewport).await?;
        visit.enter_again(page, viewport).await?;
        page.guard(Guard::default()).await?;
        shopper.steps.clear();
        snapshot = shopper.look(Deed::Adding).await?;
    }
    let Some(line) = find::line_of(&snapshot, name) else { return Ok(None) };
    if let Some(raise) = find::raising(line)
        && replay(page, std::slice::from_ref(&raise)).await?
    {
        shopper.steps.push(raise);
        snapshot = shopper.look(Deed::Raising).await?;
        if is_kept {
            snapshot = shopper.reload().await?;
        }
    }
    if let Some(field) = find::line_of(&snapshot, name).and_then(find::quantity) {
        let [wrong, mended] = [-5, 1].map(|number| find::setting(field, number));
        let is_stated = field.has_attr("min");
        replay(page, std::slice::from_ref(&wrong)).await?;
        shopper.steps.push(wrong);
        // A total may follow what is typed, though the cart refuses to keep it.
        if is_kept {
            shopper.rest().await?;
            page.revisit(&page.load().final_url).await?;
        }
        shopper.look(Deed::Undercutting { is_stated }).await?;
        shopper.steps.pop();
        replay(page, &[mended]).await?;
        snapshot = shopper.look(Deed::Raising).await?;
    }
    if let Some(line) = find::line_of(&snapshot, name)
        && let Some((mut removal, _)) = removal::remove(page, line).await?
    {
        shopper.steps.extend(removal.steps.clone());
        shopper.look(Deed::Removing).await?;
        removal.returns = is_kept && !removal.remains && removal::is_in(&shopper.reload().await?, line);
        shopper.trial.removal = Some(removal);
    }
    Ok(Some(shopper.trial))
}

impl Shopper<'_> {
    async fn reload(&mut self) -> Result<Snapshot, EngineError> {
        self.page.revisit(&self.page.load().final_url).await?;
        self.look(Deed::Reloading).await
    }

    /// A quantity is often saved a moment after its last change.
    async fn rest(&self) -> Result<(), EngineError> {
        clock::run_ahead(self.page, clock::CLICK_WORK).await?;
        self.page.follow().await
    }

    async fn look(&mut self, after: Deed) -> Result<Snapshot, EngineError> {
        self.rest().await?;
        let snapshot = self.page.snapshot(&[]).await?;
        let own = find::line_of(&snapshot, &self.trial.bought);
        let lines = own.into_iter().flat_map(|line| echo::fellows(line).chain([line])).flat_map(echo::lines_of);
        let link = find::link(&snapshot);
        self.trial.cart.push(CartLook {
            after,
            steps: self.steps.clone(),
            lines: lines.collect(),
            link: link.map(|link| link.target()),
            badge: link.map(find::badge).unwrap_or_default(),
            picture: screen::picture(self.page).await,
        });
        Ok(snapshot)
    }
}
