//! Forked workers over shared memory.

use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, ptr};

/// A `T` in a page of its own that forked children share.
pub struct Shared<T>(*mut T);

impl<T> Shared<T> {
    /// No constructor runs, which is the point: the locks promise to be valid when zeroed.
    ///
    /// # Safety
    ///
    /// All-zero bytes must be a valid `T`.
    pub unsafe fn zeroed() -> Self {
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
        // SAFETY: a new anonymous mapping overlaps nothing.
        let page = unsafe { libc::mmap(ptr::null_mut(), size_of::<T>(), access, kind, -1, 0) };
        assert_ne!(page, libc::MAP_FAILED, "mmap: {}", io::Error::last_os_error());
        Self(page.cast())
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: mapped until `drop`, and valid by the promise made to `zeroed`.
        unsafe { &*self.0 }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `zeroed` made, and no borrow of it is left.
        unsafe { libc::munmap(self.0.cast(), size_of::<T>()) };
    }
}

/// Runs `work(0)` to `work(count - 1)` in child processes, and panics if any of them does.
pub fn on_processes(count: usize, work: impl Fn(usize)) {
    let fork = |index| {
        // SAFETY: the child runs only `work`, which allocates nothing unless it fails.
        match unsafe { libc::fork() } {
            -1 => panic!("fork: {}", io::Error::last_os_error()),
            0 => {
                let failed = catch_unwind(AssertUnwindSafe(|| work(index))).is_err();
                // SAFETY: leaves without running the harness's exit code a second time.
                unsafe { libc::_exit(failed.into()) }
            }
            child => child,
        }
    };
    let children: Vec<_> = (0..count).map(fork).collect();
    let wait = |child| {
        let mut status = -1;
        // SAFETY: `status` outlives the call.
        unsafe { libc::waitpid(child, &mut status, 0) };
        status
    };
    let statuses: Vec<_> = children.into_iter().map(wait).collect();
    assert_eq!(statuses, vec![0; count], "wait statuses of the children");
}
