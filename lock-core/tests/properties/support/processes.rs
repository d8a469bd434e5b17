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

/// A process that [`fork`] started.
pub struct Child(libc::pid_t);

/// Runs `work` in a new process, whose status says whether it panicked.
pub fn fork(work: impl FnOnce()) -> Child {
    // SAFETY: the child runs only `work`, which allocates nothing unless it fails.
    match unsafe { libc::fork() } {
        -1 => panic!("fork: {}", io::Error::last_os_error()),
        0 => {
            let failed = catch_unwind(AssertUnwindSafe(work)).is_err();
            // SAFETY: leaves without running the harness's exit code a second time.
            unsafe { libc::_exit(failed.into()) }
        }
        child => Child(child),
    }
}

impl Child {
    pub fn signal(&self, signal: libc::c_int) {
        // SAFETY: it takes no pointer.
        assert_eq!(unsafe { libc::kill(self.0, signal) }, 0);
    }

    /// Returns once `signal` has ended it or stopped it.
    pub fn interrupt(&self, signal: libc::c_int) {
        self.signal(signal);
        self.wait();
    }

    /// Its status, once it ends or stops.
    pub fn wait(&self) -> libc::c_int {
        let mut status = -1;
        // SAFETY: `status` outlives the call.
        unsafe { libc::waitpid(self.0, &mut status, libc::WUNTRACED) };
        status
    }
}

/// Runs `work(0)` to `work(count - 1)` in child processes, and panics if any of them does.
pub fn on_processes(count: usize, work: impl Fn(usize)) {
    let children: Vec<_> = (0..count).map(|index| fork(|| work(index))).collect();
    let statuses: Vec<_> = children.iter().map(Child::wait).collect();
    assert_eq!(statuses, vec![0; count], "wait statuses of the children");
}
