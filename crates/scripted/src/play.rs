//! Plays the actions of one turn.

use std::{fs, future::pending, io, path::Path, process::Stdio, time::Duration};

use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::{
    script::{Action, Script, Session},
    send, send_line,
};

/// How much of a flood is sent between looks for a cancel.
const FLOOD_BURST: usize = 64 << 10;

/// What ends a turn before its last action.
pub enum Stop {
    Cancelled,
    Error(i64, String),
    Exit(u8),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Error(-32603, error.to_string())
    }
}

pub struct Player<'a> {
    pub script: &'a Script,
    pub session: &'a mut Session,
    pub inbox: &'a mut mpsc::Receiver<Value>,
}

impl Player<'_> {
    pub async fn play(&mut self, actions: &[Action]) -> Result<(), Stop> {
        for action in actions {
            match action {
                Action::Say(text) => self.chunk("agent_message_chunk", text)?,
                Action::Json(value) => {
                    self.chunk("agent_message_chunk", &format!("\n```json\n{value:#}\n```\n"))?;
                }
                Action::Think(text) => self.chunk("agent_thought_chunk", text)?,
                Action::Write { path, text } => self.write(path, text)?,
                Action::Shell(command) => self.shell(command).await?,
                Action::Ask { title, then, otherwise } => {
                    let branch = if self.ask(title).await? { then } else { otherwise };
                    Box::pin(self.play(branch)).await?;
                }
                Action::Pause(ms) => {
                    self.unless_cancelled(tokio::time::sleep(Duration::from_millis(*ms))).await?;
                }
                Action::Flood { bytes, chunk } => self.flood(*bytes, chunk.get()).await?,
                Action::Cost(usd) => {
                    self.session.usd += usd;
                    self.script.save(self.session)?;
                    self.update(json!({
                        "sessionUpdate": "usage_update", "used": 0, "size": 200_000,
                        "cost": {"amount": self.session.usd, "currency": "USD"},
                    }))?;
                }
                Action::Context { used, size } => self
                    .update(json!({"sessionUpdate": "usage_update", "used": used, "size": size}))?,
                Action::Raw(line) => send_line(line.clone())?,
                Action::Error { code, message } => return Err(Stop::Error(*code, message.clone())),
                Action::Exit(code) => return Err(Stop::Exit(*code)),
                Action::Hang => self.unless_cancelled(pending()).await?,
                Action::Freeze => {
                    let _caught = flowsmith_host::terminated().map_err(io::Error::other)?;
                    pending::<()>().await;
                }
            }
        }
        Ok(())
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        let file = self.session.cwd.join(path);
        let call = self.begin(json!({
            "kind": "edit",
            "title": format!("Write {}", path.display()),
            "locations": [{"path": file}],
        }))?;
        fs::create_dir_all(file.parent().unwrap_or(&file))?;
        fs::write(&file, text)?;
        self.end(&call, true, "")
    }

    async fn shell(&mut self, command: &str) -> Result<(), Stop> {
        let call = self.begin(command_call(command))?;
        // Not a pipe, which a background process would hold open.
        let output = tempfile::NamedTempFile::new()?;
        let shell = flowsmith_host::system_shell().ok_or(io::Error::other("there is no sh"))?;
        #[expect(
            clippy::disallowed_methods,
            reason = "a real agent's children are not tracked either"
        )]
        let mut child = tokio::process::Command::new(shell)
            .args(["-c", command])
            .current_dir(&self.session.cwd)
            .stdin(Stdio::null())
            .stdout(output.as_file().try_clone()?)
            .stderr(output.as_file().try_clone()?)
            .kill_on_drop(true)
            .spawn()?;
        let status = self.unless_cancelled(child.wait()).await??;
        Ok(self.end(&call, status.success(), &String::from_utf8_lossy(&fs::read(&output)?))?)
    }

    async fn ask(&mut self, title: &str) -> Result<bool, Stop> {
        let call = self.begin(command_call(title))?;
        let options = ["allow_once", "allow_always", "reject_once"]
            .map(|kind| json!({"optionId": kind, "name": kind, "kind": kind}));
        send(json!({
            "id": call["toolCallId"],
            "method": "session/request_permission",
            "params": {"sessionId": self.session.id, "toolCall": call, "options": options},
        }))?;
        let reply = loop {
            let message = self.receive().await?;
            if message["id"] == call["toolCallId"] {
                break message;
            }
        };
        let choice = reply["result"]["outcome"]["optionId"].as_str().ok_or(Stop::Cancelled)?;
        let allowed = choice.starts_with("allow");
        self.end(&call, allowed, "")?;
        Ok(allowed)
    }

    async fn flood(&mut self, bytes: usize, chunk: usize) -> Result<(), Stop> {
        let line = "x".repeat(chunk - 1) + "\n";
        for sent in (0..bytes).step_by(chunk) {
            self.chunk("agent_message_chunk", &line[chunk.saturating_sub(bytes - sent)..])?;
            if sent % FLOOD_BURST < chunk {
                self.unless_cancelled(tokio::task::yield_now()).await?;
            }
        }
        Ok(())
    }

    async fn unless_cancelled<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Stop> {
        tokio::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Ok(done),
                message = self.receive() => message?,
            };
        }
    }

    async fn receive(&mut self) -> Result<Value, Stop> {
        let message = self.inbox.recv().await.ok_or(Stop::Exit(0))?;
        if message["method"] == "session/cancel" { Err(Stop::Cancelled) } else { Ok(message) }
    }

    /// Announces a tool call, and returns it with its id.
    fn begin(&self, mut call: Value) -> io::Result<Value> {
        call["toolCallId"] = uuid::Uuid::new_v4().to_string().into();
        let mut update = call.clone();
        update["sessionUpdate"] = "tool_call".into();
        update["status"] = "in_progress".into();
        self.update(update)?;
        Ok(call)
    }

    fn end(&self, call: &Value, ok: bool, output: &str) -> io::Result<()> {
        self.update(json!({
            "sessionUpdate": "tool_call_update",
            "toolCallId": call["toolCallId"],
            "status": if ok { "completed" } else { "failed" },
            "content": [{"type": "content", "content": {"type": "text", "text": output}}],
        }))
    }

    fn chunk(&self, kind: &str, text: &str) -> io::Result<()> {
        self.update(json!({"sessionUpdate": kind, "content": {"type": "text", "text": text}}))
    }

    fn update(&self, update: Value) -> io::Result<()> {
        let params = json!({"sessionId": self.session.id, "update": update});
        send(json!({"method": "session/update", "params": params}))
    }
}

fn command_call(command: &str) -> Value {
    json!({"kind": "execute", "title": command, "rawInput": {"command": command}})
}
