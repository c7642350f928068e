//! Runs one leg of a turn: one prompt to one agent, and the tool calls that it leaves open.

use std::{sync::Arc, time::Duration};

use flowsmith_agents::Mcp;
use flowsmith_credentials::{Redactor, Transcript};
use flowsmith_driver::{Control, Turn, Update};
use flowsmith_engine::session::{Input, Leg};
use flowsmith_failure::{Explained, Result};
use flowsmith_host::Confined;
use flowsmith_protocol::{
    Fault, FaultKind, Item, NativeSession, SessionId, Tier, ToolStatus, TurnEnd, TurnOutcome,
    rpc::Error,
};
use flowsmith_sandbox::{Cell, denial, expand, is_refusal};
use flowsmith_tools::{ORCHESTRATOR, grant_guide, table::offered};
use tokio::sync::mpsc;

use super::setting::Setting;
use crate::{
    auth::{Principal, TOKEN_VARIABLE},
    daemon::Daemon,
    logs::LogWriter,
    tools::{self, Errands},
};

/// Batches of updates that may wait for the log. When they are full, the agent waits.
const UPDATES_QUEUED: usize = 8;
/// An agent whose context is too full is stopped when a tool call ends, or when it has been quiet for this long. One
/// that is giving its answer is let finish.
const QUIET: Duration = Duration::from_secs(5);

impl Daemon {
    pub(super) fn lead(
        self: Arc<Self>,
        id: SessionId,
        controls: mpsc::UnboundedReceiver<Control>,
        errands: Arc<Errands>,
    ) -> impl Future<Output = ()> + Send {
        // Boxed, since feeding the session can start the next leg.
        let leg: futures_util::future::BoxFuture<'static, ()> = Box::pin(async move {
            let input = self.run_leg(id, controls, &errands).await.unwrap_or_else(|error| {
                let fault =
                    Fault { hint: error.data.hint, ..Fault::new(FaultKind::Other, error.message) };
                Input::Ended(TurnEnd::bare(TurnOutcome::Failed { fault }))
            });
            errands.abandon().await;
            self.insist(id, input).await;
            self.core.lock().forget_idle();
        });
        leg
    }

    async fn run_leg(
        self: &Arc<Self>,
        id: SessionId,
        controls: mpsc::UnboundedReceiver<Control>,
        errands: &Arc<Errands>,
    ) -> Result<Input> {
        let setting = self.setting(id).await?;
        let leg = setting.session.leg().ok_or_else(|| Error::failed("the turn has ended"))?;
        let recalled = setting.recall(&leg, self.config()?.memory.recall).await;
        let (turn, token) = setting.turn(&leg, recalled.passage.clone()).await?;
        let mut log = self.transcript(id)?;
        let redactor = match &setting.job {
            Some(job) => job.redactor().await?,
            None => Redactor::default(),
        };
        let told = turn
            .summary
            .as_ref()
            .filter(|_| turn.native.is_none())
            .map(|summary| format!("{summary}\n\n"));
        let prompt = Item::Prompt { text: told.unwrap_or_default() + &turn.prompt };
        // Tokens are not spent on a leg that could leave no trace.
        let notice = leg.notice.map(|text| Item::Notice { text });
        let route = self.untold_route(&setting.session).map(|text| Item::Notice { text });
        log.items(&Vec::from_iter(
            [route, notice, recalled.item.clone(), Some(prompt)].into_iter().flatten(),
        ))?;

        // What cannot write spoils no check that runs beside it.
        let may_write = leg.tier != Tier::ReadOnly || turn.confined.is_none();
        let _editing = may_write.then(|| self.folders.edit(&turn.cwd));
        let _grant = self
            .tokens
            .grant(token, Principal::Agent { run: setting.session.run, session: Some(id) });
        let (keeps_warm, (sender, updates)) = (turn.keep_warm, mpsc::channel(UPDATES_QUEUED));
        let confined = turn.confined.clone();
        let mut listener = Listener {
            setting: &setting,
            log,
            transcript: Transcript::new(&redactor),
            confined: turn.confined.clone(),
            tier: leg.tier,
            errands,
            native: leg.native,
            is_work: leg.is_work,
            is_too_full: false,
            has_stopped_it: false,
        };
        let (end, ()) =
            tokio::join!(self.driver.turn(turn, sender, controls), listener.listen(updates));
        let mut end = redactor.fields(end);
        // After a failure the agent may not have seen its prompt.
        if let Some(native) = &listener.native
            && !matches!(end.outcome, TurnOutcome::Failed { .. })
        {
            setting.note_recalled(&recalled, native);
        }
        if !keeps_warm {
            flowsmith_sandbox::release(&self.paths, &id.to_string());
        }
        if let (TurnOutcome::Failed { fault }, Some(confined)) = (&mut end.outcome, &confined)
            && is_refusal(confined, &fault.message)
            && matches!(fault.kind, FaultKind::Exited | FaultKind::Other)
        {
            fault.hint = Some(format!(
                "Flowsmith's sandbox may have stopped it. List the folders that it keeps its state in under `agents.{}.state` in {}.",
                setting.session.message.agent,
                self.paths.config().display()
            ));
        }
        if end.outcome == TurnOutcome::Interrupted
            && listener.has_stopped_it
            && !errands.stop.is_cancelled()
        {
            return Ok(Input::Filled(end));
        }
        if end.outcome != TurnOutcome::Done || !leg.is_work {
            return Ok(Input::Ended(end));
        }
        tools::call_by_text(self, id, errands, &mut end.text);
        Ok(
            match errands
                .stop
                .run_until_cancelled(errands.results())
                .await
                .filter(|_| !errands.stop.is_cancelled())
            {
                Some(Some(results)) => Input::Followed { end, results },
                Some(None) => Input::Ended(end),
                None => Input::Ended(TurnEnd { outcome: TurnOutcome::Interrupted, ..end }),
            },
        )
    }
}

impl Setting {
    /// What the driver needs, and the agent's token.
    async fn turn(&self, leg: &Leg, recalled: Option<String>) -> Result<(Turn, String)> {
        let (daemon, session, message) = (&self.daemon, &self.session, &self.session.message);
        let config = daemon.config()?;
        let agent = config.spec(&message.agent)?;
        daemon.driver.set_limits(config.warm.max, config.warm.idle.0);
        let env = daemon.env_for(&agent, &self.env).await;
        let (mut work, mut extra_env) = self.work(leg.tier);
        let skills = self.skills(&self.env).await?;
        let readable: Vec<_> =
            skills.iter().filter_map(|skill| Some(skill.asset.path.parent()?.into())).collect();
        work.veiled = self.other_skills(&readable, &env).await?;
        work.state = config.state_of(&agent.id).iter().map(|path| expand(path, &env)).collect();
        work.state
            .iter()
            .filter(|path| !path.exists())
            .try_for_each(|path| std::fs::create_dir_all(path).cannot("make", path))?;
        std::fs::create_dir_all(self.artifacts()).cannot("make", &self.artifacts())?;
        let Cell { confined, variables } =
            daemon.warden().confine(&work, message.confinement, &env).await?;
        extra_env.extend(variables);

        // No process may outlive a step's attempt. A warm one keeps its environment, so a chat has one token, which
        // holds only while a leg runs.
        let keep_warm = session.is_chat();
        let token = flowsmith_engine::digest([
            daemon.secret.clone(),
            session.id.to_string(),
            if keep_warm { 0 } else { session.epoch }.to_string(),
        ]);
        extra_env.push((TOKEN_VARIABLE.into(), token.as_str().into()));
        let names = offered(session).map(|tool| tool.name.into()).collect();
        let has_tools = !message.meditates;
        let mcp = (agent.has_mcp() && has_tools).then(|| Mcp {
            url: format!("{}/mcp", daemon.url),
            token: token.clone(),
            tools: names,
            text_guide: tools::text_guide(session),
        });
        let guides = [
            recalled,
            (has_tools && mcp.is_none() && leg.native.is_none())
                .then(|| tools::text_guide(session)),
            message.tools.as_deref().filter(|_| leg.has_message).map(grant_guide),
            (message.orchestrates && leg.has_message).then(|| ORCHESTRATOR.into()),
        ];
        let surroundings = self.surroundings(leg.native.is_none() && session.has_past()).await;
        let opening: Vec<_> = skills
            .iter()
            .map(|skill| skill.prompt.clone())
            .chain(session.briefing(&surroundings))
            .collect();
        let turn = Turn {
            session: session.id,
            model: message.model.clone(),
            effort: message.effort.clone(),
            tier: leg.tier,
            unasked: confined.is_some() && leg.tier == Tier::WorkspaceWrite && !config.sandbox.ask,
            sub_agents: !message.orchestrates,
            granted: message.tools.clone(),
            writes: message.writes.clone(),
            readable,
            cwd: session.folder.clone(),
            prompt: [leg.prompt.clone()]
                .into_iter()
                .chain(guides.into_iter().flatten())
                .collect::<Vec<_>>()
                .join("\n\n"),
            attachments: if leg.has_message { message.attachments.clone() } else { Vec::new() },
            native: leg.native.clone(),
            summary: (!opening.is_empty()).then(|| opening.join("\n\n")),
            stall: config.stall(),
            agent,
            confined,
            mcp,
            env,
            extra_env,
            keep_warm,
        };
        Ok((turn, token))
    }
}

/// Records what the driver reports.
struct Listener<'a> {
    setting: &'a Setting,
    log: LogWriter,
    transcript: Transcript,
    /// Until a denial has been explained.
    confined: Option<Confined>,
    tier: Tier,
    errands: &'a Errands,
    /// The agent's own conversation.
    native: Option<NativeSession>,
    is_work: bool,
    is_too_full: bool,
    has_stopped_it: bool,
}

impl Listener<'_> {
    async fn listen(&mut self, mut updates: mpsc::Receiver<Update>) {
        let (daemon, id) = (&self.setting.daemon, self.setting.session.id);
        // A command that is running is not cut off, however quiet it is.
        let mut is_in_tool = false;
        loop {
            let update = tokio::select! {
                update = updates.recv() => update,
                () = tokio::time::sleep(QUIET), if self.is_too_full && !self.has_stopped_it && !is_in_tool => {
                    self.stop_if_too_full();
                    continue;
                }
            };
            match update {
                None => {
                    let rest = Vec::from_iter(self.transcript.rest());
                    return self.write(&rest).await;
                }
                Some(Update::Items(items)) => {
                    let status = items.iter().rev().find_map(|item| {
                        if let Item::Tool(call) = item { Some(call.status) } else { None }
                    });
                    self.record(items).await;
                    is_in_tool = status.map_or(is_in_tool, |status| status == ToolStatus::Running);
                    if status.is_some() && !is_in_tool {
                        self.stop_if_too_full();
                    }
                }
                Some(Update::Context(fill)) => {
                    self.is_too_full = self.is_work && self.setting.session.is_too_full(Some(fill));
                    if let Some(live) = daemon.core.lock().sessions.get_mut(&id) {
                        live.note_fill(fill);
                    }
                }
                Some(Update::OpenSteps(steps)) => daemon.insist(id, Input::Planned(steps)).await,
                Some(Update::Quota(windows)) => {
                    daemon.note_quota(&self.setting.session.message.agent, windows)
                }
                Some(Update::Native(native)) => {
                    self.native = Some(native.clone());
                    daemon.insist(id, Input::Identified(native)).await
                }
                Some(Update::Asked { key, ask }) => {
                    let ask = self.transcript.redactor().fields(ask);
                    daemon.insist(id, Input::Asked { key, ask }).await
                }
                Some(Update::Withdrawn { key }) => {
                    daemon.insist(id, Input::Withdrawn { key }).await
                }
            }
        }
    }

    async fn record(&mut self, mut items: Vec<Item>) {
        let mut outputs = items
            .iter()
            .filter_map(|item| if let Item::Tool(call) = item { Some(&call.output) } else { None });
        if let Some(advice) = self
            .confined
            .as_ref()
            .and_then(|confined| outputs.find_map(|output| denial(confined, self.tier, output)))
        {
            self.confined = None;
            items.push(Item::Notice { text: advice.into() });
        }
        let items = self.transcript.pass(items);
        self.write(&items).await;
    }

    async fn write(&mut self, items: &[Item]) {
        while !items.is_empty()
            && let Err(error) = self.log.items(items)
        {
            self.setting.daemon.wait_for_room(self.setting.session.id, error).await;
        }
    }

    fn stop_if_too_full(&mut self) {
        let mut core = self.setting.daemon.core.lock();
        let Ok(live) = core.session(self.setting.session.id) else { return };
        let is_free = self.errands.is_idle() && live.session.gates().is_empty();
        if let Some(task) = live.task.as_ref().filter(|_| self.is_too_full && is_free) {
            self.has_stopped_it = task.controls.send(Control::Interrupt).is_ok();
        }
    }
}
