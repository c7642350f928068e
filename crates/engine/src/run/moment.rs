//! What an input is about to show that may hold a lesson. Asking changes nothing in the run.

use flowsmith_protocol::{Answer, SessionId, method::Control};

use super::{
    decide::Input,
    effect::{Effect, Outcome, Place, Subject},
    state::{ProjectIndex, Run},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub sign: Sign,
    /// Those that it is about.
    pub projects: Vec<ProjectIndex>,
    /// The session and the reply of the agent that last worked there.
    pub reply: Option<(SessionId, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Sign {
    /// A person sent an agent's work back with these words.
    SentBack(String),
    /// A person's follow-up, which need not find fault.
    Said(String),
    /// A check passes on changed files, having failed with this output.
    Mended { command: String, output: String },
}

impl Run {
    /// Ask before the input is decided. The answer holds only if it is then accepted.
    pub fn moments(&self, input: &Input) -> Vec<Moment> {
        let (id, results) = match input {
            Input::Answer(_, Answer::SendBack { message })
            | Input::Control(
                Control::Rewind { message: Some(message), .. }
                | Control::Fix { message: Some(message), .. },
            ) => return vec![self.moment(Place::Root, Sign::SentBack(message.clone()))],
            Input::Control(Control::Say { message, .. }) => {
                return vec![self.moment(Place::Root, Sign::Said(message.clone()))];
            }
            Input::Settled(id, Outcome::Checked { results }) => (*id, results),
            _ => return Vec::new(),
        };
        let Some(Effect::Check { place, on: Subject::Work, checks, .. }) = self.effect(id) else {
            return Vec::new();
        };
        let passing = checks.iter().zip(results).filter(|(_, result)| result.passed());
        let mended = passing.filter_map(|(shell, result)| {
            let check = self.checks.iter().find(|it| it.place == *place && it.shell == *shell)?;
            let (before, _) = check.results.last()?;
            (!before.passed() && before.trees != result.trees).then(|| {
                let (command, output) = (shell.shown().into(), before.output.clone());
                self.moment(*place, Sign::Mended { command, output })
            })
        });
        mended.collect()
    }

    fn moment(&self, place: Place, sign: Sign) -> Moment {
        let within = self.within(place);
        let is_changed =
            |it: &ProjectIndex| self.projects[*it].tree != self.projects[*it].start_tree;
        let mut projects: Vec<_> = within.clone().filter(is_changed).collect();
        if projects.is_empty() {
            projects.extend(within.clone().next());
        }
        let spoke = self.nodes.iter().enumerate().filter(|(id, node)| {
            node.session.is_some() && self.within(self.place(*id)).any(|it| within.contains(&it))
        });
        let latest = spoke.map(|(_, node)| node).max_by_key(|node| node.started_at);
        let reply = latest.and_then(|node| Some((node.session?.0, node.last.output.clone())));
        Moment { sign, projects, reply }
    }
}
