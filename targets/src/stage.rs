use std::fmt;
use std::str::FromStr;

use asm_check::text::did_you_mean;
use serde::{Deserialize, Serialize};

/// A step of the matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Does it compile and link?
    Build,
    /// Do the tests pass?
    Test,
    /// Did the machine code change?
    Snapshot,
    /// Can the oldest CPU run it, and is each LL/SC loop well formed?
    Rules,
    /// Does the memory model allow a failure?
    Model,
}

impl Stage {
    /// In running order.
    pub const ALL: [Self; 5] = [Self::Build, Self::Test, Self::Snapshot, Self::Rules, Self::Model];

    /// Its name in files and on the command line.
    pub fn name(self) -> &'static str {
        ["build", "test", "snapshot", "rules", "model"][self as usize]
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Stage {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let names = Self::ALL.map(Self::name);
        Self::ALL.into_iter().find(|stage| stage.name() == name).ok_or_else(|| {
            format!("the stages are {}{}", names.join(", "), did_you_mean(name, names))
        })
    }
}
