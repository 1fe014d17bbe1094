//! Everything beyond the headline tokens: the palette and the scales.

use std::collections::BTreeMap;

use sitegauge_scoring::Color;

use crate::report::SCHEMA;
use crate::survey::{Purpose, Run, paint};
use crate::tally::{Px, Rgb, Tally, color};
use crate::{Component, Headline, Shadow, Step, Survey, Swatch, TokenReport, TypeStep};

/// Colours closer than this, in CIEDE2000, are one swatch.
const SAME_COLOR: f64 = 2.0;
const SWATCHES: usize = 20;
const STEPS: usize = 12;
const SHADOWS: usize = 5;

impl Survey {
    /// The tokens of all pages added so far.
    pub fn report(&self) -> TokenReport {
        let tokens = self.headline();
        let shadows = self.shadows.ranked().into_iter().take(SHADOWS);
        TokenReport {
            schema: SCHEMA,
            palette: self.palette(&tokens),
            type_scale: self.type_scale(),
            spacing_scale: steps(&self.spacings),
            radii: steps(&self.radii),
            shadows: shadows
                .map(|(value, uses)| Shadow { layers: paint::shadow_layers(&value), value, uses: uses as usize })
                .collect(),
            breakpoints: self.sheets.breakpoints(),
            components: self.all_components(&tokens),
            custom_properties: self.sheets.properties.clone(),
            tokens,
            ..TokenReport::default()
        }
    }

    /// The tokens of a second look at a page, if that turned it dark.
    pub fn as_dark_theme_of(&self, usual: &Self) -> Option<Headline> {
        let (dark, usual) = (color(self.background()?), color(usual.background()?));
        (dark.luminance() < 0.18 && dark.luminance() < usual.luminance() && dark.delta_e76(usual) > 10.0)
            .then(|| self.headline())
    }

    /// The most common padding, margin or gap.
    pub fn common_spacing(&self) -> Option<f64> {
        self.spacings.winner().map(Px::get)
    }

    fn palette(&self, tokens: &Headline) -> Vec<Swatch> {
        let mut uses: Tally<(Rgb, &str)> = Tally::default();
        let (area, text, borders) = (self.area.total(), self.text.total(), self.borders.total());
        for (fill, covered) in self.area.iter() {
            fill.iter().for_each(|fill| uses.add((*fill, "surface"), covered / area));
        }
        for (run, letters) in self.text.iter() {
            let is_link = run.purpose == Purpose::Link && color(run.color).chroma() > 20.0;
            uses.add((run.color, if is_link { "link" } else { "text" }), letters / text * 0.5);
        }
        self.borders.iter().for_each(|(border, count)| uses.add((*border, "border"), count / borders * 0.1));
        self.actions
            .iter()
            .filter(|action| action.is_filled)
            .for_each(|action| uses.add((action.color.bytes(), "action"), 0.01));
        let headline = [("background", &tokens.background), ("text", &tokens.text), ("accent", &tokens.accent)];
        let mut chosen: Vec<(Color, &str)> =
            headline.iter().filter_map(|(role, token)| Some((Color::parse(&token.as_ref()?.value)?, *role))).collect();
        let is_near = |first: Color, second: Rgb| first.delta_e2000(color(second)) < SAME_COLOR;
        for ((rgb, role), _) in uses.ranked().into_iter().filter(|vote| vote.1 >= 0.001) {
            if chosen.len() < SWATCHES && !chosen.iter().any(|swatch| is_near(swatch.0, rgb)) {
                chosen.push((color(rgb), role));
            }
        }
        let mut numbers: BTreeMap<&str, usize> = BTreeMap::new();
        let rounded = |share: f64| (share * 1000.0).round() / 1000.0;
        let swatches = chosen.into_iter().map(|(value, role)| {
            let number = *numbers.entry(role).and_modify(|number| *number += 1).or_insert(1);
            Swatch {
                name: if number == 1 { role.into() } else { format!("{role}-{number}") },
                value: value.hex(),
                role: role.into(),
                area_share: rounded(self.area.share(|fill| fill.is_some_and(|fill| is_near(value, fill)))),
                text_share: rounded(self.text.share(|run| is_near(value, run.color))),
                property: self.sheets.holder_of_color(crate::headline::hints_for(&role), value).map(String::from),
            }
        });
        swatches.collect()
    }

    fn type_scale(&self) -> Vec<TypeStep> {
        // A heading is a step of the scale however short it is.
        let weight = |run: &Run, letters: f64| letters * if run.purpose == Purpose::Heading { 20.0 } else { 1.0 };
        let sizes: Tally<Px> = self.text.iter().map(|(run, letters)| (run.size, weight(run, letters))).collect();
        let scale = steps(&sizes).into_iter().filter_map(|step| {
            let runs = self.text.iter().filter(|vote| vote.0.size == Px::new(step.value));
            let looks: Tally<_> = runs.map(|(run, letters)| ((run.weight, run.line_height), letters)).collect();
            let (weight, line_height) = looks.winner()?;
            Some(TypeStep {
                size: step.value,
                weight,
                line_height: line_height.map(Px::get),
                characters: looks.total() as usize,
            })
        });
        scale.collect()
    }

    fn all_components(&self, tokens: &Headline) -> BTreeMap<String, Component> {
        let mut all = self.components.clone();
        all.extend(self.call_to_action().map(|call| ("button".into(), call.look.clone())));
        let body_font = tokens.body_font.as_ref().map(|font| &font.value);
        if let Some((run, _)) = self.body_text().ranked().into_iter().find(|vote| vote.0.font.first() == body_font) {
            let body = Component {
                background: tokens.background.as_ref().map(|token| token.value.clone()),
                color: tokens.text.as_ref().map_or_else(|| color(run.color).hex(), |token| token.value.clone()),
                font: run.font,
                font_size: run.size.get(),
                font_weight: run.weight,
                ..Component::default()
            };
            all.extend(
                self.link_color().map(|link| ("link".into(), Component { color: color(link).hex(), ..body.clone() })),
            );
            all.insert("body".into(), body);
        }
        all
    }
}

/// The most used sizes, smallest first.
fn steps(sizes: &Tally<Px>) -> Vec<Step> {
    let mut steps: Vec<_> = sizes.ranked().into_iter().take(STEPS).collect();
    steps.sort_by_key(|step| step.0);
    steps.into_iter().map(|(size, uses)| Step { value: size.get(), uses: uses as usize }).collect()
}
