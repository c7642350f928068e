//! Finds learnings by keywords and by meaning. A score does not depend on the other hits: 0.5 means relevant.

use std::collections::HashMap;

use flowsmith_protocol::Learning;
use flowsmith_text::{Vector, from_bytes, query_terms, similarity, to_bytes};
use rusqlite::{Connection, params};

use crate::{
    Error, Files, Filter, Memory, Result, Sight, rows,
    sight::{Group, is_stale},
};

pub const MAX_QUERY_CHARS: usize = 4096;
const RELEVANT: f32 = 0.5;
/// The threshold when none is given. Below it a match is chance.
const RELATED: f32 = 0.2;
/// A query of up to this many terms counts in full. Of a longer one, such as a prompt, a learning can answer a part.
const SHORT_QUERY: f32 = 3.0;
/// A learning with more terms than this has some of any query's.
const SHORT_TEXT: f32 = 100.0;
/// all-MiniLM-L6-v2's cosines, each with its score. Between them the score is linear.
const COSINES: [(f32, f32); 5] =
    [(0.15, 0.0), (0.27, RELATED), (0.4, RELEVANT), (0.7, 0.85), (1.0, 1.0)];
/// The model reads no further than this.
const EMBEDDED_CHARS: i64 = 2000;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub text: String,
    pub vector: Option<Vector>,
    pub filter: Filter,
    pub limit: usize,
    pub threshold: Option<f32>,
}

impl Query {
    pub fn check(&self) -> Result<()> {
        let length = self.text.chars().count();
        let (problem, hint) = if self.text.trim().is_empty() {
            ("the query is empty".into(), "Say what to look for, or list the learnings.")
        } else if length > MAX_QUERY_CHARS {
            (
                format!("the query has {length} characters, and the most is {MAX_QUERY_CHARS}"),
                "Shorten it.",
            )
        } else if let Some(threshold) = self.threshold.filter(|it| !(0.0..=1.0).contains(it)) {
            (format!("the threshold {threshold} is not from 0 to 1"), "0.5 keeps what is relevant.")
        } else {
            return Ok(());
        };
        Err(Error::invalid(problem, hint))
    }

    /// The model knows English. To it, any two texts in another script are alike.
    pub fn suits_the_model(&self) -> bool {
        let letters = || self.text.chars().filter(|c| c.is_alphabetic());
        letters().filter(char::is_ascii).count() * 4 > letters().count() * 3
    }
}

impl Memory {
    /// Best first.
    pub fn search(&self, sight: &Sight, query: &Query) -> Result<Vec<Learning>> {
        self.search_by(sight, query, || query.vector)
    }

    /// `vector` is asked for only after the keywords, so another thread can make it meanwhile.
    pub fn search_by(
        &self,
        sight: &Sight,
        query: &Query,
        vector: impl FnOnce() -> Option<Vector>,
    ) -> Result<Vec<Learning>> {
        query.check()?;
        self.read(|db| {
            let mut groups = sight.groups(&rows::heads(db, "true", [])?);
            let keywords = by_keywords(db, &groups, &query.text)?;
            let meanings = vector().map(|it| by_meaning(db, &it)).transpose()?.unwrap_or_default();
            query.filter.apply(&mut groups);
            let score = |head: &rows::Head| {
                let [a, b] =
                    [&keywords, &meanings].map(|it| it.get(&head.number).copied().unwrap_or(0.0));
                let is_named = head.key.eq_ignore_ascii_case(query.text.trim());
                if is_named { 1.0 } else { a.max(b) + (1.0 - a.max(b)) * a.min(b) / 2.0 }
            };
            let least = query.threshold.unwrap_or(RELATED).max(f32::MIN_POSITIVE);
            let (mut hits, mut files) = (Vec::new(), Files::new(&sight.top));
            for group in &groups {
                let mut best = group.iter().map(score).fold(0.0, f32::max);
                if best >= least && is_stale(db, group, &mut files)? {
                    // Lower, but what is relevant stays so: it is shown with its warning.
                    best = if best >= RELEVANT { best.midpoint(RELEVANT) } else { best * 0.9 };
                }
                if best >= least {
                    hits.push((best, group));
                }
            }
            hits.sort_by(|a, b| {
                b.0.total_cmp(&a.0).then(b.1[0].updated_at.cmp(&a.1[0].updated_at))
            });
            let show = |(score, group): (f32, &Group)| {
                Ok(Learning { score: Some(score), ..sight.show(db, group, &mut files)? })
            };
            hits.into_iter().take(query.limit).map(show).collect()
        })
    }

    /// Whether there is anything that a search could find.
    pub fn is_empty(&self) -> Result<bool> {
        let sql = "SELECT NOT EXISTS (SELECT 1 FROM learnings WHERE NOT deleted)";
        self.read(|db| db.query_row(sql, [], |row| row.get(0)))
    }

    /// The newest texts that lack a vector, each with its number for [`Self::set_vectors`].
    pub fn without_vectors(&self, most: u32) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT number, key, substr(value, 1, ?) FROM learnings
            WHERE number NOT IN (SELECT number FROM vectors) AND NOT deleted ORDER BY number DESC LIMIT ?";
        let text = |row: &rusqlite::Row| {
            let key = row.get_ref(1)?.as_str()?.replace(['-', '_'], " ");
            Ok((row.get(0)?, format!("{key}: {}", row.get_ref(2)?.as_str()?)))
        };
        self.read(|db| {
            db.prepare_cached(sql)?.query_map(params![EMBEDDED_CHARS, most], text)?.collect()
        })
    }

    /// A text that has changed meanwhile has another number, and gets none.
    pub fn set_vectors(&self, vectors: &[(i64, Vector)]) -> Result<()> {
        self.write(|db| {
            let sql = "REPLACE INTO vectors SELECT number, ? FROM learnings WHERE number = ?";
            let mut set = db.prepare_cached(sql)?;
            vectors.iter().try_for_each(|(number, it)| {
                set.execute(params![&to_bytes(it)[..], number]).map(drop)
            })
        })
    }
}

/// The share of the query's weight that each record has. Rare terms weigh most.
fn by_keywords(
    db: &Connection,
    seen: &[Group],
    query: &str,
) -> rusqlite::Result<HashMap<i64, f32>> {
    let lengths: HashMap<_, _> =
        seen.iter().flatten().map(|it| (it.number, it.length as f32)).collect();
    // A few learnings say little about which words are common.
    let count = lengths.len() as f32 + 20.0;
    let (mut matched, mut whole) = (HashMap::<i64, f32>::new(), 0.0);
    let mut select = db.prepare_cached("SELECT rowid FROM terms WHERE terms MATCH ?")?;
    for term in query_terms(query) {
        let numbers =
            select.query_map([format!("\"{}\"", term.replace('"', ""))], |row| row.get(0))?;
        let mut numbers = numbers.collect::<rusqlite::Result<Vec<i64>>>()?;
        numbers.retain(|number| lengths.contains_key(number));
        let weight = match numbers.len() {
            // About half of the pairs in a Chinese sentence straddle two words.
            0 if !term.is_ascii() => 0.4,
            0 => 0.9,
            found => ((count / found as f32).ln() / count.ln()).max(0.2).sqrt(),
        };
        whole += weight;
        numbers.into_iter().for_each(|number| *matched.entry(number).or_default() += weight);
    }
    let needed = if whole > SHORT_QUERY { SHORT_QUERY + (whole / SHORT_QUERY).ln() } else { whole };
    for (number, score) in &mut matched {
        let excess = (lengths[number] / SHORT_TEXT).max(1.0);
        let share = (*score / needed).min(1.0);
        let share = if excess > 1.0 {
            share.min((*score / whole).powf(excess.ln().min(2.0)))
        } else {
            share
        };
        // Among equal matches, the text that says least besides comes first.
        *score = share * (0.88 + 0.1 * (*score / lengths[number].max(1.0)).min(1.0));
    }
    Ok(matched)
}

fn by_meaning(db: &Connection, query: &Vector) -> rusqlite::Result<HashMap<i64, f32>> {
    let score = |row: &rusqlite::Row| {
        let cosine =
            from_bytes(row.get_ref(1)?.as_blob()?).map_or(0.0, |it| similarity(query, &it));
        let span = COSINES.windows(2).rfind(|span| cosine >= span[0].0);
        let along = |span: &[(f32, f32)]| {
            let ((from, low), (to, high)) = (span[0], span[1]);
            low + (high - low) * ((cosine - from) / (to - from)).min(1.0)
        };
        Ok((row.get(0)?, span.map_or(0.0, along)))
    };
    db.prepare_cached("SELECT number, vector FROM vectors")?.query_map([], score)?.collect()
}
