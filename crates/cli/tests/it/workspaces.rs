//! Workspaces, through the protocol.

mod discarding;
mod kills;
mod runs;

use std::{cell::Cell, ops::Deref, path::Path};

use flowsmith_testkit::world::until;

use crate::*;

/// A world, with a person who calls the protocol.
pub(crate) struct Desk {
    world: World,
    commands: Cell<u32>,
}

impl Deref for Desk {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Desk {
    pub(crate) fn new(world: World) -> Self {
        Self { world, commands: Cell::new(0) }
    }

    /// With a new command id, unless it has one.
    fn numbered(&self, mut params: Value) -> Value {
        self.commands.set(self.commands.get() + 1);
        let id = json!(format!("c{}", self.commands.get()));
        params.as_object_mut().unwrap().entry("command").or_insert(id);
        params
    }

    #[track_caller]
    pub(crate) fn call(&self, method: &str, params: Value) -> Value {
        self.connect_as_owner().result(method, self.numbered(params))
    }

    /// The error, as `reason: message`.
    #[track_caller]
    pub(crate) fn refusal(&self, method: &str, params: Value) -> String {
        let reply = self.connect_as_owner().call(method, self.numbered(params));
        let error = reply.get("error").unwrap_or_else(|| panic!("{method} gave {reply}"));
        format!("{}: {}", text(&error["data"]["reason"]), text(&error["message"]))
    }

    fn creation(&self, isolation: &str, folders: &[&str]) -> Value {
        let folders: Vec<_> = folders.iter().map(|name| self.root.join(name)).collect();
        json!({"isolation": isolation, "folders": folders})
    }

    /// `folders` are relative to the world's root.
    #[track_caller]
    pub(crate) fn create(&self, isolation: &str, folders: &[&str]) -> Value {
        self.call("workspace/create", self.creation(isolation, folders))
    }

    #[track_caller]
    pub(crate) fn control(&self, id: &str, action: Value) -> Value {
        self.call("workspace/control", json!({"workspace": id, "action": action}))
    }

    #[track_caller]
    fn refused(&self, id: &str, action: Value) -> String {
        self.refusal("workspace/control", json!({"workspace": id, "action": action}))
    }

    fn list(&self) -> Vec<Value> {
        self.call("workspace/list", json!({})).as_array().unwrap().clone()
    }

    /// The newest workspace, once it is set up.
    fn prepared(&self) -> Value {
        until("it is set up", || self.list()[0]["preparing"] == false);
        self.list().remove(0)
    }

    /// Those of the first project.
    pub(crate) fn changes(&self, of: &str) -> Value {
        self.call("change/list", json!({"of": of}))[0].take()
    }

    /// The first project's changes, as `kind path, kind path`.
    #[track_caller]
    pub(crate) fn changed(&self, of: &str) -> String {
        let changes = self.changes(of);
        assert_eq!(changes["problem"], Value::Null);
        let files = changes["files"].as_array().unwrap().iter();
        let named = files.map(|file| format!("{} {}", text(&file["kind"]), text(&file["path"])));
        named.collect::<Vec<_>>().join(", ")
    }

    /// Runs a script in a workspace's worktree of `api`.
    #[track_caller]
    pub(crate) fn within(&self, id: &str, script: &str) -> String {
        self.sh(&format!("cd \"$FLOWSMITH_HOME/worktrees/{id}/api\"; {script}"))
    }

    /// Puts a script in git's place, in which `real` is git itself.
    pub(crate) fn shim_git(&self, script: &str) {
        self.sh("mv ../bin/git ../bin/real-git");
        let real = r#"real() { (exec -a git "$ROOT/bin/real-git" "$@"); }"#;
        self.write("../bin/git", &format!("#!/bin/bash\n{real}\n{script}\n"));
        self.sh("chmod +x ../bin/git");
    }

    /// Starts a chat whose turn goes on until `s1` is interrupted.
    fn keep_busy(&self, folder: &Value) {
        self.agent(json!([{"do": ["hang"]}]));
        self.call("session/send", json!({"folder": folder, "message": "work"}));
    }
}

/// Every name, mode, link and byte, with the index, HEAD and branch.
const FINGERPRINT: &str = "find . ! -name .git -printf '%p %m %l\\n' | sort
    find . -type f ! -name .git -exec sha256sum {} + | sort
    git status --porcelain --ignored; git ls-files --stage; git rev-parse HEAD; git branch --show-current";
/// Work of each kind that a worktree can hold.
const WORK: &str =
    "echo built > .gitignore; echo one > 'c 项目.txt'; git add -A; git commit -qm own
    printf 'staged\\r\\n' > a.txt; git add a.txt; printf 'edited\\r\\n' > a.txt
    echo ignored > built; mkdir empty; ln -s a.txt link; echo 'echo' > tool; chmod 750 tool";

#[test]
fn a_folder_is_opened_in_place_once_whatever_it_holds() {
    let desk = Desk::new(world());
    desk.sh("mkdir -p src ../plain ../both/notes; git clone -q . ../both/web; git clone -q . ../both/应用");
    let names = |view: Value| {
        let projects = view["projects"].as_array().unwrap().iter();
        projects.map(|it| text(&it["name"])).collect::<Vec<_>>().join(" ")
    };
    let opened =
        ["api", "api/src", "plain", "both"].map(|folder| names(desk.create("none", &[folder])));
    assert_eq!(opened, ["api", "api", "plain", "web 应用"]);

    desk.control("w1", json!({"type": "rename", "name": " <b>接口</b> "}));
    desk.control("w1", json!({"type": "pin", "pinned": true}));
    desk.sh("echo mine > a.txt");
    let before = desk.sh(FINGERPRINT);
    assert_eq!(desk.control("w1", json!({"type": "archive"}))["actions"], json!(["restore"]));
    assert_eq!(desk.sh(FINGERPRINT), before);
    desk.kill_daemon();
    let again = desk.create("none", &["api/src/.."]);
    let facts = ["id", "name", "pinned", "archived"].map(|key| &again[key]);
    assert_eq!(json!(facts), json!(["w1", "<b>接口</b>", true, false]));
    assert_eq!(desk.list().len(), 4);
}

#[test]
fn bad_input_is_refused_and_leaves_no_workspace() {
    let desk = Desk::new(world());
    desk.sh("mkdir ../plain; git clone -q . ../loose; git -C ../loose switch -q --detach");
    for (isolation, folders, words) in [
        ("worktree", &[][..], "invalid: a workspace has 1 to 64"),
        ("worktree", &["api", "plain"], "is not in a git repository"),
        ("worktree", &["loose"], "is on no branch"),
        ("none", &["api", "plain"], "exactly one folder"),
        ("none", &["api/a.txt"], "invalid: there is no folder"),
    ] {
        let refusal = desk.refusal("workspace/create", desk.creation(isolation, folders));
        assert!(refusal.contains(words), "{refusal}");
    }
    assert!(desk.list().is_empty());
    assert_eq!(
        desk.refused("w7", json!({"type": "archive"})),
        "not-found: there is no workspace w7"
    );
    desk.create("worktree", &["api"]);
    for name in ["", "two\nlines", &"长".repeat(201)] {
        assert!(desk.refused("w1", json!({"type": "rename", "name": name})).starts_with("invalid"));
    }
    assert!(
        desk.refused("w1", json!({"type": "add-project", "folder": desk.repo}))
            .contains("already in")
    );
}

#[test]
fn a_worktree_is_prepared_like_a_runs_and_what_the_set_up_writes_is_no_change() {
    let desk = Desk::new(world());
    desk.sh("echo secret > .env; printf '.env\\nmissing\\n' > .worktreeinclude; git add .worktreeinclude");
    desk.config("setup: until test -e \"$ROOT/go\"; do sleep 0.02; done; echo $(cat .env) $FLOWSMITH_PORT > made; echo oops; exit 3");
    let params = json!({"command": "once", "name": "Paging 分页", "isolation": "worktree", "folders": [desk.repo]});
    assert!(desk.refusal("workspace/create", params.clone()).starts_with("untrusted"));
    desk.sh("flowsmith trust");
    let made = desk.call("workspace/create", params.clone());
    assert_eq!(json!([made["preparing"], made["projects"][0]["base"]]), json!([true, "main"]));
    assert_eq!(made["folder"], made["projects"][0]["path"]);

    desk.kill_daemon();
    desk.until_no_process_is_left();
    desk.sh("touch ../go");
    let warnings = desk.prepared()["warnings"].to_string();
    assert!(
        warnings.contains("lists missing") && warnings.contains("exited with 3\\noops"),
        "{warnings}"
    );
    assert_eq!(desk.call("workspace/create", params)["id"], "w1");
    assert_eq!(desk.within("w1", "git branch --show-current"), "flowsmith/w1-paging-分页");
    assert_eq!(desk.changed("w1"), "");
    assert_eq!(desk.changes("w1")["left_out"], json!(["made"]));

    let port: u64 = desk.within("w1", "cat made").strip_prefix("secret ").unwrap().parse().unwrap();
    let run = desk.run("flowsmith run task --json").exits(3).json();
    assert!(run["workspace"] == "w2" && run["ports"][0] != port, "{run}");
}

#[test]
fn archiving_stops_a_set_up_and_restoring_runs_it_again() {
    let desk = Desk::new(world());
    desk.config("setup: touch began; until test -e \"$ROOT/go\"; do sleep 0.02; done; touch ended");
    desk.sh("flowsmith trust");
    let folder = desk.create("worktree", &["api"])["folder"].take();
    until("it has begun", || Path::new(text(&folder)).join("began").exists());
    desk.control("w1", json!({"type": "archive"}));
    desk.until_no_process_is_left();
    desk.sh("touch ../go");
    desk.control("w1", json!({"type": "restore"}));
    assert_eq!(desk.prepared()["warnings"], json!([]));
    assert_eq!(desk.within("w1", "ls"), "a.txt\nbegan\nended");
    assert_eq!(desk.changed("w1"), "");
}

#[test]
fn if_one_worktree_fails_all_are_rolled_back() {
    let desk = Desk::new(world());
    desk.sh("git clone -q . ../web; printf '\\0' > ../web/.worktreeinclude");
    let mut params = desk.creation("worktree", &["api", "web"]);
    params["command"] = json!("once");
    let refusal = desk.refusal("workspace/create", params.clone());
    assert!(refusal.contains(".worktreeinclude"), "{refusal}");
    assert_eq!(desk.refusal("workspace/create", params), refusal);
    let left = "for r in api web; do cd ../$r; git worktree list | wc -l; git branch | wc -l; done; ls ../home/worktrees";
    assert_eq!((desk.list().len(), desk.sh(left)), (0, "1\n1\n1\n1".into()));

    let one = desk.create("worktree", &["api"]);
    let add = json!({"type": "add-project", "folder": desk.root.join("web")});
    assert!(desk.refused("w2", add.clone()).contains(".worktreeinclude"));
    assert_eq!(desk.list(), [one]);
    desk.sh("rm ../web/.worktreeinclude");
    desk.within("w2", "echo notes > ../web");
    let two = desk.control("w2", add);
    assert_eq!(two["folder"], json!(desk.home.join("worktrees/w2")));
    assert_eq!(two["projects"][1]["name"], "web-2");
    desk.control("w2", json!({"type": "archive"}));
}

#[test]
fn an_archived_workspace_comes_back_byte_for_byte_and_its_chat_resumes() {
    let desk = Desk::new(world());
    desk.sh("git clone -q . ../web");
    let folder = desk.create("worktree", &["api"])["folder"].take();
    desk.keep_busy(&folder);
    assert_eq!(desk.refused("w1", json!({"type": "archive"})), "refused: s1 is at work in api");
    until("the agent has the prompt", || !desk.prompts().is_empty());
    desk.call("session/interrupt", json!({"session": "s1"}));
    desk.agent(json!([{"do": [{"say": "Here."}]}]));
    desk.control("w1", json!({"type": "add-project", "folder": desk.root.join("web")}));
    desk.within(
        "w1",
        &format!("{WORK}; cd ../web; git switch -q --detach; git commit -q --allow-empty -m loose"),
    );
    let both = format!("{FINGERPRINT}; cd ../web; {FINGERPRINT}");
    let before = desk.within("w1", &both);

    desk.control("w1", json!({"type": "archive"}));
    desk.until_no_process_is_left();
    assert_eq!(desk.sh("ls ../home/worktrees; git worktree list | wc -l"), "1");
    assert!(text(&desk.changes("w1")["problem"]).contains("is archived"));
    desk.run("flowsmith chat -s s1 again").exits(1).says("is archived");
    desk.sh("for r in api web; do git -C ../$r reflog expire --expire=now --all; git -C ../$r gc -q --prune=now; done");
    desk.control("w1", json!({"type": "restore"}));
    assert_eq!(desk.within("w1", &both), before);
    desk.sh("flowsmith chat -s s1 again");
    let last = desk.prompts().pop().unwrap();
    assert_eq!(json!([last["cwd"], last["resumed"]]), json!([folder, true]));
}

#[test]
fn a_confined_chat_works_in_the_worktrees_and_leaves_git_and_the_checkouts_alone() {
    let desk = Desk::new(world());
    let own = desk.root.join("own");
    let agent = json!({"command": ["flowsmith", "scripted-agent", own.join("script.json")], "state": [own]});
    let settings = format!("agent: a\nagents: {{a: {agent}}}\nsandbox: {{use: bubblewrap}}\n");
    desk.write("$FLOWSMITH_HOME/config.yaml", &settings);
    desk.sh("git clone -q . ../web");
    desk.create("worktree", &["api"]);
    desk.create("worktree", &["api", "web"]);
    let tries = [
        ("edit", "echo new > a.txt"),
        ("look", "git status && git diff"),
        ("port", "test -n \"$FLOWSMITH_PORT\""),
        ("link", "echo >> .git"),
        ("commit", "git commit -qam own"),
        ("checkout", "echo x > \"$ROOT/api/a.txt\""),
        ("hook", "echo x > \"$ROOT/api/.git/hooks/pre-commit\""),
    ];
    for (id, folder, enter) in [("w1", "w1/api", "."), ("w2", "w2", "api")] {
        let shell = |(name, script)| json!({"shell": format!("(cd {enter}; {script}) && echo {name} >> \"$ROOT/own/{id}\"")});
        let actions: Vec<_> =
            tries.map(shell).into_iter().chain([json!({"say": "Tried."})]).collect();
        desk.write("../own/script.json", &json!({"turns": [{"do": actions}]}).to_string());
        desk.sh(&format!("cd ../home/worktrees/{folder}; flowsmith chat work"));
        assert_eq!(desk.sh(&format!("cat ../own/{id}")), "edit\nlook\nport", "{id}");
        assert_eq!(desk.changed(id), "modified a.txt");
    }
}

#[test]
fn workspaces_follow_a_repository_that_has_moved() {
    let desk = Desk::new(world());
    desk.config("setup: 'true'");
    desk.sh("flowsmith trust");
    for isolation in ["none", "worktree", "worktree"] {
        desk.create(isolation, &["api"]);
        desk.prepared();
    }
    desk.within("w2", "echo two > a.txt");
    desk.within("w3", "echo three > b.txt");
    desk.control("w3", json!({"type": "archive"}));
    let each = |at| json!(Vec::from_iter(desk.list().iter().map(|it| it.pointer(at).cloned())));
    assert_eq!(each("/name"), json!(["api 3", "api 2", "api"]));
    desk.sh("cd ..; mv api moved");
    assert_eq!(each("/projects/0/missing"), json!([true, true, true]));
    assert!(text(&desk.changes("w2")["problem"]).contains("does not exist"));

    desk.call("project/relink", json!({"from": desk.repo, "to": desk.root.join("moved")}));
    assert_eq!(each("/projects/0/missing"), json!([false, false, false]));
    desk.control("w3", json!({"type": "restore"}));
    assert_eq!(
        ["w1", "w2", "w3"].map(|id| desk.changed(id)),
        ["", "modified a.txt", "added b.txt"]
    );
    assert_eq!(desk.create("none", &["moved"])["id"], "w1");
    assert_eq!(desk.create("worktree", &["moved"])["id"], "w4");
}
