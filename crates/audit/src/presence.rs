//! Whether each agent finds instructions at all, and the same ones as the others.

use std::collections::HashSet;

use flowsmith_protocol::method::Hindrance::{High, Low, Medium};

use crate::{
    Edit, Finding,
    guide::{AGENTS, CLAUDE, Guide, Guides, NAMES},
    project::{Project, Unreadable, folder},
    shape::SHORTEN,
};

pub(crate) fn check(project: &Project, guides: &Guides) -> Vec<Finding> {
    let mut findings: Vec<_> = guides.broken.iter().map(|(path, why)| broken(path, why)).collect();
    findings.extend(NAMES.iter().filter_map(|name| misnamed(project, name)));
    let is_nested =
        |guide: &&Guide| !folder(&guide.path).is_empty() && !guide.path.starts_with('.');
    let mut top =
        guides.all.iter().filter(|it| !is_nested(it)).flat_map(|it| guides.with_imports(it));
    if findings.is_empty() && top.all(|guide| guide.own_lines().next().is_none()) {
        let why = "Each session must work out anew how the project is built, tested and laid out.";
        let task = "Write a short AGENTS.md for this repository: the commands that build, test and lint it, \
            where things are, and the conventions that the code alone does not show. Try each command first.";
        let title = "The project has no instructions for agents";
        return vec![Finding::new("no-instructions", High, title, why).task(task)];
    }
    if let Some(claude) = guides.get(CLAUDE).or(guides.get(".claude/CLAUDE.md")) {
        let agents = guides.get(AGENTS);
        findings.extend(agents.and_then(|agents| shadowed(guides, claude, agents)));
        let is_blank = agents.is_none_or(|agents| agents.own_lines().next().is_none());
        let is_mended_otherwise =
            findings.iter().any(|it| it.view.id.ends_with(&format!(":{AGENTS}")));
        if is_blank && !is_mended_otherwise && claude.own_lines().next().is_some() {
            findings.push(claude_only(claude, agents));
        }
    }
    findings
}

fn broken(path: &str, why: &Unreadable) -> Finding {
    let unreadable = |cause: &str| {
        let why = "An agent gets none of it, or gets it garbled.";
        Finding::new(format!("unreadable:{path}"), High, format!("{path} cannot be read"), why)
            .details([format!("{path}: {cause}")])
    };
    match why {
        Unreadable::NotUtf8 => unreadable("it is not UTF-8 text; save it as UTF-8"),
        Unreadable::Other(cause) => unreadable(cause),
        Unreadable::TooLarge => {
            let (title, why) =
                (format!("{path} is over 1 MB"), "It alone can fill an agent's context.");
            Finding::new(format!("oversized:{path}"), High, title, why)
                .task(format!("Shorten {path}. {SHORTEN}"))
        }
    }
}

fn misnamed(project: &Project, name: &str) -> Option<Finding> {
    let top: Vec<_> = project.named(name).iter().filter(|path| folder(path).is_empty()).collect();
    let found = *top.first().filter(|_| !top.iter().any(|path| *path == name))?;
    let why = "Where letter case matters, as on Linux, no agent finds it.";
    let finding =
        Finding::new(format!("misnamed:{name}"), High, format!("{found} should be {name}"), why);
    Some(finding.edit(
        format!("Rename {found} to {name}"),
        Edit::Rename { from: found.clone(), to: name.into() },
    ))
}

fn shadowed(guides: &Guides, claude: &Guide, agents: &Guide) -> Option<Finding> {
    let read = guides.with_imports(claude);
    let known: HashSet<&str> = read.iter().flat_map(|guide| guide.own_lines()).collect();
    let unseen =
        agents.own_lines().filter(|line| !line.starts_with('#') && !known.contains(line)).count();
    // One of them may only send the reader to the other.
    if unseen == 0 || claude.text.contains(AGENTS) || agents.text.contains(CLAUDE) {
        return None;
    }
    let title = format!("{} hides {AGENTS} from Claude Code", claude.path);
    let why = "Claude Code reads AGENTS.md only where there is no CLAUDE.md, so agents follow different rules.";
    let import = if folder(&claude.path).is_empty() { "@AGENTS.md" } else { "@../AGENTS.md" };
    let finding = Finding::new("shadowed", Medium, title, why)
        .details([format!("Lines of {AGENTS} that Claude Code never sees: {unseen}")]);
    Some(finding.edit(format!("Import {AGENTS} in {}", claude.path), claude.headed(import)))
}

fn claude_only(claude: &Guide, agents: Option<&Guide>) -> Finding {
    let path = &claude.path;
    let pointer = format!("Read [{path}]({path}) first: its instructions hold for every agent.");
    let edit = match agents {
        Some(agents) => agents.headed(&pointer),
        None => Edit::Create { path: AGENTS.into(), text: pointer + claude.newline() },
    };
    let why = "Codex and most other agents read AGENTS.md, and so start with nothing.";
    Finding::new("claude-only", Low, "Only Claude Code has instructions", why)
        .edit(format!("Point from {AGENTS} to {path}"), edit)
}
