//! Stands in for git: each project's tree and base are counters.

use flowsmith_discipline::fence::{Breach, Open};
use flowsmith_engine::run::*;
use flowsmith_protocol::Changes;

#[derive(Clone, Default)]
pub struct Folder {
    pub edits: u32,
    pub base_moves: u32,
    pub conflicts: bool,
    /// How many files an edit changes, if more than one.
    pub width: usize,
    /// The trees that have landed.
    pub landed: Vec<String>,
}

impl Folder {
    pub fn tree(&self) -> String {
        format!("t{}", self.edits)
    }
}

pub struct World(pub Vec<Folder>);

impl World {
    pub fn look(&self, run: &Run, place: Place) -> Vec<Observation> {
        let seen = |project: usize| Observation {
            project,
            tree: self.0[project].tree(),
            changes: Some(Changes {
                file_count: self.0[project].edits as usize,
                ..Changes::default()
            }),
            conflicts: Some(Vec::new()),
        };
        place
            .projects(run.own_projects().len())
            .filter(|&project| run.projects[project].is_present())
            .map(seen)
            .collect()
    }

    pub fn trees(&self, run: &Run, place: Place, on: &Subject) -> Vec<String> {
        let tree = |(position, project): (usize, usize)| match on {
            Subject::Base => "t0".into(),
            Subject::Merged(commits) if let Some(commit) = &commits[position] => commit[2..].into(),
            _ => self.0[project].tree(),
        };
        run.within(place).enumerate().map(tree).collect()
    }

    /// The result of an effect that needs no choice, or `None`.
    pub fn perform(&mut self, run: &Run, effect: &Effect) -> Option<Outcome> {
        Some(match effect {
            Effect::Fence { project, from, rule, .. } => {
                let (folder, sealed) = (&mut self.0[*project], from[1..].parse().unwrap_or(0));
                let (differs, goes_back) = (folder.edits != sealed, rule.open == Open::Nothing);
                if goes_back {
                    folder.edits = sealed;
                }
                let breach = Breach { path: "a".into(), why: "may not change".into() };
                Outcome::Fenced(Fenced {
                    changed: vec![
                        "a".into();
                        usize::from(differs && !goes_back) * folder.width.max(1)
                    ],
                    put_back: Vec::from_iter((differs && goes_back).then_some(breach)),
                    seen: self.look(run, Place::Project(*project)).remove(0),
                    pinned: None,
                    missing: Vec::new(),
                })
            }
            Effect::Join { project } if self.0[*project].conflicts => {
                Outcome::Conflict { paths: vec!["a.txt".into()] }
            }
            Effect::Join { project } => {
                let home = run.projects[*project].spec.fork_of.unwrap();
                self.0[home].edits += 1;
                Outcome::Observed { projects: self.look(run, Place::Project(home)) }
            }
            Effect::Prepare { project } => Outcome::Prepared {
                tree: Some(self.0[*project].tree()),
                included: None,
                warnings: Vec::new(),
            },
            Effect::Document { .. } => Outcome::Document { present: true },
            Effect::Observe { place } => Outcome::Observed { projects: self.look(run, *place) },
            Effect::Merge { project, .. } if self.0[*project].conflicts => {
                Outcome::Conflict { paths: vec!["a.txt".into()] }
            }
            Effect::Merge { project, tree: work, .. } => {
                let moves = self.0[*project].base_moves;
                let tree = if moves == 0 { work.clone() } else { format!("{work}+b{moves}") };
                Outcome::Merged(Candidate {
                    work: work.clone(),
                    onto: format!("b{moves}"),
                    commit: format!("c:{tree}"),
                    tree,
                })
            }
            Effect::Advance { project, candidate } => {
                let folder = &mut self.0[*project];
                if candidate.onto != format!("b{}", folder.base_moves) {
                    return Some(Outcome::BaseMoved);
                }
                folder.landed.push(candidate.tree.clone());
                Outcome::Done
            }
            Effect::Propose { project, .. } => Outcome::Proposed { url: format!("pull/{project}") },
            Effect::CatchUp { project } => {
                let conflicts = std::mem::take(&mut self.0[*project].conflicts);
                Outcome::Conflict { paths: conflicts.then(|| "a.txt".into()).into_iter().collect() }
            }
            Effect::Unland { .. } => Outcome::Unlanded { how: "moved back".into() },
            Effect::Remove { .. } | Effect::Restore { .. } => Outcome::Done,
            Effect::Setup { .. }
            | Effect::Command { .. }
            | Effect::Act { .. }
            | Effect::Turn(_)
            | Effect::Check { .. }
            | Effect::Sleep { .. } => return None,
        })
    }
}
