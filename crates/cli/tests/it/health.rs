//! `doctor`, `diagnose` and `audit`: each thing is broken, found, mended and found gone.

mod audit;
mod diagnose;
mod doctor;
mod processes;
mod wired;

use std::collections::BTreeMap;

use crate::*;

/// The exit code is checked against the findings.
#[track_caller]
fn doctor(world: &World, arguments: &str) -> Value {
    let said = world.run(&format!("flowsmith doctor --json {arguments}"));
    let view = said.json();
    let mut mended = view["mended"].as_array().unwrap().iter();
    let has_failed = view["status"] == "failed" || mended.any(|it| !it["error"].is_null());
    said.exits(has_failed.into());
    view
}

/// Such as "warning fix, ok": each finding's status and treatment.
fn statuses(view: &Value) -> String {
    let status = |finding: &Value| {
        let is_fine = finding["status"] == "ok" || finding["status"] == "skipped";
        assert_eq!(finding["remedy"].is_null(), is_fine, "{finding}");
        let words = [&finding["status"], &finding["treatment"]].map(Value::as_str);
        Vec::from_iter(words.into_iter().flatten()).join(" ")
    };
    Vec::from_iter(view["findings"].as_array().unwrap().iter().map(status)).join(", ")
}

/// The worst status of each component.
fn by_component(view: &Value) -> BTreeMap<&str, &str> {
    let mut findings = Vec::from_iter(view["findings"].as_array().unwrap());
    findings.sort_by_key(|it| text(&it["status"]).parse::<flowsmith_protocol::method::Health>());
    findings.iter().map(|it| (text(&it["component"]), text(&it["status"]))).collect()
}

/// Every file of the world with its mode, and its content. SQLite's readers write to `-shm`.
fn snapshot(world: &World) -> String {
    world.sh("cd \"$ROOT\"; find . -printf '%p %m\\n' | sort; find . -type f ! -name '*-shm' -exec sha256sum {} + | sort")
}

fn program(world: &World, path: &str, script: &str) {
    world.write(path, &format!("#!/bin/sh\n{script}\n"));
    world.sh(&format!("chmod +x '{path}'"));
}
