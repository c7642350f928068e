//! Decides what a schedule does at a given moment. It reads no clock and no file.

mod course;
mod record;
#[cfg(test)]
mod tests;
mod times;

pub use self::{
    course::{Claim, Moment, overlap},
    record::{DAY, HOUR, MINUTE, Record, Seen},
    times::{Times, zone_name},
};
