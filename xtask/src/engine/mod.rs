//! Builds and runs one row, on the host or through `cross`. The stages do not know which.

mod builder;
mod bundle;
mod container;
mod images;
pub mod messages;
mod objdump;
mod properties;
mod sources;
mod tools;

pub use self::builder::{BuildFailure, Builder};
pub use self::container::ContainerEngine;
pub use self::images::Profile;
pub use self::objdump::Objdump;
pub use self::properties::TestRun;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineChoice {
    Auto,
    Cross,
    Host,
}

pub enum Engine {
    Host,
    Cross(ContainerEngine),
}

impl Engine {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Cross(_) => "cross",
        }
    }
}
