//! The report as one self-contained page.

use askama::Template;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use sitegauge_core::Rect;
use sitegauge_report::shell::{Assets, Shell};

use super::Row;
use crate::{Comparison, Mismatch, Pictures};

/// About this many of the markers' numbers fit across a picture.
const NUMBERS_ACROSS: f64 = 24.0;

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
    /// How many earlier numbers stand at its corner, which its own stands beside.
    shift: usize,
}

fn address(file: &[u8]) -> String {
    let kind = image::guess_format(file).map_or("image/png", |format| format.to_mime_type());
    format!("data:{kind};base64,{}", BASE64_STANDARD.encode(file))
}

impl Page<'_> {
    /// The id of a mismatch's first marker.
    fn marker_of(&self, number: &usize) -> Option<String> {
        self.views.iter().zip(1..).find_map(|(view, picture)| {
            let sides = [("missing", &view.expected_boxes), ("mark", &view.boxes)];
            let (side, _) = sides.iter().find(|side| side.1.iter().any(|marker| marker.number == *number))?;
            Some(format!("{side}-{picture}-{number}"))
        })
    }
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
                (rect, Marker { number, css, is_first: place == 0, shift: 0 })
            })
        };
        // A number keeps its size while the picture shrinks to a phone's width.
        let reach = pictures.area.width / NUMBERS_ACROSS;
        let mut corners: Vec<Rect> = Vec::new();
        let placed = self.mismatches.iter().zip(1..).flat_map(of_mismatch).map(|(rect, marker)| {
            let is_near = |other: &&Rect| (other.x - rect.x).abs() < reach && (other.y - rect.y).abs() < reach;
            let shift = corners.iter().filter(is_near).count();
            corners.extend(marker.is_first.then_some(rect));
            Marker { shift, ..marker }
        });
        placed.collect()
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
        let assets =
            Assets::Inline { style: include_str!("comparison.css"), script: Some(include_str!("comparison.js")) };
        Shell { title: &self.headline(), assets, body: &body }.to_string()
    }
}
