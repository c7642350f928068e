//! Holds the stored homes to the code: each version of each store must be in one of them.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use flowsmith_store::{Condition, Store, examine};

use super::*;

/// The source file that has a store's version, and where a home has that store.
const STORES: &[(&str, &str)] = &[
    ("store/src/lib.rs", "stored/flowsmith.db"),
    ("daemon/src/schedules/book.rs", "the schedules"),
    ("daemon/src/workspaces/record.rs", "the workspaces"),
    ("memory/src/schema.rs", "stored/memory/*.db"),
    ("daemon/src/memory/place.rs", "stored/memory/places/*.json"),
    ("routing/src/file.rs", "stored/routing/*.json"),
    ("wiring/src/record.rs", "stored/wiring/*.json"),
    ("hooks/src/session.rs", "stored/outside/*.json"),
    ("credentials/src/store.rs", "stored/credentials.json"),
    ("bots/src/state.rs", "stored/bot-telegram.json"),
    ("link/src/file.rs", "stored/remote.json"),
    ("inventory/src/meters/shelf.rs", "stored/meters/built-in.json"),
    ("looks/src/lib.rs", "stored/appearance/appearance.json"),
    ("pets/src/shelf.rs", "stored/pets/pets.json"),
    ("archive/src/record.rs", "export.jsonl"),
];
/// Of another version, these are dropped and made again.
const DISPOSABLE: &str = "daemon/src/browsers.rs push/src/pusher.rs index/src/store.rs syntax/src/lib.rs \
    engine/src/session/mod.rs";
/// These are not in the home.
const ELSEWHERE: &str = "protocol/src/lib.rs actions/src/connector.rs inventory/src/bundle.rs web/src/export.rs \
    memory/src/share/whole.rs memory/src/share/lines.rs";

pub fn numbers() -> impl Iterator<Item = u32> {
    (1..).take_while(|number| Path::new(&format!("{HOMES}/{number}.tar.gz")).exists())
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|it| it.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// The value of a file's numeric `const VERSION` or `const FORMAT`, as it is written.
fn declared(source: &Path) -> Option<String> {
    fs::read_to_string(source).ok()?.lines().find_map(|line| {
        let (name, rest) = line.split_once("const ")?.1.split_once(": u")?;
        let value = rest.split_once(" = ")?.1.trim_end_matches(';');
        (name.ends_with("VERSION") || name.ends_with("FORMAT")).then(|| value.into())
    })
}

fn versions(unpacked: &Path, place: &str) -> Vec<u64> {
    let field = |text: &str, pointer: &str| {
        let first = serde_json::Deserializer::from_str(text).into_iter::<Value>().next()?;
        first.ok()?.pointer(pointer)?.as_u64()
    };
    let main = || Store::open_to_read(&unpacked.join("stored/flowsmith.db")).unwrap();
    match place {
        "the schedules" => {
            Vec::from_iter(main().fact("schedules").unwrap().and_then(|it| field(&it, "/format")))
        }
        "the workspaces" => main()
            .views("w", None)
            .unwrap()
            .iter()
            .filter_map(|it| field(&it.1, "/version"))
            .collect(),
        _ => {
            let place = unpacked.join(place);
            let ending = place.file_name().unwrap().to_str().unwrap().trim_start_matches('*');
            let fits = |it: &PathBuf| {
                it.parent() == place.parent() && it.to_str().unwrap().ends_with(ending)
            };
            let version =
                |file: PathBuf| match ending.ends_with(".db").then(|| examine(&file).unwrap()) {
                    Some(Condition::Sound(format)) => Some(format as u64),
                    Some(Condition::Damaged(why)) => panic!("{file:?}: {why}"),
                    None => {
                        let text = fs::read_to_string(file).unwrap();
                        field(&text, "/version").or(field(&text, "/flowsmith_export/version"))
                    }
                };
            files(place.parent().unwrap()).into_iter().filter(fits).filter_map(version).collect()
        }
    }
}

#[test]
fn each_version_of_each_store_is_in_a_stored_home() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let sources =
        fs::read_dir(crates).unwrap().flat_map(|it| files(&it.unwrap().path().join("src")));
    for source in sources.filter(|it| declared(it).is_some()) {
        let name = source.strip_prefix(crates).unwrap().to_str().unwrap();
        let mut known =
            STORES.iter().map(|it| it.0).chain(DISPOSABLE.split(' ')).chain(ELSEWHERE.split(' '));
        let is_known = name.starts_with("xtask/") || known.any(|it| it == name);
        assert!(
            is_known,
            "{name} has a version: add it to a list here and, if it is a store, to stored/make"
        );
    }

    let world = world();
    let unpack = |number| {
        let folder = world.root.join(format!("{number}"));
        fs::create_dir(&folder).unwrap();
        let mut tar = world.command("env");
        tar.args([
            "PATH=/usr/bin:/bin",
            "tar",
            "--no-same-owner",
            "-xzf",
            &format!("{HOMES}/{number}.tar.gz"),
        ]);
        assert!(tar.current_dir(&folder).status().unwrap().success());
        folder
    };
    let homes = Vec::from_iter(numbers().map(unpack));
    for (source, place) in STORES {
        let newest = match *source {
            "store/src/lib.rs" => flowsmith_store::FORMAT as u64,
            "memory/src/schema.rs" => flowsmith_memory::FORMAT as u64,
            _ => declared(&crates.join(source)).expect(source).parse().unwrap(),
        };
        let kept = BTreeSet::from_iter(homes.iter().flat_map(|home| versions(home, place)));
        assert_eq!(
            kept,
            (1..=newest).collect(),
            "the versions of {place}: add a home with stored/make"
        );
    }
}
