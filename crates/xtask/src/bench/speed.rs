//! Times are medians. The sides take turns, so that a slow moment hits both.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use flowsmith_testkit::{model::Step, real::Rig, world::World};
use serde_json::{Value, json};

use super::{binary, report};

const WARM_UPS: usize = 3;
const SAMPLES: usize = 21;

pub fn medians<const N: usize>(mut sides: [&mut dyn FnMut() -> Result<()>; N]) -> Result<[f64; N]> {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..WARM_UPS + SAMPLES {
        for (side, times) in sides.iter_mut().zip(&mut times) {
            let start = Instant::now();
            side()?;
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    Ok(times.map(|mut times| {
        times[WARM_UPS..].sort_by(f64::total_cmp);
        times[WARM_UPS + SAMPLES / 2]
    }))
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

pub fn succeed(command: &mut Command) -> Result<()> {
    output(command).map(drop)
}

/// A whole `flowsmith chat` process, against a message written to a Claude Code that is already running.
pub fn warm_turn(rig: &Rig) -> Result<()> {
    let world = World::in_rig(binary(), rig);
    rig.model.on("ping", [Step::say("pong")]);
    let flags = "-p --verbose --input-format stream-json --output-format stream-json --include-partial-messages";
    let mut bare = world
        .command("env")
        .arg("claude")
        .args(flags.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut input, output) = bare.stdin.take().zip(bare.stdout.take()).context("no pipes")?;
    let mut lines = BufReader::new(output).lines();
    let mut bare_turn = || {
        writeln!(
            input,
            "{}",
            json!({"type": "user", "message": {"role": "user", "content": "ping"}})
        )?;
        loop {
            let event: Value = serde_json::from_str(&lines.next().context("Claude Code ended")??)?;
            if event["type"] == "result" {
                ensure!(event["result"] == "pong", "{event}");
                return Ok(());
            }
        }
    };
    bare_turn()?;
    succeed(world.command("flowsmith").args(["chat", "ping", "--agent", "claude"]))?;
    let mut our_turn =
        || succeed(world.command("flowsmith").args(["chat", "ping", "--session", "s1"]));
    let [ours, theirs] = medians([&mut our_turn, &mut bare_turn])?;
    report("A warm turn of Claude Code", ours, ("the bare CLI", theirs), "ms");
    bare.kill()?;
    bare.wait()?;

    // An agent that answers at once leaves only our own share.
    let world = World::new(binary());
    world.agent(json!([{"do": [{"say": "pong"}]}]));
    world.sh("flowsmith chat ping");
    let [ours, theirs] = medians([
        &mut || succeed(world.command("flowsmith").args(["chat", "ping", "--session", "s1"])),
        &mut || succeed(world.command("flowsmith").arg("--version")),
    ])?;
    report(
        "A warm turn of an agent that answers at once",
        ours,
        ("`flowsmith --version`", theirs),
        "ms",
    );
    Ok(())
}

/// A whole `flowsmith run` process with a running daemon.
pub fn steps(_: &Rig) -> Result<()> {
    let world = World::new(binary());
    let steps: String =
        (1..=100).map(|n| format!("  - {{ id: s{n}, run: touch {n}.txt }}\n")).collect();
    world.workflow(&format!("isolation: none\nsteps:\n{steps}"));
    let sandbox = sandbox_of_a_step(&world)?;
    // `"$@"` is the sandbox.
    let shell =
        |script: &str| succeed(world.command("sh").args(["-ec", script, "sh"]).args(&sandbox));
    let [ours, each, whole] = medians([
        &mut || succeed(world.command("flowsmith").args(["run", "-w", "flow"])),
        &mut || shell(r#"for n in $(seq 100); do "$@" touch $n.txt; done"#),
        &mut || shell(r#""$@" sh -ec 'for n in $(seq 100); do touch $n.txt; done'"#),
    ])?;
    report(
        "100 in-place steps of `touch`",
        ours,
        ("a shell loop with each command in the same sandbox", each),
        "ms",
    );
    report(
        "100 in-place steps of `touch`",
        ours,
        ("a shell loop that is inside one such sandbox", whole),
        "ms",
    );

    world.settings("sandbox: {use: off}");
    let [ours, bare] = medians([
        &mut || succeed(world.command("flowsmith").args(["run", "-w", "flow"])),
        &mut || shell("for n in $(seq 100); do touch $n.txt; done"),
    ])?;
    report("The same steps with no sandbox", ours, ("a shell loop", bare), "ms");
    Ok(())
}

/// The command line that confines a step, as a stand-in for `bwrap` records it.
fn sandbox_of_a_step(world: &World) -> Result<Vec<String>> {
    world.write(
        "../bin/bwrap",
        "#!/bin/sh\nprintf '%s\\0' \"$@\" > \"$ROOT/arguments\"\nexec /usr/bin/bwrap \"$@\"\n",
    );
    world
        .sh("chmod +x ../bin/bwrap; flowsmith run -w flow; flowsmith daemon stop; rm ../bin/bwrap");
    let recorded = std::fs::read_to_string(world.root.join("arguments"))?;
    let arguments = recorded.split('\0').take_while(|word| *word != "--");
    Ok(["/usr/bin/bwrap"].into_iter().chain(arguments).chain(["--"]).map(String::from).collect())
}
