//! A session: a conversation in one folder, made of turns. Chat and agent steps both go through it.

use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
};

use flowsmith_protocol::{
    Answer, Ask, Choice, ContextFill, GateAction, GateId, GateKind, GateView, LogId, NativeSession,
    Reply, RunId, SessionId, SessionView, Tier, Timestamp, TurnEnd, TurnOutcome, TurnStatus,
    TurnView, Usage, rpc::Error,
};
use serde::{Deserialize, Serialize};

use crate::{
    Context, Decision,
    choice::{choose, numbered, reply_to_question},
    relink, text,
};

/// How much of the conversation an agent is told when it cannot resume its own.
const SUMMARY_BYTES: usize = 32 << 10;
const EXCHANGE_BYTES: usize = 4 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub number: u32,
    pub agent: String,
    pub model: Option<String>,
    pub tier: Tier,
    pub prompt: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Opened {
        folder: PathBuf,
        run: Option<RunId>,
        message: Message,
    },
    Sent(Message),
    Identified(NativeSession),
    /// `key` is the CLI's own name for the request.
    Asked {
        gate: GateId,
        key: String,
        ask: Ask,
    },
    Replied {
        gate: GateId,
        key: String,
        reply: Reply,
    },
    Withdrawn {
        gate: GateId,
    },
    /// `lost` tells that the daemon stopped under the turn.
    Ended {
        end: TurnEnd,
        lost: bool,
    },
    Relinked {
        from: PathBuf,
        to: PathBuf,
    },
}

#[derive(Clone, Debug)]
pub enum Input {
    Send(Message),
    Identified(NativeSession),
    Asked { key: String, ask: Ask },
    Withdrawn { key: String },
    Answer(GateId, Answer),
    Ended(TurnEnd),
    Recovered,
    Relink { from: PathBuf, to: PathBuf },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub id: SessionId,
    pub seq: u64,
    pub folder: PathBuf,
    pub run: Option<RunId>,
    /// What started the latest turn.
    pub message: Message,
    /// How the latest turn ended, once it has.
    pub end: Option<TurnEnd>,
    pub lost: bool,
    /// The CLI's own conversation, as long as the agent stays the same.
    pub native: Option<NativeSession>,
    asks: BTreeMap<GateId, (String, Ask)>,
    /// The first exchange, which holds the goal, and the latest ones.
    history: VecDeque<String>,
    usage: Usage,
    context: Option<ContextFill>,
}

impl Session {
    pub fn open(
        id: SessionId,
        folder: PathBuf,
        run: Option<RunId>,
        message: Message,
    ) -> (Self, Vec<Event>) {
        let event = Event::Opened { folder: folder.clone(), run, message: message.clone() };
        let (asks, history, usage) = Default::default();
        let session = Self {
            id,
            seq: 1,
            folder,
            run,
            message,
            end: None,
            lost: false,
            native: None,
            asks,
            history,
            usage,
            context: None,
        };
        (session, vec![event])
    }

    /// `None` unless the first event is `Opened`.
    pub fn replay(
        id: SessionId,
        events: impl IntoIterator<Item = (Timestamp, Event)>,
    ) -> Option<Self> {
        let mut events = events.into_iter().map(|(_, event)| event);
        let Event::Opened { folder, run, message } = events.next()? else { return None };
        let (mut session, _) = Self::open(id, folder, run, message);
        events.for_each(|event| session.apply(&event));
        Some(session)
    }

    pub fn decide(&mut self, input: Input, cx: Context<'_>) -> Decision<Event> {
        match self.event_for(input, cx) {
            Ok(event) => {
                event.iter().for_each(|event| self.apply(event));
                Decision { events: event.into_iter().collect(), reply: Ok(()) }
            }
            Err(error) => Decision { events: Vec::new(), reply: Err(error) },
        }
    }

    fn event_for(&self, input: Input, cx: Context<'_>) -> Result<Option<Event>, Error> {
        let id = self.id;
        Ok(match (input, self.end.is_none()) {
            (Input::Send(_), true) => {
                let hint = format!("Wait for it to end; `flowsmith logs {id} --follow` shows it.");
                return Err(Error::refused(format!("{id} is in the middle of a turn")).hint(hint));
            }
            (Input::Send(message), false) => Some(Event::Sent(message)),
            (Input::Answer(gate, answer), _) => {
                let closed =
                    || Error::refused(format!("{gate} has already been answered or withdrawn"));
                let (key, ask) = self.asks.get(&gate).ok_or_else(closed)?;
                Some(Event::Replied { gate, key: key.clone(), reply: reply(gate, ask, answer)? })
            }
            (Input::Relink { from, to }, _) => Some(Event::Relinked { from, to }),
            (Input::Identified(native), true) => {
                (self.native.as_ref() != Some(&native)).then_some(Event::Identified(native))
            }
            (Input::Asked { key, ask }, true) => {
                Some(Event::Asked { gate: cx.ids.next_gate(), key, ask })
            }
            (Input::Withdrawn { key }, true) => self
                .asks
                .iter()
                .find(|(_, (other, _))| *other == key)
                .map(|(gate, _)| Event::Withdrawn { gate: *gate }),
            (Input::Ended(end), true) => Some(Event::Ended { end, lost: false }),
            (Input::Recovered, true) => {
                Some(Event::Ended { end: TurnEnd::bare(TurnOutcome::Interrupted), lost: true })
            }
            (
                Input::Identified(_)
                | Input::Asked { .. }
                | Input::Withdrawn { .. }
                | Input::Ended(_)
                | Input::Recovered,
                false,
            ) => None,
        })
    }

    fn apply(&mut self, event: &Event) {
        self.seq += 1;
        match event {
            Event::Opened { .. } => {}
            Event::Sent(message) => {
                if message.agent != self.message.agent {
                    self.native = None;
                }
                (self.message, self.end, self.lost) = (message.clone(), None, false);
            }
            Event::Identified(native) => self.native = Some(native.clone()),
            Event::Asked { gate, key, ask } => {
                drop(self.asks.insert(*gate, (key.clone(), ask.clone())))
            }
            Event::Replied { gate, .. } | Event::Withdrawn { gate } => drop(self.asks.remove(gate)),
            Event::Ended { end, lost } => {
                self.asks.clear();
                self.usage += end.usage;
                self.context = end.context.or(self.context);
                (self.end, self.lost) = (Some(end.clone()), *lost);
                self.remember(end);
            }
            Event::Relinked { from, to } => relink(&mut self.folder, from, to),
        }
    }

    fn remember(&mut self, end: &TurnEnd) {
        let Message { agent, prompt, .. } = &self.message;
        let said = if end.outcome == TurnOutcome::Done {
            text::tail(&end.text, EXCHANGE_BYTES)
        } else {
            "(did not finish)"
        };
        let asked = &prompt[..prompt.floor_char_boundary(EXCHANGE_BYTES)];
        self.history.push_back(format!("User: {asked}\n\n{agent}: {said}\n\n"));
        while self.history.iter().map(String::len).sum::<usize>() > SUMMARY_BYTES {
            self.history.remove(1);
        }
    }

    /// What an agent that was not there needs to know, if anything was said before.
    pub fn summary(&self) -> Option<String> {
        let history: String = self.history.iter().map(String::as_str).collect();
        (!history.is_empty()).then(|| format!("This conversation began earlier. In short, it went:\n\n{history}The next message follows."))
    }

    pub fn gates(&self) -> Vec<GateView> {
        let view = |(id, (_, ask)): (&GateId, &(String, Ask))| {
            let (kind, title, detail, actions) = match ask {
                Ask::Permission { title, detail, .. } => (
                    GateKind::Permission,
                    title,
                    detail.as_str(),
                    vec![GateAction::Approve, GateAction::SendBack, GateAction::Answer],
                ),
                Ask::Question { text, .. } => {
                    (GateKind::Question, text, "", vec![GateAction::Answer])
                }
            };
            let (title, detail, session) = (title.clone(), detail.into(), Some(self.id));
            GateView {
                id: *id,
                kind,
                run: self.run,
                step: None,
                lane: None,
                session,
                title,
                detail,
                choices: choices(ask),
                actions,
                digest: None,
            }
        };
        self.asks.iter().map(view).collect()
    }

    pub fn view(&self) -> SessionView {
        let (status, fault) = match self.end.as_ref().map(|end| &end.outcome) {
            None if self.asks.is_empty() => (TurnStatus::Running, None),
            None => (TurnStatus::Waiting, None),
            Some(TurnOutcome::Done) => (TurnStatus::Done, None),
            Some(TurnOutcome::Failed { fault }) => (TurnStatus::Failed, Some(fault.clone())),
            Some(TurnOutcome::Interrupted) => (TurnStatus::Interrupted, None),
        };
        let Message { number, agent, model, tier, .. } = self.message.clone();
        let (text, usage) =
            self.end.as_ref().map(|end| (end.text.clone(), end.usage)).unwrap_or_default();
        SessionView {
            id: self.id,
            seq: self.seq,
            folder: self.folder.clone(),
            run: self.run,
            turn: TurnView {
                number,
                agent,
                model,
                tier,
                status,
                text,
                fault,
                usage,
                log: LogId::Turn(self.id, number),
            },
            gates: self.gates(),
            usage: self.usage,
            context: self.context,
        }
    }
}

fn choices(ask: &Ask) -> Vec<Choice> {
    match ask {
        Ask::Question { options, .. } => numbered(options),
        Ask::Permission { can_remember, .. } => {
            let all = [
                ("allow", "Allow"),
                ("always", "Allow, and do not ask again in this session"),
                ("deny", "Deny"),
            ];
            let offered = all.into_iter().filter(|(id, _)| *can_remember || *id != "always");
            offered.map(|(id, label)| Choice { id: id.into(), label: label.into() }).collect()
        }
    }
}

fn reply(gate: GateId, ask: &Ask, answer: Answer) -> Result<Reply, Error> {
    Ok(match (ask, answer) {
        (Ask::Question { options, .. }, answer) => {
            Reply::Answer { text: reply_to_question(gate, options, &answer)? }
        }
        (Ask::Permission { .. }, Answer::SendBack { message }) => {
            Reply::Deny { message: Some(message) }
        }
        (Ask::Permission { .. }, answer) => match choose(gate, &choices(ask), &answer)? {
            "deny" => Reply::Deny { message: None },
            choice => Reply::Allow { remember: choice == "always" },
        },
    })
}
