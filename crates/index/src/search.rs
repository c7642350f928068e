//! Answers a query with passages.

use flowsmith_protocol::{SearchHit, SearchMode};
use flowsmith_text::{Embedder, Splitter, Vector, folded};

use crate::{
    Folder, Query, Result,
    catalog::Catalog,
    excerpt::{Budget, Focus},
    gist,
    keywords::{self, Matches},
    posting::PassageId,
    query::Asked,
    rank::Ranking,
    source,
};

/// A passage that is to be a hit.
struct Chosen {
    hit: SearchHit,
    /// The line that defines a name of the query's.
    defining: Option<u32>,
}

impl Folder {
    /// Best first. `vector` is asked for once the keywords are done, so it can be made meanwhile.
    fn choose(
        &self,
        query: &Query,
        asked: &Asked,
        vector: impl FnOnce() -> Option<Vector>,
    ) -> Result<(Vec<Chosen>, Vec<f32>)> {
        self.update()?;
        let under =
            query.under.as_deref().map(|path| self.own_path(path)).transpose()?.unwrap_or_default();
        let catalog = self.catalog.read();
        let matches = keywords::matches(&self.reader.lock(), &catalog, asked)?;
        let vector = vector();
        let ranking = Ranking {
            catalog: &catalog,
            asked,
            matches: &matches,
            vector: vector.as_ref(),
            only: query.only,
            under: &under,
        };
        let best = ranking.best(query.limit()).into_iter();
        let chosen = best
            .map(|(id, score)| self.chosen(&catalog, asked, &matches, id, score))
            .collect::<Result<_>>()?;
        Ok((chosen, matches.rarity))
    }

    fn chosen(
        &self,
        catalog: &Catalog,
        asked: &Asked,
        matches: &Matches,
        id: PassageId,
        score: f32,
    ) -> Result<Chosen> {
        let file = &catalog.files[&id.doc()];
        let passage = &file.passages[id.number()];
        let (start_line, end_line) = (passage.start_line, passage.end_line);
        let name = matches
            .defining
            .get(&id)
            .filter(|_| asked.is_name)
            .map(|(number, _)| &asked.names[*number]);
        let symbols = name
            .map(|_| self.reader.lock().details(id.doc()))
            .transpose()?
            .map(|details| details.symbols);
        let defining = symbols.into_iter().flatten().find(|symbol| {
            (start_line..=end_line).contains(&symbol.start_line)
                && name.is_some_and(|name| folded(name) == folded(&symbol.name))
        });
        let (path, material) = (file.path.to_string(), file.material_of(passage));
        let hit = SearchHit { path, start_line, end_line, score, text: String::new(), material };
        Ok(Chosen { hit, defining: defining.map(|symbol| symbol.start_line) })
    }
}

/// Searches several folders as one. Each comes with what its paths are to start with.
pub fn search(
    folders: &[(&str, &Folder)],
    query: &Query,
    embedder: Option<&Embedder>,
) -> Result<Vec<SearchHit>> {
    query.check()?;
    let (mut asked, gist) = (Asked::read(&query.text), gist::of_query(&query.text));
    if query.mode == SearchMode::Vectors && embedder.is_some() {
        asked = Asked { terms: Vec::new(), joined: Vec::new(), names: Vec::new(), ..asked };
    }
    let embedder = embedder.filter(|_| query.mode != SearchMode::Keywords && !gist.is_empty());
    let made = std::sync::OnceLock::new();
    let (mut all, mut rarity) = (Vec::new(), Vec::new());
    std::thread::scope(|scope| {
        if let Some(embedder) = embedder {
            scope.spawn(|| made.get_or_init(|| embedder.embed(&gist)));
        }
        for (prefix, folder) in folders {
            let vector = || embedder.and_then(|_| made.wait().as_ref().ok().copied());
            let (chosen, own_rarity) = folder.choose(query, &asked, vector)?;
            all.extend(chosen.into_iter().map(|chosen| (chosen, prefix, folder)));
            rarity = own_rarity;
        }
        Result::<()>::Ok(())
    })?;
    made.into_inner().transpose()?;
    all.sort_by(|a, b| b.0.hit.score.total_cmp(&a.0.hit.score));
    let mut budget = Budget::new(query.budget(), all.len().min(query.limit()));
    let mut focus = Focus { terms: &asked.terms, rarity: &rarity, splitter: Splitter::default() };
    all.truncate(budget.hits);
    let shown = all.into_iter().filter_map(|(Chosen { hit, defining }, prefix, folder)| {
        // It may have changed in this very moment.
        let text = source::read(&folder.place.root, &hit.path).ok()?;
        let lines = Vec::from_iter(
            text.lines().take(hit.end_line as usize).skip(hit.start_line as usize - 1),
        );
        let defining =
            defining.map(|line| (line - hit.start_line) as usize).filter(|at| *at < lines.len());
        let (start, end, text) = focus.excerpt(&lines, defining, budget.allowance());
        budget.spend(&text);
        let (start_line, end_line) =
            (hit.start_line + start as u32, hit.start_line + end as u32 - 1);
        (start < end).then(|| SearchHit {
            path: format!("{prefix}{}", hit.path),
            start_line,
            end_line,
            text,
            ..hit
        })
    });
    Ok(shown.collect())
}
