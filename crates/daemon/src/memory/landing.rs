//! Passes a run's learnings to its base when it lands, and takes them back with the landing.
//!
//! Git alone could not tell this of a run that changed nothing, nor that a workspace's work went in through a copy.

use std::{path::Path, sync::Arc};

use flowsmith_failure::{Explained, Result};
use flowsmith_git::{Fate, Look};
use flowsmith_protocol::{Reach, method::Standpoint};

use super::{
    Need,
    fate::{Course, Handover, new_id, seconds},
};
use crate::daemon::Daemon;

impl Daemon {
    /// What `branches` have learnt becomes `base`'s. `landing` names this for [`Self::take_back_learnings`].
    pub(crate) async fn hand_over_learnings(
        self: &Arc<Self>,
        at: &Standpoint,
        landing: &str,
        (branches, base): (&[String], &str),
    ) -> Result<()> {
        for place in self.memory_places(at).await? {
            // Settling first would find the landing in git, and `undo` would not know it for this one.
            let Some(opened) = self.open_unsettled(&place, Need::Existing).await? else { continue };
            let Some(checkout) = &place.checkout else { continue };
            let follower = &mut *opened.shared.follower.lock().await;
            let mut stints = opened.with(|memory| memory.stints(false)).await?;
            stints.retain(|stint| stint.branch.as_ref().is_some_and(|it| branches.contains(it)));
            if stints.is_empty() {
                continue;
            }
            let all = checkout.branches().await.explained()?;
            let (mut look, mut left, mut handed) =
                (Look::new(checkout, &all, &mut follower.works), Vec::new(), Vec::new());
            for stint in &stints {
                let mut course = Course::of(stint);
                // The name may once have been another branch's.
                if look.follow(&mut course.trail, seconds()).await.explained()? == Fate::Discarded {
                    continue;
                }
                left.push(course.trail.clone());
                course
                    .handovers
                    .push(Handover { landing: landing.into(), before: course.trail.clone() });
                let onward = look.begin(new_id(), Some(base), seconds()).await.explained()?;
                let reach = if onward.is_some() { Reach::Branch } else { Reach::Everyone };
                course.trail = onward.unwrap_or(course.trail);
                handed.push(course.stint(stint.id, reach)?);
            }
            opened.with(move |memory| memory.put_stints(&handed)).await?;
            left.iter().for_each(|trail| look.release(trail));
        }
        Ok(())
    }

    /// `commit` is about to land the work of `own`. A rival in a race, or an earlier try, often has the same changes.
    pub(crate) async fn announce_landing(
        self: &Arc<Self>,
        at: &Standpoint,
        own: &[String],
        commit: &str,
    ) -> Result<()> {
        for place in self.memory_places(at).await? {
            let Some(opened) = self.open_unsettled(&place, Need::Existing).await? else { continue };
            let _alone = opened.shared.follower.lock().await;
            let mut others = Vec::new();
            for stint in opened.with(|memory| memory.stints(false)).await? {
                let mut course = Course::of(&stint);
                if course.trail.site.is_some() && stint.branch.is_some_and(|it| !own.contains(&it))
                {
                    course.trail.add_rival(commit);
                    others.push(course.stint(stint.id, stint.reach)?);
                }
            }
            if !others.is_empty() {
                opened.with(move |memory| memory.put_stints(&others)).await?;
            }
        }
        Ok(())
    }

    /// `site` is the run's worktree.
    pub(crate) async fn take_back_learnings(
        self: &Arc<Self>,
        at: &Standpoint,
        landing: &str,
        site: &Path,
    ) -> Result<()> {
        for opened in self.memories(at, Need::Existing).await? {
            let _alone = opened.shared.follower.lock().await;
            let mut changed = Vec::new();
            for stint in opened.with(|memory| memory.stints(true)).await? {
                let mut course = Course::of(&stint);
                match course.handovers.iter().position(|it| it.landing == landing) {
                    Some(index) => {
                        course.trail = course.handovers.split_off(index).swap_remove(0).before
                    }
                    // Git showed the landing before the run could tell of it.
                    None if course.handovers.is_empty()
                        && stint.reach == Reach::Everyone
                        && course.trail.site.as_deref() == Some(site) => {}
                    None => continue,
                }
                course.trail.reopen();
                changed.push(course.stint(stint.id, Reach::Branch)?);
            }
            if !changed.is_empty() {
                opened.with(move |memory| memory.put_stints(&changed)).await?;
            }
        }
        Ok(())
    }
}
