//! Turns a command or skill and its arguments into a prompt. Nothing in it is run.

use std::sync::LazyLock;

use flowsmith_protocol::inventory::{AssetKind, AssetView};
use regex::{Captures, Regex};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u) \$ARGUMENTS\[(?<index>\d+)\] | \$ARGUMENTS\b | \{\{\ *args\ *\}\}
        | \$(?<position>\d+(?:[.,]\d+)?) | (?<folder>\$\{CLAUDE_SKILL_DIR\})",
    )
});
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r#""([^"]*)"|'([^']*)'|“([^”]*)”|(\S+)"#));
static SHELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(^|\s)!`|!\{|```!"));

pub(super) fn render(asset: &AssetView, body: &str, arguments: &str) -> String {
    let folder = asset.path.parent().unwrap_or(&asset.path).to_string_lossy();
    let is_skill = asset.kind == AssetKind::Skill;
    let mut prompt = fill(body, arguments, &folder, is_skill);
    if is_skill {
        let name = &asset.name;
        prompt = format!(
            "Follow the skill \"{name}\" below. The files that it names are in {folder}\n\n{prompt}"
        );
    } else if prompt.trim_start().starts_with(['/', '!']) {
        // A CLI would take this for one of its own commands, or for a shell command.
        prompt = format!("Follow these instructions:\n\n{prompt}");
    }
    if SHELL.is_match(body) {
        prompt += "\n\nThe shell commands marked with ! above have not been run. \
                   If you need their output, run them with your own tools.";
    }
    prompt
}

/// Replaces placeholders in one pass, so that the arguments stay text. Arguments that no placeholder
/// takes follow the body.
fn fill(body: &str, arguments: &str, folder: &str, is_skill: bool) -> String {
    let words: Vec<&str> =
        WORD.captures_iter(arguments).map(|word| word.extract::<1>().1[0]).collect();
    let position = |found: &Captures| found.name("position")?.as_str().parse::<usize>().ok();
    // Some CLIs count from `$0` and some from `$1`. Only a file for the former has a `$0`.
    let first = usize::from(!PLACEHOLDER.captures_iter(body).any(|f| position(&f) == Some(0)));
    let mut is_taken = vec![false; words.len()];
    let filled = PLACEHOLDER.replace_all(body, |found: &Captures| {
        let index = if let Some(index) = found.name("index") {
            index.as_str().parse().ok()
        } else if found.name("position").is_some() {
            // In a skill, `$1` belongs to its shell examples.
            position(found).filter(|_| !is_skill).and_then(|at| at.checked_sub(first))
        } else if found.name("folder").is_some() {
            return folder.to_owned();
        } else {
            is_taken.fill(true);
            return arguments.to_owned();
        };
        let Some(index) = index.filter(|index| *index < words.len()) else {
            return found[0].to_owned();
        };
        is_taken[index] = true;
        words[index].to_owned()
    });
    if is_taken.contains(&false) {
        format!("{filled}\n\nArguments: {arguments}")
    } else {
        filled.into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::fill;

    #[test]
    fn placeholders_take_their_words() {
        for (body, arguments, prompt) in [
            ("Fix $1 in $2", "12 \"a b\"", "Fix 12 in a b"),
            ("Fix $0 in $1", "12 api", "Fix 12 in api"),
            ("修复$1的问题", "登录", "修复登录的问题"),
            ("$ARGUMENTS[1], {{args}}", "a b", "b, a b"),
            ("$1 costs $1.50 or $100", "tea", "tea costs $1.50 or $100"),
            ("Fix $1", "12 and hurry", "Fix 12\n\nArguments: 12 and hurry"),
            ("Review", "it's late", "Review\n\nArguments: it's late"),
            ("Review $ARGUMENTS.", "", "Review ."),
        ] {
            assert_eq!(fill(body, arguments, "", false), prompt);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn arguments_stay_text(arguments in r#"(\$1|\$ARGUMENTS|\{\{args\}\}|[ -~中\n]){0,12}"#) {
            let prompt = fill("<$ARGUMENTS|{{args}}>", &arguments, "", false);
            prop_assert_eq!(prompt, format!("<{arguments}|{arguments}>"));
        }
    }
}
