//! Stands between a browser and a server: one that only the user vouches for, or one whose WebSocket must be read.
//!
//! A browser cannot be given an authority for one run, and its switch to ignore errors does not reach service workers.
//! So the server is verified here, and the browser is answered under a key that it was told to trust. That key is made
//! anew in each process and never leaves its memory.

use std::io;
use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rcgen::{CertifiedKey, KeyPair, PublicKeyData};
use rustls::ServerConfig;
use rustls::pki_types::{PrivatePkcs8KeyDer, ServerName};
use sitegauge_core::policy::Policy;
use tokio::net::TcpStream;
use tokio_rustls::{TlsAcceptor, TlsConnector, client, server};

use crate::trust::{self, Also, CRYPTO};

static IDENTITY: LazyLock<Option<CertifiedKey<KeyPair>>> =
    LazyLock::new(|| rcgen::generate_simple_self_signed(["sitegauge.invalid".into()]).ok());

/// The Base64 SHA-256 of the public key that a browser must trust.
pub fn fingerprint() -> Option<String> {
    let key = IDENTITY.as_ref()?.signing_key.subject_public_key_info();
    Some(BASE64_STANDARD.encode(ring::digest::digest(&ring::digest::SHA256, &key)))
}

/// Whether the user vouches for any server at all.
pub fn is_wanted(policy: &Policy) -> bool {
    policy.is_insecure() || !policy.authorities().is_empty()
}

/// Shakes hands with a server. It fails unless the user, or whoever `also` counts, vouches for it.
pub async fn to_server(
    server: TcpStream,
    host: &str,
    policy: &Policy,
    also: Also,
    with_http2: bool,
) -> io::Result<client::TlsStream<TcpStream>> {
    let config = trust::client(policy, also, with_http2).map_err(io::Error::other)?;
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    TlsConnector::from(Arc::new(config)).connect(name, server).await
}

/// Shakes hands with the browser, on the protocol that the server has chosen.
pub async fn to_browser(
    browser: TcpStream,
    server: &client::TlsStream<TcpStream>,
) -> io::Result<server::TlsStream<TcpStream>> {
    let CertifiedKey { cert, signing_key } = IDENTITY.as_ref().ok_or(io::ErrorKind::Unsupported)?;
    let key = PrivatePkcs8KeyDer::from(signing_key.serialize_der());
    let mut config = ServerConfig::builder_with_provider(CRYPTO.clone())
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(vec![cert.der().clone()], key.into()))
        .map_err(io::Error::other)?;
    config.alpn_protocols.extend(server.get_ref().1.alpn_protocol().map(<[u8]>::to_vec));
    TlsAcceptor::from(Arc::new(config)).accept(browser).await
}
