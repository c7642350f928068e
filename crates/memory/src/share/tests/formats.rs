//! Files as editors, git and other tools leave them.

use proptest::prelude::*;
use rusqlite::Connection;
use serde_json::json;

use super::*;
use crate::share::{Error, Whole, lines::Lines};

#[test]
fn a_team_file_means_the_same_however_it_was_saved_or_merged() {
    let one = Machine::new();
    one.store("a", "apples");
    one.store("键", "香蕉\r\n=======");
    let clean = one.team_export();
    let [head, a, b] = clean.lines().collect::<Vec<_>>()[..] else { panic!("{clean}") };
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let reordered = format!("\n{b}\n  \n{head}\n{a}");
    let conflicted =
        format!("{head}\n<<<<<<< HEAD\n{a}\n||||||| base\n=======\n{b}\n{a}\n>>>>>>> theirs\n");
    let twice = clean.repeat(2);
    for (file, exported) in
        [(&windows, &windows), (&reordered, &reordered), (&conflicted, &clean), (&twice, &clean)]
    {
        let two = Machine::new();
        assert_eq!(two.pull(file).notes, [""; 0]);
        assert_eq!((two.known(), &two.team_export()), (one.known(), exported));
    }
}

#[test]
fn a_secret_in_a_line_reaches_neither_the_memory_nor_the_next_export() {
    let one = Machine::new();
    one.pull(
        json!({"key": "a", "value": SECRET, "tags": [SECRET], "metadata": [SECRET]}).to_string(),
    );
    one.import_bytes(
        json!({"key": "b", "content": SECRET, "provenance": {"author": SECRET}}).to_string(),
    );
    one.memory.export_whole(&one.path("all")).unwrap();
    assert_eq!(one.known().len(), 2);
    assert!(!(one.team_export() + &fs::read_to_string(one.path("all")).unwrap()).contains(SECRET));
}

#[test]
fn moflos_database_is_read_with_its_log_and_left_as_it_is() {
    let one = Machine::new();
    let path = one.path("moflo.db");
    let db = Connection::open(&path).unwrap();
    db.execute_batch(
        r#"PRAGMA journal_mode = WAL;
        CREATE TABLE memory_entries (key, namespace, content, tags, expires_at, updated_at, status, embedding);
        INSERT INTO memory_entries VALUES
            ('a', 'learnings', 'apples', '["fruit"]', NULL, 5, 'active', '[0.1]'),
            ('b', 'patterns', 'bananas', NULL, NULL, 5, 'active', NULL),
            ('pattern:file:x', 'patterns', 'mined', NULL, NULL, 5, 'active', NULL),
            ('file:x', 'code-map', 'mined', NULL, NULL, 5, 'active', NULL),
            ('old', 'learnings', 'gone', NULL, NULL, 5, 'archived', NULL),
            ('brief', 'learnings', 'gone', NULL, 9, 5, 'active', NULL),
            ('bytes', 'learnings', x'ff', NULL, NULL, 5, 'active', NULL),
            ('mine', 'default', 'theirs', NULL, NULL, 5, 'active', NULL)"#,
    )
    .unwrap();
    let files =
        || ["moflo.db", "moflo.db-wal", "moflo.db-shm"].map(|it| fs::read(one.path(it)).unwrap());
    let before = files();
    one.store("mine", "ours");
    let report = one.import(&path);
    assert_eq!((report.added, report.skipped), (2, 6), "{report:?}");
    assert_eq!(one.known(), ["mine=ours", "a=apples", "b=bananas"]);
    assert!(files() == before);

    db.execute("UPDATE memory_entries SET content = 'newer', updated_at = 6", []).unwrap();
    rows::remove(&one.memory.connection, &("patterns".into(), "b".into()), NOW).unwrap();
    one.import(&path);
    assert_eq!(one.known(), ["mine=ours", "a=newer", "bytes=newer"]);
    let again = one.import(&path);
    assert_eq!(again.added + again.updated, 0);
}

#[test]
fn a_backup_that_is_cut_newer_or_foreign_is_refused_and_a_memory_is_no_place_for_one() {
    let one = Machine::new();
    one.store("a", "apples");
    let [good, bad, live] = ["good", "bad", "live"].map(|name| one.path(name));
    for _ in 0..2 {
        assert_eq!(one.memory.back_up(&good).unwrap().added, 1);
    }
    let bytes = fs::read(&good).unwrap();
    fs::write(&bad, &bytes[..bytes.len() / 2]).unwrap();
    assert!(matches!(Whole::read(&bad), Err(Error::Damaged { .. })));
    fs::write(&bad, one.sync_file()).unwrap();
    assert!(matches!(Whole::read(&bad), Err(Error::NoBackup { .. })));
    fs::write(&bad, r#"{"flowsmith": "export", "version": 1, "learnings": [{"key": "a"}]}"#)
        .unwrap();
    assert!(matches!(Whole::read(&bad), Err(Error::Damaged { .. })));
    Connection::open(&good).unwrap().pragma_update(None, "user_version", 99).unwrap();
    assert!(matches!(Whole::read(&good), Err(Error::Newer { found: 99, .. })));

    let _open = Memory::open(&live).unwrap();
    assert!(matches!(one.memory.back_up(&live), Err(Error::Occupied { .. })));
}

#[test]
fn a_full_export_joins_what_is_there_and_brings_back_nothing_that_was_deleted() {
    let (one, two) = (Machine::new(), Machine::new());
    let stint = |id, branch: &str| crate::Stint {
        id,
        branch: Some(branch.into()),
        reach: flowsmith_protocol::Reach::Branch,
        trail: json!({}),
    };
    one.memory.put_stints(&[stint(1, "one")]).unwrap();
    two.memory.put_stints(&[stint(2, "two")]).unwrap();
    one.write(Record {
        key: "p".into(),
        value: "private".into(),
        stint: Some(1),
        ..Record::default()
    });
    one.store("a", "apples");
    one.store("c", "cherries");
    one.memory
        .notice("s1", flowsmith_protocol::method::NoticedKind::Mended, 7, Default::default())
        .unwrap();
    two.store("b", "bananas");
    one.memory.export_whole(&one.path("all")).unwrap();

    assert_eq!(two.import(&one.path("all")).added, 3);
    two.delete("c");
    assert_eq!(two.import(&one.path("all")).added, 0);
    assert_eq!(two.known(), ["a=apples", "b=bananas"]);
    let private = crate::rows::heads_of(&two.memory.connection, "default", "p").unwrap();
    assert_eq!(Vec::from_iter(private.iter().map(|it| it.branch.as_deref())), [Some("one")]);
    assert_eq!(two.memory.stints(true).unwrap().len(), 2);
    assert_eq!(two.memory.waiting().unwrap(), one.memory.waiting().unwrap());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn writing_loses_no_line_whether_or_not_it_can_be_read(
        value in "[a-z][ -~中\n\r]{0,20}",
        noise in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        let line = json!({"key": "k", "value": value}).to_string();
        let noise: Vec<_> = noise.into_iter().filter(|byte| !b"\r\n".contains(byte)).collect();
        let noise = [b"{?", &noise[..], b"\n"].concat();
        let first = Lines::parse(&[&noise, line.as_bytes()].concat());
        let written = first.write().unwrap();
        let second = Lines::parse(&written);
        prop_assert!(written.ends_with(&noise) && !second.is_untidy);
        prop_assert_eq!((second.histories.len(), second.unreadable.len()), (1, 1));
        prop_assert_eq!(second.write().unwrap(), written);
    }
}
