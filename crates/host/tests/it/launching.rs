use std::time::Duration;

use flowsmith_host::{Error, Exit, Host, Launch, spawn_detached};
use tempfile::TempDir;

use crate::{env, sh};

fn host() -> Host {
    Host::new("host-tests")
}

#[tokio::test]
async fn arguments_and_variables_arrive_as_they_are_and_nothing_is_inherited() {
    let text = "a b; $(it's) \"项目\"\n";
    let print = Launch::new("printf", "/", env(&[])).args(["%s", text]);
    assert_eq!(host().output(print, &[], 100).await.unwrap().stdout, text.as_bytes());
    let list = Launch::new("env", "/", env(&[("A", "shared".as_ref())]))
        .var("A", "first")
        .var("A", "last");
    let list = String::from_utf8(host().output(list, &[], 1000).await.unwrap().stdout).unwrap();
    let lines: Vec<&str> = list.lines().collect();
    assert!(
        matches!(lines[..], ["A=last", owner, "PATH=/usr/bin:/bin"] if owner.starts_with("FLOWSMITH_OWNER=host-tests:")),
        "{list}"
    );
}

#[tokio::test]
async fn large_input_and_output_pass_and_only_the_end_of_the_errors_is_kept() {
    let input = vec![b'x'; 1 << 20];
    let launch = Launch::shell("seq 100000 >&2; cat; exit 3", "/", env(&[]));
    let output = host().output(launch, &input, input.len()).await.unwrap();
    assert!(output.stdout == input && output.stderr.ends_with(b"\n100000\n"));
    assert_eq!((output.exit, output.stderr.len()), (Exit::Code(3), 64 * 1024));
    let deaf = host().output(Launch::new("true", "/", env(&[])), &input, 0).await.unwrap();
    assert!(deaf.exit.success());
}

#[tokio::test]
async fn input_is_closed_unless_asked_for_and_endless_output_is_cut_off() {
    assert!(host().output(Launch::new("cat", "/", env(&[])), &[], 0).await.unwrap().exit.success());
    let endless = host().output(Launch::new("yes", "/", env(&[])), &[], 1000).await;
    assert!(matches!(endless, Err(Error::TooMuchOutput { limit: 1000, .. })));
}

#[tokio::test]
async fn a_signal_is_not_success() {
    let exit = host().spawn(Launch::shell("kill -PIPE $$", "/", env(&[]))).unwrap().wait().await;
    assert_eq!((exit, exit.code(), exit.success()), (Exit::Signal(13), 141, false));
}

#[tokio::test]
async fn tells_apart_why_a_program_did_not_start() {
    let folder = TempDir::new().unwrap();
    sh(folder.path(), "echo '#!/no/such/interpreter' > orphan; chmod +x orphan").await;
    let error = |launch| host().spawn(launch).unwrap_err();
    let here = |program| Launch::new(program, folder.path(), env(&[]));
    assert!(matches!(error(here("no-such-program")), Error::NotFound { .. }));
    assert!(matches!(error(here("./orphan")), Error::NoInterpreter { .. }));
    assert!(matches!(error(here("true").arg("x".repeat(8 << 20))), Error::TooLarge { .. }));
    assert!(matches!(error(here("true").arg("a\0b")), Error::Spawn { .. }));
    let homeless = Launch::new("true", folder.path().join("gone"), env(&[]));
    assert!(matches!(error(homeless), Error::MissingCwd { .. }));
}

#[tokio::test]
async fn a_detached_process_appends_to_its_log() {
    let folder = TempDir::new().unwrap();
    sh(folder.path(), "echo earlier > log").await;
    let launch = Launch::shell("cat; echo out; echo error >&2; exit 4", folder.path(), env(&[]));
    let mut detached = spawn_detached(&launch, &folder.path().join("log")).unwrap();
    while detached.exited().is_none() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    assert_eq!(detached.exited(), Some(Exit::Code(4)));
    assert_eq!(sh(folder.path(), "cat log").await, "earlier\nout\nerror\n");
}
