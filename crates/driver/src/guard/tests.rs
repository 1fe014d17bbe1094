use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use sitegauge_core::policy::{Policy, Rules, SystemResolver};
use sitegauge_core::safety::Safety;

use super::*;

const TARGET: &str = "http://127.0.0.1:3000/";
const JSON: &str = "application/json";

fn page(safety: Safety) -> PageRequest {
    let url: Url = TARGET.parse().unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let policy = runtime.block_on(Policy::for_target(&url, &Rules::default(), Arc::new(SystemResolver))).unwrap();
    let mut page = PageRequest::new(url, policy);
    page.safety = Arc::new(safety);
    page
}

fn allowing(pattern: &str) -> PageRequest {
    page(Safety { reads: vec![pattern.parse().unwrap()], ..Safety::default() })
}

/// From `METHOD address body`.
fn request(line: &str) -> Outgoing {
    let mut parts = line.splitn(3, ' ');
    let kind = if line.starts_with(MESSAGE) { ResourceKind::Socket } else { ResourceKind::Fetch };
    Outgoing {
        id: None,
        method: parts.next().unwrap().into(),
        url: Url::parse(TARGET).unwrap().join(parts.next().unwrap()).unwrap(),
        body: parts.next().unwrap_or_default().into(),
        kind,
        headers: vec![("Content-Type".into(), JSON.into())],
        from: Sender::Page,
    }
}

fn typed(content_type: &str, line: &str) -> Outgoing {
    Outgoing { headers: vec![("Content-Type".into(), content_type.into())], ..request(line) }
}

fn plain_guard() -> Guard {
    Guard::staying(Some(Arc::default()))
}

fn situation<'a>(page: &'a PageRequest, guard: Option<&'a Guard>) -> Situation<'a> {
    let is_loading = guard.is_none();
    Situation {
        page,
        is_named: true,
        is_loading,
        guard,
        is_repeat: false,
        has_submitted: false,
        may_renew: false,
        refusal: None,
    }
}

fn fate_in(request: &Outgoing, situation: Situation<'_>) -> Fate {
    decide(&Reading::of(request, situation.page), situation)
}

fn fate(request: &Outgoing, page: &PageRequest, guard: &Guard) -> Fate {
    fate_in(request, situation(page, Some(guard)))
}

fn fate_on_found_page(request: &Outgoing, page: &PageRequest) -> Fate {
    fate_in(request, Situation { is_named: false, ..situation(page, None) })
}

#[track_caller]
fn expect(page: &PageRequest, guard: &Guard, expected: Fate, lines: &[&str]) {
    for line in lines {
        assert_eq!(fate(&request(line), page, guard), expected, "{line}");
    }
}

#[test]
fn reads_are_sent() {
    let lines = [
        "GET /api/plots",
        "OPTIONS /api/plots",
        r#"QUERY /api/plots {"size": "large"}"#,
        r#"POST /graphql {"id": "Plots", "query": "query Plots { a }"}"#,
        "POST /socket.io/?EIO=4&transport=polling 3",
        "GET /search?query=mutation",
        "GET /graphql?query={plots{id}}",
        r#"GET /graphql?extensions={"persistedQuery":{"sha256Hash":"ab"}}"#,
        r#"POST /graphql {"query": "{ plots { id } }", "operationName": null, "variables": {}}"#,
        r#"POST /graphql {"query": "query Q($a: Int = 1) { p(note: \"mutation {\") { ...F } } fragment F on P { id }"}"#,
        r#"POST /graphql {"query": "query A { a } mutation B { b }", "operationName": "A"}"#,
        r#"POST /graphql [{"query": "{ a }"}, {"query": "query { b }"}]"#,
    ];
    let (page, guard) = (page(Safety::default()), plain_guard());
    expect(&page, &guard, Fate::Send, &lines);
    assert_eq!(fate(&typed("application/graphql", "POST /graphql { a }"), &page, &guard), Fate::Send);
    let form = typed("application/x-www-form-urlencoded", "POST /graphql query=%7Ba%7D&variables=%7B%7D");
    assert_eq!(fate(&form, &page, &guard), Fate::Send);
}

#[test]
fn whatever_may_write_is_held() {
    let lines = [
        "POST /api/plots",
        "DELETE /api/plots/1",
        "GET /api/plots/1/delete",
        "GET /graphql?query=mutation{claim}",
        "POST /graphql []",
        r#"QUERY /graphql {"query": "mutation { b }"}"#,
        r#"POST /graphql {"id": "5e1f", "query": "query Plots { a }"}"#,
        r#"PUT /saved {"query": "{ a }"}"#,
        r#"POST /saved {"query": "{ a }", "title": "Mine"}"#,
        r#"POST /search {"query": "roses"}"#,
        r#"POST /graphql {"query": "{ a"}"#,
        r#"POST /graphql {"query": "subscription { a }"}"#,
        r#"POST /graphql {"query": "mutation { b }", "query": "{ a }"}"#,
        r#"POST /graphql {"query": "query A { a } mutation B { b }"}"#,
        r#"POST /graphql?operationName=B {"query": "query A { a } mutation B { b }", "operationName": "A"}"#,
        r#"POST /graphql?query=mutation{b} {"query": "{ a }"}"#,
        r#"POST /graphql {"operationName": "A", "extensions": {"persistedQuery": {"sha256Hash": "ab"}}}"#,
    ];
    expect(&page(Safety::default()), &plain_guard(), Fate::Hold, &lines);
}

#[test]
fn an_allowed_request_is_sent_unless_it_is_plainly_a_write() {
    let guard = plain_guard();
    expect(
        &allowing("POST /api/*"),
        &guard,
        Fate::Send,
        &[
            "POST /api/list",
            r#"POST /api/plot {"id": 7}"#,
            r#"POST /api/search {"topic": "mutation in beans", "when": {"from": 2031}}"#,
        ],
    );
    let writes = [
        "PUT /api/list",
        "POST /api/1/delete",
        r#"POST /api/graphql {"query": "mutation { b }"}"#,
        r#"POST /api/any {"job": {"text": "mutation { b }"}}"#,
    ];
    expect(&allowing("POST /api/*"), &guard, Fate::Hold, &writes);
    expect(&allowing("POST /checkout/*"), &guard, Fate::Send, &["POST /checkout/quote"]);
}

#[test]
fn where_operations_share_an_address_only_the_one_that_is_named_is_sent() {
    let action = |id: &str| Outgoing { headers: vec![("Next-Action".into(), id.into())], ..request("POST /plots []") };
    let field = |id: &str| {
        format!("POST /plots --b\r\nContent-Disposition: form-data; name=\"$ACTION_ID_{id}\"\r\n\r\n\r\n--b--")
    };
    let mut pairs = vec![
        (action("40a7"), action("403b")),
        (
            typed("multipart/form-data; boundary=b", &field("40a7")),
            typed("multipart/form-data; boundary=b", &field("403b")),
        ),
    ];
    for line in [
        r#"POST /graphql {"operationName": "A", "extensions": {"persistedQuery": {"sha256Hash": "ID"}}}"#,
        r#"POST /api {"id": "ID", "variables": {}}"#,
        r#"POST /api {"operationName": "ID", "variables": {}}"#,
        r#"POST /graphql {"hash": "ID"}"#,
        "POST /api doc_id=ID&variables=%7B%7D",
        r#"POST /rpc {"jsonrpc": "2.0", "method": "ID", "id": 1}"#,
        "POST /admin-ajax.php action=ID",
        "POST /plots?/ID",
        r#"POST /livewire/update {"components": [{"snapshot": "{}", "calls": [{"method": "ID"}]}]}"#,
        r#"MESSAGE /live ["1", "2", "lv:plots", "event", {"event": "ID"}]"#,
        "MESSAGE /live show 'ID' *",
    ] {
        pairs.push((request(&line.replace("ID", "list")), request(&line.replace("ID", "take"))));
    }
    let guard = plain_guard();
    for (read, write) in pairs {
        let plain = page(Safety::default());
        let [held] = &Reading::of(&read, &plain).as_held(&plain.url)[..] else { panic!("{read:?}") };
        assert!(!held.pattern().contains(['\'', '*']), "{held:?}");
        let fates = |pattern: &str| [&read, &write].map(|request| fate(request, &allowing(pattern), &guard));
        assert_eq!(fates(&held.pattern()), [Fate::Send, Fate::Hold], "{held:?}");
        assert_eq!(fates(&format!("{} {}", held.method, held.path)), [Fate::Hold, Fate::Hold], "{held:?}");
        assert_eq!(fates("* *"), [Fate::Hold, Fate::Hold], "{held:?}");
    }
    let batch = |second: &str| request(&format!(r#"POST /graphql [{{"id": "getA"}}, {{"id": "{second}"}}]"#));
    let fates =
        ["getB", "setB", "getAndDelete"].map(|second| fate(&batch(second), &allowing("POST /graphql#get*"), &guard));
    assert_eq!(fates, [Fate::Send, Fate::Hold, Fate::Hold]);
}

#[test]
fn a_session_is_renewed_only_by_the_page_whose_turn_it_is() {
    let (page, guard) = (page(Safety::default()), plain_guard());
    for (line, may_renew, expected) in [
        ("POST /oauth/token grant_type=refresh_token&refresh_token=a", true, Fate::Send),
        ("POST /api/auth/refresh", true, Fate::Send),
        ("POST /api/auth/refresh", false, Fate::Hold),
        ("POST /api/feeds/refresh", true, Fate::Hold),
        ("POST /api/subscription/renew", true, Fate::Hold),
        (r#"POST /auth/logout {"refreshToken": "a"}"#, true, Fate::Hold),
        (r#"POST /oauth/revoke {"refresh_token": "a"}"#, true, Fate::Hold),
    ] {
        assert_eq!(
            fate_in(&request(line), Situation { may_renew, ..situation(&page, Some(&guard)) }),
            expected,
            "{line}"
        );
    }
}

#[test]
fn writes_that_are_let_through_go_to_the_target_alone_and_the_words_hold() {
    let writable = page(Safety { writable: Some(Url::parse(TARGET).unwrap().origin()), ..Safety::default() });
    expect(&writable, &plain_guard(), Fate::Send, &["PUT /api/star"]);
    expect(&writable, &plain_guard(), Fate::Hold, &["PUT http://127.0.0.1:4000/api/star", "POST /plots/1/delete"]);
    let mut writing = plain_guard();
    writing.send_writes = true;
    expect(&page(Safety::default()), &writing, Fate::Send, &["POST /session", "POST http://127.0.0.1:4000/session"]);
    expect(&page(Safety::default()), &writing, Fate::Hold, &["POST https://example.com/session"]);
}

#[test]
fn a_reload_sends_what_the_first_load_did_and_no_more() {
    let (page, guard, post) = (page(Safety::default()), plain_guard(), request("POST /api/list"));
    for (is_loading, is_repeat, expected) in
        [(true, true, Fate::Send), (true, false, Fate::Hold), (false, true, Fate::Hold)]
    {
        assert_eq!(fate_in(&post, Situation { is_loading, is_repeat, ..situation(&page, Some(&guard)) }), expected);
    }
}

#[test]
fn a_page_that_was_not_named_loads_with_reads_and_with_what_named_pages_sent() {
    let page = page(Safety::default());
    let form = Outgoing { kind: ResourceKind::Document, ..request("POST /invite/1") };
    let mutation = |field: &str| request(&format!(r#"POST /graphql {{"query": "mutation {{ {field} }}"}}"#));
    let lines = [
        "POST /api/list",
        r#"POST /graphql {"id": "5e1f"}"#,
        "MESSAGE /live/4711/socket run",
        "PUT /seen",
        "DELETE /draft",
        "POST /plots/1 _method=delete",
        "GET /api/logout",
        "POST /orders/5/cancel",
    ];
    for action in lines.map(request).into_iter().chain([form, mutation("refresh")]) {
        assert_eq!(fate_in(&action, situation(&page, None)), Fate::Send, "{action:?}");
        assert_eq!(fate_on_found_page(&action, &page), Fate::Hold, "{action:?}");
        Reading::of(&action, &page).routines().into_iter().for_each(|kind| page.safety.ledger.add_routine(kind));
        assert_eq!(fate_on_found_page(&action, &page), Fate::Send, "{action:?}");
    }
    assert_eq!(fate_on_found_page(&mutation("claim"), &page), Fate::Hold);
    for (line, expected) in [
        ("POST /api/seen", Fate::Hold),
        (r#"POST /graphql {"id": "c1a1"}"#, Fate::Hold),
        (r#"POST /graphql {"query": "{ a }"}"#, Fate::Send),
        ("MESSAGE /live/815/socket anything", Fate::Send),
        ("MESSAGE /chat seen", Fate::Hold),
        (r#"MESSAGE /chat {"type": "join"}"#, Fate::Send),
    ] {
        assert_eq!(fate_on_found_page(&request(line), &page), expected, "{line}");
    }
}

#[test]
fn even_a_named_page_does_not_redirect_to_an_action_or_prefetch_one() {
    let mut page = page(Safety::default());
    let hop = |line| Outgoing { kind: ResourceKind::Document, from: Sender::Navigation, ..request(line) };
    let prefetch = |line| Outgoing { headers: vec![("Sec-Purpose".into(), "prefetch".into())], ..request(line) };
    for (request, expected) in [
        (hop("GET /logout"), Fate::Hold),
        (hop("GET /wp-login.php?action=logout"), Fate::Hold),
        (hop("GET /login?next=/checkout&reason=logout"), Fate::Send),
        (prefetch("GET /plots/7/delete"), Fate::Hold),
        (prefetch("GET /plots/7"), Fate::Send),
    ] {
        assert_eq!(fate_in(&request, situation(&page, None)), expected, "{request:?}");
    }
    page.url.set_path("/checkout");
    assert_eq!(fate_in(&hop("GET /checkout/address"), situation(&page, None)), Fate::Send);
}

#[test]
fn a_submitted_form_sends_its_own_request_once() {
    let (page, mut guard) = (page(Safety::default()), plain_guard());
    guard.probe_values = vec!["10001".into()];
    guard.send_probe_values = true;
    guard.form = vec![("area".into(), "10001".into())];
    let own = ["POST /stores area=10001", r#"POST /stores {"near": {"zipCode": 10001}}"#, "GET /stores/10001"];
    expect(&page, &guard, Fate::Send, &own);
    let parts = "POST /stores --b\r\nContent-Disposition: form-data; name=\"area\"\r\n\r\n10001\r\n--b--";
    assert_eq!(fate(&typed("multipart/form-data; boundary=b", parts), &page, &guard), Fate::Send);
    let others =
        ["POST /locks/10001", r#"POST /locks {"order": 10001}"#, "PATCH /me area=10001", "POST /a area=100012"];
    expect(&page, &guard, Fate::Hold, &others);
    assert_eq!(
        fate_in(&request(own[0]), Situation { has_submitted: true, ..situation(&page, Some(&guard)) }),
        Fate::Hold
    );
}

/// A document in which a server would run a mutation, and the operation name that goes with it.
fn mutation() -> impl Strategy<Value = (String, Option<String>)> {
    let gap = || prop::sample::select(vec![" ", "\n", ",", "\t", "\u{feff} ", " # query { a }\n", " #\r"]);
    let name = prop::sample::select(vec!["", "query", "Plots", "fragment"]);
    let beside = || prop::sample::select(vec!["", "query A { a }", "fragment F on P { id }", "query Plots { a }", "?"]);
    let body = prop::sample::select(vec!["{ claim }", "($a: Int) { claim(a: $a) }", "@live { claim(a: \"query\") }"]);
    (beside(), gap(), gap(), name, body, beside(), any::<bool>()).prop_map(
        |(before, lead, gap, name, body, after, picks)| {
            (
                format!("{before}{lead}mutation{gap}{name}{body}{after}"),
                (picks && !name.is_empty()).then(|| name.to_owned()),
            )
        },
    )
}

fn wrappings(document: &str, name: Option<&str>) -> Vec<Outgoing> {
    let envelope = json!({"query": document, "operationName": name});
    let mut fields = url::form_urlencoded::Serializer::new(String::new());
    let fields = fields.append_pair("query", document).extend_pairs(name.map(|name| ("operationName", name))).finish();
    let harmless = json!({"query": "{ a }"});
    vec![
        request(&format!("POST /graphql {envelope}")),
        request(&format!("POST /graphql {}", envelope.to_string().replace("mutation", "\\u006dutation"))),
        request(&format!("POST /graphql [{harmless}, {envelope}, {harmless}]")),
        request(&format!("POST /graphql {}", json!({"query": document, "operationName": name, "id": 1}))),
        request(&format!("GET /graphql?{fields}")),
        request(&format!("GET /graphql?query={{a}}&{fields}")),
        request(&format!("POST /graphql?{fields} {harmless}")),
        typed("text/plain", &format!("POST /graphql {envelope}")),
        typed("application/graphql", &format!("POST /graphql {document}")),
        typed("application/x-www-form-urlencoded", &format!("POST /graphql {fields}")),
        typed("multipart/form-data; boundary=b", &format!("POST /graphql --b\r\n\r\n{envelope}\r\n--b--")),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_mutation_gets_out_however_it_is_wrapped((document, name) in mutation()) {
        for page in [page(Safety::default()), allowing("* /graphql")] {
            for request in wrappings(&document, name.as_deref()) {
                prop_assert_eq!(fate(&request, &page, &plain_guard()), Fate::Hold, "{:?}", request);
                prop_assert_eq!(fate_on_found_page(&request, &page), Fate::Hold, "{:?}", request);
            }
        }
    }
}
