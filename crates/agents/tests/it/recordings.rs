//! Each dialect against traffic from the real CLI: whole, cut at arbitrary bytes, noisy and damaged.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use expect_test::expect_file;
use flowsmith_agents::{Conversation, Event};
use flowsmith_protocol::{Item, ToolStatus, TurnOutcome};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{
    replay::{Deliver, replay},
    show::show,
};

static RECORDINGS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/recordings");
    let mut all: Vec<_> = list(&root).flat_map(|agent| list(&agent)).collect();
    all.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
    all.sort();
    all
});

fn play(path: &Path, is_exact: bool, deliver: Deliver) -> Vec<Event> {
    let agent = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
    replay(agent, &fs::read_to_string(path).unwrap(), is_exact, deliver)
}

fn whole(conversation: &mut Conversation, message: &Value) {
    conversation.feed(format!("{message}\n").as_bytes());
}

fn expected(path: &Path) -> String {
    fs::read_to_string(path.with_extension("txt")).unwrap()
}

/// Replaces the value that `route` leads to.
fn damage(value: &mut Value, route: &[usize], with: &Value) {
    let children: Vec<&mut Value> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    let count = children.len().max(1);
    match route.first().and_then(|step| children.into_iter().nth(step % count)) {
        Some(child) => damage(child, &route[1..], with),
        None => *value = with.clone(),
    }
}

#[test]
fn each_recording_gives_the_events_beside_it() {
    assert!(!RECORDINGS.is_empty());
    for path in RECORDINGS.iter() {
        expect_file![path.with_extension("txt")].assert_eq(&show(&play(path, true, &mut whole)));
    }
}

#[test]
fn line_endings_colours_and_banners_lose_no_event() {
    for path in RECORDINGS.iter() {
        let mut events = play(path, true, &mut |conversation, message| {
            conversation.feed(b"\x1b[33mNOISE {\xff\x1b[0m\r\n\r\n");
            conversation.feed(format!("\u{feff}\x1b[0m  {message}\r\n").as_bytes());
        });
        let noise = Event::Item(Item::Unrecognized { text: "NOISE {\u{fffd}".into() });
        assert!(events.contains(&noise), "{path:?}");
        events.retain(|event| *event != noise);
        // An early exit quotes the noise.
        assert_eq!(show(&events).replace("\nNOISE {\u{fffd}", ""), expected(path), "{path:?}");
    }
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn where_reads_end_changes_nothing(sizes in vec(1..60_usize, 1..20)) {
        let mut sizes = sizes.into_iter().cycle();
        for path in RECORDINGS.iter() {
            let events = play(path, true, &mut |conversation, message| {
                let line = format!("{message}\n");
                let mut rest = line.as_bytes();
                while !rest.is_empty() {
                    let size = sizes.next().unwrap().min(rest.len());
                    conversation.feed(rest.split_off(..size).unwrap());
                }
            });
            prop_assert_eq!(show(&events), expected(path));
        }
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn damaged_messages_never_leave_a_turn_open_or_make_up_a_success(
        path in prop::sample::select(RECORDINGS.clone()),
        harms in vec(prop::option::weighted(0.3, (vec(0..50_usize, 0..6), 0..7_usize)), 1..40),
    ) {
        let odd = [json!(null), json!(u64::MAX), json!(-1.5), json!("é"), json!([[]]), json!({}), json!(true)];
        let mut harms = harms.iter().cycle();
        let events = play(&path, false, &mut |conversation, message| {
            let mut message = message.clone();
            if let Some((route, with)) = harms.next().unwrap() {
                damage(&mut message, route, &odd[*with]);
            }
            whole(conversation, &message);
        });
        let is_end = |event: &Event| matches!(event, Event::End(_) | Event::ResumeRejected { .. });
        prop_assert!(events.last().is_some_and(is_end), "{}", show(&events));
        for turn in events.split_inclusive(is_end) {
            let has_worked = turn.iter().any(|event| match event {
                Event::Item(Item::Text { text }) => !text.trim().is_empty(),
                Event::Item(Item::Tool(call)) => call.status == ToolStatus::Done,
                _ => false,
            });
            let is_done = matches!(turn.last(), Some(Event::End(end)) if end.outcome == TurnOutcome::Done);
            prop_assert!(has_worked || !is_done, "{}", show(turn));
        }
    }
}
