//! The action's script, as a runner starts it.

use std::process::Command;

use crate::projects::new_c_project;
use crate::scratch::{PROGRAM, Run, Scratch};

fn action(project: &Scratch, runner: &Scratch, rows: &str) -> Run {
    let mut run =
        Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.github/actions/matrix/run"));
    run.current_dir(project.path("")).env("GITHUB_STEP_SUMMARY", runner.path("summary"));
    Run::of(run.env("RUNNER_TEMP", runner.path("")).envs([
        ("GITHUB_ACTIONS", "true"),
        ("PROGRAM", PROGRAM),
        ("MANIFEST", "lock-matrix.toml"),
        ("ROWS", rows),
        ("ENGINE", "host"),
        ("MUTATE", "true"),
        ("REPORT", "true"),
        ("BASE", "HEAD"),
        ("NAME", "it"),
    ]))
}

#[test]
#[ignore = "needs the cross tools"]
fn a_blessed_fault_is_annotated_once_at_its_source_line() {
    let (project, runner) = (new_c_project(), Scratch::empty());
    project.commit();
    action(&project, &runner, "").expect(0, &["needed, for", "15 passed"]);
    action(&project, &runner, "aarch64\nx86_64").expect(0, &["10 passed"]);
    action(&project, &runner, "$(id)").expect(2, &["there is no row `$(id)`"]);

    let release =
        project.read("probes.c").lines().position(|it| it.contains("RELEASE")).unwrap() + 1;
    project.edit("probes.c", "RELEASE", "RELAXED").run("bless --engine host").expect(0, &[]);
    let printed = action(&project, &runner, "").expect(1, &[]).stdout;
    let notes = Vec::from_iter(printed.lines().filter(|line| line.starts_with("::error")));
    let start = format!("::error file=probes.c,line={release},title=aarch64%2C powerpc64le model");
    assert!(notes.len() == 1 && notes[0].starts_with(&start), "{notes:#?}");
    let summary = runner.read("summary");
    assert!(summary.contains("| powerpc64le | give | **lwsync → nothing** | FAIL |"), "{summary}");
}

#[test]
#[ignore = "needs the cross tools"]
fn a_new_survivor_and_a_compile_error_are_annotated_at_their_lines() {
    let (project, runner) = (new_c_project(), Scratch::empty());
    project.run("mutate --engine host --record").expect(0, &[]);
    project.commit();
    project.edit("probes.c", "RELEASE", "SEQ_CST").run("bless --engine host").expect(0, &[]);
    action(&project, &runner, "powerpc64le").expect(1, &["::error file=probes.c,line=20,"]);

    project.write("probes.c", "\nnot C");
    let run = action(&project, &runner, "x86_64")
        .expect(1, &["::error file=probes.c,line=2,", "only its snapshots were compared"]);
    assert_eq!(run.stdout.matches("::error").count(), 1, "{}", run.stdout);
}

#[test]
#[ignore = "needs the cross tools"]
fn results_from_before_a_bless_do_not_hide_it() {
    let project = new_c_project();
    project.commit();
    project.run("matrix --engine host --json old.json").expect(0, &[]);
    project.run("report old.json --base HEAD").expect(0, &["no change"]);
    project.edit("probes.c", "RELEASE", "RELAXED").run("bless --engine host").expect(0, &[]);
    project.run("report old.json --base HEAD").expect(2, &["of other code than its snapshots"]);
}
