use std::collections::HashMap;

use sitegauge_core::evidence::{Manner, Reading, View};
use sitegauge_core::finding::{Basis, Details};
use sitegauge_core::paint::{self, Text};
use sitegauge_core::text::count;
use sitegauge_core::{Finding, Level, Target};
use sitegauge_scoring::{Color, contrast};

use crate::prelude::*;

check! {
    /// Text stands out enough from what is painted behind it.
    ///
    /// WCAG 2 AA asks for 4.5:1, or 3:1 from 24 px, or from 18.66 px in bold. `--level aaa` asks for 7:1 and 4.5:1.
    /// Plain backdrops are composited from computed styles. Over a gradient, a picture, a pseudo-element, an overlap,
    /// a filter or a text shadow, the pixels behind the glyphs are read letter by letter: the text fails when no
    /// letter passes, and warns when a tenth or more do not. Hidden text, disabled controls with their labels,
    /// symbols and icons are exempt. A ratio is never rounded up. Text is also judged in what clicks reveal, under the
    /// pointer, with the focus and in a dark theme.
    ///
    /// Bad:
    ///
    /// ```html
    /// <p style="color: #aaa">Opening hours</p>
    /// ```
    ///
    /// Good:
    ///
    /// ```html
    /// <p style="color: #555">Opening hours</p>
    /// ```
    "text.contrast",
    needs: &[Need::Viewports, Need::Scroll, Need::TextPaint],
    styles: paint::STYLES,
    severity: Severity::High,
    pillar: Pillar::Color,
    wcag: &["1.4.3", "1.4.6"],
    act: &["afw4f7", "09o5cg"],
    personas: &[Persona::LowVisionUser],
    barrier: Barrier::Always(Pillar::Accessibility),
    fix_order: FixOrder::Contrast,
    in_states: true,
    fix: "Darken or lighten the text, or put a solid or darker layer between it and the picture.",
}

/// A stray letter over a highlight in a photo is no fault.
const TOLERATED_SHARE: f64 = 0.1;

/// Text with too little contrast.
struct LowContrast {
    status: Status,
    target: Target,
    viewport: String,
    ratio: f64,
    required: f64,
    ink: Color,
    backdrop: Color,
    from_pixels: bool,
    /// The text's colour in the style sheet, if its backdrop is not plain. It is what such findings have in common.
    declared: Option<String>,
    /// The property of its element that paints it. A placeholder and a pseudo-element have none.
    property: Option<&'static str>,
    /// The share of the text's letters that fall short.
    share: f64,
    act: Vec<String>,
    /// It falls short at AA too.
    breaks_minimum: bool,
    /// The nearest colour that passes.
    suggestion: Option<Color>,
}

impl Finding for LowContrast {
    fn status(&self) -> Status {
        self.status
    }

    fn actual(&self) -> String {
        let colors = format!("{:.2}:1, {} on {}", contrast::shown(self.ratio), self.ink.hex(), self.backdrop.hex());
        match self.status {
            Status::Fail => colors,
            _ => format!("{:.0}% of it falls short, down to {colors}", self.share * 100.0),
        }
    }

    fn target(&self) -> Option<Target> {
        Some(self.target.clone())
    }

    fn expected(&self) -> Option<String> {
        Some(format!("at least {}:1", self.required))
    }

    fn details(&self) -> Details {
        let mut details = Details::default();
        details.viewports = vec![self.viewport.clone()];
        details.act = self.act.clone();
        details.wcag = vec![if self.breaks_minimum { "1.4.3" } else { "1.4.6" }.into()];
        details.measured.insert("ratio".into(), contrast::shown(self.ratio).into());
        details.measured.insert("required".into(), self.required.into());
        details.measured.insert("text".into(), self.ink.hex().into());
        details.measured.insert("backdrop".into(), self.backdrop.hex().into());
        details.measured.extend(self.suggestion.map(|color| ("suggested".into(), color.hex().into())));
        details.fix = self
            .suggestion
            .map(|color| format!("Use {}, the nearest colour that passes on {}.", color.hex(), self.backdrop.hex()));
        details.basis =
            if self.from_pixels { vec![Basis::ComputedStyle, Basis::Screenshot] } else { vec![Basis::ComputedStyle] };
        details.confidence = (self.status == Status::Fail).then_some(sitegauge_core::Confidence::High);
        details.property = self.property.map(String::from);
        if let Some(color) = &self.declared {
            let extent = if self.status == Status::Fail { "" } else { "part of the " };
            details.cause =
                Some(format!("{extent}text in {color} is too faint on the gradient, picture or layer around it"));
        }
        details
    }
}

fn judge(evidence: &Evidence, findings: &mut Findings) -> Judged {
    let mut suggestions = HashMap::new();
    let mut most_readable = 0;
    for view in evidence.rendered()? {
        let painted: HashMap<_, _> =
            view.text_paint.get().into_iter().flatten().map(|paint| (paint.node, &paint.readings)).collect();
        let mut readable = 0;
        // Nobody hides a control's text on purpose just as it is pointed at.
        let is_pointed_at = matches!(evidence.manner, Some(Manner::Hovered | Manner::Focused));
        for text in if is_pointed_at { paint::all_texts(&view.snapshot) } else { paint::texts(&view.snapshot) } {
            let plain = text.plain.map(|(ink, backdrop)| [Reading { text: ink.bytes(), backdrop: backdrop.bytes() }]);
            let (readings, from_pixels) = match (painted.get(&text.node.index()).map(|readings| readings.get()), &plain)
            {
                (Some(Ok(readings)), _) => (&readings[..], true),
                (_, Some(plain)) => (&plain[..], false),
                (unmeasured, None) => {
                    let reason = unmeasured.and_then(Result::err).or(view.text_paint.get().err());
                    let reason = reason.map_or("it was not measured".into(), |reason| reason.to_string());
                    findings.add(
                        Observation::skip(format!("its backdrop needs pixels: {reason}"))
                            .on(text.node)
                            .at(&view.viewport),
                    );
                    continue;
                }
            };
            match weigh(&text, readings, from_pixels, view, evidence.level) {
                Some(mut low) => {
                    if low.status == Status::Fail && readings.iter().all(|reading| *reading == readings[0]) {
                        let key = (low.ink.bytes(), low.backdrop.bytes(), low.required.to_bits());
                        low.suggestion = *suggestions
                            .entry(key)
                            .or_insert_with(|| contrast::nearest_passing(low.ink, low.backdrop, low.required));
                    }
                    findings.add(low);
                }
                None => readable += usize::from(!readings.is_empty()),
            }
        }
        most_readable = most_readable.max(readable);
    }
    if most_readable > 0 {
        findings.add(
            Observation::pass(format!("enough contrast in {}", count(most_readable, "text")))
                .measured("count", most_readable),
        );
    }
    Ok(())
}

fn weigh(text: &Text<'_>, readings: &[Reading], from_pixels: bool, view: &View, level: Level) -> Option<LowContrast> {
    let number = |property| text.node.number(property).unwrap_or_default();
    let large = contrast::is_large_text(number("font-size"), number("font-weight"));
    let (minimum, enhanced) = (contrast::minimum(large), contrast::enhanced(large));
    let required = if level == Level::Aaa { enhanced } else { minimum };
    let mut rated: Vec<(f64, Reading)> = readings.iter().map(|reading| (reading.ratio(), *reading)).collect();
    rated.sort_by(|a, b| a.0.total_cmp(&b.0));
    let share_under =
        |ratio: f64| rated.iter().filter(|rated| rated.0 < ratio).count() as f64 / rated.len().max(1) as f64;
    let share = share_under(required);
    let (status, (ratio, reading)) = match share {
        1.0.. => (Status::Fail, *rated.get(rated.len() / 2)?),
        TOLERATED_SHARE.. => (Status::Warn, *rated.first()?),
        _ => return None,
    };
    // The ACT rules are about HTML text alone.
    let is_html = !text.node.ancestors().any(|outer| outer.tag() == "svg");
    let is_drawn = text.node.ancestors().any(|outer| outer.tag() == "text") && !is_html;
    let rules = [("afw4f7", share_under(minimum) >= TOLERATED_SHARE), ("09o5cg", level == Level::Aaa)];
    let act = rules.iter().filter(|rule| rule.1 && is_html).map(|rule| rule.0.into()).collect();
    let declared = text
        .node
        .color("-webkit-text-fill-color")
        .filter(|_| text.plain.is_none() && !text.node.is_field() && !is_drawn)
        .map(Color::hex);
    let ((ink, backdrop), viewport) = (reading.colors(), view.viewport.name().into());
    Some(LowContrast {
        status,
        target: text.node.target(),
        viewport,
        ratio,
        required,
        ink,
        backdrop,
        from_pixels,
        declared,
        property: (text.node.is_text() || (text.node.is_element() && text.plain.is_some())).then_some(if is_drawn {
            "fill"
        } else {
            "color"
        }),
        share,
        act,
        breaks_minimum: share_under(minimum) >= TOLERATED_SHARE,
        suggestion: None,
    })
}
