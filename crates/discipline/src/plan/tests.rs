//! Plans that are valid, and each way not to be.

use flowsmith_protocol::Requirement;

use super::*;

/// Each item overrides the fields of a careful task.
fn draft(items: Value) -> Value {
    let task = |(item, n): (&Value, usize)| {
        let mut task = json!({"title": "Show the TODO list", "files": [format!("src/f{n}.py")],
            "tests": [format!("tests/test_{n}.py")], "place": "def show()", "check": "pytest", "expect": "1 passed",
            "change": "Return the open items of the todo list, newest first", "impact": "The home page"});
        task.as_object_mut().unwrap().extend(item.as_object().unwrap().clone());
        task
    };
    let tasks: Value = items.as_array().unwrap().iter().zip(1..).map(task).collect();
    json!({"summary": "Add a list", "risks": ["Order"], "tasks": tasks})
}

fn checked(items: Value, record: &RunRecord) -> Result<TaskPlan, Faults> {
    check(&draft(items), record, &["app"], true)
}

#[test]
fn a_careful_plan_is_ordered_and_scores_well() {
    let items = json!([{"depends_on": ["t2"]}, {"files": [".\\src\\f1.py:3-9"]}, {"exempt": "A pure refactoring"}]);
    assert!(jsonschema::is_valid(&schema(), &draft(items.clone())));
    let plan = checked(items, &RunRecord::default()).unwrap();
    let order: Vec<_> = plan.tasks.iter().map(|it| (it.id.as_str(), it.test_first)).collect();
    assert_eq!(order, [("T2", true), ("T1", true), ("T3", false)]);
    assert_eq!(plan.score, 9.8);
    assert_eq!(closed_to(&plan, "T1"), ["src/f3.py", "tests/test_3.py"]);
    assert!(crate::files::plan(&plan).contains("**T3** Show the TODO list: A pure refactoring"));
    let thin = json!([{"place": null, "expect": null, "impact": null}]);
    assert_eq!(checked(thin, &RunRecord::default()).unwrap().score, 6.7);
}

#[test]
fn each_fault_is_named() {
    for (items, part) in [
        (json!([{"id": "../a"}]), "give it an id"),
        (json!([{"id": "a"}, {"id": "A"}]), "Two tasks"),
        (json!([{"depends_on": ["T9"]}]), "no task's id"),
        (json!([{"depends_on": ["T2"]}, {"depends_on": ["T1"]}]), "T1 → T2 → T1"),
        (json!([{}, {"files": ["./SRC/F1.py"]}]), "in parallel"),
        (json!([{}, {"files": ["src/"]}]), "in parallel"),
        (json!([{"files": ["../x.py"]}]), "not inside"),
        (json!([{"check": "pytest || true"}]), "cannot fail"),
        (json!([{"kind": "documentation", "tests": null}]), "must fail first"),
        (json!([{"check": "test -f src/f1.py"}]), "does not run its tests"),
        (json!([{"check": "cd src && grep -q show ../tests/test_1.py"}]), "does not run its tests"),
        (json!([{"check": "python3 -c 'import src.f1'"}]), "does not run its tests"),
        (json!([{"check": "pytest tests/test_old.py::test_a"}]), "does not run its tests"),
        (json!([{"loosens": ["tests/test_2.py"]}, {}]), "in parallel"),
        (json!([{"tests": ["src/f1.py"]}]), "named like production"),
        (json!([{"change": "Details TBD"}]), "placeholder"),
        (json!([{"change": "Improve the code."}]), "vague"),
        (json!([{"change": "Similar to Task 3"}]), "another task"),
        (json!([{"change": "与任务2类似"}]), "another task"),
        (vec![json!({}); 201].into(), "at most 200"),
    ] {
        let faults = checked(items, &RunRecord::default()).unwrap_err();
        assert!(faults.len() == 1 && faults[0].contains(part), "{part}: {faults:?}");
    }
    assert!(checked(vec![json!({}); 200].into(), &RunRecord::default()).is_ok());
}

#[test]
fn a_check_may_reach_its_tests_in_many_ways() {
    for check in [
        "npm test",
        "make check",
        "sh tests/run.sh",
        "python3 -m unittest tests.test_1",
        "pytest tests/test_*.py",
        "pytest tests/test_old.py tests/test_1.py",
        "test -f a && pytest -k show",
        "./tests/test_1.py",
    ] {
        checked(json!([{"check": check}]), &RunRecord::default()).expect(check);
    }
}

#[test]
fn requirements_are_covered_and_done_tasks_stay() {
    let requirements = vec![Requirement { id: "FR-001".into(), text: "List".into() }];
    let contract = Some(Contract { requirements, ..Contract::default() });
    let mut record = RunRecord { contract, ..RunRecord::default() };
    assert_eq!(checked(json!([{}]), &record).unwrap_err().len(), 2);
    let mut plan = checked(json!([{"covers": ["fr-1"]}]), &record).unwrap();
    plan.tasks[0].status = PlanTaskStatus::Done;
    record.plan = Some(plan.clone());
    let items = json!([{"id": "T2", "covers": ["FR-001"], "status": "done"}, {"id": "T1", "check": "true"}]);
    let amended = checked(items, &record).unwrap();
    assert_eq!(
        (&amended.tasks[0], amended.tasks[1].status),
        (&plan.tasks[0], PlanTaskStatus::Pending)
    );
}
