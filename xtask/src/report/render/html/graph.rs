//! Where a counterexample's boxes and arrows go: one column per thread, in program order.

use asm_check::explain::{Counterexample, EdgeKind, Node};
use serde::Serialize;

const CHARACTER_WIDTH: usize = 7;
const BOX_HEIGHT: usize = 36;
const ROW_HEIGHT: usize = 46;
/// Between columns, and before the first: room for the arrows.
const GAP: usize = 96;
const TOP: usize = 26;

#[derive(Serialize)]
pub struct Graph<'a> {
    width: usize,
    height: usize,
    box_width: usize,
    box_height: usize,
    steps: Vec<Step<'a>>,
    arrows: Vec<Arrow>,
}

#[derive(Serialize)]
struct Step<'a> {
    node: &'a Node,
    x: usize,
    y: usize,
    is_first: bool,
}

#[derive(Serialize)]
struct Arrow {
    kind: EdgeKind,
    /// SVG path data.
    path: String,
}

pub fn lay_out(counterexample: &Counterexample) -> Graph<'_> {
    let threads = &counterexample.threads;
    let longest = |node: &Node| {
        (node.id.len() + node.function.len() + node.instruction.len() + 3).max(node.effect.len())
    };
    let box_width = 16 + CHARACTER_WIDTH * threads.iter().flatten().map(longest).max().unwrap_or(0);
    let mut steps = Vec::new();
    for (column, nodes) in threads.iter().enumerate() {
        let x = GAP / 2 + column * (box_width + GAP);
        let step = |(row, node)| Step { node, x, y: TOP + row * ROW_HEIGHT, is_first: row == 0 };
        steps.extend(nodes.iter().enumerate().map(step));
    }
    let step = |id: &str| steps.iter().find(|step| step.node.id == id);
    let arrows = (counterexample.edges.iter())
        .filter_map(|edge| {
            Some(Arrow {
                kind: edge.kind,
                path: path(step(&edge.from)?, step(&edge.to)?, edge.kind, box_width),
            })
        })
        .collect();
    let rows = threads.iter().map(Vec::len).max().unwrap_or(0);
    let (width, height) = (threads.len() * (box_width + GAP), TOP + rows * ROW_HEIGHT);
    Graph { width, height, box_width, box_height: BOX_HEIGHT, steps, arrows }
}

/// A curve from the side of one box to the side of another.
fn path(from: &Step, to: &Step, kind: EdgeKind, box_width: usize) -> String {
    let reach = GAP / 2 - 4;
    let left = |step: &Step| (step.x, step.x - reach);
    let right = |step: &Step| (step.x + box_width, step.x + box_width + reach);
    let ((x0, x1), (x3, x2)) = match from.x.cmp(&to.x) {
        std::cmp::Ordering::Less => (right(from), left(to)),
        std::cmp::Ordering::Greater => (left(from), right(to)),
        std::cmp::Ordering::Equal if kind == EdgeKind::Missing => (left(from), left(to)),
        std::cmp::Ordering::Equal => (right(from), right(to)),
    };
    // An arrow leaves a box lower than another arrives, so that the two stay apart.
    let (y0, y3) = (from.y + BOX_HEIGHT * 2 / 3, to.y + BOX_HEIGHT / 3);
    format!("M{x0} {y0}C{x1} {y0} {x2} {y3} {x3} {y3}")
}
