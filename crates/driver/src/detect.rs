//! Finds out whether an agent is installed, without starting a conversation.

use std::time::Duration;

use flowsmith_agents::Spec;
use flowsmith_host::{Env, Host, Launch, find_program};
use flowsmith_protocol::AgentView;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const OUTPUT_LIMIT: usize = 64 << 10;

pub(crate) async fn detect(host: &Host, spec: &Spec, env: &Env) -> AgentView {
    let path = find_program(&spec.program, env);
    let version = match &path {
        Some(path) => {
            let launch =
                Launch { extra_env: spec.env.clone(), ..Launch::new(path, "/", env.clone()) };
            version(host, launch.args(&spec.args).arg("--version")).await
        }
        None => None,
    };
    AgentView {
        id: spec.id.clone(),
        name: spec.name.clone(),
        installed: path.is_some(),
        version,
        path,
        install: spec.install.clone(),
    }
}

/// The first word that looks like `1.2.3` or `v1.2`.
async fn version(host: &Host, launch: Launch) -> Option<String> {
    let output = tokio::time::timeout(TIME_LIMIT, host.output(launch, b"", OUTPUT_LIMIT));
    let output = output.await.ok()?.ok().filter(|output| output.exit.success())?;
    String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .map(|word| word.trim_start_matches('v'))
        .find(|word| word.starts_with(|first: char| first.is_ascii_digit()) && word.contains('.'))
        .map(Into::into)
}
