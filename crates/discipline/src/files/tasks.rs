//! The plan and its tasks.

use flowsmith_protocol::{PlanTask, TaskPlan};

use crate::markdown::{block, bullets, code, codes, facts, line, list, paragraphs, section, table};

/// Exemptions come before the tasks, since agreeing to the plan agrees to them.
pub fn plan(plan: &TaskPlan) -> String {
    let exempt = plan.tasks.iter().filter_map(|task| {
        Some(format!(
            "**{}** {}: {}",
            line(&task.id),
            line(&task.title),
            line(task.exempt.as_ref()?)
        ))
    });
    let loosening = plan.tasks.iter().filter(|it| !it.loosens.is_empty());
    let rows = plan.tasks.iter().map(|it| {
        [
            line(&it.id),
            line(&it.title),
            line(&it.phase),
            line(&it.depends_on.join(", ")),
            it.status.to_string(),
        ]
    });
    paragraphs([
        block(&plan.summary),
        section(
            "## Exempt from test first\n\nNo test will be seen to fail before these tasks change code.",
            bullets(exempt),
        ),
        section(
            "## Tests that get weaker\n\nThese tasks may delete these tests, or make them less strict.",
            bullets(loosening.map(|it| format!("**{}** {}", line(&it.id), codes(&it.loosens)))),
        ),
        section("## Departures from the constitution", list(&plan.violations)),
        section("## Tasks", table(["Id", "Task", "Phase", "After", "Status"], rows)),
        paragraphs(plan.tasks.iter().map(task)),
        section("## Risks", list(&plan.risks)),
        format!("## Score: {:.1} of 10", plan.score),
        list(&plan.weaknesses),
    ])
}

pub fn task(task: &PlanTask) -> String {
    let test_first = match &task.exempt {
        Some(reason) => format!("**exempt**: {}", line(reason)),
        None if task.test_first => "yes".into(),
        None => String::new(),
    };
    paragraphs([
        format!("### {}: {}", line(&task.id), line(&task.title)),
        facts([
            ("Kind", task.kind.to_string()),
            ("Role", line(&task.role)),
            ("Project", line(task.project.as_deref().unwrap_or_default())),
            ("Files", codes(&task.files)),
            ("Place", line(&task.place)),
            ("Tests", codes(&task.tests)),
            ("May delete or loosen", codes(&task.loosens)),
            ("Test first", test_first),
            ("Check", code(&task.check)),
            ("Expect", line(&task.expect)),
            ("Impact", line(&task.impact)),
            ("Rollback", line(&task.rollback)),
            ("After", line(&task.depends_on.join(", "))),
            ("Covers", line(&task.covers.join(", "))),
        ]),
        block(&task.change),
    ])
}
