use flowsmith_git::{Advance, Merge, Obstacle, Worktree};

use crate::world::{Ready, World, contents};

/// Asks the preflight and then lands. Both must refuse alike, and change nothing.
async fn refusal(world: &World, ready: &Ready, included: Option<&str>) -> Obstacle {
    let state = "git rev-parse main; git ls-files --stage; ls .git/*.lock 2>&1 || true";
    let before = (contents(&world.root), world.sh(state).await);
    let obstacle =
        world.repo.preflight("main", &ready.tip, &ready.tree, included).await.unwrap().unwrap();
    assert_eq!(world.advance(ready, included).await, Advance::Refused(obstacle.clone()));
    assert_eq!((contents(&world.root), world.sh(state).await), before);
    obstacle
}

#[tokio::test]
async fn lands_one_commit_around_staged_unstaged_and_untracked_changes() {
    let world =
        World::started("mkdir old; touch old/x swap; git add -A; git commit -qm more").await;
    world
        .agent(
            "echo 1 > a.txt; git commit -qam own; rm -r old swap; ln -s a.txt old; mkdir -p swap/深
                echo run > swap/深/run.sh; chmod +x swap/深/run.sh",
        )
        .await;
    world.sh("echo later > later.txt; git add -A; git commit -qm later").await;
    world.sh("echo staged > b.txt; git add b.txt; echo both >> b.txt; echo unstaged > c.txt; echo n > notes.md").await;
    let status = world.status().await;
    let ready = world.ready("main").await;
    assert_eq!(world.repo.preflight("main", &ready.tip, &ready.tree, None).await.unwrap(), None);
    for _ in 0..2 {
        assert_eq!(world.advance(&ready, None).await, Advance::Landed);
        assert_eq!(world.sh("git diff-files --name-only").await, "b.txt\nc.txt");
        assert_eq!(world.status().await, status);
    }
    assert_eq!(
        world
            .sh("git show :b.txt; cat b.txt c.txt notes.md old later.txt; test -x swap/深/run.sh")
            .await,
        "staged\nstaged\nboth\nunstaged\nn\n1\nlater"
    );
    assert_eq!(
        world.sh("git log -2 --format='%an %cn %s'").await,
        "Ada Ada Add paging\nAda Ada later"
    );
    assert_eq!(world.repo.tree_of("main").await.unwrap(), ready.tree);
    let work = world.run.snapshot().await.unwrap().tree;
    assert!(matches!(
        world.run.merge("main", &work).await.unwrap(),
        Merge::Clean { is_empty: true, .. }
    ));
}

#[tokio::test]
async fn an_overlap_names_the_checkout_and_the_file() {
    let world = World::started("").await;
    world.agent("echo run > a.txt; rm b.txt; echo run > new; mkdir dir; echo run > dir/f; echo run > .env; git add -f .env").await;
    let ready = world.ready("main").await;
    for (edit, file) in [
        ("echo mine > a.txt", "a.txt"),
        ("echo mine > a.txt; git add a.txt; echo a > a.txt", "a.txt"),
        ("chmod +x a.txt", "a.txt"),
        ("rm a.txt", "a.txt"),
        ("echo mine > b.txt", "b.txt"),
        ("echo mine > new", "new"),
        ("echo mine > .env", ".env"),
        ("mkdir new; echo mine > new/f", "new"),
        ("mkdir new; echo mine > new/f; git add new; rm -r new", "new/f"),
        ("echo mine > dir", "dir"),
        ("ln -s .. dir", "dir"),
        ("git update-index --assume-unchanged a.txt; echo mine > a.txt", "a.txt"),
        ("git update-index --skip-worktree a.txt; echo mine > a.txt", "a.txt"),
    ] {
        world.sh(&format!("rm .git/index; git reset -q --hard; git clean -qfdx; {edit}")).await;
        let message = refusal(&world, &ready, None).await.to_string();
        assert_eq!(
            message,
            format!("{} has uncommitted changes to {file}", world.root.display()),
            "{edit}"
        );
    }
}

#[tokio::test]
async fn included_edits_are_no_overlap_until_the_user_edits_further() {
    let world = World::new().await;
    world.sh("echo mine > a.txt; git add a.txt; rm b.txt; echo draft > new.txt").await;
    let included = world.start(true).await;
    world.agent("echo more >> a.txt").await;
    let ready = world.ready("main").await;
    world.sh("echo further >> new.txt").await;
    let obstacle = refusal(&world, &ready, included.as_deref()).await;
    assert_eq!(
        obstacle,
        Obstacle::Overlap { checkout: world.root.clone(), files: vec!["new.txt".into()] }
    );
    world.sh("echo draft > new.txt").await;
    assert_eq!(world.advance(&ready, included.as_deref()).await, Advance::Landed);
    assert_eq!((&*world.status().await, &*world.sh("cat a.txt").await), ("", "mine\nmore"));
}

#[tokio::test]
async fn a_base_that_moved_is_reported() {
    let world = World::started("").await;
    world.agent("echo run > a.txt").await;
    let ready = world.ready("main").await;
    let tip = world.sh("git commit -q --allow-empty -m later; git rev-parse HEAD").await;
    assert_eq!(refusal(&world, &ready, None).await, Obstacle::BaseMoved { tip });
}

#[tokio::test]
async fn a_base_that_moves_at_the_last_moment_gets_its_files_back() {
    let mut world = World::started("").await;
    world.agent("echo run > a.txt; rm b.txt; mkdir dir; echo new > dir/new").await;
    let ready = world.ready("main").await;
    let tip = world.sh("echo mine > c.txt; git commit-tree -p main -m pushed main^{tree}").await;
    let before = (contents(&world.root), world.status().await);
    let race = format!(
        r#"case "$*" in *update-ref*refs/heads/main*) real update-ref refs/heads/main {tip};; esac; real "$@""#
    );
    world.set_env(&[world.shim(&race).await]);
    assert_eq!(world.advance(&ready, None).await, Advance::Refused(Obstacle::BaseMoved { tip }));
    assert_eq!((contents(&world.root), world.status().await), before);
}

#[tokio::test]
async fn a_busy_checkout_is_refused() {
    let sides = "git switch -qc side; echo side > c.txt; git commit -qam side; git switch -q main; echo main > c.txt; git commit -qam main";
    let world = World::started(sides).await;
    world.agent("echo run > a.txt").await;
    let ready = world.ready("main").await;
    for (begin, end, words) in [
        ("git merge side || true", "git merge --abort", "a merge"),
        ("git rebase side || true", "git rebase --abort", "a rebase"),
        ("git cherry-pick side || true", "git cherry-pick --abort", "a cherry-pick"),
        ("touch .git/index.lock", "rm .git/index.lock", "a git command that holds"),
    ] {
        world.sh(begin).await;
        let message = refusal(&world, &ready, None).await.to_string();
        assert!(
            message.starts_with(&format!("{} is in the middle of {words}", world.root.display())),
            "{message}"
        );
        world.sh(end).await;
    }
    assert_eq!(world.advance(&ready, None).await, Advance::Landed);
}

#[tokio::test]
async fn updates_the_worktree_in_which_the_base_is_checked_out() {
    let world = World::started("").await;
    world.sh("git switch -qc other; git worktree add -q ../second main; echo mine > ../second/b.txt; echo mine > a.txt").await;
    world.agent("echo run > a.txt").await;
    world.land().await;
    assert_eq!(
        world.sh("cat a.txt; cd ../second; cat a.txt; git status --porcelain").await,
        "mine\nrun\n M b.txt"
    );
}

#[tokio::test]
async fn line_end_conversion_and_sparse_checkouts_are_no_edits() {
    let world = World::started(
        "mkdir in out; echo i > in/f; echo o > out/f; echo o > out/g; git add -A; git commit -qm more
         git config core.autocrlf true; rm a.txt; git checkout -q a.txt; git sparse-checkout set in",
    )
    .await;
    world.agent("printf 'run\\r\\n' > a.txt; mkdir -p out; echo run > out/f").await;
    let ready = world.land().await;
    assert_eq!(std::fs::read(world.root.join("a.txt")).unwrap(), b"run\r\n");
    assert_eq!(world.sh("git diff --name-only main~1 main").await, "a.txt\nout/f");
    assert_eq!(
        world.sh(&format!("git cat-file -s {}:a.txt; git status --porcelain", ready.tree)).await,
        "4"
    );
}

#[tokio::test]
async fn works_with_sha256_ids() {
    let world = World::started(
        "rm -rf .git; git init -q -b main --object-format=sha256; git add -A; git commit -qm first",
    )
    .await;
    world.agent("rm a.txt; echo new > new.txt").await;
    assert_eq!(world.land().await.commit.len(), 64);
    assert_eq!(world.sh("git status --porcelain; cat new.txt").await, "new");
}

#[tokio::test]
async fn the_files_of_a_landing_under_way_do_not_pass_for_the_users_changes() {
    let mut world = World::started("true").await;
    world.agent("echo landing > a.txt").await;
    let ready = world.ready("main").await;
    let slow = r#"case "$*" in *"update-ref -m flowsmith refs/heads/main"*) touch "$HOME/moving"; sleep 0.5;; esac
        real "$@""#;
    world.set_env(&[world.shim(slow).await]);
    let other = Worktree {
        path: world.home.join("runs/r2/项目"),
        branch: "flowsmith/other".into(),
        key: "r2/项目".into(),
        ..world.run.clone()
    };
    let meanwhile = async {
        world.sh("until test -e ../moving; do sleep 0.01; done").await;
        tokio::join!(world.repo.dirty_files_at_rest(), other.create(&ready.tip, true))
    };
    let (moved, (dirty, included)) = tokio::join!(world.advance(&ready, None), meanwhile);
    assert_eq!((moved, dirty.unwrap()), (Advance::Landed, vec![]));
    assert_eq!(included.unwrap(), Some(world.repo.tree_of(&ready.tip).await.unwrap()));
}
