//! The guard and the gates before a tool call, and what is noted after one.

use std::path::Path;

use flowsmith_guard::{Around, Decision, Invocation, judge_in};
use flowsmith_protocol::{
    ToolKind, ToolStatus, Verification,
    method::{HookAgent, HookGate, Wish},
};

use crate::{
    Answer, Call, Deed, Hook, call,
    event::Arguments,
    hook::TEXT_BYTES,
    session::{digest, keep},
    transcript,
    words::{ends, is_unasked_guidance, start},
};

const MAX_DELEGATED: usize = 16;
const MAX_HELD: usize = 32;

impl Hook<'_> {
    fn tool(&self) -> &str {
        self.event.tool_name.as_deref().unwrap_or_default()
    }

    fn call_id(&self) -> String {
        start(self.event.tool_use_id.as_deref().unwrap_or_default(), 100)
    }

    pub(crate) fn before_tool(&self) -> Answer {
        let (tool, arguments) = (self.tool(), self.event.tool_input.arguments());
        let refusal = match call::kind(tool) {
            ToolKind::Shell => return self.before_command(&arguments.command.text()),
            ToolKind::Search => {
                let pattern = arguments.pattern.text();
                self.memory_first(&format!("{tool} {pattern}"), &pattern, |_| true)
            }
            ToolKind::Read => {
                let path = arguments.file_path.text();
                self.before_reading(&format!("Read {path}"), &[&path])
            }
            ToolKind::Agent => self.before_subagent(&arguments),
            _ => {
                if call::searches_memory(tool, &[]) {
                    self.update(|state| state.turn.unsearched = None);
                } else if call::registers_a_task(tool) {
                    // Here too, since a model may register its task and start its sub-agent in one reply.
                    self.update(|state| state.turn.has_task = true);
                }
                None
            }
        };
        refusal.unwrap_or(Answer::Nothing)
    }

    fn before_command(&self, command: &str) -> Answer {
        let verdict = judge_in(command, &Around { folder: Some(self.cwd), home: self.user_home });
        let is_guarded = verdict.decision != Decision::Allow && self.is_on(HookGate::Guard);
        let answer = if is_guarded && verdict.decision == Decision::Deny {
            let reason = format!(
                "Flowsmith's guard refused this command. {} Do not try it in another form: if it is really needed, the user can run it.",
                verdict.reason
            );
            Some(self.refuse(HookGate::Guard, command, reason))
        } else {
            let doubt = || {
                self.leave_to_user(
                    HookGate::Guard,
                    command,
                    format!("Flowsmith's guard: {}", verdict.reason),
                )
            };
            self.gate_command(command, &verdict.commands)
                .or_else(|| is_guarded.then(doubt).flatten())
        };
        if !matches!(answer, Some(Answer::Refuse(_))) {
            self.note(Deed::Running { id: self.call_id() });
        }
        answer.unwrap_or(Answer::Nothing)
    }

    fn gate_command(&self, command: &str, parts: &[Invocation]) -> Option<Answer> {
        if call::searches_memory("", parts) {
            self.update(|state| state.turn.unsearched = None);
        }
        let is_elsewhere = |part: &Invocation| {
            let places = part.words[1..].iter().filter(|word| word.starts_with('/'));
            let mut places = places.map(|word| self.real(Path::new(word))).peekable();
            places.peek().is_some()
                && places.all(|place| !place.starts_with(self.top) && place.exists())
        };
        let exploring = match parts.iter().find(|part| call::explores(part) && !is_elsewhere(part))
        {
            Some(search) => {
                let sought =
                    search.words[1..].iter().find(|word| !word.starts_with('-') && *word != "grep");
                self.memory_first(command, sought.map_or("", |word| word), |_| true)
            }
            None => {
                let files: Vec<_> =
                    parts.iter().flat_map(call::files_read).map(|it| &**it).collect();
                self.before_reading(command, &files)
            }
        };
        exploring.or_else(|| {
            parts
                .iter()
                .any(call::opens_a_pull_request)
                .then(|| self.before_pull_request(command))?
        })
    }

    /// Codex runs a command about which a hook asks. So there it is refused until the user has spoken.
    pub(crate) fn leave_to_user(
        &self,
        gate: HookGate,
        command: &str,
        why: String,
    ) -> Option<Answer> {
        if self.agent == HookAgent::Claude {
            return Some(Answer::Ask(why));
        }
        let mark = digest(command);
        let is_released = self.update(|state| {
            let is_released = state.released.contains(&mark);
            keep(&mut state.turn.held, (!is_released).then_some(mark), MAX_HELD);
            is_released
        });
        let reason = format!(
            "{why} End your turn and ask the user. If they agree, the very same command will run."
        );
        (is_released != Some(true)).then(|| self.refuse(gate, command, reason))
    }

    fn before_reading(&self, subject: &str, files: &[&str]) -> Option<Answer> {
        let has_guidance = |prompt: &str| {
            let inside = |file: &&str| {
                Some(self.real(Path::new(file)).strip_prefix(self.top).ok()?.to_owned())
            };
            files.iter().filter_map(inside).any(|path| is_unasked_guidance(&path, prompt))
        };
        has_guidance("").then(|| self.memory_first(subject, "", has_guidance))?
    }

    /// The agent may know its folder by a link to it.
    fn real(&self, path: &Path) -> std::path::PathBuf {
        self.cwd.join(
            self.event.cwd.as_ref().and_then(|cwd| path.strip_prefix(cwd).ok()).unwrap_or(path),
        )
    }

    /// Makes the search that the agent has not, once for each prompt. Where that finds nothing, a refusal would only cost a turn.
    fn memory_first(
        &self,
        subject: &str,
        sought: &str,
        applies: impl Fn(&str) -> bool,
    ) -> Option<Answer> {
        if self.event.agent_id.is_some() {
            return None;
        }
        let prompt =
            self.update(|state| state.turn.unsearched.take_if(|prompt| applies(prompt)))??;
        let text = format!("{prompt}\n\n{}", start(sought, 200));
        let hits = self
            .is_on(HookGate::MemoryFirst)
            .then(|| self.given(self.around.ask(Wish::Hits { text })))?;
        let reason = format!(
            "Flowsmith: search memory before you explore. That is now done for you, and these are the top hits. Use them, \
            or make the same call again, which will run.\n\n{hits}"
        );
        (!hits.is_empty()).then(|| self.refuse(HookGate::MemoryFirst, subject, reason))
    }

    fn before_subagent(&self, arguments: &Arguments) -> Option<Answer> {
        let (lacks_task, has_tool) = self.update(|state| {
            let is_main = self.event.agent_id.is_none();
            (is_main && !std::mem::replace(&mut state.turn.has_task, true), state.has_task_tool)
        })?;
        let is_offered =
            || self.event.transcript_path.as_deref().is_some_and(transcript::offers_tasks);
        if lacks_task && self.is_on(HookGate::TaskFirst) && (has_tool || is_offered()) {
            let tool = if self.agent == HookAgent::Claude { "TaskCreate" } else { "update_plan" };
            let reason = format!(
                "Flowsmith: register the task with {tool} before you start a sub-agent, so that the user sees it. Then make this call again."
            );
            return Some(self.refuse(HookGate::TaskFirst, self.tool(), reason));
        }
        let task = ends(&arguments.prompt.text(), 800);
        self.update(|state| keep(&mut state.delegated, [task], MAX_DELEGATED));
        None
    }

    pub(crate) fn after_tool(&self, has_failed: bool) -> Answer {
        let (tool, arguments, id) =
            (self.tool(), self.event.tool_input.arguments(), self.call_id());
        let kind = call::kind(tool);
        let status = match (self.agent, kind, &self.event.transcript_path) {
            _ if has_failed => ToolStatus::Failed,
            (HookAgent::Codex, ToolKind::Shell, path) => path
                .as_ref()
                .and_then(|path| transcript::codex_status(path, &id))
                .unwrap_or(ToolStatus::Running),
            _ => ToolStatus::Done,
        };
        let mut call = Call {
            id,
            name: start(tool, 100),
            kind,
            status,
            command: String::new(),
            output: String::new(),
            paths: Vec::new(),
        };
        match kind {
            ToolKind::Shell => call.command = start(&arguments.command.text(), TEXT_BYTES / 2),
            ToolKind::Edit | ToolKind::Read => {
                call.paths =
                    call::paths(tool, &arguments).iter().map(|path| self.real(path)).collect();
            }
            _ => {}
        }
        if status == ToolStatus::Failed {
            let said = if has_failed { &self.event.error } else { &self.event.tool_response };
            call.output = ends(&said.text(), TEXT_BYTES);
        }
        let may_have_checked = tool.ends_with("__check") || call.command.contains(" check");
        let deed = Deed::Called(call);
        self.update(|state| {
            state.has_task_tool |= call::registers_a_task(tool) && !has_failed;
            if deed.edits().iter().any(|path| path.starts_with(self.top)) {
                state.verification = Some(Verification::Stale);
            } else if may_have_checked || kind == ToolKind::Shell {
                // It may have changed files or run the checks, and looking would take too long.
                state.verification.take_if(|it| may_have_checked || *it != Verification::Stale);
            }
        });
        self.note(deed);
        Answer::context([self.bracket(false)])
    }
}
