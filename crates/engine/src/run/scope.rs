//! The values that a step's templates see. Only the ones that a template names are built.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use flowsmith_protocol::StepStatus;
use minijinja::{
    Value,
    value::{Object, ObjectRepr, Serde, ValueKind},
};
use serde_json::json;

use super::{
    effect::Place,
    state::{NodeId, ProjectSpec, Run},
};
use crate::{
    Action, Kind, Shell, StepIndex,
    deferred::{self, Marker},
    lineage,
    template::{self, Form},
};

type Json = serde_json::Value;

impl Run {
    pub(super) fn text(&self, node: NodeId, source: &str) -> Result<String, String> {
        if !source.contains('{') {
            return Ok(source.into());
        }
        template::text(source, self.scope(node, source, Form::Text)?)
    }

    pub(super) fn command(&self, node: NodeId, source: &str) -> Result<Shell, String> {
        if !source.contains('{') {
            return Ok(Shell::plain(source));
        }
        template::command(source, self.scope(node, source, Form::Command)?)
    }

    pub(super) fn holds(&self, node: NodeId, source: &str) -> Result<bool, String> {
        Ok(self.evaluate(node, source)?.is_true())
    }

    /// Text, unless the template is one expression, which keeps its type.
    pub(super) fn value(&self, node: NodeId, source: &str) -> Result<Json, String> {
        match template::sole_expression(source).map(|_| self.evaluate(node, source)).transpose()? {
            Some(value) if value.kind() != ValueKind::Plain && !value.is_undefined() => {
                json(&value).map(deferred::disarm_all)
            }
            _ => self.text(node, source).map(Json::from),
        }
    }

    /// What an action is given, each in the type that it takes.
    pub(super) fn values(
        &self,
        node: NodeId,
        action: Action,
        with: &BTreeMap<String, Json>,
    ) -> Result<serde_json::Map<String, Json>, String> {
        let mut values = serde_json::Map::new();
        for parameter in action.signature().takes {
            let Some(source) = with.get(parameter.name) else { continue };
            let value = self.rendered(node, source)?;
            // Reading a text as a list undoes its escapes, which could spell a marker.
            let value = match deferred::has_marker(&value) {
                true => Some(value),
                false => parameter.accept(value)?.map(deferred::disarm_all),
            };
            values.extend(value.map(|value| (parameter.name.into(), value)));
        }
        Ok(values)
    }

    fn rendered(&self, node: NodeId, source: &Json) -> Result<Json, String> {
        match source {
            Json::String(source) => self.value(node, source),
            Json::Array(items) => items.iter().map(|item| self.rendered(node, item)).collect(),
            Json::Object(fields) => {
                fields.iter().map(|(key, it)| Ok((key.clone(), self.rendered(node, it)?))).collect()
            }
            other => Ok(other.clone()),
        }
    }

    /// A whole number above 0.
    pub(super) fn count(&self, node: NodeId, source: &str) -> Result<usize, String> {
        let value = self.evaluate(node, source)?;
        let count = value.as_usize().filter(|count| *count > 0);
        count.ok_or_else(|| format!("`{}` is {value}, not a whole number above 0", source.trim()))
    }

    /// The first `limit` items of a list, or lines of a text.
    pub(super) fn list(
        &self,
        node: NodeId,
        source: &str,
        limit: usize,
    ) -> Result<Vec<Json>, String> {
        let value = self.evaluate(node, source)?;
        match (value.as_str(), value.kind(), value.try_iter()) {
            (Some(text), ..) => Ok(text
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
                .take(limit)
                .map(Json::from)
                .collect()),
            (_, ValueKind::Seq | ValueKind::Iterable, Ok(items)) => {
                items.take(limit).map(|item| json(&item)).collect()
            }
            (_, kind, _) => Err(format!("`{}` is {kind}, not a list", source.trim())),
        }
    }

    fn evaluate(&self, node: NodeId, source: &str) -> Result<Value, String> {
        template::evaluate(source, self.scope(node, source, Form::Expression)?)
    }

    fn scope(&self, node: NodeId, source: &str, form: Form) -> Result<Value, String> {
        let names = template::names(source, form)?;
        let roots: BTreeSet<_> = names.iter().filter_map(|name| name.split('.').next()).collect();
        let nearest = || self.lineage(node).map(|node| &self.nodes[node]);
        let mut scope = BTreeMap::new();
        for root in roots {
            let value = match root {
                "task" => Some(self.spec.task.as_str().into()),
                "args" => {
                    let caller = nearest().skip(1).find_map(|node| node.args.as_ref());
                    Some(Serde(caller.unwrap_or(&self.spec.args)).into())
                }
                "item" => nearest()
                    .find_map(|node| node.lane.as_ref())
                    .map(|lane| Serde(&lane.item).into()),
                "index" => self.lane_index(node).map(Value::from),
                "profile" => Some(Serde(flowsmith_discipline::profile::of(&self.spec.task)).into()),
                "record" => Some(Serde(self.record_value(node, &names)).into()),
                "feedback" => Some(self.feedback(node).unwrap_or_default().into()),
                "round" => {
                    let repeats = |&node: &NodeId| {
                        self.step(node).group().is_some_and(|it| it.repeat.is_some())
                    };
                    self.lineage(node).find(repeats).map(|node| self.nodes[node].round.into())
                }
                "project" => {
                    self.project_value(node, names.iter().any(|name| name.starts_with("project.")))
                }
                "steps" => Some(Serde(self.steps_value(node, &names)).into()),
                "credentials" | "env" => Some(Value::from_object(Marker(root.into()))),
                _ => None,
            };
            scope.extend(value.map(|value: Value| (root, value)));
        }
        Ok(Value::from_pairs(scope))
    }

    fn lane_index(&self, node: NodeId) -> Option<usize> {
        let lane = self.lineage(node).find(|&it| self.nodes[it].lane.is_some())?;
        self.nodes[self.nodes[lane].parent?].children.iter().position(|&it| it == lane)
    }

    /// The project's name, which can be compared; or, where a template asks for fields, an object that prints as it.
    fn project_value(&self, node: NodeId, with_fields: bool) -> Option<Value> {
        let Place::Project(project) = self.place(node) else { return None };
        let spec = &self.projects[project].spec;
        Some(if with_fields { Value::from_object(spec.clone()) } else { spec.name.as_str().into() })
    }

    fn steps_value(&self, node: NodeId, names: &BTreeSet<String>) -> Json {
        let file = self.step(node).file;
        let named: BTreeSet<_> = names
            .iter()
            .filter_map(|name| name.strip_prefix("steps.")?.split('.').next())
            .collect();
        let steps = self.spec.plan.steps.iter().enumerate().skip(1);
        let wanted = steps.filter(|(_, step)| {
            step.file == file && (names.contains("steps") || named.contains(&*step.id))
        });
        wanted.map(|(index, step)| (step.id.clone(), self.step_value(node, index))).collect()
    }

    fn step_value(&self, from: NodeId, step: StepIndex) -> Json {
        let (nodes, is_fanned) = self.find(from, step);
        let values: Vec<_> = nodes.iter().map(|&node| self.node_value(node)).collect();
        if let ([value], false) = (&values[..], is_fanned) {
            return value.clone();
        }
        let all = |field: &'static str| values.iter().map(move |value| &value[field]);
        let worst = ["failed", "running", "pending", "stale", "done"]
            .into_iter()
            .find(|word| all("status").any(|it| it == word));
        let mut value = json!({
            "ok": all("ok").all(|ok| ok == true),
            "status": worst.unwrap_or("skipped"),
            "output": all("output").filter_map(Json::as_str).collect::<Vec<_>>().join("\n"),
            "stderr": all("stderr").filter_map(Json::as_str).collect::<Vec<_>>().join("\n"),
            "timed_out": all("timed_out").any(|it| it == true),
            "data": all("data").collect::<Vec<_>>(),
            "exit_code": all("exit_code").max_by_key(|code| code.as_i64()),
            "attempts": all("attempts").filter_map(Json::as_u64).sum::<u64>(),
            "error": all("error").find(|error| !error.is_null()),
            "lanes": values,
        });
        for field in self.spec.plan.steps[step].gives() {
            value[field] = all(field).cloned().collect();
        }
        value
    }

    fn node_value(&self, id: NodeId) -> Json {
        let node = &self.nodes[id];
        let is_between_rounds = node.status == StepStatus::Pending;
        let mut value = json!({
            "ok": node.last.ok,
            "status": node.last.status.filter(|_| is_between_rounds).unwrap_or(node.status),
            "output": node.last.output,
            "stderr": node.last.stderr,
            "timed_out": node.last.error.as_ref().is_some_and(|it| it.message.starts_with(super::flow::TIMED_OUT)),
            "data": node.last.data,
            "exit_code": node.last.exit_code,
            "attempts": node.attempts,
            "error": node.last.error.as_ref().map(|error| &error.message),
            "item": self.lineage(id).find_map(|node| self.nodes[node].lane.as_ref()).map(|lane| &lane.item),
            "index": self.lane_index(id),
        });
        for field in self.step(id).gives() {
            value[field] = value["data"][field].clone();
        }
        if let Kind::Action { action: Action::GitMerge, .. } = self.step(id).kind {
            let mut proposed =
                self.within(self.place(id)).flat_map(|it| &self.projects[it].proposed);
            value["url"] = proposed.next().map(|(url, _)| url.as_str()).into();
            let commit = |it: usize| {
                let project = &self.projects[it];
                project.pushed.as_deref().or(project.landings.last().map(|it| &*it.commit))
            };
            value["commit"] = self.within(self.place(id)).find_map(commit).into();
        }
        value
    }

    /// The nodes of `step` as `from` sees them: the one in its own lane, or all when it stands outside the lanes.
    /// The flag tells which.
    pub(super) fn find(&self, from: NodeId, step: StepIndex) -> (Vec<NodeId>, bool) {
        let mut path: Vec<_> = lineage(&self.spec.plan.steps, step).collect();
        let meet = |node: NodeId| {
            Some((node, path.iter().position(|&step| step == self.nodes[node].step)?))
        };
        let Some((common, depth)) = self.lineage(from).find_map(meet) else {
            return (Vec::new(), false);
        };
        path.truncate(depth);
        let (mut nodes, mut is_fanned) = (vec![common], false);
        for step in path.into_iter().rev() {
            if nodes.iter().any(|&node| self.fan(node).is_some()) {
                nodes = nodes.iter().flat_map(|&node| self.nodes[node].children.clone()).collect();
                is_fanned = true;
            }
            let members = nodes.iter().flat_map(|&node| &self.nodes[node].children);
            nodes = members.copied().filter(|&node| self.nodes[node].step == step).collect();
        }
        (nodes, is_fanned)
    }
}

fn json(value: &Value) -> Result<Json, String> {
    serde_json::to_value(value).map_err(|error| error.to_string())
}

impl Object for ProjectSpec {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "name" => Some(self.name.as_str().into()),
            "path" => Some(self.folder.to_string_lossy().into_owned().into()),
            "branch" => Some(self.branch.clone().or(self.base.clone()).into()),
            "base" => Some(self.base.clone().into()),
            _ => None,
        }
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
