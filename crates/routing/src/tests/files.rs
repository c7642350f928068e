//! Patterns on their way between projects.

use super::*;
use crate::Patterns;

fn exported() -> String {
    let mut learned = Learned::default();
    learned.teach(&task("Zephyr 很慢"), DatabaseDev, ALL, 5);
    learned.record(&task("fix the parser"), trajectory(1, "a", TaskOutcome::Failed), ALL);
    learned.export().to_json().unwrap()
}

#[test]
fn an_import_counts_once_and_yields_to_a_newer_lesson() {
    let saved = format!("\u{feff}{}", exported().replace('\n', "\r\n"));
    let import =
        |into: &mut Learned| into.import(Patterns::from_json(&saved).unwrap(), None, ALL, 9);
    let mut learned = Learned::default();
    assert_eq!((import(&mut learned), import(&mut learned)), (2, 0));
    assert_eq!(role(&learned, "Zephyr 很慢"), DatabaseDev);
    assert_eq!(learned.export().to_json().unwrap(), exported());
    learned.teach(&task("Zephyr 很慢"), Tester, ALL, 9);
    assert_eq!((import(&mut learned), role(&learned, "Zephyr 很慢")), (0, Tester));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for (from, to, cause) in [
        ("\"version\": 1", "\"version\": 2", "version 2"),
        ("routing-patterns", "routing-state", "its `format`"),
        ("database-dev", "wizard", "wizard"),
        ("\"failure\": 1.0", "\"failure\": -4", "pattern 2 has a deed"),
        ("fix the parser", " ", "pattern 2 has no task"),
    ] {
        let error = Patterns::from_json(&exported().replace(from, to)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let state = r#"{"format": "flowsmith-routing-state", "version": 1, "bank": [], "trajectories": [],
        "adapter": {"weights": [1], "importance": [1]}}"#;
    assert_eq!(Learned::from_json(state).unwrap_err().to_string(), "its adapter is damaged");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 256, ..seeded() })]

    #[test]
    fn a_damaged_file_is_refused_or_gives_a_state_that_can_be_read_back(
        at: prop::sample::Index,
        text in "[-0-9e.\"{}\\[\\],a ]{0,3}",
    ) {
        let mut file = exported();
        let at = file.floor_char_boundary(at.index(file.len()));
        file.replace_range(at..file.ceil_char_boundary(at + 1), &text);
        if let Ok(patterns) = Patterns::from_json(&file) {
            let mut learned = Learned::default();
            learned.import(patterns, None, ALL, 9);
            prop_assert_eq!(Learned::from_json(&learned.to_json().unwrap()).unwrap(), learned);
        }
    }
}
