//! Reads, checks and keeps the pet's images and sprite packs, and the setting.
//!
//! Of a pack, only its `pet.json` and the sheet that this names are read, and only the sheet is kept.

mod archive;
mod download;
mod error;
mod folder;
mod manifest;
mod offers;
mod pack;
mod picture;
mod shelf;
#[cfg(test)]
mod tests;

use base64::{Engine, prelude::BASE64_STANDARD};
use flowsmith_inventory::{Catalogues, Site};
use flowsmith_protocol::method::PetSource;

pub use self::{
    error::{Error, Result},
    offers::search,
    pack::Pack,
    shelf::Shelf,
};

/// Of an image, a sheet or a zip. In base64 it still fits one request.
const MAX_BYTES: usize = 10 << 20;

/// Only a source that names a catalogue's pet opens the catalogues.
pub async fn fetch(source: PetSource, catalogues: &Catalogues, site: &Site) -> Result<Pack> {
    match source {
        PetSource::Path { path } => {
            let path = site.resolve(&path)?;
            blocking(move || folder::read(&path)).await
        }
        PetSource::Url { url } => download::fetch(&url).await,
        PetSource::Catalogue { id } => {
            let path = offers::find(catalogues, site, &id).await?;
            blocking(move || folder::read(&path)).await
        }
        PetSource::Upload { name, base64 } => {
            let read = move || {
                let bytes =
                    BASE64_STANDARD.decode(base64).map_err(|error| Error::invalid(&name, error))?;
                Pack::of_file(&name, &name, bytes)
            };
            blocking(read).await
        }
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let ended = tokio::task::spawn_blocking(work).await;
    ended.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

/// All that `reader` holds, unless that is past the limit.
fn read_bounded(reader: impl std::io::Read, label: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut reader.take(MAX_BYTES as u64 + 1), &mut bytes)
        .map_err(|error| Error::invalid(label, error))?;
    if bytes.len() > MAX_BYTES { Err(Error::too_large(label)) } else { Ok(bytes) }
}
