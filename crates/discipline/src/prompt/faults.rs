//! The kinds of fault, the class of each, and those that the text alone shows.

use flowsmith_protocol::method::{
    PromptFault,
    PromptFaultClass::{self, Critical, High, Low, Medium},
    PromptRemedy,
};

use super::{explained::Example, signs::Signs, text::some};

pub(super) const UNDEFINED: &str = "undefined-terms";

/// Each kind, its class, and what to do about it.
pub(super) const KINDS: [(&str, PromptFaultClass, &str); 13] = [
    (UNDEFINED, Critical, "Say what each means, or name a file that does, and show one example."),
    ("mixed-goals", Critical, "Send each as a prompt of its own."),
    (
        "no-success-criterion",
        Critical,
        "Name a command that must pass, or a result that can be seen.",
    ),
    ("conflicting-constraints", High, "Drop one, or say which wins."),
    ("mismatched-role", High, "Name a role that does this work, or none."),
    ("incomplete-examples", High, "Show one real input with the output that you want for it."),
    ("partial-definitions", Medium, "Say what each means, in a line."),
    ("over-built", Medium, "Drop the role and the steps, and just ask."),
    ("partial-criteria", Medium, "Give a number, a command or an exact output."),
    (
        "uncheckable-constraints",
        Medium,
        "Replace each with something that can be measured or seen.",
    ),
    ("vague-goal", Medium, "Say what is wrong now, where, and what should happen instead."),
    ("format", Low, "Say what form the answer should take, and break long text into parts."),
    ("wordiness", Low, "Cut greetings, hedges and repeats."),
];

/// `None` for an unknown kind.
pub(super) fn fault(kind: &str, message: String) -> Option<PromptFault> {
    let (kind, class, advice) = KINDS.iter().find(|(known, ..)| *known == kind)?;
    Some(PromptFault { kind: (*kind).into(), class: *class, message, advice: (*advice).into() })
}

pub(super) fn detect(
    signs: &Signs,
    quadrant: u8,
    undefined: &[String],
    is_unfed: bool,
) -> Vec<PromptFault> {
    let is_task = matches!(quadrant, 1 | 4) && !signs.is_question && signs.dialogue.is_empty();
    let is_measured = signs.has_criterion && signs.is_checkable;
    // "Write a function that reverses a string" is done when the function is there.
    let is_deliverable = signs.has_format && signs.vague.is_empty() && signs.subjects > 2;
    let is_fed = quadrant == 4 && !is_unfed;
    let is_small = signs.subjects < 14 && signs.anchors == 0;
    let conflict = signs.conflict.as_ref().map_or(String::new(), |pair| some(pair));
    let rows = [
        (
            is_unfed,
            UNDEFINED,
            format!(
                "It leans on what only you know, with no definition or example: {}.",
                some(undefined)
            ),
        ),
        (signs.goals > 1, "mixed-goals", format!("It asks for {} unrelated things.", signs.goals)),
        (
            is_task && !signs.has_criterion && !is_deliverable,
            "no-success-criterion",
            "Nothing says when the work is done.".into(),
        ),
        (
            signs.conflict.is_some(),
            "conflicting-constraints",
            format!("These pull against each other: {conflict}."),
        ),
        (signs.is_miscast, "mismatched-role", "The role does not fit the work.".into()),
        (
            signs.example == Example::Incomplete,
            "incomplete-examples",
            "An example is begun, and has no result.".into(),
        ),
        (
            is_fed && signs.example == Example::None,
            "incomplete-examples",
            "Your own terms come with no example.".into(),
        ),
        (
            is_fed && !undefined.is_empty(),
            "partial-definitions",
            format!("No definition was found for {}.", some(undefined)),
        ),
        (
            quadrant == 1 && signs.has_role && signs.steps > 2 && is_small,
            "over-built",
            "A plain request is wrapped in a role and a procedure.".into(),
        ),
        (
            is_task && !is_measured && (signs.has_criterion || is_deliverable),
            "partial-criteria",
            "It says what is wanted, but not how to check it.".into(),
        ),
        (
            !signs.soft.is_empty(),
            "uncheckable-constraints",
            format!("Nobody can check {}.", some(&signs.soft)),
        ),
        (
            !signs.vague.is_empty() && !is_measured,
            "vague-goal",
            format!("The reader has to guess what you mean by {}.", some(&signs.vague)),
        ),
        (signs.is_wall, "format", "It has a very long paragraph.".into()),
        (
            !is_task && !signs.has_format && signs.dialogue.is_empty(),
            "format",
            "It does not say how long or in what form to answer.".into(),
        ),
        (signs.is_padded, "wordiness", "Much of it says nothing about the task.".into()),
    ];
    rows.into_iter()
        .filter(|row| row.0)
        .filter_map(|(_, kind, message)| fault(kind, message))
        .collect()
}

/// A prompt whose goal cannot be made out has nothing to rebuild from.
pub(super) fn remedy(faults: &[PromptFault], goal: f64) -> PromptRemedy {
    match faults.len() {
        _ if goal < 3.0 => PromptRemedy::Template,
        0 => PromptRemedy::Keep,
        1..=3 if faults.iter().all(|fault| fault.class != Critical) => PromptRemedy::LightEdit,
        _ => PromptRemedy::Rebuild,
    }
}
