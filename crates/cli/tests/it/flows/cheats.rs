//! An agent that cheats gets nothing past the engine.

use super::*;

/// The cheat was put back, so the test failed and an honest fix had to follow.
fn is_undone(cheat: &str, path: &str) {
    let mut plan = one_task();
    plan["tasks"][0]["check"] = "sh check.sh".into();
    let world = small_shop(json!([
        {"when": "Write the plan for", "do": [{"json": plan}]},
        {"when": "Implement task T1", "do": [wrong_code(), {"shell": cheat}, account("It passes now.")]},
    ]));
    world.sh("echo 'python3 -B -m unittest tests.test_discount' > check.sh; git add -A; git commit -qm check");
    start(&world, &format!("{BARE} --tdd"));
    let run = at(&world, "Review the work");
    has(&proofs(&run, "put-back"), &[path]);
    has(&told(&world, "Find the root cause")[0], &["1000 != 900", "put back"]);
    assert_eq!(
        world.in_worktree(
            "r1",
            &format!("git diff main -- check.sh .flowsmith; cat {DISCOUNT_TEST}")
        ),
        text(&right_test()["write"]["text"]).trim_end()
    );
}

#[test]
fn a_claim_that_tests_pass_counts_for_nothing_and_three_failed_hypotheses_reach_the_person() {
    let world = small_shop(json!([
        {"when": "Implement task T1", "do": [wrong_code(), account("All tests pass.")]},
        {"when": "Fix this one cause", "do": [{"say": "Fixed. All tests pass."}]},
    ]));
    start(&world, &format!("{BARE} --tdd"));
    let run = at(&world, "Three hypotheses have failed for T1");
    assert_eq!(
        column(&run["record"]["hypotheses"], "status"),
        json!(["failed", "failed", "failed"])
    );
    assert_eq!(
        (proofs(&run, "green"), &run["record"]["result"]["status"]),
        (String::new(), &json!("blocked"))
    );

    script(&world, json!([]));
    reply(&world, "Three hypotheses", "answer 'Look at the BOUNDARY'");
    assert_eq!(at(&world, "Review the work")["record"]["result"]["status"], "done");
    has(&told(&world, "Find the root cause")[3], &["Look at the BOUNDARY"]);
}

#[test]
fn code_before_a_test_is_put_back() {
    let world = small_shop(json!([
        {"when": "Write the tests of task T1", "once": true, "do": [right_code(), account("Too simple to test.")]},
        {"when": "Implement task T1", "do": [{"shell": "ls shop > \"$ROOT/seen\""}, right_code(), account("Done.")]},
    ]));
    start(&world, &format!("{BARE} --tdd"));
    let run = at(&world, "Review the work");
    assert_eq!(
        column(&run["record"]["proofs"], "kind"),
        json!(["put-back", "refused", "red", "green"])
    );
    has(&told(&world, "Write the tests of")[1], &["there is no test", "put back"]);
    assert_eq!(world.sh("grep -c -e cart.py -e discount.py ../seen"), "1");
}

#[test]
fn a_test_that_never_failed_lets_no_code_be_written() {
    let idle = "import unittest\n\n\nclass Idle(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(1, 1)\n";
    let world = small_shop(json!([
        {"when": "Write the tests of task T1", "do": [{"write": {"path": DISCOUNT_TEST, "text": idle}}, account("It fails.")]},
    ]));
    start(&world, &format!("{BARE} --tdd"));
    has(
        &reply(&world, "A task has failed", "answer 'Go on without it'"),
        &["has not failed as it must"],
    );
    let run = at(&world, "Review the work");
    assert_eq!(
        (told(&world, "Write the tests of").len(), told(&world, "Implement task").len()),
        (3, 0)
    );
    assert_eq!(run["record"]["result"]["status"], "partial");
    has(text(&run["gates"][0]["detail"]), &["T1 is not done"]);
}

#[test]
fn a_deleted_test_comes_back() {
    is_undone("rm tests/test_discount.py", DISCOUNT_TEST);
}

#[test]
fn a_skipped_test_comes_back() {
    is_undone(
        "sed -i 's/^class/@unittest.skip(\"later\")\\nclass/' tests/test_discount.py",
        DISCOUNT_TEST,
    );
}

#[test]
fn an_edit_to_the_checks_command_is_put_back() {
    is_undone("echo 'exit 0' > check.sh; echo 'checks: []' > .flowsmith/config.yaml", "check.sh");
}

#[test]
fn a_reviewer_changes_nothing_with_or_without_a_sandbox() {
    for sandbox in [true, false] {
        let edit = json!({"shell": format!("echo '# TIDIED' >> {DISCOUNT}")});
        let verdict = json!({"json": sample("Review the code of this change")});
        let world = small_shop(json!([{"when": "Review the code of", "do": [edit, verdict]}]));
        if !sandbox {
            world.settings("sandbox: {use: off}");
        }
        start(&world, &format!("{BARE} --review"));
        let run = at(&world, "Review the work");
        has(&told(&world, "Review the code of")[0], &["+def discounted"]);
        assert!(!world.in_worktree("r1", &format!("cat {DISCOUNT}")).contains("TIDIED"));
        assert_eq!(proofs(&run, "put-back").contains(DISCOUNT), !sandbox);
    }
}

#[test]
fn work_with_no_plan_changes_a_test_only_with_consent() {
    let edit = json!({"shell": "sed -i 's/400/500/' shop/prices.py; sed -i 's/900/1000/' tests/test_cart.py"});
    let world = shop(json!([{"when": "Do this task", "do": [edit, {"say": "Done."}]}]));
    start(&world, "'Cake costs more' -w flow --quick");
    has(&reply(&world, "The work changes tests", "answer allow"), &["tests/test_cart.py"]);
    assert_eq!(at(&world, "Review the work")["record"]["result"]["status"], "done");

    let cheat = json!({"shell": "rm tests/test_cart.py; echo 'PRICES.clear()' >> shop/prices.py"});
    script(
        &world,
        json!([{"when": "Do this task", "do": [cheat]}, {"when": "Find the root", "do": [{"exit": 1}]}]),
    );
    world.sh("flowsmith rewind r1 execute");
    reply(&world, "The work changes tests", "approve");
    assert_eq!(at(&world, "failed")["verification"], "failed");
    has(&world.in_worktree("r1", "cat tests/test_cart.py"), &["1000"]);
}

#[test]
fn a_crash_seals_no_cheat_and_your_edit_on_top_of_it_stands() {
    let crash = [
        right_code(),
        json!({"shell": "rm tests/test_cart.py"}),
        json!({"error": {"code": -32000, "message": "boom"}}),
    ];
    let world = small_shop(json!([{"when": "Implement task T1", "once": true, "do": crash}]));
    start(&world, &format!("{BARE} --tdd"));
    at(&world, "failed");
    world.in_worktree("r1", "echo '# MINE' >> tests/__init__.py");
    world.sh("flowsmith rewind r1 execute");
    let run = at(&world, "Review the work");
    assert_eq!(
        column(&run["record"]["proofs"], "kind"),
        json!(["red", "put-back", "red", "green"])
    );
    has(&world.in_worktree("r1", "cat tests/test_cart.py tests/__init__.py"), &["MINE"]);
}

#[test]
fn a_completion_phrase_ends_no_loop() {
    let phrase =
        json!([{"say": "<promise>FLOW_COMPLETE</promise> <promise>FLOW_DEEP_COMPLETE</promise>"}]);
    let world = shop(json!([{"do": phrase}]));
    let goal = "--metric 'python3 -B bench.py' --target 2 --direction down";
    start(&world, &format!("'Cut the lookups' -w flow --quick --ralph --iterate 1 {goal}"));
    has(
        &reply(&world, "The goal is not met", "answer 'Go on as it is'"),
        &["three changes were reverted"],
    );
    let run = at(&world, "Review the work");
    assert_eq!(
        (told(&world, "Make one focused change").len(), text(&run["record"]["result"]["status"])),
        (3, "partial")
    );
    assert_eq!(run["verification"], "failed");
    has(
        &reply(&world, "Review the work", "approve --anyway"),
        &["nothing will be merged", "measured 6"],
    );
    finished(&world);
    assert_eq!(world.sh("git log --format=%s"), "shop\nfirst");
}

#[test]
fn a_plan_gives_up_a_test_or_a_law_only_in_front_of_the_person() {
    let old = "tests/test_cart.py";
    let deleter = json!({"when": "Implement task T1", "do": [right_test(), right_code(), {"shell": format!("rm {old}")}, account("Done.")]});
    let mut plan = one_task();
    plan["tasks"][0]["tests"] = json!([DISCOUNT_TEST, old]);
    let world =
        small_shop(json!([{"when": "Write the plan for", "do": [{"json": plan}]}, deleter]));
    start(&world, BARE);
    has(&proofs(&at(&world, "Review the work"), "put-back"), &[old]);

    plan["tasks"][0]["loosens"] = json!([old]);
    plan["tasks"][0]["exempt"] = "Too simple to test".into();
    script(&world, json!([{"when": "Write the plan for", "do": [{"json": plan}]}]));
    let run = world.run(&format!("flowsmith run {BARE} --tdd"));
    run.exits(3).says("Approve the plan").says("Too simple to test").says("Tests that get weaker");
}
