//! Text as a template writes it: fixed parts, with gaps where something is filled in.

/// Text without what rendering changes: letter case, white space and punctuation.
pub fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The [`letters`] of each fixed part. Between each two is a gap.
#[derive(Debug, Clone, PartialEq)]
pub struct Wording(Vec<String>);

impl Default for Wording {
    fn default() -> Self {
        Self(vec![String::new()])
    }
}

impl Wording {
    pub fn push(&mut self, letter: char) {
        if let Some(last) = self.0.last_mut().filter(|_| letter.is_alphanumeric()) {
            last.extend(letter.to_lowercase());
        }
    }

    pub fn push_gap(&mut self) {
        self.0.push(String::new());
    }

    pub fn is_fixed(&self) -> bool {
        self.0.len() == 1
    }

    /// How many letters are fixed.
    pub fn length(&self) -> usize {
        self.0.iter().map(|part| part.chars().count()).sum()
    }

    /// Whether filling its gaps can give these [`letters`].
    pub fn can_give(&self, letters: &str) -> bool {
        let [first, middle @ .., last] = &self.0[..] else { return self.0.concat() == letters };
        let inside = letters.strip_prefix(first.as_str()).and_then(|rest| rest.strip_suffix(last.as_str()));
        inside.is_some_and(|inside| {
            middle.iter().try_fold(inside, |rest, part| Some(rest.split_once(part.as_str())?.1)).is_some()
        })
    }
}
