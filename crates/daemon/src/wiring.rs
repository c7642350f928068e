//! Wires a project's own agents, and brings another tool's learnings along.

use std::sync::Arc;

use flowsmith_failure::{Result, blocking};
use flowsmith_protocol::method::*;
use flowsmith_wiring::{MOFLO, project::carry_out};

use crate::daemon::{Daemon, inherit, standpoint};

/// Where Claude Flow keeps its memory, in the table that MoFlo took over.
const CLAUDE_FLOW_MEMORY: &str = ".swarm/memory.db";

impl Daemon {
    pub(crate) async fn plan_wiring(self: &Arc<Self>, params: WiringPlan) -> Result<WiringView> {
        self.wire(params, None).await
    }

    pub(crate) async fn apply_wiring(self: &Arc<Self>, params: WiringApply) -> Result<WiringView> {
        self.wire(params.plan, Some(params.digest)).await
    }

    async fn wire(
        self: &Arc<Self>,
        asked: WiringPlan,
        apply: Option<Option<String>>,
    ) -> Result<WiringView> {
        let env = self.env_or_own(inherit(asked.at.env.clone())).await;
        let (paths, own_env, is_removal) = (self.paths.clone(), env.clone(), asked.remove);
        let mut view = blocking(move || carry_out(&paths, &own_env, asked, apply)).await?;
        let at = standpoint(&view.root, Some(&env));
        self.bring_learnings(&at, &mut view).await;
        if view.applied && !is_removal {
            let daemon = self.clone();
            // `flowsmith index` and the next search report what goes wrong with it.
            tokio::spawn(
                async move { daemon.refresh_index(IndexRefresh { at, rebuild: false }).await },
            );
        }
        Ok(view)
    }

    /// A failure is only noted: the wiring is of use without them, and the import can be repeated.
    async fn bring_learnings(self: &Arc<Self>, at: &Standpoint, view: &mut WiringView) {
        let path = match &view.migrates[..] {
            [first, ..] if first == MOFLO => None,
            [_, ..] if view.root.join(CLAUDE_FLOW_MEMORY).exists() => {
                Some(view.root.join(CLAUDE_FLOW_MEMORY))
            }
            _ => return,
        };
        let import =
            MemoryImport { at: at.clone(), kind: ImportKind::Moflo, path, dry_run: !view.applied };
        match self.import_memory(import).await {
            Ok(transfer) => view.learnings = Some(transfer),
            Err(error) => view.notes.push(format!(
                "No learnings come over: {error}. `flowsmith memory import --moflo FILE` takes them later."
            )),
        }
    }
}
