//! Checks a file of the library of stages or hooks by itself, and plans a new workspace's hooks.

use flowsmith_protocol::{HookInfo, HookMoment, Isolation, StageInfo};
use serde_saphyr::Location;

use super::{
    file::{Catalog, File, Shared, Source, within},
    plan::Plan,
    yaml::{Node, Problems},
};

/// Names that only a workflow can give, as in `steps.ID` and `args.NAME`, are not checked.
fn alone<T>(
    source: &Source,
    catalog: &Catalog<'_>,
    read: impl FnOnce(&mut File<'_, '_>, &Node) -> Option<T>,
) -> Result<T, Problems> {
    let shared = &mut Shared { is_fragment: true, ..Shared::new(catalog) };
    let found = within(source, shared, 0, |file, top| {
        let found = read(file, top);
        file.link();
        found
    });
    found.and_then(|found| found.ok_or(Problems(Vec::new()))).map_err(Problems::sorted)
}

pub fn load_stage(source: &Source, catalog: &Catalog<'_>) -> Result<StageInfo, Problems> {
    alone(source, catalog, |file, top| {
        let mut stage = file.library_stage(top);
        let info = file.settle(&mut stage, top.referenced);
        file.stage_steps(&stage, info.clone(), top.referenced);
        Some(info)
    })
}

pub fn load_hook(source: &Source, catalog: &Catalog<'_>) -> Result<HookInfo, Problems> {
    alone(source, catalog, |file, top| {
        let hook = file.library_hook(top)?;
        file.hook_step(&hook);
        Some(hook.info)
    })
}

/// Runs those of the catalog's hooks that are for a new workspace, in place. `None` if there are none.
pub fn workspace_hooks(catalog: &Catalog<'_>) -> Result<Option<Plan>, Problems> {
    let name = "workspace-hooks";
    let source = Source { label: name.into(), name: name.into(), text: "{}".into() };
    let mut shared = Shared::new(catalog);
    within(&source, &mut shared, 0, |file, _| {
        let hooks = file.brought_hooks(Location::UNKNOWN);
        file.hooks_at(&hooks, HookMoment::NewWorkspace, "");
        file.link();
    })?;
    let (steps, isolation) = (shared.steps, Isolation::None);
    Ok((steps.len() > 1).then(|| Plan { name: name.into(), isolation, steps, ..Plan::default() }))
}
