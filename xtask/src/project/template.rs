//! The files that `init` writes.

/// Where the action is. The workflow that builds the static program says.
const ACTION: Option<&str> = option_env!("LOCK_MATRIX_ACTION");
const UNKNOWN_ACTION: &str = "OWNER/lock-core/.github/actions/matrix@main";

pub const WORKFLOW: &str = ".github/workflows/lock-matrix.yml";
pub const GITIGNORE: (&str, &str) = (".gitignore", "target/\n*.snap.new\n");

#[derive(Clone, Copy)]
pub enum Language {
    C,
    Rust,
}

/// Each file's path and text.
pub fn files(language: Language) -> Vec<(&'static str, String)> {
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
    let workflow =
        include_str!("templates/workflow.yml").replace("ACTION", ACTION.unwrap_or(UNKNOWN_ACTION));
    let sources = sources.iter().map(|&(path, text)| (path, text.to_owned()));
    [(super::MANIFEST, manifest), (WORKFLOW, workflow)].into_iter().chain(sources).collect()
}

/// What the user must still do to the workflow, if anything.
pub fn notice() -> Option<String> {
    ACTION
        .is_none()
        .then(|| format!("In {WORKFLOW}, replace OWNER with the account that hosts lock-core."))
}
