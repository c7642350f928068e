//! One client for every agent that speaks the Agent Client Protocol, version 1.

mod options;
mod row;
pub(crate) mod rows;
mod tools;
mod transcript;
mod updates;

use std::collections::VecDeque;

use flowsmith_protocol::FaultKind;
pub(crate) use row::{PLAIN, Row};
use serde_json::{Value, json};

use crate::{
    Prompt, Setup, Survey,
    dialect::Dialect,
    json::{Calls, Lenient, Rpc, no_such_method, notification, reply},
    mcp::SERVER,
    request::{Decision, Request},
    turn::Turn,
};

enum Call {
    Initialize,
    Authenticate,
    New,
    Resume,
    Configure,
    Prompt,
    /// Only gives a late report the time to arrive. It holds the result of the prompt.
    Linger(Value),
}

/// An agent can report one mode and keep the rights of another, so these are made in every process.
enum Setting {
    Mode(&'static str),
    Option(&'static str, &'static str),
    Model(String),
    /// Last, since it depends on the model.
    Effort(String),
}

pub(crate) struct Acp {
    row: &'static Row,
    calls: Calls<Call>,
    cwd: String,
    /// Begins the native id, for an agent whose sessions keep the rights that they were made with.
    rights: String,
    /// How a refused session says that nobody is signed in. A wrong model draws the same words.
    signed_out: Option<&'static str>,
    /// The agent's capabilities.
    can: Value,
    /// The agent's description of its session.
    session: Value,
    /// The first prompt, while the handshake lasts. A survey has none.
    waiting: Option<Prompt>,
    /// The settings still to make before the first prompt.
    settings: VecDeque<Setting>,
    /// Until this is set, updates are the replay of a loaded session.
    is_ready: bool,
    /// Goes with the first prompt.
    guide: Option<String>,
    /// The id of the message being streamed, if the agent gives one.
    message: Value,
    /// Text that reports a failure, unless more follows.
    error: Option<String>,
}

impl Acp {
    pub fn new(row: &'static Row, setup: Setup<'_>) -> Self {
        let layers = row.layers(setup);
        let mode = layers.iter().rev().find_map(|layer| layer.mode);
        let option = layers.iter().rev().find_map(|layer| layer.option);
        let model = setup.model.filter(|_| row.model_flag.is_none());
        let effort = setup.effort.filter(|_| row.effort_flag.is_none());
        let settings = [
            mode.map(Setting::Mode),
            option.map(|(id, value)| Setting::Option(id, value)),
            model.map(|model| Setting::Model(model.into())),
            effort.map(|effort| Setting::Effort(effort.into())),
        ];
        let mut variables = layers.iter().flat_map(|layer| layer.env);
        let fixed = variables.rfind(|(name, _)| Some(*name) == row.fixed_by);
        Self {
            row,
            calls: Calls::new(),
            cwd: setup.cwd.display().to_string(),
            rights: fixed.map(|(_, value)| format!("{value}:")).unwrap_or_default(),
            signed_out: row.signed_out.filter(|_| setup.model.is_none()),
            can: Value::Null,
            session: Value::Null,
            waiting: None,
            settings: settings.into_iter().flatten().collect(),
            is_ready: false,
            guide: setup.mcp.zip(row.mcp_guide).map(|(mcp, how)| mcp.guide(how)),
            message: Value::Null,
            error: None,
        }
    }

    /// The agent's own id of the session, unless that was made with other rights.
    fn session_id<'a>(&self, turn: &'a Turn) -> Option<&'a str> {
        turn.native.as_ref()?.id.strip_prefix(&self.rights)
    }

    /// Sends a request, which names the session once there is one.
    fn call(&mut self, call: Call, method: &str, mut params: Value, turn: &mut Turn) {
        let is_early = matches!(call, Call::Initialize | Call::Authenticate);
        if let Some(id) = self.session_id(turn).filter(|_| !is_early) {
            params["sessionId"] = id.into();
        }
        turn.send(self.calls.request(call, method, params));
    }

    fn initialize(&mut self, turn: &mut Turn) {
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

    fn open_session(&mut self, turn: &mut Turn) {
        let (call, method) = if turn.native.is_none() {
            (Call::New, "session/new")
        } else if self.can["sessionCapabilities"]["resume"].is_object() {
            (Call::Resume, "session/resume")
        } else if self.can["loadSession"] == true {
            (Call::Resume, "session/load")
        } else {
            return turn.reject_resume("it cannot load a session");
        };
        let mut servers =
            Vec::from_iter(turn.mcp.as_ref().filter(|_| !self.row.adds_server).map(|mcp| {
                let headers = [json!({"name": "Authorization", "value": mcp.bearer()})];
                json!({"type": "http", "name": SERVER, "url": mcp.url, "headers": headers})
            }));
        if self.can["mcpCapabilities"]["http"] != true && servers.pop().is_some() {
            let mcp = turn.mcp.as_ref().filter(|_| turn.native.is_none());
            self.guide = mcp.map(|mcp| mcp.text_guide.clone());
        }
        self.call(call, method, json!({"cwd": self.cwd, "mcpServers": servers}), turn);
    }

    fn configure(&mut self, turn: &mut Turn) {
        let option = |id: &Value, value: &str| {
            ("session/set_config_option", json!({"configId": id, "value": value}))
        };
        let offered = |category| options::find(&self.session["configOptions"], category);
        let (method, params) = match self.settings.pop_front() {
            Some(Setting::Mode(mode)) => ("session/set_mode", json!({"modeId": mode})),
            Some(Setting::Option(id, value)) => option(&id.into(), value),
            Some(Setting::Model(model)) => {
                let model = options::model_id(&self.session, &model);
                match offered(options::MODEL) {
                    Some(offered) => option(&offered["id"], &model),
                    None => ("session/set_model", json!({"modelId": model})),
                }
            }
            Some(Setting::Effort(effort)) => match offered(options::EFFORT) {
                Some(offered) => option(&offered["id"], &effort),
                None => {
                    turn.ignores_effort(&effort);
                    return self.configure(turn);
                }
            },
            None => {
                self.is_ready = true;
                let prompt = self.waiting.take().unwrap_or_default();
                return self.prompt(prompt, turn);
            }
        };
        self.call(Call::Configure, method, params, turn);
    }

    fn succeeded(&mut self, call: Call, result: &Value, turn: &mut Turn) {
        match call {
            Call::Initialize => {
                self.can = result["agentCapabilities"].clone();
                // Authenticating can open a browser, which a survey must not.
                match self.row.authenticate.filter(|_| self.waiting.is_some()) {
                    Some(id) => {
                        self.call(Call::Authenticate, "authenticate", json!({"methodId": id}), turn)
                    }
                    None => self.open_session(turn),
                }
            }
            Call::Authenticate => self.open_session(turn),
            Call::New if self.waiting.is_none() => {
                let signed_in = self.row.checks_sign_in.then_some(true);
                turn.surveyed(Survey { signed_in, models: options::models(result) });
            }
            Call::New | Call::Resume => {
                if let id @ [_, ..] = result["sessionId"].text().as_bytes() {
                    turn.session(&format!("{}{}", self.rights, String::from_utf8_lossy(id)));
                }
                self.session = json!({});
                for key in ["configOptions", "models"] {
                    self.session[key] = result[key].clone();
                }
                self.configure(turn);
            }
            Call::Configure => {
                if result["configOptions"].is_array() {
                    self.session["configOptions"] = result["configOptions"].clone();
                }
                self.configure(turn);
            }
            Call::Prompt if self.row.reports_late => {
                let params = json!({"cwd": self.cwd});
                turn.send(self.calls.request(Call::Linger(result.clone()), "session/list", params));
            }
            Call::Prompt => self.stopped(result, turn),
            Call::Linger(result) => self.stopped(&result, turn),
        }
    }

    fn blocks(&mut self, prompt: Prompt) -> Vec<Value> {
        // Some agents join the blocks with nothing between them.
        let guide = self.guide.take().map(|guide| format!("\n\n{guide}"));
        let texts = [prompt.text].into_iter().chain(guide);
        let mut blocks: Vec<_> = texts.map(|text| json!({"type": "text", "text": text})).collect();
        if self.can["promptCapabilities"]["image"] == true && !self.row.links_files {
            let image = |image: &crate::Image| json!({"type": "image", "mimeType": image.mime, "data": image.base64});
            blocks.extend(prompt.images.iter().map(image));
        }
        blocks.extend(prompt.attached.iter().filter(|_| self.row.links_files).map(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            json!({"type": "resource_link", "name": name, "uri": format!("file://{}", path.display())})
        }));
        blocks
    }
}

impl Dialect for Acp {
    fn prompt(&mut self, prompt: Prompt, turn: &mut Turn) {
        if self.is_ready {
            let params = json!({"prompt": self.blocks(prompt)});
            return self.call(Call::Prompt, "session/prompt", params, turn);
        }
        if turn.native.is_some() && self.session_id(turn).is_none() {
            return turn.reject_resume("a session of its keeps the rights that it began with");
        }
        self.waiting = Some(prompt);
        self.initialize(turn);
    }

    fn survey(&mut self, turn: &mut Turn) {
        self.initialize(turn);
    }

    fn receive(&mut self, message: &Value, turn: &mut Turn) -> Option<()> {
        match Rpc::read(message)? {
            Rpc::Reply { id, result: Ok(result) } => {
                let call = self.calls.settle(id)?;
                self.succeeded(call, result, turn);
            }
            Rpc::Reply { id, result: Err(error) } => {
                match (self.calls.settle(id)?, updates::cause(error)) {
                    (Call::Linger(result), _) => self.stopped(&result, turn),
                    (Call::New, (_, detail))
                        if self.signed_out.is_some_and(|words| detail.contains(words)) =>
                    {
                        turn.fail(FaultKind::NotSignedIn, &detail);
                    }
                    (Call::Resume, (FaultKind::Other, detail)) => turn.reject_resume(&detail),
                    (_, (kind, detail)) => turn.fail(kind, &detail),
                }
            }
            Rpc::Request { id, method: "session/request_permission", params } => {
                let request = tools::request(id, params, self.row, turn);
                turn.raise(request);
            }
            Rpc::Request { id, method, .. } => {
                turn.send(match self.row.outcomes.iter().find(|(own, _)| *own == method) {
                    Some((_, outcome)) => reply(id, json!({"outcome": {"outcome": outcome}})),
                    None => no_such_method(id),
                });
            }
            Rpc::Notification { method: "session/update", params } if self.is_ready => {
                self.update(&params["update"], turn)?;
            }
            Rpc::Notification { method: "session/update", .. } => {}
            Rpc::Notification { method, params } => updates::extension(method, params, turn)?,
        }
        Some(())
    }

    fn answer(&mut self, request: &Request, decision: Decision, turn: &mut Turn) {
        turn.send(reply(&request.id, tools::answer(request, decision)));
    }

    fn interrupt(&mut self, turn: &mut Turn) -> bool {
        let Some(id) = self.session_id(turn).filter(|_| self.is_ready) else { return false };
        turn.send(notification("session/cancel", json!({"sessionId": id})));
        true
    }
}
