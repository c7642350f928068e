//! Catalogues, and installing skills from them.

use std::fs;

use flowsmith_host::Launch;
use flowsmith_inventory::{Catalogues, Error, Result, assets, market};
use flowsmith_protocol::inventory::{Placement, Scope};

use crate::scratch::{Scratch, sent};

fn shop() -> (Scratch, Catalogues) {
    let scratch = Scratch::new();
    scratch.skill("shop/skills/pdf", "pdf", "填写 PDF 表单");
    scratch.script("shop/skills/pdf/scripts/fill.sh", "echo filled");
    scratch.skill("shop/skills/a-report", "a-report", "Exports a PDF");
    let catalogues = scratch.catalogues(&["../shop"]);
    (scratch, catalogues)
}

fn named(agents: &[&str]) -> Vec<String> {
    agents.iter().map(|agent| (*agent).into()).collect()
}

fn outcomes(scratch: &Scratch, placements: Vec<Placement>) -> Vec<String> {
    placements.iter().map(|it| format!("{} {}", it.outcome, scratch.relative(&it.path))).collect()
}

async fn install(scratch: &Scratch, from: &Catalogues, agents: &[&str]) -> Result<Vec<String>> {
    let agents = named(agents);
    let placed = sent(market::install(from, &scratch.site, "PDF", &agents, Scope::Home)).await?;
    Ok(outcomes(scratch, placed))
}

async fn remove(scratch: &Scratch, agents: &[&str]) -> Result<Vec<String>> {
    let removed = sent(market::remove(&scratch.site, "pdf", &named(agents), Scope::Home)).await?;
    Ok(outcomes(scratch, removed))
}

async fn found(scratch: &Scratch, from: &Catalogues, query: &str) -> Vec<String> {
    let view = sent(market::search(from, &scratch.site, query)).await.unwrap();
    view.skills.into_iter().map(|skill| skill.name).collect()
}

async fn git(scratch: &Scratch, script: &str) {
    let script = format!("g='git -c user.name=t -c user.email=t@example.org'; set -e; {script}");
    let launch = Launch::shell(script, scratch.path("shop"), scratch.site.env.clone());
    let output = scratch.host.output(launch, &[], 1 << 20).await.unwrap();
    assert!(output.exit.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[tokio::test]
async fn search_ranks_names_first_and_reads_chinese() {
    let (scratch, shop) = shop();
    assert_eq!(found(&scratch, &shop, " ").await, ["a-report", "pdf"]);
    assert_eq!(found(&scratch, &shop, "Pdf").await, ["pdf", "a-report"]);
    for query in ["表", "表单", "ＰＤＦ表单", "表单，填写"] {
        assert_eq!(found(&scratch, &shop, query).await, ["pdf"], "{query}");
    }
    assert!(found(&scratch, &shop, "pdf excel").await.is_empty());
    let preview = sent(market::show(&shop, &scratch.site, "pdf")).await.unwrap();
    assert_eq!(preview.text, scratch.read("shop/skills/pdf/SKILL.md"));
    assert_eq!(preview.files, ["SKILL.md", "scripts/fill.sh"].map(std::path::PathBuf::from));
}

#[tokio::test]
async fn every_agent_gets_the_skill_and_a_shared_folder_gets_it_once() {
    let (scratch, shop) = shop();
    let placed =
        install(&scratch, &shop, &["opencode", "codex", "claude", "gemini"]).await.unwrap();
    assert_eq!(placed, ["installed home/.agents/skills/pdf", "installed home/.claude/skills/pdf"]);
    assert!(flowsmith_host::is_executable(
        &scratch.path("home/.claude/skills/pdf/scripts/fill.sh")
    ));
    assert_eq!(market::show(&shop, &scratch.site, "pdf").await.unwrap().skill.installed.len(), 2);
    for agent in assets::agents() {
        for scope in [Scope::Home, Scope::Project] {
            let (scratch, shop) = self::shop();
            market::install(&shop, &scratch.site, "pdf", &named(&[agent]), scope).await.unwrap();
            let seen = assets::list(&scratch.site, Some(agent)).await.unwrap();
            assert_eq!(
                seen.iter().map(|it| (&*it.name, it.scope)).collect::<Vec<_>>(),
                [("pdf", scope)]
            );
        }
    }
}

#[tokio::test]
async fn with_no_agent_named_those_in_use_get_it_and_linked_folders_are_one() {
    let (scratch, shop) = shop();
    assert!(matches!(install(&scratch, &shop, &[]).await, Err(Error::NoAgents)));
    scratch.write("home/.codex/config.toml", "");
    scratch.write("home/.agents/skills/README", "");
    scratch.link("home/.claude/skills", "home/.agents/skills");
    assert_eq!(install(&scratch, &shop, &[]).await.unwrap(), ["installed home/.agents/skills/pdf"]);
}

#[tokio::test]
async fn our_copy_is_updated_until_the_user_edits_it() {
    let (scratch, shop) = shop();
    let both = ["claude", "codex"];
    install(&scratch, &shop, &both).await.unwrap();
    scratch.write("home/.claude/skills/pdf/scripts/__pycache__/a.pyc", "");
    assert!(
        install(&scratch, &shop, &both).await.unwrap().iter().all(|it| it.starts_with("unchanged"))
    );
    fs::remove_dir_all(scratch.path("shop/skills/pdf/scripts")).unwrap();
    assert!(
        install(&scratch, &shop, &both).await.unwrap().iter().all(|it| it.starts_with("updated"))
    );
    assert!(!scratch.path("home/.claude/skills/pdf/scripts").exists());

    scratch.write("home/.claude/skills/pdf/notes.md", "mine");
    scratch.skill("shop/skills/pdf", "pdf", "Newer");
    assert!(matches!(install(&scratch, &shop, &both).await, Err(Error::Edited { .. })));
    assert!(!scratch.read("home/.agents/skills/pdf/SKILL.md").contains("Newer"));
    assert_eq!(fs::read_dir(scratch.path("home/.agents/skills")).unwrap().count(), 1);
    let removed = remove(&scratch, &[]).await.unwrap();
    assert_eq!(removed, ["kept home/.claude/skills/pdf", "removed home/.agents/skills/pdf"]);
    assert!(matches!(remove(&scratch, &[]).await, Err(Error::Edited { .. })));
    assert!(matches!(remove(&scratch, &["codex"]).await, Err(Error::NotInstalled { .. })));
    assert_eq!(scratch.read("home/.claude/skills/pdf/notes.md"), "mine");
}

#[tokio::test]
async fn a_skill_that_is_not_ours_is_left_alone() {
    let (scratch, shop) = shop();
    scratch.write("home/.claude/skills/Pdf/SKILL.md", "mine");
    assert!(matches!(install(&scratch, &shop, &["claude"]).await, Err(Error::NotOurs { .. })));
    assert!(matches!(remove(&scratch, &[]).await, Err(Error::NotOurs { .. })));
    assert_eq!(scratch.read("home/.claude/skills/Pdf/SKILL.md"), "mine");
    let up = market::remove(&scratch.site, "../skills", &[], Scope::Home).await;
    assert!(matches!(up, Err(Error::BadName { .. })));
}

#[tokio::test]
async fn no_link_or_name_leads_out() {
    let (scratch, shop) = shop();
    scratch.link("shop/skills/pdf/README.md", "shop/skills/pdf/SKILL.md");
    install(&scratch, &shop, &["codex"]).await.unwrap();
    assert!(!scratch.path("home/.agents/skills/pdf/README.md").is_symlink());
    assert!(scratch.read("home/.agents/skills/pdf/README.md").contains("Steps"));

    scratch.link("repo/.claude", "home");
    let agents = named(&["claude"]);
    let error = market::install(&shop, &scratch.site, "pdf", &agents, Scope::Project).await;
    assert!(error.unwrap_err().to_string().contains("is a link"));

    scratch.write("home/key", "secret");
    scratch.link("shop/skills/pdf/key", "home/key");
    let error = install(&scratch, &shop, &["claude"]).await.unwrap_err();
    assert!(error.to_string().contains("pdf/key: it is a link that leads out"), "{error}");
    assert!(!scratch.path("home/.claude/skills/pdf").exists());

    scratch.skill("shop/skills/up", "../up", "Climbs");
    let view = market::search(&shop, &scratch.site, "").await.unwrap();
    assert!(view.skills.len() == 2 && view.problems[0].contains("`../up`"), "{view:?}");
}

#[tokio::test]
async fn an_oversized_skill_is_refused() {
    let (scratch, shop) = shop();
    fs::File::create(scratch.path("shop/skills/pdf/big")).unwrap().set_len(10 << 30).unwrap();
    assert!(
        install(&scratch, &shop, &["claude"]).await.unwrap_err().to_string().contains("100 MB")
    );
}

#[tokio::test]
async fn what_a_crash_left_is_not_listed_and_installs_at_once_take_turns() {
    let (scratch, shop) = shop();
    scratch.skill("home/.claude/skills/.flowsmith-staging-x/new", "pdf", "Half");
    assert_eq!(assets::list(&scratch.site, None).await.unwrap(), []);
    let one = || install(&scratch, &shop, &["claude"]);
    let (a, b) = tokio::try_join!(one(), one()).unwrap();
    let mut both = [a, b].concat();
    both.sort();
    assert_eq!(both, ["installed home/.claude/skills/pdf", "unchanged home/.claude/skills/pdf"]);
    assert_eq!(fs::read_dir(scratch.path("home/.claude/skills")).unwrap().count(), 1);
}

#[tokio::test]
async fn a_git_catalogue_is_kept_until_it_is_refreshed_and_outlives_its_source() {
    let (mut scratch, _) = shop();
    git(&scratch, "git init -q; git add .; $g commit -qm one; git clone -q --bare . ../bare.git")
        .await;
    let url = format!("file://{}", scratch.path("shop").display());
    let cached = scratch.catalogues(&[&url]);
    let fresh = Catalogues { refresh: true, ..cached.clone() };
    assert_eq!(found(&scratch, &cached, "").await, ["a-report", "pdf"]);
    git(&scratch, "git rm -qr skills/a-report; $g commit -qm two").await;
    scratch.set("GIT_WORK_TREE", scratch.path("repo"));
    assert_eq!(found(&scratch, &cached, "").await, ["a-report", "pdf"]);
    assert_eq!(found(&scratch, &fresh, "").await, ["pdf"]);
    assert_eq!(found(&scratch, &scratch.catalogues(&["../bare.git"]), "").await.len(), 2);

    fs::remove_dir_all(scratch.path("shop")).unwrap();
    let view = market::search(&fresh, &scratch.site, "").await.unwrap();
    assert_eq!((view.skills.len(), view.problems.len()), (1, 1));
    assert!(matches!(install(&scratch, &fresh, &["claude"]).await, Err(Error::Catalogue { .. })));
    assert_eq!(install(&scratch, &cached, &["claude"]).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_bad_catalogue_is_named_and_no_other_stands_in_for_it() {
    let (scratch, _) = shop();
    let catalogues = scratch.catalogues(&["~/gone", "--upload-pack=x", "../shop"]);
    let view = market::search(&catalogues, &scratch.site, "").await.unwrap();
    assert!(
        view.skills.len() == 2 && view.problems.len() == 2 && view.problems[0].contains("~/gone")
    );
    assert!(matches!(install(&scratch, &catalogues, &["pi"]).await, Err(Error::Catalogue { .. })));
    let none = market::search(&scratch.catalogues(&[""]), &scratch.site, "").await;
    assert!(matches!(none, Err(Error::NoCatalogue)));
}
