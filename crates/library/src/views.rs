//! Spells and arguments, as clients see them.

use std::path::Path;

use flowsmith_engine::Arg;
use flowsmith_failure::Result;
use flowsmith_protocol::method::{SPELL, SpellView, WorkflowArg, WorkflowSource};
use serde_json::Value;

use crate::{Library, Loaded, Page, Setting, same};

impl Library {
    /// Those that their names lead to, each with whether it hides a shipped one.
    pub fn grimoire(&self) -> Result<Vec<(Page, bool)>> {
        let mut shown: Vec<(Page, bool)> = Vec::new();
        for page in self.pages()? {
            match shown.iter_mut().find(|(nearer, _)| same(&nearer.name, &page.name)) {
                Some((_, overrides)) => *overrides |= page.shelf.source == WorkflowSource::BuiltIn,
                None => shown.push((page, false)),
            }
        }
        Ok(shown)
    }

    /// `spell` is a file, or `spell:NAME`.
    pub fn page(&self, spell: &str, here: &Path) -> Result<Page> {
        match spell.strip_prefix(SPELL) {
            Some(name) => self.spell(name),
            None => self.page_at(spell, here),
        }
    }

    pub fn spell_view(&self, page: Page, overrides: bool) -> SpellView {
        let loaded = page.found().and_then(|found| self.load(&found, Setting::default()));
        let problem = loaded.as_ref().err().map(|error| error.message.clone());
        let (plan, warnings) =
            loaded.map(|Loaded { plan, warnings, .. }| (plan, warnings)).unwrap_or_default();
        SpellView {
            name: page.name,
            abbreviation: page.abbreviation,
            source: page.shelf.source,
            path: page.path,
            overrides,
            permissions: plan.permits(None),
            scheduled: plan.schedule.is_some(),
            description: plan.description,
            args: arg_views(plan.args),
            warnings,
            problem,
        }
    }
}

pub fn arg_views(args: Vec<Arg>) -> Vec<WorkflowArg> {
    let typed = |value| match value {
        Value::String(text) => text,
        other => other.to_string(),
    };
    let arg = |Arg { name, kind, default, description, options }| WorkflowArg {
        name,
        kind: kind.to_string(),
        description,
        default: default.map(typed),
        options: options.into_iter().map(typed).collect(),
    };
    args.into_iter().map(arg).collect()
}
