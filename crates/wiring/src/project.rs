//! Finds the project around a folder and the agents that are installed, and wires those.

use std::path::{Path, PathBuf};

use flowsmith_failure::{Explained, Result};
use flowsmith_home::{
    Paths,
    config::{ProjectConfig, UserConfig},
    detect, is_checkout,
};
use flowsmith_host::{Env, current_exe, find_program};
use flowsmith_protocol::{method::*, rpc::Error};
use parking_lot::Mutex;

use crate::{Plan, Site, Status};

/// Projects share Codex's settings, so one plan is made and applied at a time.
static WRITING: Mutex<()> = Mutex::new(());

/// The checkout that has the repository of a linked worktree.
fn main_checkout(root: &Path) -> Option<PathBuf> {
    let link = std::fs::read_to_string(root.join(".git")).ok()?;
    let own = root.join(link.strip_prefix("gitdir:")?.trim()).canonicalize().ok()?;
    let git = own.parent().filter(|all| all.ends_with(".git/worktrees"))?.parent()?;
    git.parent().map(Into::into)
}

/// Without `program`, a Flowsmith that is wired and works stays.
fn site(paths: &Paths, folder: &Path, env: &Env, program: Option<PathBuf>) -> Result<Site> {
    let folder = folder.canonicalize().cannot("find", folder)?;
    let home =
        env.get(std::ffi::OsStr::new("HOME")).and_then(|home| Path::new(home).canonicalize().ok());
    // A home folder may be a repository of dotfiles, and has every agent's own settings.
    let around = || folder.ancestors().filter(|it| Some(*it) != home.as_deref());
    let root = around().find(|it| is_checkout(it));
    let root = root.or_else(|| around().find(|it| crate::is_recorded(&paths.wirings(), it)));
    let root = root.unwrap_or(&folder);
    let specs = UserConfig::read(&paths.config())?.specs().into_iter();
    let installed = specs.filter(|spec| find_program(&spec.program, env).is_some());
    let known = flowsmith_agents::Spec::supported();
    let site = Site {
        root: root.into(),
        main: main_checkout(root).unwrap_or(root.into()),
        env: env.clone(),
        program: PathBuf::new(),
        records: paths.wirings(),
        installed: installed
            .map(|spec| spec.id)
            .filter(|id| known.iter().any(|it| it.id == *id))
            .collect(),
    };
    match program {
        Some(program) => Ok(Site { program, ..site }),
        None => Site { program: own_program()?, ..site }.keeping_program(),
    }
}

/// After an upgrade, the file that has taken this program's place.
fn own_program() -> Result<PathBuf> {
    let path = current_exe().explained()?;
    let Ok(gone) = path.read_link() else { return Ok(path) };
    Ok(gone.to_string_lossy().trim_end_matches(" (deleted)").into())
}

/// Tells how the project around `folder` is wired.
pub fn status(paths: &Paths, folder: &Path, env: &Env) -> Result<Status> {
    crate::status(&site(paths, folder, env, None)?)
}

/// Brings the agents that are wired up to date, and wires no other.
pub fn mend(paths: &Paths, folder: &Path, env: &Env) -> Result<WiringView> {
    let (site, _one_at_a_time) = (site(paths, folder, env, None)?, WRITING.lock());
    let wired = crate::status(&site)?.agents.into_iter().map(|agent| agent.id);
    match Vec::from_iter(wired) {
        none if none.is_empty() => {
            Err(Error::refused(format!("{} is not wired", site.root.display()))
                .hint("Run `flowsmith init`."))
        }
        wired => Plan::wiring(&site, &wired)?.apply(),
    }
}

/// Only plans without `apply`, which may hold the digest that the plan must have.
pub fn carry_out(
    paths: &Paths,
    env: &Env,
    asked: WiringPlan,
    apply: Option<Option<String>>,
) -> Result<WiringView> {
    let config = UserConfig::read(&paths.config())?;
    let named =
        asked.agents.iter().map(|id| Ok(config.spec(id)?.id)).collect::<Result<Vec<_>>>()?;
    let site = site(paths, &asked.at.folder, env, asked.program)?;
    let mut project = ProjectTraits::default();
    let _one_at_a_time = WRITING.lock();
    let plan = if asked.remove {
        Plan::removal(&site, &named)?
    } else {
        let plan = Plan::wiring(&site, &named)?;
        let checks = ProjectConfig::read(&site.root)?.checks;
        project = crate::traits(&site.root);
        project.checks = checks.unwrap_or_else(|| detect::checks(&site.root));
        plan
    };
    let view = match apply {
        None => plan.view(),
        Some(Some(seen)) if seen != plan.view().digest => {
            return Err(Error::refused("the project has changed since the plan was shown")
                .hint("Look at the new plan. Nothing was written."));
        }
        Some(_) => plan.apply()?,
    };
    Ok(WiringView { project, ..view })
}
