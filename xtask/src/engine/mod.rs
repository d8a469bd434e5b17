//! Builds and runs one row, on the host or through `cross`. The stages do not know which.

mod builder;
mod container;
pub mod messages;
mod sources;

pub use self::builder::{BuildFailure, Builder, Profile, TestRun};
pub use self::container::ContainerEngine;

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
