//! The configuration of the IVA tracking library, read from a project's source.

use serde_json::Value;

use crate::literal::{CODE, Reader, tokens, unquote};

/// What a site tells IVA.
#[derive(Debug, Clone, PartialEq)]
pub struct Config {
    /// Selectors in place of the usual list.
    pub clickable: Option<Vec<String>>,
    /// The tracking attribute.
    pub data: String,
    /// Marks links whose navigation IVA does by script.
    pub gotoslide: String,
    /// Stops that navigation when set to `true`.
    pub navigate_disabled: String,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            clickable: None,
            data: "data-evotrk".into(),
            gotoslide: "data-gotoslide".into(),
            navigate_disabled: "data-navigate-disabled".into(),
        }
    }
}

/// The modules that a source file imports.
pub fn imports(source: &str) -> Vec<String> {
    let tokens = tokens(source);
    let found = (0..tokens.len()).filter_map(|start| match tokens.get(start..)? {
        ["import", "(", module, ..] | ["from" | "import", module, ..] => unquote(module),
        _ => None,
    });
    found.collect()
}

/// The import prefixes of a `tsconfig.json`, each with its folder.
pub fn path_aliases(tsconfig: &str) -> Vec<(String, String)> {
    let options = &Reader::new(&|_| None).value(&tokens(tsconfig))["compilerOptions"];
    let base = options["baseUrl"].as_str().unwrap_or(".");
    let aliases = options["paths"].as_object().into_iter().flatten().filter_map(|(alias, folders)| {
        Some((alias.trim_end_matches('*').into(), format!("{base}/{}", folders[0].as_str()?.trim_end_matches('*'))))
    });
    aliases.collect()
}

impl Config {
    /// Reads the `IVA.configure` and `IVA.init` calls of these files. What cannot be read keeps its default, and is
    /// named in the list that comes with the result.
    pub fn read(sources: &[String]) -> (Self, Vec<String>) {
        let files: Vec<Vec<&str>> = sources.iter().map(|source| tokens(source)).collect();
        let tails = || files.iter().flat_map(|file| (0..file.len()).filter_map(|start| file.get(start..)));
        let definitions: Vec<(&str, &[&str])> = tails()
            .filter_map(|tail| match tail {
                ["const" | "let" | "var", name, rest @ ..] => {
                    Some((*name, rest.get(rest.iter().take(24).position(|token| *token == "=")? + 1..)?))
                }
                ["export", "default", rest @ ..] => Some(("default", rest)),
                _ => None,
            })
            .collect();
        let lookup = |name: &str| {
            let defined =
                |name: &str| definitions.iter().find(|definition| definition.0 == name).map(|definition| definition.1);
            let is_default_import = || tails().any(|tail| tail.starts_with(&["import", name, "from"]));
            let is_only_default = definitions.iter().filter(|definition| definition.0 == "default").count() == 1;
            defined(name).or_else(|| defined("default").filter(|_| is_only_default && is_default_import()))
        };
        let (mut config, mut unread) = (Self::default(), Vec::new());
        for tail in tails() {
            if let ["IVA", ".", "configure" | "init", "(", argument @ ..]
            | ["IVA", "?", ".", "configure" | "init", "(", argument @ ..] = tail
                && argument.first() != Some(&")")
            {
                config.apply(&Reader::new(&lookup).value(argument), &mut unread);
            }
        }
        (config, unread)
    }

    fn apply(&mut self, given: &Value, unread: &mut Vec<String>) {
        for (name, group) in [("the argument", given), ("attrs", &given["attrs"]), ("selectors", &given["selectors"])] {
            if group.get(CODE).is_some() || !(group.is_object() || group.is_null()) {
                unread.push(name.into());
            }
        }
        let attributes = [
            ("data", &mut self.data),
            ("gotoslide", &mut self.gotoslide),
            ("navigateDisabled", &mut self.navigate_disabled),
        ];
        for (key, setting) in attributes {
            let Some(value) = given["attrs"].get(key) else { continue };
            let name = value.as_str().map(|name| name.trim_matches(['[', ']', ' ']));
            let is_name = |name: &&str| {
                name.starts_with(char::is_alphabetic)
                    && name.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter))
            };
            match name.filter(is_name) {
                Some(name) => *setting = name.into(),
                None => unread.push(format!("attrs.{key}")),
            }
        }
        if let Some(value) = given["selectors"].get("clickable") {
            let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            match listed.iter().map(|selector| selector.as_str().map(String::from)).collect() {
                Some(selectors) => self.clickable = Some(selectors),
                None => unread.push("selectors.clickable".into()),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_constants_through_imports() {
        let main = "import settings from './iva'\nimport '../side'\n// IVA.init({attrs: {data: 'old'}})\nIVA.configure(settings)";
        let imported = "const TRACK: string = 'data-track'\nconst base = ['a.cta', `[${TRACK}-x]`] as const
            export default { debug: import.meta.env.DEV, onReady() { go(1, 2) },
              attrs: { data: `[${TRACK}]`, 'gotoslide': \"data-go\" }, selectors: { clickable: [...base, '.tile'] } } satisfies C";
        assert_eq!(imports(main), ["./iva", "../side"]);
        let (config, unread) = Config::read(&[main.into(), imported.into()]);
        let clickable = Some(["a.cta", "[data-track-x]", ".tile"].map(String::from).into());
        assert_eq!(
            config,
            Config { clickable, data: "data-track".into(), gotoslide: "data-go".into(), ..Config::default() }
        );
        assert_eq!(unread, [""; 0]);
    }

    #[test]
    fn what_is_computed_is_named_and_keeps_its_default() {
        for (source, named) in
            [("IVA.init(await load())", "the argument"), ("IVA.init({attrs: {data: pick()}})", "attrs.data")]
        {
            assert_eq!(Config::read(&[source.into()]), (Config::default(), vec![named.into()]));
        }
    }
}
