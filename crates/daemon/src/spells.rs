//! The spells that can be cast in a folder, each checked as a start would check it.

use std::path::Path;

use flowsmith_protocol::method::{SPELL, SpellConvert, SpellList, SpellView, WorkflowSource};

use crate::{
    daemon::Daemon,
    failure::Result,
    library::{Library, Loaded, Page, Setting, same},
    start::arg_views,
};

impl Library {
    /// Those that their names lead to, each with whether it hides a shipped one.
    pub(crate) fn grimoire(&self) -> Result<Vec<(Page, bool)>> {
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
    fn page(&self, spell: &str, here: &Path) -> Result<Page> {
        match spell.strip_prefix(SPELL) {
            Some(name) => self.spell(name),
            None => self.page_at(spell, here),
        }
    }

    fn spell_view(&self, page: Page, overrides: bool) -> SpellView {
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

impl Daemon {
    pub(crate) async fn list_spells(
        &self,
        SpellList { folder, only }: SpellList,
    ) -> Result<Vec<SpellView>> {
        let library = self.library_in(Some(folder.clone())).await?;
        let pages = match only {
            Some(spell) => vec![(library.page(&spell, &folder)?, false)],
            None => library.grimoire()?,
        };
        Ok(pages.into_iter().map(|(page, overrides)| library.spell_view(page, overrides)).collect())
    }

    pub(crate) async fn convert_spell(
        &self,
        SpellConvert { folder, spell }: SpellConvert,
    ) -> Result<String> {
        let library = self.library_in(Some(folder.clone())).await?;
        let found = library.page(&spell, &folder)?.found()?;
        library.load(&found, Setting::default())?;
        library.convert(&found.source)
    }
}
