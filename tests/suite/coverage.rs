//! `--coverage`.

use serde_json::json;

use crate::support::{Run, command};

#[test]
fn code_is_counted_as_served_and_what_did_not_run_is_named_with_its_control() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, text: &str| std::fs::write(folder.path().join(file), text).unwrap();
    write(
        "index.html",
        "<!doctype html><title>Plots</title><button id=more>More</button><p id=out></p><script src=app.js></script>",
    );
    write(
        "app.js",
        "more.onclick = () => {\n  out.append('Saturdays')\n  if (out.id === 'other')\n    out.remove()\n}\n\
         function wipe() {\n  out.remove()\n  more.remove()\n}\n\
         out.after(Object.assign(document.createElement('button'), {textContent: 'Delete all', onclick: wipe}))\n",
    );
    let flags = ["audit", ".", "--offline", "--only=control.button", "--coverage", "--format=json"];
    let coverage = &Run::of(command(folder.path()).args(flags)).json()["coverage"];
    assert_eq!((&coverage["functions"], &coverage["unmapped"]), (&json!({"run": 1, "total": 2}), &json!(["/app.js"])));
    let gap = json!({"file": "app.js", "line": 6, "lines": 4, "name": "wipe", "behind": "the control \"Delete all\"", "setting": "allow"});
    assert_eq!(coverage["unreached"], json!([gap]));
    let lcov = std::fs::read_to_string(folder.path().join(".sitegauge/lcov.info")).unwrap();
    assert!(
        lcov.contains("DA:1,1\nDA:2,1\nDA:3,1\nDA:4,0\nDA:7,0\nDA:8,0\nDA:10,1\nLF:7\nLH:4\nend_of_record"),
        "{lcov}"
    );
}
