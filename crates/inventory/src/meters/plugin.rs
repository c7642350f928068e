//! Runs a `statusbar-usage` plugin and reads what it prints.

use std::sync::Arc;

use flowsmith_host::{Env, Host, Launch};
use flowsmith_protocol::QuotaWindow;
use serde::Deserialize;
use serde_json::Value;

use super::{
    FIVE_HOURS, LIMIT_SECONDS, WEEK,
    cache::Answer,
    manifest::{Manifest, TYPE},
};
use crate::{Error, run, text};

const INHERITED: &[&str] = &["PATH", "HOME", "TMPDIR"];
const MAX_OUTPUT_BYTES: usize = 64 << 10;
/// As milliseconds this is in 1973; as seconds, thousands of years away.
const EARLIEST_RESET: f64 = 1e11;

#[derive(Deserialize)]
struct Printed {
    window5h: Option<Window>,
    weekly: Option<Window>,
    label: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Window {
    used: f64,
    limit: f64,
    reset_at: Option<f64>,
}

pub(super) async fn ask(host: &Host, manifest: &Manifest, env: &Env) -> Answer {
    let kept = env.iter().filter(|(name, _)| INHERITED.iter().any(|kept| name == kept));
    let env = Arc::new(kept.map(|(name, value)| (name.clone(), value.clone())).collect());
    let launch = Launch::new(&manifest.entry, &manifest.folder, env)
        .var("FORGE_PLUGIN_TYPE", TYPE)
        .var("FORGE_PROVIDER", manifest.view.provider.as_deref().unwrap_or_default());
    let command = run::describe(&launch);
    let work = async { Ok(host.output(launch, &[], MAX_OUTPUT_BYTES).await?) };
    let output = match run::within(&command, LIMIT_SECONDS, work).await {
        Ok(output) => output,
        Err(error @ Error::Host(flowsmith_host::Error::NoInterpreter { .. })) => {
            return Answer::failed(format!(
                "{error}; check its first line, and that it has no CRLF"
            ));
        }
        Err(error) => return Answer::failed(error.line()),
    };
    let printed = text::printed(&output.stdout);
    let extra: Value = serde_json::from_str(&printed).unwrap_or_default();
    let problem = match (extra["error"].as_str(), output.exit.success()) {
        (Some(error), _) => error.to_owned(),
        (None, false) => format!("`{command}` failed: {}", run::complaint(&output)),
        (None, true) => match figures(&printed) {
            Ok(figures) => return figures,
            Err(problem) => format!("`{command}` printed no reading: {problem}"),
        },
    };
    let retry_after = extra["retryAfterSec"].as_f64().map(|seconds| seconds.ceil() as u64);
    Answer::Failed { problem, retry_after }
}

fn figures(printed: &str) -> Result<Answer, String> {
    let printed: Printed = serde_json::from_str(printed).map_err(|error| error.to_string())?;
    let mut windows = Vec::new();
    for (window, minutes) in [(printed.window5h, FIVE_HOURS), (printed.weekly, WEEK)] {
        let Some(Window { used, limit, reset_at }) = window else { continue };
        let used_percent = used * 100.0 / limit;
        if used < 0.0 || limit <= 0.0 || !used_percent.is_finite() {
            return Err("`used` must be 0 or more, and `limit` more than 0".into());
        }
        if reset_at.is_some_and(|at| at < EARLIEST_RESET) {
            return Err("`resetAt` must be in milliseconds since 1970".into());
        }
        let resets_at = reset_at.map(|at| at as u64);
        windows.push(QuotaWindow { minutes: Some(minutes), used_percent, resets_at });
    }
    if windows.is_empty() {
        return Err("it has neither `window5h` nor `weekly`".into());
    }
    Ok(Answer::Figures { windows, label: printed.label })
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_window_is_a_real_share_or_an_error(used in -5..500i32, limit in -5..50i32) {
            match figures(&format!(r#"{{"weekly": {{"used": {used}, "limit": {limit}}}}}"#)) {
                Ok(Answer::Figures { windows, .. }) => {
                    let back = windows[0].used_percent * f64::from(limit) / 100.0;
                    prop_assert!(used >= 0 && limit > 0 && (back - f64::from(used)).abs() < 1e-9);
                }
                _ => prop_assert!(used < 0 || limit <= 0),
            }
        }
    }
}
