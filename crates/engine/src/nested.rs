//! Finds the values that a command pastes into shell code, as in `sh -c "echo VALUE"`, and that would break out there.
//!
//! The guard follows a text through `sh -c`, `eval`, `trap` and the like. Given a probe in place of each value, it tells
//! which probes would run, and so how each value is quoted when it is read the second time.

use std::collections::BTreeSet;

use flowsmith_guard::{Around, judge_with};

/// What ends a value or starts a command: without quotes, in double quotes, and in single quotes.
const BARE: &str = ";&|<>$`\n'\"\\";
const DOUBLE: &str = "$`\"\\";
const SINGLE: &str = "'";

/// A character that a second shell would take for code. A value that stands where a program does is meant to be run.
pub(crate) fn live_character(script: &str, variables: &[(String, &str)]) -> Option<char> {
    let first_of = |set: &str, value: &str| value.chars().find(|c| set.contains(*c));
    variables.iter().find_map(|(_, value)| first_of(BARE, value))?;
    let programs = |probe: &str| -> BTreeSet<String> {
        let probes: Vec<_> = variables.iter().map(|(name, _)| probe.replace('@', name)).collect();
        let given = variables.iter().zip(&probes).map(|((name, _), it)| (name.clone(), &**it));
        let commands = judge_with(script, &Around::default(), given).commands;
        commands.into_iter().filter_map(|it| it.words.into_iter().next()).collect()
    };
    let (unquoted, quoted) = (programs("$(@)"), programs("'$(@)'"));
    let mut meant = None;
    variables.iter().find_map(|(name, value)| {
        let set = match (unquoted.contains(name), quoted.contains(name)) {
            (true, false) => BARE,
            (true, true) => DOUBLE,
            (false, true) => SINGLE,
            (false, false) => return None,
        };
        first_of(set, value).filter(|_| !meant.get_or_insert_with(|| programs("@")).contains(name))
    })
}
