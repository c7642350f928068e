//! The manual's pages as tests read them: code, links and headings.

use std::{
    fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

#[derive(Default)]
pub struct Page {
    /// From the top of the repository.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    /// The code that stands inside sentences and tables.
    pub spans: Vec<String>,
    /// Where its links and pictures lead.
    pub links: Vec<String>,
    /// As GitHub makes them of its headings.
    pub anchors: Vec<String>,
}

pub struct Block {
    /// `PATH:LINE`.
    pub place: String,
    /// What follows the opening fence.
    pub info: String,
    pub text: String,
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in crates/")
}

/// The READMEs, the docs and the shipped skills.
pub fn pages() -> Vec<Page> {
    let mut paths = Vec::from(["README.md", "README.zh.md"].map(PathBuf::from));
    let mut folders = Vec::from(["docs", "skills"].map(PathBuf::from));
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root().join(&folder)).expect("the folder is there").flatten() {
            let path = folder.join(entry.file_name());
            if entry.path().is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == "md") {
                paths.push(path);
            }
        }
    }
    paths.sort();
    paths.into_iter().map(Page::read).collect()
}

impl Page {
    pub fn read(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let text = fs::read_to_string(root().join(&path));
        Self::parse(&text.unwrap_or_else(|error| panic!("{}: {error}", path.display())), path)
    }

    pub fn parse(text: &str, path: PathBuf) -> Self {
        let mut page = Self { path, ..Self::default() };
        let (mut words, mut headings) = (String::new(), Vec::new());
        let mut info = String::new();
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    words.clear();
                    info = match kind {
                        CodeBlockKind::Fenced(info) => info.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => {
                    let line = text[..range.start].matches('\n').count() + 1;
                    let place = format!("{}:{line}", page.path.display());
                    page.blocks.push(Block { place, info: info.clone(), text: words.clone() });
                }
                Event::Start(Tag::Heading { .. }) => words.clear(),
                Event::End(TagEnd::Heading(_)) => {
                    let name = anchor(&words);
                    page.anchors.push(match headings.iter().filter(|it| **it == name).count() {
                        0 => name.clone(),
                        earlier => format!("{name}-{earlier}"),
                    });
                    headings.push(name);
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(more) => words.push_str(&more),
                Event::Code(code) => {
                    words.push_str(&code);
                    page.spans.push(code.into_string());
                }
                _ => {}
            }
        }
        page
    }

    /// The lines of its `sh` blocks, without the comments that follow them.
    pub fn shell_lines(&self) -> Vec<&str> {
        let lines = self.blocks.iter().filter(|it| it.info == "sh").flat_map(|it| it.text.lines());
        lines
            .map(|line| line.split_once("  # ").map_or(line, |(command, _)| command).trim())
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .collect()
    }
}

fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}
