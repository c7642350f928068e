//! Listing skills, commands and rules, and expanding `/name`.

use flowsmith_failure::Explain;
use flowsmith_inventory::{Error, assets};

use crate::scratch::{Scratch, sent};

async fn listed(scratch: &Scratch, agent: Option<&str>) -> Vec<String> {
    let all = sent(assets::list(&scratch.site, agent)).await.unwrap();
    all.iter()
        .map(|it| format!("{} {} {} {}", it.kind, it.scope, it.name, it.agents.join(",")))
        .collect()
}

async fn prompt(scratch: &Scratch, agent: &str, message: &str) -> Option<String> {
    sent(assets::expand(&scratch.site, agent, message)).await.unwrap().map(|it| it.prompt)
}

#[tokio::test]
async fn each_file_is_listed_once_with_the_agents_that_read_it() {
    let mut scratch = Scratch::new();
    scratch.write("home/.claude/commands/git/Ship.MD", "Ship it");
    scratch.write("repo/.gemini/commands/a/b.toml", "prompt = 'B'");
    scratch.skill("home/.agents/skills/pdf", "pdf", "PDFs");
    scratch.link("home/.cursor/skills/pdf", "home/.agents/skills/pdf");
    scratch.link("home/.agents/skills/pdf/loop", "home/.agents/skills");
    scratch.write("repo/CLAUDE.md", "Be brief");
    scratch.write("repo/api/.cursor/rules/style.mdc", "---\nglobs: *.rs\n---\nTabs");
    scratch.write("repo/web/GEMINI.md", "Not on the way to where we stand");
    scratch.site.folder = scratch.path("repo/api");
    assert_eq!(
        listed(&scratch, None).await,
        [
            "command home git:Ship claude,reasonix",
            "command project a:b gemini",
            "skill home pdf codex,cursor,gemini,opencode,qwen,copilot,pi,kimi,reasonix,deepseek",
            "rule project CLAUDE.md claude,copilot,reasonix,deepseek",
            "rule project style.mdc cursor",
        ]
    );
    assert_eq!(listed(&scratch, Some("Gemini")).await.len(), 2);
    let unknown = assets::list(&scratch.site, Some("claud")).await.unwrap_err();
    assert!(unknown.hint().unwrap().contains("claude, codex"));
    assert_eq!(assets::agents().count(), 14);
}

#[tokio::test]
async fn variables_move_an_agents_folder() {
    let mut scratch = Scratch::new();
    scratch.write("home/.codex/prompts/old.md", "Old");
    scratch.write("codex/prompts/new.md", "New");
    scratch.write("claude/CLAUDE.md", "Rule");
    scratch.write("home/.config/opencode/commands/kept.md", "Kept");
    scratch.set("CODEX_HOME", scratch.path("codex"));
    scratch.set("CLAUDE_CONFIG_DIR", scratch.path("claude"));
    scratch.set("XDG_CONFIG_HOME", "");
    assert_eq!(
        listed(&scratch, None).await,
        ["command home kept opencode", "command home new codex", "rule home CLAUDE.md claude"]
    );
}

#[tokio::test]
async fn claude_reads_agents_md_only_without_its_own() {
    let scratch = Scratch::new();
    scratch.write("repo/AGENTS.md", "Shared");
    assert!(listed(&scratch, Some("claude")).await[0].contains("AGENTS.md"));
    scratch.write("repo/CLAUDE.md", "Own");
    let own = ["rule project CLAUDE.md claude,copilot,reasonix,deepseek"];
    assert_eq!(listed(&scratch, Some("claude")).await, own);
}

#[tokio::test]
async fn any_agent_runs_any_command_and_prefers_its_own() {
    let scratch = Scratch::new();
    scratch.write("home/.claude/commands/fix.md", "---\ndescription: Fix\n---\nClaude: $ARGUMENTS");
    scratch.write("repo/.gemini/commands/fix.toml", "prompt = \"\"\"\nGemini: {{args}}\"\"\"");
    assert_eq!(prompt(&scratch, "gemini", "/fix 12\nnow").await.unwrap(), "Gemini: 12\nnow");
    assert_eq!(prompt(&scratch, "claude", " /FIX　登录").await.unwrap(), "Claude: 登录");
    assert_eq!(prompt(&scratch, "my-own-agent", "/fix 12").await.unwrap(), "Claude: 12");
    scratch.write("repo/.claude/commands/cafe\u{301}.md", "Brew");
    assert_eq!(prompt(&scratch, "claude", "/Café").await.unwrap(), "Brew");
    for message in ["fix", "/", "/compact", "/fix/a.rs is broken", "see /fix", "/ fix"] {
        assert_eq!(prompt(&scratch, "claude", message).await, None, "{message}");
    }
}

#[tokio::test]
async fn a_skill_comes_with_its_folder() {
    let scratch = Scratch::new();
    scratch
        .write("repo/.agents/skills/表单/SKILL.md", "---\nname: Fill Forms\n---\nawk '{print $1}'");
    let text = prompt(&scratch, "claude", "/表单 tax.pdf").await.unwrap();
    assert!(text.contains(scratch.path("repo/.agents/skills/表单").to_str().unwrap()));
    assert!(text.ends_with("awk '{print $1}'\n\nArguments: tax.pdf"), "{text}");
    assert_eq!(prompt(&scratch, "claude", "/fill-forms tax.pdf").await.unwrap(), text);
}

#[tokio::test]
async fn embedded_shell_stays_text() {
    let scratch = Scratch::new();
    let body = format!("!`touch '{}'`", scratch.path("ran").display());
    scratch.write("repo/.claude/commands/status.md", &body);
    let text = prompt(&scratch, "claude", "/status").await.unwrap();
    assert!(text.starts_with("Follow") && text.contains(&body) && text.contains("not been run"));
    assert!(!scratch.path("ran").exists());
}

#[tokio::test]
async fn a_file_saved_on_windows_reads_the_same() {
    let text = "\u{feff}\r\n--- \r\nDescription: 审查\r\n\r\n---\r\nReview\r\n$1\r\n";
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        let scratch = Scratch::new();
        scratch.write("repo/.claude/commands/review.md", bytes);
        let found = assets::expand(&scratch.site, "codex", "/review a").await.unwrap().unwrap();
        assert_eq!(
            (&*found.prompt, found.asset.description.as_deref()),
            ("Review\na", Some("审查"))
        );
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_used_says_why_and_spoils_no_other() {
    let scratch = Scratch::new();
    scratch.write("repo/.qwen/commands/good.md", "Good");
    scratch.write("repo/.qwen/commands/gbk.md", b"\xc9\xf3\xb2\xe9");
    scratch.write("repo/.qwen/commands/huge.md", vec![b'a'; (1 << 20) + 1]);
    scratch.write("repo/.qwen/commands/open.md", "---\ndescription: x\nText");
    scratch.write("repo/.qwen/commands/bare.toml", "description = 'x'\nprompt = oops");
    scratch.write("repo/.qwen/commands/deep.toml", format!("a = {}", "[".repeat(100_000)));
    scratch.write("home/key", "secret");
    scratch.link("repo/.qwen/commands/key.md", "home/key");
    let all = assets::list(&scratch.site, None).await.unwrap();
    for (name, cause) in [
        ("gbk", "UTF-8"),
        ("huge", "1 MB"),
        ("open", "closing"),
        ("bare", "line 2"),
        ("deep", "line 1"),
        ("key", "link"),
    ] {
        let asset = all.iter().find(|asset| asset.name == name).unwrap();
        assert!(asset.problem.as_ref().unwrap().contains(cause), "{asset:?}");
        let error = assets::expand(&scratch.site, "qwen", &format!("/{name}")).await.unwrap_err();
        assert!(matches!(error, Error::Invalid { path, .. } if path == asset.path));
    }
    assert_eq!(prompt(&scratch, "qwen", "/good").await.unwrap(), "Good");
}
