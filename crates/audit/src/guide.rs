//! The instructions files that agents read, and what they import.

use std::{collections::HashSet, ops::Range, path::PathBuf};

use crate::{
    Edit,
    markdown::{Kind, Mention, Outline, outline},
    project::{Project, Unreadable, folder, join, name},
    prose::Prose,
};

pub(crate) const AGENTS: &str = "AGENTS.md";
pub(crate) const CLAUDE: &str = "CLAUDE.md";
/// These count in any folder.
pub(crate) const NAMES: [&str; 3] = [AGENTS, CLAUDE, "GEMINI.md"];
const AT_TOP: [&str; 2] = [".claude/CLAUDE.md", ".github/copilot-instructions.md"];

/// The marks of the section that `flowsmith init` writes, which says nothing of the project.
const OURS: [&str; 2] = ["flowsmith:start", "flowsmith:end"];
const MAX_GUIDES: usize = 200;
const MAX_MENTIONS: usize = 2_000;

pub(crate) struct Guide {
    pub(crate) path: String,
    pub(crate) real: PathBuf,
    pub(crate) text: String,
    pub(crate) outline: Outline,
    line_starts: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Guides {
    pub(crate) all: Vec<Guide>,
    pub(crate) broken: Vec<(String, Unreadable)>,
    pub(crate) unread: Vec<String>,
}

impl Guides {
    pub(crate) fn read(project: &Project) -> Self {
        let is_there = |path: &&str| project.root.join(path).symlink_metadata().is_ok();
        let nested = project.own().filter(|path| NAMES.contains(&name(path)));
        let top = NAMES.into_iter().chain(AT_TOP).filter(is_there);
        let mut paths: Vec<String> = top.chain(nested).map(Into::into).collect();
        let (mut guides, mut seen, mut next) = (Self::default(), HashSet::new(), 0);
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            if !seen.insert(path.clone()) {
                continue;
            }
            if seen.len() > MAX_GUIDES {
                guides
                    .unread
                    .push(format!("Only the first {MAX_GUIDES} instructions files were read."));
                break;
            }
            match Guide::read(project, &path) {
                Ok(mut guide) => {
                    if guide.outline.mentions.len() > MAX_MENTIONS {
                        guide.outline.mentions.truncate(MAX_MENTIONS);
                        guides.unread.push(format!("Only the first {MAX_MENTIONS} links and pieces of code in {path} were checked."));
                    }
                    paths.extend(
                        guide.imports().filter(|it| it.ends_with(".md") && project.has(it)),
                    );
                    guides.all.push(guide);
                }
                Err(why) => guides.broken.push((path, why)),
            }
        }
        guides
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Guide> {
        self.all.iter().find(|guide| guide.path == path)
    }

    /// Once each, though one may be a link to another.
    pub(crate) fn distinct(&self) -> impl Iterator<Item = &Guide> {
        let mut seen = HashSet::new();
        self.all.iter().filter(move |guide| seen.insert(&guide.real))
    }

    /// A file, and all that comes with it through imports.
    pub(crate) fn with_imports<'a>(&'a self, first: &'a Guide) -> Vec<&'a Guide> {
        let (mut all, mut next) = (vec![first], 0);
        while let Some(guide) = all.get(next).copied() {
            for imported in guide.imports().filter_map(|path| self.get(&path)) {
                if !all.iter().any(|known| known.real == imported.real) {
                    all.push(imported);
                }
            }
            next += 1;
        }
        all
    }
}

impl Guide {
    fn read(project: &Project, path: &str) -> Result<Self, Unreadable> {
        let (text, whole) = (project.read(path)?, project.root.join(path));
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at + 1);
        let ends = ends.filter(|&at| text.as_bytes().get(at - 1..at + 1) != Some(b"\r\n"));
        Ok(Self {
            path: path.into(),
            real: whole.canonicalize().unwrap_or(whole),
            outline: outline(&text),
            line_starts: std::iter::once(0).chain(ends).collect(),
            text,
        })
    }

    pub(crate) fn mentions(&self, kind: Kind) -> impl Iterator<Item = &Mention> {
        self.outline.mentions.iter().filter(move |mention| mention.kind == kind)
    }

    fn imports(&self) -> impl Iterator<Item = String> {
        let paths = self.mentions(Kind::Import).filter(|it| !it.text.starts_with(['/', '~']));
        paths.filter_map(|mention| join(folder(&self.path), &mention.text))
    }

    /// The lines that the project's people wrote, trimmed, without blank ones and bare imports.
    pub(crate) fn own_lines(&self) -> impl Iterator<Item = &str> {
        let [start, end] = OURS.map(|mark| {
            let mut comments = self.outline.comments.iter();
            comments.find(|(_, words)| words.as_deref() == Some(mark)).map(|(at, _)| *at)
        });
        let (before, after) = match start.zip(end).filter(|(start, end)| start < end) {
            Some((start, end)) => {
                (&self.text[..start], self.text[end..].split_once("-->").unwrap_or_default().1)
            }
            None => (&*self.text, ""),
        };
        let lines = before.lines().chain(after.lines());
        let lines = lines.map(|line| line.trim_start_matches('\u{feff}').trim());
        lines.filter(|line| !line.is_empty() && (!line.starts_with('@') || line.contains(' ')))
    }

    /// Counted from 1.
    pub(crate) fn line_number(&self, at: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= at)
    }

    /// The words near an offset, on its line.
    pub(crate) fn around(&self, at: usize) -> &str {
        &self.text[self.near(at)]
    }

    fn near(&self, at: usize) -> Range<usize> {
        const NEAR: usize = 200;
        let line = self.line_number(at);
        let end = self.line_starts.get(line).copied().unwrap_or(self.text.len());
        let start = self.line_starts[line - 1].max(at.saturating_sub(NEAR));
        self.text.floor_char_boundary(start)..self.text.floor_char_boundary(end.min(at + NEAR))
    }

    /// Whether the words around quoted code show that it need not exist here.
    pub(crate) fn is_hypothetical(&self, Mention { kind, span, .. }: &Mention) -> bool {
        *kind == Kind::Code && {
            let before = &self.text[self.near(span.start).start..span.start];
            Prose::between(before, &self.text[span.end..self.near(span.end).end]).excuses()
        }
    }

    pub(crate) fn place(&self, at: usize, what: &str) -> String {
        format!("{}:{}: {what}", self.path, self.line_number(at))
    }

    pub(crate) fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    pub(crate) fn replaced(&self, after: String) -> Edit {
        Edit::Replace { path: self.path.clone(), before: self.text.clone(), after }
    }

    /// With a paragraph before all else.
    pub(crate) fn headed(&self, paragraph: &str) -> Edit {
        let body = self.text.trim_start_matches('\u{feff}');
        let (mark, newline) = (&self.text[..self.text.len() - body.len()], self.newline());
        self.replaced(format!("{mark}{paragraph}{newline}{newline}{body}"))
    }
}
