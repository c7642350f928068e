//! One client for every agent that speaks the Agent Client Protocol, version 1.

mod rows;
mod tools;
mod updates;

use std::collections::VecDeque;

use flowsmith_protocol::FaultKind;
pub(crate) use rows::{GEMINI, OPENCODE, PLAIN, Row};
use serde_json::{Value, json};

use crate::{
    Setup,
    dialect::Dialect,
    json::{Calls, Lenient, Rpc, no_such_method, notification, reply},
    request::{Decision, Request},
    turn::Turn,
};

enum Call {
    Initialize,
    New,
    Resume,
    Configure,
    Prompt,
}

pub(crate) struct Acp {
    row: &'static Row,
    calls: Calls<Call>,
    model: Option<String>,
    mode: Option<&'static str>,
    cwd: String,
    /// The first prompt, while the handshake lasts.
    waiting: String,
    /// The settings still to make before the first prompt.
    settings: VecDeque<(&'static str, Value)>,
    /// Until this is set, updates are the replay of a loaded session.
    is_ready: bool,
    /// The id of the message being streamed, if the agent gives one.
    message: Value,
}

impl Acp {
    pub fn new(row: &'static Row, setup: Setup<'_>) -> Self {
        Self {
            row,
            calls: Calls::new(),
            model: setup.model.map(Into::into),
            mode: row.rights(setup.tier).mode,
            cwd: setup.cwd.display().to_string(),
            waiting: String::new(),
            settings: VecDeque::new(),
            is_ready: false,
            message: Value::Null,
        }
    }

    /// Sends a request, which names the session once there is one.
    fn call(&mut self, call: Call, method: &str, mut params: Value, turn: &mut Turn) {
        if let Some(native) = turn.native.as_ref().filter(|_| !matches!(call, Call::Initialize)) {
            params["sessionId"] = native.id.as_str().into();
        }
        turn.send(self.calls.request(call, method, params));
    }

    fn open_session(&mut self, can: &Value, turn: &mut Turn) {
        let (call, method) = if turn.native.is_none() {
            (Call::New, "session/new")
        } else if can["sessionCapabilities"]["resume"].is_object() {
            (Call::Resume, "session/resume")
        } else if can["loadSession"] == true {
            (Call::Resume, "session/load")
        } else {
            return turn.reject_resume("it cannot load a session");
        };
        self.call(call, method, json!({"cwd": self.cwd, "mcpServers": []}), turn);
    }

    /// An agent can report one mode and keep the rights of another, so both are always set.
    fn plan_settings(&mut self, session: &Value) {
        self.settings.extend(self.mode.map(|mode| ("session/set_mode", json!({"modeId": mode}))));
        let option = session["configOptions"].list().iter().find(|one| one["category"] == "model");
        self.settings.extend(self.model.as_ref().map(|model| match option {
            Some(option) => {
                ("session/set_config_option", json!({"configId": option["id"], "value": model}))
            }
            None => ("session/set_model", json!({"modelId": model})),
        }));
    }

    fn configure(&mut self, turn: &mut Turn) {
        if let Some((method, params)) = self.settings.pop_front() {
            return self.call(Call::Configure, method, params, turn);
        }
        self.is_ready = true;
        let prompt = std::mem::take(&mut self.waiting);
        self.prompt(prompt, turn);
    }

    fn succeeded(&mut self, call: Call, result: &Value, turn: &mut Turn) {
        match call {
            Call::Initialize => self.open_session(&result["agentCapabilities"], turn),
            Call::New | Call::Resume => {
                turn.session(result["sessionId"].text());
                self.plan_settings(result);
                self.configure(turn);
            }
            Call::Configure => self.configure(turn),
            Call::Prompt => updates::stopped(result, turn),
        }
    }
}

impl Dialect for Acp {
    fn prompt(&mut self, text: String, turn: &mut Turn) {
        if self.is_ready {
            let params = json!({"prompt": [{"type": "text", "text": text}]});
            return self.call(Call::Prompt, "session/prompt", params, turn);
        }
        self.waiting = text;
        let params = json!({
            "protocolVersion": 1,
            "clientInfo": {"name": "flowsmith", "version": env!("CARGO_PKG_VERSION")},
            "clientCapabilities": {
                "fs": {"readTextFile": false, "writeTextFile": false},
                "terminal": false,
            },
        });
        self.call(Call::Initialize, "initialize", params, turn);
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()> {
        match Rpc::read(message)? {
            Rpc::Reply { id, result: Ok(result) } => {
                let call = self.calls.settle(id)?;
                self.succeeded(call, result, turn);
            }
            Rpc::Reply { id, result: Err(error) } => {
                match (self.calls.settle(id)?, updates::cause(error)) {
                    (Call::Resume, (FaultKind::Other, detail)) => turn.reject_resume(&detail),
                    (_, (kind, detail)) => turn.fail(kind, &detail),
                }
            }
            Rpc::Request { id, method: "session/request_permission", params } => {
                turn.raise(tools::request(id, params, turn));
            }
            Rpc::Request { id, .. } => turn.send(no_such_method(id)),
            Rpc::Notification { method: "session/update", params } if self.is_ready => {
                self.update(&params["update"], turn)?;
            }
            Rpc::Notification { method: "session/update", .. } => {}
            Rpc::Notification { .. } => return None,
        }
        Some(())
    }

    fn answer(&mut self, request: &Request, decision: Decision, turn: &mut Turn) {
        turn.send(reply(&request.id, tools::answer(request, decision)));
    }

    fn interrupt(&mut self, turn: &mut Turn) -> bool {
        let Some(native) = turn.native.as_ref().filter(|_| self.is_ready) else { return false };
        turn.send(notification("session/cancel", json!({"sessionId": native.id})));
        true
    }
}
