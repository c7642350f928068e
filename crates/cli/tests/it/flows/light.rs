//! `flow`, and the flags that switch its stages.

use super::*;

#[test]
fn quick_spends_one_turn_and_a_send_back_adds_a_task() {
    let mut receipt = two_tasks();
    receipt["tasks"].as_array_mut().unwrap().remove(0);
    let test = sample_edit("Write the tests of task T2", "tests/test_receipt.py");
    let code = sample_edit("Implement task T2", "shop/receipt.py");
    let world = shop(json!([
        {"when": "Do this task", "do": [right_test(), right_code(), {"say": "Done."}]},
        {"when": "the plan for this task", "do": [{"json": receipt}]},
        {"when": "Implement task T2", "do": [test, code, account("Done.")]},
    ]));
    start(&world, "'Add a discount' -w flow --quick");
    assert_eq!(
        (&at(&world, "Review the work")["record"]["result"]["status"], world.prompts().len()),
        (&json!("done"), 1)
    );
    let all = world.sh("flowsmith status");
    assert!(all.contains("Review the work") && !all.contains("|---"), "{all}");
    reply(&world, "Review the work", "send-back -m 'Add a RECEIPT too'");
    approve(&world, &["Review the work"]);
    finished(&world);
    assert_eq!((told(&world, "Add a RECEIPT too").len(), world.prompts().len()), (1, 3));
    has(&world.sh("git show --stat -m main"), &[DISCOUNT, "shop/receipt.py"]);
}

#[test]
fn a_finding_of_the_code_review_becomes_a_task_before_verification() {
    let finding = json!({"title": "No receipt", "risk": "low", "fix": "Print a RECEIPT.", "places": [DISCOUNT], "practice": true});
    let world = small_shop(json!([
        {"when": "Review the code of", "do": [{"json": {"verdict": "concerns", "findings": [finding]}}]},
    ]));
    world.second_agent("other", sample_turns().into());
    start(
        &world,
        "'Add a discount' -w flow --no-prompt --deep --no-confirm --tdd-dual --review --agents other,scripted",
    );
    approve(&world, &["Approve the plan"]);
    let run = at(&world, "Review the work");
    has(&told(&world, "Amend the plan for")[0], &["Print a RECEIPT."]);
    assert_eq!(column(&run["record"]["plan"]["tasks"], "status"), json!(["done", "done"]));
    assert_eq!(run["record"]["result"]["status"], "done");
    assert_eq!(told(&world, "Challenge the other two").len(), 3);
    // Only the first agent's test writer keeps to tests, and only the other's implementer leaves a fault.
    assert_eq!(
        (proofs(&run, "put-back"), told(&world, "Find the root cause").len()),
        (String::new(), 1)
    );
    assert!(!told(&world, "Implement task T1")[0].contains("Their author says"));
}

#[test]
fn a_launch_refuses_flags_that_clash_and_suggests_the_workflow_that_fits() {
    let world = shop(json!([]));
    for (arguments, words) in [
        ("flow --quick --deep", "exclude each other"),
        ("flow --quick --plan-only", "leave no plan"),
        ("flow --metric 'sh bench.sh' --target 2", "go together"),
        ("flow --iterate 0", "from 1 to 1000"),
        ("flow-deep --panel-depth huge", "quick, basic or advanced"),
        ("flow-deep --panel-roles R99", "R99"),
        ("flow --guard true", "true"),
        ("flow-deep --metric 'sh bench.sh' --target soon --direction up", "soon"),
        ("multi-agent --plan-dir ../plans", "not a folder inside"),
        ("multi-agent --route slow", "auto, fast or full"),
    ] {
        world.run(&format!("flowsmith run task -w {arguments}")).exits(2).says(words);
    }
    world
        .run("flowsmith run 'Rework the password reset' -w flow --dry-run")
        .exits(0)
        .says("flow-deep")
        .says("--plan-review");
    world
        .run("flowsmith run 'Fix a typo in the README' -w flow-deep --dry-run")
        .exits(0)
        .says("easy to undo");
    assert!(world.sh("flowsmith status").contains("No runs yet"));
    for (arguments, listed, left_out) in [
        ("flow --quick", "Verify", &["Plan", "plan", "Think", "Prompt"][..]),
        ("flow --think --plan-only", "Think", &["Discussion", "Execute"]),
        ("flow-deep --no-panel", "Code plan", &["Panel"]),
        ("multi-agent --route fast", "Synthesis", &["Full path"]),
    ] {
        let shown = world.sh(&format!("flowsmith run task -w {arguments} --dry-run | grep '^  '"));
        assert!(shown.contains(listed) && !left_out.iter().any(|it| shown.contains(it)), "{shown}");
    }
    world.run("flowsmith run task -w flow --agents scripted,nobody").exits(1).says("nobody");
    assert!(!world.sh("flowsmith status r1").contains("Execute"));
    assert!(world.prompts().is_empty());
    assert!(!world.sh("flowsmith workflows").contains("flow-task"));
}
