//! Codex: JSON-RPC with `codex app-server`, one thread to a process.

mod account;
mod items;
mod notices;
mod thread;

use flowsmith_protocol::Grant;
use serde_json::{Value, json};

use self::thread::Mode;
use crate::{
    Command, Image, Prompt, Setup, Survey,
    dialect::Dialect,
    grant,
    json::{Calls, Lenient, Rpc, no_such_method, notification, reply},
    request::{Decision, Request},
    turn::Turn,
};

enum Call {
    Initialize,
    Settings,
    Account,
    Models { signed_in: Option<bool> },
    Start,
    Resume,
    Turn,
    Steer,
    Interrupt,
}

pub(crate) struct Codex {
    calls: Calls<Call>,
    /// The parameters that open the thread.
    thread: Value,
    effort: Option<String>,
    cwd: String,
    mode: Mode,
    /// The sandbox to name on each turn, once the thread is open.
    policy: Option<Value>,
    /// The first prompt, while the handshake lasts. A survey has none.
    waiting: Option<Prompt>,
    /// Goes with the first prompt, as `developerInstructions` would replace the user's own.
    guide: Option<String>,
    turn_id: Option<String>,
    /// Whether the current message has come as deltas.
    has_streamed: bool,
}

impl Codex {
    pub fn command() -> Command {
        Command { args: vec!["app-server".into()], ..Command::default() }
    }

    pub fn new(setup: Setup<'_>) -> Self {
        let mode = Mode::of(setup);
        Self {
            calls: Calls::new(),
            thread: thread::parameters(setup, &mode),
            effort: setup.effort.map(Into::into),
            cwd: setup.cwd.display().to_string(),
            mode,
            policy: None,
            waiting: None,
            guide: setup.mcp.map(|mcp| mcp.guide(thread::MCP_GUIDE)),
            turn_id: None,
            has_streamed: false,
        }
    }

    fn call(&mut self, call: Call, method: &str, params: Value, turn: &mut Turn) {
        turn.send(self.calls.request(call, method, params));
    }

    fn initialize(&mut self, turn: &mut Turn) {
        let client = json!({"name": "flowsmith", "version": env!("CARGO_PKG_VERSION")});
        self.call(Call::Initialize, "initialize", json!({"clientInfo": client}), turn);
    }

    fn open_thread(&mut self, turn: &mut Turn) {
        let mut params = self.thread.clone();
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
                match self.waiting {
                    Some(_) if grant::lacks(turn.granted.as_deref(), Grant::Mcp) => {
                        self.call(Call::Settings, "config/read", json!({"cwd": self.cwd}), turn)
                    }
                    Some(_) => self.open_thread(turn),
                    None => self.call(Call::Account, "account/read", json!({}), turn),
                }
            }
            (Call::Settings, Ok(settings)) => {
                thread::drop_servers(&mut self.thread, settings);
                self.open_thread(turn);
            }
            (Call::Account, result) => {
                let signed_in = result.ok().and_then(account::signed_in);
                self.call(Call::Models { signed_in }, "model/list", json!({"limit": 1000}), turn);
            }
            (Call::Models { signed_in }, Ok(result)) => {
                turn.surveyed(Survey { signed_in, models: account::models(result) });
            }
            (Call::Start | Call::Resume, Ok(result)) => {
                turn.session(result["thread"]["id"].text());
                // The thread's own policy has the user's extra folders and network setting.
                let own =
                    Some(&result["sandbox"]).filter(|own| own["type"] == self.mode.policy["type"]);
                self.policy = Some(own.unwrap_or(&self.mode.policy).clone());
                let prompt = self.waiting.take().unwrap_or_default();
                self.prompt(prompt, turn);
            }
            (Call::Turn, Ok(result)) => {
                self.turn_id = result["turn"]["id"].as_str().map(Into::into)
            }
            (Call::Start | Call::Resume, Err(error))
                if thread::share_server(&mut self.thread, error, turn.mcp.as_ref()) =>
            {
                self.open_thread(turn)
            }
            (Call::Resume, Err(error)) => turn.reject_resume(error["message"].text()),
            (
                Call::Initialize | Call::Settings | Call::Models { .. } | Call::Start | Call::Turn,
                Err(error),
            ) => notices::fail(error, turn),
            (Call::Steer, Err(_)) => turn.notice("The answer came too late for Codex to use."),
            (Call::Steer, Ok(_)) | (Call::Interrupt, _) => {}
        }
    }
}

fn thread(turn: &Turn) -> Option<&str> {
    turn.native.as_ref().map(|native| native.id.as_str())
}

impl Dialect for Codex {
    fn prompt(&mut self, prompt: Prompt, turn: &mut Turn) {
        self.turn_id = None;
        let Some(policy) = &self.policy else {
            self.waiting = Some(prompt);
            return self.initialize(turn);
        };
        let image = |image: &Image| json!({"type": "image", "url": format!("data:{};base64,{}", image.mime, image.base64)});
        let texts = [prompt.text].into_iter().chain(self.guide.take());
        let texts = texts.map(|text| json!({"type": "text", "text": text}));
        let input: Value = texts.chain(prompt.images.iter().map(image)).collect();
        // A resumed thread can come back with the rights of an earlier turn, so each names its own.
        let params = json!({
            "threadId": thread(turn),
            "input": input,
            "effort": self.effort,
            "sandboxPolicy": policy,
            "approvalPolicy": self.mode.approval,
            "summary": "auto",
        });
        self.call(Call::Turn, "turn/start", params, turn);
    }

    fn survey(&mut self, turn: &mut Turn) {
        self.initialize(turn);
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()> {
        match Rpc::read(message)? {
            Rpc::Reply { id, result } => {
                let call = self.calls.settle(id)?;
                self.settled(call, result, turn);
            }
            Rpc::Request { id, method, params } => {
                match items::request(id, method, params, &self.mode, turn) {
                    Some(request) if items::is_granted_read(method, params, turn) => {
                        self.answer(&request, Decision::Allow { remember: false }, turn)
                    }
                    Some(request) => turn.raise(request),
                    None => turn.send(no_such_method(id)),
                }
            }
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
