//! Whose address is this: the site's own, a stranger's or a tracker's?

use url::{Host, Url};

pub use crate::tracking::is_tracker;

/// The registrable domain by the public suffix list, or the whole host where there is none.
pub fn registrable_domain(url: &Url) -> &str {
    match url.host() {
        Some(Host::Domain(name)) => psl::domain_str(name.trim_end_matches('.')).unwrap_or(name),
        _ => url.host_str().unwrap_or_default(),
    }
}

/// Whether both addresses have one registrable domain.
pub fn same_site(first: &Url, second: &Url) -> bool {
    registrable_domain(first) == registrable_domain(second)
}

/// Whether an address reads like that of a sign-in page.
pub fn is_login_address(url: &Url) -> bool {
    let address = [url.host_str().unwrap_or_default(), url.path(), hash_route(url).unwrap_or_default()].join(" ");
    crate::words::LOGIN.is_in(&address) || crate::words::SIGN_UP.is_in(&address)
}

/// Whether both addresses name one document.
pub fn same_document(first: &Url, second: &Url) -> bool {
    first[..url::Position::AfterQuery] == second[..url::Position::AfterQuery]
}

/// The address up to its `#`.
pub fn without_fragment(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_fragment(None);
    url
}

/// Whether it is an `http:` or `https:` address.
pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Whether the address names the machine that opens it.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// The fragment by which an app names one of its pages, such as `/cart` or `!/cart`.
pub fn hash_route(url: &Url) -> Option<&str> {
    url.fragment().filter(|fragment| fragment.starts_with(['/', '!']))
}

/// A short name for an address: its path on the page's own origin, otherwise host and path.
pub fn name_of(url: &Url, page: &Url) -> String {
    let from = if url.origin() == page.origin() { url::Position::BeforePath } else { url::Position::BeforeHost };
    let name = if is_web(url) { &url[from..url::Position::AfterPath] } else { url.as_str() };
    crate::text::shorten(name, 100)
}

/// The fragment that must match an element, if the address has one. Hash routes, `#top` and text directives do not.
pub fn element_fragment(url: &Url) -> Option<&str> {
    let fragment = url.fragment()?.split(":~:").next()?;
    let is_route = fragment.starts_with(['/', '!', '?']) || fragment.contains('=');
    (!fragment.is_empty() && !is_route && !fragment.eq_ignore_ascii_case("top")).then_some(fragment)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    #[test]
    fn sites_follow_the_public_suffix_list() {
        assert!(same_site(&url("https://example.co.uk"), &url("http://www.example.co.uk")));
        assert!(!same_site(&url("https://a.github.io"), &url("https://b.github.io")));
        assert!(!same_site(&url("http://10.0.0.1"), &url("http://11.0.0.1")));
    }

    #[test]
    fn routes_and_directives_are_not_fragments() {
        for hash in ["#", "#/a", "#!/a", "#TOP", "#:~:text=a", "#page=2"] {
            assert_eq!(element_fragment(&url(&format!("http://example.com/{hash}"))), None, "{hash}");
        }
        assert_eq!(element_fragment(&url("http://example.com/#stairs:~:text=a")), Some("stairs"));
    }
}
