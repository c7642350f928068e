//! Browses, previews and installs the skills that catalogues offer.

mod folders;
mod place;

use std::path::{Path, PathBuf};

use flowsmith_protocol::inventory::{MarketView, OfferView, Placement, PreviewView, Scope};

use self::folders::Folder;
use crate::{
    Catalogues, Error, Result, Site,
    assets::{document::Document, scan},
    bundle::{self, Bundle},
    catalogue::Catalogue,
    run::blocking,
    text::{self, fold},
};

struct Offer {
    view: OfferView,
    /// Its `SKILL.md`.
    file: PathBuf,
}

/// The skills that have every word of `query` in their name, description or text, best first. With
/// no words, all of them.
pub async fn search(catalogues: &Catalogues, site: &Site, query: &str) -> Result<MarketView> {
    if catalogues.named().is_empty() {
        return Err(Error::NoCatalogue);
    }
    let mut problems = Vec::new();
    let opened = catalogues.open_all(site, &mut problems).await;
    let (site, query) = (site.clone(), fold(query));
    blocking(move || {
        let words = words(&query);
        let folders = folders::everywhere(&site)?;
        let mut ranked = Vec::new();
        for catalogue in &opened {
            each_offer(catalogue, |offer| match offer {
                Ok((offer, body)) => {
                    ranked.extend(rank(&offer.view, &body, &words).map(|rank| (rank, offer.view)));
                }
                Err(error) => problems.push(error.line()),
            });
        }
        ranked.sort_by_cached_key(|(rank, offer)| (*rank, offer.name.to_lowercase()));
        let skills = ranked.into_iter().map(|(_, offer)| with_installs(offer, &folders)).collect();
        Ok(MarketView { skills, problems })
    })
    .await
}

/// A skill's text and files, before it is installed.
pub async fn show(catalogues: &Catalogues, site: &Site, name: &str) -> Result<PreviewView> {
    let offer = find(catalogues, site, name).await?;
    let site = site.clone();
    blocking(move || {
        let files = offer.bundle()?.files();
        // A control character could hide a line from the person who reviews it on a terminal.
        let is_hidden = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
        let text = text::read(&offer.file)?.replace(is_hidden, "\u{fffd}");
        Ok(PreviewView {
            skill: with_installs(offer.view, &folders::everywhere(&site)?),
            text,
            files,
        })
    })
    .await
}

/// Installs or updates a skill for `agents`; with none named, for each that has a folder in the home
/// folder. If any target holds something that is not ours, or was edited, nothing is written.
pub async fn install(
    catalogues: &Catalogues,
    site: &Site,
    name: &str,
    agents: &[String],
    scope: Scope,
) -> Result<Vec<Placement>> {
    let offer = find(catalogues, site, name).await?;
    let (site, agents) = (site.clone(), agents.to_vec());
    blocking(move || {
        let OfferView { name, catalogue, .. } = &offer.view;
        let folders = folders::to_install(&site, &agents, scope, name)?;
        place::install(&offer.bundle()?, name, catalogue, folders)
    })
    .await
}

/// Removes our unedited copies from the folders that `agents` read; with none named, that any does.
/// It is an error if nothing could be removed.
pub async fn remove(
    site: &Site,
    name: &str,
    agents: &[String],
    scope: Scope,
) -> Result<Vec<Placement>> {
    let (site, name, agents) = (site.clone(), name.trim().to_owned(), agents.to_vec());
    if !text::is_plain_name(&name) {
        return Err(Error::BadName { kind: "a skill", name });
    }
    blocking(move || place::remove(&name, folders::read_by(&site, &agents, scope)?)).await
}

/// An unreadable catalogue stops the search, so that a later one's skill never stands in for its own.
async fn find(catalogues: &Catalogues, site: &Site, name: &str) -> Result<Offer> {
    let sources = catalogues.named();
    if sources.is_empty() {
        return Err(Error::NoCatalogue);
    }
    for source in sources {
        let catalogue = catalogues.open(site, source).await?;
        let name = name.trim().to_owned();
        let look = move || {
            let files = scan::files(&catalogue.root, false, scan::is_skill_file)?;
            let named = |file: PathBuf| {
                let is_in_folder = file.parent().is_some_and(|folder| folder.ends_with(&name));
                match Offer::read(&catalogue, file) {
                    Ok((offer, _)) => {
                        text::is_same_name(&offer.view.name, &name).then_some(Ok(offer))
                    }
                    Err(error) => is_in_folder.then_some(Err(error)),
                }
            };
            files.into_iter().find_map(named).transpose()
        };
        if let Some(offer) = blocking(look).await? {
            return Ok(offer);
        }
    }
    Err(Error::NoSkill { name: name.into() })
}

fn each_offer(catalogue: &Catalogue, mut take: impl FnMut(Result<(Offer, String)>)) {
    match scan::files(&catalogue.root, false, scan::is_skill_file) {
        Ok(files) => files.into_iter().for_each(|file| take(Offer::read(catalogue, file))),
        Err(error) => take(Err(error)),
    }
}

impl Offer {
    /// The offer and its instructions.
    fn read(catalogue: &Catalogue, file: PathBuf) -> Result<(Self, String)> {
        let document = Document::read(&file)?;
        let name = document.skill_name(&file);
        if !text::is_plain_name(&name) {
            let problem =
                format!("the name `{name}` may have only letters, digits, `-`, `_` and `.`");
            return Err(Error::invalid(file, problem));
        }
        let Document { description, body, .. } = document;
        let catalogue = catalogue.label.clone();
        let view = OfferView { name, description, catalogue, installed: Vec::new() };
        Ok((Self { view, file }, body))
    }

    fn bundle(&self) -> Result<Bundle> {
        let mut bundle = Bundle::read(self.file.parent().unwrap_or(&self.file))?;
        // The CLIs look for this spelling.
        bundle.rename(Path::new(self.file.file_name().unwrap_or_default()), Path::new("SKILL.md"));
        Ok(bundle)
    }
}

fn with_installs(offer: OfferView, folders: &[Folder]) -> OfferView {
    let copies = folders.iter().map(|folder| folder.path.join(&offer.name));
    let installed = copies.filter(|copy| bundle::has_receipt(copy)).collect();
    OfferView { installed, ..offer }
}

/// Chinese has no spaces, so a word also ends where the script changes, as in `pdf表单`.
fn words(query: &str) -> Vec<String> {
    let chars: Vec<char> = query.chars().collect();
    let runs = chars.split(|c| c.is_whitespace() || ",、。".contains(*c));
    let is_wide = |c: &char| *c >= '\u{2e80}';
    runs.flat_map(|run| run.chunk_by(|a, b| is_wide(a) == is_wide(b)))
        .map(String::from_iter)
        .collect()
}

/// Lower is better: a word counts most in the name and least in the text.
fn rank(offer: &OfferView, body: &str, words: &[String]) -> Option<usize> {
    if words.is_empty() {
        return Some(0);
    }
    let fields = [&offer.name, offer.description.as_deref().unwrap_or_default(), body].map(fold);
    words.iter().map(|word| fields.iter().position(|field| field.contains(word))).sum()
}
