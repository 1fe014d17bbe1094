//! Cookies in the protocol's terms.

use serde_json::{Value, json};
use sitegauge_core::credentials::Cookie;

use crate::tab::text;

/// The parameters of `Network.setCookie`.
pub fn parameters(cookie: &Cookie) -> Value {
    let Cookie { name, value, domain, path, secure, http_only, .. } = cookie;
    let mut params = json!({"name": name, "value": value, "path": path, "secure": secure, "httpOnly": http_only});
    match cookie.source_url().filter(|_| !domain.starts_with('.')) {
        Some(host_only) => params["url"] = host_only.as_str().into(),
        None => params["domain"] = domain.as_str().into(),
    }
    if let Some(expires) = cookie.expires {
        params["expires"] = expires.into();
    }
    // Other browsers save `None` for a cookie that said nothing, and Chromium takes that only from a secure one.
    let is_taken = |rule: &&str| matches!(*rule, "Strict" | "Lax") || (*rule == "None" && *secure);
    if let Some(rule) = cookie.same_site.as_deref().filter(is_taken) {
        params["sameSite"] = rule.into();
    }
    if let Some(site) = cookie.partition.as_ref().filter(|_| *secure) {
        params["partitionKey"] = json!({"topLevelSite": site, "hasCrossSiteAncestor": cookie.is_embedded});
    }
    params
}

/// One cookie of `Storage.getCookies`.
pub fn read(stored: &Value) -> Cookie {
    let mut cookie = Cookie::new(text(&stored["name"]), text(&stored["value"]), text(&stored["domain"]));
    cookie.path = text(&stored["path"]);
    cookie.secure = stored["secure"] == true;
    cookie.http_only = stored["httpOnly"] == true;
    cookie.expires = stored["expires"].as_f64().filter(|seconds| *seconds > 0.0);
    cookie.same_site = stored["sameSite"].as_str().map(String::from);
    cookie.partition = stored["partitionKey"]["topLevelSite"].as_str().map(String::from);
    cookie.is_embedded = stored["partitionKey"]["hasCrossSiteAncestor"] == true;
    cookie
}
