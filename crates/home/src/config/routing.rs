//! `routing:` in the user's settings.

use std::{collections::BTreeMap, time::Duration};

use flowsmith_failure::Result;
use flowsmith_protocol::{
    method::{ModelSize, RoutePin, RoutingParts, TaskRole},
    rpc::Error,
};
use flowsmith_routing::{Breaker, DEFAULT_PARTS};
use serde::Deserialize;
use serde_json::Value;

use crate::config::{Time, UserConfig};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoutingSettings {
    pub learn: bool,
    bank: bool,
    adapter: bool,
    penalty: bool,
    breaker: bool,
    /// So many in a row open a breaker, for `rest`.
    failures: Failures,
    rest: Time,
    /// Those that `auto` chooses among, in order of preference. Empty for all that are installed.
    pub agents: Vec<String>,
    pins: BTreeMap<Word<TaskRole>, Pin>,
    /// Each agent's model for each size.
    sizes: BTreeMap<String, BTreeMap<Word<ModelSize>, String>>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "i64")]
struct Failures(u32);

impl TryFrom<i64> for Failures {
    type Error = &'static str;

    fn try_from(count: i64) -> Result<Self, Self::Error> {
        match count {
            ..=0 => Err("`failures` must be 1 or more; `breaker: false` switches the breaker off"),
            _ => Ok(Self(count.try_into().unwrap_or(u32::MAX))),
        }
    }
}

/// Read in any letter case, as on the command line.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String", bound = "T: std::str::FromStr<Err = String>")]
struct Word<T>(T);

impl<T: std::str::FromStr<Err = String>> TryFrom<String> for Word<T> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

/// An agent's id alone, or its parts.
#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
struct Pin(PinParts);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct PinParts {
    agent: Option<String>,
    size: Option<Word<ModelSize>>,
    model: Option<String>,
}

impl TryFrom<Value> for Pin {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let parts = match value {
            Value::String(agent) => PinParts { agent: Some(agent), ..PinParts::default() },
            Value::Object(_) => serde_json::from_value(value).map_err(|it| it.to_string())?,
            _ => return Err("a pin is an agent, or `{agent, size, model}`".into()),
        };
        if parts.model.is_some() && parts.agent.is_none() {
            return Err("a model belongs to one agent, so this pin needs an `agent`".into());
        }
        Ok(Self(parts))
    }
}

impl Default for RoutingSettings {
    fn default() -> Self {
        let RoutingParts { learn, bank, adapter, penalty, breaker } = DEFAULT_PARTS;
        let (agents, pins, sizes) = Default::default();
        let (failures, rest) = (Failures(3), Time(Duration::from_secs(30 * 60)));
        Self { learn, bank, adapter, penalty, breaker, failures, rest, agents, pins, sizes }
    }
}

impl RoutingSettings {
    pub fn parts(&self) -> RoutingParts {
        let Self { learn, bank, adapter, penalty, breaker, .. } = *self;
        RoutingParts { learn, bank, adapter, penalty, breaker }
    }

    pub fn breaker(&self) -> Breaker {
        let rest_ms = self.rest.0.as_millis().try_into().unwrap_or(u64::MAX);
        Breaker { failures: self.failures.0, rest_ms }
    }

    pub fn model(&self, agent: &str, size: ModelSize) -> Option<&String> {
        self.sizes.iter().find(|(id, _)| id.eq_ignore_ascii_case(agent))?.1.get(&Word(size))
    }
}

impl UserConfig {
    /// The id of an agent that `routing:` names.
    pub fn routed_agent(&self, name: &str) -> Result<String> {
        self.spec(name).map(|spec| spec.id).map_err(|_| {
            Error::invalid(format!("`routing` in your settings names `{name}`, which is no agent"))
                .hint("Correct it, or add the agent under `agents`.")
        })
    }

    /// Refuses what routing would: any name of an agent that there is not.
    pub fn check_agent_names(&self) -> Result<()> {
        self.default_agent().map(|id| self.spec(id)).transpose()?;
        self.routing.agents.iter().try_for_each(|name| self.routed_agent(name).map(drop))?;
        self.pins().map(drop)
    }

    /// It checks the agents of `sizes` too.
    pub fn pins(&self) -> Result<Vec<RoutePin>> {
        self.routing.sizes.keys().try_for_each(|name| self.routed_agent(name).map(drop))?;
        let pin = |(Word(role), Pin(parts)): (&Word<TaskRole>, &Pin)| {
            Ok(RoutePin {
                role: *role,
                agent: parts.agent.as_deref().map(|name| self.routed_agent(name)).transpose()?,
                size: parts.size.as_ref().map(|Word(size)| *size),
                model: parts.model.clone(),
            })
        };
        self.routing.pins.iter().map(pin).collect()
    }
}
