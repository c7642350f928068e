//! `http.request`, and the HTTP that other actions speak.

mod client;
mod request;
pub(crate) mod tls;
mod web;

pub use self::request::{Params, request};
pub(crate) use self::{
    client::{CONNECT_TIME, address, client, failure, is_loopback, origin, proxy_for, variable},
    web::{Request, Web, body, service},
};
