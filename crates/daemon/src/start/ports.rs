//! Sets aside a range of ports for each workspace, so that servers in different worktrees never meet.

use flowsmith_failure::Result;
use flowsmith_protocol::{RunSummary, WorkspaceId};

use crate::daemon::{Core, Daemon};

/// Below the ports that systems hand out by themselves.
const FIRST: u16 = 20_000;
const WIDTH: u16 = 10;
const RANGES: u64 = 1_000;

impl Daemon {
    /// A range that no run or workspace holds and nothing listens on, if there is one.
    pub(crate) fn allot_ports(
        &self,
        core: &Core,
        workspace: WorkspaceId,
    ) -> Result<Option<(u16, u16)>> {
        let runs = core.ledger.views_where("r", None, |run: &RunSummary| run.ports.is_some())?;
        let mut held: Vec<_> = runs.iter().map(|run| run.ports).collect();
        held.extend(core.ledger.workspaces()?.iter().map(|workspace| workspace.ports));
        // Two users of one machine start far apart, as a rule.
        let seed = flowsmith_engine::digest([self.paths.home.as_os_str().as_encoded_bytes()]);
        let start = u64::from_str_radix(&seed[..8], 16).unwrap_or(0) + workspace.0;
        let firsts = (start..start + RANGES).map(|index| FIRST + (index % RANGES) as u16 * WIDTH);
        Ok(firsts.map(|first| (first, first + WIDTH - 1)).find(|&(first, last)| {
            !held.contains(&Some((first, last))) && (first..=last).all(flowsmith_host::port_is_free)
        }))
    }
}
