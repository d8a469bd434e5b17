//! Runs a program where the row's tools are: on the host, or in the row's image.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use super::builder::MOUNTED_TARGET;
use super::{Builder, ContainerEngine, Engine};
use crate::process::{Job, isolated};
use crate::setup::{cross_tool, host_tools, image};

/// Where a row's tools run.
pub enum Toolbox {
    Host,
    /// With the folder that is mounted as cargo's target folder.
    Container {
        containers: ContainerEngine,
        image: String,
        target: PathBuf,
    },
}

impl Toolbox {
    /// The paths that cargo reported are valid for it.
    pub fn job(&self, program: &str, add_arguments: impl FnOnce(&mut Command)) -> Job {
        let Self::Container { containers, image, target } = self else {
            let mut command = isolated(program);
            add_arguments(&mut command);
            return Job::new(command);
        };
        let (options, stop) = containers.new_container();
        let mount = format!("--volume={}:{MOUNTED_TARGET}:z,ro", target.display());
        let mut command = containers.command(&["run", "--rm", &mount]);
        command.args(options).args([image, program]);
        add_arguments(&mut command);
        Job::new(command).on_stop(stop)
    }
}

impl Builder<'_> {
    pub(super) fn objdump(&self) -> String {
        match self.workshop.engine {
            Engine::Host => host_tools::objdump(self.row),
            Engine::Cross(_) => "objdump".to_owned(),
        }
    }

    pub(super) fn toolbox(&self) -> Toolbox {
        match &self.workshop.engine {
            Engine::Host => Toolbox::Host,
            Engine::Cross(containers) => Toolbox::Container {
                containers: containers.clone(),
                image: image::name(self.row, &self.workshop.toolchain),
                target: self.folder.join("target"),
            },
        }
    }

    /// The version of each of the row's tools that is installed.
    pub fn tool_versions(&self) -> BTreeMap<String, String> {
        let mut versions =
            BTreeMap::from([("rustc".to_owned(), self.workshop.toolchain.version.clone())]);
        if let Engine::Cross(_) = self.workshop.engine {
            versions.insert("cross".to_owned(), cross_tool::VERSION.to_owned());
        }
        let tools = &self.row.tools;
        let programs =
            [self.objdump(), format!("{}-gcc", tools.gnu_triple), format!("qemu-{}", tools.qemu)];
        // One shell for all three, because each container takes a while to start.
        let script = r#"for tool; do echo "$("$tool" --version 2>/dev/null | head -n 1)"; done"#;
        let answers =
            self.toolbox().job("sh", |sh| _ = sh.args(["-c", script, "sh"]).args(&programs)).read();
        for (program, version) in programs.into_iter().zip(answers.unwrap_or_default().lines()) {
            if !version.is_empty() {
                versions.insert(program, version.to_owned());
            }
        }
        versions
    }
}
