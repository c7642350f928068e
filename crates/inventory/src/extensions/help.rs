//! Reads the commands and flags that a CLI's `--help` shows.

/// One line of a list of commands.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    /// The name and its aliases.
    names: Vec<String>,
    /// The rest of the line: its arguments and what it does.
    pub rest: String,
}

/// Some CLIs begin each entry with one of `programs` and then `group`, and some with the command.
pub(super) fn commands(help: &str, programs: &[&str], group: Option<&str>) -> Vec<Entry> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut entries = Vec::new();
    // Within a list, the indentation of its entries once that is known. Deeper lines continue one.
    let mut list: Option<Option<usize>> = None;
    let mut is_usage = false;
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        if indent(line) == 0 {
            let heading = line.trim_end().trim_end_matches(':').to_lowercase();
            is_usage = heading == "usage";
            list = (is_usage || heading.ends_with("commands")).then_some(None);
            continue;
        }
        if list.as_mut().is_none_or(|depth| indent(line) != *depth.get_or_insert(indent(line))) {
            continue;
        }
        let mut words = line.split_whitespace().peekable();
        let is_entry = match words.next_if(|word| programs.contains(word)) {
            Some(_) => group.is_none_or(|group| words.next() == Some(group)),
            None => !is_usage,
        };
        if !is_entry {
            continue;
        }
        if let Some(names) = words.next().filter(|word| word.starts_with(char::is_alphabetic)) {
            let names = names.trim_end_matches([',', ':']).split('|').map(Into::into).collect();
            entries.push(Entry { names, rest: words.collect::<Vec<_>>().join(" ") });
        }
    }
    entries
}

/// The first of `names` that is a command.
pub(super) fn find<'a>(
    entries: &'a [Entry],
    names: &[&'static str],
) -> Option<(&'static str, &'a Entry)> {
    names.iter().find_map(|name| {
        let entry = entries.iter().find(|entry| entry.names.iter().any(|known| known == name))?;
        Some((*name, entry))
    })
}

/// Whether `flag` begins a line of options. A mention in some description does not count.
pub(super) fn has_flag(help: &str, flag: &str) -> bool {
    help.lines().any(|line| {
        let words = line.split([' ', ',', '=']).filter(|word| !word.is_empty());
        line.len() - line.trim_start().len() <= 8
            && words.take_while(|word| word.starts_with('-')).any(|word| word == flag)
    })
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn only_entries_are_commands(
            rows in vec(("[a-z]{4,9}", "[ -~]{0,20}"), 0..6),
            lead in "(cli mcp )?",
            end in "\r?\n",
        ) {
            let list: String = rows
                .iter()
                .map(|(name, words)| format!("  {lead}{name} <name>  Does{end}      login {words}{end}"))
                .collect();
            let help = format!("Usage:{end}  logout{end}{end}Commands:{end}{list}Options:{end}  add{end}");
            let found = commands(&help, &["cli"], Some("mcp"));
            let names: Vec<_> = found.iter().map(|entry| &entry.names[0]).collect();
            prop_assert_eq!(names, rows.iter().map(|(name, _)| name).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_flag_in_a_description_is_not_offered() {
        let help = "Options:\n  -a, --available  Needs --json\n                   --json is gone";
        assert!(has_flag(help, "--available") && !has_flag(help, "--json"));
    }
}
