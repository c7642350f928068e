//! Stored sessions, in shapes that the real CLIs cannot be made to write here.

use std::{
    fs::File,
    time::{Duration, UNIX_EPOCH},
};

use flowsmith_inventory::{Error, import};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::scratch::{Scratch, sent};

fn store(scratch: &Scratch, name: &str, second: u64, rows: &[Value]) {
    let text: String = rows.iter().map(|row| format!("{row}\n")).collect();
    let path = scratch.write(&format!("home/{name}.jsonl"), text);
    File::open(path).unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
}

fn claude(role: &str, text: &str) -> Value {
    json!({"type": role, "cwd": "/srv/my-app", "message": {"content": text}})
}

fn cursor(role: &str, text: &str) -> Value {
    json!({"role": role, "message": {"content": [{"type": "text", "text": text}]}})
}

#[tokio::test]
async fn sessions_are_listed_newest_first_and_a_folder_is_never_guessed() {
    let scratch = Scratch::new();
    let asked = [cursor("user", "<user_query>\n加分页\n</user_query>"), cursor("assistant", "好")];
    store(&scratch, ".claude/projects/-srv-my-app/aa1", 1, &[claude("user", &"x".repeat(50))]);
    store(
        &scratch,
        ".claude/projects/-srv-my-app/aa1/subagents/agent-1",
        9,
        &[claude("user", "s")],
    );
    store(&scratch, ".claude/projects/-srv-my-app/empty", 9, &[json!({"type": "summary"})]);
    store(&scratch, ".cursor/projects/usr-bin/agent-transcripts/aa2/aa2", 3, &asked);
    store(&scratch, ".cursor/projects/srv-my-app/agent-transcripts/cc/cc", 2, &asked);
    let trust = r#"{"workspacePath": "/srv/my-app"}"#;
    scratch.write("home/.cursor/projects/srv-my-app/.workspace-trusted", trust);

    let all = sent(import::list(&scratch.site, None, 10, |_| false)).await.unwrap();
    let facts: Vec<_> =
        all.iter().map(|it| (&*it.id, it.folder.as_ref().and_then(|f| f.to_str()))).collect();
    assert_eq!(facts, [("aa2", None), ("cc", Some("/srv/my-app")), ("aa1", Some("/srv/my-app"))]);
    assert_eq!((&*all[0].title, all[2].title.chars().count()), ("加分页", 41));
    let here =
        import::list(&scratch.site, Some("/srv/my-app".as_ref()), 1, |_| false).await.unwrap();
    assert_eq!(here, all[1..2]);
    assert_eq!(
        import::list(&scratch.site, Some("/srv/my".as_ref()), 9, |_| false).await.unwrap(),
        []
    );

    assert_eq!(sent(import::read(&scratch.site, "C")).await.unwrap().exchanges[0].assistant, "好");
    assert!(matches!(import::read(&scratch.site, "aa").await, Err(Error::AmbiguousSession { .. })));
    assert!(matches!(import::read(&scratch.site, "").await, Err(Error::NoSession { .. })));
    assert!(matches!(import::read(&scratch.site, "empty").await, Err(Error::Invalid { .. })));
}

#[tokio::test]
async fn only_what_the_person_and_the_agent_said_is_read() {
    let scratch = Scratch::new();
    let flagged = |flag: &str| json!({"type": "user", flag: true, "message": {"content": "aside"}});
    let result =
        json!({"type": "user", "message": {"content": [{"type": "tool_result", "content": "ok"}]}});
    let rows = [
        flagged("isMeta"),
        claude("user", "<command-name>/clear</command-name>"),
        claude("user", "<local-command-stdout></local-command-stdout>"),
        claude("user", "<b>bold</b> fails"),
        claude("assistant", "Looking."),
        result,
        flagged("isSidechain"),
        flagged("isCompactSummary"),
        claude("assistant", "Fixed."),
    ];
    store(&scratch, ".claude/projects/p/s", 1, &rows);
    let read = import::read(&scratch.site, "s").await.unwrap();
    let said: Vec<_> = read.exchanges.iter().map(|it| (&*it.user, &*it.assistant)).collect();
    assert_eq!(said, [("<b>bold</b> fails", "Looking.\n\nFixed.")]);
    assert_eq!(read.damaged, 0);
}

#[tokio::test]
async fn a_long_session_keeps_its_first_and_latest_exchanges() {
    let scratch = Scratch::new();
    let mut rows: Vec<_> = (0..100).map(|n| claude("user", &format!("q{n}"))).collect();
    rows.push(claude("assistant", &format!("{}end", "长".repeat(30_000))));
    store(&scratch, ".claude/projects/p/s", 1, &rows);
    let read = import::read(&scratch.site, "s").await.unwrap();
    let users: Vec<_> = read.exchanges.iter().map(|it| &*it.user).collect();
    assert_eq!(
        (users.len(), read.omitted, users[0], users[1], users[29]),
        (30, 70, "q0", "q71", "q99")
    );
    let reply = &read.exchanges[29].assistant;
    assert!(reply.ends_with("长end") && reply.chars().count() == 20_001);
}

#[tokio::test]
async fn a_huge_file_is_listed_from_its_start_and_refused_whole() {
    let scratch = Scratch::new();
    store(&scratch, ".claude/projects/p/s", 1, &[claude("user", "hello")]);
    let file = File::options().write(true).open(scratch.path("home/.claude/projects/p/s.jsonl"));
    file.unwrap().set_len(100 << 30).unwrap();
    assert_eq!(import::list(&scratch.site, None, 1, |_| false).await.unwrap()[0].title, "hello");
    assert!(import::read(&scratch.site, "s").await.unwrap_err().to_string().contains("4 GB"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_lines_and_line_ends_change_nothing(
        noise in vec(vec(any::<u8>(), 0..40), 3),
        end in "\r?\n",
        mark in "\u{feff}?",
    ) {
        let scratch = Scratch::new();
        let mut bytes = mark.into_bytes();
        for (row, noise) in [claude("user", "问"), claude("assistant", "答"), json!([1])].iter().zip(noise) {
            bytes.extend([row.to_string().as_bytes(), end.as_bytes(), &noise, end.as_bytes()].concat());
        }
        bytes.extend(br#"{"type":"user","message":{"content":"cut sh"#);
        scratch.write("home/.claude/projects/p/s.jsonl", bytes);
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let read = runtime.block_on(import::read(&scratch.site, "s")).unwrap();
        let said: Vec<_> = read.exchanges.iter().map(|it| (&*it.user, &*it.assistant)).collect();
        prop_assert_eq!(said, [("问", "答")]);
        prop_assert!(read.damaged >= 1);
    }
}
