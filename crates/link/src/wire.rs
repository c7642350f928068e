//! Text frames in both directions, whatever route carries them.

use std::{pin::Pin, sync::LazyLock};

use futures_util::{Sink, SinkExt, StreamExt, future::ready, stream::BoxStream};
use reqwest::{Client, ClientBuilder, redirect::Policy};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::{WebSocketStream, tungstenite::Message};

use crate::socket::{self, Socket, causes};

/// Above the largest Noise message in base64, in a relay's envelope.
pub const MAX_FRAME: usize = 96 << 10;
/// The close code of a host that ends a link.
pub const CLOSED_BY_HOST: u16 = 4410;

pub type Output = Pin<Box<dyn Sink<String, Error = String> + Send>>;
/// It ends when the host closes it on purpose. Any other end is an error.
pub type Input = BoxStream<'static, Result<String, String>>;

pub struct Wire {
    pub output: Output,
    pub input: Input,
}

fn built(builder: ClientBuilder) -> Result<Client, String> {
    builder.http1_only().redirect(Policy::none()).build().map_err(|error| causes(&error))
}

/// Only `wss` goes through the environment's proxy, and needs the system's roots.
pub async fn dial(url: &str) -> Result<Socket, String> {
    type Shared = LazyLock<Result<Client, String>>;
    static PLAIN: Shared = LazyLock::new(|| built(Client::builder().no_proxy().tls_certs_only([])));
    static SECURE: Shared = LazyLock::new(|| built(Client::builder()));
    let client = if url.starts_with("wss:") { &SECURE } else { &PLAIN };
    socket::dial(client.as_ref()?, url, MAX_FRAME).await
}

impl Wire {
    pub fn over(
        socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin + Send + 'static>,
    ) -> Self {
        let (output, input) = socket.split();
        let output = output.sink_map_err(|error| error.to_string());
        let closed = || Err("the connection was closed".to_owned());
        let input = input
            .map(move |frame| match frame.map_err(|error| error.to_string())? {
                Message::Close(Some(close)) if u16::from(close.code) == CLOSED_BY_HOST => Ok(None),
                Message::Close(_) => closed(),
                other => Ok(Some(other)),
            })
            .chain(futures_util::stream::iter([closed()]))
            .take_while(|frame| ready(!matches!(frame, Ok(None))))
            .filter_map(|frame| {
                ready(match frame {
                    Ok(Some(Message::Text(text))) => Some(Ok(text.to_string())),
                    Ok(_) => None,
                    Err(why) => Some(Err(why)),
                })
            });
        Self {
            output: Box::pin(output.with(|text: String| ready(Ok(Message::text(text))))),
            input: input.boxed(),
        }
    }
}
