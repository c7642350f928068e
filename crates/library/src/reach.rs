//! Keeps a repository from putting more rights behind a name that the person knows.

use std::collections::BTreeSet;

use flowsmith_engine::{Kind, Plan};
use flowsmith_failure::Result;
use flowsmith_protocol::{
    Capability::{Git, Unguarded},
    Tier,
    rpc::Error,
};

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

/// Refuses a plan that reaches further than the one that its name gives without the repository's files.
///
/// `known` gives that plan. It fails for a name that only the repository has, which the person has then chosen.
pub fn require_no_further(
    plan: &Plan,
    tier: Option<Tier>,
    known: impl FnOnce() -> Result<Plan>,
) -> Result<()> {
    let wanted = reach(plan, tier);
    if wanted.is_empty() || tier == Some(Tier::FullAccess) {
        return Ok(());
    }
    let Ok(known) = known() else { return Ok(()) };
    let more = Vec::from_iter(&wanted - &reach(&known, tier));
    if more.is_empty() {
        return Ok(());
    }
    Err(Error::refused(format!(
        "a file of this repository stands in for \"{}\" or for a workflow that it calls, and asks for more: {}",
        known.name,
        more.join(", ")
    ))
    .hint("Read that file. To run it, name it by its path, or give it a name of its own."))
}
