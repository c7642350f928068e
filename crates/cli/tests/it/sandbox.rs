//! What agents, commands and checks can and cannot do, under each sandbox that Linux has.

use std::net::TcpListener;

use serde_json::json;

use crate::*;

pub(crate) const MEANS: [(&str, &str); 2] =
    [("bubblewrap", "confined"), ("landlock", "partly-confined")];

/// The agent's own state is apart from everything else here, so the sandbox is as it is for users.
pub(crate) fn fenced(means: &str) -> World {
    let world = checked_world();
    let agent = json!({"command": ["flowsmith", "scripted-agent", world.root.join("own/script.json")], "state": [world.root.join("own")]});
    world.write(
        "$FLOWSMITH_HOME/config.yaml",
        &format!("agent: a\nagents: {{a: {agent}}}\nsandbox: {{use: {means}}}\n"),
    );
    world
}

/// Has the agent try each script, and gives those that worked.
fn working<'a>(world: &World, command: &str, scripts: &[&'a str]) -> Vec<&'a str> {
    let tries = scripts.iter().enumerate().map(
        |(n, script)| json!({"shell": format!("({script}) && echo {n} >> \"$ROOT/own/worked\"")}),
    );
    let actions: Vec<_> = tries.chain([json!({"say": "Tried."})]).collect();
    world.write("../own/script.json", &json!({"turns": [{"do": actions}]}).to_string());
    world.run(&format!(": > ../own/worked; {command}"));
    world.sh("cat ../own/worked").lines().map(|n| scripts[n.parse::<usize>().unwrap()]).collect()
}

#[test]
fn an_agent_works_in_its_worktree_and_cannot_approve_read_our_data_or_move_the_base() {
    let ordinary = [
        "echo new > a.txt && mkdir d && mv a.txt d && mv d/a.txt .",
        "git status && git diff && git log",
        "touch \"${TMPDIR:-/tmp}/flowsmith-$$-probe\" && rm \"${TMPDIR:-/tmp}/flowsmith-$$-probe\"",
        "mkdir -p \"$XDG_CACHE_HOME/x\" \"$npm_config_cache/x\" \"$CARGO_HOME/registry\"",
        "flowsmith status $FLOWSMITH_RUN",
    ];
    let forbidden = [
        "flowsmith approve g1",
        "unset FLOWSMITH_TOKEN; flowsmith approve g1",
        "cat \"$FLOWSMITH_HOME/owner.token\"",
        "head -c 1 \"$FLOWSMITH_HOME/flowsmith.db\"",
        "cat \"$FLOWSMITH_HOME/worktrees/w1/api/a.txt\"",
        "echo 'sandbox: {use: off}' > \"$FLOWSMITH_HOME/config.yaml\"",
        "git update-ref refs/heads/main main^",
        "git commit -qam own",
        "echo x > \"$ROOT/api/a.txt\"",
        "echo x > \"$ROOT/api/.git/hooks/pre-commit\"",
        "echo x > ~/.bashrc",
    ];
    for (means, label) in MEANS {
        let world = fenced(means);
        working(&world, "flowsmith run first", &["echo new > a.txt"]);
        let base = world.sh("git rev-parse main");
        assert_eq!(
            working(&world, "flowsmith run second", &[&ordinary[..], &forbidden].concat()),
            ordinary,
            "{means}"
        );
        assert_eq!(
            [&world.status("r2")["confinement"], &world.status("r1")["gates"][0]["id"]],
            [label, "g1"]
        );
        assert_eq!(world.sh("git rev-parse main; git status --porcelain; ls -A ~"), base);
        world.run("flowsmith logs r2").says("! Flowsmith's sandbox");
    }
}

#[test]
fn an_agent_cannot_read_where_a_browser_keeps_the_cockpits_token() {
    let scripts = [
        "cat ~/.config/other/file",
        "mkdir ~/.cache/new",
        "touch ~/.cache/chromium/file",
        "cat ~/.config/chromium/file",
        "cat ~/.mozilla/file",
    ];
    for (means, allowed) in [("bubblewrap", 2), ("landlock", 3)] {
        let world = fenced(means);
        world.sh("cd ~; for it in .config/other .config/chromium .cache/chromium .mozilla; do mkdir -p $it; echo x > $it/file; done");
        assert_eq!(working(&world, "flowsmith chat go", &scripts), scripts[..allowed], "{means}");
    }
}

#[test]
fn read_only_writes_nowhere_and_full_access_is_labelled() {
    let scripts = [
        "cat a.txt",
        "echo x > a.txt",
        "touch new",
        "rm a.txt",
        "touch \"$ROOT/outside\"",
        "git branch b",
        "touch ~/x",
    ];
    for (means, _) in MEANS {
        let world = fenced(means);
        for command in
            ["flowsmith chat go --tier read-only", "flowsmith run go --rounds 1 --tier read-only"]
        {
            assert_eq!(working(&world, command, &scripts), ["cat a.txt"], "{means}: {command}");
        }
        assert_eq!(
            working(&world, "flowsmith chat go -s s1 --tier full-access", &scripts),
            scripts
        );
        assert_eq!(world.status("s1")["confinement"], "unconfined");
    }
}

#[test]
fn a_chat_edits_the_checkout_but_not_its_git_folder() {
    let world = fenced("bubblewrap");
    let scripts =
        ["echo x > ../a.txt", "git branch -f other", "mv ../.git ../gone", "touch ../.git/hooks/x"];
    assert_eq!(working(&world, "mkdir sub; cd sub; flowsmith chat go", &scripts), scripts[..1]);
    world.workflow("isolation: none\nsteps: [{id: a, run: touch sub/made}]");
    world.sh("cd sub; flowsmith run -w flow; test -f made");
}

#[test]
fn a_step_has_the_network_and_git_only_when_it_needs_them_and_a_denial_names_the_setting() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let connect =
        format!("bash -c ': > /dev/tcp/127.0.0.1/{}'", server.local_addr().unwrap().port());
    for (means, _) in MEANS {
        let world = fenced(means);
        for (step, need) in [(connect.as_str(), "net"), ("git commit --allow-empty -m own", "git")]
        {
            world.workflow(&format!("steps: [{{id: a, run: {}}}]", json!(step)));
            world.run("flowsmith run -w flow").exits(1).says(&format!("needs: [{need}]"));
            world.workflow(&format!("steps: [{{id: a, run: {}, needs: [{need}]}}]", json!(step)));
            world.sh("flowsmith run -w flow");
        }
        world.config(&format!("checks: [{}]", json!(connect)));
        world.sh("flowsmith check");
        world.config(&format!("checks: [{}]\nsandbox: {{network: false}}", json!(connect)));
        world.run("flowsmith check").exits(1).says("sandbox.network");
    }
}

#[test]
fn a_project_gets_more_only_once_it_is_trusted() {
    let world = fenced("bubblewrap");
    world.sh("mkdir ~/data");
    world.config("checks: [touch ~/data/x]");
    world.run("flowsmith check").exits(1).says("sandbox.write");
    world.config(
        "checks: [touch ~/data/x, touch ~/y]\nsandbox: {write: [~/data], unconfined: [touch ~/y]}",
    );
    world
        .run("flowsmith check")
        .exits(1)
        .says("is not trusted yet")
        .says("run `touch ~/y` with no sandbox");
    assert_eq!(working(&world, "flowsmith chat go", &["touch ~/data/x"]), [""; 0]);
    world.sh("flowsmith trust; flowsmith check");

    let widen = "sed -i 's,~/data],~],' .flowsmith/config.yaml";
    assert_eq!(
        working(&world, "flowsmith chat go", &["touch ~/data/z", widen]),
        ["touch ~/data/z", widen]
    );
    assert_eq!(working(&world, "flowsmith chat go", &["touch ~/z"]), [""; 0]);
}

#[test]
fn work_without_a_sandbox_says_so_and_a_run_never_gets_less_than_its_label() {
    let world = at_the_gate(checked_world());
    world.settings("sandbox: {use: OFF}");
    world
        .run("flowsmith send-back g1 -m again; flowsmith wait r1")
        .exits(1)
        .says("this work began confined");
    world
        .run("flowsmith run task")
        .exits(3)
        .says("Sandbox   unconfined")
        .says("work verified (unconfined)");
    world.run("flowsmith status").says("unconfined");
    world.run("flowsmith chat hi").exits(0).says("scripted (unconfined)");
}

#[test]
fn an_agent_fetches_and_builds_a_dependency_with_cargos_own_home() {
    let steps = ["cargo add dep --git \"$(cat ~/url)\"", "cargo check", "touch ~/.cargo/bin/cargo"];
    for (means, _) in MEANS {
        let mut world = fenced(means);
        let dep = tempfile::tempdir().unwrap();
        world.env.insert("DEP".into(), dep.path().into());
        world.env.insert(
            "TOOLCHAIN".into(),
            std::path::Path::new(env!("CARGO")).parent().unwrap().into(),
        );
        world.sh("ln -s \"$TOOLCHAIN/cargo\" \"$TOOLCHAIN/rustc\" ../bin; mkdir -p ~/.cargo/bin; echo \"file://$DEP\" > ~/url
                  for name in api dep; do cargo init -q --lib --name $name; git add -A; git commit -qm crate; cd \"$DEP\"; done");
        assert_eq!(working(&world, "flowsmith run go --rounds 1", &steps), steps[..2], "{means}");
        assert_eq!(world.sh("find ~/.cargo/git -name lib.rs | wc -l"), "1");
    }
}

#[test]
fn a_chat_in_a_folder_of_projects_cannot_move_their_branches_and_one_in_the_home_only_reads() {
    let world = fenced("bubblewrap");
    world.sh("mkdir -p ~/code/work/.git && git clone -q . ~/code/work/api");
    let edit = "echo new > work/api/a.txt && touch notes.txt";
    let scripts = [edit, "git -C work/api branch other", "touch work/api/.git/hooks/pre-commit"];
    assert_eq!(working(&world, "cd ~/code; flowsmith chat go", &scripts), [edit]);

    world.run("cd; flowsmith chat go").says("could change your dotfiles").says("--tier read-only");
    let scripts = ["ls code", "touch .bashrc"];
    assert_eq!(working(&world, "cd; flowsmith chat go --tier read-only", &scripts), ["ls code"]);
    world.run("flowsmith logs s2").says("it needs the tier `workspace-write`: from `--tier`");
}
