use std::{collections::BTreeMap, fs};

use flowsmith_host::{Env, Host};
use flowsmith_store::{Commit, Store};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::*;
use crate::{lines::Writer, record::Record};

struct Scene {
    folder: TempDir,
    runtime: Runtime,
}

impl Scene {
    fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        Self { folder: TempDir::new().unwrap(), runtime }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(name)
    }

    fn home(&self, name: &str) -> Home {
        let data = self.path(name);
        fs::create_dir_all(&data).unwrap();
        let git = Git::new(Host::new("test"), Env::default());
        Home { settings: data.clone(), data, git, runtime: self.runtime.handle().clone() }
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn export(&self) -> Vec<u8> {
        self.home("old").export(&self.path("export"), false).unwrap();
        fs::read(self.path("export")).unwrap()
    }

    /// A refusal must leave the home empty.
    fn import(&self, bytes: &[u8]) -> Result<Restored> {
        self.write("given", bytes);
        let _ = fs::remove_dir_all(self.path("new"));
        let import = Import { file: self.path("given"), ..Import::default() };
        self.home("new").import(&import).inspect_err(|_| {
            assert!(
                children(&self.path("new")).unwrap().iter().all(|it| it.ends_with("daemon.lock"))
            );
        })
    }

    fn with_events(self, events: &[&str]) -> Self {
        let mut store = Store::open(&self.home("old").data.join("flowsmith.db")).unwrap();
        let events = events.iter().map(|it| it.to_string()).collect();
        store.commit(&Commit { stream: "r1".into(), events, ..Commit::default() }).unwrap();
        self
    }
}

/// With a header and a checksum that is right.
fn sealed(records: &[Value]) -> Vec<u8> {
    let header = json!({"flowsmith_export": {
        "version": 1, "release": "0", "at": 0, "home": "/old", "settings": "/old", "secrets": false,
    }});
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    for record in [&header].into_iter().chain(records) {
        writer.put(&serde_json::from_str::<Record>(&record.to_string()).unwrap()).unwrap();
    }
    writer.end().unwrap();
    bytes
}

#[test]
fn events_and_files_come_back_byte_for_byte() {
    let events =
        [r#"{"b":1.50,"a":[ 18446744073709551616 ]}"#, "{broken", "7", "{\n}", "\"\u{0}项\""];
    let scene = Scene::new().with_events(&events);
    let files = BTreeMap::from([
        ("logs/r1/1.log", "项目".repeat(100_000).into_bytes()),
        ("artifacts/r1/a b.bin", (0..=255).cycle().take(600_000).collect()),
        ("new in a later release/empty", Vec::new()),
    ]);
    files.iter().for_each(|(name, bytes)| scene.write(&format!("old/{name}"), bytes));
    scene.write("old/remote.json", "secret");
    scene.write("old/index/a.db", "cache");
    let export = String::from_utf8(scene.export()).unwrap();
    assert!(
        export.contains(events[0]) && !export.contains("cache") && !export.contains("\"secret\"")
    );
    assert_eq!(export.matches("项").count(), 100_001);

    let saved_on_windows = format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"));
    scene.import(saved_on_windows.as_bytes()).unwrap();
    for (name, bytes) in files {
        assert!(fs::read(scene.path("new").join(name)).unwrap() == bytes, "{name}");
    }
    let store = Store::open(&scene.path("new/flowsmith.db")).unwrap();
    assert_eq!(store.replay("r1", 0, |all| Vec::from_iter(all.map(|it| it.1))).unwrap(), events);
}

#[test]
fn a_snapshot_has_what_came_before_its_moment_and_holds_up_no_later_commit() {
    let scene = Scene::new().with_events(&["1"]);
    let path = scene.path("old/flowsmith.db");
    let mut store = Store::open(&path).unwrap();
    let mut append = |after| {
        let events = vec!["next".into()];
        store.commit(&Commit { stream: "r1".into(), after, events, ..Commit::default() }).unwrap();
    };
    let snapshot = database::Snapshot::of(&path, database::Kind::Main).unwrap();
    append(1);
    let other = rusqlite::Connection::open(&path).unwrap();
    other.busy_timeout(std::time::Duration::ZERO).unwrap();
    assert!(snapshot.renew(|| Ok(other.execute_batch("BEGIN IMMEDIATE").is_err())).unwrap());
    append(2);
    let mut numbers = Vec::new();
    let note = |row: record::Row| {
        numbers.push(row.values["seq"].to_string());
        Ok(())
    };
    snapshot.rows(note).unwrap();
    assert_eq!(numbers, ["1", "2"]);
}

#[test]
fn nothing_is_written_outside_the_home() {
    let scene = Scene::new();
    let outside = scene.home("outside").data;
    let file = |path: &Path| json!({"file": {"root": "home", "path": path}});
    let folder = |path: &str| json!({"folder": {"root": "home", "path": path}});
    let link = |path: &str| json!({"link": {"root": "home", "path": path, "target": outside}});
    let work =
        |path: &str| json!({"repository": {"git_dir": "/r/.git", "refs": {}, "worktrees": [path]}});
    let database = json!({"database": {"path": "flowsmith.db", "format": 1}});
    for (records, why) in [
        (vec![file("../../../outside/a".as_ref())], "leaves its folder"),
        (vec![file(&outside.join("a"))], "leaves its folder"),
        (vec![file("".as_ref())], "leaves its folder"),
        (vec![link("logs")], "may not be a link"),
        (vec![folder("logs"), link("logs/r1")], "may not be a link"),
        (vec![folder("demo"), link("demo/l"), file("demo/l/a".as_ref())], "in no folder"),
        (vec![folder("demo"), link("demo/l"), file("demo/l".as_ref())], "there twice"),
        (vec![file("owner.token".as_ref())], "no part of an export"),
        (vec![work("../outside")], "leaves its folder"),
        (
            vec![
                folder("worktrees"),
                folder("worktrees/w"),
                link("worktrees/w/a"),
                work("worktrees/w/a"),
            ],
            "no worktree",
        ),
        (vec![database, json!({"row": {"table": "sqlite_schema", "values": {}}})], "no table"),
        (
            vec![json!({"database": {"path": "flowsmith.db", "format": 99}})],
            "from a newer Flowsmith",
        ),
        (vec![json!({"data": "a"})], "out of place"),
    ] {
        let error = scene.import(&sealed(&records)).unwrap_err();
        assert!(error.message.contains(why), "{records:?}: {error}");
    }
    assert!(children(&outside).unwrap().is_empty());
}

#[test]
fn an_import_that_was_cut_short_stops_the_daemon_and_is_taken_back_by_the_next() {
    let scene = Scene::new();
    scene.write("old/logs/r1/1.log", "whole");
    scene.export();
    scene.write("new/logs/r1/1.log", "half");
    scene.write("new/importing/placed.json", json!([scene.path("new/logs")]).to_string());
    let home = scene.home("new");
    require_no_half_import(&home.data).unwrap_err();
    home.import(&Import { file: scene.path("export"), ..Import::default() }).unwrap();
    require_no_half_import(&home.data).unwrap();
    assert_eq!(fs::read_to_string(scene.path("new/logs/r1/1.log")).unwrap(), "whole");
}

#[test]
fn settings_go_to_their_own_folder_and_replace_none() {
    let scene = Scene::new();
    for name in
        ["old/config.yaml", "old/workflows/a.yaml", "own/config.yaml", "own/workflows/b.yaml"]
    {
        scene.write(name, name);
    }
    scene.export();
    let home = Home { settings: scene.path("own"), ..scene.home("new") };
    let restored =
        home.import(&Import { file: scene.path("export"), ..Import::default() }).unwrap();
    let read = |name: &str| fs::read_to_string(scene.path("own").join(name)).unwrap();
    assert_eq!(
        ["config.yaml", "config.yaml.imported", "workflows/a.yaml", "workflows/b.yaml"].map(read),
        ["own/config.yaml", "old/config.yaml", "old/workflows/a.yaml", "own/workflows/b.yaml"]
    );
    assert_eq!(restored.notes.len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_cut_or_changed_byte_is_refused(at: prop::sample::Index, byte in 33..=255_u8, cuts: bool) {
        let scene = Scene::new();
        let mut bytes = sealed(&[
            json!({"file": {"root": "settings", "path": "config.yaml"}}),
            json!({"data": "agent: codex"}),
            json!({"database": {"path": "flowsmith.db", "format": 2}}),
            json!({"row": {"table": "facts", "values": {"key": "ids", "value": {"run": 1}}}}),
        ]);
        scene.import(&bytes).unwrap();
        let at = at.index(bytes.len() - 1);
        prop_assume!(bytes[at] != byte);
        if cuts { bytes.truncate(at) } else { bytes[at] = byte }
        prop_assert!(scene.import(&bytes).is_err());
    }
}
