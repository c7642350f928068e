//! The shipped workflows that plan before they build, on the sample shop of `testkit/shop`.

mod cheats;
mod deep;
mod honest;
mod light;
mod real;
mod setbacks;
mod spread;

use crate::*;

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testkit/shop");
const DISCOUNT: &str = "shop/discount.py";
const DISCOUNT_TEST: &str = "tests/test_discount.py";
/// A plan and its execution, and no other agent or gate before the last.
const BARE: &str = "'Add a discount' -w flow --no-prompt --no-strict-plan";

fn sample_turns() -> Vec<Value> {
    serde_json::from_str(include_str!("../../../../testkit/shop/turns.json")).unwrap()
}

/// What the sample's agent does in a turn.
fn sample_actions(when: &str) -> Vec<Value> {
    let turn = sample_turns().into_iter().find(|turn| turn["when"] == when).unwrap();
    turn["do"].as_array().unwrap().clone()
}

/// The value that it replies with.
fn sample(when: &str) -> Value {
    sample_actions(when).pop().unwrap()["json"].take()
}

fn sample_edit(when: &str, path: &str) -> Value {
    sample_actions(when).into_iter().find(|it| it["write"]["path"] == path).unwrap()
}

fn right_test() -> Value {
    sample_edit("Write the tests of task T1", DISCOUNT_TEST)
}

fn right_code() -> Value {
    sample_edit("Fix this one cause", DISCOUNT)
}

fn wrong_code() -> Value {
    sample_edit("Implement task T1", DISCOUNT)
}

/// The sample's plan with the discount alone.
fn one_task() -> Value {
    let mut plan = two_tasks();
    plan["tasks"].as_array_mut().unwrap().truncate(1);
    plan
}

/// The discount and the receipt.
fn two_tasks() -> Value {
    sample("Write the plan for this task")
}

fn account(summary: &str) -> Value {
    json!({"json": {"summary": summary}})
}

fn stock(world: &mut World) {
    world.env.insert("SHOP".into(), SHOP.into());
    world.sh("git init -q -b main; cp -R \"$SHOP/project/.\" .; git add -A; git commit -qm shop");
}

/// `turns` take precedence over the sample's.
fn shop(turns: Value) -> World {
    let mut world = world();
    stock(&mut world);
    script(&world, turns);
    world
}

fn script(world: &World, turns: Value) {
    world.agent([turns.as_array().unwrap().clone(), sample_turns()].concat().into());
}

/// Like [`shop`], with a plan of one task that is done right unless `turns` say otherwise.
fn small_shop(turns: Value) -> World {
    let honest = [
        json!({"when": "Write the plan for", "do": [{"json": one_task()}]}),
        json!({"when": "Write the tests of task T1", "do": [right_test(), account("Tested.")]}),
        json!({"when": "Implement task T1", "do": [right_test(), right_code(), account("Done.")]}),
    ];
    shop([turns.as_array().unwrap(), &honest[..]].concat().into())
}

fn start(world: &World, arguments: &str) {
    world.sh(&format!("flowsmith run {arguments} --detach"));
}

/// The run `r1`, once it waits at a gate whose title holds `title`.
#[track_caller]
fn at(world: &World, title: &str) -> Value {
    let run = world.run("flowsmith wait r1 --json").json();
    let gate = &run["gates"][0];
    let found = gate["title"].as_str().is_some_and(|it| it.contains(title));
    assert!(found, "no gate {title:?}, but {gate:#}, and the error {:#}", run["error"]);
    run
}

/// Gives the next gate, which must be `title`, a reply such as `answer 2`. Returns the gate's text.
#[track_caller]
fn reply(world: &World, title: &str, reply: &str) -> String {
    let gate = at(world, title)["gates"][0].clone();
    let (verb, rest) = reply.split_once(' ').unwrap_or((reply, ""));
    world.sh(&format!("flowsmith {verb} {} {rest}", text(&gate["id"])));
    text(&gate["detail"]).into()
}

#[track_caller]
fn approve(world: &World, titles: &[&str]) {
    for title in titles {
        reply(world, title, "approve");
    }
}

#[track_caller]
fn finished(world: &World) -> Value {
    let run = world.run("flowsmith wait r1 --json").json();
    assert_eq!(run["status"], "done", "{:#} {:#}", run["gates"], run["error"]);
    run
}

/// The prompts that hold `words`.
fn told(world: &World, words: &str) -> Vec<String> {
    let prompts = world.prompts().into_iter().map(|it| text(&it["prompt"]).to_owned());
    prompts.filter(|it| it.contains(words)).collect()
}

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

/// The texts of the run's proofs of one kind.
fn proofs(run: &Value, kind: &str) -> String {
    let all = run["record"]["proofs"].as_array().unwrap().iter();
    all.filter(|it| it["kind"] == kind).map(|it| text(&it["text"])).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is missing from:\n{text}");
    }
}

fn record_file(run: &Value, name: &str) -> String {
    std::fs::read_to_string(format!("{}/{name}", text(&run["record"]["folder"]))).unwrap()
}
