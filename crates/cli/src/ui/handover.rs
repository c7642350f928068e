//! A handoff note and its briefs as one file, for a person's editor.

use flowsmith_protocol::{
    Answer, GateId, Handover,
    method::{Answered, GateAnswer},
    rpc::Error,
};

use super::editor;
use crate::{
    Result,
    context::{Context, command_id, environment},
};

/// Gives what was sent, too. If that fails, the edited file stays.
pub async fn edit_and_send(
    cx: &mut Context<'_>,
    gate: GateId,
    draft: Handover,
    anyway: bool,
) -> Result<(Answered, Handover)> {
    editor::edit("handover", &write(&draft), async |text| {
        let edited = read(text, draft)?;
        let (note, briefs) = (Some(edited.note.clone()), edited.briefs.clone());
        let answer = Answer::Next { note, briefs, anyway };
        let request = GateAnswer { command: command_id(), gate, answer, env: environment() };
        Ok((cx.daemon.call(&request).await?, edited))
    })
    .await
}

/// Longer than any in the texts, so that none of their lines is taken for a heading.
fn fence(draft: &Handover) -> String {
    let texts = draft.briefs.iter().map(|brief| &brief.text).chain([&draft.note]);
    let runs = texts.flat_map(|text| text.split(|c| c != '@')).map(str::len);
    "@".repeat(runs.max().unwrap_or(0).max(2) + 1)
}

fn write(draft: &Handover) -> String {
    let fence = fence(draft);
    let mut text = String::from("Save and quit to go on. To call it off, empty the file.\n");
    if !draft.briefs.is_empty() {
        text += "Change `brief` to `skip` to give a project no agent, or the other way round.\n";
    }
    text += &format!("\n{fence} note\n{}\n", draft.note.trim());
    for brief in &draft.briefs {
        let word = if brief.skip { "skip" } else { "brief" };
        text += &format!("\n{fence} {word} {}\n{}\n", brief.project, brief.text.trim());
    }
    text
}

/// A part whose heading is gone is an error: its text would join the part before.
fn read(text: &str, mut draft: Handover) -> Result<Handover> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(Error::refused("the file is empty, so nothing was sent"));
    }
    let fence = fence(&draft);
    let mut parts: Vec<(&str, &str, Vec<&str>)> = Vec::new();
    for line in text.lines() {
        if let Some(heading) = line.strip_prefix(&fence).map(str::trim) {
            let (word, project) = heading.split_once(' ').unwrap_or((heading, ""));
            parts.push((word, project.trim(), Vec::new()));
        } else if let Some((.., lines)) = parts.last_mut() {
            lines.push(line);
        }
    }
    let mut take = |words: &[&str], project: &str| {
        let is_it = |(word, own, _): &(&str, &str, _)| {
            words.iter().any(|it| it.eq_ignore_ascii_case(word))
                && own.eq_ignore_ascii_case(project)
        };
        let (word, _, lines) = parts.remove(parts.iter().position(is_it).ok_or_else(|| {
            let heading = format!("{fence} {} {project}", words[0]);
            Error::invalid(format!("the line `{}` is missing", heading.trim_end()))
        })?);
        Ok::<_, Error>((word.eq_ignore_ascii_case("skip"), lines.join("\n").trim().to_owned()))
    };
    draft.note = take(&["note"], "")?.1;
    for brief in &mut draft.briefs {
        (brief.skip, brief.text) = take(&["brief", "skip"], &brief.project)?;
    }
    match parts.first() {
        Some((word, project, _)) => {
            Err(Error::invalid(format!("the line `{fence} {word} {project}` is one too many")))
        }
        None => Ok(draft),
    }
}

#[cfg(test)]
mod tests {
    use flowsmith_protocol::Brief;

    use super::*;

    fn draft() -> Handover {
        let brief = |project: &str, text: &str, skip| Brief {
            project: project.into(),
            text: text.into(),
            skip,
        };
        let briefs = vec![brief("my 项目", "# Pages\n\nAdd them.", false), brief("web", "", true)];
        Handover { note: "Mind this:\n@@@ skip web".into(), briefs, ..Handover::default() }
    }

    #[test]
    fn an_unchanged_file_changes_nothing_whatever_its_texts_and_line_breaks() {
        let saved = format!("\u{feff}{}", write(&draft()).replace('\n', "\r\n"));
        assert_eq!(read(&saved, draft()).unwrap(), draft());
    }

    #[test]
    fn a_heading_switches_a_skip_and_a_lost_or_strange_one_is_named() {
        let edit = |from, to| read(&write(&draft()).replace(from, to), draft());
        let web = edit("@@@@ skip web\n", "@@@@ Brief WEB\nShow them.").unwrap().briefs.remove(1);
        assert_eq!((web.skip, web.text.as_str()), (false, "Show them."));
        let message = |from, to| edit(from, to).unwrap_err().message;
        assert_eq!(
            message("@@@@ skip web", "@@@@ skp web"),
            "the line `@@@@ brief web` is missing"
        );
        assert_eq!(
            message("Add them.", "@@@@ skip app"),
            "the line `@@@@ skip app` is one too many"
        );
    }
}
