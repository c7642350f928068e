//! Turns addresses as people type them into ones to dial.

use std::net::IpAddr;

use flowsmith_protocol::rpc::Error;
use url::Url;

use crate::Result;

pub const DEFAULT_PORT: u16 = 7767;
pub const MAX_ADDRESSES: usize = 8;
const MAX_BYTES: usize = 200;
/// Bridges to containers and virtual machines, which no other machine reaches.
const INWARD: [&str; 3] = ["docker", "br-", "virbr"];

/// With `scheme` if it has none. `family` is `ws` or `http`, and stands for the secure one too.
fn url(text: &str, scheme: &str, family: &str) -> Result<Url> {
    let text = text.trim();
    if text.len() > MAX_BYTES {
        return Err(Error::invalid(format!("an address has at most {MAX_BYTES} bytes")));
    }
    let bad = |why: &str| Error::invalid(format!("`{text}` is not an address: {why}"));
    let whole = if text.contains("://") { text.into() } else { format!("{scheme}://{text}") };
    let mut url = Url::parse(&whole).map_err(|error| bad(&error.to_string()))?;
    let scheme = match url.scheme() {
        "ws" | "http" => family.into(),
        "wss" | "https" => format!("{family}s"),
        _ => return Err(bad("it must begin with https, wss, http or ws")),
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(bad("it holds a user or a password"));
    }
    url.set_scheme(&scheme).map_err(|()| bad("its scheme cannot be used"))?;
    url.set_fragment(None);
    Ok(url)
}

pub fn relay(text: &str) -> Result<String> {
    url(text, "wss", "ws").map(Into::into)
}

pub fn app(text: &str) -> Result<String> {
    url(text, "https", "http").map(Into::into)
}

/// `HOST`, `HOST:PORT`, or the URL of a proxy in front of the port.
pub fn direct(text: &str, port: u16) -> Result<String> {
    let text = text.trim();
    let has_port = text.rsplit_once(':').is_some_and(|(_, last)| last.parse::<u32>().is_ok());
    let is_whole = text.contains("://") || has_port;
    let mut url = url(&if is_whole { text.into() } else { format!("{text}:{port}") }, "ws", "ws")?;
    if !is_whole && url.port_or_known_default() != Some(port) {
        return Err(Error::invalid(format!("`{text}` is not an address: give HOST or HOST:PORT")));
    }
    if !url.path().ends_with("/link") {
        url.set_path(&format!("{}/link", url.path().trim_end_matches('/')));
    }
    Ok(url.into())
}

/// Where the port behind a direct address serves the phone app.
pub fn page_at(direct: &str) -> Option<String> {
    app(direct.strip_suffix("link")?).ok()
}

/// It becomes an argument of `ssh`, whose configuration may pass it to a shell.
pub fn ssh(text: &str) -> Result<String> {
    let text = text.trim();
    let is_plain = |it: char| it.is_alphanumeric() || "@.-_:/[]".contains(it);
    let is_option = text.split(['@', '/']).any(|part| part.starts_with('-'));
    if text.is_empty() || text.len() > MAX_BYTES || is_option || !text.chars().all(is_plain) {
        let error = Error::invalid(format!("`{text:.MAX_BYTES$}` is not an SSH destination"));
        return Err(
            error.hint("Give USER@HOST, ssh://USER@HOST:PORT, or a name from ~/.ssh/config.")
        );
    }
    Ok(text.into())
}

pub fn of_interfaces(port: u16) -> Vec<String> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    interfaces
        .filter(|it| it.is_oper_up() && !INWARD.iter().any(|name| it.name.starts_with(name)))
        .map(|it| it.ip())
        .filter(|ip| matches!(ip, IpAddr::V4(ip) if !ip.is_loopback() && !ip.is_link_local()))
        .map(|ip| format!("ws://{ip}:{port}/link"))
        .take(MAX_ADDRESSES)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_taken_as_people_type_them() {
        for (typed, meant) in [
            (" Desk.Local\r\n", "ws://desk.local:7767/link"),
            ("10.0.0.2:80", "ws://10.0.0.2/link"),
            ("[fd00::1]", "ws://[fd00::1]:7767/link"),
            ("HTTPS://example.com/desk/", "wss://example.com/desk/link"),
            ("ws://10.0.0.2:9/link", "ws://10.0.0.2:9/link"),
        ] {
            assert_eq!(direct(typed, 7767).unwrap(), meant);
        }
        assert_eq!(relay("relay.example.com").unwrap(), "wss://relay.example.com/");
        assert_eq!(page_at("wss://example.com/desk/link").unwrap(), "https://example.com/desk/");
        for bad in ["", "a b", "ftp://a", "https://me:secret@a", "desk/path", "desk:70000"] {
            assert!(direct(bad, 7767).is_err(), "{bad}");
        }
        assert_eq!(ssh(" ssh://me@desk:2222\n").unwrap(), "ssh://me@desk:2222");
        for bad in ["", "-oProxyCommand", "me@-x", "ssh://-x", "a b", "a$(b)", "a`b`"] {
            assert!(ssh(bad).is_err(), "{bad}");
        }
    }
}
