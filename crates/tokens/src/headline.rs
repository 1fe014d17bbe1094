//! Chooses the seven headline tokens from a survey, and says why.

use sitegauge_core::Confidence;
use sitegauge_core::text::count;
use sitegauge_scoring::Color;
use sitegauge_scoring::tokens::{PILL, families};

use crate::sheets::{is_hinted, length};
use crate::survey::{Action, Purpose, Run};
use crate::tally::{Px, Rgb, Tally, color};
use crate::{Headline, Survey, Token};

const BRAND_WORDS: [&str; 4] = ["primary", "accent", "brand", "cta"];
const TEXT_WORDS: [&str; 4] = ["text", "fg", "foreground", "body"];
const MUTED_WORDS: [&str; 4] = ["muted", "quiet", "secondary", "subtle"];
const BACKGROUND_WORDS: [&str; 2] = ["bg", "background"];
/// With less running text than this, a page is an application's screen.
const ENOUGH_LETTERS: f64 = 200.0;
/// Links that nobody styled, in the light and the dark scheme.
const UNSTYLED_LINKS: [Rgb; 2] = [[0, 0, 238], [158, 158, 255]];
/// Under this, an action is no more than a grey outline.
const FAINT: f64 = 3.0;
/// Over this, it is a full-sized and vivid button on the first screen.
const LOUD: f64 = 50.0;
/// The chroma over which a colour is no grey.
const VIVID: f64 = 15.0;

impl Survey {
    /// Chooses the few tokens that say most about the site.
    pub fn headline(&self) -> Headline {
        let background = self.background();
        let call = self.call_to_action();
        Headline {
            background: background.map(|background| self.background_token(background)),
            text: background.and_then(|background| self.text_token(color(background))),
            accent: self.accent_token(call),
            body_font: self.font_token(&self.body_text(), &["body", "sans", "base"], "running text"),
            heading_font: self.font_token(&self.heading_text(), &["heading", "headings", "display"], "heading text"),
            radius: self.radius_token(call),
            spacing_unit: self.spacing_token(),
        }
    }

    /// The ground that cards stand on, unless they all but hide it.
    pub(crate) fn background(&self) -> Option<Rgb> {
        let on_top = self.area.ranked().into_iter().find_map(|vote| vote.0);
        let shows = |ground: &Rgb| self.area.share(|fill| *fill == Some(*ground)) >= 0.08;
        let is_blank = self.text.total() == 0.0 && self.area.iter().count() <= 1 && on_top == Some([255; 3]);
        self.ground.winner().filter(shows).or(on_top).filter(|_| !is_blank)
    }

    fn background_token(&self, background: Rgb) -> Token<String> {
        let share = self.area.share(|fill| *fill == Some(background));
        let is_largest = self.area.ranked().into_iter().find_map(|vote| vote.0) == Some(background);
        let behind = if is_largest { "" } else { ", and lies behind its cards and panels" };
        let reason = format!("covers {} of the page{behind}", percent(share));
        let confidence = by_share(self.ground.share(|fill| *fill == background).min(share * 3.0));
        self.color_token(color(background), confidence, reason, &BACKGROUND_WORDS)
    }

    /// The colour of running text on the page's own background, or on surfaces close to it. An application has little
    /// of that, so there its headings and labels count too.
    fn text_token(&self, background: Color) -> Option<Token<String>> {
        let on_ground = |run: &Run| run.backdrop.is_some_and(|backdrop| color(backdrop).contrast(background) < 1.4);
        let readable = || self.text.iter().filter(|vote| color(vote.0.color).contrast(background) >= 1.8);
        let prose = readable().filter(|vote| vote.0.purpose == Purpose::Prose && on_ground(vote.0));
        let is_sparse = prose.map(|vote| vote.1).sum::<f64>() < ENOUGH_LETTERS;
        let counts = |run: &Run| match run.purpose {
            Purpose::Prose => true,
            Purpose::Heading | Purpose::Chrome => is_sparse && color(run.color).chroma() < 25.0,
            Purpose::Link | Purpose::Code => false,
        };
        let votes = readable().map(|(run, letters)| {
            // Captions and notes can outnumber the text whose colour they are a muted form of.
            let inherited = if is_sparse { 4.0 } else { 2.0 };
            let weight = if counts(run) { 1.0 } else { 0.05 } * if run.inherits_color { inherited } else { 1.0 };
            (run.color, letters * weight * if on_ground(run) { 1.0 } else { 0.01 })
        });
        let ink = votes.collect::<Tally<Rgb>>().winner()?;
        // Where the body's own colour is in use and stronger, the winner may be only its muted form.
        let mut of_body = readable().filter(|vote| vote.0.inherits_color && on_ground(vote.0)).map(|vote| vote.0.color);
        let stronger = of_body.find(|own| color(*own).contrast(background) > color(ink).contrast(background));
        if let Some(own) = stronger.filter(|own| self.names_as_text(*own) && !self.names_as_text(ink)) {
            let reason = format!("is the body's colour; most running text has the fainter {}", color(ink).hex());
            return Some(self.color_token(color(own), Confidence::Medium, reason, &TEXT_WORDS));
        }
        let counted = readable().filter(|vote| counts(vote.0) && on_ground(vote.0));
        let counted: Tally<Rgb> = counted.map(|(run, letters)| (run.color, letters)).collect();
        let (share, letters) = (counted.share(|other| *other == ink), counted.weight(&ink));
        let what = if is_sparse { "text, headings and labels" } else { "running text" };
        let reason = match letters as usize {
            0 => "colours most of the text that is readable on the background, none of it running text".into(),
            letters => {
                format!("colours {} of the {what} on the background ({})", percent(share), count(letters, "letter"))
            }
        };
        let surest = if stronger.is_some() { Confidence::Medium } else { Confidence::High };
        let confidence = by_evidence(share, letters, ENOUGH_LETTERS / 2.0).max(surest);
        Some(self.color_token(color(ink), confidence, reason, &TEXT_WORDS))
    }

    /// Whether one of the site's custom properties calls this the colour of text, and not of muted text.
    fn names_as_text(&self, ink: Rgb) -> bool {
        let name = self.sheets.holder_of_color(&TEXT_WORDS, color(ink));
        name.is_some_and(|name| is_hinted(name, &TEXT_WORDS) && !is_hinted(name, &MUTED_WORDS))
    }

    /// The loudest action of the colour that actions, links and the site's own names speak for most.
    pub(crate) fn call_to_action(&self) -> Option<&Action> {
        let mut loudest: Vec<&Action> = self.actions.iter().filter(|action| action.prominence >= FAINT).collect();
        loudest.sort_by(|first, second| second.prominence.total_cmp(&first.prominence));
        let mut groups: Vec<(&Action, f64, f64)> = Vec::new();
        for action in loudest.into_iter().take(2000) {
            match groups.iter_mut().find(|group| group.0.color.delta_e76(action.color) < 5.0) {
                // Each repeat adds less, so a table of small buttons does not drown out the one in the hero.
                Some((_, score, members)) => {
                    (*score, *members) = (*score + action.prominence / (*members + 1.0).powi(2), *members + 1.0)
                }
                None => groups.push((action, action.prominence, 1.0)),
            }
        }
        let scored = groups.into_iter().map(|(action, score, _)| (action, score * self.brand_support(action.color)));
        scored.min_by(|first, second| second.1.total_cmp(&first.1)).map(|group| group.0)
    }

    fn brand_support(&self, candidate: Color) -> f64 {
        let is_near = |other: Rgb| color(other).delta_e76(candidate) < 10.0 && candidate.chroma() > 20.0;
        let is_named =
            self.sheets.holder_of_color(&BRAND_WORDS, candidate).is_some_and(|name| is_hinted(name, &BRAND_WORDS));
        let is_echoed = self.text.share(|run| is_near(run.color)) > 0.005
            || self.area.share(|fill| fill.is_some_and(is_near)) > 0.02;
        1.0 + 0.6 * f64::from(is_named) + 0.3 * f64::from(is_echoed)
    }

    fn accent_token(&self, call: Option<&Action>) -> Option<Token<String>> {
        if let Some(bar) = self.app_bar().filter(|_| call.is_none_or(|call| call.color.chroma() <= VIVID)) {
            let reason = "fills the bar at the top; no button has a colour of its own".into();
            return Some(self.color_token(bar, Confidence::Medium, reason, &BRAND_WORDS));
        }
        if let Some(call) = call {
            let others = self.actions.iter().filter(|action| action.color.delta_e76(call.color) < 5.0).count() - 1;
            let verb = if call.is_filled { "fills" } else { "marks" };
            let mut reason = format!("{verb} the most prominent action, {}", named(call));
            reason.extend((others > 0).then(|| format!(", and {}", count(others, "other"))));
            let is_rivalled = self
                .actions
                .iter()
                .any(|rival| rival.color.delta_e76(call.color) > 10.0 && rival.prominence > call.prominence * 0.8);
            // One button proves little, unless it is large or the rest of the site agrees with it.
            let is_borne_out = others > 0 || self.brand_support(call.color) > 1.0 || call.prominence > LOUD;
            let is_dull =
                call.color.chroma() <= VIVID && self.link_color().is_some_and(|link| !UNSTYLED_LINKS.contains(&link));
            let confidence = if call.is_filled && is_borne_out && !is_rivalled && !is_dull {
                Confidence::High
            } else {
                Confidence::Medium
            };
            return Some(self.color_token(call.color, confidence, reason, &BRAND_WORDS));
        }
        let is_vivid = |rgb: &Rgb| color(*rgb).chroma() > 20.0 && Some(*rgb) != self.background();
        let link = self.link_color().filter(|link| is_vivid(link) && !UNSTYLED_LINKS.contains(link));
        let surface = || self.area.ranked().into_iter().filter_map(|vote| vote.0).find(is_vivid);
        let (accent, source) = match link {
            Some(link) => (link, "colours most links"),
            None => (surface()?, "is the largest vivid surface"),
        };
        Some(self.color_token(color(accent), Confidence::Low, format!("{source}; no button stands out"), &BRAND_WORDS))
    }

    /// The fill of the top bar, where it has a colour.
    fn app_bar(&self) -> Option<Color> {
        let fill = Color::parse(self.components.get("top_bar")?.background.as_deref()?)?;
        (fill.chroma() > VIVID && fill.delta_e76(color(self.background()?)) > 15.0).then_some(fill)
    }

    /// The colour of most links, where links have one of their own.
    pub(crate) fn link_color(&self) -> Option<Rgb> {
        let links =
            self.text.iter().filter(|vote| vote.0.purpose == Purpose::Link && color(vote.0.color).chroma() > 20.0);
        links.map(|(run, letters)| (run.color, letters)).collect::<Tally<_>>().winner()
    }

    pub(crate) fn body_text(&self) -> Tally<Run> {
        let weighed = self.text.iter().map(|(run, letters)| match run.purpose {
            Purpose::Prose => (run.clone(), letters),
            Purpose::Link | Purpose::Chrome => (run.clone(), letters * 0.2),
            Purpose::Heading | Purpose::Code => (run.clone(), letters * 0.001),
        });
        weighed.collect()
    }

    /// Headings, the larger the weightier. Text that only looks like a heading counts for less.
    fn heading_text(&self) -> Tally<Run> {
        let body_size = self.body_text().winner().map_or(16.0, |run| run.size.get()).max(1.0);
        let weighed = self.text.iter().map(|(run, letters)| {
            let scale = run.size.get() / body_size;
            let weight = match run.purpose {
                Purpose::Heading => 1.0,
                Purpose::Prose if scale >= 1.5 => 0.1,
                _ => 0.0,
            };
            (run.clone(), letters * weight * scale.powi(3))
        });
        weighed.collect()
    }

    fn font_token(&self, text: &Tally<Run>, hints: &[&str], what: &str) -> Option<Token<String>> {
        let fonts: Tally<&String> = text.iter().filter_map(|(run, weight)| Some((run.font.first()?, weight))).collect();
        let font = fonts.winner()?;
        let share = fonts.share(|other| *other == font);
        let property = self.sheets.holder(hints, |value| families(value).first() == Some(font));
        Some(token(font.clone(), by_share(share), format!("sets {} of the {what}", percent(share)), property))
    }

    fn radius_token(&self, call: Option<&Action>) -> Option<Token<f64>> {
        let (radius, confidence, reason) = match call {
            Some(call) => {
                let shape = match call.look.radius {
                    PILL => "is a pill",
                    0.0 => "has square corners",
                    _ => "has these corners",
                };
                let is_sure = self.accent_token(Some(call)).is_some_and(|accent| accent.confidence == Confidence::High);
                (
                    call.look.radius,
                    if is_sure { Confidence::High } else { Confidence::Medium },
                    format!("the most prominent action, {}, {shape}", named(call)),
                )
            }
            None => {
                let radii: Tally<Px> = self.actions.iter().map(|action| (Px::new(action.look.radius), 1.0)).collect();
                let radius = radii.winner()?;
                let buttons = count(radii.weight(&radius) as usize, "plain button");
                (radius.get(), Confidence::Low, format!("the corners of {buttons}; none stands out"))
            }
        };
        Some(token(radius, confidence, reason, self.holder_of_length(&["radius", "rounded"], radius)))
    }

    /// The most common spacing, or the half or third of it that clearly more spacings are multiples of.
    fn spacing_token(&self) -> Option<Token<f64>> {
        let common = self.spacings.winner().filter(|_| self.spacings.total() >= 3.0)?.get();
        let fit =
            |unit: f64| self.spacings.share(|size| (size.get() - (size.get() / unit).round() * unit).abs() < 0.15);
        let parts = [common / 2.0, common / 3.0].into_iter().filter(|unit| *unit >= 4.0 && unit.fract() == 0.0);
        let unit = parts.fold(common, |best, unit| if fit(unit) > fit(best) + 0.1 { unit } else { best });
        let (share, total) = (fit(unit), self.spacings.total());
        let reason = format!(
            "{} of {total} paddings, margins and gaps are multiples of it; {common}px is the most common",
            percent(share)
        );
        Some(token(
            unit,
            by_evidence(share - 0.15, total, 10.0),
            reason,
            self.holder_of_length(&["spacing", "space", "spacer"], unit),
        ))
    }

    /// Lengths coincide too often for a property to count without a fitting name.
    fn holder_of_length(&self, hints: &[&str], pixels: f64) -> Option<&str> {
        self.sheets.holder(hints, |value| length(value) == Some(pixels)).filter(|name| is_hinted(name, hints))
    }

    fn color_token(&self, value: Color, confidence: Confidence, reason: String, hints: &[&str]) -> Token<String> {
        token(value.hex(), confidence, reason, self.sheets.holder_of_color(hints, value))
    }
}

fn token<T>(value: T, confidence: Confidence, mut reason: String, property: Option<&str>) -> Token<T> {
    reason.extend(property.map(|name| format!("; held in {name}")));
    Token { value, confidence, reason, property: property.map(String::from) }
}

fn named(action: &Action) -> String {
    if action.label.is_empty() { "an icon".into() } else { format!("“{}”", action.label) }
}

/// Thin evidence is never `high`, however well it agrees.
fn by_evidence(share: f64, amount: f64, enough: f64) -> Confidence {
    by_share(if amount < enough { share.min(0.5) } else { share })
}

/// The words by which a custom property is known to hold a colour of this role.
pub(crate) fn hints_for<'a>(role: &'a &'a str) -> &'a [&'a str] {
    match *role {
        "background" => &BACKGROUND_WORDS,
        "text" => &TEXT_WORDS,
        "accent" => &BRAND_WORDS,
        _ => std::slice::from_ref(role),
    }
}

fn by_share(share: f64) -> Confidence {
    match share {
        0.6.. => Confidence::High,
        0.35.. => Confidence::Medium,
        _ => Confidence::Low,
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}
