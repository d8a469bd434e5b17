use std::{env, thread};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestCaseResult, TestRunner};

/// What the matrix says, or else what someone who runs the tests alone does.
pub fn setting(name: &str) -> Result<String, env::VarError> {
    env::var(format!("LOCK_MATRIX_{name}")).or_else(|_| env::var(format!("LOCK_CORE_{name}")))
}

/// Checks `property` on `cases` inputs, drawn from the seed. A failure says how to replay.
pub fn check<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value) -> TestCaseResult) {
    let seed = setting("SEED")
        .map_or(Ok(1), |text| text.parse())
        .expect("LOCK_CORE_SEED must be a whole number");
    // The default reads `PROPTEST_*` variables, so all that decides what runs is set here.
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        rng_algorithm: RngAlgorithm::XorShift,
        failure_persistence: None,
        max_shrink_iters: 2 * cases,
        ..Config::default()
    };
    if let Err(failure) = TestRunner::new(config).run(&inputs, property) {
        panic!("{failure}\nseed: {seed}\nreplay: {}", replay_command(seed));
    }
}

fn replay_command(seed: u64) -> String {
    let test = thread::current().name().unwrap_or_default().to_owned();
    match env::var("LOCK_MATRIX_ROW") {
        Ok(row) => {
            format!("cargo xtask matrix --target {row} --stage test --seed {seed} --filter {test}")
        }
        Err(_) => {
            let program = env::args().next().unwrap_or_default();
            format!("LOCK_CORE_SEED={seed} {program} {test}")
        }
    }
}
