//! Grades claimed tokens against true ones: for one site, and for a method over many.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sitegauge_scoring::{Color, tokens as rules};

use crate::TokenSet;
use crate::file::{Name, TokenValue};
use crate::report::SCHEMA;
use crate::tally::Tally;

/// How one site's tokens did.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Grade {
    /// Matched tokens over those that have a truth; `None` when none has.
    pub accuracy: Option<f64>,
    /// Each token that has a truth.
    pub tokens: Vec<TokenGrade>,
}

/// One token that has a truth.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TokenGrade {
    /// Its key, such as `body_font`.
    pub token: String,
    /// The true value.
    pub expected: String,
    /// The claimed value, if there is one.
    pub actual: Option<String>,
    /// The claim is within the tolerance for this kind of token.
    pub matched: bool,
}

impl Grade {
    /// The tokens that did not match.
    pub fn misses(&self) -> impl Iterator<Item = &TokenGrade> {
        self.tokens.iter().filter(|token| !token.matched)
    }
}

impl TokenSet {
    /// Grades these tokens against the true ones.
    pub fn grade(&self, truth: &Self) -> Grade {
        self.grade_with(truth, None)
    }

    /// As [`Self::grade`] for a measured page, which also keeps to a unit that its most common spacing fits.
    #[doc(hidden)]
    pub fn grade_with(&self, truth: &Self, common_spacing: Option<f64>) -> Grade {
        let background = match truth.0.get(&Name::Background).or(self.0.get(&Name::Background)) {
            Some(TokenValue::Color(background)) => *background,
            _ => Color::WHITE,
        };
        let tokens = truth.0.iter().map(|(name, expected)| {
            let actual = self.0.get(name);
            let matched = match (expected, actual) {
                (TokenValue::Color(truth), Some(TokenValue::Color(claim))) => rules::colors_match(
                    *truth,
                    *claim,
                    if *name == Name::Background { Color::WHITE } else { background },
                ),
                (TokenValue::Font(truth), Some(TokenValue::Font(claim))) => rules::fonts_match(truth, claim),
                (TokenValue::Pixels(truth), Some(TokenValue::Pixels(claim))) if *name == Name::Radius => {
                    rules::radii_match(*truth, *claim)
                }
                (TokenValue::Pixels(truth), Some(TokenValue::Pixels(claim))) => {
                    rules::spacing_matches(*truth, *claim)
                        || common_spacing.is_some_and(|common| rules::spacing_matches(common, *truth))
                }
                _ => false,
            };
            TokenGrade {
                token: name.key().into(),
                expected: expected.to_string(),
                actual: actual.map(ToString::to_string),
                matched,
            }
        });
        let tokens: Vec<_> = tokens.collect();
        Grade { accuracy: mean(tokens.iter().map(|token| f64::from(token.matched))), tokens }
    }
}

/// How a method did over several sites, and against a baseline.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Grades {
    /// The version of this format.
    pub schema: u32,
    /// The method that is graded.
    #[serde(flatten)]
    pub claims: MethodGrade,
    /// The method that it is held against, if one was given.
    pub baseline: Option<MethodGrade>,
    /// How it stands against that method.
    pub comparison: Option<Standing>,
    /// Clearly more accurate than the baseline, with clearly better reasons. It takes ratings of both.
    pub more_useful: Option<bool>,
    /// Its mock pages resemble their sites. It takes ratings.
    pub usable: Option<bool>,
    /// What the reader should know about the files.
    pub warnings: Vec<String>,
}

/// How one method did.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MethodGrade {
    /// The name of its folder.
    pub method: String,
    /// The mean of its sites' accuracies, from 0 to 1.
    pub mean_accuracy: f64,
    /// That mean reaches the bar for an accurate method.
    pub accurate: bool,
    /// One for each site that has a truth.
    pub sites: Vec<SiteGrade>,
    /// The means of its ratings.
    pub ratings: Rated,
}

/// One site's part of a method's grade.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SiteGrade {
    /// The name of its token file, without the ending.
    pub site: String,
    /// False when the method has no file for the site, which misses every token.
    pub claimed: bool,
    /// How its tokens did.
    #[serde(flatten)]
    pub grade: Grade,
}

/// A method's accuracy against the baseline's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Standing {
    /// Clearly more accurate.
    Better,
    /// Clearly less accurate.
    Worse,
    /// Too close to tell.
    NoEvidence,
}

/// Ratings from 1 to 5.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rated {
    /// How good the reasons for its tokens are.
    pub reasons: Option<f64>,
    /// How much its mock pages resemble their sites.
    pub resemblance: Option<f64>,
}

/// One rating of one site.
pub struct Rating {
    /// The site's name.
    pub site: String,
    /// How well the tokens' reasons explain them.
    pub reasons: Option<f64>,
    /// How much what is built from the tokens looks like the site.
    pub resemblance: Option<f64>,
}

impl MethodGrade {
    #[doc(hidden)]
    pub fn new(
        method: String,
        truth: &BTreeMap<String, TokenSet>,
        claims: &BTreeMap<String, TokenSet>,
        ratings: &[Rating],
    ) -> Self {
        let sites = truth.iter().map(|(site, truth)| SiteGrade {
            site: site.clone(),
            claimed: claims.contains_key(site),
            grade: claims.get(site).unwrap_or(&TokenSet::default()).grade(truth),
        });
        let sites: Vec<_> = sites.collect();
        let mean_accuracy = mean(sites.iter().filter_map(|site| site.grade.accuracy)).unwrap_or_default();
        // Repeats are averaged first, so that a site rated more often does not count for more.
        let rated = |scale: fn(&Rating) -> Option<f64>| {
            let given = || ratings.iter().filter_map(|rating| Some((&rating.site, scale(rating)?)));
            let (sums, repeats): (Tally<_>, Tally<_>) =
                (given().collect(), given().map(|given| (given.0, 1.0)).collect());
            mean(sums.iter().map(|(site, sum)| sum / repeats.weight(site)))
        };
        let ratings =
            Rated { reasons: rated(|rating| rating.reasons), resemblance: rated(|rating| rating.resemblance) };
        Self { method, mean_accuracy, accurate: rules::is_accurate(mean_accuracy), sites, ratings }
    }
}

impl Grades {
    #[doc(hidden)]
    pub fn new(claims: MethodGrade, baseline: Option<MethodGrade>) -> Self {
        let comparison = baseline.as_ref().map(|baseline| match (claims.mean_accuracy, baseline.mean_accuracy) {
            (ours, theirs) if rules::beats(ours, theirs) => Standing::Better,
            (ours, theirs) if rules::beats(theirs, ours) => Standing::Worse,
            _ => Standing::NoEvidence,
        });
        let reasons = claims.ratings.reasons.zip(baseline.as_ref().and_then(|baseline| baseline.ratings.reasons));
        let more_useful =
            reasons.map(|(ours, theirs)| comparison == Some(Standing::Better) && rules::explains_better(ours, theirs));
        let usable = claims.ratings.resemblance.map(rules::is_usable);
        Self { schema: SCHEMA, claims, baseline, comparison, more_useful, usable, warnings: Vec::new() }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sites(files: &[(&str, &str)]) -> BTreeMap<String, TokenSet> {
        files.iter().map(|(site, json)| (site.to_string(), TokenSet::parse(json).unwrap())).collect()
    }

    #[test]
    fn sites_weigh_the_same_and_a_missing_claim_misses() {
        let truth =
            sites(&[("a", r#"{"radius": 4, "accent": "red", "text": null}"#), ("b", r#"{"radius": 4}"#), ("c", "{}")]);
        let claims = sites(&[("a", r#"{"radius": 6, "accent": "blue", "text": "black"}"#)]);
        let grade = MethodGrade::new("ours".into(), &truth, &claims, &[]);
        assert_eq!((grade.mean_accuracy, grade.accurate), (0.25, false));
    }

    #[test]
    fn usefulness_takes_both_margins() {
        let truth = sites(&[("a", r#"{"radius": 4}"#), ("b", r#"{"radius": 4}"#)]);
        let method = |claims: &BTreeMap<_, _>, reasons: &[(&str, f64)]| {
            let rating = |(site, reasons): &(&str, f64)| Rating {
                site: site.to_string(),
                reasons: Some(*reasons),
                resemblance: Some(3.0),
            };
            MethodGrade::new(String::new(), &truth, claims, &reasons.iter().map(rating).collect::<Vec<_>>())
        };
        let ours = method(&truth, &[("a", 5.0), ("a", 5.0), ("a", 2.0), ("b", 3.0)]);
        assert_eq!(ours.ratings.reasons, Some(3.5));
        let against = |claims, rating| Grades::new(ours.clone(), Some(method(claims, &[("a", rating)])));
        let nothing = BTreeMap::new();
        assert_eq!((against(&nothing, 3.0).more_useful, against(&nothing, 3.0).usable), (Some(true), Some(true)));
        assert_eq!(against(&nothing, 3.1).more_useful, Some(false));
        assert_eq!(
            (against(&truth, 1.0).more_useful, against(&truth, 1.0).comparison),
            (Some(false), Some(Standing::NoEvidence))
        );
    }
}
