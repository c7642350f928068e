//! `demo`: has the daemon start its demo, and follows the run.

use flowsmith_protocol::{WorkState, method::DemoStart};

use crate::{
    Exit, Result,
    context::{Context, command_id, environment},
    follow::{self, Gates, follow},
    render,
    ui::{Text, Tone},
};

pub async fn demo(cx: &mut Context<'_>, yes: bool) -> Result<Exit> {
    let started = cx.daemon.call(&DemoStart { command: command_id(), env: environment() }).await?;
    let mut intro = Text::of(
        Tone::Strong,
        "The agent in this demo is scripted: no model and no account are used.",
    );
    intro.put(Tone::Plain, "The worktree, the checks, the gate and the merge are real.").end();
    cx.out.tell(&intro);
    let id = started.id;
    let mut text = Text::default();
    text.end().put(Tone::Dim, "Task      ").put(Tone::Plain, &started.task).end();
    cx.out.progress(text.end().put(Tone::Strong, format!("Started run {id}")).end());

    let run = follow(cx, id, if yes { Gates::Approve } else { Gates::Ask }).await?;
    let merged = run.as_ref().filter(|run| run.work == WorkState::Merged);
    if let Some(project) = merged.and_then(|run| run.projects.first()) {
        let (mut text, repo) = (Text::default(), project.repo.display());
        text.end().put(Tone::Plain, format!("The merged work is in {repo}. To try next:")).end();
        cx.out.progress(text.append(render::commands([
            (format!("logs {id}"), "read the failed check and what the agent was told"),
            ("agents".into(), "see which real agents you have"),
            ("run \"TASK\"".into(), "do the same in a repository of your own"),
        ])));
    }
    Ok(follow::exit(run.as_ref()))
}
