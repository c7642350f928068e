//! Finds out whether an agent is installed and signed in, without starting a turn.

use std::time::Duration;

use flowsmith_agents::Spec;
use flowsmith_host::{Env, Host, Launch, Output, find_program};
use flowsmith_protocol::{AgentView, Fault, FaultKind};

use crate::{Driver, start::cannot_start, survey::survey};

const TIME_LIMIT: Duration = Duration::from_secs(20);
pub(crate) const OUTPUT_LIMIT: usize = 256 << 10;

pub(crate) async fn detect(driver: &Driver, spec: &Spec, env: &Env) -> AgentView {
    let path = find_program(&spec.program, &Env::new(spec.environment(env)));
    let (version, signed_in) = match &path {
        Some(_) => tokio::join!(version(&driver.host, spec, env), signed_in(driver, spec, env)),
        None => (None, None),
    };
    AgentView {
        id: spec.id.clone(),
        name: spec.name.clone(),
        installed: path.is_some(),
        version,
        path,
        install: spec.install.clone(),
        signed_in,
        sign_in: spec.sign_in.clone(),
    }
}

/// Runs the agent with one argument, to its end.
pub(crate) async fn output(
    host: &Host,
    spec: &Spec,
    env: &Env,
    arg: &str,
) -> Result<Output, Fault> {
    let launch = Launch::new(&spec.program, "/", spec.environment(env).into());
    let output = host.output(launch.args(&spec.args).arg(arg), b"", OUTPUT_LIMIT).await;
    output.map_err(|error| cannot_start(spec, &error))
}

async fn version(host: &Host, spec: &Spec, env: &Env) -> Option<String> {
    let output = tokio::time::timeout(TIME_LIMIT, output(host, spec, env, "--version"));
    first_version(&output.await.ok()?.ok().filter(|output| output.exit.success())?.stdout)
}

/// The first word that looks like `1.2.3` or `v1.2`.
pub(crate) fn first_version(text: &[u8]) -> Option<String> {
    String::from_utf8_lossy(text)
        .split_whitespace()
        .map(|word| word.trim_start_matches(['v', '(', '"']).trim_end_matches(['.', ',', ')', '"']))
        .find(|word| word.starts_with(|first: char| first.is_ascii_digit()) && word.contains('.'))
        .map(Into::into)
}

async fn signed_in(driver: &Driver, spec: &Spec, env: &Env) -> Option<bool> {
    if !spec.tells_sign_in() {
        return None;
    }
    match survey(driver, spec, env, TIME_LIMIT).await {
        Ok(survey) => survey.signed_in,
        Err(fault) => (fault.kind == FaultKind::NotSignedIn).then_some(false),
    }
}
