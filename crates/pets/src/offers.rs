//! Finds the packs in the catalogues that also offer skills and meters.

use std::path::PathBuf;

use flowsmith_inventory::{Catalogues, Site, fold};
use flowsmith_protocol::method::{PetOffer, PetOffers};
use walkdir::WalkDir;

use crate::{Error, Result, blocking, folder, manifest, pack::Names};

const MAX_DEPTH: usize = 5;
const MAX_ENTRIES: usize = 50_000;

/// Those with every word of `query` in their id, name or description.
pub async fn search(catalogues: &Catalogues, site: &Site, query: &str) -> Result<PetOffers> {
    let ((all, problems), query) = (all(catalogues, site).await?, fold(query));
    let matches = |it: &PetOffer| {
        let text =
            fold(&[&it.id, &it.name, it.description.as_deref().unwrap_or_default()].join(" "));
        query.split_whitespace().all(|word| text.contains(word))
    };
    Ok(PetOffers { pets: all.into_iter().map(|it| it.0).filter(matches).collect(), problems })
}

pub(crate) async fn find(catalogues: &Catalogues, site: &Site, id: &str) -> Result<PathBuf> {
    let (all, problems) = all(catalogues, site).await?;
    let named = || all.iter().find(|(it, _)| Names::answers_to(&it.id, &it.name, id));
    let found = all.iter().find(|(it, _)| it.id == id).or_else(named);
    found.map(|it| it.1.clone()).ok_or_else(|| Error::NotOffered { id: id.into(), problems })
}

/// Each with its folder, and then the problems. Of two with one id, the earlier is taken.
async fn all(
    catalogues: &Catalogues,
    site: &Site,
) -> Result<(Vec<(PetOffer, PathBuf)>, Vec<String>)> {
    if catalogues.named().is_empty() {
        return Err(flowsmith_inventory::Error::NoCatalogue.into());
    }
    let mut problems = Vec::new();
    let opened = catalogues.open_all(site, &mut problems).await;
    let read = move || {
        let mut all: Vec<(PetOffer, PathBuf)> = Vec::new();
        for catalogue in opened {
            let walk = WalkDir::new(&catalogue.root).max_depth(MAX_DEPTH).sort_by_file_name();
            let mut entries = walk
                .into_iter()
                .filter_entry(|it| {
                    ![".git", "node_modules"].iter().any(|name| it.file_name() == *name)
                })
                .flatten();
            let manifests = entries.by_ref().take(MAX_ENTRIES);
            for file in manifests.filter(|it| it.file_name().eq_ignore_ascii_case(manifest::FILE)) {
                let folder = file.path().with_file_name("");
                match folder::describe(&folder) {
                    Ok((_, names)) if all.iter().any(|(it, _)| it.id == names.id) => {}
                    Ok((_, Names { id, name, description })) => {
                        let catalogue = catalogue.label.clone();
                        all.push((PetOffer { id, name, description, catalogue }, folder));
                    }
                    Err(error) => problems.push(error.to_string()),
                }
            }
            if entries.next().is_some() {
                let label = catalogue.label;
                problems
                    .push(format!("{label}: only its first {MAX_ENTRIES} files were looked at"));
            }
        }
        (all, problems)
    };
    Ok(blocking(read).await)
}
