//! Wrong assumptions, failed agents and goals that are not met: each leads back to the right stage.

use super::*;

#[test]
fn a_wrong_assumption_amends_the_plan_and_a_second_returns_to_thinking() {
    let wrong = |found: &str| {
        let report = json!({"summary": "Stopped.", "wrong_assumption": {"assumed": "Prices are cents.", "found": found}});
        let edit = json!({"write": {"path": "shop/half.py", "text": "HALF = 1\n"}});
        json!({"when": "Implement task T1", "once": true, "do": [edit, {"json": report}]})
    };
    let world = small_shop(json!([
        wrong("They are DOLLARS."),
        wrong("They are EUROS."),
        {"when": "Amend the plan for", "do": [{"json": one_task()}]},
    ]));
    start(&world, &format!("{BARE} --tdd"));
    has(
        &reply(&world, "Approve the amended plan", "send-back -m 'Mind the ROUNDING'"),
        &["DOLLARS"],
    );
    assert!(told(&world, "Think this task").is_empty());
    approve(&world, &["Approve the amended plan", "Confirm the thinking", "Approve the plan"]);

    let run = at(&world, "Review the work");
    assert_eq!(column(&run["record"]["fallbacks"], "is_second"), json!([false, true]));
    has(&told(&world, "Think this task")[0], &["DOLLARS", "EUROS"]);
    let amendments = told(&world, "Amend the plan for");
    has(&amendments[1], &["Mind the ROUNDING", "DOLLARS"]);
    has(&amendments[2], &["EUROS", "two small modules"]);
    assert_eq!(run["record"]["result"]["status"], "done");
    assert!(!world.in_worktree("r1", "ls shop").contains("half.py"));
}

#[test]
fn a_failed_planner_resumes_and_a_failed_reviewer_or_implementer_is_not_passed_over() {
    let error = json!([{"error": {"code": -32603, "message": "It BROKE."}}]);
    let world = shop(json!([{"when": "Write the plan for", "do": [{"json": {"tasks": []}}]}]));
    world
        .run("flowsmith run 'Add a discount' -w flow --no-prompt --plan-review")
        .exits(1)
        .says("The plan has no `tasks`");

    let plan = json!({"when": "Write the plan for", "do": [{"json": one_task()}]});
    script(&world, json!([plan, {"when": "Review the plan", "do": error}]));
    world.run("flowsmith resume r1");
    at(&world, "failed");
    script(&world, json!([{"when": "Implement task T1", "do": [right_test(), error[0]]}]));
    has(&reply(&world, "failed", "answer retry"), &["the review is yours"]);
    approve(&world, &["Approve the plan"]);
    at(&world, "failed");
    script(&world, json!([{"when": "Implement task T1", "do": [right_code(), account("Done.")]}]));
    has(&reply(&world, "failed", "answer retry"), &["It BROKE."]);
    let run = at(&world, "Review the work");
    assert_eq!(
        (
            text(&run["record"]["result"]["status"]),
            run["record"]["reviews"].as_array().unwrap().len()
        ),
        ("done", 1)
    );
}

#[test]
fn rounds_that_run_out_go_on_with_advice_or_back_to_the_plan() {
    let cart = |lookups: u8| {
        let text = format!(
            "from shop.prices import price, PRICES\n\n\ndef total(names):\n    [price('tea') for _ in range({lookups})]\n    return sum(PRICES[name] for name in names)\n"
        );
        json!({"write": {"path": "shop/cart.py", "text": text}})
    };
    let mut plan = one_task();
    plan["tasks"][0] = json!({
        "id": "T9", "title": "Count names", "files": ["shop/cart.py"], "check": "python3 -B -m unittest tests.test_cart",
        "change": "Look each distinct name up once, and multiply by its count.",
    });
    let world = shop(json!([
        {"when": "Amend the plan for", "do": [{"json": plan}]},
        {"when": "Write the plan for", "do": [{"json": plan}]},
        {"when": "Implement task T9", "do": [cart(2), account("Done.")]},
        {"when": "Try a CACHE", "do": [cart(5), {"say": "Cache."}]},
        {"when": "Make one focused change", "do": [cart(4), {"say": "Fewer."}]},
        {"when": "Do this task", "do": [{"say": "Nothing to do."}]},
    ]));
    let goal = "--metric 'python3 -B bench.py' --target 2 --direction down";
    start(&world, &format!("'Cut the lookups' -w flow --quick --iterate 1 {goal}"));
    has(
        &reply(&world, "The goal is not met", "answer 'Try a CACHE'"),
        &["Recommended: run more rounds"],
    );
    reply(&world, "The goal is not met", "answer 'Plan again'");
    assert_eq!(at(&world, "Review the work")["record"]["result"]["status"], "done");
    has(&told(&world, "the plan for this task")[0], &["Find another way", "Cache."]);
}

#[test]
fn a_failing_check_is_mended_by_its_cause_and_a_goal_can_change() {
    let mut contract = sample("Write the goal contract");
    let contract =
        json!({"objective": "Discount large carts.", "criteria": [contract["criteria"][0].take()]});
    let world = shop(json!([
        {"when": "Do this task", "do": [right_test(), wrong_code(), {"say": "All tests pass."}]},
        {"when": "Write the goal contract", "do": [{"json": contract}]},
    ]));
    start(&world, "'Add a discount' -w flow --quick --iterate 1 --guard 'test -f missing.txt'");
    let run = at(&world, "The goal is not met");
    assert_eq!(column(&run["record"]["hypotheses"], "status"), json!(["confirmed"]));
    reply(&world, "The goal is not met", "answer 'Change the goal'");
    reply(&world, "How should the goal change?", "answer 'Only the DISCOUNT'");
    at(&world, "Agree to the goal contract");
    has(&told(&world, "Write the goal contract")[0], &["Only the DISCOUNT"]);
}
