//! Reads and writes WebSocket messages, on tungstenite's frame headers.
//!
//! Tungstenite's own socket keeps buffers as large as the largest message it ever had, and does not tell how much of
//! one has arrived. Here each piece is asked for first, so that it can be counted and slowed, and nothing is kept.

use std::io::Cursor;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio_tungstenite::tungstenite::protocol::frame::{
    FrameHeader,
    coding::{CloseCode, Control, Data, OpCode},
};

use crate::frames::End;

const PIECE: usize = 64 << 10;
const MAX_CONTROL: u64 = 125;
/// What a frame costs beside its payload, in memory and against a rate.
pub const OVERHEAD: usize = 256;

pub trait Watcher {
    /// Ends when `more` bytes may be read. The message so far then has `total`.
    fn allow(&self, more: usize, total: usize) -> impl Future<Output = ()> + Send;
    /// Some bytes came.
    fn heard(&self);
    fn pinged(&self, payload: &[u8]);
}

fn frame(opcode: OpCode, payload: &[u8]) -> Vec<u8> {
    let (header, length) = (FrameHeader { opcode, ..Default::default() }, payload.len() as u64);
    let mut bytes = Vec::with_capacity(header.len(length) + payload.len());
    header.format(length, &mut bytes).expect("a vector takes any write");
    bytes.extend_from_slice(payload);
    bytes
}

pub fn text(text: &str) -> Vec<u8> {
    frame(OpCode::Data(Data::Text), text.as_bytes())
}

pub fn ping() -> Vec<u8> {
    frame(OpCode::Control(Control::Ping), &[])
}

pub fn pong(payload: &[u8]) -> Vec<u8> {
    frame(OpCode::Control(Control::Pong), payload)
}

pub fn close(code: u16, reason: &str) -> Vec<u8> {
    frame(OpCode::Control(Control::Close), &[&code.to_be_bytes(), reason.as_bytes()].concat())
}

/// The next text message, or how to end the connection. One that is too long is refused by its header.
pub async fn read(
    input: &mut (impl AsyncRead + Unpin),
    max: usize,
    watcher: &impl Watcher,
) -> Result<String, End> {
    let (mut message, mut has_begun) = (Vec::new(), false);
    loop {
        let (header, length) = header(input).await?;
        let mask = header.mask.ok_or(End::BROKEN)?;
        watcher.heard();
        watcher.allow(OVERHEAD, message.len()).await;
        match (header.opcode, has_begun) {
            (OpCode::Data(Data::Text), false) | (OpCode::Data(Data::Continue), true) => {
                if length > (max - message.len()) as u64 {
                    return Err(End::TOO_LARGE);
                }
                has_begun = true;
                append(input, &mut message, length as usize, mask, watcher).await?;
                if header.is_final {
                    return String::from_utf8(message).map_err(|_| End::NOT_TEXT);
                }
            }
            (OpCode::Data(Data::Binary), false) => return Err(End::BINARY),
            (OpCode::Control(control), _) if header.is_final && length <= MAX_CONTROL => {
                let mut payload = vec![0; length as usize];
                input.read_exact(&mut payload).await.map_err(|_| End::Cut)?;
                unmask(&mut payload, mask);
                match control {
                    Control::Ping => watcher.pinged(&payload),
                    Control::Close => return Err(answer_to_close(&payload)),
                    Control::Pong | Control::Reserved(_) => {}
                }
            }
            _ => return Err(End::BROKEN),
        }
    }
}

async fn header(input: &mut (impl AsyncRead + Unpin)) -> Result<(FrameHeader, u64), End> {
    let mut bytes = [0; 14];
    input.read_exact(&mut bytes[..2]).await.map_err(|_| End::Cut)?;
    // The second byte holds the mask's bit, which a client must set, and the length's own size.
    let size = match bytes[1] {
        ..0x80 => return Err(End::BROKEN),
        0x80..0xfe => 6,
        0xfe => 8,
        0xff => 14,
    };
    input.read_exact(&mut bytes[2..size]).await.map_err(|_| End::Cut)?;
    let parsed = FrameHeader::parse(&mut Cursor::new(&bytes[..size])).ok().flatten();
    parsed.filter(|(it, _)| !(it.rsv1 || it.rsv2 || it.rsv3)).ok_or(End::BROKEN)
}

async fn append(
    input: &mut (impl AsyncRead + Unpin),
    message: &mut Vec<u8>,
    length: usize,
    mask: [u8; 4],
    watcher: &impl Watcher,
) -> Result<(), End> {
    let (start, end) = (message.len(), message.len() + length);
    while message.len() < end {
        let size = PIECE.min(end - message.len());
        watcher.allow(size, message.len() + size).await;
        message.reserve(size);
        let mut piece = input.take(size as u64);
        while piece.limit() > 0 {
            piece.read_buf(message).await.ok().filter(|&count| count > 0).ok_or(End::Cut)?;
            watcher.heard();
        }
    }
    unmask(&mut message[start..], mask);
    Ok(())
}

fn unmask(bytes: &mut [u8], mask: [u8; 4]) {
    let wide = u128::from_ne_bytes(std::array::from_fn(|at| mask[at % 4]));
    let (words, rest) = bytes.as_chunks_mut();
    for word in words {
        *word = (u128::from_ne_bytes(*word) ^ wide).to_ne_bytes();
    }
    for (at, byte) in rest.iter_mut().enumerate() {
        *byte ^= mask[at % 4];
    }
}

fn answer_to_close(payload: &[u8]) -> End {
    match payload.split_first_chunk().map(|(code, reason)| (u16::from_be_bytes(*code), reason)) {
        None if payload.is_empty() => End::Close(1000, ""),
        Some((_, reason)) if str::from_utf8(reason).is_err() => End::NOT_TEXT,
        Some((code, _)) if CloseCode::from(code).is_allowed() => End::Close(code, ""),
        _ => End::BROKEN,
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use parking_lot::Mutex;
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
    use tokio_tungstenite::tungstenite::{
        Message, WebSocket,
        protocol::{Role, frame::Frame},
    };

    use super::*;

    #[derive(Default)]
    struct Pings(Mutex<Vec<u8>>);

    impl Watcher for Pings {
        async fn allow(&self, _: usize, _: usize) {}
        fn heard(&self) {}
        fn pinged(&self, payload: &[u8]) {
            self.0.lock().extend(payload);
        }
    }

    fn parse(mut bytes: &[u8], max: usize, pings: &Pings) -> Result<String, End> {
        read(&mut bytes, max, pings).now_or_never().unwrap()
    }

    #[test]
    fn each_fault_has_its_code() {
        for (bytes, end) in [
            (&b"\x81\x01a"[..], End::BROKEN),
            (b"\xc1\x80\0\0\0\0", End::BROKEN),
            (b"\x83\x80\0\0\0\0", End::BROKEN),
            (b"\x80\x80\0\0\0\0", End::BROKEN),
            (b"\x01\x80\0\0\0\0\x81\x80\0\0\0\0", End::BROKEN),
            (b"\x09\x80\0\0\0\0", End::BROKEN),
            (b"\x89\xfe\0\x7e\0\0\0\0", End::BROKEN),
            (b"\x88\x81\0\0\0\0a", End::BROKEN),
            (b"\x88\x82\0\0\0\0\x03\xed", End::BROKEN),
            (b"\x88\x82\0\0\0\0\x0f\xa0", End::Close(4000, "")),
            (b"\x88\x80\0\0\0\0", End::Close(1000, "")),
            (b"\x82\x80\0\0\0\0", End::BINARY),
            (b"\x81\x81\0\0\0\0\xff", End::NOT_TEXT),
            (b"\x81\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0", End::TOO_LARGE),
            (b"\x81\x82\0\0\0\0a", End::Cut),
        ] {
            assert_eq!(parse(bytes, 200, &Pings::default()), Err(end), "{bytes:x?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

        #[test]
        fn tungstenite_and_we_read_each_other_however_a_message_is_cut(
            word in ".{1,9}",
            times in prop_oneof![9 => 1..40_usize, 1 => 9000..9999_usize],
            parts in 1..5_usize,
        ) {
            let sent = word.repeat(times);
            let mut client = WebSocket::from_raw_socket(Cursor::new(Vec::new()), Role::Client, None);
            let pieces: Vec<_> = sent.as_bytes().chunks(sent.len().div_ceil(parts)).collect();
            for (at, piece) in pieces.iter().enumerate() {
                let opcode = OpCode::Data(if at == 0 { Data::Text } else { Data::Continue });
                let frame = Frame::message(piece.to_vec(), opcode, at + 1 == pieces.len());
                client.send(Message::Ping("p".into())).unwrap();
                client.send(Message::Frame(frame)).unwrap();
            }
            let (bytes, pings) = (client.get_ref().get_ref(), Pings::default());
            prop_assert_eq!(parse(bytes, sent.len(), &pings), Ok(sent.clone()));
            prop_assert_eq!(pings.0.lock().clone(), b"p".repeat(pieces.len()));
            prop_assert_eq!(parse(bytes, sent.len() - 1, &pings), Err(End::TOO_LARGE));

            let mut client = WebSocket::from_raw_socket(Cursor::new(text(&sent)), Role::Client, None);
            prop_assert_eq!(client.read().unwrap(), Message::text(sent));
        }

        #[test]
        fn no_bytes_give_a_message_over_the_limit(
            bytes in vec(prop_oneof![any::<u8>(), 0x80..0x8b_u8, 0..2_u8], 0..40),
        ) {
            prop_assert!(parse(&bytes, 4, &Pings::default()).unwrap_or_default().len() <= 4);
        }
    }
}
