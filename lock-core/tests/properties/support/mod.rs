//! What the properties share: the seeded runner, and ways to run code in parallel.

pub mod layout;
#[cfg(unix)]
pub mod processes;
mod runner;

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

pub use runner::{check, setting};

/// How often a thread repeats its work: enough to collide, and quick under QEMU.
pub const ROUNDS: u32 = if cfg!(miri) { 100 } else { 20_000 };

/// Runs `work(0)` to `work(count - 1)` on threads that start together, and returns the results.
pub fn on_threads<R: Send>(count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
    let start = Barrier::new(count);
    thread::scope(|scope| {
        let spawn = |index| {
            let (start, work) = (&start, &work);
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        let join = |thread: thread::ScopedJoinHandle<R>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(join).collect()
    })
}

/// Starts `work`, and returns once the kernel has its thread asleep.
#[cfg(all(target_os = "linux", feature = "std", not(miri)))]
pub fn until_asleep<'scope, R: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> R + Send + 'scope,
) -> thread::ScopedJoinHandle<'scope, R> {
    let (tell, told) = std::sync::mpsc::channel();
    let sleeper = scope.spawn(move || {
        tell.send(std::fs::canonicalize("/proc/thread-self").unwrap()).unwrap();
        work()
    });
    let stat = told.recv().unwrap().join("stat");
    let is_asleep = || {
        thread::sleep(Duration::from_millis(1));
        std::fs::read_to_string(&stat).expect("it ended, and never slept").contains(") S ")
    };
    assert!((0..10_000).any(|_| (0..5).all(|_| is_asleep())), "it spins");
    sleeper
}

/// Whether `work` keeps a promised `limit` in one of a few runs, since a busy machine can stall any.
/// Without a clock nothing is promised.
pub fn ends_within(limit: Duration, work: impl Fn()) -> bool {
    (0..5).any(|_| {
        let start = Instant::now();
        work();
        start.elapsed() < limit || !cfg!(lock_core_clock) || cfg!(miri)
    })
}

/// A thread count that forces holders to be preempted.
pub fn more_threads_than_cores() -> usize {
    2 * thread::available_parallelism().map_or(2, usize::from) + 4
}

/// A value between guard bytes, which no operation on the value may change.
#[repr(C)]
pub struct Guarded<T> {
    before: std::cell::UnsafeCell<[u8; 8]>,
    pub value: T,
    after: std::cell::UnsafeCell<[u8; 8]>,
}

impl<T> Guarded<T> {
    pub fn new(value: T, guard: [u8; 8]) -> Self {
        Self { before: guard.into(), value, after: guard.into() }
    }

    pub fn guards(&self) -> [[u8; 8]; 2] {
        // SAFETY: the type is not `Sync`. Volatile, or the compiler would assume them unchanged.
        unsafe { [self.before.get().read_volatile(), self.after.get().read_volatile()] }
    }
}
