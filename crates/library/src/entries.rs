//! Lists the libraries, each file checked by itself.

use flowsmith_failure::Result;
use flowsmith_protocol::method::{LibraryEntry, LibraryKind};

use crate::{
    Found, Library, Setting, Shelf,
    load::invalid,
    names::{require_usable, same},
    shelf::{Item, stem},
};

impl Library {
    pub fn entries(&self) -> Vec<LibraryEntry> {
        use LibraryKind::{Hook, Stage, Template, Workflow};
        // Each stage that a workflow refers to, with that workflow's name.
        let (mut entries, mut uses) = (Vec::new(), Vec::<(Found, String)>::new());
        for kind in [Workflow, Stage, Hook, Template] {
            for shelf in self.shelves() {
                let files: Vec<_> = shelf.disk.iter().flat_map(|disk| disk.files(kind)).collect();
                for item in shelf.items(kind) {
                    let mut entry = blank(kind, &shelf, &item);
                    let twins = files.iter().filter(|path| {
                        same(&stem(path), &entry.name) && item.path() != Some(path.as_path())
                    });
                    let unused = twins
                        .map(|it| format!("{} has the same name, and is not used.", it.display()));
                    entry.warnings = unused.collect();
                    let described = self.describe(&mut entry, &shelf, &item, &mut uses);
                    entry.problem = described.err().map(|error| error.message);
                    entries.push(entry);
                }
            }
        }
        entries
    }

    fn describe(
        &self,
        entry: &mut LibraryEntry,
        shelf: &Shelf,
        item: &Item,
        uses: &mut Vec<(Found, String)>,
    ) -> Result<()> {
        require_usable(entry.kind, &entry.name)?;
        let found = Found { source: item.read()?, shelf: shelf.clone() };
        match entry.kind {
            LibraryKind::Workflow | LibraryKind::Template => {
                let (plan, used) = self.plan(&found, Setting::default());
                entry.warnings.extend(used.warnings);
                if entry.kind == LibraryKind::Workflow {
                    uses.extend(used.stages.into_iter().map(|stage| (stage, entry.name.clone())));
                }
                let plan = plan.map_err(invalid)?;
                entry.stages = plan.stages().map(|stage| stage.title.clone()).collect();
                entry.title = Some(plan.name).filter(|name| *name != entry.name);
                entry.description = plan.description;
            }
            LibraryKind::Stage => {
                let users = uses.iter().filter(|(it, _)| it.source.label == found.source.label);
                entry.used_by = users.map(|(_, workflow)| workflow.clone()).collect();
                entry.used_by.dedup();
                let info = self.stage_info(&found.source).map_err(invalid)?;
                entry.title = Some(info.title).filter(|title| *title != entry.name);
                entry.description = info.description;
                found.remember();
            }
            LibraryKind::Hook => {
                let info = self.load_hook(&found.source)?;
                entry.title = Some(info.title).filter(|title| *title != entry.name);
                (entry.when, entry.description) = (Some(info.when), description(&found));
            }
        }
        Ok(())
    }
}

/// A run has no use for a hook's description, so the engine passes over it.
fn description(hook: &Found) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Described {
        description: Option<String>,
    }
    let text = hook.source.text.trim_start_matches('\u{feff}');
    flowsmith_engine::from_yaml::<Described>(&hook.source.label, text).ok()?.description
}

fn blank(kind: LibraryKind, shelf: &Shelf, item: &Item) -> LibraryEntry {
    LibraryEntry {
        kind,
        source: shelf.source,
        name: item.name(),
        title: None,
        description: None,
        path: item.path().map(Into::into),
        stages: Vec::new(),
        when: None,
        used_by: Vec::new(),
        warnings: Vec::new(),
        problem: None,
    }
}
