//! Clients that come and go lose nothing, and repeat nothing.

use super::*;

#[test]
fn a_client_that_is_cut_off_at_random_points_ends_with_what_the_server_has() {
    let world = world();
    let lines =
        |turn: usize| (turn * 2_000..(turn + 1) * 2_000).map(|number| format!("{number} 行\n"));
    let turn = |turn: usize| {
        let steps = lines(turn).enumerate().flat_map(|(index, line)| {
            // Text and reasoning alternate so that no two are joined, and the pauses let cuts fall while it streams.
            [json!({["say", "think"][index % 2]: line})]
                .into_iter()
                .chain((index % 50 == 0).then(|| json!({"pause": 10})))
        });
        json!({"when": format!("<{turn}>"), "do": steps.collect::<Vec<_>>()})
    };
    world.agent((0..5).map(turn).collect());
    let mut rpc = world.connect_as_owner();
    for turn in 0..5 {
        send(&mut rpc, &world, (turn > 0).then_some("s1"), &format!("<{turn}>"));
    }
    let mut seed = 40u64;
    let mut random = |below: u64| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) % below
    };
    let (mut items, mut cuts, mut view) = (Vec::new(), 0, json!({"seq": 0}));
    for number in 1..=5 {
        let mut page = json!({"next": 0, "ended": false});
        while page["ended"] == false {
            let read = json!({"log": format!("s1/{number}"), "cursor": page["next"], "wait": true});
            // The cut comes between two requests, or while a page is on its way.
            while random(3) == 0 {
                if random(2) == 0 {
                    rpc.send("log/read", read.clone());
                }
                (rpc, cuts) = (world.connect_as_owner(), cuts + 1);
                let newer = rpc.result("session/watch", json!({"session": "s1"}));
                assert!(newer["seq"].as_u64() >= view["seq"].as_u64());
                view = newer;
            }
            page = rpc.result("log/read", read);
            items.extend(page["items"].as_array().unwrap().clone());
        }
    }
    assert_eq!(rpc.result("session/watch", json!({"session": "s1"})), until_idle(&world, "s1"));
    let stored = world.sh("cat \"$FLOWSMITH_HOME\"/logs/s1/*.jsonl");
    assert!(
        cuts > 0
            && items == stored.lines().map(|line| line.parse().unwrap()).collect::<Vec<Value>>()
    );
    let said: Vec<_> = items
        .iter()
        .filter(|it| it["type"] != "prompt")
        .map(|it| text(&it["text"]).trim())
        .filter(|it| !it.is_empty())
        .collect();
    assert!(said == (0..5).flat_map(lines).map(|line| line.trim().to_owned()).collect::<Vec<_>>());
}

#[test]
fn a_queued_message_survives_its_client_and_the_daemon_and_is_delivered_once() {
    let world = world();
    world.agent(holding());
    send(&mut world.connect_as_owner(), &world, None, "hold");
    until("the turn is under way", || world.run("flowsmith logs s1").stdout.contains("Early."));
    let message = json!({"command": "phone-1", "session": "s1", "folder": world.repo, "message": "from the phone"});
    let mut phone = world.connect_as_owner();
    phone.send("session/send", message.clone());
    until_session(&world, "s1", |view| view["queued"] == 1);
    drop(phone);
    world.kill_daemon();
    assert_eq!(world.connect_as_owner().result("session/send", message)["turn"]["number"], 2);
    assert_eq!(until_idle(&world, "s1")["turn"]["number"], 2);
    assert_eq!(told_after_the_first(&world), ["from the phone"]);
}

#[test]
fn a_permission_raised_with_no_client_reaches_two_and_the_first_answer_wins() {
    let world = world();
    world.agent(ASKING.parse().unwrap());
    world.settings("sandbox: { ask: true }");
    world.sh("flowsmith chat push --detach");
    until("the agent asks", || world.status("s1")["status"] == "waiting");
    let [mut first, mut second] = [(); 2].map(|()| world.connect_as_owner());
    for client in [&mut first, &mut second] {
        assert_eq!(
            column(&client.result("overview/watch", json!({}))["gates"], "id"),
            json!(["g1"])
        );
    }
    let answer = |command: &str, text: &str| json!({"command": command, "gate": "g1", "answer": {"type": "text", "text": text}});
    first.result("gate/answer", answer("a", "deny"));
    while second.receive()["params"]["gates"] != json!([]) {}
    assert!(
        refusal(&mut second, "gate/answer", answer("b", "allow")).contains("already been answered")
    );
    first.result("gate/answer", answer("a", "deny"));
    assert_eq!(until_idle(&world, "s1")["turn"]["text"], "Denied.");
}
