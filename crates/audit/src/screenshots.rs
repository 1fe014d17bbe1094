//! Takes, names and saves the screenshot of each view.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sitegauge_core::engine::Area;
use sitegauge_core::evidence::View;
use sitegauge_core::{EngineError, Page};
use url::Url;

use sitegauge_job::session::Session;

const FOLDER: &str = "screenshots";

/// The page from its top, down to this many screens.
pub(super) async fn take(page: &dyn Page, view: &View, folds: u32) -> Result<Vec<u8>, EngineError> {
    let mut area = view.snapshot.content();
    area.height = area.height.min(view.snapshot.viewport().height * f64::from(folds));
    let fits = view.snapshot.viewport().contains(area) && area.width <= f64::from(view.viewport.width());
    page.screenshot(if fits { Area::Viewport } else { Area::Page(area) }).await
}

/// The start of a file's name: the host, the path where a run has several pages, and the journey.
pub(super) fn name(url: &Url, journey: Option<&str>, session: &Session) -> String {
    let with_path = session.options.crawl || session.entries.len() > 1;
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
    let path = if with_path { &url[url::Position::BeforePath..] } else { "" };
    let path = session.options.secrets.hide_in_text(path);
    let words = [host, &path, journey.unwrap_or_default()]
        .into_iter()
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()));
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.truncate(120);
    name
}

/// Says where the picture went, relative to `out`.
pub(super) fn save(out: &Path, name: &str, ending: &str, png: &[u8]) -> io::Result<PathBuf> {
    std::fs::create_dir_all(out.join(FOLDER))?;
    // Another address, or another run in the same second, can give the same name.
    let mut nth = 1;
    loop {
        let number = if nth > 1 { format!("-{nth}") } else { String::new() };
        let file = Path::new(FOLDER).join(format!("{name}{number}-{ending}.png"));
        match std::fs::File::create_new(out.join(&file)) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => nth += 1,
            created => {
                let written = created?.write_all(png).inspect_err(|_| _ = std::fs::remove_file(out.join(&file)));
                return written.map(|()| file);
            }
        }
    }
}
