//! What the engine reads out of an agent's Markdown: a project's section, a document, a doubt.

use std::{cmp::Reverse, ops::Range};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

const NO_CHANGE: [&str; 7] =
    ["no change", "nothing changes", "unchanged", "无需改动", "无改动", "无需修改", "无变更"];

struct Heading {
    level: usize,
    text: String,
    at: Range<usize>,
}

/// What can stand before the words of a line: bullets, numbers and emphasis.
fn is_dressing(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_digit() || "*_#>-+`.)、".contains(c)
}

fn headings(document: &str) -> Vec<Heading> {
    let (mut all, mut open) = (Vec::new(), None);
    for (event, at) in Parser::new(document).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                open = Some(Heading { level: level as usize, text: String::new(), at })
            }
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.text += &text,
            (Event::End(TagEnd::Heading(_)), _) => all.extend(open.take()),
            _ => {}
        }
    }
    all
}

/// Whether `text` has the name as a word of its own. Chinese sets no spaces around one.
fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (text.to_lowercase(), name.to_lowercase());
    let joins = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    text.match_indices(&name)
        .any(|(at, _)| !text[..at].ends_with(joins) && !text[at + name.len()..].starts_with(joins))
}

/// For each project, the text under its heading: one that is its name, or else one whose longest name it is.
pub(super) fn sections(document: &str, projects: &[&str]) -> Vec<Option<Range<usize>>> {
    let all = headings(document);
    let is_title = |index: usize| {
        index == 0 && all.len() > 1 && all[1..].iter().all(|it| it.level > all[0].level)
    };
    let own = |name: &&str| {
        let longest =
            |text: &str| projects.iter().filter(|it| mentions(text, it)).max_by_key(|it| it.len());
        let fit = |(index, heading): (usize, &Heading)| {
            let text = heading.text.trim();
            let is_name = [text, text.trim_start_matches(is_dressing)].contains(name);
            let rank = match is_title(index) {
                true => text.eq_ignore_ascii_case(name).then_some(2)?,
                false if is_name => 0,
                false => (longest(text) == Some(name)).then_some(1)?,
            };
            // What the projects share comes first, and can have a heading for each of them too.
            Some((rank, heading.level, Reverse(index)))
        };
        all.iter().enumerate().filter_map(fit).min().map(|(.., Reverse(index))| index)
    };
    let starts: Vec<_> = projects.iter().map(own).collect();
    let body = |index: usize| {
        let ends =
            |next: &usize| all[*next].level <= all[index].level || starts.contains(&Some(*next));
        all[index].at.end
            ..(index + 1..all.len()).find(ends).map_or(document.len(), |next| all[next].at.start)
    };
    starts.iter().map(|start| start.map(body)).collect()
}

/// Only a section that says nothing else counts: "No change. But bump the version." asks for work.
pub(super) fn asks_nothing(section: &str) -> bool {
    let text = section.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let is_all =
        |rest: &str| ["", " needed", " required", " here"].contains(&rest.trim_start_matches('s'));
    text.is_empty() || NO_CHANGE.iter().filter_map(|words| text.strip_prefix(words)).any(is_all)
}

/// A model often hands over a whole document inside a code block, whose own blocks it does not escape.
pub(super) fn unfenced(text: &str) -> &str {
    let is_fence = |line: &str| line.starts_with("```") || line.starts_with("~~~");
    let lines = text.split_inclusive('\n').scan(0, |at, line| {
        *at += line.len();
        Some((*at - line.len()..*at, line.trim_end()))
    });
    let fences: Vec<_> = lines.filter(|(_, line)| is_fence(line)).collect();
    let [(open, opening), .., (close, _)] = &fences[..] else { return text };
    let (inner, language) =
        (&text[open.end..close.start], opening.trim_start_matches(['`', '~', ' ']));
    let is_markdown = ["", "md", "markdown"].iter().any(|it| language.eq_ignore_ascii_case(it));
    let is_all =
        [&text[..open.start], &text[close.end..]].iter().all(|rest| headings(rest).is_empty());
    if is_markdown
        && is_all
        && inner.trim_start().starts_with('#')
        && (inner.len() * 2 > text.len() || !language.is_empty())
    {
        inner.trim()
    } else {
        text
    }
}

/// Whether a reply is only a word about the document, such as "I have changed the size."
pub(super) fn is_a_remark(reply: &str, document: &str) -> bool {
    reply.len() * 2 < document.len() && headings(reply).is_empty() && !headings(document).is_empty()
}

/// What stands between the tags, and the rest of the reply.
pub(super) fn tagged(reply: &str) -> Option<(&str, String)> {
    let opens = reply.match_indices("<document>").map(|(at, _)| at);
    // A reply can speak of the tag before it uses it.
    let start = opens.min_by_key(|&at| {
        (!reply[..at].rsplit('\n').next().unwrap_or_default().trim().is_empty(), at)
    })?;
    let (document, after) = reply[start + "<document>".len()..].rsplit_once("</document>")?;
    Some((document.trim(), format!("{}\n\n{}", reply[..start].trim(), after.trim()).trim().into()))
}

/// Each paragraph that begins with the mark, such as `DOUBT:`, however it is dressed. Code is left out.
pub(super) fn marked(reply: &str, mark: &str) -> Vec<String> {
    let code: Vec<_> = Parser::new(reply)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))))
        .map(|(_, at)| at)
        .collect();
    let (mut found, mut is_open, mut at) = (Vec::<String>::new(), false, 0);
    for line in reply.split_inclusive('\n') {
        let is_code = code
            .get(code.partition_point(|block| block.end <= at))
            .is_some_and(|block| block.start < at + line.len());
        at += line.len();
        let bare = line.trim_start_matches(is_dressing);
        let rest =
            bare.split_at_checked(mark.len()).filter(|(word, _)| word.eq_ignore_ascii_case(mark));
        let said = rest.and_then(|(_, rest)| {
            rest.trim_start_matches(['*', '_', '`']).strip_prefix([':', '：'])
        });
        match (said, found.last_mut()) {
            _ if is_code => is_open = false,
            (Some(said), _) => {
                found.push(said.trim_start_matches(['*', '_']).trim().into());
                is_open = true;
            }
            (None, Some(last)) if is_open && (last.is_empty() || !line.trim().is_empty()) => {
                *last = format!("{last}\n{}", line.trim_end()).trim().into()
            }
            _ => is_open = false,
        }
    }
    let is_nothing = |text: &str| {
        let text = text.trim_end_matches(['.', '。', '`']).to_lowercase();
        let sentence = text.split(['.', '。']).next().unwrap_or_default();
        ["", "no"].contains(&&*text) || ["none", "n/a", "无"].contains(&sentence)
    };
    found.retain(|text| !is_nothing(text));
    found
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn cut<'a>(document: &'a str, projects: &[&str]) -> Vec<Option<&'a str>> {
        sections(document, projects).into_iter().map(|at| Some(document[at?].trim())).collect()
    }

    #[test]
    fn a_section_is_found_by_its_heading_however_that_is_written() {
        let document = "# Paging in api and web\r\n## API shape\r\nShared.\r\n```\r\n## web\r\n```\r\n## `api`\r\nA\r\n### Steps\r\n1\r\n## Project: Web-Admin\r\nB\r\n\r\n前端 项目的改动\r\n---\r\nC";
        assert_eq!(
            cut(document, &["api", "web", "web-admin", "前端 项目"]),
            [Some("A\r\n### Steps\r\n1"), None, Some("B"), Some("C")]
        );
        assert_eq!(cut("# api\nAll of it.", &["api"]), [Some("All of it.")]);
        assert_eq!(cut("# api\nAbout.\n## api\nIts part.", &["api"]), [Some("Its part.")]);
        let shared =
            "## Interfaces\n### API\nS\n### web\nS\n## Projects\n### 1. `api`\nA\n### 2) web\nB";
        assert_eq!(cut(shared, &["api", "web"]), [Some("A"), Some("B")]);
    }

    #[test]
    fn only_a_section_that_says_so_asks_for_nothing() {
        for section in ["", "No change.", "**No changes needed.**", "- unchanged", "无需改动。"]
        {
            assert!(asks_nothing(section), "{section}");
        }
        for section in [
            "No change to the schema, but add a route.",
            "Add a route. No change elsewhere.",
            "No change. But bump the version.",
        ] {
            assert!(!asks_nothing(section), "{section}");
        }
    }

    #[test]
    fn a_mark_counts_at_the_start_of_a_line_of_prose() {
        let reply = "No DOUBT: here.\n```\nDOUBT: code\n```\n**Doubt:** one\r\ngoes on\r\n\r\nProse.\n- DOUBT：二\n\nDOUBT: None. All is clear.\n## DOUBT:\n\nthree\n1. DOUBT: None of it fits";
        assert_eq!(marked(reply, "DOUBT"), ["one\ngoes on", "二", "three", "None of it fits"]);
    }

    #[test]
    fn a_document_is_what_stands_between_its_tags() {
        let reply = "Here is the <document> again.\n<document>\n# D\n</document>\nDone.";
        assert_eq!(tagged(reply), Some(("# D", "Here is the <document> again.\n\nDone.".into())));
        assert_eq!(tagged("<document> with no end"), None);
    }

    #[test]
    fn a_document_inside_a_code_block_is_taken_out_of_it() {
        let document = "# D\n## api\n```sh\n# a comment\n```\nMore.";
        assert_eq!(
            unfenced(&format!("Here it is:\r\n```Markdown\r\n{document}\n```\nOK?")),
            document
        );
        assert_eq!(unfenced(&format!("```\n{document}\n```")), document);
        for text in [
            document,
            "# D\n```md\n# An example\n```",
            "Run this to see the fault:\n```\n# make\n```",
        ] {
            assert_eq!(unfenced(text), text);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn sections_never_overlap(text in "(#{1,3} |api|web|İ|界|\n|\r\n|```|---|DOUBT:|</?document>| ){0,60}") {
            if let [Some(a), Some(b)] = &sections(&text, &["api", "web"])[..] {
                prop_assert!(text.get(a.clone()).is_some() && text.get(b.clone()).is_some());
                prop_assert!(a.end <= b.start || b.end <= a.start);
            }
            prop_assert!(marked(&text, "DOUBT").len() <= text.matches("DOUBT:").count());
            prop_assert!(text.contains(unfenced(&text)));
            prop_assert!(tagged(&text).is_none_or(|(document, _)| text.contains(document)));
        }
    }
}
