//! Chooses the agent and the size: by pins, then by what breakers allow, then by how each did on such tasks.

use flowsmith_protocol::{
    Timestamp,
    method::{BreakerState, ModelSize, RoutePin, RoutingParts, TaskRole},
};

use crate::{
    DAY_MS, bank::Deed, breaker::Breaker, learned::Learned, scores::ramp, size::difficulty,
    task::Task,
};

const SIZES: [ModelSize; 3] = [ModelSize::Small, ModelSize::Medium, ModelSize::Large];
/// An agent with no record is taken to succeed so often, as if that had been seen on `HOPE_TASKS` tasks.
const HOPE: f32 = 0.7;
const HOPE_TASKS: f32 = 3.0;
/// A size that is expected to do worse than this is passed over, and a smaller one must do better than `PROVEN`.
const POOR: f32 = 0.5;
const PROVEN: f32 = 0.81;
/// How much better a later agent must look than an earlier one.
const MARGIN: f32 = 0.08;
/// What an unlike task counts for, with the same role and with another.
const SAME_ROLE: f32 = 0.3;
const OTHER_ROLE: f32 = 0.03;
/// Outcomes fade, so an agent that was dropped gets another try.
const HALF_LIFE_MS: u64 = 30 * DAY_MS;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub agent: String,
    /// Whether a size means anything to it.
    pub has_sizes: bool,
}

pub struct Policy<'a> {
    /// In order of preference.
    pub candidates: &'a [Candidate],
    pub pin: Option<&'a RoutePin>,
    pub parts: RoutingParts,
    pub breaker: Breaker,
    pub now: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub agent: Option<String>,
    pub size: ModelSize,
    /// Sentences.
    pub reasons: Vec<String>,
}

/// The best that one agent can do.
struct Offer<'a> {
    agent: &'a str,
    size: ModelSize,
    chance: f32,
    /// With no outcome, its chance is only `HOPE`, which is not told as a figure.
    is_untried: bool,
    /// Why it is to be passed over.
    bar: Option<String>,
    /// Why the size is not the task's own.
    resized: Option<String>,
}

/// The deeds that bear on a task, each with how much.
struct Record<'a>(Vec<(&'a Deed, f32)>);

impl Record<'_> {
    /// A success speaks for larger sizes too, and a failure against smaller ones.
    fn chance(&self, agent: &str, size: Option<ModelSize>) -> f32 {
        let (mut successes, mut all) = (HOPE * HOPE_TASKS, HOPE_TASKS);
        for (deed, weight) in self.0.iter().filter(|(deed, _)| deed.agent == agent) {
            let sizes = deed.size.zip(size);
            if sizes.is_none_or(|(done, asked)| done <= asked) {
                successes += weight * deed.success;
                all += weight * deed.success;
            }
            if sizes.is_none_or(|(done, asked)| done >= asked) {
                all += weight * deed.failure;
            }
        }
        successes / all
    }
}

impl Learned {
    pub fn choose(&self, task: &Task, role: TaskRole, policy: &Policy) -> Choice {
        let pinned_size = policy.pin.and_then(|pin| pin.size);
        let wanted = pinned_size.unwrap_or_else(|| difficulty(task, role));
        let record = self.record_for(task, role, policy);
        let offers = policy.candidates.iter().map(|it| self.offer(it, wanted, &record, policy));
        let offers = Vec::from_iter(offers);
        let mut reasons = Vec::new();

        let pin = policy.pin.and_then(|pin| pin.agent.as_deref());
        let pinned = offers.iter().find(|offer| Some(offer.agent) == pin);
        if let Some(agent) = pin.filter(|_| pinned.is_none()) {
            reasons.push(format!("{agent} is pinned for this role, but cannot be used."));
        }
        let mut free = offers.iter().filter(|offer| offer.bar.is_none());
        let first = free.next();
        let best = first.map(|first| {
            free.fold(first, |best, it| if it.chance > best.chance + MARGIN { it } else { best })
        });
        let chosen = pinned.or(best).or(offers.first());
        let percent = |offer: &Offer| (offer.chance * 100.0).round();
        match (chosen, first) {
            (None, _) => reasons.push("No agent is installed.".into()),
            (Some(it), _) if pinned.is_some() => {
                reasons.push(format!("{} is pinned for this role.", it.agent));
                reasons.extend(it.bar.clone());
            }
            (Some(it), None) => {
                reasons.extend(it.bar.clone());
                reasons.push("No other agent can take its place.".into());
            }
            (Some(it), Some(first)) => {
                let earlier = offers.iter().take_while(|other| other.agent != it.agent);
                reasons.extend(earlier.filter_map(|other| other.bar.clone()));
                let (agent, own, other) = (it.agent, percent(it), percent(first));
                reasons.push(match first.agent {
                    first if first != agent && it.is_untried => format!(
                        "By such tasks here, {first} has only a {other}% chance, and {agent} is untried."
                    ),
                    name if name != agent && first.is_untried => format!(
                        "By such tasks here, {agent} has a {own}% chance, and {name} is untried."
                    ),
                    first if first != agent => format!(
                        "By such tasks here, {agent} is likelier to succeed than {first} ({own}% against {other}%)."
                    ),
                    _ if (it.chance - HOPE).abs() > 0.02 => {
                        format!("By such tasks here, {agent} has a {own}% chance.")
                    }
                    _ if offers[0].agent == agent => format!("{agent} is the first agent at hand."),
                    _ => format!("{agent} is the next agent at hand."),
                });
            }
        }
        reasons.push(match (chosen.and_then(|it| it.resized.clone()), wanted) {
            (Some(why), _) => why,
            _ if pinned_size.is_some() => "The size is pinned.".into(),
            (_, ModelSize::Small) => "The task looks easy.".into(),
            (_, ModelSize::Medium) => "The task looks ordinary.".into(),
            (_, ModelSize::Large) => "The task looks hard.".into(),
        });
        let (agent, size) = chosen.map(|it| (it.agent.into(), it.size)).unzip();
        Choice { agent, size: size.unwrap_or(wanted), reasons }
    }

    fn record_for(&self, task: &Task, role: TaskRole, policy: &Policy) -> Record<'_> {
        let patterns = self.bank.0.iter().filter(|_| policy.parts.bank);
        let deeds = patterns.flat_map(|pattern| {
            let likeness = pattern.likeness(&task.text, &task.terms, task.vector.as_ref());
            let least = if pattern.role == role { SAME_ROLE } else { OTHER_ROLE };
            let weight = ramp(likeness, 0.3, 0.9).max(least);
            pattern.deeds.iter().map(move |deed| {
                let age = policy.now.saturating_sub(deed.at) as f32 / HALF_LIFE_MS as f32;
                (deed, weight * 0.5_f32.powf(age))
            })
        });
        Record(deeds.collect())
    }

    fn offer<'a>(
        &self,
        Candidate { agent, has_sizes }: &'a Candidate,
        wanted: ModelSize,
        record: &Record,
        Policy { pin, parts, breaker, now, .. }: &Policy,
    ) -> Offer<'a> {
        let known = |size| Some(size).filter(|_| *has_sizes);
        let chance = |size| record.chance(agent, known(size));
        let open = |size: Option<ModelSize>| {
            let view = breaker.view(&self.trajectories, agent, size, *now);
            let at = size.map(|size| format!(" at {size} size")).unwrap_or_default();
            (parts.breaker && view.state == BreakerState::Open).then(|| match view.failures {
                1 => format!("{agent} failed its last task{at}."),
                many => format!("{agent} has failed {many} times in a row{at}."),
            })
        };
        // Failures of unknown size are not told as those of one size.
        let tripped = |size| open(known(size)).map(|why| open(None).unwrap_or(why));
        let may_move = *has_sizes && pin.is_none_or(|pin| pin.size.is_none());
        let is_allowed = |size: &ModelSize| may_move || *size == wanted;
        let free = SIZES.into_iter().filter(is_allowed).filter(|size| tripped(*size).is_none());
        let (smaller, rest): (Vec<_>, Vec<_>) = free.partition(|size| *size < wanted);
        let proven = smaller.into_iter().find(|size| chance(*size) >= PROVEN);
        let adequate = rest.iter().copied().find(|size| chance(*size) >= POOR);
        let found = proven.or(adequate).or(rest.last().copied());
        let size = found.unwrap_or(if may_move { ModelSize::Large } else { wanted });
        let resized = match size.cmp(&wanted) {
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Less => {
                Some(format!("A {size} model has been enough for such tasks."))
            }
            std::cmp::Ordering::Greater => {
                Some(match tripped(wanted).filter(|_| found.is_some()) {
                    Some(why) => format!("{why} It moves up to {size}."),
                    None => format!("A {wanted} model has done poorly, so it moves up to {size}."),
                })
            }
        };
        let outage = breaker.outage(&self.trajectories, agent, *now).filter(|_| parts.breaker);
        // An agent is judged by its best size, so that a larger one is tried before another agent.
        let best = rest.into_iter().chain([size]).map(chance).fold(0.0, f32::max);
        let is_untried = record.0.iter().all(|(deed, _)| deed.agent != *agent);
        Offer {
            agent,
            size,
            chance: best,
            is_untried,
            bar: outage.or_else(|| tripped(size)),
            resized,
        }
    }
}
