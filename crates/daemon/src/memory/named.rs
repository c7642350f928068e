//! Pins a branch by its name, for lessons from a run whose worktree has gone.

use std::sync::Arc;

use flowsmith_failure::{Explained, Result};
use flowsmith_git::{Look, Trail};
use flowsmith_protocol::{Reach, method::Standpoint};

use super::{
    Need, Pin,
    fate::{Course, new_id, seconds},
};
use crate::daemon::Daemon;

impl Daemon {
    /// Without a branch, or with one that is gone, what is stored with the pin is hidden.
    pub(crate) async fn pin_named(
        self: &Arc<Self>,
        at: &Standpoint,
        branch: Option<&str>,
    ) -> Result<Pin> {
        let mut pin = Pin::default();
        for opened in self.memories(at, Need::Created).await? {
            let Some(checkout) = &opened.place.checkout else { continue };
            let (id, branches) = (new_id(), checkout.branches().await.explained()?);
            let follower = &mut *opened.shared.follower.lock().await;
            let (trail, reach) = match branch.filter(|it| branches.has(it)) {
                Some(branch) => {
                    let mut look = Look::new(checkout, &branches, &mut follower.works);
                    (look.begin(id, Some(branch), seconds()).await.explained()?, Reach::Branch)
                }
                None => (Some(Trail::discarded()), Reach::Hidden),
            };
            let stint = trail.map(|trail| Course { trail, ..Course::default() }.stint(id, reach));
            let stints = Vec::from_iter(stint.transpose()?);
            pin.stints.insert(opened.name(), stints.first().map(|it| it.id));
            opened.with(move |memory| memory.put_stints(&stints)).await?;
        }
        Ok(pin)
    }
}
