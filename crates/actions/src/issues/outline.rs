//! Reads an epic's stories from its Markdown, and ticks their boxes. No IO.

use std::{collections::HashMap, ops::Range};

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::section;

#[derive(Debug, Default, PartialEq)]
pub struct Outline {
    /// Whether the text has the form of an epic, even with no story.
    pub is_epic: bool,
    /// Checklist lines first, then numbered lines, then the rest of the section.
    pub stories: Vec<Listed>,
    /// References to other repositories, as they are written.
    pub foreign: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct Listed {
    pub number: u64,
    /// Where the marks of its boxes are.
    boxes: Vec<usize>,
    pub is_ticked: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Checklist,
    Numbered,
    Section,
}

/// `url` is the epic's web address, which tells its repository and its own number.
pub fn outline(body: &str, url: &str) -> Outline {
    let (home, own) = url.rsplit_once("/issues/").unwrap_or_default();
    let (prose, sections) = prose(body);
    let mut outline = Outline { is_epic: !sections.is_empty(), ..Outline::default() };
    let (mut found, mut end) = (Vec::new(), 0);
    for line in prose.split_inclusive(['\n', '\r']) {
        let start = end;
        end += line.len();
        let is_inside = sections.get(sections.partition_point(|it| it.end <= start));
        let is_inside = is_inside.is_some_and(|it| it.start <= start);
        let (is_numbered, item) = list_item(line).unwrap_or_default();
        let boxed = ["[ ]", "[x]", "[X]"].iter().find_map(|it| item.strip_prefix(it));
        let mark = boxed.map(|_| end - item.len() + 1);
        let leads = |rest: &str| words(rest).next().is_some_and(|it| reference(it, home).is_some());
        // Elsewhere, a box that only mentions an issue is more likely a criterion than a story.
        let rank = match boxed {
            Some(rest) if is_inside || leads(rest) => Some(Rank::Checklist),
            _ => is_numbered.then_some(Rank::Numbered),
        };
        let references = words(line).filter_map(|word| Some((word, reference(word, home)?)));
        for (nth, (word, number)) in references.enumerate() {
            let rank = rank.filter(|_| nth == 0).or(is_inside.then_some(Rank::Section));
            match (rank, number) {
                (None, _) => {}
                (Some(_), None) => outline.foreign.push(word.into()),
                (Some(_), Some(number)) if own.parse() == Ok(number) => {}
                (Some(rank), Some(number)) => found.push((rank, number, mark.filter(|_| nth == 0))),
            }
        }
    }
    found.sort_by_key(|(rank, ..)| *rank);
    let mut places = HashMap::new();
    for (_, number, mark) in found {
        let place = *places.entry(number).or_insert_with(|| {
            outline.stories.push(Listed { number, boxes: Vec::new(), is_ticked: false });
            outline.stories.len() - 1
        });
        let story = &mut outline.stories[place];
        story.is_ticked |= mark.is_some_and(|at| body.as_bytes()[at] != b' ');
        story.boxes.extend(mark);
    }
    outline.is_epic |= !outline.stories.is_empty();
    outline
}

/// The same text, but for the marks in the stories' boxes.
pub fn tick(body: &str, url: &str, stories: &[u64]) -> String {
    let listed = outline(body, url).stories.into_iter().filter(|it| stories.contains(&it.number));
    let mut ticked = body.to_owned();
    for at in listed.flat_map(|it| it.boxes).filter(|&at| body.as_bytes()[at] == b' ') {
        ticked.replace_range(at..=at, "x");
    }
    ticked
}

/// The text with blanks in place of what lists no story, each byte where it was, and its sections of stories.
fn prose(body: &str) -> (String, Vec<Range<usize>>) {
    let blank = |bytes: &mut [u8]| {
        bytes.iter_mut().filter(|it| !b"\r\n".contains(it)).for_each(|it| *it = b' ');
    };
    let mut bytes = body.as_bytes().to_vec();
    let start = body.len() - body.trim_start_matches('\u{feff}').len();
    blank(&mut bytes[..start]);
    let ours = section::place(body).unwrap_or_default();
    let (mut sections, mut open, mut heading) = (Vec::new(), None, None::<String>);
    for (event, range) in Parser::new(&body[start..]).into_offset_iter() {
        let range = range.start + start..range.end + start;
        match event {
            _ if ours.contains(&range.start) => {}
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::BlockQuote(_))
            | Event::Code(_)
            | Event::InlineHtml(_) => blank(&mut bytes[range]),
            // A link means where it leads, whatever its words.
            Event::Start(Tag::Link { dest_url, .. })
                if dest_url.starts_with("http")
                    && dest_url.is_ascii()
                    && dest_url.len() <= range.len()
                    && body[range.clone()].as_bytes() == &bytes[range.clone()] =>
            {
                blank(&mut bytes[range.clone()]);
                let word = dest_url.split_whitespace().next().unwrap_or_default();
                bytes[range][..word.len()].copy_from_slice(word.as_bytes());
            }
            Event::Start(Tag::Heading { level, .. }) => {
                let ended = open.take_if(|(_, outer)| level <= *outer);
                sections.extend(ended.map(|(from, _)| from..range.start));
                heading = Some(String::new());
            }
            Event::Text(text) => heading.iter_mut().for_each(|it| it.push_str(&text)),
            Event::End(TagEnd::Heading(level)) => {
                let words = heading.take().unwrap_or_default().to_lowercase();
                let words = words.trim_matches(|c: char| !c.is_alphabetic());
                if ["stories", "user stories", "tasks"].contains(&words) {
                    open.get_or_insert((range.end, level));
                }
            }
            _ => {}
        }
    }
    sections.extend(open.map(|(from, _)| from..body.len()));
    blank(&mut bytes[ours]);
    (String::from_utf8(bytes).expect("whole characters were replaced"), sections)
}

/// Whether the item is numbered, and what follows its marker.
fn list_item(line: &str) -> Option<(bool, &str)> {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = rest.len() < line.len();
    let rest = rest.strip_prefix(if is_numbered { &['.', ')'][..] } else { &['-', '*', '+'] })?;
    rest.starts_with([' ', '\t']).then(|| (is_numbered, rest.trim_start()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"/#.-_:&".contains(c))
        .map(|word| word.trim_matches(['.', '-', '_', ':', '/']))
        .filter(|word| !word.is_empty())
}

/// `Some(None)` for an issue of another repository than the one at `home`.
fn reference(word: &str, home: &str) -> Option<Option<u64>> {
    let number = |text: &str| text.parse().ok().filter(|number| *number > 0);
    if let Some((repo, rest)) = word.split_once("/issues/").filter(|_| word.contains("://")) {
        let place = |url: &str| url.split_once("://").map(|(_, rest)| rest.to_ascii_lowercase());
        let number = number(rest.split('#').next()?)?;
        return Some((place(repo) == place(home)).then_some(number));
    }
    let (repo, rest) = word.split_once('#')?;
    let number = number(rest)?;
    match repo.matches('/').count() {
        0 if repo.is_empty() || repo.ends_with(':') => Some(Some(number)),
        1 => {
            let is_home = home.to_ascii_lowercase().ends_with(&format!("/{repo}").to_lowercase());
            Some(is_home.then_some(number))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const URL: &str = "https://github.com/acme/api/issues/1";
    const PARTS: &str = "- [ ] |- [x] |- [X] |\n- [ ] #1 |\n- [ ] #2 |\n- [ ] #3 |1. |#0|#2|#4| |\n|\r\n|\
        ```|`|## Tasks\n|项|<!--|-->|> |a/b#2|[项](http://a)|\u{feff}";

    fn shown(body: &str) -> String {
        let Outline { is_epic, stories, foreign } = outline(body, URL);
        let story = |it: &Listed| format!("{}{}", it.number, if it.is_ticked { "x" } else { "" });
        let words = is_epic.then(|| "epic".to_owned()).into_iter();
        words.chain(stories.iter().map(story)).chain(foreign).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn stories_are_found_as_people_write_them() {
        for (body, wanted) in [
            ("Like #4, it crashes.\n- see #5\n- [ ] does not bring back #6", ""),
            ("## Tasks\nNone yet.", "epic"),
            ("- [ ] #3 b\n* [X] **#2**: a\n  + [ ] #3\n- [ ] #1", "epic 3 2x"),
            ("1. First, #9, like #8\n2) #7\n\n- [ ] #4", "epic 4 9 7"),
            (
                "# 📋 STORIES:\nAlso #5.\n### Late\n- [x] 登录#6 (needs #7)\n# Notes\n#8",
                "epic 6x 5 7",
            ),
            ("Stories\n---\n#5\n\nRest\n---\n#6", "epic 5"),
            ("```\n- [ ] #2\n```\n<!--\n- [ ] #3\n-->\n\n    1. #4\n\n1. `#5`\n\n> - [ ] #6", ""),
            ("- [ ] other/api#2\n- [ ] ACME/api#3\n1. #4a &#5; x#6 #0", "epic 3 other/api#2"),
            ("- [ ] https://github.com/acme/api/issues/2#issuecomment-7", "epic 2"),
            ("- [ ] [#2](https://github.com/a/b/issues/2)", "https://github.com/a/b/issues/2"),
            ("1. #99999999999999999999999", ""),
        ] {
            assert_eq!(shown(body), wanted, "{body}");
            let windows = format!("\u{feff}{}\r\n\r\n", body.replace('\n', "\r\n"));
            assert_eq!(shown(&windows), wanted, "{windows:?}");
        }
    }

    #[test]
    fn the_section_that_we_wrote_lists_no_story() {
        assert_eq!(shown(&section::with("It crashes.", "## Tasks\n1. Undo #4")), "");
    }

    #[test]
    fn a_tick_finds_its_own_boxes() {
        let body = "`- [ ] #2`\r\n- [ ] #21\r\n- [ ] #2 项\r\n- [ ] #3 after #2\r\n";
        assert_eq!(tick(body, URL, &[2]), body.replace("[ ] #2 项", "[x] #2 项"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 256, ..ProptestConfig::default() })]

        #[test]
        fn a_tick_changes_only_marks_and_no_story(
            parts in prop::collection::vec(prop::sample::select(PARTS.split('|').collect::<Vec<_>>()), 0..30),
        ) {
            let body = parts.concat();
            let (before, ticked) = (outline(&body, URL), tick(&body, URL, &[2, 3]));
            prop_assert_eq!(ticked.len(), body.len());
            prop_assert!(body.bytes().zip(ticked.bytes()).all(|(a, b)| a == b || (a, b) == (b' ', b'x')));
            prop_assert_eq!(&tick(&ticked, URL, &[2, 3]), &ticked);
            let wanted = before.stories.iter().map(|it| {
                (it.number, it.is_ticked || ([2, 3].contains(&it.number) && !it.boxes.is_empty()))
            });
            let after = outline(&ticked, URL).stories;
            prop_assert!(wanted.eq(after.iter().map(|it| (it.number, it.is_ticked))));
            let numbers: std::collections::HashSet<_> = after.iter().map(|it| it.number).collect();
            prop_assert!(numbers.len() == after.len() && !numbers.contains(&1));
        }
    }
}
