//! `issue` and `epic`, with the real `gh` and git against the mock of GitHub.

mod children;
mod epics;
mod real;
mod single;

use flowsmith_testkit::github::GitHub;

use crate::*;

/// Its check fails while any file says `broken`. `own` goes before the turns that every issue needs.
fn project(own: Value) -> (World, GitHub) {
    let mut world = world();
    world.config("checks: ['! grep -l broken *.txt']");
    script(&world, own);
    let hub = GitHub::serving(&mut world);
    (world, hub)
}

fn script(world: &World, own: Value) {
    let ticket =
        json!({"problem": "It is old.", "approach": "Edit a.txt.", "criteria": ["It says new"]});
    let usual = json!([
        {"when": "Research issue", "do": [{"say": "The word is in a.txt:1."}]},
        {"when": "Write the ticket", "do": [{"json": ticket}]},
        {"when": "Simplify this change", "do": [{"say": "It is plain."}]},
        {"when": "Review this change", "do": [{"json": {"summary": "Renews it.", "findings": []}}]},
        writes("Implement issue", "a.txt", "new"),
    ]);
    let all = [own, usual].map(|it| it.as_array().unwrap().clone());
    world.agent(all.concat().into());
}

fn writes(when: &str, path: &str, line: &str) -> Value {
    let write = json!({"path": path, "text": format!("{line}\n")});
    json!({"when": when, "do": [{"write": write}, {"say": format!("Wrote {line}.")}]})
}

fn once(mut turn: Value) -> Value {
    turn["once"] = true.into();
    turn
}

/// The prompts that hold these words.
fn told(world: &World, words: &str) -> Vec<String> {
    let prompts = world.prompts().into_iter().map(|it| text(&it["prompt"]).to_owned());
    prompts.filter(|it| it.contains(words)).collect()
}

#[track_caller]
fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is missing from:\n{text}"));
}

/// All that a person has in their checkout.
fn checkout(world: &World) -> String {
    world.sh("git branch --show-current; git rev-parse HEAD; git status --short; cat *.txt")
}
