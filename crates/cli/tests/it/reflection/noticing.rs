//! What joins the queue, and what does not.

use super::*;

#[track_caller]
fn assert_holds(noticed: &Value, kind: &str, words: &[&str]) {
    assert_eq!(noticed["kind"], kind, "{noticed}");
    words.iter().for_each(|it| assert!(text(&noticed["text"]).contains(it), "{it}: {noticed}"));
}

#[test]
fn corrections_are_queued_once_without_secrets_and_start_no_agent() {
    let world = world();
    world.agent(json!([{"do": [{"say": "Installed with npm."}]}]));
    chat(&world, &["No, this opens a chat", "no problem", "fix the wrong import"]);
    assert!(queue(&world).is_empty() && !world.home.join("memory").exists());

    let secret = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let long = format!("No, use pnpm. The token is {secret}\n{}", "log line\n".repeat(20_000));
    chat(
        &world,
        &["Add the logger", &long, "不对，应该用 pnpm", "You forgot the lock file", "Undo that."],
    );
    let noticed = queue(&world);
    assert_eq!((noticed.len(), &noticed[0]["session"]), (4, &"s2".into()));
    assert_holds(&noticed[0], "correction", &["Add the logger", "Installed with npm.", "use pnpm"]);
    assert!(
        !text(&noticed[0]["text"]).contains(&secret) && text(&noticed[0]["text"]).len() < 6_000
    );

    let rest = list(&world, &format!("memory queue --dismiss {}", noticed[0]["id"]));
    world.kill_daemon();
    assert_eq!([&rest[..], &queue(&world)], [&noticed[1..]; 2]);
    assert_eq!(world.prompts().len(), 8, "only the chats' own turns");
}

#[test]
fn a_command_that_is_mended_in_a_later_turn_and_a_denial_with_a_reason_are_queued() {
    let world = world();
    world.write("t.sh", "test \"$TZ\" = UTC || { echo clock skew; exit 1; }\n");
    world.agent(json!([
        {"when": "one!", "do": [{"shell": "sh t.sh"}, {"shell": "grep zz a.txt"}, {"say": "It fails."}]},
        {"when": "two!", "do": [{"shell": "TZ=UTC sh t.sh"}, {"say": "It passes."}]},
        {"when": "three!", "do": [{"shell": "TZ=UTC sh t.sh"}, {"say": "It still passes."}]},
        {"do": [{"ask": {"title": "make deploy"}}, {"say": "Left."}]},
    ]));
    chat(&world, &["one!", "two!", "three!"]);
    world.settings("sandbox: {ask: true}");
    let params = json!({"command": "c", "folder": world.repo, "message": "ship"});
    world.connect_as_owner().result("session/send", params);
    world.run("flowsmith wait s2").exits(3);
    let answer = json!({"type": "send_back", "message": "Only CI deploys."});
    world
        .connect_as_owner()
        .result("gate/answer", json!({"command": "a", "gate": "g1", "answer": answer}));
    let [mended, denied] = &queue(&world)[..] else { panic!("{:?}", queue(&world)) };
    assert_holds(mended, "mended", &["clock skew", "TZ=UTC sh t.sh", "It passes."]);
    assert_holds(denied, "correction", &["make deploy", "Only CI deploys."]);
}

#[test]
fn a_mended_check_and_a_send_back_are_queued_once_across_a_crash() {
    let world = world();
    world.config("checks: ['grep -q new a.txt || { echo stale fixture; exit 1; }']");
    world.agent(json!([
        {"once": true, "do": [{"write": {"path": "a.txt", "text": "bad\n"}}, {"say": "Tried."}]},
        {"do": [{"write": {"path": "a.txt", "text": "new\n"}}, {"say": "Rebuilt the fixture."}]},
    ]));
    world.sh("FLOWSMITH_CRASH_AT=check.performed flowsmith daemon start; flowsmith run 'change a' --detach");
    world.run("flowsmith wait r1").exits(3);
    world.run("flowsmith send-back g1 -m 'Keep the header.'; flowsmith wait r1").exits(3);
    world.run("flowsmith send-back g1 -m 'Too late.'").says("already been answered");
    let [mended, sent] = &queue(&world)[..] else { panic!("{:?}", queue(&world)) };
    assert_holds(mended, "mended", &["change a", "stale fixture", "Rebuilt the fixture."]);
    assert_holds(sent, "correction", &["change a", "Keep the header."]);
}

#[test]
fn a_memory_that_cannot_be_written_fails_no_turn() {
    let world = world();
    world.write("$FLOWSMITH_HOME/memory", "a file in the folder's place");
    chat(&world, &["Add the logger", "No, use pnpm.", "Go on"]);
    assert_eq!(world.status("s1")["status"], "done");
}
