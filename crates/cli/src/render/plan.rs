//! What a start would do.

use flowsmith_protocol::{
    Capability, Confinement, HookInfo, Isolation, Landing, RunPreview, StageInfo, StageScope,
    StepKind, StepPermit, StepView,
};

use super::{brief, commands, outline, stage::worker, step_name};
use crate::ui::{Text, Tone};

pub fn summary(plan: &RunPreview) -> Text {
    let mut text = Text::default();
    fact(&mut text, "Workflow", Tone::Plain, &plan.workflow);
    if !plan.agents.is_empty() && plan.entrants.is_empty() {
        fact(&mut text, "Agent", Tone::Plain, &plan.agents.join(", "));
    }
    if let Some(route) = &plan.route {
        fact(&mut text, "Routed to", Tone::Plain, &super::routing::choice(route));
    }
    if !plan.entrants.is_empty() {
        fact(&mut text, "Entrants", Tone::Plain, &plan.entrants.join(", "));
    }
    if !plan.stages.is_empty() {
        let ids: Vec<_> = plan.stages.iter().map(|stage| stage.id.as_str()).collect();
        let pace =
            if plan.auto { "going on by itself between gates" } else { "waiting after each" };
        fact(&mut text, "Stages", Tone::Plain, &format!("{}; {pace}", ids.join(", ")));
    }
    if plan.landing == Some(Landing::PullRequest) {
        fact(&mut text, "Landing", Tone::Plain, "by pull request");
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
    let mut told = Vec::new();
    for project in &plan.projects {
        // Each entrant of a race has a copy.
        if told.contains(&&project.repo) {
            continue;
        }
        told.push(&project.repo);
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
    let has_result = plan.stages.is_empty() || plan.landing.is_some();
    if has_result && plan.projects.iter().all(|project| project.checks.is_none()) {
        let mut own: Vec<&str> = Vec::new();
        for step in plan.steps.iter().filter(|step| step.kind == StepKind::Check) {
            if !own.contains(&&*step.title) {
                own.push(&step.title);
            }
        }
        if own.is_empty() && plan.isolation == Isolation::Worktree {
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
    let titled = outline::is_titled(&plan.steps)
        .then(|| outline::only(&plan.steps, |it| it.heading.is_some()));
    let steps = titled.as_ref().unwrap_or(&plan.steps).iter();
    let steps = steps.filter(|step| step.status != flowsmith_protocol::StepStatus::Skipped);
    let steps = steps.filter(|step| plan.stages.is_empty() || step.depth == 0);
    let rows = steps.flat_map(|step| {
        let stage = plan.stages.iter().find(|stage| stage.id == step.id);
        match (stage, plan.hooks.iter().find(|hook| hook.id == step.id)) {
            (Some(stage), _) => stage_rows(plan, stage),
            (_, Some(hook)) => vec![hook_row(hook, step)],
            _ if let Some(heading) = &step.heading => {
                vec![row(
                    "  ".repeat(step.depth) + &brief(heading),
                    &step.id,
                    String::new(),
                    String::new(),
                )]
            }
            _ => {
                let name = "  ".repeat(step.depth) + &step_name(&step.id, step.lane.as_deref());
                vec![row(name, step.kind.as_str(), brief(&step.title), String::new())]
            }
        }
    });
    text.append(summary(plan)).end().table("  ", &rows.collect::<Vec<_>>());
    // A stage's row tells its tier, and a worktree holds what ordinary steps do.
    let is_special = |it: &StepPermit| {
        let has = |capability| it.permit.has(capability);
        has(Capability::Credentials)
            || (it.permit.is_wide()
                && plan.steps.iter().any(|step| step.id == it.step && step.kind == StepKind::Run))
    };
    if plan.stages.is_empty()
        && (plan.isolation == Isolation::None || plan.permissions.iter().any(is_special))
    {
        text.append(super::spell::permissions(&plan.permissions));
    }
    text.end();
    text.append(missing_credentials(&plan.credentials));
    if titled.is_some() && plan.stages.is_empty() {
        let words = format!(
            "This is the outline of {} steps, which --json lists. Results decide which of these run.",
            plan.steps.len()
        );
        text.put(Tone::Dim, words).end();
    }
    text.append(unfinished(plan)).append(advice(plan));
    for message in &plan.warnings {
        text.append(super::warning(message));
    }
    text.put(Tone::Plain, "This was a dry run: nothing was started or changed.").end();
    text
}

pub fn missing_credentials(names: &[String]) -> Text {
    let words = format!(
        "A step needs credentials that are not stored: {}. `flowsmith credentials set NAME` stores one.",
        names.join(", ")
    );
    if names.is_empty() { Text::default() } else { super::warning(&words) }
}

/// The runs that could go on in place of this one.
pub fn unfinished(plan: &RunPreview) -> Text {
    let mut text = Text::default();
    for run in &plan.resumable {
        let about = format!("{} ({}, {}): {}", run.id, run.workflow, run.status, brief(&run.task));
        text.put(Tone::Warn, "Unfinished here: ").put(Tone::Plain, about).end();
        let words = if run.status.has_ended() {
            format!("resume {}", run.id)
        } else {
            format!("wait {} --ask", run.id)
        };
        text.append(commands([(words, "go on with it")]));
    }
    text
}

pub fn advice(plan: &RunPreview) -> Text {
    let mut text = Text::default();
    for advice in &plan.advice {
        text.put(Tone::Warn, "Advice: ").passage(Tone::Plain, &advice.text);
        if let Some(other) = &advice.workflow {
            text.put(Tone::Plain, " Consider ")
                .put(Tone::Command, format!("-w {other}"))
                .put(Tone::Plain, ".");
        }
        text.end();
    }
    text
}

type Row = Vec<(Tone, String)>;

fn row(name: String, kind: &str, who: String, notes: String) -> Row {
    vec![(Tone::Strong, name), (Tone::Dim, kind.into()), (Tone::Plain, who), (Tone::Dim, notes)]
}

fn stage_rows(plan: &RunPreview, stage: &StageInfo) -> Vec<Row> {
    let inner = plan.steps.iter().skip_while(|step| step.id != stage.id);
    let agent = inner.filter(|step| step.kind == StepKind::Agent).map(|step| &*step.title).next();
    let agent = agent.unwrap_or_default();
    let projects = stage.projects.join(", ");
    let lenses: Vec<_> = stage.lenses.iter().map(|lens| lens.as_str()).collect();
    let notes = [
        Some(stage.tier.to_string()),
        match stage.scope {
            _ if !lenses.is_empty() => Some(format!("lenses {}", lenses.join(", "))),
            StageScope::Projects => Some(format!("a lane in {projects}")),
            _ => (stage.projects.len() < plan.projects.len()).then(|| format!("in {projects}")),
        },
        stage.document.clone(),
        stage.contract.then(|| "contract".into()),
        stage.gate.then(|| "gate".into()),
        (!stage.skills.is_empty()).then(|| format!("skills {}", stage.skills.join(", "))),
    ];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join("; ");
    let whole = row(stage.id.clone(), "stage", worker(agent, stage.model.as_deref()), notes);
    let lanes = stage.lanes.iter().map(|(lane, own)| {
        let who = worker(own.agent.as_deref().unwrap_or(agent), own.model.as_deref());
        row(format!("  {lane}"), "lane", who, String::new())
    });
    [whole].into_iter().chain(lanes).collect()
}

fn hook_row(hook: &HookInfo, step: &StepView) -> Row {
    let tools: Vec<_> = hook.tools.iter().map(|tool| tool.as_str()).collect();
    let notes = if hook.command.is_some() { String::new() } else { tools.join(", ") };
    row(hook.id.clone(), "hook", worker(&brief(&step.title), hook.model.as_deref()), notes)
}

pub(super) fn fact(text: &mut Text, mut name: &str, tone: Tone, value: &str) {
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
