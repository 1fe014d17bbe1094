//! Weighted votes.

use std::collections::BTreeMap;

/// Votes for keys. Ties go to the smaller key, so results repeat.
#[derive(Debug)]
pub struct Tally<K>(BTreeMap<K, f64>);

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord + Clone> Tally<K> {
    pub fn add(&mut self, key: K, weight: f64) {
        if weight > 0.0 {
            *self.0.entry(key).or_default() += weight;
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, f64)> {
        self.0.iter().map(|(key, weight)| (key, *weight))
    }

    pub fn total(&self) -> f64 {
        self.0.values().sum()
    }

    pub fn weight(&self, key: &K) -> f64 {
        self.0.get(key).copied().unwrap_or_default()
    }

    /// The share of all votes whose key passes a test.
    pub fn share(&self, test: impl Fn(&K) -> bool) -> f64 {
        let passing = self.iter().filter(|vote| test(vote.0)).fold(0.0, |sum, vote| sum + vote.1);
        passing / self.total().max(f64::MIN_POSITIVE)
    }

    /// Heaviest first.
    pub fn ranked(&self) -> Vec<(K, f64)> {
        let mut ranked: Vec<_> = self.iter().map(|(key, weight)| (key.clone(), weight)).collect();
        ranked.sort_by(|first, second| second.1.total_cmp(&first.1));
        ranked
    }

    pub fn winner(&self) -> Option<K> {
        self.ranked().into_iter().next().map(|vote| vote.0)
    }
}

impl<K: Ord + Clone> FromIterator<(K, f64)> for Tally<K> {
    fn from_iter<I: IntoIterator<Item = (K, f64)>>(votes: I) -> Self {
        let mut tally = Self::default();
        votes.into_iter().for_each(|(key, weight)| tally.add(key, weight));
        tally
    }
}

/// An opaque colour as a key.
pub type Rgb = [u8; 3];

pub fn color([red, green, blue]: Rgb) -> sitegauge_scoring::Color {
    sitegauge_scoring::Color::rgb(red, green, blue)
}

/// A length as a key, in tenths of a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Px(i32);

impl Px {
    pub fn new(pixels: f64) -> Self {
        Self((pixels * 10.0).round() as i32)
    }

    pub fn get(self) -> f64 {
        f64::from(self.0) / 10.0
    }
}
