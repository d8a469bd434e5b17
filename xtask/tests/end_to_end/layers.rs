//! The program's layers, as its sources have them.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// From the bottom up.
const LAYERS: [&str; 8] =
    ["parallel", "files", "project", "tools", "build", "stages", "report", "commands"];

#[test]
fn no_module_uses_a_higher_layer() {
    let (root, mut arrows) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), 0);
    for (level, layer) in LAYERS.iter().enumerate().skip(2) {
        let files = WalkDir::new(root.join(layer)).into_iter().map(Result::unwrap);
        for file in files.filter(|it| it.file_type().is_file()) {
            let source = fs::read_to_string(file.path()).unwrap();
            for path in source.split("crate::").skip(1) {
                let is_below = LAYERS[..=level].iter().any(|lower| path.starts_with(lower));
                assert!(is_below, "{} uses {:?}", file.path().display(), path.lines().next());
                arrows += 1;
            }
        }
    }
    assert!(arrows > 100);
}
