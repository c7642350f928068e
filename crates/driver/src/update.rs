//! Asks the user's own npm or pip whether an agent has a newer release.

use std::time::Duration;

use flowsmith_agents::{Package, Spec};
use flowsmith_host::{Env, Host, Launch, find_program};
use flowsmith_protocol::{Fault, FaultKind};
use semver::Version;

use crate::detect::{OUTPUT_LIMIT, first_version};

const TIME_LIMIT: Duration = Duration::from_secs(20);

pub(crate) async fn newer(
    host: &Host,
    spec: &Spec,
    env: &Env,
    installed: &str,
) -> Result<Option<String>, Fault> {
    let failed = |why: &str| {
        Fault::new(FaultKind::Other, format!("Cannot look for an update of {}: {why}", spec.name))
    };
    let env = Env::new(spec.environment(env));
    let pip = if find_program("pip", &env).is_some() { "pip" } else { "pip3" };
    let (program, args) = match spec.package {
        Some(Package::Npm(name)) => ("npm", vec!["view", name, "version"]),
        Some(Package::PyPi(name)) => (pip, vec!["index", "versions", "--pre", name]),
        None => return Err(failed("it is not published in a registry")),
    };
    let output = host.output(Launch::new(program, "/", env).args(args), b"", OUTPUT_LIMIT);
    let output = (tokio::time::timeout(TIME_LIMIT, output).await)
        .map_err(|_| failed(&format!("`{program}` did not answer in time")))?
        .map_err(|error| failed(&error.to_string()))?;
    let latest =
        first_version(&output.stdout).filter(|_| output.exit.success()).ok_or_else(|| {
            let errors = String::from_utf8_lossy(&output.stderr);
            let words = errors.lines().next().unwrap_or("it named no version");
            failed(&format!("`{program}` ended with {}: {words}", output.exit))
        })?;
    match (order(&latest), order(installed)) {
        (Some(theirs), Some(ours)) => Ok(theirs.cmp_precedence(&ours).is_gt().then_some(latest)),
        _ => Err(failed(&format!("{latest} and {installed} cannot be compared"))),
    }
}

/// Reads a version, also as Python spells one: `0.2.1rc2` is `0.2.1-rc.2`.
fn order(version: &str) -> Option<Version> {
    version.parse().ok().or_else(|| {
        let (release, rest) = version.split_at(version.find(char::is_alphabetic)?);
        let (stage, number) = rest.split_at(rest.find(|one: char| one.is_ascii_digit())?);
        let stage = match stage {
            "a" => "alpha",
            "b" => "beta",
            "post" => return release.trim_end_matches('.').parse().ok(),
            other => other,
        };
        format!("{}-{stage}.{number}", release.trim_end_matches('.')).parse().ok()
    })
}
