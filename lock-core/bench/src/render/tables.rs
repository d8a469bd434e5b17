use super::{columns, decimals, ratio, standings};
use crate::results::{Cell, Figures, Run, Spread};

/// A figure's heading in the table, its name in CSV, its decimals, and its value.
type Column = (&'static str, &'static str, usize, fn(&Figures) -> Option<f64>);

const COLUMNS: [Column; 10] = [
    ("p50 µs", "wait_p50", 2, |f| Some(f.wait_p50)),
    ("p99.9 µs", "wait_p999", 2, |f| Some(f.wait_p999)),
    ("longest µs", "wait_longest", 0, |f| Some(f.wait_longest)),
    ("slowest", "slowest_share", 2, |f| Some(f.slowest_share)),
    ("switches/s", "switches", 0, |f| Some(f.switches)),
    ("sleeps/s", "sleeps", 0, |f| Some(f.sleeps)),
    ("user%", "user", 0, |f| Some(f.user)),
    ("sys%", "system", 0, |f| Some(f.system)),
    ("idle%", "idle", 0, |f| Some(f.idle)),
    ("attempts", "attempts", 3, |f| f.attempts),
];

fn medians(cell: &Cell, if_absent: &str) -> [String; COLUMNS.len()] {
    COLUMNS.map(|(_, _, decimals, figure)| {
        let values: Option<_> = cell.samples.iter().map(figure).collect();
        values.map_or(if_absent.to_owned(), |all| format!("{:.decimals$}", Spread::of(all).median))
    })
}

pub fn tables(run: &Run) -> String {
    let mut text = format!(
        "{}\nMedians of {} samples. Ratios are against the first line; \"same\" is inside the noise.\n",
        run.machine, run.repeats
    );
    for experiment in &run.experiments {
        for cells in experiment.by_workload() {
            let heading = ["threads", "contender", "M/s", "range", "ratio"];
            let heading = heading.into_iter().chain(COLUMNS.map(|(heading, ..)| heading));
            let mut lines = vec![heading.map(str::to_owned).collect()];
            for contest in cells.chunk_by(|a, b| a.threads == b.threads) {
                lines.extend(contest.iter().map(|cell| line(cell, &contest[0])));
            }
            text +=
                &format!("\n{}: {}\n{}", experiment.name, cells[0].workload, columns(&lines, 2));
        }
    }
    text + &run.experiments.iter().map(standings::of).collect::<String>()
}

fn line(cell: &Cell, first: &Cell) -> Vec<String> {
    let (speed, is_first) = (cell.throughput(), std::ptr::eq(cell, first));
    let places = decimals(speed);
    let start = [
        if is_first { cell.threads.to_string() } else { String::new() },
        cell.contender.clone(),
        format!("{:.places$}", speed.median),
        format!("{1:.0$}-{2:.0$}", places - 1, speed.least, speed.most),
        if is_first { String::new() } else { ratio(speed, first.throughput()) },
    ];
    start.into_iter().chain(medians(cell, "-")).collect()
}

/// One line per cell, with medians, in the units of the JSON.
pub fn csv(run: &Run) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let mut text = format!(
        "experiment,workload,threads,contender,throughput,throughput_least,throughput_most,{},machine\n",
        COLUMNS.map(|(_, name, ..)| name).join(",")
    );
    let machine = quoted(&run.machine.to_string());
    for experiment in &run.experiments {
        for cell in &experiment.cells {
            let [name, workload, contender] =
                [&experiment.name, &cell.workload, &cell.contender].map(|name| quoted(name));
            let (Spread { median, least, most, .. }, threads) = (cell.throughput(), cell.threads);
            text += &format!(
                "{name},{workload},{threads},{contender},{median},{least},{most},{},{machine}\n",
                medians(cell, "").join(",")
            );
        }
    }
    text
}
