//! The guard's tests. Every command in them is text, and none is run.

mod limits;
mod properties;
mod tables;

use flowsmith_guard::Decision;

/// Every case of the tables, with the decision that it must get.
fn cases() -> Vec<(String, Decision)> {
    let tables = [
        (include_str!("cases/allow.txt"), Decision::Allow),
        (include_str!("cases/ask.txt"), Decision::Ask),
        (include_str!("cases/deny.txt"), Decision::Deny),
    ];
    let rows = |(table, decision): (&'static str, Decision)| {
        table.lines().skip(1).map(move |line| (line.replace('⏎', "\n"), decision))
    };
    tables.into_iter().flat_map(rows).collect()
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
