//! A company's network, and servers that browsers get on with: private authorities, proxies and large headers.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use crate::support::{Audited, Signer, Site, TlsSite, audit, job};

const TEXT: &str = "<h1>Allotments</h1><p>Plots for rent</p>";
/// It shows its text only once a service worker is registered.
const WITH_WORKER: &str = "<h1>Allotments</h1><script>navigator.serviceWorker.register('/worker.js')\
                           .then(() => document.body.append('Registered'))</script>";

fn load(url: &str, engine: &str, flags: &[&str]) -> Audited {
    Audited(job(&[&["audit", url, "--engine", engine, "--only", "page.load"], flags].concat()).json())
}

fn saved(bytes: &[u8]) -> tempfile::TempPath {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&file, bytes).unwrap();
    file
}

#[test]
fn a_private_authority_is_believed_for_its_own_servers_and_names_alone() {
    let [site, stranger] = [(); 2].map(|()| TlsSite::signed_by(Signer::PrivateAuthority, TEXT));
    let pem = format!(
        "\u{feff}Our authority\r\n-----BEGIN CERTIFICATE-----\r\n{}\r\n-----END CERTIFICATE-----\r\n",
        BASE64_STANDARD.encode(&site.authority)
    );
    for (engine, file) in [("cdp", saved(pem.as_bytes())), ("http", saved(&site.authority))] {
        let flags = ["--ca-cert", file.to_str().unwrap()];
        load(&site.url, engine, &[]).expect("page.load", "fail");
        load(&site.url, engine, &flags).expect("page.load", "pass");
        load(&stranger.url, engine, &flags).expect("page.load", "fail");
        load(&site.url.replace("127.0.0.1", "localhost"), engine, &flags).expect("page.load", "fail");
    }
    let run = job(&["audit", &site.url, "--ca-cert", saved(b"key").to_str().unwrap()]);
    assert!(run.exit == 2 && run.stderr.contains("holds no certificate"), "{}", run.stderr);
}

#[test]
fn a_service_worker_registers_on_a_server_that_the_user_vouches_for() {
    let site = TlsSite::new(WITH_WORKER);
    let file = saved(&site.authority);
    for flag in ["--insecure".into(), format!("--ca-cert={}", file.display())] {
        audit(&site.url, "page.ready,page.script-error", &[&flag, "--wait-for", "Registered"])
            .expect("page.ready", "pass")
            .expect("page.script-error", "pass");
    }
}

#[test]
fn a_link_is_judged_as_a_browser_would() {
    let many: serde_json::Map<_, _> = (0..150).map(|index| (format!("x-part-{index}"), json!("1"))).collect();
    let [incomplete, unknown] = [Signer::NamedAuthority, Signer::Itself].map(|signer| TlsSite::signed_by(signer, TEXT));
    let links = format!(
        "<a id=many href=/many>A</a><a id=long href=/long>B</a><a id=gone href=/gone>C</a><a id=wall href=/wall>D</a>
         <a id=incomplete href={}>E</a><a id=unknown href={}>F</a>",
        incomplete.url, unknown.url
    );
    let marked = |status: u16| json!({"status": status, "headers": {"x-datadome": "protected"}});
    let site = Site::new(
        None,
        json!({
            "/": Site::page(&links), "/gone": marked(404), "/wall": marked(403),
            "/many": {"body": TEXT, "headers": many}, "/long": {"body": TEXT, "headers": {"x-policy": "a".repeat(60_000)}},
        }),
    );
    audit(&site.url("/"), "link.status", &[])
        .expect("link.status", "many=pass long=pass gone=fail wall=skip incomplete=skip unknown=fail");
}

#[test]
fn a_large_header_is_read_over_http_2_too() {
    let folder = tempfile::tempdir().unwrap();
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let pem =
        |name, der: &[u8]| format!("-----BEGIN {name}-----\n{}\n-----END {name}-----", BASE64_STANDARD.encode(der));
    let server = "const [cert, key] = JSON.parse(process.argv[1]);
        const server = require('http2').createSecureServer({ cert, key }, (_, answer) =>
          answer.writeHead(200, { 'content-type': 'text/html', 'x-policy': 'a'.repeat(30000) }).end('<h1>Plots</h1>'));
        server.listen(0, '127.0.0.1', () => console.log(`https://127.0.0.1:${server.address().port}/`))";
    let keys = json!([pem("CERTIFICATE", made.cert.der()), pem("PRIVATE KEY", &made.signing_key.serialize_der())]);
    std::fs::write(
        folder.path().join("server.js"),
        server.replace("process.argv[1]", &format!("{:?}", keys.to_string())),
    )
    .unwrap();
    let start = format!("node \"{}\"", folder.path().join("server.js").display());
    for engine in ["http", "cdp"] {
        load("/", engine, &["--start", &start, "--insecure"]).expect("page.load", "pass");
    }
}

/// A proxy that knows `shop.test` as this machine, wants a login, tunnels only to one port, and logs each first line.
fn company_proxy(secure_port: u16) -> (u16, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, log) = (listener.local_addr().unwrap().port(), Arc::<Mutex<Vec<String>>>::default());
    let written = log.clone();
    let serve = move |mut client: TcpStream| {
        let mut reader = BufReader::new(client.try_clone()?);
        let lines = (&mut reader).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let first = head.first().cloned().unwrap_or_default();
        written.lock().unwrap().push(first.clone());
        let asked = first.split_once("shop.test:").map_or("", |parts| parts.1);
        let port: u16 = asked.split(['/', ' ']).next().and_then(|port| port.parse().ok()).unwrap_or_default();
        let is_tunnel = first.starts_with("CONNECT");
        if !head.iter().any(|line| line.ends_with(&BASE64_STANDARD.encode("me:p@ss"))) {
            return client.write_all(b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        } else if port == 0 || (is_tunnel && port != secure_port) {
            return client.write_all(b"HTTP/1.1 403 No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
        }
        let mut server = TcpStream::connect(("127.0.0.1", port))?;
        match is_tunnel {
            true => client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?,
            false => server.write_all(format!("{first}\r\nHost: shop.test\r\nConnection: close\r\n\r\n").as_bytes())?,
        }
        let mut to_server = server.try_clone()?;
        std::thread::spawn(move || std::io::copy(&mut reader, &mut to_server));
        std::io::copy(&mut server, &mut client)?;
        client.shutdown(std::net::Shutdown::Both)
    };
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let serve = serve.clone();
            std::thread::spawn(move || serve(client));
        }
    });
    (port, log)
}

/// No name is known here, as on a network where only the proxy can look names up.
struct NoNames;

#[sitegauge::async_trait]
impl sitegauge::engine::Resolver for NoNames {
    async fn resolve(&self, _: &str) -> std::io::Result<Vec<std::net::IpAddr>> {
        Ok(Vec::new())
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_proxy_carries_pages_and_links_and_its_refusal_is_not_the_sites_failure() {
    let secure = TlsSite::signed_by(Signer::PrivateAuthority, TEXT);
    let plain = Site::with_body(&format!(
        "{TEXT}<a id=secure href=https://shop.test:{}/>A</a><a id=gone href=/gone>B</a>
         <a id=barred href=https://shop.test:1/>C</a><a id=private href=http://10.0.0.1/>D</a>",
        secure.port
    ));
    let ((port, log), authority) = (company_proxy(secure.port), saved(&secure.authority));
    let run = async |target: &str, login: &str| {
        let options = sitegauge::Options::new().engine(sitegauge::EngineChoice::Cdp).resolver(Arc::new(NoNames));
        let options = options.ca_cert(&*authority).proxy(format!("{login}@127.0.0.1:{port}"));
        let audit = sitegauge::Audit::new().target(target).only("page.load").only("link.status").options(options);
        Audited(serde_json::to_value(audit.run().await.unwrap()).unwrap())
    };
    let [plain_url, secure_url] =
        [format!("http://shop.test:{}/", plain.port), format!("https://shop.test:{}/", secure.port)];
    run(&plain_url, "me:p%40ss").await.expect("link.status", "secure=pass gone=fail barred=skip private=skip");
    run(&secure_url, "me:p%40ss").await.expect("page.load", "pass");
    assert!(log.lock().unwrap().iter().all(|line| !line.contains("10.0.0.1")));
    for target in [&plain_url, &secure_url] {
        let report = run(target, "me:wrong").await.0;
        let text = report.to_string();
        assert!(report["counts"]["fail"] == 0 && report["complete"] == false, "{text}");
        assert!(text.contains("407") && !text.contains("wrong"), "{text}");
    }
}
