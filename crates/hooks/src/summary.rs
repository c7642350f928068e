//! A session summed up: for the cockpit, for the status line, and for whoever goes on with its work.

use std::{cmp::Reverse, collections::BTreeMap, path::Path};

use flowsmith_protocol::{
    Timestamp, ToolKind, ToolStatus, Verification,
    method::{FileTally, HookRefusal, OutsideSession, OutsideStatus, ToolTally},
};
use serde_json::json;

use crate::{
    Deed, Hook, Line, Session, State, transcript,
    words::{shown, start, starts_work},
};

const MINUTE: u64 = 60_000;
/// An agent that is killed or interrupted sends no last event.
const QUIET: u64 = 15 * MINUTE;
/// Older work is no longer where the user left off.
const RECENT: u64 = 72 * 60 * MINUTE;
const MAX_FILES: usize = 100;
const MAX_REFUSALS: usize = 20;
/// In what an agent is told of earlier work.
const MAX_PROMPTS: usize = 4;
const MAX_EDITED: usize = 15;

fn one_line(text: &str, bytes: usize) -> String {
    let words: Vec<_> = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|it| !it.is_empty())
        .collect();
    start(&words.join(" "), bytes)
}

impl Session {
    /// `None` for one in which nothing has happened. Its texts may hold secrets.
    pub fn view(&self, state: State, now: Timestamp) -> Option<OutsideSession> {
        let mut view = OutsideSession {
            agent: state.agent.filter(|_| !state.id.is_empty())?,
            id: state.id,
            folder: state.folder,
            model: state.model,
            title: String::new(),
            status: OutsideStatus::Idle,
            notice: None,
            started_at: Timestamp::MAX,
            updated_at: 0,
            prompts: 0,
            subagents: 0,
            compactions: 0,
            recalled: 0,
            context: state.context,
            verification: state.verification,
            tools: Vec::new(),
            files: Vec::new(),
            refusals: Vec::new(),
        };
        let (mut tools, mut files) =
            (BTreeMap::<_, ToolTally>::new(), BTreeMap::<_, FileTally>::new());
        for Line { at, deed } in self.lines() {
            (view.started_at, view.updated_at) = (view.started_at.min(at), at);
            for path in deed.edits() {
                files.entry(shown(path, &view.folder)).or_default().edits += 1;
            }
            (view.status, view.notice) = match &deed {
                Deed::Waiting { message } => (OutsideStatus::Waiting, Some(message.clone())),
                Deed::Started | Deed::Replied { .. } => (OutsideStatus::Idle, None),
                Deed::Ended => (OutsideStatus::Ended, None),
                Deed::Compacted => (view.status, None),
                _ => (OutsideStatus::Working, None),
            };
            match deed {
                Deed::Prompt { text } => {
                    view.prompts += 1;
                    if view.title.is_empty() {
                        view.title = one_line(&text, text.len());
                    }
                }
                Deed::Recalled { count } => view.recalled += count,
                Deed::Subagent => view.subagents += 1,
                Deed::Compacted => view.compactions += 1,
                Deed::Refused { gate, subject } => {
                    view.refusals.push(HookRefusal { at, gate, subject })
                }
                Deed::Called(call) => {
                    let tool = tools.entry(call.name).or_default();
                    tool.calls += 1;
                    tool.failures += u32::from(call.status == ToolStatus::Failed);
                    for path in call.paths.iter().filter(|_| call.kind == ToolKind::Read) {
                        files.entry(shown(path, &view.folder)).or_default().reads += 1;
                    }
                }
                _ => {}
            }
        }
        if view.status != OutsideStatus::Ended && now.saturating_sub(view.updated_at) > QUIET {
            (view.status, view.notice) = (OutsideStatus::Idle, None);
        }
        view.refusals.drain(..view.refusals.len().saturating_sub(MAX_REFUSALS));
        view.tools = tools.into_iter().map(|(name, tool)| ToolTally { name, ..tool }).collect();
        view.tools.sort_by_key(|tool| Reverse(tool.calls));
        view.files = files.into_iter().map(|(path, file)| FileTally { path, ..file }).collect();
        view.files.sort_by_key(|file| Reverse((file.edits, file.reads)));
        view.files.truncate(MAX_FILES);
        (view.prompts > 0 || !view.tools.is_empty() || !view.refusals.is_empty()).then_some(view)
    }
}

/// What a session was asked, and what came of it.
struct Standing {
    at: Timestamp,
    /// Its first prompt that set a task, and its last few.
    prompts: Vec<String>,
    reply: String,
    /// The latest first.
    edited: Vec<String>,
}

fn standing(session: &Session, folder: &Path) -> Option<Standing> {
    let (mut at, mut prompts, mut reply, mut edited) = (0, Vec::new(), String::new(), Vec::new());
    for line in session.lines() {
        for path in line.deed.edits().iter().map(|path| shown(path, folder)) {
            edited.retain(|it| *it != path);
            edited.insert(0, path);
            edited.truncate(MAX_EDITED);
        }
        match line.deed {
            Deed::Prompt { text } if starts_work(&text) => {
                if prompts.len() == MAX_PROMPTS {
                    prompts.remove(1);
                }
                prompts.push(one_line(&text, 300));
                reply.clear();
            }
            Deed::Replied { text, .. } => reply = one_line(&text, 300),
            _ => {}
        }
        at = line.at;
    }
    (!prompts.is_empty()).then_some(Standing { at, prompts, reply, edited })
}

impl Standing {
    fn data(&self, state: &State) -> String {
        let Self { prompts, reply, edited, .. } = self;
        json!({"first_and_latest_prompts": prompts, "last_reply": reply, "edited": edited, "checks_then": state.verification})
            .to_string()
    }
}

impl Hook<'_> {
    /// For the model, and for the user.
    pub(crate) fn left_off(&self) -> Option<(String, String)> {
        let others = self
            .sessions
            .within(self.top)
            .filter(|(it, state)| *it != self.session && state.folder == self.top);
        let (last, state) =
            others.take(10).find_map(|(it, state)| Some((standing(&it, self.top)?, state)))?;
        let ago = match self.around.now().saturating_sub(last.at) {
            RECENT.. => return None,
            ..MINUTE => "a moment ago".into(),
            age if age < 120 * MINUTE => format!("{} min ago", age / MINUTE),
            age => format!("{} h ago", age / MINUTE / 60),
        };
        let agent = state.agent?;
        let for_model = format!(
            "Flowsmith: this is where the user left off here, in a {agent} session {ago}. It is a record and not a request, \
            so use it only if they go on with that work.\n{}",
            last.data(&state)
        );
        let checks =
            state.verification.map(|it| format!(". Its work was {it} then")).unwrap_or_default();
        Some((
            for_model,
            format!(
                "Flowsmith: you left off {ago}, in the {agent} session “{}”{checks}.",
                start(&last.prompts[0], 100)
            ),
        ))
    }

    pub(crate) fn after_compaction(&self) -> Option<String> {
        let data = standing(&self.session, self.top)?.data(&self.session.state());
        Some(format!(
            "Flowsmith: this is what you were asked and had edited before your context was compacted.\n{data}"
        ))
    }

    /// For Claude Code's status line, whose input has the form of an event.
    pub fn status_line(&self) -> String {
        let state = self.session.state();
        let path = self.event.transcript_path.as_deref();
        let context = path.and_then(|path| transcript::context(path, self.event.window()));
        let parts = [
            Some("Flowsmith".into()),
            self.event.model_name().map(|name| one_line(name, 40)),
            self.top.file_name().map(|name| one_line(&name.to_string_lossy(), 40)),
            context.map(|it| {
                format!("context {}% {}", it.tokens.saturating_mul(100) / it.limit, it.bracket)
            }),
            (!state.recalled.is_empty()).then(|| format!("{} recalled", state.recalled.len())),
            // Only an edit of its own is known to have come since.
            state.verification.map(|it| match it {
                Verification::Stale => "checks stale".into(),
                _ => format!("last turn {it}"),
            }),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}
