//! The obligations of lock-core's probes.

use super::client::Action::{Load, Store};
use super::client::{Obligation, Run, SUBJECT, Topic, X_ADDRESS, call};
use super::setting::X;
use super::{Acquire, FenceKind, Lock, lock_core_atomics, lw_lock, of_fence, of_lock};
use crate::explore::Returns;
use crate::image::Opaque;
use crate::interpret::ResultType;
use crate::probes::symbol;

const COMPILER_FAULT: &str = "look for `nomem`, `readonly` or `pure` on an `asm!` block";

/// The calls of the wait loop that only pause, sleep or panic, none of which is given the lock; and
/// the LWLock's slow paths, which are left to loom.
pub fn lock_core_opaque(function: &str) -> Option<Opaque> {
    match function {
        "ThreadBackoff::load"
        | "<ThreadBackoff as Waiter>::wait"
        | "<ThreadBackoff as Waiter>::lost_race"
        | "<ThreadBackoff as Waiter>::acquired" => Some(Opaque::Returns),
        "Stuck::panic" => Some(Opaque::Aborts),
        _ => {
            let method = function.strip_prefix("Protocol<")?.rsplit("::").next()?;
            ["read_contended", "write_contended", "wait_for_contended", "wake"]
                .contains(&method)
                .then_some(Opaque::Leaves)
        }
    }
}

/// Everything that the `model` stage checks.
pub fn of_lock_core() -> Vec<Obligation> {
    let mut all = Vec::new();
    for name in ["tas", "tas_cas", "tas_spin", "lock"] {
        let kind = if name == "lock" { Acquire::Waits } else { Acquire::TriesStrongly };
        all.extend(of_lock(&Lock {
            name,
            acquire: &symbol(name),
            kind,
            release: &symbol("unlock"),
        }));
    }
    for (name, kind) in [
        ("fence_full", FenceKind::Full),
        ("fence_read", FenceKind::Read),
        ("fence_write", FenceKind::Write),
    ] {
        all.extend(of_fence(name, &symbol(name), kind));
    }
    all.extend([critical_section(), fences_stop_the_compiler()]);
    all.extend(lock_core_atomics::all());
    all.extend(lw_lock::all());
    all
}

/// The probe adds 1 under the lock. If B held the lock first, that sum is 101.
fn critical_section() -> Obligation {
    let on_lock = |probe| call(&symbol(probe), &[SUBJECT], Returns::Nothing);
    let tas = call(&symbol("tas"), &[SUBJECT], Returns::success(1, ResultType::Bool));
    let threads = vec![
        vec![call(&symbol("critical_section"), &[SUBJECT, X_ADDRESS], Returns::Nothing)],
        vec![tas, Load(X), Store(X, 100), on_lock("unlock")],
    ];
    let name = "critical_section: the data is loaded and stored inside the lock".to_owned();
    let text = format!(
        "A's increment is lost or uses a stale value. If its load or store is not between the lock and the unlock, the compiler moved it: {COMPILER_FAULT}"
    );
    let b_was_first = |run: &Run| run.gave(1, &[0]);
    Obligation::never(name, threads, text, move |run| {
        b_was_first(run) && run.trace(0).values(true).all(|value| value != 101)
    })
    .shown_by("does B hold the lock first", b_was_first)
    .about(Topic::Inlining)
}

fn fences_stop_the_compiler() -> Obligation {
    let threads = vec![vec![call(&symbol("fences_inlined"), &[X_ADDRESS], Returns::Nothing)]];
    let name = "fences_inlined: each fence stops the compiler".to_owned();
    let text = format!(
        "the source stores 1, 2, 3 and 4 and loads twice, with a fence between each, but the compiler merged some: {COMPILER_FAULT}"
    );
    Obligation::never(name, threads, text, |run| {
        run.trace(0).values(true).ne(1..=4) || run.trace(0).values(false).count() != 2
    })
    .about(Topic::Inlining)
}
