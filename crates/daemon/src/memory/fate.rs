//! Gives each stint the fate of its branch, and says which stints a checkout sees.
//!
//! Git is asked only while some stint has not landed, and only after a ref has moved.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use flowsmith_failure::{Explained, Result};
use flowsmith_git::{Branches, Checkout, Fate, Look, Trail, Works};
use flowsmith_host::now;
use flowsmith_memory::Stint;
use flowsmith_protocol::{Reach, WorkspaceId};
use serde::{Deserialize, Serialize};

use super::Opened;
use crate::daemon::Daemon;

const MAX_VIEWS: usize = 64;
/// How far the line of branches that one was cut from is followed.
const MAX_PARENTS: usize = 8;

#[derive(Default)]
pub(super) struct Follower {
    pub(super) works: Works,
    /// Those that all of the views were made from. A copy in each would grow with runs times stints.
    stints: Vec<Stint>,
    /// By the top of the checkout.
    views: HashMap<PathBuf, View>,
}

/// It holds for as long as the refs and the stints stay the same.
struct View {
    stamp: u64,
    seen: BTreeSet<i64>,
}

impl Follower {
    fn seen(&self, top: &Path, stamp: u64, stints: &[Stint]) -> Option<&BTreeSet<i64>> {
        let view = self.views.get(top).filter(|it| it.stamp == stamp && self.stints == stints);
        view.map(|it| &it.seen)
    }

    fn remember(&mut self, top: &Path, stints: Vec<Stint>, view: View) {
        if self.stints != stints || self.views.len() == MAX_VIEWS {
            self.views.clear();
        }
        self.stints = stints;
        self.views.insert(top.into(), view);
    }
}

/// What is stored as a stint's trail.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Course {
    pub(super) trail: Trail,
    /// The landings by runs that have passed it on, oldest first.
    pub(super) handovers: Vec<Handover>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Handover {
    pub(super) landing: String,
    pub(super) before: Trail,
}

impl Course {
    pub(super) fn of(stint: &Stint) -> Self {
        Self::deserialize(&stint.trail).unwrap_or_default()
    }

    pub(super) fn stint(&self, id: i64, reach: Reach) -> Result<Stint> {
        let trail = serde_json::to_value(self).explained()?;
        Ok(Stint { id, branch: self.trail.branch.clone(), reach, trail })
    }
}

pub(super) fn seconds() -> u64 {
    now() / 1000
}

/// It fits a JavaScript number.
pub(super) fn new_id() -> i64 {
    (uuid::Uuid::new_v4().as_u64_pair().1 & ((1 << 52) - 1)) as i64
}

impl Daemon {
    /// Gives the stints that the checkout sees although they have not landed, and warnings.
    pub(super) async fn settle(&self, opened: &Opened) -> Result<(BTreeSet<i64>, Vec<String>)> {
        let Some(checkout) = &opened.place.checkout else { return Ok(Default::default()) };
        let follower = &mut *opened.shared.follower.lock().await;
        let before = opened.with(|memory| memory.stints(false)).await?;
        if before.is_empty() {
            return Ok(Default::default());
        }
        let stamp = checkout.stamp();
        if let Some(seen) = follower.seen(&opened.top, stamp, &before) {
            return Ok((seen.clone(), Vec::new()));
        }
        let branches = checkout.branches().await.explained()?;
        let lineage = self.lineage(checkout, &branches);
        let mut look = Look::new(checkout, &branches, &mut follower.works);
        let (mut stints, mut seen, mut warnings) = (before.clone(), BTreeSet::new(), Vec::new());
        for stint in &mut stints {
            let mut course = Course::of(stint);
            let followed = async {
                let fate = look.follow(&mut course.trail, seconds()).await;
                let reach = match fate {
                    Ok(Fate::Open) => Reach::Branch,
                    Ok(Fate::Landed) => Reach::Everyone,
                    Ok(Fate::Discarded) => Reach::Hidden,
                    Err(_) => stint.reach,
                };
                *stint = course.stint(stint.id, reach)?;
                let is_kin = reach == Reach::Branch
                    && stint.branch.as_ref().is_some_and(|it| lineage.contains(it));
                if is_kin
                    || reach != Reach::Everyone
                        && look.has_work_of(&course.trail, seconds()).await.explained()?
                {
                    seen.insert(stint.id);
                }
                fate.explained()
            };
            if let Err(error) = followed.await {
                let branch = stint.branch.as_deref().unwrap_or("a detached HEAD");
                warnings.push(format!("cannot tell what became of {branch}: {error}"));
            }
        }
        let changed = stints.iter().zip(&before).filter(|(after, before)| after != before);
        let changed: Vec<_> = changed.map(|(after, _)| after.clone()).collect();
        if !changed.is_empty() {
            opened.with(move |memory| memory.put_stints(&changed)).await?;
        }
        for landed in stints.extract_if(.., |it| it.reach == Reach::Everyone) {
            look.release(&Course::of(&landed).trail);
        }
        if warnings.is_empty() {
            follower.remember(&opened.top, stints, View { stamp, seen: seen.clone() });
        }
        Ok((seen, warnings))
    }

    /// The stint of what is learnt now, begun if need be, and from here on in sight. `None` is everyone's.
    pub(super) async fn stint(&self, opened: &mut Opened) -> Result<Option<i64>> {
        let Some(checkout) = &opened.place.checkout else { return Ok(None) };
        let branches = checkout.branches().await.explained()?;
        if branches.is_on_main() {
            return Ok(None);
        }
        let follower = &mut *opened.shared.follower.lock().await;
        let (mut look, branch) =
            (Look::new(checkout, &branches, &mut follower.works), branches.current.as_deref());
        let open = opened.with(|memory| memory.stints(false)).await?;
        let id = match open.iter().find(|it| look.is_fresh(&Course::of(it).trail, branch)) {
            Some(stint) => stint.id,
            None => {
                let id = new_id();
                let Some(mut trail) = look.begin(id, branch, seconds()).await.explained()? else {
                    return Ok(None);
                };
                trail.site =
                    Some(opened.top.clone()).filter(|top| top.starts_with(self.paths.worktrees()));
                let stint = Course { trail, handovers: Vec::new() }.stint(id, Reach::Branch)?;
                opened.with(move |memory| memory.put_stints(&[stint])).await?;
                id
            }
        };
        opened.sight.stints.insert(id);
        Ok(Some(id))
    }

    /// The checkout's branch and those that it was cut from.
    fn lineage(&self, checkout: &Checkout, branches: &Branches) -> Vec<String> {
        let mut lineage: Vec<_> = branches.current.iter().cloned().collect();
        lineage.extend(
            self.bases_of(checkout.repo().root(), branches.current.as_deref()).unwrap_or_default(),
        );
        lineage.retain(|branch| !branches.is_main(branch));
        for index in 0..MAX_PARENTS {
            let parent = lineage.get(index).and_then(|branch| checkout.parent_of(branch));
            lineage.extend(parent.filter(|parent| !branches.is_main(parent)));
        }
        lineage
    }

    /// For a worktree of ours: its base, and the branch of the workspace that its run was started in.
    fn bases_of(&self, top: &Path, branch: Option<&str>) -> Option<Vec<String>> {
        let name = top.strip_prefix(self.paths.worktrees()).ok()?.iter().next()?;
        let id: WorkspaceId = name.to_str()?.parse().ok()?;
        let (bases, repo, started_in) = {
            let core = &mut *self.core.lock();
            if let Ok(workspace) = core.ledger.workspace(id) {
                let project = workspace.projects.into_iter().find(|it| it.path == top)?;
                return Some(vec![project.own?.base]);
            }
            let live =
                core.runs.values().find(|live| live.run.spec.workspace == id).map(|it| it.run.id);
            // One that has ended is in the name of its branch.
            let run =
                live.or_else(|| branch?.split(['/', '-']).find_map(|word| word.parse().ok()))?;
            let run = &core.run(run).ok()?.run;
            let spec = &run.projects.iter().find(|it| it.spec.folder == top)?.spec;
            let onward = spec.fork_of.and_then(|own| run.projects[own].spec.base.clone());
            ([spec.base.clone(), onward], spec.repo.clone(), run.spec.started_in)
        };
        Some(
            bases
                .into_iter()
                .flatten()
                .chain(started_in.and_then(|id| self.workspace_branch(id, &repo)))
                .collect(),
        )
    }

    pub(crate) fn workspace_branch(&self, id: WorkspaceId, repo: &Path) -> Option<String> {
        let workspace = self.core.lock().ledger.workspace(id).ok()?;
        Some(
            self.worktree_of(&self.git, workspace.projects.iter().find(|it| it.repo == repo)?)?
                .branch,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn views_of_stints_that_have_since_changed_are_not_kept() {
        let stints = |count| {
            Vec::from_iter((0..count).map(|id| Course::default().stint(id, Reach::Branch).unwrap()))
        };
        let mut follower = Follower::default();
        for (top, count) in [("w1", 1), ("w2", 2), ("w3", 2)] {
            follower.remember(top.as_ref(), stints(count), View { stamp: 7, seen: [count].into() });
        }
        assert_eq!(follower.views.len(), 2);
        let seen = |top: &str, stamp, count| follower.seen(top.as_ref(), stamp, &stints(count));
        assert_eq!(seen("w2", 7, 2), Some(&[2].into()));
        assert_eq!([seen("w1", 7, 2), seen("w2", 8, 2), seen("w2", 7, 3)], [None; 3]);
    }
}
