//! Tells when two targets are the same, although they were typed in different ways.

use std::path::Path;

use sitegauge_core::site::is_loopback;
use sitegauge_site::Target;

#[derive(Debug, PartialEq)]
pub(super) struct Address {
    /// A host with its port, or a folder.
    pub site: String,
    page: String,
}

impl Address {
    pub fn of(entered: &str) -> Self {
        let (site, page) = match Target::parse(entered) {
            Ok(Target::Web(url)) => {
                let host = if is_loopback(&url) { "localhost" } else { url.host_str().unwrap_or_default() };
                let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
                (format!("{}{port}", host.trim_start_matches("www.")), url[url::Position::BeforePath..].to_owned())
            }
            Ok(Target::Local(file)) if file.is_file() => {
                let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
                (file.parent().unwrap_or(Path::new("")).display().to_string(), name)
            }
            Ok(Target::Local(folder)) => (folder.display().to_string(), String::new()),
            // A folder that is gone by now.
            Err(_) => (entered.trim().trim_start_matches("./").trim_end_matches('/').to_owned(), String::new()),
        };
        Self { site, page: page.trim_end_matches("index.html").trim_matches('/').to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_makes_no_other_address_but_a_port_or_a_page_does() {
        for same in [
            ["localhost:3000", "http://127.0.0.1:3000/"],
            ["A.example/b/", "http://www.a.example/b"],
            ["src", "./src/"],
        ] {
            assert_eq!(Address::of(same[0]), Address::of(same[1]));
        }
        assert_ne!(Address::of("localhost:3000").site, Address::of("localhost:3001").site);
        assert_ne!(Address::of("a.example/b"), Address::of("a.example/c"));
    }
}
