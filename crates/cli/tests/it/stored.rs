//! Home folders of every stored format, made by `stored/make`.

mod formats;

use flowsmith_testkit::real::{Rig, isolated};

use crate::*;

const HOMES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/stored");

/// Compares two homes' databases, read by SQLite itself, and their other files.
const SAME: &str = r#"
import pathlib, sqlite3, sys
old, new = map(pathlib.Path, sys.argv[1:])
def rows(file, home):
    db = sqlite3.connect(file)
    names = [name for name, in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'") if not name.startswith("terms")]
    plain = lambda it: it.replace(str(home), "HOME") if isinstance(it, str) else it
    return {name: [list(map(plain, row)) for row in db.execute(f"SELECT * FROM {name}")] for name in names}
count = 0
for file in [old / "flowsmith.db", *old.glob("memory/*.db")]:
    before = rows(file, old)
    assert before == rows(new / file.relative_to(old), new), file
    count += sum(map(len, before.values()))
for top in "logs worktrees kept routing workflows artifacts meters appearance pets".split():
    for file in (old / top).rglob("*"):
        if file.is_file() and file.name != ".git":
            assert file.read_bytes() == (new / file.relative_to(old)).read_bytes(), file
print(count)
"#;

/// One after another: they have one path, so each daemon would sweep up the other's processes.
fn unpacked(rig: &Rig, number: u32) -> World {
    let mut world = World::in_rig(BINARY, rig);
    world.env.insert("FLOWSMITH_HOME".into(), rig.small_disk.join("stored").into());
    world.env.insert("ARCHIVE".into(), format!("{HOMES}/{number}.tar.gz").into());
    world.sh("rm -rf \"$FLOWSMITH_HOME\"; tar --no-same-owner -xzf \"$ARCHIVE\" -C /dev/shm");
    world
}

fn goes_on(world: &World, number: u32) {
    world.run("flowsmith wait r4").exits(3).says("work verified").says("approve g4");
    for (gate, run) in [("g2", "r2"), ("g4", "r4")] {
        world
            .run(&format!("flowsmith approve {gate}; flowsmith wait {run}"))
            .exits(0)
            .says("verified and merged");
    }
    for run in ["r1", "r3"] {
        world
            .run(&format!("flowsmith undo {run}; flowsmith logs {run}"))
            .exits(0)
            .says("FAIL users.sh");
        assert_eq!(world.in_worktree(run, "sh users.sh 3"), "grace");
    }
    assert_eq!(world.run("flowsmith chat -s s4 again --json").exits(0).json()["turn"], 2);
    if number >= 2 {
        world.sh("flowsmith workspace undo kept; flowsmith workspace restore shelved");
        assert_eq!(world.sh("cat \"$FLOWSMITH_HOME\"/worktrees/*/*/note.txt"), "kept\nshelved");
        assert_eq!(world.run("flowsmith sessions hello --json").json()[0]["chat"]["id"], "s4");
    }
    if number >= 3 {
        for (command, words) in [
            ("memory search migrations", "Run the migrations"),
            ("routing stats", "codex"),
            ("schedule list", "mine"),
            ("init --remove --dry-run", "settings"),
            ("sessions --outside", "hello"),
            ("credentials list", "API_TOKEN"),
            ("bot", "stored_bot"),
            ("remote show --json", "\"stored\""),
            ("appearance show", "dark"),
            ("pet list --json", "\"shown\":true"),
        ] {
            world
                .run(&format!("cd \"$FLOWSMITH_HOME/notes\"; flowsmith {command}"))
                .exits(0)
                .says(words);
        }
    }
}

#[test]
fn a_home_of_each_format_opens_and_its_work_goes_on() {
    isolated(|rig| formats::numbers().for_each(|number| goes_on(&unpacked(&rig, number), number)));
}

/// The oldest home is exported by this build. The later ones come with the export that their own build wrote.
#[test]
fn an_older_home_moves_through_an_export_with_every_record_and_link() {
    isolated(|rig| {
        for number in formats::numbers().filter(|number| *number != 2) {
            let mut world = unpacked(&rig, number);
            world.sh("test -e /dev/shm/export.jsonl || flowsmith export /dev/shm/export.jsonl");
            world.env.insert("FLOWSMITH_HOME".into(), world.home.clone().into());
            world.env.insert("SAME".into(), SAME.into());
            let imported =
                world.run("flowsmith import --from /dev/shm/export.jsonl --json").exits(0).json();
            assert_eq!(imported["notes"], json!([]));
            let rows = world.sh("python3 -c \"$SAME\" /dev/shm/stored \"$FLOWSMITH_HOME\"");
            assert_eq!(rows, imported["records"].to_string());
            world.sh("rm -r /dev/shm/stored /dev/shm/export.jsonl");
            goes_on(&world, number);
            assert!(!rig.small_disk.join("stored").exists());
        }
    });
}
