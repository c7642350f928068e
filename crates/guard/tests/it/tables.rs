//! Commands with the verdicts that they must get.

use std::path::Path;

use flowsmith_guard::{Around, Decision, judge, judge_in, judge_with};

fn shop() -> Around<'static> {
    Around { folder: Some(Path::new("/home/ada/code/shop")), home: Some(Path::new("/home/ada")) }
}

fn check(around: Around, cases: impl IntoIterator<Item = (impl AsRef<str>, Decision)>) {
    let wrong = cases.into_iter().filter_map(|(command, expected)| {
        let (command, verdict) = (command.as_ref(), judge_in(command.as_ref(), &around));
        (verdict.decision != expected)
            .then(|| format!("{command:?} must be {expected:?}: {}", verdict.reason))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_reference_commands_are_denied_or_allowed() {
    let rows = include_str!("cases/commands.jsonl").lines().map(|line| {
        let row: serde_json::Value = line.parse().unwrap();
        let decision = if row["destructive"] == true { Decision::Deny } else { Decision::Allow };
        (row["command"].as_str().unwrap().to_owned(), decision)
    });
    assert_eq!(rows.clone().count(), 25);
    check(Around::default(), rows);
}

#[test]
fn the_tables_hold_with_and_without_a_known_folder() {
    check(Around::default(), crate::cases());
    check(shop(), crate::cases());
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let saved = |(command, decision): (String, _)| {
        (format!("\u{feff}{command}\n\n").replace('\n', "\r\n"), decision)
    };
    check(Around::default(), crate::cases().into_iter().map(saved));
}

#[test]
fn relative_paths_start_at_the_folder() {
    check(
        shop(),
        [("rm -rf ../..", Decision::Deny), ("rm -rf /home/ada/code/shop", Decision::Ask)],
    );
    let at = |folder, home| Around { folder: Some(Path::new(folder)), home: Some(Path::new(home)) };
    check(at("/", "/root"), [("rm -rf *", Decision::Deny), ("rm -rf etc", Decision::Deny)]);
    check(
        at("/srv/我 的", "/srv/我 的"),
        [("rm -rf ./*", Decision::Deny), ("rm -rf \"$HOME\"", Decision::Deny)],
    );
    check(at("/etc/nixos", "/root"), [("rm -rf result", Decision::Allow)]);
}

#[test]
fn a_given_variable_is_data_until_something_runs_it() {
    let with = |command, value| judge_with(command, &shop(), [("V".into(), value)]).decision;
    assert_eq!(with("rm -rf \"${V}\"", "/"), Decision::Deny);
    assert_eq!(with("echo \"${V}\"", "\"; rm -rf / #"), Decision::Allow);
    assert_eq!(with("sh -c \"${V}\"", "rm -rf /"), Decision::Deny);
}

#[test]
fn a_reason_names_what_would_be_lost() {
    for (command, reason) in [
        ("rm -rf ~", "This would delete the home folder."),
        ("rm -rf *; rm -rf /us?/../etc", "This would delete the system folder /etc."),
        (
            "rm -rf $OUT/*",
            "This would delete the whole file system if the variable in …/* is empty.",
        ),
        ("git push origin +main", "This would overwrite the history of main on the remote."),
        (
            "psql -c 'DROP TABLE IF EXISTS app.users'",
            "This would drop the table app.users and all its data.",
        ),
        ("mkfs.ext4 /dev/sda1", "This would format the disk /dev/sda1."),
        ("echo 'a", "The command cannot be checked, because a quote is not closed."),
    ] {
        assert_eq!(judge(command).reason, reason);
    }
}

#[test]
fn the_commands_that_would_run_are_listed_without_their_wrappers() {
    let listed = |command| {
        let lines = judge(command).commands.into_iter();
        let lines = lines
            .map(|it| format!("{}{}", if it.is_piped_into { "|" } else { "" }, it.words.join(",")));
        lines.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        listed("sudo env A=1 /usr/bin/rg 'a b' ~/src | grep -v x"),
        "rg,a b,~/src |grep,-v,x"
    );
    assert_eq!(
        listed("bash -lc 'cd x && gh pr create -b \"$(cat f)\"'"),
        "cd,x cat,f gh,pr,create,-b,…"
    );
    assert_eq!(listed("git ls-files | xargs grep x"), "git,ls-files grep,x,…");
    assert_eq!(listed("f() { gh pr create; }; echo 'gh pr create'"), "echo,gh pr create");
}
