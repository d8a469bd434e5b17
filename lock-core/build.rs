//! Tells the crate what stable `cfg` cannot: the ARM version, whether a sanitizer is on, and
//! whether `std` has a clock.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(lock_core_arm, values(\"v6\", \"v7\"))");
    println!("cargo::rustc-check-cfg=cfg(lock_core_portable, lock_core_experimental_asm)");
    println!(
        "cargo::rustc-check-cfg=cfg(lock_core_no_futex, lock_core_clock, lock_core_sanitizer)"
    );

    let triple = env::var("TARGET").expect("cargo sets TARGET");
    if let Some(version) = arm_version(&triple) {
        println!("cargo::rustc-cfg=lock_core_arm=\"{version}\"");
    }
    // A sanitizer cannot see the ordering inside `asm!`, and would report false races.
    if env::var_os("CARGO_CFG_SANITIZE").is_some() {
        println!("cargo::rustc-cfg=lock_core_portable");
        println!("cargo::rustc-cfg=lock_core_sanitizer");
    }
    // On these, `Instant::now` and `thread::sleep` panic.
    let system = env::var("CARGO_CFG_TARGET_OS").expect("cargo sets it");
    let is_clockless = ["unknown", "trusty", "zkvm"].contains(&system.as_str());
    if env::var_os("CARGO_FEATURE_STD").is_some() && !is_clockless {
        println!("cargo::rustc-cfg=lock_core_clock");
    }
}

/// Reads the triple because `target_feature = "v7"` is only set on a nightly compiler.
/// Anything older than v6, and the M and R profiles, get no ARM backend.
fn arm_version(triple: &str) -> Option<&'static str> {
    match triple.split('-').next()? {
        "armv7" | "armv7a" | "thumbv7a" | "thumbv7neon" => Some("v7"),
        "armv6" | "armv6k" => Some("v6"),
        // Android's `arm` is ARMv5.
        "arm" if triple.starts_with("arm-unknown-linux-") => Some("v6"),
        _ => None,
    }
}
