//! How much of a page each colour covers, found by painting its boxes onto a coarse grid.

use sitegauge_core::{NodeRef, Rect, limits};
use sitegauge_scoring::Color;

use super::{Scene, Survey, paint};

const CELL: f64 = 12.0;
/// Painting stops after this many cells, which only a page of thousands of page-sized layers reaches.
const MOST_CELLS: usize = 50_000_000;

pub(super) fn measure(scene: &Scene<'_>, survey: &mut Survey) {
    let page = scene.snapshot.content();
    let page = Rect::new(0.0, 0.0, scene.snapshot.viewport().width, page.height.min(limits::PAGE_HEIGHT));
    let mut boxes: Vec<NodeRef<'_>> = scene.nodes.iter().copied().filter(|node| paint::is_filled(*node)).collect();
    // The canvas already has the root's background, or the body's.
    let is_canvas = |node: &NodeRef<'_>| {
        node.is_document_root() || (node.tag() == "body" && !node.parent().is_some_and(paint::is_filled))
    };
    boxes.retain(|node| !is_canvas(node));
    boxes.sort_by_key(|node| node.paint_order());
    for (fill, area) in painted(page, scene.backdrops.canvas, &boxes) {
        survey.area.add(fill.map(Color::bytes), area);
    }
    boxes.retain(|node| node.rect().width >= page.width / 2.0 && paint::radius(*node) == 0.0);
    for (fill, area) in painted(page, scene.backdrops.canvas, &boxes) {
        fill.into_iter().for_each(|fill| survey.ground.add(fill.bytes(), area));
    }
}

/// Runs of one fill with their areas, after painting `boxes` in order.
fn painted(page: Rect, canvas: Color, boxes: &[NodeRef<'_>]) -> Vec<(Option<Color>, f64)> {
    let cell = |pixels: f64| (pixels / CELL).round() as usize;
    let columns = cell(page.width).max(1);
    let mut grid = vec![Some(canvas); columns * cell(page.height).max(1)];
    let mut budget = MOST_CELLS;
    for node in boxes {
        let rect = node.visible_rect().intersection(page);
        let opacity = if node.opacity() > 0.01 { node.opacity() } else { 1.0 };
        let fill = paint::fill(*node).map(|fill| fill.faded(opacity));
        let mut last = (None, paint::layered(fill, None));
        for row in
            grid.chunks_mut(columns).take(cell(rect.bottom())).skip(cell(rect.y)).take_while(|_| !rect.is_empty())
        {
            let cells = row.get_mut(cell(rect.x)..cell(rect.right()).min(columns)).unwrap_or_default();
            budget = budget.saturating_sub(cells.len());
            for under in cells {
                if *under != last.0 {
                    last = (*under, paint::layered(fill, *under));
                }
                *under = last.1;
            }
        }
        if budget == 0 {
            break;
        }
    }
    let runs = grid.chunk_by(|left, right| left == right);
    runs.filter_map(|run| Some((*run.first()?, run.len() as f64 * CELL * CELL))).collect()
}
