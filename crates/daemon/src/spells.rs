//! The spells that can be cast in a folder, each checked as a start would check it.

use flowsmith_failure::Result;
use flowsmith_library::Setting;
use flowsmith_protocol::method::{SpellConvert, SpellList, SpellView};

use crate::daemon::Daemon;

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
