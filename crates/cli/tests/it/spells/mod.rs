//! Spells through the real binary. The spell crate's own tests cover what each is lowered to.

mod checks;
mod flow;
mod github;
mod grimoire;
mod mail;
mod shipped;
mod steps;
mod tools;

use flowsmith_testkit::world::Said;

use crate::*;

/// Casts the spell without a terminal, from a file outside the repository.
fn cast(world: &World, spell: &str, flags: &str) -> Said {
    world.write("../spell.yaml", spell);
    world.run(&format!("flowsmith spell cast -f ../spell.yaml {flags}"))
}

/// What the spell's commands have written to `out`, which is then removed.
fn out(world: &World) -> String {
    world.sh("cat out; rm out")
}
