//! Every contender, behind one trait.

mod peers;
#[cfg(target_os = "linux")]
pub mod pthread;
mod reader_writer;
mod spinner;

pub use self::reader_writer::{Counting, SpinGuarded};
pub use self::spinner::{Attempt, Recipe, Spinner, UnlockedTest, Waiter};

/// What a lock protects. The two are equal, except inside a write.
#[derive(Default)]
pub struct Data {
    pub counter: u64,
    pub copy: u64,
}

/// Shares no cache line with anything else, on any CPU that has a backend.
#[derive(Default)]
#[repr(align(256))]
pub struct OwnLine<T>(pub T);

pub trait Lock: Default + Sync {
    const HAS_READERS: bool = false;

    fn write(&self, waiter: &mut Waiter, section: impl FnOnce(&mut Data));

    #[inline]
    fn read(&self, waiter: &mut Waiter, section: impl FnOnce(&Data)) {
        self.write(waiter, |data| section(data));
    }

    fn counter(&self) -> u64 {
        let mut counter = 0;
        self.write(&mut Waiter::new(Recipe::DEFAULT), |data| counter = data.counter);
        counter
    }
}
