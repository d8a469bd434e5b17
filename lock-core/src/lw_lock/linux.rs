//! Sleeping on a word in the kernel.

use core::ptr;

use libc::{c_int, c_long};

use super::protocol::Nap;
use crate::atomic::{Atomic, Mode};
use crate::wait::keeping_errno;

/// RISC-V 32 has only the call for 64-bit time.
#[cfg(target_arch = "riscv32")]
const FUTEX: c_long = libc::SYS_futex_time64;
#[cfg(not(target_arch = "riscv32"))]
const FUTEX: c_long = libc::SYS_futex as c_long;

/// Seconds and nanoseconds, as that call has them. The C library's `timespec` may be wider.
#[cfg(any(target_arch = "riscv32", target_arch = "x86_64"))]
type Timeout = [i64; 2];
#[cfg(not(any(target_arch = "riscv32", target_arch = "x86_64")))]
type Timeout = [c_long; 2];

/// Without `FUTEX_PRIVATE_FLAG`, so that it works between processes.
fn futex<M: Mode>(
    word: &Atomic<u32, M>,
    operation: c_int,
    value: u32,
    timeout: Option<&Timeout>,
) -> c_long {
    let word = ptr::from_ref(word).cast::<u32>();
    let timeout = timeout.map_or(ptr::null(), ptr::from_ref);
    // SAFETY: an `Atomic` starts with its value. The kernel only reads that and the timeout.
    keeping_errno(|| unsafe { libc::syscall(FUTEX, word, operation, value, timeout) })
}

/// Every error means "look again", which the callers do.
pub fn sleep<M: Mode>(word: &Atomic<u32, M>, expected: u32, nap: Nap) -> bool {
    futex(word, libc::FUTEX_WAIT, expected, Some(&[0, nap.get() as _])) == 0
}

pub fn wake<M: Mode>(word: &Atomic<u32, M>, at_most: i32) -> bool {
    futex(word, libc::FUTEX_WAKE, at_most.cast_unsigned(), None) > 0
}
