//! Whole sites: crawls, lists, stories, baselines that are approved, shards and the forms for CI.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::*;

const LINKS: &str = "<a href=index.html>Home</a> <a href=plots.html>Plots</a> <a href=«shop¦tools».html>More</a>";

/// Three pages on each side. `plots.html` is changed, `shop.html` is added and `tools.html` is removed.
fn project() -> Project {
    let project = Project::new(&format!("<h1>Home</h1>{LINKS}"), "h1 { margin: 0 }\n.note { color: «red¦green» }");
    for side in ["actual", "reference"] {
        project.write(&format!("{side}/plots.html"), format!("{HEAD}<h1>Plots</h1><p class=note>Sixty</p>"));
    }
    project.write("actual/shop.html", format!("{HEAD}<h1>Shop</h1>"));
    project.write("reference/tools.html", format!("{HEAD}<h1>Tools</h1>"));
    project
}

fn changes(report: &Value) -> Vec<String> {
    let pages = report["pages"].as_array().unwrap().iter();
    pages.map(|page| format!("{} {}", page["path"], page["change"]).replace('"', "")).collect()
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { files(&path) } else { [(path.clone(), std::fs::read(path).unwrap())].into() },
        )
        .collect()
}

const ALL_CHANGES: [&str; 4] = ["/ same", "/plots.html changed", "/shop.html added", "/tools.html removed"];

#[test]
fn a_crawl_pairs_pages_by_path_and_writes_the_forms_for_ci() {
    let project = project();
    let run = project
        .run("compare actual reference --crawl --viewport laptop --format json --save out/a.xml --save out/a.md");
    assert_eq!(
        (run.exit, changes(&run.json()), &run.json()["verdict"]),
        (1, ALL_CHANGES.map(String::from).into(), &json!("fail"))
    );
    let read = |file: &str| std::fs::read_to_string(project.0.path().join(file)).unwrap();
    assert!(read("out/a.xml").contains(r#"tests="4" failures="3""#) && read("out/a.xml").contains("site.css:2"));
    assert!(read("out/a.md").contains("| removed |"));
}

#[test]
fn approval_takes_what_was_seen_and_leaves_other_files_as_they_are() {
    let project = project();
    let baseline = project.0.path().join(".sitegauge/baselines/site");
    project.run("baseline save site reference --crawl --viewport laptop");
    let saved = files(&baseline);
    assert_eq!(saved.keys().filter(|file| file.ends_with("laptop.png")).count(), 3);
    project.run("baseline save site reference --crawl --viewport laptop");
    assert!(files(&baseline) == saved);
    project.refuses("baseline approve site", "nothing waits");
    project.refuses("baseline save site reference", "baseline of a site");

    let compare = || project.run("compare actual baseline:site --strict --format json");
    assert_eq!(changes(&compare().json()), ALL_CHANGES);
    project.refuses("baseline approve site /nowhere", "/plots.html, /shop.html, /tools.html");
    assert_eq!(project.run("baseline approve site plots.html").stdout, "Approved /plots.html\n");
    let approved = files(&baseline);
    let rewritten: Vec<_> = saved.keys().filter(|file| approved[*file] != saved[*file]).collect();
    assert!(
        rewritten.len() == 2 && rewritten.iter().all(|file| file.to_string_lossy().contains("plots")),
        "{rewritten:?}"
    );
    project.run("baseline approve site");
    let after = compare();
    assert_eq!(
        (after.exit, changes(&after.json())),
        (0, ["/ same", "/plots.html same", "/shop.html same"].map(String::from).into())
    );
    assert_eq!(project.run("baseline list").stdout, "baseline:site\n");
}

#[test]
fn a_single_pages_change_is_approved_as_a_new_save() {
    let project = Project::new("<h1>Home</h1>", "h1 { color: «red¦green» }");
    project.run("baseline save home reference --viewport laptop");
    assert_eq!(project.run("compare actual baseline:home").exit, 1);
    project.run("baseline approve home");
    assert_eq!(project.run("compare actual baseline:home --strict").exit, 0);
    assert_eq!(project.run("baseline list").stdout.lines().count(), 2);
}

#[test]
fn shards_of_a_list_join_into_the_whole() {
    let project = project();
    project.write("pages.txt", "\u{feff}/\r\nplots.html\r\n# new\r\nhttps://example.com/shop.html\r\n/tools.html\r\n");
    for shard in [1, 2] {
        project.run(&format!(
            "compare actual reference --urls pages.txt --viewport laptop --shard {shard}/2 --save {shard}.json"
        ));
    }
    assert_eq!(changes(&project.run("merge 2.json 1.json --format json").json()), ALL_CHANGES);
    project.refuses("merge 1.json", "shards 1/2");
    project.refuses("compare actual reference --crawl --shard 1/2", "cannot be split");
}

#[test]
fn a_storybook_build_is_compared_story_by_story() {
    let project = Project::new("<h1>The manager</h1>", "button { color: «red¦green» }");
    for (side, own) in [("actual", "card--new"), ("reference", "card--old")] {
        let story = json!({"type": "story"});
        let entries = json!({"button--plain": story, "card--plain": story, own: story, "card--docs": {"type": "docs"}});
        project.write(&format!("{side}/index.json"), json!({"v": 5, "entries": entries}).to_string());
        let script = "document.write(location.search.includes('button') ? '<button>Join</button>' : '<p>A card</p>')";
        project.write(&format!("{side}/iframe.html"), format!("{HEAD}<body><script>{script}</script>"));
    }
    let expected = ["button--plain changed", "card--new added", "card--old removed", "card--plain same"];
    assert_eq!(changes(&project.mismatches("").1), expected);
}

#[test]
fn keys_at_the_top_of_the_settings_do_not_make_a_comparison_crawl() {
    let project = project();
    project.write("sitegauge.toml", "crawl = true\nsave = 'audit.sarif'");
    assert_eq!(project.mismatches("").1["pages"], Value::Null);
    project.write("sitegauge.toml", "[compare]\ncrawl = true");
    assert_eq!(changes(&project.mismatches("").1), ALL_CHANGES);
}
