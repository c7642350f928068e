//! What a workflow has to say about a launch, before anything starts.

use flowsmith_protocol::LaunchAdvice;
use minijinja::{Value, value::Serde};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Invocation, Plan, file::File, yaml::Node};
use crate::template::{self, Form};

pub(super) const LAUNCH_KEYS: &[&str] = &["if", "say", "suggest", "refuse"];
const KNOWN: [&str; 3] = ["task", "args", "profile"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    condition: String,
    say: String,
    suggest: Option<String>,
    refuses: bool,
}

impl File<'_, '_> {
    pub(super) fn launch(&mut self, node: &Node) -> Vec<Remark> {
        self.read.items(node).iter().filter_map(|node| self.remark(node)).collect()
    }

    fn remark(&mut self, node: &Node) -> Option<Remark> {
        let fields = self.read.fields(node, "an entry of launch", LAUNCH_KEYS);
        let (Some(condition), Some(say)) = (fields.get("if"), fields.get("say")) else {
            return self
                .read
                .problem(node.referenced, "an entry of launch needs \"if\" and \"say\"");
        };
        Some(Remark {
            suggest: fields.get("suggest").and_then(|node| self.read.text(node)),
            refuses: fields.get("refuse").and_then(|node| self.read.boolean(node)) == Some(true),
            condition: self.before_the_run(condition, Form::Expression)?,
            say: self.before_the_run(say, Form::Text)?,
        })
    }

    fn before_the_run(&mut self, node: &Node, form: Form) -> Option<String> {
        let source = self.body(node, form, self.root)?;
        let names = template::names(&source, form).ok()?;
        if names.iter().any(|name| !KNOWN.contains(&name.split('.').next().unwrap_or_default())) {
            return self.read.problem(node.referenced, "launch knows only task, args and profile");
        }
        Some(source)
    }
}

impl Plan {
    /// Fails with the words of the first entry that refuses the launch.
    pub fn advise(
        &self,
        Invocation { task, args }: &Invocation,
    ) -> Result<Vec<LaunchAdvice>, String> {
        let mut advice = Vec::new();
        if self.launch.is_empty() {
            return Ok(advice);
        }
        let profile = flowsmith_discipline::profile::of(task);
        let scope: Value = Serde(json!({ "task": task, "args": args, "profile": profile })).into();
        for remark in &self.launch {
            if template::evaluate(&remark.condition, scope.clone())?.is_true() {
                let text = template::text(&remark.say, scope.clone())?.trim().to_owned();
                if remark.refuses {
                    return Err(text);
                }
                advice.push(LaunchAdvice { text, workflow: remark.suggest.clone() });
            }
        }
        Ok(advice)
    }
}
