//! How a turn fails.

use std::{sync::Arc, time::Duration};

use flowsmith_driver::Turn;
use flowsmith_protocol::FaultKind;
use flowsmith_testkit::model::{Failure, QUOTA_RESETS_AT, Step};

use super::world::World;
use crate::caller::run;

pub async fn tells_failures_apart(world: &World) {
    for (failure, kind) in [
        (Failure::Unauthorized, FaultKind::NotSignedIn),
        (Failure::Quota, FaultKind::Quota),
        (Failure::Overloaded, FaultKind::Overloaded),
    ] {
        let mut turn = world.turn("Try it", None, [Step::Fail(failure)]);
        // It waits for the server to recover, and says nothing meanwhile.
        let waits = world.is(&["reasonix"]) && kind == FaultKind::Overloaded;
        if waits {
            turn.stall = Duration::from_secs(15);
        }
        let (seen, kind) =
            (run(&world.driver, turn).await, if waits { FaultKind::Stalled } else { kind });
        let fault = seen.fault();
        assert_eq!(fault.kind, kind, "{seen:#?}");
        assert!(fault.message.starts_with(&world.agent.name) && fault.hint.is_some());
        assert_eq!(seen.end.text, "");
        let is_told = world.agent.id == "codex" && kind == FaultKind::Quota;
        assert_eq!(fault.resets_at, is_told.then_some(QUOTA_RESETS_AT));
        let spent = seen.quota.iter().map(|one| (one.minutes, one.used_percent));
        assert_eq!(Vec::from_iter(spent), Vec::from_iter(is_told.then_some((Some(300), 100.0))));
    }
}

pub async fn tells_when_a_limit_resets(world: &World) {
    let words = "Rate limit reached. It resets at 2096-10-02 07:06:40 UTC.";
    let seen = run(&world.driver, world.turn("Try it", None, [Step::Limit(words.into())])).await;
    assert_eq!(seen.fault().resets_at, Some(QUOTA_RESETS_AT), "{seen:#?}");
}

pub async fn reports_a_missing_key(world: &World) {
    let mut env = world.rig.env.clone();
    env.retain(|name, _| !name.to_string_lossy().ends_with("_API_KEY"));
    let turn = Turn { env: Arc::new(env), ..world.turn("Hello", None, []) };
    let seen = run(&world.driver, turn).await;
    assert_eq!(seen.fault().kind, FaultKind::NotSignedIn, "{seen:#?}");
    assert_eq!(seen.fault().hint, world.agent.sign_in);
}

/// opencode shortens its history and goes on instead.
pub async fn reports_a_full_context(world: &World) {
    let turn = world.turn("Read it all", None, [Step::Fail(Failure::ContextFull)]);
    let seen = run(&world.driver, turn).await;
    assert_eq!(seen.fault().kind, FaultKind::ContextFull, "{seen:#?}");
}
