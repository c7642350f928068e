use flowsmith_failure::Explain;
use flowsmith_git::Error;

use crate::world::World;

#[tokio::test]
async fn finds_the_root_from_a_folder_inside() {
    let world = World::new().await;
    world.sh("mkdir -p deep/er").await;
    let repo = world.git.open(&world.root.join("deep/er")).await.unwrap();
    assert_eq!(repo.root(), world.root);
    repo.require_identity().await.unwrap();
    let base = repo.base(None).await.unwrap();
    assert_eq!((&*base.branch, base.commit), ("main", world.sh("git rev-parse HEAD").await));
}

#[tokio::test]
async fn tells_unusable_folders_apart() {
    let world = World::new().await;
    world.sh("mkdir ../plain; git init -q --bare ../bare; git init -q ../empty").await;
    for (name, words) in [
        ("gone", "does not exist"),
        ("plain", "is not in a git repository"),
        ("bare", "is a bare repository"),
        ("empty", "has no commit"),
    ] {
        let folder = world.home.join(name);
        let error = world.git.open(&folder).await.unwrap_err();
        assert!(error.to_string().contains(&format!("{} {words}", folder.display())), "{error}");
        assert!(error.hint().is_some());
    }
}

#[tokio::test]
async fn names_a_missing_identity_a_detached_head_and_an_unknown_branch() {
    let world = World::new().await;
    world.sh("git commit -q --allow-empty -m second; git tag v1; git branch topic/one; git checkout -q --detach; rm ~/.gitconfig").await;
    assert!(matches!(world.repo.require_identity().await, Err(Error::NoIdentity { .. })));
    assert!(matches!(world.repo.base(None).await, Err(Error::DetachedHead { .. })));
    assert_eq!(world.repo.base(Some("main")).await.unwrap().branch, "main");
    for name in ["mian", "main~1", "v1", "topic", "m*", "--all", ""] {
        assert!(
            matches!(world.repo.base(Some(name)).await, Err(Error::UnknownBranch { .. })),
            "{name}"
        );
    }
}

#[tokio::test]
async fn names_a_missing_or_old_git() {
    let mut world = World::new().await;
    world.set_env(&[world.shim("echo 'git version 2.30.1 (Apple Git-130)'").await]);
    let error = world.git.open(&world.root).await.unwrap_err();
    assert_eq!(error.to_string(), "git version 2.30.1 (Apple Git-130) is too old");
    world.set_env(&[("PATH", world.root.clone().into())]);
    assert!(matches!(world.git.open(&world.root).await, Err(Error::NotInstalled)));
}

#[tokio::test]
async fn lists_dirty_tracked_files_only() {
    let world = World::new().await;
    world.sh("echo x > a.txt; git mv b.txt '新 b.txt'; touch c.txt; echo x > untracked").await;
    assert_eq!(world.repo.dirty_files().await.unwrap(), ["a.txt", "b.txt", "新 b.txt"]);
}

#[tokio::test]
async fn a_full_disk_is_named() {
    let mut world = World::started("").await;
    world.agent("echo new > new.txt").await;
    let tree = world.run.snapshot().await.unwrap().tree;
    if std::path::Path::new("/dev/full").exists() {
        let error = world
            .repo
            .write_diff("main", &tree, None, false, "/dev/full".as_ref())
            .await
            .unwrap_err();
        assert!(error.is_disk_full(), "{error}");
    }
    let full = "echo 'error: file write error: No space left on device' >&2; exit 128";
    world.set_env(&[world.shim(full).await]);
    let error = world.run.snapshot().await.unwrap_err();
    assert!(error.to_string().starts_with("the disk is full"), "{error}");
    assert_eq!(error.hint().unwrap(), "Free some disk space and try again.");
}
