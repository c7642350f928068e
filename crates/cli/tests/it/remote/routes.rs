//! A kept link that has died unnoticed.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use super::*;

#[test]
fn a_command_that_finds_the_link_dead_makes_a_new_one() {
    let (desk, laptop, router) = (world(), world(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (mut owner, address) = (desk.connect_as_owner(), router.local_addr().unwrap());
    let view = set(&mut owner, json!({"lan": true, "port": 0, "addresses": [address]}));
    let (port, has_forgotten) = (view["settings"]["port"].clone(), Arc::<AtomicBool>::default());
    let told = has_forgotten.clone();
    // Like a router that has forgotten a connection, it resets that only when it is next used.
    thread::spawn(move || {
        for mut near in router.incoming().flatten() {
            let Ok(mut far) = TcpStream::connect(format!("127.0.0.1:{port}")) else { return };
            let (mut from, mut to) = (far.try_clone().unwrap(), near.try_clone().unwrap());
            thread::spawn(move || io::copy(&mut from, &mut to));
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = near.read(&mut bytes)
                && !told.swap(false, Ordering::SeqCst)
                && far.write_all(&bytes[..count]).is_ok()
            {}
            let _ = [near, far].map(|it| it.shutdown(Shutdown::Both));
        }
    });
    add(&laptop, &invite(&mut owner, "view"));
    has_forgotten.store(true, Ordering::SeqCst);
    laptop.run("flowsmith --host desk status").exits(0);
    assert!(!has_forgotten.load(Ordering::SeqCst));
}
