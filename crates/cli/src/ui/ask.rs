//! Asks a gate in place and sends the answer.

use flowsmith_protocol::{
    Answer, GateKind, GateView, RunView, StageView, StepStatus,
    method::{Control, GateAnswer, RunControl, RunDocument, SessionTurns},
    rpc::{Error, Reason},
};

use super::{
    Text, Tone,
    decisions::Decisions,
    handover,
    keyboard::require_whole,
    offers::{Pick, menu, parse},
};
use crate::{
    Result,
    client::Watch,
    commands::{chat, diff},
    context::{Context, command_id, environment},
    render,
};

pub enum Asked {
    /// By us or by someone else.
    Closed,
    /// The person left it open.
    Left,
}

/// A pick, with all that had to be typed for it.
enum Deed {
    Answer(Answer),
    Control(Control),
    Edit,
    Read,
    Ask(String),
    /// Of this entrant, in a race.
    Diff(Option<String>),
    Leave,
}

/// Asks until the gate closes or the person leaves. Keeps `view` current meanwhile; `gates` lists a view's open ones.
pub async fn gate<V: Send + 'static>(
    cx: &mut Context<'_>,
    gate: &GateView,
    run: Option<&RunView>,
    (watch, view): (&mut Watch<V>, &mut V),
    gates: fn(&V) -> &[GateView],
) -> Result<Asked> {
    cx.keyboard.forget().await;
    let mut decisions = run.and_then(|run| Decisions::of(gate, run));
    let opening =
        decisions.as_ref().map_or_else(|| render::gate::with_work(gate, run), Decisions::opening);
    cx.out.tell(Text::default().end().append(opening));
    loop {
        let closed = async {
            while gates(view).iter().any(|open| open.id == gate.id) {
                *view = watch.next().await?;
            }
            Ok(())
        };
        let out = cx.out;
        let deed = tokio::select! {
            deed = choose(cx, gate, run, decisions.as_mut()) => deed,
            closed = closed => {
                if out.can_draw {
                    console::Term::stderr().clear_line().ok();
                } else {
                    out.tell(Text::default().end());
                }
                let () = (closed as Result<()>)?;
                out.tell(&Text::of(Tone::Dim, format!("{} was answered or closed elsewhere.", gate.id)));
                return Ok(Asked::Closed);
            }
        };
        match carry_out(cx, gate, run, deed).await {
            Ok(Some(asked)) => return Ok(asked),
            Ok(None) => {}
            Err(error) => {
                out.tell(&render::error(&error));
                if error.data.reason == Reason::Voided {
                    return Ok(Asked::Closed);
                }
            }
        }
    }
}

/// `None` while the gate is still to be asked.
async fn carry_out(
    cx: &mut Context<'_>,
    gate: &GateView,
    run: Option<&RunView>,
    deed: Deed,
) -> Result<Option<Asked>> {
    let (out, command, env) = (cx.out, command_id(), environment());
    match (deed, run) {
        (Deed::Leave, _) => return Ok(Some(Asked::Left)),
        (Deed::Answer(answer), _) => {
            cx.daemon.call(&GateAnswer { command, gate: gate.id, answer, env }).await?;
            return Ok(Some(Asked::Closed));
        }
        (Deed::Control(action), Some(run)) => {
            let run = cx.daemon.call(&RunControl { command, run: run.id, action, env }).await?;
            return Ok(run.gates.iter().all(|open| open.id != gate.id).then_some(Asked::Closed));
        }
        (Deed::Edit, Some(run)) => {
            // A document that was edited meanwhile gives other briefs.
            let is_ours = |open: &GateView| open.id == gate.id;
            let now = crate::commands::stage::gate_of(cx, run.id, "such gate", is_ours).await?;
            handover::edit_and_send(cx, gate.id, *now.handover.unwrap_or_default(), false).await?;
            return Ok(Some(Asked::Closed));
        }
        (Deed::Read, Some(run)) => out.tell(&reading(cx, gate, run).await?),
        (Deed::Ask(question), _) => drop(Box::pin(chat::ask(cx, gate.id, question)).await?),
        (Deed::Diff(entrant), _) => {
            if let Some(run) = gate.run {
                diff::pages(cx, run, entrant, |text| out.tell(text)).await?;
            }
        }
        (Deed::Control(_) | Deed::Edit | Deed::Read, None) => {}
    }
    Ok(None)
}

async fn choose(
    cx: &mut Context<'_>,
    gate: &GateView,
    run: Option<&RunView>,
    mut decisions: Option<&mut Decisions<'_>>,
) -> Deed {
    loop {
        cx.out.tell(&decisions.as_mut().map_or_else(|| menu(gate, run), |it| it.menu()));
        let Some(typed) = cx.keyboard.read(cx.out, &format!("{}>", gate.id)).await else {
            return Deed::Leave;
        };
        if let Some(pick) =
            decisions.as_mut().map_or_else(|| parse(gate, run, &typed), |it| it.take(&typed))
            && let Some(deed) = complete(cx, gate, run, pick).await
        {
            return deed;
        }
    }
}

/// Asks for what the pick lacks. `None` if the person does not give it.
async fn complete(
    cx: &mut Context<'_>,
    gate: &GateView,
    run: Option<&RunView>,
    pick: Pick,
) -> Option<Deed> {
    Some(match pick {
        Pick::Answer(answer) => Deed::Answer(answer),
        Pick::Edit => Deed::Edit,
        Pick::Read => Deed::Read,
        Pick::Leave => Deed::Leave,
        Pick::Ask => Deed::Ask(words(cx, "Your question:").await??),
        Pick::SendBack => {
            Deed::Answer(Answer::SendBack { message: words(cx, "Tell the agent:").await?? })
        }
        Pick::Diff if gate.kind == GateKind::Race => {
            let prompt = "Whose? A rank or a name, or Enter for the first:";
            Deed::Diff(Some(words(cx, prompt).await?.unwrap_or("1".into())))
        }
        Pick::Diff => Deed::Diff(None),
        Pick::Say => {
            let workers = stage_at(gate, run?)?.workers.iter();
            let lanes: Vec<_> = workers.filter_map(|worker| worker.lane.as_deref()).collect();
            let lane = if gate.lane.is_none() && lanes.len() > 1 {
                words(cx, &format!("To whom? {}, or Enter for all:", lanes.join(", "))).await?
            } else {
                gate.lane.clone()
            };
            Deed::Control(Control::Say { message: words(cx, "Your follow-up:").await??, lane })
        }
        Pick::Fix => {
            let typed = words(cx, "Which numbers? Enter for those that must be fixed:").await?;
            let numbers =
                typed.iter().flat_map(|it| it.split([' ', ','])).filter(|it| !it.is_empty());
            let Ok(findings) = numbers.map(str::parse).collect() else {
                cx.out.tell(&render::problem("a finding goes by its number", None));
                return None;
            };
            let message = words(cx, "Tell the agent more, or just Enter:").await?;
            Deed::Control(Control::Fix { findings, message })
        }
        Pick::RollBack => {
            let has_run =
                |it: &&StageView| !matches!(it.status, StepStatus::Pending | StepStatus::Stale);
            let ids: Vec<_> = run?.stages.iter().filter(has_run).map(|it| &*it.info.id).collect();
            let step = words(cx, &format!("To which stage? {}:", ids.join(", "))).await??;
            let message = words(cx, "Tell the agent why, or just Enter:").await?;
            Deed::Control(Control::Rewind { step, message })
        }
    })
}

/// `None` after Ctrl-D, and `Some(None)` for an empty line.
async fn words(cx: &mut Context<'_>, prompt: &str) -> Option<Option<String>> {
    loop {
        let typed = cx.keyboard.read(cx.out, prompt).await?;
        match require_whole(&typed) {
            Ok(()) => return Some(Some(typed).filter(|typed| !typed.is_empty())),
            Err(error) => cx.out.tell(&render::error(&error)),
        }
    }
}

fn stage_at<'a>(gate: &GateView, run: &'a RunView) -> Option<&'a StageView> {
    run.stages.iter().find(|stage| Some(&stage.info.id) == gate.step.as_ref())
}

/// In full, what the gate is about: a review's report, a stage's documents, or else its agents' last replies.
async fn reading(cx: &mut Context<'_>, gate: &GateView, run: &RunView) -> Result<Text> {
    if let Some(review) = render::gate::review_at(gate, run) {
        return Ok(render::review::whole(review));
    }
    let stage = stage_at(gate, run).ok_or_else(|| Error::refused("there is nothing to read"))?;
    let mut text = Text::default();
    for document in &run.documents {
        if document.stage == stage.info.id || (document.contract && gate.kind == GateKind::Doubt) {
            let whole =
                cx.daemon.call(&RunDocument { run: run.id, path: document.path.clone() }).await?;
            text.put(Tone::Strong, &document.path).end().block("│ ", Tone::Plain, &whole);
        }
    }
    let has_documents = stage.info.document.is_some() && gate.kind == GateKind::Stage;
    for worker in stage.workers.iter().filter(|it| gate.lane.is_none() || it.lane == gate.lane) {
        let Some(session) = worker.session.filter(|_| !has_documents) else { continue };
        for turn in cx.daemon.call(&SessionTurns { session, before: None, limit: 1 }).await? {
            let name = render::step_name(&worker.agent, worker.lane.as_deref());
            text.put(Tone::Strong, name).end().block("│ ", Tone::Plain, &turn.text);
        }
    }
    Ok(text)
}
