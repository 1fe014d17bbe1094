//! Refresh tokens that are each good for one exchange.

/// For each session, how often its token has been replaced. None once the session has ended.
#[derive(Default)]
pub struct Tokens(Vec<Option<usize>>);

impl Tokens {
    /// The first token of a new session.
    pub fn issue(&mut self) -> String {
        self.0.push(Some(0));
        token(self.0.len() - 1, 0)
    }

    /// The successor of the token that a text holds. A token that is spent ends its session.
    pub fn rotate(&mut self, sent: &str) -> Option<String> {
        let session = (0..self.0.len()).find(|session| sent.contains(&prefix(*session)))?;
        let latest = self.0[session].take().filter(|turn| sent.contains(&token(session, *turn)))?;
        self.0[session] = Some(latest + 1);
        Some(token(session, latest + 1))
    }
}

fn prefix(session: usize) -> String {
    format!("rt{session:08x}-")
}

fn token(session: usize, turn: usize) -> String {
    format!("{}{turn:08x}", prefix(session))
}
