//! What it takes to judge somebody else's lock.

mod supplied;

use std::collections::BTreeSet;

use crate::listing::Listing;
use crate::obligations::{self, Acquire, FenceKind, Lock, Obligation, Opaque, Report, Subject};
use crate::{Refusal, SyntaxError};

/// A file's code, and after it the helpers that the toolchain or kernel would supply.
pub struct Linked {
    /// Both.
    pub listing: Listing,
    first_supplied: usize,
}

impl Linked {
    /// Reads the output of objdump.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let helpers = supplied::helpers(text);
        let listing = Listing::parse(&format!("{text}\n{helpers}"))?;
        let first_supplied =
            listing.instructions.len() - Listing::parse(&helpers)?.instructions.len();
        Ok(Self { listing, first_supplied })
    }

    /// The helpers that a verdict relies on.
    pub fn assumed(&self, report: &Report) -> BTreeSet<String> {
        let sites = report.exercised.iter().flat_map(|sites| sites.range(self.first_supplied..));
        sites.map(|&site| self.listing.function_at(site).name.clone()).collect()
    }
}

/// The functions to judge, by symbol.
pub struct Functions<'a> {
    /// Each way to take the lock.
    pub acquires: Vec<(&'a str, Acquire)>,
    /// Needed if there is any.
    pub release: Option<&'a str>,
    /// The lock's value when free.
    pub free: u64,
    /// A fence, and what it promises.
    pub fence: Option<(&'a str, FenceKind)>,
}

impl Functions<'_> {
    /// All of them.
    pub fn symbols(&self) -> Vec<&str> {
        let acquires = self.acquires.iter().map(|(symbol, _)| *symbol);
        acquires.chain(self.release).chain(self.fence.map(|(symbol, _)| symbol)).collect()
    }

    /// What they must guarantee.
    pub fn obligations(&self, subject: &Subject) -> Result<Vec<Obligation>, Refusal> {
        let mut all = Vec::new();
        if let (Some(release), Some((first, _))) = (self.release, self.acquires.first()) {
            let bytes = obligations::word_bytes(subject, first)?;
            let free = (self.free, bytes);
            let lock = |&(acquire, kind)| Lock { name: acquire, acquire, kind, release, free };
            let locks: Vec<_> = self.acquires.iter().map(lock).collect();
            all.extend(locks.iter().flat_map(obligations::of_lock));
            all.extend(
                locks.windows(2).flat_map(|two| obligations::of_both_ways(&two[0], &two[1])),
            );
        }
        if let Some((symbol, kind)) = self.fence {
            all.extend(obligations::of_fence(symbol, symbol, kind));
        }
        Ok(all)
    }
}

/// The well-known functions that only wait, or never return.
pub fn opaque(function: &str) -> Option<Opaque> {
    const WAITS: &str = "sched_yield pthread_yield thrd_yield thrd_sleep sleep usleep nanosleep \
                         clock_nanosleep clock_gettime select poll rand random syscall";
    const LEAVES: &str = "abort exit assert_fail stack_chk_fail stack_chk_fail_local Unwind_Resume";
    // glibc has such names as `__nanosleep64` for 64-bit time.
    let name = function.trim_start_matches('_').trim_end_matches("64").trim_end_matches("_time");
    let is_in = |names: &str| names.split(' ').any(|known| known == name);
    let waits_in_rust = function.starts_with("std::")
        && ["::yield_now", "::sleep"].iter().any(|end| function.ends_with(end));
    if is_in(WAITS) || waits_in_rust {
        Some(Opaque::Returns)
    } else {
        (is_in(LEAVES) || function.starts_with("core::panicking::")).then_some(Opaque::Leaves)
    }
}
