//! Sets aside a range of ports for each workspace, so that servers in different worktrees never meet.

use std::path::Path;

use flowsmith_protocol::{RunSummary, WorkspaceId};

/// Below the ports that systems hand out by themselves.
const FIRST: u16 = 20_000;
const WIDTH: u16 = 10;
const RANGES: u64 = 1_000;

/// A range that no run holds and nothing listens on, if there is one.
pub(super) fn allot(
    home: &Path,
    workspace: WorkspaceId,
    runs: &[RunSummary],
) -> Option<(u16, u16)> {
    // Two users of one machine start far apart, as a rule.
    let seed = flowsmith_engine::digest([home.as_os_str().as_encoded_bytes()]);
    let start = u64::from_str_radix(&seed[..8], 16).unwrap_or(0) + workspace.0;
    let firsts = (start..start + RANGES).map(|index| FIRST + (index % RANGES) as u16 * WIDTH);
    firsts.map(|first| (first, first + WIDTH - 1)).find(|&(first, last)| {
        !runs.iter().any(|run| run.ports == Some((first, last)))
            && (first..=last).all(flowsmith_host::port_is_free)
    })
}
