//! What `it` holds for Unix, with the programs that every Windows has.
#![cfg(windows)]

use std::{fs, io::ErrorKind, path::Path, time::Duration};

use flowsmith_host::*;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

fn launch(program: &str, folder: &Path) -> Launch {
    // As the daemon gives it, with `\\?\` in front.
    Launch::new(program, folder.canonicalize().unwrap(), Env::new(own_variables().collect()))
}

fn with_batch(text: &str) -> (TempDir, Launch) {
    let folder = tempfile::Builder::new().prefix("a b 项目").tempdir().unwrap();
    fs::write(folder.path().join("tool.cmd"), format!("@echo off\n{text}\n").replace('\n', "\r\n"))
        .unwrap();
    let launch = launch("./tool", folder.path());
    (folder, launch)
}

#[tokio::test]
async fn a_batch_file_is_found_by_its_stem_and_gets_input_arguments_and_variables() {
    let (folder, launch) = with_batch("set /p line=\necho %line% %1 %WORD%\nexit 3");
    let launch = Launch { program: "tool".into(), ..launch }.var("Path", folder.path());
    let launch = launch.arg("a&b").var("word", "old").var("WORD", "new");
    let output = Host::new("test").output(launch.clone(), b"typed\r\n", 4096).await.unwrap();
    assert_eq!((output.exit, &*output.stdout), (Exit::Code(3), &b"typed \"a&b\" new\r\n"[..]));
    assert!(matches!(Host::new("test").spawn(launch.arg("%PATH%")), Err(Error::Spawn { .. })));
}

#[tokio::test]
async fn what_cannot_start_says_why() {
    let (folder, tool) = with_batch("");
    let why = |launch| Host::new("test").spawn(launch).unwrap_err();
    assert!(matches!(why(launch("no-such-program", folder.path())), Error::NotFound { .. }));
    assert!(matches!(
        why(Launch { cwd: folder.path().join("gone"), ..tool.clone() }),
        Error::MissingCwd { .. }
    ));
    assert!(matches!(why(tool.clone().arg("x".repeat(9000))), Error::TooLarge { .. }));
    let confined = Confined { sandbox: Sandbox::Landlock, fence: Fence::new(true) };
    assert!(matches!(why(tool.confined(Some(confined))), Error::System { .. }));
}

/// The orphan holds the pipe, so the end of the output shows that it is gone.
#[tokio::test]
async fn an_orphan_ends_when_its_root_exits_is_stopped_or_is_dropped() {
    for ending in ["exit", "stop", "drop"] {
        let (_folder, launch) =
            with_batch("start /b ping -n 3600 127.0.0.1\necho ready\nset /p line=");
        let mut process = Host::new("test").spawn(launch.with_stdin()).unwrap();
        let (root, mut input) = (process.id(), process.stdin.take().unwrap());
        let mut lines = BufReader::new(process.stdout.take().unwrap()).split(b'\n');
        while !lines.next_segment().await.unwrap().unwrap().ends_with(b"ready\r") {}
        assert!(is_running(root));
        match ending {
            "exit" => input.write_all(b"go\r\n").await.unwrap(),
            "stop" => assert_eq!(process.stop(Duration::MAX).await, Exit::Code(137)),
            _ => drop(process),
        }
        while lines.next_segment().await.unwrap().is_some() {}
    }
}

#[tokio::test]
async fn a_terminal_carries_both_ways_and_closes_after_its_program() {
    let (_folder, launch) = with_batch("set /p line=\necho got-%line%\nset /p line=");
    let (process, pty) = Host::new("test").spawn_on_terminal(launch, 80, 24).unwrap();
    pty.write(b"word\r").await.unwrap();
    let (mut seen, mut buffer) = (String::new(), [0; 4096]);
    while !seen.contains("got-word") {
        let count = pty.read(&mut buffer).await.unwrap();
        assert!(count > 0, "{seen:?}");
        seen += &String::from_utf8_lossy(&buffer[..count]);
    }
    process.stop(Duration::ZERO).await;
    while pty.read(&mut buffer).await.unwrap() > 0 {}
}

#[tokio::test]
async fn a_socket_serves_one_client_after_another_and_goes_stale() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("socket");
    assert_eq!(connect(&path).await.unwrap_err().kind(), ErrorKind::NotFound);
    let listener = listen(&path).unwrap();
    for byte in [1, 2] {
        let (client, server) = tokio::join!(connect(&path), listener.accept());
        let mut client = client.unwrap();
        client.write_u8(byte).await.unwrap();
        assert_eq!(server.unwrap().0.read_u8().await.unwrap(), byte);
    }
    assert_eq!(listener_pid(&path).await, Some(std::process::id()));
    fs::write(&path, format!(r"\\.\pipe\flowsmith-{}", "0".repeat(32))).unwrap();
    assert_eq!(connect(&path).await.unwrap_err().kind(), ErrorKind::ConnectionRefused);
}

#[test]
fn private_files_are_replaced_and_locks_have_one_holder() {
    let folder = TempDir::new().unwrap();
    let home = folder.path().join("home");
    let (token, lock) = (home.join("token"), home.join("lock"));
    create_private_dir(&home).unwrap();
    write_private(&token, "old").unwrap();
    write_private(&token, "new").unwrap();
    assert_eq!(fs::read_to_string(&token).unwrap(), "new");
    assert!(is_private(&home).unwrap() && is_private(&token).unwrap());
    assert!(can_write(&home).is_ok() && free_bytes(&token).unwrap() > 0);
    let first = Lock::try_acquire(&lock).unwrap().unwrap();
    assert!(Lock::try_acquire(&lock).unwrap().is_none());
    drop(first);
    assert!(Lock::try_acquire(&lock).unwrap().is_some());
}

#[test]
fn a_path_as_git_prints_it_equals_the_canonical_one() {
    let folder = TempDir::new().unwrap();
    let real = folder.path().canonicalize().unwrap();
    let printed = real.to_str().unwrap().trim_start_matches(r"\\?\").replace('\\', "/");
    assert_eq!(path_from_bytes(printed.as_bytes()), real);
    assert_eq!(real_path(&Path::new(&printed).join("a/../b")), real.join("b"));
}

#[test]
fn a_detached_process_appends_to_its_log() {
    let (folder, launch) = with_batch("echo later\nexit 4");
    let log = folder.path().join("log");
    fs::write(&log, "earlier ").unwrap();
    let mut detached = spawn_detached(&launch, &log).unwrap();
    while is_running(detached.id()) {
        std::thread::yield_now();
    }
    assert_eq!(detached.exited(), Some(Exit::Code(4)));
    assert_eq!(fs::read_to_string(&log).unwrap(), "earlier later\r\n");
}
