//! Who may use the web page.
//!
//! Any site that the user visits can send requests to a local port. `Origin` and `Sec-Fetch-Site` give those away,
//! and `Host` gives away a site that has pointed its own name at this machine.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use sitegauge::{Error, Options};
use subtle::ConstantTimeEq;
use url::{Host, Url};

const COOKIE: &str = "sitegauge-token";
const SHORTEST_TOKEN: usize = 16;
const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    // Under `no-referrer`, browsers would send `Origin: null` with this page's own forms.
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(super) struct Access {
    loopback: bool,
    token: Option<String>,
}

type Refusal = (StatusCode, &'static str);

impl Access {
    pub fn new(address: IpAddr, token: Option<String>) -> Result<Self, Error> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.~".contains(letter);
        match &token {
            None if !address.is_loopback() => Err(Error::Input(format!(
                "other machines can reach {address}, so it needs a token; set SITEGAUGE_TOKEN or pass --token"
            ))),
            Some(token) if token.len() < SHORTEST_TOKEN || !token.chars().all(is_plain) => Err(Error::Input(format!(
                "a token is {SHORTEST_TOKEN} or more letters, digits, hyphens or underscores; try `openssl rand -hex 16`"
            ))),
            _ => Ok(Self { loopback: address.is_loopback(), token }),
        }
    }

    /// Someone on another machine must not reach this one's files or network through a scan.
    pub fn restrict(&self, options: Options) -> Options {
        if self.loopback { options } else { options.public_only(true) }
    }

    fn check_source(&self, method: &Method, headers: &HeaderMap) -> Result<(), Refusal> {
        let value = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = value("host").unwrap_or_default();
        if self.loopback && !names_this_machine(host) {
            return Err((StatusCode::FORBIDDEN, "This page answers only as localhost, 127.0.0.1 or [::1]."));
        }
        let foreign_origin =
            value("origin").is_some_and(|origin| origin.split_once("://").map(|parts| parts.1) != Some(host));
        // Following a link from elsewhere shows the page to the user, and nothing to the site that held the link.
        let follows_link = method == Method::GET && value("sec-fetch-dest") == Some("document");
        let foreign_fetch = matches!(value("sec-fetch-site"), Some("cross-site" | "same-site")) && !follows_link;
        if foreign_origin || foreign_fetch {
            return Err((StatusCode::FORBIDDEN, "Requests from other sites are refused."));
        }
        Ok(())
    }

    fn is_token(&self, given: &str) -> bool {
        self.token.as_ref().is_some_and(|token| token.as_bytes().ct_eq(given.as_bytes()).into())
    }

    fn is_signed_in(&self, headers: &HeaderMap) -> bool {
        let values = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let bearers = values(header::AUTHORIZATION).filter_map(|value| value.strip_prefix("Bearer "));
        let cookies =
            values(header::COOKIE).flat_map(|list| list.split(';')).filter_map(|pair| pair.trim().split_once('='));
        let mut given = bearers.chain(cookies.filter(|pair| pair.0 == COOKIE).map(|pair| pair.1));
        self.token.is_none() || given.any(|given| self.is_token(given))
    }
}

/// Any port will do, since a tunnel or a container may change it.
fn names_this_machine(host: &str) -> bool {
    let url = Url::parse(&format!("http://{host}")).ok().filter(|_| !host.contains(['@', '/', '\\', '?', '#']));
    match url.as_ref().and_then(Url::host) {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub(super) async fn guard(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let offered =
        request.uri().query().and_then(|query| query.strip_prefix("token=")).filter(|given| access.is_token(given));
    let mut response = match (access.check_source(request.method(), request.headers()), offered) {
        (Err(refusal), _) => refusal.into_response(),
        // The token moves to a cookie, and out of the address bar.
        (_, Some(token)) => {
            let cookie = format!("{COOKIE}={token}; Path=/; HttpOnly; SameSite=Lax");
            ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response()
        }
        _ if access.is_signed_in(request.headers()) => next.run(request).await,
        _ => (StatusCode::UNAUTHORIZED, "Open /?token= followed by the server's token.").into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn only_this_machines_own_names_pass_as_a_host() {
        assert!(["localhost:7878", "LOCALHOST", "127.0.0.1:1", "[::1]:7878"].into_iter().all(names_this_machine));
        let foreign =
            ["", "site.example", "localhost.site.example", "site.example@localhost", "localhost/site.example"];
        assert!(!foreign.into_iter().any(names_this_machine));
    }

    #[tokio::test]
    async fn an_open_address_needs_a_good_token_and_refuses_local_targets() {
        let open = |token: Option<&str>| Access::new(Ipv4Addr::UNSPECIFIED.into(), token.map(String::from));
        assert!(open(None).is_err() && open(Some("short")).is_err() && open(Some("long enough; but spaced")).is_err());
        let options = open(Some("0123456789abcdef")).unwrap().restrict(Options::new());
        let refused = sitegauge::Audit::new().target(env!("CARGO_MANIFEST_DIR")).options(options).run().await;
        assert!(refused.unwrap_err().to_string().contains("not a public address"));
    }
}
