//! Scores passages and whole files by BM25, counting only the files of the folder that is searched.

use foldhash::HashMap;

use crate::{
    Result,
    catalog::{Catalog, File},
    posting::{Defines, DocId, Occurs, PassageId, is_capital},
    query::Asked,
    store::Store,
};

const SATURATION: f32 = 1.2;
const LENGTH_WEIGHT: f32 = 0.75;
/// A term in the name of a definition counts as this many more occurrences.
const NAMED: f32 = 2.0;
const JOINED: f32 = 0.5;

#[derive(Default)]
pub(crate) struct Matches {
    pub(crate) passages: HashMap<PassageId, f32>,
    pub(crate) files: HashMap<DocId, FileMatch>,
    /// How rare each of the query's terms is.
    pub(crate) rarity: Vec<f32>,
    /// The sum of that, for those that some file has.
    pub(crate) rarity_found: f32,
    /// The passages that define one of the query's names: which, and how surely it is the one meant, up to 1.
    pub(crate) defining: HashMap<PassageId, (usize, f32)>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct FileMatch {
    /// Of the file as one text.
    pub(crate) whole: f32,
    pub(crate) best_passage: f32,
    /// The rarity of the terms that are in the names that it defines, and in its path.
    pub(crate) named: f32,
    pub(crate) in_path: f32,
}

fn rarity(having: usize, all: usize) -> f32 {
    (1.0 + (all.saturating_sub(having) as f32 + 0.5) / (having as f32 + 0.5)).ln()
}

fn saturated(count: f32, length: u32, mean_length: f32) -> f32 {
    let norm = 1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length as f32 / mean_length;
    count * (SATURATION + 1.0) / (count + SATURATION * norm)
}

pub(crate) fn matches(store: &Store, catalog: &Catalog, asked: &Asked) -> Result<Matches> {
    let mut found = Matches::default();
    for term in &asked.terms {
        let files = found.add(store, catalog, term, 1.0)?;
        let rarity = rarity(files, catalog.files.len());
        found.rarity.push(rarity);
        found.rarity_found += if files > 0 { rarity } else { 0.0 };
    }
    for term in &asked.joined {
        found.add(store, catalog, term, JOINED)?;
    }
    for (id, score) in &found.passages {
        let file = found.files.entry(id.doc()).or_default();
        file.best_passage = file.best_passage.max(*score);
    }
    for (number, name) in asked.names.iter().enumerate() {
        for (id, Defines { is_member, is_capital: has_capital }) in
            definitions(store, catalog, name)?
        {
            let doubts = i32::from(is_member) + i32::from(has_capital != is_capital(name));
            let known = found.defining.entry(id).or_default();
            if 0.5f32.powi(doubts) > known.1 {
                *known = (number, 0.5f32.powi(doubts));
            }
        }
    }
    Ok(found)
}

pub(crate) fn definitions(
    store: &Store,
    catalog: &Catalog,
    name: &str,
) -> Result<Vec<(PassageId, Defines)>> {
    let mut found = Vec::new();
    store.postings(&Defines::term(name), |id, suffix| {
        if catalog.files.contains_key(&id.doc()) {
            found.push((id, Defines::read(suffix)));
        }
    })?;
    Ok(found)
}

impl Matches {
    /// Returns how many files have the term.
    fn add(&mut self, store: &Store, catalog: &Catalog, term: &str, weight: f32) -> Result<usize> {
        let mut postings = Vec::<(PassageId, Occurs, &File)>::new();
        store.postings(term, |id, suffix| {
            postings
                .extend(catalog.files.get(&id.doc()).map(|file| (id, Occurs::read(suffix), file)));
        })?;
        postings.sort_by_key(|(id, ..)| *id);
        let by_file = || postings.chunk_by(|a, b| a.0.doc() == b.0.doc());
        let in_files = rarity(by_file().count(), catalog.files.len());
        let in_passages = rarity(postings.len(), catalog.passages as usize);
        let mean_passage = catalog.length as f32 / catalog.passages as f32;
        let mean_file = catalog.length as f32 / catalog.files.len() as f32;
        for postings in by_file() {
            let (id, _, file) = postings[0];
            let (matched, mut total) = (self.files.entry(id.doc()).or_default(), 0.0);
            for (id, occurs, _) in postings {
                let Some(passage) = file.passages.get(id.number()) else {
                    matched.in_path += weight * in_files;
                    continue;
                };
                let count = f32::from(occurs.count) + if occurs.is_named { NAMED } else { 0.0 };
                *self.passages.entry(*id).or_default() +=
                    weight * in_passages * saturated(count, passage.length, mean_passage);
                total += count;
            }
            if total > 0.0 {
                matched.whole += weight * in_files * saturated(total, file.length, mean_file);
            }
            if postings.iter().any(|(_, occurs, _)| occurs.is_named) {
                matched.named += weight * in_files;
            }
        }
        Ok(by_file().count())
    }
}
