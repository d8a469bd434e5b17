//! The flags that a project's own cargo configuration gives rustc. The user's gives none here.

use std::path::Path;

use anyhow::{Context, Result};
use cargo_platform::{Cfg, Platform};
use toml::{Table, Value};
use xshell::cmd;

use crate::files::{self, TEXT_LIMIT};
use crate::tools::{Toolchain, git, shell};

/// The outermost first.
pub struct Configs(Vec<Table>);

impl Configs {
    /// Those from `package` up to the top of its repository, or else to the outermost of `roots`.
    pub fn read(package: &Path, roots: [&Path; 2]) -> Result<Self> {
        let tops = Vec::from_iter(git::work_tree(package).into_iter().chain(roots));
        let is_own = |folder: &&Path| {
            tops.iter().any(|top| folder.starts_with(top))
                && std::env::home_dir().as_deref() != Some(folder)
        };
        let mut tables = Vec::new();
        for folder in package.ancestors().filter(is_own) {
            let paths = ["config", "config.toml"].map(|name| folder.join(".cargo").join(name));
            if let Some(path) = paths.iter().find(|path| path.is_file()) {
                let table = files::read_text(path, TEXT_LIMIT)?.parse();
                tables.insert(0, table.with_context(|| path.display().to_string())?);
            }
        }
        Ok(Self(tables))
    }

    /// As cargo chooses them, less those for the linker: they shape no library, and suit the host.
    pub fn rustflags(&self, triple: &str, toolchain: &Toolchain) -> Result<Vec<String>> {
        let targets = self.0.iter().filter_map(|it| it.get("target")?.as_table()).flatten();
        let targets = Vec::from_iter(targets.filter(|(_, it)| it.get("rustflags").is_some()));
        let mut flags = Vec::new();
        if !targets.is_empty() {
            let facts =
                toolchain.job(cmd!(shell(), "rustc --print cfg --target {triple}")).read()?;
            let facts: Vec<Cfg> = facts.lines().map(str::parse).collect::<Result<_, _>>()?;
            for (key, table) in targets {
                if key.parse::<Platform>()?.matches(triple, &facts) {
                    flags.extend(words(table));
                }
            }
        }
        if flags.is_empty() {
            flags.extend(self.0.iter().filter_map(|it| it.get("build")).flat_map(words));
        }
        let joined = flags.join("\x1f").replace("-C\x1f", "-C");
        let kept = joined.split_terminator('\x1f').filter(|flag| !flag.starts_with("-Clink"));
        Ok(kept.map(str::to_owned).collect())
    }
}

fn words(table: &Value) -> Vec<String> {
    match table.get("rustflags") {
        Some(Value::String(text)) => text.split_whitespace().map(str::to_owned).collect(),
        Some(Value::Array(all)) => all.iter().filter_map(|it| Some(it.as_str()?.into())).collect(),
        _ => Vec::new(),
    }
}
