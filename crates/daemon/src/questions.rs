//! A person's questions at a run's gates. One read-only session answers them beside the run, which is told nothing
//! and so decides nothing. The session is stopped when the run is aborted, and before a worktree is removed.

use std::sync::Arc;

use flowsmith_engine::{
    run::fenced,
    session::{Input, Message, abridge},
    tail,
};
use flowsmith_failure::{Result, require_folder};
use flowsmith_protocol::{
    Changes, Continuity, GateId, GateView, RunId, RunView, SessionView, Tier, method::GateAsk,
    rpc::Error,
};

use crate::{
    daemon::{Core, Daemon},
    sessions::Opening,
};

/// Comes before every question. The demo's script knows a question by these words.
const ASKS: &str = "The reviewer has a question. Answer it, and change nothing:";
/// The most of each part of what the agent is told.
const PART_BYTES: usize = 16 << 10;
const OUTPUT_BYTES: usize = 4_000;

impl Daemon {
    pub(crate) async fn ask_at_gate(self: &Arc<Self>, params: GateAsk) -> Result<SessionView> {
        let GateAsk { command, gate, question, env } = params;
        let (run, spec, folder, (agent, model)) = {
            let mut core = self.core.lock();
            if let Some(view) = core.sent_by(&command)? {
                return Ok(view);
            }
            let id = core.run_at(gate)?.0.id;
            let live = core.run(id)?;
            live.lend(env);
            let folder = match live.run.own_projects() {
                [only] => only.spec.folder.clone(),
                _ => live.run.root.clone(),
            };
            (id, live.run.spec.clone(), folder, live.run.spokesman())
        };
        if question.trim().is_empty() {
            return Err(Error::invalid("the question is empty"));
        }
        require_folder(&folder)?;
        let job = self.inspect(run)?;
        let agent = self.choose(&self.config()?, agent.as_deref(), &job.env().await).await?.id;
        let confinement = self.warden().confinement(Tier::ReadOnly).await?;
        let changes = job.current_changes(&job.root).await;

        let mut core = self.core.lock();
        if let Some(view) = core.sent_by(&command)? {
            return Ok(view);
        }
        let (view, open) = core.run_at(gate)?;
        let known =
            view.questions.map(|id| core.session(id).map(|live| &live.session)).transpose()?;
        let number = known.map_or(1, |session| session.next_number());
        let is_briefed = known.is_some_and(|session| session.has_heard_of(gate));
        let quoted = |(path, text, _)| format!("## {path}\n\n{}\n\n", fenced(text));
        let papers: String = core.run(run)?.run.papers().map(quoted).collect();
        let briefing =
            if is_briefed { String::new() } else { briefing(&view, &open, changes) + &papers };
        let is_the_runs = spec.agent.as_ref() == Some(&agent);
        let message = Message {
            number,
            agent,
            model,
            effort: spec.effort.clone().filter(|_| is_the_runs),
            tier: Tier::ReadOnly,
            prompt: format!("{briefing}{ASKS}\n\n{question}"),
            typed: Some(question),
            about: Some(gate),
            // Someone waits for the answer, so it is never parked.
            continuity: Continuity {
                failover: spec.continuity.failover.clone(),
                ..Continuity::default()
            },
            confinement,
            command: Some(command.clone()),
            ..Message::default()
        };
        let id = view.questions.unwrap_or_else(|| core.ledger.ids.next_session());
        if view.questions.is_some() {
            self.feed_session(&mut core, id, Input::Send(message), Some(&command))?;
        } else {
            let opening = Opening { folder, run: Some(run), parent: None, env: None };
            self.open_session(&mut core, id, opening, message)?;
        }
        core.session_view(id, Some(number))
    }

    /// Returns once no agent is answering about the run.
    pub(crate) async fn end_questions(self: Arc<Self>, run: RunId) {
        loop {
            let answering = {
                let core = self.core.lock();
                let mut sessions = core.sessions.values().map(|live| &live.session);
                sessions
                    .find(|it| {
                        it.run == Some(run) && it.message.about.is_some() && it.end.is_none()
                    })
                    .map(|session| session.id)
            };
            // An agent that only reads is no reason to keep a worktree, so one that cannot be stopped is left.
            let Some(id) = answering else { return };
            if self.interrupt(id).await.is_err() {
                return;
            }
        }
    }
}

impl Core {
    /// The run that has the gate open, and the gate.
    fn run_at(&mut self, gate: GateId) -> Result<(RunView, GateView)> {
        let owner = self.ledger.owner_of(gate)?;
        let run = match owner.parse() {
            Ok(session) => self.session(session)?.session.run,
            Err(_) => owner.parse().ok(),
        };
        let of_a_chat = || {
            Error::refused(format!("{gate} is not a gate of a run"))
                .hint("Send the question in its chat.")
        };
        let view = self.run_view(run.ok_or_else(of_a_chat)?)?;
        let open = view.gates.iter().find(|open| open.id == gate).cloned();
        let closed = || Error::refused(format!("{gate} has already been answered or withdrawn"));
        Ok((view, open.ok_or_else(closed)?))
    }
}

fn briefing(run: &RunView, gate: &GateView, changes: Result<Vec<(String, Changes)>>) -> String {
    let files = match changes {
        Ok(projects) => projects.iter().map(|(name, changes)| list_files(name, changes)).collect(),
        Err(error) => format!("They could not be listed: {error}"),
    };
    let mut evidence = format!("The work is {}.\n", run.verification);
    for project in &run.projects {
        for check in &project.evidence {
            evidence += &format!("- `{}` in {}: {}\n", check.command, project.name, check.status);
            evidence.extend(
                check.output.iter().map(|it| format!("{}\n", tail(it, OUTPUT_BYTES).trim_end())),
            );
        }
    }
    let bases = run
        .projects
        .iter()
        .filter_map(|it| Some(format!("{} lands on {}.\n", it.name, it.base.as_ref()?)));
    let step = gate.step.iter().map(|step| format!(", at the step {step}")).collect::<String>();
    let parts = [
        ("The task", run.task.clone()),
        (
            "The gate",
            format!(
                "{}{step}: {}\n{}",
                gate.kind,
                gate.title,
                gate.handover.as_ref().map_or(&gate.detail, |it| &it.note)
            ),
        ),
        ("Files changed", files),
        ("Evidence", evidence),
        ("Branches", bases.collect()),
    ];
    let section = |(title, text): (&str, String)| match text.trim() {
        "" => format!("## {title}\n\nNone.\n\n"),
        text => format!("## {title}\n\n{}\n\n", abridge(text, PART_BYTES)),
    };
    format!(
        "Work in this folder has stopped at a gate, and a person is reviewing it. You may read the files.\n\n{}",
        parts.map(section).concat()
    )
}

fn list_files(project: &str, changes: &Changes) -> String {
    let listed =
        changes.files.iter().map(|file| format!("- {project}{} ({})\n", file.path, file.kind));
    let more = changes.file_count.saturating_sub(changes.files.len());
    listed.chain((more > 0).then(|| format!("- and {more} more\n"))).collect()
}
