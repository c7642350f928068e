//! Claude Code's list of tasks, as far as this process has shown it.

use serde_json::Value;

use crate::{json::Lenient, turn::Turn};

/// The tools that keep the list. Most models get them only when they are named.
pub(super) const TOOLS: &str = "TaskCreate,TaskUpdate,TaskList,TaskGet";
/// Beyond this many open tasks, further ones are not followed.
const MAX_OPEN: usize = 200;

/// The id and subject of each task that is not done.
#[derive(Default)]
pub(super) struct Tasks(Vec<(Value, String)>);

impl Tasks {
    /// Takes the `tool_use_result` of any tool.
    pub fn follow(&mut self, result: &Value, turn: &mut Turn) {
        let before = self.0.clone();
        if let Some(all) = result["tasks"].as_array() {
            self.0.clear();
            all.iter().for_each(|task| self.set(task));
        }
        self.set(&result["task"]);
        if matches!(result["statusChange"]["to"].text(), "completed" | "deleted") {
            self.0.retain(|(id, _)| *id != result["taskId"]);
        }
        if self.0 != before {
            turn.open_steps(self.0.iter().map(|(_, subject)| subject.as_str()));
        }
    }

    fn set(&mut self, task: &Value) {
        let is_new = self.0.iter().all(|(id, _)| *id != task["id"]) && self.0.len() < MAX_OPEN;
        if let Some(subject) = task["subject"].as_str().filter(|_| is_new)
            && task["status"].text() != "completed"
        {
            self.0.push((task["id"].clone(), subject.into()));
        }
    }
}
