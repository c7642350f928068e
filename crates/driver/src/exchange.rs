//! The loop of one turn: between an agent process, the caller and the clock.

use std::time::Duration;

use flowsmith_agents::{Event, Prompt};
use flowsmith_protocol::{Reply, TurnEnd};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use crate::{Control, Update, agent::Agent, outbox::Outbox};

/// How long an interrupted agent has to end its turn. With the time to stop it, this stays under 5 s.
const INTERRUPT_LIMIT: Duration = Duration::from_millis(2500);
/// How long a new process may say nothing before its input is ended, and again before it has stalled.
const FIRST_WORD_LIMIT: Duration = Duration::from_secs(120);

pub(crate) enum Ending {
    Over(TurnEnd),
    ResumeRejected(String),
}

/// The caller's side of a turn. It outlasts a process that has to be replaced.
pub(crate) struct Exchange {
    pub outbox: Outbox,
    controls: Option<mpsc::UnboundedReceiver<Control>>,
    stall: Duration,
    /// The keys that the caller has been given and has not answered.
    open: Vec<String>,
    interrupted: Option<Instant>,
}

impl Exchange {
    pub fn new(
        updates: mpsc::Sender<Update>,
        controls: mpsc::UnboundedReceiver<Control>,
        stall: Duration,
    ) -> Self {
        let outbox = Outbox::new(updates);
        Self { outbox, controls: Some(controls), stall, open: Vec::new(), interrupted: None }
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.is_some()
    }

    pub async fn run(&mut self, agent: &mut Agent, prompt: Prompt) -> Ending {
        agent.conversation.prompt(prompt);
        let first_word_limit = self.stall.min(FIRST_WORD_LIMIT);
        let mut progress = agent.conversation.progress();
        let (mut quiet, mut gave_up_input) = (Duration::ZERO, false);
        loop {
            if let Some(ending) = self.dispatch(agent) {
                return ending;
            }
            if progress != agent.conversation.progress() {
                (progress, quiet) = (agent.conversation.progress(), Duration::ZERO);
            }
            let limit = if progress == 0 { first_word_limit } else { self.stall };
            let is_agents_move = self.outbox.is_empty()
                && !agent.conversation.is_asking()
                && !agent.conversation.is_calling_us();
            let left = match self.interrupted {
                Some(at) => Some(INTERRUPT_LIMIT.saturating_sub(at.elapsed())),
                None => is_agents_move.then(|| limit.saturating_sub(quiet)),
            };
            if left == Some(Duration::ZERO) {
                if progress == 0 && agent.has_input() && !self.is_interrupted() {
                    // A CLI that reads all its input before it answers is waiting for this.
                    agent.end_input();
                    (quiet, gave_up_input) = (Duration::ZERO, true);
                } else {
                    agent.conversation.stalled(&words(limit));
                }
                continue;
            }
            let (began, may_read) = (Instant::now(), self.outbox.is_empty());
            tokio::select! {
                biased;
                control = next(&mut self.controls) => self.obey(control, agent),
                () = self.outbox.flush(), if !may_read => {}
                exit = agent.step(may_read) => match exit {
                    Some(_) if gave_up_input && progress == 0 => agent.conversation.stalled(&words(limit)),
                    Some(exit) => agent.conversation.exited(&exit.to_string()),
                    None => {}
                },
                () = sleep(left.unwrap_or_default()), if left.is_some() => {}
            }
            if is_agents_move {
                quiet += began.elapsed();
            }
        }
    }

    /// Hands the caller the last updates. After an interrupt, a caller that does not read loses them.
    pub async fn finish(&mut self) {
        while !self.outbox.is_empty() {
            let left = self.interrupted.map(|at| INTERRUPT_LIMIT.saturating_sub(at.elapsed()));
            tokio::select! {
                biased;
                () = self.outbox.flush() => {}
                () = sleep(left.unwrap_or_default()), if left.is_some() => return,
                control = next(&mut self.controls) => {
                    if control == Some(Control::Interrupt) {
                        self.interrupted.get_or_insert_with(Instant::now);
                    }
                }
            }
        }
    }

    fn obey(&mut self, control: Option<Control>, agent: &mut Agent) {
        match control {
            Some(Control::Reply { key, reply }) => {
                self.open.retain(|open| *open != key);
                agent.conversation.reply(&key, reply);
            }
            Some(Control::Interrupt) => {
                self.interrupted.get_or_insert_with(Instant::now);
                agent.conversation.interrupt();
            }
            None => {}
        }
    }

    /// Acts on the conversation's events, up to the one that ends the turn.
    fn dispatch(&mut self, agent: &mut Agent) -> Option<Ending> {
        loop {
            for event in agent.conversation.events() {
                match event {
                    Event::Send(line) => agent.send(&line),
                    Event::Item(item) => self.outbox.item(item),
                    Event::Native(native) => self.outbox.push(Update::Native(native)),
                    Event::Context(fill) => self.outbox.push(Update::Context(fill)),
                    Event::OpenSteps(steps) => self.outbox.push(Update::OpenSteps(steps)),
                    Event::Quota(windows) => self.outbox.push(Update::Quota(windows)),
                    // Only a survey asks for one.
                    Event::Surveyed(_) => {}
                    Event::Asked { key, ask } => {
                        self.open.push(key.clone());
                        self.outbox.push(Update::Asked { key, ask });
                    }
                    Event::Withdrawn { key } => {
                        self.open.retain(|open| *open != key);
                        self.outbox.push(Update::Withdrawn { key });
                    }
                    Event::ResumeRejected { reason } => {
                        return Some(Ending::ResumeRejected(reason));
                    }
                    Event::End(end) => return Some(Ending::Over(end)),
                }
            }
            let key = self.open.pop_if(|_| self.controls.is_none())?;
            let message = Some("Nobody is there to answer.".into());
            agent.conversation.reply(&key, Reply::Deny { message });
            self.outbox.push(Update::Withdrawn { key });
        }
    }
}

fn words(wait: Duration) -> String {
    humantime::format_duration(wait).to_string()
}

/// The next control. Gives `None` once, when the last sender goes, and takes the channel away.
async fn next(controls: &mut Option<mpsc::UnboundedReceiver<Control>>) -> Option<Control> {
    let Some(open) = controls else { return std::future::pending().await };
    let control = open.recv().await;
    if control.is_none() {
        *controls = None;
    }
    control
}
