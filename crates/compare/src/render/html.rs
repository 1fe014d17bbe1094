//! The report as one self-contained page.

use askama::Template;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_core::Rect;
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
    boxes: Vec<Marker>,
    /// What is missing, on the reference.
    expected_boxes: Vec<Marker>,
}

/// One place where a mismatch shows.
struct Marker {
    number: usize,
    /// In shares of the picture's width.
    css: String,
    /// Only the first of a mismatch in a picture has its number, and takes the focus.
    is_first: bool,
}

fn address(file: &[u8]) -> String {
    let kind = image::guess_format(file).map_or("image/png", |format| format.to_mime_type());
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(file))
}

impl Comparison {
    fn markers(&self, pictures: &Pictures, area: Rect, boxes: fn(&Mismatch) -> &[(String, Rect)]) -> Vec<Marker> {
        let share = |length: f64| length / pictures.area.width.max(1.0) * 100.0;
        let of_mismatch = |(mismatch, number)| {
            let here = boxes(mismatch).iter().filter(|entry| entry.0 == pictures.viewport);
            let rects = here.map(|entry| entry.1.intersection(area)).filter(|rect| !rect.is_empty());
            rects.enumerate().map(move |(place, rect)| {
                let [left, top, width, height] = [rect.x - area.x, rect.y - area.y, rect.width, rect.height].map(share);
                let css = format!("left:{left:.2}cqw;top:{top:.2}cqw;width:{width:.2}cqw;height:{height:.2}cqw");
                Marker { number, css, is_first: place == 0 }
            })
        };
        self.mismatches.iter().zip(1..).flat_map(of_mismatch).collect()
    }

    /// The number of the first picture that shows a mismatch.
    fn picture_of(&self, mismatch: &Mismatch) -> Option<usize> {
        let shows = |pictures: &Pictures| mismatch.boxes.iter().any(|entry| entry.0 == pictures.viewport);
        Some(self.pictures.iter().position(shows)? + 1)
    }

    /// One self-contained page. It shows both sides if the comparison was run with pictures.
    pub fn to_html(&self) -> String {
        let views = self.pictures.iter().map(|pictures| Shown {
            pictures,
            actual: address(&pictures.actual),
            reference: address(&pictures.reference),
            boxes: self.markers(pictures, pictures.area, |mismatch| &mismatch.boxes),
            expected_boxes: self.markers(pictures, pictures.reference_area, |mismatch| &mismatch.expected_boxes),
        });
        let body = Page { comparison: self, rows: self.rows(), views: views.collect() }.to_string();
        let assets = Assets::Inline { style: include_str!("comparison.css"), script: Some(include_str!("slider.js")) };
        Shell { title: &self.headline(), assets, body: &body }.to_string()
    }
}
