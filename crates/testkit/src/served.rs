//! An axum app on a free port of loopback. It has a thread of its own, and stops when dropped.

use axum::Router;
use tokio::{net::TcpListener, sync::oneshot};

pub struct Served {
    /// Such as `http://127.0.0.1:4321`.
    pub url: String,
    _stop: oneshot::Sender<()>,
}

impl Served {
    pub fn start(app: Router) -> Self {
        let listener =
            std::net::TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        listener.set_nonblocking(true).expect("a socket can be non-blocking");
        let url = format!("http://{}", listener.local_addr().expect("the socket is bound"));
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.expect("a runtime starts").block_on(async {
                let listener =
                    TcpListener::from_std(listener).expect("the runtime takes the socket");
                tokio::spawn(axum::serve(listener, app).into_future());
                let _ = stopped.await;
            });
        });
        Self { url, _stop: stop }
    }
}
