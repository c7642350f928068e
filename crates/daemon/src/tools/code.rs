//! `search_code`, `find_definition`, `find_tests` and `outline`. Results are plain text, led by path and lines.

use std::path::Path;

use flowsmith_failure::Result;
use flowsmith_protocol::{
    CoveringTest, MappedFile, SearchHit, SymbolView,
    method::{IndexDefine, IndexMap, IndexOutline, IndexSearch, IndexTests},
};
use flowsmith_text::tokens;
use flowsmith_tools::arguments::SearchCode;

use super::knowledge::{BUDGET, Knowledge, given, require_at_most};

const MAX_HITS: usize = 50;

/// As many entries as the budget takes.
fn listed(entries: Vec<String>, if_none: &str) -> String {
    let mut spent = 0;
    let fits = |entry: &&String| {
        spent += tokens(entry);
        spent <= BUDGET
    };
    let shown = entries.iter().take_while(fits).count().max(1);
    match entries.len().checked_sub(shown) {
        None => if_none.into(),
        Some(0) => entries.join("\n"),
        Some(more) => format!("{}\n({more} more)", entries[..shown].join("\n")),
    }
}

impl Knowledge {
    /// Agents often give the whole path of a file.
    pub(super) fn relative(&self, path: String) -> String {
        let inside = Path::new(&path).strip_prefix(&self.standing.at.folder).ok();
        inside.map(|inside| inside.to_string_lossy().into()).unwrap_or(path)
    }

    pub(super) async fn search_code(&self, args: SearchCode) -> Result<String> {
        let search = IndexSearch {
            at: self.at(),
            query: args.query,
            limit: Some(require_at_most(args.limit.unwrap_or(8), MAX_HITS)?),
            budget: None,
            mode: Default::default(),
            only: args.only,
            under: given(args.under.map(|path| self.relative(path))),
        };
        let found = self.daemon.search_code(search).await?;
        let passage = |SearchHit { path, start_line, end_line, text, .. }: &SearchHit| {
            format!("{path}:{start_line}-{end_line}\n{}", text.trim_end())
        };
        let mut parts: Vec<_> = found.hits.iter().map(passage).collect();
        if parts.is_empty() {
            parts.push("Nothing was found.".into());
        }
        if found.vectors.done < found.vectors.total {
            parts.push("(Some or all files were matched by keywords alone.)".into());
        }
        Ok(parts.join("\n\n"))
    }

    pub(super) async fn find_definition(&self, name: String) -> Result<String> {
        let found = self.daemon.define(IndexDefine { at: self.at(), name }).await?;
        let line = |SymbolView { path, start_line, end_line, text, parent, .. }| {
            let parent = parent.map(|parent| format!(" (in {parent})")).unwrap_or_default();
            format!("{path}:{start_line}-{end_line} {text}{parent}")
        };
        Ok(listed(found.into_iter().map(line).collect(), "No definition has that name."))
    }

    pub(super) async fn find_tests(&self, target: String) -> Result<String> {
        let params = IndexTests { at: self.at(), target: self.relative(target) };
        let line = |CoveringTest { path, line, names, ties }| {
            let ties: Vec<_> = ties.iter().map(ToString::to_string).collect();
            format!("{path}:{line} ({}) {}", ties.join(", "), names.join(", ")).trim_end().into()
        };
        let found = self.daemon.covering_tests(params).await?;
        Ok(listed(found.into_iter().map(line).collect(), "No test was found."))
    }

    pub(super) async fn outline(&self, path: Option<String>) -> Result<String> {
        let (at, path) = (self.at(), given(path.map(|path| self.relative(path))));
        match path {
            Some(path) if !at.folder.join(&path).is_dir() => {
                let line = |SymbolView { start_line, end_line, text, parent, .. }| {
                    let margin = if parent.is_some() { "  " } else { "" };
                    format!("{margin}{start_line}-{end_line} {text}")
                };
                let symbols = self.daemon.outline(IndexOutline { at, path }).await?;
                Ok(listed(symbols.into_iter().map(line).collect(), "It defines nothing."))
            }
            under => {
                let map =
                    self.daemon.code_map(IndexMap { at, under, budget: Some(BUDGET) }).await?;
                let line = |MappedFile { path, symbols }| {
                    if symbols.is_empty() {
                        path
                    } else {
                        format!("{path}: {}", symbols.join(", "))
                    }
                };
                let mut lines: Vec<_> = map.files.into_iter().map(line).collect();
                if map.omitted > 0 {
                    lines.push(format!("({} more files: give a folder)", map.omitted));
                }
                Ok(if lines.is_empty() { "It has no code.".into() } else { lines.join("\n") })
            }
        }
    }
}
