//! One authenticated connection to the daemon or, through it, to another host.

use std::{env, fs, io};

use flowsmith_home::Paths;
use flowsmith_host::Stream;
use flowsmith_protocol::{
    VERSION,
    method::{Hello, Method, Welcome},
    rpc::{
        Change, Error, JsonRpc, MAX_REQUEST_BYTES, Notification, Outcome, Reason, Request, Response,
    },
};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};

use super::host::{explain, mismatch};
use crate::{Result, context::TOKEN, failure};

pub struct Link {
    lines: Lines<BufReader<Stream>>,
    last_id: u64,
    /// Of this machine's daemon, once it has greeted us.
    pub(super) release: String,
    /// The newest change that came while we waited for a reply.
    early: Option<Change>,
    /// The other host that is at the far end, and its greeting.
    far: Option<(String, Welcome)>,
}

enum Message {
    Reply(Response),
    Change(Change),
    /// From a newer daemon.
    Unknown,
}

/// Every method gives `Ok(None)` when no daemon is at the other end.
impl Link {
    pub async fn open(paths: &Paths) -> Result<Option<Self>> {
        let Some(mut link) = Self::connect(paths).await? else { return Ok(None) };
        let welcome = link.call(&hello(paths)?).await?;
        Ok(welcome.map(|it| Self { release: it.version, ..link }))
    }

    /// With a host that this machine's daemon has paired with.
    pub async fn open_to(paths: &Paths, host: &str) -> Result<Option<Self>> {
        let Some(mut link) = Self::connect(paths).await? else { return Ok(None) };
        let welcome = match link.call(&Hello { host: Some(host.into()), ..hello(paths)? }).await {
            Ok(Some(welcome)) => welcome,
            Ok(None) => {
                return Err(Error::new(
                    Reason::Unreachable,
                    format!("the link to {host} closed at once"),
                )
                .hint("Run the command again. `flowsmith hosts` says how each host stands."));
            }
            Err(error) if error.data.reason == Reason::NotFound => {
                return Err(error.hint("`flowsmith hosts` lists the paired ones, and `flowsmith hosts add` pairs another."));
            }
            Err(error) => return Err(error),
        };
        // A daemon of a release before hosts ignores the name, and would do the work here.
        if welcome.device.is_none() {
            return Err(Error::refused(format!(
                "this machine's daemon ({}) cannot reach other hosts",
                welcome.version
            ))
            .hint("Run `flowsmith daemon stop`, without `--host`, and try again."));
        }
        link.far = Some((host.into(), welcome));
        Ok(Some(link))
    }

    /// One call that does not wait to be welcomed first. If it is not, the call fails.
    pub async fn call_at_once<M: Method>(paths: &Paths, params: &M) -> Result<Option<M::Result>> {
        let Some(mut link) = Self::connect(paths).await? else { return Ok(None) };
        link.send(&hello(paths)?).await?;
        link.call(params).await
    }

    async fn connect(paths: &Paths) -> Result<Option<Self>> {
        use io::ErrorKind::{ConnectionRefused, ConnectionReset, NotFound};
        let socket = if agent_token().is_some() { paths.agent_socket() } else { paths.socket() };
        let stream = match flowsmith_host::connect(&socket).await {
            Ok(stream) => stream,
            Err(error)
                if matches!(error.kind(), NotFound | ConnectionRefused | ConnectionReset) =>
            {
                return Ok(None);
            }
            Err(error) => {
                let hint = "An agent's sandbox stops this: use the tools of the flowsmith MCP server there, or ask to run \
                    the command outside it. In your own shell, FLOWSMITH_HOME must be a folder of your own.";
                return Err(
                    failure(format!("cannot connect to {}", socket.display()), &error).hint(hint)
                );
            }
        };
        Ok(Some(Self::over(stream)))
    }

    fn over(stream: Stream) -> Self {
        Self {
            lines: BufReader::new(stream).lines(),
            last_id: 0,
            release: String::new(),
            early: None,
            far: None,
        }
    }

    /// Gives the request's id.
    async fn send<M: Method>(&mut self, params: &M) -> Result<Option<Value>> {
        self.last_id += 1;
        let id = Value::from(self.last_id);
        let line = serde_json::to_value(params).and_then(|params| {
            serde_json::to_string(&Request {
                jsonrpc: JsonRpc::V2,
                id: id.clone(),
                method: M::NAME.into(),
                params,
            })
        });
        let line = line.map_err(|error| failure("cannot write the request", &error))? + "\n";
        if line.len() > MAX_REQUEST_BYTES {
            return Err(too_large());
        }
        Ok(self.lines.get_mut().write_all(line.as_bytes()).await.ok().map(|()| id))
    }

    /// If the caller gives up waiting, the late reply is skipped.
    pub async fn call<M: Method>(&mut self, params: &M) -> Result<Option<M::Result>> {
        let Some(id) = self.send(params).await? else { return Ok(None) };
        while let Some(message) = self.receive().await? {
            match message {
                // A request that the daemon could not read is answered with no id.
                Message::Reply(reply) if reply.id == id || reply.id.is_null() => {
                    return match reply.outcome {
                        Outcome::Result(value) => serde_json::from_value(value)
                            .map(Some)
                            .map_err(|it| self.unreadable(&it)),
                        Outcome::Error(error) => Err(match &self.far {
                            Some((host, welcome)) => explain(error, host, welcome),
                            None => error,
                        }),
                    };
                }
                Message::Change(change) => self.early = Some(change),
                Message::Reply(_) | Message::Unknown => {}
            }
        }
        Ok(None)
    }

    /// The next change to what this connection watches.
    pub async fn change(&mut self) -> Result<Option<Change>> {
        if let Some(change) = self.early.take() {
            return Ok(Some(change));
        }
        while let Some(message) = self.receive().await? {
            if let Message::Change(change) = message {
                return Ok(Some(change));
            }
        }
        Ok(None)
    }

    async fn receive(&mut self) -> Result<Option<Message>> {
        let Ok(Some(line)) = self.lines.next_line().await else { return Ok(None) };
        let value: Value = match serde_json::from_str(&line) {
            // The daemon died in the middle of a line.
            Err(error) if error.is_eof() => return Ok(None),
            other => other.map_err(|it| self.unreadable(&it))?,
        };
        let message = match value["method"].as_str() {
            None => serde_json::from_value(value).map(Message::Reply),
            Some("run/changed" | "session/changed" | "overview/changed" | "remote/changed") => {
                serde_json::from_value(value)
                    .map(|Notification { change, .. }| Message::Change(change))
            }
            Some(_) => Ok(Message::Unknown),
        };
        message.map(Some).map_err(|it| self.unreadable(&it))
    }

    fn unreadable(&self, error: &serde_json::Error) -> Error {
        let Some((host, welcome)) = &self.far else {
            return failure("cannot understand the daemon", error)
                .hint("It may be of another release: run `flowsmith daemon stop` and try again.");
        };
        let hint = mismatch(host, &welcome.version);
        failure(format!("cannot understand {host}"), error)
            .hint(hint.unwrap_or("Use the same build of Flowsmith on both machines.".into()))
    }
}

pub fn too_large() -> Error {
    Error::invalid(format!("the message is larger than {} MiB", MAX_REQUEST_BYTES >> 20))
        .hint("Save it in a file, and tell the agent where that is.")
}

/// Set inside an agent's turn or a step.
pub fn agent_token() -> Option<String> {
    env::var(TOKEN).ok().filter(|token| !token.is_empty())
}

fn hello(paths: &Paths) -> Result<Hello> {
    Ok(Hello { token: token(paths)?, protocol: VERSION, host: None })
}

fn token(paths: &Paths) -> Result<String> {
    if let Some(token) = agent_token() {
        return Ok(token);
    }
    let file = paths.owner_token();
    let token = fs::read_to_string(&file).map_err(|error| {
        failure(format!("cannot read {}", file.display()), &error)
            .hint("The daemon writes this file when it starts: end its process and try again.")
    })?;
    Ok(token.trim().into())
}

#[cfg(test)]
mod tests {
    use flowsmith_protocol::method::GateList;

    use super::*;

    async fn call(replies: &str) -> Result<Option<usize>> {
        let (ours, mut theirs) = Stream::pair().unwrap();
        theirs.write_all(replies.as_bytes()).await.unwrap();
        theirs.shutdown().await.unwrap();
        Ok(Link::over(ours).call(&GateList {}).await?.map(|gates| gates.len()))
    }

    #[tokio::test]
    async fn late_replies_and_unknown_notifications_are_skipped() {
        let replies = r#"{"jsonrpc":"2.0","id":7,"result":"late"}
            {"jsonrpc":"2.0","method":"novel/changed","params":{}}
            {"jsonrpc":"2.0","id":1,"result":[]}"#;
        assert_eq!(call(replies).await, Ok(Some(0)));
    }

    #[tokio::test]
    async fn half_a_reply_is_a_lost_connection() {
        assert_eq!(call(r#"{"jsonrpc":"2.0","id":1,"res"#).await, Ok(None));
    }
}
