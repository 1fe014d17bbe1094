//! What is known about one tab. Its backend reports to it, and asks it about each request.

mod sockets;
mod state;
mod usage;

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sitegauge_core::EngineError;
use sitegauge_core::engine::PageRequest;
use sitegauge_core::evidence::ResourceKind;
use sitegauge_core::evidence::{BrowserEvent, ConsoleMessage, Passage, Request, RequestEnd};
use sitegauge_core::policy::NoAddress;
use sitegauge_core::safety::Hold;
use sitegauge_core::tamper::Treatment;
use tokio::sync::Notify;
use tokio::time::Instant;
use url::Url;

pub use self::sockets::SocketEvent;
pub(crate) use self::state::State;
pub use self::usage::WantedBody;
use crate::guard::{self, Fate, Outgoing, Reading, Sender, Situation};
use crate::{clock, lock, tamper};

/// A probe that is cut short leaves its stalled requests behind, and they end after this.
const LONGEST_STALL: Duration = Duration::from_secs(60);

/// Something that happened in a tab. Requests are named by ids of the backend's choosing.
#[derive(Debug)]
pub enum Event {
    /// A redirect starts again under the same id.
    RequestStarted {
        id: String,
        request: Request,
        is_main_document: bool,
    },
    /// `length` is the one that was announced.
    Answered {
        id: String,
        status: Option<u16>,
        /// Such as `text/html`.
        media_type: String,
        length: Option<usize>,
        retry_after: Option<Duration>,
    },
    /// Bytes after decompression.
    Received {
        id: String,
        bytes: usize,
    },
    /// Bytes on the wire.
    Finished {
        id: String,
        bytes: u64,
    },
    /// `at_proxy` says that the driver's proxy gave no connection, and so knows the real cause.
    Failed {
        id: String,
        end: RequestEnd,
        at_proxy: bool,
    },
    /// The main frame shows a new document, which may be the browser's own page about an error.
    Committed {
        url: Option<Url>,
        is_error_page: bool,
    },
    Parsed,
    /// The load event has fired, or will never come.
    Loaded,
    /// The main frame's address changed within its document.
    Routed(Option<Url>),
    Socket(String, SocketEvent),
    Logged(ConsoleMessage),
    Asked(BrowserEvent),
    /// The backend closed a window that the page had opened.
    PopupClosed,
    Gone(EngineError),
}

/// One tab's state, shared by its page, its proxy and its backend.
pub struct Monitor {
    pub request: PageRequest,
    /// No proxy judges the addresses that names resolve to.
    lacks_proxy: bool,
    is_named: bool,
    state: Mutex<State>,
    changed: Notify,
}

impl Monitor {
    pub(crate) fn new(request: PageRequest, lacks_proxy: bool) -> Self {
        let is_named = request.safety.is_named(&request.url);
        Self { request, lacks_proxy, is_named, state: Mutex::default(), changed: Notify::new() }
    }

    /// For the end of a request, it may ask for the answer's body.
    pub fn report(&self, event: Event) -> Option<WantedBody> {
        if let Event::Gone(error) = &event {
            self.request.loss.get_or_init(|| error.clone());
        }
        if let Event::Routed(Some(to)) = &event
            && self.read(|state| state.document.url.as_ref().is_some_and(|from| from.path() != to.path()))
        {
            self.request.safety.ledger.has_router.store(true, Ordering::Relaxed);
        }
        self.update(|state| {
            let wanted = self.note_progress(&event, state);
            state.apply(event);
            wanted
        })
    }

    /// Calls `answer` with the request's fate: at once, unless its host has asked for a pause or a name has to be looked up.
    pub fn decide(self: &Arc<Self>, request: Outgoing, answer: impl FnOnce(Fate) + Send + 'static) {
        if self.stalls(&request) {
            let monitor = self.clone();
            tokio::spawn(async move {
                let is_released = |state: &State| monitor.treatment(&request, state) != Some(Treatment::Stalled);
                let _ = monitor.wait("a stalled request's turn", Instant::now() + LONGEST_STALL, is_released).await;
                monitor.update(|state| state.stalled.retain(|id| Some(id) != request.id.as_ref()));
                monitor.decide_now(request, answer);
            });
        } else {
            self.decide_now(request, answer);
        }
    }

    fn treatment(&self, request: &Outgoing, state: &State) -> Option<Treatment> {
        let reading = Reading::of(request, &self.request);
        let exchange = tamper::exchange(&reading, state.typed(), Passage::Stalled)?;
        tamper::treatment(&state.tampers, &reading, &exchange, &self.request.url)
    }

    /// Notes a request that a tamper makes wait, and says whether it is one.
    fn stalls(&self, request: &Outgoing) -> bool {
        let stalls =
            self.read(|state| !state.tampers.is_empty() && self.treatment(request, state) == Some(Treatment::Stalled));
        if stalls {
            self.update(|state| {
                state.stalled.extend(request.id.clone());
                state.note_exchange(&Reading::of(request, &self.request), Passage::Stalled);
            });
        }
        stalls
    }

    fn decide_now(self: &Arc<Self>, request: Outgoing, answer: impl FnOnce(Fate) + Send + 'static) {
        let refusal = self.request.policy.allows(&request.url).err();
        let turn = self.request.policy.pace.take_turn(&request.url);
        if refusal.is_some() || (!self.lacks_proxy && turn.is_zero()) {
            return answer(self.fate(&request, refusal.map(|refusal| refusal.to_string())));
        }
        let monitor = self.clone();
        tokio::spawn(async move {
            clock::pause("the host's pace", turn).await;
            let lookup = monitor.request.policy.addresses(request.url.host_str().unwrap_or_default()).await;
            let refusal = lookup.err().filter(|error| matches!(error, NoAddress::Refused(_)));
            answer(monitor.fate(&request, refusal.map(|refusal| refusal.to_string())));
        });
    }

    /// [`Monitor::decide`], for a caller that can wait.
    pub(crate) async fn decision(self: &Arc<Self>, request: Outgoing) -> Fate {
        let (answer, answered) = tokio::sync::oneshot::channel();
        self.decide(request, |fate| drop(answer.send(fate)));
        answered.await.unwrap_or(Fate::Hold)
    }

    /// Records a message that the page itself kept back, for want of a proxy that could judge it.
    pub fn held_in_page(&self, socket: &Url) {
        let Some(url) = sockets::web_address(socket) else { return };
        let request = Outgoing::message(url, Vec::new(), None);
        let reading = Reading::of(&request, &self.request);
        self.update(|state| {
            self.enter_in_ledger(&reading, &Fate::Hold, state);
            state.note_fate(&reading, &Fate::Hold);
        });
    }

    fn fate(&self, request: &Outgoing, refusal: Option<String>) -> Fate {
        let reading = Reading::of(request, &self.request);
        self.update(|state| {
            let situation = Situation {
                page: &self.request,
                is_named: self.is_named,
                is_loading: state.is_loading,
                guard: state.guard.as_ref(),
                is_repeat: state.first_load.contains(&reading.digest()),
                // A redirect of the form's request has the same id.
                has_submitted: state.submitted.as_ref().is_some_and(|id| id.is_none() || *id != request.id),
                may_renew: state.has_newest_session && !reading.carries(&state.spent_tokens),
                refusal,
            };
            let fate = guard::decide(&reading, situation);
            let treatment = if state.tampers.is_empty() { None } else { self.treatment(request, state) };
            let tampered = tamper::tampered(&fate, treatment);
            if fate == Fate::Hold || fate == tampered {
                self.enter_in_ledger(&reading, &fate, state);
            }
            if tampered == Fate::Send {
                self.note_sent(&reading, state);
            }
            state.note_fate(&reading, &tampered);
            tampered
        })
    }

    /// Tells the target's other pages, and its report, what this one sent and held.
    fn enter_in_ledger(&self, reading: &Reading<'_>, fate: &Fate, state: &mut State) {
        let (ledger, request) = (&self.request.safety.ledger, reading.request);
        let may_write = || reading.writes() || reading.is_plainly_an_action() || request.kind == ResourceKind::Socket;
        if *fate == Fate::Send && self.is_named && state.guard.is_none() && may_write() {
            reading.routines().into_iter().for_each(|kind| ledger.add_routine(kind));
        }
        let is_wanted_write = reading.writes() && !reading.only_reads && !state.is_loading && !reading.tracks;
        if *fate == Fate::Send && is_wanted_write && state.guard.as_ref().is_some_and(|guard| !guard.signs_in) {
            reading.as_held(&self.request.url).into_iter().for_each(|write| ledger.add_written(write));
        }
        if *fate != Fate::Hold || (request.from == Sender::Popup && !request.writes()) {
            return;
        }
        for mut held in reading.as_held(&self.request.url) {
            held.may_be_needed = state.guard.is_none() && reading.may_read() && reading.is_allowable();
            if !state.guard.as_ref().is_some_and(|guard| guard.is_decoy) {
                ledger.add_held(held.clone());
            }
            state.add_hold(Hold {
                request: held,
                url: Some(sitegauge_core::site::without_fragment(&request.url)),
                is_allowable: reading.is_allowable(),
                follows_input: state.is_operated,
                shape: reading.shape(),
            });
        }
    }

    /// Whether a confirmation is to be answered with OK.
    pub fn accepts_dialogs(&self) -> bool {
        self.read(|state| state.guard.as_ref().is_some_and(|guard| guard.accepts_dialogs))
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&lock(&self.state))
    }

    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut lock(&self.state));
        self.changed.notify_waiters();
        result
    }

    /// Waits until `holds` does, and says whether that was before the deadline.
    pub(crate) async fn wait(
        &self,
        reason: &'static str,
        deadline: Instant,
        holds: impl Fn(&State) -> bool,
    ) -> Result<bool, EngineError> {
        loop {
            let changed = self.changed.notified();
            if self.read(|state| state.gone.clone().map_or_else(|| Ok(holds(state)), Err))? {
                return Ok(true);
            }
            if clock::wait(reason, tokio::time::timeout_at(deadline, changed)).await.is_err() {
                return Ok(false);
            }
        }
    }
}
