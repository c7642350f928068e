//! The kinds of file that we write into. Each can be wired, and stripped of what wiring added.

use std::path::PathBuf;

use crate::{
    Edited, Site, claude, codex, exclude, gates, instructions,
    rivals::Rivals,
    servers::Dialect,
    site::Program,
    skills::{self, Copy},
    trust,
};

/// What every edit may know.
pub(crate) struct Job<'a> {
    pub(crate) site: &'a Site,
    pub(crate) program: Program,
    pub(crate) rivals: Rivals,
    /// Codex's `hooks.json` as it is and as we last wrote it, to know the hashes that are ours.
    pub(crate) codex_hooks: Vec<String>,
}

/// What an edit has to tell.
#[derive(Default)]
pub(crate) struct Said {
    /// The file, as it is shown.
    pub(crate) path: PathBuf,
    pub(crate) parts: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// Something of another tool's went.
    pub(crate) has_replaced: bool,
}

impl Said {
    pub(crate) fn part_if(&mut self, changed: bool, part: &str) {
        self.parts.extend(changed.then(|| part.into()));
    }

    pub(crate) fn note(&mut self, note: String) {
        self.notes.push(note);
    }

    pub(crate) fn keeps(&mut self, what: &str) {
        self.note(format!("{} has {what}, and is kept.", self.path.display()));
    }

    pub(crate) fn replaces(&mut self, job: &Job, what: &str) {
        self.has_replaced = true;
        self.parts.push(format!("take out {}'s {what}", job.rivals.name()));
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Part {
    ClaudeSettings,
    ClaudeLocalSettings,
    /// With the file that git is to ignore.
    GitExclude(PathBuf),
    CodexHooks,
    CodexServer,
    /// With the project's `hooks.json` as it will be.
    CodexTrust(String),
    Servers(Dialect),
    Instructions,
    /// Gets nothing of ours, and only loses another tool's.
    OtherInstructions,
    Skill(Copy),
    /// With those to switch off.
    Gates(Vec<&'static str>),
}

impl Part {
    pub(crate) fn wire(&self, job: &Job, text: &str, said: &mut Said) -> Edited<String> {
        match self {
            Self::ClaudeSettings => claude::wire(job, text, said),
            Self::ClaudeLocalSettings => claude::wire_local(job, text, said),
            Self::GitExclude(name) => exclude::wire(name, text, said),
            Self::CodexHooks => codex::wire_hooks(job, text, said),
            Self::CodexServer => codex::wire_server(job, text, said),
            Self::CodexTrust(hooks) => trust::wire(job, text, hooks, said),
            Self::Servers(dialect) => dialect.wire(job, text, said),
            Self::Instructions => instructions::wire(job, text, said),
            Self::OtherInstructions => instructions::clear(job, text, said),
            Self::Skill(copy) => Ok(copy.wire(job, text, said)),
            Self::Gates(off) => gates::wire(off, text, said),
        }
    }

    /// `original` is the text from before the wiring, if there is a record. A result that is empty means that the
    /// file has nothing else.
    pub(crate) fn strip(
        &self,
        job: &Job,
        text: &str,
        original: Option<&str>,
        said: &mut Said,
    ) -> Edited<String> {
        let old = original.unwrap_or_default();
        match self {
            Self::ClaudeSettings => claude::strip(job, text, old, true),
            Self::ClaudeLocalSettings => claude::strip(job, text, old, false),
            Self::GitExclude(_) => exclude::strip(text),
            Self::CodexHooks => codex::strip_hooks(job, text, old),
            Self::CodexServer => codex::strip_server(job, text, old),
            Self::CodexTrust(_) => trust::strip(job, text, original),
            Self::Servers(dialect) => dialect.strip(job, text, old),
            Self::Instructions | Self::OtherInstructions => instructions::strip(text, old),
            Self::Skill(_) => Ok(skills::strip(text, old, said)),
            Self::Gates(_) => gates::strip(text, said),
        }
    }
}
