//! What one encrypted frame says: a kind, a channel and a payload.

use flowsmith_protocol::{DeviceId, method::Rights};
use serde::{Deserialize, Serialize};

use crate::{
    code::Card,
    key::{Key, Secret},
};

pub const HEAD: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Control(Control),
    Open(u32),
    Piece {
        channel: u32,
        bytes: Vec<u8>,
        is_last: bool,
    },
    Close(u32),
    Credit {
        channel: u32,
        bytes: u32,
    },
    Ping,
    Pong,
    /// From a later release.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "t", rename_all = "lowercase")]
pub enum Control {
    Greet { name: String, secret: Option<Secret> },
    Welcome(Box<Welcome>),
    Refused { why: Refusal },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    pub device: DeviceId,
    pub rights: Rights,
    pub room: Key,
    pub version: String,
    pub protocol: u32,
    pub card: Card,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Refusal {
    Used,
    Expired,
    Revoked,
    Full,
    #[serde(other)]
    Unknown,
}

impl Frame {
    pub fn encode(&self) -> Vec<u8> {
        let with = |kind: u8, channel: u32, payload: &[u8]| {
            [&[kind][..], &channel.to_be_bytes(), payload].concat()
        };
        match self {
            Self::Control(control) => {
                with(0, 0, &serde_json::to_vec(control).expect("it is plain"))
            }
            Self::Open(channel) => with(1, *channel, &[]),
            Self::Piece { channel, bytes, is_last } => {
                with(2 + u8::from(*is_last), *channel, bytes)
            }
            Self::Close(channel) => with(4, *channel, &[]),
            Self::Credit { channel, bytes } => with(5, *channel, &bytes.to_be_bytes()),
            Self::Ping => with(6, 0, &[]),
            Self::Pong => with(7, 0, &[]),
            Self::Unknown => with(u8::MAX, 0, &[]),
        }
    }

    pub fn decode(plain: &[u8]) -> Option<Self> {
        let (&[kind, channel @ ..], payload) = plain.split_first_chunk::<HEAD>()?;
        let channel = u32::from_be_bytes(channel);
        Some(match kind {
            0 => serde_json::from_slice(payload).map_or(Self::Unknown, Self::Control),
            1 => Self::Open(channel),
            2 | 3 => Self::Piece { channel, bytes: payload.into(), is_last: kind == 3 },
            4 => Self::Close(channel),
            5 => Self::Credit { channel, bytes: u32::from_be_bytes(payload.try_into().ok()?) },
            6 => Self::Ping,
            7 => Self::Pong,
            _ => Self::Unknown,
        })
    }
}
