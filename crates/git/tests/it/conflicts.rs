use flowsmith_git::Merge;

use crate::world::World;

#[tokio::test]
async fn an_agent_resolves_a_conflict_in_the_worktree() {
    let world = World::started("").await;
    world.agent("echo run > a.txt; echo run > b.txt").await;
    let before = world.run.snapshot().await.unwrap();
    world.agent("echo residue > c.txt").await;
    let after = world.run.snapshot().await.unwrap();
    world.git.record_residue(&world.run.path, &world.run.residue, &before, &after).await.unwrap();
    let tip = world.sh("echo base > a.txt; git rm -q b.txt; echo base > c.txt; git commit -qam base; git rev-parse HEAD").await;

    let files = vec!["a.txt".to_owned(), "b.txt".to_owned()];
    let conflict = world.run.merge("main", &before.tree).await.unwrap();
    assert_eq!(conflict, Merge::Conflict { tip: tip.clone(), files: files.clone() });
    assert_eq!(world.agent("cat a.txt").await, "run");

    let merged = world.run.merge_base_in("main").await.unwrap();
    assert_eq!((&merged.tip, &merged.conflicts), (&tip, &files));
    assert_eq!(
        world.agent("cut -c1-7 a.txt c.txt").await,
        "<<<<<<<\nrun\n=======\nbase\n>>>>>>>\nbase"
    );
    assert_eq!(world.agent("tail -1 a.txt").await, ">>>>>>> main");
    let unresolved = world.run.snapshot().await.unwrap().tree;
    assert_eq!(world.repo.conflict_markers(&unresolved, &files).await.unwrap(), ["a.txt"]);

    world.agent("printf 'Both\\n=======\\n' > a.txt; rm b.txt").await;
    assert_eq!(world.run.merge_base_in("main").await.unwrap(), merged);
    let landed = world.land().await;
    assert_eq!(world.repo.conflict_markers(&landed.tree, &files).await.unwrap(), [""; 0]);
    assert_eq!(world.sh("git diff --name-only main~1 main; head -1 a.txt").await, "a.txt\nBoth");
}

#[tokio::test]
async fn merging_the_base_in_moves_submodules_with_it() {
    let world = World::new().await;
    world.add_submodules().await;
    world.start(false).await;
    world.sh("echo bumped > libs/outer/file; git -C libs/outer commit -qam bump; git commit -qam bump").await;
    assert_eq!(world.run.merge_base_in("main").await.unwrap().warnings, [""; 0]);
    assert_eq!(world.agent("cat libs/outer/file").await, "bumped");
    assert_eq!(world.run.snapshot().await.unwrap().tree, world.repo.tree_of("main").await.unwrap());
}
