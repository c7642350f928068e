//! The contract, and how far the evidence meets it.

use flowsmith_protocol::{Contract, Criterion, GoalResult, RunRecord};

use crate::{
    contract::bound,
    markdown::{block, bullets, code, line, list, paragraphs, section, table},
};

pub(super) fn page(record: &RunRecord) -> String {
    let judged = record.result.as_ref().filter(|it| it.status.is_some());
    paragraphs([
        record.contract.as_ref().map(contract).unwrap_or_default(),
        section("## Result", judged.map(result).unwrap_or_default()),
    ])
}

/// Markdown for gates and prompts.
pub fn contract(contract: &Contract) -> String {
    // No table: that escapes each `|` of a command, which an agent would copy into its next draft.
    let criteria = (contract.criteria.iter()).map(|it| {
        format!("**{}** {}\n  - Verified by {}", line(&it.id), line(&it.text), proof(it))
    });
    let stories = contract.stories.iter().map(|story| {
        let cases: String =
            story.acceptance.iter().map(|it| format!("\n  - {}", line(it))).collect();
        format!(
            "**{}** (priority {}) {}{cases}",
            line(&story.id),
            story.priority,
            line(&story.text)
        )
    });
    let requirements =
        contract.requirements.iter().map(|it| format!("**{}** {}", line(&it.id), line(&it.text)));
    paragraphs([
        section("## Objective", block(&contract.objective)),
        section("## Success criteria", bullets(criteria)),
        section("## Constraints", list(&contract.constraints)),
        section("## Non-goals", list(&contract.non_goals)),
        section("## Strategy", block(&contract.strategy)),
        section("## Stories", bullets(stories)),
        section("## Requirements", bullets(requirements)),
        section("## Edge cases", list(&contract.edge_cases)),
        section("## Assumptions", list(&contract.assumptions)),
        section("## Entities", list(&contract.entities)),
        section("## Open questions", list(&contract.open_questions)),
    ])
}

fn proof(criterion: &Criterion) -> String {
    let Some(command) = &criterion.command else { return "a person".into() };
    let project = criterion.project.as_ref().map(|it| format!(" in {}", line(it)));
    let target = criterion.target.map(|it| format!(", which must print {}", bound(it)));
    code(command) + &project.unwrap_or_default() + &target.unwrap_or_default()
}

pub(super) fn status(result: &GoalResult) -> String {
    result.status.map_or("Not yet verified".into(), |it| it.as_str().to_uppercase())
}

pub fn result(result: &GoalResult) -> String {
    let rows = result.rows.iter().map(|row| {
        let command = row.command.as_deref().filter(|it| *it != row.text).map(code);
        let evidence = command.into_iter().chain([line(&row.evidence)]).filter(|it| !it.is_empty());
        [
            line(&format!("{} {}", row.id, row.text)),
            evidence.collect::<Vec<_>>().join(": "),
            row.status.to_string(),
        ]
    });
    paragraphs([
        format!("**{}**", status(result)),
        table(["Criterion", "Evidence", "Status"], rows),
        section("What remains:", list(&result.remains)),
    ])
}
