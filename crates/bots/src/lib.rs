//! Chat platforms, as clients of the protocol.
//!
//! A [`Bot`] reads commands from a [`platform`], carries them out with the rights of whoever sent them, and tells each
//! bound person what waits for them. All that it says of the work goes to that person's private chat.

/// One text in both languages.
macro_rules! say {
    ($tongue:expr, $english:literal, $chinese:literal $(,)?) => {
        match $tongue {
            flowsmith_protocol::method::Tongue::English => format!($english),
            flowsmith_protocol::method::Tongue::Chinese => format!($chinese),
        }
    };
}

mod account;
mod act;
mod bot;
mod command;
mod door;
mod inbox;
mod lanes;
mod news;
mod outbox;
pub mod platform;
mod rpc;
mod show;
mod state;
#[cfg(test)]
mod tests;

pub use self::{
    account::{account, connect, try_account},
    bot::Bot,
    rpc::Connection,
    state::State,
};
