//! Chromium's debugging protocol on a pipe: JSON messages that each end in a NUL.
//!
//! Events are handled while an answer is awaited, so no task outlives the step.

use std::{collections::BTreeSet, time::Duration};

use flowsmith_host::{Stdin, Stdout};
use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    time::{Instant, timeout_at},
};
use url::Url;

use crate::{Reach, Result, http};

/// A screenshot is one message.
const MAX_MESSAGE: usize = 64 << 20;
/// Further refusals are not remembered.
const REMEMBERED: usize = 16;

pub(super) struct Wire<'a> {
    reach: &'a Reach,
    input: Stdin,
    output: BufReader<Stdout>,
    /// Both are kept here, since a timeout may stop a read or a write halfway.
    received: Vec<u8>,
    unsent: Vec<u8>,
    last_id: u64,
    /// The session and main frame of the step's page.
    session: Value,
    pub frame: Value,
    /// The page has set out for another address, whose document is not yet there.
    pub is_navigating: bool,
    /// Chromium has closed the pipe.
    pub is_closed: bool,
    /// The origins of what the step's `net` kept out.
    pub blocked: BTreeSet<String>,
}

impl<'a> Wire<'a> {
    pub fn new(input: Stdin, output: Stdout, reach: &'a Reach) -> Self {
        Self {
            reach,
            input,
            output: BufReader::new(output),
            received: Vec::new(),
            unsent: Vec::new(),
            last_id: 0,
            session: Value::Null,
            frame: Value::Null,
            is_navigating: false,
            is_closed: false,
            blocked: BTreeSet::new(),
        }
    }

    /// Opens the step's page. From here on, [`Self::call`] speaks to it.
    pub async fn attach(&mut self) -> Result<()> {
        let mut target = self.call("Target.createTarget", json!({"url": "about:blank"})).await?;
        self.frame = target["targetId"].take();
        let request = json!({"targetId": self.frame, "flatten": true});
        self.session = self.call("Target.attachToTarget", request).await?["sessionId"].take();
        Ok(())
    }

    pub async fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.ask(method, params)
            .await?
            .map_err(|it| Error::failed(format!("Chromium refused {method}: {it}")))
    }

    /// The inner error is Chromium's answer to this one command.
    pub async fn ask(&mut self, method: &str, params: Value) -> Result<Result<Value, String>> {
        let id = self.queue(self.session.clone(), method, params);
        loop {
            let mut message = self.next().await?;
            if message["id"] == id {
                let refusal = message["error"]["message"].as_str().map(String::from);
                return Ok(refusal.map_or_else(|| Ok(message["result"].take()), Err));
            }
        }
    }

    /// Lets the page get on for a while.
    pub async fn pause(&mut self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while Instant::now() < end
            && let Ok(message) = timeout_at(end, self.next()).await
        {
            message?;
        }
        Ok(())
    }

    /// Asks Chromium to save its profile and end, and waits until it has.
    pub async fn close(&mut self) {
        self.queue(Value::Null, "Browser.close", json!({}));
        while !self.is_closed {
            // What a closing page still does is of no interest.
            let _ = self.next().await;
        }
    }

    fn queue(&mut self, session: Value, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if !session.is_null() {
            command["sessionId"] = session;
        }
        self.unsent.extend(command.to_string().bytes().chain([0]));
        self.last_id
    }

    async fn next(&mut self) -> Result<Value> {
        while !self.unsent.is_empty() {
            // The read below reports a closed pipe.
            let count = self.input.write(&self.unsent).await.unwrap_or(self.unsent.len());
            self.unsent.drain(..count);
        }
        let room = MAX_MESSAGE.saturating_sub(self.received.len()) as u64;
        let read = (&mut self.output).take(room).read_until(0, &mut self.received).await;
        let bytes = std::mem::take(&mut self.received);
        let Some(bytes) = bytes.strip_suffix(&[0]).filter(|_| read.is_ok()) else {
            self.is_closed = bytes.len() < MAX_MESSAGE;
            return Err(Error::failed(match self.is_closed {
                true => "Chromium ended".into(),
                false => format!("Chromium sent more than {} MB at once", MAX_MESSAGE >> 20),
            }));
        };
        let message = parse(bytes)?;
        self.handle(&message)?;
        Ok(message)
    }

    fn handle(&mut self, event: &Value) -> Result<()> {
        let (params, session) = (&event["params"], event["sessionId"].clone());
        let is_main = params["frameId"] == self.frame;
        match event["method"].as_str().unwrap_or_default() {
            // The proxy cannot see a path inside TLS, nor tell the page from what it embeds.
            "Fetch.requestPaused" => {
                let url = Url::parse(params["request"]["url"].as_str().unwrap_or_default()).ok();
                let verdict = url.as_ref().map(|url| self.reach.address(url));
                let id = &params["requestId"];
                if let Some(Ok(())) = verdict {
                    self.queue(session, "Fetch.continueRequest", json!({"requestId": id}));
                    return Ok(());
                }
                self.queue(
                    session,
                    "Fetch.failRequest",
                    json!({"requestId": id, "errorReason": "BlockedByClient"}),
                );
                if is_main && params["resourceType"] == "Document" {
                    verdict.transpose()?;
                }
                self.blocked
                    .extend(url.iter().map(http::origin).take(REMEMBERED - self.blocked.len()));
            }
            // Nobody is there to answer, so a question is declined and a page may always be left.
            "Page.javascriptDialogOpening" => {
                self.queue(
                    session,
                    "Page.handleJavaScriptDialog",
                    json!({"accept": params["type"] == "beforeunload"}),
                );
            }
            "Page.frameStartedLoading" | "Page.frameStartedNavigating" if is_main => {
                self.is_navigating = true
            }
            "Page.frameStoppedLoading" | "Page.navigatedWithinDocument" if is_main => {
                self.is_navigating = false
            }
            "Page.domContentEventFired" => self.is_navigating = false,
            "Inspector.targetCrashed" => return Err(Error::failed("the page crashed")),
            "Target.detachedFromTarget" if params["sessionId"] == self.session => {
                return Err(Error::failed("the page was closed"));
            }
            _ => {}
        }
        Ok(())
    }
}

/// A page's text may hold half of a surrogate pair, which JavaScript allows and Rust does not. It becomes U+FFFD.
pub(super) fn parse(bytes: &[u8]) -> Result<Value> {
    let (mut bytes, mut at) = (bytes.to_vec(), 0);
    let unit = |bytes: &[u8], at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    while let Some(gap) = bytes.get(at..).and_then(|rest| rest.iter().position(|it| *it == b'\\')) {
        at += gap;
        match (unit(&bytes, at), unit(&bytes, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => bytes[at..at + 6].copy_from_slice(b"\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    serde_json::from_slice(&bytes)
        .map_err(|error| Error::failed(format!("Chromium's answer cannot be read: {error}")))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_half_pairs_are_replaced(units in prop::collection::vec(select(&[0xD83D_u16, 0xDE00, 0x5C, 0x4E2D][..]), 0..8)) {
            let escapes: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            let read = super::parse(format!(r#""\\ud83d{escapes}""#).as_bytes()).unwrap();
            prop_assert_eq!(read, format!("\\ud83d{}", String::from_utf16_lossy(&units)));
        }
    }
}
