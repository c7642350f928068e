//! Which tests cover a file or a symbol, going by names, imports and mentions. No test is run.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use flowsmith_protocol::{CoveringTest, Material, SymbolKind, TestTie};
use flowsmith_syntax::Symbol;
use flowsmith_text::{parts, terms, words};

use crate::{
    Error, Folder, Result,
    catalog::{Catalog, File},
    coverage, keywords,
    posting::{DocId, is_capital},
    source,
    symbols::prefer,
};

const MAX_TESTS: usize = 100;
const MAX_NAMES: usize = 20;
/// Of a file's names, for which tests are searched.
const MAX_SOUGHT: usize = 200;

struct Target {
    /// The files that are, or define, what is asked about.
    docs: BTreeSet<DocId>,
    /// Words that a test of it would use.
    names: BTreeSet<String>,
    is_file: bool,
}

impl Folder {
    /// `target` is a file's path or a symbol's name. The tests with the most ties to it come first.
    pub fn covering_tests(&self, target: &str) -> Result<Vec<CoveringTest>> {
        self.update()?;
        let target = if self.place.root.join(target).is_file() {
            self.file_target(target)
        } else {
            self.symbol_target(target)
        }?;
        let catalog = self.catalog.read();
        let mentioning = self.mentioning(&catalog, &target.names)?;
        let mut found = Vec::new();
        for (doc, file) in &catalog.files {
            let is_inline = target.docs.contains(doc) && file.passages.iter().any(|it| it.is_test);
            let may_mention = mentioning.contains(doc);
            if !(may_mention || (target.is_file && (is_inline || file.material == Material::Tests)))
            {
                continue;
            }
            let details = self.reader.lock().details(*doc)?;
            let sources = target.docs.iter().filter_map(|doc| catalog.files.get(doc));
            let ties = sources.filter(|source| source.path != file.path).flat_map(|source| {
                coverage::ties(
                    &self.place.in_repository(&source.path),
                    &self.place.in_repository(&file.path),
                    &details.imports,
                )
            });
            let mut ties = BTreeSet::from_iter(ties.filter(|_| file.material == Material::Tests));
            ties.extend(is_inline.then_some(TestTie::Inline));
            let lines = if may_mention { self.mentions(file, &target.names) } else { Vec::new() };
            ties.extend(lines.first().map(|_| TestTie::Mentions));
            if (target.is_file && !ties.is_empty()) || !lines.is_empty() {
                found.push((lines.len(), covering(file, &details.symbols, &lines, ties)));
            }
        }
        found.sort_by_cached_key(|(mentions, it)| {
            (Reverse(it.ties.len()), it.ties[0], Reverse(*mentions), it.path.clone())
        });
        Ok(found.into_iter().take(MAX_TESTS).map(|(_, test)| test).collect())
    }

    fn symbol_target(&self, name: &str) -> Result<Target> {
        let mut found = self.definitions(name)?;
        if found.is_empty() {
            return Err(Error::NotIndexed {
                path: name.into(),
                why: "it is no file, and nothing defines it".into(),
            });
        }
        prefer(&mut found, |it| !it.is_test);
        let names = found.iter().flat_map(|it| words(&it.symbol.name)).map(Into::into).collect();
        Ok(Target { docs: found.iter().map(|it| it.doc).collect(), names, is_file: false })
    }

    /// Its names are those that no other source defines, and that are no plain words.
    fn file_target(&self, path: &str) -> Result<Target> {
        let (_, doc) = self.indexed(path)?;
        let catalog = self.catalog.read();
        let store = self.reader.lock();
        let symbols = store.details(doc)?.symbols.into_iter().filter(|it| {
            let is_plain = parts(&it.name).count() == 1 && !is_capital(&it.name);
            !it.is_test && !is_plain && !matches!(it.kind, SymbolKind::Heading | SymbolKind::Module)
        });
        let mut names = BTreeSet::new();
        for Symbol { name, .. } in symbols.take(MAX_SOUGHT) {
            let places = keywords::definitions(&store, &catalog, &name)?;
            let mut alike =
                places.iter().filter(|(_, defines)| defines.is_capital == is_capital(&name));
            if alike.all(|(id, _)| {
                id.doc() == doc || catalog.files[&id.doc()].material == Material::Tests
            }) {
                names.extend(words(&name).map(String::from));
            }
        }
        Ok(Target { docs: [doc].into(), names, is_file: true })
    }

    /// The files with test code that has a term of one of the names.
    fn mentioning(&self, catalog: &Catalog, names: &BTreeSet<String>) -> Result<BTreeSet<DocId>> {
        let (store, mut docs) = (self.reader.lock(), BTreeSet::new());
        for whole in names.iter().filter_map(|name| terms(name).pop()) {
            store.postings(&whole, |id, _| {
                let file = catalog.files.get(&id.doc());
                let material =
                    file.and_then(|file| Some(file.material_of(file.passages.get(id.number())?)));
                docs.extend((material == Some(Material::Tests)).then_some(id.doc()));
            })?;
        }
        Ok(docs)
    }

    /// The lines of test code that have one of the names, letter for letter.
    fn mentions(&self, file: &File, names: &BTreeSet<String>) -> Vec<u32> {
        let text = source::read(&self.place.root, &file.path).unwrap_or_default();
        let lines = Vec::from_iter(text.lines());
        let tests = file.passages.iter().filter(|it| file.material_of(it) == Material::Tests);
        let has_name = |line: &u32| {
            lines
                .get(*line as usize - 1)
                .is_some_and(|line| words(line).any(|it| names.contains(it)))
        };
        tests.flat_map(|it| it.start_line..=it.end_line).filter(has_name).collect()
    }
}

fn covering(
    file: &File,
    symbols: &[Symbol],
    lines: &[u32],
    ties: BTreeSet<TestTie>,
) -> CoveringTest {
    let is_function = |it: &&Symbol| matches!(it.kind, SymbolKind::Function | SymbolKind::Method);
    let functions =
        BTreeMap::from_iter(symbols.iter().filter(is_function).map(|it| (it.start_line, it)));
    let around = |line: &u32| {
        functions.range(..=line).next_back().map(|(_, it)| *it).filter(|it| it.end_line >= *line)
    };
    let mut using = Vec::from_iter(lines.iter().filter_map(around));
    using.dedup_by_key(|it| it.start_line);
    prefer(&mut using, |it| it.is_test);
    let first_test = file.passages.iter().find(|it| it.is_test).map(|it| it.start_line);
    CoveringTest {
        path: file.path.to_string(),
        line: using
            .first()
            .map(|it| it.start_line)
            .or(lines.first().copied())
            .or(first_test)
            .unwrap_or(1),
        names: using.iter().take(MAX_NAMES).map(|it| it.name.clone()).collect(),
        ties: ties.into_iter().collect(),
    }
}
