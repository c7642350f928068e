//! Spells, for an agent that a person runs by themselves. It can write one, so it casts none that reaches far unasked.

use std::{sync::Arc, time::Duration};

use flowsmith_failure::Result;
use flowsmith_protocol::{
    Confinement, Item, RunId, RunStatus, Tier,
    method::{LogRead, RunRequest, RunStart, SPELL, SpellList, Standpoint, typed_args},
    rpc::Error,
};
use flowsmith_sandbox::refuse_the_home;
use flowsmith_tools::arguments::{CastSpell, ValidateSpell};
use serde_json::{Map, Value, json};

use super::knowledge::{BUDGET, given, spend};
use crate::{
    auth::new_token,
    daemon::{Daemon, inherit},
};

/// Of each step's log.
const OUTPUT_BYTES: u64 = 2_000;
/// Codex gives up on a tool after a minute.
const PATIENCE: Duration = Duration::from_secs(50);

fn reference(at: &Standpoint, name: Option<String>, file: Option<String>) -> Result<String> {
    match (given(name), given(file)) {
        (Some(name), None) => Ok(format!("{SPELL}{name}")),
        (None, Some(file)) => Ok(at.folder.join(file).display().to_string()),
        _ => Err(Error::invalid("give either `name` or `file`")),
    }
}

impl Daemon {
    pub(super) async fn spells_for_agent(&self, at: Standpoint) -> Result<Value> {
        let all = self.list_spells(SpellList { folder: at.folder, only: None }).await?;
        let brief = all.into_iter().map(|it| {
            json!({"name": it.name, "description": it.description, "source": it.source, "args": it.args, "problem": it.problem})
        });
        Ok(json!({ "spells": brief.collect::<Vec<_>>() }))
    }

    pub(super) async fn validate_for_agent(
        &self,
        at: Standpoint,
        args: ValidateSpell,
    ) -> Result<Value> {
        let only = Some(reference(&at, args.name, args.file)?);
        let spell = self.list_spells(SpellList { folder: at.folder, only }).await?.remove(0);
        let permissions: Map<_, _> = spell
            .permissions
            .into_iter()
            .map(|it| (it.step, it.permit.to_string().into()))
            .collect();
        Ok(json!({
            "valid": spell.problem.is_none(),
            "errors": spell.problem.iter().flat_map(|it| it.lines()).collect::<Vec<_>>(),
            "warnings": spell.warnings,
            "permissions": permissions,
        }))
    }

    pub(super) async fn cast_for_agent(
        self: &Arc<Self>,
        at: Standpoint,
        args: CastSpell,
    ) -> Result<Value> {
        if let Some(run) = given(args.run) {
            let run: RunId =
                run.trim().parse().map_err(|_| Error::invalid("`run` is an id, such as r3"))?;
            let repos = self.core.lock().run(run)?.run.summary().repos;
            if !repos.iter().any(|repo| at.folder.starts_with(repo)) {
                return Err(Error::refused(format!("{run} is a run of another project")));
            }
            return self.report_cast(run).await;
        }
        let request = RunRequest {
            workflow: Some(reference(&at, args.name, args.file)?),
            args: typed_args(args.args.unwrap_or_default()),
            folder: at.folder,
            env: at.env,
            unattended: true,
            ..RunRequest::default()
        };
        let read = self.read_workflow(&request).await?;
        let (label, mut loaded) = (read.label, read.loaded);
        let is_held = self.warden().confinement(Tier::WorkspaceWrite).await?
            == Confinement::Confined
            && refuse_the_home(
                &request.folder,
                &self.env_or_own(inherit(request.env.clone())).await,
            )
            .is_ok();
        if !is_held || loaded.plan.permits(None).iter().any(|it| it.permit.is_wide()) {
            loaded.plan.ask_first(&format!("An agent wants to cast {label}"));
        }
        let start = RunStart { command: new_token(), request };
        self.report_cast(self.start_with(start, Some((label, loaded))).await?.id).await
    }

    async fn report_cast(self: &Arc<Self>, id: RunId) -> Result<Value> {
        let _ = tokio::time::timeout(PATIENCE, self.until_it_rests(id)).await;
        let run = self.core.lock().run_view(id)?;
        let (mut steps, mut budget) = (Vec::new(), BUDGET);
        // The last steps say most.
        for step in run.steps.iter().rev().take(100) {
            let mut output = String::new();
            if let Some(log) = step.log.filter(|_| budget > 0) {
                let read =
                    LogRead { log, cursor: 0, before: None, tail: Some(OUTPUT_BYTES), wait: false };
                for item in self.read_log(read).await?.items {
                    if let Item::Output { text } | Item::Text { text } = item {
                        output += spend(&mut budget, &text);
                    }
                }
            }
            steps.insert(
                0,
                json!({"id": step.id, "status": step.status, "output": output.trim_end()}),
            );
        }
        let next = match (run.status, run.gates.first()) {
            (RunStatus::Waiting, Some(gate)) => Some(format!(
                "It waits for the user at {}: {}. Tell them to run `flowsmith wait {id} --ask`, and do not answer it yourself.",
                gate.id, gate.title
            )),
            (RunStatus::Running, _) => {
                Some(format!("Call this tool again with `run` set to {id}."))
            }
            _ => None,
        };
        Ok(
            json!({"run": id, "status": run.status, "error": run.error, "steps": steps, "next": next}),
        )
    }
}
