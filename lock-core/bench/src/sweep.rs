//! Takes the samples of every cell, interleaved, so that a drifting machine favours nobody.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::experiments::{Experiment, Scale, Trial};
use crate::results::{Cell, Measured};
use crate::workloads::Workload;

pub struct Sweep {
    pub threads: Vec<usize>,
    pub length: Duration,
    pub repeats: usize,
    pub cores: usize,
    /// Whether an experiment that has its own threads and length gets them.
    pub keeps_scales: bool,
}

impl Sweep {
    pub fn run(&self, experiments: &[Experiment]) -> Result<Vec<Measured>> {
        let total: usize = experiments.iter().map(|experiment| experiment.workloads.len()).sum();
        let (mut measured, mut done) = (Vec::new(), 0);
        for experiment in experiments {
            let mut cells = Vec::new();
            for workload in experiment.workloads {
                done += 1;
                let end = if io::stderr().is_terminal() { "\x1b[K\r" } else { "\n" };
                eprint!("[{done}/{total}] {}: {}{end}", experiment.name, workload.name);
                for scale in self.scales(experiment) {
                    cells.extend(self.compare(experiment, *workload, scale)?);
                }
            }
            measured.push(Measured { name: experiment.name.clone(), cells });
        }
        Ok(measured)
    }

    fn scales(&self, experiment: &Experiment) -> Vec<Scale> {
        let scale = |&threads: &usize| {
            // Or some threads would never have been scheduled.
            let stretch = (threads as f64 / (4 * self.cores) as f64).max(1.0);
            Scale { threads, length: self.length.mul_f64(stretch) }
        };
        match experiment.scale {
            Some(own) if self.keeps_scales => vec![own],
            _ => self.threads.iter().map(scale).collect(),
        }
    }

    fn compare(
        &self,
        experiment: &Experiment,
        workload: Workload,
        Scale { threads, length }: Scale,
    ) -> Result<Vec<Cell>> {
        let contenders = &experiment.contenders;
        let mut samples = vec![Vec::new(); contenders.len()];
        for repeat in 0..self.repeats {
            for turn in 0..contenders.len() {
                let index = (turn + repeat) % contenders.len();
                let contender = &contenders[index];
                let trial = Trial {
                    workload,
                    recipe: contender.recipe,
                    threads,
                    length,
                    cores: self.cores,
                };
                samples[index].push((contender.run)(&trial).with_context(|| {
                    format!("{}, {}, {threads} threads", contender.name, workload.name)
                })?);
            }
        }
        let cells = contenders.iter().zip(samples).map(|(contender, samples)| Cell {
            workload: workload.name.to_owned(),
            threads,
            contender: contender.name.to_owned(),
            role: contender.role,
            samples,
        });
        Ok(cells.collect())
    }
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;
    use crate::experiments::Name;

    #[test]
    fn every_contender_of_every_experiment_keeps_its_counter() {
        let length = Duration::from_millis(2);
        let sweep = Sweep { threads: vec![3], length, repeats: 2, cores: 2, keeps_scales: false };
        let all: Vec<_> = Name::value_variants().iter().map(|name| name.experiment()).collect();
        let measured = sweep.run(&all).unwrap();
        assert_eq!(measured.len(), all.len());
        for cell in measured.iter().flat_map(|experiment| &experiment.cells) {
            assert_eq!(cell.samples.len(), 2);
            assert!(cell.samples.iter().all(|sample| sample.throughput > 0.0));
        }
    }
}
