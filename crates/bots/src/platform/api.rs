//! An account's HTTP calls and its access token.

use std::time::{Duration, SystemTime};

use flowsmith_link::socket::causes;
use flowsmith_protocol::method::BotPlatform;
use parking_lot::Mutex;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::Value;
use url::Url;

use super::{Account, Fault, LATE_MINUTES, bot::Timing};

/// Of an answer or an event, in bytes.
pub(super) const MAX_INCOMING: usize = 8 << 20;
const RENEW_EARLY: Duration = Duration::from_secs(300);

pub(super) struct Api {
    pub name: &'static str,
    pub id: String,
    pub secret: String,
    /// With no slash at its end.
    pub base: String,
    pub client: Client,
    pub timing: Timing,
    /// The wall clock also runs while the machine sleeps.
    token: Mutex<Option<(String, SystemTime)>>,
    /// The platform's clock and this machine's, at its last answer.
    clocks: Mutex<(SystemTime, SystemTime)>,
}

pub(super) struct Answer {
    pub status: StatusCode,
    /// How long a header says to wait.
    pub wait: Option<Duration>,
    /// `null` if it is not JSON.
    pub body: Value,
}

impl Api {
    pub fn new(account: &Account, client: Client, timing: Timing) -> Result<Self, Fault> {
        let (name, home) = match account.platform {
            BotPlatform::DingTalk => ("DingTalk", "https://api.dingtalk.com"),
            BotPlatform::Telegram => ("Telegram", "https://api.telegram.org"),
            BotPlatform::Feishu => ("Feishu", "https://open.feishu.cn"),
        };
        let refuse = |words: &str| Err(Fault::Final(words.into()));
        let (id, mut secret) = (unwrapped(&account.id), unwrapped(&account.secret));
        if account.platform == BotPlatform::Telegram {
            secret = secret.strip_prefix("bot").unwrap_or(secret);
            // It becomes part of a path.
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
            let parts = secret.split_once(':').filter(|(id, _)| id.parse::<u64>().is_ok());
            if !parts.is_some_and(|(_, key)| !key.is_empty() && key.chars().all(is_plain)) {
                return refuse(
                    "a Telegram token has the form 123456:ABC-DEF, as @BotFather gives it",
                );
            }
        } else if id.is_empty() || secret.is_empty() {
            return refuse(&format!("{name} needs the app's id and its secret"));
        } else if !id.chars().chain(secret.chars()).all(|c| c.is_ascii_graphic()) {
            return refuse("the id or the secret holds a blank or a character that is not ASCII");
        }
        let base = match account.endpoint.as_deref().map(unwrapped) {
            None | Some("") => home,
            Some(it)
                if account.platform == BotPlatform::Feishu && it.eq_ignore_ascii_case("lark") =>
            {
                "https://open.larksuite.com"
            }
            Some(it) => it,
        };
        let is_bare = |url: &Url| {
            matches!(url.scheme(), "http" | "https") && url.query().or(url.fragment()).is_none()
        };
        let Some(base) = Url::parse(base).ok().filter(is_bare) else {
            return refuse(&format!("the endpoint must be an address such as {home}"));
        };
        let base = base.as_str().trim_end_matches('/').into();
        Ok(Self {
            name,
            id: id.into(),
            secret: secret.into(),
            base,
            client,
            timing,
            token: None.into(),
            clocks: (SystemTime::UNIX_EPOCH, SystemTime::UNIX_EPOCH).into(),
        })
    }

    /// In Unix milliseconds by the platform's clock, since this machine's may be wrong.
    pub fn now(&self) -> u64 {
        let (theirs, ours) = *self.clocks.lock();
        let now = theirs + ours.elapsed().unwrap_or_default();
        now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as u64
    }

    pub fn is_late(&self, sent_at: Option<u64>) -> bool {
        sent_at.is_some_and(|it| self.now().saturating_sub(it) > LATE_MINUTES * 60_000)
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.base)).json(body)
    }

    pub async fn call(&self, request: RequestBuilder) -> Result<Answer, Fault> {
        self.call_for(request, self.timing.patience).await
    }

    pub async fn call_for(&self, request: RequestBuilder, time: Duration) -> Result<Answer, Fault> {
        // An address may hold a token.
        let failed = |error: reqwest::Error| self.unreachable(&causes(&error.without_url()));
        // Without this header DingTalk answers in XML.
        let request = request.header("accept", "application/json").timeout(time);
        let mut response = request.send().await.map_err(failed)?;
        let date = response.headers().get("date").and_then(|it| it.to_str().ok());
        if let Some(date) = date.and_then(|it| httpdate::parse_http_date(it).ok()) {
            *self.clocks.lock() = (date, SystemTime::now());
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_INCOMING {
                return Err(self.unreachable("its answer is over 8 MiB"));
            }
        }
        let seconds = |name| response.headers().get(name)?.to_str().ok()?.parse().ok();
        let wait = seconds("x-ogw-ratelimit-reset").or(seconds("retry-after"));
        Ok(Answer {
            status: response.status(),
            wait: wait.map(Duration::from_secs),
            body: serde_json::from_slice(&bytes).unwrap_or_default(),
        })
    }

    pub fn unreachable(&self, cause: &str) -> Fault {
        Fault::Passing(format!("cannot reach {}: {cause}", self.name))
    }

    /// A refusal in the platform's `words`. Without any, something else has answered, such as a proxy.
    pub fn refusal(&self, answer: &Answer, words: Option<String>) -> Fault {
        let Some(words) = words else {
            return self
                .unreachable(&format!("HTTP {} is not an answer of its API", answer.status));
        };
        let words = format!("{} says: {words}", self.name);
        if answer.status.is_server_error() || answer.status == StatusCode::TOO_MANY_REQUESTS {
            Fault::Passing(words)
        } else {
            Fault::Final(words)
        }
    }

    /// The access token. `fetch` gives a new one, and its life in seconds.
    pub async fn token(
        &self,
        fetch: impl Future<Output = Result<(String, u64), Fault>>,
    ) -> Result<String, Fault> {
        let known = self.token.lock().clone();
        if let Some((token, _)) = known.filter(|(_, until)| SystemTime::now() < *until) {
            return Ok(token);
        }
        let (token, seconds) = fetch.await?;
        let life = Duration::from_secs(seconds.min(86_400)).saturating_sub(RENEW_EARLY);
        *self.token.lock() = Some((token.clone(), SystemTime::now() + life));
        Ok(token)
    }

    /// Has the next call fetch a new token.
    pub fn token_refused(&self) -> Fault {
        if let Some((_, until)) = &mut *self.token.lock() {
            *until = SystemTime::UNIX_EPOCH;
        }
        Fault::Passing(format!("{} refuses its own access token", self.name))
    }

    /// One short line with no secret in it, whatever the other side has repeated.
    pub fn discreet(&self, fault: Fault) -> Fault {
        let token = self.token.lock().clone().unwrap_or((String::new(), SystemTime::UNIX_EPOCH)).0;
        let key = self.secret.rsplit(':').next().unwrap_or_default();
        let clean = |words: String| {
            // A mistyped secret of a few letters would blot out parts of words.
            let secrets = [key, &token].into_iter().filter(|it| it.len() >= 8);
            let words = secrets.fold(words, |words, secret| words.replace(secret, "[secret]"));
            words.chars().map(|c| if c.is_control() { ' ' } else { c }).take(500).collect()
        };
        match fault {
            Fault::Final(words) => Fault::Final(clean(words)),
            Fault::Passing(words) => Fault::Passing(clean(words)),
        }
    }
}

/// Without what pasting adds.
fn unwrapped(given: &str) -> &str {
    given.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\"'".contains(c))
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// In Unix milliseconds, from a number or a text. Feishu gives a click's time in microseconds.
pub(super) fn time(value: &Value) -> Option<u64> {
    let time = value.as_u64().or_else(|| value.as_str()?.parse().ok())?;
    Some(if time < 10_u64.pow(14) { time } else { time / 1000 })
}
