//! Keeps a repository from putting more rights behind a name that the person knows.

use std::collections::BTreeSet;

use flowsmith_engine::{Kind, Plan};
use flowsmith_failure::Result;
use flowsmith_protocol::{
    Capability::{Git, Unguarded},
    Tier,
    method::RunRequest,
    rpc::Error,
};

use crate::{Found, Library, Setting};

/// What a plan may do that the sandbox and the guard would otherwise stop, in words.
fn reach(plan: &Plan, tier: Option<Tier>) -> BTreeSet<String> {
    let credentials = plan.credentials().into_iter().map(|name| format!("the credential {name}"));
    let mut reach: BTreeSet<_> = credentials.collect();
    if plan.agents().any(|agent| agent.tier_under(tier) == Tier::FullAccess) {
        reach.insert("`full-access`".into());
    }
    for step in plan.steps.iter().filter(|it| matches!(it.kind, Kind::Run { .. } | Kind::Agent(_)))
    {
        let held = [Git, Unguarded].into_iter().filter(|it| step.permit().has(*it));
        reach.extend(held.map(|it| format!("`{it}`")));
    }
    reach
}

impl Library {
    /// Refuses a plan that reaches further than the one that the request would give without the repository's files.
    /// A name that only the repository has is the person's own choice.
    pub fn require_no_further(
        &self,
        request: &RunRequest,
        (workflow, plan): (&Found, &Plan),
        setting: Setting<'_>,
    ) -> Result<()> {
        let wanted = reach(plan, request.tier);
        if wanted.is_empty() || request.tier == Some(Tier::FullAccess) {
            return Ok(());
        }
        let own = Self { keeps_parts: self.keeps_parts, ..Self::open(&self.paths, None)? };
        let Ok(known) = own.workflow(request.workflow.as_deref(), &request.folder) else {
            return Ok(());
        };
        let allowed = match own.load(&known, setting) {
            Ok(loaded) => reach(&loaded.plan, request.tier),
            // It is the same file, and calls what only the repository has.
            Err(_) if known.source.label == workflow.source.label => return Ok(()),
            Err(_) => BTreeSet::new(),
        };
        let more = Vec::from_iter(&wanted - &allowed).join(", ");
        if more.is_empty() {
            return Ok(());
        }
        Err(Error::refused(format!(
            "a file of this repository stands in for \"{}\" or for a workflow that it calls, and asks for more: {more}",
            request.workflow.as_ref().unwrap_or(&plan.name)
        ))
        .hint("Read that file. To run it, name it by its path, or give it a name of its own."))
    }
}
