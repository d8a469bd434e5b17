//! How lock-core stands against the best peer of each contest.

use crate::results::{Cell, Measured, Role};

/// Our cell, and the fastest peer's.
type Duel<'a> = (&'a Cell, &'a Cell);

/// Empty for an experiment that has no peers.
pub fn of(experiment: &Measured) -> String {
    let duels: Vec<_> = experiment.contests().filter_map(duel).collect();
    let Some((ours, _)) = duels.first() else { return String::new() };
    let mut text = format!("\n{} against its best peer in each cell\n", ours.contender);
    for (name, threads) in
        [("all", 1..=usize::MAX), ("one thread", 1..=1), ("contended", 2..=usize::MAX)]
    {
        let chosen = duels.iter().filter(|(ours, _)| threads.contains(&ours.threads));
        let ratios: Vec<_> = chosen.map(ratio).collect();
        if let Some(lowest) = ratios.iter().copied().reduce(f64::min) {
            let mean = (ratios.iter().map(|r| r.ln()).sum::<f64>() / ratios.len() as f64).exp();
            text += &format!("  {name}: geometric mean {mean:.2}x, lowest {lowest:.2}x\n");
        }
    }
    let shares = duels.iter().map(|(ours, _)| ours.spread(|figures| figures.slowest_share).median);
    text += &format!("  slowest thread: {:.2} of an even share\n", shares.fold(1.0, f64::min));
    for duel @ (ours, peer) in duels.iter().filter(|duel| ratio(duel) < 1.0) {
        if ours.throughput().differs_from(peer.throughput()) {
            let (workload, threads, ratio) = (&ours.workload, ours.threads, ratio(duel));
            text +=
                &format!("  lost: {workload}; {threads} threads: {ratio:.2}x {}\n", peer.contender);
        }
    }
    text
}

fn duel(contest: &[Cell]) -> Option<Duel<'_>> {
    let with_role = |role| contest.iter().filter(move |cell| cell.role == role);
    let by_speed = |a: &&Cell, b: &&Cell| a.throughput().median.total_cmp(&b.throughput().median);
    with_role(Role::Ours).next().zip(with_role(Role::Peer).max_by(by_speed))
}

fn ratio((ours, peer): &Duel) -> f64 {
    ours.throughput().median / peer.throughput().median
}
