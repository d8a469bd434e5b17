//! A pass means little unless the intended code ran on the intended machine.

use std::hint::black_box;

use crate::support::setting;

#[test]
fn the_intended_backend_byte_order_and_width_ran() {
    let endian = if black_box(1u32).to_ne_bytes()[0] == 1 { "little" } else { "big" };
    let actual = format!("{} {endian} {}", lock_core::BACKEND, usize::BITS);
    match setting("EXPECT") {
        Ok(expected) => assert_eq!(actual, expected, "what ran, and what the row declares"),
        Err(_) if cfg!(any(miri, lock_core_portable)) => assert_eq!(lock_core::BACKEND, "portable"),
        Err(_) if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) => {
            assert!(std::env::consts::ARCH.starts_with(&lock_core::BACKEND[..3]), "{actual}");
        }
        Err(_) => println!("no row to compare with: {actual}"),
    }
}
