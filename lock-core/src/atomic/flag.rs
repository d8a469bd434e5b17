use super::{Atomic, Mode, Native};

/// An atomic boolean, with the layout of an atomic `u32`. All zeros is clear.
///
/// ```
/// let flag = lock_core::atomic::AtomicFlag::new();
/// assert!(flag.try_set() && !flag.try_set());
/// flag.clear();
/// assert!(!flag.is_set());
/// ```
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct AtomicFlag<M: Mode = Native>(Atomic<u32, M>);

impl AtomicFlag {
    /// A clear flag. For an emulated one, use `default`.
    #[inline]
    pub const fn new() -> Self {
        Self(Atomic::new(0))
    }
}

impl<M: Mode> AtomicFlag<M> {
    /// Whether this type uses a spinlock.
    pub const IS_EMULATED: bool = Atomic::<u32, M>::IS_EMULATED;

    /// Sets it, and returns whether this call was the one that did. A full barrier.
    #[inline]
    pub fn try_set(&self) -> bool {
        self.0.exchange(1) == 0
    }

    /// Clears it. A full barrier.
    #[inline]
    pub fn clear(&self) {
        self.0.exchange(0);
    }

    /// Whether it was set a moment ago. It orders nothing.
    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.read() != 0
    }
}
