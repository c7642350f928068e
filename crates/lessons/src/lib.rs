//! Words what agents are told of learnings, and reads lessons out of their replies. No IO.

mod pick;
pub mod prompt;
mod queries;
mod quote;
pub mod reply;

pub use self::{
    pick::Pick,
    queries::queries,
    quote::{defused, longest_start},
};
