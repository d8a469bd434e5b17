//! Finds, installs and runs programs.

pub mod apt;
pub mod cache;
mod container;
pub mod cross;
pub mod git;
pub mod host;
pub mod image;
pub mod messages;
mod mounts;
mod objdump;
mod plan;
mod process;
mod rust;
mod rust_parts;
mod setup;
mod toolbox;

pub use self::container::ContainerEngine;
pub use self::mounts::Mount;
pub use self::objdump::Objdump;
pub use self::plan::{Consent, Plan};
pub use self::process::{Job, Output, shell};
pub use self::rust::{TOOLCHAIN_FILES, Toolchain};
pub use self::setup::{Demand, Engine, EngineChoice, Needs};
pub use self::toolbox::{Cpu, Toolbox};
