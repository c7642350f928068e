//! What no recording shows. These messages follow each protocol's published schema.

use std::{collections::BTreeMap, path::Path};

use expect_test::{Expect, expect};
use flowsmith_agents::{Conversation, Event, MAX_FIELD_BYTES, MAX_LINE_BYTES, Mcp, Setup, Spec};
use flowsmith_protocol::{Item, Reply, Tier, TurnOutcome};
use serde_json::{Value, json};

use crate::{replay::open, show::show};

/// A conversation whose handshake is over and whose prompt, request 3, is under way.
fn running(agent: &str, tier: Tier) -> Conversation {
    let spec = Spec::find(agent).unwrap_or_else(|_| Spec::acp(agent, ["plain"], Vec::new()));
    let mut conversation = open(&spec, tier, None);
    conversation.prompt("go".into());
    let session = json!({"sessionId": "s", "thread": {"id": "s"}});
    let started =
        json!({"method": "turn/started", "params": {"threadId": "s", "turn": {"id": "t"}}});
    hear(
        &mut conversation,
        [json!({"id": 1, "result": {}}), json!({"id": 2, "result": session}), started],
    );
    conversation
}

fn hear(conversation: &mut Conversation, messages: impl IntoIterator<Item = Value>) -> Vec<Event> {
    for message in messages {
        conversation.feed(format!("{message}\n").as_bytes());
    }
    conversation.events()
}

fn check(agent: &str, messages: impl IntoIterator<Item = Value>, expected: Expect) {
    expected.assert_eq(&show(&hear(&mut running(agent, Tier::WorkspaceWrite), messages)));
}

fn last_sent(events: &[Event]) -> Value {
    let line = events.iter().rev().find_map(|event| match event {
        Event::Send(line) => Some(line),
        _ => None,
    });
    line.expect("something was sent").parse().unwrap()
}

fn update(update: Value) -> Value {
    json!({"method": "session/update", "params": {"update": update}})
}

fn stop(reason: &str) -> Value {
    json!({"id": 3, "result": {"stopReason": reason}})
}

fn permission(kind: &str) -> Value {
    let options = ["reject_always", "allow_always", "allow_once", "reject_once"];
    let options = options.map(|kind| json!({"kind": kind, "optionId": kind}));
    let call = json!({"toolCallId": "c", "kind": kind, "title": "it"});
    json!({"id": 0, "method": "session/request_permission", "params": {"toolCall": call, "options": options}})
}

fn can_use(tool: &str, input: Value, suggestions: Value) -> Value {
    json!({"type": "control_request", "request_id": "r", "request": {
        "subtype": "can_use_tool", "tool_name": tool, "input": input, "permission_suggestions": suggestions,
    }})
}

#[test]
fn a_command_is_said_to_leave_the_sandbox_only_when_ours_does_not_hold_it() {
    let title = |walls| {
        let env = BTreeMap::new();
        let setup = Setup { walls, ..Setup::new(Tier::WorkspaceWrite, Path::new("/repo"), &env) };
        let mut conversation = Conversation::open(&Spec::find("claude").unwrap(), setup).unwrap().0;
        conversation.prompt("go".into());
        let input = json!({"command": "make", "dangerouslyDisableSandbox": true});
        show(&hear(&mut conversation, [can_use("Bash", input, Value::Null)]))
    };
    assert!(title(None).contains("Run `make` outside the sandbox"));
    let held = title(Some(flowsmith_agents::Walls { network: true }));
    assert!(held.contains("Run `make`") && !held.contains("outside"), "{held}");
}

#[test]
fn ids_are_found_as_people_type_them() {
    assert_eq!(Spec::find(" Claude\r\n").unwrap().name, "Claude Code");
    for spec in Spec::supported() {
        assert_eq!(Spec::find(&spec.id).unwrap(), spec);
    }
    expect!["there is no agent called `clod`; use one of: claude, codex, gemini, opencode, qwen, copilot, kimi, pi, reasonix, deepseek, cursor, qoder, trae, antigravity"].assert_eq(&Spec::find("clod").unwrap_err().to_string());
}

#[test]
fn the_tier_settles_what_it_can_and_a_person_the_rest() {
    for (tier, kind, choice) in [
        (Tier::ReadOnly, "edit", Some("reject_once")),
        (Tier::ReadOnly, "execute", Some("reject_once")),
        (Tier::ReadOnly, "unheard-of", Some("reject_once")),
        (Tier::ReadOnly, "fetch", None),
        (Tier::WorkspaceWrite, "execute", None),
        (Tier::FullAccess, "execute", Some("allow_once")),
    ] {
        let mut conversation = running("plain", tier);
        let events = hear(&mut conversation, [permission(kind)]);
        assert_eq!(conversation.is_asking(), choice.is_none(), "{tier} {kind}");
        if let Some(choice) = choice {
            assert_eq!(last_sent(&events)["result"]["outcome"]["optionId"], choice);
        }
    }
}

#[test]
fn words_in_reply_to_a_permission_are_a_no() {
    let mut conversation = running("plain", Tier::WorkspaceWrite);
    hear(&mut conversation, [permission("execute")]);
    conversation.reply("1", Reply::Answer { text: "yes".into() });
    conversation.reply("1", Reply::Allow { remember: false });
    let events = hear(&mut conversation, [stop("end_turn")]);
    assert_eq!(last_sent(&events)["result"]["outcome"]["optionId"], "reject_once");
    expect![[r#"
        shell denied: Run `it` "it" -> "yes"
        == refused: plain would not go on: this was denied: Run `it` "" [0, 0, 0] None
    "#]]
    .assert_eq(&show(&events));
}

#[test]
fn a_turn_that_did_nothing_or_was_cut_short_fails() {
    let say =
        |text| update(json!({"sessionUpdate": "agent_message_chunk", "content": {"text": text}}));
    let tool =
        |status| update(json!({"sessionUpdate": "tool_call", "toolCallId": "c", "status": status}));
    check(
        "plain",
        [say(" \n"), tool("pending"), stop("end_turn")],
        expect![[r#"
        Text { text: " \n" }
        other running: c "" -> ""
        other failed: c "" -> ""
        == empty: plain ended its turn with no reply and no finished tool call. " \n" [0, 0, 0] None
    "#]],
    );
    check(
        "plain",
        [tool("completed"), stop("end_turn")],
        expect![[r#"
        other done: c "" -> ""
        == Done "" [0, 0, 0] None
    "#]],
    );
    check(
        "plain",
        [say("No."), stop("refusal")],
        expect![[r#"
        Text { text: "No." }
        == refused: plain would not go on. "No." [0, 0, 0] None
    "#]],
    );
    check(
        "plain",
        [say("Half"), stop("max_tokens")],
        expect![[r#"
        Text { text: "Half" }
        == context-full: plain has filled its context: it reached its token limit "Half" [0, 0, 0] None
    "#]],
    );
    check(
        "plain",
        [say("Half"), stop("cancelled")],
        expect![[r#"
        Text { text: "Half" }
        == other: plain failed: it ended the turn as `cancelled` "Half" [0, 0, 0] None
    "#]],
    );
    check(
        "claude",
        [json!({"type": "result", "subtype": "success", "num_turns": 0})],
        expect![[r#"
        == empty: Claude Code ended its turn with no reply and no finished tool call. "" [0, 0, 0] None
    "#]],
    );
    check(
        "claude",
        [json!({"type": "result", "subtype": "success", "stop_reason": "refusal"})],
        expect![[r#"
            == refused: Claude Code would not go on. "" [0, 0, 0] None
        "#]],
    );
}

#[test]
fn claude_tells_when_its_quota_comes_back() {
    let limit = json!({"status": "rejected", "resetsAt": 1_800_000_000});
    let messages = [
        json!({"type": "rate_limit_event", "rate_limit_info": limit}),
        json!({"type": "assistant", "error": "rate_limit"}),
        json!({"type": "result", "subtype": "success", "is_error": true, "result": "Limit hit"}),
    ];
    let events = hear(&mut running("claude", Tier::WorkspaceWrite), messages);
    let [Event::Quota(windows), Event::End(end)] = &events[..] else { panic!("{events:?}") };
    assert_eq!((windows[0].used_percent, windows[0].resets_at), (100.0, Some(1_800_000_000_000)));
    let TurnOutcome::Failed { fault } = &end.outcome else { panic!("{end:?}") };
    assert_eq!(fault.resets_at, Some(1_800_000_000_000));
}

#[test]
fn claude_remembers_a_yes_for_the_session_only() {
    let mut conversation = running("claude", Tier::WorkspaceWrite);
    let suggestions = json!([
        {"type": "addRules", "destination": "localSettings"},
        {"type": "setMode", "mode": "bypassPermissions", "destination": "session"},
    ]);
    hear(&mut conversation, [can_use("Bash", json!({"command": "make"}), suggestions)]);
    conversation.reply("1", Reply::Allow { remember: true });
    assert_eq!(
        last_sent(&conversation.events())["response"]["response"]["updatedPermissions"],
        json!([{"type": "addRules", "destination": "session"}])
    );
}

#[test]
fn several_questions_are_asked_in_turn_and_answered_together() {
    let mut conversation = running("claude", Tier::FullAccess);
    let input = json!({"questions": [{"question": "A?"}, {"question": "B?"}]});
    let mut events = hear(&mut conversation, [can_use("AskUserQuestion", input, json!([]))]);
    conversation.reply("1", Reply::Answer { text: "a".into() });
    conversation.reply("2", Reply::Answer { text: "b".into() });
    events.extend(conversation.events());
    expect![[r#"
        Question { text: "A?", options: [] }
        Question { text: "B?", options: [] }
    "#]]
    .assert_eq(&show(&events));
    let answers = &last_sent(&events)["response"]["response"]["updatedInput"]["answers"];
    assert_eq!(*answers, json!({"A?": "a", "B?": "b"}));
}

#[test]
fn codex_gets_the_answer_to_a_question_that_it_did_not_wait_for() {
    let mut conversation = running("codex", Tier::WorkspaceWrite);
    let item = json!({"type": "agentMessage", "questions": [{"title": "Size?", "options": ["S"]}]});
    hear(
        &mut conversation,
        [json!({"method": "item/completed", "params": {"threadId": "s", "item": item}})],
    );
    conversation.reply("1", Reply::Answer { text: "S".into() });
    let sent = last_sent(&conversation.events());
    assert_eq!(sent["method"], "turn/steer");
    assert_eq!(sent["params"]["expectedTurnId"], "t");
    assert_eq!(sent["params"]["input"][0]["text"], "Size?\nS");
}

#[test]
fn a_codex_sub_agent_does_not_end_the_turn() {
    let end = json!({"threadId": "child", "turn": {"status": "completed"}});
    let unknown = json!({"method": "brand/new"});
    check(
        "codex",
        [json!({"method": "turn/completed", "params": end}), unknown],
        expect![[r#"
        Unrecognized { text: "{\"method\":\"brand/new\"}" }
    "#]],
    );
}

#[test]
fn retries_are_not_progress() {
    let mut conversation = running("codex", Tier::WorkspaceWrite);
    let before = conversation.progress();
    let params = json!({"willRetry": true, "error": {"message": "Waiting for network"}});
    hear(&mut conversation, [json!({"method": "error", "params": params}), json!("noise")]);
    assert_eq!(conversation.progress(), before);
    conversation.stalled("10m");
    expect![[r#"
        == stalled: Codex stalled: for 10m it only tried again: Waiting for network "" [0, 0, 0] None
    "#]].assert_eq(&show(&conversation.events()));
}

#[test]
fn long_output_loses_its_middle_and_an_endless_line_fails_the_turn() {
    let mut conversation = running("plain", Tier::WorkspaceWrite);
    let content =
        json!([{"content": {"text": format!("start{}end", "界".repeat(MAX_FIELD_BYTES))}}]);
    let call = json!({"sessionUpdate": "tool_call", "status": "completed", "content": content});
    let events = hear(&mut conversation, [update(call)]);
    let [Event::Item(Item::Tool(call))] = &events[..] else { panic!("{events:?}") };
    assert!(call.output.len() <= MAX_FIELD_BYTES && call.output.contains("bytes left out"));
    assert!(call.output.starts_with("start") && call.output.ends_with("end"));

    conversation.feed(&vec![b'x'; MAX_LINE_BYTES]);
    assert_eq!(conversation.events(), []);
    conversation.feed(b"x");
    expect![[r#"
        == other: plain failed: it wrote a line of more than 32 MiB "" [0, 0, 0] None
    "#]]
    .assert_eq(&show(&conversation.events()));
}

#[test]
fn opencode_keeps_the_users_settings_or_says_why_it_cannot() {
    let command = |own: &str| {
        let env = &BTreeMap::from([("OPENCODE_CONFIG_CONTENT".into(), own.into())]);
        let (tier, cwd) = (Tier::ReadOnly, Path::new("/"));
        let setup = Setup { secret: "word", ..Setup::new(tier, cwd, env) };
        Conversation::open(&Spec::find("opencode").unwrap(), setup).map(|(_, command)| command)
    };
    let env = BTreeMap::from_iter(command(r#"{"model": "m", "permission": "allow"}"#).unwrap().env);
    let settings: Value = env["OPENCODE_CONFIG_CONTENT"].parse().unwrap();
    assert_eq!([&settings["model"], &settings["permission"]["edit"]], ["m", "deny"]);
    assert_eq!(env["OPENCODE_SERVER_PASSWORD"], "word");
    expect!["opencode failed: OPENCODE_CONFIG_CONTENT is not plain JSON: key must be a string at line 1 column 2"].assert_eq(&command("{oops").unwrap_err().message);
}

#[test]
fn an_edit_that_got_through_fails_a_read_only_turn() {
    let call =
        json!({"sessionUpdate": "tool_call", "kind": "edit", "title": "it", "status": "completed"});
    expect![[r#"
        edit done: it "" -> ""
        == other: plain failed: it wrote in a read-only turn: it "" [0, 0, 0] None
    "#]]
    .assert_eq(&show(&hear(&mut running("plain", Tier::ReadOnly), [update(call)])));
}

#[test]
fn a_plan_gives_the_steps_that_are_not_done() {
    let entries = ["completed", "in_progress", "pending"]
        .map(|word| json!({"content": word, "status": word}));
    check(
        "plain",
        [update(json!({"sessionUpdate": "plan", "entries": entries}))],
        expect![[r#"
        OpenSteps(["in_progress", "pending"])
    "#]],
    );
    let result = |result| json!({"type": "user", "tool_use_result": result});
    let task = |id| json!({"id": id, "subject": id, "status": "pending"});
    let messages = [
        json!({"tasks": [task("1")]}),
        json!({"task": task("2")}),
        json!({"taskId": "1", "statusChange": {"from": "pending", "to": "completed"}}),
    ];
    check(
        "claude",
        messages.map(result),
        expect![[r#"
        OpenSteps(["1"])
        OpenSteps(["1", "2"])
        OpenSteps(["2"])
    "#]],
    );
}

#[test]
fn copilot_has_failed_only_if_its_error_is_the_last_word() {
    let say =
        |text| update(json!({"sessionUpdate": "agent_message_chunk", "content": {"text": text}}));
    check(
        "copilot",
        [say("Hm. "), say("Error: 429 Rate limit"), stop("end_turn")],
        expect![[r#"
        Text { text: "Hm. " }
        == quota: Copilot CLI has reached a usage limit: Error: 429 Rate limit "Hm. " [0, 0, 0] None
    "#]],
    );
    check(
        "copilot",
        [say("Error: "), say("E0308 means this."), stop("end_turn")],
        expect![[r#"
        Text { text: "Error: E0308 means this." }
        == Done "Error: E0308 means this." [0, 0, 0] None
    "#]],
    );
}

#[test]
fn only_our_own_tools_pass_at_read_only() {
    let mcp = Mcp {
        url: "u".into(),
        token: "t".into(),
        tools: vec!["ask".into()],
        text_guide: "By text.".into(),
    };
    for (call, choice) in [
        (json!({"title": "mcp__flowsmith__ask"}), "allow_once"),
        (json!({"title": "{}", "_meta": {"toolName": "mcp__flowsmith__ask"}}), "allow_once"),
        (json!({"title": "mcp__flowsmith__other"}), "reject_once"),
        (json!({"title": "mcp__flowsmith_evil__ask"}), "reject_once"),
        (json!({"title": "flowsmith-ask", "kind": "execute"}), "reject_once"),
        (json!({"title": "mcp__flowsmith__ask", "_meta": {"toolName": "agent"}}), "reject_once"),
    ] {
        let (spec, env) = (Spec::acp("plain", ["plain"], Vec::new()), BTreeMap::new());
        let setup = Setup { mcp: Some(&mcp), ..Setup::new(Tier::ReadOnly, Path::new("/"), &env) };
        let mut conversation = Conversation::open(&spec, setup).unwrap().0;
        conversation.prompt("go".into());
        let mut request = permission("other");
        request["params"]["toolCall"] = call.clone();
        let events = hear(&mut conversation, [request]);
        assert_eq!(last_sent(&events)["result"]["outcome"]["optionId"], choice, "{call}");
    }
}

#[test]
fn an_added_agent_gets_our_server_if_it_takes_one_and_else_the_text_form() {
    let mcp = Mcp {
        url: "u".into(),
        token: "t".into(),
        tools: Vec::new(),
        text_guide: "By text.".into(),
    };
    for (http, servers, texts) in [(true, 1, vec!["go"]), (false, 0, vec!["go", "\n\nBy text."])] {
        let (spec, env) = (Spec::acp("plain", ["plain"], Vec::new()), BTreeMap::new());
        assert!(spec.has_mcp());
        let setup = Setup { mcp: Some(&mcp), ..Setup::new(Tier::ReadOnly, Path::new("/"), &env) };
        let mut conversation = Conversation::open(&spec, setup).unwrap().0;
        conversation.prompt("go".into());
        let can = json!({"agentCapabilities": {"mcpCapabilities": {"http": http}}});
        let opened = last_sent(&hear(&mut conversation, [json!({"id": 1, "result": can})]));
        assert_eq!(opened["params"]["mcpServers"].as_array().unwrap().len(), servers);
        let asked =
            last_sent(&hear(&mut conversation, [json!({"id": 2, "result": {"sessionId": "s"}})]));
        let blocks = asked["params"]["prompt"].as_array().unwrap();
        assert_eq!(Vec::from_iter(blocks.iter().map(|block| &block["text"])), texts);
    }
}
