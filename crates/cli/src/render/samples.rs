//! Views for tests, as the daemon sends them.

use flowsmith_protocol::{GateView, RunView};
use serde_json::{from_value, json};

/// A run that waits for approval of work that fails its check.
pub fn run() -> RunView {
    let test = json!({"path": "tests/old.rs", "kind": "deleted", "added": 0, "removed": 9});
    from_value(json!({
        "id": "r3", "seq": 9, "workflow": "default", "task": "add paging", "workspace": "w1",
        "status": "waiting", "verification": "failed", "work": "open", "confinement": "confined", "warnings": [".env is missing"],
        "steps": [
            {"id": "build", "status": "done", "attempts": 1, "kind": "group", "depth": 0, "title": ""},
            {"id": "code", "status": "done", "attempts": 2, "kind": "agent", "depth": 1, "lane": "api",
             "title": "claude", "log": "s1/2", "started_at": 1000, "ended_at": 63_000},
            {"id": "test", "status": "failed", "attempts": 2, "kind": "check", "depth": 1, "lane": "api",
             "title": "cargo test", "error": "exit code 101", "started_at": 63_000, "ended_at": 64_500},
            {"id": "review", "status": "waiting", "attempts": 1, "kind": "gate", "depth": 0, "title": ""},
            {"id": "land", "status": "pending", "attempts": 0, "kind": "action", "depth": 0, "title": "git.merge"},
        ],
        "gates": [{"id": "g4", "kind": "approval", "run": "r3", "step": "review", "title": "Merge this work?",
                   "detail": "", "choices": [], "actions": ["approve-anyway", "send-back"], "digest": "abc"}],
        "worktrees": [{"project": "api", "path": "/w/api", "branch": "flowsmith/r3", "present": true}],
        "projects": [{
            "name": "api", "repo": "/api", "base": "main",
            "changes": {"file_count": 4, "added": 12, "removed": 10, "tests": [test], "left_out": ["out.log"],
                "files": [{"path": "new\n\u{1b}[2J.rs", "kind": "renamed", "from": "old.rs", "added": 12, "removed": 1},
                          {"path": "logo.png", "kind": "added"}, test]},
            "evidence": [
                {"command": "cargo fmt --check", "status": "passed", "duration_ms": 200},
                {"command": "cargo test", "status": "failed", "exit_code": 101, "duration_ms": 1500,
                 "output": "\u{1b}[31mpage_one failed\u{1b}[0m\r\n", "fails_on_base": true}],
        }],
        "turns": 2, "usage": {"input_tokens": 1200, "output_tokens": 300, "usd": 0.25},
        "actions": ["abort", "discard"], "started_at": 0,
    }))
    .unwrap()
}

pub fn permission() -> GateView {
    from_value(json!({
        "id": "g5", "kind": "permission", "session": "s1", "title": "Run `make`", "detail": "make\nmake install",
        "choices": [{"id": "allow", "label": "Allow once"}, {"id": "deny", "label": "Deny"}],
        "actions": ["approve", "send-back", "answer"],
    }))
    .unwrap()
}
