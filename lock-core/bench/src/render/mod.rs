//! A run as text, CSV and SVG.

mod comparison;
mod standings;
mod svg;
mod tables;

pub use self::comparison::comparison;
pub use self::svg::svg;
pub use self::tables::{csv, tables};
use crate::results::Spread;

/// `new` against `base`.
fn ratio(new: Spread, base: Spread) -> String {
    if new.differs_from(base) {
        format!("{:.2}x", new.median / base.median)
    } else {
        "same".to_owned()
    }
}

/// Enough to show two digits of a slow cell.
fn decimals(speed: Spread) -> usize {
    2 + (-speed.median.log10()).clamp(0.0, 5.0) as usize
}

/// The first `names` columns are aligned left, and the rest right.
fn columns(lines: &[Vec<String>], names: usize) -> String {
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max();
    let widths: Vec<_> = (0..lines[0].len()).filter_map(width).collect();
    let pad = |(column, (text, &width)): (usize, (&String, &usize))| {
        if column < names { format!("{text:width$}  ") } else { format!("{text:>width$}  ") }
    };
    let padded =
        |line: &Vec<String>| -> String { line.iter().zip(&widths).enumerate().map(pad).collect() };
    lines.iter().map(|line| padded(line).trim_end().to_owned() + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::{Cell, Figures, Measured, Role, Run};

    /// Ours does `speed` in both contests; the best peer does 10 in one and 40 in the other.
    fn run(speed: f64) -> Run {
        let cell = |threads, contender: &str, role, throughput| Cell {
            workload: "a, b".to_owned(),
            threads,
            contender: contender.to_owned(),
            role,
            samples: vec![Figures { throughput, ..Figures::default() }; 3],
        };
        let contest = |threads, peers: [f64; 2]| {
            let peer = |name, index: usize| cell(threads, name, Role::Peer, peers[index]);
            [cell(threads, "ours", Role::Ours, speed), peer("<p>", 0), peer("q", 1)]
        };
        let cells = [contest(2, [10.0, 5.0]), contest(8, [1.0, 40.0])].into_iter().flatten();
        let experiments = vec![Measured { name: "e".to_owned(), cells: cells.collect() }];
        let (machine, plot) = Default::default();
        Run { schema: 1, machine, millis: 1, repeats: 3, experiments, plot }
    }

    #[test]
    fn each_cell_is_judged_against_its_best_peer() {
        let text = tables(&run(20.0));
        assert!(text.contains("contended: geometric mean 1.00x, lowest 0.50x"), "{text}");
        assert!(text.contains("lost: a, b; 8 threads: 0.50x q"), "{text}");
    }

    #[test]
    fn a_slow_cell_is_not_shown_as_zero() {
        let text = tables(&run(0.00084));
        assert!(text.contains(" 0.00084  0.0008-0.0008 ") && text.contains(" 40.00 "), "{text}");
        assert!(comparison(&run(0.00084), &run(1.0)).unwrap().contains(" 0.00084 "));
    }

    #[test]
    fn a_comparison_lists_only_what_changed() {
        let text = comparison(&run(20.0), &run(30.0)).unwrap();
        assert_eq!(text.matches("1.50x").count(), 2, "{text}");
        assert!(text.contains("4 of 6 cells are the same"), "{text}");
        let mut other = run(20.0);
        other.experiments[0].name.push('2');
        assert!(comparison(&other, &run(20.0)).is_err());
    }

    #[test]
    fn names_stay_text() {
        assert!(csv(&run(20.0)).contains("\n\"e\",\"a, b\",2,\"ours\",20,20,20,"));
        let plot = svg(&run(20.0));
        assert!(plot.contains("&lt;p>") && plot.matches("<polyline").count() == 3, "{plot}");
    }
}
