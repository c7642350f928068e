//! How well each mode of search finds the labelled files, beside plain FTS5.

use std::collections::BTreeSet;

use anyhow::Result;
use flowsmith_testkit::world::World;

use super::{
    Hit, Setup,
    corpus::{Corpus, Question},
    embed, hits, index, search,
};
use crate::bench::speed::succeed;

const MODES: [&str; 3] = ["both", "keywords", "vectors"];

#[derive(Clone, Copy)]
struct Score {
    ndcg: f64,
    recall: f64,
}

struct Scored<'a> {
    project: &'a str,
    category: &'a str,
    /// For each mode, then for the baseline.
    scores: Vec<Score>,
}

pub fn run(setup: &Setup) -> Result<()> {
    let world = setup.with_kept_vectors()?;
    println!("| Project | Files | Passages | Keywords | Then vectors |\n|---|---|---|---|---|");
    for corpus in setup.corpora() {
        let (_, keywords) = index(&world, &corpus.root, &[])?;
        let (view, vectors) = embed(&world, &corpus.root)?;
        let (files, passages) = (&view["files"], &view["vectors"]["total"]);
        let [keywords, vectors] = [keywords, vectors].map(|time| time / 1000.0);
        println!("| {} | {files} | {passages} | {keywords:.1} s | {vectors:.1} s |", corpus.name);
    }
    for (folder, corpora) in &setup.sets {
        let mut all = Vec::new();
        for corpus in corpora {
            all.extend(ask(setup, &world, corpus)?);
        }
        println!("\nNDCG@10 / recall@5 for {folder}\n");
        println!("| Questions | Count | Both | Keywords | Vectors | Plain FTS5 |");
        println!("|---|---|---|---|---|---|");
        row("All", all.iter());
        for Corpus { name, .. } in corpora {
            row(name, all.iter().filter(|it| it.project == name));
        }
        for category in BTreeSet::from_iter(all.iter().map(|it| it.category)) {
            row(&format!("`{category}`"), all.iter().filter(|it| it.category == category));
        }
    }
    Ok(())
}

fn ask<'a>(setup: &Setup, world: &World, corpus: &'a Corpus) -> Result<Vec<Scored<'a>>> {
    succeed(setup.baseline(world, "index", corpus).arg(&corpus.root))?;
    let scored = |Question { query, relevant, category }: &'a Question| {
        let ours = MODES
            .map(|mode| search(world, &corpus.root, &["--limit", "50", "--mode", mode], query));
        let theirs = hits(setup.baseline(world, "query", corpus).arg(query));
        let scores = ours.into_iter().chain([theirs]).map(|hits| Ok(score(&hits?, relevant)));
        Ok(Scored { project: &corpus.name, category, scores: scores.collect::<Result<_>>()? })
    };
    corpus.questions.iter().map(scored).collect()
}

fn row<'a>(name: &str, questions: impl Iterator<Item = &'a Scored<'a>> + Clone) {
    let count = questions.clone().count();
    let cell = |side: usize| {
        let mean = |of: fn(Score) -> f64| {
            questions.clone().map(|it| of(it.scores[side])).sum::<f64>() / count as f64
        };
        format!("{:.3} / {:.3}", mean(|it| it.ndcg), mean(|it| it.recall))
    };
    println!("| {name} | {count} | {} |", Vec::from_iter((0..=MODES.len()).map(cell)).join(" | "));
}

/// Binary gain over distinct files: a file's later hits take no place.
fn score(hits: &[Hit], relevant: &[String]) -> Score {
    let relevant = BTreeSet::from_iter(relevant);
    let mut seen = BTreeSet::new();
    let files = hits.iter().map(|hit| &hit.path).filter(|path| seen.insert(*path)).take(10);
    let ranks = files.enumerate().filter(|(_, path)| relevant.contains(path));
    let ranks = Vec::from_iter(ranks.map(|(rank, _)| rank));
    let gain = |rank: usize| 1.0 / (rank as f64 + 2.0).log2();
    let ideal: f64 = (0..relevant.len().min(10)).map(gain).sum();
    Score {
        // An empty `sum` is minus zero, which would be printed so.
        ndcg: ranks.iter().fold(0.0, |sum, rank| sum + gain(*rank)) / ideal,
        recall: ranks.iter().filter(|rank| **rank < 5).count() as f64 / relevant.len() as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_count_each_of_the_first_ten_files_once() {
        // Each letter is a file.
        let check = |found: &str, relevant: &str| {
            let hit = |path: char| Hit { path: path.into(), text: String::new() };
            let hits = Vec::from_iter(found.chars().map(hit));
            let score = score(&hits, &Vec::from_iter(relevant.chars().map(String::from)));
            format!("{:.3} {:.3}", score.ndcg, score.recall)
        };
        assert_eq!(check("aab", "ab"), "1.000 1.000");
        assert_eq!(check("xxxxxxya", "a"), "0.500 1.000");
        assert_eq!(check("a", "ab"), "0.613 0.500");
        assert_eq!(check("12345a", "a"), "0.356 0.000");
        assert_eq!(check("0123456789a", "a"), "0.000 0.000");
    }
}
