//! Lists of runs, chats, agents and models.

use flowsmith_protocol::{
    ChatSummary, Confinement, GateKind, GateView, Isolation, ModelView, RunSummary, SessionView,
    Timestamp, Verification, WorkState,
    method::{AgentStatus, Models},
};

use super::{brief, duration, gate, run::status_tone, work::verification_tone};
use crate::{
    target::aimed,
    ui::{Text, Tone},
};

/// `sessions` has the queues of `chats`.
pub fn overview(
    runs: &[RunSummary],
    chats: &[ChatSummary],
    sessions: &[SessionView],
    gates: &[GateView],
    now: Timestamp,
) -> Text {
    let mut text = Text::default();
    if runs.is_empty() && chats.is_empty() {
        text.put(
            Tone::Plain,
            aimed("No runs yet. Start one with `flowsmith run TASK`, or try `flowsmith demo`."),
        )
        .end();
    }
    let row = |run: &RunSummary| {
        let names = run.repos.iter().filter_map(|repo| Some(repo.file_name()?.to_string_lossy()));
        let ribbon = run.ribbon.as_ref().filter(|it| Some(&it.stage) == run.step.as_ref());
        let stage = ribbon.map(|it| format!("{} {}/{}", it.stage, it.number, it.total));
        vec![
            (Tone::Strong, run.id.to_string()),
            (status_tone(run.status), run.status.to_string()),
            (verification_tone(run.verification), label(run, gates)),
            (
                Tone::Plain,
                if run.work == WorkState::Open { String::new() } else { run.work.to_string() },
            ),
            (
                Tone::Warn,
                if run.confinement == Confinement::Confined {
                    String::new()
                } else {
                    run.confinement.to_string()
                },
            ),
            (Tone::Plain, stage.unwrap_or_default()),
            (Tone::Plain, names.collect::<Vec<_>>().join(", ")),
            (Tone::Dim, format!("{} ago", duration(now.saturating_sub(run.started_at)))),
            (Tone::Plain, brief(if run.task.is_empty() { &run.workflow } else { &run.task })),
        ]
    };
    text.table("", &runs.iter().map(row).collect::<Vec<_>>());
    let row = |ChatSummary { id, status, agent, folder, title, .. }: &ChatSummary| {
        let queued = sessions.iter().find(|it| it.id == *id).map_or(0, |it| it.queued);
        vec![
            (Tone::Strong, id.to_string()),
            (Tone::Plain, status.to_string()),
            (Tone::Warn, if queued == 0 { String::new() } else { format!("{queued} queued") }),
            (Tone::Plain, agent.clone()),
            (Tone::Plain, folder.file_name().unwrap_or_default().to_string_lossy().into()),
            (Tone::Plain, brief(title)),
        ]
    };
    text.table("", &chats.iter().map(row).collect::<Vec<_>>());
    for open in gates {
        text.end();
        if let Some(owner) = open.run.map(String::from).or(open.session.map(String::from)) {
            text.put(Tone::Strong, format!("{owner}  "));
        }
        text.append(gate::with_commands(open, None));
    }
    text
}

/// A race has no work of its own before its pick, and most spells never have any.
fn label(run: &RunSummary, gates: &[GateView]) -> String {
    let is_idle = run.isolation == Isolation::None && run.size.files == 0;
    match run.verification {
        _ if gates.iter().any(|it| it.kind == GateKind::Race && it.run == Some(run.id)) => {
            "no winner yet".into()
        }
        Verification::Unverified if is_idle => String::new(),
        verification => verification.to_string(),
    }
}

pub fn agents(agents: &[AgentStatus]) -> Text {
    let row = |AgentStatus { view: agent, update, .. }: &AgentStatus| {
        let state =
            match (agent.installed, agent.version.clone().unwrap_or("installed".into()), update) {
                (false, ..) => (Tone::Dim, "not installed".into()),
                (true, version, Some(update)) => {
                    (Tone::Warn, format!("{version} ({update} is out)"))
                }
                (true, version, None) => (Tone::Good, version),
            };
        let path = agent.path.as_ref().map(|path| path.display().to_string());
        let (account, detail) = match agent.signed_in {
            _ if !agent.installed => ((Tone::Dim, ""), agent.install.clone()),
            Some(false) => ((Tone::Warn, "not signed in"), agent.sign_in.clone()),
            Some(true) => ((Tone::Good, "signed in"), path),
            None => ((Tone::Dim, ""), path),
        };
        vec![
            (Tone::Strong, agent.id.clone()),
            (Tone::Plain, agent.name.clone()),
            state,
            (account.0, account.1.into()),
            (Tone::Dim, detail.unwrap_or_default()),
        ]
    };
    let mut text = Text::default();
    text.table("", &agents.iter().map(row).collect::<Vec<_>>());
    for error in agents.iter().filter_map(|agent| agent.update_error.as_ref()) {
        text.append(super::warning(error));
    }
    text
}

pub fn models(Models { agent, models, added, fault }: &Models) -> Text {
    let row = |model: &ModelView| {
        let mark = if added.contains(&model.id) {
            "added"
        } else if model.is_default {
            "default"
        } else {
            ""
        };
        let name = if model.name == model.id { String::new() } else { brief(&model.name) };
        vec![
            (Tone::Strong, model.id.clone()),
            (Tone::Plain, name),
            (Tone::Good, mark.into()),
            (Tone::Dim, model.efforts.join(" ")),
        ]
    };
    let mut text = Text::default();
    if models.is_empty() && fault.is_none() {
        text.put(
            Tone::Plain,
            format!("{agent} lists no models. `--model` takes any that it knows."),
        )
        .end();
    }
    text.table("", &models.iter().map(row).collect::<Vec<_>>());
    text
}
