use flowsmith_git::{Error, Worktree};

use crate::world::{World, contents};

const STATE: &str =
    "git status --porcelain=v2 --branch --ignored; git ls-files --stage; git diff --cached";
const COLLECT: &str = "git reflog expire --expire=now --all; git gc -q --prune=now";

async fn round_trip(world: &World, script: &str) {
    world.agent(script).await;
    let before = (contents(&world.run.path), world.agent(STATE).await);
    let removed = world.run.remove(&world.kept(), true).await.unwrap();
    assert_eq!(world.run.remove(&world.kept(), true).await.unwrap(), removed);
    assert!(!world.run.path.exists());
    assert_eq!(
        world.sh("git branch --list 'flowsmith/*'; git worktree list | wc -l").await.trim(),
        "1"
    );
    world.sh(COLLECT).await;
    for _ in 0..2 {
        world.run.restore(&world.kept()).await.unwrap();
        assert_eq!((contents(&world.run.path), world.agent(STATE).await), before, "{script}");
    }
    assert_eq!(world.sh("ls -A ~/kept/r1").await, "");
}

#[tokio::test]
async fn every_kind_of_work_is_restored_byte_for_byte() {
    for script in [
        "echo dirty > a.txt; rm b.txt; chmod +x c.txt",
        "mkdir -p 新/empty; echo untracked > 新/f; ln -s a.txt link; mkdir build; echo small > build/log",
        "git checkout -q --detach; echo lone > a.txt; git commit -qam lone",
        "echo staged > a.txt; git add a.txt; echo unstaged > a.txt; touch intent; git add -N intent",
        "git switch -qc side; echo 1 > a.txt; git commit -qam 1; git switch -q -; echo 2 > a.txt; git commit -qam 2; git merge side || true",
        "printf '* text=auto\\nb.txt eol=crlf\\n' > .gitattributes; printf 'crlf\\r\\n' > a.txt; git add -A; git commit -qm crlf; git config core.autocrlf true",
        "git update-index --assume-unchanged a.txt; echo hidden > a.txt",
        "git init -q nested; echo inside > nested/f",
    ] {
        round_trip(&World::started("").await, script).await;
    }
}

#[tokio::test]
async fn work_in_submodules_is_restored() {
    let world = World::new().await;
    world.add_submodules().await;
    world.start(false).await;
    round_trip(
        &world,
        "cd libs/outer/inner; echo 1 > file; git commit -qam private; echo 2 > file",
    )
    .await;
    assert_eq!(world.agent("git -C libs/outer/inner show HEAD:file").await, "1");
}

#[tokio::test]
async fn only_large_ignored_output_is_dropped_and_secrets_stay_out_of_git() {
    let world = World::started("echo secret > .env; mkdir build; echo cert > build/cert; printf '.env\\nbuild/cert' > .worktreeinclude").await;
    world
        .agent("head -c 11000000 /dev/zero > build/big; echo edited >> .env; git add -f .env")
        .await;
    assert_eq!(world.run.remove(&world.kept(), false).await.unwrap().dropped, ["build"]);
    assert_eq!(
        world.sh("cd ~/kept/r1/files; find . -type f | sort").await,
        "./.env\n./.git\n./build/cert"
    );
    assert!(!world.sh("git rev-list --objects --all").await.contains(".env"));
    world.run.restore(&world.kept()).await.unwrap();
    assert_eq!(world.agent("cat .env build/*").await, "secret\nedited\ncert");
}

#[tokio::test]
async fn commits_stay_on_a_ref_after_a_turn_that_did_nothing() {
    let world = World::started("").await;
    let own = world.agent("echo own > a.txt; git commit -qam own; git rev-parse HEAD").await;
    assert_eq!(world.run.checkpoint("Nothing").await.unwrap().commit, own);
    let left = world.agent("git checkout -q --detach; git commit -q --allow-empty -m left; git rev-parse HEAD; git switch -q -").await;
    assert_eq!(world.run.remove(&world.kept(), true).await.unwrap().tip.unwrap(), own);
    let reachable = world.sh(&format!("rm -r ~/kept; {COLLECT}; git rev-list --all")).await;
    assert!(reachable.contains(&own) && reachable.contains(&left));
}

#[tokio::test]
async fn other_worktrees_are_never_touched() {
    let world = World::started("git worktree add -q ../theirs; echo live > ../theirs/a.txt; git worktree add -q ../away; mv ../away ../unmounted").await;
    for path in [world.home.join("theirs"), world.root.clone()] {
        let foreign = Worktree { path: path.clone(), branch: "theirs".into(), ..world.run.clone() };
        assert!(matches!(foreign.remove(&world.kept(), true).await, Err(Error::NotOurs { .. })));
        assert!(matches!(foreign.checkpoint("Work").await, Err(Error::NotOurs { .. })));
        assert!(matches!(foreign.repair().await, Err(Error::NotOurs { .. })));
        assert!(matches!(world.repo.remove_scratch(&path).await, Err(Error::NotOurs { .. })));
    }
    world.run.remove(&world.kept(), true).await.unwrap();
    let seen = world.sh("mv ../unmounted ../away; git -C ../away branch --show-current; git -C ../theirs status --porcelain").await;
    assert_eq!(seen, "away\n M a.txt");
}

#[tokio::test]
async fn a_folder_deleted_by_hand_keeps_its_commits() {
    let world = World::started("").await;
    let lone = world
        .agent(
            "git checkout -q --detach; echo lone > a.txt; git commit -qam lone; git rev-parse HEAD",
        )
        .await;
    std::fs::remove_dir_all(&world.run.path).unwrap();
    world.run.remove(&world.kept(), true).await.unwrap();
    assert!(world.sh("git rev-list --all").await.contains(&lone));
    world.run.restore(&world.kept()).await.unwrap();
    assert_eq!(world.agent("git status --porcelain; cat a.txt").await, "lone");
}

#[tokio::test]
async fn restoring_refuses_a_branch_that_has_since_become_anothers() {
    let world = World::started("").await;
    world.agent("echo work > a.txt").await;
    world.run.remove(&world.kept(), true).await.unwrap();
    world.sh("git commit -q --allow-empty -m later; git branch flowsmith/分页").await;
    assert!(matches!(world.run.restore(&world.kept()).await, Err(Error::BranchTaken { .. })));
    world.sh("git branch -m flowsmith/分页 theirs").await;
    world.run.restore(&world.kept()).await.unwrap();
    assert_eq!(world.agent("cat a.txt").await, "work");
}
