//! What git would lose for good: shared history, and work that was never committed.

use super::{Call, Finding, ask, deny, quote, resolve, worst};
use crate::{
    holes::{LISTED, is_hole, named},
    options::{Options, among},
};

const SHARED: &str = "main master trunk develop development production prod release stable";
const GLOBAL: &str = "-C -c --git-dir --work-tree --namespace --config-env";
const UNCOMMITTED: &str = "discard every uncommitted change in the working tree";

pub(super) fn judge(call: &mut Call) -> Option<Finding> {
    let (global, rest) = Options::leading(call.words, GLOBAL);
    let (verb, words) = rest.split_first()?;
    let quoted =
        |words: &[String]| words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
    let alias = format!("alias.{verb}=");
    if let Some(text) = global.values("-c").filter_map(|it| it.strip_prefix(&alias)).last() {
        let text = text.strip_prefix('!').map_or_else(|| format!("git {text}"), String::from);
        call.scripts.push(format!("{text} {}", quoted(words)));
    }
    let valued = match verb.as_str() {
        "push" => "-o --push-option --repo --receive-pack --exec",
        "clean" => "-e --exclude",
        "restore" => "-s --source",
        "checkout" | "switch" => "-b -B -c -C --orphan --create",
        "update-ref" => "-m",
        "rebase" => "-x --exec",
        _ => "",
    };
    let options = Options::read(words, valued);
    let operands = &options.operands[..];
    let is_all = || operands.iter().any(|path| is_whole_tree(call, path));
    match (verb.as_str(), operands) {
        _ if options.has_long(|it| it == "help") => None,
        ("push", _) => push(&options, call.site.branch),
        ("reset", _) if options.has("--hard") => deny(UNCOMMITTED),
        ("read-tree", _) if options.has("--reset") && options.has("-u") => deny(UNCOMMITTED),
        ("clean", _) => {
            let is_unguarded =
                global.values("-c").any(|it| it.to_lowercase().starts_with("clean.requireforce"));
            if options.has("-n -i --dry-run --interactive")
                || !(options.has("-f --force") || is_unguarded)
            {
                None
            } else if options.has("-X") {
                ask("delete the files that git ignores, such as .env")
            } else if operands.is_empty() || is_all() {
                deny("delete every untracked file, which git cannot bring back")
            } else {
                ask(format!("delete the untracked files in {}", named(&operands.join(" "))))
            }
        }
        ("checkout" | "switch", _) => {
            let is_forced = options.has("-f --discard-changes")
                || options.has_long(|it| among(it, "force forc"));
            let names_files = words.iter().any(|word| word == "--") || operands.len() > 1;
            if options.has("-p --patch --ours --theirs") {
                return None;
            }
            if is_all() || (is_forced && !names_files) {
                return deny(UNCOMMITTED);
            }
            let branch = options
                .value("-b -B -c -C --create")
                .or(operands.first().copied().filter(|_| !names_files));
            call.branch = branch.map(String::from);
            move_branch(options.value("-B -C")?, operands.first()?)
        }
        ("restore", _) if is_all() && !options.has("-p --patch") => deny(UNCOMMITTED)
            .filter(|_| options.has("-W --worktree") || !options.has("-S --staged")),
        ("rm", _)
            if is_all() && options.has("-f --force") && !options.has("-n --cached --dry-run") =>
        {
            ask("delete every tracked file, with its uncommitted changes")
        }
        ("branch", _)
            if options.has("-D") || (options.has("-d --delete") && options.has("-f --force")) =>
        {
            delete_branch(operands)
        }
        ("update-ref", _) if options.has("-d") => delete_branch(operands),
        ("branch", [name, to])
            if options.has("-f --force") && !options.has("-m -c --move --copy") =>
        {
            move_branch(name, to)
        }
        ("update-ref", [name, to, ..]) => move_branch(name, to),
        ("stash", ["clear", ..]) => ask("delete every stash"),
        ("reflog", ["expire", ..])
            if words.iter().any(|it| it.ends_with("=now") || it.ends_with("=all")) =>
        {
            ask("erase the reflog, by which lost commits are found")
        }
        ("filter-branch" | "filter-repo", _) if !options.has("--analyze --dry-run") => {
            ask("rewrite the repository's whole history")
        }
        ("rebase", _) => {
            call.scripts.extend(options.values("-x --exec").map(String::from));
            None
        }
        ("submodule", ["foreach", ..]) | ("bisect", ["run", ..]) => {
            let command = Options::leading(&Options::leading(words, "").1[1..], "").1;
            call.scripts.push(if let [text] = command { text.clone() } else { quoted(command) });
            None
        }
        _ => None,
    }
}

/// What git prints, if that is all the files, all the changed files or all the branches.
pub(crate) fn listing(words: &[String]) -> Option<String> {
    let (verb, words) = Options::leading(words, GLOBAL).1.split_first()?;
    let options = Options::read(words, "--format --sort");
    let is_within = |list: &str| options.operands.iter().all(|operand| among(operand, list));
    let names = match verb.as_str() {
        "ls-files"
            if options.has("-d -u --deleted --unmerged") && !options.has("-m --modified") =>
        {
            return None;
        }
        "ls-files" | "ls-tree" if is_within(". HEAD") => format!("{LISTED}./*"),
        "diff" if options.has("--name-only") && is_within(". HEAD") => format!("{LISTED}./*"),
        "branch" | "for-each-ref" if is_within("refs/heads refs/heads/") => "refs/heads/*".into(),
        _ => return None,
    };
    let is_narrowed = options
        .has_long(|it| among(it, "diff-filter merged contains points-at show-current count"));
    (!is_narrowed).then_some(names)
}

fn is_whole_tree(call: &Call, path: &str) -> bool {
    let within =
        resolve(".", path.strip_prefix(":/").or(path.strip_prefix(":(top)")).unwrap_or(path));
    !path.is_empty()
        && (within.split('/').all(|part| among(part, ". .. * **")) || within == call.site.start)
}

/// The branch that a ref names, if others build on it.
fn shared(name: &str) -> Option<&str> {
    let name = name.strip_prefix("refs/").unwrap_or(name);
    let name = name.strip_prefix("heads/").unwrap_or(name);
    (among(name, SHARED) || name.starts_with("release/") || name == "*").then_some(name)
}

fn delete_branch(names: &[&str]) -> Option<Finding> {
    let name = names.iter().filter_map(|name| shared(name)).find(|name| !name.contains('/'))?;
    match name {
        "*" => deny("delete every branch, with the commits that were never pushed"),
        _ => deny(format!("delete the branch {name}, with any commits that only it has")),
    }
}

fn move_branch(name: &str, to: &str) -> Option<Finding> {
    // Setting `main` to `origin/main` is how a branch is brought up to date.
    let name = shared(name).filter(|name| !to.ends_with(&format!("/{name}")))?;
    ask(format!("move the branch {}, and may leave its latest commits behind", named(name)))
}

fn push(options: &Options, current: Option<&str>) -> Option<Finding> {
    if options.has("-n --dry-run") {
        return None;
    }
    if options.has("--mirror") {
        return deny("overwrite or delete every branch on the remote");
    }
    let is_blind = options.has("-f --force");
    let is_forced = is_blind || options.has("--force-with-lease");
    if is_forced && options.has("--all --branches") {
        return deny("overwrite the history of every branch on the remote");
    }
    let specs = match options.operands.get(usize::from(!options.has("--repo"))..) {
        None | Some([]) if options.has("--tags") => &[],
        None | Some([]) => &["HEAD"][..],
        Some(specs) => specs,
    };
    let each = specs.iter().map(|spec| {
        let (has_plus, spec) = spec.strip_prefix('+').map_or((false, *spec), |spec| (true, spec));
        let (source, target) = spec.split_once(':').unwrap_or((spec, spec));
        let deletes = options.has("-d --delete") || (source.is_empty() && !target.is_empty());
        let is_current = among(target, "HEAD @");
        let target = current.filter(|_| is_current).unwrap_or(target);
        let is_unknown =
            target.is_empty() || among(target, "HEAD @") || target.starts_with(is_hole);
        match shared(target).map(named) {
            Some(name) if deletes => deny(format!("delete the branch {name} on the remote")),
            Some(name) if is_forced || has_plus => {
                deny(format!("overwrite the history of {name} on the remote"))
            }
            None if is_unknown && (is_blind || has_plus) => ask(
                "overwrite the remote history of a branch that it does not name, which may be main",
            ),
            _ => None,
        }
    });
    let prunes = ask("delete the remote's branches that have no local copy")
        .filter(|_| options.has("--prune"));
    worst(each.chain([prunes]))
}
