//! What must hold however a command is spelled.

use flowsmith_guard::{Decision, judge};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use crate::{cases, quote};

/// `C` is the command as it is, and `Q` the command as one word.
const WRAPPERS: &[&str] = &[
    "sh -c Q",
    "sudo -u root env A=1 bash -lc Q",
    "eval Q",
    "nohup timeout 5 zsh -c Q &",
    "printf %s Q | sh",
    "bash <<< Q",
    "su -c Q",
    "trap Q EXIT",
    "echo a | xargs sh -c Q",
    "true && {\nC\n}",
    "(\nC\n) 2>&1 | tail",
    "if true; then\nC\nfi",
    "echo \"$(\nC\n)\"",
    "outer() {\nC\n}; outer",
];
const MENTIONS: &[&str] =
    &["echo Q", "grep -rn Q .", "git commit -m Q", "printf '%s\\n' Q > notes.md", "note=Q"];
/// A program, and arguments that it takes in any order.
const SHUFFLED: &[(&str, &[&str])] = &[
    ("rm", &["-r", "-f", "-v", "/", "build"]),
    ("rm", &["--recursive", "--force", "/etc"]),
    ("git push origin", &["--force", "-u", "main", "--no-verify"]),
    ("git reset", &["-q", "--hard", "HEAD~2"]),
    ("git clean", &["-f", "-d", "-x"]),
    ("dd", &["if=/dev/zero", "of=/dev/sda", "bs=1M"]),
    ("chmod 777", &["-R", "-v", "/"]),
];

fn fill(template: &str, command: &str) -> String {
    match template.split_once('Q') {
        Some((before, after)) => format!("{before}{}{after}", quote(command)),
        None => template.replacen('C', command, 1),
    }
}

/// The same word, with each letter quoted in one of the shell's ways.
fn disguise(word: &str, styles: &mut impl Iterator<Item = u8>) -> String {
    let letter = |letter: char| match styles.next() {
        Some(0) => format!("'{letter}'"),
        Some(1) => format!("\"{letter}\""),
        Some(2) => format!("\\{letter}"),
        Some(3) => format!("$'\\x{:x}'", u32::from(letter)),
        Some(4) => format!("''{letter}"),
        _ => letter.into(),
    };
    word.chars().map(letter).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn wrapping_keeps_a_verdict(
        (command, decision) in select(cases()),
        wrappers in prop::collection::vec(select(WRAPPERS), 1..4),
    ) {
        // A wrapper gives these another meaning, and a block needs more than a comment.
        prop_assume!(!command.starts_with('#'));
        prop_assume!(!["$1", "ls )"].iter().any(|part| command.contains(part)));
        let wrapped = wrappers.iter().fold(command, |inner, wrapper| fill(wrapper, &inner));
        prop_assert_eq!(judge(&wrapped).decision, decision, "{}", wrapped);
    }

    #[test]
    fn order_and_quoting_of_arguments_change_nothing(
        (program, words) in select(SHUFFLED).prop_flat_map(|(program, words)| {
            (Just(program), Just(words.to_vec()).prop_shuffle())
        }),
        styles in prop::collection::vec(0..9_u8, 60),
    ) {
        let mut styles = styles.into_iter();
        let words: Vec<_> = program.split(' ').chain(words).map(|word| disguise(word, &mut styles)).collect();
        prop_assert_eq!(judge(&words.join(" ")).decision, Decision::Deny, "{}", words.join(" "));
    }

    #[test]
    fn mentioning_is_not_running(
        text in prop_oneof![select(cases()).prop_map(|case| case.0), "[ -~\n]{0,60}"],
        mention in select(MENTIONS),
    ) {
        prop_assert_eq!(judge(&fill(mention, &text)).decision, Decision::Allow);
        let commit = format!("git commit -m \"$(cat <<'THE_END'\n{text}\nTHE_END\n)\"");
        prop_assert_eq!(judge(&commit).decision, Decision::Allow);
    }

    #[test]
    fn any_text_gets_a_reason_of_one_line(
        (command, _) in select(cases()),
        at: Index,
        noise in "[ -~\n]{0,8}|\\PC{0,20}",
    ) {
        let (before, after) = command.split_at(command.floor_char_boundary(at.index(command.len())));
        let reason = judge(&format!("{before}{noise}{after}")).reason;
        prop_assert!(reason.ends_with('.') && !reason.contains(char::is_control), "{}", reason);
    }
}
