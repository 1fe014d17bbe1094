//! Carries the newest session from page to page, since a server may take each token only once.
//!
//! Pages whose session can change take turns. Each starts with what the last one left, and hands on what it got.

mod tokens;

use serde_json::{Value, json};
use sitegauge_core::credentials::{Cookie, Credentials, Habit, Newest, Stored};
use sitegauge_core::engine::Script;
use sitegauge_core::{EngineError, Page};
use tokio::sync::OwnedMutexGuard;

use self::tokens::Tokens;
use crate::page::DrivenPage;
use crate::{clock, lock};

static STORAGE: Script = Script { name: "storage", source: include_str!("scripts/storage.js"), uses: &[] };
/// How many spent tokens are remembered. Only a page that is still open can send one.
const MOST_SPENT: usize = 200;

/// One page's share in a session.
#[derive(Default)]
pub struct Share {
    /// What the page was last given.
    given: Stored,
    /// Held while the page may change the session.
    turn: Option<OwnedMutexGuard<Newest>>,
}

/// All that the page's browser holds for the origin that it shows.
pub async fn read(page: &dyn Page, with_databases: bool) -> Result<Stored, EngineError> {
    let stored: Stored = STORAGE.call("read", json!(with_databases)).run(page).await?;
    Ok(Stored { cookies: page.cookies().await?, ..stored })
}

impl DrivenPage {
    /// Gives the next document the newest session, once it is this page's turn.
    pub async fn begin_with_session(&self) -> Result<(), EngineError> {
        let stored = self.take_turn(Habit::Replaces).await;
        self.set_cookies(&stored.cookies).await?;
        if !(stored.local.is_empty() && stored.session.is_empty() && stored.databases.is_empty()) {
            self.tab.replace_preload(&format!("{}.restore({});", STORAGE.expression(), argument(&stored))).await?;
        }
        lock(&self.share).given = stored;
        Ok(())
    }

    /// The same for a page that is open, before a step that may make it renew its tokens.
    pub async fn catch_up_with_session(&self) -> Result<(), EngineError> {
        let newest = self.take_turn(Habit::Renews).await;
        let news = newest.unlike(&lock(&self.share).given);
        if lock(&self.share).turn.is_some() && !news.tokens().is_empty() {
            self.set_cookies(&news.cookies).await?;
            self.call(&STORAGE.call("replace", argument(&news))).await?;
            lock(&self.share).given = newest;
        }
        Ok(())
    }

    /// Notes what the page has made of its session, and ends its turn.
    pub async fn hand_session_on(&self) {
        let has_renewed = self.monitor.update(|state| {
            state.has_newest_session = false;
            std::mem::take(&mut state.has_renewed)
        });
        let turn = lock(&self.share).turn.take();
        let given = lock(&self.share).given.clone();
        if given.tokens().is_empty() {
            return;
        }
        let changed = match read(self, !given.databases.is_empty()).await {
            Ok(now) => given.renewed_by(&now),
            Err(_) if !has_renewed => return,
            Err(_) => None,
        };
        let mut newest = match turn {
            Some(turn) => turn,
            None if changed.is_none() => return,
            None => self.monitor.request.credentials.newest.clone().lock_owned().await,
        };
        let habit = match &changed {
            _ if has_renewed => Habit::Renews,
            Some(_) => Habit::Replaces,
            None => Habit::Keeps,
        };
        newest.habit = newest.habit.max(habit);
        if let Some(changed) = changed {
            newest.spent.splice(..0, given.tokens().difference(&changed.tokens()).cloned());
            newest.spent.truncate(MOST_SPENT);
            lock(&self.share).given = changed.clone();
            newest.stored = Some(changed);
        }
    }

    /// Ends a step's turn. What else a step does to the session, such as filling a cart, stays with its own page.
    pub async fn end_step_with_session(&self) {
        if self.monitor.read(|state| state.has_renewed) {
            return self.hand_session_on().await;
        }
        self.monitor.update(|state| state.has_newest_session = false);
        lock(&self.share).turn = None;
    }

    /// The newest session. The turn is kept if the session has at least this habit, or may have.
    async fn take_turn(&self, habit: Habit) -> Stored {
        let credentials = &self.monitor.request.credentials;
        let given = stored_in(credentials);
        if given.tokens().is_empty() {
            return given;
        }
        let own = lock(&self.share).turn.take();
        let mut newest = match own {
            Some(turn) => turn,
            None => clock::wait("its turn with the session", credentials.newest.clone().lock_owned()).await,
        };
        if given.has_refresh_token() {
            newest.habit = Habit::Renews;
        }
        let stored = newest.stored.clone().unwrap_or(given);
        if newest.habit >= habit || newest.habit == Habit::Unknown {
            self.monitor.update(|state| {
                state.has_newest_session = true;
                state.spent_tokens = newest.spent.clone();
            });
            lock(&self.share).turn = Some(newest);
        }
        stored
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<(), EngineError> {
        for cookie in cookies {
            let refused =
                |error| EngineError::Failed(format!("the browser refused the cookie {}: {error}", cookie.name));
            self.tab.set_cookie(cookie).await.map_err(refused)?;
        }
        Ok(())
    }
}

fn stored_in(credentials: &Credentials) -> Stored {
    Stored {
        cookies: credentials.cookies.clone(),
        origin: credentials.storage_origin.as_ref().unwrap_or(&credentials.origin).clone(),
        local: credentials.local_storage.clone(),
        session: credentials.session_storage.clone(),
        databases: credentials.databases.clone(),
    }
}

fn argument(stored: &Stored) -> Value {
    json!({"origin": stored.origin, "local": stored.local, "session": stored.session, "databases": stored.databases})
}
