//! Asks a CLI for its models and its sign-in, without a prompt and so without a model call.

use std::time::Duration;

use flowsmith_agents::{Event, Spec, Survey};
use flowsmith_host::{Env, create_private_dir};
use flowsmith_protocol::{Fault, FaultKind, Tier, TurnEnd, TurnOutcome};

use crate::{Driver, agent::Agent, detect::output, start::Identity};

pub(crate) async fn survey(
    driver: &Driver,
    spec: &Spec,
    env: &Env,
    limit: Duration,
) -> Result<Survey, Fault> {
    let late = |_| {
        let limit = humantime::format_duration(limit);
        Err(spec.fault(FaultKind::Stalled, &format!("it listed no models within {limit}")))
    };
    tokio::time::timeout(limit, ask(driver, spec, env)).await.unwrap_or_else(late)
}

async fn ask(driver: &Driver, spec: &Spec, env: &Env) -> Result<Survey, Fault> {
    if let Some(argument) = spec.listing_argument() {
        let output = output(&driver.host, spec, env, argument).await?;
        let [listing, errors] =
            [&output.stdout, &output.stderr].map(|all| String::from_utf8_lossy(all));
        if !output.exit.success() {
            spec.listed_models(&format!("{listing}\n{errors}"))?;
            return Err(spec.fault(FaultKind::Exited, &format!("{}\n{errors}", output.exit)));
        }
        return Ok(Survey { signed_in: Some(true), models: spec.listed_models(&listing)? });
    }
    let mut env = spec.environment(env);
    // A CLI whose sign-in has lapsed must not begin another.
    env.extend([("NO_BROWSER".into(), "true".into()), ("BROWSER".into(), "true".into())]);
    // It has no settings or hooks for the CLI to load, and adds just one project to the CLI's history.
    let folder = driver.folder.join("empty");
    create_private_dir(&folder)
        .map_err(|error| spec.fault(FaultKind::Exited, &error.to_string()))?;
    let identity = Identity::plain(spec, Tier::WorkspaceWrite, &folder, env);
    let mut agent = Agent::start(driver, identity, None, "")?;
    agent.conversation.survey();
    let result = 'talk: loop {
        for event in agent.conversation.events() {
            match event {
                Event::Send(line) => agent.send(&line),
                Event::Surveyed(survey) => break 'talk Ok(survey),
                Event::End(TurnEnd { outcome: TurnOutcome::Failed { fault }, .. }) => {
                    break 'talk Err(fault);
                }
                Event::End(_) | Event::ResumeRejected { .. } => {
                    break 'talk Err(spec.fault(FaultKind::Other, "it listed no models"));
                }
                _ => {}
            }
        }
        if let Some(exit) = agent.step(true).await {
            agent.conversation.exited(&exit.to_string());
        }
    };
    agent.stop().await;
    result
}
