//! Whatever the files held, wiring and then removing keeps it.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{select, subsequence},
    test_runner::RngSeed,
};

use crate::*;

fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(16, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

fn json_file() -> impl Strategy<Value = String> {
    let members = vec![
        r#""hooks": {"Stop": [{"matcher": "x", "hooks": [{"command": "mine"}]}, 7], "Odd": null}"#,
        r#""mcpServers": {"mine": {"command": "flowsmith-like"}}"#,
        r#""statusLine": {"command": "mine"}"#,
        r#""enabledMcpjsonServers": ["mine"]"#,
        r#""项目": [1.50, "\u00e9\n", {}]"#,
    ];
    let gap = select(vec!["", " ", "\n  ", "\n\t", "\n\n    ", " /* c */ ", " // c\n"]);
    (subsequence(members, 1..=5).prop_shuffle(), gap)
        .prop_map(|(members, gap)| format!("{{{gap}{}{gap}}}", members.join(&format!(",{gap}"))))
}

fn toml_file() -> impl Strategy<Value = String> {
    let tops = vec![
        "",
        "a = 1 # c\nfeatures.b = true\n",
        "mcp_servers = { mine = { command = 'x' } }\nprojects = { x = { y = 1 } }\n",
        "mcp_servers.mine.command = 'x'\nhooks.state.k.enabled = true\n",
        "[mcp_servers.mine]\ncommand = 'x'\n\n[other]\n\n[projects.'/x']\ntrust_level = 'trusted'\n",
        "[[hooks.Stop]]\nmatcher = 'x'\n[hooks.state]\n",
    ];
    let tables =
        subsequence(vec!["\n[tui]\nt = '''\n# x\n'''\n", "# c\n", "[[list]]\n", "\n# d\n"], 0..=4);
    (select(tops), tables)
        .prop_map(|(top, tables)| format!("{top}{}z = 1\n# end\n", tables.concat()))
}

fn markdown() -> impl Strategy<Value = String> {
    let line =
        select(vec!["# A\n", "\n", "```\n", "~~~~\n", "项目 flowsmith\n", "<!-- x -->\n", "b\r\n"]);
    vec(line, 0..8).prop_map(|lines| lines.concat() + "end\n")
}

/// As some editor saves it.
fn saved(text: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (text, any::<[bool; 3]>()).prop_map(|(text, [crlf, mark, open])| {
        let text = if open { text.trim_end() } else { &text };
        let text =
            if crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.into() };
        format!("{}{text}", if mark { "\u{feff}" } else { "" })
    })
}

/// All that is not white space.
fn ink(text: &str) -> String {
    text.split_whitespace().collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn removal_restores_the_bytes_and_without_a_record_all_but_white_space(
        json in vec(saved(json_file()), 3),
        toml in vec(saved(toml_file()), 2),
        text in vec(saved(markdown()), 2),
    ) {
        let names = [SETTINGS, ".mcp.json", HOOKS, ".codex/config.toml", TRUST, "CLAUDE.md", "AGENTS.md"];
        let texts = json.iter().chain(&toml).chain(&text).map(String::as_str);
        let files: Vec<_> = names.into_iter().zip(texts).collect();
        let project = Project::with(&files);
        let before = project.tree();
        project.wire();
        prop_assert!(project.wire().changes.is_empty());
        project.remove();
        prop_assert_eq!(project.tree(), before.clone());

        project.wire();
        // Without a record the project's trust would stay, so that is taken out of an edited file first.
        project.append(TRUST, "\n");
        Plan::removal(&project.site, &["codex".into()]).unwrap().apply().unwrap();
        prop_assert_eq!(ink(&project.read(TRUST)), ink(&toml[1]));
        Plan::wiring(&project.site, &["codex".into()]).unwrap().apply().unwrap();
        project.forget();
        let trust = project.read(TRUST);
        project.remove();
        prop_assert!(project.tree().keys().eq(before.keys()));
        for (name, text) in files.iter().filter(|(name, _)| *name != TRUST) {
            prop_assert_eq!(ink(&project.read(name)), ink(text), "{}", name);
        }
        prop_assert!(trust.contains("trusted_hash") && !project.read(TRUST).contains("trusted_hash"));
    }

    #[test]
    fn any_text_is_wired_or_refused_and_never_lost(
        name in select(vec![SETTINGS, ".mcp.json", TRUST, "AGENTS.md", "moflo.yaml"]),
        parts in vec(select(vec!["{", "}", "[", "]", "\"hooks\"", "hooks", ":", "=", ",", "\n", "\r", " ", "1", "é", "#", "//", "`"]), 0..7),
    ) {
        let project = Project::with(&[(name, &parts.concat())]);
        let before = project.tree();
        if let Ok(plan) = Plan::wiring(&project.site, &[]) {
            plan.apply().unwrap();
            prop_assert!(project.wire().changes.is_empty());
            project.remove();
        }
        prop_assert_eq!(project.tree(), before);
    }
}
