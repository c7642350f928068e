//! Which commands the engine will run as proof. It judges their text, and runs nothing.

use flowsmith_guard::Decision;

use crate::{
    draft::Draft,
    markdown::{code, short},
};

const MAX_BYTES: usize = 4000;

/// Why the engine will not run a command that an agent wrote: the guard objects, or it cannot fail (`true`, `echo ok`, `x || true`).
pub fn objection(command: &str) -> Option<String> {
    unfit(command).or_else(|| {
        (!flowsmith_guard::can_fail(command)).then(|| {
            format!(
                "{} cannot fail, so it proves nothing. Give a command whose own exit status tells, with no `|| true`, `; echo` or `| tail` after it.",
                shown(command)
            )
        })
    })
}

/// A metric fails by missing its target, so it need only measure something.
pub(super) fn metric_objection(command: &str) -> Option<String> {
    unfit(command).or_else(|| {
        let is_fixed = |it: &flowsmith_guard::Invocation| {
            it.words
                .first()
                .is_some_and(|name| ["echo", "printf", "true", ":"].contains(&name.as_str()))
                && !it.words.iter().any(|word| word.contains('…'))
        };
        flowsmith_guard::judge(command).commands.iter().all(is_fixed).then(|| {
            format!(
                "{} always prints the same. Give a command that measures the work.",
                shown(command)
            )
        })
    })
}

fn unfit(command: &str) -> Option<String> {
    if command.trim().is_empty() {
        return Some(
            "the command is empty. Give one that exits with 0 only if the work is right.".into(),
        );
    }
    if command.len() > MAX_BYTES {
        return Some(format!(
            "the command is over {MAX_BYTES} bytes. Put it in a script, and name that."
        ));
    }
    let verdict = flowsmith_guard::judge(command);
    (verdict.decision != Decision::Allow).then(|| {
        format!("the guard refuses {}. {} Give another command.", shown(command), verdict.reason)
    })
}

fn shown(command: &str) -> String {
    code(&short(command, 80))
}

/// Without the backticks that a model may put around it, which would run what it prints, and with the line ends that
/// [`code`] showed it as a mark.
pub(crate) fn read(item: Draft<'_>, name: &str) -> Option<String> {
    let text = item.text(name).replace(" ⏎ ", "\n");
    let inner =
        text.strip_prefix('`').and_then(|it| it.strip_suffix('`')).filter(|it| !it.contains('`'));
    (text == "false" || item.optional(name).is_some())
        .then(|| inner.unwrap_or(&text).trim().to_owned())
}
