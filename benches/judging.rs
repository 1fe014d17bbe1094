//! What an audit costs once the browser has answered. Ten times the elements should cost about ten times the time.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use sitegauge::check::Color;
use sitegauge::engine::{Layout, Load, Node, parse_html};
use sitegauge_core::evidence::View;
use sitegauge_core::report::judge;
use sitegauge_core::snapshot::BASE_STYLES;
use sitegauge_core::{Evidence, NodeRef, Part, Rect, Snapshot, Viewport};
use url::Url;

const SIZES: [usize; 2] = [2_000, 20_000];
const ELEMENTS_A_SECTION: usize = 10;
const LINE_HEIGHT: f64 = 20.0;

fn address() -> Url {
    Url::parse("https://example.com/").expect("the address is valid")
}

fn markup(elements: usize) -> String {
    let section = |nth| {
        format!(
            "<section id=s{nth}><h2>Repair {nth}</h2><p>We fix <b>old</b> bikes while you wait, and <a href=#s{nth}>sell \
             the parts</a> that keep them on the road.</p><ul><li><a href=/parts/{nth}>Parts</a></ul><img src=/{nth}.png \
             alt=Wheel><button>Book {nth}</button></section>"
        )
    };
    let sections: String = (0..elements / ELEMENTS_A_SECTION).map(section).collect();
    format!("<!doctype html><html lang=en><title>Workshop</title><main><h1>Workshop</h1>{sections}</main>")
}

/// Computed values for grey text on a plain page, so that checks have faults to report.
fn computed(property: &str, display: &'static str) -> &'static str {
    match property {
        "display" => display,
        "position" => "static",
        "opacity" => "1",
        "visibility" | "overflow-x" | "overflow-y" | "content-visibility" => "visible",
        "color" | "-webkit-text-fill-color" => "rgb(150, 150, 150)",
        "background-color" => "rgba(0, 0, 0, 0)",
        "font-size" => "16px",
        "font-weight" => "400",
        "font-family" => "serif",
        "mix-blend-mode" | "line-height" => "normal",
        "pointer-events" | "cursor" | "clip" => "auto",
        _ => "none",
    }
}

/// Stands in for a browser: each node gets a line of its own, and an element spans those of its descendants.
fn laid_out(parsed: &Snapshot, viewport: Viewport) -> View {
    let asked = sitegauge_checks::all().flat_map(|check| check.info().styles).chain(&BASE_STYLES);
    let properties: Vec<String> = asked.map(|name| name.to_string()).collect();
    let mut snapshot = Snapshot::new(properties.clone());
    let [block, inline] = ["block", "inline"]
        .map(|display| snapshot.add_style(properties.iter().map(|name| computed(name, display).into()).collect()));
    let width = f64::from(viewport.width());
    let area = |node: NodeRef<'_>| {
        let lines = node.self_and_descendants().count() as f64;
        Rect::new(0.0, f64::from(node.index()) * LINE_HEIGHT, width, lines * LINE_HEIGHT)
    };
    let mut frame = parsed.frames()[0].clone();
    frame.viewport = Rect::new(0.0, 0.0, width, viewport.height().into());
    frame.content = parsed.root().map(area).unwrap_or_default();
    snapshot.add_frame(frame);
    for source in parsed.nodes() {
        let parent = source.parent().map(NodeRef::index);
        let attributes = source.attributes().map(|(name, value)| (name.into(), value.into())).collect();
        let mut node = if source.is_text() {
            Node::text(parent, source.data())
        } else {
            Node::element(parent, source.tag(), attributes)
        };
        let mut layout = Layout::default();
        layout.rect = area(source);
        layout.style = if source.element().is_inline() { inline } else { block };
        layout.lines.extend(source.is_text().then_some(layout.rect));
        node.key = source.index().into();
        node.layout = Some(layout);
        snapshot.add_node(node);
    }
    let mut view = View::new(viewport, snapshot);
    view.images = Part::of(Vec::new());
    view.text_paint = Part::of(Vec::new());
    view
}

fn evidence(parsed: &Snapshot) -> Evidence {
    let mut evidence = Evidence::new(address());
    evidence.load = Part::of(Load::answered(address(), 200));
    evidence.views = Part::of([Viewport::desktop(), Viewport::mobile()].map(|size| laid_out(parsed, size)).into());
    evidence
}

fn pages(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("page");
    group.sample_size(10);
    for elements in SIZES {
        let html = markup(elements);
        let parse = || parse_html(black_box(&html), &address()).expect("the page is within the limits");
        let parsed = parse();
        group.throughput(Throughput::Elements(elements as u64));
        group.bench_function(BenchmarkId::new("parse", elements), |bencher| bencher.iter(parse));
        for family in ["text", "layout", "a11y", "design"] {
            let checks = || sitegauge_checks::all().filter(|check| check.info().matches(family));
            let judge_all = |evidence: &mut Evidence| checks().map(|check| judge(check, evidence)).collect::<Vec<_>>();
            // Evidence is made anew each time, since a snapshot caches what it works out.
            group.bench_function(BenchmarkId::new(family, elements), |bencher| {
                bencher.iter_batched_ref(|| evidence(&parsed), judge_all, criterion::BatchSize::PerIteration);
            });
        }
    }
    group.finish();
}

fn colors(criterion: &mut Criterion) {
    let (one, other) = (Color::rgb(29, 78, 216), Color::rgb(37, 99, 235));
    criterion
        .bench_function("color/delta_e2000", |bencher| bencher.iter(|| black_box(one).delta_e2000(black_box(other))));
    criterion.bench_function("color/contrast", |bencher| bencher.iter(|| black_box(one).contrast(black_box(other))));
}

criterion_group!(benches, pages, colors);
criterion_main!(benches);
