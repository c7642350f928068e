//! `connector.run`: an executable that reads one JSON request and writes one JSON reply.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use flowsmith_host::{Access, is_executable};
use flowsmith_protocol::{Capability, rpc::Error};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    Done, Reach, Result,
    child::{MAX_ANSWER, failed, printable, quote},
};

/// Where a project keeps its own.
pub const FOLDER: &str = ".flowsmith/connectors";
/// Of the request and the reply.
const VERSION: u64 = 1;
const SHAPE: &str = r#"A connector prints one JSON object, such as {"outputs": {"total": 3}} or {"error": "why"}, and logs to standard error."#;
const JAVASCRIPT: &str = "MoFlo's JavaScript step and connector files are not loaded. To make one a connector, start it with \
    `#!/usr/bin/env node`, have it read {action, inputs} as JSON from standard input and print {\"outputs\": {…}}, and `chmod +x` it.";

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    name: String,
    action: Option<String>,
    inputs: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    #[serde(rename = "version")]
    _version: Option<u64>,
    outputs: Option<Map<String, Value>>,
    message: Option<String>,
    error: Option<String>,
}

fn folders(project: &Path, settings: &Path) -> [PathBuf; 2] {
    [project.join(FOLDER), settings.join("connectors")]
}

/// The file called `name`, in any letter case and with any extension: the project's, or else the person's.
/// Within a folder an executable comes first, so that notes and data may lie beside it.
pub fn find(name: &str, project: &Path, settings: &Path) -> Option<PathBuf> {
    let is_it = |part: Option<&OsStr>| part.is_some_and(|part| part.eq_ignore_ascii_case(name));
    folders(project, settings).iter().find_map(|folder| {
        let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
        let named =
            files.filter(|it| (is_it(it.file_name()) || is_it(it.file_stem())) && it.is_file());
        // An editor's backup of `name.sh` has the same stem and the same mode.
        named.filter(|it| !it.to_string_lossy().ends_with('~')).min_by_key(|it| {
            (!is_executable(it), it.file_stem() != Some(name.as_ref()), it.clone())
        })
    })
}

/// The error for a name that [`find`] does not find.
pub fn missing(name: &str, project: &Path, settings: &Path) -> Error {
    let [ours, theirs] = folders(project, settings).map(|it| it.display().to_string());
    Error::invalid(format!("there is no connector {name:?} in {ours} or {theirs}"))
        .hint(format!("Put an executable of that name there. {JAVASCRIPT}"))
}

pub async fn run(with: Params, reach: &Reach) -> Result<Done> {
    reach.require(Capability::Shell)?;
    let Params { name, action, inputs } = with;
    let file = find(&name, &reach.project, &reach.settings)
        .ok_or_else(|| missing(&name, &reach.project, &reach.settings))?;
    check(&file)?;
    let inputs = inputs.unwrap_or_default();
    let request = json!({"version": VERSION, "name": name, "action": action, "inputs": inputs});
    let request = format!("{request}\n");
    if request.len() > MAX_ANSWER {
        return Err(too_large(&format!("the request to the connector `{name}`")));
    }

    let mut launch = reach.launch(&file);
    // The sandbox hides the person's settings. Only this folder of them shows through.
    let [_, own] = folders(&reach.project, &reach.settings);
    if let Some(confined) = launch.confined.as_mut().filter(|_| file.starts_with(&own)) {
        confined.fence.set(Access::Read, own);
    }
    let ran = reach.host.output(launch, request.as_bytes(), MAX_ANSWER).await;
    let ran = ran.map_err(|error| match error {
        flowsmith_host::Error::TooMuchOutput { .. } => {
            too_large(&format!("the reply of the connector `{name}`"))
        }
        error => failed(error),
    })?;

    let errors = quote("error", &ran.stderr);
    let ended = (!ran.exit.success())
        .then(|| format!("the connector `{name}` ended with {}{errors}", ran.exit));
    let reply = read(&ran.stdout).map_err(|problem| match &ended {
        Some(ended) => Error::failed(ended),
        None => {
            let printed = quote("output", &ran.stdout);
            Error::failed(format!("the connector `{name}` {problem}{printed}{errors}")).hint(SHAPE)
        }
    })?;
    let outputs = Value::from(reply.outputs.unwrap_or_default());
    let error = reply.error.filter(|error| !error.is_empty());
    let error =
        error.map(|it| format!("the connector `{name}` failed: {}{errors}", printable(&it)));
    Ok(Done {
        output: reply.message.unwrap_or_else(|| outputs.to_string()),
        data: json!({"outputs": outputs}),
        failure: error.or(ended),
    })
}

fn too_large(what: &str) -> Error {
    Error::invalid(format!("{what} is larger than {} MB", MAX_ANSWER >> 20))
        .hint("Keep the data in a file, and pass its path.")
}

/// Names what the system would report as a missing file, or leave to a shell to misread.
fn check(file: &Path) -> Result<()> {
    let mut start = Vec::new();
    // A file that can be run and not read has no first line for us.
    let _ = File::open(file).and_then(|file| file.take(256).read_to_end(&mut start));
    let line = start.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let is_module =
        file.extension().is_some_and(|it| ["js", "mjs", "cjs", "ts"].iter().any(|js| it == *js));
    let is_script = line.starts_with(b"#!");
    let (problem, hint) = if line.starts_with(b"\xef\xbb\xbf") || line.starts_with(b"\xff\xfe") {
        ("starts with a byte-order mark", "Save it as UTF-8 without one.")
    } else if is_script && line.ends_with(b"\r") {
        ("has Windows line ends (CRLF)", "Save it with LF line ends.")
    } else if is_module && !is_script {
        ("is a JavaScript module, not a program", JAVASCRIPT)
    } else if !is_executable(file) {
        ("is not executable", "Run `chmod +x` on it.")
    } else if !is_script && !start.is_empty() && !start.contains(&0) {
        ("does not name its interpreter", "Give it a first line such as `#!/bin/sh`.")
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("the connector {} {problem}", file.display())).hint(hint))
}

fn read(bytes: &[u8]) -> Result<Reply, String> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii();
    if bytes.is_empty() {
        return Err("gave no reply".into());
    }
    let bad = |error| format!("gave a reply that cannot be read: {error}");
    let reply: Map<_, _> = serde_json::from_slice(bytes).map_err(|error| bad(error.to_string()))?;
    // Before the other fields, which another version may lay out differently.
    if let Some(other) = reply.get("version").filter(|it| !it.is_null() && **it != VERSION) {
        return Err(format!("replied in version {other}, and this Flowsmith reads {VERSION}"));
    }
    serde_path_to_error::deserialize(Value::from(reply)).map_err(|error| bad(error.to_string()))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_reply_is_read_whole_or_not_at_all(text: String, cut: prop::sample::Index) {
            let reply = json!({"outputs": {"text": text}}).to_string();
            let outputs = read(format!("\u{feff}\r\n{reply}\r\n").as_bytes()).unwrap().outputs.unwrap();
            prop_assert_eq!(&outputs["text"], &text);
            prop_assert!(read(&reply.as_bytes()[..cut.index(reply.len())]).is_err());
        }
    }
}
