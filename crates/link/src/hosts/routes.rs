//! Finds the best route to a host that works now.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use flowsmith_host::Process;
use flowsmith_protocol::method::LinkRoute;
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::{
    io::AsyncReadExt,
    time::{sleep, timeout},
};

use crate::{
    code::Card,
    frame::{Control, Frame, Refusal, Welcome},
    key::{Identity, Key, Secret},
    machine_name,
    noise::{self, Sealed},
    room, socket,
    wire::{self, MAX_FRAME, Wire},
};

/// How long a better route has to itself.
const HEAD_START: Duration = Duration::from_millis(1500);
const DIRECT_TIME: Duration = Duration::from_secs(5);
const ROUTE_TIME: Duration = Duration::from_secs(15);
const MAX_COMPLAINT_BYTES: u64 = 4096;

/// Starts `ssh` with these arguments, and with a pipe for its input.
pub type StartSsh =
    Arc<dyn Fn(Vec<String>) -> BoxFuture<'static, Result<Process, String>> + Send + Sync>;

pub struct Target {
    pub key: Key,
    pub card: Card,
    pub room: Key,
    /// While pairing.
    pub secret: Option<Secret>,
}

pub struct Reached {
    pub sealed: Sealed,
    pub route: LinkRoute,
    pub welcome: Welcome,
}

pub enum Failure {
    /// What went wrong on each route.
    Unreachable(String),
    Refused(Refusal),
}

impl Target {
    pub async fn reach(&self, own: &Identity, ssh: &StartSsh) -> Result<Reached, Failure> {
        let (route, mut sealed) = self.race(own, ssh).await.map_err(Failure::Unreachable)?;
        let greeting = async {
            let greet = Control::Greet { name: machine_name(), secret: self.secret };
            sealed.writer.write(&Frame::Control(greet)).await?;
            loop {
                match sealed.reader.read().await? {
                    Frame::Control(Control::Welcome(welcome)) => return Ok(Ok(*welcome)),
                    Frame::Control(Control::Refused { why }) => return Ok(Err(why)),
                    _ => {}
                }
            }
        };
        let answer = within(ROUTE_TIME, greeting).await.map_err(Failure::Unreachable)?;
        Ok(Reached { welcome: answer.map_err(Failure::Refused)?, sealed, route })
    }

    async fn race(&self, own: &Identity, ssh: &StartSsh) -> Result<(LinkRoute, Sealed), String> {
        let Card { addresses, port, .. } = &self.card;
        let attempt = |route, name: &str, wire: BoxFuture<'static, Result<Wire, String>>| {
            let limit = if route == LinkRoute::Direct { DIRECT_TIME } else { ROUTE_TIME };
            let sealed = async move { noise::handshake(wire.await?, own, Some(&self.key)).await };
            let name = name.to_owned();
            async move {
                Ok((route, within(limit, sealed).await.map_err(|why| format!("{name}: {why}"))?))
            }
            .boxed()
        };
        let (mut direct, mut turns) = (Vec::new(), VecDeque::new());
        for address in addresses {
            let url = address.clone();
            let wire = async move { wire::dial(&url).await.map(Wire::over) };
            direct.push(attempt(LinkRoute::Direct, address, wire.boxed()));
        }
        turns.push_back(direct);
        if let Some(destination) = &self.card.ssh {
            let wire = tunnel(ssh.clone(), destination.clone(), *port);
            turns.push_back(vec![attempt(
                LinkRoute::Ssh,
                &format!("ssh {destination}"),
                wire.boxed(),
            )]);
        }
        if let Some(relay) = &self.card.relay {
            let (url, room) = (relay.clone(), self.room);
            let wire = async move { room::visit(&url, room).await };
            turns.push_back(vec![attempt(LinkRoute::Relay, relay, wire.boxed())]);
        }
        let (mut running, mut faults) = (FuturesUnordered::new(), Vec::<String>::new());
        while let Some(turn) = turns.pop_front() {
            running.extend(turn);
            let first = async {
                loop {
                    match running.next().await? {
                        Ok(found) => return Some(found),
                        Err(why) => faults.push(why),
                    }
                }
            };
            tokio::select! {
                found = first => if let Some(found) = found { return Ok(found) },
                () = sleep(HEAD_START), if !turns.is_empty() => {}
            }
        }
        Err(if faults.is_empty() {
            "it has turned every route off".into()
        } else {
            faults.join("; ")
        })
    }
}

async fn within<T>(
    limit: Duration,
    work: impl Future<Output = Result<T, String>>,
) -> Result<T, String> {
    timeout(limit, work)
        .await
        .unwrap_or_else(|_| Err(format!("no answer in {} s", limit.as_secs())))
}

/// `ssh -W` carries the connection on its own input and output, so nothing listens on this machine.
async fn tunnel(start: StartSsh, destination: String, port: u16) -> Result<Wire, String> {
    let far = format!("127.0.0.1:{port}");
    let args = ["-o", "BatchMode=yes", "-W", &far, "--", &destination];
    let mut ssh = start(args.map(String::from).into()).await?;
    let (Some(input), Some(output), Some(mut errors)) =
        (ssh.stdout.take(), ssh.stdin.take(), ssh.stderr.take())
    else {
        return Err("it has no pipes".into());
    };
    let (url, pipes) = (format!("ws://{far}/link"), tokio::io::join(input, output));
    let config = Some(socket::config(MAX_FRAME));
    match tokio_tungstenite::client_async_with_config(url, pipes, config).await {
        Ok((socket, _)) => {
            tokio::spawn(async move { tokio::io::copy(&mut errors, &mut tokio::io::sink()).await });
            let Wire { output, input } = Wire::over(socket);
            // The process lives as long as the wire.
            Ok(Wire { output, input: input.inspect(move |_| _ = &ssh).boxed() })
        }
        Err(error) => {
            let mut said = Vec::new();
            let _ =
                timeout(HEAD_START, errors.take(MAX_COMPLAINT_BYTES).read_to_end(&mut said)).await;
            let said = String::from_utf8_lossy(&said).replace(char::is_control, " ");
            Err(if said.trim().is_empty() { error.to_string() } else { said.trim().into() })
        }
    }
}
