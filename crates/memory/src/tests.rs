//! A memory as a whole, without git or a daemon.

use flowsmith_protocol::{Learning, method::StoreOutcome};
use proptest::{prelude::*, test_runner::RngSeed};
use tempfile::TempDir;

use crate::*;

const ALL: Listing = Listing { all: false, only_stale: false, offset: 0, limit: usize::MAX };

fn memory() -> (Memory, TempDir) {
    let folder = TempDir::new().unwrap();
    (Memory::open(&folder.path().join("m.db")).unwrap(), folder)
}

fn at(now: u64) -> Sight {
    Sight { now, ..Sight::default() }
}

fn record(key: &str, value: &str) -> Record {
    Record { key: key.into(), value: value.into(), ..Record::default() }
}

fn listed(memory: &Memory, now: u64) -> Vec<Learning> {
    memory.list(&at(now), &Filter::default(), ALL).unwrap().learnings
}

fn found(memory: &Memory, text: &str, threshold: Option<f32>) -> Vec<String> {
    let query = Query { text: text.into(), limit: 8, threshold, ..Query::default() };
    memory.search(&at(9), &query).unwrap().into_iter().map(|it| it.key).collect()
}

#[test]
fn near_duplicates_are_one_learning_that_each_key_retrieves() {
    let (memory, _folder) = memory();
    let tagged = |key, value, tag: &str| Record { tags: vec![tag.into()], ..record(key, value) };
    memory.store(&at(1), tagged("a", "Run the migrations first.", "db"), false).unwrap();
    let second =
        memory.store(&at(2), tagged("b", "always run migrations first", "ci"), false).unwrap();
    assert_eq!(second.outcome, StoreOutcome::Merged);
    let [one] = &listed(&memory, 3)[..] else { panic!("they were not merged") };
    assert_eq!(
        (&*one.key, one.aliases.join(" "), one.tags.join(" ")),
        ("a", "b".into(), "db ci".into())
    );
    assert_eq!(memory.get(&at(3), "", "b").unwrap().unwrap().value, "always run migrations first");
    memory.store(&at(4), record("a", "Run the migrations last."), false).unwrap();
    assert_eq!(listed(&memory, 5).len(), 2);
}

#[test]
fn an_expired_key_is_unseen_and_free_again() {
    let (memory, _folder) = memory();
    memory.store(&at(1), Record { expires_at: Some(5), ..record("k", "soon") }, false).unwrap();
    assert!(matches!(memory.store(&at(4), record("k", "v"), true), Err(Error::Taken { .. })));
    assert_eq!((listed(&memory, 4).len(), listed(&memory, 5).len()), (1, 0));
    assert_eq!(
        memory.list(&at(5), &Filter::default(), Listing { all: true, ..ALL }).unwrap().total,
        1
    );
    assert_eq!(
        memory.store(&at(5), record("k", "v"), true).unwrap().outcome,
        StoreOutcome::Created
    );
}

#[test]
fn an_edit_of_what_has_changed_since_is_refused_and_a_deletion_leaves_only_a_tombstone() {
    let (memory, _folder) = memory();
    let first = memory.store(&at(1), record("k", "first"), false).unwrap().learning;
    memory.store(&at(1), record("k", "second"), false).unwrap();
    let target =
        Target { id: &first.id, seen: Some(first.updated_at), stint: None, for_everyone: false };
    assert!(matches!(memory.edit(&at(2), target, |_| Ok(())), Err(Error::Changed { .. })));
    assert_eq!(memory.delete(&at(3), &first.id, None).unwrap().unwrap().value, "second");
    let heads = memory.read(|db| rows::heads(db, "true", [])).unwrap();
    let [head] = &heads[..] else { panic!("one record is left") };
    let left = memory.read(|db| rows::record(db, head.number)).unwrap();
    assert_eq!((left.deleted, &*left.value, left.updated_at), (true, "", 3));
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let refusal = |mut record: Record| record.clean().unwrap_err().to_string();
    assert_eq!(record(&"键".repeat(1024), &"v".repeat(1 << 20)).clean().unwrap(), 0);
    assert!(refusal(record(&"k".repeat(1025), "v")).contains("1025 characters"));
    assert!(refusal(record("k", &"v".repeat((1 << 20) + 1))).contains("1 MiB"));
    assert!(refusal(record("a\nb", "v")).contains("line end"));
    assert_eq!(
        [refusal(record(" ", "v")), refusal(record("k", "\r\n"))],
        ["the key is empty", "the value is empty"]
    );
    assert!(Query { text: "q".repeat(4097), ..Query::default() }.check().is_err());
}

#[test]
fn half_a_point_means_relevant_for_a_question_and_for_a_whole_prompt() {
    let (memory, _folder) = memory();
    for (key, value) in [
        ("db", "Run the database migrations before the integration tests"),
        ("style", "Run prettier before a commit"),
        ("port", "The dev server listens on port 8123"),
    ] {
        memory.store(&at(1), record(key, value), false).unwrap();
    }
    assert_eq!(found(&memory, "how do I run migrations?", Some(0.5)), ["db"]);
    assert_eq!(found(&memory, "how do I run migrations?", None), ["db", "style"]);
    let prompt = "Add a column for the user's time zone to the accounts table, show it on the profile page with a \
        picker, write the database migration, and make sure that the integration tests still pass afterwards";
    assert_eq!(found(&memory, prompt, Some(0.5)), ["db"]);
    let unrelated =
        "Redraw the logo in green, make its corners round, export three sizes and commit them";
    assert_eq!(found(&memory, unrelated, Some(0.5)), [""; 0]);
    assert_eq!(found(&memory, "kubernetes ingress", None), [""; 0]);
}

#[test]
fn twenty_connections_make_one_file_and_lose_nothing() {
    let folder = TempDir::new().unwrap();
    let open = || Memory::open(&folder.path().join("m.db")).unwrap();
    std::thread::scope(|scope| {
        for writer in 0..20 {
            scope.spawn(move || {
                open().store(&at(1), record(&writer.to_string(), "v"), true).unwrap()
            });
        }
    });
    assert_eq!(listed(&open(), 2).len(), 20);
    open().connection.pragma_update(None, "user_version", 99).unwrap();
    assert!(matches!(
        Memory::open(&folder.path().join("m.db")),
        Err(Error::Newer { found: 99, .. })
    ));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 32, ..Default::default() })]

    #[test]
    fn any_text_finds_itself(text in "(\\PC|[\"*():^ ]|NEAR|用户){0,30} word") {
        let (memory, _folder) = memory();
        memory.store(&at(1), record("k", &text), false).unwrap();
        prop_assert_eq!(found(&memory, &text, Some(0.5)), ["k"]);
    }
}
