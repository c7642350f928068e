//! The three limits.

use serde_json::json;

use super::*;

#[test]
fn each_limit_is_held() {
    let draft = json!({"question": "Which store? Redis or SQLite?", "changed": "It is one user", "stakes": "A server or none",
        "options": ["Redis", "SQLite"], "recommended": "sqlite", "reason": "No server"});
    let earlier = AskedQuestion { question: "Who uses it?".into(), ..AskedQuestion::default() };
    assert_eq!(check(&draft, &[&earlier], true).unwrap().recommended, "SQLite");
    for (field, value, part) in [
        ("changed", json!(null), "`changed`"),
        ("stakes", json!("None"), "`stakes`"),
        ("question", json!("用哪个？要多快？"), "more than one"),
        ("question", json!("Which store, and how large is it?"), "more than one"),
        ("question", json!("who uses it"), "has been asked"),
        ("options", json!(["a", "b", "c", "d", "SQLite"]), "2 to 4"),
        ("recommended", json!("Files"), "one of the `options`"),
        ("reason", json!(""), "`reason`"),
    ] {
        let mut draft = draft.clone();
        draft[field] = value;
        let faults = check(&draft, &[&earlier], true).unwrap_err();
        assert!(faults.len() == 1 && faults[0].contains(part), "{part}: {faults:?}");
    }
}
