//! The relay's memory when idle, and what it adds to a round trip.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use flowsmith_testkit::{real::Rig, world::Port};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket, protocol::WebSocketConfig};

use super::{binary, memory::megabytes, report};

const CONNECTIONS: usize = 10_000;
const PAYLOAD: usize = 1024;
const ROUNDS: usize = 21;
const TRIPS_IN_A_ROUND: usize = 500;

type Socket = WebSocket<TcpStream>;

struct Relay {
    process: Child,
    address: String,
}

impl Drop for Relay {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Relay {
    fn start() -> Result<Self> {
        let mut command = Command::new(binary());
        command.args(["relay", "--port", "0", "--json"]).env_clear().stdout(Stdio::piped());
        let mut relay = Self { process: command.spawn()?, address: String::new() };
        let mut lines = BufReader::new(relay.process.stdout.take().context("no pipe")?).lines();
        let said: Value = serde_json::from_str(&lines.next().context("the relay ended")??)?;
        relay.address = said["url"].as_str().context("no address")?.replace("ws://", "");
        Ok(relay)
    }

    /// A host and a client that have read the relay's notices.
    fn pair(&self, room: usize) -> Result<[Socket; 2]> {
        let join = |role| {
            let mut socket = dial(&self.address)?;
            let frame = json!({"t": "join", "role": role, "room": format!("{room:043}")});
            socket.send(Message::text(frame.to_string()))?;
            socket.read()?;
            anyhow::Ok(socket)
        };
        let (mut host, client) = (join("host")?, join("client")?);
        host.read()?;
        ensure!(host.read()?.to_text()? == r#"{"t":"open","cid":"1"}"#, "no client came");
        Ok([host, client])
    }
}

/// By default tungstenite clears 128 KiB for each read, which would hide the relay's share.
fn config() -> Option<WebSocketConfig> {
    Some(WebSocketConfig::default().read_buffer_size(4096))
}

fn dial(address: &str) -> Result<Socket> {
    let stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    Ok(tungstenite::client::client_with_config(format!("ws://{address}"), stream, config())?.0)
}

/// The two ends of a WebSocket with nothing between them.
fn direct() -> Result<[Socket; 2]> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?.to_string();
    let client = thread::spawn(move || dial(&address));
    let (stream, _) = listener.accept()?;
    stream.set_nodelay(true)?;
    let server = tungstenite::accept_with_config(stream, config())?;
    Ok([server, client.join().ok().context("the client failed")??])
}

pub fn relay(_: &Rig) -> Result<()> {
    let descriptors = flowsmith_host::raise_descriptor_limit();
    ensure!(descriptors > CONNECTIONS + 100, "a process may open only {descriptors} files");
    let relay = Relay::start()?;
    let resident = || megabytes(relay.process.id().into(), "VmRSS");
    let (empty, text) = (resident()?, Message::text("a".repeat(PAYLOAD)));
    let mut idle = Vec::new();
    for room in 1..=CONNECTIONS / 2 {
        // Each has carried a frame both ways, so its buffers are really there.
        let [mut host, mut client] = relay.pair(room)?;
        client.send(text.clone())?;
        let envelope = host.read()?;
        host.send(envelope)?;
        ensure!(client.read()? == text, "the frame was changed");
        idle.push([host, client].map(Socket::into_inner));
    }
    let full = resident()?;
    let health = Port { address: relay.address.clone() }.get("/healthz").body;
    let health: Value = serde_json::from_slice(&health)?;
    ensure!(health["connections"] == CONNECTIONS, "{health}");
    report("A relay with 10,000 idle connections, resident", full, ("with none", empty), "MB");

    let [ours, theirs] = medians([echo(relay.pair(0)?), echo(direct()?)])?;
    report("A round trip of 1 KiB through that relay", ours, ("a direct WebSocket", theirs), "µs");
    Ok(())
}

/// A round trip from the second socket to a thread at the first, and back. A host's envelope is the same in both
/// directions, so it can echo too.
///
/// The ends write ready-made frames: this program is not optimised, and its time would flatter the ratio.
fn echo([host, client]: [Socket; 2]) -> impl FnMut() -> Result<()> {
    let [mut host, mut client] = [host, client].map(Socket::into_inner);
    thread::spawn(move || {
        let mut buffer = [0; 2 * PAYLOAD];
        while let Ok((was_masked, payload)) = read_frame(&mut host, &mut buffer) {
            host.write_all(&frame(payload, !was_masked))?;
        }
        anyhow::Ok(())
    });
    let (sent, mut buffer) = (frame(&[b'a'; PAYLOAD], true), [0; 2 * PAYLOAD]);
    move || {
        client.write_all(&sent)?;
        ensure!(read_frame(&mut client, &mut buffer)?.1.len() == PAYLOAD, "a wrong echo");
        Ok(())
    }
}

/// A text frame of 126 to 65,535 bytes. A mask is all zeroes.
fn frame(payload: &[u8], is_masked: bool) -> Vec<u8> {
    let (second, mask) = if is_masked { (0xfe, &[0; 4][..]) } else { (0x7e, &[][..]) };
    [&[0x81, second][..], &(payload.len() as u16).to_be_bytes(), mask, payload].concat()
}

/// Loopback delivers so small a write whole.
fn read_frame<'a>(stream: &mut TcpStream, buffer: &'a mut [u8]) -> Result<(bool, &'a [u8])> {
    let count = stream.read(buffer)?;
    ensure!(count > PAYLOAD && buffer[0] == 0x81, "no whole text frame");
    let is_masked = buffer[1] == 0xfe;
    Ok((is_masked, &buffer[if is_masked { 8 } else { 4 }..count]))
}

/// In microseconds. The sides take turns, so that a slow moment hits both.
fn medians(mut sides: [impl FnMut() -> Result<()>; 2]) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            for _ in 0..TRIPS_IN_A_ROUND {
                let start = Instant::now();
                side()?;
                times.push(start.elapsed().as_secs_f64() * 1e6);
            }
        }
    }
    Ok(times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }))
}
