//! The daemon's loopback port, spoken to by hand so that a test chooses every header.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use super::{PATIENCE, World};

pub struct Port {
    /// Such as `127.0.0.1:4321`.
    pub address: String,
}

pub struct Page {
    pub status: u16,
    head: String,
    pub body: Vec<u8>,
}

pub struct WebSocket(BufReader<TcpStream>);

impl World {
    /// Starts the daemon.
    pub fn port(&self) -> Port {
        let status = self.run("flowsmith daemon start --json").exits(0).json();
        let url = status["url"].as_str().expect("the daemon has an address");
        Port { address: url.trim_start_matches("http://").into() }
    }
}

impl Port {
    pub fn get(&self, path: &str) -> Page {
        self.request(&format!("GET {path}"), &format!("Host: {}", self.address))
    }

    /// `target` is a method and a path.
    pub fn request(&self, target: &str, headers: &str) -> Page {
        let (mut page, mut stream) = self.send(target, &format!("{headers}\r\nConnection: close"));
        stream.read_to_end(&mut page.body).expect("the daemon answers");
        page
    }

    pub fn upgrade(&self, headers: &str) -> (u16, WebSocket) {
        let keys = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
            Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        let (page, stream) = self.send("GET /rpc", &format!("{headers}\r\n{keys}"));
        (page.status, WebSocket(stream))
    }

    fn send(&self, target: &str, headers: &str) -> (Page, BufReader<TcpStream>) {
        let mut stream = TcpStream::connect(&self.address).expect("the daemon listens");
        stream.set_read_timeout(Some(PATIENCE)).expect("a socket takes a time limit");
        let request = format!("{target} HTTP/1.1\r\n{headers}\r\n\r\n");
        stream.write_all(request.as_bytes()).expect("the daemon reads");
        let (mut stream, mut head) = (BufReader::new(stream), String::new());
        while stream.read_line(&mut head).expect("the daemon answers") > "\r\n".len() {}
        let status = head[9..12].parse().expect("the answer is HTTP");
        (Page { status, head, body: Vec::new() }, stream)
    }
}

impl Page {
    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

impl WebSocket {
    /// The next message after the request. Both must be under 64 KiB.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let text = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let text = text.to_string();
        let length = match u16::try_from(text.len()).expect("the request is short") {
            short @ ..126 => vec![0x80 | short as u8],
            long => [&[0x80 | 126][..], &long.to_be_bytes()].concat(),
        };
        // One text frame, masked with zeroes.
        let frame = [&[0x81][..], &length, &[0; 4], text.as_bytes()].concat();
        self.0.get_mut().write_all(&frame).expect("the daemon reads");
        let length = match self.read(2)[1] {
            126 => self.read(2).iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
            short => short.into(),
        };
        serde_json::from_slice(&self.read(length)).expect("the daemon sends JSON")
    }

    fn read(&mut self, count: usize) -> Vec<u8> {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).expect("the daemon answers");
        bytes
    }
}
