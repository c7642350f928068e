//! Turns the scopes of a path capability into real paths, and words a denial.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use flowsmith_host::{Env, real_path};
use flowsmith_protocol::{Capability, Permit, rpc::Error};
use serde_json::json;

/// Where a path leads that a step in `folder` gives.
pub fn resolve(path: &Path, folder: &Path, env: &Env) -> PathBuf {
    let in_home = path.strip_prefix("~").ok().zip(env.get(OsStr::new("HOME")));
    real_path(&in_home.map_or(folder.join(path), |(rest, home)| folder.join(home).join(rest)))
}

/// The real paths that every scope of the capability covers: none if it is absent, and `None` if it is whole.
pub fn scoped_paths(
    permit: &Permit,
    capability: Capability,
    folder: &Path,
    env: &Env,
) -> Option<Vec<PathBuf>> {
    let Some(scopes) = permit.0.get(&capability) else { return Some(Vec::new()) };
    let real = |scope: &Vec<String>| -> Vec<_> {
        scope.iter().map(|entry| resolve(Path::new(entry), folder, env)).collect()
    };
    scopes.iter().map(real).reduce(|outer, inner| {
        let is_in = |path: &&PathBuf, tops: &[PathBuf]| tops.iter().any(|it| path.starts_with(it));
        let narrower = inner.iter().filter(|path| is_in(path, &outer));
        let mut both: Vec<_> =
            narrower.chain(outer.iter().filter(|path| is_in(path, &inner))).cloned().collect();
        both.sort();
        both.dedup();
        both
    })
}

/// The line that gives a step `entry` as well as what it has. With no entry, the whole capability.
pub fn line_to_add(permit: &Permit, capability: Capability, entry: Option<&str>) -> String {
    let held = permit.scope(capability).into_iter().flatten().map(String::as_str);
    let entries: Vec<_> = held.chain(entry).map(|entry| json!(entry).to_string()).collect();
    let name = capability.to_string();
    let key = if name.contains(':') { json!(name).to_string() } else { name };
    let map = format!("{{{key}: [{}]}}", entries.join(", "));
    let line = if entries.is_empty() { format!("[{key}]") } else { map.clone() };
    let is_capped = permit.0.get(&capability).is_some_and(|scopes| scopes.len() > 1);
    let ceiling = if is_capped { " The `needs` around the step must allow it too." } else { "" };
    format!("Give the step `needs: {line}`, or in a spell `capabilities: {map}`.{ceiling}")
}

/// `entry` is what a scope would have to hold.
pub fn undeclared(permit: &Permit, capability: Capability, entry: Option<&str>) -> Error {
    let message = match entry.filter(|_| permit.has(capability)) {
        Some(entry) => format!("the step's `{capability}` does not allow {entry}"),
        None => format!("the step does not have `{capability}`"),
    };
    Error::refused(message).hint(line_to_add(permit, capability, entry))
}
