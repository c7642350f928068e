//! Recognises moments that may hold a lesson, by rules alone. Nothing here does IO.

mod correction;
mod mending;

pub use correction::is_correction;
pub use mending::{Mend, Mending};
