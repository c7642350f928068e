//! The relay's own frames and close codes, which are myFlowForge's.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub const MAX_FRAME: usize = 32 << 20;
pub const MAX_JOIN: usize = 16 << 10;
/// A heartbeat for peers that cannot send a WebSocket ping, with its answer. It is not passed on.
pub const PING: &str = "relay-ping";
pub const PONG: &str = "relay-pong";

/// How a connection ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// With a code and a reason, after all that is queued.
    Close(u16, &'static str),
    /// At once and without a word, for a peer that is not there.
    Cut,
}

impl End {
    pub const STOPPING: Self = Self::Close(1001, "the relay is stopping");
    pub const BROKEN: Self = Self::Close(1002, "not a WebSocket frame");
    pub const NOT_TEXT: Self = Self::Close(1007, "not UTF-8");
    pub const TOO_LARGE: Self = Self::Close(1009, "frame over 32 MiB");
    pub const TOO_SLOW: Self = Self::Close(1013, "reading too slowly");
    pub const OVERLOADED: Self = Self::Close(1013, "the relay is full");
    pub const BAD_JOIN: Self = Self::Close(4400, "bad join");
    pub const BINARY: Self = Self::Close(4400, "binary not supported");
    pub const NO_JOIN: Self = Self::Close(4408, "join timeout");
    pub const BUSY: Self = Self::Close(4409, "room busy");
    pub const BY_HOST: Self = Self::Close(4410, "closed by host");
}

/// A client's number in its room.
pub type Cid = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Host,
    Client,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Join {
    pub role: Role,
    pub room: String,
}

/// Serde would also take an array of the fields.
fn object<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    text.trim_start().starts_with('{').then(|| serde_json::from_str(text).ok())?
}

impl Join {
    pub fn parse(text: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Fields {
            t: String,
            role: String,
            room: String,
        }
        let Fields { t, role, room } = object(text)?;
        let role = match (t.as_str(), role.as_str()) {
            ("join", "host") => Role::Host,
            ("join", "client") => Role::Client,
            _ => return None,
        };
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte);
        let is_room = (20..=128).contains(&room.len()) && room.bytes().all(is_allowed);
        is_room.then_some(Self { role, room })
    }
}

/// What a host sends.
#[derive(Debug, PartialEq, Eq)]
pub enum Envelope<'a> {
    Data(Cid, Cow<'a, str>),
    Close(Cid),
}

#[derive(Deserialize, Serialize)]
struct EnvelopeFields<'a> {
    t: Cow<'a, str>,
    cid: String,
    #[serde(borrow)]
    d: Option<Payload<'a>>,
}

/// Inside an `Option`, serde borrows a `Cow` only through a type of its own.
#[derive(Deserialize, Serialize)]
struct Payload<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Envelope<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let EnvelopeFields { t, cid, d } = object(text)?;
        let cid = cid.parse().ok().filter(|number: &Cid| number.to_string() == cid)?;
        match &*t {
            "data" => Some(Self::Data(cid, d?.0)),
            "close" => Some(Self::Close(cid)),
            _ => None,
        }
    }
}

/// A client's frame as its host gets it.
pub fn wrap(cid: Cid, text: &str) -> String {
    let d = Some(Payload(text.into()));
    let fields = EnvelopeFields { t: "data".into(), cid: cid.to_string(), d };
    serde_json::to_string(&fields).expect("strings are JSON")
}

/// What the relay itself says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    Waiting,
    PeerOnline,
    PeerOffline,
    /// The words need no escaping.
    Error(&'static str),
    Open(Cid),
    Close(Cid),
}

impl Notice {
    pub fn text(self) -> String {
        let status = |status| format!(r#"{{"t":"relay","status":"{status}"}}"#);
        match self {
            Self::Waiting => status("waiting"),
            Self::PeerOnline => status("peer-online"),
            Self::PeerOffline => status("peer-offline"),
            Self::Error(why) => format!(r#"{{"t":"relay","status":"error","error":"{why}"}}"#),
            Self::Open(cid) => format!(r#"{{"t":"open","cid":"{cid}"}}"#),
            Self::Close(cid) => format!(r#"{{"t":"close","cid":"{cid}"}}"#),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn a_near_miss_is_no_frame() {
        assert_eq!(Join::parse(r#"["join","host","aaaaaaaaaaaaaaaaaaaa"]"#), None);
        for text in [
            r#"["data","1","x"]"#,
            r#"{"t":"data","cid":1,"d":"x"}"#,
            r#"{"t":"data","cid":"01","d":"x"}"#,
            r#"{"t":"data","cid":"1"}"#,
            r#"{"t":"open","cid":"1"}"#,
        ] {
            assert_eq!(Envelope::parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_comes_out_of_its_envelope_unchanged(cid: Cid, text in r#"(.|["\\\x00-\x1f]){0,40}"#) {
            let wrapped = wrap(cid, &text);
            prop_assert_eq!(Envelope::parse(&wrapped), Some(Envelope::Data(cid, text.into())));
        }

        #[test]
        fn a_room_is_20_to_128_characters_of_base64(
            room in "[A-Za-z0-9+/=_-]{15,133}",
            stray in "[ .\n房]?",
        ) {
            let text = json!({"t": "join", "role": "host", "room": room.clone() + &stray, "more": 1});
            let is_room = stray.is_empty() && (20..=128).contains(&room.len());
            let join = is_room.then_some(Join { role: Role::Host, room });
            prop_assert_eq!(Join::parse(&text.to_string()), join);
        }
    }
}
