//! The commands for what the cockpit does: workspaces, questions at a gate, and the lists of workflows and chats.

use crate::*;

fn workspace(world: &World, words: &str) -> Value {
    world.run(&format!("flowsmith workspace {words} --json")).exits(0).json()
}

#[test]
fn a_chat_in_a_workspace_is_found_discarded_brought_back_and_merged() {
    let world = checked_world();
    world.run("flowsmith workspace").exits(0).says("No workspaces yet");
    let made = workspace(&world, "create --name '分页 work'");
    let file = std::path::Path::new(text(&made["projects"][0]["path"])).join("a.txt");
    let content = || std::fs::read_to_string(&file).unwrap();
    world.sh("cd /; flowsmith chat --workspace '分页 work' 'add paging'");
    assert_eq!((content(), world.sh("cat a.txt")), ("new\n".into(), "old".into()));
    world.run("flowsmith sessions paging --workspace w1").exits(0).says("s1").says("add paging");
    assert_eq!(world.run("flowsmith sessions absent --json").json(), json!([]));

    let discarded = world.run("flowsmith workspace discard w1").exits(0);
    discarded
        .says("Discarded the changes to 1 file of api:\n    M  a.txt")
        .says("workspace undo w1");
    world.run("flowsmith workspace diff w1").exits(0).says("w1 has no changes.");
    assert_eq!(workspace(&world, "diff w1"), json!({"workspace": "w1", "diff": ""}));
    assert_eq!(content(), "old\n");
    world.run("flowsmith workspace discard w1").exits(1).says("has no changes");
    world
        .run("flowsmith workspace undo w1")
        .exits(0)
        .says("Brought back the changes to 1 file of api");
    assert_eq!(workspace(&world, "archive w1")["archived"], true);
    assert!(!file.exists());
    world.run("flowsmith workspace update w1").exits(1).says("flowsmith workspace restore w1");
    world.run("flowsmith workspace diff w1").exits(1).says("flowsmith workspace restore w1");
    world.run("flowsmith workspace open ../nope").exits(2).says("make the folder first");
    workspace(&world, "restore w1");
    world.sh("echo b > b.txt; git add b.txt; git commit -qm second");
    world.run("flowsmith workspace diff w1 --stat").exits(0).says("1 commit behind");
    world.run("flowsmith workspace update w1").exits(0).says("api took 1 commit from its base.");
    assert!(file.with_file_name("b.txt").exists());

    world.run("flowsmith workspace merge w1 -m 'Add paging'").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(world.sh("cat a.txt; git log -1 --format=%s"), "new\nAdd paging");
}

#[test]
fn a_workspaces_diff_makes_the_same_files_and_can_be_narrowed() {
    let world = world();
    world.sh("seq 50 > long; echo x > gone; seq 9 > same; git add -A; git commit -qm more; git clone -q . ../web");
    let made = workspace(&world, "create");
    std::os::unix::fs::symlink(text(&made["folder"]), world.root.join("tree")).unwrap();
    world.sh("cd ../tree; mkdir src; mv long 'src/a b'; echo 51 >> 'src/a b'; mv same src/same; rm gone; printf new > a.txt");
    world.write("../tree/图 \"x\"\n+++ y", "added\n");
    world.sh("flowsmith workspace diff w1 | git apply; git add -A; git -C ../tree add -A");
    assert_eq!(world.sh("git write-tree"), world.sh("git -C ../tree write-tree"));

    let narrowed = workspace(&world, "diff w1 ./src/ --stat");
    assert_eq!([&narrowed[0]["file_count"], &narrowed[0]["added"]], [2, 1]);
    world.run("flowsmith workspace diff w1 sr").exits(2).says("no change to sr").says("--stat");
    world.sh("printf '\\0' > ../tree/bin; flowsmith workspace add w1 ../web");
    let diff = world.run("flowsmith workspace diff w1 bin").exits(0);
    diff.says("Binary files /dev/null and b/api/bin differ");
    assert_eq!(world.sh("flowsmith workspace diff w1 --project web"), "");

    let plain = world.sh("mkdir ../plain; flowsmith workspace open ../plain 2>&1");
    assert!(plain.contains("chat --workspace w2") && !plain.contains("workspace merge"), "{plain}");
    let refused = world.run("flowsmith workspace diff w2 --json").exits(1).json();
    assert!(text(&refused["error"]["message"]).contains("not in a git repository"));
}

#[test]
fn a_workspace_is_named_by_its_id_or_by_a_name_that_only_it_has() {
    let world = checked_world();
    world.sh("git clone -q . ../web");
    workspace(&world, "create --name one");
    assert_eq!(workspace(&world, "add one ../web")["projects"][1]["name"], "web");
    assert_eq!(workspace(&world, "open --name two")["folder"], json!(world.repo));
    assert_eq!(workspace(&world, "pin two")["pinned"], true);
    assert_eq!(workspace(&world, "unpin W2")["pinned"], false);
    workspace(&world, "rename two one");
    world.run("flowsmith workspace pin one").exits(2).says("several workspaces").says("w2");
    world.run("flowsmith chat --workspace w9 hi").exits(1).says("there is no workspace w9");
    world.run("flowsmith workspace discard w1 --project x").exits(2).says("api, web");
    world.run("flowsmith workspace list").says("in place").says("api, web");

    let run = world.run("cd /; flowsmith run --workspace w1 task --detach --json").exits(0).json();
    assert_eq!(run["projects"].as_array().unwrap().len(), 2);
    world.run("flowsmith wait r1").exits(3);
    world.run("mv ../web ../site; flowsmith relink ../web ../site").says("1 workspace, 1 run");
}

#[test]
fn ask_prints_the_answer_and_leaves_the_gate_open() {
    let world = at_the_gate(checked_world());
    world.agent(json!([{"when": "Why new?", "do": [{"say": "The check wants it."}]}]));
    assert_eq!(world.sh("flowsmith ask g1 'Why new?'"), "The check wants it.");
    assert_eq!(world.status("r1")["gates"][0]["id"], "g1");
    world.run("flowsmith ask g9 why").exits(1).says("g9");
}

#[test]
fn workflows_lists_the_shipped_ones_and_marks_a_broken_one() {
    let world = world();
    world.workflow("steps: 7");
    let listed = world.sh("flowsmith workflows");
    let row = |name| listed.lines().find(|row| row.starts_with(name)).unwrap_or_default();
    assert!(row("default ").contains("built-in") && row("flow ").contains("invalid"), "{listed}");
}
