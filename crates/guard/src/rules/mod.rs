//! What each program would destroy, given its arguments.

mod code;
mod devices;
mod files;
mod git;
mod places;
mod services;
mod sql;

pub(crate) use files::{delete, write};
pub(crate) use git::listing as git_listing;
pub(crate) use places::{Site, matches, resolve};

use crate::{Decision, options::among};

pub(crate) struct Finding {
    pub decision: Decision,
    pub reason: String,
}

/// `harm` completes "This would …".
fn finding(decision: Decision, harm: impl std::fmt::Display) -> Option<Finding> {
    Some(Finding { decision, reason: format!("This would {harm}.") })
}

pub(crate) fn deny(harm: impl std::fmt::Display) -> Option<Finding> {
    finding(Decision::Deny, harm)
}

pub(crate) fn ask(harm: impl std::fmt::Display) -> Option<Finding> {
    finding(Decision::Ask, harm)
}

pub(crate) fn foreign_code() -> Option<Finding> {
    ask("run code that is downloaded or decoded, which cannot be checked")
}

/// The first of the most severe.
fn worst(findings: impl IntoIterator<Item = Option<Finding>>) -> Option<Finding> {
    findings.into_iter().flatten().min_by_key(|finding| std::cmp::Reverse(finding.decision))
}

/// Text as one word of a script.
pub(crate) fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub(crate) struct Call<'a> {
    site: Site<'a>,
    program: &'a str,
    words: &'a [String],
    /// Its standard input, if it [reads code](reads_code).
    input: &'a str,
    /// Shell commands that it would run in turn.
    pub scripts: Vec<String>,
    /// The git branch that it switches to.
    pub branch: Option<String>,
}

impl<'a> Call<'a> {
    pub fn new(site: Site<'a>, program: &'a str, words: &'a [String], input: &'a str) -> Self {
        Self { site, program, words, input, scripts: Vec::new(), branch: None }
    }
}

pub(crate) fn reads_code(program: &str) -> bool {
    among(program, sql::CLIENTS)
        || program == "turso"
        || among(program, sql::KEY_STORES)
        || code::is_interpreter(program)
}

pub(crate) fn judge(call: &mut Call) -> Option<Finding> {
    match call.program {
        "rm" | "grm" | "unlink" | "rimraf" | "srm" => files::remove(call),
        "mv" => files::relocate(call),
        "rsync" => files::rsync(call),
        "chmod" | "chown" | "chgrp" => files::permissions(call),
        "cp" | "install" | "tee" | "truncate" | "shred" | "dd" | "gdd" | "dcfldd" => {
            files::overwrite(call)
        }
        "git" => git::judge(call),
        program if among(program, sql::CLIENTS) => sql::client(call),
        program if among(program, sql::KEY_STORES) => sql::key_store(call),
        program if code::is_interpreter(program) => {
            worst([code::judge(call), services::judge(call)])
        }
        _ => devices::judge(call).or_else(|| sql::hosted(call)).or_else(|| services::judge(call)),
    }
}
