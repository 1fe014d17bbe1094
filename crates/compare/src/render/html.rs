//! The report as one self-contained page.

use askama::Template;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_report::shell::{Assets, Shell};

use super::Row;
use crate::{Comparison, Mismatch, Pictures};

#[derive(Template)]
#[template(path = "comparison.html")]
struct Page<'a> {
    comparison: &'a Comparison,
    rows: Vec<Row>,
    views: Vec<Shown<'a>>,
}

struct Shown<'a> {
    pictures: &'a Pictures,
    actual: String,
    reference: String,
    /// Each mismatch's number and box, the box as CSS in shares of the picture's width.
    boxes: Vec<(usize, String)>,
}

impl Comparison {
    /// One self-contained page. It shows both sides if the comparison was run with pictures.
    pub fn to_html(&self) -> String {
        let address = |file: &[u8]| {
            let format = if file.starts_with(b"\x89PNG") { "png" } else { "jpeg" };
            format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(file))
        };
        let views = self.pictures.iter().map(|pictures| {
            let area = pictures.area;
            let share = |length: f64| length / area.width.max(1.0) * 100.0;
            let place = |(mismatch, number): (&Mismatch, usize)| {
                let rect = mismatch.boxes.iter().find(|entry| entry.0 == pictures.viewport)?.1.intersection(area);
                let [left, top, width, height] = [rect.x - area.x, rect.y - area.y, rect.width, rect.height].map(share);
                let css = format!("left:{left:.2}cqw;top:{top:.2}cqw;width:{width:.2}cqw;height:{height:.2}cqw");
                (!rect.is_empty()).then_some((number, css))
            };
            let boxes = self.mismatches.iter().zip(1..).filter_map(place).collect();
            Shown { pictures, actual: address(&pictures.actual), reference: address(&pictures.reference), boxes }
        });
        let body = Page { comparison: self, rows: self.rows(), views: views.collect() }.to_string();
        let assets = Assets::Inline { style: include_str!("comparison.css"), script: Some(include_str!("slider.js")) };
        Shell { title: &self.headline(), assets, body: &body }.to_string()
    }
}
