//! What a row declares about its instructions.

mod declared;

pub use declared::{Forbidden, Pattern, Required, TasSpin};
