//! Shell scripts that stand in for Claude Code, to misbehave in ways that the real one rarely does.

use std::{collections::BTreeMap, fs, sync::Arc};

use flowsmith_agents::Spec;
use flowsmith_driver::Turn;
use tempfile::TempDir;

use crate::caller;

/// `hello` also starts a descendant that leaves the session and ignores TERM, and records both ids.
/// `prompted` reads up to and including the first prompt.
const PRELUDE: &str = r#"
prompted() {
  while read -r line; do case $line in *'"role":"user"'*) printf '%s\n' "$line"; return;; esac; done
}
hello() {
  (trap '' TERM; exec setsid sleep 600) &
  echo $$ $! >> pids
  echo '{"type":"system","subtype":"init","session_id":"native-1"}'
}
delta() {
  printf '{"type":"stream_event","event":{"delta":{"type":"text_delta","text":"%s"}}}' "$1"
}
say() { delta "$1"; echo; }
ask() {
  echo '{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Bash"}}'
}
finish() { echo '{"type":"result","subtype":"success"}'; }
"#;

pub struct Fake {
    pub folder: TempDir,
    pub spec: Spec,
}

impl Fake {
    pub fn new(script: &str) -> Self {
        let mut spec = Spec::find("claude").unwrap();
        spec.program = "/bin/sh".into();
        spec.args = vec!["-c".into(), format!("{PRELUDE}{script}").into(), "fake".into()];
        Self { folder: TempDir::new().unwrap(), spec }
    }

    pub fn turn(&self) -> Turn {
        let env = BTreeMap::from([
            ("PATH".into(), "/usr/bin:/bin".into()),
            ("HOME".into(), self.folder.path().into()),
        ]);
        caller::turn(self.spec.clone(), self.folder.path(), Arc::new(env), "the prompt")
    }

    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    /// For each process that was started, whether it or its descendant is still there.
    pub fn alive(&self) -> Vec<bool> {
        let is_alive = |pid| {
            fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
        };
        self.file("pids").lines().map(|pids| pids.split(' ').any(is_alive)).collect()
    }
}
