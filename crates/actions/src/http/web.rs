//! Carries a request to its answer, through redirects and rate limits. No message quotes a path or a query.

use std::time::Duration;

use flowsmith_protocol::rpc::Error;
use jiff::{Timestamp, fmt::rfc2822};
use reqwest::{
    Client, Method, Response, StatusCode,
    header::{self, HeaderMap, HeaderName, HeaderValue},
};
use serde_json::Value;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use url::{Origin, Url};

use super::{address, client, client::MAX_REDIRECTS, failure, is_loopback, origin, variable};
use crate::{Reach, Result};

const MAX_RETRIES: u32 = 3;
const MAX_WAIT: Duration = Duration::from_secs(60);
const MAX_SILENCE: Duration = Duration::from_secs(300);
/// Any other header may hold a secret, so it stays with its origin.
const HARMLESS: [HeaderName; 4] =
    [header::ACCEPT, header::ACCEPT_LANGUAGE, header::RANGE, header::USER_AGENT];

pub(crate) struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None }
    }

    pub fn json(mut self, value: &Value) -> Self {
        let kind = HeaderValue::from_static("application/json; charset=utf-8");
        self.headers.entry(header::CONTENT_TYPE).or_insert(kind);
        Self { body: Some(value.to_string()), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Result<Self> {
        let unfit = |why: &str| Error::invalid(format!("the header {name:?} {why}"));
        let key = HeaderName::try_from(name.trim()).map_err(|_| unfit("has no valid name"))?;
        let mut value = HeaderValue::try_from(value.trim())
            .map_err(|_| unfit("holds a line break or another control character"))?;
        value.set_sensitive(true);
        self.headers.append(key, value);
        Ok(self)
    }

    pub fn bearer(self, token: &str) -> Result<Self> {
        let token = token.trim();
        let token = token.strip_prefix("Bearer ").unwrap_or(token);
        self.header("authorization", &format!("Bearer {token}"))
    }

    fn redirect(&mut self, response: &Response, location: &HeaderValue) -> Result<()> {
        let from = origin(response.url());
        let next = response.url().join(&String::from_utf8_lossy(location.as_bytes())).ok();
        let Some(next) =
            next.filter(|it| it.scheme() == "https" || it.scheme() == self.url.scheme())
        else {
            return Err(Error::refused(format!("{from} redirects to an unsafe or broken address")));
        };
        let becomes_get = match response.status() {
            StatusCode::SEE_OTHER => self.method != Method::HEAD,
            StatusCode::MOVED_PERMANENTLY | StatusCode::FOUND => self.method == Method::POST,
            _ => false,
        };
        if becomes_get {
            (self.method, self.body) = (Method::GET, None);
            self.headers.remove(header::CONTENT_TYPE);
            self.headers.remove(header::CONTENT_LENGTH);
        }
        if next.origin() == self.url.origin() {
            // A name and password in the address belong to the origin too.
            self.url.set_path(next.path());
            self.url.set_query(next.query());
            return Ok(());
        }
        if self.body.is_some() {
            let message = format!("{from} asks to send the body on to {}", origin(&next));
            return Err(
                Error::refused(message).hint("If you trust that, give its address as `url`.")
            );
        }
        let kept = self.headers.iter().filter(|(name, _)| HARMLESS.contains(name));
        self.headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        self.url = next;
        Ok(())
    }
}

/// Keeps its connection while the origin stays the same.
pub(crate) struct Web<'a> {
    reach: &'a Reach,
    last: Option<(Origin, Client)>,
}

impl<'a> Web<'a> {
    pub fn new(reach: &'a Reach) -> Self {
        Self { reach, last: None }
    }

    /// An answer whose status `is_final` is neither followed nor tried again.
    pub async fn send(
        &mut self,
        mut request: Request,
        is_final: impl Fn(StatusCode) -> bool,
    ) -> Result<Response> {
        let (mut hops, mut retries) = (0, 0);
        loop {
            let response = self.once(&request).await?;
            let (status, place) = (response.status(), origin(response.url()));
            if is_final(status) {
                return Ok(response);
            }
            let asked = retry_after(response.headers());
            // After a 503 nobody knows whether the request was acted on.
            let is_busy = status == StatusCode::SERVICE_UNAVAILABLE
                && request.method.is_safe()
                && asked.is_some();
            if status == StatusCode::TOO_MANY_REQUESTS || is_busy {
                let wait = asked.unwrap_or(Duration::from_secs(1 << retries));
                if retries == MAX_RETRIES || wait > MAX_WAIT {
                    let seconds = wait.as_secs();
                    let message = format!("{place} answered {status}: try again in {seconds} s");
                    return Err(
                        Error::failed(message).hint("Give the step a `retry` with a `delay`.")
                    );
                }
                retries += 1;
                tokio::time::sleep(wait).await;
                continue;
            }
            let location = response.headers().get(header::LOCATION);
            let Some(location) =
                location.filter(|_| matches!(status.as_u16(), 301..=303 | 307 | 308))
            else {
                return Ok(response);
            };
            hops += 1;
            if hops > MAX_REDIRECTS {
                return Err(Error::failed(format!("cannot talk to {place}: too many redirects")));
            }
            request.redirect(&response, location)?;
        }
    }

    async fn once(&mut self, request: &Request) -> Result<Response> {
        let Request { method, url, headers, body } = request;
        self.reach.address(url)?;
        let client = match &self.last {
            Some((own, client)) if *own == url.origin() => client,
            _ => &self.last.insert((url.origin(), client(self.reach, url)?)).1,
        };
        let mut built = client.request(method.clone(), url.clone()).headers(headers.clone());
        match body {
            Some(body) => built = built.body(body.clone()),
            // Some servers refuse these without a length.
            None if matches!(*method, Method::POST | Method::PUT | Method::PATCH) => {
                built = built.header(header::CONTENT_LENGTH, 0);
            }
            None => {}
        }
        patiently(url, built.send()).await
    }
}

async fn patiently<T>(url: &Url, work: impl Future<Output = reqwest::Result<T>>) -> Result<T> {
    let silent = |_| Error::failed(format!("{} was silent for five minutes", origin(url)));
    tokio::time::timeout(MAX_SILENCE, work).await.map_err(silent)?.map_err(|it| failure(url, it))
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || {
        let left = rfc2822::parse(text).ok()?.timestamp().duration_since(Timestamp::now());
        Some(Duration::try_from(left).unwrap_or_default())
    };
    text.parse().ok().map(Duration::from_secs).or_else(until)
}

/// Copies a body of at most `mib` MiB, and gives its length.
pub(super) async fn copy(
    mut response: Response,
    mib: u64,
    to: &mut (impl AsyncWrite + Unpin),
) -> Result<u64> {
    let (url, mut length) = (response.url().clone(), 0);
    let fits = |length: u64| {
        let large = || Error::refused(format!("the answer of {} is over {mib} MiB", origin(&url)));
        (length <= mib << 20).then_some(()).ok_or_else(large)
    };
    let unsaved = |error| Error::failed(format!("cannot save the answer: {error}"));
    fits(response.content_length().unwrap_or(0))?;
    while let Some(chunk) = patiently(&url, response.chunk()).await? {
        length += chunk.len() as u64;
        fits(length)?;
        to.write_all(&chunk).await.map_err(unsaved)?;
    }
    to.flush().await.map_err(unsaved)?;
    Ok(length)
}

pub(crate) async fn body(response: Response, mib: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    copy(response, mib, &mut bytes).await?;
    Ok(bytes)
}

/// The address of a service that gets a secret: the one `given`, else the variable `name`'s, else the `usual` one.
pub(crate) fn service(reach: &Reach, given: Option<&str>, name: &str, usual: &str) -> Result<Url> {
    let url = match given {
        Some(text) => address(text, "`api`")?,
        None => address(variable(&reach.env, name).unwrap_or(usual), name)?,
    };
    if url.scheme() == "http" && !url.host_str().is_some_and(is_loopback) {
        let message = format!("the token would travel to {} unencrypted", origin(&url));
        return Err(Error::refused(message).hint("Give an address that starts with https://."));
    }
    Ok(url)
}
