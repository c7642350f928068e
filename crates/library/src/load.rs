//! Has the engine check a file, and finds for it what the file refers to.

use flowsmith_engine::{Catalog, Plan, Problems, Source};
use flowsmith_failure::Result;
use flowsmith_protocol::{HookInfo, StageInfo, Tailoring, method::LibraryKind, rpc::Error};
use parking_lot::Mutex;

use crate::{Found, Library, Shelf, look, missing, shelf::Item};

/// What a run brings to its workflow. Without projects, any project's name is accepted.
#[derive(Clone, Copy, Default)]
pub struct Setting<'a> {
    pub projects: &'a [&'a str],
    pub hooks: &'a [Source],
    pub tailoring: Option<&'a Tailoring>,
}

pub struct Loaded {
    /// It is a spell, or calls one.
    pub has_spell: bool,
    pub plan: Plan,
    pub warnings: Vec<String>,
}

/// What was looked up for one file, whether or not that then proved sound.
#[derive(Default)]
pub(crate) struct Used {
    has_spell: bool,
    pub(crate) stages: Vec<Found>,
    pub(crate) warnings: Vec<String>,
}

pub(crate) fn invalid(problems: Problems) -> Error {
    Error::invalid(problems.to_string())
}

impl Library {
    /// Checks a workflow, and those that it calls.
    pub fn load(&self, workflow: &Found, setting: Setting<'_>) -> Result<Loaded> {
        let hooks = self.named_apart(workflow, setting.hooks);
        let (plan, used) = self.plan(workflow, Setting { hooks: &hooks, ..setting });
        let (plan, mut warnings) = (plan.map_err(invalid)?, used.warnings);
        let has_stage = |name: &str| plan.stages().any(|it| it.id.eq_ignore_ascii_case(name));
        let infos = hooks.iter().filter(|_| plan.is_staged()).flat_map(|it| self.hook_info(it));
        for HookInfo { id, stage, .. } in infos {
            if let Some(stage) = stage.filter(|stage| !has_stage(stage)) {
                warnings.push(format!(
                    "The workspace's hook \"{id}\" is left out, since this run has no stage \"{stage}\"."
                ));
            }
        }
        warnings.extend(plan.guard_warnings());
        Ok(Loaded { plan, warnings, has_spell: used.has_spell })
    }

    /// Runs those of the hooks that are for a new workspace.
    pub fn load_workspace_hooks(&self, setting: Setting<'_>) -> Result<Option<Plan>> {
        self.with(&self.user, setting, flowsmith_engine::workspace_hooks).0.map_err(invalid)
    }

    pub fn load_hook(&self, source: &Source) -> Result<HookInfo> {
        self.hook_info(source).map_err(invalid)
    }

    pub(crate) fn plan(&self, it: &Found, setting: Setting<'_>) -> (Result<Plan, Problems>, Used) {
        let (plan, used) =
            self.with(&it.shelf, setting, |catalog| flowsmith_engine::load(&it.source, catalog));
        if plan.is_ok() {
            used.stages.iter().for_each(Found::remember);
        }
        (plan, used)
    }

    pub(crate) fn stage_info(&self, source: &Source) -> Result<StageInfo, Problems> {
        self.with(&self.user, Setting::default(), |it| flowsmith_engine::load_stage(source, it)).0
    }

    pub(crate) fn hook_info(&self, source: &Source) -> Result<HookInfo, Problems> {
        self.with(&self.user, Setting::default(), |it| flowsmith_engine::load_hook(source, it)).0
    }

    /// A workspace's hook joins workflows that its author never saw, so one named `test` gives way to that stage.
    fn named_apart(&self, workflow: &Found, hooks: &[Source]) -> Vec<Source> {
        let mut hooks = hooks.to_vec();
        if hooks.is_empty() {
            return hooks;
        }
        let Ok(alone) = self.plan(workflow, Setting::default()).0 else { return hooks };
        let steps = alone.steps.iter().filter(|step| step.hook().is_none());
        // A hook can give a workflow that only reads the ending of one that writes.
        let taken: Vec<_> =
            steps.map(|step| step.id.as_str()).chain(super::names::ENDING).collect();
        for hook in hooks.iter_mut().filter(|it| taken.iter().any(|id| super::same(id, &it.name))) {
            hook.name.push_str("-hook");
        }
        hooks
    }

    fn with<T>(
        &self,
        shelf: &Shelf,
        Setting { projects, hooks, tailoring }: Setting<'_>,
        check: impl FnOnce(&Catalog<'_>) -> T,
    ) -> (T, Used) {
        let (used, shelves) = (Mutex::new(Used::default()), self.behind(shelf));
        let agents: Vec<_> = self.agents.iter().map(String::as_str).collect();
        let checked = check(&Catalog {
            find: &|name, caller| self.called(name, caller).map_err(|error| error.message),
            stage: &|name, _| stage(name, &shelves, &mut used.lock()).map_err(|it| it.message),
            lower: &|source, top| {
                let lowered = self.lower(source, top)?;
                used.lock().has_spell = true;
                used.lock().warnings.extend(self.spell_warnings(source, top));
                Some(lowered)
            },
            hooks,
            tailoring: tailoring.unwrap_or(&Tailoring::default()),
            agents: &agents,
            projects,
        });
        (checked, used.into_inner())
    }
}

impl Found {
    /// For a sound stage. A home that cannot take the copy is no reason to refuse what is there.
    pub(crate) fn remember(&self) {
        if let Some(disk) = &self.shelf.disk {
            let _ = disk.remember(&self.source);
        }
    }
}

/// A deleted stage serves only while no library in reach has one of its name.
fn stage(name: &str, shelves: &[Shelf], used: &mut Used) -> Result<Source> {
    if let Some(found) = look(LibraryKind::Stage, name, shelves)? {
        let source = found.source.clone();
        used.stages.push(found);
        return Ok(source);
    }
    let mut disks = shelves.iter().flat_map(|shelf| &shelf.disk);
    let (kept, disk) = disks
        .find_map(|disk| Some((disk.last_used(name)?, disk)))
        .ok_or_else(|| missing(LibraryKind::Stage, name, shelves))?;
    let warning = format!(
        "The stage \"{name}\" is no longer in {}, so its last version is used. That is kept as {}.",
        disk.folder(LibraryKind::Stage).display(),
        kept.display()
    );
    if !used.warnings.contains(&warning) {
        used.warnings.push(warning);
    }
    Item::File(kept).read()
}
