//! What a container sees of this machine's files.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::cmd;

use super::container::switch;
use super::{Job, shell};

/// It must exist: Docker would create it, as root's.
#[derive(Clone)]
pub struct Mount {
    pub path: PathBuf,
    pub is_writable: bool,
}

/// Those of `run`, for the engine `program`.
pub fn options(program: &str, mounts: &[Mount]) -> Result<Vec<String>> {
    if mounts.is_empty() {
        return Ok(Vec::new());
    }
    ensure!(
        switch("CROSS_REMOTE") != Some(true),
        "a remote container engine cannot see this machine's files; use `--engine host`"
    );
    let is_inside = switch("CROSS_CONTAINER_IN_CONTAINER").or(switch("CROSS_DOCKER_IN_DOCKER"));
    let own = if is_inside == Some(true) { Some(inspect_own_container(program)?) } else { None };
    // Relabelling would change the user's own files.
    let mut options = vec!["--security-opt=label=disable".to_owned()];
    for Mount { path, is_writable } in mounts {
        let outer = own.as_ref().map_or(Some(path.clone()), |own| on_the_engines_host(own, path));
        let inner = path.display().to_string();
        let outer = outer.with_context(|| format!("{inner} is on no volume of this container"))?;
        ensure!(!inner.contains(':'), "a container cannot mount {inner}, which has a colon");
        let mode = if *is_writable { "rw" } else { "ro" };
        options.push(format!("--volume={}:{inner}:{mode}", outer.display()));
    }
    Ok(options)
}

fn inspect_own_container(program: &str) -> Result<Value> {
    let name = env::var("HOSTNAME").context("export HOSTNAME, which names this container")?;
    let answer = Job::new(cmd!(shell(), "{program} inspect {name}")).read()?;
    Ok(serde_json::from_str::<Value>(&answer)?[0].take())
}

fn on_the_engines_host(container: &Value, path: &Path) -> Option<PathBuf> {
    let volumes = container["Mounts"].as_array().into_iter().flatten();
    let volumes = volumes.filter_map(|it| it["Destination"].as_str().zip(it["Source"].as_str()));
    let root = container["GraphDriver"]["Data"]["MergedDir"].as_str().map(|outer| ("/", outer));
    let around = volumes.chain(root).filter(|(inner, _)| path.starts_with(inner));
    let (inner, outer) = around.max_by_key(|(inner, _)| inner.len())?;
    Some(Path::new(outer).join(path.strip_prefix(inner).ok()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_inside_a_container_is_found_through_its_innermost_volume() {
        let mut container = json!({"Mounts": [
            {"Destination": "/src", "Source": "/home/a"},
            {"Destination": "/src/cache", "Source": "/var/cache"},
        ]});
        let found = |container: &Value, path| on_the_engines_host(container, Path::new(path));
        assert_eq!(found(&container, "/src/cache/c"), Some("/var/cache/c".into()));
        assert_eq!(found(&container, "/src/cached"), Some("/home/a/cached".into()));
        assert_eq!(found(&container, "/tmp"), None);
        container["GraphDriver"] = json!({"Data": {"MergedDir": "/layers/top"}});
        assert_eq!(found(&container, "/tmp"), Some("/layers/top/tmp".into()));
    }
}
