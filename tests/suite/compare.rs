//! `compare` and `baseline`, on small sites in a real browser.

mod sites;
mod visual;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Run, Site, cases, command, job, repository};

const HEAD: &str =
    "<!doctype html><meta name=viewport content='width=device-width'><link rel=stylesheet href=site.css>\n";

/// A folder in which to run the command.
struct Project(TempDir);

impl Project {
    /// The sites `actual` and `reference`, in whose markup and styles `«a¦b»` stands for `a` and for `b`.
    fn new(body: &str, css: &str) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        for (side, name) in ["actual", "reference"].into_iter().enumerate() {
            let choose = |text: &str| -> String {
                text.split(['«', '»']).map(|part| part.split('¦').nth(side).unwrap_or(part)).collect()
            };
            project.write(&format!("{name}/index.html"), format!("{HEAD}{}", choose(body)));
            project.write(&format!("{name}/site.css"), choose(css));
        }
        project
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.0.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    fn run(&self, line: &str) -> Run {
        Run::of(command(self.0.path()).args(line.split(' ')))
    }

    /// Each mismatch as `dimension property file:line`, at the desktop width unless the flags name another.
    fn mismatches(&self, flags: &str) -> (Vec<String>, Value) {
        let report = self.run(&format!("compare actual reference --format json --viewport desktop{flags}")).json();
        (summary(&report), report)
    }

    #[track_caller]
    fn refuses(&self, line: &str, words: &str) {
        let run = self.run(line);
        assert!(run.exit == 2 && run.stdout.is_empty() && run.stderr.contains(words), "{}: {}", run.exit, run.stderr);
    }
}

fn summary(report: &Value) -> Vec<String> {
    let line = |mismatch: &Value| {
        let source = &mismatch["source"];
        format!("{} {} {}:{}", mismatch["dimension"], mismatch["property"], source["file"], source["line"])
            .replace('"', "")
    };
    let mut lines: Vec<_> = report["mismatches"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn space_at_the_end_of_a_page_counts() {
    let project = Project::new(
        "<main>Plots</main><footer>Garden</footer>",
        "main { height: 900px }\nfooter { padding-bottom: «36px¦24px» }",
    );
    assert_eq!(project.mismatches("").0, ["layout padding-bottom site.css:2"]);
}

#[test]
fn what_a_script_folds_away_on_a_resize_is_compared_as_it_loads() {
    let project = Project::new(
        "<nav>Plots</nav><h1>Garden</h1><script>onresize = () => innerWidth < 480 && document.body.classList.add('folded')</script>",
        "h1 { color: «#a00¦#000» }\n.folded h1 { color: #000 }\n.folded nav { display: none }\n\
         @media (max-width: 500px) { nav { font-weight: «700¦400» } }",
    );
    let (mut found, _) = project.mismatches(" --viewport mobile");
    found.sort();
    assert_eq!(found, ["color color site.css:1", "typography font-weight site.css:4"]);
}

#[test]
fn acceptance_cases() {
    cases::run_group("compare");
}

#[test]
fn one_variable_is_one_cause_and_a_swapped_one_is_blamed_where_it_is_used() {
    let css = ":root {\n--brand: «#b91c1c¦#1d4ed8»;\n--a: #000; --b: #080 }\na { color: var(--brand) }\n\
               button { background: var(--brand) }\nh1 { color: var(«--a¦--b») }";
    let (found, report) =
        Project::new(&format!("<h1>Shop</h1>{}<button>Go</button>", "<a href=#>Link</a> ".repeat(40)), css)
            .mismatches("");
    assert_eq!(found, ["color color site.css:2", "color color site.css:6"]);
    assert!(report["mismatches"].as_array().unwrap().iter().any(|mismatch| mismatch["elements"] == 41));
    assert_eq!(report["verdict"], "revise");
}

#[test]
fn lengths_in_em_follow_their_font_size() {
    let css = "section {\nfont-size: «20¦16»px }\np { margin: 2em; padding: .5em; border: 1px solid; letter-spacing: .1em; line-height: 1.5 }";
    let (found, _) =
        Project::new("<section><p>One</p><p>Two <small>three</small></p></section><p>Four", css).mismatches("");
    assert_eq!(found, ["typography font-size site.css:2"]);
}

#[test]
fn a_rebuild_is_blamed_only_for_what_shows() {
    let body = "«<main><div class=a><b>Ti</b><b>tle</b></div><div class=b>First</div><div class=c>Second</div></main>\
                ¦<h4>Title</h4><p>First</p><p id=last>Second</p>»";
    let css = "«main { display: flex; flex-direction: column; gap: 10px }\n.c { margin-top: 7px }\
               ¦h4, p { margin: 0; padding-bottom: 10px }»";
    assert_eq!(Project::new(body, css).mismatches("").0, ["layout margin-top site.css:2"]);
}

#[test]
fn a_moved_breakpoint_is_traced_to_its_condition() {
    let css =
        "ul { display: flex; gap: 8px }\n@media (max-width: «300¦600»px) {\nul { flex-direction: column; gap: 2px } }";
    let (found, report) = Project::new("<ul><li>One<li>Two</ul>", css).mismatches(",mobile");
    assert_eq!(found, ["responsive flex-direction site.css:2"]);
    assert_eq!(report["mismatches"][0]["viewports"], json!(["mobile"]));
}

#[test]
fn content_and_states_are_told_apart() {
    let body = "<h1>«Bikes¦Bicycles»</h1>«<p>B</p><p>A</p>¦<p>A</p><p>B</p>»<button disabled>Pay</button><input><div>Note</div>";
    let css =
        ":disabled { opacity: «.9¦.4» }\ninput:focus { outline: «none¦2px solid red» }\ndiv { display: «none¦block» }";
    let (found, report) = Project::new(body, css).mismatches("");
    let expected = [
        "content display site.css:3",
        "content text null:null",
        "interactive opacity site.css:1",
        "interactive outline-style site.css:2",
        "layout order null:null",
    ];
    assert_eq!(found, expected);
    assert_eq!((&report["dimensions"]["responsive"], &report["dimensions"]["color"]), (&Value::Null, &json!(100)));
}

#[test]
fn masks_and_a_selector_narrow_the_comparison() {
    let project = Project::new("<p class=clock>«9:41<br>a.m.¦22:07»</p><nav>Menu</nav><footer>«Old¦New»</footer>", "");
    assert_eq!(project.mismatches(" --mask .clock").0, ["content text null:null"]);
    assert_eq!(project.mismatches(" --selector nav").1["score"], 100.0);
    project.refuses("compare actual reference --selector aside", "finds nothing");
    project.refuses("compare actual reference --mask p[[", "not a valid CSS selector");
}

#[test]
fn hints_name_the_sass_line_and_the_markup_of_a_utility_class() {
    let css = ".card h2{color:«red¦blue»}.px-3{padding-inline:12px}.px-6{padding-inline:24px}\n.note{font-weight:«700¦400»}\n/*# sourceMappingURL=site.css.map */";
    let project =
        Project::new("<div class='card'><h2>Title</h2><p class='lead px-«3¦6»'>Text</p><p class=note>Note</div>", css);
    // Only the second line is mapped: to the third of the Sass file.
    project.write(
        "actual/site.css.map",
        r#"{"version":3,"sources":["../src/_notes.scss"],"names":[],"mappings":";AAEA"}"#,
    );
    project.write("app/src/_notes.scss", "@mixin note {\n\n  font-weight: bold;\n}");
    project.write("app/src/cards.scss", ".card {\n  h2 {\n    margin: 0;\n    color: $accent;\n  }\n}");
    project.write("app/src/Card.jsx", "<a className=\"px-3\">Other</a>\n<p className=\"lead px-3\">Text</p>");
    let (found, report) = project.mismatches(" --root app");
    assert_eq!(
        found,
        [
            "color color src/cards.scss:4",
            "layout padding-right src/Card.jsx:2",
            "typography font-weight src/_notes.scss:3"
        ]
    );
    assert!(report.to_string().contains("change the class px-3 to px-6"));
}

#[test]
fn an_audit_names_the_line_too() {
    let project =
        Project::new("<style>\np { color: inherit }\nmain {\ncolor: #bbb }</style><main><p>Pale text</main>", "");
    let report = project.run("audit actual --only text.contrast --viewport desktop --format json").json();
    let failure = report["findings"].as_array().unwrap().iter().find(|finding| finding["status"] == "fail").unwrap();
    assert_eq!(failure["source"], json!({"file": "index.html", "line": 5}));
}

#[test]
fn baselines_keep_states_and_count_attempts() {
    let project = Project::new("<a href=#>Shop</a>", "a:hover { color: «#060¦#c00» }");
    project.refuses("compare actual baseline:home", "sitegauge baseline save home");
    project.refuses("baseline save ../home reference", "cannot be a name");
    let first = project.run("baseline save home reference --viewport laptop --format json").json();
    let compare = |page: &str| {
        project.run(&format!("compare {page} baseline:home --name loop --save-baseline home --format json"))
    };
    let (missed, passed) = (compare("actual"), compare("reference"));
    assert_eq!((missed.exit, summary(&missed.json())), (1, vec!["interactive color site.css:1".into()]));
    assert_eq!(
        (passed.exit, &passed.json()["attempt"], &passed.json()["previous_score"]),
        (0, &json!(2), &missed.json()["score"])
    );
    project.refuses("baseline save home reference --selector aside", "finds nothing");
    let saved = project.run("baseline list --format json").json();
    assert_eq!((saved.as_array().unwrap().len(), &saved[0]), (2, &first));

    let latest = saved[1]["file"].as_str().unwrap();
    let mut newer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut newer, br#"{"version": 99, "content": []}"#).unwrap();
    project.write(latest, newer.finish().unwrap());
    project.refuses("compare actual baseline:home", "update sitegauge");
    project.write(latest, "cut short");
    project.refuses("compare actual baseline:home", "damaged");
    assert_eq!(project.run(&format!("compare reference baseline:home@{}", first["date"].as_str().unwrap())).exit, 0);
}

#[test]
fn a_jpeg_at_an_odd_scale_shows_a_shift_and_what_is_missing() {
    let case = repository("tests/cases/compare/design-export");
    let read = |file: &str| std::fs::read_to_string(case.join(file)).unwrap();
    let project =
        Project::new("", &read("actual/site.css").replace("#b91c1c", "#1d4ed8").replace("48px 24px", "60px 24px 48px"));
    project.write("actual/index.html", read("actual/index.html").replace("Tuned by ear.", "&nbsp;"));
    let design =
        image::open(case.join("design@2x.png")).unwrap().resize(1800, 1125, image::imageops::FilterType::Triangle);
    design.into_rgb8().save(project.0.path().join("design.JPG")).unwrap();
    let report = project.run("compare actual design.JPG --format json").json();
    assert_eq!(summary(&report), ["content element null:null", "layout position null:null"]);
    assert_eq!((&report["scale"], &report["mismatches"][0]["fix"]), (&json!(1.25), &json!("move it 12px up")));
}

#[test]
fn what_cannot_be_read_is_an_error_and_no_score() {
    let project = Project::new("<p>Text", "");
    project.write("empty.png", "");
    project.refuses("compare actual empty.png", "export it again");
    let mut huge = std::fs::read(repository("tests/cases/compare/design-export/design@2x.png")).unwrap();
    huge[16..24].copy_from_slice(&[0, 0, 128, 0, 0, 0, 128, 0]);
    let mut checksum = flate2::Crc::new();
    checksum.update(&huge[12..29]);
    huge[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    project.write("huge.png", huge);
    project.refuses("compare actual huge.png", "the limit is 100 million pixels");
    let site = Site::with_body("<p>Text");
    let run = job(&["compare", &site.url("/"), &site.url("/gone")]);
    assert!(run.exit == 2 && run.stderr.contains("404"), "{}", run.stderr);
}

#[test]
fn a_pages_text_stays_text_in_each_format() {
    let project = Project::new("<h1>«&lt;img src=x&gt; | *b* &#27;[2J¦Title»</h1>", "");
    let output =
        |format: &str| project.run(&format!("compare actual reference --viewport mobile --strict --format {format}"));
    let [text, markdown, html] = ["text", "md", "html"].map(output);
    assert!(text.exit == 1 && text.stdout.starts_with("PASS") && !text.stdout.contains('\x1b'), "{}", text.stdout);
    assert!(markdown.stdout.contains(r"&lt;img src=x&gt; \| \*b\*") && markdown.stdout.contains("score then 100"));
    assert!(!html.stdout.contains("<img src=x") && html.stdout.matches("data:image/png").count() == 2);
    assert!(html.stdout.contains("href=\"#mismatch-1\""));
}

#[test]
fn a_slight_difference_on_desktop_does_not_hide_a_break_on_mobile() {
    let css = "h1 { padding-top: «9¦8»px }\n@media (max-width: 500px) { h1 { padding-top: «200¦8»px } }";
    let (lines, report) = Project::new("<h1>Plots</h1><p>Beans</p>", css).mismatches(" --viewport mobile");
    assert_eq!(lines, ["layout padding-top site.css:1", "responsive padding-top site.css:2"]);
    assert_eq!(report["verdict"], "revise");
}
