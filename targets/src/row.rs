use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use asm_check::clients::{Subject, lock_core_opaque};
use asm_check::image::Image;
use asm_check::mutate::Survivor;
use asm_check::rules::{DebugSpill, Forbidden, Required, Rules, TasSpin};
use asm_check::text::{did_you_mean, without_bom};
use asm_check::{InstructionSet, MemoryModel};
use serde::{Deserialize, Serialize};

use crate::{RowError, Word};

/// One row of the matrix: a target, and what is expected of lock-core on it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Row {
    /// The name of its folder.
    #[serde(skip_deserializing)]
    pub name: Word,
    /// The Rust target.
    pub triple: Word,
    /// Extra compiler flags.
    #[serde(default)]
    pub rustflags: Vec<String>,
    /// Whether `asm!` is unstable here, so that the backend must be opted in to.
    #[serde(default)]
    pub unstable_asm: bool,
    /// What `lock_core::BACKEND` must be.
    pub backend: Word,
    /// The byte order that the tests must find.
    pub endian: Endian,
    /// The pointer width that the tests must find, in bits.
    pub pointer_width: u8,
    /// The shape that TAS_SPIN must have.
    pub tas_spin: TasSpin,
    /// The decoder. Absent only while `rules` and `model` are pending.
    pub instruction_set: Option<InstructionSet>,
    /// Absent only while `model` is pending.
    pub memory_model: Option<MemoryModel>,
    /// The CPUs.
    pub cpu: Cpu,
    /// The cross tools.
    pub tools: Tools,
    /// What the oldest CPU must not be given, whatever its allow-list says.
    #[serde(default)]
    pub forbid: Vec<Forbidden>,
    /// What a probe must contain.
    #[serde(default)]
    pub require: Vec<Required>,
    /// A fault of the compiler's that the row reports, and does not fail on.
    pub debug_spill: Option<DebugSpill>,
    /// Weakenings that no obligation notices, each with its reason.
    #[serde(default)]
    pub survivor: Vec<Survivor>,
    /// Stages that a port in progress cannot pass yet, each with its reason.
    #[serde(default)]
    pub pending: BTreeMap<Stage, String>,
}

/// A byte order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum Endian {
    Little,
    Big,
}

/// The CPUs of a row.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cpu {
    /// The oldest that lock-core's own code supports.
    pub oldest: String,
    /// That CPU as GCC spells it, which chooses the allow-list. With none, only `forbid` applies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// QEMU's names for those that run the tests. None: its default, or the host if that fits.
    #[serde(default)]
    pub emulated: Vec<Word>,
}

/// The cross tools of a row.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tools {
    /// Names the linker, `<gnu-triple>-gcc`, and the C library's folder, `/usr/<gnu-triple>`.
    pub gnu_triple: Word,
    /// Names the emulator, `qemu-<qemu>`.
    pub qemu: Word,
    /// The Debian packages that hold that linker and C library.
    pub packages: Vec<Word>,
}

/// A step of the matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Does it compile and link?
    Build,
    /// Do the properties hold?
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

impl Row {
    /// Reads the `target.toml` of the folder `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, RowError> {
        let text = without_bom(text);
        let error = |offset: usize, message| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            RowError { row: name.to_owned(), line, message }
        };
        let mut row: Self = toml::from_str(text).map_err(|cause| {
            error(cause.span().map_or(0, |span| span.start), with_suggestion(cause.message()))
        })?;
        row.name = name.parse().map_err(|why| error(0, format!("the folder's name {why}")))?;
        match row.contradiction() {
            Some((key, message)) => Err(error(text.find(key).unwrap_or(0), message)),
            None => Ok(row),
        }
    }

    /// The key at fault, and why.
    fn contradiction(&self) -> Option<(&'static str, String)> {
        let needed = |stage| !self.pending.contains_key(&stage);
        if self.instruction_set.is_none() && (needed(Stage::Rules) || needed(Stage::Model)) {
            Some(("triple", "give `instruction-set`, or make `rules` and `model` pending".into()))
        } else if self.memory_model.is_none() && needed(Stage::Model) {
            Some(("triple", "give `memory-model`, or make `model` pending".into()))
        } else if self.pending.values().any(|reason| reason.trim().is_empty()) {
            Some(("pending", "a pending stage needs a reason".into()))
        } else if !needed(Stage::Build) {
            Some(("pending", "`build` cannot be pending: the row would check nothing".into()))
        } else if let Some((set, name)) = self.instruction_set.zip(self.cpu.name.as_deref())
            && let Err(unknown) = set.cpu(name)
        {
            Some(("[cpu]", unknown.to_string()))
        } else if ![32, 64].contains(&self.pointer_width) {
            Some(("pointer-width", "`pointer-width` must be 32 or 64".into()))
        } else {
            // Other flags, such as `-Clinker`, can run a program.
            let allowed = ["--cfg=", "-Ctarget-feature=", "-Ctarget-cpu="];
            let is_allowed = |flag: &str| allowed.iter().any(|start| flag.starts_with(start));
            let flag =
                self.rustflags.iter().find(|f| !is_allowed(f) || f.contains(char::is_control))?;
            Some((
                "rustflags",
                format!("{flag:?} is not one flag starting {}", allowed.join(" or ")),
            ))
        }
    }

    /// The rules of its oldest CPU, if it has a decoder.
    pub fn rules(&self) -> Option<Rules<'_>> {
        let instruction_set = self.instruction_set?;
        Some(Rules {
            instruction_set,
            cpu: self.cpu.name.as_ref().and_then(|name| instruction_set.cpu(name).ok()),
            oldest_cpu: &self.cpu.oldest,
            forbidden: &self.forbid,
            // LLVM puts one there, and that code is not ours to change.
            is_lenient: &*self.backend == "portable",
        })
    }

    /// lock-core's code on this row's machine, if it has a decoder. While its memory model is
    /// pending, the weakest stands in.
    pub fn subject<'a>(&self, image: &'a Image) -> Option<Subject<'a>> {
        self.instruction_set?;
        Some(Subject::new(image, self.memory_model.unwrap_or(MemoryModel::Weak), &lock_core_opaque))
    }

    /// What the identity test must find: backend, byte order and pointer width.
    pub fn identity(&self) -> String {
        let endian = if self.endian == Endian::Big { "big" } else { "little" };
        format!("{} {endian} {}", self.backend, self.pointer_width)
    }
}

/// serde says "unknown field `a`, expected one of `b`, `c`".
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(given) if message.starts_with("unknown ") => {
            format!("{message}{}", did_you_mean(given, quoted))
        }
        _ => message.to_owned(),
    }
}
