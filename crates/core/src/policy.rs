//! Where traffic may go. Both engines ask this one policy about every request and every connection.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use ipnet::IpNet;
use url::{Host, Url};

/// Ranges that IANA's special-purpose registries mark as not globally reachable, and multicast.
static PRIVATE_RANGES: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
     192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
     ::/96 64:ff9b:1::/48 100::/64 2001::/32 2001:db8::/32 fc00::/7 fe80::/10 fec0::/10 ff00::/8"
        .split_whitespace()
        .filter_map(|range| range.parse().ok())
        .collect()
});
const PRIVATE_SUFFIXES: [&str; 4] = ["localhost", "local", "internal", "home.arpa"];

/// Turns a host name into addresses.
#[async_trait]
pub trait Resolver: Send + Sync {
    /// All addresses of a host name.
    async fn resolve(&self, host: &str) -> std::io::Result<Vec<IpAddr>>;
}

/// Why an address may not be contacted.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The address has this scheme, which is not the web's.
    #[error("only http and https are allowed, not {0}:")]
    Scheme(String),
    /// This host is outside, and the run is offline.
    #[error("{0} is not a target's host, and the run is offline")]
    Offline(String),
    /// This host is on a private network.
    #[error("{0} is a private address")]
    Private(String),
}

/// Why a host gave no address to connect to.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NoAddress {
    /// The policy forbids it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// Its name could not be looked up.
    #[error("the name {0} was not found")]
    Unresolved(String),
}

/// The user's traffic settings for a whole run.
#[derive(Debug, Clone, Default)]
pub struct Rules {
    /// Only the targets' own hosts may be reached.
    pub offline: bool,
    /// No private address may be reached.
    pub public_only: bool,
    /// Certificates are not checked.
    pub insecure: bool,
    /// Further certificates to believe, in DER.
    pub authorities: Vec<Vec<u8>>,
    /// An HTTP proxy for all hosts but this machine.
    pub proxy: Option<Url>,
    /// Every target of the run: the hosts that an offline run may contact.
    pub targets: Vec<Url>,
}

/// What may be contacted on behalf of one target.
#[derive(Clone)]
pub struct Policy {
    /// The hosts of an offline run; `None` when any host may be contacted.
    only_hosts: Option<Arc<[String]>>,
    target_host: String,
    target_is_private: bool,
    insecure: bool,
    authorities: Arc<[Vec<u8>]>,
    proxy: Option<Url>,
    resolver: Arc<dyn Resolver>,
    #[doc(hidden)]
    pub pace: Arc<crate::pace::Pace>,
}

/// Looks names up as the operating system does.
pub struct SystemResolver;

#[async_trait]
impl Resolver for SystemResolver {
    async fn resolve(&self, host: &str) -> std::io::Result<Vec<IpAddr>> {
        Ok(tokio::net::lookup_host((host, 0)).await?.map(|address| address.ip()).collect())
    }
}

impl Policy {
    /// The policy that a job has by default: any public host may be contacted, and private ones only if `target` is
    /// private itself.
    pub async fn new(target: &Url) -> Result<Self, Refusal> {
        Self::for_target(target, &Rules::default(), Arc::new(SystemResolver)).await
    }

    /// A policy under which only the host of `target` may be contacted.
    pub async fn offline(target: &Url) -> Result<Self, Refusal> {
        Self::for_target(target, &Rules { offline: true, ..Rules::default() }, Arc::new(SystemResolver)).await
    }

    /// The policy for `target`. Whether it is public is decided here, once, so a later DNS answer cannot change it.
    #[doc(hidden)]
    pub async fn for_target(target: &Url, rules: &Rules, resolver: Arc<dyn Resolver>) -> Result<Self, Refusal> {
        let host = target.host_str().ok_or_else(|| Refusal::Scheme(target.scheme().into()))?;
        let target_is_private = match literal_address(host) {
            Some(address) => is_private(address),
            None if is_private_name(host) => true,
            None => resolver.resolve(host).await.is_ok_and(|all| !all.is_empty() && all.into_iter().all(is_private)),
        };
        if target_is_private && rules.public_only {
            return Err(Refusal::Private(host.into()));
        }
        let hosts = rules.targets.iter().filter_map(Url::host_str).chain([host]).map(plain_host);
        let only_hosts = rules.offline.then(|| hosts.collect::<std::collections::BTreeSet<_>>().into_iter().collect());
        let policy = Self {
            only_hosts,
            target_host: plain_host(host),
            target_is_private,
            insecure: rules.insecure,
            authorities: rules.authorities.as_slice().into(),
            proxy: rules.proxy.clone(),
            resolver,
            pace: Arc::default(),
        };
        policy.allows(target)?;
        Ok(policy)
    }

    /// Judges all that can be told without DNS. Connect only to what [`Policy::addresses`] returns.
    pub fn allows(&self, url: &Url) -> Result<(), Refusal> {
        match url.host_str().filter(|_| crate::site::is_web(url)) {
            Some(host) => self.allows_host(host),
            None => Err(Refusal::Scheme(url.scheme().into())),
        }
    }

    /// The addresses of `host` that may be connected to.
    pub async fn addresses(&self, host: &str) -> Result<Vec<IpAddr>, NoAddress> {
        self.allows_host(host)?;
        let mut addresses = match literal_address(host) {
            Some(address) => vec![address],
            None if is_under(host, "localhost") => vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()],
            None => {
                let resolved = self.resolver.resolve(host).await;
                resolved.inspect_err(|error| _ = crate::shortage::report(error)).unwrap_or_default()
            }
        };
        if addresses.is_empty() {
            return Err(NoAddress::Unresolved(host.into()));
        }
        addresses.retain(|address| self.allows_address(host, *address));
        if addresses.is_empty() { Err(Refusal::Private(host.into()).into()) } else { Ok(addresses) }
    }

    /// Whether the user asked for certificates not to be verified.
    pub fn is_insecure(&self) -> bool {
        self.insecure
    }

    /// The certificates that the user vouches for, in DER.
    pub fn authorities(&self) -> &[Vec<u8>] {
        &self.authorities
    }

    /// The HTTP proxy that the user named, unless `host` is this machine. The proxy looks the name up, so
    /// [`NoAddress::Unresolved`] does not count for such a host.
    pub fn proxy_for(&self, host: &str) -> Option<&Url> {
        let is_here = is_under(host, "localhost") || literal_address(host).is_some_and(|address| address.is_loopback());
        self.proxy.as_ref().filter(|_| !is_here)
    }

    fn allows_host(&self, host: &str) -> Result<(), Refusal> {
        if self.only_hosts.as_ref().is_some_and(|hosts| !hosts.contains(&plain_host(host))) {
            return Err(Refusal::Offline(host.into()));
        }
        let allowed = match literal_address(host) {
            Some(address) => self.allows_address(host, address),
            None => self.target_is_private || !is_private_name(host),
        };
        if allowed { Ok(()) } else { Err(Refusal::Private(host.into())) }
    }

    fn allows_address(&self, host: &str, address: IpAddr) -> bool {
        // Cloud metadata services sit on link-local addresses: not even a dev server may lead there.
        let link_local = match embedded_ipv4(address) {
            IpAddr::V4(address) => address.is_link_local(),
            IpAddr::V6(address) => address.is_unicast_link_local(),
        };
        !is_private(address) || (self.target_is_private && (!link_local || plain_host(host) == self.target_host))
    }
}

/// Whether the address is loopback, private, link-local or otherwise not on the public internet.
pub fn is_private(address: IpAddr) -> bool {
    let address = embedded_ipv4(address);
    PRIVATE_RANGES.iter().any(|range| range.contains(&address))
}

/// The IPv4 address inside a mapped, NAT64 or 6to4 address.
fn embedded_ipv4(address: IpAddr) -> IpAddr {
    let IpAddr::V6(six) = address else { return address };
    match six.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into()
        }
        _ => address,
    }
}

/// Reads an address in any spelling that a browser accepts, such as `0x7f.1` or `2130706433`.
fn literal_address(host: &str) -> Option<IpAddr> {
    match Host::parse(host) {
        Ok(Host::Ipv4(address)) => Some(address.into()),
        Ok(Host::Ipv6(address)) => Some(address.into()),
        _ => host.parse().ok(),
    }
}

fn is_private_name(host: &str) -> bool {
    PRIVATE_SUFFIXES.iter().any(|suffix| is_under(host, suffix))
}

fn is_under(host: &str, suffix: &str) -> bool {
    plain_host(host).strip_suffix(suffix).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// One spelling for each host. `www.` is the same host, since so many sites redirect to or from it.
fn plain_host(host: &str) -> String {
    match literal_address(host) {
        Some(address) => address.to_string(),
        None => host.to_lowercase().trim_end_matches('.').trim_start_matches("www.").into(),
    }
}

#[cfg(test)]
mod tests;
