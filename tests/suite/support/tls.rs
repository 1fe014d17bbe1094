//! One page over HTTPS, with a certificate that nobody vouches for.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::sync::Arc;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub struct TlsSite {
    pub url: String,
}

impl TlsSite {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, which a test on loopback does not need")]
    pub fn new(body: &str) -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let config = Arc::new(
            ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(vec![made.cert.der().clone()], key.into())
                .unwrap(),
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap());
        let answer = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let (mut stream, answer) =
                    (StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), connection), answer.clone());
                std::thread::spawn(move || {
                    stream.read(&mut [0; 8192]).and_then(|_| stream.write_all(answer.as_bytes()))
                });
            }
        });
        Self { url }
    }
}
