//! Follows an agent's tool calls, and tells when a command that had failed passes.

use std::collections::VecDeque;

use flowsmith_protocol::{ToolCall, ToolKind, ToolStatus};

/// Failures that are remembered at once. The oldest is forgotten.
const MAX_OPEN: usize = 16;
/// Of the things done between a failure and its mending. The latest are kept.
const MAX_DEEDS: usize = 12;

/// These only look or prepare, and their failure is an answer or a slip.
#[rustfmt::skip]
const LOOKING: &[&str] = &[
    "[", "cat", "cd", "cmp", "command", "diff", "echo", "export", "fd", "file", "find", "grep", "head", "ls", "pgrep",
    "printf", "ps", "pwd", "rg", "sed", "sleep", "source", "stat", "tail", "test", "type", "wc", "which", ".",
];
const GIT_LOOKING: &[&str] = &["diff", "grep", "log", "rev-parse", "show", "status"];
/// These run the command that follows them.
#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "bash", "bundle", "env", "exec", "npx", "poetry", "python", "python3", "run", "sh", "sudo", "time", "timeout", "uv",
    "zsh",
];
/// With one of these a command passes without doing its work.
const IDLE_FLAGS: &[&str] =
    &["--help", "-h", "--version", "--list", "--no-run", "--dry-run", "--collect-only"];

#[derive(Clone, Debug, PartialEq)]
pub struct Mend {
    pub failed: String,
    /// What it printed when it first failed.
    pub output: String,
    /// The titles of the edits and commands in between.
    pub deeds: Vec<String>,
    pub passed: String,
}

/// The failures that wait to be mended, each with its aim.
#[derive(Debug, Default)]
pub struct Mending(VecDeque<(Vec<String>, Mend)>);

impl Mending {
    /// Takes each call once, when it has ended. A command that passes when it is merely tried again mends nothing.
    pub fn see(&mut self, call: &ToolCall) -> Option<Mend> {
        let command = call.input.trim();
        let mut aims = if call.kind == ToolKind::Shell { aims(command) } else { Vec::new() };
        if call.status == ToolStatus::Failed {
            let aim = aims.pop().filter(|aim| self.0.iter().all(|(open, _)| open != aim))?;
            let (failed, output) = (command.into(), call.output.clone());
            self.0.drain(..self.0.len().saturating_sub(MAX_OPEN - 1));
            self.0.push_back((
                aim,
                Mend { failed, output, deeds: Vec::new(), passed: String::new() },
            ));
            return None;
        }
        if call.status != ToolStatus::Done {
            return None;
        }
        let mended = self.0.iter().position(|(aim, _)| aims.contains(aim));
        let mended = mended.and_then(|at| self.0.remove(at));
        let writes =
            call.kind == ToolKind::Shell && (command.contains(" > ") || command.contains(" -i"));
        if call.kind == ToolKind::Edit || writes || !aims.is_empty() {
            for (_, Mend { deeds, .. }) in &mut self.0 {
                deeds.retain(|deed| *deed != call.title);
                deeds.drain(..deeds.len().saturating_sub(MAX_DEEDS - 1));
                deeds.push(call.title.clone());
            }
        }
        let (_, mend) = mended?;
        (!mend.deeds.is_empty() || mend.failed != command)
            .then(|| Mend { passed: command.into(), ..mend })
    }
}

/// What each part of `a && b` sets out to do: its words without variables, runners and flags. A pipe
/// or an `||` stays among them, as it can hide a failure.
fn aims(command: &str) -> Vec<Vec<String>> {
    let aim = |part: &str| {
        let words = part.split_whitespace().map(|word| word.trim_matches(['\'', '"', '(', ')']));
        if words.clone().any(|word| IDLE_FLAGS.contains(&word)) {
            return None;
        }
        let name = |word: &str| word.rsplit('/').next().unwrap_or(word).to_owned();
        let leads = |word: &&str| {
            word.contains('=')
                || word.starts_with(|c: char| c.is_ascii_digit())
                || RUNNERS.contains(&&*name(word))
        };
        let plain =
            words.filter(|word| !word.is_empty() && !word.starts_with('-') && *word != "2>&1");
        let mut words = plain.skip_while(leads);
        let aim: Vec<_> = [name(words.next()?)].into_iter().chain(words.map(Into::into)).collect();
        let asks_git = aim[0] == "git" && aim.get(1).is_some_and(|it| GIT_LOOKING.contains(&&**it));
        (!asks_git && !LOOKING.contains(&&*aim[0])).then_some(aim)
    };
    command.split("&&").filter_map(aim).collect()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// A line is a command, with `!` if it fails, or `edit FILE`.
    fn mends(lines: &[&str]) -> Vec<Mend> {
        let mut mending = Mending::default();
        let see = |(number, line): (usize, &&str)| {
            let input = line.trim_start_matches('!');
            mending.see(&ToolCall {
                id: number.to_string(),
                kind: if line.starts_with("edit ") { ToolKind::Edit } else { ToolKind::Shell },
                title: input.into(),
                status: if line.starts_with('!') { ToolStatus::Failed } else { ToolStatus::Done },
                input: input.into(),
                output: format!("output {number}"),
                paths: Vec::new(),
                parent: None,
            })
        };
        lines.iter().enumerate().filter_map(see).collect()
    }

    #[test]
    fn a_failure_is_mended_by_an_edit_a_command_or_another_way_to_run_it() {
        let cases: &[&[&str]] = &[
            &["!cargo test", "edit a.rs", "cargo test"],
            &["!npm test", "TZ=UTC npm test"],
            &["!npm install", "npm install --legacy-peer-deps"],
            &["!pytest tests/a.py", "uv run pytest -q tests/a.py 2>&1"],
            &["!pytest", ".venv/bin/python -m pytest"],
            &["!make", "cd 项目 && make"],
            &["!npm test", "npm ci && npm test"],
            &["!go test ./...", "docker compose up -d", "go test ./..."],
            &["!sh test.sh", "sed -i s/a/b/ a.txt", "sh test.sh"],
            &["!/bin/bash -lc 'cargo build'", "/bin/bash -lc 'CC=clang cargo build'"],
        ];
        cases.iter().for_each(|lines| assert_eq!(mends(lines).len(), 1, "{lines:?}"));
    }

    #[test]
    fn looking_retrying_and_passing_something_else_mend_nothing() {
        let cases: &[&[&str]] = &[
            &["cargo test", "edit a.rs", "cargo test"],
            &["!cargo test", "edit a.rs", "!cargo test"],
            &["!cargo test", "cat a.rs", "cargo test"],
            &["!cargo test", "edit a.rs", "cargo build"],
            &["!cargo test", "cargo test one_case"],
            &["!cargo test", "cargo test --no-run"],
            &["!cargo test", "cargo test 2>&1 | tail -5"],
            &["!cargo test", "cargo test || true"],
            &["!cargo test", "cargo test > log || true"],
            &["!grep -r paging src", "edit a.rs", "grep -r paging src"],
            &["!cd web && ls dist", "npm run build", "cd web && ls dist"],
            &["!git diff --quiet", "git stash", "git diff --quiet"],
            &["!edit a.rs", "edit b.rs", "edit a.rs"],
        ];
        cases.iter().for_each(|lines| assert_eq!(mends(lines), [], "{lines:?}"));
    }

    #[test]
    fn a_mend_has_the_first_failure_and_what_was_done_and_comes_once() {
        let lines = ["!make", "edit a", "ls", "!make", "edit b", "edit a", "make -j1", "make"];
        let (failed, output, passed) = ("make".into(), "output 0".into(), "make -j1".into());
        let deeds = vec!["edit b".into(), "edit a".into()];
        assert_eq!(mends(&lines), [Mend { failed, output, deeds, passed }]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_commands_give_no_more_mends_than_failures(
            lines in prop::collection::vec("!?(make|edit |[ab世/=&'>|\\- ]{0,8})[a-e]?", 0..80),
        ) {
            let lines: Vec<_> = lines.iter().map(String::as_str).collect();
            let found = mends(&lines);
            prop_assert!(found.len() <= lines.iter().filter(|it| it.starts_with('!')).count());
            prop_assert!(found.iter().all(|mend| mend.deeds.len() <= MAX_DEEDS));
        }
    }
}
