//! Guards print as the value that they guard.

macro_rules! format_as_target {
    ($guard:ident $(, $mode:ident: $bound:path)?) => {
        impl<T: ?Sized + core::fmt::Debug $(, $mode: $bound)?> core::fmt::Debug for $guard<'_, T $(, $mode)?> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                T::fmt(self, f)
            }
        }

        impl<T: ?Sized + core::fmt::Display $(, $mode: $bound)?> core::fmt::Display for $guard<'_, T $(, $mode)?> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                T::fmt(self, f)
            }
        }
    };
}

pub(crate) use format_as_target;
