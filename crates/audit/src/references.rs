//! Links, imports and paths in an instructions file that lead nowhere.

use std::collections::{HashMap, HashSet};

use flowsmith_protocol::method::Hindrance::{High, Medium};
use percent_encoding::percent_decode_str;

use crate::{
    Finding,
    guide::Guide,
    markdown::{Kind, Mention},
    project::{Project, folder, join, name},
};

/// Parts of a name that stand for any name.
const PLACEHOLDERS: &[&str] = &["foo", "bar", "my", "your", "name", "xxx", "x", "example", "some"];

#[derive(Clone)]
struct Dead {
    /// As it is written, without an anchor or a line number.
    written: String,
    /// What to write in its place, if the file has plainly moved.
    moved: Option<String>,
}

pub(crate) fn check(project: &Project, guide: &Guide) -> Option<Finding> {
    let mut known = HashMap::new();
    let mut dead = Vec::new();
    for mention in &guide.outline.mentions {
        let verdict = known
            .entry((mention.kind as u8, &mention.text))
            .or_insert_with(|| judge(project, guide, mention));
        if let Some(found) = verdict.clone()
            && !guide.is_hypothetical(mention)
        {
            dead.push((mention, found));
        }
    }
    let (path, (_, first)) = (&guide.path, dead.first()?);
    let severity = if dead.iter().any(|(it, _)| it.kind == Kind::Import) { High } else { Medium };
    let why = "An agent looks for each in vain, and goes without what it was meant to read.";
    let detail = |(mention, dead): &(&Mention, Dead)| {
        let now = dead.moved.as_ref().map(|path| format!(" (there is {path})")).unwrap_or_default();
        guide.place(mention.span.start, &format!("{}{now}", dead.written))
    };
    let title = format!("{path} names files that do not exist");
    let mut told = HashSet::new();
    let mut finding = Finding::new(format!("dead-paths:{path}"), severity, title, why)
        .details(dead.iter().map(detail).filter(|it| told.insert(it.clone())));

    let mut places = Vec::from_iter(dead.iter().filter_map(|(mention, dead)| {
        let at = mention.span.start + guide.text[mention.span.clone()].rfind(&dead.written)?;
        Some((at, dead.written.len(), dead.moved.as_ref()?))
    }));
    if places.len() < dead.len() {
        finding = finding.task(format!(
            "Correct or remove the links and paths in {path} that lead nowhere, such as {}. The git log shows what moved.",
            first.written
        ));
    }
    if places.is_empty() {
        return Some(finding);
    }
    places.sort();
    let (mut after, mut done) = (String::new(), 0);
    for (at, length, moved) in places {
        if at >= done {
            after.extend([&guide.text[done..at], moved]);
            done = at + length;
        }
    }
    after.push_str(&guide.text[done..]);
    Some(finding.edit("Point to the one file that has each name now", guide.replaced(after)))
}

fn judge(project: &Project, guide: &Guide, mention: &Mention) -> Option<Dead> {
    let text = &*mention.text;
    let written = match mention.kind {
        Kind::Link => {
            text.split(['#', '?']).next().filter(|it| !it.contains(':') && !it.starts_with("//"))
        }
        // `@scope/package` and `@someone` are no imports.
        Kind::Import => {
            Some(text).filter(|it| it.to_lowercase().ends_with(".md") || it.starts_with("./"))
        }
        Kind::Code => text.split([':', '#']).next().filter(|it| is_plainly_a_path(it)),
        Kind::Shell => None,
    };
    let written = written.filter(|it| !it.is_empty() && !it.contains(['~', '$', '{', '<', '*']))?;
    if written.starts_with('/') && mention.kind != Kind::Link {
        return None;
    }
    let path = percent_decode_str(written).decode_utf8_lossy();
    let here = if written.starts_with('/') { "" } else { folder(&guide.path) };
    let mut readings = vec![join(here, &path)?];
    // An agent also tries a path from the top, but no program does that for an import.
    readings.extend(join("", &path).filter(|_| mention.kind != Kind::Import));
    if readings.iter().any(|it| project.has(it) || project.may_appear(it)) {
        return None;
    }
    let namesakes = project.named(name(path.trim_end_matches('/')));
    if mention.kind == Kind::Code {
        // It may be meant from a package's own folder, or be no path of this project at all.
        let tail = format!("/{}", join("", &path)?);
        let first = tail.split('/').nth(1)?;
        let is_anchored =
            [here, ""].iter().any(|from| project.root.join(from).join(first).is_dir());
        if !is_anchored || namesakes.iter().any(|it| it.ends_with(&tail)) {
            return None;
        }
    }
    let moved = match namesakes {
        [only] if is_telling(name(only)) && !only.contains([' ', '(', ')']) => {
            let slash = if written.ends_with('/') { "/" } else { "" };
            let from = if mention.kind == Kind::Code { "" } else { folder(&guide.path) };
            Some(relative(from, only) + slash)
        }
        _ => None,
    };
    Some(Dead { written: written.into(), moved })
}

fn is_plainly_a_path(text: &str) -> bool {
    let extension = name(text).rsplit_once('.').map(|(_, extension)| extension);
    let is_extension =
        |it: &str| (1..=5).contains(&it.len()) && it.starts_with(|c: char| c.is_ascii_lowercase());
    let is_placeholder = |word: &str| PLACEHOLDERS.contains(&&*word.to_lowercase());
    text.trim_matches('/').contains('/')
        && !text.contains("...")
        && !text.starts_with(".git/")
        && text.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
        && (text.ends_with('/') || extension.is_some_and(is_extension))
        && !text.split(['/', '.', '_', '-']).any(is_placeholder)
}

/// Whether two files with this name are likely one that moved.
fn is_telling(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).to_lowercase();
    !["readme", "index", "mod", "main", "lib", "__init__", "src", "agents", "claude"]
        .contains(&&*stem)
}

fn relative(from: &str, to: &str) -> String {
    let [from, to] =
        [from, to].map(|path| Vec::from_iter(path.split('/').filter(|it| !it.is_empty())));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}
