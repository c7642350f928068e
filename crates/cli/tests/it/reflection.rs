//! Memory steps, what is noticed while agents work, and meditation.

mod meditating;
mod noticing;
pub mod steps;

use crate::*;

/// Only the prompt of a meditation has these words.
const MEDITATES: &str = "You are distilling lessons";

fn list(world: &World, command: &str) -> Vec<Value> {
    let said = world.run(&format!("flowsmith {command} --json")).exits(0);
    said.json().as_array().unwrap().clone()
}

fn queue(world: &World) -> Vec<Value> {
    list(world, "memory queue")
}

/// `KEY REACH` of each learning, seen from here or not.
fn reaches(world: &World) -> Vec<String> {
    let reach = |it: &Value| format!("{} {}", text(&it["key"]), text(&it["reach"]));
    let mut all: Vec<_> = list(world, "memory list --all").iter().map(reach).collect();
    all.sort();
    all
}

/// Sends each message in one new chat, and returns when the last has been answered.
fn chat(world: &World, messages: &[&str]) {
    let (mut rpc, mut session) = (world.connect_as_owner(), Value::Null);
    for message in messages {
        let command = format!("message {}", world.prompts().len());
        let params = json!({"command": command, "session": session, "folder": world.repo, "message": message});
        session = rpc.result("session/send", params)["id"].clone();
        world.run(&format!("flowsmith wait {}", text(&session))).exits(0);
    }
}
