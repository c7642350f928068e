use std::{collections::BTreeSet, net::TcpListener};

use crate::*;

#[test]
fn uncommitted_changes_come_along_only_when_asked() {
    let world = world();
    world.agent(doing("cat a.txt > seen.txt"));
    world.sh("echo mine > a.txt");
    world
        .run("flowsmith run task")
        .exits(1)
        .says("uncommitted changes to a.txt")
        .says("--dirty include");
    world.run("flowsmith run task --dirty omit").exits(3);
    world.run("flowsmith run task --dirty include").exits(3);
    assert_eq!(
        [world.in_worktree("r1", "cat seen.txt"), world.in_worktree("r2", "cat seen.txt")],
        ["old", "mine"]
    );
    assert_eq!(world.sh("git status --porcelain"), " M a.txt");
    world.sh("flowsmith approve g2; flowsmith wait r2");
    assert_eq!(world.sh("git status --porcelain; cat a.txt seen.txt"), "mine\nmine");
}

#[test]
fn included_files_are_there_before_a_trusted_set_up_and_never_land() {
    let world = world();
    world.sh("mkdir -p apps/api; echo .env > .gitignore; echo A > .env; echo B > apps/api/.env
              printf '\\357\\273\\277.env\\r\\n\\r\\napps/api/.env\\r\\nmissing.env\\r\\n' > .worktreeinclude; git add -A");
    world.config("setup: cat .env apps/api/.env >> \"$ROOT/seen\"");
    world.run("flowsmith run task").exits(1).says("is not trusted yet").says("flowsmith trust");
    assert!(!world.root.join("seen").exists());

    world.run("flowsmith trust; flowsmith run task").exits(3).says("Warning").says("missing.env");
    assert_eq!(world.sh("cat ../seen"), "A\nB");
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(world.sh("git log --all --format=%H -- .env apps/api/.env"), "");

    world.config("setup: echo other");
    world.run("flowsmith run task").exits(1).says("has changed since you trusted it");
}

#[test]
fn a_failed_set_up_opens_a_gate_before_any_token_is_spent() {
    let world = world();
    world.config("setup: test -f \"$ROOT/ready\"");
    world.run("flowsmith trust; flowsmith run task").exits(3).says("The set-up of api failed");
    assert!(world.prompts().is_empty());
    world
        .run("touch ../ready; flowsmith answer g1 retry; flowsmith wait r1")
        .exits(3)
        .says("Review the work");
}

#[test]
fn nested_submodules_are_filled_and_a_broken_one_warns() {
    let world = world();
    world.sh(
        "git config --global protocol.file.allow always
         for name in inner outer gone; do git init -q ../$name; (cd ../$name; echo pinned > f; git add f; git commit -qm f); done
         (cd ../outer; git submodule -q add ../inner; git commit -qm inner)
         git submodule -q add ../outer; git submodule -q add ../gone; git submodule -q update --init --recursive; git commit -qm subs
         (cd ../inner; echo later > f; git commit -qam later)
         git submodule -q deinit gone; rm -rf ../gone .git/modules/gone",
    );
    let run = world.run("flowsmith run task --json").exits(3).json();
    assert_eq!(world.in_worktree("r1", "cat outer/inner/f"), "pinned");
    assert!(text(&run["warnings"][0]).contains("gone"), "{run}");
}

#[test]
fn each_project_starts_from_and_lands_on_its_own_base() {
    let world = world();
    world.sh("git branch -m trunk; git clone -q . ../web; cd ../web; git switch -qc master; git commit -q --allow-empty -m web");
    world.run("flowsmith run task --repo . --repo ../web").exits(3);
    world.sh("flowsmith approve g1; flowsmith wait r1");
    assert_eq!(
        world.sh("git show trunk:a.txt; cd ../web; git show master:a.txt trunk:a.txt"),
        "new\nnew\nold"
    );

    world.sh("git switch -qc feature; echo feature > f.txt; git add -A; git commit -qm feature; git switch -q trunk");
    world.agent(doing("cp f.txt seen.txt"));
    world.run("flowsmith run task --base feature").exits(3);
    world.sh("flowsmith approve g2; flowsmith wait r2");
    assert_eq!(
        world.sh("git show feature:seen.txt; git branch --show-current; ls"),
        "feature\ntrunk\na.txt"
    );
}

#[test]
fn workspaces_have_their_own_ports_across_a_restart() {
    let world = world();
    world.workflow("steps: [{id: hold, gate: {}}, {id: tell, run: 'echo $FLOWSMITH_PORT $FLOWSMITH_RUN >> \"$ROOT/told\"'}]");
    let start = || {
        world.run("flowsmith run -w flow --json").exits(3).json()["ports"][0].as_u64().unwrap()
            as u16
    };
    let mut ports = vec![start()];
    // Workspaces try ranges in order. If the bind fails, someone else is holding the port for us.
    let candidate = 20_000 + (ports[0] - 20_000 + 10) % 10_000;
    let _held = TcpListener::bind(("127.0.0.1", candidate + 3));
    ports.extend((1..10).map(|_| start()));
    assert!(!ports.contains(&candidate) && BTreeSet::from_iter(&ports).len() == 10, "{ports:?}");

    world.kill_daemon();
    world.sh("for n in $(seq 10); do flowsmith approve g$n; flowsmith wait r$n; done");
    let expected: Vec<_> = (1..).zip(ports).map(|(run, port)| format!("{port} r{run}")).collect();
    assert_eq!(world.sh("cat ../told"), expected.join("\n"));
}

#[test]
fn a_moved_repository_is_named_and_relinked() {
    let world = at_the_gate(checked_world());
    world.sh("flowsmith chat hello; git checkout -q a.txt; cd ..; mv api moved");
    let old = world.repo.to_str().unwrap();
    world.run("flowsmith chat -s s2 again").exits(1).says(old).says("flowsmith relink");
    world.run("flowsmith approve g1").exits(1).says(old).says("flowsmith relink");
    world.run("flowsmith status r1").exits(0).says(old);

    world.run("flowsmith relink api moved").exits(0).says("1 run and 1 session");
    world.sh("flowsmith approve g1; flowsmith wait r1; flowsmith chat -s s2 again");
    assert_eq!(world.sh("git -C moved show main:a.txt"), "new");
    let last = world.prompts().pop().unwrap();
    assert!(
        text(&last["cwd"]).ends_with("/moved") && text(&last["prompt"]).contains("hello"),
        "{last}"
    );
}

#[test]
fn siblings_with_chinese_names_keep_separate_state() {
    let world = checked_world();
    world.sh("git clone -q . ../项目; git clone -q . ../测试");
    world.run("cd ../项目; flowsmith run 加分页").exits(3).says("flowsmith/r1-加分页");
    world.run("cd ../测试; flowsmith run 加分页").exits(3);
    world.sh("flowsmith approve g2; flowsmith wait r2; flowsmith discard r1");
    assert_eq!(world.sh("cat ../项目/a.txt ../测试/a.txt"), "old\nnew");
}
