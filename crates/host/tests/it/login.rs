use flowsmith_host::{Host, Launch, find_program, login_path};
use tempfile::TempDir;

use crate::{env, sh};

#[tokio::test]
async fn finds_a_cli_and_its_interpreter_that_only_the_interactive_rc_file_adds() {
    let folder = TempDir::new().unwrap();
    let home = folder.path().join("a b/项目 it's");
    std::fs::create_dir_all(&home).unwrap();
    let script = r#"mkdir cli nvm
        printf '#!/usr/bin/env fake-node\n' > cli/fake-agent
        printf '#!/bin/sh\necho ran\n' > nvm/fake-node
        chmod +x cli/* nvm/*
        echo '. ~/.bashrc' > .bash_profile
        echo 'case $- in *i*) ;; *) return;; esac
              printf "\033[32mWelcome\377, PATH=/wrong"; seq 50000 >&2; read answer
              PATH="$HOME/cli:$HOME/nvm:$PATH"' > .bashrc"#;
    sh(&home, script).await;
    let bash = find_program("bash", &env(&[])).unwrap();
    let minimal = env(&[("HOME", home.as_ref()), ("SHELL", bash.as_ref())]);
    assert_eq!(find_program("fake-agent", &minimal), None);

    let host = Host::new("host-tests");
    let full = env(&[("PATH", &login_path(&host, &minimal).await.unwrap())]);
    assert_eq!(find_program("fake-agent", &full).unwrap(), home.join("cli/fake-agent"));
    let output = host.output(Launch::new("fake-agent", "/", full), &[], 100).await.unwrap();
    assert_eq!(output.stdout, b"ran\n");
}

#[tokio::test]
async fn a_shell_that_is_missing_fails_or_hangs_gives_no_path() {
    let folder = TempDir::new().unwrap();
    let shells =
        r"printf '#!/bin/sh\nexit 1' > fails; printf '#!/bin/sh\nsleep 600' > hangs; chmod +x *";
    sh(folder.path(), shells).await;
    for shell in ["missing", "fails", "hangs"] {
        let env = env(&[("SHELL", folder.path().join(shell).as_ref())]);
        assert_eq!(login_path(&Host::new("host-tests"), &env).await, None, "{shell}");
    }
}
