//! An HTTP proxy that connects only where a step's `net` allows. It reads a request's head, and nothing after it.

use std::{
    collections::BTreeSet,
    io,
    net::{Ipv4Addr, SocketAddr},
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_host::Env;
use flowsmith_protocol::{Permit, rpc::Error};
use tokio::{
    io::{
        AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt,
        BufReader,
    },
    net::{TcpListener, TcpStream},
    task::JoinSet,
};
use url::Url;

use crate::{Result, http::proxy_for};

const HEAD_BYTES: u64 = 64 << 10;
/// Further connections wait until one closes.
const CONNECTIONS: usize = 256;
/// Further refusals are not remembered.
const REMEMBERED: usize = 16;

/// Dropping it closes its connections.
pub struct Proxy {
    filter: Arc<Filter>,
    _serving: JoinSet<()>,
}

struct Filter {
    permit: Permit,
    /// It may name a further proxy.
    env: Env,
    refused: Mutex<BTreeSet<String>>,
}

impl Proxy {
    /// For a process that has no network, and reaches `socket` through a forwarder.
    pub fn on_socket(permit: &Permit, env: &Env, socket: &Path) -> Result<Self> {
        let listener = flowsmith_host::listen(socket).map_err(cannot_listen)?;
        Ok(Self::serve(permit, env, Door::Socket(listener)))
    }

    pub(super) async fn on_loopback(permit: &Permit, env: &Env) -> Result<(Self, SocketAddr)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        Ok((Self::serve(permit, env, Door::Port(listener)), address))
    }

    /// What was asked for and refused, each as `host:port`.
    pub fn refused(&self) -> Vec<String> {
        self.filter.refused.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn serve(permit: &Permit, env: &Env, door: Door) -> Self {
        let filter = Arc::new(Filter {
            permit: permit.clone(),
            env: env.clone(),
            refused: Mutex::default(),
        });
        let (mut serving, shared) = (JoinSet::new(), filter.clone());
        serving.spawn(async move {
            let mut open = JoinSet::new();
            while let Ok(client) = door.accept().await {
                open.spawn(shared.clone().answer(BufReader::new(client)));
                while open.try_join_next().is_some() {}
                if open.len() >= CONNECTIONS {
                    open.join_next().await;
                }
            }
        });
        Self { filter, _serving: serving }
    }
}

trait Wire: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Wire for T {}

enum Door {
    Socket(flowsmith_host::Listener),
    Port(TcpListener),
}

impl Door {
    async fn accept(&self) -> io::Result<Box<dyn Wire>> {
        Ok(match self {
            Self::Socket(listener) => Box::new(listener.accept().await?.0),
            Self::Port(listener) => Box::new(listener.accept().await?.0),
        })
    }
}

impl Filter {
    async fn answer(self: Arc<Self>, mut client: BufReader<Box<dyn Wire>>) -> io::Result<()> {
        let head = read_head(&mut client).await?;
        let Some(request) = Request::parse(&head) else {
            return fail(client, "400 Bad Request", "This is no request for a proxy.").await;
        };
        let place = format!("{}:{}", request.host, request.port);
        let is_allowed = match &request.address {
            Some(address) => self.permit.allows_address(address),
            None => self.permit.allows_host(&request.host, request.port),
        };
        if !is_allowed {
            let text = format!("The step's `net` does not allow {place}.");
            self.remember(place);
            return fail(client, "403 Forbidden", &text).await;
        }
        let further = further_proxy(&self.env, &request);
        let next = further.as_ref().and_then(|it| it.host_str().zip(it.port_or_known_default()));
        let (host, port) = next.unwrap_or((&request.host, request.port));
        let mut server = match TcpStream::connect((host.trim_matches(['[', ']']), port)).await {
            Ok(server) => server,
            Err(error) => {
                let text = format!("Cannot connect to {host}:{port}: {error}.");
                return fail(client, "502 Bad Gateway", &text).await;
            }
        };
        if request.address.is_none() && further.is_none() {
            client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").await?;
        } else {
            server.write_all(&request.head(further.as_ref())).await?;
        }
        tokio::io::copy_bidirectional(&mut client, &mut server).await.map(drop)
    }

    fn remember(&self, place: String) {
        let mut refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        if refused.len() < REMEMBERED {
            refused.insert(place);
        }
    }
}

struct Request<'a> {
    method: &'a str,
    version: &'a str,
    host: String,
    port: u16,
    /// `None` for a tunnel.
    address: Option<Url>,
    headers: &'a [Vec<u8>],
}

impl<'a> Request<'a> {
    fn parse(head: &'a [Vec<u8>]) -> Option<Self> {
        let (first, headers) = head.split_first()?;
        let mut words = str::from_utf8(first).ok()?.split_whitespace();
        let (method, target, version) = (words.next()?, words.next()?, words.next()?);
        let is_tunnel = method == "CONNECT";
        let url = if is_tunnel { format!("http://{target}") } else { target.into() };
        let url = Url::parse(&url).ok().filter(|url| url.scheme() == "http")?;
        let (host, port) = (url.host_str()?.into(), url.port_or_known_default()?);
        Some(Self { method, version, host, port, address: (!is_tunnel).then_some(url), headers })
    }

    /// As the next server gets it. A plain request closes its connection, so that the one after it is judged too.
    fn head(&self, further: Option<&Url>) -> Vec<u8> {
        let Self { method, version, host, port, address, headers } = self;
        let (target, named) = match address {
            Some(url) => {
                let named = &url[url::Position::BeforeHost..url::Position::AfterPort];
                let before = further.map(|_| format!("http://{named}")).unwrap_or_default();
                (before + &url[url::Position::BeforePath..url::Position::AfterQuery], named.into())
            }
            None => (format!("{host}:{port}"), format!("{host}:{port}")),
        };
        let mut head = format!("{method} {target} {version}\r\nHost: {named}\r\n");
        if address.is_some() {
            head += "Connection: close\r\n";
        }
        if let Some(proxy) = further.filter(|proxy| !proxy.username().is_empty()) {
            let pair = format!("{}:{}", proxy.username(), proxy.password().unwrap_or_default());
            let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
            head += &format!("Proxy-Authorization: Basic {}\r\n", BASE64_STANDARD.encode(pair));
        }
        let is_ours = |line: &[u8]| {
            let line = line.to_ascii_lowercase();
            ["host:", "connection:", "proxy-"].iter().any(|name| line.starts_with(name.as_bytes()))
        };
        let kept = headers.iter().filter(|line| !is_ours(line)).flatten();
        head.as_bytes().iter().chain(kept).chain(b"\r\n").copied().collect()
    }
}

/// The person's own proxy for this request, if it is one that speaks plain HTTP.
fn further_proxy(env: &Env, request: &Request) -> Option<Url> {
    let tunnel = || Url::parse(&format!("https://{}:{}", request.host, request.port)).ok();
    let proxy = proxy_for(env, &request.address.clone().or_else(tunnel)?).ok()?;
    proxy.filter(|proxy| proxy.scheme() == "http")
}

/// The lines before the first empty one. There are none if it does not come in time.
async fn read_head(client: impl AsyncBufRead + Unpin) -> io::Result<Vec<Vec<u8>>> {
    let (mut client, mut lines) = (client.take(HEAD_BYTES), Vec::new());
    loop {
        let mut line = Vec::new();
        if client.read_until(b'\n', &mut line).await? == 0 {
            return Ok(Vec::new());
        }
        if line.trim_ascii().is_empty() {
            return Ok(lines);
        }
        lines.push(line);
    }
}

async fn fail(mut client: impl AsyncWrite + Unpin, status: &str, text: &str) -> io::Result<()> {
    let head = format!("Content-Type: text/plain\r\nContent-Length: {}", text.len() + 1);
    let reply = format!("HTTP/1.1 {status}\r\n{head}\r\nConnection: close\r\n\r\n{text}\n");
    client.write_all(reply.as_bytes()).await?;
    client.shutdown().await
}

fn cannot_listen(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot start the step's proxy: {cause}"))
}
