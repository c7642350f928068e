//! A connection to one MCP server, and what to say when it goes wrong.

use std::{collections::HashMap, time::Duration};

use flowsmith_host::Stdout;
use flowsmith_protocol::{Capability, rpc::Error};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::{
    RoleClient, ServiceError,
    model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion},
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport,
        async_rw::AsyncRwTransport,
        streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError},
    },
};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream},
    task::JoinHandle,
    time::timeout,
};
use url::Url;

use super::servers::{Server, variable};
use crate::{
    Reach, Result,
    child::{Child, MAX_ANSWER, opening, printable, quote},
    http, resolve,
};

const START_MS: u64 = 30_000;
/// How long a server has to end by itself once its input is closed.
const END_TIME: Duration = Duration::from_secs(1);
/// A banner is let pass, and a flood is not.
const MAX_JUNK: usize = 64 << 10;

type Client = RunningService<RoleClient, ClientConfig>;

pub(super) struct Session {
    pub client: Client,
    far: Far,
}

/// The server's end.
struct Far {
    name: String,
    end: End,
}

enum End {
    /// The task gives what it printed that is no message, and why it was read no further.
    Program(Child, JoinHandle<(Vec<u8>, Option<String>)>),
    Web(Url),
}

impl Session {
    pub async fn open(name: &str, server: &Server, reach: &Reach) -> Result<Self> {
        let ms = variable("MCP_TIMEOUT", reach)
            .and_then(|it| it.trim().parse().ok())
            .unwrap_or(START_MS);
        let patience = Duration::from_millis(ms);
        let (mut far, mut client) =
            connect(name, server, ClientLifecycleMode::Initialize, patience, reach).await?;
        // A server of the newest protocol alone has no handshake. Asking that way first would upset some older ones.
        if let Some(Err(ClientInitializeError::JsonRpcError(_))) = client {
            let mode =
                ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
            if let (other, second @ Some(Ok(_))) =
                connect(name, server, mode, patience, reach).await?
            {
                (far, client) = (other, second);
            }
        }
        match client {
            Some(Ok(client)) => Ok(Self { client, far }),
            Some(Err(error)) if error.is_authorization_required() => Err(far
                .explain("did not start", "it wants a sign-in")
                .await
                .hint("Give it a token under `headers`, such as `Authorization: Bearer …`. OAuth is not done here.")),
            Some(Err(ClientInitializeError::ConnectionClosed(_))) => Err(far.explain("did not start", CLOSED).await),
            Some(Err(ClientInitializeError::JsonRpcError(error))) => Err(far.explain("did not start", &error.message).await),
            Some(Err(ClientInitializeError::TransportError { error, .. })) => {
                let cause = cause(&*error.error);
                Err(far.explain("did not start", &cause).await)
            }
            Some(Err(error)) => Err(far.explain("did not start", &error.to_string()).await),
            None => Err(far
                .explain("did not start", &format!("no answer came in {ms} ms"))
                .await
                .hint("Check that it speaks MCP on its standard streams or at its address. MCP_TIMEOUT gives it more milliseconds.")),
        }
    }

    /// Leaves the server, and words a failed `result` as what the server `did_not` do.
    pub async fn close<T>(mut self, result: Result<T, ServiceError>, did_not: &str) -> Result<T> {
        // The work is done or lost by now, whatever the server makes of the farewell.
        let _ = self.client.close_with_timeout(END_TIME).await;
        let cause = match result {
            Ok(value) => {
                if let End::Program(child, _) = self.far.end {
                    child.end(END_TIME).await;
                }
                return Ok(value);
            }
            Err(ServiceError::McpError(error)) => {
                format!("{} (code {})", error.message, error.code.0)
            }
            Err(ServiceError::TransportClosed) => CLOSED.into(),
            Err(ServiceError::TransportSend(error)) => cause(&*error.error),
            Err(error) => error.to_string(),
        };
        Err(self.far.explain(did_not, &cause).await)
    }
}

const CLOSED: &str = "it closed the connection";

fn cause(error: &(dyn std::error::Error + 'static)) -> String {
    // The library does not list its client's error among its causes.
    let error = match error.downcast_ref() {
        Some(StreamableHttpError::<reqwest::Error>::Client(inner)) => inner,
        _ => error,
    };
    crate::child::causes(error).last().unwrap_or_default()
}

/// There is no client if `patience` ran out.
async fn connect(
    name: &str,
    server: &Server,
    mode: ClientLifecycleMode,
    patience: Duration,
    reach: &Reach,
) -> Result<(Far, Option<Result<Client, ClientInitializeError>>)> {
    let us = Implementation::new("flowsmith", env!("CARGO_PKG_VERSION"));
    let us = ClientConfig::new(ClientCapabilities::default(), us)
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let unstarted = |error: Error| Error {
        message: format!("the MCP server `{name}` did not start: {}", error.message),
        ..error
    };
    let (end, client) = match server {
        Server::Program { command, args, env, cwd } => {
            reach.require(Capability::Shell)?;
            let mut launch =
                reach.launch(command).args(args).var("CLAUDE_PROJECT_DIR", &reach.folder);
            launch.extra_env.extend(env.iter().map(|(name, value)| (name.into(), value.into())));
            if let Some(cwd) = cwd {
                launch.cwd = resolve(cwd.as_ref(), &reach.folder, &reach.env);
            }
            let (child, input, output) = Child::start(launch, reach).map_err(unstarted)?;
            let (messages, sifted) = tokio::io::duplex(1 << 16);
            let end = End::Program(child, tokio::spawn(sift(output, sifted)));
            let transport = AsyncRwTransport::new_client(messages, input);
            (end, timeout(patience, us.serve_with_lifecycle(transport, mode)).await)
        }
        Server::Web { url, headers } => {
            let headers = headers.iter().map(|(name, value)| {
                let header =
                    HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value.trim()).ok());
                header.ok_or_else(|| {
                    unstarted(Error::invalid(format!(
                        "its header {name:?} holds what no header may"
                    )))
                })
            });
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                .custom_headers(headers.collect::<Result<HashMap<_, _>>>()?)
                .max_sse_event_size(MAX_ANSWER)
                .max_json_response_size(MAX_ANSWER);
            let transport =
                StreamableHttpClientTransport::with_client(http::client(reach, url)?, config);
            (
                End::Web(url.clone()),
                timeout(patience, us.serve_with_lifecycle(transport, mode)).await,
            )
        }
    };
    Ok((Far { name: name.into(), end }, client.ok()))
}

/// Passes on the lines that are messages, and keeps the others, which the library would drop unseen.
async fn sift(output: Stdout, mut messages: DuplexStream) -> (Vec<u8>, Option<String>) {
    let (mut output, mut junk) = (BufReader::new(output), Vec::new());
    loop {
        let mut line = Vec::new();
        let read = (&mut output).take(MAX_ANSWER as u64 + 1).read_until(b'\n', &mut line).await;
        if line.len() > MAX_ANSWER {
            return (junk, Some(format!("it sent a message of more than {} MB", MAX_ANSWER >> 20)));
        }
        let is_message =
            line.windows(9).any(|it| it == br#""jsonrpc""#) && line.trim_ascii().ends_with(b"}");
        if !is_message {
            junk.extend(&line);
        }
        if junk.len() > MAX_JUNK {
            return (junk, Some("it keeps printing what is not MCP".into()));
        }
        if !read.is_ok_and(|count| count > 0)
            || (is_message && messages.write_all(&line).await.is_err())
        {
            return (junk, None);
        }
    }
}

impl Far {
    async fn explain(self, did_not: &str, cause: &str) -> Error {
        let more = match self.end {
            End::Program(child, sifting) => {
                let (exit, errors) = child.end(END_TIME).await;
                let (junk, stopped) =
                    timeout(END_TIME, sifting).await.ok().and_then(Result::ok).unwrap_or_default();
                // A failed write and a failed read are both how its end looks from here.
                let is_gone = cause == CLOSED || cause.contains("Broken pipe");
                let ended = exit.filter(|_| is_gone).map(|exit| format!("it ended with {exit}"));
                let cause = stopped.or(ended).unwrap_or_else(|| printable(cause));
                cause + &quote("output", &junk) + &quote("error", &errors)
            }
            // The rest of its address may be a secret.
            End::Web(url) => {
                let cause = opening(&cause.replace(url.as_str(), &http::origin(&url)));
                format!("{cause} (at {})", http::origin(&url))
            }
        };
        Error::failed(format!("the MCP server `{}` {did_not}: {more}", self.name))
    }
}
