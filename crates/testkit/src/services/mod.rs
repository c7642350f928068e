//! The far side of actions, on loopback: a real IMAP server, and mocks of a web site, Slack and Microsoft Graph.

mod dovecot;
mod graph;
mod site;
mod slack;

pub(crate) use self::site::json_reply;
pub use self::{
    dovecot::Dovecot,
    graph::Graph,
    site::{Heard, Site, reply},
    slack::Slack,
};
