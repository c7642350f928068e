//! Our marked section of the instructions files.

use std::path::{Path, PathBuf};

use crate::{
    Edited, Site,
    draft::{read_if_there, real},
    part::{Job, Said},
    rivals,
    text::{Markers, appended, prose, without},
};

const MARKERS: Markers = Markers("<!-- flowsmith:start -->", "<!-- flowsmith:end -->");
pub(crate) const SECTION: &str = include_str!("section.md");
const AGENTS: &str = "AGENTS.md";
pub(crate) const CLAUDES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", AGENTS];
pub(crate) const CODEXS: [&str; 2] = ["AGENTS.override.md", AGENTS];

fn is_there(root: &Path, name: &str) -> bool {
    root.join(name).symlink_metadata().is_ok()
}

/// A CLAUDE.md of the person's that is neither a link to AGENTS.md nor an import of it.
fn own_claude_file(root: &Path) -> Option<&'static str> {
    let name = CLAUDES.into_iter().find(|name| is_there(root, name))?;
    let (path, agents) = (root.join(name), real(&root.join(AGENTS)));
    let text = read_if_there(&path);
    let is_import = |word: &str| {
        let target = word.strip_prefix('@').map(|it| path.with_file_name(it.trim_end_matches('.')));
        target.is_some_and(|target| real(&target) == agents)
    };
    let imports = prose(&text).any(|(_, line)| line.split_whitespace().any(is_import));
    (real(&path) != agents && (!imports || text.contains(MARKERS.0))).then_some(name)
}

/// The file that Claude Code reads. A CLAUDE.md is never made, as it would hide AGENTS.md.
pub(crate) fn of_claude(root: &Path) -> &'static str {
    own_claude_file(root).unwrap_or(AGENTS)
}

/// A file here or above that hides AGENTS.md from Claude Code, in a project with no CLAUDE.md. The person's own does not.
pub(crate) fn hider(site: &Site) -> Option<PathBuf> {
    if CLAUDES[..2].iter().any(|name| is_there(&site.root, name)) {
        return None;
    }
    let own = site.own_folder("CLAUDE_CONFIG_DIR", ".claude").map(|it| real(&it.join(CLAUDES[0])));
    let names = [CLAUDES[0], CLAUDES[1], "CLAUDE.local.md"];
    let mut files = site.root.ancestors().flat_map(|folder| names.map(|name| folder.join(name)));
    files.find(|file| file.exists() && Some(real(file)) != own)
}

pub(crate) fn of_codex(root: &Path) -> &'static str {
    CODEXS.into_iter().find(|name| is_there(root, name)).unwrap_or(AGENTS)
}

/// Takes out another tool's sections.
pub(crate) fn clear(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    if text.contains('\r') && !text.contains('\n') {
        return Err("its lines end in CR alone, not in LF or CRLF".into());
    }
    let theirs = rivals::sections(text)?;
    if !theirs.is_empty() {
        said.replaces(job, "instructions");
    }
    Ok(without(text, &theirs))
}

pub(crate) fn wire(job: &Job, text: &str, said: &mut Said) -> Edited<String> {
    let text = clear(job, text, said)?;
    let blocks = MARKERS.find(&text)?;
    let mut body = job.program.written_into(SECTION);
    // Some agents read CLAUDE.md only while there is no AGENTS.md.
    if let Some(name) = own_claude_file(&job.site.root)
        && said.path.ends_with(AGENTS)
        && without(&text, &blocks).trim().is_empty()
    {
        body += &format!("- This project's own instructions are in {name}: read that too.\n");
    }
    let section = MARKERS.around(&body);
    // A formatter may have wrapped it anew.
    let is_same = |old: &str| old.split_whitespace().eq(section.split_whitespace());
    let wired = match blocks.split_first() {
        None => appended(&text, &section),
        Some((first, [])) if is_same(&text[first.clone()]) => text.clone(),
        Some((first, spare)) => {
            let mut text = without(&text, spare);
            text.replace_range(first.clone(), &section);
            text
        }
    };
    said.part_if(wired != text, "Flowsmith's section");
    Ok(wired)
}

/// Takes ours out, and puts back what `original` had of another tool's.
pub(crate) fn strip(text: &str, original: &str) -> Edited<String> {
    let mut rest = without(text, &MARKERS.find(text)?);
    if rivals::sections(&rest).is_ok_and(|it| it.is_empty()) {
        for block in rivals::sections(original)? {
            rest = appended(&rest, &original[block]);
        }
    }
    Ok(rest)
}
