use anyhow::{Result, ensure};

use super::{columns, decimals, ratio};
use crate::results::{Cell, Run};

/// The cells whose throughput differs between two runs.
pub fn comparison(saved: &Run, new: &Run) -> Result<String> {
    let heading =
        ["experiment", "workload", "contender", "threads", "saved M/s", "new M/s", "ratio"];
    let (mut lines, mut shared) = (vec![heading.map(str::to_owned).to_vec()], 0);
    for (key @ [experiment, workload, contender], cell) in cells(new) {
        let is_twin = |(other, old): &(_, &Cell)| *other == key && old.threads == cell.threads;
        let Some((_, old)) = cells(saved).find(is_twin) else { continue };
        let (before, after) = (old.throughput(), cell.throughput());
        shared += 1;
        if after.differs_from(before) {
            let names =
                [experiment, workload, contender, &cell.threads.to_string()].map(String::clone);
            let speeds =
                [before, after].map(|speed| format!("{:.*}", decimals(speed), speed.median));
            lines.push([&names[..], &speeds, &[ratio(after, before)]].concat());
        }
    }
    ensure!(shared > 0, "the saved run has no cell in common with this one");
    let same = shared - (lines.len() - 1);
    let mut text = format!("\nAgainst the saved run, {same} of {shared} cells are the same.\n");
    if saved.machine != new.machine {
        text += &format!("It is from another machine: {}\n", saved.machine);
    }
    if same < shared {
        text += "A peer that changed shows how far the machine itself has drifted.\n";
        text += &columns(&lines, 3);
    }
    Ok(text)
}

fn cells(run: &Run) -> impl Iterator<Item = ([&String; 3], &Cell)> {
    run.experiments.iter().flat_map(|experiment| {
        experiment
            .cells
            .iter()
            .map(|cell| ([&experiment.name, &cell.workload, &cell.contender], cell))
    })
}
