//! Which servers' certificates are believed.

use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme,
};
use sitegauge_core::policy::Policy;

/// The identifier of `caIssuers`, by which a certificate says where its issuer's can be fetched.
const CA_ISSUERS: [u8; 10] = [0x06, 0x08, 0x2b, 0x06, 0x01, 0x05, 0x05, 0x07, 0x30, 0x02];

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in a third of the other provider's time"
)]
pub(crate) static CRYPTO: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| rustls::crypto::ring::default_provider().into());

/// Loading these is slow, so a run on `http:` alone never does.
static SYSTEM_ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| store(rustls_native_certs::load_native_certs().certs));

/// Whose word counts besides the user's own certificates.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Also {
    System,
    Nobody,
}

/// The certificates in a PEM or DER file. It is empty if the file holds none.
pub fn certificates_in(file: &[u8]) -> Vec<Vec<u8>> {
    let start = file.windows(5).position(|marker| marker == b"-----").unwrap_or_default();
    let in_pem = CertificateDer::pem_slice_iter(&file[start..]).filter_map(Result::ok);
    let parsed = in_pem.chain([file.to_vec().into()]).filter(|found| ParsedCertificate::try_from(found).is_ok());
    parsed.map(|found| found.to_vec()).collect()
}

/// How to connect under a policy, offering HTTP/1.1 and, if asked, HTTP/2.
pub fn client(policy: &Policy, also: Also, with_http2: bool) -> Result<ClientConfig, Error> {
    let own: Vec<_> = policy.authorities().iter().cloned().map(CertificateDer::from).collect();
    let verifier = Verifier { is_insecure: policy.is_insecure(), roots: store(own.clone()), own, also };
    let versions = ClientConfig::builder_with_provider(CRYPTO.clone()).with_safe_default_protocol_versions()?;
    let mut config = versions.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth();
    config.alpn_protocols = with_http2.then(|| b"h2".to_vec()).into_iter().chain([b"http/1.1".to_vec()]).collect();
    Ok(config)
}

/// What TLS has against a server.
pub enum Objection {
    /// It left out an intermediate certificate that browsers fetch by themselves, so visitors may get through.
    IncompleteChain,
    Other(String),
}

/// The objection that is behind an error, if TLS is its cause.
pub fn objection(error: &(dyn std::error::Error + 'static)) -> Option<Objection> {
    match error.downcast_ref::<Error>() {
        Some(Error::InvalidCertificate(CertificateError::Other(other))) if other.0.is::<IncompleteChain>() => {
            Some(Objection::IncompleteChain)
        }
        Some(error) => Some(Objection::Other(error.to_string())),
        // An I/O error hides what it wraps from `source`.
        None => match error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
            Some(inner) => objection(inner),
            None => objection(error.source()?),
        },
    }
}

#[derive(Debug)]
struct IncompleteChain;

impl std::fmt::Display for IncompleteChain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an intermediate certificate is missing")
    }
}

impl std::error::Error for IncompleteChain {}

fn store(certificates: Vec<CertificateDer<'static>>) -> RootCertStore {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(certificates);
    store
}

#[derive(Debug)]
struct Verifier {
    is_insecure: bool,
    own: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    also: Also,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.is_insecure {
            return Ok(ServerCertVerified::assertion());
        }
        let parsed = ParsedCertificate::try_from(leaf)?;
        let algorithms = CRYPTO.signature_verification_algorithms.all;
        let chains_to =
            |roots| verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, algorithms);
        let unknown = || Error::from(CertificateError::UnknownIssuer);
        // `openssl req -x509` makes a server's certificate its own authority, which no chain may start with.
        let mut chained = if self.own.contains(leaf) { Ok(()) } else { chains_to(&self.roots) };
        if chained == Err(unknown()) && self.also == Also::System {
            chained = chains_to(&SYSTEM_ROOTS);
        }
        let last = intermediates.last().unwrap_or(leaf);
        if chained == Err(unknown()) && last.windows(CA_ISSUERS.len()).any(|bytes| bytes == CA_ISSUERS) {
            chained = Err(CertificateError::Other(OtherError(Arc::new(IncompleteChain))).into());
        }
        verify_server_name(&parsed, name).and(chained).map(|()| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self.is_insecure {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => verify_tls12_signature(message, certificate, signed, &CRYPTO.signature_verification_algorithms),
        }
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        match self.is_insecure {
            true => Ok(HandshakeSignatureValid::assertion()),
            false => verify_tls13_signature(message, certificate, signed, &CRYPTO.signature_verification_algorithms),
        }
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
