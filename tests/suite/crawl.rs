//! Crawls: their order, their manners and what they share between pages.

use std::io::Write;

use serde_json::json;

use crate::support::{Audited, Site, audit};

fn paths(report: &Audited, site: &Site) -> Vec<String> {
    report.0["pages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|page| page["url"].as_str().unwrap().replace(&site.url(""), ""))
        .collect()
}

#[test]
fn navigation_comes_first_then_the_sitemap_then_other_links_however_many_run_at_once() {
    let body = "<a href=/story>Story</a><a href=/story/?utm_source=x>Again</a><a href=/logout>Leave</a><a href=/plan.pdf>Plan</a><nav><a href=/plots>Plots</a></nav>";
    let sitemap = "<urlset><url><loc>/listed</loc></url><url><loc>/private/a</loc></url></urlset>";
    let site = Site::new(
        None,
        json!({
            "/": Site::page(body), "/story": Site::page("Story"), "/plots": Site::page("Plots"), "/listed": Site::page("Listed"),
            "/robots.txt": {"body": "User-agent: *\nDisallow: /private/"}, "/sitemap.xml": {"body": sitemap},
        }),
    );
    for jobs in ["1", "3"] {
        assert_eq!(
            paths(&audit(&site.url("/"), "page.load", &["--crawl", "--jobs", jobs]), &site),
            ["/", "/plots", "/listed", "/story"]
        );
    }
    assert_eq!(paths(&audit(&site.url("/"), "page.load", &["--crawl", "--max-pages", "2"]), &site), ["/", "/plots"]);
    assert!(
        !site.requests().iter().any(|request| ["logout", "private", "pdf"].iter().any(|word| request.contains(word)))
    );
}

#[test]
fn a_shared_header_is_clicked_once_and_its_fault_shown_once() {
    let page = |text: &str| {
        Site::page(&format!(
            "<header><button id=dead>Language</button></header><footer><button onclick=fetch('/clicked')>Weather</button></footer>\
             <main>{text} <a href=/a>A</a> <a href=/b>B</a> <a href=/gone>C</a></main>"
        ))
    };
    let site = Site::new(None, json!({"/": page("Start"), "/a": page("First"), "/b": page("Second"), "/clicked": {}}));
    let report = audit(&site.url("/"), "control.button", &["--crawl"]);
    let [dead] = report.findings("control.button", "dead")[..] else { panic!("{}", report.0) };
    assert_eq!(dead["also_on"], json!([site.url("/a"), site.url("/b")]));
    assert_eq!(site.requests().iter().filter(|request| *request == "GET /clicked").count(), 1);
}

#[test]
fn each_address_is_probed_once_a_run() {
    let page = Site::page("<a href=/shared>One</a><a href=/shared#top>Two</a>");
    let site = Site::new(None, json!({"/": page, "/other": page, "/shared": Site::page("Shared")}));
    audit(&site.url("/"), "link.status", &[&site.url("/other")]).expect("link.status", "pass");
    assert_eq!(site.requests().iter().filter(|request| request.ends_with("/shared")).count(), 1);
}

#[test]
fn a_robots_file_that_is_down_forbids_the_crawl_and_one_that_is_missing_does_not() {
    for (status, pages) in [(500, &["/"][..]), (503, &["/"]), (404, &["/", "/a"])] {
        let robots = json!({"status": status, "headers": {"retry-after": "0"}});
        let site =
            Site::new(None, json!({"/": Site::page("<a href=/a>A</a>"), "/a": Site::page("A"), "/robots.txt": robots}));
        let report = audit(&site.url("/"), "page.load", &["--crawl"]);
        assert_eq!(paths(&report, &site), pages);
        assert_eq!(report.0["warnings"].to_string().contains("robots.txt could not be read"), status != 404);
    }
}

#[test]
fn every_part_of_a_sitemap_index_is_read_or_named() {
    let folder = tempfile::tempdir().unwrap();
    let listing = |page: &str| format!("<urlset><url><loc>/{page}</loc></url></urlset>");
    for name in ["packed", "encoded"] {
        let file = std::fs::File::create(folder.path().join(format!("{name}.xml.gz"))).unwrap();
        flate2::write::GzEncoder::new(file, Default::default()).write_all(listing(name).as_bytes()).unwrap();
    }
    let parts = (0..12)
        .map(|part| format!("part.xml?{part}"))
        .chain(["packed.xml.gz", "encoded.xml.gz", "feed", "gone.xml"].map(String::from));
    let index: String = parts.map(|part| format!("<sitemap><loc>/{part}</loc></sitemap>")).collect();
    let site = Site::new(
        Some(folder.path()),
        json!({
            "/": Site::page("Start"), "/sitemap.xml": {"body": format!("<sitemapindex>{index}</sitemapindex>")},
            "/part.xml": {"body": listing("")}, "/part.xml?11": {"body": listing("twelfth")},
            "/encoded.xml.gz": {"file": "encoded.xml.gz", "headers": {"content-encoding": "gzip"}},
            "/feed": {"body": "<rss><channel><item><link>/news</link></item></channel></rss>"},
        }),
    );
    let report = audit(&site.url("/"), "page.load", &["--crawl"]);
    assert_eq!(paths(&report, &site), ["/", "/twelfth", "/packed", "/encoded", "/news"]);
    assert!(report.0["warnings"].to_string().contains("gone.xml (HTTP 404)"), "{}", report.0["warnings"]);
}
