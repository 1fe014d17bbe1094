use std::sync::Mutex;
use std::task::{Context, Poll, Waker};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Answers every name with the next address in line, then keeps to the last.
struct Answers(Mutex<Vec<&'static str>>);

#[async_trait]
impl Resolver for Answers {
    async fn resolve(&self, _: &str) -> std::io::Result<Vec<IpAddr>> {
        let mut answers = self.0.lock().unwrap();
        let answer = if answers.len() > 1 { answers.remove(0) } else { answers[0] };
        Ok(answer.split(' ').map(|address| address.parse().unwrap()).collect())
    }
}

fn now<T>(future: impl Future<Output = T>) -> T {
    match std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("the test resolver never waits"),
    }
}

fn policy(target: &str, rules: Rules, answers: &[&'static str]) -> Result<Policy, Refusal> {
    now(Policy::for_target(&target.parse().unwrap(), &rules, Arc::new(Answers(Mutex::new(answers.to_vec())))))
}

fn public() -> Policy {
    policy("https://example.com/", Rules::default(), &["93.184.215.14"]).unwrap()
}

fn allows(policy: &Policy, url: &str) -> bool {
    policy.allows(&url.parse().unwrap()).is_ok()
}

#[test]
fn a_public_target_never_leads_to_a_private_spelling() {
    let hosts = "127.0.0.1 2130706433 0x7f.1 017700000001 0.0.0.0 [::1] [::] [::ffff:10.0.0.1] [64:ff9b::a00:1] \
                 [2002:c0a8:1::] [fd00::1] [fe80::1] 169.254.169.254 100.64.0.1 localhost LOCALHOST. a.localhost \
                 printer.local db.internal";
    for host in hosts.split_whitespace() {
        assert!(!allows(&public(), &format!("http://{host}/")), "{host}");
    }
    assert!(allows(&public(), "https://example.org/") && allows(&public(), "http://[2606:4700::1]/"));
    assert!(!allows(&public(), "file:///etc/passwd") && !allows(&public(), "ftp://example.com/"));
}

#[test]
fn a_later_dns_answer_cannot_make_a_public_target_private() {
    let policy = policy("https://example.com/", Rules::default(), &["93.184.215.14", "10.0.0.1"]).unwrap();
    assert!(matches!(now(policy.addresses("example.com")), Err(NoAddress::Refused(Refusal::Private(_)))));
}

#[test]
fn a_mixed_answer_keeps_only_its_public_addresses() {
    let policy = policy("https://example.com/", Rules::default(), &["10.0.0.1 93.184.215.14"]).unwrap();
    assert_eq!(now(policy.addresses("example.com")).unwrap(), ["93.184.215.14".parse::<IpAddr>().unwrap()]);
}

#[test]
fn a_dev_server_may_call_other_local_ports_but_not_link_local() {
    let policy = policy("http://localhost:3000/", Rules::default(), &["93.184.215.14"]).unwrap();
    assert!(allows(&policy, "http://127.0.0.1:8080/api") && allows(&policy, "https://example.com/"));
    assert!(!allows(&policy, "http://169.254.169.254/"));
}

#[test]
fn public_only_refuses_private_targets() {
    let rules = || Rules { public_only: true, ..Rules::default() };
    assert!(policy("http://localhost/", rules(), &["93.184.215.14"]).is_err());
    assert!(policy("http://intranet.example.com/", rules(), &["192.168.0.9"]).is_err());
    assert!(policy("http://example.com/", rules(), &["93.184.215.14"]).is_ok());
}

#[test]
fn offline_keeps_to_the_targets_hosts() {
    let rules = Rules { offline: true, targets: vec!["https://example.org".parse().unwrap()], ..Rules::default() };
    let policy = policy("https://example.com/", rules, &["93.184.215.14"]).unwrap();
    assert!(allows(&policy, "http://www.example.com:8080/") && allows(&policy, "https://example.org/"));
    assert!(!allows(&policy, "https://cdn.example.com/"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_spelling_of_an_address_is_judged_alike(first in prop::sample::select(vec![8u8, 10, 127, 169, 172, 192]), rest: [u8; 3]) {
        let address = Ipv4Addr::new(first, rest[0], rest[1], rest[2]);
        let number = u32::from(address);
        for host in [address.to_string(), number.to_string(), format!("{number:#x}"), format!("[::ffff:{address}]")] {
            prop_assert_eq!(allows(&public(), &format!("http://{host}/")), !is_private(address.into()));
        }
        if address.is_private() || address.is_loopback() || address.is_link_local() {
            prop_assert!(is_private(address.into()));
        }
    }
}
