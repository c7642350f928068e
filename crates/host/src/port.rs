//! Ports of loopback.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, TcpListener},
};

/// Whether a server could listen on this TCP port of loopback now.
pub fn port_is_free(port: u16) -> bool {
    // `localhost` may mean either address, but a machine need not have IPv6.
    let taken_on_v6 = || {
        TcpListener::bind((Ipv6Addr::LOCALHOST, port))
            .is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
    };
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok() && !taken_on_v6()
}
