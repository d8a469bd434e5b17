//! What is compared with what, and on which workloads.

use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use lock_core::atomic::Emulated;
use lock_core::wait::Policy;
use lock_core::{LwLock, SpinLock};

use crate::contend::{self, Workload};
#[cfg(target_os = "linux")]
use crate::locks::pthread;
use crate::locks::{Attempt, Counting, Data, Lock, Recipe, SpinGuarded, Spinner, UnlockedTest};
use crate::results::{Figures, Role};
use crate::ring;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Name {
    /// SpinLock against its peers
    Spinlock,
    /// LwLock against its peers
    Lwlock,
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

const fn workload(name: &'static str, inside: u32, outside: u32, read_percent: u32) -> Workload {
    Workload { name, steps_inside: inside, steps_outside: outside, read_percent }
}

const EXCLUSIVE: [Workload; 4] = [
    workload("short", 0, 0, 0),
    workload("short, work between", 0, 100, 0),
    workload("long", 100, 0, 0),
    workload("long, work between", 100, 100, 0),
];
const SHARED: [Workload; 6] = [
    workload("100% reads", 0, 0, 100),
    workload("95% reads", 0, 0, 95),
    workload("50% reads", 0, 0, 50),
    workload("95% reads, work between", 0, 100, 95),
    workload("95% reads, long", 100, 0, 95),
    workload("50% reads, long, work between", 100, 100, 50),
];
const MESSAGES: [Workload; 1] = [workload("5-byte messages", 0, 0, 0)];

/// With no names, all.
pub fn named(names: &[Name]) -> Vec<Experiment> {
    let is_wanted = |name: &&Name| names.is_empty() || names.contains(name);
    Name::value_variants().iter().filter(is_wanted).map(|&name| experiment(name)).collect()
}

fn experiment(name: Name) -> Experiment {
    let (workloads, contenders) = match name {
        Name::Spinlock => (&EXCLUSIVE[..], spinlocks()),
        Name::Lwlock => (&SHARED[..], reader_writer_locks()),
        Name::UnlockedTest => (&EXCLUSIVE[..2], unlocked_tests()),
        Name::SpinLimit => (&EXCLUSIVE[1..3], spin_limits()),
        Name::EmulatedAtomics => (&SHARED[1..2], lwlock_bases()),
        Name::MaskAdd => (&SHARED[..2], entries()),
        Name::MessageRing => (&MESSAGES[..], rings()),
    };
    let name = name.to_possible_value().expect("none is hidden").get_name().to_owned();
    Experiment { name, workloads, contenders }
}

fn lock<L: Lock>(name: &'static str, role: Role) -> Contender {
    Contender { name, role, recipe: Recipe::DEFAULT, run: contend::run::<L> }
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
        lock::<LwLock<Data, Emulated>>("emulated atomics", Role::Variant),
    ]
}

fn entries() -> Vec<Contender> {
    vec![
        lock::<Counting<false>>("CAS loop", Role::Variant),
        lock::<Counting<true>>("fetch_mask_add", Role::Variant),
    ]
}

fn rings() -> Vec<Contender> {
    let locked = |name, recipe| Contender { run: ring::run::<true>, ..spinner(name, recipe) };
    vec![
        locked("spinlock", Recipe::POSTGRES),
        Contender { run: ring::run::<false>, ..spinner("no lock", Recipe::POSTGRES) },
        locked("no spin delay", Recipe { has_spin_delay: false, ..Recipe::POSTGRES }),
        locked("CAS for TAS", Recipe { attempt: Attempt::Cas, ..Recipe::POSTGRES }),
    ]
}
