//! `sitegauge init`: a first `sitegauge.toml` for the project in the working folder.

use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::config::DEFAULT_FILE;
use crate::{Context, Exit, Outcome};

/// The scripts of `package.json` that start a server, the likeliest first.
const SERVER_SCRIPTS: [&str; 4] = ["dev", "start", "serve", "preview"];
/// A lock file, and the package manager that writes it.
const PACKAGE_MANAGERS: [(&str, &str); 4] =
    [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
/// A file that marks a kind of project, and the command that serves it.
const FRAMEWORKS: [(&str, &str); 5] = [
    ("manage.py", "python3 -u manage.py runserver"),
    ("bin/rails", "bin/rails server"),
    ("artisan", "php artisan serve"),
    ("hugo.toml", "hugo server"),
    ("mkdocs.yml", "mkdocs serve"),
];
const BUILD_FOLDERS: [&str; 7] = ["dist", "build", "out", "_site", "site", "public", "."];

pub fn run(context: &Context) -> Outcome {
    let text = settings_for(Path::new("."));
    let written = std::fs::File::create_new(DEFAULT_FILE)
        .and_then(|mut file| file.write_all(text.as_bytes()).inspect_err(|_| _ = std::fs::remove_file(DEFAULT_FILE)));
    written.map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("{DEFAULT_FILE} is there already; edit it, or move it away first"),
        _ => format!("cannot write {DEFAULT_FILE}: {error}"),
    })?;
    context.terminal.note(&format!("Wrote {DEFAULT_FILE}. Look it over, then run `sitegauge audit`."));
    Ok(Exit::Clean)
}

fn settings_for(project: &Path) -> String {
    let built = BUILD_FOLDERS.iter().find(|folder| project.join(folder).join("index.html").is_file());
    let site = match (server_command(project), built) {
        (Some(command), _) => {
            format!("# Starts the site. The address that it prints is the target.\nstart = \"{command}\"")
        }
        (None, Some(folder)) => format!("# This folder is served for each run.\ntargets = [\"{folder}\"]"),
        (None, None) => {
            "# No dev command or built site was found. Say where the site runs.\ntargets = [\"localhost:3000\"]".into()
        }
    };
    include_str!("init.toml").replace("# SITE", &site)
}

/// A framework's own server comes first: beside it, `package.json` only builds the assets.
fn server_command(project: &Path) -> Option<String> {
    let marked = |known: &[(&str, &'static str)]| Some(known.iter().find(|entry| project.join(entry.0).is_file())?.1);
    if let Some(command) = marked(&FRAMEWORKS) {
        return Some(command.into());
    }
    let package: serde_json::Value =
        serde_json::from_str(&sitegauge::read_text(project.join("package.json")).ok()?).ok()?;
    let script = SERVER_SCRIPTS.iter().find(|script| package["scripts"][script].is_string())?;
    Some(format!("{} run {script}", marked(&PACKAGE_MANAGERS).unwrap_or("npm")))
}
