use std::fs;

use crate::scratch::{Run, Scratch};

#[test]
fn targets_lists_the_rows_on_disk_from_a_subfolder() {
    let scratch = Scratch::new();
    fs::rename(scratch.path("targets/mips"), scratch.path("targets/a-new-row")).unwrap();
    let run = Run::of(scratch.command("targets --json").current_dir(scratch.path("lock-core/src")));
    let rows: serde_json::Value = serde_json::from_str(&run.expect(0, &[]).stdout).unwrap();
    assert_eq!(rows[0]["name"], "a-new-row");
    assert_eq!(rows[0]["triple"], "mips-unknown-linux-gnu");
}

#[test]
fn the_manual_lists_the_rows_on_disk() {
    let page = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/rows.md")).unwrap();
    let today = Scratch::new().run("targets --markdown").expect(0, &[]).stdout;
    assert_eq!(page, today, "run `cargo xtask targets --markdown > docs/rows.md`");
}

#[test]
fn an_unknown_name_gets_the_nearest_one() {
    let scratch = Scratch::new();
    scratch.run("matrix --target powerpc6").expect(2, &["no row `powerpc6`", "`powerpc64`"]);
    scratch.run("matrix --stage tset").expect(2, &["did you mean `test`?"]);
    scratch.run("asm mips unlok").expect(2, &["did you mean `unlock`?"]);
}

#[test]
fn a_row_that_lost_its_file_is_an_error() {
    let scratch = Scratch::new();
    fs::remove_file(scratch.path("targets/mips/target.toml")).unwrap();
    scratch.run("targets").expect(2, &["targets/mips/target.toml"]);
}

#[test]
fn no_install_only_reports() {
    let scratch = Scratch::new();
    scratch.edit("targets/mips/target.toml", "mips-linux-gnu", "absent-linux-gnu");
    let mut matrix = scratch.command("matrix --target mips --engine host --no-install");
    let run = Run::of(matrix.env("XDG_CACHE_HOME", scratch.path("cache")));
    run.expect(2, &["gcc-absent-linux-gnu", "or built for mips-unknown-linux-gnu", "--no-install"]);
    assert!(!scratch.path("cache").exists());
}

#[test]
fn litmus_goes_on_after_a_bad_file_and_names_its_line() {
    let scratch = Scratch::new();
    let test = "X86_64 one\n{}\nP0;\nmovl $1,(x);\nexists (x=1)\n";
    fs::write(scratch.path("bad.litmus"), test.replace("movl", "movsb")).unwrap();
    fs::write(scratch.path("good.litmus"), test).unwrap();
    let run = scratch
        .run("litmus bad.litmus good.litmus")
        .expect(2, &["bad.litmus:4: unknown instruction: `movsb"]);
    assert_eq!(run.stdout, "Observation one Always\n");
    scratch.run("litmus targets").expect(2, &["there is no .litmus file in targets"]);
}
