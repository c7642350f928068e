//! Runs that a chat's agent proposes, and what a run is told of the chat that started it.

use crate::{grants::two_repositories, tools::as_text, workspaces::Desk, *};

/// The chat `s1` is in a workspace of `api` and `web`, and its agent has proposed `plans`, one after another.
fn proposing(isolation: &str, plans: &[Value]) -> Desk {
    let desk = Desk::new(world());
    two_repositories(&desk);
    let folder = if isolation == "none" {
        desk.sh("mkdir ../both; cp -r ../api ../web ../both");
        desk.root.join("both")
    } else {
        let workspace = desk.create(isolation, &["api", "web"]);
        text(&workspace["folder"]).into()
    };
    let calls: Vec<_> = plans.iter().map(|plan| as_text("propose_plan", plan.clone())).collect();
    desk.agent(json!([
        {"when": "You are at the stage", "do": [{"say": "Understood."}]},
        {"when": "Your call of", "do": [{"say": "Good."}]},
        {"do": calls},
    ]));
    desk.call("session/send", json!({"folder": folder, "message": "I want 分页 everywhere."}));
    desk.run("flowsmith wait s1").exits(3);
    desk
}

fn plan(more: Value) -> Value {
    let mut plan = json!({"task": "Add paging", "approach": "Cursors."});
    plan.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
    plan
}

fn told(desk: &Desk, words: &str) -> String {
    let prompts = desk.prompts();
    let found = prompts.iter().map(|it| text(&it["prompt"])).find(|it| it.contains(words));
    found.unwrap_or_else(|| panic!("no prompt had {words}: {prompts:#?}")).into()
}

#[test]
fn an_approval_starts_the_proposed_stages_in_the_workspaces_projects() {
    let desk = proposing(
        "worktree",
        &[
            plan(json!({"stages": ["deploy"]})),
            plan(json!({"write_in": ["app"]})),
            plan(json!({"workflow": "default", "stages": ["design"]})),
            plan(json!({"stages": ["Develop", "requirement"], "write_in": ["WEB"]})),
        ],
    );
    let proposal = &desk.call("gate/list", json!({}))[0]["proposal"];
    assert_eq!(
        json!([proposal["workflow"], proposal["workspace"], proposal["chat"], proposal["env"]]),
        json!(["standard", "w1", "s1", null])
    );
    desk.sh("flowsmith approve g1; flowsmith wait s1");
    desk.run("flowsmith wait r1").exits(3);
    let run = desk.call("run/get", json!({"run": "r1"}));
    let stages: Vec<_> = run["stages"].as_array().unwrap().iter().map(|it| &it["id"]).collect();
    assert_eq!(stages, ["requirement", "develop"]);
    assert_eq!(
        json!([run["chat"], run["stages"][1]["projects"], run["projects"][0]["name"]]),
        json!(["s1", ["web"], "api"])
    );
    let results = told(&desk, "Your call of");
    for words in [
        "no stage `deploy`; there are: requirement, design",
        "no project `app`; there are: api, web",
        "\"default\" has no stages",
        "started it as the run r1",
    ] {
        assert!(results.contains(words), "{results}");
    }
    assert!(told(&desk, "You are at the stage").contains("User: I want 分页 everywhere."));
}

#[test]
fn the_agent_hears_of_feedback_and_of_a_run_that_was_started_from_the_card() {
    let desk = proposing("none", &[plan(json!({})), plan(json!({}))]);
    desk.run("flowsmith send-back g1 -m 'Smaller.'; flowsmith wait s1").exits(3);
    let answer = json!({"gate": "g2", "answer": {"type": "text", "text": "r1"}});
    assert!(desk.refusal("gate/answer", answer.clone()).contains("r1"));

    let mut request = desk.call("gate/list", json!({}))[0]["proposal"].take();
    assert_eq!(request["repos"], json!([desk.root.join("both/api"), desk.root.join("both/web")]));
    request["task"] = "Add less".into();
    desk.call("run/start", request);
    desk.call("gate/answer", answer);
    desk.sh("flowsmith wait s1");
    let results = told(&desk, "Your call of");
    assert!(results.contains("said: Smaller.") && results.contains("with changes, as the run r1"));
    assert_eq!(desk.call("run/list", json!({})).as_array().unwrap().len(), 1);
}

#[test]
fn a_run_is_told_the_end_of_its_chat_and_refuses_an_unknown_one() {
    let desk = Desk::new(world());
    desk.agent(json!([{"do": [{"say": "Heard."}]}]));
    let start = |chat: &str| json!({"folder": desk.repo, "task": "Page", "workflow": "standard", "chat": chat});
    assert!(desk.refusal("run/start", start("s9")).contains("s9"));
    let message = |n| format!("{n}{}", "页 a".repeat(2_300));
    desk.sh("flowsmith chat FIRST");
    (1..=4).for_each(|n| drop(desk.sh(&format!("flowsmith chat -s s1 '{}'", message(n)))));
    desk.call("run/start", start("s1"));
    desk.run("flowsmith wait r1").exits(3);
    let prompt = told(&desk, "You are at the stage");
    let all: String =
        (1..=4).map(|n| format!("\n\nUser: {}\n\nscripted: Heard.", message(n))).collect();
    let end: String = all.chars().skip(all.chars().count() - 24_000).collect();
    assert!(prompt.contains(&format!("…{end}")) && !prompt.contains("FIRST"));
    assert!(desk.refusal("run/start", start("s2")).contains("s2 works for a run"));
}
