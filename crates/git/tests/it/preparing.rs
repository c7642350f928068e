use crate::world::World;

async fn warnings(world: &World) -> Vec<String> {
    world.start(false).await;
    world.repo.prepare(&world.run.path).await.unwrap()
}

#[tokio::test]
async fn included_files_arrive_however_the_list_was_saved() {
    for list in [
        ".env\napps/api/.env\nmissing.key\n",
        "\u{feff}.env\r\n\r\n# secrets\r\napps/api/.env  \r\nmissing.key",
        "./.env\n  apps/api/*\n!apps/api/skip\nmissing.key\n",
        "/.env\rapps/api/.e*\rmissing.key\r",
    ] {
        let world = World::new().await;
        world
            .sh("mkdir -p apps/api; echo top > .env; echo api > apps/api/.env; touch apps/api/skip")
            .await;
        std::fs::write(world.root.join(".worktreeinclude"), list).unwrap();
        let warnings = warnings(&world).await;
        assert!(
            matches!(&warnings[..], [only] if only.contains("lists missing.key,")),
            "{list:?} {warnings:?}"
        );
        assert_eq!(world.agent("cat .env apps/api/.env; ls apps/api").await, "top\napi");
    }
}

#[tokio::test]
async fn an_unreadable_list_names_its_fault() {
    let utf16: Vec<u8> = "\u{feff}.env".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (list, words) in [(utf16, "UTF-8"), (b"x\n".repeat(1001), "at most 1000 patterns")] {
        let world = World::new().await;
        std::fs::write(world.root.join(".worktreeinclude"), list).unwrap();
        world.run.create(&world.repo.tip("main").await.unwrap(), false).await.unwrap();
        let error = world.repo.prepare(&world.run.path).await.unwrap_err();
        let message = format!("{error}: {}", std::error::Error::source(&error).unwrap());
        assert!(message.contains(".worktreeinclude") && message.contains(words), "{message}");
    }
}

#[tokio::test]
async fn included_files_never_land() {
    let world = World::started(
        "echo key > .env; mkdir certs; echo pem > certs/a.pem; echo far > ../far; ln -s ../far link
         printf '.env\\ncerts/\\nlink\\n' > .worktreeinclude",
    )
    .await;
    assert_eq!(world.agent("cat .env certs/a.pem link").await, "key\npem\nfar");
    world.agent("rm .gitignore; git add -A; git commit -qm everything").await;
    let landed = world.land().await;
    assert_eq!(world.files_in(&landed.tree).await, ["a.txt", "b.txt", "c.txt", "lines.txt"]);
    assert_eq!(world.agent("cat .env").await, "key");
}

#[tokio::test]
async fn nested_submodules_are_at_their_pinned_commits() {
    let world = World::new().await;
    world.add_submodules().await;
    world.sh("for name in inner outer; do echo later > ../$name/file; git -C ../$name commit -qam later; done").await;
    assert_eq!(warnings(&world).await, [""; 0]);
    assert_eq!(
        world.agent("git status --porcelain; cat libs/outer/file libs/outer/inner/file").await,
        "outer\ninner"
    );
    assert_eq!(world.status().await, "");
}

#[tokio::test]
async fn a_submodule_commit_that_only_the_user_has_is_found() {
    let world = World::new().await;
    world.add_submodules().await;
    world.sh("echo unpushed > libs/outer/file; git -C libs/outer commit -qam mine; git commit -qam bump").await;
    assert_eq!(warnings(&world).await, [""; 0]);
    assert_eq!(world.agent("cat libs/outer/file").await, "unpushed");
}

#[tokio::test]
async fn a_broken_submodule_warns_and_the_others_are_filled() {
    let world = World::new().await;
    world.add_submodules().await;
    world
        .sh("for name in broken unlisted; do git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),$name; done
             git config -f .gitmodules submodule.broken.path broken
             git config -f .gitmodules submodule.broken.url ../nowhere
             git add .gitmodules; git commit -qm broken")
        .await;
    let warnings = warnings(&world).await;
    assert!(
        matches!(&warnings[..], [a, b] if a.contains("submodule broken") && a.contains("nowhere") && b.contains("unlisted")),
        "{warnings:?}"
    );
    assert_eq!(world.agent("cat libs/outer/inner/file").await, "inner");
    assert_eq!(world.run.snapshot().await.unwrap().tree, world.repo.tree_of("main").await.unwrap());
}

#[tokio::test]
async fn a_scratch_worktree_has_the_tree_and_is_prepared_alike() {
    let world = World::new().await;
    world.add_submodules().await;
    world.sh("echo key > .env; echo .env > .worktreeinclude").await;
    world.start(false).await;
    world.agent("echo work > a.txt").await;
    let tree = world.run.snapshot().await.unwrap().tree;
    let scratch = world.home.join("scratch/项目");
    for (tree, first) in [(Some(&*tree), "work"), (None, "a")] {
        world.repo.create_scratch(&scratch, "main", tree).await.unwrap();
        let seen = world
            .sh_in(
                &scratch,
                "cat a.txt .env libs/outer/inner/file; mkdir -p build/x; chmod a-w build",
            )
            .await;
        assert_eq!(seen, format!("{first}\nkey\ninner"));
        assert_eq!(world.git.branch_of(&scratch).await.unwrap(), None);
    }
    world.repo.remove_scratch(&scratch).await.unwrap();
    world.repo.remove_scratch(&scratch).await.unwrap();
    assert_eq!(world.sh("ls -A ../scratch; git worktree list | wc -l").await.trim(), "2");
}
