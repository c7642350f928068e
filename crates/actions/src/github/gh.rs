//! The one place that runs `gh`, always as `gh api`. A value travels as JSON on its input or encoded in the path,
//! so none can become a flag, a file's name or a placeholder.
//!
//! It runs outside the sandbox, which hides the keyring that may hold the sign-in. So nothing that a step wrote may
//! steer it: it is found and started away from the step's folder, and of the step's variables it gets only a token.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use flowsmith_host::{Env, Host, Launch, find_program};
use flowsmith_protocol::{
    Capability,
    rpc::{Error, Reason},
};
use jiff::Timestamp;
use serde_json::Value;
use tokio::{
    sync::OnceCell,
    time::{sleep, timeout},
};
use url::{Url, form_urlencoded};

use super::{list, place::Place, text};
use crate::{Reach, Result};

const TOKENS: [&str; 4] =
    ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
const PLAIN: [(&str, &str); 6] = [
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("GH_FORCE_TTY", ""),
    ("CLICOLOR_FORCE", "0"),
    ("GH_DEBUG", "0"),
    ("GH_REPO", ""),
];
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// How long one request waits for rate limits to pass.
const PATIENCE: Duration = Duration::from_secs(120);
const MAX_ANSWER: usize = 64 << 20;
const MAX_ENTRIES: usize = 3000;
/// Newer versions print no coloured log without it, and older ones do not know it.
const ESCAPES: &str = "--allow-escape-sequences";

/// The API of one repository. A path is below that repository, unless it starts with `/`.
pub struct Gh {
    host: Host,
    launch: Launch,
    repo: OnceCell<Value>,
    pub(super) place: Place,
    pub(super) patience: Duration,
}

struct Answer {
    status: u16,
    headers: BTreeMap<String, String>,
    body: String,
}

/// For what the person asks for directly, where there is no step.
pub fn own_reach(host: &Host, env: &Env, checkout: &Path) -> Reach {
    let needs: [(_, &[&str]); 2] = [(Capability::Shell, &[]), (Capability::Net, &[])];
    Reach { host: host.clone(), env: env.clone(), ..Reach::new(checkout, checkout, &needs) }
}

pub fn require_gh(env: &Env) -> Result<PathBuf> {
    find_program("gh", env).ok_or_else(|| {
        Error::refused("this needs GitHub's `gh`, which is not installed")
            .hint("Install it from https://cli.github.com and run `gh auth login`.")
    })
}

/// A value as one part of a path or query.
pub fn segment(value: &str) -> String {
    form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>().replace('+', "%20")
}

impl Gh {
    /// Without `repo`, the project's own. Asks no server.
    pub async fn open(reach: &Reach, repo: Option<&str>) -> Result<Self> {
        reach.require(Capability::Shell)?;
        let mut launch = Launch::new(require_gh(&reach.env)?, "/", reach.env.clone());
        let place = Place::find(reach, repo).await?;
        reach.address(
            &Url::parse(&place.api()).map_err(|error| Error::invalid(error.to_string()))?,
        )?;
        let tokens = reach.variables.iter().filter(|(name, _)| TOKENS.iter().any(|it| name == it));
        launch
            .extra_env
            .extend(tokens.cloned().chain(PLAIN.map(|(name, it)| (name.into(), it.into()))));
        let launch = launch.args(["api", "--include", &format!("--hostname={}", place.host)]);
        Ok(Self {
            host: reach.host.clone(),
            launch,
            repo: OnceCell::new(),
            place,
            patience: PATIENCE,
        })
    }

    /// The repository itself, which is asked for once.
    pub async fn repo(&self) -> Result<&Value> {
        self.repo.get_or_try_init(|| self.get("")).await
    }

    /// What does not exist is an error with the reason `NotFound`.
    pub async fn get(&self, path: &str) -> Result<Value> {
        self.request("GET", path, None, &[]).await?.json()
    }

    pub async fn find(&self, path: &str) -> Result<Option<Value>> {
        unless_missing(self.get(path).await)
    }

    pub async fn send(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        self.request(method, path, Some(body).filter(|it| !it.is_null()), &[]).await?.json()
    }

    /// A whole list. Some come under a `key`.
    pub(super) async fn all(&self, path: &str, key: Option<&str>) -> Result<Vec<Value>> {
        let all = self.first(path, key, MAX_ENTRIES + 1).await?;
        let refusal =
            || Error::refused(format!("{path} of {} has over {MAX_ENTRIES} entries", self.place));
        (all.len() <= MAX_ENTRIES).then_some(all).ok_or_else(refusal)
    }

    pub(super) async fn first(
        &self,
        path: &str,
        key: Option<&str>,
        most: usize,
    ) -> Result<Vec<Value>> {
        let (mut all, joint) = (Vec::new(), if path.contains('?') { '&' } else { '?' });
        for page in 1.. {
            let path = format!("{path}{joint}per_page={}&page={page}", most.min(100));
            let answer = self.request("GET", &path, None, &[]).await?;
            let json = answer.json()?;
            let part = list(key.map_or(&json, |key| &json[key]));
            all.extend_from_slice(part);
            if part.is_empty()
                || all.len() >= most
                || !answer.header("link").contains("rel=\"next\"")
            {
                break;
            }
        }
        all.truncate(most);
        Ok(all)
    }

    pub(super) async fn log(&self, path: &str) -> Result<String> {
        let answer = match self.request("GET", path, None, &[ESCAPES]).await {
            Err(error) if error.message.contains("unknown flag") => {
                self.request("GET", path, None, &[]).await
            }
            answer => answer,
        };
        Ok(answer?.body)
    }

    /// Waits out rate limits. After a server's error it only reads again, since a write may have taken effect.
    async fn request(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
        flags: &[&str],
    ) -> Result<Answer> {
        let path = path.strip_prefix('/').map_or_else(
            || format!("repos/{}/{path}", self.place).trim_end_matches('/').into(),
            String::from,
        );
        let input = body.map(Value::to_string).unwrap_or_default();
        let launch = (self.launch.clone().arg(format!("--method={method}")))
            .args(body.map(|_| "--input=-"))
            .args(flags)
            .arg(&path);
        let (mut waited, mut setbacks) = (Duration::ZERO, 0);
        loop {
            let answer = self.run(launch.clone(), &input).await?;
            setbacks += 1;
            let pause = match answer.limited_for() {
                // Each further refusal earns a longer pause.
                Some(pause) => pause.max(Duration::from_secs(1 << (setbacks - 1))),
                None if answer.status < 300 => return Ok(answer),
                None if answer.status >= 500 && method == "GET" && setbacks < 3 => {
                    sleep(Duration::from_millis(250) * setbacks).await;
                    continue;
                }
                None => return Err(answer.refusal(method, &path)),
            };
            waited += pause;
            if waited > self.patience {
                let end = Timestamp::now().checked_add(pause).unwrap_or(Timestamp::MAX);
                return Err(Error::failed(format!(
                    "GitHub's rate limit is used up until {end:.0}"
                ))
                .hint("Try again after that time."));
            }
            sleep(pause).await;
        }
    }

    async fn run(&self, launch: Launch, input: &str) -> Result<Answer> {
        let (host, seconds) = (&self.place.host, TIME_LIMIT.as_secs());
        let output =
            timeout(TIME_LIMIT, self.host.output(launch, input.as_bytes(), MAX_ANSWER)).await;
        let output = output
            .map_err(|_| Error::failed(format!("{host} did not answer within {seconds} seconds")))?
            .map_err(|error| Error::failed(error.to_string()))?;
        let answer = Answer::parse(&String::from_utf8_lossy(&output.stdout));
        answer.filter(|it| it.status >= 300 || output.exit.success()).ok_or_else(|| {
            let said = String::from_utf8_lossy(output.stderr.trim_ascii());
            Error::failed(format!("gh could not ask {host} about {}: {said}", self.place))
                .hint("`gh auth status` shows whether you are signed in.")
        })
    }
}

pub(super) fn unless_missing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.data.reason == Reason::NotFound => Ok(None),
        result => result.map(Some),
    }
}

impl Answer {
    fn parse(said: &str) -> Option<Self> {
        let (head, body) = said.split_once("\n\r\n")?;
        let mut lines = head.lines();
        let status = lines.next()?.strip_prefix("HTTP/")?.split(' ').nth(1)?.parse().ok()?;
        let headers = lines.filter_map(|line| line.split_once(':'));
        let headers = headers.map(|(name, it)| (name.to_lowercase(), it.trim().into())).collect();
        Some(Self { status, headers, body: body.into() })
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    fn json(&self) -> Result<Value> {
        serde_json::from_str(if self.status == 204 { "null" } else { &self.body }).map_err(|_| {
            Error::failed("the answer that gh got is not JSON")
                .hint("Check that the remote is on GitHub, and that no proxy is in the way.")
        })
    }

    fn limited_for(&self) -> Option<Duration> {
        let number = |name| self.header(name).parse::<u32>().ok().map(i64::from);
        let seconds = match (self.status, number("retry-after"), number("x-ratelimit-reset")) {
            (403 | 429, Some(seconds), _) => seconds,
            (403 | 429, _, Some(reset)) if number("x-ratelimit-remaining") == Some(0) => {
                reset - Timestamp::now().as_second()
            }
            (429, ..) => 60,
            (403, ..) if self.body.contains("secondary rate limit") => 60,
            _ => return None,
        };
        Some(Duration::from_secs(seconds.try_into().unwrap_or(0)))
    }

    fn refusal(&self, method: &str, path: &str) -> Error {
        let json = self.json().unwrap_or_default();
        let detail = |it: &Value| match it.as_str().or(it["message"].as_str()) {
            Some(message) => format!("; {message}"),
            None => format!("; {} is {}", text(&it["field"]), text(&it["code"])),
        };
        let details: String = list(&json["errors"]).iter().map(detail).collect();
        let (status, path) = (self.status, path.split('?').next().unwrap_or(path));
        let said = json["message"].as_str().unwrap_or("no reason given");
        let message = format!("GitHub answered {status} to {method} {path}: {said}{details}");
        match status {
            401 => Error::failed(message).hint("Sign in again with `gh auth login`."),
            403 => {
                Error::refused(message).hint("`gh auth status` shows your account and its scopes.")
            }
            404 | 410 => Error::new(Reason::NotFound, message)
                .hint("Check the name or number. What your account may not see is also not found."),
            500.. => Error::failed(message).hint("The trouble is GitHub's. Try again later."),
            _ => Error::refused(message),
        }
    }
}
