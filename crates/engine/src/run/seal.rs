//! A project's seal: the tree whose tests and check files count, and who has been at the files since.

use flowsmith_discipline::fence::Open;
use flowsmith_protocol::ProofKind;

use super::{
    effect::Observation,
    state::{Project, ProjectIndex, Run},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hands {
    #[default]
    Nobody,
    /// Agents that were only to read, with no sandbox to hold them to it.
    Readers,
    Writers,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct SinceSeal {
    pub(super) hands: Hands,
    /// A person's edits on top of work that no law has judged yet, as trees before and after.
    pub(super) own: Vec<(String, String)>,
}

impl Project {
    /// With `None`, the next tree that a law sees is taken as it is.
    pub(super) fn seal_at(&mut self, tree: Option<String>) {
        (self.seal, self.since_seal) = (tree, SinceSeal::default());
    }
}

impl Run {
    pub(super) fn has_seen_red(&self) -> bool {
        self.dossier.record.proofs.iter().any(|it| it.kind == ProofKind::Red)
    }

    /// What may have changed since the seal, for a step that has no rule of its own.
    pub(super) fn leeway(&self, project: ProjectIndex) -> Open {
        let state = &self.projects[project];
        if state.since_seal.hands == Hands::Readers {
            Open::Nothing
        } else if self.has_seen_red() || state.has_open_task {
            Open::Code
        } else {
            Open::Task
        }
    }

    /// What changes between two looks with no step at work is a person's, and becomes part of the seal.
    pub(super) fn noticed(&mut self, seen: &Observation) {
        let project = &mut self.projects[seen.project];
        match project.tree.clone().filter(|_| !project.unsure && project.seal.is_some()) {
            Some(_) if project.seal == project.tree => project.seal_at(Some(seen.tree.clone())),
            Some(before) => match project.since_seal.own.last_mut() {
                Some((_, after)) if *after == before => after.clone_from(&seen.tree),
                _ => project.since_seal.own.push((before, seen.tree.clone())),
            },
            None => {}
        }
        self.observed(seen);
    }
}
