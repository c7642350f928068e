//! The real binary, git and SQLite, with a scripted agent unless a test says otherwise.

mod appearance;
mod authority;
mod bad_input;
mod bots;
mod chat;
mod cockpit;
mod continuing;
mod credentials;
mod desk;
mod evidence;
mod flows;
mod forks;
mod full_disk;
mod github;
mod grants;
mod guard;
mod health;
mod history;
mod hooks;
mod inventory;
mod issues;
mod keeping;
mod knowledge;
mod landing;
mod learnings;
mod learnings_on_branches;
mod leaving;
mod library;
mod main_job;
mod manual;
mod mcp;
mod memory_commands;
mod overview;
mod permits;
mod pet;
mod prompt;
mod proposals;
mod pty;
mod pull_requests;
mod real;
mod recall;
mod record;
mod recovery;
mod reflection;
mod remote;
mod review;
mod routing;
mod sandbox;
mod schedules;
mod search;
mod serving;
mod sharing;
mod spells;
mod stages;
mod stored;
mod terminal;
mod together;
mod tools;
mod turns;
mod vendors;
mod wiring;
mod workflows;
mod workspace_commands;
mod workspaces;
mod worktrees;

use flowsmith_testkit::world::World;
use serde_json::{Value, json};

const BINARY: &str = env!("CARGO_BIN_EXE_flowsmith");

fn world() -> World {
    World::new(BINARY)
}

/// The project's check wants what the default agent writes.
fn checked_world() -> World {
    let world = world();
    world.config("checks: [grep -q new a.txt]");
    world
}

/// The run `r1` waits at the gate `g1` with `a.txt` changed.
fn at_the_gate(world: World) -> World {
    world.run("flowsmith run 'change a'").exits(3);
    world
}

/// An agent that runs `script` in every turn.
fn doing(script: &str) -> Value {
    json!([{"do": [{"shell": script}, {"say": "Done."}]}])
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

fn step<'a>(run: &'a Value, id: &str) -> &'a Value {
    run["steps"].as_array().unwrap().iter().find(|step| step["id"] == id).unwrap()
}
