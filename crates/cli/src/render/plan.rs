//! What a start would do.

use flowsmith_protocol::{Confinement, Isolation, RunPreview, StepKind};

use super::{brief, step_name};
use crate::ui::{Text, Tone};

pub fn summary(plan: &RunPreview) -> Text {
    let mut text = Text::default();
    fact(&mut text, "Workflow", Tone::Plain, &plan.workflow);
    if !plan.agents.is_empty() {
        fact(&mut text, "Agent", Tone::Plain, &plan.agents.join(", "));
    }
    match plan.confinement {
        Confinement::Confined => {}
        Confinement::Partly => fact(
            &mut text,
            "Sandbox",
            Tone::Warn,
            "partly confined, by Landlock alone; bubblewrap does more",
        ),
        Confinement::Unconfined => fact(
            &mut text,
            "Sandbox",
            Tone::Warn,
            "unconfined: agents, commands and checks have all your rights",
        ),
    }
    for project in &plan.projects {
        fact(&mut text, "Project", Tone::Plain, &project.repo.display().to_string());
        match (plan.isolation, &project.base) {
            (Isolation::Worktree, Some(base)) => {
                fact(&mut text, "Base", Tone::Plain, &format!("{base}, in a new worktree"));
            }
            (Isolation::Worktree, None) => {
                fact(&mut text, "Base", Tone::Plain, "in a new worktree")
            }
            (Isolation::None, _) => {
                fact(&mut text, "Base", Tone::Plain, "in place, with the files as they are")
            }
        }
        if let Some(setup) = &project.setup {
            fact(&mut text, "Set-up", Tone::Plain, setup);
        }
        let origin = if project.detected { "  (detected)" } else { "" };
        match project.checks.as_deref() {
            Some([]) => {
                let words = "none found, so the result will be unverified\n\
                    List them under `checks:` in .flowsmith/config.yaml.";
                fact(&mut text, "Checks", Tone::Warn, words);
            }
            Some(checks) => {
                let lines: Vec<_> =
                    checks.iter().map(|check| format!("{}{origin}", check.trim_end())).collect();
                fact(&mut text, "Checks", Tone::Plain, &lines.join("\n"));
            }
            None => {}
        }
    }
    if plan.projects.iter().all(|project| project.checks.is_none()) {
        let mut own: Vec<&str> = Vec::new();
        for step in plan.steps.iter().filter(|step| step.kind == StepKind::Check) {
            if !own.contains(&&*step.title) {
                own.push(&step.title);
            }
        }
        if own.is_empty() {
            fact(
                &mut text,
                "Checks",
                Tone::Warn,
                "none in this workflow, so the result will be unverified",
            );
        } else {
            fact(&mut text, "Checks", Tone::Plain, &own.join("\n"));
        }
    }
    text
}

pub fn dry_run(plan: &RunPreview) -> Text {
    let mut text = Text::default();
    fact(&mut text, "Task", Tone::Plain, &brief(&plan.task));
    let steps = plan.steps.iter().map(|step| {
        let name = "  ".repeat(step.depth) + &step_name(&step.id, step.lane.as_deref());
        vec![
            (Tone::Strong, name),
            (Tone::Dim, step.kind.to_string()),
            (Tone::Plain, brief(&step.title)),
        ]
    });
    text.append(summary(plan)).end().table("  ", &steps.collect::<Vec<_>>()).end();
    text.put(Tone::Plain, "This was a dry run: nothing was started or changed.").end();
    text
}

fn fact(text: &mut Text, mut name: &str, tone: Tone, value: &str) {
    for line in value.lines() {
        text.put(Tone::Dim, format!("{:10}", std::mem::take(&mut name))).put(tone, line).end();
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_project_without_checks_is_said_to_stay_unverified() {
        let plan = json!({
            "workflow": "default", "task": "", "isolation": "worktree", "confinement": "confined", "agents": ["claude"], "steps": [],
            "projects": [
                {"name": "api", "repo": "/api", "base": "trunk", "setup": "npm ci", "checks": ["a", "b"], "detected": true},
                {"name": "web", "repo": "/web", "base": "main", "checks": [], "detected": true}],
        });
        expect![[r#"
            Workflow  default
            Agent     claude
            Project   /api
            Base      trunk, in a new worktree
            Set-up    npm ci
            Checks    a  (detected)
                      b  (detected)
            Project   /web
            Base      main, in a new worktree
            Checks    none found, so the result will be unverified
                      List them under `checks:` in .flowsmith/config.yaml.
        "#]]
        .assert_eq(&summary(&serde_json::from_value(plan).unwrap()).render(false));
    }
}
