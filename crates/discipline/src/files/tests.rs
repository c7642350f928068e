//! The files of an empty record and of a large one.

use flowsmith_protocol::{
    AskedQuestion, Contract, CriterionRow, CriterionStatus, PlanTask, PlanTaskStatus, RunRecord,
    TaskPlan, Usage,
};
use serde_json::json;

use super::*;

fn file(name: &str, run: &RunView) -> Option<String> {
    let carryover = Carryover { task: run.task.clone(), context: Some(9), ..Carryover::default() };
    super::file(name, run, &carryover)
}

fn run(record: RunRecord) -> RunView {
    let step = json!({"id": "a", "status": "waiting", "attempts": 1, "kind": "gate", "depth": 0, "title": "", "heading": "Plan"});
    let gate = json!({"id": "g4", "kind": "confirmation", "title": "Agree?", "detail": "", "choices": [], "actions": ["approve"]});
    serde_json::from_value(json!({"id": "r3", "seq": 1, "workflow": "w", "task": "Add\n# paging", "workspace": "w1",
        "status": "waiting", "verification": "unverified", "work": "open", "warnings": [], "steps": [step], "gates": [gate],
        "worktrees": [], "projects": [], "turns": 0, "usage": Usage::default(), "actions": [], "started_at": 0, "record": record}))
    .unwrap()
}

#[test]
fn every_file_exists_from_the_start() {
    let run = run(RunRecord::default());
    assert!(NAMES.iter().all(|name| file(name, &run).unwrap().contains("not read back")));
    let state = file("STATE.md", &run).unwrap();
    for part in ["Task: Add # paging", "Stage: Plan", "`flowsmith approve g4`"] {
        assert!(state.contains(part), "{state}");
    }
    assert_eq!(file("other.md", &run), None);
}

#[test]
fn state_stays_short_and_text_stays_text() {
    let text = || "a|b\n<img src=x>\x1b[31m".to_owned();
    let task = |n: usize| PlanTask {
        id: format!("T{n}"),
        title: text(),
        phase: n.to_string(),
        status: PlanTaskStatus::Failed,
        ..PlanTask::default()
    };
    let row = CriterionRow {
        id: "SC".into(),
        text: text(),
        command: None,
        status: CriterionStatus::Fail,
        evidence: text(),
        log: None,
    };
    let run = run(RunRecord {
        contract: Some(Contract { objective: text(), ..Contract::default() }),
        plan: Some(TaskPlan {
            summary: text(),
            tasks: (0..200).map(task).collect(),
            risks: vec![text(); 9],
            ..TaskPlan::default()
        }),
        questions: vec![
            AskedQuestion {
                question: text(),
                answer: text(),
                ..AskedQuestion::default()
            };
            40
        ],
        result: Some(crate::contract::result(vec![row; 30], false, None)),
        ..RunRecord::default()
    });
    let state = file("STATE.md", &run).unwrap();
    assert!(state.lines().count() < 80 && state.contains(r"| SC a\|b \<img src=x> |"), "{state}");
    for page in NAMES.map(|name| file(name, &run).unwrap()) {
        assert!(!page.contains('\x1b') && !page.replace(r"\<", "").contains("<img"));
    }
}
