//! Runs the properties on each of the row's CPUs, and believes only what the harness reports.

use anyhow::{Result, bail};

use super::Outcome;
use crate::engine::{Builder, TestRun};
use crate::process::Output;

const IDENTITY_TEST: &str = "identity::the_intended_backend_byte_order_and_width_ran";

pub fn check(builder: &Builder, run: &TestRun) -> Result<Outcome> {
    // Apart, so that compiling does not count against a test's time.
    builder.build_tests()?;
    let filter = run.filters.first().copied();
    let filters = filter.map_or(vec![], |filter| vec![filter, IDENTITY_TEST]);
    let run = TestRun { filters, ..*run };

    let mut summaries = Vec::new();
    for (cpu, place) in builder.cpus() {
        let outcome = judge(&builder.run_tests(cpu, &run)?, &place, filter)?;
        if !outcome.passed {
            let replay = format!("--target {} --stage test --seed {}", builder.row.name, run.seed);
            let detail = format!("{}\nreplay the row: cargo xtask matrix {replay}", outcome.detail);
            return Ok(Outcome { detail, ..outcome });
        }
        summaries.push(outcome.summary);
    }
    Ok(Outcome::pass(summaries.join("; ")))
}

pub fn judge(output: &Output, place: &str, filter: Option<&str>) -> Result<Outcome> {
    let tests: Vec<(&str, &str)> = (output.stdout.lines())
        .filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "))
        .collect();
    let ended = |how: &str| -> Vec<&str> {
        tests.iter().filter(|(_, end)| end.starts_with(how)).map(|(name, _)| *name).collect()
    };
    let (passed, failed, ignored) = (ended("ok"), ended("FAILED"), ended("ignored"));
    let last = tests.last().map_or("start-up", |(name, _)| name);
    let finished = output.stdout.contains("\ntest result: ");

    let fault = if output.status.is_none() {
        format!("{last} was stopped at the timeout")
    } else if let Some(signal) = fatal_signal(&output.stderr) {
        format!("{last} crashed with {signal}")
    } else if !failed.is_empty() {
        format!("{} failed", failed.join(", "))
    } else if !output.success() && !output.stdout.contains("running ") {
        bail!("the tests did not start on {place}\n{}", output.stderr.trim_end());
    } else if !output.success() || !finished {
        format!("the harness ended early, in {last}")
    } else if !ignored.is_empty() {
        format!("{} was ignored", ignored.join(", "))
    } else if let Some(filter) = filter.filter(|f| !passed.iter().any(|name| name.contains(f))) {
        bail!("no test's name contains `{filter}`");
    } else if !passed.contains(&IDENTITY_TEST) {
        format!("{IDENTITY_TEST} did not run")
    } else if filter.is_none() && passed.len() == 1 {
        "no property ran".to_owned()
    } else {
        let only = filter.map(|filter| format!(" (only `{filter}`)")).unwrap_or_default();
        return Ok(Outcome::pass(format!("{} tests on {place}{only}", passed.len())));
    };
    let is_noise = |line: &&str| {
        line.is_empty()
            || line.ends_with("... ok")
            || ["Finished ", "Running "].iter().any(|start| line.trim_start().starts_with(start))
    };
    let lines = output.stdout.lines().chain(output.stderr.lines()).filter(|line| !is_noise(line));
    Ok(Outcome::fail(format!("{fault} on {place}"), lines.collect::<Vec<_>>().join("\n")))
}

/// cargo ends its complaint with, for instance, "(signal: 4, SIGILL: illegal instruction)".
fn fatal_signal(stderr: &str) -> Option<&str> {
    let (_, rest) = stderr.rsplit_once("(signal: ")?;
    let (signal, _) = rest.split_once(')')?;
    Some(signal.split_once(", ").map_or(signal, |(_, name)| name))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn judged(
        code: Option<i32>,
        tests: &str,
        stderr: &str,
        filter: Option<&str>,
    ) -> Result<Outcome> {
        let status = code.map(|code| ExitStatus::from_raw(code << 8));
        let stdout =
            tests.replace("IDENTITY", &format!("running 2 tests\ntest {IDENTITY_TEST} ... ok\n"));
        judge(&Output { status, stdout, stderr: stderr.to_owned() }, "QEMU's 750", filter)
    }

    fn fault(code: Option<i32>, tests: &str, stderr: &str) -> String {
        let outcome = judged(code, tests, stderr, None).unwrap();
        assert!(!outcome.passed);
        outcome.summary
    }

    #[test]
    fn a_whole_run_passes() {
        let outcome =
            judged(Some(0), "IDENTITYtest a ... ok\n\ntest result: ok.", "", None).unwrap();
        assert_eq!((outcome.passed, &*outcome.summary), (true, "2 tests on QEMU's 750"));
    }

    #[test]
    fn exit_0_is_not_enough() {
        assert!(fault(Some(0), "", "").contains("ended early"));
        assert!(fault(Some(0), "IDENTITYtest a ... ", "").contains("ended early, in a"));
        assert!(fault(Some(0), "running 0 tests\n\ntest result: ok.", "").contains("did not run"));
        assert!(fault(Some(0), "IDENTITY\ntest result: ok.", "").contains("no property ran"));
        assert!(
            fault(Some(0), "IDENTITYtest a ... ignored\n\ntest result: ok.", "")
                .contains("a was ignored")
        );
    }

    #[test]
    fn a_hang_or_a_crash_names_its_test_and_cpu() {
        assert_eq!(
            fault(None, "IDENTITYtest a ... ", ""),
            "a was stopped at the timeout on QEMU's 750"
        );
        assert_eq!(
            fault(
                Some(101),
                "IDENTITYtest a ... ",
                "`qemu` (signal: 4, SIGILL: illegal instruction)"
            ),
            "a crashed with SIGILL: illegal instruction on QEMU's 750"
        );
    }

    #[test]
    fn a_filter_that_matches_nothing_and_a_missing_emulator_are_not_checks() {
        let error = judged(Some(0), "IDENTITY\ntest result: ok.", "", Some("nope")).unwrap_err();
        assert_eq!(error.to_string(), "no test's name contains `nope`");
        assert!(judged(Some(101), "", "could not execute process", None).is_err());
    }
}
