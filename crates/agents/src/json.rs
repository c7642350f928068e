//! Reads and writes JSON messages. A field that is missing or has another type reads as empty,
//! because the CLIs change shape between versions.

use serde_json::{Value, json};

pub(crate) trait Lenient {
    fn text(&self) -> &str;
    fn list(&self) -> &[Value];
    fn count(&self) -> u64;
    /// The sum of the counts under `keys`.
    fn sum(&self, keys: &[&str]) -> u64;
    /// The first text under one of `keys` that is not empty.
    fn first_text(&self, keys: &[&str]) -> &str;
    /// Indented JSON for a person to read; nothing for null or `{}`.
    fn shown(&self) -> String;
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn sum(&self, keys: &[&str]) -> u64 {
        keys.iter().map(|key| self[key].count()).fold(0, u64::saturating_add)
    }

    fn first_text(&self, keys: &[&str]) -> &str {
        keys.iter().map(|key| self[key].text()).find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn shown(&self) -> String {
        match self {
            Value::Null => String::new(),
            Value::Object(fields) if fields.is_empty() => String::new(),
            Value::String(text) => text.clone(),
            other => {
                let mut sorted = other.clone();
                sorted.sort_all_objects();
                format!("{sorted:#}")
            }
        }
    }
}

/// A JSON-RPC message from a CLI. Both sides number their requests, so only `method` tells a request
/// from a reply.
pub(crate) enum Rpc<'a> {
    Request { id: &'a Value, method: &'a str, params: &'a Value },
    Notification { method: &'a str, params: &'a Value },
    Reply { id: u64, result: Result<&'a Value, &'a Value> },
}

impl<'a> Rpc<'a> {
    pub fn read(message: &'a Value) -> Option<Self> {
        let params = &message["params"];
        Some(match (message["method"].as_str(), message.get("id")) {
            (Some(method), Some(id)) => Self::Request { id, method, params },
            (Some(method), None) => Self::Notification { method, params },
            (None, id) => Self::Reply {
                id: id?.as_u64()?,
                result: match &message["error"] {
                    Value::Null => Ok(message.get("result")?),
                    error => Err(error),
                },
            },
        })
    }
}

/// Numbers our JSON-RPC requests and remembers what each was for.
pub(crate) struct Calls<Purpose> {
    last: u64,
    open: Vec<(u64, Purpose)>,
}

impl<Purpose> Calls<Purpose> {
    pub fn new() -> Self {
        Self { last: 0, open: Vec::new() }
    }

    pub fn request(&mut self, purpose: Purpose, method: &str, params: Value) -> Value {
        self.last += 1;
        self.open.push((self.last, purpose));
        json!({"jsonrpc": "2.0", "id": self.last, "method": method, "params": params})
    }

    pub fn settle(&mut self, id: u64) -> Option<Purpose> {
        let at = self.open.iter().position(|(open, _)| *open == id)?;
        Some(self.open.remove(at).1)
    }
}

pub(crate) fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub(crate) fn reply(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub(crate) fn no_such_method(id: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}})
}
