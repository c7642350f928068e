//! Orders files and their passages, by a weighted sum of what keywords, vectors, definitions and paths say.
//!
//! The weights are a rounded fit to labelled questions, as docs/benchmarks.md describes. None is there for one query.

use flowsmith_protocol::Material;
use flowsmith_text::{Nearest, Vector, similarity};

use crate::{
    catalog::{Catalog, File, is_under},
    keywords::{FileMatch, Matches},
    naming::Naming,
    posting::{DocId, PassageId},
    query::Asked,
};

/// The files that each measure puts forward, at the least.
const CANDIDATES: usize = 60;
/// A passage with none of the query's terms is no hit unless it is this near.
const MIN_SIMILARITY: f32 = 0.2;

/// A passage's strength is its share of the best keyword score, less this times how far its cosine is below the best.
const NEARNESS: f32 = 4.0;
/// A file's strongest passages add up softly: two equal ones are worth 0.17 more than one.
const PASSAGES: f32 = 2.4;
const SUMMED: usize = 8;
const SHARPNESS: f32 = 4.0;
/// The keywords of the file as one text, and the nearness of its opening and of its mean passage.
const WHOLE: f32 = 2.0;
const SUBJECT: f32 = 5.7;
/// For a name that the query has, and further for one that is all of the query.
const FILE_NAME: f32 = 0.7;
const FILE_NAME_ALONE: f32 = 1.3;
/// For each of up to two terms.
const FOLDER_NAME: f32 = 0.65;
const DEPTH: f32 = 0.4;
/// For defining the name that is the whole query.
const DEFINES: f32 = 3.1;
/// What tests, examples, documents, and settings or data lose.
const TESTS: f32 = 4.7;
const ASIDE: f32 = 3.6;
const DOCS: f32 = 2.8;
const DATA: f32 = 2.3;
/// The loss fades as source code falls below this share of the best keyword score.
const CLOSE: f32 = 0.7;
/// What they gain when the query asks for them.
const ASKED_FOR: f32 = 1.5;
/// What each further hit in a file loses.
const REPEAT: f32 = 1.5;
const HITS_PER_FILE: usize = 3;

pub(crate) struct Ranking<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) asked: &'a Asked,
    pub(crate) matches: &'a Matches,
    pub(crate) vector: Option<&'a Vector>,
    pub(crate) only: Option<Material>,
    pub(crate) under: &'a str,
}

/// A file's passages of one material, so that the tests inside a source file stand apart from it.
struct Part<'a> {
    file: &'a File,
    material: Material,
    matched: FileMatch,
    naming: Naming,
    passages: Vec<Signs>,
}

#[derive(Clone, Copy)]
struct Signs {
    id: PassageId,
    keywords: f32,
    cosine: Option<f32>,
    defines: f32,
}

/// The best of each measure among the candidates.
struct Best {
    keywords: f32,
    whole: f32,
    cosine: Option<f32>,
}

impl Best {
    /// A passage that has no vector yet is taken to be as near as its keywords suggest.
    fn cosine_gap(&self, signs: &Signs) -> f32 {
        let guess = || 0.3 * (signs.keywords / self.keywords - 1.0);
        self.cosine.map_or(0.0, |best| signs.cosine.map_or_else(guess, |cosine| cosine - best))
    }

    fn strength(&self, signs: &Signs) -> f32 {
        signs.keywords / self.keywords + NEARNESS * self.cosine_gap(signs)
    }
}

impl<'a> Ranking<'a> {
    /// Best first, with scores between 0 and 1.
    pub(crate) fn best(&self, limit: usize) -> Vec<(PassageId, f32)> {
        let docs = self.candidates(CANDIDATES.max(limit));
        let parts = Vec::from_iter(docs.into_iter().flat_map(|doc| self.parts(doc)));
        let all = || parts.iter().flat_map(|part| &part.passages);
        let best = Best {
            keywords: all().map(|signs| signs.keywords).fold(f32::MIN_POSITIVE, f32::max),
            whole: parts.iter().map(|part| part.matched.whole).fold(f32::MIN_POSITIVE, f32::max),
            cosine: all().filter_map(|signs| signs.cosine).reduce(f32::max),
        };
        let plain = parts.iter().filter(|part| self.bias(part) >= 0.0);
        let plain = plain.flat_map(|part| &part.passages).map(|signs| signs.keywords);
        let fading = (plain.fold(f32::MIN_POSITIVE, f32::max) / best.keywords / CLOSE).min(1.0);
        let mut hits = Vec::new();
        for part in &parts {
            let bias = self.bias(part);
            let score = self.score(part, &best) + if bias < 0.0 { bias * fading } else { bias };
            hits.extend(
                passages(part, &best)
                    .into_iter()
                    .map(|(id, loss)| (id, score - loss, &part.file.path)),
            );
        }
        hits.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| (a.2, a.0).cmp(&(b.2, b.0))));
        hits.into_iter()
            .take(limit)
            .map(|(id, score, _)| (id, 1.0 / (1.0 + (1.0 - score / 2.0).exp())))
            .collect()
    }

    fn is_wanted(&self, file: &File) -> bool {
        is_under(&file.path, self.under)
            && self
                .only
                .is_none_or(|only| file.passages.iter().any(|it| file.material_of(it) == only))
    }

    /// The best files by each cheap measure. Only these are scored in full.
    fn candidates(&self, count: usize) -> Vec<DocId> {
        let files = &self.catalog.files;
        let matched = self.matches.files.iter().map(|(doc, matched)| (*doc, matched, &files[doc]));
        let mut matched = Vec::from_iter(matched.filter(|(.., file)| self.is_wanted(file)));
        let measures: [fn(&FileMatch) -> f32; 2] =
            [|it| it.best_passage + it.in_path, |it| it.whole + it.named + it.in_path];
        // Tests outnumber what they test, and must not crowd it out.
        let share = |file: &File| {
            if file.material == Material::Tests && !self.asked.wants_tests { 0.6 } else { 1.0 }
        };
        let mut docs = Vec::new();
        for measure in measures {
            if matched.len() > count {
                matched.select_nth_unstable_by(count, |(_, a, one), (_, b, other)| {
                    let order = (measure(b) * share(other)).total_cmp(&(measure(a) * share(one)));
                    order.then_with(|| one.path.cmp(&other.path))
                });
            }
            docs.extend(matched.iter().take(count).map(|(doc, ..)| *doc));
        }
        if let Some(vector) = self.vector {
            let mut nearest = Nearest::new(vector, count * 2);
            for (doc, file) in files.iter().filter(|(_, file)| self.is_wanted(file)) {
                file.vectors.iter().for_each(|vector| nearest.offer(*doc as u64, vector));
            }
            docs.extend(nearest.finish().into_iter().map(|(doc, _)| doc as DocId));
        }
        docs.sort_unstable();
        docs.dedup();
        docs
    }

    fn parts(&self, doc: DocId) -> impl Iterator<Item = Part<'a>> {
        let file = &self.catalog.files[&doc];
        let materials = [Material::Code, Material::Docs, Material::Tests].into_iter();
        materials.filter(|material| self.only.is_none_or(|only| only == *material)).filter_map(
            move |material| {
                let own = file
                    .passages
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| file.material_of(it) == material);
                let passages = Vec::from_iter(
                    own.map(|(number, _)| self.signs(file, PassageId::new(doc, number))),
                );
                let matched = self.matches.files.get(&doc).copied().unwrap_or_default();
                (!passages.is_empty()).then(|| Part {
                    file,
                    material,
                    matched,
                    naming: Naming::of(&file.path),
                    passages,
                })
            },
        )
    }

    fn signs(&self, file: &File, id: PassageId) -> Signs {
        Signs {
            id,
            keywords: self.matches.passages.get(&id).copied().unwrap_or(0.0),
            cosine: self
                .vector
                .zip(file.vectors.get(id.number()))
                .map(|(query, own)| similarity(query, own)),
            defines: self.matches.defining.get(&id).map_or(0.0, |(_, sureness)| *sureness),
        }
    }

    fn score(&self, part: &Part, best: &Best) -> f32 {
        let mut strengths = Vec::from_iter(part.passages.iter().map(|signs| best.strength(signs)));
        strengths.sort_by(|a, b| b.total_cmp(a));
        let summed =
            strengths.iter().take(SUMMED).map(|it| (it * SHARPNESS).exp()).sum::<f32>().ln()
                / SHARPNESS;
        let mean = part.passages.iter().map(|signs| best.cosine_gap(signs)).sum::<f32>()
            / part.passages.len() as f32;
        let subject = (best.cosine_gap(&part.passages[0]) + mean) / 2.0;
        let defines = part.passages.iter().map(|signs| signs.defines).fold(0.0, f32::max);
        let Asked { terms, joined, .. } = self.asked;
        let in_folders = terms
            .iter()
            .filter(|term| part.naming.folders_have(term) && !part.naming.name_has(term));
        let rarities = terms.iter().zip(&self.matches.rarity);
        let in_name: f32 =
            rarities.filter(|(term, _)| part.naming.name_has(term)).map(|it| it.1).sum();
        let alone = (in_name / self.matches.rarity_found.max(f32::MIN_POSITIVE)).min(1.0);
        PASSAGES * summed
            + WHOLE * part.matched.whole / best.whole
            + SUBJECT * subject
            + (FILE_NAME + FILE_NAME_ALONE * alone) * part.naming.share_asked(terms, joined).powi(3)
            + FOLDER_NAME * in_folders.take(2).count() as f32
            + defines * if self.asked.is_name { DEFINES } else { 0.0 }
            - DEPTH * part.file.path.matches('/').count() as f32
    }

    fn bias(&self, part: &Part) -> f32 {
        let (is_asked_for, loss) = if part.material == Material::Tests {
            (self.asked.wants_tests, TESTS)
        } else if part.naming.is_aside {
            (self.asked.wants_examples, ASIDE)
        } else if part.material == Material::Docs {
            (self.asked.wants_docs, DOCS)
        } else if flowsmith_syntax::is_code(&part.file.path) {
            return 0.0;
        } else {
            // Settings, data, and languages that are not parsed.
            return -DATA;
        };
        if is_asked_for { ASKED_FOR } else { -loss }
    }
}

/// The passages that are hits, each with how much less it is worth than its file.
fn passages(part: &Part, best: &Best) -> Vec<(PassageId, f32)> {
    let is_hit = |signs: &&Signs| {
        signs.keywords > 0.0 || signs.cosine.is_some_and(|it| it >= MIN_SIMILARITY)
    };
    let hits = part.passages.iter().filter(is_hit);
    let mut hits =
        Vec::from_iter(hits.map(|signs| (signs.id, best.strength(signs) + signs.defines)));
    hits.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(&(_, top)) = hits.first() else {
        let is_named = part.matched.in_path > 0.0 && part.material == part.file.material;
        return Vec::from_iter(is_named.then_some((part.passages[0].id, 0.0)));
    };
    let hits = hits.into_iter().take(HITS_PER_FILE).enumerate();
    hits.map(|(before, (id, strength))| (id, REPEAT * before as f32 + PASSAGES * (top - strength)))
        .collect()
}
