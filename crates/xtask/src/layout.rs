//! Holds the architecture page true.

use std::{collections::BTreeMap, fs};

use crate::ROOT;

fn dependencies(name: &str) -> Vec<String> {
    let manifest = fs::read_to_string(format!("{ROOT}/crates/{name}/Cargo.toml")).unwrap();
    let section =
        manifest.split("\n[").find(|section| section.starts_with("dependencies]")).unwrap();
    section
        .lines()
        .skip(1)
        .filter_map(|line| line.split(['.', ' ']).next())
        .map(String::from)
        .collect()
}

#[test]
fn the_table_of_crates_is_true() {
    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Crates")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `")).map(|line| {
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        (cells[1].to_owned(), cells[3].to_owned())
    });
    let crates = fs::read_dir(format!("{ROOT}/crates")).unwrap().map(|entry| {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let all = dependencies(&name);
        let mut ours: Vec<_> =
            all.iter().filter_map(|name| name.strip_prefix("flowsmith-")).collect();
        ours.sort();
        (name, ours.join(", "))
    });
    assert_eq!(BTreeMap::from_iter(rows), BTreeMap::from_iter(crates));
}

#[test]
fn the_crates_that_decide_have_no_runtime() {
    for name in ["protocol", "engine", "agents"] {
        assert!(!dependencies(name).iter().any(|name| name.starts_with("tokio")), "{name}");
    }
}

/// Only `host` is checked for other systems, so nothing else may need the check.
#[test]
fn only_host_knows_the_system() {
    let bound = regex::Regex::new(
        r#"\b(os::(unix|linux|fd|windows)|(net|signal)::(unix|windows)|(libc|rustix|nix|windows_sys)::|Unix(Stream|Listener|Datagram)|env::vars(_os)?\(|(Command::new|Path::new|File::open)\("/(bin|dev|proc|usr)|cfg(_attr)?\(((not|any|all)\()*(unix|windows|target_os))"#,
    )
    .unwrap();
    let mut found = Vec::new();
    let crates = fs::canonicalize(format!("{ROOT}/crates")).unwrap();
    for entry in ignore::Walk::new(&crates).map(Result::unwrap) {
        let path = entry.path().strip_prefix(&crates).unwrap();
        let is_exempt = ["host", "testkit", "xtask"].iter().any(|name| path.starts_with(name))
            || path.with_extension("").iter().any(|part| part == "tests");
        if is_exempt || path.extension().is_none_or(|it| it != "rs") {
            continue;
        }
        let text = fs::read_to_string(entry.path()).unwrap();
        let shipped = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        found.extend(
            bound.find_iter(shipped).map(|it| format!("{}: {}", path.display(), it.as_str())),
        );
    }
    assert!(found.is_empty(), "move these into crates/host: {found:#?}");
}
