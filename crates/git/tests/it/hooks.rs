use flowsmith_git::{Committed, Error, Squash};

use crate::world::{KEY, World};

/// A script that writes an executable hook.
fn hook(path: &str, body: &str) -> String {
    format!(
        "mkdir -p $(dirname {path}); printf '#!/bin/sh\\n%s\\n' '{body}' > {path}; chmod +x {path}\n"
    )
}

async fn commit(world: &World) -> Committed {
    let tree = world.run.checkpoint("Work").await.unwrap().snapshot.tree;
    let parent = world.repo.tip("main").await.unwrap();
    let squash = Squash { key: KEY, parent: &parent, tree: &tree, message: "#1 Add paging" };
    assert!(world.repo.has_commit_hooks(&parent).await.unwrap());
    assert!(matches!(
        world.repo.landing_commit(squash, None).await,
        Err(Error::HooksNeedScratch { .. })
    ));
    let scratch = world.home.join("scratch");
    world.repo.create_scratch(&scratch, &parent, Some(&tree)).await.unwrap();
    world.sh_in(&scratch, "echo residue > c.txt; git add c.txt; echo residue > out.log").await;
    world.repo.landing_commit(squash, Some(&scratch)).await.unwrap()
}

#[tokio::test]
async fn hooks_can_change_the_tree_and_the_message() {
    let hooks = hook(".git/hooks/pre-commit", "echo formatted >> a.txt; git add \"a.*\"")
        + &hook(".git/hooks/commit-msg", "echo Hooked >> \"$1\"");
    let world = World::started(&hooks).await;
    world.agent("echo run > a.txt").await;
    let Committed::Made { commit, tree } = commit(&world).await else { panic!("refused") };
    let shown = world
        .sh(&format!("git show {tree}:a.txt; git show --name-only --format='%an %B' {commit}"))
        .await;
    assert_eq!(
        shown.split_whitespace().collect::<Vec<_>>().join(" "),
        "run formatted Ada #1 Add paging Hooked a.txt"
    );
    assert_eq!(world.status().await, "");
}

#[tokio::test]
async fn the_bases_copy_of_a_hook_runs_whatever_the_run_did_to_it() {
    let refusing = hook("checks/pre-commit", "echo the base says no; exit 3");
    let wrapper = hook("checks/_/pre-commit", "exec \"$(dirname \"$0\")/../pre-commit\"");
    for setup in [
        "git config core.hooksPath checks".to_owned(),
        "git config core.hooksPath \"$PWD/checks\"".to_owned(),
        format!("{wrapper} echo '*' > checks/_/.gitignore; git config core.hooksPath checks/_"),
        "mkdir links; ln -s ../checks/pre-commit links/; git config core.hooksPath links"
            .to_owned(),
        "ln -s ../../checks/pre-commit .git/hooks/".to_owned(),
    ] {
        let world =
            World::started(&format!("{refusing}{setup}; git add -A; git commit -qnm hooks")).await;
        world.agent(&hook("checks/pre-commit", "exit 0")).await;
        assert_eq!(
            commit(&world).await,
            Committed::Refused { output: "the base says no".into() },
            "{setup}"
        );
    }
}

#[tokio::test]
async fn a_hook_that_the_run_adds_does_not_run() {
    let world = World::started("git config core.hooksPath checks").await;
    world.agent(&hook("checks/pre-commit", "exit 1")).await;
    assert!(!world.repo.has_commit_hooks("main").await.unwrap());
    world.land().await;
}

#[tokio::test]
async fn only_the_landing_commit_is_signed() {
    let signer = hook(
        "../sign",
        r#"cat > /dev/null; printf "\n[GNUPG:] SIG_CREATED \n" >&2; echo "-----BEGIN PGP SIGNATURE-----""#,
    );
    let signing = format!("{signer} git config gpg.program ~/sign; git config commit.gpgSign yes");
    let world = World::started(&signing).await;
    world.agent("echo run > a.txt").await;
    let plain = world.ready("main").await.commit;
    world.sh(&hook(".git/hooks/pre-commit", "true")).await;
    let Committed::Made { commit: hooked, .. } = commit(&world).await else { panic!("refused") };
    for (commit, is_signed) in [(&plain, true), (&hooked, true), (&world.run.branch, false)] {
        assert_eq!(
            world.sh(&format!("git cat-file commit {commit}")).await.contains("gpgsig"),
            is_signed
        );
    }
}
