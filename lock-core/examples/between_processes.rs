//! Processes, each with several threads, share a spinlock and an LWLock in zeroed memory.
//!
//! `cargo run --release --example between_processes -- [PROCESSES [THREADS [SECONDS]]]`
//!
//! It checks that no update is lost, so a long run is a stress test.

#[cfg(unix)]
fn main() {
    let mut numbers = std::env::args().skip(1).map(|text| text.parse().expect("a whole number"));
    let [processes, threads, seconds] = [4, 2, 1].map(|default| numbers.next().unwrap_or(default));
    unix::run(processes, threads, std::time::Duration::from_secs(seconds));
}

#[cfg(not(unix))]
fn main() {
    eprintln!("this example needs fork and mmap");
}

#[cfg(unix)]
mod unix {
    use std::time::{Duration, Instant};
    use std::{process, ptr, thread};

    use lock_core::atomic::AtomicU64;
    use lock_core::{LwLock, LwWriteGuard, SpinLock};

    /// Every field is valid when zeroed, so nobody has to go first and set it up.
    #[repr(C)]
    struct Shared {
        rounds: SpinLock<u64>,
        /// Equal, except inside a write.
        accounts: LwLock<[u64; 2]>,
        progress: AtomicU64,
        /// What the workers say that they did.
        rounds_claimed: AtomicU64,
        writes_claimed: AtomicU64,
    }

    pub fn run(processes: u64, threads: u64, duration: Duration) {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
        // SAFETY: a new anonymous mapping overlaps nothing.
        let page = unsafe { libc::mmap(ptr::null_mut(), size_of::<Shared>(), access, kind, -1, 0) };
        assert_ne!(page, libc::MAP_FAILED);
        // SAFETY: the page is zeroed, aligned, and never unmapped.
        let shared: &Shared = unsafe { &*page.cast() };

        let end = Instant::now() + duration;
        for _ in 0..processes {
            // SAFETY: this process has one thread.
            if unsafe { libc::fork() } == 0 {
                thread::scope(|scope| {
                    (0..threads).for_each(|_| drop(scope.spawn(|| work(shared, end))))
                });
                process::exit(0);
            }
        }
        for _ in 0..processes {
            let mut status = -1;
            // SAFETY: `status` outlives the call.
            unsafe { libc::wait(&mut status) };
            assert_eq!(status, 0, "a worker failed");
        }
        let (rounds, writes) = (shared.rounds_claimed.read(), shared.writes_claimed.read());
        assert_eq!((*shared.rounds.lock(), *shared.accounts.read()), (rounds, [writes; 2]));
        println!(
            "{processes} processes of {threads} threads: {rounds} spinlock and {writes} LWLock updates, none lost"
        );
    }

    fn work(shared: &Shared, end: Instant) {
        let (mut rounds, mut writes) = (0, 0);
        while rounds % 64 != 0 || Instant::now() < end {
            *shared.rounds.lock() += 1;
            rounds += 1;
            let writer = match rounds % 8 {
                0 | 4 => Some(shared.accounts.write()),
                1 => shared.accounts.write_or_wait(),
                2 => shared
                    .accounts
                    .wait_for_variable(&shared.progress, shared.progress.read())
                    .and(None),
                _ => None,
            };
            let accounts = match writer {
                Some(mut accounts) => {
                    accounts[0] += 1;
                    LwWriteGuard::update_variable(&accounts, &shared.progress, accounts[0]);
                    accounts[1] += 1;
                    writes += 1;
                    if writes % 2 == 0 {
                        continue;
                    }
                    LwWriteGuard::downgrade(accounts)
                }
                None => shared.accounts.read(),
            };
            assert_eq!(accounts[0], accounts[1], "saw a write half done");
        }
        shared.rounds_claimed.fetch_add(rounds);
        shared.writes_claimed.fetch_add(writes);
    }
}
