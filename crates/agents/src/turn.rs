//! The record of one turn, which every dialect writes to. It alone decides whether a turn succeeded.

use std::{
    collections::VecDeque,
    path::{Component, PathBuf},
};

use flowsmith_protocol::{
    ContextFill, Fault, FaultKind, Grant, Item, MAX_REPLY_BYTES, NativeSession, QuotaWindow, Tier,
    Timestamp, ToolCall, ToolKind, ToolStatus, TurnEnd, TurnOutcome, Usage,
};
use serde_json::Value;

use crate::{
    Event, Locate, Mcp, Place, Setup, Spec, Survey,
    json::Lenient,
    mcp, policy,
    request::Request,
    text::{MAX_FIELD_BYTES, clip, keep_end, title},
};

/// With more tool calls under way than this, the oldest is forgotten.
const MAX_OPEN_TOOLS: usize = 256;
/// Of a longer plan, only the first steps are reported.
const MAX_OPEN_STEPS: usize = 200;

pub(crate) struct Turn {
    pub spec: Spec,
    pub tier: Tier,
    /// Whether our sandbox holds the CLI.
    pub is_walled: bool,
    pub granted: Option<Vec<Grant>>,
    readable: Vec<PathBuf>,
    pub cwd: PathBuf,
    locate: Option<Locate>,
    pub mcp: Option<Mcp>,
    pub events: Vec<Event>,
    /// Requests that nobody has looked at yet.
    pub raised: Vec<Request>,
    /// Requests that a person has been asked, by key.
    pub asked: Vec<(String, Request)>,
    pub native: Option<NativeSession>,
    pub state: State,
}

/// What starts afresh with each prompt.
#[derive(Default)]
pub(crate) struct State {
    pub is_open: bool,
    pub is_interrupted: bool,
    pub usage: Usage,
    pub context: Option<ContextFill>,
    pub attached: Vec<PathBuf>,
    /// The ids of unfinished calls to our own MCP tools.
    ours: Vec<String>,
    /// The ids of the latest calls to the user's MCP servers, where the CLI's names tell.
    theirs: VecDeque<String>,
    pub resets_at: Option<Timestamp>,
    /// The message just read, if it only said that the CLI is trying again.
    pub retry: Option<String>,
    reply: String,
    /// Whether the next text begins a new message.
    reply_is_over: bool,
    has_worked: bool,
    has_new_totals: bool,
    /// The title of a denied call that nothing has followed.
    denied: Option<String>,
    tools: VecDeque<ToolCall>,
}

/// A running call with nothing else known.
pub(crate) fn call(id: &str, kind: ToolKind, title: String) -> ToolCall {
    ToolCall {
        id: id.into(),
        kind,
        title,
        status: ToolStatus::Running,
        input: String::new(),
        output: String::new(),
        paths: Vec::new(),
        parent: None,
    }
}

impl Turn {
    pub fn new(spec: Spec, setup: Setup<'_>) -> Self {
        let (tier, cwd, native) = (setup.tier, setup.cwd.into(), setup.native.cloned());
        let (events, raised, asked) = Default::default();
        let (locate, mcp, state) = (setup.locate.cloned(), setup.mcp.cloned(), State::default());
        let is_walled = setup.walls.is_some();
        let (granted, readable) = (setup.granted.map(Into::into), setup.readable.into());
        Self {
            spec,
            tier,
            is_walled,
            granted,
            readable,
            cwd,
            locate,
            mcp,
            events,
            raised,
            asked,
            native,
            state,
        }
    }

    pub fn place(&self, path: &str) -> Place {
        match &self.locate {
            // A CLI takes this for the home folder.
            Some(locate) if !path.starts_with('~') => locate(&self.cwd.join(path)),
            _ => Place::Outside,
        }
    }

    /// Whether the file came with the prompt.
    pub fn may_read(&self, path: &str) -> bool {
        let path = self.cwd.join(path);
        let climbs = path.components().any(|part| part == Component::ParentDir);
        self.state.attached.contains(&path)
            || (!climbs && self.readable.iter().any(|folder| path.starts_with(folder)))
    }

    /// The call, if the tool that a CLI names `name` is one of our MCP server's.
    pub fn claim(&mut self, id: &str, name: &str, arguments: &Value) -> Option<ToolCall> {
        let Some(tool) = self.mcp.as_ref().and_then(|mcp| mcp.tool(name)) else {
            if mcp::is_users(name) {
                self.note_users_server(id);
            }
            return None;
        };
        if !self.is_ours(id) && self.state.ours.len() < MAX_OPEN_TOOLS {
            self.state.ours.push(id.into());
        }
        let call = call(id, ToolKind::Other, format!("Flowsmith: {tool}"));
        Some(ToolCall { input: arguments.shown(), ..call })
    }

    pub fn is_ours(&self, id: &str) -> bool {
        self.state.ours.iter().any(|ours| ours == id)
    }

    pub fn note_users_server(&mut self, id: &str) {
        if !self.is_users_server(id) {
            self.state.theirs.push_front(id.into());
            self.state.theirs.truncate(MAX_OPEN_TOOLS);
        }
    }

    pub fn is_users_server(&self, id: &str) -> bool {
        self.state.theirs.iter().any(|theirs| theirs == id)
    }

    /// Whether our MCP server owes the agent an answer.
    pub fn is_calling_us(&self) -> bool {
        self.running().any(|call| self.is_ours(&call.id))
    }

    /// The calls under way, oldest first.
    pub fn running(&self) -> impl DoubleEndedIterator<Item = &ToolCall> {
        self.state.tools.iter().filter(|call| call.status == ToolStatus::Running)
    }

    pub fn context(&mut self, used: u64, window: Option<u64>) {
        let fill = ContextFill { used, window };
        if self.state.context.replace(fill) != Some(fill) {
            self.events.push(Event::Context(fill));
        }
    }

    pub fn open_steps<'a>(&mut self, steps: impl Iterator<Item = &'a str>) {
        self.events.push(Event::OpenSteps(steps.take(MAX_OPEN_STEPS).map(title).collect()));
    }

    /// Takes a whole plan, in which each step has a `status` and its words under one of `keys`.
    pub fn plan(&mut self, steps: &Value, keys: &[&str]) {
        let is_open = |step: &&Value| !matches!(step["status"].text(), "completed" | "cancelled");
        self.open_steps(steps.list().iter().filter(is_open).map(|step| step.first_text(keys)));
    }

    pub fn quota(&mut self, windows: Vec<QuotaWindow>) {
        if !windows.is_empty() {
            self.events.push(Event::Quota(windows));
        }
    }

    pub fn surveyed(&mut self, survey: Survey) {
        self.state.is_open = false;
        self.events.push(Event::Surveyed(survey));
    }

    pub fn ignores_effort(&mut self, effort: &str) {
        let name = &self.spec.name;
        self.notice(&format!(
            "{name} has no effort levels for this model, so `{effort}` is ignored."
        ));
    }

    /// A path as a person wants to read it: relative, if it is inside the folder.
    pub fn path(&self, path: &str) -> String {
        match std::path::Path::new(path).strip_prefix(&self.cwd) {
            Ok(inside) if !inside.as_os_str().is_empty() => inside.display().to_string(),
            _ => path.into(),
        }
    }

    pub fn send(&mut self, message: Value) {
        self.events.push(Event::Send(format!("{message}\n")));
    }

    pub fn raise(&mut self, request: Request) {
        self.raised.push(request);
    }

    /// The CLI no longer waits for an answer to the request that it calls `id`.
    pub fn withdraw(&mut self, id: &Value) {
        let gone = self.asked.extract_if(.., |(_, request)| request.id == *id);
        self.events.extend(gone.map(|(key, _)| Event::Withdrawn { key }));
    }

    pub fn session(&mut self, id: &str) {
        if !id.is_empty() && self.native.as_ref().is_none_or(|native| native.id != id) {
            let native = NativeSession { id: id.into(), totals: Usage::default() };
            self.events.push(Event::Native(native.clone()));
            self.native = Some(native);
        }
    }

    /// Takes the CLI's new totals for the conversation, and gives what they grew by.
    pub fn totals(&mut self, now: Usage) -> Usage {
        let Some(native) = &mut self.native else { return now };
        let before = std::mem::replace(&mut native.totals, now);
        self.state.has_new_totals |= before != now;
        Usage {
            input_tokens: now.input_tokens.saturating_sub(before.input_tokens),
            cached_tokens: now.cached_tokens.saturating_sub(before.cached_tokens),
            output_tokens: now.output_tokens.saturating_sub(before.output_tokens),
            usd: now.usd.map(|usd| (usd - before.usd.unwrap_or_default()).max(0.0)),
        }
    }

    /// Ends the current message, so that the next text begins another.
    pub fn end_message(&mut self) {
        self.state.reply_is_over = true;
    }

    pub fn text(&mut self, text: &str) {
        let state = &mut self.state;
        if !text.trim().is_empty() {
            if std::mem::take(&mut state.reply_is_over) {
                state.reply.clear();
            }
            state.has_worked = true;
            state.denied = None;
        }
        if !state.reply_is_over {
            state.reply.push_str(text);
        }
        // Cutting at twice the limit keeps the cost per byte constant.
        if state.reply.len() > 2 * MAX_REPLY_BYTES {
            keep_end(&mut state.reply, MAX_REPLY_BYTES);
        }
        match self.events.last_mut() {
            Some(Event::Item(Item::Text { text: earlier })) => earlier.push_str(text),
            _ if text.is_empty() => {}
            _ => self.events.push(Event::Item(Item::Text { text: text.into() })),
        }
    }

    /// Whether text has come, and no tool call since.
    pub fn ends_on_text(&self) -> bool {
        !self.state.reply_is_over && !self.state.reply.trim().is_empty()
    }

    pub fn reasoning(&mut self, text: &str) {
        match self.events.last_mut() {
            Some(Event::Item(Item::Reasoning { text: earlier })) => earlier.push_str(text),
            _ if text.is_empty() => {}
            _ => self.events.push(Event::Item(Item::Reasoning { text: text.into() })),
        }
    }

    pub fn notice(&mut self, text: &str) {
        self.events.push(Event::Item(Item::Notice { text: clip(text, MAX_FIELD_BYTES) }));
    }

    pub fn unrecognized(&mut self, line: &str) {
        self.events.push(Event::Item(Item::Unrecognized { text: clip(line, MAX_FIELD_BYTES) }));
    }

    /// The CLI is trying its model again, which is worth showing but is not progress.
    pub fn retrying(&mut self, cause: &str) {
        self.notice(&format!("{} is trying again: {cause}", self.spec.name));
        self.state.retry = Some(title(cause));
    }

    pub fn compacted(&mut self) {
        self.notice(&format!("{} shortened its history to make room.", self.spec.name));
    }

    /// A call that has not finished.
    pub fn open_tool(&self, id: &str) -> Option<ToolCall> {
        self.state.tools.iter().find(|open| open.id == id).cloned()
    }

    /// Records a call's whole state, and reports it if it changed.
    pub fn tool(&mut self, mut call: ToolCall) {
        call.title = title(&call.title);
        call.input = clip(&call.input, MAX_FIELD_BYTES);
        call.output = clip(&call.output, MAX_FIELD_BYTES);
        let breach =
            (call.status == ToolStatus::Done).then(|| policy::breach(&call, self)).flatten();
        let state = &mut self.state;
        let at = state.tools.iter().position(|open| open.id == call.id);
        let earlier = at.and_then(|at| state.tools.remove(at));
        // A CLI reports a call that we denied as one that failed.
        let was_denied = earlier.as_ref().is_some_and(|one| one.status == ToolStatus::Denied);
        if was_denied && call.status != ToolStatus::Done {
            call.status = ToolStatus::Denied;
        }
        match call.status {
            ToolStatus::Running => state.tools.push_back(call.clone()),
            ToolStatus::Denied => {
                state.denied = Some(call.title.clone());
                state.tools.push_back(call.clone());
            }
            ToolStatus::Done => state.has_worked = true,
            ToolStatus::Failed => {}
        }
        if call.status != ToolStatus::Running {
            state.ours.retain(|ours| *ours != call.id);
        }
        if state.tools.len() > MAX_OPEN_TOOLS {
            state.tools.pop_front();
        }
        if (earlier.is_none() || was_denied) && call.status != ToolStatus::Denied {
            state.denied = None;
        }
        state.reply_is_over |= earlier.is_none();
        // Few CLIs pass on the reason for a denial, and none knows why our sandbox refused a write.
        let is_stopped = matches!(call.status, ToolStatus::Denied | ToolStatus::Failed);
        let fenced = (is_stopped && !was_denied).then(|| policy::fenced(&call, self)).flatten();
        if earlier.as_ref() != Some(&call) {
            self.events.push(Event::Item(Item::Tool(call)));
        }
        if let Some(words) = fenced {
            self.notice(&words);
        }
        if let Some(fault) = breach {
            self.end(TurnOutcome::Failed { fault });
        }
    }

    /// The CLI says that the turn went well. That counts only if it did something.
    pub fn finish(&mut self) {
        match self.state.denied.take() {
            Some(call) => self.fail(FaultKind::Refused, &format!("this was denied: {call}")),
            None if self.state.has_worked => self.end(TurnOutcome::Done),
            None => self.fail(FaultKind::Empty, ""),
        }
    }

    pub fn fail(&mut self, kind: FaultKind, detail: &str) {
        let resets_at = self.state.resets_at.filter(|_| kind == FaultKind::Quota);
        let fault = Fault { resets_at, ..self.spec.fault(kind, detail) };
        self.end(TurnOutcome::Failed { fault });
    }

    pub fn reject_resume(&mut self, reason: &str) {
        self.state.is_open = false;
        self.events.push(Event::ResumeRejected { reason: title(reason) });
    }

    pub fn end(&mut self, outcome: TurnOutcome) {
        let mut state = std::mem::take(&mut self.state);
        if !state.is_open {
            return;
        }
        self.raised.clear();
        self.events.extend(self.asked.drain(..).map(|(key, _)| Event::Withdrawn { key }));
        let unfinished = state.tools.into_iter().filter(|call| call.status == ToolStatus::Running);
        self.events.extend(
            unfinished.map(|call| {
                Event::Item(Item::Tool(ToolCall { status: ToolStatus::Failed, ..call }))
            }),
        );
        self.events.extend(self.native.clone().filter(|_| state.has_new_totals).map(Event::Native));
        keep_end(&mut state.reply, MAX_REPLY_BYTES);
        self.events.push(Event::End(TurnEnd {
            outcome: if state.is_interrupted { TurnOutcome::Interrupted } else { outcome },
            text: state.reply,
            usage: state.usage,
            context: state.context,
        }));
    }
}
