use lock_core::atomic::{AtomicFlag, AtomicU32, AtomicU64, EmulatedU32};

fn either<T>(result: Result<T, T>) -> T {
    result.unwrap_or_else(|old| old)
}

probes! {
    probe_u32_read(a: &AtomicU32) -> u32 { a.read() }
    probe_u32_write(a: &AtomicU32, new: u32) { a.write(new) }
    probe_u32_exchange(a: &AtomicU32, new: u32) -> u32 { a.exchange(new) }
    probe_u32_cas(a: &AtomicU32, expected: u32, new: u32) -> u32 { either(a.compare_exchange(expected, new)) }
    probe_u32_add(a: &AtomicU32, addend: u32) -> u32 { a.fetch_add(addend) }
    probe_u32_sub(a: &AtomicU32, subtrahend: u32) -> u32 { a.fetch_sub(subtrahend) }
    probe_u32_and(a: &AtomicU32, bits: u32) -> u32 { a.fetch_and(bits) }
    probe_u32_or(a: &AtomicU32, bits: u32) -> u32 { a.fetch_or(bits) }
    probe_u32_max(a: &AtomicU32, floor: u32) -> u32 { a.fetch_max(floor) }
    probe_u32_mask_add(a: &AtomicU32, mask: u32, addend: u32) -> u32 { a.fetch_mask_add(mask, addend) }
    probe_u32_exchange_unused(a: &AtomicU32, new: u32) { a.exchange(new); }
    probe_u32_add_unused(a: &AtomicU32, addend: u32) { a.fetch_add(addend); }

    probe_u64_read(a: &AtomicU64) -> u64 { a.read() }
    probe_u64_write(a: &AtomicU64, new: u64) { a.write(new) }
    probe_u64_exchange(a: &AtomicU64, new: u64) -> u64 { a.exchange(new) }
    probe_u64_cas(a: &AtomicU64, expected: u64, new: u64) -> u64 { either(a.compare_exchange(expected, new)) }
    probe_u64_add(a: &AtomicU64, addend: u64) -> u64 { a.fetch_add(addend) }
    probe_u64_sub(a: &AtomicU64, subtrahend: u64) -> u64 { a.fetch_sub(subtrahend) }
    probe_u64_and(a: &AtomicU64, bits: u64) -> u64 { a.fetch_and(bits) }
    probe_u64_or(a: &AtomicU64, bits: u64) -> u64 { a.fetch_or(bits) }
    probe_u64_max(a: &AtomicU64, floor: u64) -> u64 { a.fetch_max(floor) }
    probe_u64_mask_add(a: &AtomicU64, mask: u64, addend: u64) -> u64 { a.fetch_mask_add(mask, addend) }

    probe_emulated_read(a: &EmulatedU32) -> u32 { a.read() }
    probe_emulated_write(a: &EmulatedU32, new: u32) { a.write(new) }
    probe_emulated_cas(a: &EmulatedU32, expected: u32, new: u32) -> u32 { either(a.compare_exchange(expected, new)) }

    probe_flag_try_set(flag: &AtomicFlag) -> bool { flag.try_set() }
    probe_flag_clear(flag: &AtomicFlag) { flag.clear() }
    probe_flag_is_set(flag: &AtomicFlag) -> bool { flag.is_set() }
}
