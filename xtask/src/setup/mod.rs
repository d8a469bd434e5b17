//! Finds what is missing for the chosen rows, lists it, and installs it once allowed.

mod apt;
pub mod cross_tool;
pub mod host_tools;
pub mod image;
mod plan;
mod toolchain;

use std::fs::File;

use anyhow::{Result, bail};
use lock_targets::{Row, Stage};

pub use self::plan::{Consent, Plan};
pub use self::toolchain::Toolchain;
use crate::cache;
use crate::checkout::Checkout;
use crate::engine::{ContainerEngine, Engine, EngineChoice};

/// The tools that a command uses, beyond the compiler.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub linker: bool,
    pub emulator: bool,
    pub objdump: bool,
}

impl Needs {
    pub const OBJDUMP: Self = Self { linker: false, emulator: false, objdump: true };

    pub fn of(stages: &[Stage]) -> Self {
        Self {
            linker: stages.iter().any(|&stage| stage <= Stage::Test),
            emulator: stages.contains(&Stage::Test),
            objdump: stages.iter().any(|&stage| stage > Stage::Test),
        }
    }
}

/// Settles the engine and says which it is. With `cross` and no container engine yet, the plan
/// installs one.
pub fn survey(
    toolchain: &Toolchain,
    rows: &[Row],
    choice: EngineChoice,
    needs: Needs,
) -> Result<(Option<Engine>, Plan)> {
    let mut plan = Plan::default();
    toolchain.plan(rows.iter().map(|row| &*row.triple), &mut plan);
    let containers = match choice {
        EngineChoice::Host => Err(anyhow::anyhow!("as asked")),
        // cross 0.2.5 looks for an x86-64 toolchain, whatever the host.
        _ if toolchain.host != "x86_64-unknown-linux-gnu" => {
            Err(anyhow::anyhow!("the cross engine needs an x86-64 Linux host"))
        }
        _ => ContainerEngine::detect(),
    };
    let engine = match containers {
        Ok(containers) => {
            eprintln!("engine: cross, with {}", containers.program);
            cross_tool::plan(&mut plan)?;
            image::plan(Some(&containers), rows, toolchain, &mut plan);
            Some(Engine::Cross(containers))
        }
        Err(why) if choice != EngineChoice::Cross => {
            eprintln!("engine: host ({why})");
            rows.iter().for_each(|row| host_tools::plan(row, toolchain, needs, &mut plan));
            Some(Engine::Host)
        }
        Err(why) if ContainerEngine::installing_podman_could_help() => {
            eprintln!("engine: cross, once Podman is installed ({why})");
            plan.need_packages("podman", ["podman", "runc", "uidmap", "slirp4netns"]);
            cross_tool::plan(&mut plan)?;
            image::plan(None, rows, toolchain, &mut plan);
            None
        }
        Err(why) => bail!("{why}; mend that, or use `--engine host`"),
    };
    Ok((engine, plan))
}

/// Leaves each row's standard library and image to its [`Builder`](crate::engine::Builder), so
/// that they are made in parallel and a failure stays within its row. The file is the claim
/// on the cache.
pub fn prepare(
    checkout: &Checkout,
    toolchain: &Toolchain,
    rows: &[Row],
    choice: EngineChoice,
    needs: Needs,
    consent: Consent,
) -> Result<(Engine, File)> {
    let (engine, plan) = survey(toolchain, rows, choice, needs)?;
    plan.approve_and_install_packages(consent)?;
    let claim = cache::claim()?;
    toolchain.install()?;
    toolchain.fetch_crates(checkout)?;
    let engine = match engine {
        Some(engine) => engine,
        None => Engine::Cross(ContainerEngine::detect()?),
    };
    if let Engine::Cross(containers) = &engine {
        cross_tool::install(toolchain)?;
        image::ensure_base(containers, rows, toolchain, consent)?;
    }
    Ok((engine, claim))
}
