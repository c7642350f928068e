use flowsmith_git::{Advance, Error, Worktree};
use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};
use tokio::task::JoinSet;

use crate::world::{World, contents};

#[tokio::test]
async fn starts_from_and_lands_on_its_own_base() {
    for (setup, explicit, branch) in [
        ("git branch -m trunk", None, "trunk"),
        (
            "git branch -m master; git clone -q . ../origin; git remote add origin ../origin; git fetch -q; git commit -q --allow-empty -m local",
            None,
            "master",
        ),
        (
            "git switch -qc feature; echo f > f.txt; git add -A; git commit -qm f; git switch -q main; git tag feature",
            Some("feature"),
            "feature",
        ),
    ] {
        let world = World::new().await;
        world.sh(setup).await;
        let base = world.repo.base(explicit).await.unwrap();
        assert_eq!(base.branch, branch);
        world.run.create(&base.commit, false).await.unwrap();
        assert_eq!(
            world.agent("git rev-parse HEAD").await,
            world.sh(&format!("git rev-parse heads/{branch}")).await
        );
        world.agent("echo new > new.txt").await;
        let ready = world.ready(branch).await;
        let advance = world.repo.advance(branch, &ready.tip, &ready.commit, None).await.unwrap();
        assert_eq!(advance, Advance::Landed);
        assert_eq!(world.sh(&format!("git show heads/{branch}:new.txt")).await, "new");
        assert_eq!(world.root.join("new.txt").exists(), explicit.is_none());
        assert_eq!(world.status().await, "");
    }
}

#[tokio::test]
async fn picks_a_valid_free_branch() {
    let world = World::new().await;
    world.sh("git branch fs/Paging; git branch fs/paging-2; git branch blocked").await;
    for (wanted, name) in [
        ("fs/paging", "fs/paging-3"),
        ("fs", "fs-2"),
        ("blocked/x", "blocked-x"),
        ("fs/给 /users 加分页?", "fs/给/users-加分页"),
        ("-..lock", "lock"),
        ("", "work"),
    ] {
        assert_eq!(world.repo.free_branch(wanted).await.unwrap(), name);
    }
    let mut runner = TestRunner::deterministic();
    for _ in 0..20 {
        let wanted = "([-./@{~ ]|\\PC){0,120}".new_tree(&mut runner).unwrap().current();
        let name = world.repo.free_branch(&wanted).await.unwrap();
        world.sh(&format!("git branch '{name}'")).await;
    }
}

#[tokio::test]
async fn uncommitted_changes_come_along_only_when_asked() {
    let dirty = "echo edited > a.txt; rm b.txt; echo new > new.txt; echo key > secret; echo secret > .worktreeinclude";
    let world = World::started(dirty).await;
    assert_eq!(world.agent("cat a.txt b.txt; test ! -e new.txt").await, "a\nb");

    let world = World::new().await;
    world.sh(dirty).await;
    let before = world.status().await;
    let included = world.start(true).await.unwrap();
    assert_eq!(contents(&world.run.path), contents(&world.root));
    assert!(!world.files_in(&included).await.contains(&"secret".into()));
    assert_eq!(world.status().await, before);
}

#[tokio::test]
async fn uncommitted_changes_are_carried_onto_another_base_or_refused() {
    let world = World::new().await;
    let other = world.sh("git switch -qc other; echo other > a.txt; git commit -qam o; git switch -q main; git rev-parse other").await;
    world.sh("echo mine > a.txt").await;
    let error = world.run.create(&other, true).await.unwrap_err();
    assert!(matches!(&error, Error::DirtyConflict { files, .. } if files == &["a.txt"]), "{error}");
    world.sh("git checkout -q a.txt; echo mine > b.txt").await;
    world.run.create(&other, true).await.unwrap();
    assert_eq!(world.agent("cat a.txt b.txt").await, "other\nmine");
}

#[tokio::test]
async fn creating_again_keeps_the_work_and_never_takes_what_is_anothers() {
    let world = World::started("").await;
    world.agent("echo work > a.txt").await;
    world.start(false).await;
    assert_eq!(world.agent("cat a.txt").await, "work");
    assert!(matches!(
        world.repo.remove_scratch(&world.run.path).await,
        Err(Error::NotScratch { .. })
    ));

    let commit = world.sh("mkdir ../notes; echo mine > ../notes/n; git rev-parse HEAD").await;
    let same_branch = Worktree { path: world.home.join("second"), ..world.run.clone() };
    assert!(matches!(same_branch.create(&commit, false).await, Err(Error::BranchTaken { .. })));
    let occupied =
        Worktree { path: world.home.join("notes"), branch: "free".into(), ..world.run.clone() };
    assert!(matches!(occupied.create(&commit, false).await, Err(Error::NotOurs { .. })));
    assert_eq!(world.sh("cat ../notes/n").await, "mine");
}

#[tokio::test(flavor = "multi_thread")]
async fn many_runs_share_four_processes() {
    let world = World::new().await;
    let commit = world.sh("mkdir ~/running; git rev-parse HEAD").await;
    let counting = r#"mkdir ~/running/$$; ls ~/running | wc -l >> ~/counts; real "$@"; code=$?; rmdir ~/running/$$; exit $code"#;
    let env = world.env_with(&[world.shim(counting).await]);
    let work = ["项目", "测试", "a b", "a%20b", "e", "f", "g", "h"].into_iter().map(|name| {
        let run = Worktree {
            repo: world.git.with_env(env.clone()).repo(&world.root),
            path: world.home.join("runs").join(name).join("api"),
            branch: name.replace(' ', "-"),
            key: name.into(),
            ..world.run.clone()
        };
        let commit = commit.clone();
        async move {
            run.create(&commit, false).await.unwrap();
            run.repo.prepare(&run.path).await.unwrap();
            std::fs::write(run.path.join("a.txt"), &run.key).unwrap();
            (run.checkpoint("Work").await.unwrap().commit, run.key)
        }
    });
    for (commit, key) in work.collect::<JoinSet<_>>().join_all().await {
        assert_eq!(world.sh(&format!("git show {commit}:a.txt")).await, key);
    }
    assert_eq!(world.sh("git for-each-ref 'refs/flowsmith/*/fork' | wc -l").await.trim(), "8");
    let most: u32 = world.sh("sort -n ~/counts | tail -1").await.trim().parse().unwrap();
    assert!(most <= 4, "{most} at once");
}

#[tokio::test]
async fn a_moved_repository_is_named_and_repaired() {
    let world = World::new().await;
    world.add_submodules().await;
    world.start(false).await;
    world.agent("echo work > a.txt").await;
    let before = world.run.snapshot().await.unwrap();
    let moved = world.home.join("测试");
    std::fs::rename(&world.root, &moved).unwrap();
    for error in [
        world.run.snapshot().await.unwrap_err(),
        world.git.snapshot(&world.run.path, None).await.unwrap_err(),
    ] {
        assert!(error.to_string().contains(world.root.to_str().unwrap()), "{error}");
        assert!(error.to_string().contains("does not exist"), "{error}");
    }
    let run = Worktree { repo: world.git.open(&moved).await.unwrap(), ..world.run.clone() };
    run.repair().await.unwrap();
    run.repair().await.unwrap();
    assert_eq!(run.checkpoint("Work").await.unwrap().snapshot, before);
    assert_eq!(
        world.agent("git status --porcelain; git -C libs/outer/inner log --format=%s").await,
        "one"
    );
}

#[tokio::test]
async fn a_checkpoint_joins_whatever_the_agent_did_with_git() {
    for script in [
        "echo own > own.txt; git add -A; git commit -qm own",
        "git switch -qc side; echo own > own.txt; git add -A; git commit -qm own",
        "git checkout -q --detach main; echo own > own.txt; git add -A; git commit -qm own",
        "git switch -q --orphan lone; echo own > own.txt; git add -A; git commit -qm own",
        "git switch -qc side main; echo own > own.txt; echo 2 > a.txt; git add -A; git commit -qm own; git switch -q -; git merge side || echo 3 > a.txt",
        "git switch -qc side main; echo own > own.txt; echo 2 > a.txt; git add -A; git commit -qm own; git switch -q -; git rebase side || true",
    ] {
        let world = World::started("").await;
        world.agent("echo 1 > a.txt").await;
        let first = world.run.checkpoint("First").await.unwrap();
        world.agent(&format!("{script}; echo more > more.txt")).await;
        let files = contents(&world.run.path);
        let second = world.run.checkpoint("Second").await.unwrap();
        assert_eq!(contents(&world.run.path), files);
        assert_eq!(world.git.branch_of(&world.run.path).await.unwrap().unwrap(), world.run.branch);
        assert_eq!(
            world.agent("git status --porcelain; git rev-parse HEAD").await,
            second.commit,
            "{script}"
        );
        assert!(
            world
                .agent("LC_ALL=C git status")
                .await
                .ends_with("分页\nnothing to commit, working tree clean"),
            "{script}"
        );
        let history = world.agent("git log --format='%H %s'").await;
        assert!(history.contains(&first.commit) && history.contains(" own"), "{script}");
        assert_eq!(world.run.checkpoint("Again").await.unwrap(), second);
    }
}
