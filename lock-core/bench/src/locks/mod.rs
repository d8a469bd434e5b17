//! Every contender, behind one trait.

mod peers;
#[cfg(target_os = "linux")]
pub mod pthread;
mod reader_writer;
mod spinner;

pub use self::peers::EmulatedLwLock;
pub use self::reader_writer::{Counting, SpinGuarded};
pub use self::spinner::{Attempt, Recipe, Spinner, UnlockedTest, Waiter};

/// What a lock protects. The two counts are equal, except inside a write.
#[derive(Default)]
#[repr(C)]
pub struct Data<T = ()> {
    pub counter: u64,
    pub copy: u64,
    pub value: T,
}

/// What a program keeps under its lock.
pub trait Value: Default + Send + Sync {}

impl<T: Default + Send + Sync> Value for T {}

/// Shares no cache line with anything else, on any CPU that has a backend.
#[derive(Default)]
#[repr(align(256))]
pub struct OwnLine<T>(pub T);

pub trait Lock<T = ()>: Default + Sync {
    const HAS_READERS: bool = false;
    /// The same kind of lock around another value.
    type Around<U: Value>: Lock<U>;

    fn write<R>(&self, waiter: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R;

    #[inline]
    fn read<R>(&self, waiter: &mut Waiter, section: impl FnOnce(&Data<T>) -> R) -> R {
        self.write(waiter, |data| section(data))
    }

    fn counter(&self) -> u64 {
        self.write(&mut Waiter::new(Recipe::DEFAULT), |data| data.counter)
    }
}
