//! Finds and reads the memory notes that Claude Code keeps for a project. It writes nothing.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::UNIX_EPOCH,
};

use flowsmith_protocol::Timestamp;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;
use walkdir::WalkDir;

use crate::{
    Error, Result, Site,
    assets::{
        document::{Document, has_extension},
        table::layout,
    },
    run::blocking,
    site::real,
    text,
};

const INDEX: &str = "MEMORY.md";
const MAX_DEPTH: usize = 4;
const MAX_FILES: usize = 10_000;
/// Claude Code cuts a longer name there, and adds a hash.
const MAX_SLUG_CHARS: usize = 200;

#[derive(Debug, PartialEq)]
pub struct Note {
    /// The file's path in the folder without `.md`, or a heading of the index.
    pub key: String,
    pub text: String,
    pub changed_at: Timestamp,
}

#[derive(Debug, Default)]
pub struct Notes {
    pub notes: Vec<Note>,
    /// One for each file that could not be read.
    pub problems: Vec<String>,
}

/// Where the notes would be of a project that Claude Code was started in at `project`.
pub fn folder(site: &Site, project: &Path) -> Result<PathBuf> {
    let projects = layout("claude")?.own_folder(site)?.join("projects");
    // It counts as JavaScript does, in UTF-16.
    let dash = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).unwrap_or(b'-');
    let slug: String =
        real(project).to_string_lossy().encode_utf16().map(|it| char::from(dash(it))).collect();
    if slug.len() > MAX_SLUG_CHARS {
        let start = format!("{}-", &slug[..MAX_SLUG_CHARS]);
        let entries = fs::read_dir(&projects).into_iter().flatten().flatten();
        let cut: Vec<_> =
            entries.filter(|it| it.file_name().to_string_lossy().starts_with(&start)).collect();
        // Among several, another project's could be taken.
        if let [only] = cut.as_slice() {
            return Ok(only.path().join("memory"));
        }
    }
    Ok(projects.join(slug).join("memory"))
}

/// The notes in a folder, or in one file.
pub async fn read(path: &Path) -> Result<Notes> {
    let path = path.to_owned();
    blocking(move || {
        let is_folder = fs::metadata(&path).map_err(Error::file("read", &path))?.is_dir();
        let top = if is_folder { &path } else { path.parent().unwrap_or(&path) };
        let mut found = Notes::default();
        let walk = WalkDir::new(&path).max_depth(MAX_DEPTH).follow_links(true).sort_by_file_name();
        for (count, entry) in walk.into_iter().enumerate() {
            if count > MAX_FILES {
                return Err(Error::invalid(&path, "it holds more than 10,000 files"));
            }
            match entry {
                Ok(file) if has_extension(file.path(), "md") => match notes_in(top, file.path()) {
                    Ok(notes) => found.notes.extend(notes),
                    Err(error) => found.problems.push(error.to_string()),
                },
                Ok(_) => {}
                Err(error) => found.problems.push(error.to_string()),
            }
        }
        Ok(found)
    })
    .await
}

fn notes_in(top: &Path, path: &Path) -> Result<Vec<Note>> {
    let Document { description, body, .. } = Document::read(path)?;
    let changed =
        path.metadata().and_then(|it| it.modified()).map_err(Error::file("read", path))?;
    let changed_at = changed.duration_since(UNIX_EPOCH).map_or(0, |age| age.as_millis() as u64);
    let name = path.strip_prefix(top).unwrap_or(path);
    let parts = if name.as_os_str().eq_ignore_ascii_case(INDEX) {
        sections(&body, |file| top.join(file).is_file())
    } else {
        let lead = description.filter(|line| !body.contains(line)).unwrap_or_default();
        let key = name.with_extension("").to_string_lossy().into_owned();
        BTreeMap::from([(key, format!("{lead}\n\n{body}"))])
    };
    let note = |(key, text): (String, String)| Note { key, text: text.trim().into(), changed_at };
    Ok(parts.into_iter().map(note).filter(|note| !note.text.is_empty()).collect())
}

/// What the index says beside its pointers to other notes, by heading.
fn sections(index: &str, exists: impl Fn(&str) -> bool) -> BTreeMap<String, String> {
    static POINTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^\s*(?:[-*+]|\d+\.)?\s*\**\[[^\]]*\]\(<?([^)>]+\.md)>?\)")
            .expect("it is valid")
    });
    let mut sections = BTreeMap::<String, String>::new();
    let mut keep = |title: &str, part: &str| {
        let title = text::one_line(title, 200);
        let key = if title.is_empty() { "MEMORY".into() } else { format!("MEMORY/{title}") };
        let is_pointer = |line: &&str| POINTER.captures(line).is_some_and(|link| exists(&link[1]));
        let lines = part.split_inclusive('\n').filter(|line| !is_pointer(line));
        sections.entry(key).or_default().extend(lines);
    };
    let (mut title, mut start, mut is_in_title) = (String::new(), 0, false);
    for (event, span) in Parser::new(index).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                keep(&title, index.get(start..span.start).unwrap_or_default());
                (title, start, is_in_title) = (String::new(), span.end, true);
            }
            Event::End(TagEnd::Heading(_)) => is_in_title = false,
            Event::Text(words) | Event::Code(words) if is_in_title => title.push_str(&words),
            _ => {}
        }
    }
    keep(&title, &index[start..]);
    sections
}
