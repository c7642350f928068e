//! Which tasks wait for which. Tasks are named by their places in the list.

use std::collections::HashMap;

use flowsmith_protocol::PlanTask;

use super::is_done;

pub(crate) struct Graph {
    needs: Vec<Vec<usize>>,
    /// `after[a][b]`: `a` waits for `b`, directly or not.
    after: Vec<Vec<bool>>,
    done: Vec<bool>,
}

impl Graph {
    pub fn of(tasks: &[PlanTask]) -> Self {
        let places: HashMap<&String, usize> = tasks.iter().map(|it| &it.id).zip(0..).collect();
        // A task that is done waits for nothing, whatever now has the ids that it names.
        let needs = |task: &PlanTask| {
            let ids = task.depends_on.iter().filter(|_| !is_done(task));
            ids.filter_map(|id| places.get(id).copied()).collect()
        };
        let needs: Vec<Vec<usize>> = tasks.iter().map(needs).collect();
        let reach = |first: &Vec<usize>| {
            let (mut seen, mut next) = (vec![false; tasks.len()], first.clone());
            while let Some(task) = next.pop() {
                if !std::mem::replace(&mut seen[task], true) {
                    next.extend(&needs[task]);
                }
            }
            seen
        };
        let after = needs.iter().map(reach).collect();
        Self { needs, after, done: tasks.iter().map(is_done).collect() }
    }

    pub fn are_parallel(&self, a: usize, b: usize) -> bool {
        a != b && !(self.done[a] || self.done[b] || self.after[a][b] || self.after[b][a])
    }

    /// Each after those that it needs, and otherwise as listed. The error names a cycle.
    pub fn order(&self, tasks: &[PlanTask]) -> Result<Vec<usize>, String> {
        let (mut order, mut is_placed) = (Vec::new(), vec![false; tasks.len()]);
        while let Some(ready) = (0..tasks.len())
            .find(|&task| !is_placed[task] && self.needs[task].iter().all(|&it| is_placed[it]))
        {
            is_placed[ready] = true;
            order.push(ready);
        }
        // Each task that is left needs another that is, so following them comes round.
        let (mut path, mut next) = (Vec::new(), is_placed.iter().position(|placed| !placed));
        while let Some(task) = next {
            if let Some(start) = path.iter().position(|&it| it == task) {
                let ids: Vec<_> =
                    path[start..].iter().chain([&task]).map(|&it| tasks[it].id.as_str()).collect();
                return Err(format!(
                    "The dependencies form a cycle: {}. Remove one of them.",
                    ids.join(" → ")
                ));
            }
            path.push(task);
            next = self.needs[task].iter().copied().find(|&it| !is_placed[it]);
        }
        Ok(order)
    }
}
