//! The repositories, their check and the agent. Both mostly wait, so the soak needs little of the processor.

use std::path::Path;

use flowsmith_testkit::world::World;
use serde_json::json;

pub const REPOS: [&str; 4] = ["api", "web", "cli", "docs"];

/// Gains a line `JOB REPO TEXT` after each edit. It is outside all that Flowsmith keeps.
pub const LEDGER: &str = "written";

/// The argument of the check's `sleep`, by which a check is known.
pub const CHECK_SECONDS: &str = "1.5";

/// Adds a line that no other edit has to `edits/JOB`. A turn that plays again adds another, and so cannot hide the loss
/// of the first.
const EDIT: &str = r#"set -e
job=$(git branch --show-current); job=${job#*-}; read -r line < /proc/sys/kernel/random/uuid
mkdir -p edits; echo "$line" >> "edits/$job"; echo "$job ${PWD##*/} $line" >> "$ROOT/written""#;

/// Outlasts any soak, unless Flowsmith ends it.
const STRAGGLER: &str = "setsid sleep 999999 > /dev/null 2>&1 &";

pub fn world(binary: &Path) -> World {
    let world = World::new(binary);
    world.config(&format!("checks: ['{STRAGGLER} sleep {CHECK_SECONDS} && test -f a.txt']"));
    for repo in &REPOS[1..] {
        world.sh(&format!("git clone -q . ../{repo}; git -C ../{repo} remote remove origin"));
    }
    let [edit, straggler] = [EDIT, STRAGGLER].map(|script| json!({"shell": script}));
    let words = json!({"flood": {"bytes": 8000, "chunk": 400}});
    let done = json!({"say": "Done."});
    world.agent(json!([
        // Short, or no run would get as far as landing between two kills of the daemon.
        {"when": "cut short by a restart", "do": [{"pause": 2000}, edit, done]},
        {"do": [edit, straggler, {"pause": 20_000}, words, edit, {"pause": 15_000}, done]},
    ]));
    world
}
