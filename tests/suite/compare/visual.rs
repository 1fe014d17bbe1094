//! What only pixels show, what changes by itself, and advice that can be pasted.

use super::*;

const PROSE: &str = "<h1>Allotments</h1><p>We look after sixty plots.</p><p>Tools are lent on Saturdays.</p>";

fn selectors(targets: &Value) -> Vec<&str> {
    targets.as_array().unwrap().iter().map(|it| it.get("target").unwrap_or(it)["selector"].as_str().unwrap()).collect()
}

#[test]
fn acceptance_cases() {
    cases::run_group("visual");
}

#[test]
fn a_style_that_only_pixels_show_is_named_with_its_line() {
    let css = "div { width: 90px; height: 90px; margin: 40px; background: teal }\n\
               #cut { clip-path: circle(«30%¦50%») }\n\
               u { text-decoration-color: «red¦blue»; text-decoration-thickness: 3px }\n\
               #unseen { position: relative; z-index: «1¦2» }";
    let project = Project::new(&format!("{PROSE}<div id=cut></div><u>Waiting list</u><div id=unseen></div>"), css);
    assert_eq!(project.mismatches("").0, ["color clip-path site.css:2", "typography text-decoration-color site.css:3"]);
}

#[test]
fn a_drawing_is_compared_where_another_change_has_pushed_it() {
    let drawing = |id: &str, y: &str| {
        format!("<svg id={id} width=200 height=120><polyline points='0,0 100,{y} 200,0' fill=navy /></svg>")
    };
    let body = format!("{PROSE}{}{}", drawing("same", "90"), drawing("other", "«30¦110»"));
    let (_, report) = Project::new(&body, "h1 { margin-bottom: «50.5px¦20px» }").mismatches("");
    assert_eq!(selectors(&report["mismatches"]), ["body > h1", "#other"], "{report}");
}

#[test]
fn a_chart_is_compared_at_the_end_of_its_animation() {
    let script = "const start = performance.now(); (function draw() { const done = Math.min(1, (performance.now() - start) / 4000);\
        chart.getContext('2d').fillRect(0, 0, 30 + done * «200¦100», 40); if (done < 1) requestAnimationFrame(draw) })()";
    let project = Project::new(&format!("{PROSE}<canvas id=chart></canvas><script>{script}</script>"), "");
    let (_, report) = project.mismatches("");
    assert_eq!((selectors(&report["mismatches"]), selectors(&report["masked"])), (vec!["#chart"], vec![]));
    assert_eq!(project.run("compare actual actual --strict").exit, 0);
}

#[test]
fn a_baseline_stores_what_changes_by_itself_and_still_sees_the_rest() {
    let script = "setInterval(() => clock.textContent = Date.now(), 1000); clock.textContent = Date.now();\
        let at = 0; setInterval(() => track.style.transform = `translateX(${-(++at % 3) * 200}px)`, 5000)";
    let slides = "<div class=slide>Spring</div><div class=slide>Summer</div><div class=slide>Autumn</div>";
    let body = format!(
        "{PROSE}<p id=clock></p><div style=overflow:hidden;width:200px><div id=track>{slides}</div></div><script>{script}</script>"
    );
    let project = Project::new(&body, "#track { display: flex } .slide { flex: 0 0 200px }\nh1 { color: «red¦black» }");
    project.run("baseline save home reference --viewport desktop");
    let same = project.run("compare reference baseline:home --format json").json();
    assert_eq!((&same["score"], selectors(&same["masked"])), (&json!(100.0), vec!["#clock", "#track"]), "{same}");
    assert_eq!(summary(&project.run("compare actual baseline:home --format json").json()), ["color color site.css:2"]);
}

#[test]
fn a_page_that_differs_from_itself_everywhere_is_not_masked_whole() {
    let script = "document.body.style.color = `hsl(${Math.random() * 60 + «0¦200»} 90% 40%)`";
    let (found, report) = Project::new(&format!("{PROSE}<script>{script}</script>"), "").mismatches("");
    assert!(found.len() == 1 && report["masked"] == json!([]), "{report}");
}

#[test]
fn advice_has_the_references_own_value() {
    let css = "#hero { height: «400px¦100vh»; background: tan }\nh1 { padding: «0¦1.5rem 0» }\np::before { content: '«>¦\\2192»' }";
    let project = Project::new(&format!("{PROSE}<div id=hero></div>"), css);
    let advice = project.run("compare actual reference --viewport desktop").stdout;
    for wanted in ["set height: 100vh", "1.5rem", r#"set content: "\2192""#] {
        assert!(advice.contains(wanted), "{wanted}: {advice}");
    }
    project.run("baseline save home reference --viewport desktop");
    assert!(project.run("compare actual baseline:home").stdout.contains("set height: 100vh"));
}

#[test]
fn a_component_that_one_width_lacks_does_not_pass() {
    let script = "const tidy = () => { if («false¦true» && innerWidth < 500) card.remove() }; onresize = tidy";
    let project = Project::new(&format!("{PROSE}<div id=card><h2>Rent</h2></div><script>{script}</script>"), "");
    let report = project.run("compare actual reference --selector #card --format json").json();
    assert_eq!((&report["verdict"], &report["mismatches"][0]["viewports"]), (&json!("revise"), &json!(["mobile"])));
}

#[test]
fn a_box_that_grew_is_seen_though_the_classes_have_other_names() {
    let body = format!("{PROSE}<div class=«card_1x9¦_card_7f2»><span class=«a1¦b2»>Plots</span></div><p>After</p>");
    let css = ".«card_1x9¦_card_7f2» {\nborder: 1px solid;\npadding: «32px¦16px» }";
    assert_eq!(Project::new(&body, css).mismatches("").0, ["layout padding-top site.css:3"]);
}

#[test]
fn the_html_report_marks_every_element_and_what_is_missing() {
    let project = Project::new(&format!("{PROSE}«¦<button>Join</button>»"), "p { color: «red¦black» }");
    let html = project.run("compare actual reference --viewport desktop --format html").stdout;
    let (on_actual, on_reference) = html.split_once("<figure class=\"reference\">").unwrap();
    assert_eq!([on_actual, on_reference].map(|side| side.matches("class=\"box\"").count()), [3, 1]);
}

#[test]
fn a_bar_that_glides_between_breakpoints_is_pictured_at_rest() {
    let css = "nav { position: fixed; top: 0; right: 0; background: #222 }\nmain { height: 2000px }\n\
               @media (min-width: 900px) { nav { padding: 30px; background: none; transition: all 2s } }";
    let logo = "<svg width=90 height=40><circle cx=20 cy=20 r=«18¦12» fill=teal /></svg>";
    let (_, report) = Project::new(&format!("<nav>Plots {logo}</nav><main>{PROSE}</main>"), css).mismatches("");
    assert_eq!(report["mismatches"].as_array().unwrap().len(), 1, "{report}");
    assert!(report["masked"].as_array().is_none_or(Vec::is_empty), "{report}");
}
