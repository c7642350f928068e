//! A workspace's copies of hooks, and the run of those that are for a new workspace.

use std::path::Path;

use flowsmith_engine::Source;
use flowsmith_failure::Result;
use flowsmith_library::same;
use flowsmith_protocol::{
    HookInfo, HookMoment,
    method::{RunRequest, RunStart},
    rpc::{Error, Reason},
};
use serde::{Deserialize, Serialize};

use super::{Keeper, Workspace};
use crate::{auth::new_token, crash, daemon::Daemon};

/// What a run names to be the workspace's hooks for a new workspace.
pub(crate) const HOOKS_WORKFLOW: &str = "builtin:workspace-hooks";
const MAX_HOOKS: usize = 100;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Hook {
    pub(super) info: HookInfo,
    text: String,
    /// The command that is to start its run. The receipt of that keeps a restart from starting a second.
    due: Option<String>,
}

impl Daemon {
    /// Each once, in the order given. `repo` is the workspace's first.
    pub(super) fn copy_hooks(&self, names: &[String], repo: &Path) -> Result<Vec<Hook>> {
        let (mut copies, command) = (Vec::<Hook>::new(), new_token());
        if names.is_empty() {
            return Ok(copies);
        }
        let library = self.library(Some(repo))?;
        for name in names {
            let source = library.hook(name.trim())?;
            let info = library.load_hook(&source)?;
            if copies.iter().all(|other| !same(&other.info.id, &info.id)) {
                let due = (info.when == HookMoment::NewWorkspace).then(|| command.clone());
                copies.push(Hook { info, text: source.text, due });
            }
        }
        Ok(copies)
    }
}

impl Workspace {
    /// A copy takes the place of one with its name.
    pub(super) fn add_hooks(&mut self, copies: Vec<Hook>) -> Result<()> {
        for copy in copies {
            match self.hooks.iter_mut().find(|it| same(&it.info.id, &copy.info.id)) {
                Some(old) => *old = copy,
                None => self.hooks.push(copy),
            }
        }
        if self.hooks.len() > MAX_HOOKS {
            return Err(Error::invalid(format!("a workspace has at most {MAX_HOOKS} hooks")));
        }
        Ok(())
    }

    pub(super) fn has_hook(&self, name: &str) -> bool {
        self.hooks.iter().any(|hook| same(&hook.info.id, name))
    }

    pub(super) fn remove_hook(&mut self, name: &str) -> Result<()> {
        if !self.has_hook(name) {
            let why = format!("{} has no hook named \"{name}\"", self.name);
            return Err(Error::new(Reason::NotFound, why));
        }
        self.hooks.retain(|hook| !same(&hook.info.id, name));
        Ok(())
    }

    /// The command that starts the next run of hooks.
    pub(super) fn due_hooks(&self) -> Option<&String> {
        self.hooks.iter().filter(|_| !self.archived).find_map(|hook| hook.due.as_ref())
    }

    /// Those that are due or, for a person who asks to have them run again, all.
    pub(crate) fn first_hooks(&self) -> Vec<Source> {
        let due = self.due_hooks();
        self.sources(|it| it.info.when == HookMoment::NewWorkspace && it.due.as_ref() == due)
    }

    /// Those that join a staged run.
    pub(crate) fn run_hooks(&self) -> Vec<Source> {
        self.sources(|hook| hook.info.when != HookMoment::NewWorkspace)
    }

    fn sources(&self, is_wanted: impl Fn(&&Hook) -> bool) -> Vec<Source> {
        let source = |Hook { info, text, .. }: &Hook| Source {
            label: format!("{}/hooks/{}", self.id, info.id),
            name: info.id.clone(),
            text: text.clone(),
        };
        self.hooks.iter().filter(is_wanted).map(source).collect()
    }
}

impl Keeper {
    /// Hold the slot's `changing`, so that the hooks which are due stay the same.
    pub(super) async fn start_hooks(&self, command: &str) -> Result<()> {
        let text = |it: &std::ffi::OsString| it.to_str().map(String::from);
        let env = self.env.iter().filter_map(|(name, value)| text(name).zip(text(value)));
        let request = RunRequest {
            workflow: Some(HOOKS_WORKFLOW.into()),
            workspace: Some(self.id),
            env: Some(env.collect()),
            ..RunRequest::default()
        };
        crash::point(&self.daemon.env, "workspace-hooks", "requested");
        let started = self.daemon.start(RunStart { command: command.into(), request }).await;
        crash::point(&self.daemon.env, "workspace-hooks", "performed");
        self.note(|workspace| {
            for hook in &mut workspace.hooks {
                hook.due.take_if(|due| due == command);
            }
            workspace.hook_run = started.as_ref().ok().map(|run| run.id);
            if let Err(error) = started {
                workspace.trouble = Some(format!(
                    "The hooks could not start: {}. `flowsmith run -w {HOOKS_WORKFLOW} --workspace {}` tries again.",
                    error.message.trim_end_matches('.'),
                    self.id
                ));
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Workspace;

    #[test]
    fn a_workspace_that_was_stored_without_hooks_has_none() {
        let stored = r#"{"version":1,"id":"w3","name":"api","isolation":"none","folder":"/api",
            "projects":[{"name":"api","repo":"/api","path":"/api","key":"w3-1","own":null}]}"#;
        let view = serde_json::from_str::<Workspace>(stored).unwrap().view();
        assert_eq!((view.hooks.len(), view.hook_run, view.preparing), (0, None, false));
    }
}
