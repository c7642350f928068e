//! Plays the daemon: runs a turn, answers what it asks, and keeps all that it reports.

use std::{path::Path, time::Duration};

use flowsmith_agents::Spec;
use flowsmith_driver::{Control, Driver, Turn, Update};
use flowsmith_host::{Env, Host};
use flowsmith_protocol::{
    Ask, ContextFill, Fault, Item, NativeSession, QuotaWindow, Reply, SessionId, Tier, ToolCall,
    TurnEnd, TurnOutcome,
};
use tokio::sync::mpsc;

pub fn driver() -> Driver {
    Driver::new(Host::new("driver-tests"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("driver"))
}

pub fn turn(agent: Spec, cwd: &Path, env: Env, prompt: &str) -> Turn {
    Turn {
        session: SessionId(1),
        agent,
        model: None,
        effort: None,
        confined: None,
        unasked: false,
        mcp: None,
        sub_agents: true,
        granted: None,
        writes: None,
        readable: Vec::new(),
        attachments: Vec::new(),
        tier: Tier::WorkspaceWrite,
        cwd: cwd.into(),
        env,
        extra_env: Vec::new(),
        prompt: prompt.into(),
        native: None,
        summary: None,
        stall: Duration::from_secs(120),
        keep_warm: false,
    }
}

#[derive(Debug)]
pub struct Seen {
    pub end: TurnEnd,
    pub items: Vec<Item>,
    pub native: Option<NativeSession>,
    pub asks: Vec<Ask>,
    pub withdrawn: usize,
    pub contexts: Vec<ContextFill>,
    pub open_steps: Vec<String>,
    pub quota: Vec<QuotaWindow>,
}

/// Runs a turn that must ask nothing.
pub async fn run(driver: &Driver, turn: Turn) -> Seen {
    let seen = run_with(driver, turn, replying(Reply::Deny { message: None })).await;
    assert_eq!(seen.asks, [], "{seen:#?}");
    seen
}

pub fn replying(reply: Reply) -> impl FnMut(&Update) -> Option<Control> {
    move |update| match update {
        Update::Asked { key, .. } => {
            Some(Control::Reply { key: key.clone(), reply: reply.clone() })
        }
        _ => None,
    }
}

pub fn interrupting_at_text(update: &Update) -> Option<Control> {
    let Update::Items(items) = update else { return None };
    items.iter().any(|item| matches!(item, Item::Text { .. })).then_some(Control::Interrupt)
}

pub async fn run_with(
    driver: &Driver,
    turn: Turn,
    react: impl FnMut(&Update) -> Option<Control>,
) -> Seen {
    watch(driver, turn, mpsc::unbounded_channel(), react).await
}

/// Interrupts the turn once `is_time`.
pub async fn run_until(driver: &Driver, turn: Turn, is_time: impl Fn() -> bool) -> Seen {
    let (control, controls) = mpsc::unbounded_channel();
    let stop = control.clone();
    let interrupt = async {
        while !is_time() && !stop.is_closed() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let _ = stop.send(Control::Interrupt);
    };
    tokio::join!(watch(driver, turn, (control, controls), |_| None), interrupt).0
}

async fn watch(
    driver: &Driver,
    turn: Turn,
    (control, controls): (mpsc::UnboundedSender<Control>, mpsc::UnboundedReceiver<Control>),
    mut react: impl FnMut(&Update) -> Option<Control>,
) -> Seen {
    let (updates, mut inbox) = mpsc::channel(4);
    let (mut items, mut native, mut asks, mut withdrawn) = (Vec::new(), None, Vec::new(), 0);
    let (mut contexts, mut open_steps, mut quota) = (Vec::new(), Vec::new(), Vec::new());
    let listen = async {
        while let Some(update) = inbox.recv().await {
            if let Some(reaction) = react(&update) {
                let _ = control.send(reaction);
            }
            match update {
                Update::Items(batch) => items.extend(batch),
                Update::Native(session) => native = Some(session),
                Update::Asked { ask, .. } => asks.push(ask),
                Update::Withdrawn { .. } => withdrawn += 1,
                Update::Context(fill) => contexts.push(fill),
                Update::OpenSteps(steps) => open_steps = steps,
                Update::Quota(windows) => quota = windows,
            }
        }
    };
    let (end, ()) = tokio::join!(driver.turn(turn, updates, controls), listen);
    Seen { end, items, native, asks, withdrawn, contexts, open_steps, quota }
}

impl Seen {
    #[track_caller]
    pub fn done(self) -> Self {
        assert_eq!(self.end.outcome, TurnOutcome::Done, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn fault(&self) -> &Fault {
        match &self.end.outcome {
            TurnOutcome::Failed { fault } => fault,
            _ => panic!("the turn did not fail: {self:#?}"),
        }
    }

    /// The items of one type, such as `text` or `notice`.
    pub fn texts(&self, kind: &str) -> Vec<String> {
        let items = self.items.iter().map(|item| serde_json::to_value(item).unwrap());
        let items = items.filter(|item| item["type"] == kind);
        items.map(|item| item["text"].as_str().unwrap().into()).collect()
    }

    /// The last state of each tool call.
    pub fn tools(&self) -> Vec<&ToolCall> {
        let mut calls: Vec<&ToolCall> = Vec::new();
        for item in &self.items {
            if let Item::Tool(call) = item {
                calls.retain(|earlier| earlier.id != call.id);
                calls.push(call);
            }
        }
        calls
    }
}
