//! Our tools for agents. MCP over HTTP, MCP over standard streams and the text form all end in [`Caller::perform`].

mod code;
mod commit;
mod context;
mod delegate;
mod errands;
mod knowledge;
mod lookup;
pub(crate) mod mcp;
mod memory;
mod plan;
mod spells;
mod text;

use std::sync::Arc;

use flowsmith_engine::session::Input;
use flowsmith_failure::Result;
use flowsmith_protocol::{
    Ask, Item, Notes, Reply, SessionId,
    method::{Standpoint, ToolCall},
    rpc::Error,
};
use flowsmith_tools::{
    parse,
    table::{self, Call, offered},
};
use serde_json::Value;

use self::knowledge::Knowledge;
pub(crate) use self::{
    errands::Errands,
    text::{call_by_text, text_guide},
};
use crate::{auth::Principal, daemon::Daemon, sessions::Setting, standing::Standing};

/// The session whose agent has called.
struct Caller {
    setting: Setting,
    errands: Arc<Errands>,
}

fn outside_a_turn() -> Error {
    Error::refused("these tools work only inside a turn that Flowsmith runs")
}

impl Daemon {
    pub(crate) async fn call_tool(
        self: &Arc<Self>,
        principal: Principal,
        ToolCall { name, arguments, at }: ToolCall,
    ) -> Result<String> {
        let id = match (principal, at) {
            (Principal::Agent { session: Some(id), .. }, _) => id,
            (Principal::Person, Some(at)) => return self.use_tool_at(at, &name, arguments).await,
            _ => return Err(outside_a_turn()),
        };
        let errands = self.core.lock().session(id)?.errands().ok_or_else(outside_a_turn)?;
        let outcome = errands.start(
            name.clone(),
            true,
            self.clone().use_tool(id, errands.clone(), name, arguments),
        )?;
        errands.wait_briefly(outcome).await
    }

    async fn use_tool(
        self: Arc<Self>,
        id: SessionId,
        errands: Arc<Errands>,
        name: String,
        arguments: Value,
    ) -> Result<String> {
        let setting = self.setting(id).await?;
        let call = parse(offered(&setting.session), &name, arguments)?;
        Caller { setting, errands }.perform(call).await
    }

    async fn use_tool_at(
        self: &Arc<Self>,
        at: Standpoint,
        name: &str,
        arguments: Value,
    ) -> Result<String> {
        let call = parse(table::offered_outside(), name, arguments)?;
        let standing = Standing::outside(at, None)?;
        let knowledge = Knowledge { daemon: self.clone(), standing, reads_files: true };
        // In a task of its own, so that a client that goes cuts no write short.
        let done = tokio::spawn(async move { knowledge.perform(call).await });
        done.await.map_err(|error| Error::failed(error.to_string()))?
    }
}

impl Caller {
    async fn perform(&self, call: Call) -> Result<String> {
        match call {
            Call::ReadContext(args) => self.read_context(args.key.trim()).await,
            Call::WriteArtifact(args) => self.write_artifact(&args.name, &args.content),
            Call::Ask(args) if args.question.trim().is_empty() => {
                Err(Error::invalid("the question is empty"))
            }
            Call::Ask(args) => Ok(format!(
                "The user answered: {}",
                self.question(args.question, args.options).await?
            )),
            Call::Handoff(args) => {
                let notes = Notes {
                    summary: args.summary,
                    decisions: args.decisions,
                    open_steps: args.open_steps,
                };
                self.feed(Input::Noted { notes, wants_successor: args.successor })?;
                Ok(if args.successor { "Recorded. End your turn now." } else { "Recorded." }.into())
            }
            Call::Heartbeat(args) => {
                let note = (!args.note.is_empty()).then_some(Item::Notice { text: args.note });
                self.setting.daemon.transcript(self.setting.session.id)?.items(note.as_slice())?;
                Ok("Noted.".into())
            }
            Call::Commit(args) => self.commit(args).await,
            Call::Delegate(args) => self.delegate(args.tasks).await,
            Call::ProposePlan(args) => self.propose(args).await,
            call => {
                let knowledge = Knowledge {
                    daemon: self.setting.daemon.clone(),
                    standing: Standing::of_session(&self.setting)?,
                    reads_files: table::reads_files(&self.setting.session),
                };
                knowledge.perform(call).await
            }
        }
    }

    fn feed(&self, input: Input) -> Result<()> {
        let daemon = &self.setting.daemon;
        daemon.feed_session(&mut daemon.core.lock(), self.setting.session.id, input, None)
    }

    /// Opens a gate, and waits for its answer.
    async fn ask(&self, ask: Ask) -> Result<Reply> {
        let (key, reply) = self.errands.expect_reply();
        self.feed(Input::Asked { key, ask })?;
        let reply = self.errands.stop.run_until_cancelled(reply).await;
        reply
            .and_then(Result::ok)
            .ok_or_else(|| Error::refused("the turn ended before the user answered"))
    }

    async fn question(&self, text: String, options: Vec<String>) -> Result<String> {
        match self.ask(Ask::Question { text, options }).await? {
            Reply::Answer { text } => Ok(text),
            Reply::Allow { .. } | Reply::Deny { .. } => {
                Err(Error::refused("the user gave no answer"))
            }
        }
    }

    async fn permission(&self, title: String, detail: String) -> Result<()> {
        require_leave(self.ask(Ask::Permission { title, detail, can_remember: false }).await?)
    }
}

fn require_leave(reply: Reply) -> Result<()> {
    match reply {
        Reply::Allow { .. } => Ok(()),
        Reply::Deny { message: Some(text) } | Reply::Answer { text } => {
            Err(Error::refused(format!("the user declined, and said: {text}")))
        }
        Reply::Deny { message: None } => Err(Error::refused("the user declined")),
    }
}
