//! lock-core's locks and their Rust peers, each used as its own manual shows.

use lock_core::atomic::Mode;

use super::{Data, Lock, Waiter};

macro_rules! mutex {
    ($type:ty $(, $unwrap:ident)?) => {
        impl Lock for $type {
            #[inline]
            fn write(&self, _: &mut Waiter, section: impl FnOnce(&mut Data)) {
                section(&mut self.lock()$(.$unwrap())?);
            }
        }
    };
}

mutex!(lock_core::SpinLock<Data>);
mutex!(std::sync::Mutex<Data>, unwrap);
mutex!(parking_lot::Mutex<Data>);
mutex!(spin::mutex::SpinMutex<Data>);

macro_rules! reader_writer {
    ([$($generics:tt)*] $type:ty $(, $unwrap:ident)?) => {
        impl<$($generics)*> Lock for $type {
            const HAS_READERS: bool = true;

            #[inline]
            fn write(&self, _: &mut Waiter, section: impl FnOnce(&mut Data)) {
                section(&mut self.write()$(.$unwrap())?);
            }

            #[inline]
            fn read(&self, _: &mut Waiter, section: impl FnOnce(&Data)) {
                section(&self.read()$(.$unwrap())?);
            }
        }
    };
}

reader_writer!([M: Mode] lock_core::LwLock<Data, M>);
reader_writer!([] std::sync::RwLock<Data>, unwrap);
reader_writer!([] parking_lot::RwLock<Data>);
