//! Reads a skill, command or rule: Markdown with front matter, or a TOML command.

use std::path::Path;

use serde::Deserialize;

use crate::{Error, Result, text};

const MAX_DESCRIPTION_CHARS: usize = 1024;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Document {
    pub name: Option<String>,
    pub description: Option<String>,
    pub body: String,
}

#[derive(Deserialize)]
struct TomlCommand {
    prompt: String,
    description: Option<String>,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read(path)?;
        let parsed = if has_extension(path, "toml") { toml(&text) } else { markdown(&text) };
        parsed.map_err(|problem| Error::invalid(path, problem))
    }

    /// The name of the skill whose `SKILL.md` this is: one word, so that it can follow a slash.
    pub fn skill_name(&self, path: &Path) -> String {
        self.name.clone().unwrap_or_else(|| folder_name(path)).replace(' ', "-")
    }
}

pub(super) fn folder_name(path: &Path) -> String {
    let name = path.parent().and_then(Path::file_name).unwrap_or_default();
    text::one_line(&name.to_string_lossy(), usize::MAX)
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn tidy(value: &str) -> Option<String> {
    Some(text::one_line(value, MAX_DESCRIPTION_CHARS)).filter(|line| !line.is_empty())
}

fn toml(text: &str) -> Result<Document, String> {
    let command: TomlCommand = toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
        format!("line {}: {}", before.split('\n').count(), error.message())
    })?;
    let description = command.description.as_deref().and_then(tidy);
    Ok(Document { name: None, description, body: command.prompt.trim().into() })
}

fn markdown(text: &str) -> Result<Document, String> {
    let is_fence = |line: &&str| line.trim_end() == "---";
    let lines: Vec<_> = text.trim().lines().collect();
    let Some((_, rest)) = lines.split_first().filter(|(first, _)| is_fence(first)) else {
        return Ok(Document { body: text.trim().into(), ..Document::default() });
    };
    let end = rest.iter().position(is_fence).ok_or("its front matter has no closing `---` line")?;
    Ok(Document {
        name: field(&rest[..end], "name"),
        description: field(&rest[..end], "description"),
        body: rest[end + 1..].join("\n").trim().into(),
    })
}

/// The CLIs accept front matter that is not YAML, such as `argument-hint: [a] [b]` or a description
/// with a colon. So each field is read alone, and as YAML only if it is quoted or a block.
fn field(lines: &[&str], key: &str) -> Option<String> {
    let (at, first) = lines.iter().enumerate().find_map(|(at, line)| {
        let (name, value) = line.split_once([':', '：'])?;
        let name = name.trim_end().trim_matches(['"', '\'']);
        name.eq_ignore_ascii_case(key).then_some((at, value.trim()))
    })?;
    let goes_on = |line: &&str| line.is_empty() || line.starts_with(char::is_whitespace);
    let rest = lines[at + 1..].iter().copied().take_while(goes_on);
    let value = std::iter::once(first).chain(rest).collect::<Vec<_>>().join("\n");
    if value.trim_start().starts_with(['"', '\'', '|', '>'])
        && let Ok(value) = serde_saphyr::from_str::<String>(&value)
    {
        return tidy(&value);
    }
    let bare: Vec<_> = value.lines().filter_map(|line| line.split(" # ").next()).collect();
    tidy(&bare.join(" "))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn descriptions_are_read_in_each_way_that_people_write_them() {
        for (front, description) in [
            ("description: Use when: a PDF\nargument-hint: [a] [b]", "Use when: a PDF"),
            ("description: >-\n  Two\n  lines\nname: x", "Two lines"),
            ("description:\n  \"Say \\\"hi\\\"\"", "Say \"hi\""),
            ("description: \"Quoted\" at the start", "\"Quoted\" at the start"),
            ("Description：处理 PDF", "处理 PDF"),
            ("metadata:\n  description: inner\ndescription: outer # note", "outer"),
        ] {
            let document = markdown(&format!("---\n{front}\n---\nBody")).unwrap();
            assert_eq!(document.description.as_deref(), Some(description));
            assert_eq!(document.body, "Body");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_field_spoils_another_or_the_body(
            value in "[ -~中：]{0,30}",
            body in "[a-z]([a-z\n-]{0,30}[a-z])?",
        ) {
            let text = format!("---\ndescription: {value}\nname: pdf\n---\n{body}\n");
            let document = markdown(&text).unwrap();
            prop_assert_eq!((document.name.as_deref(), document.body), (Some("pdf"), body));
        }

        #[test]
        fn a_toml_prompt_survives_quoting(prompt in "[a-z][ -~中\n]{0,30}[a-z]") {
            let text = format!("prompt = {}", serde_json::to_string(&prompt).unwrap());
            prop_assert_eq!(toml(&text).unwrap().body, prompt);
        }
    }
}
