//! What a project's source says: its Astro routes, and how it configures IVA.

use std::path::{Path, PathBuf};

use sitegauge_events::SkippedRoute;
use sitegauge_events::iva::{self, Config};

use crate::{Error, read_text};

const PAGE_ENDINGS: [&str; 5] = ["astro", "md", "mdx", "markdown", "html"];
const IVA_ENTRY: &str = "src/lib/client/main";
/// How a module's path becomes its file's.
const MODULE_ENDINGS: [&str; 8] = [".ts", ".js", ".mts", ".mjs", ".tsx", ".jsx", "/index.ts", "/index.js"];
const MOST_MODULES: usize = 200;

/// An Astro project's pages.
#[derive(Debug, Default)]
pub(super) struct Routes {
    pub paths: Vec<String>,
    pub skipped: Vec<SkippedRoute>,
}

/// The routes of `src/pages`, or `None` if this is no Astro project.
pub(super) fn astro_routes(project: &Path) -> Result<Option<Routes>, Error> {
    let pages = project.join("src/pages");
    if !pages.is_dir() {
        return Ok(None);
    }
    let mut walk = ignore::WalkBuilder::new(&pages);
    walk.standard_filters(false).hidden(true).follow_links(true).sort_by_file_name(Ord::cmp);
    let mut routes = Routes::default();
    let mut is_astro =
        ["mjs", "js", "ts", "mts"].iter().any(|ending| project.join("astro.config").with_extension(ending).is_file());
    for entry in walk.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('_')).build() {
        let entry = entry.map_err(|cause| Error::Input(format!("cannot read {}: {cause}", pages.display())))?;
        let ending = entry.path().extension().unwrap_or_default();
        is_astro |= ending == "astro";
        let Ok(file) = entry.path().strip_prefix(&pages) else { continue };
        if !entry.path().is_file() || !PAGE_ENDINGS.iter().any(|page| ending == *page) {
            continue;
        }
        let mut parts: Vec<String> =
            file.with_extension("").iter().map(|part| part.to_string_lossy().into_owned()).collect();
        parts.pop_if(|last| last == "index");
        let route: String = parts.iter().fold("/".into(), |route, part| format!("{route}{part}/"));
        match route.as_str() {
            _ if route.contains('[') => {
                routes.skipped.push(SkippedRoute::new(route, "it is dynamic; name one of its pages as a target"))
            }
            "/404/" | "/500/" => routes.skipped.push(SkippedRoute::new(route, "it is an error page")),
            _ => routes.paths.push(route.replace('%', "%25").replace('#', "%23").replace('?', "%3F")),
        }
    }
    routes.paths.sort();
    routes.paths.dedup();
    Ok(Some(routes).filter(|_| is_astro))
}

/// The project's IVA configuration, with a warning for each part that cannot be read.
pub(super) fn iva_config(project: &Path) -> (Config, Vec<String>) {
    let mut files: Vec<PathBuf> = module_file(&project.join(IVA_ENTRY)).into_iter().collect();
    let (mut sources, mut unread, aliases) = (Vec::new(), Vec::new(), aliases(project));
    let mut next = 0;
    while let Some(file) = files.get(next).filter(|_| next < MOST_MODULES).cloned() {
        next += 1;
        let source = read_text(&file).unwrap_or_else(|cause| {
            unread.push(cause.to_string());
            String::new()
        });
        for module in iva::imports(&source) {
            let aliased = aliases
                .iter()
                .filter_map(|(alias, folder)| Some(project.join(format!("{folder}{}", module.strip_prefix(alias)?))));
            let relative = module.starts_with('.').then(|| file.with_file_name(&module));
            let found = relative.into_iter().chain(aliased).find_map(|path| module_file(&path));
            files.extend(found.filter(|found| !files.contains(found)));
        }
        sources.push(source);
    }
    let (config, computed) = Config::read(&sources);
    unread.extend(computed.iter().map(|part| format!("{part} is not a literal in {IVA_ENTRY}.ts or its imports")));
    (
        config,
        unread
            .iter()
            .map(|cause| format!("the IVA configuration cannot be read in full, so defaults apply: {cause}"))
            .collect(),
    )
}

/// Import prefixes with their folders: those of `tsconfig.json`, then the usual ones.
fn aliases(project: &Path) -> Vec<(String, String)> {
    let mut aliases = iva::path_aliases(&read_text(project.join("tsconfig.json")).unwrap_or_default());
    aliases.extend(
        [("@/", "src/"), ("~/", "src/"), ("/src/", "src/"), ("src/", "src/")]
            .map(|(alias, folder)| (alias.into(), folder.into())),
    );
    aliases
}

/// TypeScript imports `./a.ts` as `./a` or as `./a.js`.
fn module_file(module: &Path) -> Option<PathBuf> {
    let module = module.to_str()?;
    let stem = MODULE_ENDINGS.iter().find_map(|ending| module.strip_suffix(ending)).unwrap_or(module);
    MODULE_ENDINGS.iter().find_map(|ending| Path::new(&format!("{stem}{ending}")).canonicalize().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = folder.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text).unwrap();
        }
        folder
    }

    #[test]
    fn routes_follow_the_pages_folder() {
        let names = "index.astro about/index.astro about/team.astro v1.2.md _draft.astro _parts/card.astro feed.xml.ts [slug]/index.astro";
        let names: Vec<String> = names.split(' ').map(|name| format!("src/pages/{name}")).collect();
        let folder = project(&names.iter().map(|name| (name.as_str(), "")).collect::<Vec<_>>());
        let routes = astro_routes(folder.path()).unwrap().unwrap();
        assert_eq!(routes.paths, ["/", "/about/", "/about/team/", "/v1.2/"]);
        assert_eq!(routes.skipped.iter().map(|skipped| &skipped.route).collect::<Vec<_>>(), ["/[slug]/"]);
        assert!(astro_routes(project(&[("src/pages/index.tsx", "")]).path()).unwrap().is_none());
    }

    #[test]
    fn the_configuration_is_found_through_aliases_and_cycles() {
        let folder = project(&[
            ("tsconfig.json", r#"{"compilerOptions": { /* short */ "paths": {"@setup/*": ["./src/setup/*"],}}}"#),
            ("src/lib/client/main.ts", "import './start.js'"),
            ("src/lib/client/start.ts", "import './main'\nimport {settings} from '@setup/iva'\nIVA.init(settings)"),
            ("src/setup/iva/index.ts", "export const settings = {attrs: {data: 'data-track', gotoslide: env.SLIDE}}"),
        ]);
        let (config, warnings) = iva_config(folder.path());
        assert_eq!(config, Config { data: "data-track".into(), ..Config::default() });
        assert!(matches!(&warnings[..], [only] if only.contains("attrs.gotoslide")), "{warnings:?}");
    }
}
