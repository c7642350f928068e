//! Seating, merging, each principle, and the gate.

use flowsmith_protocol::{Principle, TaskKind};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

fn after(record: &RunRecord, seats: &[(&str, Value)]) -> PanelReport {
    let report = |findings: &Value| json!({"verdict": "Concerns", "findings": findings});
    let reports: Vec<_> =
        seats.iter().map(|(role, it)| (role.to_string(), Some(report(it)))).collect();
    decide("Review", &reports, record, 0)
}

fn review(seats: &[(&str, Value)]) -> PanelReport {
    after(&RunRecord::default(), seats)
}

fn ruling(it: &PanelFinding) -> String {
    format!("{} {} {}", it.principle, it.disposition, it.tag.map_or("-", |it| it.as_str()))
}

#[test]
fn each_principle_decides_its_case() {
    for (mut finding, expected) in [
        (json!({"risk": "high", "practice": true}), "practice applied -"),
        (json!({"risk": "Critical", "practice": true}), "risk blocker -"),
        (json!({"risk": "high"}), "risk taste close-approach"),
        (json!({"risk": "low"}), "risk applied -"),
        (json!({"risk": "low", "security": true, "practice": true}), "security taste security"),
        (json!({"contradicts": "No paging", "practice": true}), "earlier-decision logged -"),
        (json!({"adds_complexity": true}), "simplicity taste yagni"),
        (json!({"security": true, "practice": true}), "security taste security"),
        (json!({"detail": "It allows SQL injection", "practice": true}), "security taste security"),
        (json!({"touches": ["schema"], "practice": true}), "reversibility taste irreversible"),
        (json!({"places": ["db\\Migrations\\2.rb:4"]}), "reversibility taste irreversible"),
        (json!({"places": ["a.rs", "b.rs", "c.rs"]}), "reversibility taste irreversible"),
        (json!({"fix": "修改表结构"}), "reversibility taste irreversible"),
        (json!({"places": ["a.rs:1", "a.rs:9", "b.rs"]}), "reversibility applied -"),
    ] {
        for (name, value) in [("title", "The list is long"), ("risk", "medium"), ("fix", "Page it")]
        {
            finding.as_object_mut().unwrap().entry(name).or_insert(value.into());
        }
        assert!(jsonschema::is_valid(&schema(), &json!({"verdict": "x", "findings": [finding]})));
        assert_eq!(ruling(&review(&[("qa", json!([finding]))]).findings[0]), expected, "{finding}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn what_must_reach_a_person_is_never_settled(
        cases in prop::collection::vec((0..3usize, 0..4usize, any::<[bool; 3]>()), 1..16),
    ) {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for (n, &(cause, risk, [practice, complex, against])) in cases.iter().enumerate() {
            let risk = ["critical", "high", "medium", "low"][risk];
            first.push(json!({
                "title": format!("point{n}"), "risk": risk, "fix": "Do it", "subject": format!("part{n}"),
                "stance": "add", "security": cause == 0, "touches": (cause == 1).then_some(["schema"]),
                "practice": practice, "adds_complexity": complex, "contradicts": against.then_some("D1"),
            }));
            second.extend((cause == 2).then(|| {
                json!({"title": format!("other{n}"), "risk": "low", "subject": format!("part{n}"), "stance": "remove"})
            }));
        }
        let mut report = review(&[("qa", first.into()), ("domain", second.into())]);
        while let page @ [_, ..] = &next_page(&report)[..] {
            report = rule(&report, page, "").unwrap();
        }
        prop_assert_eq!(report.findings.iter().filter(|it| it.is_by_person).count(), cases.len());
    }
}

#[test]
fn duplicates_merge_and_opposites_are_disputed() {
    let report = review(&[
        (
            "R01",
            json!([{"title": "Errors are swallowed", "risk": "low", "fix": "Return them"},
            {"title": "Slow reads", "risk": "low", "subject": "cache", "fix": "Add a cache"}]),
        ),
        (
            "qa",
            json!([{"title": "The error is swallowed", "risk": "low"},
            {"title": "Stale results", "risk": "low", "subject": "response cache", "fix": "Remove caching"}]),
        ),
    ]);
    let [disputed, merged] = &report.findings[..] else { panic!("{report:?}") };
    assert_eq!(ruling(disputed), "dispute taste disagreement");
    assert_eq!((merged.sources.join(" "), merged.risk.as_str()), ("architect qa".into(), "medium"));
    assert!(
        gate_text(&report, &[1])
            .contains("**1a** Add a cache (as architect wants) **(recommended)**")
    );
    for answer in ["1b", "1=B,", "１ｂ，", "b"] {
        assert!(changes(&rule(&report, &[1], answer).unwrap())[0].starts_with("Remove caching"));
    }
    for answer in ["2a", "1z", "1a 1b", "1 because"] {
        assert!(rule(&report, &[1], answer).is_err(), "{answer}");
    }
}

#[test]
fn a_ruling_holds_until_the_finding_is_graver() {
    let seats =
        |risk| [("security", json!([{"title": "No rate limit", "risk": risk, "fix": "Limit it"}]))];
    let ruled = rule(&review(&seats("high")), &[1], "1b").unwrap();
    let record = RunRecord { reviews: vec![ruled], ..RunRecord::default() };
    let again = after(&record, &seats("high"));
    assert_eq!(
        (again.findings[0].principle, next_page(&again)),
        (Principle::EarlierDecision, vec![])
    );
    assert_eq!(next_page(&after(&record, &seats("critical"))), [1]);
}

#[test]
fn a_bare_block_is_asked_and_small_overflow_is_logged() {
    let many: Value =
        (0..10).map(|n| json!({"title": format!("point{n}"), "risk": "high"})).collect();
    let reports = [
        ("qa".into(), Some(json!({"verdict": "BLOCKED"}))),
        ("data".into(), Some(json!({"verdict": "concerns", "findings": many}))),
        ("domain".into(), None),
    ];
    let report = decide("Review", &reports, &RunRecord::default(), 0);
    assert_eq!(ruling(&report.findings[0]), "risk blocker -");
    assert_eq!(next_page(&report).len(), 9);
    assert_eq!(ruling(&report.findings[10]), "risk logged close-approach");
    assert_eq!(report.seats[2].verdict, None);
}

#[test]
fn seats_follow_the_table_or_the_roles() {
    let ids = |depth, roles: &[String]| {
        seat(TaskKind::Data, depth, roles)
            .map(|all| all.into_iter().map(|it| it.id).collect::<String>())
    };
    assert_eq!(ids("Basic", &[]).unwrap(), "R08R01R06");
    assert_eq!(ids("quick", &["r02, QA,security".into()]).unwrap(), "R02R06");
    assert!(ids("deep", &[]).is_err() && ids("quick", &["R09".into()]).is_err());
}
