//! The crate's layers, as its sources have them.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. Modules on one line may use each other.
const LAYERS: [&str; 8] = [
    "refusal text",
    "memory_model",
    "isa",
    "image",
    "interpret",
    "explore",
    "clients",
    "audit costs explain listing litmus mutate rules",
];

/// What `lib.rs` exports under the crate's own name, by its module.
const EXPORTED: [(&str, &str); 3] = [
    ("isa", "Cpu Extension Instruction InstructionSet Lack UnknownCpu"),
    ("memory_model", "MemoryModel"),
    ("refusal", "BadSymbol Quote Refusal SyntaxError Unsupported"),
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn level(name: &str) -> usize {
    let has = |names: &str, name| names.split(' ').any(|known| known == name);
    let module = EXPORTED.iter().find(|(_, names)| has(names, name)).map_or(name, |(own, _)| own);
    LAYERS
        .iter()
        .position(|layer| has(layer, module))
        .unwrap_or_else(|| panic!("{name} has no layer"))
}

/// The first name of each path that starts at the crate's root.
fn used(source: &str) -> Vec<&str> {
    let first = |path| str::split(path, |c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let names = |rest| match str::strip_prefix(rest, '{') {
        Some(list) => list.split('}').next().unwrap().split(',').map(str::trim).collect(),
        None => vec![rest],
    };
    source.split("crate::").skip(1).flat_map(names).map(first).filter(|n| !n.is_empty()).collect()
}

#[test]
fn no_module_uses_a_higher_layer() {
    let (root, mut arrows) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for path in sources(&root).into_iter().filter(|path| !path.ends_with("lib.rs")) {
        let module =
            Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap()).file_stem();
        let own = level(module.unwrap().to_str().unwrap());
        for name in used(&fs::read_to_string(&path).unwrap()) {
            assert!(level(name) <= own, "{} uses {name}", path.display());
            arrows += 1;
        }
    }
    assert!(arrows > 100);
}
