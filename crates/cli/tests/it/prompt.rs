//! `prompt score`: from the text alone, with a given judgement, and with an agent.

use crate::*;

const TASK: &str = "Round the total in src/cart.rs to 2 places";
const KEPT: &str = "In src/cart.rs, round the total to 2 places. Done when <a test> passes.";

fn judgement(rewrite: &str) -> Value {
    let ratings = json!({"goal": 5, "single": 10, "specific": 10, "short": 10, "clarity": 10,
        "constraints": 1, "skill_fit": 1, "workflow": 1, "examples": 1});
    json!({"quadrant": 1, "ratings": ratings, "rewrite": rewrite,
        "faults": [{"kind": "partial-criteria", "message": "No test is named.\u{1b}[2J"}]})
}

#[test]
fn the_text_alone_is_scored_with_no_daemon() {
    let world = world();
    let private = "Put these numbers into our house ZQX format.";
    world
        .run(&format!("flowsmith prompt score '{private}'"))
        .exits(0)
        .says("`ZQX`")
        .says("No model judged");
    let score = world.run(&format!("flowsmith prompt score '{private}' --json")).exits(0).json();
    assert!(score["score"].as_f64().unwrap() <= 2.0);
    assert_eq!(
        (&score["quadrant"], &score["faults"][0]["kind"]),
        (&json!(4), &json!("undefined-terms"))
    );
    assert_eq!(score["rewrite"], Value::Null);

    world.write("我的 prompt.txt", &format!("\u{feff}{private}\r\n\r\nZQX means a line of region and total.\r\nExample: north|12\r\n"));
    let fed = world.run("flowsmith prompt score --file '我的 prompt.txt' --json").exits(0).json();
    assert!(fed["score"].as_f64().unwrap() >= 7.0);
    assert_eq!(world.run("flowsmith prompt score - --json < '我的 prompt.txt'").json(), fed);
    assert_eq!(world.daemon(), None);
}

#[test]
fn bad_usage_names_its_cause_and_starts_nothing() {
    let world = world();
    world.sh("printf '\\377\\376a' > wide.txt; head -c 1100000 /dev/zero | tr '\\0' a > big.txt");
    for (args, says) in [
        ("", "no prompt"),
        ("--agent claude", "no prompt"),
        ("' ' --agent", "is empty"),
        ("--jsno", "unexpected argument"),
        ("--file none.txt", "cannot read none.txt"),
        ("--file wide.txt", "not UTF-8"),
        ("--file big.txt", "over 1 MB"),
        ("- < big.txt", "over 1 MB"),
        ("- --judgement -", "both be on standard input"),
        ("hello --judgement a.txt", "not JSON"),
    ] {
        world.run(&format!("flowsmith prompt score {args}")).exits(2).says(says);
    }
    assert_eq!(world.daemon(), None);
}

#[test]
fn a_judgement_from_the_users_own_agent_is_weighed_and_checked() {
    let world = world();
    let schema = world.run("flowsmith prompt score --schema").exits(0).json();
    assert!(schema["properties"]["rewrite"].is_object());
    world.write("j.json", &format!("```json\n{}\n```\n", judgement(KEPT)));
    let report = world.sh(&format!("flowsmith prompt score '{TASK}' --judgement - < j.json"));
    assert!(
        report.contains("Score 8.0/10") && report.contains(KEPT) && !report.contains('\u{1b}'),
        "{report}"
    );
    world.write("j.json", &judgement("Round the cart's total to 2 places").to_string());
    world
        .run(&format!("flowsmith prompt score '{TASK}' --judgement j.json"))
        .exits(1)
        .says("`src/cart.rs`");
    assert_eq!(world.daemon(), None);
}

#[test]
fn an_agent_judges_outside_a_repository_and_is_told_what_its_rewrite_dropped() {
    let world = world();
    world.agent(json!([
        {"when": "`src/cart.rs`", "do": [{"json": judgement(KEPT)}]},
        {"do": [{"json": judgement("Round the total to 2 places")}]},
    ]));
    let line =
        format!("mkdir ../plain && cd ../plain && flowsmith prompt score --agent '{TASK}' --json");
    let score = world.run(&line).exits(0).json();
    assert_eq!(
        (&score["score"], &score["rewrite"], &score["is_judged"]),
        (&json!(8.0), &json!(KEPT), &json!(true))
    );
    let prompts = world.prompts();
    assert_eq!(prompts.len(), 2);
    assert!(prompts[0]["prompt"].as_str().unwrap().contains(TASK));
    assert_eq!(world.sh("ls -A ../plain"), "");
}

#[test]
fn the_ratings_stand_when_no_rewrite_keeps_the_task() {
    let world = world();
    world.agent(json!([{"do": [{"json": judgement("Write a poem")}]}]));
    let said = world.run(&format!("flowsmith prompt score '{TASK}' --agent"));
    said.exits(0).says("Score 8.0/10").says("rewrite is left out");
    assert_eq!(world.prompts().len(), 3);

    world.agent(json!([{"do": [{"exit": 1}]}]));
    world.run(&format!("flowsmith prompt score '{TASK}' --agent")).exits(1);
}
