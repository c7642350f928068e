//! Writes a score for people, and the skeleton that stands in for a rewrite.

use flowsmith_protocol::method::{
    PromptBand, PromptFaultClass, PromptRemedy, PromptScene, PromptScore,
};

use super::{explained::Example, signs::Signs};

/// In Markdown that also reads well as plain text.
pub fn report(score: &PromptScore) -> String {
    let band = match score.band {
        PromptBand::UseAsIs => "use it as it is",
        PromptBand::Polish => "polish it",
        PromptBand::Improve => "improve it",
        PromptBand::Restructure => "restructure it",
        PromptBand::Rewrite => "rewrite it",
    };
    let quadrant = match score.quadrant {
        2 => "the model knows what you do not",
        3 => "neither you nor the model knows the answer",
        4 => "you know what the model does not",
        _ => "you and the model both know the subject",
    };
    let scene = match score.scene {
        PromptScene::Simple => "a simple request",
        PromptScene::Complex => "a complex request",
        PromptScene::Private => "a request that needs your knowledge",
        PromptScene::Learning => "a question to learn from",
    };
    let mut parts = vec![format!("Score {:.1}/10: {band}.", score.score)];
    parts.extend(score.cap.clone());
    parts.push(format!("Quadrant {}: {quadrant}. Weighed as {scene}:", score.quadrant));
    let lines = |lines: &mut dyn Iterator<Item = String>| Vec::from_iter(lines).join("\n");
    parts.push(lines(&mut score.ratings.iter().map(|it| {
        format!("- {}: {:.1} ({}%)", it.name, it.value, (it.weight * 1e3).round() / 10.0)
    })));
    parts.push(
        match score.remedy {
            PromptRemedy::Keep => "No faults were found.",
            PromptRemedy::LightEdit => "A light edit will do:",
            PromptRemedy::Rebuild => "It needs rebuilding:",
            PromptRemedy::Template => "Its goal is unclear, so start again from a template.",
        }
        .into(),
    );
    parts.push(lines(&mut score.faults.iter().map(|fault| {
        let class = match fault.class {
            PromptFaultClass::Critical => "Critical",
            PromptFaultClass::High => "High",
            PromptFaultClass::Medium => "Medium",
            PromptFaultClass::Low => "Low",
        };
        format!("- {class}: {}\n  {}", one_line(&fault.message), one_line(&fault.advice))
    })));
    if !score.dialogue.is_empty() {
        parts.push("As a dialogue (not part of the score):".into());
        parts.push(lines(
            &mut score
                .dialogue
                .iter()
                .map(|it| format!("- {}: {}", it.name, if it.is_met { "yes" } else { "not said" })),
        ));
    }
    for (title, text) in [("Rewrite:", &score.rewrite), ("A skeleton to fill in:", &score.skeleton)]
    {
        if let Some(text) = text {
            parts.push(title.into());
            parts
                .push(lines(&mut text.lines().map(|line| format!("    {line}").trim_end().into())));
        }
    }
    parts.push(if score.is_judged {
        "A model gave the ratings. The weights, the caps and the total are computed.".into()
    } else {
        "No model judged this: the score comes from what can be detected in the text.".into()
    });
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The prompt's own words, then a blank for each thing that it lacks.
pub(super) fn skeleton(text: &str, signs: &Signs, score: &PromptScore) -> String {
    let say =
        |english: &str, chinese: &str| if signs.is_chinese { chinese } else { english }.to_owned();
    let is_template = score.remedy == PromptRemedy::Template;
    let mut lines = vec![if signs.characters > 400 || text.len() > 2000 {
        say("<your prompt>", "<你的提示词>")
    } else {
        text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")
    }];
    lines.push(String::new());
    if is_template || signs.goals > 1 || !signs.vague.is_empty() {
        lines.push(say(
            "Goal: <the one thing that should be different afterwards>",
            "目标：<完成后应当改变的那一件事>",
        ));
    }
    lines.extend(score.undefined_terms.iter().take(8).map(|term| {
        say(
            &format!("\"{term}\" means: <a line, or the file that explains it>"),
            &format!("“{term}”是指：<一句话，或说明它的文件>"),
        )
    }));
    let blanks = [
        (!signs.has_scope, "Scope: <the files or the area>", "范围：<涉及的文件或模块>"),
        (signs.constraints == 0, "Keep: <what must not change>", "约束：<不能改变的内容>"),
        (
            signs.example != Example::Given,
            "Example: <an input, and the output that you want>",
            "示例：<一个输入和期望的输出>",
        ),
        (
            !signs.has_criterion || !signs.is_checkable,
            "Done when: <a command that passes, or what you will see>",
            "完成标准：<应通过的命令，或能看到的结果>",
        ),
    ];
    lines.extend(
        blanks.iter().filter(|blank| blank.0).map(|(_, english, chinese)| say(english, chinese)),
    );
    lines.join("\n").trim_end().into()
}
