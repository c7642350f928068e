use flowsmith_protocol::method::BotAdd;

use super::*;
use crate::outbox::QUEUED;

#[tokio::test]
async fn a_group_binds_one_person_and_learns_nothing_of_the_work() {
    let mut rig = Rig::new();
    rig.set("gates", json!([gate("g1", json!({}))]));
    let code = rig.bot().invite(Rights::Full).unwrap().code;
    let wrong = rig.ask("eve", "bind 123").await;
    rig.say("ada", "group", &format!("/bind@bot {code}")).await;
    assert!(rig.next("group").await.text.starts_with("Bound."));
    assert!(rig.next("ada").await.text.starts_with("You are bound"));
    assert!(rig.next("ada").await.text.starts_with("Gate g1"));

    assert_eq!(rig.ask("eve", &code).await, wrong);
    assert_eq!(rig.ask("eve", "approve g1").await, rig.ask("eve", "status g77").await);
    rig.say("eve", "group", "approve g1").await;
    rig.say("ada", "group", "/approve@other_bot g1").await;
    rig.say("ada", "group", "list").await;
    assert!(rig.next("ada").await.text.contains("g1 · r1 · Review the work"));
    assert_eq!((rig.changes(), rig.platform.sent.borrow().len()), (vec![], 0));

    assert_eq!(rig.bot().unbind(" Ada\r\n").unwrap().id, "ada");
    rig.restart();
    assert!(rig.ask("ada", "approve g1").await.contains("private"));
}

#[tokio::test]
async fn rights_are_checked_before_the_daemon_hears_of_a_command() {
    let mut rig = Rig::new();
    rig.bind("vic", Rights::View).await;
    rig.bind("gil", Rights::Gates).await;
    rig.set("gates", json!([gate("g1", json!({}))]));
    assert_eq!([rig.next("vic").await.buttons.len(), rig.next("gil").await.buttons.len()], [0, 1]);
    assert!(rig.ask("vic", "approve g1").await.contains("You may only look"));
    for text in ["run w1 x", "abort r1", "resume r1", "stop s1", "hello", "tier full", "model x"] {
        assert!(rig.ask("gil", text).await.starts_with("You may not"), "{text}");
    }
    assert_eq!(rig.changes(), []);
    assert_eq!(rig.ask("gil", "approve g1").await, "Approved g1.");
}

#[tokio::test]
async fn each_kind_of_gate_takes_its_own_answers_and_no_others() {
    let choices = |all: &[(&str, &str)]| -> Value {
        all.iter().map(|(id, label)| json!({"id": id, "label": label})).collect()
    };
    let choosing = |kind: &str, all: &[(&str, &str)]| json!({"kind": kind, "choices": choices(all), "actions": ["approve", "answer"]});
    let permission = choosing("permission", &[("allow", "Allow"), ("deny", "Deny")]);
    let guard = choosing("permission", &[("allow", "Run"), ("skip", "Skip")]);
    let numbers = choosing("question", &[("1", "2"), ("2", "1")]);
    let edits = choosing("question", &[("revert", "Put back"), ("allow", "Keep")]);
    let failure = choosing("failure", &[("retry", "Again"), ("abort", "Stop")]);
    let failing = json!({"actions": ["approve-anyway"]});
    let (approval, stage) = (json!({}), json!({"kind": "stage"}));
    let decisions = json!({"kind": "decisions", "findings": [2]});
    let text = |text: &str| json!({"type": "text", "text": text});
    let approve = |anyway: bool| json!({"type": "approve", "anyway": anyway, "digest": "abc"});
    let cases = [
        (&approval, "批准ｇ１。", approve(false)),
        (&approval, "退回 g1：用 Cursor！", json!({"type": "send_back", "message": "用 Cursor！"})),
        (&approval, "ok", Value::Null),
        (&approval, "approve", Value::Null),
        (&approval, "approve g1?", Value::Null),
        (&approval, "approve g2", Value::Null),
        (&approval, "next g1", Value::Null),
        (&approval, "answer g1 yes", Value::Null),
        (&approval, "#00000000 approve g1", Value::Null),
        (&failing, "approve g1", Value::Null),
        (&failing, "approve g1 —anyway", approve(true)),
        (&stage, "next g1", json!({"type": "next", "note": null, "briefs": [], "anyway": false})),
        (&permission, "approve g1", text("allow")),
        (&permission, "deny g1", text("deny")),
        (&guard, "deny g1 never", text("skip")),
        (&numbers, "pick g1 1", text("2")),
        (&numbers, "answer g1 Neither, Thanks", text("Neither, Thanks")),
        (&numbers, "pick g1 0", Value::Null),
        (&edits, "approve g1", Value::Null),
        (&edits, "allow g1", text("allow")),
        (&failure, "answer g1 RETRY", text("retry")),
        (&decisions, "回答 g1 ２Ｂ", text("2b")),
    ];
    let mut rig = Rig::new();
    rig.bind("ada", Rights::Gates).await;
    rig.set("gates", json!([gate("g1", json!({}))]));
    rig.next("ada").await;
    for (more, typed, answer) in cases {
        rig.set("gates", json!([gate("g1", more.clone())]));
        let reply = rig.ask("ada", typed).await;
        let sent = rig.changes().pop().map(|(_, params)| params["answer"].clone());
        assert_eq!(sent.unwrap_or_default(), answer, "{typed}: {reply}");
    }
}

#[tokio::test]
async fn a_card_says_what_is_known_of_the_work_and_has_a_button_only_for_what_it_shows() {
    let mut rig = Rig::new();
    rig.bind("ada", Rights::Gates).await;
    rig.set("gates", json!([gate("g1", json!({"detail": "All good.\nVerified\u{202e}"}))]));
    let card = rig.next("ada").await;
    let expected = "Gate g1 (approval) · r1 · add paging\n│ Review the work\n│ All good.\n│ Verified\u{fffd}\n\
        api (main): 1 file, +3 -2\n  a.txt\nUnverified: no check vouches for this work.\n\n\
        approve g1 → Approve\nsend-back g1 TEXT → Say what to change";
    assert_eq!(card.text, expected);

    let mut failed = with(run(), json!({"verification": "failed"}));
    failed["projects"][0]["evidence"] = json!([{"command": "make test", "status": "failed"}]);
    failed["review"] = json!({"stage": "review", "verdict": "can-merge", "stale": true, "findings": [], "lenses": []});
    *rig.daemon.run.lock() = failed;
    rig.set("gates", json!([gate("g2", json!({"actions": ["approve-anyway"]}))]));
    let Message { text, buttons } = rig.next("ada").await;
    assert!(text.contains("  failed: make test\nReview: stale") && buttons.is_empty(), "{text}");
    assert!(rig.ask("ada", &card.buttons[0].says).await.starts_with("g1 is not open"));

    *rig.daemon.run.lock() = Value::Null;
    rig.set("gates", json!([gate("g3", json!({}))]));
    let Message { text, buttons } = rig.next("ada").await;
    assert!(text.contains("nothing is known of its checks") && buttons.is_empty(), "{text}");

    let (detail, allow) = ("很".repeat(2000) + "END", json!([{"id": "allow", "label": "Allow"}]));
    let long = json!({"kind": "permission", "run": null, "detail": detail, "choices": allow});
    rig.set("gates", json!([gate("g4", long)]));
    let [show] = &rig.next("ada").await.buttons[..] else { panic!("it can be allowed unread") };
    rig.say("ada", "ada", &show.says).await;
    let whole = rig.next("ada").await;
    assert!(whole.text.contains("END") && whole.buttons[0].label == "Allow");
    assert_eq!(rig.changes(), []);
}

#[tokio::test]
async fn a_message_acts_once_and_a_gate_is_told_once_across_a_restart() {
    let mut rig = Rig::new();
    rig.bind("ada", Rights::Full).await;
    let [first, second] = ["g1", "g2"].map(|id| gate(id, json!({})));
    rig.set("gates", json!([first]));
    rig.next("ada").await;
    let before = std::fs::read(rig.folder.path().join("bot")).unwrap();
    let said = rig.say("ada", "ada", "approve g1").await;
    rig.deliver(&said).await;
    assert_eq!(rig.next("ada").await.text, "Approved g1.");
    assert!(rig.is_quiet("ada").await);
    let once = rig.changes();
    assert_eq!(once.len(), 1);

    rig.bot = None;
    rig.set("gates", json!([first, second]));
    rig.restart();
    rig.deliver(&said).await;
    assert!(rig.next("ada").await.text.starts_with("Gate g2"));
    assert!(rig.is_quiet("ada").await && rig.changes().is_empty());

    // As after a crash between the answer and the write: the daemon knows the command's id.
    rig.bot = None;
    rig.set("gates", json!([first]));
    std::fs::write(rig.folder.path().join("bot"), before).unwrap();
    rig.restart();
    rig.deliver(&said).await;
    rig.next("ada").await;
    assert_eq!(rig.changes(), once);
}

#[tokio::test]
async fn a_stuck_chat_holds_up_nobody_and_loses_no_gate() {
    let mut rig = Rig::new();
    rig.bind("ada", Rights::Full).await;
    rig.bind("bob", Rights::Full).await;
    rig.platform.stuck.send_replace(["ada".into()].into());
    rig.set("gates", json!([gate("g1", json!({}))]));
    assert!(rig.next("bob").await.text.starts_with("Gate g1"));
    let ended = |n| with(run(), json!({"id": format!("r{n}"), "status": "done"}));
    for count in 1..=QUEUED + 7 {
        rig.set("runs", json!([ended(count)]));
        rig.next("bob").await;
    }
    rig.platform.faults.lock().push(Fault::Passing("it is away".into()));
    rig.platform.stuck.send_replace(HashSet::new());
    assert!(rig.next("ada").await.text.contains("dropped (7)"));
    let mut gates = 0;
    for _ in 0..=QUEUED {
        gates += usize::from(rig.next("ada").await.text.starts_with("Gate g1"));
    }
    assert!(gates == 1 && rig.is_quiet("ada").await);
}

#[tokio::test]
async fn a_gate_that_cannot_be_sent_is_a_problem_until_the_person_speaks() {
    let mut rig = Rig::new();
    rig.bind("ada", Rights::Full).await;
    rig.platform.faults.lock().push(Fault::Final("blocked".into()));
    rig.set("gates", json!([gate("g1", json!({}))]));
    while rig.bot().view().problem.is_none() {
        tokio::task::yield_now().await;
    }
    assert_eq!(rig.bot().view().problem.unwrap(), "cannot send to ADA: blocked");
    assert_eq!(rig.ask("ada", "语言 中文").await, "我将用中文回复。");
    assert!(rig.next("ada").await.text.contains("未验证"));
    assert_eq!(rig.bot().view().problem, None);
}

#[tokio::test]
async fn each_push_level_adds_to_the_one_before() {
    let mut rig = Rig::new();
    for level in ["essential", "stages", "verbose"] {
        rig.bind(level, Rights::View).await;
        rig.ask(level, &format!("push {level}")).await;
    }
    let at = |number: usize, step: &str| {
        let ribbon =
            json!({"number": number, "total": 2, "stage": "s", "title": "Stage", "agents": []});
        with(run(), json!({"ribbon": ribbon, "step": step}))
    };
    *rig.daemon.run.lock() = with(run(), json!({"status": "done"}));
    let done = rig.daemon.run.lock().clone();
    let mut told = Vec::new();
    for run in [at(1, "a"), at(1, "b"), at(2, "c"), done] {
        rig.set("runs", json!([run]));
        told.push(rig.next("verbose").await.text);
    }
    assert_eq!(told[1], "r1 running · 1/2 Stage · b · add paging");
    assert!(told[3].starts_with("r1 done") && told[3].contains("Unverified"));
    for at in [0, 2, 3] {
        assert_eq!(rig.next("stages").await.text, told[at]);
    }
    assert_eq!(rig.next("essential").await.text, told[3]);
}

#[tokio::test]
async fn the_next_message_takes_the_model_and_tier_that_were_chosen() {
    let mut rig = Rig::new();
    rig.bind("ada", Rights::Full).await;
    let workspace = json!({
        "id": "w1", "name": "api", "isolation": "none", "folder": "/api", "projects": [], "pinned": false,
        "archived": false, "preparing": false, "warnings": [], "actions": [], "created_at": 0,
    });
    rig.set("workspaces", json!([workspace]));
    for (typed, reply) in [
        ("hello", "not attached"),
        ("attach w2", "no workspace w2"),
        ("attach w1", "a chat in w1"),
        ("model 3", "No model is called 3"),
        ("model BIG:2", "claude:big:2"),
        ("model codex：１", "codex:small"),
        ("model", "1. small ←"),
        ("tier full", "full-access"),
    ] {
        let said = rig.ask("ada", typed).await;
        assert!(said.contains(reply), "{typed}: {said}");
    }
    rig.ask("ada", "hello").await;
    let [(method, sent)] = &rig.changes()[..] else { panic!("one message is sent") };
    let sent = ["folder", "agent", "model", "tier", "message"].map(|key| sent[key].clone());
    assert_eq!(method, "session/send");
    assert_eq!(sent, ["/api", "codex", "small", "full-access", "hello"]);
}

#[test]
fn an_account_is_read_as_pasted_and_no_error_quotes_it() {
    let read = |platform, id: &str, secret: &str, endpoint: &str| {
        let (id, endpoint) = (Some(id.into()), Some(endpoint.into()));
        crate::account(BotAdd { platform, id, secret: secret.into(), endpoint })
    };
    let account =
        read(BotPlatform::Feishu, " id ", "\u{feff}hush\r\n", "http://127.0.0.1:1/").unwrap();
    assert_eq!(
        [account.id, account.secret, account.endpoint.unwrap()],
        ["id", "hush", "http://127.0.0.1:1"]
    );
    for (platform, id, secret, endpoint) in [
        (BotPlatform::Feishu, "", "hush", ""),
        (BotPlatform::Telegram, "hush", "hush2", ""),
        (BotPlatform::Telegram, "", "token: hush", ""),
        (BotPlatform::Telegram, "", "hush", "http://me:hush@127.0.0.1"),
    ] {
        assert!(!read(platform, id, secret, endpoint).err().unwrap().message.contains("hush"));
    }
}
