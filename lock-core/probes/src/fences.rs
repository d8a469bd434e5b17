//! Each fence alone, and each between accesses that the compiler would merge if it were let.

use lock_core::fence;

#[unsafe(no_mangle)]
extern "C" fn probe_fence_full() {
    fence::full();
}

#[unsafe(no_mangle)]
extern "C" fn probe_fence_read() {
    fence::read();
}

#[unsafe(no_mangle)]
extern "C" fn probe_fence_write() {
    fence::write();
}

#[unsafe(no_mangle)]
extern "C" fn probe_fence_compiler() {
    fence::compiler();
}

/// Every one of the four stores and two loads must survive.
#[unsafe(no_mangle)]
unsafe extern "C" fn probe_fences_inlined(data: *mut u32) -> u32 {
    // SAFETY: the caller gives a valid `data`.
    unsafe {
        *data = 1;
        fence::full();
        *data = 2;
        fence::write();
        *data = 3;
        fence::compiler();
        *data = 4;
        fence::compiler();
        let first = *data;
        fence::read();
        first ^ *data
    }
}
