//! Where a name is defined, what a file defines, and the map of a folder's code.

use std::{collections::BTreeSet, sync::Arc};

use flowsmith_protocol::{CodeMap, MappedFile, Material, SkipReason, SymbolKind, SymbolView};
use flowsmith_syntax::Symbol;
use flowsmith_text::{folded, tokens};

use crate::{Error, Folder, Result, keywords, naming::Naming, posting::DocId, source};

const MAX_DEFINITIONS: usize = 200;
const MAX_SHOWN_CHARS: usize = 200;
const NAMES_PER_FILE: usize = 12;

pub(crate) struct Definition {
    pub(crate) doc: DocId,
    pub(crate) path: Arc<str>,
    pub(crate) symbol: Symbol,
    pub(crate) is_test: bool,
}

impl Folder {
    /// Those with exactly that name if there are any, else those in another letter case or style. Tests come last.
    pub fn define(&self, name: &str) -> Result<Vec<SymbolView>> {
        self.update()?;
        let found = self.definitions(name)?;
        let views = found.chunk_by(|a, b| a.doc == b.doc).flat_map(|file| {
            self.views(&file[0].path, file.iter().map(|definition| definition.symbol.clone()))
        });
        Ok(views.collect())
    }

    pub(crate) fn definitions(&self, typed: &str) -> Result<Vec<Definition>> {
        let typed = typed.trim().trim_matches('`').trim_end_matches("()");
        let mut steps = typed.rsplit(['.', ':', '#', '\\']).filter(|step| !step.is_empty());
        let (Some(name), parent) = (steps.next(), steps.next().map(folded)) else {
            return Err(Error::Invalid("the name is empty".into()));
        };
        let (catalog, wanted) = (self.catalog.read(), folded(name));
        let store = self.reader.lock();
        let docs = BTreeSet::from_iter(
            keywords::definitions(&store, &catalog, name)?.iter().map(|(id, _)| id.doc()),
        );
        let mut found = Vec::new();
        for doc in docs {
            let file = &catalog.files[&doc];
            let is_in_parent = |symbol: &Symbol| {
                let places = file.path.split(['/', '.']).chain(symbol.parent.as_deref());
                parent
                    .as_ref()
                    .is_none_or(|parent| places.map(folded).any(|place| place == *parent))
            };
            let symbols = store.details(doc)?.symbols.into_iter();
            found.extend(symbols.filter(|it| folded(&it.name) == wanted && is_in_parent(it)).map(
                |symbol| {
                    let is_test = symbol.is_test || file.material == Material::Tests;
                    Definition { doc, path: file.path.clone(), symbol, is_test }
                },
            ));
        }
        prefer(&mut found, |it| {
            parent.is_some() && it.symbol.parent.as_deref().map(folded) == parent
        });
        prefer(&mut found, |it| it.symbol.name == name);
        found.sort_by_cached_key(|it| {
            let is_declaration =
                [".h", ".hpp", ".d.ts", ".pyi"].iter().any(|ending| it.path.ends_with(ending));
            (
                it.is_test,
                Naming::of(&it.path).is_aside,
                is_declaration,
                it.symbol.parent.is_some(),
                it.path.clone(),
                it.symbol.start_line,
            )
        });
        found.truncate(MAX_DEFINITIONS);
        Ok(found)
    }

    pub fn outline(&self, typed: &str) -> Result<Vec<SymbolView>> {
        self.update()?;
        let (path, doc) = self.indexed(typed)?;
        let symbols = self.reader.lock().details(doc)?.symbols;
        Ok(self.views(&path, symbols.into_iter()))
    }

    pub(crate) fn indexed(&self, typed: &str) -> Result<(String, DocId)> {
        let path = self.own_path(typed)?;
        let content = self.catalog.read().entries.get(path.as_str()).map(|entry| entry.content);
        let why = match content {
            Some(Ok(doc)) => return Ok((path, doc)),
            Some(Err(SkipReason::Secret)) => "it may hold secrets",
            Some(Err(SkipReason::Binary)) => "it is not text",
            Some(Err(SkipReason::Generated)) => "it is generated",
            Some(Err(SkipReason::TooLarge)) => "it is larger than 1 MiB",
            Some(Err(SkipReason::NotUtf8)) => "it is not UTF-8",
            Some(Err(SkipReason::Unreadable)) => "it cannot be read",
            None if self.place.root.join(&path).is_dir() => "it is a folder",
            None => "it is ignored",
        };
        Err(Error::NotIndexed { path: typed.into(), why: why.into() })
    }

    fn views(&self, path: &str, symbols: impl Iterator<Item = Symbol>) -> Vec<SymbolView> {
        let text = source::read(&self.place.root, path).unwrap_or_default();
        let lines = Vec::from_iter(text.lines());
        let view = |Symbol { name, kind, parent, start_line, end_line, .. }| {
            let line = lines.get(start_line as usize - 1).copied().unwrap_or_default();
            let text = line.trim().chars().take(MAX_SHOWN_CHARS).collect();
            SymbolView { path: path.into(), name, kind, parent, start_line, end_line, text }
        };
        symbols.map(view).collect()
    }

    /// Source files and their types and functions. Where `budget` tokens are too few, those that define the most stay.
    pub fn map(&self, under: Option<&str>, mut budget: usize) -> Result<CodeMap> {
        self.update()?;
        let under = under.map(|path| self.own_path(path)).transpose()?.unwrap_or_default();
        let catalog = self.catalog.read();
        let docs = catalog
            .under(&under)
            .filter_map(|(_, entry)| entry.content.ok())
            .map(|doc| (doc, &catalog.files[&doc]));
        let mut docs = Vec::from_iter(docs.filter(|(_, file)| file.symbols > 0));
        docs.sort_by_cached_key(|(_, file)| {
            (file.material, Naming::of(&file.path).is_aside, std::cmp::Reverse(file.symbols))
        });
        let mut files = Vec::new();
        for (doc, file) in &docs {
            let mut symbols = self.reader.lock().details(*doc)?.symbols;
            prefer(&mut symbols, |it| !it.is_test);
            prefer(&mut symbols, |it| {
                it.kind != SymbolKind::Method && it.kind != SymbolKind::Module
            });
            symbols.sort_by_key(|it| {
                (
                    it.parent.is_some(),
                    it.kind == SymbolKind::Constant,
                    it.kind == SymbolKind::Function,
                )
            });
            let mut seen = BTreeSet::new();
            let names =
                symbols.into_iter().map(|it| it.name).filter(|name| seen.insert(name.clone()));
            let symbols = Vec::from_iter(names.take(NAMES_PER_FILE));
            let Some(left) =
                budget.checked_sub(tokens(&format!("{}: {}\n", file.path, symbols.join(", "))))
            else {
                break;
            };
            budget = left;
            files.push(MappedFile { path: file.path.to_string(), symbols });
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(CodeMap { omitted: (docs.len() - files.len()) as u64, files })
    }
}

/// Keeps only those that pass, unless none does.
pub(crate) fn prefer<T>(items: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if items.iter().any(&passes) {
        items.retain(passes);
    }
}
