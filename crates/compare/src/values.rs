//! Reading and comparing computed values.

use sitegauge_scoring::Color;

/// How far apart two shadows or gradients of different shape count as being, in CIEDE2000: clearly off, not wrong.
pub const RESHAPED: f64 = 8.0;

/// The properties of one edge's border.
pub struct Border {
    pub width: &'static str,
    pub style: &'static str,
    pub color: &'static str,
}

pub const BORDERS: [Border; 4] = [
    Border { width: "border-top-width", style: "border-top-style", color: "border-top-color" },
    Border { width: "border-right-width", style: "border-right-style", color: "border-right-color" },
    Border { width: "border-bottom-width", style: "border-bottom-style", color: "border-bottom-color" },
    Border { width: "border-left-width", style: "border-left-style", color: "border-left-color" },
];

pub fn pixels(value: &str) -> Option<f64> {
    value.strip_suffix("px")?.parse().ok()
}

/// A length for people: `12px`, `0.5px`.
pub fn px(length: f64) -> String {
    format!("{}px", (length * 10.0).round() / 10.0 + 0.0)
}

/// Whether two values are the same but for lengths that differ by this factor, as lengths in `em` do.
pub fn is_scaled(actual: &str, expected: &str, factor: f64) -> bool {
    let same = |(actual, expected): (&str, &str)| match pixels(actual).zip(pixels(expected)) {
        Some((actual, expected)) => (actual - expected * factor).abs() < 0.06,
        None => actual == expected,
    };
    let (actual, expected) = (actual.split([' ', ',', '(', ')']), expected.split([' ', ',', '(', ')']));
    actual.clone().count() == expected.clone().count() && actual.zip(expected).all(same)
}

/// The last part of an address, without its query.
pub fn file_name(address: &str) -> &str {
    match address.starts_with("data:") {
        true => address,
        false => address.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or_default(),
    }
}

/// A file's name without the content hash that bundlers add, as in `hero-Bx81kQ2a.jpg`.
pub fn unhashed(name: &str) -> String {
    let is_hash = |part: &str| {
        part.len() >= 8 && part.chars().skip(1).any(|letter| letter.is_ascii_digit() || letter.is_ascii_uppercase())
    };
    let parts = name.split(['.', '-']).enumerate();
    parts.filter(|(at, part)| *at == 0 || !is_hash(part)).map(|part| part.1).collect::<Vec<_>>().join(".")
}

/// A CSS string. What is not plain ASCII is escaped, since most such glyphs exist only in their icon font.
pub fn quoted(text: &str) -> String {
    let letters = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.into(),
        _ => format!("\\{:x} ", u32::from(letter)),
    });
    let inside: String = letters.collect();
    format!("\"{}\"", if text.ends_with(' ') { &inside } else { inside.trim_end() })
}

/// A value as reports show it: colours in hexadecimal, and files by name, since the two sides' hosts differ.
pub fn readable(value: &str) -> String {
    rewrite(value, |color| color.hex(), str::to_owned)
}

/// How far apart two colours, shadows or background images look over their backdrops, in CIEDE2000.
pub fn distance(actual: (&str, Color), expected: (&str, Color)) -> f64 {
    let read = |(value, backdrop): (&str, Color)| {
        let mut colors = Vec::new();
        let note = |color: Color| {
            // Utility frameworks pad each shadow with layers that paint nothing.
            let is_padding = color.is_transparent() && value.contains("px") && !value.contains("gradient(");
            colors.extend((!is_padding).then(|| color.over(backdrop)));
            if is_padding { "∅" } else { "#" }.to_owned()
        };
        let shape = rewrite(value, note, unhashed);
        let layers = shape.split(", ").filter(|layer| !layer.contains('∅') && *layer != "none");
        (layers.collect::<Vec<_>>().join(", "), colors)
    };
    let ((shape, colors), (expected_shape, expected_colors)) = (read(actual), read(expected));
    let furthest = colors.iter().zip(expected_colors).map(|(a, b)| a.delta_e2000(b)).fold(0.0, f64::max);
    if shape == expected_shape { furthest } else { furthest.max(RESHAPED) }
}

/// Replaces the colours and the file names in a value.
fn rewrite(value: &str, mut color: impl FnMut(Color) -> String, file: impl Fn(&str) -> String) -> String {
    let (mut out, mut rest) = (String::new(), value);
    while let Some((before, after)) = rest.split_once('(') {
        let (lead, function) = before.split_at(before.trim_end_matches(char::is_alphabetic).len());
        let (inside, following) = after.split_once(if function == "url" { "\")" } else { ")" }).unwrap_or((after, ""));
        let replacement = match function {
            "url" => Some(format!("url({})", file(file_name(inside.trim_start_matches('"'))))),
            _ => Color::parse(&format!("{function}({inside})")).map(&mut color),
        };
        out.push_str(lead);
        rest = if replacement.is_some() { following } else { after };
        out.push_str(&replacement.unwrap_or_else(|| format!("{function}(")));
    }
    out + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apart(actual: &str, expected: &str) -> f64 {
        distance((actual, Color::WHITE), (expected, Color::WHITE))
    }

    #[test]
    fn values_that_look_alike_are_no_distance_apart() {
        let shadow = "rgba(0, 0, 0, 0.2) 0px 1px 2px 0px";
        assert_eq!(apart(&format!("rgba(0, 0, 0, 0) 0px 0px 0px 0px, {shadow}"), shadow), 0.0);
        assert_eq!(apart("url(\"http://a.test/x/hero-Bx81kQ2a.jpg\")", "url(\"http://b.test/hero.jpg?v=2\")"), 0.0);
        assert_eq!(apart("rgba(0, 0, 0, 0)", "rgb(255, 255, 255)"), 0.0);
        assert_eq!(apart("none", shadow), RESHAPED);
    }

    #[test]
    fn strings_use_the_escapes_of_css() {
        assert_eq!([quoted("\u{f101}"), quoted("→a\"")], [r#""\f101""#, r#""\2192 a\"""#]);
    }

    #[test]
    fn gradients_are_as_far_apart_as_their_stops() {
        let gradient = |stop: &str| format!("linear-gradient({stop} 10%, rgb(0, 0, 0) 100%)");
        assert!((apart(&gradient("rgb(29, 78, 216)"), &gradient("rgb(37, 99, 235)")) - 7.13).abs() < 0.01);
        assert_eq!(readable(&gradient("rgb(29, 78, 216)")), "linear-gradient(#1d4ed8 10%, #000000 100%)");
    }
}
