//! The protobuf frames of Feishu's long connection, and the joining of a payload that came in several.

use std::{collections::BTreeMap, time::Duration};

use prost::Message as _;
use tokio::time::Instant;
use tokio_tungstenite::tungstenite::{Bytes, Message};

use crate::platform::api::MAX_INCOMING;

const MAX_PARTS: usize = 1024;
/// Past these an unfinished payload is dropped. Feishu sends it again, as it was not acknowledged.
const MAX_UNFINISHED: usize = 8;
const MAX_AGE: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq, prost::Message)]
pub(super) struct Frame {
    #[prost(uint64, required, tag = "1")]
    sequence: u64,
    #[prost(uint64, required, tag = "2")]
    log: u64,
    #[prost(int32, required, tag = "3")]
    service: i32,
    /// 0 for control, 1 for data.
    #[prost(int32, required, tag = "4")]
    method: i32,
    #[prost(message, repeated, tag = "5")]
    headers: Vec<Header>,
    #[prost(string, optional, tag = "6")]
    encoding: Option<String>,
    #[prost(string, optional, tag = "7")]
    kind: Option<String>,
    #[prost(bytes = "vec", tag = "8")]
    pub payload: Vec<u8>,
    #[prost(string, optional, tag = "9")]
    new_log: Option<String>,
}

#[derive(Clone, PartialEq, prost::Message)]
struct Header {
    #[prost(string, required, tag = "1")]
    key: String,
    #[prost(string, required, tag = "2")]
    value: String,
}

impl Frame {
    pub fn read(bytes: Bytes) -> Option<Self> {
        Self::decode(bytes).ok()
    }

    pub fn ping(service: i32) -> Message {
        Self { service, ..Self::default() }.with("type", "ping").encode_to_vec().into()
    }

    pub fn acknowledgement(self, took: Duration) -> Message {
        let frame = Self { payload: br#"{"code":200}"#.into(), ..self };
        frame.with("biz_rt", took.as_millis()).encode_to_vec().into()
    }

    pub fn header(&self, key: &str) -> &str {
        self.headers.iter().find(|it| it.key == key).map_or("", |it| &it.value)
    }

    fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.headers.push(Header { key: key.into(), value: value.to_string() });
        self
    }
}

struct Unfinished {
    id: String,
    sum: usize,
    began: Instant,
    parts: BTreeMap<usize, Vec<u8>>,
}

#[derive(Default)]
pub(super) struct Joiner(Vec<Unfinished>);

impl Joiner {
    /// Gives the payload with its last part.
    pub fn add(&mut self, frame: &Frame, now: Instant) -> Option<Vec<u8>> {
        let sum: usize = frame.header("sum").parse().unwrap_or(1);
        if sum <= 1 {
            return Some(frame.payload.clone());
        }
        let place = frame.header("seq").parse().ok().filter(|it| *it < sum && sum <= MAX_PARTS)?;
        let id = frame.header("message_id");
        self.0.retain(|it| now - it.began < MAX_AGE);
        let mut set = match self.0.iter().position(|it| it.id == id && it.sum == sum) {
            Some(at) => self.0.remove(at),
            None => Unfinished { id: id.into(), sum, began: now, parts: BTreeMap::new() },
        };
        set.parts.insert(place, frame.payload.clone());
        if set.parts.values().map(Vec::len).sum::<usize>() > MAX_INCOMING {
            return None;
        }
        if set.parts.len() == sum {
            return Some(set.parts.into_values().flatten().collect());
        }
        if self.0.len() == MAX_UNFINISHED {
            self.0.remove(0);
        }
        self.0.push(set);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_joined_by_message_and_stale_or_senseless_ones_are_dropped() {
        let (mut joiner, start) = (Joiner::default(), Instant::now());
        let mut add = |id: &str, place: i64, sum: u64, second: u64| {
            let frame = Frame { payload: format!("{id}{place}").into(), ..Frame::default() };
            let frame = frame.with("message_id", id).with("seq", place).with("sum", sum);
            let whole = joiner.add(&frame, start + Duration::from_secs(second));
            String::from_utf8(whole.unwrap_or_default()).unwrap()
        };
        assert_eq!([add("a", 1, 2, 0), add("b", 0, 2, 0), add("a", 1, 2, 0)], [""; 3]);
        assert_eq!([add("a", 2, 2, 0), add("a", -1, 2, 0), add("a", 0, u64::MAX, 0)], [""; 3]);
        assert_eq!(add("a", 0, 2, 1), "a0a1");
        assert_eq!([add("b", 1, 2, 11), add("b", 0, 2, 12)], ["", "b0b1"]);
    }
}
