//! Lists of runs, agents and cleaned worktrees.

use flowsmith_protocol::{
    AgentView, Confinement, GateView, RunSummary, Timestamp, WorkState, method::Cleaned,
};

use super::{brief, duration, gate, run::status_tone, work::verification_tone};
use crate::ui::{Text, Tone};

pub fn runs(runs: &[RunSummary], gates: &[GateView], now: Timestamp) -> Text {
    let mut text = Text::default();
    if runs.is_empty() {
        text.put(
            Tone::Plain,
            "No runs yet. Start one with `flowsmith run TASK`, or try `flowsmith demo`.",
        )
        .end();
    }
    let row = |run: &RunSummary| {
        let names = run.repos.iter().filter_map(|repo| Some(repo.file_name()?.to_string_lossy()));
        vec![
            (Tone::Strong, run.id.to_string()),
            (status_tone(run.status), run.status.to_string()),
            (verification_tone(run.verification), run.verification.to_string()),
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
            (Tone::Plain, names.collect::<Vec<_>>().join(", ")),
            (Tone::Dim, format!("{} ago", duration(now.saturating_sub(run.started_at)))),
            (Tone::Plain, brief(if run.task.is_empty() { &run.workflow } else { &run.task })),
        ]
    };
    text.table("", &runs.iter().map(row).collect::<Vec<_>>());
    for open in gates {
        text.end();
        if let Some(owner) = open.run.map(String::from).or(open.session.map(String::from)) {
            text.put(Tone::Strong, format!("{owner}  "));
        }
        text.append(gate::with_commands(open));
    }
    text
}

pub fn agents(agents: &[AgentView]) -> Text {
    let row = |agent: &AgentView| {
        let (state, detail) = if agent.installed {
            let version = agent.version.clone().unwrap_or("installed".into());
            ((Tone::Good, version), agent.path.as_ref().map(|path| path.display().to_string()))
        } else {
            ((Tone::Dim, "not installed".into()), agent.install.clone())
        };
        let name = (Tone::Plain, agent.name.clone());
        vec![(Tone::Strong, agent.id.clone()), name, state, (Tone::Dim, detail.unwrap_or_default())]
    };
    let mut text = Text::default();
    text.table("", &agents.iter().map(row).collect::<Vec<_>>());
    text
}

pub fn cleaned(runs: &[Cleaned], dry_run: bool) -> Text {
    let mut text = Text::default();
    if runs.is_empty() {
        text.put(Tone::Plain, "Nothing is old enough to clean.").end();
    }
    for Cleaned { run, paths, kept } in runs {
        let words = match kept {
            Some(reason) => format!("{run}: kept: {reason}"),
            None if dry_run => format!("{run}: would remove"),
            None => format!("{run}: removed (`flowsmith undo {run}` brings it back)"),
        };
        text.put(Tone::Plain, words).end();
        for path in paths {
            text.put(Tone::Dim, format!("  {}", path.display())).end();
        }
    }
    text
}
