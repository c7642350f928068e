//! What every request has in common: the host, the token, scripted faults, paging and the shape of errors.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{SystemTime, UNIX_EPOCH},
};

use axum::{
    body::{Body, Bytes},
    extract,
    http::{Response, request::Parts},
};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use url::form_urlencoded;

use super::{
    Fault, HOST, TOKEN, checks, issues, pulls,
    script::Cue,
    settings,
    state::{State, user},
};

pub(super) struct Request<'a> {
    pub method: &'a str,
    /// Below the repository.
    pub path: &'a [&'a str],
    pub body: Value,
    query: BTreeMap<String, String>,
    full_path: &'a str,
}

pub(super) struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Reply {
    pub fn raw(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::raw(status, body.to_string()).with("content-type", "application/json; charset=utf-8")
    }

    pub fn ok(body: &Value) -> Self {
        Self::json(200, body)
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({"message": message, "status": status.to_string()}))
    }

    pub fn invalid(error: Value) -> Self {
        Self::json(
            422,
            &json!({"message": "Validation Failed", "errors": [error], "status": "422"}),
        )
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }
}

impl Request<'_> {
    pub fn query(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(String::as_str)
    }

    /// One page of a list, which some resources put under a key.
    pub fn page(&self, all: Vec<Value>, key: Option<&str>) -> Reply {
        let number = |name, usual| self.query(name).and_then(|it| it.parse().ok()).unwrap_or(usual);
        let (size, page): (usize, usize) = (number("per_page", 30).min(100), number("page", 1));
        let (total, last) = (all.len(), all.len().div_ceil(size));
        let part: Value = all.into_iter().skip((page - 1) * size).take(size).collect();
        let reply = match key {
            Some(key) => Reply::ok(&json!({"total_count": total, key: part})),
            None => Reply::ok(&part),
        };
        let link = |(name, to, _): (&str, usize, bool)| {
            let mut query = self.query.clone();
            query.insert("page".into(), to.to_string());
            let query =
                form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
            format!("<http://api.{HOST}{}?{query}>; rel=\"{name}\"", self.full_path)
        };
        let links = [
            ("prev", page - 1, page > 1),
            ("next", page + 1, page < last),
            ("last", last, page < last),
            ("first", 1, page > 1),
        ];
        let links: Vec<_> = links.into_iter().filter(|it| it.2).map(link).collect();
        if links.is_empty() { reply } else { reply.with("link", links.join(", ")) }
    }
}

pub(super) async fn answer(
    extract::State(state): extract::State<Arc<Mutex<State>>>,
    parts: Parts,
    body: Bytes,
) -> Response<Body> {
    let reply = tokio::task::spawn_blocking(move || by_host(&state, &parts, &body)).await;
    let reply = reply.unwrap_or_else(|_| Reply::error(500, "The mock panicked"));
    let response = Response::builder().status(reply.status);
    let response = reply.headers.iter().fold(response, |all, (name, it)| all.header(name, it));
    response.body(reply.body.into()).expect("the status and headers are valid")
}

fn header<'a>(parts: &'a Parts, name: &str) -> &'a str {
    parts.headers.get(name).and_then(|it| it.to_str().ok()).unwrap_or_default()
}

fn by_host(state: &Mutex<State>, parts: &Parts, body: &[u8]) -> Reply {
    let decoded = |part| percent_decode_str(part).decode_utf8_lossy();
    let path: Vec<_> = parts.uri.path().split('/').skip(1).map(decoded).collect();
    let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    let reply = match (parts.uri.host().and_then(|it| it.strip_suffix(HOST)), &path[..]) {
        (Some("api."), _) => Some(scripted(state, parts, &path, body)),
        (Some(""), ["acme", name, rest @ ..]) => git(state, parts, name, rest, body),
        (Some("logs."), [name, id]) => {
            state.lock().repos.get(*name).and_then(|repo| checks::log(repo, id))
        }
        _ => Some(Reply::error(403, "The mock of GitHub leads nowhere else")),
    };
    reply.unwrap_or_else(|| Reply::error(404, "Not Found"))
}

fn git(
    state: &Mutex<State>,
    parts: &Parts,
    name: &str,
    rest: &[&str],
    body: &[u8],
) -> Option<Reply> {
    let bare = state.lock().repos.get(name.trim_end_matches(".git"))?.bare.clone();
    let variables = [
        ("REQUEST_METHOD", parts.method.as_str()),
        ("PATH_INFO", &format!("/{}", rest.join("/"))),
        ("QUERY_STRING", parts.uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", header(parts, "content-type")),
        ("HTTP_CONTENT_ENCODING", header(parts, "content-encoding")),
        ("GIT_PROTOCOL", header(parts, "git-protocol")),
    ];
    let said = bare.serve(&variables, body);
    let end = said.windows(4).position(|it| it == b"\r\n\r\n")?;
    let head = String::from_utf8_lossy(&said[..end]);
    let headers = head.lines().filter_map(|line| line.split_once(": "));
    let reply = Reply::raw(if head.starts_with("Status") { 404 } else { 200 }, &said[end + 4..]);
    Some(headers.fold(reply, |reply, (name, value)| reply.with(name, value)))
}

fn scripted(state: &Mutex<State>, parts: &Parts, path: &[&str], body: &[u8]) -> Reply {
    let target = parts.uri.path_and_query().map_or("", |it| it.as_str());
    let line = format!("{} {target}", parts.method);
    state.lock().requests.push(line.clone());
    if header(parts, "authorization").split(' ').next_back() != Some(TOKEN) {
        return Reply::error(401, "Bad credentials");
    }
    let cue = {
        let cues = &mut state.lock().cues;
        cues.iter().position(|(start, _)| line.starts_with(start)).map(|at| cues.remove(at).1)
    };
    let now = SystemTime::now().duration_since(UNIX_EPOCH).expect("it is after 1970").as_secs();
    let serve = || route(&mut state.lock(), parts, path, body);
    let reply = match cue {
        None => serve(),
        Some(Cue::Run(work)) => {
            work();
            serve()
        }
        Some(Cue::Fail(Fault::Lost)) => {
            serve();
            Some(Reply::error(502, "Server Error"))
        }
        Some(Cue::Fail(Fault::Status(status))) => Some(Reply::error(status, "Scripted failure")),
        Some(Cue::Fail(Fault::RateLimit { seconds })) => {
            return Reply::error(403, "API rate limit exceeded for user ID 1.")
                .with("x-ratelimit-remaining", 0)
                .with("x-ratelimit-reset", now + seconds);
        }
        Some(Cue::Fail(Fault::SecondaryLimit { seconds })) => {
            let reply = Reply::error(403, "You have exceeded a secondary rate limit.");
            Some(reply.with("retry-after", seconds))
        }
    };
    let reply = reply.unwrap_or_else(|| Reply::error(404, "Not Found"));
    reply.with("x-ratelimit-remaining", 4999).with("x-ratelimit-reset", now + 3600)
}

fn route(state: &mut State, parts: &Parts, path: &[&str], body: &[u8]) -> Option<Reply> {
    let Ok(body) = serde_json::from_slice(if body.is_empty() { b"{}" } else { body }) else {
        return Some(Reply::error(400, "Problems parsing JSON"));
    };
    let query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
    let request = Request {
        method: parts.method.as_str(),
        path: path.get(3..).unwrap_or_default(),
        body,
        query: query.into_owned().collect(),
        full_path: parts.uri.path(),
    };
    match path {
        ["user"] => Some(Reply::ok(&user("ada"))),
        ["search", "issues"] => Some(pulls::search(state, &request)),
        ["repos", "acme", name, ..] => {
            let repo = state.repos.get_mut(*name)?;
            let routes = [issues::route, pulls::route, checks::route, settings::route];
            routes.into_iter().find_map(|route| route(repo, &request))
        }
        _ => None,
    }
}
