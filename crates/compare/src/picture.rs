//! A PNG, JPEG or WebP picture as the reference.

mod raster;
mod regions;

use std::io::Cursor;

use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageReader};
use moxcms::{ColorProfile, Layout, TransformOptions};
use sitegauge_core::text::Setting;
use sitegauge_core::{Rect, Viewport};

use self::raster::Raster;
use crate::Dimension;
use crate::capture::View;
use crate::diff::{Differences, add_view};
use crate::side::Side;

/// The most pixels that a reference picture may have.
pub const MOST_PIXELS: u64 = 100_000_000;
/// The widths that designs are drawn at, the likeliest first.
const DESIGN_WIDTHS: [u32; 17] =
    [1440, 375, 390, 1280, 1920, 768, 393, 360, 1366, 1536, 1200, 1024, 834, 414, 428, 430, 320];
const USUAL_SCALES: [f64; 6] = [1.0, 2.0, 3.0, 1.5, 4.0, 0.5];

/// A decoded reference picture.
pub struct Design(DynamicImage);

impl Design {
    /// The error completes "cannot read the picture: …".
    pub fn decode(file: &[u8]) -> Result<Self, String> {
        let reader = || ImageReader::new(Cursor::new(file)).with_guessed_format().map_err(|error| error.to_string());
        let unreadable = |error: image::ImageError| format!("{error}; export it again as PNG, JPEG or WebP");
        let (width, height) = reader()?.into_dimensions().map_err(unreadable)?;
        if u64::from(width) * u64::from(height) > MOST_PIXELS {
            let limit = MOST_PIXELS / 1_000_000;
            return Err(format!(
                "it is {width}×{height}, and the limit is {limit} million pixels; export it at a smaller scale"
            ));
        }
        let mut decoder = reader()?.into_decoder().map_err(unreadable)?;
        let profile = decoder.icc_profile().map_err(unreadable)?;
        let orientation = decoder.orientation().map_err(unreadable)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
        image.apply_orientation(orientation);
        Ok(Self(profile.and_then(|profile| in_srgb(&image, &profile)).unwrap_or(image)))
    }

    /// In the picture's own pixels.
    pub fn width(&self) -> f64 {
        self.0.width().into()
    }

    /// In the picture's own pixels.
    pub fn height(&self) -> f64 {
        self.0.height().into()
    }

    /// The viewports that it may show, the likeliest first.
    pub fn likely_viewports(&self) -> Vec<Viewport> {
        let fits =
            |width: &u32| USUAL_SCALES.iter().any(|scale| (f64::from(*width) * scale - self.width()).abs() < 1.0);
        let own = [self.0.width(), self.0.width() / 2].into_iter().filter(|width| (320..=2560).contains(width));
        let mut widths: Vec<u32> = Vec::new();
        for width in DESIGN_WIDTHS.into_iter().filter(fits).chain([1440, 375, 768]).chain(own).chain([1280, 390]) {
            widths.extend((!widths.contains(&width)).then_some(width));
        }
        widths.into_iter().map(|width| self.viewport(width)).collect()
    }

    /// A viewport of this width, as high as the picture if that could be one screen.
    pub fn viewport(&self, width: u32) -> Viewport {
        let height = (f64::from(self.0.height()) * f64::from(width) / self.width()).round() as u32;
        let screen = match width {
            ..=480 => 812,
            481..=900 => 1024,
            _ => 900,
        };
        Viewport::new(width, if (screen * 2 / 3..=screen * 5 / 4).contains(&height) { height } else { screen })
    }

    /// How the page differs from the picture, and the share of its content that was found there. `screenshot` shows `area` of the view.
    pub fn compare(
        &self,
        view: &View,
        screenshot: &[u8],
        area: Rect,
        scale: f64,
    ) -> Result<(Differences, f64), String> {
        let size = |pixels: u32| (f64::from(pixels) / scale).round().max(1.0) as u32;
        let (width, height) = (size(self.0.width()), size(self.0.height()));
        if u64::from(width) * u64::from(height) > MOST_PIXELS {
            return Err(format!("at {scale}× it would be {width}×{height} CSS pixels; correct {}", Setting("scale")));
        }
        let design = on_white(self.0.resize_exact(width, height, FilterType::CatmullRom));
        let page = Raster::new(image::load_from_memory(screenshot).map_err(|error| error.to_string())?);
        let side = Side::of(view).ok_or("the page is empty")?;
        let (found, agreement) = regions::differences(&side, area, &page, &Raster::new(design));
        let unanswered = vec![Dimension::Typography, Dimension::Responsive, Dimension::Interactive];
        let mut differences = Differences { list: Vec::new(), warnings: Vec::new(), unanswered };
        add_view(&mut differences.list, found, std::slice::from_ref(view), 0);
        if area.height > f64::from(height) + 50.0 {
            differences.warnings.push(format!(
                "the picture covers the first {height} px of a page of {:.0} px; the rest was not compared",
                area.height
            ));
        }
        Ok((differences, agreement))
    }
}

/// None for a profile that is damaged or not of RGB, which browsers pass over too.
fn in_srgb(image: &DynamicImage, profile: &[u8]) -> Option<DynamicImage> {
    let profile =
        ColorProfile::new_from_slice(profile).ok().filter(|it| it.color_space == moxcms::DataColorSpace::Rgb)?;
    let transform = profile
        .create_transform_8bit(Layout::Rgba, &ColorProfile::new_srgb(), Layout::Rgba, TransformOptions::default())
        .ok()?;
    let source = image.to_rgba8();
    let mut converted = source.clone();
    transform.transform(&source, &mut converted).ok()?;
    Some(converted.into())
}

/// Design tools export an unfilled frame as transparent, and a page shows white there.
fn on_white(image: DynamicImage) -> DynamicImage {
    if !image.has_alpha() {
        return image;
    }
    let mut image = image.into_rgba8();
    for pixel in image.chunks_exact_mut(4).filter(|pixel| pixel[3] < u8::MAX) {
        let alpha = u16::from(pixel[3]);
        for channel in &mut pixel[..3] {
            *channel = u8::MAX - (u16::from(u8::MAX - *channel) * alpha / 255) as u8;
        }
    }
    image.into()
}
