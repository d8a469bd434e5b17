//! `report`, on results that the tests write.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::scratch::{Run, Scratch};

const ALL_FORMATS: &str = "--html page.html --markdown summary.md --junit junit.xml";

/// Saves `<row>.json`.
fn save(scratch: &Scratch, row: &str, stages: Value) {
    let results = json!({"schema": 1, "rows": [{"name": row, "engine": "host", "stages": stages}]});
    fs::write(scratch.path(&format!("{row}.json")), results.to_string()).unwrap();
}

fn save_pass(scratch: &Scratch, row: &str) {
    let stage = |name| json!({"name": name, "status": "pass"});
    save(scratch, row, ["build", "test", "snapshot", "rules", "model"].map(stage).into());
}

#[test]
fn a_missing_row_fails_and_the_report_is_still_written() {
    let scratch = Scratch::new();
    save_pass(&scratch, "mips");
    scratch.run("report mips.json --target mips").expect(0, &[]);
    scratch.run(&format!("report mips.json {ALL_FORMATS}")).expect(1, &["FAIL armv7"]);
    for file in ["page.html", "summary.md", "junit.xml"] {
        assert!(scratch.read(file).contains("this row is missing"), "{file}");
    }
}

#[test]
fn what_was_not_checked_is_never_a_pass() {
    let scratch = Scratch::new();
    save_pass(&scratch, "mips");
    let both = "report mips.json armv7.json --target mips --target armv7";
    save(&scratch, "armv7", json!([{"name": "build", "status": "pass"}]));
    scratch.run(both).expect(2, &["this stage is missing"]);

    let claim = json!([{"name": "model", "status": "skipped", "pending": true}]);
    save(&scratch, "armv7", claim);
    scratch.run("report armv7.json --target armv7").expect(2, &[]);

    let filtered = scratch.read("mips.json").replace("\"engine\"", "\"filter\":\"a\",\"engine\"");
    fs::write(scratch.path("some.json"), filtered).unwrap();
    scratch.run("report some.json --target mips").expect(2, &["only the tests named `a`"]);

    for (text, cause) in [("{\"schema\": 1, \"ro", "line 1"), ("{\"schema\": 2}", "schema is 2")] {
        fs::write(scratch.path("bad.json"), text).unwrap();
        scratch.run("report mips.json bad.json --target mips").expect(2, &["bad.json", cause]);
    }
}

#[test]
fn a_later_pass_does_not_hide_a_failure() {
    let scratch = Scratch::new();
    save(&scratch, "mips", json!([{"name": "test", "status": "fail"}]));
    fs::rename(scratch.path("mips.json"), scratch.path("first.json")).unwrap();
    save_pass(&scratch, "mips");
    scratch.run("report first.json mips.json --target mips").expect(1, &["FAIL mips: test"]);
}

#[test]
fn tool_output_stays_text_in_every_format() {
    let scratch = Scratch::new();
    let text = "<script>x</script> ]]> \u{1b}[2J\n::error::forged\n```\n# heading";
    let stage = json!({"name": "test", "status": "fail", "summary": text, "detail": text});
    save(&scratch, "mips", json!([stage]));
    let mut report = scratch.command(&format!("report mips.json --target mips {ALL_FORMATS}"));
    let printed = Run::of(report.env("GITHUB_ACTIONS", "true")).expect(1, &["%0A::error::"]).stdout;

    let (obeyed, _) = printed.split_once("::stop-commands::").unwrap();
    assert_eq!(obeyed.lines().count(), 1, "{obeyed}");
    assert!(!printed.contains('\u{1b}'));
    for file in ["page.html", "junit.xml"] {
        let page = scratch.read(file);
        assert!(page.contains("&lt;script&gt;x") && !page.contains("<script>x"), "{page}");
        assert!(!page.contains("]]>") && !page.contains('\u{1b}'), "{page}");
    }
    let summary = scratch.read("summary.md");
    let (prose, _) = summary.split_once("````text\n<script>").unwrap();
    assert!(!prose.contains("<script>") && !prose.contains("\n# heading"), "{prose}");
}

#[test]
fn a_reviewer_sees_what_the_author_blessed_and_loosened() {
    let scratch = Scratch::new();
    scratch.commit();
    for row in ["powerpc64", "powerpc64le"] {
        scratch.edit(&format!("targets/{row}/fences.snap"), " sync\n", " lwsync\n");
        save_pass(&scratch, row);
    }
    scratch.edit("targets/powerpc/target.toml", "lwsync|", "");
    scratch.edit("targets/mips64el/target.toml", "count = ", "count = 1");
    scratch.edit("xtask/asm-check/src/memory_model/tso.rs", "//!", "//! ");
    fs::remove_dir_all(scratch.path("targets/i686")).unwrap();

    let report = "report powerpc64.json powerpc64le.json --target powerpc64 --markdown summary.md";
    scratch.run(&format!("{report} --base HEAD")).expect(0, &[]);
    let summary = scratch.read("summary.md");
    let (opening, _) = summary.split_once("## Results").unwrap();
    for phrase in [
        "| powerpc64, powerpc64le | fence_full",
        "sync → lwsync** | pass |",
        "**Loosened** on powerpc: ",
        "**Loosened** on mips64el: ",
        "**Loosened** on i686: the row is removed",
        "**The checker is edited**: xtask/asm-check/src/memory_model/tso.rs",
    ] {
        assert!(opening.contains(phrase), "no {phrase:?} in:\n{opening}");
    }
    scratch.run(&format!("{report} --base no-such-commit")).expect(2, &["no-such-commit"]);
}

/// Two rows that share a counterexample, a known failure, and a row that passes.
const STORED: &str = include_str!("results.json");

#[test]
fn each_format_shows_a_shared_counterexample_once() {
    let scratch = Scratch::empty();
    scratch.write("it.json", STORED);
    let rows = "--target aarch64 --target powerpc64le --target x86_64";
    let report = format!("report it.json {rows} {ALL_FORMATS}");
    assert_snapshot!("terminal", scratch.run(&report).expect(1, &[]).stdout);
    assert_snapshot!("markdown", scratch.read("summary.md"));
    assert_snapshot!("junit", scratch.read("junit.xml"));
    assert_snapshot!("page", scratch.read("page.html").split_once("<h1>").unwrap().1);
    let printed = Run::of(scratch.command(&report).env("GITHUB_ACTIONS", "true")).stdout;
    assert_snapshot!(
        "annotations",
        printed.split_once("::stop-commands::").unwrap().0.replace("%0A", "\n  ")
    );
}
