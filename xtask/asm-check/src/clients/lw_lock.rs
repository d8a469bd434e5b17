//! The obligations of the LWLock's fast paths. A thread that reaches a slow path is not followed.

use super::client::Action::{Fence, Load, Store};
use super::client::Argument::{self, Number};
use super::client::{Action, Obligation, Run, SUBJECT, call};
use super::locks::{of_both_ways, of_way, orderings};
use super::setting::{X, Y};
use super::{Acquire, Lock};
use crate::explore::Returns;
use crate::probes::symbol;

// Bits of the state, from the lock's documented layout.
const HELD: u64 = (1 << 26) - 1;
const EXCLUSIVE: u64 = 1 << 25;
const WRITERS_ASLEEP: u64 = 1 << 28;
const WATCHERS_ASLEEP: u64 = 1 << 29;
const VARIABLE: Argument = Argument::Subject(16);

pub fn all() -> Vec<Obligation> {
    let [read, write, try_read, try_write, unlock_read, unlock_write, downgrade] =
        ["read", "write", "try_read", "try_write", "unlock_read", "unlock_write", "downgrade"]
            .map(|name| symbol(&format!("lw_{name}")));
    let lock = |name, acquire, kind, release| Lock { name, acquire, kind, release };
    let writers = [
        lock("lw_write", &write, Acquire::FastPath, &unlock_write),
        lock("lw_try_write", &try_write, Acquire::TriesStrongly, &unlock_write),
    ];
    let readers = [
        lock("lw_read", &read, Acquire::FastPath, &unlock_read),
        lock("lw_try_read", &try_read, Acquire::TriesStrongly, &unlock_read),
    ];
    let downgraded = lock("lw_downgrade", &write, Acquire::FastPath, &downgrade);

    let mut all = Vec::new();
    for (writer, reader) in writers.iter().zip(&readers) {
        all.extend(of_way(writer));
        all.extend(of_both_ways(writer, reader));
    }
    all.extend(orderings("lw_downgrade then lw_read", &downgraded, &readers[0]));
    let threads = vec![vec![downgraded.take(), downgraded.give()], vec![writers[1].take()]];
    let is_in = |run: &Run| run.finished(1);
    let still_held = Obligation::never(
        "lw_downgrade: keeps writers out".to_owned(),
        threads,
        "B writes while A reads",
        is_in,
    );
    all.push(still_held.may_stop(&[1]).shown_by("is a writer kept out", move |run| !is_in(run)));
    // After a downgrade the lock is still held, by a reader whose own release will wake.
    let holds = [(&writers[0], HELD), (&readers[0], HELD), (&downgraded, EXCLUSIVE)];
    all.extend(holds.map(|(holder, ended)| wakes_on_release(holder, ended)));
    all.push(wakes_on_update(&writers[0]));
    all.extend(of_watcher(&writers[0]));
    all
}

/// B announces itself as a sleeper does. If the holder gets to its end, it has not called `wake`.
/// `ended` are the bits of the hold that its release ends.
fn wakes_on_release(holder: &Lock, ended: u64) -> Obligation {
    let announce = call(&symbol("u32_or"), &[SUBJECT, Number(WRITERS_ASLEEP)], Returns::Result(32));
    let would_sleep = |run: &Run| run.results(1)[0].is_some_and(|state| state & HELD != 0);
    let name = format!("{}: its release wakes a sleeper", holder.name);
    let threads = vec![vec![holder.take(), holder.give()], vec![announce]];
    Obligation::never(
        name,
        threads,
        "B finds the lock held and will sleep, and A does not wake it",
        move |run| run.finished(0) && run.results(1)[0].is_none_or(|state| state & ended != 0),
    )
    .may_stop(&[0])
    .shown_by("does B find the lock held", would_sleep)
}

fn update() -> Action {
    call(&symbol("lw_update_variable"), &[SUBJECT, VARIABLE], Returns::Nothing)
}

fn wakes_on_update(writer: &Lock) -> Obligation {
    let announce =
        call(&symbol("u32_or"), &[SUBJECT, Number(WATCHERS_ASLEEP)], Returns::Result(32));
    let look = call(&symbol("u64_read"), &[VARIABLE], Returns::Result(32));
    let would_sleep = |run: &Run| run.results(1)[0] != Some(0) && run.results(1)[1] == Some(0);
    let threads = vec![vec![writer.take(), update()], vec![announce, look]];
    let text = "B sees the old value and will sleep, and A does not wake it";
    Obligation::never("lw_update_variable: wakes a watcher".to_owned(), threads, text, move |run| {
        run.finished(0) && would_sleep(run)
    })
    .may_stop(&[0])
    .shown_by("does B see the old value", would_sleep)
}

/// What `wait_for_variable` promises when it need not sleep.
fn of_watcher(writer: &Lock) -> [Obligation; 3] {
    const NO_HOLDER: u64 = 2;
    let watch = |old| {
        call(
            &symbol("lw_wait_for_variable"),
            &[SUBJECT, VARIABLE, Number(old)],
            Returns::Result(32),
        )
    };
    let never = |name, threads, text, stale: &'static [u64], fresh: &'static [u64]| {
        let name = format!("lw_wait_for_variable: {name}");
        Obligation::never(name, threads, text, move |run| run.gave(1, stale))
            .shown_by("does B see all that A did", move |run| run.gave(1, fresh))
    };
    [
        never(
            "sees what came before an update",
            vec![vec![writer.take(), Store(X, 1), update()], vec![watch(0), Load(X)]],
            "B sees the new value, and misses A's earlier store",
            &[1, 0],
            &[1, 1],
        ),
        never(
            "sees what came before a release",
            vec![
                vec![writer.take(), Fence, Store(Y, 1), Store(X, 1), writer.give()],
                vec![Load(Y), Fence, watch(0), Load(X)],
            ],
            "B sees that A has left, and misses A's store",
            &[1, NO_HOLDER, 0],
            &[1, NO_HOLDER, 1],
        ),
        never(
            "sees no value from before the hold",
            vec![vec![update(), writer.take()], vec![watch(2)]],
            "B finds the lock held, and a value that A had already replaced",
            &[0],
            &[1],
        ),
    ]
}
