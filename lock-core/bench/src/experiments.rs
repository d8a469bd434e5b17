//! What is compared with what, and on which workloads.

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use lock_core::wait::Policy;
use lock_core::{LwLock, SpinLock};

#[cfg(target_os = "linux")]
use crate::locks::pthread;
use crate::locks::{
    Attempt, Counting, Data, EmulatedLwLock, Lock, Recipe, SpinGuarded, Spinner, UnlockedTest,
};
use crate::results::{Figures, Role};
use crate::ring;
use crate::workloads::{self, CROWD, EXCLUSIVE, MESSAGES, PROGRAMS, RELOCK, SHARED, Workload};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Name {
    /// SpinLock against its peers, in programs that do real work
    SpinlockPrograms,
    /// LwLock against its peers, in those programs
    LwlockPrograms,
    /// SpinLock against its peers, in loops that do little but lock
    Spinlock,
    /// LwLock against its peers, in such loops
    Lwlock,
    /// The turns of a writer that comes each millisecond, behind one that relocks at once; it
    /// ignores --threads and --millis
    Relock,
    /// The CPU time of 200 waiters during a 2 s hold; it ignores --threads and --millis
    Crowd,
    /// Atomic attempts in the programs, under the default policy and PostgreSQL's
    Attempts,
    /// Where the plain read before a TAS goes
    UnlockedTest,
    /// At most 1,000 or 10,000 spins before a sleep
    SpinLimit,
    /// An LWLock guarded by a spinlock, on atomics, and on emulated atomics
    EmulatedAtomics,
    /// A CAS loop against fetch_mask_add
    MaskAdd,
    /// Workers pass messages round a ring, and each pass takes one spinlock
    MessageRing,
}

pub struct Experiment {
    pub name: String,
    pub workloads: &'static [Workload],
    /// The first is what the others are compared with.
    pub contenders: Vec<Contender>,
    /// In place of the command line's.
    pub scale: Option<Scale>,
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub threads: usize,
    pub length: Duration,
}

pub struct Contender {
    pub name: &'static str,
    pub role: Role,
    pub recipe: Recipe,
    pub run: fn(&Trial) -> Result<Figures>,
}

/// What one sample is to measure.
pub struct Trial {
    pub workload: Workload,
    pub recipe: Recipe,
    pub threads: usize,
    pub length: Duration,
    pub cores: usize,
}

impl Name {
    pub const DEFAULT: [Self; 2] = [Self::SpinlockPrograms, Self::LwlockPrograms];

    pub fn as_text(self) -> String {
        self.to_possible_value().expect("none is hidden").get_name().to_owned()
    }

    pub fn experiment(self) -> Experiment {
        let (workloads, contenders) = match self {
            Self::SpinlockPrograms => (&PROGRAMS[..], spinlocks()),
            Self::LwlockPrograms => (&PROGRAMS[..], reader_writer_locks()),
            Self::Spinlock => (&EXCLUSIVE[..], spinlocks()),
            Self::Lwlock => (&SHARED[..], reader_writer_locks()),
            Self::Relock => (&[RELOCK][..], reader_writer_locks()),
            Self::Crowd => (&[CROWD][..], sleepers()),
            Self::Attempts => (&PROGRAMS[..], policies()),
            Self::UnlockedTest => (&EXCLUSIVE[..2], unlocked_tests()),
            Self::SpinLimit => (&EXCLUSIVE[1..3], spin_limits()),
            Self::EmulatedAtomics => (&SHARED[1..2], lwlock_bases()),
            Self::MaskAdd => (&SHARED[..2], entries()),
            Self::MessageRing => (&[MESSAGES][..], rings()),
        };
        let scale = match self {
            Self::Relock => Some(Scale { threads: 2, length: Duration::from_millis(500) }),
            Self::Crowd => Some(Scale { threads: 200, length: Duration::from_secs(2) }),
            _ => None,
        };
        Experiment { name: self.as_text(), workloads, contenders, scale }
    }
}

fn lock<L: Lock>(name: &'static str, role: Role) -> Contender {
    Contender { name, role, recipe: Recipe::DEFAULT, run: workloads::run::<L> }
}

fn spinner(name: &'static str, recipe: Recipe) -> Contender {
    Contender { recipe, ..lock::<Spinner>(name, Role::Variant) }
}

fn spinlocks() -> Vec<Contender> {
    vec![
        lock::<SpinLock<Data>>("SpinLock", Role::Ours),
        Contender {
            recipe: Recipe::POSTGRES,
            ..lock::<SpinLock<Data>>("PostgreSQL's policy", Role::Peer)
        },
        lock::<std::sync::Mutex<Data>>("std", Role::Peer),
        lock::<parking_lot::Mutex<Data>>("parking_lot", Role::Peer),
        lock::<spin::mutex::SpinMutex<Data>>("spin", Role::Peer),
        #[cfg(target_os = "linux")]
        lock::<pthread::SpinLock>("pthread spinlock", Role::Peer),
        #[cfg(target_os = "linux")]
        lock::<pthread::Mutex>("pthread mutex", Role::Peer),
    ]
}

fn reader_writer_locks() -> Vec<Contender> {
    vec![
        lock::<LwLock<Data>>("LwLock", Role::Ours),
        lock::<std::sync::RwLock<Data>>("std", Role::Peer),
        lock::<parking_lot::RwLock<Data>>("parking_lot", Role::Peer),
        #[cfg(target_os = "linux")]
        lock::<pthread::RwLock>("pthread rwlock", Role::Peer),
    ]
}

/// Those that never sleep would take every core.
fn sleepers() -> Vec<Contender> {
    vec![
        lock::<SpinLock<Data>>("SpinLock", Role::Variant),
        spinner("PostgreSQL's policy", Recipe::POSTGRES),
        lock::<LwLock<Data>>("LwLock", Role::Variant),
    ]
}

fn policies() -> Vec<Contender> {
    vec![
        spinner("PostgreSQL's policy", Recipe::POSTGRES),
        spinner("the default policy", Recipe::DEFAULT),
    ]
}

/// Under PostgreSQL's policy, as the original experiments were.
fn unlocked_tests() -> Vec<Contender> {
    let testing = |test| Recipe { test, ..Recipe::POSTGRES };
    vec![
        spinner("never", testing(UnlockedTest::Never)),
        spinner("in every TAS", testing(UnlockedTest::Always)),
        spinner("when spinning", testing(UnlockedTest::WhenSpinning)),
        #[cfg(target_arch = "powerpc64")]
        spinner(
            "when spinning, no EH hint",
            Recipe { attempt: Attempt::WithoutHint, ..Recipe::POSTGRES },
        ),
    ]
}

fn spin_limits() -> Vec<Contender> {
    let longer = Policy::POSTGRES.spins(10, 10_000);
    vec![
        spinner("1,000 spins", Recipe::POSTGRES),
        spinner("10,000 spins", Recipe { policy: longer, ..Recipe::POSTGRES }),
        spinner("the default policy", Recipe::DEFAULT),
    ]
}

fn lwlock_bases() -> Vec<Contender> {
    vec![
        lock::<SpinGuarded>("spinlock-guarded", Role::Variant),
        lock::<LwLock<Data>>("native atomics", Role::Variant),
        lock::<EmulatedLwLock<Data>>("emulated atomics", Role::Variant),
    ]
}

fn entries() -> Vec<Contender> {
    vec![
        lock::<Counting<false>>("CAS loop", Role::Variant),
        lock::<Counting<true>>("fetch_mask_add", Role::Variant),
    ]
}

fn rings() -> Vec<Contender> {
    vec![
        spinner("spinlock", Recipe::POSTGRES),
        Contender { run: ring::run::<Spinner, false>, ..spinner("no lock", Recipe::POSTGRES) },
        spinner("no spin delay", Recipe { has_spin_delay: false, ..Recipe::POSTGRES }),
        spinner("CAS for TAS", Recipe { attempt: Attempt::Cas, ..Recipe::POSTGRES }),
    ]
}
