//! The Noise handshake, and the frames that follow it. Each frame has the next nonce, so one that was changed,
//! repeated, dropped or moved cannot be read.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{SinkExt, StreamExt};
use snow::{Builder, HandshakeState, StatelessTransportState};

use crate::{
    frame::Frame,
    key::{Identity, Key},
    wire::{Input, Output, Wire},
};

const PATTERN: &str = "Noise_IK_25519_ChaChaPoly_BLAKE2b";
const PROLOGUE: &[u8] = b"flowsmith-link-1";
const TAG: usize = 16;
/// The first message is the longer.
const HANDSHAKE_BYTES: usize = 96;
const OTHER_KEY: &str = "a host with another key answers there";
const DAMAGED: &str = "a frame was changed, repeated or out of order";

pub struct Sealed {
    pub writer: Writer,
    pub reader: Reader,
    /// Proven only by the first frame that is read, since a handshake's first message can be replayed.
    pub peer: Key,
}

pub struct Writer {
    output: Output,
    keys: Arc<StatelessTransportState>,
    nonce: u64,
}

pub struct Reader {
    input: Input,
    keys: Arc<StatelessTransportState>,
    nonce: u64,
}

fn builder<'a>() -> Builder<'a> {
    Builder::new(PATTERN.parse().expect("the pattern is valid"))
}

impl Default for Identity {
    fn default() -> Self {
        let pair = builder().generate_keypair().expect("the system gives random bytes");
        let key = |bytes: &[u8]| Key::from_slice(bytes).expect("X25519 has keys of 32 bytes");
        Self { private: key(&pair.private), public: key(&pair.public) }
    }
}

fn begin(own: &Identity, host: Option<&Key>) -> Result<HandshakeState, snow::Error> {
    let builder = builder().prologue(PROLOGUE)?.local_private_key(&own.private.0)?;
    match host {
        Some(host) => builder.remote_public_key(&host.0)?.build_initiator(),
        None => builder.build_responder(),
    }
}

/// A device names the key of its `host`, and a host names none.
pub async fn handshake(
    mut wire: Wire,
    own: &Identity,
    host: Option<&Key>,
) -> Result<Sealed, String> {
    let failed = |error: snow::Error| format!("the handshake failed: {error}");
    let mut state = begin(own, host).map_err(failed)?;
    let mut buffer = [0; HANDSHAKE_BYTES];
    while !state.is_handshake_finished() {
        if state.is_my_turn() {
            let length = state.write_message(&[], &mut buffer).map_err(failed)?;
            wire.output.send(BASE64_STANDARD.encode(&buffer[..length])).await?;
            continue;
        }
        let text = wire.input.next().await.ok_or(OTHER_KEY)??;
        let message = BASE64_STANDARD.decode(text).unwrap_or_default();
        if state.read_message(&message, &mut buffer).is_err() {
            let _ = wire.output.close().await;
            return Err(OTHER_KEY.into());
        }
    }
    let peer = state.get_remote_static().and_then(Key::from_slice).ok_or(OTHER_KEY)?;
    let keys = Arc::new(state.into_stateless_transport_mode().map_err(failed)?);
    Ok(Sealed {
        writer: Writer { output: wire.output, keys: keys.clone(), nonce: 0 },
        reader: Reader { input: wire.input, keys, nonce: 0 },
        peer,
    })
}

impl Writer {
    pub async fn write(&mut self, frame: &Frame) -> Result<(), String> {
        let plain = frame.encode();
        let mut message = vec![0; plain.len() + TAG];
        self.keys.write_message(self.nonce, &plain, &mut message).map_err(|it| it.to_string())?;
        self.nonce += 1;
        self.output.send(BASE64_STANDARD.encode(message)).await
    }

    pub async fn close(&mut self) {
        // It may be gone already.
        let _ = self.output.close().await;
    }
}

impl Reader {
    /// Safe to cancel.
    pub async fn read(&mut self) -> Result<Frame, String> {
        let text = self.input.next().await.ok_or("the host closed the connection")??;
        let message = BASE64_STANDARD.decode(text).map_err(|_| DAMAGED)?;
        let mut plain = vec![0; message.len()];
        let length =
            self.keys.read_message(self.nonce, &message, &mut plain).map_err(|_| DAMAGED)?;
        self.nonce += 1;
        Frame::decode(&plain[..length]).ok_or_else(|| "a frame is malformed".into())
    }
}
