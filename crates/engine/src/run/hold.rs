//! What holds a whole run between steps: a person's pause, or an agent's doubt about the contract.

use flowsmith_protocol::{Answer, GateId, StepStatus, rpc::Error};

use super::{
    decide::Decider,
    event::Event,
    gate::Purpose,
    markup,
    stage::typed,
    state::{NodeId, Run},
};

const STANDS: &str =
    "The person has read your doubt, and the contract stands. Do the work as it says.";

impl Run {
    /// Running steps finish, and no other starts.
    pub(super) fn is_on_hold(&self) -> bool {
        self.gates.values().any(|gate| gate.purpose.holds_the_run())
    }

    pub(super) fn pause_gate(&self) -> Option<GateId> {
        self.gates.iter().find(|(_, gate)| gate.purpose == Purpose::Paused).map(|(id, _)| *id)
    }
}

impl Decider<'_> {
    pub(super) fn pause(&mut self) {
        let detail = "Steps that are running finish, and no other starts.";
        self.open_gate(None, Purpose::Paused, "The run is paused".into(), detail.into());
    }

    /// Has every running group look again for steps to start.
    pub(super) fn stir_all(&mut self) {
        let nodes = self.run.nodes.iter().enumerate();
        let groups =
            nodes.filter(|(_, it)| it.status == StepStatus::Running && !it.children.is_empty());
        self.stirred.extend(groups.map(|(id, _)| id));
    }

    /// Whether the agent's reply doubts the contract. If so, the step waits at a gate.
    pub(super) fn raise_doubt(&mut self, node: NodeId) -> bool {
        let Some(paper) = self.run.contract_for(node) else { return false };
        let doubts = markup::marked(&self.run.nodes[node].last.output, "DOUBT");
        if doubts.is_empty() {
            return false;
        }
        let title = format!("An agent doubts {}", paper.path);
        self.open_gate(node, Purpose::Doubt, title, doubts.join("\n\n"));
        true
    }

    pub(super) fn answer_doubt(
        &mut self,
        id: GateId,
        node: NodeId,
        answer: Answer,
        choice: &str,
    ) -> Result<(), Error> {
        let message = match &answer {
            Answer::SendBack { message } => Some(typed(message, "feedback")?),
            _ => None,
        };
        // Going back settles every doubt, so the contract's author hears them all.
        let open = self.run.gates.values().filter(|gate| gate.purpose == Purpose::Doubt);
        let doubts = open.map(|gate| {
            let lane = gate
                .node
                .and_then(|node| self.run.lane_label(node))
                .map(|lane| format!(" in {lane}"));
            format!(
                "An agent at work{} doubts the document: {}",
                lane.unwrap_or_default(),
                gate.detail
            )
        });
        let feedback = message.into_iter().chain(doubts).collect::<Vec<_>>().join("\n\n");
        self.emit(Event::GateClosed { id, answer: Some(answer) });
        match (choice, self.run.contract_for(node)) {
            ("redo", _) => self.rewind(vec![node], Some(STANDS.into())),
            ("back", Some(paper)) => self.rewind(vec![paper.stage], Some(feedback)),
            _ => self.finish_talk(node),
        }
        Ok(())
    }
}
