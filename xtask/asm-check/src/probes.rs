//! The functions of `lock-core/probes`, by the names that snapshots and reports use.

use std::collections::BTreeMap;

use crate::Refusal;
use crate::image::Image;

/// What a probe's symbol has in front of its name.
pub const PREFIX: &str = "probe_";

/// The probes of one snapshot file.
pub struct Group {
    /// The file's name.
    pub name: &'static str,
    /// In the file's order.
    pub probes: &'static [&'static str],
}

/// Every probe.
pub const GROUPS: [Group; 5] = [
    Group {
        name: "spinlock",
        probes: &[
            "tas",
            "tas_cas",
            "tas_spin",
            "unlock",
            "spin_delay",
            "lock",
            "wait_loop",
            "critical_section",
        ],
    },
    Group {
        name: "fences",
        probes: &["fence_full", "fence_read", "fence_write", "fence_compiler", "fences_inlined"],
    },
    Group {
        name: "atomic_u32",
        probes: &[
            "u32_read",
            "u32_write",
            "u32_exchange",
            "u32_cas",
            "u32_add",
            "u32_and",
            "u32_or",
            "u32_max",
            "u32_mask_add",
            "u32_exchange_unused",
            "u32_add_unused",
        ],
    },
    Group {
        name: "atomic_u64",
        probes: &[
            "u64_read",
            "u64_write",
            "u64_exchange",
            "u64_cas",
            "u64_add",
            "u64_and",
            "u64_or",
            "u64_mask_add",
            "emulated_read",
            "emulated_write",
            "emulated_cas",
            "emulated_enter",
        ],
    },
    Group {
        name: "lw_lock",
        probes: &[
            "lw_read",
            "lw_write",
            "lw_try_read",
            "lw_try_write",
            "lw_unlock_read",
            "lw_unlock_write",
            "lw_downgrade",
            "lw_update_variable",
            "lw_wait_for_variable",
        ],
    },
];

/// The code does not hold exactly the expected probes.
#[derive(Debug, thiserror::Error)]
pub enum Mismatch {
    /// It was removed or renamed.
    #[error("the probe `{0}` is missing from the object code")]
    Missing(&'static str),
    /// It would be built and never checked.
    #[error("`{0}` is in no snapshot; add it to xtask/asm-check/src/probes.rs")]
    Unlisted(String),
}

/// The names of all probes.
pub fn names() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|group| group.probes).copied()
}

/// Two are lock-core's own functions, so that what is checked is what every caller runs.
pub(crate) fn symbol(probe: &str) -> String {
    match probe {
        "wait_loop" => "RawSpinLock::lock_contended".to_owned(),
        "emulated_enter" => "Locked::enter".to_owned(),
        _ => format!("{PREFIX}{probe}"),
    }
}

/// That `image` has each probe, and no other.
pub fn check(image: &Image) -> Result<(), Mismatch> {
    let is_listed = |name: &str| names().any(|probe| symbol(probe) == name);
    if let Some(name) = image.names().find(|name| name.starts_with(PREFIX) && !is_listed(name)) {
        return Err(Mismatch::Unlisted(name.to_owned()));
    }
    let missing = names().find(|probe| image.entry(&symbol(probe)).is_err());
    missing.map_or(Ok(()), |probe| Err(Mismatch::Missing(probe)))
}

/// Each probe's code as text, by name.
pub fn assembly(image: &Image) -> Result<BTreeMap<String, String>, Refusal> {
    let symbols: Vec<_> = names().map(symbol).collect();
    let entries = image.entries(&Vec::from_iter(symbols.iter().map(String::as_str)))?;
    Ok(names().map(str::to_owned).zip(image.render(&entries)?).collect())
}
