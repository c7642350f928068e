//! Codex: JSON-RPC with `codex app-server`, one thread to a process.

mod items;
mod notices;

use flowsmith_protocol::Tier;
use serde_json::{Value, json};

use crate::{
    Command, Setup,
    dialect::Dialect,
    json::{Calls, Lenient, Rpc, no_such_method, notification, reply},
    request::{Decision, Request},
    turn::Turn,
};

enum Call {
    Initialize,
    Start,
    Resume,
    Turn,
    Steer,
    Interrupt,
}

pub(crate) struct Codex {
    calls: Calls<Call>,
    model: Option<String>,
    cwd: String,
    mode: Mode,
    /// The sandbox to name on each turn, once the thread is open.
    policy: Option<Value>,
    /// The first prompt, while the handshake lasts.
    waiting: String,
    turn_id: Option<String>,
    /// Whether the current message has come as deltas.
    has_streamed: bool,
}

/// A tier in Codex's words.
struct Mode {
    sandbox: &'static str,
    policy: &'static str,
    approval: &'static str,
}

impl Codex {
    pub fn command() -> Command {
        Command { args: vec!["app-server".into()], env: Vec::new() }
    }

    pub fn new(setup: Setup<'_>) -> Self {
        let (sandbox, policy, approval) = match setup.tier {
            Tier::ReadOnly => ("read-only", "readOnly", "never"),
            Tier::WorkspaceWrite => ("workspace-write", "workspaceWrite", "on-request"),
            Tier::FullAccess => ("danger-full-access", "dangerFullAccess", "never"),
        };
        Self {
            calls: Calls::new(),
            model: setup.model.map(Into::into),
            cwd: setup.cwd.display().to_string(),
            mode: Mode { sandbox, policy, approval },
            policy: None,
            waiting: String::new(),
            turn_id: None,
            has_streamed: false,
        }
    }

    fn call(&mut self, call: Call, method: &str, params: Value, turn: &mut Turn) {
        turn.send(self.calls.request(call, method, params));
    }

    fn open_thread(&mut self, turn: &mut Turn) {
        // No `cwd` for a new thread: Codex then takes the process's own, and does not record the
        // folder as trusted in the user's config.toml.
        let mut params = json!({
            "model": self.model,
            "sandbox": self.mode.sandbox,
            "approvalPolicy": self.mode.approval,
            "config": {
                "features.default_mode_request_user_input": true,
                "suppress_unstable_features_warning": true,
            },
        });
        let Some(native) = &turn.native else {
            return self.call(Call::Start, "thread/start", params, turn);
        };
        params["threadId"] = native.id.as_str().into();
        params["cwd"] = self.cwd.as_str().into();
        params["excludeTurns"] = true.into();
        self.call(Call::Resume, "thread/resume", params, turn);
    }

    fn settled(&mut self, call: Call, result: Result<&Value, &Value>, turn: &mut Turn) {
        match (call, result) {
            (Call::Initialize, Ok(_)) => {
                turn.send(notification("initialized", json!({})));
                self.open_thread(turn);
            }
            (Call::Start | Call::Resume, Ok(result)) => {
                turn.session(result["thread"]["id"].text());
                // The thread's own policy has the user's extra folders and network setting.
                let own = Some(&result["sandbox"]).filter(|own| own["type"] == self.mode.policy);
                self.policy = own.cloned().or_else(|| Some(json!({"type": self.mode.policy})));
                let prompt = std::mem::take(&mut self.waiting);
                self.prompt(prompt, turn);
            }
            (Call::Turn, Ok(result)) => {
                self.turn_id = result["turn"]["id"].as_str().map(Into::into)
            }
            (Call::Resume, Err(error)) => turn.reject_resume(error["message"].text()),
            (Call::Initialize | Call::Start | Call::Turn, Err(error)) => notices::fail(error, turn),
            (Call::Steer, Err(_)) => turn.notice("The answer came too late for Codex to use."),
            (Call::Steer, Ok(_)) | (Call::Interrupt, _) => {}
        }
    }
}

fn thread(turn: &Turn) -> Option<&str> {
    turn.native.as_ref().map(|native| native.id.as_str())
}

impl Dialect for Codex {
    fn prompt(&mut self, text: String, turn: &mut Turn) {
        self.turn_id = None;
        let Some(policy) = &self.policy else {
            self.waiting = text;
            let client = json!({"name": "flowsmith", "version": env!("CARGO_PKG_VERSION")});
            return self.call(Call::Initialize, "initialize", json!({"clientInfo": client}), turn);
        };
        // A resumed thread can come back with the rights of an earlier turn, so each names its own.
        let params = json!({
            "threadId": thread(turn),
            "input": [{"type": "text", "text": text}],
            "sandboxPolicy": policy,
            "approvalPolicy": self.mode.approval,
            "summary": "auto",
        });
        self.call(Call::Turn, "turn/start", params, turn);
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()> {
        match Rpc::read(message)? {
            Rpc::Reply { id, result } => {
                let call = self.calls.settle(id)?;
                self.settled(call, result, turn);
            }
            Rpc::Request { id, method, params } => match items::request(id, method, params, turn) {
                Some(request) => turn.raise(request),
                None => turn.send(no_such_method(id)),
            },
            Rpc::Notification { method, params } => self.notified(method, params, turn)?,
        }
        Some(())
    }

    fn answer(&mut self, request: &Request, decision: Decision, turn: &mut Turn) {
        if !request.id.is_null() {
            return turn.send(reply(&request.id, items::answer(request, decision)));
        }
        if let Decision::Answers(answers) = decision {
            let text = format!("{}\n{}", request.data["title"].text(), answers.concat());
            let params = json!({
                "threadId": thread(turn),
                "expectedTurnId": self.turn_id,
                "input": [{"type": "text", "text": text}],
            });
            self.call(Call::Steer, "turn/steer", params, turn);
        }
    }

    fn interrupt(&mut self, turn: &mut Turn) -> bool {
        let Some(id) = &self.turn_id else { return false };
        let params = json!({"threadId": thread(turn), "turnId": id});
        self.call(Call::Interrupt, "turn/interrupt", params, turn);
        true
    }
}
