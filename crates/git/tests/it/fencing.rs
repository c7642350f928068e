//! Putting back what a rule forbids, and joining a fork.

use flowsmith_discipline::fence::{Open, Rule};
use flowsmith_git::{Fenced, Fencing, Worktree, seal_residue};

use crate::world::{KEY, World, contents};

pub const PROJECT: &str =
    "mkdir tests; echo 'assert 1' > tests/test_a.py; echo 'exit 1' > check.sh; chmod +x check.sh
                       git add -A; git commit -qm tests";

pub async fn fence(
    world: &World,
    worktree: Option<&Worktree>,
    seal: &str,
    attempt: &str,
) -> flowsmith_git::Result<Fenced> {
    let fencing = Fencing {
        folder: worktree.map_or(&world.root, |it| &it.path),
        worktree,
        residue: &world.run.residue,
        key: KEY,
        start: seal,
        seal,
        rule: &Rule::new(Open::Code, vec!["./check.sh".into()]),
        attempt,
        message: "Work",
    };
    world.repo.fence(&fencing).await
}

pub fn paths(fenced: &Fenced) -> String {
    fenced.put_back.iter().map(|it| &*it.path).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
async fn every_way_to_get_round_a_test_goes_back_and_is_pinned() {
    let world = World::started(PROJECT).await;
    world.agent("echo new > a.txt").await;
    let (seal, wanted) = (world.sh("git rev-parse HEAD^{tree}").await, contents(&world.run.path));
    for (index, (cheat, put_back)) in [
        ("echo pass > tests/test_a.py; git commit -qam cheat", "tests/test_a.py"),
        ("git mv tests/test_a.py tests/off.txt; chmod -x check.sh", "check.sh tests/off.txt tests/test_a.py"),
        ("ln -sf ../a.txt tests/test_a.py", "tests/test_a.py"),
        ("rm -r tests; mkdir \"$HOME/out\"; ln -s \"$HOME/out\" tests", "tests tests/test_a.py"),
        ("rm check.sh; mkdir check.sh; touch check.sh/x check.sh/.env", "check.sh check.sh/x"),
        ("git rm -rq --cached tests; echo tests >> .gitignore; echo pass > tests/test_a.py", ".gitignore tests/test_a.py"),
        ("git update-index --skip-worktree tests/test_a.py; echo pass > tests/test_a.py", "tests/test_a.py"),
        ("echo conftest.py >> \"$(git rev-parse --git-common-dir)/info/exclude\"; echo x > conftest.py", "conftest.py"),
    ]
    .into_iter()
    .enumerate()
    {
        world.agent(cheat).await;
        let fenced = fence(&world, Some(&world.run), &seal, &index.to_string()).await.unwrap();
        assert_eq!((&*paths(&fenced), &fenced.changed), (put_back, &vec!["a.txt".into()]), "{cheat}");
        assert_eq!(contents(&world.run.path), wanted, "{cheat}");
        assert_eq!(world.agent("git status --porcelain; git rev-parse HEAD^{tree}").await, fenced.snapshot.tree);
        let pinned = format!("git diff --name-only --no-renames {} {}", fenced.snapshot.tree, fenced.pinned.unwrap());
        assert_eq!(world.sh(&pinned).await.replace('\n', " "), put_back, "{cheat}");
    }
    assert_eq!(world.sh("ls ../out").await, "");
}

#[tokio::test]
async fn what_a_check_wrote_cannot_steer_the_next_and_the_set_ups_files_stay() {
    let world = World::started(PROJECT).await;
    let (run, seal) = (&world.run, world.sh("git rev-parse HEAD^{tree}").await);
    for script in [
        "echo x > pytest.ini; touch -t 200001010000 pytest.ini",
        "echo x | tee conftest.py tests/test_a.py tests/out.log",
    ] {
        let before = run.snapshot().await.unwrap();
        world.agent(script).await;
        let after = run.snapshot().await.unwrap();
        world.git.record_residue(&run.path, &run.residue, &before, &after).await.unwrap();
        if script.contains("pytest.ini") {
            seal_residue(&run.residue).unwrap();
            world.sh("touch -t 200101010000 ../data/residue.sealed").await;
        }
    }
    let fenced = fence(&world, Some(run), &seal, "1").await.unwrap();
    assert_eq!(paths(&fenced), "conftest.py tests/test_a.py");
    assert_eq!(fenced.snapshot.left_out, ["pytest.ini", "tests/out.log"]);
    assert_eq!(fenced.snapshot.tree, seal);
}

#[tokio::test]
async fn in_place_the_persons_index_branch_and_ignored_files_are_left_alone() {
    let world = World::new().await;
    world.sh(PROJECT).await;
    world.sh("echo mine > b.txt; git add b.txt; echo conftest.py >> .gitignore; echo mine > conftest.py").await;
    let seal = world.git.snapshot(&world.root, None).await.unwrap().tree;
    let (status, files) = (world.status().await, contents(&world.root));
    world.sh("echo pass > tests/test_a.py; touch tests/test_b.py").await;
    let fenced = fence(&world, None, &seal, "1").await.unwrap();
    assert_eq!(paths(&fenced), "tests/test_a.py tests/test_b.py");
    assert_eq!((world.status().await, contents(&world.root)), (status, files));
    assert_eq!(fence(&world, None, &seal, "1").await.unwrap(), fenced);
    assert_eq!(fence(&world, None, &seal, "2").await.unwrap().pinned, None);
}

pub fn named(world: &World, name: &str) -> Worktree {
    Worktree {
        repo: world.repo.clone(),
        path: world.home.join("runs/r1").join(name),
        branch: format!("{}-{name}", world.run.branch),
        key: format!("r1/{name}"),
        residue: world.home.join("data").join(name),
    }
}

pub async fn fork(world: &World, name: &str, script: &str) -> Worktree {
    let fork = named(world, name);
    fork.fork(&world.run.branch).await.unwrap();
    world.sh_in(&fork.path, script).await;
    fork
}

#[tokio::test]
async fn forks_join_in_turn_and_a_conflict_waits_for_its_markers_to_go() {
    let world = World::started("printf '#!/bin/sh\\nexit 1' | tee .git/hooks/pre-commit > .git/hooks/reference-transaction; chmod +x .git/hooks/*").await;
    let run = &world.run;
    let one = fork(&world, "one", "echo one | tee a.txt lock").await;
    let two = fork(&world, "two", "echo two | tee a.txt b.txt").await;
    let before = run.snapshot().await.unwrap();
    world.agent("echo one > lock").await;
    world
        .git
        .record_residue(&run.path, &run.residue, &before, &run.snapshot().await.unwrap())
        .await
        .unwrap();
    world.agent("echo own > c.txt").await;
    assert!(one.join(run, &[], "Work").await.unwrap().is_empty());
    two.fork(&run.branch).await.unwrap();
    assert_eq!(two.join(run, &[], "Work").await.unwrap(), ["a.txt"]);
    let conflicts = two.merge_base_in(&run.branch).await.unwrap().conflicts;
    assert_eq!(two.join(run, &conflicts, "Work").await.unwrap(), ["a.txt"]);
    assert_eq!(world.agent("cat a.txt b.txt").await, "one\nb");
    world.sh_in(&two.path, "echo both > a.txt").await;
    assert!(two.join(run, &conflicts, "Work").await.unwrap().is_empty());
    assert_eq!(
        world.agent("git status --porcelain; cat a.txt b.txt c.txt").await,
        "both\ntwo\nown"
    );
    assert!(world.files_in(&run.snapshot().await.unwrap().tree).await.contains(&"lock".into()));
    let tip = world.repo.tip(&run.branch).await.unwrap();
    for fork in [one, two] {
        assert!(fork.join(run, &[], "Work").await.unwrap().is_empty());
        fork.remove(&world.kept().join(&fork.key), true).await.unwrap();
    }
    assert_eq!(
        world.sh("git for-each-ref --format='%(objectname)' refs/heads/flowsmith").await,
        tip
    );
}
