//! Nothing that a launch starts outlives it, and nothing else is harmed.
//!
//! What changes a whole process, or needs one to be killed, runs in a copy of this test program.
#![allow(
    clippy::disallowed_methods,
    reason = "a host would clean up what these tests must see left"
)]

use std::{
    fs,
    io::{BufRead, Write},
    process::{Child, Command, Stdio},
    time::Duration,
};

use flowsmith_host::{Exit, Host, Launch, Process, adopt_strays, guard, terminated};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::env;

/// Set for a copy: the marker of its host.
const COPY: &str = "ORPHAN_TEST_MARKER";
const GRACE: Duration = Duration::from_millis(50);

/// Descendants that each print their pid when they are in place.
const DEAF: &str = r#"sh -c 'trap "" TERM; echo $$; exec sleep 600' &"#;
const ESCAPED: &str = r#"(setsid sh -c 'trap "" TERM; echo $$; exec sleep 600' &);"#;
const UNMARKED: &str = r#"(env -i /bin/sh -c 'echo $$; exec /bin/sleep 600' &);"#;
const UNTRACEABLE: &str = r#"(setsid env -i /bin/sh -c 'echo $$; exec /bin/sleep 600' &);"#;
const TRACEABLE: &[&str] = &[DEAF, ESCAPED, UNMARKED];
const ALL: &[&str] = &[DEAF, ESCAPED, UNMARKED, UNTRACEABLE];

/// A process that this test started, known by pid and start time.
struct Member(i32, String);

impl Member {
    fn new(pid: &str) -> Self {
        let pid = pid.parse().unwrap();
        Self(pid, Self::started(pid).expect("it lives"))
    }

    fn started(pid: i32) -> Option<String> {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        (!matches!(fields[0], "Z" | "X")).then(|| fields[19].to_owned())
    }

    fn lives(&self) -> bool {
        Self::started(self.0).as_ref() == Some(&self.1)
    }

    fn signal(&self, signal: Signal) {
        if self.lives() {
            let _ = kill_process(Pid::from_raw(self.0).unwrap(), signal);
        }
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}

fn living(members: &[Member]) -> usize {
    members.iter().filter(|member| member.lives()).count()
}

/// A root that exits when its input ends, and these descendants.
async fn family(host: &Host, descendants: &[&str]) -> (Process, Vec<Member>) {
    let script = format!("{} echo $$; read line", descendants.join(" "));
    let mut process = host.spawn(Launch::shell(script, "/", env(&[])).with_stdin()).unwrap();
    let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
    let mut members = Vec::new();
    for _ in 0..=descendants.len() {
        members.push(Member::new(&lines.next_line().await.unwrap().unwrap()));
    }
    (process, members)
}

fn marker() -> String {
    format!("/a b/home:{}", uuid::Uuid::new_v4())
}

fn copy_arguments(test: &str) -> [String; 3] {
    [format!("orphans::{test}"), "--exact".into(), "--nocapture".into()]
}

fn copy(test: &str, marker: &str) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(copy_arguments(test)).env(COPY, marker).stdout(Stdio::piped()).spawn().unwrap()
}

/// Plays a daemon: starts a family, prints its own pid and theirs, and exits with 7 on TERM.
#[tokio::main(flavor = "current_thread")]
async fn daemon(marker: &str, descendants: &[&str]) {
    adopt_strays().unwrap();
    let stop = terminated().unwrap();
    let (_process, members) = family(&Host::new(marker), descendants).await;
    let pids: Vec<String> = members.iter().map(|member| member.0.to_string()).collect();
    let mut uncaptured = std::io::stdout();
    writeln!(uncaptured, "\npids {} {}", std::process::id(), pids.join(" ")).unwrap();
    stop.await;
    std::process::exit(7);
}

/// The daemon, and then its family.
fn announced(child: &mut Child) -> Vec<Member> {
    let mut lines =
        std::io::BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let pids = lines.find_map(|line| Some(line.strip_prefix("pids ")?.to_owned())).unwrap();
    pids.split(' ').map(Member::new).collect()
}

async fn every_ending_spares_the_neighbour(descendants: &[&str]) {
    let host = Host::new(marker());
    for ending in ["stop", "drop", "exit"] {
        let (neighbour, neighbours) = family(&host, TRACEABLE).await;
        let (mut process, members) = family(&host, TRACEABLE).await;
        match ending {
            "stop" => assert_eq!(process.stop(GRACE).await, Exit::Signal(15)),
            "drop" => drop(process),
            _ => {
                process.stdin = None;
                assert_eq!(process.wait().await, Exit::Code(1));
            }
        }
        assert_eq!((living(&members), living(&neighbours)), (0, neighbours.len()), "{ending}");
        // One that hides its origin could be any running launch's, so it ends with the last.
        let (last, hidden) = family(&host, descendants).await;
        drop((neighbour, last));
        assert_eq!((living(&neighbours), living(&hidden)), (0, 0));
    }
}

#[tokio::test]
async fn descendants_end_with_their_launch() {
    every_ending_spares_the_neighbour(TRACEABLE).await;
}

#[tokio::test]
async fn after_adoption_so_do_those_that_hide() {
    if std::env::var_os(COPY).is_some() {
        adopt_strays().unwrap();
        return every_ending_spares_the_neighbour(ALL).await;
    }
    let output = copy("after_adoption_so_do_those_that_hide", "").wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"));
}

#[tokio::test]
async fn a_root_that_ignores_term_is_killed_and_one_that_heeds_it_may_clean_up() {
    let host = Host::new(marker());
    let (deaf, _members) =
        family(&host, &["trap '' TERM; sh -c 'echo $$; exec sleep 600' &"]).await;
    assert_eq!(deaf.stop(GRACE).await, Exit::Signal(9));
    let (tidy, _members) =
        family(&host, &["sh -c 'echo $$; exec sleep 600' & trap 'exit 5' TERM;"]).await;
    assert_eq!(tidy.stop(Duration::from_secs(600)).await, Exit::Code(5));
}

#[tokio::test]
async fn stopping_a_host_spares_another() {
    let (host, other) = (Host::new(marker()), Host::new(marker()));
    let (_first, first) = family(&host, TRACEABLE).await;
    let (_second, second) = family(&host, TRACEABLE).await;
    let (_bystander, bystanders) = family(&other, TRACEABLE).await;
    host.stop_all(GRACE).await;
    assert_eq!((living(&first), living(&second), living(&bystanders)), (0, 0, bystanders.len()));
}

#[test]
fn the_guard_cleans_up_however_the_daemon_ends() {
    const TEST: &str = "the_guard_cleans_up_however_the_daemon_ends";
    match std::env::var(COPY).as_deref() {
        Ok("guard") => {
            let program = std::env::current_exe().unwrap().into_os_string();
            let start = [format!("{COPY}={}", marker()).into(), program];
            let arguments = start.into_iter().chain(copy_arguments(TEST).map(Into::into));
            std::process::exit(guard("env", arguments).unwrap());
        }
        Ok(marker) => return daemon(marker, ALL),
        Err(_) => {}
    }
    let mut bystander = Command::new("sleep").arg("600").spawn().unwrap();
    let standing = Member::new(&bystander.id().to_string());
    for (is_killed, code) in [(true, 137), (false, 7)] {
        let mut guardian = copy(TEST, "guard");
        let members = announced(&mut guardian);
        let parent = Member::new(&guardian.id().to_string());
        if is_killed {
            members[0].signal(Signal::KILL)
        } else {
            parent.signal(Signal::TERM)
        }
        assert_eq!(guardian.wait().unwrap().code(), Some(code));
        assert_eq!((living(&members), standing.lives()), (0, true));
    }
    drop(standing);
    bystander.wait().unwrap();
}

#[test]
fn the_next_start_sweeps_up_after_a_kill() {
    const TEST: &str = "the_next_start_sweeps_up_after_a_kill";
    if let Ok(marker) = std::env::var(COPY) {
        return daemon(&marker, TRACEABLE);
    }
    let ours = marker();
    let [left, bystanders] = [ours.clone(), format!("{ours}:2")].map(|marker| {
        let mut daemon = copy(TEST, &marker);
        let members = announced(&mut daemon);
        daemon.kill().unwrap();
        daemon.wait().unwrap();
        members
    });
    assert!(living(&left) >= TRACEABLE.len());
    Host::new(ours).sweep();
    assert_eq!(living(&left), 0);
    assert!(living(&bystanders) >= TRACEABLE.len());
}
