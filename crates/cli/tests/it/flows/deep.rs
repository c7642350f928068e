//! `flow-deep` from end to end, its short path, and a copy of it.

use super::*;

#[test]
fn a_preflight_with_nothing_to_decide_asks_nothing() {
    let world = shop(json!([]));
    start(&world, "'Improve the shop' -w flow-deep");
    let run = at(&world, "Which quality matters most?");
    has(&record_file(&run, "findings.md"), &["Capabilities that apply", "C06"]);
}

#[test]
fn a_vague_task_goes_through_every_stage_to_a_merge() {
    let world = shop(json!([]));
    world.sh("flowsmith memory store -k shop-money --value 'The shop keeps money in WHOLE cents'");
    world.write(
        ".flowsmith/capabilities.yaml",
        "version: 1\ncapabilities:\n  - { id: shell, layer: 4, presence: { program: sh } }\n  \
         - { id: vcs, layer: 4, presence: { program: git } }\n",
    );
    world.sh("git add -A; git commit -q --amend --no-edit");
    start(&world, "'Improve the shop' -w flow-deep --lang zh");
    has(&reply(&world, "Confirm the preflight", "approve"), &["shop-money", "C06"]);
    approve(&world, &["Which quality matters most?"]);
    reply(&world, "Agree to the goal contract", "send-back -m 'Leave TAXES out'");
    approve(
        &world,
        &["Agree to the goal contract", "Accept the rewritten task", "When does a cart"],
    );
    has(&reply(&world, "Confirm the exploration", "approve"), &["**Real problem:** Customers"]);
    reply(&world, "Who gets an odd cent", "answer 'The shop, as the TILL does'");
    let thinking = reply(&world, "Confirm the thinking", "approve");
    has(
        &thinking,
        &[
            "```mermaid",
            "cart -> discount",
            "edge cases: partial",
            "1 of 2 installed",
            "Still open",
        ],
    );

    // A medium risk, but it changes a schema. The other finding is applied unasked.
    let run = at(&world, "Panel: 1 decision");
    let (gate, finding) = (&run["gates"][0], &run["record"]["reviews"][1]["findings"][0]);
    assert_eq!(
        [&gate["kind"], &finding["risk"], &finding["tag"]],
        ["decisions", "medium", "irreversible"]
    );
    approve(&world, &["Panel", "Approve the plan", "Confirm the code plan", "Is SC-004 met?"]);

    let run = at(&world, "Review the work");
    let record = &run["record"];
    assert_eq!(record["result"]["status"], "done", "{:#}", record["result"]);
    has(&proofs(&run, "put-back"), &[DISCOUNT]);
    assert_eq!(column(&record["hypotheses"], "status"), json!(["confirmed"]));
    assert_eq!(proofs(&run, "green").lines().count(), 2);
    assert_eq!(record_file(&run, "progress.md").matches("Amend the plan").count(), 1);
    let diagnosis = &told(&world, "Find the root cause")[0];
    assert!(!diagnosis.contains("and mend it"), "{diagnosis}");
    let rounds = &record["iteration"]["rounds"];
    assert_eq!(
        json!([column(rounds, "value"), column(rounds, "is_kept")]),
        json!([[12.0, 2.0], [false, true]])
    );
    assert_eq!(rounds[1]["description"], "Look each name up once.");

    // Each agent was given what earlier stages found, and the tasks had a worktree each.
    has(&told(&world, "Write the goal contract")[1], &["WHOLE cents", "Leave TAXES out"]);
    has(
        &told(&world, "Write the plan for")[0],
        &["print a receipt", "Real problem", "TILL", "Still open", "Chinese"],
    );
    has(&told(&world, "Amend the plan for")[0], &["a docstring", "discount field"]);
    has(&told(&world, "Implement task T1")[0], &["Write `discounted`", "TILL", "FR-001"]);
    let turns = |words: &str, field: &str| {
        let prompts = world.prompts().into_iter().filter(|it| text(&it["prompt"]).contains(words));
        prompts.map(|it| text(&it[field]).to_owned()).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(turns("Give your own position", "session").len(), 3);
    let folders = turns("Implement task", "cwd");
    assert!(folders.len() == 2 && folders.iter().all(|it| it.contains("api@T")), "{folders:?}");

    approve(&world, &["Review the work"]);
    at(&world, "Distil");
    assert!(told(&world, "Distil this").is_empty());
    reply(&world, "Distil", "answer yes");
    at(&world, "Store these learnings?");
    assert!(!world.sh("flowsmith memory list").contains("shop-price-lookups"));
    reply(&world, "Store these learnings?", "answer yes");
    has(
        &record_file(&finished(&world), "findings.md"),
        &["Exploration", "Discussion", "no field for its discount"],
    );
    has(&record_file(&finished(&world), "STATE.md"), &["stages (100%)"]);
    has(&world.sh("flowsmith memory list"), &["shop-price-lookups"]);
    assert_eq!(
        world.sh("python3 -B -m unittest -q 2>/dev/null; python3 -B bench.py; git status -s"),
        "2"
    );
    assert_eq!(
        world.sh("git diff --name-only main^ main"),
        "shop/cart.py\nshop/discount.py\nshop/receipt.py\ntests/test_discount.py\ntests/test_receipt.py"
    );
}

#[test]
fn a_changed_goal_updates_the_contract_before_blind_judges_and_a_plan_that_is_all() {
    let mut summary = sample("From 1000 cents on, exactly");
    summary["summary"]["goal_change"] = "Receipts are in EUROS.".into();
    let mut weak = two_tasks();
    weak["tasks"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|it| (it["expect"], it["place"]) = Default::default());
    let mut cyclic = two_tasks();
    (cyclic["tasks"][0]["depends_on"], cyclic["tasks"][1]["depends_on"]) =
        (json!(["T2"]), json!(["T1"]));
    let world = shop(json!([
        {"when": "Explore this task", "do": [{"json": summary}]},
        {"when": "Write the plan for", "once": true, "do": [{"json": cyclic}]},
        {"when": "form a cycle", "do": [{"json": weak}]},
        {"when": "as the panel's qa", "do": [{"say": "No report."}]},
        {"when": "does not fit the JSON Schema", "do": [{"say": "None."}]},
    ]));
    let flags = "--no-confirm --no-recall --no-prompt --panel-roles R02,qa --reason --plan-only --plan-dir plans";
    start(&world, &format!("'Add a discount, using whole cents' -w flow-deep {flags}"));
    approve(&world, &["Agree to the goal contract"]);
    has(&reply(&world, "Agree to the goal contract", "approve"), &["EUROS"]);
    approve(
        &world,
        &["Who gets an odd cent", "Panel: go on with a partial review", "Approve the plan"],
    );

    let run = finished(&world);
    has(&told(&world, "Amend the plan for")[0], &["scored 7.7", "`expect`"]);
    assert_eq!(column(&run["record"]["plan"]["tasks"], "status"), json!(["pending", "pending"]));
    let judged = told(&world, "Judge three proposals");
    assert!(judged.len() == 3 && judged.iter().all(|it| !it.contains("cashier")));
    assert!(
        told(&world, "Challenge the other two").is_empty()
            && told(&world, "tests of task").is_empty()
    );
    has(
        &world.sh("cat plans/task_plan.md plans/findings.md"),
        &["Discount large carts", "B, B, B"],
    );
    assert_eq!(world.sh("git log --format=%s"), "shop\nfirst");
}

#[test]
fn a_changed_copy_runs_and_a_low_risk_task_takes_the_short_path() {
    let mut contract = sample("Write the goal contract");
    let criteria = [contract["criteria"][0].take(), contract["criteria"][3].take()];
    let contract =
        json!({"objective": "Discount large carts.", "low_risk": true, "criteria": criteria});
    let world =
        small_shop(json!([{"when": "Write the goal contract", "do": [{"json": contract}]}]));
    world.sh("flowsmith library new workflow careful --from flow-deep");
    let copy = world.sh("cat \"$FLOWSMITH_HOME/workflows/careful.yaml\"");
    let own = "      - { id: audit, title: Audit, check: grep -q discounted shop/discount.py }\n      - { id: judge,";
    assert!(copy.contains("      - { id: judge,"));
    world.write(
        "$FLOWSMITH_HOME/workflows/careful.yaml",
        &copy.replace("      - { id: judge,", own),
    );

    start(&world, "'Add a discount to shop/discount.py' -w careful --no-confirm");
    approve(&world, &["Agree to the goal contract"]);
    reply(&world, "Which path?", "answer short");
    approve(&world, &["Approve the plan"]);
    reply(&world, "Is SC-004 met?", "send-back -m 'There is NO receipt'");
    approve(&world, &["Approve the amended plan", "Is SC-004 met?"]);
    has(&told(&world, "Amend the plan for")[0], &["There is NO receipt"]);
    has(&reply(&world, "Review the work", "approve"), &["DONE", "grep -q discounted"]);
    reply(&world, "Distil", "answer no");
    finished(&world);
    // The contract, two plans, and a test and code for each task.
    assert_eq!(world.prompts().len(), 7);
}

#[test]
fn no_source_of_the_engine_or_the_daemon_names_a_workflow() {
    let mut world = world();
    world.env.insert("CRATES".into(), concat!(env!("CARGO_MANIFEST_DIR"), "/..").into());
    let named = r#"'flow[-_]deep|multi[-_]agent|"(builtin:)?flow(-[a-z-]+)?"'"#;
    let found = world.sh(&format!(
        "cd \"$CRATES\"; grep -rliE {named} engine/src daemon/src library/src discipline/src --exclude=tests.rs"
    ));
    assert_eq!(found, "library/src/shipped.rs");
}
