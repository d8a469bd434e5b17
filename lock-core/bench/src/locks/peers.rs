//! lock-core's locks and their Rust peers, each used as its own manual shows.

use lock_core::atomic::Emulated;

use super::{Data, Lock, Value, Waiter};

macro_rules! mutex {
    ($($name:ident)::+ $(, $unwrap:ident)?) => {
        impl<T: Value> Lock<T> for $($name)::+<Data<T>> {
            type Around<U: Value> = $($name)::+<Data<U>>;

            #[inline]
            fn write<R>(&self, _: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
                section(&mut self.lock()$(.$unwrap())?)
            }
        }
    };
}

mutex!(lock_core::SpinLock);
mutex!(std::sync::Mutex, unwrap);
mutex!(parking_lot::Mutex);
mutex!(spin::mutex::SpinMutex);

macro_rules! reader_writer {
    ($($name:ident)::+ $(, $unwrap:ident)?) => {
        impl<T: Value> Lock<T> for $($name)::+<Data<T>> {
            const HAS_READERS: bool = true;
            type Around<U: Value> = $($name)::+<Data<U>>;

            #[inline]
            fn write<R>(&self, _: &mut Waiter, section: impl FnOnce(&mut Data<T>) -> R) -> R {
                section(&mut self.write()$(.$unwrap())?)
            }

            #[inline]
            fn read<R>(&self, _: &mut Waiter, section: impl FnOnce(&Data<T>) -> R) -> R {
                section(&self.read()$(.$unwrap())?)
            }
        }
    };
}

pub type EmulatedLwLock<T> = lock_core::LwLock<T, Emulated>;

reader_writer!(lock_core::LwLock);
reader_writer!(EmulatedLwLock);
reader_writer!(std::sync::RwLock, unwrap);
reader_writer!(parking_lot::RwLock);
