//! Which process a turn gets, and when a warm one goes.

use std::time::Duration;

use flowsmith_agents::Mcp;
use flowsmith_driver::Turn;
use flowsmith_protocol::{NativeSession, SessionId, Tier};

use crate::{
    caller::{driver, run},
    fake::Fake,
};

/// Replies with its process id.
const CHATTY: &str = "prompted > prompt; hello; while say $$; finish; read -r _; do :; done";

fn warm(fake: &Fake, session: u64) -> Turn {
    let native = Some(NativeSession { id: "native-1".into(), totals: Default::default() });
    Turn { session: SessionId(session), native, keep_warm: true, ..fake.turn() }
}

#[tokio::test]
async fn a_session_keeps_its_process_until_it_is_closed() {
    let (fake, driver) = (Fake::new(CHATTY), driver());
    let first = run(&driver, warm(&fake, 1)).await.done();
    assert_eq!(run(&driver.clone(), warm(&fake, 1)).await.done().end.text, first.end.text);
    assert_eq!(fake.alive(), [true]);
    driver.close(SessionId(1)).await;
    assert_eq!(fake.alive(), [false]);
}

#[tokio::test]
async fn any_other_setting_replaces_the_process() {
    let changes: [fn(&mut Turn); 10] = [
        |turn| turn.model = Some("other".into()),
        |turn| turn.effort = Some("low".into()),
        |turn| turn.unasked = true,
        |turn| turn.sub_agents = false,
        |turn| {
            turn.mcp = Some(Mcp {
                url: "u".into(),
                token: "t".into(),
                tools: Vec::new(),
                text_guide: String::new(),
            })
        },
        |turn| turn.tier = Tier::ReadOnly,
        |turn| turn.extra_env.push(("A".into(), "b".into())),
        |turn| turn.agent.args.push("--other".into()),
        |turn| turn.cwd.push("link"),
        |turn| turn.native = None,
    ];
    for change in changes {
        let (fake, driver) = (Fake::new(CHATTY), driver());
        std::os::unix::fs::symlink(".", fake.folder.path().join("link")).unwrap();
        let mut turn = warm(&fake, 1);
        run(&driver, turn.clone()).await.done();
        change(&mut turn);
        run(&driver, turn).await.done();
        assert_eq!(fake.alive(), [false, true]);
    }
}

#[tokio::test]
async fn the_fifth_session_pushes_out_the_one_idle_longest() {
    let (fake, driver) = (Fake::new(CHATTY), driver());
    for session in [1, 2, 3, 4, 1, 5] {
        run(&driver, warm(&fake, session)).await.done();
    }
    assert_eq!(fake.alive(), [true, false, true, true, true]);
    drop(driver);
    assert_eq!(fake.alive(), [false; 5]);
}

#[tokio::test]
async fn a_process_goes_ten_minutes_after_its_last_turn() {
    let (fake, driver) = (Fake::new(CHATTY), driver());
    for (minutes, is_alive) in [(6, true), (6, true), (11, false)] {
        run(&driver, warm(&fake, 1)).await.done();
        tokio::time::pause();
        tokio::time::sleep(Duration::from_secs(minutes * 60)).await;
        tokio::time::resume();
        assert_eq!(fake.alive(), [is_alive]);
    }
}

#[tokio::test]
async fn the_limits_can_be_changed() {
    let (fake, driver) = (Fake::new(CHATTY), driver());
    for session in [1, 2] {
        run(&driver, warm(&fake, session)).await.done();
    }
    driver.set_limits(1, Duration::from_secs(60));
    assert_eq!(fake.alive(), [false, true]);
    run(&driver, warm(&fake, 3)).await.done();
    assert_eq!(fake.alive(), [false, false, true]);
    tokio::time::pause();
    tokio::time::sleep(Duration::from_secs(61)).await;
    tokio::time::resume();
    assert_eq!(fake.alive(), [false; 3]);
    driver.set_limits(0, Duration::from_secs(60));
    run(&driver, warm(&fake, 4)).await.done();
    assert_eq!(fake.alive(), [false; 4]);
}

#[tokio::test]
async fn a_process_that_died_while_warm_is_replaced() {
    let (fake, driver) = (Fake::new("prompted > prompt; hello; say $$; finish"), driver());
    let first = run(&driver, warm(&fake, 1)).await.done();
    assert_ne!(run(&driver, warm(&fake, 1)).await.done().end.text, first.end.text);
}

#[tokio::test]
async fn a_failed_turn_leaves_nothing_warm() {
    let (fake, driver) = (Fake::new("hello; finish; cat"), driver());
    run(&driver, warm(&fake, 1)).await.fault();
    assert_eq!(fake.alive(), [false]);
}
