//! The skills that are built into the program, and their copies in a project.
//!
//! A copy ends in a seal, the digest of all above it. So even a fresh clone shows whether a skill is ours, and whether
//! it has been edited.

use std::path::{Path, PathBuf};

use flowsmith_engine::digest;

use crate::{
    draft::read_if_there,
    part::{Job, Said},
    rivals,
};

const FILE: &str = "SKILL.md";
const SEAL: &str = "flowsmith:skill ";
/// Keeps a second name out of the list that Codex gives its model.
const POLICY: (&str, &str) =
    ("agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");

pub struct Skill {
    pub name: &'static str,
    /// A second name, which only a person can call, so that sessions do not pay for it.
    pub alias: Option<&'static str>,
    pub text: &'static str,
}

macro_rules! skills {
    ($($name:literal $(or $alias:literal)?),+) => {
        &[$(Skill {
            name: $name,
            alias: skills!(@ $($alias)?),
            text: include_str!(concat!("../../../skills/", $name, "/SKILL.md")),
        }),+]
    };
    (@) => { None };
    (@ $alias:literal) => { Some($alias) };
}

pub const SKILLS: &[Skill] = skills!(
    "healer", "eldar", "meditate", "guidance", "flo-simplify" or "distill", "perf-audit" or "quicken",
    "test-gaps" or "ward", "commune", "divine", "cockpit" or "luminarium",
    "prompt", "flow", "flow-deep", "multi-agent", "spell-builder", "spell-schedule", "flo" or "fl"
);

/// One file of a skill's copy.
#[derive(Clone, Debug)]
pub(crate) struct Copy {
    pub(crate) path: PathBuf,
    /// Sealed. None for a file that is to go, or not to be made.
    text: Option<String>,
    /// What is there now is another tool's.
    is_rivals: bool,
}

fn sealed(text: &str, open: &str, close: &str) -> String {
    format!("{text}\n{open} {SEAL}{}{close}\n", seal(text))
}

/// A formatter's changes to white space are no edit.
fn seal(text: &str) -> String {
    digest(text.split_whitespace())[..12].into()
}

/// None for a file that was never ours.
fn is_edited(text: &str) -> Option<bool> {
    let (above, rest) = text.rsplit_once(SEAL)?;
    let above = above.rsplit_once('\n').map_or("", |(above, _)| above);
    let mut words = rest.split_whitespace().filter(|word| *word != "-->");
    Some(words.next() != Some(&seal(above)) || words.next().is_some())
}

/// Every file that is or should be ours in a folder of skills.
pub(crate) fn copies(job: &Job, folder: &Path) -> Vec<Copy> {
    let there = |name: &str| read_if_there(&folder.join(name).join(FILE));
    let is_rivals = |name: &str| {
        let text = there(name);
        job.rivals.is_any() && is_edited(&text).is_none() && rivals::is_named_in(&text)
    };
    let mut copies = Vec::new();
    for skill in SKILLS {
        let text = job.program.written_into(skill.text);
        let names = Vec::from_iter([skill.name].into_iter().chain(skill.alias));
        for &name in &names {
            // A second name of theirs may say no more than which skill it stands for.
            let stands_for = |twin: &&str| is_rivals(twin) && there(name).contains(twin);
            let is_rivals = is_rivals(name)
                || is_edited(&there(name)).is_none() && names.iter().any(stands_for);
            let mut add = |file, text| {
                copies.push(Copy {
                    path: folder.join(name).join(file),
                    text: Some(text),
                    is_rivals,
                })
            };
            if name == skill.name {
                add(FILE, sealed(&text, "<!--", " -->"));
                continue;
            }
            let body = text.splitn(3, "---\n").last().unwrap_or_default();
            let head = format!("name: {name}\ndescription: The same as {}.", skill.name);
            let text = format!("---\n{head}\ndisable-model-invocation: true\n---\n{body}");
            add(FILE, sealed(&text, "<!--", " -->"));
            let is_ours = is_rivals || there(name).is_empty() || is_edited(&there(name)).is_some();
            if is_ours && folder.ends_with(".agents/skills") {
                add(POLICY.0, sealed(POLICY.1, "#", ""));
            }
        }
    }
    // Those that another version of Flowsmith brought.
    let mut others: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    others.sort();
    for path in others.iter().flat_map(|skill| [skill.join(FILE), skill.join(POLICY.0)]) {
        if !copies.iter().any(|it| it.path == path) && is_edited(&read_if_there(&path)).is_some() {
            copies.push(Copy { path, text: None, is_rivals: false });
        }
    }
    copies
}

impl Copy {
    pub(crate) fn wire(&self, job: &Job, text: &str, said: &mut Said) -> String {
        match is_edited(text) {
            Some(true) => said.keeps("your edits"),
            None if !text.trim().is_empty() && !self.is_rivals => said.keeps("a skill of your own"),
            state => {
                let ours = self.text.clone().unwrap_or_default();
                if state.is_none() && !text.trim().is_empty() {
                    said.replaces(job, "skill");
                } else if text.split_whitespace().eq(ours.split_whitespace()) {
                    return text.into();
                }
                said.part_if(true, "skill");
                return ours;
            }
        }
        text.into()
    }
}

pub(crate) fn strip(text: &str, original: &str, said: &mut Said) -> String {
    match is_edited(text) {
        Some(false) => return original.into(),
        Some(true) => said.keeps("your edits"),
        None => {}
    }
    text.into()
}
