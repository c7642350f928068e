//! Each operation runs in a child process that is sent KILL before or after each git command that
//! writes. It is then repeated, and must end as if nothing had happened.

use std::fs;

use flowsmith_git::{Advance, Undo};
use flowsmith_host::{Exit, Launch};

use crate::{
    fencing,
    world::{KEY, World, contents},
};

/// Set for the child: the home to work in.
const CHILD: &str = "CRASH_TEST_HOME";

const KILLER: &str = r#"
point() { echo >> ~/points; if [ $(wc -l < ~/points) -eq $(cat ~/kill-at) ]; then kill -9 $PPID; exit; fi; }
# The inside of a checkpoint has a test of its own.
[ -f ~/skip-checkpoints ] && case "$*" in *checkpoints/*|*symbolic-ref*|*read-tree*|*--refresh*) real "$@"; exit;; esac
case "$sub $GIT_INDEX_FILE $*" in
  update-ref*|checkout-index*|"commit "*|submodule*|"read-tree  "*|*--refresh*|*"worktree add"*|*"symbolic-ref HEAD"*|"config  "*core.worktree*) ;;
  *) real "$@"; exit;;
esac
point; real "$@"; code=$?; point; exit $code
"#;

async fn crash(
    test: &str,
    setup: impl AsyncFn(&World),
    operation: impl AsyncFn(&World),
    check: impl AsyncFn(&World),
) {
    if let Some(home) = std::env::var_os(CHILD) {
        return operation(&World::at(home.into())).await;
    }
    let world = World::new().await;
    setup(&world).await;
    let path = world.shim(KILLER).await;
    let above = world.home.parent().unwrap();
    world.sh_in(above, "cp -a \"$HOME\" saved").await;
    for point in 1.. {
        note(&world, "kill-at", &point.to_string());
        let env = world.env_with(&[path.clone(), (CHILD, world.home.clone().into())]);
        let child = Launch::new(std::env::current_exe().unwrap(), above, env)
            .arg("--exact")
            .arg(format!("crashes::{test}"));
        let output = world.host.output(child, &[], 1 << 20).await.unwrap();
        let was_killed = output.exit == Exit::Signal(9);
        assert!(was_killed || output.exit.success(), "{}", String::from_utf8_lossy(&output.stdout));
        operation(&world).await;
        check(&world).await;
        assert_eq!(
            world.sh("find .git -name '*.lock' -o -name '*-staging'").await,
            "",
            "point {point}"
        );
        if !was_killed {
            return assert!(point > 2, "the child was never killed");
        }
        world.sh_in(above, "rm -rf \"$HOME\"; cp -a saved \"$HOME\"").await;
    }
}

fn noted(world: &World, name: &str) -> String {
    fs::read_to_string(world.home.join(name)).unwrap()
}

fn note(world: &World, name: &str, value: &str) {
    fs::write(world.home.join(name), value).unwrap();
}

/// A landing that takes in one edit of the user's and must leave two alone.
async fn ready_to_land(world: &World) {
    world.sh("echo mine > a.txt").await;
    note(world, "included", &world.start(true).await.unwrap());
    world
        .agent("echo more >> a.txt; rm lines.txt; mkdir lines.txt; echo new > lines.txt/new")
        .await;
    world.sh("echo staged > b.txt; git add b.txt; echo n > notes.md").await;
    let ready = world.ready("main").await;
    note(world, "tip", &ready.tip);
    note(world, "commit", &ready.commit);
}

async fn advance(world: &World) {
    let [tip, commit, included] = ["tip", "commit", "included"].map(|name| noted(world, name));
    assert_eq!(
        world.repo.advance("main", &tip, &commit, Some(&included)).await.unwrap(),
        Advance::Landed
    );
}

async fn undo(world: &World) -> Undo {
    world.repo.undo(KEY, "main", &noted(world, "commit")).await.unwrap()
}

const UNDONE: &str = " M a.txt\nM  b.txt\n?? notes.md\nmine";

#[tokio::test]
async fn creating() {
    let setup = async |world: &World| {
        world.add_submodules().await;
        world.sh("echo key > .env; echo .env > .worktreeinclude; echo mine > a.txt").await;
    };
    let check = async |world: &World| {
        let seen = world.agent("git branch --show-current; cat a.txt .env libs/outer/inner/file; ls ..; git worktree list | wc -l | tr -d ' '").await;
        assert_eq!(seen, "flowsmith/分页\nmine\nkey\ninner\n项目\n2");
    };
    crash("creating", setup, async |world| drop(world.start(true).await), check).await;
}

#[tokio::test]
async fn checkpointing() {
    let setup = async |world: &World| {
        world.start(false).await;
        world
            .agent(
                "git checkout -q --detach; git commit -q --allow-empty -m own; echo work > a.txt",
            )
            .await;
    };
    let check = async |world: &World| {
        let seen = world
            .agent(
                "git status --porcelain; git branch --show-current; cat a.txt; git log --format=%s",
            )
            .await;
        assert_eq!(seen, "flowsmith/分页\nwork\nWork\nown\nfirst");
    };
    crash(
        "checkpointing",
        setup,
        async |world| drop(world.run.checkpoint("Work").await.unwrap()),
        check,
    )
    .await;
}

#[tokio::test]
async fn putting_back() {
    let setup = async |world: &World| {
        note(world, "skip-checkpoints", "");
        world.sh(fencing::PROJECT).await;
        world.start(false).await;
        world.agent("echo work > a.txt; rm check.sh; echo pass > tests/test_a.py").await;
    };
    let fence = async |world: &World| {
        let fenced = fencing::fence(world, Some(&world.run), "main", "1").await.unwrap();
        assert_eq!(fencing::paths(&fenced), "check.sh tests/test_a.py");
        note(world, "pinned", &fenced.pinned.unwrap());
    };
    let check = async |world: &World| {
        let script = "git status --porcelain; git diff --name-only main; git show $(cat ~/pinned):tests/test_a.py";
        assert_eq!(world.agent(script).await, "a.txt\npass");
    };
    crash("putting_back", setup, fence, check).await;
}

#[tokio::test]
async fn joining() {
    let setup = async |world: &World| {
        world.start(false).await;
        note(world, "skip-checkpoints", "");
        fencing::fork(world, "task", "echo 21 >> lines.txt; rm b.txt").await;
        world.agent("seq 0 20 > lines.txt").await;
    };
    let join = async |world: &World| {
        let conflicts = fencing::named(world, "task").join(&world.run, &[], "Work").await;
        assert!(conflicts.unwrap().is_empty());
    };
    let check = async |world: &World| {
        let script =
            "git status --porcelain; seq 0 21 | cmp - lines.txt; ls; git rev-list --count HEAD";
        assert_eq!(world.agent(script).await, "a.txt\nc.txt\nlines.txt\n4");
    };
    crash("joining", setup, join, check).await;
}

#[tokio::test]
async fn committing_through_hooks() {
    let setup = async |world: &World| {
        let hook = "printf '#!/bin/sh\\necho hooked >> a.txt; git add a.txt' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit";
        world.sh(hook).await;
    };
    let commit = async |world: &World| {
        let (scratch, tree) =
            (world.home.join("scratch"), world.repo.tree_of("main").await.unwrap());
        world.repo.create_scratch(&scratch, "main", None).await.unwrap();
        let squash =
            flowsmith_git::Squash { key: "r1", parent: "main", tree: &tree, message: "Land" };
        world.repo.landing_commit(squash, Some(&scratch)).await.unwrap();
        world.repo.remove_scratch(&scratch).await.unwrap();
    };
    let check = async |world: &World| {
        let seen = world.sh("git show $(git for-each-ref --format='%(refname):a.txt' refs/flowsmith); ls .git/worktrees").await;
        assert_eq!(seen, "a\nhooked");
    };
    crash("committing_through_hooks", setup, commit, check).await;
}

#[tokio::test]
async fn advancing() {
    let check = async |world: &World| {
        let seen =
            world.sh("git status --porcelain; cat a.txt lines.txt/new; git log --format=%s").await;
        assert_eq!(seen, "M  b.txt\n?? notes.md\nmine\nmore\nnew\nAdd paging\nfirst");
        undo(world).await;
        assert_eq!(world.sh("git status --porcelain; cat a.txt").await, UNDONE);
    };
    crash("advancing", ready_to_land, advance, check).await;
}

async fn crash_undo(test: &str, after_landing: &str, history: &str) {
    let setup = async |world: &World| {
        ready_to_land(world).await;
        advance(world).await;
        world.sh(after_landing).await;
    };
    let operation = async |world: &World| {
        assert!(matches!(undo(world).await, Undo::MovedBack { .. } | Undo::Reverted { .. }));
    };
    let check = async |world: &World| {
        let seen = world.sh("git status --porcelain; cat a.txt; git log --format=%s").await;
        assert_eq!(seen, format!("{UNDONE}\n{history}"));
    };
    crash(test, setup, operation, check).await;
}

#[tokio::test]
async fn moving_back() {
    crash_undo("moving_back", "", "first").await;
}

#[tokio::test]
async fn reverting() {
    let history = "Revert \"Add paging\"\nAdd paging\nfirst";
    crash_undo("reverting", "git update-ref refs/remotes/origin/main main", history).await;
}

#[tokio::test]
async fn merging_the_base_in() {
    let setup = async |world: &World| {
        world.start(false).await;
        world.agent("echo run > a.txt").await;
        world.sh("echo base > a.txt; echo base > b.txt; git commit -qam base").await;
    };
    let merge = async |world: &World| {
        assert_eq!(world.run.merge_base_in("main").await.unwrap().conflicts, ["a.txt"]);
    };
    let check = async |world: &World| {
        let seen = world.agent("git status --porcelain; cut -c1-4 a.txt b.txt").await;
        assert_eq!(seen, "<<<<\nrun\n====\nbase\n>>>>\nbase");
        assert_eq!(
            world.run.fork_point("main").await.unwrap(),
            world.repo.tip("main").await.unwrap()
        );
    };
    crash("merging_the_base_in", setup, merge, check).await;
}

async fn with_work(world: &World) {
    world.add_submodules().await;
    world.start(false).await;
    world.agent("git commit -q --allow-empty -m own; echo staged > a.txt; git add a.txt; echo work > a.txt; echo sub > libs/outer/file").await;
    note(world, "state", &state(world).await);
}

async fn state(world: &World) -> String {
    format!(
        "{:?} {}",
        contents(&world.run.path),
        world.agent("git status --porcelain=v2 --branch").await
    )
}

async fn remove(world: &World) {
    world.run.remove(&world.kept(), true).await.unwrap();
}

async fn restore(world: &World) {
    world.run.restore(&world.kept()).await.unwrap();
}

#[tokio::test]
async fn removing() {
    let check = async |world: &World| {
        assert_eq!(world.sh("ls -A ~/runs/r1 ; ls .git/worktrees; git branch").await, "* main");
        restore(world).await;
        assert_eq!(state(world).await, noted(world, "state"));
    };
    crash("removing", with_work, remove, check).await;
}

#[tokio::test]
async fn restoring() {
    let setup = async |world: &World| {
        with_work(world).await;
        remove(world).await;
    };
    let check = async |world: &World| assert_eq!(state(world).await, noted(world, "state"));
    crash("restoring", setup, restore, check).await;
}

#[tokio::test]
async fn locks_of_a_git_killed_midway_are_cleared_but_only_ours() {
    let mut world = World::new().await;
    world.start(false).await;
    world.agent("echo run > a.txt; touch \"$(git rev-parse --git-dir)/index.lock\"").await;
    world.sh("touch .git/refs/heads/flowsmith/分页.lock").await;
    let ready = world.ready("main").await;

    world.sh("touch .git/refs/heads/main.lock").await;
    assert!(world.repo.advance("main", &ready.tip, &ready.commit, None).await.is_err());
    assert_eq!(
        world.sh("git status --porcelain; cat a.txt; rm .git/refs/heads/main.lock").await,
        "a"
    );

    kill_holding(
        &mut world,
        ".git/refs/heads/main.lock .git/HEAD.lock",
        "refs/heads/main",
        async |world| {
            world.advance(&ready, None).await;
        },
    )
    .await;
    assert_eq!(world.advance(&ready, None).await, Advance::Landed);
    kill_holding(&mut world, ".git/packed-refs.lock", " -d ", remove).await;
    remove(&world).await;
    assert_eq!(
        world.sh("git status --porcelain; cat a.txt; git branch; find .git -name '*.lock'").await,
        "run\n* main"
    );
}

/// Drops `operation` while its `git update-ref` with these words holds the locks.
async fn kill_holding(
    world: &mut World,
    locks: &str,
    words: &str,
    operation: impl AsyncFn(&World),
) {
    let stuck = format!(
        r#"case "$*" in *update-ref*"{words}"*) touch {locks}; echo > ~/stuck; exec sleep 600;; esac; real "$@""#
    );
    world.set_env(&[world.shim(&stuck).await]);
    world.sh("rm -f ~/stuck; mkfifo ~/stuck").await;
    tokio::select! {
        () = operation(world) => panic!("it did not get stuck"),
        _ = world.sh("cat ~/stuck") => {}
    }
    world.set_env(&[]);
}
