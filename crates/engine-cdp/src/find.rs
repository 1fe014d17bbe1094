//! The browsers on this machine, the best first.

use std::env;
use std::path::{Path, PathBuf};

use sitegauge_core::text::Setting;

/// The headless shell starts about three times as fast as the full browser.
const NAMES: [&str; 7] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
];
/// Where the programs are in Playwright's cache and in Puppeteer's.
const IN_CACHES: [&str; 7] = [
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/headless_shell",
    "chrome-headless-shell/*/*/chrome-headless-shell",
    "chromium-*/*/chrome",
    "chrome/*/*/chrome",
    "chromium-*/*/*.app/Contents/MacOS/*",
    "chrome/*/*/*.app/Contents/MacOS/*",
];

/// The one that the user chose, or all that are found. The search goes only as far as it is asked.
pub fn browsers(choice: Option<&str>) -> Result<Box<dyn Iterator<Item = PathBuf> + Send>, String> {
    if let Some(choice) = choice {
        let unknown = |_| format!("{choice} is not a program; give {} a Chromium binary", Setting("browser"));
        return Ok(Box::new(std::iter::once(which::which(choice).map_err(unknown)?)));
    }
    let on_path = NAMES.into_iter().filter_map(|name| which::which(name).ok());
    let installed = std::iter::once_with(headless_chrome::browser::default_executable).flatten();
    let cached =
        IN_CACHES.into_iter().flat_map(|pattern| caches().flat_map(move |cache| newest_first(&cache, pattern)));
    let mut seen = std::collections::HashSet::new();
    let is_new = move |program: &PathBuf| program.canonicalize().is_ok_and(|file| seen.insert(file));
    Ok(Box::new(on_path.chain(installed).chain(cached).filter(is_new)))
}

pub fn none_found() -> String {
    let install = "`npx playwright install chromium` or `apt install chromium-headless-shell`";
    format!("no Chromium or Chrome was found; install one, as with {install}, or give {}", Setting("browser"))
}

fn caches() -> impl Iterator<Item = PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let at_home = |path| env::home_dir().map(|home| home.join(path));
    let playwright =
        [variable("XDG_CACHE_HOME"), at_home(".cache"), at_home("Library/Caches"), variable("LOCALAPPDATA")];
    let playwright = playwright.into_iter().flatten().map(|folder| folder.join("ms-playwright"));
    let others = [variable("PUPPETEER_CACHE_DIR"), at_home(".cache/puppeteer")];
    variable("PLAYWRIGHT_BROWSERS_PATH").into_iter().chain(playwright).chain(others.into_iter().flatten())
}

fn newest_first(cache: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}{}", glob::Pattern::escape(&cache.to_string_lossy()), env::consts::EXE_SUFFIX);
    let mut found: Vec<_> = glob::glob(&pattern).into_iter().flatten().flatten().collect();
    found.sort_by_key(|program| std::cmp::Reverse(program.metadata().and_then(|file| file.modified()).ok()));
    found
}
