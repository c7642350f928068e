//! A connection to an IMAP server. The password travels only under TLS, or within this machine.

use std::{fmt::Debug, sync::Arc, time::Duration};

use async_imap::{
    Authenticator, Client,
    error::Error as ImapError,
    imap_proto::{AttributeValue, MailboxDatum, Response, Status},
};
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use flowsmith_protocol::rpc::{Error, Reason};
use serde::Deserialize;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    time::timeout,
};
use tokio_rustls::{TlsConnector, rustls::pki_types::ServerName};

use crate::{
    Reach, Result,
    http::{CONNECT_TIME, is_loopback, tls},
    mail::preview,
};

/// For one response, which may be a whole attachment.
const RESPONSE_TIME: Duration = Duration::from_secs(600);

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Account {
    host: Option<String>,
    port: Option<u16>,
    security: Option<String>,
    user: Option<String>,
    password: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Security {
    Tls,
    StartTls,
    Plain,
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Debug + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Debug + Send> Stream for T {}

pub(super) struct Session {
    inner: async_imap::Session<Box<dyn Stream>>,
    place: String,
}

impl Account {
    pub async fn open(&self, reach: &Reach) -> Result<Session> {
        let host = self.host.as_deref().unwrap_or("outlook.office365.com").trim();
        let name =
            ServerName::try_from(host.trim_matches(['[', ']']).to_owned()).map_err(|_| {
                Error::invalid(format!("`host` is {host:?}, which is no host"))
                    .hint("Give a name such as imap.example.com, and its port as `port`.")
            })?;
        let security = self.security(host)?;
        let port = self.port.unwrap_or(if security == Security::Tls { 993 } else { 143 });
        reach.server(host, port)?;
        let Some((user, password)) = self.user.as_deref().zip(self.password.as_deref()) else {
            return Err(Error::invalid("`user` or `password` is empty")
                .hint("Store IMAP_USER and IMAP_PASSWORD with `flowsmith credentials set`."));
        };
        if [user, password].iter().any(|it| it.contains(['\r', '\n', '\0'])) {
            return Err(Error::invalid("`user` or `password` holds a line break")
                .hint("Store it again without one."));
        }
        let tls = (security != Security::Plain).then(|| tls::config(reach)).transpose()?;
        let place = format!("{host}:{port}");
        let open = async {
            let tls = tls.map(|config| TlsConnector::from(Arc::new(config)));
            let client = connect(name, port, security, tls).await;
            let client = client.map_err(|error| unreachable(&place, &error))?;
            // LOGIN takes only ASCII.
            let session = if user.is_ascii() && password.is_ascii() {
                client.login(user, password).await
            } else {
                client.authenticate("PLAIN", Plain(format!("\0{user}\0{password}"))).await
            };
            session.map_err(|(error, _)| match error {
                ImapError::No(_) | ImapError::Bad(_) => {
                    Error::refused(format!("{place} refused the login: {}", words(&error))).hint(
                        "Check the user and the password. Many providers want an app password, \
                        and Microsoft's mailboxes want the `graph` actions.",
                    )
                }
                _ => unreachable(&place, &error),
            })
        };
        let late = |_| {
            Error::failed(format!("{place} did not answer in time"))
                .hint("Check `host`, and that `port` suits `security`.")
        };
        let inner = timeout(CONNECT_TIME, open).await.map_err(late)??;
        Ok(Session { inner, place })
    }

    fn security(&self, host: &str) -> Result<Security> {
        let usual = if self.port == Some(143) { "starttls" } else { "tls" };
        match self.security.as_deref().unwrap_or(usual).trim().to_lowercase().as_str() {
            "tls" | "ssl" => Ok(Security::Tls),
            "starttls" => Ok(Security::StartTls),
            "plain" | "none" if is_loopback(host) => Ok(Security::Plain),
            "plain" | "none" => {
                Err(Error::refused(format!("the password would travel to {host} unencrypted"))
                    .hint("Set `security` to tls or starttls. Only loopback may be plain."))
            }
            other => Err(Error::invalid(format!("`security` is {other:?}"))
                .hint("Use tls, starttls or plain.")),
        }
    }
}

async fn connect(
    name: ServerName<'static>,
    port: u16,
    security: Security,
    tls: Option<TlsConnector>,
) -> Result<Client<Box<dyn Stream>>, ImapError> {
    let socket = TcpStream::connect((&*name.to_str(), port)).await?;
    // A command is written in pieces, and each would wait for the last one's receipt.
    socket.set_nodelay(true)?;
    let Some(tls) = tls else { return greeted(Box::new(socket)).await };
    if security == Security::Tls {
        return greeted(Box::new(tls.connect(name, socket).await?)).await;
    }
    let mut client = greeted(Box::new(socket)).await?;
    client.run_command_and_check_ok("STARTTLS", None).await?;
    Ok(Client::new(Box::new(tls.connect(name, client.into_inner()).await?)))
}

async fn greeted(stream: Box<dyn Stream>) -> Result<Client<Box<dyn Stream>>, ImapError> {
    let mut client = Client::new(stream);
    client.read_response().await?.ok_or(ImapError::ConnectionLost)?;
    Ok(client)
}

struct Plain(String);

impl Authenticator for Plain {
    type Response = String;

    fn process(&mut self, _challenge: &[u8]) -> String {
        std::mem::take(&mut self.0)
    }
}

impl Session {
    /// Opens a mailbox so that no flag can change, and gives the number of its emails.
    pub async fn examine(&mut self, mailbox: &str) -> Result<u32> {
        // Some providers open no mailbox for a nameless client. The others may refuse this.
        match self.ask("ID (\"name\" \"flowsmith\")", |_| ()).await {
            Err(error) if error.data.reason != Reason::Refused => return Err(error),
            _ => {}
        }
        let name = utf7(mailbox).replace('\\', r"\\").replace('"', "\\\"");
        let mut count = 0;
        let note = |response: &Response| {
            if let Response::MailboxData(MailboxDatum::Exists(exists)) = response {
                count = *exists;
            }
        };
        self.ask(&format!("EXAMINE \"{name}\""), note).await.map_err(|error| {
            Error::failed(format!("cannot open the mailbox {mailbox:?}: {error}"))
                .hint("Give `mailbox` as the server spells it, such as INBOX or Archive/2026.")
        })?;
        Ok(count)
    }

    /// Hands over each email that has a uid. A server also tells of other clients' changes, unasked.
    pub async fn fetch(
        &mut self,
        command: &str,
        mut each: impl FnMut(u32, &[AttributeValue]),
    ) -> Result<()> {
        let note = |response: &Response| {
            let Response::Fetch(_, values) = response else { return };
            for value in values {
                if let AttributeValue::Uid(uid) = value {
                    each(*uid, values);
                }
            }
        };
        self.ask(command, note).await
    }

    /// The library's own `fetch` takes a refusal or a lost connection for the end of the list.
    async fn ask(&mut self, command: &str, mut each: impl FnMut(&Response)) -> Result<()> {
        let Self { inner, place } = self;
        let own = inner.run_command(command).await.map_err(|it| unreachable(place, &it))?;
        loop {
            let response = timeout(RESPONSE_TIME, inner.read_response()).await;
            let response = response.unwrap_or_else(|late| Err(late.into())).map_err(ImapError::Io);
            let response = response.and_then(|it| it.ok_or(ImapError::ConnectionLost));
            match response.map_err(|it| unreachable(place, &it))?.parsed() {
                Response::Done { tag, status: Status::Ok, .. } if *tag == own => return Ok(()),
                Response::Done { outcome, .. } => {
                    let words = preview(outcome.information.as_deref().unwrap_or_default());
                    return Err(Error::refused(format!("{place} answered: {words}")));
                }
                other => each(other),
            }
        }
    }

    /// The work is done, so a failed farewell changes nothing.
    pub async fn close(mut self) {
        let _ = timeout(Duration::from_secs(2), self.inner.logout()).await;
    }
}

/// IMAP's spelling of a mailbox's name, which is printable ASCII.
fn utf7(name: &str) -> String {
    let is_plain = |unit: &u16| (0x20..0x7f).contains(unit);
    let spell = |run: &[u16]| {
        if run.iter().all(is_plain) {
            return String::from_utf16_lossy(run).replace('&', "&-");
        }
        let bytes: Vec<_> = run.iter().flat_map(|unit| unit.to_be_bytes()).collect();
        format!("&{}-", BASE64_STANDARD_NO_PAD.encode(bytes).replace('/', ","))
    };
    let units: Vec<_> = name.encode_utf16().collect();
    units.chunk_by(|left, right| is_plain(left) == is_plain(right)).map(spell).collect()
}

fn unreachable(place: &str, error: &ImapError) -> Error {
    let cause = words(error);
    let error = tls::unreachable(place, &cause);
    if cause.contains("certificate") {
        return error;
    }
    error.hint("Check `host`, and that `port` suits `security`: 993 is tls, and 143 is starttls.")
}

/// The server's own words, which the library wraps in its debugging form.
fn words(error: &ImapError) -> String {
    let text = match error {
        ImapError::Io(error) => error.to_string(),
        other => other.to_string(),
    };
    let inner = text.split_once("info: Some(\"").and_then(|(_, rest)| rest.strip_suffix("\")"));
    preview(inner.unwrap_or(&text))
}
