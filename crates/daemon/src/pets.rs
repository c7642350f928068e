//! Gives the pets' shelf what it needs of the settings.

use std::sync::Arc;

use flowsmith_failure::{Explained, Result, blocking};
use flowsmith_pets::Shelf;
use flowsmith_protocol::method::{PetAdd, PetOffers, PetPicture, PetSearch, PetShow, PetView};

use crate::daemon::Daemon;

impl Daemon {
    pub(crate) async fn with_pets<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Shelf) -> flowsmith_pets::Result<T> + Send + 'static,
    ) -> Result<T> {
        let daemon = self.clone();
        blocking(move || work(&daemon.pets).explained()).await
    }

    pub(crate) async fn search_pets(
        &self,
        PetSearch { query, at }: PetSearch,
    ) -> Result<PetOffers> {
        let (catalogues, site) = self.catalogues(&at).await?;
        flowsmith_pets::search(&catalogues, &site, &query).await.explained()
    }

    pub(crate) async fn show_pet(&self, PetShow { source, at }: PetShow) -> Result<PetPicture> {
        let (catalogues, site) = self.catalogues(&at).await?;
        Ok(flowsmith_pets::fetch(source, &catalogues, &site).await.explained()?.picture())
    }

    pub(crate) async fn add_pet(
        self: &Arc<Self>,
        PetAdd { source, name, at }: PetAdd,
    ) -> Result<PetView> {
        let (catalogues, site) = self.catalogues(&at).await?;
        let mut pack = flowsmith_pets::fetch(source, &catalogues, &site).await.explained()?;
        name.map_or(Ok(()), |name| pack.rename(&name)).explained()?;
        self.with_pets(|shelf| shelf.add(pack)).await
    }
}
