//! Compares a page with a picture of its design.

use std::io::Read;
use std::path::Path;

use sitegauge_compare::capture::Capture;
use sitegauge_compare::picture::Design;
use sitegauge_compare::{Comparison, Pictures, attach_pictures, judge};
use sitegauge_core::Rect;
use sitegauge_core::text::Setting;

use super::record::{Recorded, Recorder, screenshot};
use super::{Compare, blame};
use sitegauge_job::Error;

const LARGEST_FILE: u64 = 128 << 20;
const PICTURE_ENDINGS: [&str; 9] = ["png", "jpg", "jpeg", "webp", "gif", "avif", "bmp", "tiff", "pdf"];
/// When the design has this share of the page's content, it was read at the right scale.
const CONVINCING: f64 = 0.6;
/// The most viewports that are tried for a picture of unknown scale.
const MOST_TRIES: usize = 5;

pub(super) struct Picture {
    file: Vec<u8>,
    design: Design,
}

impl Picture {
    /// Formats that cannot be read count too, so that they are refused and not opened as pages.
    pub fn is_named_by(reference: &str) -> bool {
        let ending = Path::new(reference).extension().unwrap_or_default();
        PICTURE_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
    }

    pub fn read(name: &str, job: &Compare) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Input(format!("cannot use the picture {name}: {cause}"));
        if job.options.site.public_only {
            return Err(refuse(&format!("{} allows no local files", Setting("public-only"))));
        } else if name.contains("://") {
            return Err(refuse("it must be a local file; download it first"));
        } else if job.scale.is_some_and(|scale| !(0.1..=16.0).contains(&scale)) {
            return Err(refuse(&format!("{} must be from 0.1 to 16", Setting("scale"))));
        } else if job.options.viewports.len() > 1 {
            return Err(refuse(&format!("it shows one viewport; give {} once", Setting("viewport"))));
        }
        let (path, mut file) = (Path::new(name), Vec::new());
        let opened = std::fs::File::open(path).and_then(|opened| opened.take(LARGEST_FILE + 1).read_to_end(&mut file));
        if opened.map_err(Error::file("read", path))? as u64 > LARGEST_FILE {
            return Err(refuse(&format!("it is over {} MiB, the limit", LARGEST_FILE >> 20)));
        }
        Ok(Self { design: Design::decode(&file).map_err(|cause| refuse(&cause))?, file })
    }

    pub async fn compare(&self, job: &Compare, recorder: &Recorder<'_>) -> Result<(Comparison, Capture), Error> {
        let viewports = match (job.options.viewports.first(), job.scale) {
            (Some(viewport), _) => vec![viewport.clone()],
            _ if job.selector.is_some() => vec![crate::Viewport::desktop()],
            (None, Some(scale)) => {
                vec![self.design.viewport(((self.design.width() / scale).round() as u32).clamp(100, 8000))]
            }
            (None, None) => self.design.likely_viewports(),
        };
        let mut best: Option<(f64, _, _, _, _, _)> = None;
        for viewport in viewports.iter().take(MOST_TRIES) {
            let page = recorder.open(viewport).await?;
            let view = recorder.look(&*page, viewport).await?;
            recorder.require_scope(&view)?;
            let shot = screenshot(&*page, &view).await?;
            let scale = job.scale.unwrap_or_else(|| match view.scope {
                // A component may be a little too wide or narrow, which must not be taken for the scale.
                Some(_) => ((self.design.width() / view.area().width * 2.0).round() / 2.0).max(0.5),
                None => self.design.width() / view.snapshot.viewport().width.max(1.0),
            });
            let (differences, agreement) = self
                .design
                .compare(&view, &shot, view.area(), scale)
                .map_err(|cause| Error::Input(format!("cannot use the picture: {cause}")))?;
            if best.as_ref().is_none_or(|(most, ..)| agreement > most + 0.1) {
                best = Some((agreement, differences, page, view, shot, scale));
            }
            if agreement >= CONVINCING {
                break;
            }
        }
        let (agreement, mut differences, page, view, shot, scale) =
            best.ok_or_else(|| Error::Job("no viewport fits the picture".into()))?;
        let (viewport, area) = (view.viewport.name().into(), view.area());
        let mut actual = Recorded::stored(Capture { views: vec![view], ..Default::default() });
        actual.pages.push(page.into());
        blame::add_hints(&mut differences.list, &actual, None, recorder).await;
        let mut comparison = judge(&differences, &actual.capture.views);
        comparison.scale = Some((scale * 100.0).round() / 100.0);
        if agreement < CONVINCING && job.scale.is_none() {
            comparison.warnings.push(format!(
                "little of the page was found in the picture; if the scale is wrong, give {}",
                Setting("scale")
            ));
        }
        let reference_area = Rect { width: self.design.width() / scale, height: self.design.height() / scale, ..area };
        attach_pictures(
            &mut comparison,
            vec![Pictures { viewport, area, actual: shot, reference: self.file.clone(), reference_area }],
        );
        // A baseline holds the other widths and the states too.
        let capture = match job.save_on_pass.is_some() && comparison.passed() {
            true => recorder.record(recorder.open(&job.viewports()[0]).await?).await?.capture,
            false => actual.capture,
        };
        Ok((comparison, capture))
    }
}
