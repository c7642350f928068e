//! How an effect changes a run's state, when it is requested and when it has its result.

use flowsmith_protocol::{Confinement, LogEntry, Tier};

use super::{
    acts::Phase,
    effect::{Effect, EffectId, Observation, Outcome, Pending, Then},
    lifecycle::STAYS,
    record::Probe,
    seal::Hands,
    state::{NodeId, Run, Stage},
};
use crate::text::headline;

impl Run {
    /// What later stages and hooks made of a project does not hold once an earlier agent has written there again.
    fn outdate(&mut self, writer: NodeId, projects: &[usize]) {
        let step = self.nodes[writer].step;
        for id in 0..self.nodes.len() {
            let is_later = self.nodes[id].step > step && self.nodes[id].finished;
            if is_later && self.within(self.place(id)).any(|it| projects.contains(&it)) {
                self.nodes[id].talk.basis = None;
                self.nodes[id].finished &= self.step(id).hook().is_none();
            }
        }
    }

    /// A person may have thrown away what a stage built, or added what it has not seen.
    fn note_hand_edit(&mut self, project: usize) {
        for id in 0..self.nodes.len() {
            let writes = self.stage_of(id).is_some_and(|(_, stage)| stage.tier != Tier::ReadOnly);
            if writes && self.within(self.place(id)).contains(&project) {
                self.nodes[id].talk.basis = None;
            }
        }
    }

    pub(super) fn requested(&mut self, id: EffectId, pending: &Pending) {
        self.last_effect = id;
        self.pending.insert(id, pending.clone());
        self.doubt(&pending.effect);
        if let Some((log, title)) = pending.effect.log() {
            let title = headline(&title, 200);
            self.logs.push(LogEntry {
                log,
                step: pending.node.map(|node| self.step(node).id.clone()),
                lane: pending.node.and_then(|node| self.lane_label(node)),
                attempt: pending.node.map_or(1, |node| self.nodes[node].attempts),
                title: title.clone(),
            });
            if let Some(node) = pending.node {
                (self.nodes[node].log, self.nodes[node].title) = (Some(log), Some(title));
            }
        }
        // One that runs out of time has no result, and an earlier try's must not pass for it.
        if let (Effect::Command { .. } | Effect::Act { .. }, Some(node)) =
            (&pending.effect, pending.node)
        {
            let last = &mut self.nodes[node].last;
            (last.output, last.stderr, last.data, last.exit_code) = Default::default();
        }
        if let Effect::Check { place, checks, timeout_ms, .. } = &pending.effect
            && pending.then != Then::Act(Phase::Probed)
        {
            checks.iter().for_each(|shell| self.register(*place, shell, *timeout_ms));
        }
        if let (Effect::Turn(turn), Some(node)) = (&pending.effect, pending.node) {
            self.nodes[node].session = Some((turn.session, turn.number));
            self.last_agent = Some(turn.agent.clone());
            self.turns += 1;
            if let Some(projects) = turn.writes.as_ref().filter(|_| turn.tier != Tier::ReadOnly) {
                self.outdate(node, projects);
            }
        }
    }

    /// Until the next look, evidence about what the effect may have edited counts as stale.
    pub(super) fn doubt(&mut self, effect: &Effect) {
        let is_harmless = match effect {
            Effect::Turn(turn) => {
                turn.tier == Tier::ReadOnly && self.spec.confinement != Confinement::Unconfined
            }
            Effect::Document { .. } => self.spec.plan.is_staged(),
            _ => false,
        };
        for project in effect
            .edits()
            .filter(|_| !is_harmless)
            .map(|place| self.within(place))
            .unwrap_or_default()
        {
            let project = &mut self.projects[project];
            project.unsure = true;
            match effect {
                Effect::CatchUp { .. } => project.seal_at(None),
                Effect::Turn(turn) if turn.tier == Tier::ReadOnly => {
                    project.since_seal.hands = project.since_seal.hands.max(Hands::Readers)
                }
                _ => project.since_seal.hands = Hands::Writers,
            }
        }
    }

    pub(super) fn settled(&mut self, pending: &Pending, outcome: &Outcome) {
        self.doubt(&pending.effect);
        let mut checked = None;
        let stage = pending.node.and_then(|node| Some(self.stage_of(node)?.0));
        let node = pending.node.map(|node| &mut self.nodes[node]);
        match (&pending.effect, outcome, node) {
            (Effect::Prepare { project }, Outcome::Prepared { tree, included, warnings }, _) => {
                let project = &mut self.projects[*project];
                (project.start_tree, project.tree) = (tree.clone(), tree.clone());
                project.seal_at(tree.clone().filter(|_| self.spec.plan.keeps_record()));
                (project.stage, project.included) = (Stage::Made, included.clone());
                self.warnings.extend(warnings.iter().cloned());
            }
            (Effect::Command { .. }, Outcome::Ran(ran), Some(node)) => {
                (node.last.exit_code, node.last.data) =
                    (ran.exit_code, serde_json::from_str(&ran.stdout).ok());
                node.last.output = ran.stdout.trim_end_matches(['\r', '\n']).into();
                node.last.stderr = ran.stderr.trim_end_matches(['\r', '\n']).into();
            }
            (_, Outcome::Acted { output, data, found, .. }, Some(node)) => {
                (node.last.output, node.last.data) = (output.clone(), Some(data.clone()));
                found.iter().for_each(|found| self.enter_found(found));
            }
            (_, Outcome::Fenced(fenced), Some(node)) => {
                node.seen.fenced.push(fenced.clone());
                self.observed(&fenced.seen);
                let project = &mut self.projects[fenced.seen.project];
                if project.seal == project.tree {
                    project.since_seal.hands = Hands::Nobody;
                }
            }
            (
                Effect::Check { place, checks, log, .. },
                Outcome::Checked { results },
                Some(node),
            ) if pending.then == Then::Act(Phase::Probed) => {
                node.seen.probes.extend(checks.iter().zip(results).map(|(shell, result)| Probe {
                    place: *place,
                    shell: shell.clone(),
                    result: result.clone(),
                    log: *log,
                }));
            }
            (Effect::Turn(_), Outcome::Turn(end), Some(node)) => {
                node.last.output.clone_from(&end.text);
                node.usage += end.usage;
                self.usage += end.usage;
                if end.outcome == flowsmith_protocol::TurnOutcome::Done {
                    node.talk.queue.drain(..std::mem::take(&mut node.talk.sent));
                    node.talk.is_briefed = true;
                    if !node.talk.is_following && stage.is_some() {
                        node.talk.account.clone_from(&end.text);
                    }
                }
            }
            (
                Effect::Check { place, on, checks, log, .. },
                Outcome::Checked { results },
                Some(node),
            ) => {
                if let Some(telling) =
                    results.iter().find(|it| it.exit_code != Some(0)).or(results.last())
                {
                    (node.last.exit_code, node.last.output) =
                        (telling.exit_code, telling.output.clone());
                }
                checked = Some((*place, on, *log, checks.iter().zip(results)));
            }
            (
                Effect::Document { path, text: Some(text), .. },
                Outcome::Document { present: true },
                _,
            ) if let Some(stage) = stage => self.file_paper(stage, path, text),
            (Effect::Document { place, path, .. }, Outcome::Document { present: true }, _) => {
                self.documents.retain(|known| (known.0, &known.1) != (*place, path));
                self.documents.push((*place, path.clone()));
            }
            (_, Outcome::Observed { projects }, _) => {
                projects.iter().for_each(|seen| self.observed(seen));
                if let (Effect::Join { project }, Some(lane)) = (&pending.effect, pending.node) {
                    self.joined(lane, *project);
                }
            }
            (Effect::Merge { project, .. }, Outcome::Merged(candidate), Some(node)) => {
                node.candidates.insert(*project, candidate.clone());
            }
            (Effect::Advance { project, candidate }, Outcome::Done, _) => {
                let project = &mut self.projects[*project];
                project.tree = Some(candidate.tree.clone());
                project.landings.push(candidate.clone());
                project.halfway += 1;
                project.undone = None;
            }
            (Effect::Advance { project, .. }, Outcome::BaseMoved, Some(node)) => {
                drop(node.candidates.remove(project))
            }
            (Effect::CatchUp { project }, Outcome::Conflict { paths }, _) => {
                // Even the same files mean something else on the new base: they may now undo its changes.
                if pending.then == Then::Resolve {
                    self.projects[*project].approved = Some(String::new());
                }
                let conflicts = &mut self.projects[*project].conflicts;
                conflicts.extend(paths.iter().cloned());
                conflicts.sort();
                conflicts.dedup();
            }
            (Effect::Propose { project, candidate }, Outcome::Proposed { url }, _) => {
                self.projects[*project].proposed = Some((url.clone(), candidate.work.clone()));
                self.projects[*project].pushed = Some(candidate.commit.clone());
            }
            // The approval holds, as it is for the same work.
            (Effect::Unland { project, landing }, Outcome::Unlanded { .. }, Some(node)) => {
                node.candidates.remove(project);
                let project = &mut self.projects[*project];
                if project.is_landed() {
                    project.tree = Some(landing.work.clone());
                }
                project.landings.pop();
                project.halfway = project.halfway.saturating_sub(1);
            }
            (Effect::Unland { project, landing }, Outcome::Unlanded { how }, _) => {
                let project = &mut self.projects[*project];
                project.undone = Some(how.clone());
                project.landings.pop();
                project.halfway = project.halfway.saturating_sub(1);
                // Landing it again is a new decision.
                project.approved = project.approved.take().map(|_| String::new());
                project.tree = Some(landing.work.clone());
            }
            (Effect::Remove { project, why }, Outcome::Done, _) => {
                self.projects[*project].removed = Some(*why)
            }
            (Effect::Restore { project }, Outcome::Done, _) => {
                self.projects[*project].removed = None;
                self.warnings.retain(|text| !text.starts_with(STAYS));
            }
            _ => {}
        }
        if let (Some(node), Then::Land { .. } | Then::StartLanding) = (pending.node, pending.then) {
            self.note_if_whole(node);
        }
        if let Some((place, on, log, results)) = checked {
            results.for_each(|(shell, result)| self.record_result(place, on, shell, result, log));
        }
    }

    pub(super) fn observed(&mut self, seen: &Observation) {
        let project = &self.projects[seen.project];
        if self.spec.plan.is_staged()
            && !project.unsure
            && project.tree.as_ref() != Some(&seen.tree)
        {
            self.note_hand_edit(seen.project);
        }
        let project = &mut self.projects[seen.project];
        project.unsure = false;
        // Once work has landed, what counts is the tree on the base.
        if let Some(landing) =
            project.landings.last().filter(|it| [&it.work, &it.tree].contains(&&seen.tree))
        {
            project.tree = Some(landing.tree.clone());
            return;
        }
        project.tree = Some(seen.tree.clone());
        project.changes = seen.changes.clone().or(project.changes.take());
        if let Some(conflicts) = &seen.conflicts {
            project.conflicts.clone_from(conflicts);
        }
    }
}
