//! Each public operation of lock-core is run by a function that a check names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use asm_check::image::readable_name;
use regex_lite::Regex;
use serde_json::Value;

use crate::scratch::{Run, Scratch};

/// What neither takes nor frees anything, a pattern each.
const UNSHARED: [&str; 7] = [
    r"^(Raw)?(Spin|Lw)Lock::(new|with_mode|into_inner|get_mut)$|^Atomic(Flag)?::new$",
    r"^<((Raw)?(Spin|Lw)Lock|Atomic(Flag)?) as (Default|From)>",
    // These only call what has a check.
    r" as (Debug|Display)>",
    // `bounds.rs` says which guards may write.
    r"Guard as Deref(Mut)?>",
    // How to wait, which is given no lock.
    r"^<?(Backoff|Policy|Stuck|SystemClock)\b|::set_thread_policy$",
    r"^<(Native|Emulated) as ",
    r"::spin_delay$",
];

/// Returns the folder that it builds in, which is this test's own.
fn cargo(root: &Path, arguments: &str) -> PathBuf {
    let test = std::thread::current().name().unwrap().replace("::", "-");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    let mut cargo = Command::new(env!("CARGO"));
    // rustdoc's JSON is unstable.
    cargo.current_dir(root).env("CARGO_TARGET_DIR", &folder).env("RUSTC_BOOTSTRAP", "1");
    cargo.env("RUSTFLAGS", "-Csymbol-mangling-version=v0");
    Run::of(cargo.args(arguments.split(' '))).expect(0, &[]);
    folder
}

/// As `Type::method`, `<Type as Trait>::method` or `lock_core::module::function`.
fn public_operations(root: &Path) -> BTreeSet<String> {
    let json = "-Zunstable-options --output-format=json --document-hidden-items";
    let folder =
        cargo(root, &format!("rustdoc --package=lock-core --lib --all-features -- {json}"));
    let docs: Value =
        serde_json::from_slice(&fs::read(folder.join("doc/lock_core.json")).unwrap()).unwrap();
    let last = |path: &Value| Some(path["path"].as_str()?.rsplit("::").next()?.to_owned());
    let mut all = BTreeSet::new();
    for (id, item) in docs["index"].as_object().unwrap() {
        let (block, path) = (&item["inner"]["impl"], &docs["paths"][id]);
        if path["kind"] == "function" && item["crate_id"] == 0 {
            let parts = path["path"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
            all.insert(Vec::from_iter(parts).join("::"));
        }
        if !block.is_object() {
            continue;
        }
        // Such as a reference, which no pattern excuses.
        let own = last(&block["for"]["resolved_path"]).unwrap_or_else(|| block["for"].to_string());
        let owner = match last(&block["trait"]) {
            Some(name) => format!("<{own} as {name}>"),
            None => own,
        };
        let items = block["items"].as_array().unwrap().iter();
        let items = items.map(|id| &docs["index"][id.to_string()]);
        let methods = items.filter(|it| it["inner"]["function"].is_object() && it["crate_id"] == 0);
        all.extend(methods.map(|it| format!("{owner}::{}", it["name"].as_str().unwrap())));
    }
    let unshared = Regex::new(&UNSHARED.join("|")).unwrap();
    all.retain(|name| !unshared.is_match(name));
    all
}

/// All that the checks' functions can call, before anything is inlined.
fn checked_functions(root: &Path) -> BTreeSet<String> {
    cargo(root, "clean --package=lock-probes");
    let flags = "-Cno-prepopulate-passes -Ccodegen-units=1 --emit=llvm-ir";
    let built = cargo(root, &format!("rustc --package=lock-probes -- {flags}")).join("debug/deps");
    let mut files = fs::read_dir(built).unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|path| path.extension() == Some("ll".as_ref())).unwrap();
    let (code, symbol) = (fs::read_to_string(file).unwrap(), Regex::new(r"@(\w+)").unwrap());
    let mut calls = BTreeMap::new();
    for function in code.split("\ndefine ").skip(1) {
        let body = function.split("\n}").next().unwrap();
        let mut names = symbol.captures_iter(body).map(|it| it[1].to_owned());
        calls.insert(names.next().unwrap(), Vec::from_iter(names));
    }
    let manifest: toml::Table =
        fs::read_to_string(root.join("lock-matrix.toml")).unwrap().parse().unwrap();
    let named = manifest["check"].to_string();
    let mut left = Vec::from_iter(calls.keys().filter(|it| named.contains(&format!("\"{it}\""))));
    let mut reached = BTreeSet::new();
    while let Some(next) = left.pop() {
        if reached.insert(next) {
            left.extend(calls.get(next).into_iter().flatten());
        }
    }
    reached.into_iter().map(|symbol| without_generics(&readable_name(symbol))).collect()
}

fn without_generics(name: &str) -> String {
    let (mut depth, mut plain) = (0, String::new());
    for (index, letter) in name.char_indices() {
        match letter {
            '<' if index > 0 => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth == 0 => plain.push(letter),
            _ => {}
        }
    }
    plain.trim_end_matches(':').to_owned()
}

fn unchecked(root: &Path) -> Vec<String> {
    public_operations(root).difference(&checked_functions(root)).cloned().collect()
}

#[test]
fn every_public_operation_has_a_check() {
    let unchecked = unchecked(&Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    assert!(unchecked.is_empty(), "give these a probe, and that a check: {unchecked:#?}");
}

#[test]
fn a_new_operation_is_missed_and_so_is_a_probe_with_no_check() {
    let scratch = Scratch::new();
    let new = "impl RawSpinLock {\n    /// New.\n    pub fn steal(&self) {}\n";
    scratch.edit("lock-core/src/raw_spin_lock.rs", "impl RawSpinLock {\n", new);
    scratch.edit("lock-matrix.toml", "\"probe_mapped_unlock_read\"", "\"probe_lw_unlock_read\"");
    let unchecked = unchecked(&scratch.path(""));
    for name in ["RawSpinLock::steal", "LwReadGuard::map", "<MappedLwReadGuard as Drop>::drop"] {
        assert!(unchecked.iter().any(|it| it == name), "no {name} in {unchecked:#?}");
    }
}
