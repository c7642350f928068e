//! Queues what sessions and runs show, behind their work. A failure here loses a moment, and nothing else.

use std::sync::Arc;

use flowsmith_engine::{
    digest,
    run::{Moment, Run, Sign},
    session::{Event, Input, Session},
};
use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_home::Paths;
use flowsmith_host::{Env, now};
use flowsmith_memory::{
    Scene,
    notice::{Mend, Mending, is_correction},
};
use flowsmith_protocol::{
    Answer, GateKind, Item, SessionId, TurnView,
    method::{NoticedKind, Standpoint},
};

use super::{
    quoted,
    site::Site,
    transcript::{deeds, told},
};
use crate::{daemon::Daemon, runs::LiveRun, sessions::LiveSession};

/// A failure may lie so many turns back, counting the one that mends it.
pub(crate) const TURNS_READ: usize = 3;
const MAX_MENDS_IN_A_TURN: usize = 3;
const TASK_BYTES: usize = 500;
/// Of each other part of a moment.
const PART_BYTES: usize = 1_200;

/// A moment on its way to the queue.
pub(crate) struct Found {
    source: String,
    kind: NoticedKind,
    text: String,
}

impl Found {
    /// `parts` have a heading each. Those with no text are left out.
    fn new(source: String, kind: NoticedKind, task: &str, parts: &[(&str, &str)]) -> Self {
        let parts = parts.iter().map(|(heading, text)| (*heading, quoted(text, PART_BYTES)));
        let parts = parts.chain([("The task", quoted(task, TASK_BYTES))]);
        let said = parts.filter(|(_, text)| !text.is_empty());
        let lines: Vec<_> = said.map(|(heading, text)| format!("{heading}: {text}")).collect();
        Self { source, kind, text: lines.join("\n") }
    }
}

/// A request that a person is about to deny with a reason. Ask before the input is decided.
pub(crate) fn denial(session: &Session, input: &Input) -> Option<Found> {
    let Input::Answer(id, Answer::SendBack { message }) = input else { return None };
    let gate =
        session.gates().into_iter().find(|it| it.id == *id && it.kind == GateKind::Permission)?;
    let (source, turn) = (format!("{id}@{}", now()), &session.message);
    let parts = [("The person denied a request, saying", &**message), ("The request", &gate.title)];
    (!message.trim().is_empty() && !turn.meditates).then(|| {
        Found::new(
            source,
            NoticedKind::Correction,
            turn.typed.as_ref().unwrap_or(&turn.prompt),
            &parts,
        )
    })
}

impl Daemon {
    /// Call it once the events of a decision are committed.
    pub(crate) fn notice_in_session(
        self: &Arc<Self>,
        live: &LiveSession,
        events: &[Event],
        denial: Option<Found>,
    ) {
        let (session, id) = (&live.session, live.session.id);
        let has_ended = events.iter().any(|event| matches!(event, Event::Ended { .. }));
        if session.message.meditates || (!has_ended && denial.is_none()) {
            return;
        }
        let ended = session.turns_moved_by(events).into_iter().find(|turn| turn.ended_at.is_some());
        let (daemon, is_chat, env) = (self.clone(), session.is_chat(), live.env.clone());
        self.behind(async move {
            let mut found = Vec::from_iter(denial);
            if let Some(turn) = ended {
                let turns = daemon.core.lock().ledger.turns(id, turn.number + 1, TURNS_READ)?;
                let daemon = daemon.clone();
                found.extend(blocking(move || in_turn(&daemon.paths, id, is_chat, &turns)).await?);
            }
            if found.is_empty() && !(is_chat && daemon.config()?.memory.meditate) {
                return Ok(());
            }
            let sites = daemon.sites_of(id, env).await?;
            for found in found {
                daemon.enqueue(Site::likeliest(&sites, &found.text)?, Some(id), found).await?;
            }
            if is_chat && has_ended {
                daemon.meditate_if_due(sites).await?;
            }
            Ok(())
        });
    }

    /// `moments` are those of an input that has been accepted and committed.
    pub(crate) fn notice_in_run(
        self: &Arc<Self>,
        live: &LiveRun,
        moments: Vec<Moment>,
        has_ended: bool,
    ) {
        if moments.is_empty() && !has_ended {
            return;
        }
        let (daemon, mut sites) = (self.clone(), Site::of_run(&live.run, live.env.as_ref()));
        let Run { seq, spec, .. } = &live.run;
        let (seq, spec, own) = (*seq, spec.clone(), live.run.own_projects().len());
        self.behind(async move {
            for Moment { sign, projects, reply } in moments {
                let Some((session, reply)) = reply else { continue };
                let (kind, event, mut parts) = match &sign {
                    Sign::Said(text) if !is_correction(text, &reply) => continue,
                    Sign::SentBack(text) if text.trim().is_empty() => continue,
                    Sign::Said(text) | Sign::SentBack(text) => {
                        let said = ("The person sent the work back, saying", &**text);
                        (NoticedKind::Correction, seq.to_string(), vec![said])
                    }
                    Sign::Mended { command, output } => {
                        let parts = vec![
                            ("A check failed, and passed after changes", &**command),
                            ("It had printed", output),
                        ];
                        (NoticedKind::Mended, digest([command.clone()]), parts)
                    }
                };
                parts.push(("The agent's last reply", &reply));
                for project in projects {
                    let found =
                        Found::new(format!("{}/{event}", spec.key), kind, &spec.task, &parts);
                    daemon.enqueue(&sites[project], Some(session), found).await?;
                }
            }
            if has_ended {
                sites.truncate(own);
                daemon.meditate_if_due(sites).await?;
            }
            Ok(())
        });
    }

    /// For a session in the user's own terminal.
    pub(crate) async fn notice_outside(
        self: &Arc<Self>,
        at: &Standpoint,
        env: Option<Env>,
        found: Vec<Found>,
        has_ended: bool,
    ) -> Result<()> {
        let site = Site::new(at.folder.clone(), env);
        for found in found {
            self.enqueue(&site, None, found).await?;
        }
        if has_ended { self.meditate_if_due(vec![site]).await } else { Ok(()) }
    }

    async fn enqueue(
        self: &Arc<Self>,
        site: &Site,
        session: Option<SessionId>,
        found: Found,
    ) -> Result<()> {
        let pin = serde_json::to_value(self.pin_site(site).await?).explained()?;
        let scene = Scene {
            text: found.text,
            session,
            run: site.run,
            folder: Some(site.folder.clone()),
            pin,
        };
        let Some(memory) = self.memory_at(&site.standpoint()).await? else { return Ok(()) };
        memory.with(move |memory| memory.notice(&found.source, found.kind, now(), scene)).await
    }
}

/// A turn, as noticing reads it.
pub(crate) struct Exchange {
    /// Names it among all turns.
    pub(crate) source: String,
    pub(crate) message: String,
    pub(crate) deeds: Vec<Item>,
}

/// It blocks.
fn in_turn(paths: &Paths, id: SessionId, is_chat: bool, turns: &[TurnView]) -> Result<Vec<Found>> {
    let read = |turn: &TurnView| {
        let source = format!("{id}/{}@{}", turn.number, turn.started_at.unwrap_or(0));
        Ok(Exchange { source, message: turn.message.clone(), deeds: deeds(paths, turn.log)? })
    };
    let turns = turns.iter().map(read).collect::<Result<Vec<_>>>()?;
    Ok(found_in(&turns.iter().collect::<Vec<_>>(), is_chat))
}

/// What the first of `turns`, which come newest first, shows.
pub(crate) fn found_in(turns: &[&Exchange], is_chat: bool) -> Vec<Found> {
    let Some((turn, earlier)) = turns.split_first() else { return Vec::new() };
    let source = |what: &str| format!("{}/{what}", turn.source);
    let (own, mut mending) = (&turn.deeds, Mending::default());
    for turn in earlier.iter().rev() {
        mends(&mut mending, &turn.deeds);
    }
    let mut found = Vec::new();
    if let Some(last) = earlier.first().filter(|_| is_chat)
        && is_correction(&turn.message, last_words(&last.deeds))
    {
        let parts = [
            ("The person put the agent right, saying", &*turn.message),
            ("Before that", &told(&last.deeds)),
            ("After that", &told(own)),
        ];
        found.push(Found::new(source("said"), NoticedKind::Correction, &last.message, &parts));
    }
    for Mend { failed, output, deeds, passed } in
        mends(&mut mending, own).iter().take(MAX_MENDS_IN_A_TURN)
    {
        let commands = format!("{failed}\nIt passed as: {passed}");
        let parts = [
            ("A command failed", &*commands),
            ("It had printed", output),
            ("Done in between", &deeds.join("; ")),
            ("The agent's reply", last_words(own)),
        ];
        let source = source(&digest([failed.clone()]));
        found.push(Found::new(source, NoticedKind::Mended, &turn.message, &parts));
    }
    found
}

fn mends(mending: &mut Mending, deeds: &[Item]) -> Vec<Mend> {
    let see = |deed: &Item| if let Item::Tool(call) = deed { mending.see(call) } else { None };
    deeds.iter().filter_map(see).collect()
}

fn last_words(deeds: &[Item]) -> &str {
    let said = deeds
        .iter()
        .rev()
        .find_map(|it| if let Item::Text { text } = it { Some(&**text) } else { None });
    said.unwrap_or_default()
}
