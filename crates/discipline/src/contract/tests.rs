//! Drafts, the launch's terms, commands and results.

use flowsmith_protocol::{CriterionRow, CriterionStatus, GoalStatus};

use super::*;

#[test]
fn commands_that_cannot_fail_or_that_destroy_are_refused() {
    for command in [
        "",
        "true",
        "echo ok",
        "make || true",
        "make; echo done",
        "make | tail -3",
        "exit 0; make",
        "make &",
        "bash -c 'make || :'",
        "make && echo a || echo b",
        "[ 1 = 1 ]",
        "A=1 true",
        "git reset --hard",
    ] {
        assert!(objection(command).is_some(), "{command}");
    }
    for command in [
        "cd web && npm test",
        "make || exit 1; echo ok",
        "set -e; make; echo ok",
        "! grep -q x a",
        "ls | grep -q a",
        "set -o pipefail; make | tail",
        "[ \"$(cat a)\" = 1 ]",
        "grep -q '|| true' a",
        "make && exit 0; exit 1",
    ] {
        assert_eq!(objection(command), None, "{command}");
    }
}

#[test]
fn a_loose_draft_is_numbered_and_gains_the_terms() {
    let draft = json!({"objective": "Be fast", "kind": "Backend", "stories": null, "criteria": [
        {"text": "Looks right", "command": null}, {"id": "sc-001", "text": "Passes", "command": "`make test`"}]});
    assert!(jsonschema::is_valid(&schema(), &draft));
    let terms = Terms {
        task: "Fix the failing tests",
        metric: Some("sh bench | tail -1"),
        target: Some("<= 1,500 ms"),
        ..Terms::default()
    };
    let contract = check(Some(&draft), &terms).unwrap();
    let ids: Vec<_> = contract.criteria.iter().map(|it| it.id.as_str()).collect();
    assert_eq!(ids, ["SC-002", "SC-001", "SC-003"]);
    assert_eq!(contract.criteria[1].command.as_deref(), Some("make test"));
    assert_eq!(
        contract.criteria[2].target,
        Some(MetricTarget { direction: Direction::Down, value: 1500.0 })
    );
    assert_eq!(contract.constraints, WHEN_FIXING_TESTS);
}

#[test]
fn every_fault_is_listed() {
    let draft = json!({"open_questions": ["a", "b", "c", "d"], "criteria": [{"text": "x", "command": "true", "project": "ap"}]});
    let terms = Terms {
        projects: &["api"],
        metric: Some("sh bench"),
        target: Some("fast"),
        ..Terms::default()
    };
    let faults = check(Some(&draft), &terms).unwrap_err().join("\n");
    for part in
        ["`objective`", "4 open questions", "cannot fail", "no project `ap`", "not a number"]
    {
        assert!(faults.contains(part), "{part}: {faults}");
    }
    assert!(check(None, &Terms { target: None, ..terms }).unwrap_err()[0].contains("no target"));
}

#[test]
fn done_needs_rows_that_pass_and_a_verified_run() {
    let row = |code| {
        let (status, evidence) = judge(None, code, "");
        vec![CriterionRow {
            id: "SC-001".into(),
            text: "x".into(),
            command: None,
            status,
            evidence,
            log: None,
        }]
    };
    for (rows, is_verified, waits_for, status) in [
        (row(Some(0)), true, None, GoalStatus::Done),
        (row(Some(0)), false, None, GoalStatus::Partial),
        (vec![], true, None, GoalStatus::Partial),
        (row(None), true, None, GoalStatus::Partial),
        (row(Some(127)), true, None, GoalStatus::Blocked),
        (row(Some(1)), true, Some("a key"), GoalStatus::Blocked),
    ] {
        assert_eq!(result(rows, is_verified, waits_for).status, Some(status));
    }
    let target = Some(MetricTarget { direction: Direction::Down, value: 10.0 });
    let statuses = ["10 ms", "11 ms", "fast"].map(|output| judge(target, Some(0), output).0);
    assert_eq!(statuses, [CriterionStatus::Pass, CriterionStatus::Fail, CriterionStatus::Fail]);
}
