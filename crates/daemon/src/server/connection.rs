//! One client's JSON-RPC conversation, whatever carries it.

use std::{pin::pin, sync::Arc};

use flowsmith_failure::{Explained, Result};
use flowsmith_host::now;
use flowsmith_protocol::{
    DeviceId, VERSION,
    method::{Access, Call, Hello, Role, TABLE, Welcome},
    rpc::{Change, Error, JsonRpc, Notification, Outcome, Reason, Request, Response},
};
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::{sync::mpsc, task::JoinHandle};

use super::{afar, methods};
use crate::{auth::Principal, daemon::Daemon};

/// Requests and watches of one client that may be open at once. More are refused.
const MAX_OPEN: usize = 256;
/// Messages that may wait for a slow client. When they are full, its own requests wait, and nobody else's.
const MAX_QUEUED: usize = 4;

/// How a client came in, which says whose tokens are taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Door {
    Open,
    AgentsOnly,
    /// Its key has proven who it is.
    Device(DeviceId),
    /// A part of the daemon, acting for the person.
    Inside,
}

/// The way back to a client.
#[derive(Clone)]
pub(super) struct Client {
    output: mpsc::Sender<String>,
    door: Door,
    token: Option<Arc<str>>,
}

/// A request that is being served.
struct Open {
    id: Value,
    task: JoinHandle<()>,
    ends_with_client: bool,
}

impl Drop for Open {
    fn drop(&mut self) {
        if self.ends_with_client {
            self.task.abort();
        }
    }
}

/// Whether a cancel or a lost connection ends it: it only waits, or it commits at once or not at all. Any other
/// request runs to its end, so that no change is left half made.
fn ends_with_client(call: &Call) -> bool {
    matches!(
        call,
        Call::OverviewWatch(_)
            | Call::AppearanceWatch(_)
            | Call::RemoteWatch(_)
            | Call::ScheduleWatch(_)
            | Call::PushHold(_)
            | Call::RunWatch(_)
            | Call::SessionWatch(_)
            | Call::LogRead(_)
            | Call::TerminalRead(_)
            | Call::ToolCall(_)
            | Call::RunDiff(_)
            | Call::RunDocument(_)
            | Call::RunPlan(_)
            | Call::RunStart(_)
    )
}

/// Once this returns, they send nothing more.
async fn cancel(requests: Vec<Open>) {
    for mut request in requests.into_iter().filter(|request| request.ends_with_client) {
        request.task.abort();
        let _ = (&mut request.task).await;
    }
}

pub(super) async fn serve(
    daemon: Arc<Daemon>,
    door: Door,
    input: impl Stream<Item = Result<String, String>>,
    output: impl Sink<String, Error = ()>,
) {
    let (sender, mut queued) = mpsc::channel(MAX_QUEUED);
    let write = async {
        let mut output = pin!(output);
        while let Some(text) = queued.recv().await
            && output.send(text).await.is_ok()
        {}
    };
    let mut write = pin!(write);
    tokio::select! {
        () = read(&daemon, input, Client { output: sender, door, token: None }) => write.await,
        () = &mut write => {}
    }
    daemon.core.lock().forget_idle();
}

async fn read(
    daemon: &Arc<Daemon>,
    input: impl Stream<Item = Result<String, String>>,
    mut client: Client,
) {
    let mut input = pin!(input);
    let mut open: Vec<Open> = Vec::new();
    while let Some(line) = input.next().await {
        let malformed =
            |why| Error::new(Reason::Malformed, format!("not a JSON-RPC request: {why}"));
        let request = line.and_then(|line| {
            serde_json::from_str::<Request>(&line).map_err(|error| error.to_string())
        });
        let (id, call) = match request {
            Ok(request) => (request.id.clone(), client.admit(daemon, request)),
            Err(why) => (Value::Null, Err(malformed(why))),
        };
        open.retain(|request| !request.task.is_finished());
        match call {
            Ok(Call::Hello(mut hello)) => match (hello.host.take(), client.greet(daemon, hello)) {
                (Some(host), Ok(welcome)) => {
                    cancel(std::mem::take(&mut open)).await;
                    let channel = async {
                        if welcome.role != Role::Person || welcome.device.is_some() {
                            let why = "only a person at this machine may use its hosts";
                            return Err(Error::new(Reason::Forbidden, why));
                        }
                        daemon.greet_host(&host, id.clone()).await
                    };
                    match channel.await {
                        Ok((channel, welcome)) => {
                            client.send_text(welcome).await;
                            return afar::pass_on(daemon, &client, input, channel).await;
                        }
                        Err(error) => {
                            // What was meant for the host must not happen here.
                            client.token = None;
                            client.reply::<()>(id, Err(error)).await;
                        }
                    }
                }
                (_, welcome) => client.reply(id, welcome).await,
            },
            Ok(Call::RequestCancel(params)) => {
                let is_meant = |it: &mut Open| it.ends_with_client && it.id == params.id;
                cancel(open.extract_if(.., is_meant).collect()).await;
                daemon.core.lock().forget_idle();
                client.reply(id, Ok(())).await;
            }
            Ok(call) if open.len() < MAX_OPEN => {
                let ends_with_client = ends_with_client(&call);
                let served = methods::call(daemon.clone(), client.clone(), id.clone(), call);
                open.push(Open { id, task: tokio::spawn(served), ends_with_client });
            }
            Ok(_) => {
                client
                    .reply::<()>(
                        id,
                        Err(Error::refused(format!("more than {MAX_OPEN} requests are open"))),
                    )
                    .await
            }
            Err(error) => client.reply::<()>(id, Err(error)).await,
        }
    }
    cancel(open).await;
}

fn principal(daemon: &Daemon, token: &str) -> Result<Principal> {
    daemon.tokens.principal(token).or_else(|unknown| {
        daemon.browsers.admits(token, now()).then_some(Principal::Person).ok_or(unknown)
    })
}

fn for_agents_only() -> Error {
    Error::new(Reason::Forbidden, "this socket is for agents")
}

impl Client {
    fn greet(&mut self, daemon: &Daemon, hello: Hello) -> Result<Welcome> {
        self.token = None;
        if hello.protocol != VERSION {
            let error = Error::refused(format!(
                "the daemon speaks protocol {VERSION}, and this client speaks {}",
                hello.protocol
            ));
            return Err(error.hint("Use the same release of Flowsmith for both."));
        }
        let version = crate::release();
        if let Door::Device(id) = self.door {
            daemon.remote.rights(id)?;
            let device = Some(daemon.remote.station.device(&id.to_string())?);
            return Ok(Welcome { role: Role::Person, version, device });
        }
        let role =
            if self.door == Door::Inside || principal(daemon, &hello.token)? == Principal::Person {
                Role::Person
            } else {
                Role::Agent
            };
        if role == Role::Person && self.door == Door::AgentsOnly {
            return Err(for_agents_only());
        }
        self.token = Some(hello.token.into());
        Ok(Welcome { role, version, device: None })
    }

    pub(crate) fn device(&self) -> Option<DeviceId> {
        if let Door::Device(id) = self.door { Some(id) } else { None }
    }

    /// Asked anew each time, since an agent's token ends while its connection may stay.
    pub(super) fn principal(&self, daemon: &Daemon) -> Result<Principal> {
        match self.door {
            Door::Device(id) => return daemon.remote.rights(id).map(|_| Principal::Person),
            Door::Inside => return Ok(Principal::Person),
            Door::Open | Door::AgentsOnly => {}
        }
        let token = self
            .token
            .as_ref()
            .ok_or_else(|| Error::new(Reason::Unauthenticated, "call hello first"))?;
        principal(daemon, token)
    }

    fn admit(&self, daemon: &Daemon, Request { method, params, .. }: Request) -> Result<Call> {
        let unknown = || Error::new(Reason::UnknownMethod, format!("there is no method {method}"));
        let &(_, access) = TABLE.iter().find(|(name, _)| *name == method).ok_or_else(unknown)?;
        let principal = (access != Access::Anyone).then(|| self.principal(daemon)).transpose()?;
        principal.map(|principal| principal.may_call(&method, access)).transpose()?;
        let mut params = if params.is_null() { Value::Object(Default::default()) } else { params };
        if let Some(device) = self.device() {
            daemon.remote.allow(device, &method)?;
            // Another machine's environment means nothing here, and would let a viewer choose what is run.
            let named = params.as_object_mut();
            named.ok_or_else(|| Error::invalid("a device gives parameters by name"))?.remove("env");
        }
        let call = Call::parse(&method, params).ok_or_else(unknown)?;
        let mut call =
            call.map_err(|error| Error::invalid(format!("bad parameters for {method}: {error}")))?;
        if matches!(call, Call::BrowserSignIn(_)) && self.door == Door::AgentsOnly {
            return Err(for_agents_only());
        }
        let run_of = |session| daemon.core.lock().session(session).ok()?.session.run;
        principal.map(|principal| principal.may_see(&mut call, run_of)).transpose()?;
        Ok(call)
    }

    pub(super) async fn reply<T: Serialize>(&self, id: Value, result: Result<T>) {
        let outcome = result
            .and_then(|value| serde_json::to_value(value).explained())
            .map_or_else(Outcome::Error, Outcome::Result);
        self.send(Response { jsonrpc: JsonRpc::V2, id, outcome }).await;
    }

    pub(super) async fn notify(&self, change: Change) {
        self.send(Notification { jsonrpc: JsonRpc::V2, change }).await;
    }

    async fn send(&self, message: impl Serialize) {
        let text = serde_json::to_string(&message);
        drop(message);
        if let Ok(text) = text {
            self.send_text(text).await;
        }
    }

    pub(super) async fn send_text(&self, text: String) {
        // A client that has gone needs no answer.
        let _ = self.output.send(text).await;
    }
}
