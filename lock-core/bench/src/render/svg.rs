//! Throughput against threads: one panel per workload, and one line per contender.

use crate::results::{Cell, Measured, Run};

const PANELS_ACROSS: usize = 3;
const PANEL_WIDTH: usize = 320;
const PANEL_HEIGHT: usize = 200;
const LEGEND_HEIGHT: usize = 50;
/// The edges of the plot, within a panel.
const LEFT: f64 = 44.0;
const RIGHT: f64 = 300.0;
const TOP: f64 = 24.0;
const BOTTOM: f64 = 170.0;
/// Okabe and Ito's palette, which survives colour blindness.
const COLOURS: [&str; 7] =
    ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"];

pub fn svg(run: &Run) -> String {
    let about = "Million acquisitions a second, by threads; bars span the samples.";
    let mut body = text(10.0, 18.0, "", &format!("{about} {}", run.machine));
    let mut top = 30;
    for experiment in &run.experiments {
        body += &placed(0, top, &legend(experiment));
        for (index, cells) in experiment.by_workload().enumerate() {
            let (across, down) = (index % PANELS_ACROSS, index / PANELS_ACROSS);
            let panel_top = top + LEGEND_HEIGHT + down * PANEL_HEIGHT;
            body += &placed(across * PANEL_WIDTH, panel_top, &panel(cells));
        }
        top +=
            LEGEND_HEIGHT + experiment.by_workload().count().div_ceil(PANELS_ACROSS) * PANEL_HEIGHT;
    }
    let width = PANELS_ACROSS * PANEL_WIDTH;
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{top}' \
         viewBox='0 0 {width} {top}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{body}</svg>\n"
    )
}

fn legend(experiment: &Measured) -> String {
    let mut legend = text(10.0, 18.0, "font-weight='bold' font-size='15'", &experiment.name);
    let mut left = 10.0;
    for (cell, colour) in experiment.contests().next().into_iter().flatten().zip(COLOURS) {
        legend += &format!("<path d='M{left} 34h16' stroke='{colour}' stroke-width='3'/>");
        legend += &text(left + 20.0, 38.0, "", &cell.contender);
        left += 36.0 + 7.0 * cell.contender.len() as f64;
    }
    legend
}

fn panel(cells: &[Cell]) -> String {
    let contests: Vec<_> = cells.chunk_by(|a, b| a.threads == b.threads).collect();
    let highest = cells.iter().map(|cell| cell.throughput().most).fold(1e-3, f64::max);
    let decade = 10f64.powf((highest / 5.0).log10().floor());
    let step =
        [1.0, 2.0, 5.0].into_iter().find(|times| times * decade * 5.0 >= highest).unwrap_or(10.0)
            * decade;
    let steps = (highest / step).ceil();
    let [fewest, most] =
        [&cells[0], &cells[cells.len() - 1]].map(|cell| (cell.threads as f64).ln());
    let x = |cell: &Cell| {
        LEFT + (RIGHT - LEFT) * ((cell.threads as f64).ln() - fewest) / (most - fewest).max(0.1)
    };
    let y = |speed: f64| BOTTOM - (BOTTOM - TOP) * speed / (steps * step);

    let mut panel = text(LEFT, 14.0, "", &cells[0].workload);
    for speed in (0..=steps as u32).map(|count| f64::from(count) * step) {
        panel += &format!("<path d='M{LEFT} {:.1}H{RIGHT}' stroke='#ddd'/>", y(speed));
        panel +=
            &text(LEFT - 6.0, y(speed) + 4.0, "text-anchor='end'", &(speed as f32).to_string());
    }
    for cell in contests.iter().map(|contest| &contest[0]) {
        panel += &text(x(cell), BOTTOM + 16.0, "text-anchor='middle'", &cell.threads.to_string());
    }
    // The first contender is drawn last, on top.
    for (index, colour) in COLOURS.iter().enumerate().take(contests[0].len()).rev() {
        let (mut points, mut bars) = (String::new(), String::new());
        for cell in contests.iter().map(|contest| &contest[index]) {
            let (x, speed) = (x(cell), cell.throughput());
            points += &format!("{x:.1},{:.1} ", y(speed.median));
            bars += &format!("M{x:.1} {:.1}V{:.1}", y(speed.least) + 1.0, y(speed.most) - 1.0);
        }
        let width = if index == 0 { 2.5 } else { 1.3 };
        panel += &format!(
            "<g fill='none' stroke='{colour}' stroke-width='{width}'>\
             <polyline points='{points}'/><path d='{bars}'/></g>\n"
        );
    }
    panel
}

fn placed(left: usize, top: usize, content: &str) -> String {
    format!("<g transform='translate({left} {top})'>\n{content}</g>\n")
}

fn text(x: f64, y: f64, attributes: &str, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x='{x:.1}' y='{y:.1}' {attributes}>{content}</text>\n")
}
