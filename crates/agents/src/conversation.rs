//! One process of an agent CLI, as a state machine: bytes and replies go in, [`Event`]s come out.

use flowsmith_protocol::{
    Fault, FaultKind, NativeSession, Reply, Tier, ToolCall, ToolStatus, TurnOutcome,
};
use serde_json::Value;

use crate::{
    Command, Event, MAX_LINE_BYTES, Prompt, Setup, Spec,
    acp::Acp,
    antigravity::Antigravity,
    claude::Claude,
    codex::Codex,
    dialect::Dialect,
    fault::classify,
    lines::{Lines, TooLong},
    pi::Pi,
    request::{Decision, Need, Next, Request},
    settings::around_proxy,
    spec::Protocol,
    text::keep_end,
    turn::{State, Turn},
};

/// Beyond this many open requests, further ones are denied.
const MAX_OPEN_ASKS: usize = 64;
/// How much of the last lines outside the protocol explains an early exit.
const LAST_WORDS_BYTES: usize = 1000;

/// Every prompt leads to exactly one [`Event::End`] or [`Event::ResumeRejected`], provided that the
/// owner reports an exit or a stall. What the CLI writes between turns is dropped.
pub struct Conversation {
    dialect: Box<dyn Dialect>,
    turn: Turn,
    output: Lines,
    errors: Lines,
    last_words: String,
    last_key: u64,
    progress: u64,
}

impl Conversation {
    /// The state machine for a new process, and how to start that process.
    pub fn open(spec: &Spec, setup: Setup<'_>) -> Result<(Self, Command), Fault> {
        if setup.tier == Tier::ReadOnly && setup.walls.is_none() && !spec.holds_read_only() {
            return Err(spec.unheld("its own settings could let it write"));
        }
        let (dialect, mut command): (Box<dyn Dialect>, _) = match spec.protocol {
            Protocol::Claude => (Box::<Claude>::default(), Claude::command(setup)),
            Protocol::Codex => (Box::new(Codex::new(setup)), Codex::command()),
            Protocol::Pi => (Box::<Pi>::default(), Pi::command(setup)),
            Protocol::Antigravity => (Box::<Antigravity>::default(), Antigravity::command(setup)),
            Protocol::Acp(row) => {
                let command =
                    row.command(setup).map_err(|why| spec.fault(FaultKind::Other, &why))?;
                (Box::new(Acp::new(row, setup)), command)
            }
        };
        if setup.mcp.is_some() {
            command.env.extend(around_proxy(setup.env));
        }
        let mut turn = Turn::new(spec.clone(), setup);
        if let (Protocol::Antigravity, Some(effort)) = (spec.protocol, setup.effort) {
            turn.ignores_effort(effort);
        }
        if !setup.sub_agents && spec.keeps_sub_agents() {
            turn.notice(&format!(
                "{} keeps its own sub-agents, within this turn's tier.",
                spec.name
            ));
        }
        let conversation = Self {
            dialect,
            turn,
            output: Lines::default(),
            errors: Lines::default(),
            last_words: String::new(),
            last_key: 0,
            progress: 0,
        };
        Ok((conversation, command))
    }

    /// Begins a turn.
    pub fn prompt(&mut self, prompt: Prompt) {
        self.turn.state = State::default();
        self.turn.state.is_open = true;
        self.turn.state.attached.clone_from(&prompt.attached);
        self.last_words.clear();
        self.dialect.prompt(prompt, &mut self.turn);
    }

    /// Asks a new process about itself. [`Event::Surveyed`] or a failed [`Event::End`] follows.
    pub fn survey(&mut self) {
        self.turn.state.is_open = true;
        self.dialect.survey(&mut self.turn);
    }

    /// Takes the next bytes of standard output, cut anywhere.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while let Some(line) = self.output.next(&mut bytes) {
            match line {
                Ok(line) => self.read(&line),
                Err(TooLong) => self.turn.fail(
                    FaultKind::Other,
                    &format!("it wrote a line of more than {} MiB", MAX_LINE_BYTES >> 20),
                ),
            }
        }
    }

    /// Takes the next bytes of standard error, which go to the log.
    pub fn feed_errors(&mut self, mut bytes: &[u8]) {
        while let Some(line) = self.errors.next(&mut bytes) {
            self.log(line.as_deref().unwrap_or("[a line too long to keep]"));
        }
    }

    /// Answers an [`Event::Asked`]. A key that is no longer open is ignored.
    pub fn reply(&mut self, key: &str, reply: Reply) {
        if let Some(at) = self.turn.asked.iter().position(|(open, _)| open == key) {
            let (_, mut request) = self.turn.asked.remove(at);
            let next = request.take(reply, &self.turn);
            self.advance(request, next);
        }
    }

    /// Asks the CLI to stop. However the turn ends after this, it counts as interrupted.
    pub fn interrupt(&mut self) {
        if !self.turn.state.is_open || std::mem::replace(&mut self.turn.state.is_interrupted, true)
        {
            return;
        }
        if !self.dialect.interrupt(&mut self.turn) {
            return self.turn.end(TurnOutcome::Interrupted);
        }
        for (key, request) in std::mem::take(&mut self.turn.asked) {
            self.turn.events.push(Event::Withdrawn { key });
            self.advance(request, Next::Decide(Decision::Cancel));
        }
    }

    /// Ends the turn because the process is gone; `how` is such as "exit code 1".
    pub fn exited(&mut self, how: &str) {
        let (output, errors) = (self.output.rest(), self.errors.rest());
        self.log(&errors);
        self.read(&output);
        let words = self.last_words.trim();
        // Once the CLI has spoken its protocol, it reports such causes there, and the log is only noise.
        match classify(None, words).filter(|_| self.progress == 0) {
            Some(kind) => self.turn.fail(kind, words),
            None => self.turn.fail(FaultKind::Exited, &format!("{how}\n{words}")),
        }
    }

    /// Ends the turn because the owner has waited long enough; `wait` is such as "10m".
    pub fn stalled(&mut self, wait: &str) {
        let detail = match &self.turn.state.retry {
            Some(cause) => format!("for {wait} it only tried again: {cause}"),
            None => format!("it made no progress for {wait}"),
        };
        self.turn.fail(FaultKind::Stalled, &detail);
    }

    /// What has happened since the last call.
    pub fn events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.turn.events)
    }

    /// How many messages so far have shown the CLI at work. Retries and log lines do not.
    pub fn progress(&self) -> u64 {
        self.progress
    }

    /// Whether a person owes an answer.
    pub fn is_asking(&self) -> bool {
        !self.turn.asked.is_empty()
    }

    /// Whether our MCP server owes an answer, for which it may wait on a person or another agent.
    pub fn is_calling_us(&self) -> bool {
        self.turn.is_calling_us()
    }

    /// The conversation that this process holds.
    pub fn native(&self) -> Option<&NativeSession> {
        self.turn.native.as_ref()
    }

    fn read(&mut self, line: &str) {
        if !self.turn.state.is_open {
            return;
        }
        let earlier_retry = self.turn.state.retry.take();
        let message = serde_json::from_str::<Value>(line).ok();
        if message.and_then(|message| self.dialect.receive(&message, &mut self.turn)).is_none() {
            self.turn.state.retry = earlier_retry;
            return self.log(line);
        }
        self.progress += u64::from(self.turn.state.retry.is_none());
        for request in std::mem::take(&mut self.turn.raised) {
            let request = request.guarded(&self.turn);
            let next = if self.turn.state.is_interrupted {
                Next::Decide(Decision::Cancel)
            } else if self.turn.asked.len() >= MAX_OPEN_ASKS {
                Next::Decide(Decision::Deny("Too many requests are already waiting.".into()))
            } else {
                request.next(&self.turn)
            };
            self.advance(request, next);
        }
    }

    fn log(&mut self, line: &str) {
        if self.turn.state.is_open && !line.is_empty() {
            self.turn.unrecognized(line);
            let end = line.ceil_char_boundary(line.len().saturating_sub(LAST_WORDS_BYTES));
            self.last_words.extend([&line[end..], "\n"]);
            keep_end(&mut self.last_words, LAST_WORDS_BYTES);
        }
    }

    fn advance(&mut self, request: Request, next: Next) {
        match next {
            Next::Ask(ask) => {
                self.last_key += 1;
                let key = self.last_key.to_string();
                self.turn.events.push(Event::Asked { key: key.clone(), ask });
                self.turn.asked.push((key, request));
            }
            Next::Decide(decision) => {
                if let (Need::Permission { call, .. }, Decision::Deny(reason)) =
                    (&request.need, &decision)
                {
                    let paths = call.paths.clone();
                    let call = self.turn.open_tool(&call.id).unwrap_or_else(|| call.clone());
                    let output = reason.clone();
                    self.turn.tool(ToolCall { status: ToolStatus::Denied, output, paths, ..call });
                }
                self.dialect.answer(&request, decision, &mut self.turn);
            }
        }
    }
}
