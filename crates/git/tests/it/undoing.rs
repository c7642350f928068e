use flowsmith_git::{Advance, Obstacle, Undo};

use crate::world::{KEY, Ready, World, contents};

async fn landed() -> (World, Ready) {
    let world = World::started("").await;
    world.agent("echo run > a.txt; echo new > new.txt").await;
    let ready = world.land().await;
    (world, ready)
}

/// Undoes twice, which must be the same as once.
async fn undo(world: &World, ready: &Ready) -> Undo {
    let undo = world.repo.undo(KEY, "main", &ready.commit).await.unwrap();
    assert_eq!(world.repo.undo(KEY, "main", &ready.commit).await.unwrap(), undo);
    undo
}

#[tokio::test]
async fn an_unpushed_tip_is_taken_off_and_can_land_again() {
    let (world, ready) = landed().await;
    world.sh("echo mine > b.txt").await;
    for _ in 0..2 {
        assert_eq!(undo(&world, &ready).await, Undo::MovedBack { to: ready.tip.clone() });
        assert_eq!(
            world.sh("git status --porcelain; git log --format=%s").await,
            " M b.txt\nfirst"
        );
        assert_eq!(world.advance(&ready, None).await, Advance::Landed);
    }
}

#[tokio::test]
async fn a_pushed_buried_or_rewritten_landing_is_reverted() {
    for script in [
        "git init -q --bare ../origin; git remote add origin ../origin; git push -q origin main",
        "echo later > b.txt; git commit -qam later",
        "git commit -q --amend -m reworded",
    ] {
        let (world, ready) = landed().await;
        let tip = world.sh(&format!("{script}; git rev-parse main")).await;
        assert_eq!(
            undo(&world, &ready).await,
            Undo::Reverted { commit: world.repo.tip("main").await.unwrap() }
        );
        let seen = world
            .sh("git status --porcelain; cat a.txt; git show --name-status --format='%P %an %s'")
            .await;
        assert_eq!(seen, format!("a\n{tip} Ada Revert \"Add paging\"\n\nM\ta.txt\nD\tnew.txt"));
    }
}

#[tokio::test]
async fn later_work_on_the_same_files_stops_it() {
    let (world, ready) = landed().await;
    world.sh("echo mine > a.txt").await;
    let files = vec!["a.txt".to_owned()];
    let overlap = Obstacle::Overlap { checkout: world.root.clone(), files: files.clone() };
    assert_eq!(undo(&world, &ready).await, Undo::Refused(overlap));
    world.sh("git commit -qam mine").await;
    assert_eq!(undo(&world, &ready).await, Undo::Conflict { files });
    assert_eq!(world.sh("cat a.txt new.txt; git reset -q --hard HEAD~2").await, "mine\nnew");
    assert_eq!(undo(&world, &ready).await, Undo::AlreadyGone);
}

#[tokio::test]
async fn included_edits_are_uncommitted_again() {
    let world = World::new().await;
    world.sh("echo mine > a.txt; rm b.txt; echo draft > new.txt").await;
    let before = (contents(&world.root), world.status().await);
    let included = world.start(true).await;
    world.agent("echo more >> a.txt; echo run > c.txt").await;
    let ready = world.ready("main").await;
    assert_eq!(world.advance(&ready, included.as_deref()).await, Advance::Landed);
    undo(&world, &ready).await;
    assert_eq!((contents(&world.root), world.status().await), before);
}
