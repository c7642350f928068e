//! Starting a run: everything that can refuse it is asked before anything is made.

mod catalog;
mod listing;
mod merge;
mod ports;
mod projects;
mod python;
mod resumable;
mod workspace;

use std::{collections::BTreeSet, fmt::Display, path::PathBuf, sync::Arc};

use flowsmith_engine::{
    Action, Context, Invocation, Plan, StepIndex,
    run::{Entrant, ProjectSpec, Run, Spec, forecast, outline},
};
use flowsmith_failure::{Explained, Result};
use flowsmith_home::MAX_PROJECTS;
use flowsmith_host::{Env, now};
use flowsmith_library::Loaded;
use flowsmith_protocol::{
    Confinement, Continuity, Isolation, LaunchAdvice, ProjectPreview, RunPreview, RunView,
    method::{Route, RunPlan, RunRequest, RunStart},
    rpc::Error,
};

pub(crate) use self::{projects::some_of, python::import_paths};
use crate::{
    auth::new_token,
    daemon::{Daemon, inherit},
    runs::LiveRun,
    sessions::find_skills,
};

const MAX_TASK_BYTES: usize = 1 << 20;

/// A run that may start.
struct Cleared {
    plan: Plan,
    invocation: Invocation,
    /// For the steps that name none.
    agent: Option<String>,
    /// What `auto` stands for.
    route: Option<Route>,
    /// Each with whether its checks were detected.
    projects: Vec<(ProjectSpec, bool)>,
    continuity: Continuity,
    confinement: Confinement,
    is_merge: bool,
    entrants: Vec<Entrant>,
    /// The end of the chat that it is started from.
    background: String,
    advice: Vec<LaunchAdvice>,
    /// The steps that the task and the flags rule out.
    skipped: BTreeSet<StepIndex>,
    warnings: Vec<String>,
}

/// Who works in the run. `None` stands for the run's own agent.
fn wanted_agents(plan: &Plan, entrants: &[Entrant]) -> BTreeSet<Option<String>> {
    let of_steps = plan.agents().map(|step| step.agent.clone());
    let of_lanes =
        plan.stages().flat_map(|stage| stage.lanes.values()).map(|lane| lane.agent.clone());
    let of_the_race = entrants.iter().map(|entrant| Some(entrant.agent.clone()));
    of_steps
        .filter(|agent| agent.is_some() || entrants.is_empty())
        .chain(of_lanes)
        .chain(of_the_race)
        .collect()
}

/// Whether the projects' own checks are run.
fn runs_checks(plan: &Plan) -> bool {
    [Action::ProjectChecks, Action::ContractVerify].into_iter().any(|action| plan.uses(action))
}

fn invoke(plan: &Plan, request: &RunRequest) -> Result<Invocation> {
    // A workflow's argument can share its name with one of these flags of `run`.
    let own = [
        ("agent", &request.agent),
        ("model", &request.model),
        ("effort", &request.effort),
        ("base", &request.base),
    ];
    let shared = own.into_iter().filter(|(name, _)| plan.args.iter().any(|arg| arg.name == *name));
    let args = shared
        .filter_map(|(name, value)| Some((name.into(), value.clone()?)))
        .chain(request.args.clone())
        .collect();
    plan.invoke(&request.task, &args, &request.flags).map_err(Error::invalid)
}

impl Daemon {
    async fn clear(
        self: &Arc<Self>,
        request: &mut RunRequest,
        env: &Env,
        is_lenient: bool,
        read: Option<(String, Loaded)>,
    ) -> Result<Cleared> {
        if request.task.len() > MAX_TASK_BYTES {
            return Err(Error::invalid("the task is longer than 1 MB")
                .hint("Put it in a file, and name the file in the task."));
        }
        let (config, git) = (self.config()?, self.git.with_env(env.clone()));
        let workspace = self.enter_workspace(request)?;
        let found = projects::find(&git, request, workspace.as_ref()).await?;
        let (label, Loaded { mut plan, mut warnings, has_spell }) =
            read.map_or_else(|| self.load_workflow(request, &found), Ok)?;
        plan.landing = request.landing.unwrap_or(plan.landing);
        request.budget.into_iter().for_each(|asked| plan.budget.lower_to(asked));
        let mut invocation = invoke(&plan, request)?;
        let task = if invocation.task.is_empty() { &plan.name } else { &invocation.task }.clone();
        let asked = request.agent.clone();
        let route =
            self.route_run(&config, (&found[0].root, env), &task, request, &mut plan).await?;
        if request.agent != asked {
            invocation = invoke(&plan, request)?;
        }
        let advice = plan.advise(&invocation).map_err(Error::invalid)?;
        request.agent.as_deref().map(|id| config.spec(id)).transpose()?;

        let mut projects = Vec::new();
        for project in &found {
            projects.push(self.describe(&git, project, &plan, request).await?);
        }
        let specs: Vec<_> = projects.iter().map(|(spec, _)| spec).collect();
        let skipped = forecast(&plan, &invocation, &specs).map_err(Error::invalid)?;
        if plan.uses(Action::GitMerge) && plan.landing == flowsmith_protocol::Landing::PullRequest {
            for (spec, _) in &projects {
                warnings.extend(crate::effects::require_pull_requests(&git, env, spec).await?);
            }
        }
        let agent = self.choose(&config, request.agent.as_deref(), env).await.map(|spec| spec.id);
        let entrants = plan.entrants(&invocation.args).map_err(Error::invalid)?;
        let repos: Vec<_> = found.iter().map(|project| project.root.clone()).collect();
        let staffed: Result<()> = async {
            for wanted in wanted_agents(&plan, &entrants) {
                match wanted {
                    Some(id) if id.contains('{') => {}
                    Some(id) => drop(self.choose(&config, Some(&id), env).await?),
                    None => drop(agent.clone()?),
                }
            }
            for step in plan.agents() {
                let agent = step.agent.as_deref().or(agent.as_deref().ok()).unwrap_or_default();
                find_skills(&step.skills, agent, &repos, env).await?;
            }
            Ok(())
        }
        .await;
        match staffed {
            Err(error) if is_lenient && plan.is_staged() => {
                warnings.push(format!("The run cannot start like this: {error}"))
            }
            other => other?,
        }
        let background = request.chat.map(|chat| self.background(chat)).transpose()?;
        if entrants.len() * found.len() > MAX_PROJECTS {
            return Err(Error::invalid(format!("a race has at most {MAX_PROJECTS} worktrees")));
        }
        for ((spec, _), found) in projects.iter_mut().zip(&found) {
            match workspace.as_ref().zip(found.kept.as_ref()) {
                Some((workspace, _)) if plan.isolation == Isolation::None => {
                    workspace.require_ready()?
                }
                Some((workspace, kept)) => {
                    self.seed(&git, (workspace.id, kept), request.dirty, spec).await?
                }
                None => self.refuse_if_dirty(&git, spec, &plan, request).await?,
            }
        }
        let is_merge = label == merge::LABEL;
        if is_merge {
            self.require_changes(&git, request, &projects).await?;
        }
        let tiers =
            plan.agents().filter_map(|step| step.tier.into_iter().chain(request.tier).min());
        let confinement =
            self.warden().confinement(tiers.chain(request.tier).max().unwrap_or_default()).await?;
        if plan.needs_sandbox && confinement == Confinement::Unconfined {
            return Err(Error::refused(format!("\"{}\" requires a sandbox, and would run without one", plan.name))
                .hint("Install bubblewrap, leave `sandbox.use` at `auto`, and use a tier below `full-access`."));
        }
        self.warden()
            .require_sandboxes(&plan, request.tier.unwrap_or_default(), has_spell, env)
            .await?;
        let specs: Vec<_> = projects.iter().map(|(spec, _)| spec).collect();
        warnings.extend(self.warden().foresee_writes(&plan, request.tier, &specs, env)?);
        let continuity = config.continuity(request.continuity.clone())?;
        Ok(Cleared {
            background: background.unwrap_or_default(),
            plan,
            invocation,
            agent: agent.ok(),
            route,
            projects,
            continuity,
            confinement,
            is_merge,
            entrants,
            advice,
            skipped,
            warnings,
        })
    }

    pub(crate) async fn preview(self: &Arc<Self>, request: RunRequest) -> Result<RunPreview> {
        self.plan(RunPlan { lenient: None, request }).await
    }

    pub(crate) async fn plan(
        self: &Arc<Self>,
        RunPlan { lenient, mut request }: RunPlan,
    ) -> Result<RunPreview> {
        let is_lenient = lenient == Some(true);
        let env = self.env_or_own(inherit(request.env.take())).await;
        let Cleared {
            plan,
            invocation,
            agent,
            route,
            projects,
            confinement,
            entrants,
            advice,
            skipped,
            warnings,
            ..
        } = self.clear(&mut request, &env, is_lenient, None).await?;
        let agents: BTreeSet<_> = wanted_agents(&plan, &entrants)
            .into_iter()
            // A template has no value yet. Unless it names another, it gives the run's own agent.
            .filter_map(|it| it.filter(|id| !id.contains('{')).or(agent.clone()))
            .collect();
        let resumable =
            if plan.uses(Action::RecordOpen) { self.resumable(&projects)? } else { Vec::new() };
        let project = |(spec, detected): (ProjectSpec, bool)| ProjectPreview {
            checks: runs_checks(&plan).then_some(spec.checks),
            name: spec.name,
            repo: spec.repo,
            base: spec.base,
            setup: spec.setup,
            detected,
        };
        Ok(RunPreview {
            workflow: plan.name.clone(),
            task: invocation.task,
            isolation: plan.isolation,
            confinement,
            agents: agents.into_iter().collect(),
            route,
            projects: projects.into_iter().map(project).collect(),
            steps: outline(&plan, agent.as_deref(), &skipped),
            stages: plan.stages_under(request.tier).collect(),
            hooks: plan.hooks().cloned().collect(),
            auto: plan.auto,
            landing: plan.uses(Action::GitMerge).then_some(plan.landing),
            entrants: entrants.into_iter().map(|entrant| entrant.name).collect(),
            advice,
            resumable,
            permissions: plan.permits(request.tier),
            credentials: self.vault().lacking(&Vec::from_iter(plan.credentials()), &env).await?,
            warnings,
        })
    }

    pub(crate) async fn start(self: &Arc<Self>, params: RunStart) -> Result<RunView> {
        self.start_with(params, None).await
    }

    /// `read` is the workflow with its label, for a caller that has judged it and must get no newer one.
    pub(crate) async fn start_with(
        self: &Arc<Self>,
        RunStart { command, mut request }: RunStart,
        read: Option<(String, Loaded)>,
    ) -> Result<RunView> {
        if let Some(view) = self.started_by(&mut self.core.lock(), &command)? {
            return Ok(view);
        }
        let inherited = inherit(request.env.take());
        let env = self.env_or_own(inherited.clone()).await;
        let Cleared {
            plan,
            invocation,
            agent,
            route,
            projects,
            continuity,
            confinement,
            is_merge,
            entrants,
            background,
            ..
        } = self.clear(&mut request, &env, false, read).await?;
        let mut projects: Vec<_> = projects.into_iter().map(|(spec, _)| spec).collect();
        if !entrants.is_empty() {
            let copies =
                entrants.iter().flat_map(|entrant| projects.iter().map(|it| entrant.copy(it)));
            projects = copies.collect();
        }
        let (id, workspace) = {
            let ids = &mut self.core.lock().ledger.ids;
            (ids.next_run(), ids.next_workspace())
        };
        let mut root: PathBuf = request.folder;
        if plan.isolation == Isolation::Worktree {
            root = self.paths.workspace(workspace);
            let wanted = branch_name(
                id,
                if invocation.task.is_empty() { &plan.name } else { &invocation.task },
            );
            for spec in &mut projects {
                spec.folder = root.join(&spec.name);
                let wanted = spec
                    .entrant
                    .iter()
                    .fold(wanted.clone(), |name, it| format!("{name}-{}", it.slug()));
                spec.branch = Some(
                    self.git
                        .with_env(env.clone())
                        .repo(&spec.repo)
                        .free_branch(&wanted)
                        .await
                        .explained()?,
                );
            }
        }

        let key = format!("{id}-{}", &new_token()[..8]);
        for spec in projects.iter_mut().filter(|spec| spec.folder != spec.repo) {
            spec.python_paths = import_paths(&self.host, &env, &spec.repo).await;
            if let Some(seed) = &spec.seed {
                self.git
                    .with_env(env.clone())
                    .repo(&spec.repo)
                    .pin(&key, seed)
                    .await
                    .explained()?;
            }
        }

        let mut core = self.core.lock();
        self.refuse_while_stopping()?;
        if let Some(view) = self.started_by(&mut core, &command)? {
            return Ok(view);
        }
        if plan.isolation == Isolation::None {
            self.require_workable(&core, &root)?;
        }
        let ports = self.allot_ports(&core, workspace)?;
        let (Invocation { task, args }, at) = (invocation, now());
        let spec = Spec {
            plan,
            task,
            args,
            agent,
            model: request.model,
            effort: request.effort,
            continuity,
            confinement,
            tier: request.tier,
            workspace,
            started_in: request.workspace,
            replaces: request
                .workspace
                .filter(|_| is_merge)
                .map(|it| merge::waiting(&core, it, &projects)),
            chat: request.chat,
            background,
            unattended: request.unattended,
            ports,
            key,
        };
        let (run, events) =
            Run::start(id, spec, root, projects, Context { now: at, ids: &mut core.ledger.ids });
        core.ledger.append_run(&run, &events, at, Some(&command))?;
        route.iter().for_each(|route| self.tell_route(id.to_string(), route));
        crate::crash::point(&self.env, "start", "recorded");
        self.perform_requested(core.runs.entry(id).or_insert(LiveRun::new(run, inherited)));
        self.discard_replaced(&mut core, id);
        core.run_view(id)
    }

    fn started_by(&self, core: &mut crate::daemon::Core, command: &str) -> Result<Option<RunView>> {
        core.ledger
            .receipt(command)?
            .and_then(|stream| stream.parse().ok())
            .map(|id| core.run_view(id))
            .transpose()
    }
}

pub(crate) fn branch_name(owner: impl Display, task: &str) -> String {
    let words = task.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(5);
    let slug: String = words.flat_map(|word| "-".chars().chain(word.chars())).take(40).collect();
    format!("flowsmith/{owner}{}", slug.trim_end_matches('-').to_lowercase())
}
