//! Reads a hook, and makes the step that it is.

use flowsmith_protocol::{Capability, Grant, HookInfo, HookMoment, Tier, Worker};
use serde_saphyr::Location;

use super::{
    file::File,
    links::Mention,
    needs::{Need, Needs},
    plan::{Agent, Kind, OnFailure, Role, Step, StepIndex},
    reader::Fields,
    yaml::Node,
};
use crate::template::Form;

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "title", "description", "when", "stage", "run", "needs", "prompt", "tools", "skills", "use", "model", "timeout",
];

pub(super) struct Hook {
    pub(super) info: HookInfo,
    /// Where its command or prompt is.
    pub(super) at: Location,
    prompt: String,
    needs: Needs,
    timeout_ms: Option<u64>,
}

impl Hook {
    /// As brought into another file.
    pub(super) fn placed(self, at: Location) -> Self {
        Self { at, ..self }
    }
}

impl File<'_, '_> {
    /// An item of `hooks`.
    pub(super) fn hook(&mut self, node: &Node) -> Option<Hook> {
        let fields = self.read.fields(node, "a hook", &[&["id"], KEYS].concat());
        let id = match fields.get("id") {
            Some(id) => self.name(id),
            None => self.read.problem(node.referenced, "a hook needs an \"id\""),
        };
        let hook = self.hook_keys(id?, node, fields)?;
        if hook.info.when == HookMoment::NewWorkspace {
            let message = "a hook for a new workspace belongs in the library of hooks";
            return self.read.problem(node.referenced, message);
        }
        Some(hook)
    }

    pub(super) fn library_hook(&mut self, top: &Node) -> Option<Hook> {
        let fields = self.read.fields(top, "a hook", &[&["version"], KEYS].concat());
        self.version(fields);
        self.hook_keys(self.source.name.clone(), top, fields)
    }

    fn hook_keys(&mut self, id: String, node: &Node, fields: Fields<'_>) -> Option<Hook> {
        let text = |this: &mut Self, key| fields.get(key).and_then(|node| this.read.text(node));
        let items = |this: &Self, key| fields.get(key).map_or(&[][..], |it| this.read.items(it));
        let stage = text(self, "stage");
        let mut when = match fields.get("when") {
            Some(when) => self.read.word(when),
            None if stage.is_some() => Some(HookMoment::AfterStage),
            None => {
                let message = format!("a hook needs \"when\": {}", HookMoment::WORDS.join(", "));
                self.read.problem(node.referenced, message)
            }
        };
        if when.is_some_and(|when| (when == HookMoment::AfterStage) != stage.is_some()) {
            when = self
                .read
                .problem(node.referenced, "\"stage\" and \"when: after-stage\" go together");
        }
        let (body, misplaced): (_, &[&str]) = match (fields.get("run"), fields.get("prompt")) {
            (Some(command), None) => (command, &["tools", "skills", "use", "model"]),
            (None, Some(prompt)) => (prompt, &["needs"]),
            _ => {
                return self
                    .read
                    .problem(node.referenced, "a hook needs either \"run\" or \"prompt\"");
            }
        };
        let is_command = fields.get("run").is_some();
        for (key, at) in misplaced.iter().filter_map(|key| Some((key, fields.key(key)?))) {
            let home = if is_command { "prompt" } else { "run" };
            self.read.note(at, format!("\"{key}\" goes on a hook that has \"{home}\""));
        }
        let prompt = self.read.text(body)?;
        if prompt.trim().is_empty() {
            self.read.note(body.referenced, "this is empty");
        }
        let mut tools: Vec<_> =
            items(self, "tools").iter().filter_map(|it| self.read.word(it)).collect();
        if !is_command && fields.get("tools").is_none() {
            tools = vec![Grant::Read, Grant::Grep];
        }
        tools.sort();
        tools.dedup();
        let agents = self.shared.catalog.agents;
        let info = HookInfo {
            title: text(self, "title").unwrap_or(id.clone()),
            id,
            stage,
            command: is_command.then(|| prompt.clone()),
            agent: fields.get("use").and_then(|node| self.one_of(node, "agent", agents)),
            model: text(self, "model"),
            tools,
            skills: items(self, "skills").iter().filter_map(|it| self.read.text(it)).collect(),
            when: when?,
        };
        Some(Hook {
            info,
            at: body.referenced,
            prompt,
            needs: fields.get("needs").map(|node| self.needs(node)).unwrap_or_default(),
            timeout_ms: fields.get("timeout").and_then(|node| self.read.milliseconds(node)),
        })
    }

    pub(super) fn hook_step(&mut self, hook: &Hook) -> StepIndex {
        let mut info = hook.info.clone();
        let choices = &self.shared.catalog.tailoring.hooks;
        if let Some((_, choice)) = choices.iter().find(|(id, _)| id.eq_ignore_ascii_case(&info.id))
        {
            let mut worker = Worker { agent: info.agent, model: info.model };
            self.assign(&mut worker, choice);
            (info.agent, info.model) = (worker.agent, worker.model);
        }
        let (mut step, mut needs) = (Step::default(), hook.needs.clone());
        let form = if info.command.is_some() {
            step.kind = Kind::Run { command: hook.prompt.clone(), bash: false };
            Form::Command
        } else {
            let writes =
                info.tools.iter().any(|it| matches!(it, Grant::Edit | Grant::Bash | Grant::Git));
            step = Step::of_a_stage(Agent {
                prompt: hook.prompt.clone(),
                agent: info.agent.clone(),
                model: info.model.clone(),
                tier: Some(if writes { Tier::WorkspaceWrite } else { Tier::ReadOnly }),
                skills: info.skills.clone(),
                tools: Some(info.tools.clone()),
                ..Agent::default()
            });
            let git = (Capability::Git, Need { at: hook.at, scope: Some(Vec::new()) });
            needs.0.extend(info.tools.contains(&Grant::Git).then_some(git));
            Form::Text
        };
        (step.on_failure, step.timeout_ms) = (OnFailure::Ask, hook.timeout_ms);
        let id = info.id.clone();
        step.role = Some(Role::Hook(info.into()));
        self.grant(&mut step, &needs, hook.at);
        let index = self.append(self.root, id, step, hook.at);
        self.mentions.push((index, hook.at, Mention::Template(hook.prompt.clone(), form)));
        index
    }
}
