//! The arguments of `chat` and `session`, and those of every command that starts an agent. Doc comments here are the help text.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};
use flowsmith_protocol::{Continuity, SessionId, Tier};

use super::word;

#[derive(Debug, Args)]
pub struct ChatArgs {
    /// One turn's message, or - to read it from standard input; without it, a conversation
    pub message: Option<String>,
    /// Continue this session
    #[arg(short, long)]
    pub session: Option<SessionId>,
    /// Start the session in this workspace, by its id or name
    #[arg(long, conflicts_with = "session")]
    pub workspace: Option<String>,
    /// An image or another file that goes with the message; repeat it for several
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub attach: Vec<PathBuf>,
    /// The agent only reads, and has other agents do the work
    #[arg(long, overrides_with = "no_orchestrate")]
    pub orchestrate: bool,
    /// The agent works itself again
    #[arg(long)]
    pub no_orchestrate: bool,
    /// Return once the message is sent or queued
    #[arg(long, requires = "message")]
    pub detach: bool,
    #[command(flatten)]
    pub who: AgentArgs,
}

#[derive(Debug, Subcommand)]
pub enum SessionCommand {
    /// Give a chat a title
    Rename {
        /// The chat, such as s1
        session: SessionId,
        /// Its title; "" for the start of its first message
        #[arg(allow_hyphen_values = true)]
        title: String,
    },
    /// Put a chat away; `sessions` still finds it, and a new message brings it back
    Archive {
        /// The chat, such as s1
        session: SessionId,
    },
    /// Bring an archived chat back
    Restore {
        /// The chat, such as s1
        session: SessionId,
    },
    /// Take back a message that waits for its turn, and print it
    Unqueue {
        /// The session, such as s1
        session: SessionId,
        /// Its number, as `flowsmith status SESSION` shows it [default: the last]
        turn: Option<u32>,
    },
}

#[derive(Debug, Args)]
pub struct AgentArgs {
    /// The agent to use; `flowsmith agents` lists them, and `auto` lets routing choose
    #[arg(long)]
    pub agent: Option<String>,
    /// The model, by the agent's own name for it
    #[arg(long)]
    pub model: Option<String>,
    /// How hard the model thinks, by the agent's own word for it
    #[arg(long)]
    pub effort: Option<String>,
    /// What the agent may do
    #[arg(long, ignore_case = true, value_parser = word::<Tier>(Tier::WORDS))]
    pub tier: Option<Tier>,
    /// Hand a full context off without asking [the default in a run]
    #[arg(long, overrides_with = "no_auto_handoff")]
    auto_handoff: bool,
    /// Ask before handing a full context off [the default in a chat]
    #[arg(long)]
    no_auto_handoff: bool,
    /// The most handoffs that happen without asking [default: 3]
    #[arg(long, value_name = "N")]
    handoff_max: Option<u32>,
    /// Hand a context off from 60% full, not 75%, and without asking
    #[arg(long, conflicts_with = "no_auto_handoff")]
    compact: bool,
    /// Neither hand a full context off nor ask about it
    #[arg(long, conflicts_with_all = ["compact", "auto_handoff"])]
    no_context_guard: bool,
    /// The agents to go on with when a quota is spent; "" for none
    #[arg(long, value_name = "AGENT,...", value_delimiter = ',')]
    failover: Option<Vec<String>>,
    /// When a quota is spent, wait for its reset and go on
    #[arg(long, overrides_with = "no_park")]
    park: bool,
    /// Do not wait for a reset, whatever the settings say
    #[arg(long)]
    no_park: bool,
}

impl AgentArgs {
    pub fn continuity(&self) -> Continuity {
        Continuity {
            auto_handoff: either(self.auto_handoff || self.compact, self.no_auto_handoff),
            handoff_max: self.handoff_max,
            handoff_at: self.compact.then_some(60),
            context_guard: self.no_context_guard.then_some(false),
            failover: self.failover.clone(),
            park: either(self.park, self.no_park),
        }
    }
}

/// What a flag and its `--no-` form say.
pub fn either(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}
