//! Agents that hang, die, babble or lie.

use std::time::Duration;

use flowsmith_agents::Spec;
use flowsmith_driver::{Control, Turn, Update};
use flowsmith_protocol::{FaultKind, Item, MAX_REPLY_BYTES, NativeSession, Reply, TurnOutcome};
use tokio::sync::mpsc;

use crate::{
    caller::{driver, interrupting_at_text, run, run_with},
    fake::Fake,
};

const SHORT: Duration = Duration::from_millis(300);

/// Lets time pass for the driver alone. Tests call it once the agent is waiting.
async fn pass(time: Duration) {
    tokio::time::pause();
    tokio::time::sleep(time).await;
    tokio::time::resume();
}

#[tokio::test]
async fn an_agent_that_ignores_the_interrupt_and_term_is_killed() {
    let fake = Fake::new("trap '' TERM; hello; say busy; while :; do say more; sleep 0.1; done");
    let seen = run_with(&driver(), fake.turn(), interrupting_at_text).await;
    assert_eq!(seen.end.outcome, TurnOutcome::Interrupted);
    assert_eq!(seen.native.unwrap().id, "native-1");
    assert_eq!(fake.alive(), [false]);
}

#[tokio::test]
async fn an_interrupt_works_while_the_caller_reads_nothing() {
    let (fake, driver) = (Fake::new(r#"hello; yes "$(delta x)""#), driver());
    let ((updates, mut inbox), (control, controls)) = (mpsc::channel(1), mpsc::unbounded_channel());
    let interrupt = async {
        inbox.recv().await;
        control.send(Control::Interrupt).unwrap();
    };
    let (end, ()) = tokio::join!(driver.turn(fake.turn(), updates, controls), interrupt);
    assert_eq!(end.outcome, TurnOutcome::Interrupted);
    assert!(end.text.len() < 10_000, "the agent was read for {} bytes", end.text.len());
    assert_eq!(fake.alive(), [false]);
}

#[tokio::test]
async fn dropping_the_turn_kills_the_agent() {
    let (fake, driver) = (Fake::new("hello; sleep 600"), driver());
    let ((updates, mut inbox), (_control, controls)) =
        (mpsc::channel(1), mpsc::unbounded_channel());
    tokio::select! {
        end = driver.turn(fake.turn(), updates, controls) => panic!("{end:?}"),
        _ = inbox.recv() => {}
    }
    assert_eq!(fake.alive(), [false]);
}

#[tokio::test]
async fn an_agent_that_dies_is_quoted() {
    let fake = Fake::new("hello; say half; printf 'out of memory' >&2; kill -KILL $$");
    let seen = run(&driver(), fake.turn()).await;
    assert_eq!(
        seen.fault().message,
        "Claude Code ended before its turn did: signal 9\nout of memory"
    );
    assert_eq!(fake.alive(), [false]);
}

#[tokio::test]
async fn a_sign_in_error_before_the_protocol_is_recognised() {
    let seen = run(&driver(), Fake::new("echo 'Not logged in' >&2; exit 41").turn()).await;
    assert_eq!(seen.fault().kind, FaultKind::NotSignedIn);
}

#[tokio::test]
async fn a_missing_program_or_folder_is_named() {
    let fake = Fake::new("");
    let mut turn = fake.turn();
    turn.agent.program = fake.folder.path().join("claude").into();
    assert!(!driver().detect(&turn.agent, &turn.env).await.installed);
    let seen = run(&driver(), turn).await;
    assert_eq!(seen.fault().kind, FaultKind::NotInstalled);
    assert!(seen.fault().hint.as_ref().unwrap().contains("npm install"));

    let seen = run(&driver(), Turn { cwd: fake.folder.path().join("moved"), ..fake.turn() }).await;
    assert!(seen.fault().message.ends_with("/moved does not exist"), "{seen:#?}");
}

#[tokio::test]
async fn a_session_resumes_in_its_folder_and_starts_from_the_summary_elsewhere() {
    let script = r#"
        case "$*" in *--resume=native-1*) [ -e pids ] || {
          echo '{"type":"result","is_error":true,"errors":["No conversation found"]}'; exit 1; }
        esac
        prompted > heard; hello; say ok; finish"#;
    let (here, elsewhere, driver) = (Fake::new(script), Fake::new(script), driver());
    let native = run(&driver, here.turn()).await.done().native;
    let again = |fake: &Fake| Turn {
        native: native.clone(),
        summary: Some("So far.".into()),
        ..fake.turn()
    };

    assert!(run(&driver, again(&here)).await.done().texts("notice").is_empty());
    assert!(here.file("heard").contains(r#""the prompt""#));

    assert_eq!(
        run(&driver, again(&elsewhere)).await.done().texts("notice"),
        [
            "Claude Code could not resume its conversation, so it starts from a summary: No conversation found"
        ]
    );
    assert!(elsewhere.file("heard").contains(r#""So far.\n\nthe prompt""#));
}

#[tokio::test]
async fn an_agent_that_rejects_every_start_is_not_started_for_ever() {
    let fake = Fake::new(r#"hello; echo '{"type":"result","errors":["No conversation found"]}'"#);
    let native = Some(NativeSession { id: "old".into(), totals: Default::default() });
    assert_eq!(run(&driver(), Turn { native, ..fake.turn() }).await.fault().kind, FaultKind::Other);
    assert_eq!(fake.alive(), [false, false]);
}

#[tokio::test]
async fn an_agent_that_stays_after_its_result_is_ended() {
    let fake = Fake::new("hello; say ok; finish; sleep 600");
    assert_eq!(run(&driver(), fake.turn()).await.done().end.text, "ok");
    assert_eq!(fake.alive(), [false]);
}

#[tokio::test]
async fn silence_is_a_stall_even_behind_a_spinner() {
    for script in
        ["sleep 600", "hello; say half; sleep 600", "hello; while sleep 0.01; do echo ...; done"]
    {
        let fake = Fake::new(script);
        let seen = run(&driver(), Turn { stall: SHORT, ..fake.turn() }).await;
        assert_eq!(seen.fault().message, "Claude Code stalled: it made no progress for 300ms");
    }
}

#[tokio::test]
async fn an_agent_that_reads_all_its_input_first_still_answers() {
    let fake = Fake::new("cat > heard; say ok; finish");
    let (driver, turn) = (driver(), fake.turn());
    let stall = turn.stall;
    let wait = async {
        while !fake.folder.path().join("heard").metadata().is_ok_and(|file| file.len() > 0) {
            tokio::task::yield_now().await;
        }
        pass(stall).await;
    };
    assert_eq!(tokio::join!(run(&driver, turn), wait).0.done().end.text, "ok");

    let fake = Fake::new("cat; echo tool v1.2.3");
    assert_eq!(driver.detect(&fake.spec, &fake.turn().env).await.version.unwrap(), "1.2.3");
}

#[tokio::test]
async fn a_clean_exit_with_no_work_is_not_a_success() {
    let fake = Fake::new("exit 0");
    assert_eq!(run(&driver(), fake.turn()).await.fault().kind, FaultKind::Exited);
    let agent = Spec::acp("quiet", ["true"], Vec::new());
    let seen = run(&driver(), Turn { agent, ..fake.turn() }).await;
    assert_eq!(seen.fault().message, "quiet ended before its turn did: exit code 0");
    let seen = run(&driver(), Fake::new("hello; finish").turn()).await;
    assert_eq!(seen.fault().kind, FaultKind::Empty);
}

#[tokio::test]
async fn a_person_may_take_longer_than_the_stall_limit() {
    let (fake, driver) =
        (Fake::new("prompted > prompt; ask; head -n 1 > heard; say ok; finish"), driver());
    let ((updates, mut inbox), (control, controls)) = (mpsc::channel(9), mpsc::unbounded_channel());
    let person = async {
        let Some(Update::Asked { key, .. }) = inbox.recv().await else {
            panic!("nothing was asked")
        };
        pass(fake.turn().stall * 10).await;
        control.send(Control::Reply { key, reply: Reply::Allow { remember: false } }).unwrap();
    };
    let (end, ()) = tokio::join!(driver.turn(fake.turn(), updates, controls), person);
    assert_eq!(end.outcome, TurnOutcome::Done);
    assert!(fake.file("heard").contains(r#""behavior":"allow""#));
}

#[tokio::test]
async fn a_request_that_nobody_can_answer_is_denied_with_a_reason() {
    let fake = Fake::new("prompted > prompt; ask; head -n 1 > heard; finish");
    let (updates, controls) = (mpsc::channel(1).0, mpsc::unbounded_channel().1);
    let end = driver().turn(fake.turn(), updates, controls).await;
    assert!(
        matches!(end.outcome, TurnOutcome::Failed { fault } if fault.kind == FaultKind::Refused)
    );
    assert!(fake.file("heard").contains("Nobody is there to answer."));
}

#[tokio::test]
async fn every_event_arrives_through_noise_and_the_noise_is_kept() {
    let fake = Fake::new(
        r#"printf '\033[1mWelcome\033[0m\r\n\n'
        delta 界 > line; head -c 71 line; sleep 0.1; tail -c +72 line; echo
        echo '{"type":"brand_new"}'
        say "$(head -c 10000000 /dev/zero | tr '\0' x)"
        printf '{"type":"result","subtype":"success"}'"#,
    );
    let seen = run(&driver(), fake.turn()).await.done();
    assert!(!fake.file("line").is_char_boundary(71));
    assert!(seen.texts("text").concat() == format!("界{}", "x".repeat(10_000_000)));
    assert_eq!(seen.texts("unrecognized"), ["Welcome", r#"{"type":"brand_new"}"#]);
    assert_eq!(seen.end.text.len(), MAX_REPLY_BYTES);
}

#[tokio::test]
async fn small_deltas_come_in_batches_of_bounded_size() {
    let fake = Fake::new(
        r#"yes "$(delta 0123456789abcdef0123456789abcdef)" | head -n 80000; say END; finish"#,
    );
    let (mut batches, mut largest) = (0, 0);
    let measure = |update: &Update| {
        if let Update::Items(items) = update {
            let size = |item: &Item| serde_json::to_string(item).unwrap().len();
            (batches, largest) = (batches + 1, largest.max(items.iter().map(size).sum()));
        }
        None
    };
    let seen = run_with(&driver(), fake.turn(), measure).await.done();
    assert_eq!(seen.texts("text").concat().len(), 32 * 80_000 + 3);
    assert!(batches < 8000 && largest < 64 << 10, "{batches} batches, up to {largest} bytes");
    assert!(seen.end.text.len() == MAX_REPLY_BYTES && seen.end.text.ends_with("END"));
}

#[tokio::test]
async fn a_long_prompt_reaches_an_agent_that_talks_before_it_reads() {
    let fake =
        Fake::new(r#"yes "$(delta x)" | head -n 5000; head -n 2 | tail -n 1 > heard; finish"#);
    let prompt = "$(touch injected) `id` 'quoted' ".repeat(100_000);
    run(&driver(), Turn { prompt: prompt.clone(), ..fake.turn() }).await.done();
    assert!(fake.file("heard").contains(&prompt));
}
