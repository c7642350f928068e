//! Tells from a failed command's output whether the sandbox stopped it, and what would let it through.

use flowsmith_host::{Confined, Sandbox};
use flowsmith_protocol::Tier;

/// Words of a program that found no network.
pub(crate) const OFFLINE: &[&str] =
    &["network", "resolve", "connect", "name resolution", "eai_again", "enotfound"];

/// Whether `output` has the words in which this sandbox refuses a write.
pub fn is_refusal(confined: &Confined, output: &str) -> bool {
    let output = output.to_lowercase();
    let says = |phrases: [&str; 2]| phrases.iter().any(|phrase| output.contains(phrase));
    says(["read-only file system", "erofs"])
        || (!matches!(confined.sandbox, Sandbox::Bubblewrap(_) | Sandbox::Docker(_))
            && says(["permission denied", "not permitted"]))
}

/// The setting that would have let a failed command through, if its output looks like a denial.
pub fn denial(confined: &Confined, tier: Tier, output: &str) -> Option<&'static str> {
    let output = output.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| output.contains(phrase));
    let is_refused = is_refusal(confined, &output);
    if !confined.fence.network && says(OFFLINE) {
        Some(
            "Flowsmith's sandbox gave this no network. A `run` step gets it with `needs: [net]`, a spell's step with `capabilities: {net: []}`, and a check unless the project sets `sandbox.network: false`.",
        )
    } else if is_refused && says(&["forge-docs/"]) {
        Some("Only its own stage changes a document. Go back to that stage.")
    } else if is_refused && tier == Tier::ReadOnly {
        Some(
            "Flowsmith's sandbox lets read-only work write nothing. To change the project it needs the tier `workspace-write`: from `--tier`, or, if its step or stage names a tier, from there.",
        )
    } else if is_refused && says(&[".git/", ".git'", ".lock'"]) || says(&["could not write index"])
    {
        Some(
            "Flowsmith's sandbox keeps git's own files read-only. An agent commits with the `commit` tool, and a step gets git with `needs: [git]`, or in a spell `capabilities: {git: []}`.",
        )
    } else if is_refused {
        Some(
            "Flowsmith's sandbox may have stopped this. List the path under `sandbox.write` in .flowsmith/config.yaml or your own config.yaml.",
        )
    } else if says(&["docker.sock", "docker daemon", "podman.sock"]) {
        Some(
            "Flowsmith's sandbox hides that socket. List it under `sandbox.sockets` in .flowsmith/config.yaml or your own config.yaml.",
        )
    } else {
        None
    }
}
