use flowsmith_git::Snapshot;

use crate::world::World;

async fn check(world: &World, script: &str) -> Snapshot {
    let before = world.run.snapshot().await.unwrap();
    world.agent(script).await;
    let after = world.run.snapshot().await.unwrap();
    for _ in 0..2 {
        world
            .git
            .record_residue(&world.run.path, &world.run.residue, &before, &after)
            .await
            .unwrap();
    }
    world.run.snapshot().await.unwrap()
}

#[tokio::test]
async fn equals_what_git_add_would_stage_and_leaves_the_index_alone() {
    let world = World::new().await;
    world
        .sh(r#"mkdir dir build; touch dir/x build/forced; git add -f dir build; git commit -qm more
              rm -r dir; ln -s a.txt dir; rm b.txt; mkdir b.txt; echo in > b.txt/in; chmod +x c.txt
              echo A > a.txt; echo x > .env; echo edited > build/forced; echo i > intent; git add -N intent
              git rm -q --cached lines.txt; echo s > staged; git add staged; rm staged
              touch ' "odd" *名' ':(top)x' -- -n "$(printf 'two\nlines')"
              touch "$(printf 'caf\351')" || true
              cp .git/index ../index; touch .git/index.lock"#)
        .await;
    let snapshot = world.git.snapshot(&world.root, None).await.unwrap();
    world.repo.dirty_files().await.unwrap();
    assert_eq!(
        snapshot.tree,
        world.sh("cmp .git/index ../index; rm .git/index.lock; git add -A; git write-tree").await
    );
    assert_eq!((snapshot.raw, snapshot.left_out), (snapshot.tree, vec![]));
}

#[tokio::test]
async fn reads_a_file_again_if_that_fails_once() {
    let world = World::new().await;
    world
        .sh("git config filter.once.clean 'mkdir .git/tried 2>/dev/null && exit 1; cat'
             git config filter.once.required true; echo 'new filter=once' > .git/info/attributes; echo saved > new")
        .await;
    let tree = world.git.snapshot(&world.root, None).await.unwrap().tree;
    assert_eq!(world.sh(&format!("test -d .git/tried && git show {tree}:new")).await, "saved");
}

#[tokio::test]
async fn sees_an_edit_that_keeps_size_and_time() {
    let world = World::new().await;
    world
        .sh("git config core.trustctime false; touch -t 202001010000 a.txt; git add a.txt
             echo z > a.txt; touch -t 202001010000 a.txt .git/index")
        .await;
    let tree = world.git.snapshot(&world.root, None).await.unwrap().tree;
    assert_eq!(world.sh(&format!("git show {tree}:a.txt")).await, "z");
}

#[tokio::test]
async fn residue_is_masked_until_someone_else_changes_it() {
    let world = World::started("").await;
    world.agent("echo work > a.txt").await;
    let work = world.run.snapshot().await.unwrap();
    let first = check(&world, "echo 1 > out.log; echo lock1 > b.txt; rm c.txt").await;
    assert_eq!(first.tree, work.tree);
    assert_ne!(first.raw, work.raw);
    assert_eq!(first.left_out, ["b.txt", "c.txt", "out.log"]);
    assert_eq!(check(&world, "echo 2 > out.log; echo lock2 > b.txt").await.tree, work.tree);

    world.run.checkpoint("Work").await.unwrap();
    world.agent("git add -A; git commit -qm all; echo by-agent > b.txt").await;
    assert_eq!(world.run.snapshot().await.unwrap().left_out, ["c.txt", "out.log"]);
    world.land().await;
    assert_eq!(world.sh("cat a.txt b.txt c.txt; test ! -e out.log").await, "work\nby-agent\nc");
}

#[tokio::test]
async fn work_in_submodules_and_nested_repositories_is_left_out() {
    let world = World::new().await;
    world.add_submodules().await;
    world.start(false).await;
    let base = world.repo.tree_of("main").await.unwrap();
    for script in [
        "git init -q empty; git clone -q ~/inner clone; echo edit > libs/outer/file",
        "git -C libs/outer commit -qam private; git add libs/outer",
    ] {
        world.agent(script).await;
        let mut snapshot = world.run.snapshot().await.unwrap();
        snapshot.left_out.sort();
        assert_eq!(snapshot.tree, base);
        assert_eq!(snapshot.left_out, ["clone", "empty", "libs/outer"]);
    }
    let shared = world
        .agent("cd libs/outer; rm -r inner; git checkout -q origin/main~1; git rev-parse HEAD")
        .await;
    let tree = world.run.snapshot().await.unwrap().tree;
    assert_eq!(world.sh(&format!("git rev-parse {tree}:libs/outer")).await, shared);
}

#[tokio::test]
async fn a_pinned_tree_outlives_garbage_collection() {
    let world = World::started("").await;
    world.agent("echo precious > new.txt").await;
    let tree = world.run.snapshot().await.unwrap().tree;
    let name = world.repo.pin("r1/项目", &tree).await.unwrap();
    assert_eq!(
        world.sh(&format!("git gc -q --prune=now; git show {name}:new.txt")).await,
        "precious"
    );
}

#[tokio::test]
async fn a_worktree_without_its_link_is_not_taken_for_the_repository_above() {
    let world = World::started("git init -q ~").await;
    world.agent("rm .git").await;
    assert!(world.git.snapshot(&world.run.path, None).await.is_err());
    world.run.repair().await.unwrap();
    assert_eq!(world.run.snapshot().await.unwrap().tree, world.repo.tree_of("main").await.unwrap());
}
