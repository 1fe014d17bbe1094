//! `--shard`, and joining the shards' reports.

use serde_json::{Value, json};

use crate::support::{Site, job};

#[test]
fn merged_shards_are_the_report_of_one_run() {
    let page = |link: &str| Site::page(&format!("<h1>Bikes</h1><a href={link}>More bikes</a>"));
    let site = Site::new(None, json!({"/a": page("/b"), "/b": page("/gone"), "/c": page("/a")}));
    let urls = ["/a", "/b", "/a", "/c"].map(|path| site.url(path));
    let run = |flags: &[&str]| {
        job(&[&["audit", "--engine", "http"], &urls.each_ref().map(String::as_str)[..], flags].concat()).json()
    };
    let shards = ["4/4", "2/4", "1/4", "3/4"].map(|shard| run(&["--shard", shard]));
    assert_eq!(shards.each_ref().map(|shard| shard["pages"].as_array().unwrap().len()), [0, 1, 1, 1]);
    let merged = json!(sitegauge::merge(shards.map(|shard| serde_json::from_value(shard).unwrap())).unwrap());
    let timeless = |mut report: Value| {
        ["id", "started", "duration_ms"].into_iter().for_each(|key| report["run"][key] = Value::Null);
        report
    };
    assert_eq!(timeless(merged), timeless(run(&[])));
}

#[test]
fn a_shard_that_cannot_be_is_refused() {
    let site = Site::with_body("");
    for flags in [&["0/4"][..], &["5/4"], &["1/0"], &["two"], &["1/2", "--crawl"]] {
        let refused = job(&[&["audit", &site.url("/"), "--shard"], flags].concat());
        assert!(refused.exit == 2 && refused.stderr.contains("shard"), "{}", refused.stderr);
    }
    assert!(site.requests().is_empty());
}
