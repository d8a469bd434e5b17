//! The files that `init` writes.

use std::path::{Path, PathBuf};

/// Where the action is. The workflow that builds the static program says.
const ACTION: Option<&str> = option_env!("LOCK_MATRIX_ACTION");
const UNKNOWN_ACTION: &str = "OWNER/lock-core/.github/actions/matrix@main";

const WORKFLOW: &str = ".github/workflows/lock-matrix.yml";
pub const GITIGNORE: (&str, &str) = (".gitignore", "target/\n*.snap.new\n");

#[derive(Clone, Copy)]
pub enum Language {
    C,
    Rust,
}

/// Each file's path and text. `folder` is the project's, from the top of its repository.
pub fn files(language: Language, folder: &Path) -> Vec<(PathBuf, String)> {
    let (build, sources): (_, &[_]) = match language {
        Language::C => (
            include_str!("templates/c/build.toml"),
            &[
                ("probes.c", include_str!("templates/c/probes.c")),
                ("stress.c", include_str!("templates/c/stress.c")),
            ],
        ),
        Language::Rust => (
            include_str!("templates/rust/build.toml"),
            &[
                ("probes/Cargo.toml", include_str!("templates/rust/package.toml")),
                ("probes/src/lib.rs", include_str!("templates/rust/lib.rs")),
                ("probes/tests/stress.rs", include_str!("templates/rust/stress.rs")),
            ],
        ),
    };
    let manifest = include_str!("templates/manifest.toml").replacen("[build]\n", build, 1);
    let workflow = include_str!("templates/workflow.yml")
        .replace("ACTION", ACTION.unwrap_or(UNKNOWN_ACTION))
        .replace("MANIFEST", &format!("{:?}", folder.join(super::MANIFEST)));
    // GitHub reads only those at the top.
    let top = PathBuf::from_iter(folder.iter().map(|_| ".."));
    let sources = sources.iter().map(|&(path, text)| (path.into(), text.to_owned()));
    let own = [(super::MANIFEST.into(), manifest), (top.join(WORKFLOW), workflow)];
    own.into_iter().chain(sources).collect()
}

/// What the user must still do before the workflow passes.
pub fn notices(language: Language) -> Vec<String> {
    let compiler = match language {
        Language::C => {
            "The workflow has Debian 12's GCC. With another, bless with `--engine cross`."
        }
        Language::Rust => {
            "Snapshots are one compiler's output: pin yours in a rust-toolchain.toml."
        }
    };
    let owner = format!("In {WORKFLOW}, replace OWNER with the account that hosts lock-core.");
    [compiler.to_owned()].into_iter().chain(ACTION.is_none().then_some(owner)).collect()
}
