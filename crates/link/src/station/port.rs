//! The port for the direct and SSH routes. It serves `/link` and the phone app, and nothing that takes a token.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    extract::{
        WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    http::StatusCode,
    response::IntoResponse,
    routing::get,
};
use flowsmith_protocol::{method::RemoteSettings, rpc::Error};
use flowsmith_web::Page;
use futures_util::{SinkExt, StreamExt, future::ready};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpSocket},
    sync::Semaphore,
    task::{JoinHandle, JoinSet},
    time::{sleep, timeout},
};

use super::{Station, visit::Via};
use crate::{
    Result,
    wire::{CLOSED_BY_HOST, MAX_FRAME, Wire},
};

/// Of HTTP connections, and of handshakes. So the network cannot use up the daemon's descriptors.
const MAX_STRANGERS: usize = 64;
const HEADER_TIME: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_secs(2);

pub struct Port(JoinHandle<()>);

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(128)
}

fn problem(address: SocketAddr, error: io::Error) -> String {
    format!("cannot listen on port {}: {error}", address.port())
}

impl Port {
    pub fn address(settings: &RemoteSettings) -> Option<SocketAddr> {
        let ip = if settings.lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        (settings.lan || settings.ssh.is_some()).then_some((ip, settings.port).into())
    }

    /// Puts the port that it got into `settings`.
    pub fn take(settings: &mut RemoteSettings) -> Result<Option<TcpListener>> {
        let Some(address) = Self::address(settings) else { return Ok(None) };
        let refused = |error| Error::refused(problem(address, error)).hint("Choose another port.");
        let listener = bind(address).map_err(refused)?;
        settings.port = listener.local_addr().map_err(refused)?.port();
        Ok(Some(listener))
    }

    /// Without `listener`, tries for the port until it has it.
    pub fn keep(
        station: &Arc<Station>,
        settings: &RemoteSettings,
        mut listener: Option<TcpListener>,
    ) -> Option<Self> {
        let (address, station) = (Self::address(settings)?, station.clone());
        let via = if settings.lan { Via::Lan } else { Via::Loopback };
        Some(Self(tokio::spawn(async move {
            loop {
                let bound = listener.take().map_or_else(|| bind(address), Ok);
                let bound = bound.map_err(|error| problem(address, error));
                let now = bound.as_ref().err().cloned();
                if std::mem::replace(&mut station.state.lock().listen_problem, now.clone()) != now {
                    station.changed.send_replace(());
                }
                match bound {
                    Ok(listener) => return serve(listener, router(station, via)).await,
                    Err(_) => sleep(RETRY).await,
                }
            }
        })))
    }

    /// Once this returns, the port is free.
    pub async fn close(self) {
        self.0.abort();
        let _ = self.0.await;
    }
}

async fn serve(listener: TcpListener, router: Router) {
    let mut connections = JoinSet::new();
    loop {
        while connections.try_join_next().is_some() {}
        if connections.len() == MAX_STRANGERS {
            connections.join_next().await;
        }
        let Ok((stream, _)) = listener.accept().await else {
            sleep(RETRY).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let connection = hyper::server::conn::http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        // A client that asks and never reads gives up its place too.
        connections.spawn(timeout(HEADER_TIME * 12, connection.with_upgrades()));
    }
}

fn router(station: Arc<Station>, via: Via) -> Router {
    let (page, places) = (station.page.clone(), Arc::new(Semaphore::new(MAX_STRANGERS)));
    let link = async move |upgrade: WebSocketUpgrade| {
        let Ok(place) = places.try_acquire_owned() else {
            return StatusCode::SERVICE_UNAVAILABLE.into_response();
        };
        let upgrade = upgrade
            .max_message_size(MAX_FRAME)
            .max_frame_size(MAX_FRAME)
            .read_buffer_size(16 << 10);
        upgrade.on_upgrade(move |socket| {
            visit(socket, async move |wire| station.receive(wire, via, Some(place)).await)
        })
    };
    let router = Router::new().route("/link", get(link));
    if via == Via::Lan { router.merge(flowsmith_web::router(Page::Phone, page)) } else { router }
}

/// Ends with the close code that a relay would give.
async fn visit<F: Future<Output = ()>>(socket: WebSocket, receive: impl FnOnce(Wire) -> F) {
    let (mut output, input) = socket.split();
    let input = input.filter_map(|frame| {
        ready(match frame {
            Ok(Message::Text(text)) => Some(Ok(text.to_string())),
            Ok(_) => None,
            Err(error) => Some(Err(error.to_string())),
        })
    });
    let (queue, mut queued) = tokio::sync::mpsc::channel::<String>(1);
    let queue = tokio_util::sync::PollSender::new(queue)
        .sink_map_err(|_| "the connection was lost".to_owned());
    let receive = async {
        receive(Wire { output: Box::pin(queue), input: input.boxed() }).await;
        sleep(RETRY).await;
    };
    let write = async {
        while let Some(text) = queued.recv().await {
            output.send(Message::text(text)).await?;
        }
        output
            .send(Message::Close(Some(CloseFrame { code: CLOSED_BY_HOST, reason: "".into() })))
            .await?;
        // Closing a socket with unread input would reset it, and the peer could lose what was last said.
        sleep(RETRY / 4).await;
        Ok::<(), axum::Error>(())
    };
    tokio::select! {
        () = receive => {}
        _ = write => {}
    }
}
