//! An instructions file that is too long, or in which something is opened and never closed.

use std::collections::HashMap;

use flowsmith_protocol::method::Hindrance::{High, Low, Medium};

use crate::{
    Finding,
    guide::{AGENTS, Guide, Guides},
    markdown::fence_of,
    project::{Project, folder, name},
};

/// Codex's default `project_doc_max_bytes`, for all the AGENTS.md from the top down to its folder.
const CODEX_BYTES: usize = 32 << 10;
/// About 5,000 tokens.
const LONG_BYTES: usize = 20_000;

pub(crate) const SHORTEN: &str = "Keep the commands and rules that every task needs, move each other topic to \
    a page of its own, and link to it with a line on when to read it. Lose no rule.";

pub(crate) fn check(project: &Project, guides: &Guides, guide: &Guide) -> Vec<Finding> {
    let all = [oversized(project, guides, guide), conflict(guide), fence(guide), markers(guide)];
    all.into_iter().flatten().collect()
}

fn oversized(project: &Project, guides: &Guides, guide: &Guide) -> Option<Finding> {
    let path = &guide.path;
    let sizes = |parts: &[&Guide]| {
        Vec::from_iter(parts.iter().map(|part| format!("{}: {} bytes", part.path, part.text.len())))
    };
    let total = |parts: &[&Guide]| parts.iter().map(|part| part.text.len()).sum::<usize>();
    // A file is blamed only if those that come with it would fit without it.
    let tips =
        |parts: &[&Guide], limit| total(parts) > limit && total(parts) - guide.text.len() <= limit;
    let (root, here) = (&project.root, project.root.join(folder(path)));
    let is_above =
        |it: &&Guide| name(&it.path) == AGENTS && here.starts_with(root.join(folder(&it.path)));
    let chain: Vec<_> = guides.all.iter().filter(is_above).collect();
    let read = guides.with_imports(guide);
    // Each of those has a finding of its own.
    let long_imports: usize =
        read[1..].iter().map(|it| it.text.len()).filter(|&it| it > LONG_BYTES).sum();
    let (severity, title, why, parts) = if name(path) == AGENTS && tips(&chain, CODEX_BYTES) {
        let why = "By default Codex reads 32 KiB of instructions, and drops the rest.";
        (High, format!("Codex reads only a part of {path}"), why, chain)
    } else if total(&read) - long_imports > LONG_BYTES {
        let why =
            "All of it is sent with every task, and the rules that matter are lost among the rest.";
        (Medium, format!("{path} takes about {} tokens", total(&read) / 400 * 100), why, read)
    } else {
        return None;
    };
    let finding = Finding::new(format!("oversized:{path}"), severity, title, why);
    Some(finding.details(sizes(&parts)).task(format!("Shorten {path} to under 10 kB. {SHORTEN}")))
}

fn conflict(guide: &Guide) -> Option<Finding> {
    let (path, text) = (&guide.path, &guide.text);
    let fences = &guide.outline.fences;
    let is_quoted = |at: usize| {
        fences.get(fences.partition_point(|it| it.end <= at)).is_some_and(|it| it.contains(&at))
    };
    let starts_line = |at: usize| {
        text[..at].ends_with('\n') || text[..at].trim_start_matches('\u{feff}').is_empty()
    };
    let (at, _) =
        text.match_indices("<<<<<<< ").find(|(at, _)| starts_line(*at) && !is_quoted(*at))?;
    let why = "An agent is given both sides of it as rules.";
    let finding =
        Finding::new(format!("conflict:{path}"), High, format!("{path} has a merge conflict"), why);
    let task =
        format!("Resolve the merge conflict in {path}, keeping what is true of the code today.");
    text[at..]
        .contains("\n>>>>>>> ")
        .then(|| finding.details([guide.place(at, "<<<<<<<")]).task(task))
}

fn fence(guide: &Guide) -> Option<Finding> {
    let (path, span) = (&guide.path, guide.outline.open_fence.clone()?);
    let block = &guide.text[span.clone()];
    let (mark, newline) = (fence_of(block), guide.newline());
    let why = "What follows it reads as sample code, and imports there are not followed.";
    let title = format!("A code block in {path} is never closed");
    let mut finding = Finding::new(format!("unclosed-fence:{path}"), Medium, title, why)
        .details([guide.place(span.start, block.lines().next().unwrap_or_default())]);
    // Where a blank line follows, only a reader can tell where the code ends.
    let is_plain = guide.around(span.start).starts_with(mark)
        && block
            .trim_end()
            .lines()
            .skip(1)
            .all(|line| !line.trim().is_empty() && !line.contains(mark))
        && block.trim_end().lines().count() > 1;
    if is_plain {
        finding.view.severity = Low;
        let closed = format!("{}{newline}{mark}{newline}", guide.text.trim_end());
        return Some(
            finding.edit("Close the block at the end of the file", guide.replaced(closed)),
        );
    }
    let line = guide.line_number(span.start);
    Some(finding.task(format!(
        "A code fence is missing in {path}, at or before line {line}. Put it in, and change nothing else."
    )))
}

/// Comments, and the pairs of them between which a tool keeps its own section.
fn markers(guide: &Guide) -> Option<Finding> {
    let (mut open, mut unpaired) = (HashMap::new(), Vec::new());
    for (at, comment) in &guide.outline.comments {
        let Some(comment) = comment else {
            unpaired.push((*at, "this comment never ends".to_owned()));
            break;
        };
        match marker(comment) {
            Some((true, section)) => {
                unpaired.extend(open.insert(section, (*at, format!("nothing ends `{comment}`"))))
            }
            Some((false, section)) if open.remove(&section).is_none() && open.is_empty() => {
                unpaired.push((*at, format!("nothing begins `{comment}`")));
            }
            _ => {}
        }
    }
    unpaired.extend(open.into_values());
    unpaired.sort();
    let (path, why) = (
        &guide.path,
        "An open comment hides what follows, and a tool cannot update a section that has one mark.",
    );
    let finding = Finding::new(
        format!("unclosed-marker:{path}"),
        Medium,
        format!("{path} has a mark with no partner"),
        why,
    );
    let line = guide.line_number(unpaired.first()?.0);
    let task = format!(
        "In {path}, give each comment and each start or end mark its partner, beginning at line {line}. Change nothing else."
    );
    Some(finding.details(unpaired.iter().map(|(at, what)| guide.place(*at, what))).task(task))
}

/// Whether a comment such as `BEGIN:rules` or `rules-end` opens a section, and that section's first word.
fn marker(comment: &str) -> Option<(bool, String)> {
    let words: Vec<_> =
        comment.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let opens = |word: &str| match &*word.to_lowercase() {
        "start" | "begin" => Some(true),
        "end" => Some(false),
        _ => None,
    };
    // In a sentence, as in "start here", it is only a word.
    let is_mark = |word: &str| !comment.contains(' ') || !word.contains(char::is_lowercase);
    match words[..] {
        [first, section, ..] if opens(first).is_some() && is_mark(first) => {
            Some((opens(first)?, section.to_lowercase()))
        }
        [section, .., last] if is_mark(last) => Some((opens(last)?, section.to_lowercase())),
        _ => None,
    }
}
