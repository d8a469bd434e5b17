//! Runs a program where the row's tools are: on the host, or in the row's image.

use std::collections::BTreeMap;
use std::process::Command;

use super::builder::MOUNTED_TARGET;
use super::{Builder, Engine};
use crate::process::{Job, isolated};
use crate::setup::{cross_tool, host_tools, image};

impl Builder<'_> {
    pub(super) fn objdump(&self) -> String {
        match self.workshop.engine {
            Engine::Host => host_tools::objdump(self.row),
            Engine::Cross(_) => "objdump".to_owned(),
        }
    }

    /// The paths that cargo reported are valid for it.
    pub(super) fn tool(&self, program: &str, add_arguments: impl FnOnce(&mut Command)) -> Job {
        let Engine::Cross(containers) = &self.workshop.engine else {
            let mut command = isolated(program);
            add_arguments(&mut command);
            return Job::new(command);
        };
        let (options, stop) = containers.new_container();
        let mount =
            format!("--volume={}:{MOUNTED_TARGET}:z,ro", self.folder.join("target").display());
        let mut command = containers.command(&["run", "--rm", &mount]);
        command.args(options).args([&image::name(self.row, &self.workshop.toolchain), program]);
        add_arguments(&mut command);
        Job::new(command).on_stop(stop)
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
            self.tool("sh", |sh| _ = sh.args(["-c", script, "sh"]).args(&programs)).read();
        for (program, version) in programs.into_iter().zip(answers.unwrap_or_default().lines()) {
            if !version.is_empty() {
                versions.insert(program, version.to_owned());
            }
        }
        versions
    }
}
