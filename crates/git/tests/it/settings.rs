use flowsmith_git::{Advance, Undo};

use crate::world::{KEY, World, contents};

const CONFIG: &str = r#"
[alias]
status = !false
[color]
ui = always
diff = always
grep = always
[core]
abbrev = 4
fsmonitor = ~/hooks/trap
hooksPath = ~/hooks
ignoreStat = true
pager = ~/hooks/trap
quotePath = true
safecrlf = true
splitIndex = true
untrackedCache = true
[diff]
context = 0
external = ~/hooks/trap
mnemonicPrefix = true
noprefix = true
renames = false
suppressBlankEmpty = true
[grep]
lineNumber = true
patternType = fixed
[i18n]
commitEncoding = GBK
logOutputEncoding = GBK
[log]
showSignature = true
[merge]
conflictStyle = zdiff3
renames = false
[status]
branch = true
short = true
showStash = true
showUntrackedFiles = no
[submodule]
recurse = true
"#;

#[tokio::test]
async fn the_whole_flow_ignores_hostile_settings_and_variables() {
    let mut world = World::new().await;
    world
        .sh("git init -q ../decoy; mkdir ~/hooks; cd ~/hooks; printf '#!/bin/sh\\necho $0 >> ~/trapped; exit 1' > trap; chmod +x trap
             for name in post-checkout post-index-change post-merge reference-transaction; do cp trap $name; done")
        .await;
    let config = world.home.join("hostile");
    std::fs::write(&config, format!("[include]\npath = ~/.gitconfig\n{CONFIG}")).unwrap();
    let decoy = world.home.join("decoy");
    let decoy_before = contents(&decoy.join(".git"));
    world.set_env(&[
        ("GIT_CONFIG_GLOBAL", config.into()),
        ("GIT_CONFIG_PARAMETERS", "'core.bare=true'".into()),
        ("GIT_DIR", decoy.join(".git").into()),
        ("GIT_WORK_TREE", decoy.clone().into()),
        ("GIT_INDEX_FILE", decoy.join(".git/index").into()),
        ("GIT_OBJECT_DIRECTORY", decoy.join(".git/objects").into()),
        ("GIT_DIFF_OPTS", "-u0".into()),
        ("GIT_EXTERNAL_DIFF", "false".into()),
        ("GIT_GLOB_PATHSPECS", "1".into()),
        ("GIT_TRACE", "1".into()),
        ("LANGUAGE", "de".into()),
        ("LC_ALL", "C.UTF-8".into()),
    ]);
    assert!(
        world
            .git
            .open(&world.home)
            .await
            .unwrap_err()
            .to_string()
            .ends_with("not in a git repository")
    );
    assert_eq!(world.git.open(&world.root).await.unwrap().root(), world.root);
    world.start(false).await;
    world.agent("echo run > a.txt; echo 新 > 新.txt; mv lines.txt moved.txt").await;
    world
        .sh("echo base > a.txt; echo 21 >> lines.txt; git commit -qam base; echo mine > b.txt")
        .await;
    assert_eq!(world.repo.dirty_files().await.unwrap(), ["b.txt"]);

    let conflicts = world.run.merge_base_in("main").await.unwrap().conflicts;
    let tree = world.run.snapshot().await.unwrap().tree;
    assert_eq!(world.repo.conflict_markers(&tree, &conflicts).await.unwrap(), ["a.txt"]);
    world.agent("echo both > a.txt; echo 22 >> moved.txt").await;
    let ready = world.ready("main").await;
    let file = world.home.join("diff");
    world.repo.write_diff("main", &ready.tree, None, false, &file).await.unwrap();
    let diff = std::fs::read_to_string(file).unwrap();
    for part in ["\n+++ b/新.txt\n", "\nrename to moved.txt\n", "\n 21\n+22\n"] {
        assert!(diff.contains(part), "{diff}");
    }
    assert_eq!(world.advance(&ready, None).await, Advance::Landed);
    assert_eq!(
        world.sh("echo again >> a.txt; git status --porcelain; echo both > a.txt").await,
        " M a.txt\n M b.txt"
    );
    assert!(matches!(
        world.repo.undo(KEY, "main", &ready.commit).await.unwrap(),
        Undo::MovedBack { .. }
    ));
    world.run.remove(&world.kept(), true).await.unwrap();
    world.run.restore(&world.kept()).await.unwrap();
    assert_eq!(world.run.snapshot().await.unwrap().tree, ready.tree);
    assert_eq!(world.sh("cat ~/trapped 2>/dev/null || true").await, "");
    assert_eq!(contents(&decoy.join(".git")), decoy_before);
}

#[tokio::test]
async fn bookkeeping_needs_no_identity_signer_or_consent_of_hooks() {
    let world = World::started(
        "rm ~/.gitconfig; git config commit.gpgSign true; git config gpg.program false
         printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
    )
    .await;
    world.agent("echo run > a.txt").await;
    world.run.checkpoint("Step one").await.unwrap();
    assert_eq!(world.agent("git log -1 --format='%an: %s'").await, "Flowsmith: Step one");
}
