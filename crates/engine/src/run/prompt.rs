//! The words that the engine puts around a step's own prompt.

use flowsmith_protocol::Tier;
use serde_json::Value;

use super::{
    effect::Place,
    state::{NodeId, Run},
};

impl Run {
    pub(super) fn briefing(
        &self,
        node: NodeId,
        own: &str,
        document: Option<&str>,
        tier: Tier,
        schema: Option<&Value>,
    ) -> String {
        let place = self.place(node);
        let mut parts = Vec::new();
        if let Some(feedback) = self.feedback(node) {
            parts.push(feedback_first(feedback, &self.nodes[node].last.output));
        }
        parts.push(own.trim().into());
        for (home, path) in
            self.documents.iter().filter(|(_, path)| Some(path.as_str()) != document)
        {
            if *home == place {
                parts.push(format!("An earlier step wrote {path}. Read it before you start."));
            } else if [*home, place].contains(&Place::Root) {
                parts.push(format!(
                    "An earlier step wrote {}. Read it before you start.",
                    self.folder(*home).join(path).display()
                ));
            }
        }
        parts.extend(self.failed_checks(place, tier));
        parts.extend(document.map(|path| match tier {
            Tier::ReadOnly => {
                format!("Your final reply is saved as {path}, so make it the whole document.")
            }
            Tier::WorkspaceWrite | Tier::FullAccess => format!("Write the result to {path}."),
        }));
        parts.extend(schema.map(data_wanted));
        parts.join("\n\n")
    }

    /// Adds the instructions of the node's file and of each file that calls it, outermost first.
    pub(super) fn with_instructions(&self, node: NodeId, own: String) -> Result<String, String> {
        let mut parts = vec![own.trim().to_owned()];
        for member in self.lineage(node).collect::<Vec<_>>().into_iter().rev() {
            let file = self.nodes[member].parent.and_then(|it| self.step(it).group());
            if let Some(source) = file.and_then(|it| it.instructions.as_ref()) {
                let text = self.text(member, source)?.trim().to_owned();
                parts.extend((!text.is_empty() && !parts.contains(&text)).then_some(text));
            }
        }
        Ok(parts.join("\n\n"))
    }

    pub(super) fn feedback(&self, node: NodeId) -> Option<&str> {
        self.lineage(node).find_map(|node| self.nodes[node].feedback.as_deref())
    }

    /// A passage for each check that failed when it last ran.
    pub(super) fn failed_checks(&self, place: Place, tier: Tier) -> impl Iterator<Item = String> {
        let advice = match tier {
            Tier::ReadOnly => "Take that into account; you are to change no file.",
            Tier::WorkspaceWrite | Tier::FullAccess => {
                "Find the cause and mend it; do not weaken or remove a test to get past it."
            }
        };
        self.checks_about(place).filter_map(move |(_, check)| {
            let (result, _) = check.results.last()?;
            let fault = self.fault(check, result)?;
            let project = match check.place {
                Place::Project(project) if place == Place::Root => format!(" in {}", self.projects[project].spec.name),
                Place::Project(_) | Place::Root => String::new(),
            };
            Some(format!(
                "The check `{}`{project} {} when it last ran. {advice} The end of its output:\n\n{}",
                check.shell.shown(),
                fault,
                fenced(&result.output),
            ))
        })
    }
}

pub(super) fn feedback_first(feedback: &str, earlier: &str) -> String {
    let baseline = match earlier.trim() {
        "" => String::new(),
        text => format!("That result is your baseline:\n\n{}\n\n", fenced(text)),
    };
    format!(
        "{feedback}\n\nThat is feedback from the person who reviewed the earlier result and sent it back. \
         Deal with it first, and keep what it does not touch. {baseline}The instructions still stand:"
    )
}

/// In a fence that nothing inside it can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

pub(super) fn data_wanted(schema: &Value) -> String {
    format!(
        "End your reply with one JSON value, in a code block, that fits this JSON Schema:\n\n{}",
        fenced(&schema.to_string())
    )
}

pub(super) fn data_again(misfit: &str) -> String {
    format!(
        "Your reply does not fit the JSON Schema: {misfit}.\n\nReply again with only the corrected JSON value."
    )
}

pub(super) fn document_again(path: &str, schema: Option<&Value>) -> String {
    let request = format!("{path} is missing or empty. Write the result there now.");
    [Some(request), schema.map(data_wanted)].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

pub(super) fn after_restart(prompt: &str) -> String {
    format!(
        "Your last turn was cut short by a restart. The files are as you left them: see what is already done, \
         and finish the rest. You were asked:\n\n{prompt}"
    )
}

pub(super) fn resolve(
    task: &str,
    conflicts: &[String],
    failures: impl Iterator<Item = String>,
) -> String {
    let mut parts = vec![format!(
        "The base branch moved on while this work was under way, and has now been merged into this folder. \
         The work was:\n\n{task}"
    )];
    if !conflicts.is_empty() {
        parts.push(format!(
            "These files conflict. Edit each so that both sides keep their intent and no conflict marker remains:\n\n{}",
            conflicts.join("\n")
        ));
    }
    parts.extend(failures);
    parts.push("Only edit files. Do not commit.".into());
    parts.join("\n\n")
}
