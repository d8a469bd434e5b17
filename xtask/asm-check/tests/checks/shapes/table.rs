//! herd7's verdicts on one dialect's tests, as a text that a person can check against a manual.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::generate::{Case, Links};

const LEGEND: &str = "\
# Under each shape, `a b | c d` says that it is Never with a or b as its first link, and c or d as
# its second. With any other links it is Sometimes. A `*` is every link that fits.
";

/// Ties a table to its tests, so that a test which herd7 never saw is not taken for `Sometimes`.
fn fingerprint(cases: &[Case]) -> String {
    let bytes = cases.iter().flat_map(|case| case.text.bytes());
    let hash =
        bytes.fold(0u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    format!("# {} tests, fingerprint {hash:016x}", cases.len())
}

/// The shapes and links that are `Never`.
pub fn read<'a>(table: &str, cases: &'a [Case]) -> BTreeSet<(&'a str, Links<'a>)> {
    let fingerprint = fingerprint(cases);
    let is_current = table.lines().any(|line| line == fingerprint);
    assert!(is_current, "the table is of other tests; shapes.rs says how to remake it");
    let (mut never, mut of_shape) = (BTreeSet::new(), Vec::new());
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        let Some((firsts, seconds)) = line.split_once('|') else {
            of_shape = cases.iter().filter(|case| case.shape == line).collect();
            continue;
        };
        let has = |list: &str, link| list.split(' ').any(|word| word == link || word == "*");
        let listed = of_shape
            .iter()
            .filter(|case| has(firsts, case.links[0]) && has(seconds, case.links[1]));
        never.extend(listed.map(|case| (case.shape, case.links)));
    }
    never
}

/// Writes the tests into `folder`, and asks herd7.
pub fn make(herd7: &OsStr, folder: &Path, cases: &[Case]) -> String {
    let run = |arguments: &[String]| {
        let output = Command::new(herd7).args(arguments).current_dir(folder).output().unwrap();
        assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    fs::create_dir_all(folder).unwrap();
    let version = run(&["-version".to_owned()]);
    let version = version.split(',').next().unwrap().trim();
    let mut table = format!("# Made from herd7 {version}'s verdicts.\n{}\n", fingerprint(cases));
    table += LEGEND;
    for cases in cases.chunk_by(|a, b| a.shape == b.shape) {
        let write = |case: &Case| {
            let file = format!("{}.litmus", case.name);
            fs::write(folder.join(&file), &case.text).unwrap();
            file
        };
        let output = run(&cases.iter().map(write).collect::<Vec<_>>());
        let verdicts = output.lines().filter_map(|line| line.strip_prefix("Observation "));
        let is_never = |line: &str| match line.split(' ').nth(1) {
            Some("Never") => true,
            Some("Sometimes") => false,
            _ => panic!("a table cannot hold `{line}`"),
        };
        let never: Vec<_> = verdicts.map(is_never).collect();
        assert_eq!(never.len(), cases.len(), "{output}");
        table += &paragraph(&cases.iter().zip(never).collect::<Vec<_>>());
    }
    table
}

/// One shape. First links that are `Never` with the same second links share a line.
fn paragraph(verdicts: &[(&Case, bool)]) -> String {
    let rows: Vec<_> = verdicts.chunk_by(|a, b| a.0.links[0] == b.0.links[0]).collect();
    let list = |links: &[&str], all| if links.len() == all { "*".into() } else { links.join(" ") };
    let mut lines: Vec<(Vec<&str>, String)> = Vec::new();
    for row in &rows {
        let never = row.iter().filter(|(_, is_never)| *is_never);
        let seconds = list(&never.map(|(case, _)| case.links[1]).collect::<Vec<_>>(), row.len());
        match lines.iter_mut().find(|(_, own)| *own == seconds) {
            Some((firsts, _)) => firsts.push(row[0].0.links[0]),
            None => lines.push((vec![row[0].0.links[0]], seconds)),
        }
    }
    let mut text = format!("\n{}\n", verdicts[0].0.shape);
    for (firsts, seconds) in lines.iter().filter(|(_, seconds)| !seconds.is_empty()) {
        text += &format!("    {} | {seconds}\n", list(firsts, rows.len()));
    }
    text
}
