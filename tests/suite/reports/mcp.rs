//! `sitegauge mcp`, spoken to as a client would.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Site, command};

struct Client {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
    notifications: Vec<Value>,
}

impl Client {
    fn start(folder: &Path) -> Self {
        let mut server = command(folder);
        let mut server =
            server.args(["mcp", "--offline"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { server, lines, notifications: Vec::new() };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(client.request("initialize", hello)["serverInfo"]["name"], "sitegauge");
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Every line that the server writes must be a message.
    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.lines.next().unwrap().unwrap()).unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": 1, "method": method, "params": params}));
        loop {
            match self.receive() {
                mut message if message["id"] == 1 => return message["result"].take(),
                message => self.notifications.push(message),
            }
        }
    }

    /// The reply's text, after "error: " if it is one.
    fn call(&mut self, tool: &str, arguments: Value) -> String {
        let result =
            self.request("tools/call", json!({"name": tool, "arguments": arguments, "_meta": {"progressToken": 7}}));
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(!text.contains('\u{1b}'), "{text}");
        if result["isError"] == true { format!("error: {text}") } else { text.into() }
    }
}

#[test]
fn an_agent_can_fix_measure_and_fix_with_all_four_tools() {
    let folder = tempfile::tempdir().unwrap();
    let write_page = |name: &str, colour: &str| {
        let page = format!(
            "<!doctype html><title>Shop</title><h1 id=offer style='color:{colour}'>Bicycle repairs</h1>\
             <button onclick=\"console.log('DEBUG: track', {{slide: 'home', type: 'cta', name: 'button1'}})\">More</button>"
        );
        std::fs::write(folder.path().join(name), page).unwrap();
    };
    write_page("index.html", "#dddddd");
    write_page("design.html", "#112233");
    let mut client = Client::start(folder.path());
    let listed = client.request("tools/list", json!({}));
    let names: Vec<_> = listed["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["audit", "compare", "events", "export", "finding", "recheck", "tokens"]);
    for tool in listed["tools"].as_array().unwrap() {
        let only_reads = tool["name"] == "finding";
        let hints = &tool["annotations"];
        assert!(hints["readOnlyHint"] == only_reads && (only_reads || hints["destructiveHint"] == false), "{tool}");
    }

    let audit = json!({"target": ".", "only": ["text.contrast"], "viewports": ["desktop"]});
    let compare = json!({"actual": ".", "reference": "design.html", "viewports": ["desktop"]});
    let faint = client.call("audit", audit.clone());
    assert!(faint.starts_with("1 failure. Change") && faint.contains("#offer"), "{faint}");
    assert!(client.call("compare", compare).contains("#112233"));
    write_page("index.html", "#112233");
    let fixed = client.call("audit", audit);
    assert!(fixed.starts_with("No failures") && fixed.contains("0 new, 1 fixed"), "{fixed}");
    let again = json!({"target": ".", "only": ["text.contrast"], "viewports": ["desktop"], "changed": true});
    assert!(client.call("audit", again).contains("0 pages tested, 1 carried"));
    std::fs::write(folder.path().join("dead.html"), "<!doctype html><title>Dead</title><button>Show more</button>")
        .unwrap();
    client.call("audit", json!({"target": "dead.html", "only": ["control.button"]}));
    assert!(client.call("export", json!({})).contains("control-button-"));
    assert!(client.call("tokens", json!({"target": ".", "format": "css"})).contains("#112233"));
    assert!(client.call("events", json!({"target": "."})).contains("button1"));
    assert!(client.notifications.iter().any(|message| message["method"] == "notifications/progress"));

    let mistyped = client.call("audit", json!({"target": ".", "only": ["text.contrst"]}));
    assert!(mistyped.starts_with("error: ") && mistyped.contains("text.contrast"), "{mistyped}");
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn a_cancelled_call_makes_way_for_the_next() {
    let (folder, slow) = (tempfile::tempdir().unwrap(), Site::new(None, json!({"/": {"hang": true}})));
    let mut client = Client::start(folder.path());
    let call = json!({"name": "audit", "arguments": {"target": slow.url("/")}, "_meta": {"progressToken": 1}});
    client.send(json!({"id": 9, "method": "tools/call", "params": call}));
    assert_eq!(client.receive()["method"], "notifications/progress");
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 9}}));
    assert!(client.call("tokens", json!({"target": "ftp://localhost"})).starts_with("error: "));
    assert!(client.server.wait().unwrap().success());
    assert!(!folder.path().join(".sitegauge/history.db").exists(), "the audit ran to its end");
}

#[test]
fn progress_goes_on_while_a_page_keeps_a_job_waiting() {
    let folder = tempfile::tempdir().unwrap();
    let slow = Site::new(None, json!({"/": {"hang": true}}));
    let mut client = Client::start(folder.path());
    let call = json!({"name": "audit", "arguments": {"target": slow.url("/")}, "_meta": {"progressToken": 1}});
    client.send(json!({"id": 9, "method": "tools/call", "params": call}));
    let mut steps = Vec::new();
    while !matches!(&steps[..], [.., first, second, third] if first == second && second == third) {
        let note = client.receive();
        assert_eq!(note["method"], "notifications/progress", "the job ended in silence: {note}");
        steps.push(note["params"]["message"].clone());
    }
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": 9}}));
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn an_audit_that_cannot_be_stored_is_still_given() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join(".sitegauge")).unwrap();
    std::fs::write(folder.path().join(".sitegauge/history.db"), "This is no database. ".repeat(10)).unwrap();
    let site = Site::with_body("<a id=gone href=/gone>Gone</a>");
    let mut client = Client::start(folder.path());
    let reply = client.call("audit", json!({"target": site.url("/"), "only": ["link.status"]}));
    assert!(reply.starts_with("1 failure") && reply.contains("This run was not stored: "), "{reply}");
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn steps_reach_a_state_but_neither_write_nor_read_the_environment() {
    let site = Site::with_body(
        "<button onclick=\"note.hidden = false; fetch('/seen', {method: 'POST'})\">Delete</button>\
         <p id=note hidden style=color:#ccc>Rent is due in March</p>",
    );
    let folder = tempfile::tempdir().unwrap();
    let settings = "[[journey]]\nname = 'terms'\nsteps = [{ click = 'Delete', writes = true }]";
    std::fs::write(folder.path().join("sitegauge.toml"), settings).unwrap();
    let mut client = Client::start(folder.path());
    let mut audit = |steps: Value| {
        let only = ["text.contrast", "journey"];
        client.call("audit", json!({"target": site.url("/"), "only": only, "viewports": ["laptop"], "steps": steps}))
    };
    assert!(audit(json!([{"click": "Delete"}])).contains("#note"));
    assert!(audit(json!([{"click": "Delete", "writes": true}])).starts_with("error: a step cannot write"));
    assert!(audit(json!([{"goto": "/?${PATH}"}])).contains("cannot read its environment"));
    let counting = |count| json!([{"expect": "css=button", "count": count}]);
    assert!(audit(counting(2)).contains("journey.step") && !audit(counting(1)).contains("journey.step"));
    // Exploring leaves a button with this name alone, and the journey that writes is not run.
    assert!(!audit(json!([])).contains("#note"));
    assert!(!site.requests().contains(&"POST /seen".into()));
}
