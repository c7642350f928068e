//! A session: a conversation in one folder, made of turns. Chat, agent steps and delegates all go through it.
//!
//! A turn is one message and its outcome. It takes one [`Leg`], which is one prompt to one agent, or several when a
//! full context, a spent quota or a tool's late result makes it go on.

mod continuing;
mod decide;
mod event;
mod memory;
mod view;

use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
};

use flowsmith_protocol::{
    Ask, Confinement, ContextFill, Continuity, Fault, GateId, NativeSession, Notes, RunId,
    SessionId, Spending, Tier, Timestamp, TurnEnd, TurnOutcome, TurnView, Usage,
};
use serde::{Deserialize, Serialize};

pub(crate) use self::continuing::DEFAULT_HANDOFFS;
pub use self::{
    continuing::Leg,
    decide::Input,
    event::Event,
    memory::{Surroundings, abridge},
    view::shown,
};
use self::{continuing::Offer, memory::Memory};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Message {
    pub number: u32,
    pub agent: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// For an orchestrator, which only reads, the most that its delegates get.
    pub tier: Tier,
    pub prompt: String,
    /// What the person wrote, if the prompt was made from that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typed: Option<String>,
    /// The gate of a run that it is a question about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<GateId>,
    /// It asks for the lessons of other work. Its session is no chat, and is not itself learnt from.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub meditates: bool,
    pub attachments: Vec<PathBuf>,
    pub orchestrates: bool,
    /// Whether the agent may write to the repository itself.
    pub needs_git: bool,
    /// Skills that the agent is given with the prompt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
    /// All that it may use, with no skills but `skills`. `None` leaves the agent its own tools and skills.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<flowsmith_protocol::Grant>>,
    /// The only folders that it may write, in place of the whole of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writes: Option<Vec<PathBuf>>,
    pub continuity: Continuity,
    pub confinement: Confinement,
    /// The id of the command that sent it.
    pub command: Option<String>,
}

impl Message {
    fn as_typed(&self) -> &str {
        self.typed.as_ref().unwrap_or(&self.prompt)
    }
}

/// What one agent's own conversation holds of the session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Thread {
    native: Option<NativeSession>,
    /// How many of the session's remarks it knows.
    seen: usize,
    context: Option<ContextFill>,
    /// A person has been asked about its context.
    was_offered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Work,
    /// The agent writes down where it stands.
    Note {
        hands_off: bool,
    },
    /// A person decides about the context.
    Choosing,
    Parked {
        until: Timestamp,
    },
}

/// What starts afresh with each turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Progress {
    started_at: Timestamp,
    ended_at: Option<Timestamp>,
    stage: Stage,
    /// Says in the log why this leg begins.
    notice: Option<String>,
    usage: Usage,
    /// The last words of the work so far, once a leg of it has ended.
    said: Option<String>,
    /// The next leg continues work that was cut short.
    takes_over: bool,
    /// What the agent's tools gave after its leg had ended.
    results: Option<String>,
    follow_ups: u32,
    /// The agents whose quota is spent, with the times at which they come back.
    spent: BTreeMap<String, Option<Timestamp>>,
    /// The agent that last ran out of quota, and what it said.
    shortage: Option<(String, Fault)>,
    /// The model and effort of each agent that the turn has left.
    chosen: BTreeMap<String, (Option<String>, Option<String>)>,
    parks: u32,
}

/// Names the shape and meaning of a [`Session`]'s fields. Raise it with any change to them or to the fold, so that
/// saved copies of the state are passed over.
pub const STATE_FORMAT: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub seq: u64,
    pub folder: PathBuf,
    pub run: Option<RunId>,
    /// The session that delegated to this one.
    pub parent: Option<SessionId>,
    /// What started the latest turn, with the agent that has it now.
    pub message: Message,
    /// How the latest turn ended, once it has.
    pub end: Option<TurnEnd>,
    /// The daemon stopped under it.
    pub lost: bool,
    /// The delegates of the latest turn.
    pub lanes: Vec<SessionId>,
    pub notes: Notes,
    pub spending: Vec<Spending>,
    /// Grows whenever the session turns to something else, so that a leg or a timer can tell that it is out of date.
    pub epoch: u64,
    progress: Progress,
    queue: VecDeque<Message>,
    /// The turns before the latest, as far back as a sender can still be waiting for one.
    earlier: VecDeque<TurnView>,
    /// The latest messages that were taken back, for the same reason.
    unqueued: VecDeque<TurnView>,
    /// The highest that a message has had. That of one which was taken back is not used again.
    last_number: u32,
    /// From the first message.
    headline: String,
    /// The name that a person gave it.
    title: Option<String>,
    archived: bool,
    /// When a message last came, a turn began or asked, or a leg ended. Nothing was spent later.
    updated_at: Timestamp,
    threads: BTreeMap<String, Thread>,
    memory: Memory,
    asks: BTreeMap<GateId, (String, Ask)>,
    offer: Option<(GateId, Offer)>,
    hands_off_unasked: bool,
    /// The agent itself has asked for a successor.
    wants_successor: bool,
    handoffs: u32,
    /// The last that an agent reported. It outlives a handoff.
    last_fill: Option<flowsmith_protocol::ContextFill>,
    usage: Usage,
}

impl Session {
    /// Whether a restart must take it up.
    pub fn is_live(&self) -> bool {
        self.end.is_none() || self.offer.is_some()
    }

    /// The newest message, whether or not its turn has begun.
    pub fn newest(&self) -> &Message {
        self.queue.back().unwrap_or(&self.message)
    }

    /// Whether it is a person's own, and works for no run or other session.
    pub fn is_chat(&self) -> bool {
        self.run.is_none() && self.parent.is_none() && !self.message.meditates
    }

    /// Whether an earlier question about the gate has been answered, or is on its way.
    pub fn has_heard_of(&self, gate: GateId) -> bool {
        self.newest().about == Some(gate)
            && self.end.as_ref().is_none_or(|end| end.outcome == TurnOutcome::Done)
    }

    pub fn next_number(&self) -> u32 {
        self.last_number + 1
    }

    /// Whether the turn is under way or queued.
    pub fn is_pending(&self, number: u32) -> bool {
        (self.message.number == number && self.end.is_none()) || self.queued(number).is_some()
    }

    fn queued(&self, number: u32) -> Option<&Message> {
        self.queue.iter().find(|message| message.number == number)
    }

    fn thread(&self) -> Option<&Thread> {
        self.threads.get(&self.message.agent)
    }

    fn thread_mut(&mut self) -> &mut Thread {
        self.threads.entry(self.message.agent.clone()).or_default()
    }
}
