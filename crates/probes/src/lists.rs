//! Searches, filters and sorts a list by its own controls, and records what it shows each time.

pub mod find;

use sitegauge_core::engine::{Input, Key};
use sitegauge_core::evidence::{Item, ListAct, ListChange, ListTrial, Listing};
use sitegauge_core::steps::{Place, Step};
use sitegauge_core::{EngineError, NodeRef, Page, Target, words};
use sitegauge_driver::perform::type_into;
use sitegauge_driver::steps::{find_again, replay};
use sitegauge_driver::{Visit, clock, screen};

use self::find::{List, Selector};

/// How many of an item's texts are searched for, and how many of a control's options are chosen.
const SEARCHES: usize = 5;
const FILTERS: usize = 3;
const ORDERS: usize = 6;

struct Reader<'a> {
    visit: &'a Visit,
    page: &'a dyn Page,
    list: List,
    /// A second try uses other items and options where it can, and takes pictures.
    is_second: bool,
    trial: ListTrial,
}

/// None if the page no longer has the list.
pub async fn try_list(visit: &Visit, page: &dyn Page, is_second: bool) -> Result<Option<ListTrial>, EngineError> {
    let snapshot = page.snapshot(&[]).await?;
    let Some((_, list)) = List::find(&snapshot) else { return Ok(None) };
    let trial = ListTrial { first: list.read(&snapshot), ..ListTrial::default() };
    let mut reader = Reader { visit, page, list: list.clone(), is_second, trial };
    if let Some((field, target)) = &list.search {
        reader.search(field, target).await?;
    }
    for selector in &list.selectors {
        if reader.is_as_at_first() {
            reader.choose(selector).await?;
        }
    }
    Ok(Some(reader.trial))
}

impl Reader<'_> {
    /// Whether the list still has all its items, in whichever order.
    fn is_as_at_first(&self) -> bool {
        let last = self.trial.changes.last().map(|change| change.after.as_ref());
        last.is_none_or(|after| after.is_some_and(|after| after.items.len() == self.trial.first.items.len()))
    }

    async fn record(
        &mut self,
        control: &Target,
        act: ListAct,
        steps: Vec<Step>,
        held: usize,
    ) -> Result<Option<Listing>, EngineError> {
        self.page.settle_after_input().await?;
        if clock::run_ahead(self.page, clock::DEBOUNCE).await? {
            self.page.settle_after_input().await?;
        }
        let (now, snapshot) = screen::read(self.page).await?;
        let activity = self.page.activity()?;
        let has_stayed = now.address.as_ref().map(url::Url::path) == Some(self.page.load().final_url.path());
        let was_answered = activity.holds.len() + activity.events.len() == held && now.spinners.is_empty();
        let after = (has_stayed && was_answered).then(|| self.list.read(&snapshot));
        // Items that all show, and are not read, are drawn in another way now, as under headings.
        let shows = |item: &Item| now.lines.iter().any(|line| line.contains(&item.name));
        let after = after.filter(|after| !after.items.is_empty() || !self.trial.first.items.iter().all(shows));
        let picture = if self.is_second { screen::picture(self.page).await } else { None };
        self.trial.changes.push(ListChange { control: control.clone(), act, steps, after: after.clone(), picture });
        self.visit.heartbeat.beat();
        Ok(after)
    }

    /// Grows when a request is held, or the page sets off for another.
    fn hindrances(&self) -> Result<usize, EngineError> {
        self.page.activity().map(|activity| activity.holds.len() + activity.events.len())
    }

    /// Searches for an item's texts, its name first, until one keeps the item.
    async fn search(&mut self, field: &Place, target: &Target) -> Result<(), EngineError> {
        let Some(item) = self.trial.first.items.get(usize::from(self.is_second)).cloned() else { return Ok(()) };
        let is_searchable = |text: &&String| {
            text.chars().filter(|letter| letter.is_alphabetic()).count() > 2 && text.len() < 60 && !text.ends_with('…')
        };
        let others = item.cells.iter().map(|cell| &cell.1).filter(|text| **text != item.name);
        let texts = std::iter::once(&item.name).chain(others).filter(is_searchable);
        let is_safe = |text: &&String| self.visit.safe_mode.word_in_name(text).is_none();
        for text in texts.filter(is_safe).take(SEARCHES).cloned().collect::<Vec<_>>() {
            let act = ListAct::Search { text: text.clone(), item: item.name.clone() };
            let after = self.type_in(field, target, &text, act).await?;
            if after.is_none_or(|after| after.items.iter().any(|other| other.name == item.name)) {
                break;
            }
        }
        if self.trial.changes.last().is_some_and(|change| change.after.is_some()) {
            self.type_in(field, target, "", ListAct::Clear).await?;
        }
        Ok(())
    }

    async fn type_in(
        &mut self,
        field: &Place,
        target: &Target,
        text: &str,
        act: ListAct,
    ) -> Result<Option<Listing>, EngineError> {
        let Some(element) = find_again(self.page, field).await? else { return Ok(None) };
        let held = self.hindrances()?;
        type_into(self.page, &element, text).await?;
        self.page.input(Input::Press(Key::Enter)).await?;
        self.record(target, act, vec![Step::fill(field.locator(), text), Step::press("Enter")], held).await
    }

    async fn choose(&mut self, selector: &Selector) -> Result<(), EngineError> {
        let options = self.options(selector).await?;
        let first = &self.trial.first;
        let has_direction = |option: &&String| words::ASCENDING.is_in(option) || words::DESCENDING.is_in(option);
        let is_shown = |option: &&String| first.items.iter().any(|item| item.has_cell(option));
        let is_safe = |option: &&String| self.visit.safe_mode.word_in_name(option).is_none();
        let orders = options.iter().filter(has_direction).take(ORDERS).map(|order| ListAct::Sort(order.clone()));
        let filter = |chosen: &String| ListAct::Filter { chosen: chosen.clone(), options: options.clone() };
        let filters: Vec<_> = options.iter().filter(is_shown).filter(is_safe).take(FILTERS).map(filter).collect();
        let everything = options.first().filter(|option| !is_shown(option) && !filters.is_empty()).cloned();
        let acts: Vec<_> = if filters.is_empty() { orders.collect() } else { filters };
        for act in acts {
            let (ListAct::Sort(option) | ListAct::Filter { chosen: option, .. }) = act.clone() else { continue };
            if self.pick(selector, &option, act).await?.is_none() {
                return Ok(());
            }
            // Buttons may each add to the filter, so one is taken back before the next is pressed.
            if let Some(everything) = everything.as_ref().filter(|_| matches!(selector, Selector::Buttons(_))) {
                self.pick(selector, everything, ListAct::Clear).await?;
            }
        }
        if let Some(everything) = everything.filter(|_| !matches!(selector, Selector::Buttons(_))) {
            self.pick(selector, &everything, ListAct::Clear).await?;
        }
        Ok(())
    }

    async fn options(&self, selector: &Selector) -> Result<Vec<String>, EngineError> {
        Ok(match selector {
            Selector::Native(_, _, options) => options.clone(),
            Selector::Buttons(buttons) => buttons.iter().map(|button| button.0.label.clone()).collect(),
            Selector::Scripted(face, _) => {
                let options = self.open(face).await?;
                self.page.input(Input::Press(Key::Escape)).await?;
                self.page.settle_after_input().await?;
                options.into_iter().map(|option| option.label).collect()
            }
        })
    }

    /// Opens a script's list, and gives its options.
    async fn open(&self, face: &Place) -> Result<Vec<Place>, EngineError> {
        if !replay(self.page, &[face.click()]).await? {
            return Ok(Vec::new());
        }
        let is_option = |node: &NodeRef<'_>| node.role() == "option" && node.tag() != "option" && node.is_rendered();
        Ok(self.page.snapshot(&[]).await?.elements().filter(is_option).map(Place::of).collect())
    }

    async fn pick(&mut self, selector: &Selector, option: &str, act: ListAct) -> Result<Option<Listing>, EngineError> {
        let held = self.hindrances()?;
        let chosen = match selector {
            Selector::Native(list, target, _) => Some((Step::select(list.locator(), option).at(list.clone()), target)),
            Selector::Buttons(buttons) => {
                buttons.iter().find(|it| it.0.label == option).map(|it| (it.0.click(), &it.1))
            }
            Selector::Scripted(face, target) => {
                self.open(face).await?.iter().find(|place| place.label == option).map(|place| (place.click(), target))
            }
        };
        let Some((step, target)) = chosen else { return Ok(None) };
        if !replay(self.page, std::slice::from_ref(&step)).await? {
            return Ok(None);
        }
        let written =
            if let Selector::Scripted(face, _) = selector { Step::select(face.locator(), option) } else { step };
        self.record(target, act, vec![written], held).await
    }
}
