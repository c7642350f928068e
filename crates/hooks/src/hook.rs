//! Answers each event that is not about a tool or the end of a turn.

use std::path::{Path, PathBuf};

use flowsmith_protocol::{
    Timestamp, Verification,
    method::{Bracket, HookAgent, HookGate, Told, Wish},
};

use crate::{
    Answer, Deed, Event, Gates, Session, Sessions, State,
    session::{Turn, keep},
    transcript,
    words::{ends, start, starts_work},
};

/// Of each text in the journal.
pub(crate) const TEXT_BYTES: usize = 2_000;
/// Of a prompt, as it is searched for.
const QUERY_BYTES: usize = 8_000;
const MAX_MARKS: usize = 200;

/// All that is slow. Each answers in a bounded time, with nothing if need be.
pub trait Surroundings {
    /// An error says why the settings cannot be read.
    fn gates(&self) -> Result<Gates, String>;
    fn ask(&self, wish: Wish) -> Told;
    /// The top of the innermost checkout that holds a path.
    fn checkout_of(&self, path: &Path) -> Option<PathBuf>;
    /// Looks at a checkout. With `since`, it also lists the files that differ from HEAD or from the last commit before then.
    fn proof(&self, top: &Path, since: Option<Timestamp>) -> Result<Proof, String>;
    fn now(&self) -> Timestamp;
}

/// What the checks prove about a checkout as it is.
#[derive(Clone, Debug)]
pub struct Proof {
    pub tree: String,
    /// `Unverified` only if the project has no checks.
    pub verification: Verification,
    /// The checks that have not passed on this tree.
    pub wanting: Vec<String>,
    /// Each with the time at which it was last written or removed.
    pub changed: Vec<(PathBuf, Timestamp)>,
}

pub struct Hook<'a> {
    pub agent: HookAgent,
    pub event: &'a Event,
    pub sessions: &'a Sessions,
    pub session: Session,
    /// The real path of the folder that the agent stands in, and of the top of its checkout.
    pub cwd: &'a Path,
    pub top: &'a Path,
    pub user_home: Option<&'a Path>,
    pub around: &'a dyn Surroundings,
}

impl Hook<'_> {
    pub fn answer(&self) -> Answer {
        match self.event.hook_event_name.as_deref().unwrap_or_default() {
            "PreToolUse" => return self.before_tool(),
            "PostToolUse" => return self.after_tool(false),
            "PostToolUseFailure" => return self.after_tool(true),
            "SessionStart" => return self.start(),
            "UserPromptSubmit" => return self.prompt(),
            "SubagentStart" => return self.subagent(),
            "Stop" => return self.stop(),
            "PreCompact" => {
                self.update(forget_context);
                self.note(Deed::Compacted);
            }
            // The others, such as a sign-in's success, ask nothing of the user.
            "Notification" => {
                let kind = self.event.notification_type.as_deref();
                if kind
                    .is_none_or(|kind| kind == "permission_prompt" || kind == "elicitation_dialog")
                {
                    self.update(|_| ());
                    self.note(Deed::Waiting { message: start(&self.event.message.text(), 200) });
                }
            }
            "SessionEnd" if self.session.state().agent.is_some() => self.note(Deed::Ended),
            _ => {}
        }
        Answer::Nothing
    }

    pub(crate) fn note(&self, deed: Deed) {
        self.session.note(self.around.now(), deed);
    }

    /// Any event can be a session's first, as when the hooks are wired while it runs.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> Option<T> {
        self.session.update(|state| {
            if state.agent.replace(self.agent).is_none() {
                state.id = start(self.event.session_id.as_deref().unwrap_or_default(), 200);
                state.folder = self.top.into();
            }
            if self.event.agent_id.is_none() {
                state.window = self.event.window().or(state.window);
                state.model = self.event.model().map(|it| start(it, 100)).or(state.model.take());
            }
            change(state)
        })
    }

    pub(crate) fn is_on(&self, gate: HookGate) -> bool {
        self.around.gates().unwrap_or_default().has(gate)
    }

    pub(crate) fn refuse(&self, gate: HookGate, subject: &str, reason: String) -> Answer {
        self.note(Deed::Refused { gate, subject: start(subject, 200) });
        Answer::Refuse(reason)
    }

    fn start(&self) -> Answer {
        let source = self.event.source.as_deref().unwrap_or("startup");
        if source == "compact" {
            self.update(forget_context);
            return Answer::context(self.after_compaction());
        }
        self.update(|state| {
            state.turn = Turn::default();
            if source != "resume" {
                forget_context(state);
            }
        });
        self.note(Deed::Started);
        self.around.ask(Wish::Start);
        // After `/clear` the user wants a clean slate, and a resumed session knows where it was.
        let left_off = if source == "startup" { self.left_off() } else { None };
        let (for_model, for_user) = left_off.unzip();
        let fault = self
            .around
            .gates()
            .err()
            .map(|why| format!("Flowsmith keeps every gate on, since {why}"));
        fault.or(for_user).map_or(Answer::Nothing, Answer::notice).with_context(for_model)
    }

    fn prompt(&self) -> Answer {
        let whole = self.event.prompt.text();
        let whole = whole.trim();
        // Claude Code sends itself this when a background task ends.
        if whole.starts_with("<task-notification>") {
            return Answer::Nothing;
        }
        let text = whole.trim_start_matches("@@").trim_start();
        let starts_work = starts_work(text);
        let known = self.update(|state| {
            let unsearched = (starts_work && text.len() == whole.len()).then(|| ends(text, 800));
            state.released =
                std::mem::replace(&mut state.turn, Turn { unsearched, ..Turn::default() }).held;
            state.delegated.clear();
            state.recalled.clone()
        });
        self.note(Deed::Prompt { text: ends(text, TEXT_BYTES) });
        let wish = if starts_work {
            Wish::Recall {
                text: ends(text, QUERY_BYTES),
                known: known.unwrap_or_default(),
                with_route: true,
            }
        } else {
            Wish::Digest
        };
        Answer::context([self.given(self.around.ask(wish)), self.bracket(true)])
    }

    /// Notes what goes into the context.
    pub(crate) fn given(&self, Told { text, marks }: Told) -> String {
        let new = (!marks.is_empty()).then(|| {
            self.update(|state| {
                let new: Vec<_> =
                    marks.into_iter().filter(|it| !state.recalled.contains(it)).collect();
                keep(&mut state.recalled, new.clone(), MAX_MARKS);
                new.len() as u32
            })
        });
        if let Some(count) = new.flatten().filter(|count| *count > 0) {
            self.note(Deed::Recalled { count });
        }
        text
    }

    /// A sub-agent has none of its parent's context, so it is given every learning that bears on its task.
    fn subagent(&self) -> Answer {
        self.note(Deed::Subagent);
        let task =
            self.update(|state| (!state.delegated.is_empty()).then(|| state.delegated.remove(0)));
        let recall =
            |text| self.around.ask(Wish::Recall { text, known: Vec::new(), with_route: false });
        let advice = "Before you explore files, ask Flowsmith what is known: its memory_search and search_code tools, or \
            `flowsmith memory search -q WORDS` and `flowsmith search WORDS`.";
        let advice = self.is_on(HookGate::MemoryFirst).then(|| advice.into());
        Answer::context(task.flatten().map(|task| recall(task).text).into_iter().chain(advice))
    }

    /// Tells the agent of each bracket once as it enters it, and of the last one at every prompt.
    pub(crate) fn bracket(&self, is_prompt: bool) -> String {
        let path = self.event.transcript_path.as_deref().filter(|_| self.event.agent_id.is_none());
        let news = path.and_then(|path| {
            let window = self.event.window().or_else(|| self.session.state().window);
            let fill = transcript::context(path, window)?;
            let before = self.update(|state| {
                state.context = Some(fill);
                std::mem::replace(&mut state.announced, fill.bracket)
            })?;
            (fill.bracket > before || is_prompt && fill.bracket == Bracket::Critical)
                .then_some(fill)
        });
        let Some(fill) = news.filter(|_| self.around.gates().unwrap_or_default().tells_context())
        else {
            return String::new();
        };
        let advice = match fill.bracket {
            Bracket::Fresh | Bracket::Moderate => "Read only the parts of files that you need.",
            Bracket::Depleted => {
                "Keep what you have learned with memory_store, and give wide searches to a sub-agent."
            }
            Bracket::Critical => {
                "Finish the step in hand, keep what you have learned with memory_store, and suggest that the user \
                compacts or starts a new session before more work."
            }
        };
        format!(
            "Flowsmith: your context is {}, with {} of {} tokens in use. {advice}",
            fill.bracket, fill.tokens, fill.limit
        )
    }
}

fn forget_context(state: &mut State) {
    (state.recalled, state.context, state.announced) = Default::default();
}
