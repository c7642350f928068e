//! Accepts connections within the limits, answers HTTP, and upgrades to WebSockets.

use std::{
    convert::Infallible,
    io,
    net::{IpAddr, SocketAddr},
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::Body,
    http::{Request, StatusCode, header},
    response::{IntoResponse, Response},
};
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
    upgrade::OnUpgrade,
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use parking_lot::Mutex;
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpSocket, TcpStream},
    time::{sleep, timeout},
};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Limits,
    addresses::{Addresses, Pass, forwarded, is_trusted},
    connection,
    frames::End,
    peer::{Peer, Peers},
    rooms::Rooms,
};

/// After a restart, every host and device dials at once.
const BACKLOG: u32 = 4096;
const MAX_REQUEST_HEAD: usize = 16 << 10;
/// How long a connection may live without becoming a WebSocket.
const MAX_HTTP_LIFE: Duration = Duration::from_secs(120);
/// Past this many at once, a refused connection is closed without an answer.
const MAX_REFUSALS: usize = 32;
/// For a refusal to be read, and for the close frames of a stop.
const GRACE: Duration = Duration::from_secs(1);

const NO_APP: &str = "This is a Flowsmith relay. It takes WebSockets, and serves no app.\n";

pub(crate) struct Relay {
    pub limits: Limits,
    pub rooms: Mutex<Rooms<Arc<Peer>>>,
    pub peers: Peers,
    addresses: Mutex<Addresses>,
    app: Option<Router>,
    stopping: CancellationToken,
}

/// Must be called inside the runtime.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Serves until `stop`, then closes every WebSocket. `app` answers the requests that are not the relay's.
pub async fn serve(
    listener: TcpListener,
    limits: Limits,
    app: Option<Router>,
    stop: impl Future<Output = ()>,
) {
    let relay = Arc::new(Relay {
        rooms: Mutex::new(Rooms::new(limits.max_rooms)),
        peers: Peers::default(),
        addresses: Mutex::new(Addresses::new(Instant::now())),
        stopping: CancellationToken::new(),
        limits,
        app,
    });
    let (connections, refusals, mut stop) = (TaskTracker::new(), TaskTracker::new(), pin!(stop));
    loop {
        let accepted = tokio::select! {
            () = &mut stop => break,
            accepted = listener.accept() => accepted,
        };
        let Ok((socket, from)) = accepted else {
            // Out of descriptors, most likely; some will close.
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let admitted = if connections.len() < relay.limits.max_connections {
            let is_proxy = is_trusted(&relay.limits.trusted_proxies, from.ip());
            relay.admit((!is_proxy).then_some(from.ip()))
        } else {
            Err(StatusCode::SERVICE_UNAVAILABLE)
        };
        match admitted {
            Ok(pass) => drop(connections.spawn(relay.clone().attend(socket, pass))),
            Err(status) if refusals.len() < MAX_REFUSALS => {
                refusals.spawn(timeout(GRACE, refuse(socket, status)));
            }
            Err(_) => {}
        }
    }
    drop(listener);
    relay.stopping.cancel();
    relay.peers.end_all(End::STOPPING);
    connections.close();
    // Whoever has not taken its close frame by then is cut.
    let _ = timeout(GRACE, connections.wait()).await;
}

async fn refuse(mut socket: TcpStream, status: StatusCode) {
    let head = "retry-after: 5\r\nconnection: close\r\ncontent-length: 0";
    let answer = format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n");
    if socket.write_all(answer.as_bytes()).await.is_ok() && socket.shutdown().await.is_ok() {
        connection::discard(socket).await;
    }
}

/// What the requests of one connection leave for its WebSocket.
struct Visit {
    /// `None` for a trusted proxy, until its request names an address.
    pass: Option<Pass>,
    upgrade: Option<OnUpgrade>,
}

impl Relay {
    fn admit(&self, address: Option<IpAddr>) -> Result<Option<Pass>, StatusCode> {
        let admit = |address| self.addresses.lock().admit(&self.limits, address, Instant::now());
        address.map(|address| admit(address).ok_or(StatusCode::TOO_MANY_REQUESTS)).transpose()
    }

    async fn attend(self: Arc<Self>, socket: TcpStream, pass: Option<Pass>) {
        // Boxed, so that an idle WebSocket does not carry the HTTP server's state.
        let http = Box::pin(timeout(MAX_HTTP_LIFE, self.speak_http(socket, pass)));
        let upgraded = self.stopping.run_until_cancelled(http).await;
        if let Some(Ok(Some((socket, early, pass)))) = upgraded {
            connection::serve(&self, socket, early, pass).await;
        }
    }

    /// Gives the socket back if it becomes a WebSocket, with what was read beyond the request.
    async fn speak_http(
        &self,
        socket: TcpStream,
        pass: Option<Pass>,
    ) -> Option<(TcpStream, Vec<u8>, Option<Pass>)> {
        socket.set_nodelay(true).ok()?;
        let visit = Mutex::new(Visit { pass, upgrade: None });
        let answer = |request| async { Ok::<_, Infallible>(self.answer(request, &visit).await) };
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.limits.join_timeout)
            .max_buf_size(MAX_REQUEST_HEAD)
            .serve_connection(TokioIo::new(socket), service_fn(answer))
            .with_upgrades()
            .await
            .ok()?;
        let Visit { pass, upgrade } = visit.into_inner();
        let parts = upgrade?.await.ok()?.downcast::<TokioIo<TcpStream>>().ok()?;
        Some((parts.io.into_inner(), parts.read_buf.to_vec(), pass))
    }

    async fn answer(&self, request: Request<Incoming>, visit: &Mutex<Visit>) -> Response {
        let upgrade = request.headers().get(header::UPGRADE);
        if request.uri().path() == "/healthz" {
            let (rooms, connections) = self.rooms.lock().counts();
            let headers =
                [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
            let health = format!(r#"{{"ok":true,"rooms":{rooms},"connections":{connections}}}"#);
            (headers, health).into_response()
        } else if upgrade.is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"websocket")) {
            self.upgrade(request, &mut visit.lock()).into_response()
        } else if let Some(app) = &self.app {
            TowerToHyperService::new(app.clone()).call(request).await.into_response()
        } else {
            (StatusCode::NOT_FOUND, NO_APP).into_response()
        }
    }

    fn upgrade(
        &self,
        request: Request<Incoming>,
        visit: &mut Visit,
    ) -> Result<Response, StatusCode> {
        let response = create_response_with_body(&request, Body::empty);
        let response = response.map_err(|_| StatusCode::BAD_REQUEST)?;
        let behind_proxy = match visit.pass {
            Some(_) => None,
            None => self.admit(forwarded(&self.limits.trusted_proxies, request.headers()))?,
        };
        let pass = visit.pass.as_ref().or(behind_proxy.as_ref());
        if pass.is_some_and(|pass| !pass.may_join(&self.limits, Instant::now())) {
            return Err(StatusCode::TOO_MANY_REQUESTS);
        }
        visit.pass = visit.pass.take().or(behind_proxy);
        visit.upgrade = Some(hyper::upgrade::on(request));
        Ok(response)
    }
}
