//! The pairing code: who the host is, where it is, and a secret that works once.

use std::str::FromStr;

use flowsmith_protocol::rpc::Error;
use qrcode::{Color, EcLevel, QrCode};
use serde::{Deserialize, Serialize};
use url::form_urlencoded;

use crate::{
    Result,
    address::{self, DEFAULT_PORT, MAX_ADDRESSES},
    key::{Key, Secret},
    tidy,
};

const MARK: &str = "pair?";
const MAX_BYTES: usize = 8 << 10;
const SECRET_CHARS: usize = 22;

/// How a host says that it is reached.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub name: String,
    pub addresses: Vec<String>,
    pub ssh: Option<String>,
    pub port: u16,
    pub relay: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub key: Key,
    pub(crate) secret: Secret,
    /// In Unix seconds. It only words an error, since the host's clock judges.
    pub(crate) expiry: u64,
    pub(crate) card: Card,
}

impl Card {
    /// Leaves out what must not be dialled or printed.
    pub fn checked(self) -> Self {
        let addresses = self.addresses.iter().flat_map(|it| address::direct(it, self.port));
        Self {
            name: tidy(&self.name),
            addresses: addresses.take(MAX_ADDRESSES).collect(),
            ssh: self.ssh.and_then(|it| address::ssh(&it).ok()),
            port: self.port,
            relay: self.relay.and_then(|it| address::relay(&it).ok()),
        }
    }

    pub fn has_route(&self) -> bool {
        !self.addresses.is_empty() || self.ssh.is_some() || self.relay.is_some()
    }
}

impl Code {
    /// `base` is `flowsmith://`, or the phone app's address and a `#`.
    pub(crate) fn after(&self, base: &str) -> String {
        let Card { name, addresses, ssh, port, relay } = &self.card;
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("v", "1").append_pair("n", name);
        query.extend_pairs(addresses.iter().map(|it| ("a", it)));
        query.extend_pairs(ssh.iter().map(|it| ("x", it)));
        query.extend_pairs(
            (*port != DEFAULT_PORT || ssh.is_some()).then(|| ("p", port.to_string())),
        );
        query.extend_pairs(relay.iter().map(|it| ("r", it)));
        query.append_pair("e", &self.expiry.to_string());
        // Last, so that a code which was cut short is known by them.
        query.append_pair("k", &self.key.to_string()).append_pair("s", &self.secret.to_string());
        // These need no escape in a query, and the QR code is smaller so.
        format!("{base}{MARK}{}", query.finish().replace("%3A", ":").replace("%2F", "/"))
    }
}

impl FromStr for Code {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let bad = |why: &str| {
            Error::invalid(why).hint("Run `flowsmith pair` on the host, and copy its whole code.")
        };
        if text.len() > MAX_BYTES {
            return Err(bad("this is too long for a pairing code"));
        }
        // What wrapping, quoting and escaping add on the way. A code holds none of it.
        let is_added = |it: char| it.is_whitespace() || "\u{feff}\u{200b}\u{ad}>│\\".contains(it);
        let text = text.replace(is_added, "").replace("&amp;", "&");
        let (_, query) = text.split_once(MARK).ok_or_else(|| bad("this is not a pairing code"))?;
        let all = |name: &'static str| {
            let pairs = form_urlencoded::parse(query.as_bytes());
            pairs.filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
        };
        let one = |name| all(name).next();
        if one("v").is_some_and(|version| version != "1" && !version.is_empty()) {
            return Err(
                Error::invalid("this code is from a newer release").hint("Update Flowsmith.")
            );
        }
        let read = || {
            let card = Card {
                name: one("n")?,
                addresses: all("a").collect(),
                ssh: one("x"),
                port: one("p").map_or(Some(DEFAULT_PORT), |port| port.parse().ok())?,
                relay: one("r"),
            };
            // The secret ends the code, and what was copied with it follows.
            let secret: String = one("s")?.chars().take(SECRET_CHARS).collect();
            let (key, secret) = (one("k")?.parse().ok()?, secret.parse().ok()?);
            Some(Self { key, secret, expiry: one("e")?.parse().ok()?, card: card.checked() })
        };
        read().ok_or_else(|| bad("the pairing code is cut short or damaged"))
    }
}

pub fn qr(text: &str) -> Result<Vec<String>> {
    let code = QrCode::with_error_correction_level(text, EcLevel::L).map_err(|_| {
        Error::refused("the addresses do not fit in a QR code")
            .hint("Announce fewer or shorter ones.")
    })?;
    let row = |row: &[Color]| row.iter().map(|color| color.select('1', '0')).collect();
    Ok(code.to_colors().chunks(code.width()).map(row).collect())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::key::Bytes;

    fn codes() -> impl Strategy<Value = Code> {
        let routes = (0..3usize, any::<bool>(), any::<bool>(), any::<u16>());
        (any::<([u8; 32], [u8; 16], u64)>(), "\\PC{1,20}|%3A &pair\\?#", routes).prop_map(
            |((key, secret, expiry), name, (addresses, ssh, relay, port))| Code {
                key: Bytes(key),
                secret: Bytes(secret),
                expiry,
                card: Card {
                    name: tidy(&name),
                    addresses: (0..addresses).map(|n| format!("ws://10.0.0.{n}:9/link")).collect(),
                    ssh: ssh.then(|| "me@desk".into()),
                    port,
                    relay: relay.then(|| "wss://example.com/a?b=c&d".into()),
                },
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_code_survives_pasting_and_one_cut_short_is_refused(code in codes(), at in any::<prop::sample::Index>()) {
            for base in ["flowsmith://", "https://example.com/app/#"] {
                let text = code.after(base);
                let (head, tail) = text.split_at(at.index(text.len()));
                let pasted = format!("\u{feff} \"{head}\r\n  {tail}\"\r\n\r\n");
                prop_assert_eq!(pasted.parse::<Code>().unwrap(), code.clone());
                let mailed = format!("Code: “{}”. It lasts", text.replace('&', "\n> &amp;"));
                prop_assert_eq!(mailed.parse::<Code>().unwrap(), code.clone());
                prop_assert!(head.parse::<Code>().is_err());
            }
        }
    }

    #[test]
    fn a_later_version_and_a_hostile_destination_are_not_taken() {
        let error = "flowsmith://pair?v=2".parse::<Code>().unwrap_err();
        assert_eq!(error.message, "this code is from a newer release");
        let (key, secret) = (Key::random(), Secret::random());
        let text = format!("pair?v=1&n=%1b[2J&e=1&k={key}&s={secret}&x=-oProxyCommand&a=file:///a");
        let card = text.parse::<Code>().unwrap().card;
        assert_eq!((card.name.as_str(), card.has_route()), ("[2J", false));
    }
}
