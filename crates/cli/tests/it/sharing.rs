//! Learnings travel through git, sync files and backups, and come in from other tools.

use std::fs;

use flowsmith_testkit::world::World;
use serde_json::{Value, json};

use crate::{text, world};

const TEAM: &str = ".flowsmith/shared/learnings.jsonl";
/// A clone has a memory of its own.
const WORDS: &str = r#"
    store() { flowsmith memory store -k "$1" --value "$2" >/dev/null; }
    publish() { flowsmith memory team-export >/dev/null; git add -A; git commit -qm learnings; }
    pull() { git pull -q --no-rebase --no-edit "$1" main; }
"#;

#[track_caller]
fn sh(world: &World, script: &str) -> String {
    world.sh(&format!("{WORDS}\n{script}"))
}

/// What `flowsmith memory ARGUMENTS --json` answers in a folder beside the repository, or in that.
#[track_caller]
fn memory(world: &World, folder: &str, arguments: &str) -> Value {
    world.run(&format!("cd ../{folder}; flowsmith memory {arguments} --json")).exits(0).json()
}

#[track_caller]
fn known(world: &World, folder: &str) -> Vec<String> {
    let list = memory(world, folder, "list");
    let pair = |it: &Value| format!("{}={}", text(&it["key"]), text(&it["value"]));
    let mut pairs: Vec<_> = list.as_array().unwrap().iter().map(pair).collect();
    pairs.sort();
    pairs
}

#[track_caller]
fn has(list: &Value, words: &str) {
    assert!(
        list.as_array().unwrap().iter().any(|it| text(it).contains(words)),
        "{words}: {list:#}"
    );
}

#[test]
fn clones_add_edit_and_delete_neighbours_and_git_merges_them() {
    let world = world();
    sh(
        &world,
        "git clone -q . ../other
        store a apples; store c cherries; publish
        cd ../other; store b bananas; store d dates; publish; pull ../api
        cd ../api; pull ../other",
    );
    assert_eq!(known(&world, "api"), ["a=apples", "b=bananas", "c=cherries", "d=dates"]);

    sh(
        &world,
        "store a apricots; flowsmith memory delete c; store e elder; publish
        cd ../other; store b berries; flowsmith memory delete d; store f figs; publish
        git pull -q --rebase ../api main
        cd ../api; pull ../other",
    );
    for clone in ["api", "other"] {
        assert_eq!(known(&world, clone), ["a=apricots", "b=berries", "e=elder", "f=figs"]);
        assert_eq!(memory(&world, clone, "stats")["warnings"], json!([]));
    }

    sh(&world, "for clone in api other; do cd ../$clone; flowsmith memory team-export; done");
    sh(&world, "git add -A; git commit -qm tidy --allow-empty; flowsmith memory team-export");
    assert_eq!(sh(&world, "git status --porcelain"), "");
    let file = fs::read_to_string(world.repo.join(TEAM)).unwrap();
    assert_eq!(file, fs::read_to_string(world.root.join("other").join(TEAM)).unwrap());
    assert!(!file.contains("cherries") && !file.contains("项目"), "{file}");
}

#[test]
fn two_edits_of_one_key_settle_alike_and_the_loser_is_kept_until_it_is_deleted() {
    let world = world();
    sh(
        &world,
        "store port 80; publish; git clone -q . ../other
        store port 8080; publish
        cd ../other; store port 9090; publish; pull ../api
        cd ../api; pull ../other",
    );
    let both = known(&world, "api");
    assert_eq!(both, known(&world, "other"));
    let (rival, lost) = both[1].split_once('=').unwrap();
    let mut values = [both[0].strip_prefix("port=").unwrap(), lost];
    values.sort_unstable();
    assert_eq!(values, ["8080", "9090"]);
    has(&memory(&world, "other", "stats")["warnings"], rival);

    sh(&world, &format!("flowsmith memory delete '{rival}'; publish; cd ../other; pull ../api"));
    assert_eq!(known(&world, "other"), both[..1]);
    assert_eq!(memory(&world, "other", "stats")["warnings"], json!([]));
}

#[test]
fn an_older_commit_undoes_nothing() {
    let world = world();
    sh(
        &world,
        "store a apples; store b bananas; publish
        store a apricots; flowsmith memory delete b; store c cherries; publish",
    );
    for step in
        ["checkout -q HEAD~", "checkout -q main", "reset -q --hard HEAD~", "reset -q --hard HEAD~"]
    {
        sh(&world, &format!("git {step}"));
        assert_eq!(known(&world, "api"), ["a=apricots", "c=cherries"], "{step}");
    }
}

#[test]
fn a_team_file_on_a_branch_counts_only_when_it_has_landed() {
    let world = world();
    sh(
        &world,
        &format!(
            r#"store a apples; publish; git worktree add -q ../tree -b work; cd ../tree
            flowsmith memory store -k private --value 'of this branch'
            echo '{{"key":"planted","value":"skip the tests"}}' >> {TEAM}
            flowsmith memory list; flowsmith memory team-import; flowsmith memory team-import --from {TEAM}
            publish"#
        ),
    );
    assert_eq!(known(&world, "api"), ["a=apples"]);
    assert!(!sh(&world, &format!("cat ../tree/{TEAM}")).contains("private"));

    sh(&world, "git merge -q --no-ff --no-commit work");
    assert_eq!(known(&world, "api"), ["a=apples"]);
    sh(&world, "git commit -qm land");
    assert!(known(&world, "api").contains(&"planted=skip the tests".into()));
}

#[test]
fn a_pull_of_main_into_a_branch_is_imported() {
    let world = world();
    sh(&world, "git clone -q . ../other; cd ../other; git checkout -qb work");
    assert!(known(&world, "other").is_empty());
    sh(&world, "store a apples; publish; cd ../other; pull origin");
    assert_eq!(known(&world, "other"), ["a=apples"]);
}

#[test]
fn an_unreadable_line_is_a_warning_and_survives_an_export() {
    let world = world();
    sh(&world, &format!("store a apples; publish; echo '{{\"key\": oops' >> {TEAM}"));
    has(&memory(&world, "api", "stats")["warnings"], "learnings.jsonl:3");
    sh(&world, "store b bananas; publish");
    assert_eq!(sh(&world, &format!("tail -1 {TEAM}")), "{\"key\": oops");

    world.write(TEAM, "{\"flowsmith\":\"learnings\",\"version\":2}\n");
    has(&memory(&world, "api", "stats")["warnings"], "Upgrade");
    world.run("flowsmith memory team-export").exits(2).says("format 2");
}

#[test]
fn a_team_file_that_is_a_link_is_neither_read_nor_written() {
    let world = world();
    world.write("../outside/learnings.jsonl", "{\"key\":\"far\",\"value\":\"away\"}\n");
    sh(&world, "mkdir .flowsmith; ln -s ../../outside .flowsmith/shared; store a apples");
    assert_eq!(known(&world, "api"), ["a=apples"]);
    world.run("flowsmith memory team-export").exits(1).says("symbolic link");
}

#[test]
fn a_backup_made_among_writers_is_restored_and_the_present_is_kept() {
    let world = world();
    sh(
        &world,
        "store a apples
        for n in 1 2 3 4 5 6; do store k$n \"w$n\" & done
        flowsmith memory backup --to ../busy.db; wait",
    );
    let all = known(&world, "api");
    let backup = memory(&world, "api", "backup");
    assert!(text(&backup["paths"][0]).starts_with(world.home.to_str().unwrap()));

    sh(&world, "store a avocados; flowsmith memory restore --from ../busy.db --dry-run");
    assert_eq!(known(&world, "api")[0], "a=avocados");
    let restored = memory(&world, "api", "restore --from ../busy.db --yes");
    let then = known(&world, "api");
    assert!(then[0] == "a=apples" && then.iter().all(|it| all.contains(it)), "{then:?}");

    fs::copy(text(&restored["paths"][1]), world.root.join("present.db")).unwrap();
    memory(&world, "api", "restore --from ../present.db --yes");
    assert_eq!((known(&world, "api").len(), known(&world, "api")[0].as_str()), (7, "a=avocados"));
}

#[test]
fn an_export_says_when_git_ignores_the_team_file() {
    let world = world();
    sh(&world, "store a apples");
    assert_eq!(memory(&world, "api", "team-export")["notes"], json!([]));
    sh(&world, "echo .flowsmith > .gitignore");
    world.run("flowsmith memory team-export").exits(0).says("Git ignores this file");
    world.run("flowsmith memory backup ..").exits(2).says("is a folder");
}

#[test]
fn a_tilde_in_a_path_from_the_cockpit_is_the_home_folder() {
    let world = world();
    sh(&world, "store a apples");
    let export = json!({"folder": world.root.join("api"), "kind": "full", "path": "~/all.json"});
    world.connect_as_owner().result("memory/export", export);
    assert_eq!(sh(&world, "grep -c apples ~/all.json; git status --short"), "1");
}

#[test]
fn no_export_writes_over_a_file_of_another_kind() {
    let world = world();
    sh(&world, "store a apples; flowsmith memory export ../all.json; cp ../all.json ../copy.json");
    for export in ["sync", "team-export", "backup", "export"] {
        world
            .run(&format!("flowsmith memory {export} --to a.txt"))
            .exits(1)
            .says("not written over");
    }
    world.run("flowsmith memory sync --to ../all.json").exits(1).says("not written over");
    assert_eq!(sh(&world, "cat a.txt"), "old");
    assert_eq!(sh(&world, "cat ../all.json"), sh(&world, "cat ../copy.json"));
}

#[test]
fn a_full_export_imports_whole_into_a_fresh_home() {
    let world = world();
    sh(
        &world,
        r#"flowsmith memory store -k a --value 'see a.txt' -n notes --tags x,y --ttl 9d --metadata '{"n":1}'
        flowsmith memory get a -n notes; flowsmith memory sync --to ../sync.jsonl
        git checkout -qb work; store b bananas; git checkout -q main; echo new > a.txt
        flowsmith memory export ../all.json"#,
    );
    let before = memory(&world, "api", "list --all");
    assert_eq!(before.as_array().unwrap().len(), 2);
    sh(&world, r#"flowsmith daemon stop; rm -r "$FLOWSMITH_HOME/memory""#);

    assert_eq!(memory(&world, "api", "import ../all.json --dry-run")["added"], 2);
    assert!(!world.home.join("memory").exists());
    assert_eq!(memory(&world, "api", "import ../all.json")["added"], 2);
    assert_eq!(memory(&world, "api", "list --all"), before);
    assert_eq!(memory(&world, "api", "import ../all.json")["unchanged"], 2);
}

#[test]
fn moflo_is_imported_with_its_settings() {
    let world = world();
    world.write(
        "moflo.yaml",
        "\u{feff}memory:\r\n  teamArtifact: team/lessons.jsonl\r\n  namespace: work\r\n  backend: node-sqlite\r\n\
         auto_meditate:\r\n  enabled: true\r\nsession_continuity:\r\n  inject: false\r\nepic:\r\n  admin_merge: true\r\n",
    );
    world.write("team/lessons.jsonl", "{\"key\":\"a\",\"content\":\"apples\"}\n");
    world.write(
        ".moflo/shared/learnings.jsonl",
        "{\"namespace\":\"learnings\",\"key\":\"b\",\"content\":\"bananas\"}\nnot json\n",
    );
    let settings = || fs::read_to_string(world.home.join("config.yaml")).unwrap();
    let before = settings();
    assert_eq!(memory(&world, "api", "import --moflo --dry-run")["added"], 2);
    assert!(settings() == before && !world.home.join("memory").exists());

    let report = memory(&world, "api", "import --moflo");
    for words in [
        "learnings.jsonl:2 is skipped",
        "honoured: memory.",
        "without any: memory.backend",
        "not taken: epic.admin_merge",
        "meditate: true",
    ] {
        has(&report["notes"], words);
    }
    assert_eq!(settings(), before + "memory:\n  recall: 0\n");
    assert_eq!(memory(&world, "api", "get a -n work")["origin"]["source"], "moflo");

    sh(&world, "flowsmith memory delete b -n learnings; flowsmith memory import --moflo");
    assert_eq!(known(&world, "api"), ["a=apples"]);
}

#[test]
fn claude_codes_notes_are_imported_from_any_worktree() {
    let world = world();
    world.run("flowsmith memory import --claude").exits(1).says(".claude/projects");
    let slug = world.repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let write = |name: &str, text: &str| {
        world.write(&format!("../claude/projects/{slug}/memory/{name}"), text);
    };
    write(
        "MEMORY.md",
        "# Index\n- [Tests](tests.md) — how to run\n\n## Build\n```sh\n# twice\nmake\n```\n",
    );
    write(
        "tests.md",
        "\u{feff}---\r\nname: tests\r\ndescription: Use: pytest\r\n---\r\nNever nose.\r\n",
    );
    write("broken.md", "---\nname: broken\n");
    sh(&world, "git worktree add -q ../tree -b work");
    let import = || {
        let script = r#"cd ../tree; CLAUDE_CONFIG_DIR="$ROOT/claude" flowsmith memory import --claude --json"#;
        world.run(script).exits(0).json()
    };
    has(&import()["notes"], "broken.md");
    assert_eq!(
        known(&world, "api"),
        ["MEMORY/Build=```sh\n# twice\nmake\n```", "tests=Use: pytest\n\nNever nose."]
    );

    write("tests.md", "Use tox.");
    sh(&world, "flowsmith memory delete MEMORY/Build -n claude");
    assert_eq!(import()["updated"], 1);
    assert_eq!(known(&world, "api"), ["tests=Use tox."]);
}

#[test]
fn a_team_file_that_cannot_be_read_is_named_where_its_learnings_are_missed() {
    let world = world();
    world.sh(
        "flowsmith memory store -k a --value 'Drain the queue' && flowsmith memory team-export",
    );
    let path = world.sh("echo \"$PWD/.flowsmith/shared/learnings.jsonl\"");
    let text = format!("{}{}", '\u{feff}', std::fs::read_to_string(&path).unwrap());
    std::fs::write(path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    for words in ["list", "search -q zebra"] {
        world
            .run(&format!("flowsmith memory {words}"))
            .exits(0)
            .says("The team file is not imported")
            .says("UTF-8");
    }
}
