//! Changes and files of workspaces, runs and chats, through the protocol.

use crate::{workspaces::Desk, *};

impl Desk {
    /// `more` adds to the parameters.
    fn diff(&self, of: &str, path: &str, more: Value) -> Value {
        let changes = self.changes(of);
        let mut params = json!({"of": of, "project": "api", "from": changes["from"], "to": changes["to"], "path": path});
        params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.call("change/diff", params)
    }

    fn read(&self, of: &str, path: &str) -> Value {
        self.call("file/read", json!({"of": of, "project": "api", "path": path}))
    }

    fn names(&self, of: &str, path: &str) -> String {
        let view = self.call("file/list", json!({"of": of, "project": "api", "path": path}));
        let name = |it: &Value| {
            format!("{}{}", text(&it["name"]), if it["is_folder"] == true { "/" } else { "" })
        };
        view["entries"].as_array().unwrap().iter().map(name).collect::<Vec<_>>().join(" ")
    }

    fn find(&self, of: &str, query: &str) -> Value {
        self.call("file/find", json!({"of": of, "query": query}))
    }
}

#[test]
fn each_kind_of_change_is_listed_and_has_its_own_diff() {
    let desk = Desk::new(world());
    desk.sh("seq 30 > old; echo x > gone; echo x > tool; echo x > was-file; git add -A; git commit -qm more");
    desk.create("worktree", &["api"]);
    desk.within("w1", "git mv old 'new 项目'; git commit -qm move; sed -i 's/^15$/half/' new*; rm gone was-file; chmod +x tool
        mkdir was-file; echo y > was-file/inner; printf '\\357\\273\\277one\\r\\n' > '*'; printf 'a\\0b' > -bin; ln -s /nowhere link");
    assert_eq!(
        desk.changed("w1"),
        "added *, added -bin, deleted gone, added link, renamed new 项目, modified tool, deleted was-file, added was-file/inner"
    );
    let hunks = |path, more| text(&desk.diff("w1", path, more)["hunks"]).to_owned();
    assert_eq!(hunks("*", json!({})), "@@ -0,0 +1 @@\n+\u{feff}one\r\n");
    assert_eq!(hunks("was-file", json!({})), "@@ -1 +0,0 @@\n-x\n");
    assert_eq!(hunks("tool", json!({})), "");
    assert!(hunks("link", json!({})).contains("+/nowhere"));
    assert_eq!(
        hunks("new 项目", json!({"old_path": "old", "context": 0})),
        "@@ -15 +15 @@\n-15\n+half\n"
    );
    assert_eq!(
        hunks("new 项目", json!({"old_path": "old", "context": u32::MAX})).lines().count(),
        32
    );
    assert_eq!(desk.diff("w1", "-bin", json!({}))["type"], "binary");

    let versions = || {
        let changes = desk.changes("w1");
        [0, 1].map(|file| changes["files"][file]["version"].clone())
    };
    let before = versions();
    desk.within("w1", "echo two >> '*'");
    assert!(versions()[0] != before[0] && versions()[1] == before[1]);
}

#[test]
fn large_changes_come_whole_up_to_the_limits() {
    let desk = Desk::new(world());
    desk.create("none", &["api"]);
    desk.sh("seq -f 'line %g of a long file, as wide as code usually is' 20000 > long; seq 1500000 > huge");
    assert_eq!(text(&desk.diff("w1", "long", json!({}))["hunks"]).lines().count(), 20_001);
    assert_eq!(desk.diff("w1", "huge", json!({})), json!({"type": "too_large", "limit": 8 << 20}));
    let stored =
        json!({"of": "w1", "project": "api", "path": "huge", "tree": desk.changes("w1")["to"]});
    assert_eq!(
        [&desk.call("file/read", stored)["cut"], &desk.read("w1", "huge")["cut"]],
        [true, true]
    );

    desk.sh("rm long huge; mkdir many; cd many; touch $(seq 5003)");
    let changes = desk.changes("w1");
    assert_eq!(
        (changes["files"].as_array().unwrap().len(), &changes["file_count"]),
        (5_000, &json!(5_003))
    );
    assert_eq!(
        desk.call("file/list", json!({"of": "w1", "project": "api", "path": "many"}))["omitted"],
        3
    );
}

#[test]
fn a_run_shows_its_work_after_a_merge_or_a_discard_as_run_diff_does() {
    let desk = Desk::new(world());
    desk.agent(doing("echo new > a.txt; mkdir src; echo b > src/b.txt"));
    for n in [1, 2] {
        desk.run(&format!("flowsmith run task{n}")).exits(3);
    }
    for (run, then) in [
        ("r1", "true"),
        ("r1", "flowsmith discard r1"),
        ("r2", "flowsmith approve g2; flowsmith wait r2"),
    ] {
        desk.sh(then);
        assert_eq!(desk.changed(run), "modified a.txt, added src/b.txt", "{then}");
        assert_eq!(desk.changes(run)["path"].is_null(), then != "true");
        let hunks = desk.diff(run, "a.txt", json!({}))["hunks"].take();
        assert_eq!(hunks, "@@ -1 +1 @@\n-old\n+new\n");
        assert!(text(&desk.call("run/diff", json!({"run": run}))["text"]).contains(text(&hunks)));
        assert_eq!([desk.names(run, ""), desk.names(run, "src")], ["src/ a.txt", "b.txt"]);
        assert_eq!(desk.read(run, "src/b.txt")["text"], "b\n");
        assert_eq!(desk.find(run, "sb"), json!(["src/b.txt"]));
    }
    assert_eq!(desk.changed("s2"), desk.changed("r2"));
}

#[test]
fn files_are_listed_read_and_found_from_where_a_chat_works() {
    let desk = Desk::new(world());
    desk.sh("mkdir -p src/用户 ../both ../plain/.hidden ../fresh; echo built > .gitignore; echo x | tee built src/user_list.rs src/用户/列表.rs Zed src/gone.rs
             git add -A; git commit -qm more; git clone -q . ../both/api; git clone -q . ../both/web; rm src/gone.rs
             touch ../plain/notes.md ../plain/.hidden/notes; git -C ../fresh init -q; echo x > ../fresh/first
             cd src; flowsmith chat hello");
    assert_eq!(desk.changed("s1"), "added src/a.txt, deleted src/gone.rs");
    assert_eq!(desk.names("s1", ""), "src/ .gitignore a.txt built Zed");
    assert_eq!(desk.read("s1", "built"), json!({"type": "text", "text": "x\n", "cut": false}));
    assert_eq!(desk.find("s1", ""), json!(["a.txt", "user_list.rs", "用户/列表.rs"]));
    assert_eq!(desk.find("s1", "列"), json!(["用户/列表.rs"]));

    for folder in ["both", "plain", "fresh"] {
        desk.create("none", &[folder]);
    }
    assert_eq!(desk.find("w1", "usrlist"), json!(["api/src/user_list.rs", "web/src/user_list.rs"]));
    assert_eq!(desk.find("w2", "notes"), json!(["notes.md"]));
    assert!(text(&desk.changes("w2")["problem"]).contains("not in a git repository"));
    assert_eq!(desk.changed("w3"), "added first");
}

#[test]
fn paths_stay_in_the_project_and_objects_are_ids() {
    let desk = Desk::new(world());
    desk.sh("mkdir ../other; echo x > ../other/file; ln -s ../other out; ln -s .git in; ln -s ../other/file link
             python3 -c 'import os; os.mkfifo(\"pipe\")'");
    desk.create("none", &["api"]);
    let at = |path: &str| json!({"of": "w1", "project": "api", "path": path});
    let absolute = desk.root.join("other/file");
    for path in [
        "../other/file",
        "out/file",
        ".git/config",
        "in/config",
        absolute.to_str().unwrap(),
        "a\0",
        "",
    ] {
        assert!(desk.refusal("file/read", at(path)).starts_with("invalid"), "{path}");
    }
    for path in ["..", "out", "in", ".git"] {
        assert!(desk.refusal("file/list", at(path)).starts_with("invalid"), "{path}");
    }
    for path in ["pipe", "missing", "a.txt/below"] {
        assert!(desk.refusal("file/read", at(path)).starts_with("not-found"), "{path}");
    }
    assert_eq!(desk.read("w1", "link"), json!({"type": "link", "target": "../other/file"}));

    let changes = desk.changes("w1");
    let diff = |from: &Value, path| json!({"of": "w1", "project": "api", "from": from, "to": changes["to"], "path": path});
    for from in ["HEAD", "--stat", ""] {
        assert!(desk.refusal("change/diff", diff(&json!(from), "a.txt")).starts_with("invalid"));
    }
    for pattern in ["*.txt", ":(glob)**"] {
        assert!(
            desk.refusal("change/diff", diff(&changes["from"], pattern)).starts_with("not-found")
        );
    }
}

/// Once armed, it notes how many are running as each begins, and is slow.
const COUNTER: &str = r#"
test -e "$ROOT/running" || exec -a git "$ROOT/bin/real-git" "$@"
: > "$ROOT/running/$$"; all=("$ROOT"/running/*); echo ${#all[@]} >> "$ROOT/counts"
sleep 0.02; real "$@"; code=$?
rm "$ROOT/running/$$"; exit $code"#;

#[test]
fn a_hundred_worktrees_take_four_git_processes_at_most_and_none_of_the_users_locks() {
    const WORKTREES: usize = 100;
    let desk = Desk::new(world());
    let mut rpc = desk.connect_as_owner();
    for n in 0..=WORKTREES {
        let isolation = if n == 0 { "none" } else { "worktree" };
        let params =
            json!({"command": format!("make{n}"), "isolation": isolation, "folders": [desk.repo]});
        rpc.result("workspace/create", params);
    }
    desk.shim_git(COUNTER);
    desk.sh("mkdir ../running; : > ../counts");
    desk.kill_daemon();
    let mut watcher = desk.connect_as_owner();
    assert_eq!(
        watcher.result("overview/watch", json!({}))["workspaces"].as_array().unwrap().len(),
        WORKTREES + 1
    );
    desk.control("w2", json!({"type": "pin", "pinned": true}));
    assert!(watcher.receive()["method"].is_string());
    assert_eq!(desk.sh("cat ../counts"), "");

    let mut viewers: Vec<_> = (0..10).map(|_| desk.connect_as_owner()).collect();
    for (tens, viewer) in viewers.iter_mut().enumerate() {
        for id in (2..12).map(|units| tens * 10 + units).chain([1, 1]) {
            viewer.send("change/list", json!({"of": format!("w{id}")}));
        }
    }
    desk.sh("for n in $(seq 200); do echo $n > a.txt; (bash -c 'exec -a git real-git commit -qam $0' $n); done");
    for viewer in &mut viewers {
        for _ in 0..12 {
            let reply = viewer.receive();
            assert!(reply["result"][0]["to"].as_str().is_some_and(|to| !to.is_empty()), "{reply}");
        }
    }
    let most: usize = desk.sh("sort -n ../counts | tail -1").parse().unwrap();
    assert!((2..=4).contains(&most), "{most}");
    desk.until_no_process_is_left();
}
