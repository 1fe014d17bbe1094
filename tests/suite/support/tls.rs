//! One page over HTTPS, with a certificate that the system does not know.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, CustomExtension, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub struct TlsSite {
    pub url: String,
    pub port: u16,
    /// What makes it believed, in DER.
    pub authority: Vec<u8>,
}

/// Who has signed the certificate. The server sends only its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Signer {
    Itself,
    PrivateAuthority,
    /// An authority that the certificate says where to fetch.
    NamedAuthority,
}

impl TlsSite {
    pub fn new(body: &str) -> Self {
        Self::signed_by(Signer::Itself, body)
    }

    /// It is valid for 127.0.0.1 and `shop.test`. `/worker.js` is an empty script.
    pub fn signed_by(signer: Signer, body: &str) -> Self {
        let (config, authority) = Self::identity(signer);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, page) = (listener.local_addr().unwrap().port(), Arc::<str>::from(body));
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), connection);
                let page = page.clone();
                std::thread::spawn(move || {
                    let mut request = [0; 8192];
                    let length = stream.read(&mut request)?;
                    let is_script = request[..length].starts_with(b"GET /worker.js");
                    let (kind, body) = if is_script { ("javascript", "") } else { ("html", &*page) };
                    let head =
                        format!("Content-Type: text/{kind}\r\nConnection: close\r\nContent-Length: {}", body.len());
                    stream.write_all(format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}").as_bytes())
                });
            }
        });
        Self { url: format!("https://127.0.0.1:{port}/"), port, authority }
    }

    /// The whole of another site, its WebSockets too, under a private authority's certificate.
    pub fn in_front_of(site: &super::Site) -> Self {
        let (config, authority) = Self::identity(Signer::PrivateAuthority);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let behind = ("127.0.0.1", site.port);
        let serving = async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            while let Ok((connection, _)) = listener.accept().await {
                let accepted = tokio_rustls::TlsAcceptor::from(config.clone()).accept(connection);
                tokio::spawn(async move {
                    let mut site = tokio::net::TcpStream::connect(behind).await?;
                    tokio::io::copy_bidirectional(&mut accepted.await?, &mut site).await
                });
            }
        };
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serving)
        });
        Self { url: format!("https://127.0.0.1:{port}/"), port, authority }
    }

    /// A server's settings, and the certificate that makes it believed.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, which a test on loopback does not need")]
    fn identity(signer: Signer) -> (Arc<ServerConfig>, Vec<u8>) {
        let mut own = CertificateParams::new(["127.0.0.1".into(), "shop.test".into()]).unwrap();
        let (key, mut root) = (KeyPair::generate().unwrap(), CertificateParams::default());
        root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        root.distinguished_name.push(DnType::CommonName, "Test authority");
        let root = CertifiedIssuer::self_signed(root, KeyPair::generate().unwrap()).unwrap();
        if signer == Signer::NamedAuthority {
            let access = b"\x30\x1f\x30\x1d\x06\x08\x2b\x06\x01\x05\x05\x07\x30\x02\x86\x11http://ca.invalid";
            own.custom_extensions.push(CustomExtension::from_oid_content(&[1, 3, 6, 1, 5, 5, 7, 1, 1], access.into()));
        }
        let certificate =
            if signer == Signer::Itself { own.self_signed(&key) } else { own.signed_by(&key, &root) }.unwrap();
        let authority = if signer == Signer::Itself { certificate.der() } else { root.der() }.to_vec();
        let config = Arc::new(
            ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(vec![certificate.der().clone()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())
                .unwrap(),
        );
        (config, authority)
    }
}
