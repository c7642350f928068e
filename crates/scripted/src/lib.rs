//! An ACP agent on standard input and output that plays a [script], for the demo and for tests.

mod play;
mod script;

use std::{
    collections::HashMap,
    io::{self, Write},
    path::{Path, PathBuf},
};

use flowsmith_protocol::rpc::Error;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    sync::mpsc,
};

use self::{
    play::{Player, Stop},
    script::{Script, Session},
};

/// Serves until the input ends, and returns the exit code. With no script it plays the demo.
pub async fn serve(file: Option<&Path>) -> Result<u8, Error> {
    Script::read(file).map_err(|error| {
        let name = file.unwrap_or(Path::new("of the demo")).display();
        Error::invalid(format!("cannot read the script {name}: {error}"))
    })?;
    let mut agent = Agent { file, inbox: listen(), sessions: HashMap::new() };
    while let Some(message) = agent.inbox.recv().await {
        let (Some(method), Some(id)) = (message["method"].as_str(), message.get("id")) else {
            continue;
        };
        let reply = match agent.answer(method, &message["params"]).await {
            Ok(result) => json!({"id": id, "result": result}),
            Err(Stop::Cancelled) => json!({"id": id, "result": {"stopReason": "cancelled"}}),
            Err(Stop::Error(code, message)) => {
                json!({"id": id, "error": {"code": code, "message": message}})
            }
            Err(Stop::Exit(code)) => return Ok(code),
        };
        send(reply).map_err(|error| Error::failed(format!("cannot reply: {error}")))?;
    }
    Ok(0)
}

struct Agent<'a> {
    file: Option<&'a Path>,
    inbox: mpsc::Receiver<Value>,
    sessions: HashMap<String, Session>,
}

impl Agent<'_> {
    async fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Stop> {
        let script = Script::read(self.file)?;
        let id = params["sessionId"].as_str().unwrap_or_default();
        let cwd = PathBuf::from(params["cwd"].as_str().unwrap_or("."));
        let unknown = || Stop::Error(-32002, format!("Session not found: {id}"));
        match method {
            "initialize" => Ok(json!({
                "protocolVersion": 1,
                "agentCapabilities": {"loadSession": true},
                "agentInfo": {"name": "scripted-agent", "version": env!("CARGO_PKG_VERSION")},
                "authMethods": [],
            })),
            "session/new" => {
                let id = uuid::Uuid::new_v4().to_string();
                let session = Session { id: id.clone(), cwd, usd: 0.0, resumed: false };
                script.save(&session)?;
                self.sessions.insert(id.clone(), session);
                Ok(json!({"sessionId": id}))
            }
            "session/load" => {
                self.sessions.insert(id.into(), script.load(id, &cwd).ok_or_else(unknown)?);
                Ok(json!({}))
            }
            "session/set_mode" | "session/set_model" => Ok(json!({})),
            "session/prompt" => {
                let session = self.sessions.get_mut(id).ok_or_else(unknown)?;
                let blocks = params["prompt"].as_array().into_iter().flatten();
                let prompt: String = blocks.filter_map(|block| block["text"].as_str()).collect();
                // Whoever sees the record can rely on a `once` turn being spent.
                let actions = script.take_turn(&prompt);
                script.record(session, &prompt)?;
                Player { script: &script, session, inbox: &mut self.inbox }.play(actions?).await?;
                Ok(json!({"stopReason": "end_turn"}))
            }
            _ => Err(Stop::Error(-32601, format!("Method not found: {method}"))),
        }
    }
}

/// The client's messages. When the queue is full, reading pauses.
fn listen() -> mpsc::Receiver<Value> {
    let (sender, inbox) = mpsc::channel(16);
    tokio::spawn(async move {
        let mut lines = BufReader::new(tokio::io::stdin()).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            if let Ok(message) = serde_json::from_str(&line)
                && sender.send(message).await.is_err()
            {
                return;
            }
        }
    });
    inbox
}

fn send(mut message: Value) -> io::Result<()> {
    message["jsonrpc"] = "2.0".into();
    send_line(message.to_string())
}

fn send_line(line: String) -> io::Result<()> {
    io::stdout().write_all((line + "\n").as_bytes())
}
