//! Turns finished work into trajectories.
//!
//! A run is noted as due in the transaction that ends or answers it, and its trajectories are read off its stored
//! history. So a restart loses none, and reading one again changes nothing.

use std::{collections::BTreeMap, sync::Arc};

use flowsmith_engine::run::{Event, Run};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::now;
use flowsmith_protocol::{
    Answer, CheckStatus, RunId, RunStatus, Tier, TurnStatus, TurnView, Verification, WorkState,
    method::{Standpoint, TaskRole, Trajectory},
};
use flowsmith_routing::Ending;

use super::read;
use crate::{
    daemon::{Daemon, inherit},
    ledger::Ledger,
    memory::Place,
};

/// The runs that are due, each with its count of events.
const DUE: &str = "routing/due";
/// Of one session. Earlier ones are left out of its cost.
const MAX_TURNS: usize = 500;
/// A shell's exit codes for a command that it cannot start.
const NOT_STARTED: [i32; 2] = [126, 127];

type Due = BTreeMap<u64, u64>;

/// A task that was finished in the user's own terminal.
pub(crate) struct Finished {
    /// The same one again replaces what was recorded.
    pub(crate) source: String,
    pub(crate) task: String,
    pub(crate) agent: String,
    pub(crate) model: Option<String>,
    pub(crate) verification: Verification,
    pub(crate) files: Vec<String>,
    pub(crate) usd: Option<f64>,
}

/// One agent's part in a task.
struct Part {
    source: String,
    agent: String,
    model: Option<String>,
    effort: Option<String>,
    ending: Ending,
    sent_back: u32,
    files: usize,
    usd: Option<f64>,
    duration_ms: Option<u64>,
}

fn is_sent_back(event: &Event) -> bool {
    matches!(event, Event::GateClosed { answer: Some(Answer::SendBack { .. }), .. })
}

/// Whether these events, which the run has just had, can change its outcome.
pub(crate) fn is_telling(run: &Run, events: &[Event]) -> bool {
    let is_news = |event: &Event| match event {
        Event::Ended | Event::Continued => true,
        Event::Settled { .. } => run.ended_at.is_some(),
        other => is_sent_back(other),
    };
    events.iter().any(is_news) && run.sessions().next().is_some()
}

impl Ledger {
    fn due(&self) -> Result<Due> {
        Ok(self.fact(DUE)?.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
    }

    /// The fact to store with a run's events.
    pub(crate) fn due_with(&self, run: &Run) -> Result<(String, Option<String>)> {
        let mut due = self.due()?;
        due.insert(run.id.0, run.seq);
        Ok((DUE.into(), Some(serde_json::to_string(&due).explained()?)))
    }

    /// One for each agent and model that had a turn.
    fn parts_in(&self, run: &Run) -> Result<Vec<Part>> {
        let (sent_back, is_approved) = self.load("run", run.id, |events| {
            Some(events.fold((0, false), |(count, is_approved), (_, event)| match event {
                Event::Approved { .. } => (count, true),
                event if is_sent_back(&event) => (count + 1, false),
                _ => (count, is_approved),
            }))
        })?;
        let mut teams = BTreeMap::<_, Vec<TurnView>>::new();
        for session in run.sessions() {
            for turn in self.turns(session, u32::MAX, MAX_TURNS)? {
                teams.entry((turn.agent.clone(), turn.model.clone())).or_default().push(turn);
            }
        }
        let view = run.view(Vec::new());
        let part = |((agent, model), mut turns): ((String, Option<String>), Vec<TurnView>)| {
            turns.retain(|turn| turn.started_at.is_some());
            turns.sort_by_key(|turn| (turn.started_at, turn.number));
            // The last one that ended: a send-back starts the next at once.
            let last =
                turns.iter().rfind(|turn| run.ended_at.is_some() || turn.ended_at.is_some())?;
            let entries = view.entrants.iter().filter(|it| it.agent == agent && it.model == model);
            let entrant = entries.max_by_key(|it| it.won);
            let is_own = |name: &String| entrant.is_none_or(|it| it.projects.contains(name));
            let projects = || view.projects.iter().filter(|it| is_own(&it.name));
            let mut checks = projects().flat_map(|project| &project.evidence);
            let was_broken = checks.all(|check| {
                check.status != CheckStatus::Failed
                    || check.fails_on_base == Some(true)
                    || check.exit_code.is_some_and(|code| NOT_STARTED.contains(&code))
            });
            // Checks say nothing of one that only read, and gates nothing of a race's losers.
            let has_written = turns.iter().any(|turn| turn.tier != Tier::ReadOnly);
            let is_judged = has_written && entrant.is_none_or(|it| it.won);
            let is_changed = |it: &flowsmith_engine::run::Project| it.tree != it.start_tree;
            let ending = Ending {
                verification: match entrant {
                    _ if !has_written || run.ended_at.is_none() => Verification::Unverified,
                    Some(entrant) if !entrant.won => entrant.verification,
                    _ => view.verification,
                },
                has_changes: run
                    .own_projects()
                    .iter()
                    .filter(|it| is_own(&it.spec.name))
                    .any(is_changed),
                was_broken,
                has_finished: last.status == TurnStatus::Done,
                fault: last.fault.as_ref().map(|fault| fault.kind),
                is_approved: is_judged && is_approved,
                is_aborted: view.status == RunStatus::Aborted,
                is_discarded: is_judged && view.work == WorkState::Discarded,
                is_undone: is_judged && projects().any(|project| project.undone.is_some()),
            };
            let time = |turn: &TurnView| Some(turn.ended_at?.saturating_sub(turn.started_at?));
            Some(Part {
                source: format!("{}/{agent}/{}", run.spec.key, model.as_deref().unwrap_or("")),
                agent,
                model,
                effort: last.effort.clone(),
                ending,
                sent_back: if is_judged { sent_back } else { 0 },
                files: projects().filter_map(|it| Some(it.changes.as_ref()?.file_count)).sum(),
                usd: turns.iter().filter_map(|turn| turn.usage.usd).reduce(|a, b| a + b),
                duration_ms: turns.iter().filter_map(time).reduce(u64::saturating_add),
            })
        };
        Ok(teams.into_iter().filter_map(part).collect())
    }
}

impl Daemon {
    pub(crate) async fn record_task(
        self: &Arc<Self>,
        at: &Standpoint,
        done: Finished,
    ) -> Result<()> {
        let Finished { source, task, agent, model, verification, files, usd } = done;
        let (ending, files) = (Ending::checked(verification, !files.is_empty()), files.len());
        let (effort, sent_back, duration_ms) = Default::default();
        let part =
            Part { source, agent, model, effort, ending, sent_back, files, usd, duration_ms };
        match self.routing_place(&at.folder, inherit(at.env.clone()).as_ref()).await? {
            Some(place) => self.record_parts(&place, &task, vec![part]).await,
            None => Ok(()),
        }
    }

    /// Returns once every run that was due has been learned from.
    pub(crate) async fn catch_up_on_runs(self: &Arc<Self>) {
        let _alone = self.routers.catching_up.lock().await;
        let done = self.core.lock().ledger.due().unwrap_or_default();
        if done.is_empty() {
            return;
        }
        let _working = self.workers.begin(flowsmith_protocol::method::WorkerId::Routing);
        for id in done.keys() {
            // A file or a setting that cannot be used says so to whoever next asks routing for something.
            let _ = self.record_run(RunId(*id)).await;
        }
        let mut core = self.core.lock();
        core.forget_idle();
        if let Ok(mut due) = core.ledger.due() {
            due.retain(|id, seq| done.get(id) != Some(seq));
            // If this fails they stay due, which does no harm.
            let _ = core.ledger.set_facts(vec![(DUE.into(), serde_json::to_string(&due).ok())]);
        }
    }

    async fn record_run(self: &Arc<Self>, id: RunId) -> Result<()> {
        let (run, env, parts) = {
            let mut core = self.core.lock();
            let live = core.run(id)?;
            let (run, env) = (live.run.clone(), live.env.clone().unwrap_or(self.env.clone()));
            let parts = core.ledger.parts_in(&run)?;
            (run, env, parts)
        };
        let Some(project) = run.projects.first() else { return Ok(()) };
        let place = self.require_routing_place(&project.spec.repo, Some(&env)).await?;
        let task =
            if run.spec.task.trim().is_empty() { &run.spec.plan.name } else { &run.spec.task };
        self.record_parts(&place, task, parts).await
    }

    async fn record_parts(
        self: &Arc<Self>,
        place: &Place,
        task: &str,
        all: Vec<Part>,
    ) -> Result<()> {
        let config = self.config()?;
        if !config.routing.learn || all.is_empty() || task.trim().is_empty() {
            return Ok(());
        }
        let task = read(task, self.embedder_if_here(&place.env).await).await?;
        let name = |text: String| text[..text.floor_char_boundary(400)].to_owned();
        let trajectory = |part: Part| {
            let ladder = self.ladder(&config, &part.agent);

            Trajectory {
                size: ladder.size_of(part.model.as_deref(), part.effort.as_deref()),
                source: name(part.source),
                task: task.text().into(),
                role: TaskRole::Coder,
                agent: name(part.agent),
                model: part.model.map(name),
                outcome: part.ending.outcome(),
                fault: part.ending.fault,
                sent_back: part.sent_back,
                files: part.files.try_into().unwrap_or(u32::MAX),
                usd: part.usd.filter(|usd| usd.is_finite() && *usd >= 0.0),
                duration_ms: part.duration_ms,
                at: now(),
            }
        };
        let (all, parts) =
            (Vec::from_iter(all.into_iter().map(trajectory)), config.routing.parts());
        let recording = self.change_learned(place, move |learned| {
            let role = learned.guess(&task, parts).role;
            all.into_iter().for_each(|it| learned.record(&task, Trajectory { role, ..it }, parts));
        });
        recording.await
    }
}
