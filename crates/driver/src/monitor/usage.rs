//! Notes in the subject's [`sitegauge_core::usage::Usage`] what a tab asks its servers for.

use sitegauge_core::evidence::{Passage, RequestEnd, ResourceKind};
use sitegauge_core::site;
use sitegauge_core::usage::{Answer, Awaited, Question};

use super::{Event, Monitor, State};
use crate::guard::{Reading, Sender};
use crate::tamper;

/// An answer whose body the backend is to read.
pub struct WantedBody {
    entry: Awaited,
    question: Question,
}

impl WantedBody {
    pub fn deliver(self, body: &[u8]) {
        if let Some(answer) = self.entry.open().answers.get_mut(&self.question) {
            answer.read(body);
        }
    }
}

impl Monitor {
    /// Notes a request that goes to its server.
    pub(super) fn note_sent(&self, reading: &Reading<'_>, state: &mut State) {
        let request = reading.request;
        let Some(usage) = self.request.usage.as_ref().filter(|_| !reading.tracks && !reading.renews_session()) else {
            return;
        };
        usage.open().is_kept = true;
        if reading.writes() && !reading.only_reads {
            usage.open().is_unrepeatable |= state.guard.is_some() && !state.is_loading;
            return;
        }
        let is_repeatable = request.from == Sender::Page && request.kind != ResourceKind::Socket;
        let Some(id) = request.id.clone().filter(|_| is_repeatable && request.method != "OPTIONS") else { return };
        let question = Question {
            url: site::without_fragment(&request.url),
            method: request.method.clone(),
            content_type: request.header("content-type").filter(|_| !request.body.is_empty()).map(String::from),
            body: String::from_utf8_lossy(&request.body).into(),
        };
        let address = state.document.url.clone().unwrap_or_else(|| self.request.url.clone());
        let read_kind = tamper::exchange(reading, &[], Passage::Sent).map(|exchange| exchange.kind);
        let answer = Answer { kind: request.kind, read_kind, asked_at: [address].into(), ..Answer::default() };
        // A redirect has the id of the request that led to it.
        state.sent.entry(id).or_insert((question, answer));
    }

    /// Follows a noted request to its end.
    pub(super) fn note_progress(&self, event: &Event, state: &mut State) -> Option<WantedBody> {
        let usage = self.request.usage.as_ref()?;
        match event {
            Event::Answered { id, status, length, .. } => {
                let (_, answer) = state.sent.get_mut(id)?;
                answer.status = *status;
                answer.length = *length;
                None
            }
            Event::Failed { id, end, .. } => {
                let (question, answer) = state.sent.remove(id)?;
                // What the page gave up before an answer came says nothing about the server.
                if answer.status.is_some() || matches!(end, RequestEnd::Failed(_)) {
                    usage.open().add(question, answer);
                }
                None
            }
            Event::Finished { id, .. } => {
                let (question, answer) = state.sent.remove(id)?;
                let is_read = matches!(answer.kind, ResourceKind::Fetch | ResourceKind::Style);
                let is_unknown = usage.open().add(question.clone(), answer);
                (is_read && is_unknown).then(|| WantedBody { entry: usage.await_entry(), question })
            }
            _ => None,
        }
    }
}
