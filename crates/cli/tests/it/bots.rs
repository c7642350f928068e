//! Bots, from a mock of each platform through the real daemon.

use flowsmith_testkit::{chat::Chat, world::until};

use crate::{terminal::Terminal, *};

fn add(chat: &Chat, platform: &str, secret: &str) -> String {
    let id = if chat.id().is_empty() { String::new() } else { format!("--id {}", chat.id()) };
    format!(
        "printf '%s\\r\\n' '{secret}' | flowsmith bot add {platform} {id} --endpoint {}",
        chat.url()
    )
}

fn bind(world: &World, chat: &Chat, platform: &str, person: &str) {
    let code = world.run(&format!("flowsmith bot invite {platform} --json")).exits(0).json();
    chat.say(person, &format!("bind {}", text(&code["code"])));
}

/// Ann is bound, and `w1` is the repository.
fn bound(world: &World, platform: &str) -> Chat {
    let chat = Chat::start(platform);
    world.sh(&format!("{}; flowsmith workspace open .", add(&chat, platform, chat.secret())));
    bind(world, &chat, platform, "ann");
    chat.until("ann", "You are bound");
    chat
}

fn ask(chat: &Chat, words: &str, reply: &str) -> String {
    chat.say("ann", words);
    chat.until("ann", reply).text
}

fn count(chat: &Chat, words: &str) -> usize {
    chat.sent().iter().filter(|it| it.text.contains(words)).count()
}

fn lands_a_run(platform: &str) {
    let world = checked_world();
    let chat = bound(&world, platform);
    chat.say("ann", "run w1 change a");
    let card = chat.until("ann", "Gate g1");
    for part in ["api (main): 1 file, +1 -1", "passed: grep -q new a.txt", "Verified:"] {
        assert!(card.text.contains(part), "{}", card.text);
    }
    chat.redeliver();
    ask(&chat, "ok", "an answer names its gate");
    chat.click("eve", &card, "Approve");
    chat.until_acknowledged();
    ask(&chat, "status", "g1 · r1");

    world.sh("flowsmith daemon stop");
    chat.click("ann", &card, "Approve");
    chat.say("ann", "run w1 change b");
    chat.say("ann", "status");
    chat.let_a_day_pass();
    world.sh("flowsmith daemon start");
    for words in ["still want it.\n│ approve g1", "still want it.\n│ run w1 change b", "g1 · r1"]
    {
        chat.until("ann", words);
    }
    assert_eq!(world.sh("cat a.txt"), "old");

    chat.click("ann", &card, "Approve");
    chat.redeliver();
    assert!(chat.until("ann", "r1 done").text.contains("Merged."));
    chat.click("ann", &card, "Approve");
    chat.until("ann", "g1 is not open");
    assert_eq!(world.sh("cat a.txt"), "new");
    let once = ["Started r", "Gate g", "Approved g1", "is not open"].map(|it| count(&chat, it));
    assert_eq!((once, world.prompts().len(), chat.refusals()), ([1; 4], 1, vec![]));
}

#[test]
fn dingtalk_lands_a_run() {
    lands_a_run("dingtalk");
}

#[test]
fn telegram_lands_a_run() {
    lands_a_run("telegram");
}

#[test]
fn feishu_lands_a_run() {
    lands_a_run("feishu");
}

#[test]
fn a_chat_is_steered_from_a_bot_and_goes_on_after_a_crash() {
    let world = world();
    let asks =
        json!({"title": "make clean", "then": [{"say": "Cleaned."}], "else": [{"say": "Left."}]});
    world.agent(json!([
        {"when": "linger", "do": ["hang"]},
        {"when": "tidy", "do": [{"ask": asks}]},
        {"do": [{"say": "你好"}]},
    ]));
    let chat = bound(&world, "telegram");
    ask(&chat, "attach w1", "starts a chat in w1");
    ask(&chat, "tier read-only", "read-only");
    ask(&chat, "model", "scripted");
    assert_eq!(ask(&chat, "say hello", "s1 done"), "s1 done · scripted · read-only\n│ 你好");

    world.kill_daemon();
    chat.redeliver();
    world.sh("flowsmith daemon start");
    ask(&chat, "权限 可写", "workspace-write");
    chat.say("ann", "tidy up");
    chat.click("ann", &chat.until("ann", "make clean"), "Allow");
    chat.until("ann", "Cleaned.");
    ask(&chat, "linger", "Sent to");
    ask(&chat, "stop", "s1 interrupted");
    assert_eq!(["你好", "s2", "Cleaned."].map(|it| count(&chat, it)), [1, 0, 1]);
}

#[test]
fn a_staged_run_is_started_advanced_and_aborted_in_chinese() {
    let world = world();
    world.workflow("stages: [{id: plan, prompt: Plan it}, {id: build, prompt: Build it}]");
    world.agent(json!([{"do": [{"say": "Understood."}]}]));
    let chat = bound(&world, "telegram");
    ask(&chat, "语言 中文", "中文");
    world.sh("echo mine > a.txt");
    ask(&chat, "运行 w1 工作流=flow 加分页", "dirty=omit");
    let card = ask(&chat, "运行 w1 工作流=flow dirty=omit 加分页", "关卡 g1（阶段）");
    assert!(card.contains("未验证") && card.contains("推进 g1"), "{card}");
    ask(&chat, "推进g1", "关卡 g2");
    ask(&chat, "中止 r1", "r1 已中止");
    assert_eq!(world.status("r1")["status"], "aborted");
}

#[test]
fn a_question_a_race_and_a_doubt_are_answered() {
    let world = checked_world();
    world.agent(json!([
        {"when": "stage \"Design\"", "do": [{"say": "# Paging\n\n## api\nAdd pages."}]},
        {"when": "stage \"Develop\"", "do": [{"say": "DOUBT: There is no list."}]},
        {"do": [{"shell": "echo wrong > a.txt"}]},
    ]));
    world.second_agent("other", doing("echo new > a.txt"));
    world.workflow(
        "isolation: none
steps:
  - { id: count, gate: { question: How many?, options: ['2', '1'] } }
  - { id: why, gate: { question: Why? } }
  - { id: note, run: 'echo {{ steps.count.output }} {{ steps.why.output }} > ../noted' }",
    );
    let chat = bound(&world, "dingtalk");
    chat.say("ann", "run w1 workflow=flow ask");
    chat.click("ann", &chat.until("ann", "Gate g1 (question)"), "2");
    chat.until("ann", "Gate g2 (question)");
    ask(&chat, "answer g2 因为 Pages", "r1 done");
    assert_eq!(world.sh("cat ../noted"), "2 因为 Pages");

    ask(&chat, "run w1 workflow=race agents=scripted,other Paging", "pick g3 1 → other: verified");
    ask(&chat, "approve g3", "That does not answer g3");
    ask(&chat, "pick g3 1", "Gate g4 (approval)");
    ask(&chat, "approve g4", "r2 done");
    assert_eq!(world.sh("cat a.txt"), "new");

    world.run("flowsmith run Paging -w standard --stages design,develop").exits(3);
    let card = ask(&chat, "next g5", "Gate g6 (doubt)");
    assert!(card.contains("│ There is no list."), "{card}");
    ask(&chat, "approve g6", "That does not answer g6");
    ask(&chat, "pick g6 1", "Gate g7 (stage)");
}

#[test]
fn the_secret_is_tried_first_and_kept_from_views_files_and_steps() {
    let (world, chat) = (world(), Chat::start("telegram"));
    let (secret, list) = (chat.secret(), || world.run("flowsmith bot --json").exits(0).json());
    let wrong = world.run(&add(&chat, "telegram", &format!("{secret}x"))).exits(1).says("refuses");
    let argument = format!("flowsmith bot add telegram {secret} --endpoint {}", chat.url());
    let argument = world.run(&argument).exits(2);
    assert_eq!(list(), json!([]));
    world.run("flowsmith bot invite telegram").exits(1).says("bot add telegram");
    world.sh(&add(&chat, "telegram", secret));
    bind(&world, &chat, "telegram", "ann");
    chat.until("ann", "You are bound");

    // Its people stay when the secret is given again.
    let again = format!("flowsmith bot add telegram --endpoint {}", chat.url());
    let mut terminal = Terminal::open(&world, &again);
    terminal.sees("The token (hidden):").types(&format!("{secret}\n")).exits(0);
    world.run(&format!("grep -F '{secret}' ../screen")).exits(1);
    until("it is connected", || list()[0]["is_connected"] == true);
    let shown = world.run("flowsmith bot list").exits(0).says("connected").says("ann");
    assert!(
        ![wrong.stderr, argument.stderr, shown.stdout, list().to_string()]
            .concat()
            .contains(secret)
    );
    world.run(&format!("grep -rlF '{secret}' \"$FLOWSMITH_HOME\" -D skip")).exits(1);
    assert_eq!(world.run("flowsmith credentials list --json").json(), json!([]));
    world.workflow("steps: [{id: leak, run: env, needs: {credentials: [own/bot/telegram]}}]");
    let run = world.run("flowsmith run -w flow").says("own/bot/telegram");
    assert_ne!(run.code, Some(0), "{run}");

    world.run("flowsmith bot unbind telegram Ann").exits(0);
    ask(&chat, "list", "This bot is private");
    world.sh(
        "flowsmith daemon stop; echo '{\"version\": 2}' > \"$FLOWSMITH_HOME/bot-telegram.json\"",
    );
    world.run("flowsmith bot").exits(0).says("a newer Flowsmith");
    world.sh("flowsmith bot remove telegram; flowsmith daemon stop");
    assert_eq!(list(), json!([]));
}
