//! A web server that answers through one function, and remembers what it heard.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

use axum::{
    Router,
    body::Body,
    http::{HeaderMap, Method, Response, Uri},
};
use parking_lot::Mutex;
use serde_json::Value;

use crate::Served;

#[derive(Clone, Debug)]
pub struct Heard {
    pub method: String,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: String,
}

impl Heard {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn query(&self) -> BTreeMap<String, String> {
        let query = self.uri.query().unwrap_or_default();
        url::form_urlencoded::parse(query.as_bytes()).into_owned().collect()
    }

    /// `null` unless the request says that it is JSON.
    pub fn json(&self) -> Value {
        let kind = self.header("content-type").filter(|it| it.starts_with("application/json"));
        kind.and_then(|_| serde_json::from_str(&self.body).ok()).unwrap_or_default()
    }
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Body>) -> Response<Body> {
    let response = Response::builder().status(status);
    let response = headers.iter().fold(response, |all, (name, value)| all.header(*name, *value));
    response.body(body.into()).expect("the status and headers are valid")
}

pub(crate) fn json_reply(status: u16, body: Value) -> Response<Body> {
    reply(status, &[("content-type", "application/json")], body.to_string())
}

#[derive(Default)]
struct State {
    heard: Vec<Heard>,
    next: VecDeque<Response<Body>>,
}

pub struct Site {
    served: Served,
    state: Arc<Mutex<State>>,
}

impl Site {
    pub fn start(answer: impl Fn(&Heard) -> Response<Body> + Send + Sync + 'static) -> Self {
        let (state, answer) = (Arc::<Mutex<State>>::default(), Arc::new(answer));
        let shared = state.clone();
        let handler = move |method: Method, uri, headers, body| async move {
            let heard = Heard { method: method.to_string(), uri, headers, body };
            let mut state = shared.lock();
            state.heard.push(heard.clone());
            state.next.pop_front().unwrap_or_else(|| answer(&heard))
        };
        Self { served: Served::start(Router::new().fallback(handler)), state }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.served.url)
    }

    /// Answers one request in place of the function.
    pub fn next(&self, response: Response<Body>) {
        self.state.lock().next.push_back(response);
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.state.lock().heard.clone()
    }
}
