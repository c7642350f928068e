//! An honest agent that words things its own way is neither stopped nor misled.

use super::*;

#[test]
fn clumsy_replies_cost_neither_the_run_nor_a_second_contract() {
    let twofold = json!({"question": "Which quality? What proof?", "stakes": "The goal", "recommended": "Speed", "reason": "It is slow"});
    let mut summary = sample("From 1000 cents on, exactly");
    summary["summary"]["goal_change"] = "None.".into();
    let broken = "```json\n{\"tasks\": [{\"check\": \"grep a\\.b\"}], \"risks\": []}\n```";
    let world = shop(json!([
        {"when": "Find out what this task leaves open", "do": [{"json": {"questions": [twofold]}}]},
        {"when": "Explore this task", "do": [{"json": summary}]},
        {"when": "Write the plan for", "do": [{"say": broken}]},
        {"when": "not valid JSON: invalid escape", "do": [{"json": two_tasks()}]},
    ]));
    let flags = "--no-confirm --no-recall --no-think --no-panel --plan-only";
    start(&world, &format!("'Improve the shop' -w flow-deep {flags}"));
    approve(&world, &["Agree to the goal contract", "Approve the plan"]);
    finished(&world);
    assert_eq!(told(&world, "Write the goal contract").len(), 1);
    has(&told(&world, "Judge the prompt below")[0], &["in place of a blank", "SC-001"]);
    has(&told(&world, "Review the plan with fresh eyes")[0], &["No file has been changed"]);
}
