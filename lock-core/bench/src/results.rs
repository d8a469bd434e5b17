//! A run's figures. `--json` stores them, so fields are only added.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::machine::Machine;

pub const SCHEMA: u32 = 1;
const LIMIT_MIB: u64 = 64;
/// Smaller differences come and go with where the linker puts a loop.
const LEAST_DIFFERENCE: f64 = 0.03;

#[derive(Deserialize, Serialize)]
pub struct Run {
    pub schema: u32,
    pub machine: Machine,
    pub millis: u32,
    pub repeats: usize,
    pub experiments: Vec<Measured>,
    /// The scaling curves as SVG, for `cargo xtask report`.
    pub plot: String,
}

#[derive(Deserialize, Serialize)]
pub struct Measured {
    pub name: String,
    /// By workload, then thread count, then contender.
    pub cells: Vec<Cell>,
}

#[derive(Deserialize, Serialize)]
pub struct Cell {
    pub workload: String,
    pub threads: usize,
    pub contender: String,
    pub role: Role,
    pub samples: Vec<Figures>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Ours,
    Peer,
    Variant,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Figures {
    /// Million acquisitions a second.
    pub throughput: f64,
    /// Waits are in microseconds.
    pub wait_p50: f64,
    pub wait_p999: f64,
    /// The longest gap between a thread's timed acquisitions, which no wait can exceed.
    pub wait_longest: f64,
    /// 1 is an even share.
    pub slowest_share: f64,
    /// Context switches a second.
    pub switches: f64,
    /// Those of them that were voluntary.
    pub sleeps: f64,
    /// Per cent of all the cores' time.
    pub user: f64,
    pub system: f64,
    pub idle: f64,
    /// Atomic attempts per acquisition, where the contender counts them.
    pub attempts: Option<f64>,
}

/// One figure over a cell's samples.
#[derive(Clone, Copy)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    pub most: f64,
    samples: usize,
}

impl Spread {
    pub fn of(mut values: Vec<f64>) -> Self {
        values.sort_by(f64::total_cmp);
        let samples = values.len();
        let median = values[(samples - 1) / 2].midpoint(values[samples / 2]);
        Self { least: values[0], median, most: values[samples - 1], samples }
    }

    /// Whether the ranges are apart. Fewer than three samples do not show the noise.
    pub fn differs_from(self, other: Self) -> bool {
        self.samples.min(other.samples) >= 3
            && (self.least > other.most || other.least > self.most)
            && (self.median / other.median - 1.0).abs() >= LEAST_DIFFERENCE
    }
}

impl Cell {
    pub fn spread(&self, figure: impl Fn(&Figures) -> f64) -> Spread {
        Spread::of(self.samples.iter().map(figure).collect())
    }

    pub fn throughput(&self) -> Spread {
        self.spread(|figures| figures.throughput)
    }
}

impl Measured {
    pub fn by_workload(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| a.workload == b.workload)
    }

    /// The cells that were sampled in turn.
    pub fn contests(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunk_by(|a, b| (&a.workload, a.threads) == (&b.workload, b.threads))
    }
}

impl Run {
    pub fn read(path: &Path) -> Result<Self> {
        let attempt = || {
            let file = File::open(path)?;
            ensure!(file.metadata()?.len() <= LIMIT_MIB << 20, "it is over {LIMIT_MIB} MiB");
            let run: Self = serde_json::from_reader(BufReader::new(file.take(LIMIT_MIB << 20)))?;
            ensure!(run.schema == SCHEMA, "its schema is {}, and not {SCHEMA}", run.schema);
            let mut cells = run.experiments.iter().flat_map(|experiment| &experiment.cells);
            ensure!(cells.all(|cell| !cell.samples.is_empty()), "a cell has no samples");
            Ok(run)
        };
        attempt().with_context(|| format!("cannot read {} as a saved run", path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_inside_the_noise_is_none() {
        let differ = |a: &[f64], b: &[f64]| Spread::of(a.into()).differs_from(Spread::of(b.into()));
        assert!(differ(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]));
        assert!(!differ(&[1.0, 2.0, 4.5], &[4.0, 5.0, 6.0]), "the ranges overlap");
        assert!(!differ(&[100.0; 3], &[101.0; 3]), "it is too small");
        assert!(!differ(&[1.0], &[9.0]), "the noise is unknown");
        assert_eq!(Spread::of(vec![9.0, 1.0, 2.0, 4.0]).median, 3.0);
    }
}
