//! Tells what MoFlo and Claude Flow have put into a project from what is the person's own.

use std::{collections::BTreeSet, ops::Range, path::Path};

use crate::{
    Edited, claude,
    draft::read_if_there,
    hooks, json,
    text::{Markers, prose},
};

pub const MOFLO: &str = "MoFlo";
const CLAUDE_FLOW: &str = "Claude Flow";
pub const MOFLO_SETTINGS: [&str; 3] = ["moflo.yaml", "moflo.yml", "moflo.config.json"];

const PROGRAMS: [(&str, &str); 5] = [
    ("moflo", MOFLO),
    ("flo", MOFLO),
    ("claude-flow", CLAUDE_FLOW),
    ("@claude-flow/cli", CLAUDE_FLOW),
    ("ruflo", CLAUDE_FLOW),
];
const SUBCOMMANDS: [&str; 7] = ["hooks", "gate", "memory", "daemon", "session", "swarm", "neural"];

/// What they copy into `.claude`, without the extension. Such a name is theirs only in a project that has them.
const SCRIPTS: &str = "helpers/gate helpers/gate-hook helpers/hook-handler helpers/prompt-hook \
    helpers/subagent-start helpers/auto-memory-hook helpers/statusline statusline statusline-command \
    scripts/session-start-launcher scripts/hooks scripts/session-continuity scripts/meditate-capture";

/// What their commands use around their own program. None of these does anything by itself.
const PLUMBING: &str = "cat jq tr cut head grep echo printf read true false : [ [[ test exit cd pwd which \
    command export set dirname";
/// These run what an argument names.
const RUNNERS: [&str; 8] = ["node", "bun", "npm", "pnpm", "yarn", "sh", "bash", "zsh"];

const SECTIONS: [&str; 4] = ["MOFLO:INJECTED", "MOFLO:AGENTS", "MOFLO", "MOFLO:SUBAGENT-PROTOCOL"];
/// Claude Flow writes the whole of CLAUDE.md, with no markers, under one of these.
const TITLES: [&str; 3] = ["Claude Flow", "RuFlo", "SPARC Development Environment"];

/// Those that have been set up in a project.
#[derive(Default)]
pub(crate) struct Rivals(pub(crate) Vec<&'static str>);

impl Rivals {
    /// `replaced` names those that an earlier wiring found.
    pub(crate) fn find(root: &Path, replaced: &BTreeSet<String>) -> Self {
        let has = |name: &str| root.join(name).exists();
        let read = |name: &str| read_if_there(&root.join(name));
        let mut found = Vec::from_iter(replaced.iter().map(String::as_str));
        let is_marked =
            ["CLAUDE.md", "AGENTS.md"].iter().any(|it| read(it).contains("<!-- MOFLO:"));
        found.extend(
            (is_marked || has(".moflo") || MOFLO_SETTINGS.into_iter().any(has)).then_some(MOFLO),
        );
        let servers = json::value(&read(".mcp.json"));
        let names = servers["mcpServers"].as_object().into_iter().flat_map(|all| all.keys());
        found.extend(names.filter(|name| is_rival_server(name)).filter_map(|name| tool_of(name)));
        let settings = [claude::SETTINGS, claude::LOCAL_SETTINGS].map(|it| json::value(&read(it)));
        found.extend(settings.iter().flat_map(hooks::all).filter_map(|it| called(it.command())));
        // MoFlo began as a fork, and leaves these too.
        let is_left = has(".claude-flow")
            || has("claude-flow.config.json")
            || settings[0]["claudeFlow"].is_object();
        found.extend((found.is_empty() && is_left).then_some(CLAUDE_FLOW));
        Self([MOFLO, CLAUDE_FLOW].into_iter().filter(|name| found.contains(name)).collect())
    }

    pub(crate) fn is_any(&self) -> bool {
        !self.0.is_empty()
    }

    pub(crate) fn name(&self) -> &'static str {
        self.0.first().unwrap_or(&CLAUDE_FLOW)
    }

    /// Whether a hook's or a status line's command is theirs alone.
    pub(crate) fn runs(&self, command: &str) -> bool {
        self.are_in(command) && !does_more(command)
    }

    /// Whether a command runs both them and something of the person's.
    pub(crate) fn shares(&self, command: &str) -> bool {
        self.are_in(command) && does_more(command)
    }

    fn are_in(&self, command: &str) -> bool {
        self.is_any() && (called(command).is_some() || is_script(command))
    }
}

/// Whether a command of theirs runs another program too, or writes a file. One that cannot be followed may.
fn does_more(command: &str) -> bool {
    // The guard gives a program without its folder, and may drop a package's version.
    fn base(word: &str) -> &str {
        word.rsplit('/').next().and_then(|name| name.split('@').next()).unwrap_or(word)
    }
    let is_named = |it: &&str| tool_of(it).is_some() || is_script(it) || called(it).is_some();
    let names: Vec<_> = words(command).filter(is_named).map(base).collect();
    let is_theirs = |text: &String| words(text).any(|word| names.contains(&base(word)));
    let is_other = |all: &[String]| match all {
        [program, rest @ ..] if RUNNERS.contains(&program.as_str()) => !rest.iter().any(is_theirs),
        [program, ..] => !is_theirs(program) && !PLUMBING.split(' ').any(|it| it == program),
        [] => false,
    };
    let writes = command.match_indices('>').any(|(at, _)| {
        let target = command[at..].trim_start_matches(['>', ' ']);
        !command[..at].ends_with('=') && !target.starts_with('&') && !target.starts_with("/dev/")
    });
    let commands = flowsmith_guard::judge(command).commands;
    writes || commands.is_empty() || commands.iter().any(|it| is_other(&it.words))
}

/// The tool that a package or program belongs to, as in `claude-flow@alpha`.
fn tool_of(word: &str) -> Option<&'static str> {
    let name =
        word.rsplit_once('@').map_or(word, |(name, _)| if name.is_empty() { word } else { name });
    let is_it = |program: &str| {
        name.strip_suffix(program).is_some_and(|it| it.is_empty() || it.ends_with('/'))
    };
    PROGRAMS.iter().find(|(program, _)| is_it(program)).map(|(_, tool)| *tool)
}

fn words(command: &str) -> impl Iterator<Item = &str> + Clone {
    command
        .split(|it: char| it.is_whitespace() || "\"'`;|&()".contains(it))
        .filter(|it| !it.is_empty())
}

fn called(command: &str) -> Option<&'static str> {
    let mut pairs = words(command).zip(words(command).skip(1));
    let named =
        pairs.find_map(|(first, next)| tool_of(first).filter(|_| SUBCOMMANDS.contains(&next)));
    named.or(command.contains("node_modules/moflo/").then_some(MOFLO))
}

fn is_script(command: &str) -> bool {
    words(command).any(|word| {
        let Some((before, name)) = word.rsplit_once(".claude/") else { return false };
        let is_users = before.starts_with('~') || before.contains("HOME");
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        !is_users && SCRIPTS.split_whitespace().any(|it| it == stem)
    })
}

pub(crate) fn is_rival_server(name: &str) -> bool {
    name != "flo" && tool_of(name).is_some()
}

/// Whether a text tells an agent to use them.
pub(crate) fn is_named_in(text: &str) -> bool {
    let text = text.to_lowercase();
    ["moflo", "claude-flow", "ruflo", "`flo ", "npx flo ", "/flo`", "`/flo "]
        .iter()
        .any(|it| text.contains(it))
}

/// Their parts of an instructions file, in order.
pub(crate) fn sections(text: &str) -> Edited<Vec<Range<usize>>> {
    let mut found = Vec::new();
    for name in SECTIONS {
        let [start, end] = ["START", "END"].map(|side| format!("<!-- {name}:{side} -->"));
        found.extend(Markers(&start, &end).find(text)?);
    }
    let title =
        prose(text).find_map(|(_, line)| line.strip_prefix("# Claude Code Configuration - "));
    if found.is_empty() && title.is_some_and(|title| TITLES.iter().any(|it| title.starts_with(it)))
    {
        // People add their own rules to that file, so only the chapters that name the tool go.
        let starts_one =
            |line: &str| ["# ", "## ", "<!-- flowsmith:"].iter().any(|it| line.starts_with(it));
        let starts = prose(text).filter(|(_, line)| starts_one(line)).map(|(place, _)| place.start);
        let starts: Vec<_> = starts.chain([text.len()]).collect();
        let chapters = starts.windows(2).map(|pair| pair[0]..pair[1]);
        let is_theirs =
            |it: &str| it.starts_with("## ") && !it.starts_with("## Flowsmith") && is_named_in(it);
        found.extend(chapters.filter(|chapter| is_theirs(&text[chapter.clone()])));
    }
    found.sort_by_key(|block| block.start);
    found.dedup_by(|inner, outer| inner.start < outer.end);
    Ok(found)
}
