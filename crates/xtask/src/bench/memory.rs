//! The program's size, and its use of memory and the processor as the kernel counts them.

use std::{fs, io, process::Stdio, thread, time::Duration};

use anyhow::{Context, Result, ensure};
use flowsmith_testkit::{real::Rig, world::World};
use serde_json::json;

use super::{binary, report};

const IDLE: Duration = Duration::from_secs(30);
const DELTA_BYTES: usize = 100;

/// A number from a `status` file of `/proc`.
fn field(folder: &str, name: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("{folder}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    Ok(line.and_then(|rest| rest.split_whitespace().next()).context("no such field")?.parse()?)
}

pub fn megabytes(pid: u64, name: &str) -> Result<f64> {
    Ok(field(&format!("/proc/{pid}"), name)? * 1024.0 / 1e6)
}

/// The milliseconds that the processes' threads have spent on a processor.
fn busy(pids: &[u64]) -> Result<f64> {
    let mut nanoseconds = 0.0;
    for pid in pids {
        for thread in fs::read_dir(format!("/proc/{pid}/task"))? {
            let stat = fs::read_to_string(thread?.path().join("schedstat"))?;
            nanoseconds += stat.split(' ').next().unwrap_or_default().parse::<f64>()?;
        }
    }
    Ok(nanoseconds / 1e6)
}

/// The processor milliseconds, in steps of ten, of a process and of the children that it has waited for. Unlike
/// [`busy`], it counts threads that have ended.
pub fn spent(pid: u64) -> Result<[f64; 2]> {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let fields = stat.rsplit_once(") ").context("no such field")?.1.split(' ');
    let ticks: Vec<f64> = fields.skip(11).take(4).map(str::parse).collect::<Result<_, _>>()?;
    Ok([0, 2].map(|user| (ticks[user] + ticks[user + 1]) * 10.0))
}

/// Against the pinned Node.js, which is likewise one file.
pub fn program(_: &Rig) -> Result<()> {
    let size = |file| fs::metadata(file).map(|it| it.len() as f64 / 1e6);
    report("The program file", size(binary())?, ("Node.js", size(which::which("node")?)?), "MB");
    Ok(())
}

/// After one run has merged, with another waiting at its gate.
pub fn idle(rig: &Rig) -> Result<()> {
    let world = World::in_rig(binary(), rig);
    world.run("flowsmith demo --yes; flowsmith demo").exits(3);
    let daemon = world.daemon().context("no daemon")?;
    let guard = field(&format!("/proc/{daemon}"), "PPid")? as u64;
    let mut node = world
        .command("env")
        .args(["node", "-e", "require('http').createServer().listen(0, '127.0.0.1')"])
        .spawn()?;
    let (ours, theirs) = ([daemon, guard], [u64::from(node.id())]);
    // Threads for blocking work leave after ten seconds.
    thread::sleep(Duration::from_secs(12));
    let before = (busy(&ours)?, busy(&theirs)?);
    thread::sleep(IDLE);
    let baseline = "an empty Node.js server";
    for (what, name) in [
        ("Idle daemon and its guard, resident", "VmRSS"),
        ("Of that, anonymous memory, and not pages of files", "RssAnon"),
    ] {
        let both = megabytes(daemon, name)? + megabytes(guard, name)?;
        report(what, both, (baseline, megabytes(theirs[0], name)?), "MB");
    }
    report(
        "Idle daemon and its guard, processor time in 30 s",
        busy(&ours)? - before.0,
        (baseline, busy(&theirs)? - before.1),
        "ms",
    );
    node.kill()?;
    node.wait()?;
    Ok(())
}

pub fn long_log(_: &Rig) -> Result<()> {
    let (long, short) = (stream_and_reopen(500_000_000)?, stream_and_reopen(50_000_000)?);
    for (what, (long, short)) in
        ["Streaming", "Reopening"].into_iter().zip(long.into_iter().zip(short))
    {
        report(
            &format!("{what} a 500 MB log, peak of daemon plus client"),
            long,
            ("a 50 MB log", short),
            "MB",
        );
    }
    Ok(())
}

/// An agent sends `bytes` in small deltas to one client that reads and one that never does.
fn stream_and_reopen(bytes: usize) -> Result<[f64; 2]> {
    let world = World::new(binary());
    let flood = json!({"flood": {"bytes": bytes, "chunk": DELTA_BYTES}});
    world.agent(json!([{"do": [{"ask": {"title": "begin", "then": [{"pause": 500}, flood]}}]}]));
    world.run("flowsmith chat go").exits(3);
    let mut deaf = world.connect_as_owner();
    deaf.send("session/watch", json!({"session": "s1"}));
    world.sh("flowsmith approve g1");
    for _ in 0..200 {
        deaf.send("log/read", json!({"log": "s1/1", "cursor": 1000, "wait": true}));
    }
    let streaming = peak(&world, &["wait", "s1"], bytes)?;
    world.sh("flowsmith daemon stop");
    Ok([streaming, peak(&world, &["logs", "s1"], bytes)?])
}

fn peak(world: &World, args: &[&str], bytes: usize) -> Result<f64> {
    let mut client = world
        .command("flowsmith")
        .args(args)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut output = client.stdout.take().context("no pipe")?;
    let reader = thread::spawn(move || io::copy(&mut output, &mut io::sink()));
    let mut client_peak = 0.0;
    // The kernel keeps the peak, and drops it when the process exits.
    while let Ok(peak) = megabytes(client.id().into(), "VmHWM") {
        client_peak = peak;
        thread::sleep(Duration::from_millis(5));
    }
    let printed = reader.join().ok().context("the reader failed")??;
    ensure!(
        client.wait()?.success() && printed >= bytes as u64,
        "{args:?} printed {printed} of {bytes} bytes"
    );
    Ok(client_peak + megabytes(world.daemon().context("no daemon")?, "VmHWM")?)
}
