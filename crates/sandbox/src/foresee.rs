//! Where a plan would write, as far as that is known before its run.

use flowsmith_actions::scoped_paths;
use flowsmith_engine::{Kind, Plan, run::ProjectSpec};
use flowsmith_failure::Result;
use flowsmith_host::{Access, Env, real_path};
use flowsmith_protocol::{Capability::FsWrite, Isolation, Tier, rpc::Error};

use crate::{Warden, Work, refuse_the_home};

impl Warden<'_> {
    /// Refuses a scope with nothing in it that the step may write, and an agent that could write the home folder. Of a command that
    /// could, it gives a warning.
    pub fn foresee_writes(
        &self,
        plan: &Plan,
        tier: Option<Tier>,
        projects: &[&ProjectSpec],
        env: &Env,
    ) -> Result<Option<String>> {
        let folders: Vec<_> = match plan.isolation {
            Isolation::None => projects.iter().map(|it| it.folder.clone()).collect(),
            Isolation::Worktree => vec![self.paths.worktrees().join("any/project")],
        };
        let repos = projects.iter().filter(|it| it.is_git).map(|it| it.repo.clone()).collect();
        let work = Work { folders, repos, ..Work::default() };
        let at_home = work.folders.iter().try_for_each(|folder| refuse_the_home(folder, env));
        let mut warning = None;
        for step in plan.steps.iter().filter(|_| tier != Some(Tier::ReadOnly)) {
            let permit = step.permit();
            match (&step.kind, scoped_paths(&permit, FsWrite, &work.folders[0], env)) {
                (Kind::Agent(agent), _) if agent.tier_under(tier) == Tier::WorkspaceWrite => {
                    at_home.clone()?
                }
                (Kind::Run { .. }, None) if at_home.is_err() => {
                    let words = "This runs in your home folder, so its commands may change any file there, dotfiles too.";
                    warning = Some(words.into());
                }
                (_, Some(mut paths)) => {
                    paths.retain(|path| !path.starts_with(real_path(&work.folders[0])));
                    for path in paths {
                        let bounds = self.bounds(&work, &permit, env)?;
                        let holds_one = real_path(&work.folders[0]).starts_with(&path)
                            || bounds.writable().any(|it| it.starts_with(&path));
                        if bounds.access(&path) != Access::Write && !holds_one {
                            let (step, path) = (&step.id, path.display());
                            return Err(Error::refused(format!(
                                "the `fs:write` of the step {step} lists {path}, which is outside its folder, and a scope only narrows"
                            ))
                            .hint("To open it, make it and list it under `sandbox.write` in your config.yaml."));
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(warning)
    }
}
