//! The memory models against herd7, on the classic shapes with each way of ordering two accesses.
//!
//! `shapes/DIALECT.txt` holds herd7's verdicts. After a change to the shapes or the dialects, run
//! `HERD7=herd7 cargo test -p lock-asm-check --test checks shapes`. That writes the tests into
//! `target/tmp/shapes`, runs that program on them, and remakes the tables before it compares.

mod dialects;
mod generate;
mod table;

use std::path::Path;
use std::{env, fs};

use asm_check::litmus::{Observation, Test};

use self::dialects::Dialect;

/// `Wx1` stores 1 to x, `Rx0` loads 0 from it, and `x=2` is its last value. Each `~` is filled
/// with each link that fits there. The names are those of Sarkar and others, "Understanding POWER
/// Multiprocessors" (2011), and of "Herding Cats" (2014).
const SHAPES: &[(&str, &str)] = &[
    // One location.
    ("CoWW", "Wx1 ~ Wx2 x=1"),
    ("CoRW1", "Rx1 ~ Wx1"),
    ("CoRW2", "Rx2 ~ Wx1 | Wx2 x=2"),
    ("CoWR", "Wx1 ~ Rx2 | Wx2 x=1"),
    ("CoRR", "Wx1 | Rx1 ~ Rx0"),
    // Two threads.
    ("MP", "Wx1 ~ Wy1 | Ry1 ~ Rx0"),
    ("SB", "Wx1 ~ Ry0 | Wy1 ~ Rx0"),
    ("LB", "Rx1 ~ Wy1 | Ry1 ~ Wx1"),
    ("S", "Wx2 ~ Wy1 | Ry1 ~ Wx1 x=2"),
    ("R", "Wx1 ~ Wy1 | Wy2 ~ Rx0 y=2"),
    ("2+2W", "Wx2 ~ Wy1 | Wy2 ~ Wx1 x=2 y=2"),
    // Whether a store reaches every thread at once, and what a barrier carries along.
    ("WRC", "Wx1 | Rx1 ~ Wy1 | Ry1 ~ Rx0"),
    ("RWC", "Wx1 | Rx1 ~ Ry0 | Wy1 ~ Rx0"),
    ("WWC", "Wx2 | Rx2 ~ Wy1 | Ry1 ~ Wx1 x=2"),
    ("WRW+2W", "Wx2 | Rx2 ~ Wy1 | Wy2 ~ Wx1 x=2 y=2"),
    ("IRIW", "Wx1 | Rx1 ~ Ry0 | Wy1 | Ry1 ~ Rx0"),
    ("ISA2", "Wx1 ~ Wy1 | Ry1 ~ Wz1 | Rz1 full Rx0"),
    ("ISA2+data", "Wx1 ~ Wy1 | Ry1 data Wz1 | Rz1 ~ Rx0"),
    ("W+RWC", "Wx1 ~ Wy1 | Ry1 ~ Rz0 | Wz1 full Rx0"),
    ("Z6.3", "Wx1 ~ Wy1 | Wy2 ~ Wz1 | Rz1 full Rx0 y=2"),
    // Order that passes through a thread's other accesses.
    ("SB+rfi", "Wx1 ~ Rx1 ~ Ry0 | Wy1 full Rx0"),
    ("MP+rfi", "Wx1 full Wy1 | Ry1 ~ Wz1 Rz1 ~ Rx0"),
    ("MP+fri-rfi", "Wx1 full Wy1 | Ry1 Wy2 ~ Ry2 ~ Rx0 y=2"),
    ("MP+po", "Wx1 full Wy1 | Ry1 ~ Rz0 ~ Rx0"),
    ("S+po", "Wx2 full Wy1 | Ry1 ~ Rz0 ~ Wx1 x=2"),
    ("S+fri-rfi", "Wx2 full Wy1 | Ry1 Wy2 Ry2 ~ Wx1 x=2 y=2"),
    ("LB+wsi", "Rx2 full Wy1 | Ry1 ~ Wx1 Wx2"),
    ("RSW", "Wx1 full Wy1 | Ry1 ~ Rz0 Rz0 addr Rx0"),
    ("RDW", "Wx1 full Wy1 | Ry1 ~ Rz0 Rz1 addr Rx0 | Wz1"),
    ("MP+detour", "Wx1 full Wy1 | Ry1 ~ Wz1 Rz2 addr Rx0 | Wz2 z=2"),
];

fn agrees_with_herd7(dialect: &Dialect) {
    let cases: Vec<_> = SHAPES.iter().flat_map(|shape| generate::cases(dialect, *shape)).collect();
    let file = format!("{}/tests/checks/shapes/{}.txt", env!("CARGO_MANIFEST_DIR"), dialect.name);
    if let Some(herd7) = env::var_os("HERD7") {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shapes").join(dialect.name);
        fs::write(&file, table::make(&herd7, &folder, &cases)).unwrap();
    }
    let table = fs::read_to_string(file).unwrap();
    let never = table::read(&table, &cases);
    let differs = |case: &&generate::Case| {
        let seen = Test::parse(&case.text).and_then(|test| test.observe());
        let seen = seen.unwrap_or_else(|why| panic!("{why}\n{}", case.text));
        let is_forbidden = never.contains(&(case.shape, case.links));
        seen != if is_forbidden { Observation::Never } else { Observation::Sometimes }
    };
    let wrong: Vec<_> = cases.iter().filter(differs).collect();
    let names: Vec<_> = wrong.iter().map(|case| case.name.as_str()).collect();
    assert!(
        wrong.is_empty(),
        "{} of {} verdicts are not herd7's: {}\nThe first:\n{}",
        wrong.len(),
        cases.len(),
        names.join(" "),
        wrong[0].text
    );
}

#[test]
fn armv8_allows_what_herd7_allows() {
    agrees_with_herd7(&dialects::AARCH64);
}

#[test]
fn armv7_allows_what_herd7_allows() {
    agrees_with_herd7(&dialects::ARM);
}

#[test]
fn power_allows_what_herd7_allows() {
    agrees_with_herd7(&dialects::PPC);
}

#[test]
fn rvwmo_allows_what_herd7_allows() {
    agrees_with_herd7(&dialects::RISCV);
}

#[test]
fn tso_allows_what_herd7_allows() {
    agrees_with_herd7(&dialects::X86_64);
}
