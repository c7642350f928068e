//! The protocol as a script would speak it: JSON lines on the daemon's socket.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::net::UnixStream,
};

use serde_json::{Value, json};

use super::{PATIENCE, World};

pub struct Rpc {
    stream: BufReader<UnixStream>,
    last_id: u64,
}

impl World {
    /// A connection that has not said hello. Starts the daemon.
    pub fn connect(&self) -> Rpc {
        self.connect_to("daemon.sock")
    }

    /// `socket` is relative to the home folder.
    pub fn connect_to(&self, socket: &str) -> Rpc {
        self.sh("flowsmith daemon start");
        // The world's own path may be too long for a socket's address.
        let home = fs::File::open(&self.home).expect("the home folder is there");
        let socket = format!("/proc/self/fd/{}/{socket}", std::os::fd::AsRawFd::as_raw_fd(&home));
        let stream = UnixStream::connect(socket).expect("the daemon listens");
        stream.set_read_timeout(Some(PATIENCE)).expect("a socket takes a time limit");
        Rpc { stream: BufReader::new(stream), last_id: 0 }
    }

    pub fn owner_token(&self) -> String {
        fs::read_to_string(self.home.join("owner.token")).expect("the daemon has written its token")
    }

    pub fn connect_as_owner(&self) -> Rpc {
        let mut rpc = self.connect();
        rpc.result("hello", json!({"token": self.owner_token(), "protocol": 1}));
        rpc
    }
}

impl Rpc {
    pub fn send_line(&mut self, line: &str) {
        self.stream.get_mut().write_all(format!("{line}\n").as_bytes()).expect("the daemon reads");
    }

    /// Does not wait for the reply.
    pub fn send(&mut self, method: &str, params: Value) {
        let line = self.request(method, params);
        self.send_line(&line);
    }

    /// Sends on a connection that may have closed.
    pub fn offer(&mut self, method: &str, params: Value) {
        let line = self.request(method, params) + "\n";
        let _ = self.stream.get_mut().write_all(line.as_bytes());
    }

    fn request(&mut self, method: &str, params: Value) -> String {
        self.last_id += 1;
        json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
            .to_string()
    }

    /// The id of the latest request.
    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    pub fn receive(&mut self) -> Value {
        self.try_receive().expect("the connection is open")
    }

    /// `None` once the daemon has closed the connection.
    pub fn try_receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        match self.stream.read_line(&mut line) {
            Ok(0) => return None,
            Err(error) if error.kind() == std::io::ErrorKind::ConnectionReset => return None,
            read => read.expect("the daemon answers"),
        };
        Some(serde_json::from_str(&line).expect("the daemon sends JSON"))
    }

    /// The whole reply. Notifications that come first are dropped.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let message = self.receive();
            if message["id"] == self.last_id {
                return message;
            }
        }
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let mut reply = self.call(method, params);
        assert!(reply.get("error").is_none(), "{method}: {reply}");
        reply["result"].take()
    }
}
